"""What the properties of an object hold once its class, and each base of it, has constructed it."""

from collections.abc import Iterator

from attrs import evolve
from tree_sitter import Node

from storyd.analysis.components.defaults import default_of
from storyd.analysis.evaluation.bodies import body_of
from storyd.analysis.evaluation.evaluate import record
from storyd.analysis.evaluation.values import LOCAL, UNDEFINED, UNKNOWN, Expr, Value
from storyd.analysis.frameworks.api import Member
from storyd.analysis.frameworks.classes import ClassMember, class_members, imported_name
from storyd.analysis.js import nodes
from storyd.analysis.js.jsdoc import Doc
from storyd.analysis.js.nodes import field, is_a, parts, text

# Signals and subjects: each holds its first argument, until one of `_STORING_METHODS` gives it another.
_HOLDERS = ("signal", "input", "model", "BehaviorSubject")
_EMPTY_HOLDERS = ("input.required", "model.required")
_STORING_METHODS = ("set", "next")
# Functions that hand back a value of the right type as it is.
_COERCIONS = ("coerce", "booleanAttribute", "numberAttribute", "Boolean", "Number", "String")
_DEFAULT_TAGS = ("default", "defaultValue")
_ASSIGNMENTS = ("assignment_expression", "augmented_assignment_expression")


class InitialValues:
    """`classes` are a class after its bases. A value that depends on a condition or on an argument is UNKNOWN."""

    def __init__(self, classes: list[Expr]) -> None:
        by_class = [[member for member in class_members(cls) if not member.has("static")] for cls in classes]
        members = [member for own in by_class for member in own]
        self._methods = {member.name: member for member in members if member.is_method}
        self._backing_fields = _backing_fields(members)
        self._values: dict[str, Value] = {}
        # What is given to the properties of other objects, by the code that names the object and by the property.
        self.given_to_others: dict[tuple[str, str], Value] = {}
        # The properties whose `@default` tag speaks of a value that a subclass has replaced.
        self._outdated_tags: set[str] = set()
        for own in by_class:
            self._construct(own)

    def _construct(self, own: list[ClassMember]) -> None:
        """Takes in the fields of one class, and then its constructor."""
        before = dict(self._values)
        for member in own:
            if member.value is not UNDEFINED:
                self._store(member.name, member.value)
        for member in own:
            if member.name == "constructor":
                self._run(member, is_certain=True, running=())
        self._outdated_tags |= {name for name, value in self._values.items() if before.get(name) is not value}
        self._outdated_tags -= {self._field_of(member.name) for member in own if _has_default_tag(member.doc)}

    def value(self, name: str) -> Value:
        """The value of a field, or of the field in which a setter keeps what it is given."""
        if name in self._backing_fields:
            return held_value(self._values.get(self._backing_fields[name], UNDEFINED))
        return self._values.get(name, UNDEFINED)

    def with_default(self, member: Member, value: Value) -> Member:
        """The member with its first value as the default. A default from a tag stays where the code gives none."""
        tags = member.doc.tags
        if self._field_of(member.property or member.name) in self._outdated_tags:
            tags = {name: values for name, values in tags.items() if name not in _DEFAULT_TAGS}
        return evolve(member, default=default_of(value) or member.default, doc=Doc(member.doc.description, tags))

    def _field_of(self, name: str) -> str:
        return self._backing_fields.get(name, name)

    def _store(self, name: str, value: Value) -> None:
        self._values[self._field_of(name)] = value

    def _run(self, method: ClassMember, *, is_certain: bool, running: tuple[str, ...]) -> None:
        """Takes in what a constructor assigns, and what the methods that it calls do."""
        body = field(method.code.node, "body")
        local_names = _local_names(method.code.node)
        place = evolve(method.code, scope={**method.code.scope, **dict.fromkeys(local_names, LOCAL)})
        for statement in parts(body):
            for node in _run_at_once(statement):
                always_runs = is_certain and statement.type == "expression_statement" and node.parent == statement
                if node.type in _ASSIGNMENTS:
                    is_plain = always_runs and node.type == "assignment_expression"
                    self._assign(field(node, "left"), _passed(place, field(node, "right")) if is_plain else UNKNOWN)
                elif node.type == "call_expression":
                    self._call(evolve(place, node=node), is_certain=always_runs, running=(*running, method.name))
                elif node.type == "return_statement":
                    is_certain = False

    def _assign(self, target: Node | None, value: Value) -> None:
        if name := _own_property(target):
            self._store(name, value)
        elif is_a(target, "member_expression"):
            self.given_to_others[text(field(target, "object")), text(field(target, "property"))] = value

    def _call(self, call: Expr, *, is_certain: bool, running: tuple[str, ...]) -> None:
        callee, given = field(call.node, "function"), nodes.arguments(call.node)
        method = self._methods.get(_own_property(callee) or "")
        if method is not None and method.name not in running:
            self._run(method, is_certain=is_certain, running=running)
        elif nodes.called_name(call.node) in _STORING_METHODS and len(given) == 1:
            self._assign(nodes.receiver(call.node), _passed(call, given[0]) if is_certain else UNKNOWN)
        elif text(callee) == "Object.assign" and given and given[0].type == "this":
            for source in map(record, call.arguments[1:]):
                if source.unread:
                    self._values = dict.fromkeys(self._values, UNKNOWN)
                for name, value in source.named.items():
                    self._store(name, value if is_certain else UNKNOWN)


def _has_default_tag(doc: Doc) -> bool:
    return doc.first(*_DEFAULT_TAGS) is not None


def held_value(value: Value) -> Value:
    """What a signal or a subject starts with. Any other value is itself."""
    call = nodes.unwrap(value.node) if isinstance(value, Expr) else None
    if not isinstance(value, Expr) or call is None:
        return value
    name = imported_name(value.file, field(call, "function") or field(call, "constructor"))
    if name in _EMPTY_HOLDERS:
        return UNDEFINED
    return value.at(nodes.first_argument(call)) if name in _HOLDERS else value


def _own_property(node: Node | None) -> str | None:
    """`x` in `this.x`."""
    node = nodes.unwrap(node)
    is_own = is_a(node, "member_expression") and is_a(nodes.unwrap(field(node, "object")), "this")
    return text(field(node, "property")) if is_own else None


def _run_at_once(statement: Node) -> Iterator[Node]:
    """The nodes of a statement, without those of the functions that it only defines."""
    pending = [statement]
    while pending:
        node = pending.pop()
        if node.type not in nodes.FUNCTIONS and node.type not in nodes.CLASSES:
            yield node
            pending.extend(reversed(node.named_children))


def _local_names(function: Node) -> set[str]:
    declarators = (node for node in nodes.descendants(function) if node.type == "variable_declarator")
    patterns = [*nodes.parameters(function), *(field(declarator, "name") for declarator in declarators)]
    return {text(name) for pattern in patterns for name in nodes.pattern_names(pattern)}


def _passed(place: Expr, value: Node | None) -> Value:
    """A value, unless it rests on the object itself or on a local name, which mean nothing to a user."""
    for node in nodes.descendants(value) if value else ():
        if node.type == "this" or place.scope.get(nodes.identifier(node) or "") is LOCAL:
            return UNKNOWN
    return place.at(value)


def _backing_fields(members: list[ClassMember]) -> dict[str, str]:
    """For each setter that keeps its argument in a field, that field."""
    getters = {member.name: member for member in members if member.has("get")}
    setters = (member for member in members if member.has("set"))
    fields = {setter.name: _backing_field(setter, getters.get(setter.name)) for setter in setters}
    return {name: backing for name, backing in fields.items() if backing}


def _backing_field(setter: ClassMember, getter: ClassMember | None) -> str | None:
    stored = _fields_given_the_argument(setter.code.node)
    if getter is not None:
        if returned := _own_property(body_of(getter.code.node)[1]):
            return returned
        read = set(map(_own_property, nodes.descendants(getter.code.node)))
        stored = [name for name in stored if name in read]
    if len(stored) > 1:
        stored = [name for name in stored if name.strip("_#$") == setter.name]
    return stored[0] if len(stored) == 1 else None


def _fields_given_the_argument(setter: Node) -> list[str]:
    parameter = text(next(iter(nodes.parameters(setter)), None))
    found: list[str | None] = []
    for node in _run_at_once(field(setter, "body") or setter):
        if node.type == "assignment_expression" and _is_as_given(field(node, "right"), parameter, setter):
            found.append(_own_property(field(node, "left")))
        elif nodes.called_name(node) in _STORING_METHODS and _is_as_given(
            nodes.first_argument(node), parameter, setter
        ):
            found.append(_own_property(nodes.receiver(node)))
    return list(dict.fromkeys(filter(None, found)))


def _is_as_given(value: Node | None, parameter: str, setter: Node) -> bool:
    """Whether a value is the setter's argument, at most coerced or with a fallback."""
    value = nodes.unwrap(value)
    if (name := nodes.identifier(value)) is not None and name != parameter:
        declarators = (node for node in nodes.descendants(setter) if node.type == "variable_declarator")
        value = nodes.unwrap(
            next((field(item, "value") for item in declarators if text(field(item, "name")) == name), None)
        )
    if is_a(value, "binary_expression") and text(field(value, "operator")) in ("??", "||"):
        value = nodes.unwrap(field(value, "left"))
    if (nodes.called_name(value) or "").startswith(_COERCIONS):
        value = nodes.unwrap(nodes.first_argument(value))
    return text(value) in (parameter, f"!!{parameter}")
