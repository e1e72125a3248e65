"""A custom element's class: Lit's decorators and static properties, Stencil's decorators, and JSDoc tags."""

import re
from collections.abc import Iterator

from attrs import evolve

from storyd.analysis.components.model import Section
from storyd.analysis.evaluation.evaluate import elements, evaluate, record, string, truth
from storyd.analysis.evaluation.values import (
    UNDEFINED,
    UNKNOWN,
    Expr,
    File,
    Record,
    Value,
    is_function,
    is_primitive,
    member_doc,
    source_of,
)
from storyd.analysis.frameworks.api import (
    Api,
    Member,
    argument,
    first_type_argument,
    signature_text,
    statement_doc,
    tagged_member,
    type_text,
    with_comment_type,
    with_jsdoc_type,
    with_type_of,
)
from storyd.analysis.frameworks.classes import (
    ClassMember,
    base_of,
    class_behind,
    class_decorators,
    class_members,
    class_place,
    constant_string,
    imported_name,
    lineage,
    static_value,
)
from storyd.analysis.frameworks.element_events import created_events
from storyd.analysis.frameworks.initial_values import InitialValues
from storyd.analysis.js import nodes
from storyd.analysis.js.jsdoc import Doc
from storyd.analysis.js.nodes import field, text

MEMBER_TAGS: dict[str, Section] = {
    **dict.fromkeys(("attr", "attribute"), Section.ATTRIBUTES),
    **dict.fromkeys(("prop", "property"), Section.PROPERTIES),
    **dict.fromkeys(("fires", "event", "emits"), Section.EVENTS),
    **dict.fromkeys(("csspart", "part"), Section.CSS_PARTS),
    **dict.fromkeys(("cssprop", "cssproperty"), Section.CSS_PROPERTIES),
    "cssstate": Section.CSS_STATES,
    "slot": Section.SLOTS,
}
NAME_TAGS = ("tag", "tagname", "element", "customElement")
LIFECYCLE = re.compile(
    r"constructor|render\w*|\w+Callback|(?:first|will|should|perform|request|schedule)?[uU]pdated?|createRenderRoot"
    r"|getUpdateComplete|component(?:Will|Did|Should)\w+"
)

_ROOTS = re.compile(r"\b(?:LitElement|ReactiveElement|FASTElement|PolymerElement|HTML\w*Element)$")
_INTERNAL_DECORATORS = re.compile(r"state|internalProperty|consume|provide|State|Element|Watch|Listen")
_CONSTRUCTORS = {"String": "string", "Number": "number", "Boolean": "boolean", "Array": "unknown[]", "Object": "object"}
_DEFINER = re.compile(rb"\b(?:define|register|customElement)\w*\s*\(")
_SLOT = re.compile(r"<slot\b((?:[^>$]|\$\{[^{}]*\})*)>")
_SLOT_NAME = re.compile(r"""(?<![\w-])name=(?:["']([^"'$]+)["'])?""")
_PART = re.compile(r"""\spart=["']([^"'$]+)["']""")
_FUNCTION = re.compile(r"=>|\.bind\(|Controller\(")
_RENDER = re.compile(r"(?<![\w$.])render\s*\(\s*\)")
PROPERTY_SECTIONS: tuple[Section, ...] = (Section.ATTRIBUTES, Section.PROPERTIES)
# Those of Lit, Stencil and FAST.
_PROPERTY_DECORATORS = ("property", "Prop", "attr")
_MOST_COPIES = 8


def defined_tags(file: File) -> dict[str, Expr]:
    """Each tag that a file registers, with its class."""
    found: dict[str, Expr] = {}
    declared = [binding.value for binding in file.module.bindings.values()]
    for node in (*declared, *(export.value for export in file.module.exports.values())):
        if node is not None and node.type in nodes.CLASSES and (tag := _own_tag(Expr(file, node))):
            found[tag] = Expr(file, node)
    for definer in _defining_calls(file):
        given = [*definer.arguments, definer.at(nodes.receiver(definer.node))]
        cls = next(filter(None, map(class_behind, given)), None)
        if cls is None:
            continue
        tag = constant_string(given[0]) or _static_tag(cls)
        if tag and "-" in tag:
            found[tag] = cls
    return found


def _defining_calls(file: File) -> Iterator[Expr]:
    """The calls that may register an element, such as `customElements.define(...)`."""
    for match in _DEFINER.finditer(file.module.source):
        bracket = file.module.root.descendant_for_byte_range(match.end() - 1, match.end())
        definer = bracket.parent.parent if bracket and bracket.type == "(" and bracket.parent else None
        if definer is not None and definer.type == "call_expression":
            yield Expr(file, definer)


def _own_tag(cls: Expr) -> str | None:
    for name, decorator in class_decorators(cls).items():
        given = argument(decorator, 0)
        if name.casefold().endswith(("element", "component")):
            tag = string(given) or string(record(given).get("tag")) or string(record(given).get("name"))
            if tag and "-" in tag:
                return tag
    return next(iter((class_place(cls).doc.first(*NAME_TAGS) or "").split()), None)


def _static_tag(cls: Expr) -> str | None:
    return next(filter(None, (string(static_value(cls, name)) for name in ("is", "tagName", "tag"))), None)


def read_element(cls: Expr) -> tuple[Api, list[Expr]]:
    """The API, and the bases that could not be read."""
    api = Api()
    classes, unread = lineage(cls)
    hidden: set[str] = set()
    for current in classes:
        _ClassReader(api, current, classes, hidden).read()
    _set_defaults(api, InitialValues(classes))
    for current in reversed(classes):
        _read_markup(api, current)
        # A class that draws itself does not draw its base's slots and parts, unless it asks for them.
        if _RENDER.search(text(current.node)) and "super.render" not in text(current.node):
            break
    return api, [base for base in unread if not _ROOTS.search(imported_name(base.file, base.node))]


def _set_defaults(api: Api, initial: InitialValues) -> None:
    for section in PROPERTY_SECTIONS:
        for member in list(api.members(section).values()):
            value = initial.value(member.property or member.name)
            if not member.type and member.question is None and is_primitive(evaluate(value)):
                member = with_type_of(member, value)
            api.add(section, initial.with_default(member, value))


def add_property(api: Api, member: Member, attribute: str | None) -> None:
    """A property with an attribute is listed once, under the attribute."""
    remove_property(api, member.name)
    if attribute is None:
        api.add(Section.PROPERTIES, member)
    else:
        usage = f"property: {member.name}" if attribute != member.name else ""
        api.add(Section.ATTRIBUTES, evolve(member, name=attribute, property=member.name, usage=usage))


def find_property(api: Api, name: str) -> tuple[Section, Member] | None:
    attribute = next((item for item in api.members(Section.ATTRIBUTES).values() if item.property == name), None)
    plain = api.members(Section.PROPERTIES).get(name)
    return (Section.ATTRIBUTES, attribute) if attribute else (Section.PROPERTIES, plain) if plain else None


def remove_property(api: Api, name: str) -> None:
    if found := find_property(api, name):
        del api.sections[found[0]][found[1].name]


def _is_hidden(name: str, doc: Doc) -> bool:
    return name.startswith(("_", "#")) or not doc.tags.keys().isdisjoint(("internal", "ignore", "private", "protected"))


class _ClassReader:
    def __init__(self, api: Api, cls: Expr, classes: list[Expr], hidden: set[str]) -> None:
        """`classes` is the whole lineage. `hidden` has the properties that this class or a base keeps to itself."""
        self._hidden = hidden
        self._api = api
        self._cls = cls
        self._classes = classes
        self._members = [member for member in class_members(cls) if not member.has("static")]

    def read(self) -> None:
        declared = self._static_properties(self._cls, depth=0)
        for name, options in declared.items():
            if not self._is_copied_from_a_base(options):
                self._declare(Member(name, doc=member_doc(options)), options)
        for member in self._members:
            if not _is_internal(record(declared.get(member.name, UNDEFINED))):
                self._read_member(member)
        self._read_constructor()
        for name in _observed_attributes(self._cls):
            self._api.mention(Section.ATTRIBUTES, Member(name))
        self._read_events()
        for tag, values in class_place(self._cls).doc.tags.items():
            for value in values if tag in MEMBER_TAGS else ():
                self._read_tag(MEMBER_TAGS[tag], tagged_member(value))

    def _is_copied_from_a_base(self, options: Value) -> bool:
        """Such a property has been read with that base, whose constructor and comments may say more of it."""
        node = options.node if isinstance(options, Expr) else None
        while node is not None and node.type not in nodes.CLASSES:
            node = node.parent
        return node != self._cls.node and any(node == base.node for base in self._classes)

    def _static_properties(self, cls: Expr, depth: int) -> dict[str, Value]:
        """The entries of `static properties`, with those that it copies from other classes."""
        found: dict[str, Value] = {}
        declared = record(static_value(cls, "properties"))
        for spread in declared.unread:
            owner = _owner_of_properties(spread)
            other = class_behind(owner)
            if other is not None and depth < _MOST_COPIES:
                found |= self._static_properties(other, depth + 1)
            elif source_of(owner) not in ("super", source_of(base_of(cls))):
                self._api.cannot_read("the spread of", spread)
        return found | declared.named

    def _declare(self, member: Member, given: Value, attribute: str | None = None) -> None:
        """Adds a reactive property. `given` is its options, or only the constructor of its type."""
        options = record(given)
        if _is_internal(options) or _is_hidden(member.name, member.doc):
            self._hide(member.name)
            return
        member = with_jsdoc_type(member, self._cls.file)
        if not member.type and member.question is None:
            kind = options.get("type") if "type" in options.members else given
            member = evolve(member, type=_CONSTRUCTORS.get(source_of(kind), ""))
        if earlier := find_property(self._api, member.name):
            member = evolve(member, doc=member.doc.over(earlier[1].doc))
        has_attribute = evaluate(options.get("attribute")) is not False
        name = string(options.get("attribute")) or attribute or member.name
        add_property(self._api, member, name if has_attribute else None)

    def _hide(self, name: str) -> None:
        self._hidden.add(name)
        remove_property(self._api, name)

    def _read_member(self, member: ClassMember) -> None:
        plain, marks = Member(member.name, doc=_property_doc(member)), member.decorators
        mark = next((name for name in _PROPERTY_DECORATORS if name in marks), None)
        if _is_private(member):
            self._hide(member.name)
        elif "Event" in marks:
            self._read_stencil_event(member, plain)
        elif member.is_method:
            if not LIFECYCLE.fullmatch(member.name):
                self._api.add(Section.METHODS, evolve(plain, type=signature_text(member.code.node, ":", member.doc)))
        elif mark is not None:
            attribute = re.sub(r"(?<=[a-z\d])(?=[A-Z])", "-", member.name).lower() if mark == "Prop" else None
            self._declare(member.typed(plain), argument(marks[mark], 0), attribute)
        elif member.written_type or not is_function(member.value):
            self._update(evolve(member.typed(plain), is_readonly=self._is_readonly(member)))

    def _read_stencil_event(self, member: ClassMember, plain: Member) -> None:
        detail = type_text(first_type_argument(nodes.first_part(field(member.code.node, "type"))))
        name = string(record(argument(member.decorators["Event"], 0)).get("eventName")) or member.name
        self._api.add(Section.EVENTS, member.typed(evolve(plain, name=name, form="CustomEvent<{}>"), detail))

    def _is_readonly(self, member: ClassMember) -> bool:
        if member.has("get"):
            return not any(other.name == member.name and other.has("set") for other in self._members)
        return member.has("readonly") or any(name.startswith("query") for name in member.decorators)

    def _update(self, member: Member) -> None:
        """Adds a property with no decorator, or gives a declared one its type and its comment."""
        commented = with_jsdoc_type(member, self._cls.file)
        found = find_property(self._api, member.name)
        if found is None:
            self._api.add(Section.PROPERTIES, commented)
            return
        section, known = found
        has_type = commented.question is not None or commented.type not in ("", "unknown[]")
        is_sharper = has_type and (commented != member or _has_rough_type(known))
        typed = commented if is_sharper and known.question is None else known
        self._api.add(
            section, evolve(known, doc=commented.doc.over(known.doc), type=typed.type, question=typed.question)
        )

    def _read_constructor(self) -> None:
        constructor = next((member for member in self._members if member.name == "constructor"), None)
        for statement in nodes.parts(field(constructor.code.node, "body")) if constructor else ():
            assignment = nodes.first_part(statement)
            target, value = field(assignment, "left"), self._cls.at(field(assignment, "right"))
            given = Member(text(field(target, "property")), doc=statement_doc(statement))
            if text(field(target, "object")) != "this" or not given.name:
                continue
            is_own = (
                _is_hidden(given.name, given.doc) or given.name in self._hidden or _FUNCTION.search(text(statement))
            )
            if find_property(self._api, given.name) or not is_own:
                self._update(with_type_of(given, value) if isinstance(evaluate(value), str | int | float) else given)

    def _read_events(self) -> None:
        events, computed = created_events(self._cls, self._classes)
        for event in events:
            if not _is_hidden(event.name, event.doc):
                self._api.mention(Section.EVENTS, evolve(event, doc=Doc(event.doc.description)))
        # An author who lists the events in tags has answered what the code leaves open.
        if computed and not any(_lists_events(cls) for cls in self._classes):
            self._api.remark(f"It also dispatches events whose names are computed: {computed[0]}.")

    def _read_tag(self, section: Section, member: Member) -> None:
        if section == Section.SLOTS and not member.name:
            member = evolve(member, name="default")
        if section == Section.EVENTS:
            member = _without_owner(member)
        found = find_property(self._api, member.name) if section in PROPERTY_SECTIONS else None
        if section in PROPERTY_SECTIONS and member.type:
            member = with_comment_type(member, self._cls.file, member.type)
        if found is not None:
            section, known = found
            if member.type and _has_rough_type(known):
                self._api.add(section, evolve(known, type=member.type, question=member.question))
            self._api.mention(section, evolve(member, name=known.name))
        elif section == Section.EVENTS and member.type and member.name in self._api.members(Section.EVENTS):
            self._api.add(section, evolve(member, doc=member.doc.over(self._api.members(section)[member.name].doc)))
        elif member.name:
            self._api.mention(section, member)


def _without_owner(event: Member) -> Member:
    """JSDoc may name an event `Owner#name` or `Owner#event:name`."""
    owner, _, name = event.name.rpartition("#")
    if not owner:
        return event
    own_type = owner if owner.endswith("Event") else ""
    return evolve(event, name=name.removeprefix("event:"), type=event.type or own_type)


def _has_rough_type(member: Member) -> bool:
    """Whether the type says no more than `type: String` or a first value does."""
    is_written = member.question is not None and not member.question.is_value
    return not is_written and member.type in ("", *_CONSTRUCTORS.values())


def _property_doc(member: ClassMember) -> Doc:
    """A member's comment, without the tags that only repeat its code, or that say less than its written type."""
    dropped = {"attr", "attribute"} if member.decorators else set()
    if member.written_type not in ("", "any", *_CONSTRUCTORS.values()):
        dropped.add("type")
    if member.doc.first("default") == "undefined":
        dropped.add("default")
    return Doc(
        member.doc.description, {name: values for name, values in member.doc.tags.items() if name not in dropped}
    )


def _is_private(member: ClassMember) -> bool:
    if member.has("private") or member.has("protected") or _is_hidden(member.name, member.doc):
        return True
    return any(map(_INTERNAL_DECORATORS.fullmatch, member.decorators))


def _lists_events(cls: Expr) -> bool:
    return any(MEMBER_TAGS.get(tag) == Section.EVENTS for tag in class_place(cls).doc.tags)


def _owner_of_properties(spread: Value) -> Value:
    """`Base` in `...Base.properties`."""
    found = evaluate(spread)
    is_copy = isinstance(found, Expr) and text(field(found.node, "property")) == "properties"
    return found.field("object") if isinstance(found, Expr) and is_copy else UNKNOWN


def _observed_attributes(cls: Expr) -> list[str]:
    """The names that a class lists itself, also beside a spread of those of its base."""
    listed = evaluate(static_value(cls, "observedAttributes"))
    if isinstance(listed, Expr) and listed.node.type == "array":
        listed = [listed.at(part) for part in nodes.parts(listed.node)]
    return list(filter(None, map(string, elements(listed) or ())))


def _is_internal(options: Record) -> bool:
    return truth(options.get("state")) is True


def _read_markup(api: Api, cls: Expr) -> None:
    code = re.sub(r"/\*\*[\s\S]*?\*/", "", text(field(cls.node, "body")))
    for slot in _SLOT.finditer(code):
        name = _SLOT_NAME.search(slot[1])
        if name is None or name[1]:
            api.mention(Section.SLOTS, Member(name[1] if name else "default"))
    for part in (name for names in _PART.findall(code) for name in names.split()):
        api.mention(Section.CSS_PARTS, Member(part))
