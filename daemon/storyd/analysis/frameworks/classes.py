"""Classes, as Lit, Angular and Vue use them: their decorators, their members and their bases."""

import re
from collections.abc import Callable, Iterator

from attrs import evolve, frozen
from tree_sitter import Node

from storyd.analysis.evaluation.evaluate import call, evaluate, string
from storyd.analysis.evaluation.values import UNDEFINED, UNKNOWN, Expr, File, Value, is_function
from storyd.analysis.frameworks.api import Member, Place, type_arguments, type_text, with_type, with_type_of
from storyd.analysis.js import nodes
from storyd.analysis.js.jsdoc import Doc, parse_doc
from storyd.analysis.js.nodes import field, is_a, parts, text

_MEMBERS = ("public_field_definition", "method_definition", "method_signature", "abstract_method_signature")
_MOST_BASES = 40


@frozen
class ClassMember:
    """`decorators` has the call of each, under the name that its library gives it."""

    name: str
    code: Expr
    decorators: dict[str, Expr]
    doc: Doc

    def has(self, keyword: str) -> bool:
        return any(
            text(child) == keyword for child in self.code.node.children if child != field(self.code.node, "name")
        )

    @property
    def is_method(self) -> bool:
        return self.code.node.type != "public_field_definition" and not self.has("get") and not self.has("set")

    @property
    def value(self) -> Value:
        return self.code.field("value")

    @property
    def written_type(self) -> str:
        node = self.code.node
        if self.has("set"):
            return type_text(field(nodes.first_part(field(node, "parameters")), "type"))
        return type_text(field(node, "type") or field(node, "return_type"))

    def typed(self, member: Member, written: str | None = None, value: Value = UNKNOWN) -> Member:
        """The member with a written type if there is one, or else with that of a first value."""
        written = self.written_type if written is None else written
        if not written:
            return with_type_of(member, self.value if value is UNKNOWN else value)
        given = self.code.scope.get(f"<{written}>")
        while isinstance(given, Expr) and f"<{text(given.node)}>" in given.scope:
            given = given.scope[f"<{text(given.node)}>"]
        if isinstance(given, Expr):
            return with_type(member, given.file, _specialised(type_text(given.node), given))
        if (specialised := _specialised(written, self.code)) != written:
            return evolve(member, type=specialised)
        found = with_type(member, self.code.file, written, generics=type_parameters_around(self.code.node))
        # A dependency's types are left as it writes them.
        return evolve(found, question=None) if "/node_modules/" in self.code.file.path else found


def type_parameters_around(node: Node) -> str:
    """The type parameters that are in force at a node: those of its class, and of a mixin function around that."""
    found: dict[str, str] = {}
    while node.parent is not None:
        node = node.parent
        own = {text(field(item, "name")): type_text(item) for item in parts(field(node, "type_parameters"))}
        found = own | found
    return ", ".join(found.values())


def _specialised(written: str, place: Expr) -> str:
    """A type of a base class, with what the subclass gives for its type parameters."""

    def given(name: re.Match[str]) -> str:
        argument = place.scope.get(f"<{name[0]}>")
        if not isinstance(argument, Expr):
            return name[0]
        code = _specialised(type_text(argument.node), argument)
        return f"({code})" if "|" in code and written.startswith("[", name.end()) else code

    return re.sub(r"""(?<![\w$.'"])[A-Z][\w$]*""", given, written)


def _with_type_arguments(base: Expr, subclass: Expr) -> Expr:
    """In the scope of `base`, each type parameter stands under its name in angle brackets."""
    names = (text(field(item, "name")) for item in parts(field(base.node, "type_parameters")))
    given = zip(names, type_arguments(extends_clause(subclass)), strict=False)
    return evolve(base, scope={**base.scope, **{f"<{name}>": subclass.at(node) for name, node in given}})


def class_behind(value: Value) -> Expr | None:
    found = evaluate(value)
    return found if isinstance(found, Expr) and found.node.type in nodes.CLASSES else None


def class_name(cls: Expr) -> str:
    return text(field(cls.node, "name"))


def imported_name(file: File, callee: Node | None) -> str:
    """`input.required` for that, for `core.input.required`, and for `ngInput.required` after an `as`."""
    first, *rest = nodes.dotted_name(callee) or ("",)
    origin = file.module.imports.get(first)
    if origin is None or origin.name == "default":
        return ".".join([first, *rest])
    return ".".join(rest if origin.name == "*" else [origin.name, *rest])


def _decorators(place: Expr, listed: list[Node]) -> dict[str, Expr]:
    uses = (nodes.first_part(item) for item in listed if item.type == "decorator")
    return {imported_name(place.file, field(use, "function") or use): evolve(place, node=use) for use in uses if use}


def _own_nodes(cls: Expr) -> list[Node]:
    """What stands before a class's name, which the grammar may give to the `export` around it."""
    around = cls.node.parent
    return [*(around.children if around and around.type == "export_statement" else ()), *cls.node.children]


def class_decorators(cls: Expr) -> dict[str, Expr]:
    return _decorators(cls, _own_nodes(cls))


def class_place(cls: Expr) -> Place:
    statement = cls.node
    while is_a(statement.parent, "export_statement", "ambient_declaration") and statement.parent:
        statement = statement.parent
    comment = _inner_comment(_own_nodes(cls)) or nodes.doc_comment(statement)
    return Place(cls.file.path, cls.file.module.span(field(cls.node, "name") or cls.node), parse_doc(comment))


def _inner_comment(listed: list[Node]) -> str | None:
    """A comment between the decorators and what they decorate."""
    return next(
        (text(item) for item in reversed(listed) if item.type == "comment" and text(item).startswith("/**")), None
    )


def class_members(cls: Expr) -> Iterator[ClassMember]:
    before: list[Node] = []
    body = field(cls.node, "body")
    for node in body.named_children if body else ():
        if node.type in ("decorator", "comment"):
            before.append(node)
            continue
        name = field(node, "name")
        if node.type in _MEMBERS and name is not None and (key := nodes.key_name(name)):
            leading = [*before, *(child for child in node.children if child.start_byte < name.start_byte)]
            yield ClassMember(
                key, evolve(cls, node=node), _decorators(cls, leading), parse_doc(_inner_comment(leading))
            )
        before = []


def static_value(cls: Expr, name: str) -> Value:
    """A static field of a class, what its static getter returns, or what is assigned to it afterwards."""
    for member in class_members(cls) if name in text(cls.node) else ():
        if member.name == name and member.has("static"):
            return call(member.code, []) if member.has("get") else member.value
    assignments = cls.file.module.assignments.get(class_name(cls), ())
    return next((cls.file.at(item.value) for item in assignments if item.key == name), UNDEFINED)


def constant_string(value: Value) -> str | None:
    """The string that a value comes to, which may be a static member of a class or of its bases."""
    found = evaluate(value)
    if not isinstance(found, Expr) or found.node.type != "member_expression":
        return string(found)
    owner, name = class_behind(found.field("object")), text(field(found.node, "property"))
    values = (string(static_value(cls, name)) for cls in reversed(lineage(owner)[0])) if owner else ()
    return next(filter(None, values), None)


def lineage(cls: Expr, beyond: Callable[[Expr], Value] = lambda base: UNKNOWN) -> tuple[list[Expr], list[Expr]]:
    """The class after its bases and mixins, and those that cannot be read. `beyond` looks in dependencies."""
    classes, unread = [cls], []
    base = base_of(cls)
    for _ in range(_MOST_BASES):
        last = evaluate(base)
        if not isinstance(last, Expr):
            break
        found = class_behind(last) or class_behind(beyond(last))
        if found is not None:
            classes.insert(0, _with_type_arguments(found, classes[0]))
            base = base_of(found)
        else:
            unread.append(last)
            # A mixin that cannot be read still extends its argument.
            base = next((given for given in last.arguments if not is_function(given)), UNKNOWN)
    return classes, unread


def extends_clause(cls: Expr) -> Node | None:
    heritage = next((part for part in parts(cls.node) if part.type == "class_heritage"), None)
    return next((part for part in parts(heritage) if part.type == "extends_clause"), None)


def base_of(cls: Expr) -> Value:
    return cls.at(field(extends_clause(cls), "value"))


def exported_classes(file: File) -> Iterator[tuple[str, Expr]]:
    """Each class that a file declares and exports, with the name of the export."""
    for name, export in file.module.exports.items():
        local = export.local or nodes.identifier(export.value)
        binding = file.module.bindings.get(local or "")
        node = nodes.unwrap(binding.value if binding else export.value)
        if node is not None and node.type in nodes.CLASSES:
            yield name, Expr(file, node)
