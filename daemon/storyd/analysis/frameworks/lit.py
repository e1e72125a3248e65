"""A custom element's class: Lit's decorators and static properties, Stencil's decorators, and JSDoc tags."""

import re
from collections.abc import Iterator

from attrs import evolve

from storyd.analysis.evaluation.evaluate import call, elements, evaluate, record, string, truth
from storyd.analysis.evaluation.values import UNDEFINED, Expr, File, Record, Value, member_doc, source_of
from storyd.analysis.frameworks.api import (
    Api,
    Member,
    Section,
    braced_type,
    default_of,
    signature_text,
    statement_doc,
    tagged_member,
    type_arguments,
    type_text,
    with_type,
    with_type_of,
)
from storyd.analysis.frameworks.classes import (
    ClassMember,
    class_behind,
    class_decorators,
    class_members,
    class_place,
    imported_name,
    lineage,
)
from storyd.analysis.js import nodes
from storyd.analysis.js.jsdoc import Doc
from storyd.analysis.js.nodes import field, text

MEMBER_TAGS: dict[str, Section] = {
    **dict.fromkeys(("attr", "attribute"), "attributes"),
    **dict.fromkeys(("prop", "property"), "properties"),
    **dict.fromkeys(("fires", "event", "emits"), "events"),
    **dict.fromkeys(("csspart", "part"), "cssParts"),
    **dict.fromkeys(("cssprop", "cssproperty"), "cssProperties"),
    "cssstate": "cssStates",
    "slot": "slots",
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
_NEW_EVENT = re.compile(rb"\bnew\s+\w*Event\b")


def defined_tags(file: File) -> dict[str, Expr]:
    """Each tag that a file registers, with its class."""
    found: dict[str, Expr] = {}
    declared = [binding.value for binding in file.module.bindings.values()]
    for node in (*declared, *(export.value for export in file.module.exports.values())):
        if node is not None and node.type in nodes.CLASSES and (tag := _own_tag(Expr(file, node))):
            found[tag] = Expr(file, node)
    for match in _DEFINER.finditer(file.module.source):
        bracket = file.module.root.descendant_for_byte_range(match.end() - 1, match.end())
        definer = bracket.parent.parent if bracket and bracket.type == "(" and bracket.parent else None
        if definer is not None and definer.type == "call_expression":
            given = [*Expr(file, definer).arguments, file.at(nodes.receiver(definer))]
            cls = next(filter(None, map(class_behind, given)), None)
            tag = string(given[0]) or (_static_tag(cls) if cls else None)
            found |= {tag: cls} if cls and tag and "-" in tag else {}
    return found


def _own_tag(cls: Expr) -> str | None:
    for name, decorator in class_decorators(cls).items():
        given = next(iter(decorator.arguments), UNDEFINED)
        if name.casefold().endswith(("element", "component")):
            tag = string(given) or string(record(given).get("tag")) or string(record(given).get("name"))
            if tag and "-" in tag:
                return tag
    return next(iter((class_place(cls).doc.first(*NAME_TAGS) or "").split()), None)


def _static_tag(cls: Expr) -> str | None:
    return next(filter(None, (string(_static(cls, name)) for name in ("is", "tagName", "tag"))), None)


def _static(cls: Expr, name: str) -> Value:
    for member in class_members(cls) if name in text(cls.node) else ():
        if member.name == name and member.has("static"):
            return call(member.code, []) if member.has("get") else member.value
    assignments = cls.file.module.assignments.get(text(field(cls.node, "name")), ())
    return next((cls.file.at(item.value) for item in assignments if item.key == name), UNDEFINED)


def read_element(cls: Expr) -> tuple[Api, list[Expr]]:
    """The API, and the bases that could not be read."""
    api = Api()
    classes, unread = lineage(cls)
    hidden: set[str] = set()
    for current in classes:
        _ClassReader(api, current, hidden).read()
    for current in reversed(classes):
        _read_markup(api, current)
        # A class that draws itself does not draw its base's slots and parts, unless it asks for them.
        if _RENDER.search(text(current.node)) and "super.render" not in text(current.node):
            break
    return api, [base for base in unread if not _ROOTS.search(imported_name(base.file, base.node))]


def add_property(api: Api, member: Member, attribute: str | None) -> None:
    """A property with an attribute is listed once, under the attribute."""
    remove_property(api, member.name)
    if attribute is None:
        api.add("properties", member)
    else:
        usage = f"property: {member.name}" if attribute != member.name else ""
        api.add("attributes", evolve(member, name=attribute, property=member.name, usage=usage))


def find_property(api: Api, name: str) -> tuple[Section, Member] | None:
    attribute = next((item for item in api.members("attributes").values() if item.property == name), None)
    plain = api.members("properties").get(name)
    return ("attributes", attribute) if attribute else ("properties", plain) if plain else None


def remove_property(api: Api, name: str) -> None:
    if found := find_property(api, name):
        del api.sections[found[0]][found[1].name]


def _is_hidden(name: str, doc: Doc) -> bool:
    return name.startswith(("_", "#")) or not doc.tags.keys().isdisjoint(("internal", "ignore", "private", "protected"))


class _ClassReader:
    def __init__(self, api: Api, cls: Expr, hidden: set[str]) -> None:
        """`hidden` has the properties that this class or a base keeps to itself."""
        self._hidden = hidden
        self._api = api
        self._cls = cls
        self._members = [member for member in class_members(cls) if not member.has("static")]

    def read(self) -> None:
        declared = record(_static(self._cls, "properties"))
        for spread in declared.unread:
            if source_of(spread) != "super.properties":
                self._api.cannot_read("the spread of", spread)
        for name, options in declared.named.items():
            self._declare(Member(name, doc=member_doc(options)), record(options))
        for member in self._members:
            if member.name not in declared.members or not _is_internal(record(declared.get(member.name))):
                self._read_member(member)
        self._read_constructor()
        for name in filter(None, map(string, elements(_static(self._cls, "observedAttributes")) or ())):
            self._api.mention("attributes", Member(name))
        self._read_events()
        self._read_tags(class_place(self._cls).doc)

    def _declare(self, member: Member, options: Record, attribute: str | None = None) -> None:
        if _is_internal(options) or _is_hidden(member.name, member.doc):
            self._hide(member.name)
            return
        if written := braced_type(member.doc.first("type"))[0]:
            member = with_type(member, self._cls.file, " ".join(written.split()), is_jsdoc=self._is_javascript)
        if not member.type and member.question is None:
            kind = (
                options.get("type")
                if options.origin and "type" in options.members
                else next(iter(options.unread), None)
            )
            member = evolve(member, type=_CONSTRUCTORS.get(source_of(kind), ""))
        if earlier := find_property(self._api, member.name):
            member = evolve(member, doc=member.doc.over(earlier[1].doc), default=member.default or earlier[1].default)
        has_attribute = evaluate(options.get("attribute")) is not False
        name = string(options.get("attribute")) or attribute or member.name
        add_property(self._api, member, name if has_attribute else None)

    def _hide(self, name: str) -> None:
        self._hidden.add(name)
        remove_property(self._api, name)

    @property
    def _is_javascript(self) -> bool:
        return not self._cls.file.path.endswith(("ts", "tsx"))

    def _read_member(self, member: ClassMember) -> None:
        plain, marks = Member(member.name, doc=member.doc), member.decorators
        is_private = member.has("private") or member.has("protected") or _is_hidden(member.name, member.doc)
        options = {name: record(next(iter(mark.arguments), UNDEFINED)) for name, mark in marks.items()}
        if is_private or any(map(_INTERNAL_DECORATORS.fullmatch, marks)):
            self._hide(member.name)
        elif "Event" in marks:
            detail = type_text(next(iter(type_arguments(nodes.first_part(field(member.code.node, "type")))), None))
            event = evolve(plain, name=string(options["Event"].get("eventName")) or member.name, form="CustomEvent<{}>")
            self._api.add("events", member.typed(event, detail))
        elif member.is_method:
            if not LIFECYCLE.fullmatch(member.name):
                self._api.add("methods", evolve(plain, type=signature_text(member.code.node, ":")))
        elif mark := next((name for name in ("property", "Prop", "attr") if name in marks), None):
            dashed = re.sub(r"(?<=[a-z\d])(?=[A-Z])", "-", member.name).lower() if mark == "Prop" else None
            self._declare(evolve(member.typed(plain), default=default_of(member.value)), options[mark], dashed)
        elif nodes.is_a(field(member.code.node, "value"), *nodes.FUNCTIONS) and not member.written_type:
            return
        else:
            has_setter = any(other.name == member.name and other.has("set") for other in self._members)
            is_query = any(name.startswith("query") for name in marks)
            is_readonly = is_query or member.has("readonly") or (member.has("get") and not has_setter)
            self._update(evolve(member.typed(plain), default=default_of(member.value), is_readonly=is_readonly))

    def _update(self, member: Member) -> None:
        """A field with no decorator may give a declared property its type, or a new default."""
        if written := braced_type(member.doc.first("type"))[0]:
            member = with_type(member, self._cls.file, " ".join(written.split()), is_jsdoc=self._is_javascript)
        found = find_property(self._api, member.name)
        if found is None:
            self._api.add("properties", member)
            return
        section, known = found
        is_sharper = written or (known.type in ("", *_CONSTRUCTORS.values()) and (member.type or member.question))
        typed = member if is_sharper and known.question is None and member.type != "unknown[]" else known
        known = evolve(known, doc=member.doc.over(known.doc), default=member.default or known.default)
        self._api.add(section, evolve(known, type=typed.type, question=typed.question))

    def _read_constructor(self) -> None:
        constructor = next((member for member in self._members if member.name == "constructor"), None)
        for statement in nodes.parts(field(constructor.code.node, "body")) if constructor else ():
            assignment = nodes.first_part(statement)
            target, value = field(assignment, "left"), self._cls.at(field(assignment, "right"))
            name = text(field(target, "property"))
            given = Member(name, default=default_of(value), doc=statement_doc(statement))
            is_new = (
                not _is_hidden(name, given.doc) and name not in self._hidden and not _FUNCTION.search(text(statement))
            )
            if text(field(target, "object")) == "this" and name and (find_property(self._api, name) or is_new):
                self._update(with_type_of(given, value) if isinstance(evaluate(value), str | int | float) else given)

    def _read_events(self) -> None:
        for event in self._new_events():
            doc = statement_doc(event.node)
            detail = type_text(next(iter(type_arguments(event.node)), None))
            name = string(next(iter(event.arguments), UNDEFINED))
            if name and not _is_hidden(name, doc):
                kind = text(field(event.node, "constructor"))
                member = with_type(Member(name, doc=Doc(doc.description)), event.file, detail or kind)
                self._api.mention("events", evolve(member, form=f"{kind}<{{}}>") if detail else member)

    def _new_events(self) -> Iterator[Expr]:
        node = self._cls.node
        for match in _NEW_EVENT.finditer(self._cls.file.module.source, node.start_byte, node.end_byte):
            found = node.descendant_for_byte_range(*match.span())
            if found is not None and found.type == "new_expression":
                yield evolve(self._cls, node=found)

    def _read_tags(self, doc: Doc) -> None:
        for tag, values in doc.tags.items():
            for member in map(tagged_member, values) if tag in MEMBER_TAGS else ():
                section = MEMBER_TAGS[tag]
                member = evolve(member, name=member.name or "default" * (section == "slots"))
                found = find_property(self._api, member.name) if section in ("properties", "attributes") else None
                if found is not None:
                    self._api.mention(found[0], evolve(member, name=found[1].name))
                elif section == "events" and member.type and member.name in self._api.members("events"):
                    self._api.add(
                        section, evolve(member, doc=member.doc.over(self._api.members(section)[member.name].doc))
                    )
                elif member.name:
                    self._api.mention(section, member)


def _is_internal(options: Record) -> bool:
    return truth(options.get("state")) is True


def _read_markup(api: Api, cls: Expr) -> None:
    code = re.sub(r"/\*\*[\s\S]*?\*/", "", text(field(cls.node, "body")))
    for slot in _SLOT.finditer(code):
        name = _SLOT_NAME.search(slot[1])
        if name is None or name[1]:
            api.mention("slots", Member(name[1] if name else "default"))
    for part in (name for names in _PART.findall(code) for name in names.split()):
        api.mention("cssParts", Member(part))
