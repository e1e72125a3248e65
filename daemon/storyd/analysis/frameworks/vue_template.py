"""The slots and events that a Vue component's template and code use."""

import re
from collections.abc import Iterator

from attrs import evolve
from tree_sitter import Node

from storyd.analysis.components.model import Section
from storyd.analysis.evaluation.evaluate import string
from storyd.analysis.evaluation.values import Expr, File
from storyd.analysis.frameworks.api import Api, Member, braced_type, camel_case, statement_doc, tagged_member
from storyd.analysis.js import nodes
from storyd.analysis.js.jsdoc import Doc, parse_doc
from storyd.analysis.markup import Tag, comments_before, tags_of

_TEMPLATE_EMIT = re.compile(r"""\$emit\(\s*(['"`])([^'"`$]+)\1""")
_PUG_SLOT = re.compile(r"""^[ \t]*slot\b(?:\([^)]*?(?<![:\w-])name=['"]([^'"]+))?""", re.M)
_EMIT = re.compile(rb"(?<![\w$])(\$?emit)\s*\(")
_SLOTS = re.compile(rb"(?<![\w$])(\$?slots|\$scopedSlots)\s*\??[.\[]")
_QUOTED = re.compile(r"""\s*(['"`])([^'"`$]*)\1\s*""")


def read_template(api: Api, template: str, language: str | None = None) -> None:
    if language == "pug":
        for match in _PUG_SLOT.finditer(template):
            api.mention(Section.SLOTS, Member(match[1] or "default"))
    for tag in tags_of(template) if "<slot" in template else ():
        if tag.name == "slot" and not tag.is_closing:
            _read_slot(api, tag, comments_before(template, tag.start))
    for match in _TEMPLATE_EMIT.finditer(template):
        mention_event(api, Member(match[2]))


def _read_slot(api: Api, tag: Tag, comments: list[str]) -> None:
    given = {re.sub(r"^v-bind:", ":", key): attribute.value or "" for key, attribute in tag.attributes.items()}
    name = given.pop("name", "default")
    if ":name" in given:
        quoted = _QUOTED.fullmatch(computed := given.pop(":name"))
        if quoted is None:
            code = " ".join(computed.replace("`", "").split()) or "name"
            api.remark(f"It also has slots whose names are computed: `{code}`.")
            return
        name = quoted[2]
    doc = parse_doc("\n" + "\n".join(line.strip() for comment in comments for line in comment.split("\n")))
    tags = {key: values for key, values in doc.tags.items() if key in ("binding", "deprecated")}
    api.mention(Section.SLOTS, Member(name, _passed_type(list(given), doc), doc=Doc(doc.first("slot") or "", tags)))


def _passed_type(attributes: list[str], doc: Doc) -> str:
    """The type of the props that a `<slot>` with these attributes passes to its content."""
    types = {item.name: item.type for item in map(tagged_member, doc.tags.get("binding", ()))}
    keys = (camel_case(key.removeprefix(":")) for key in attributes if not key.startswith(("v-", "@", "#")))
    passed = [f"{key}: {types.get(key) or 'any'}" for key in keys if key != "key"]
    if "v-bind" in attributes:
        passed.append("[key: string]: any")
    return f"{{ {'; '.join(passed)} }}" if passed else "{}"


def read_code(api: Api, file: File, within: Node) -> None:
    """Reads each `emit(...)` with the comment above it, and each slot that a render function draws."""
    for _, callee in _mentions(_EMIT, file, within):
        call, owner = callee.parent, nodes.text(nodes.field(callee, "object"))
        if call and nodes.field(call, "function") == callee and owner in ("", "this", "vm", "ctx", "context"):
            _read_emit(api, Expr(file, call))
    for word, slots in _mentions(_SLOTS, file, within):
        access = slots.parent
        slot = nodes.text(nodes.field(access, "property")) or nodes.string_value(nodes.field(access, "index"))
        if slot and access and nodes.field(access, "object") == slots and _is_slot_use(access, word):
            api.mention(Section.SLOTS, Member(slot))


def _mentions(pattern: re.Pattern[bytes], file: File, within: Node) -> Iterator[tuple[bytes, Node]]:
    """Each name that a pattern finds, with its expression: `this.$emit` as a whole, or `emit` alone."""
    for match in pattern.finditer(file.module.source, within.start_byte, within.end_byte):
        name = within.descendant_for_byte_range(*match.span(1))
        expression = name.parent if name and name.type == "property_identifier" else name
        if expression is not None:
            yield match[1], expression


def _is_slot_use(access: Node, owner: bytes) -> bool:
    """`slots` may as well be a ref or a list of the component's own."""
    if owner != b"slots":
        return True
    name = nodes.text(nodes.field(access, "property"))
    return nodes.is_a(access.parent, "call_expression") and name not in ("map", "filter", "forEach", "push", "includes")


def _read_emit(api: Api, call: Expr) -> None:
    doc = statement_doc(call.node)
    name = string(call.at(nodes.first_argument(call.node))) or next(iter((doc.first("event") or "").split()), None)
    if name:
        payload = braced_type(doc.first("type"))[0]
        tags = {key: values for key, values in doc.tags.items() if key not in ("event", "type")}
        mention_event(api, Member(name, f"[{payload}]" if payload else "", doc=Doc(doc.description, tags)))


def mention_event(api: Api, event: Member) -> None:
    """Vue takes `item-click` and `itemClick` for one event."""
    same = (name for name in api.members(Section.EVENTS) if camel_case(name) == camel_case(event.name))
    api.mention(Section.EVENTS, evolve(event, name=next(same, event.name)))
