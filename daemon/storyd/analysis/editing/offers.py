"""What to offer at the cursor, other than the project's components and stories."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from storyd.analysis.editing.describe import deprecation, paragraphs
from storyd.analysis.editing.draft import Cursor, Draft, Edit, enclosing, role_of
from storyd.analysis.editing.guide import Guide, parent_node
from storyd.analysis.editing.layout import BLANK_END, BLANK_START, entry, one_line, quoted
from storyd.analysis.editing.names import referable_kinds
from storyd.analysis.editing.required import stand_in
from storyd.analysis.editing.scanner import MISSING
from storyd.analysis.spec.options import FIXTURE, PAGE, Options
from storyd.analysis.spec.outline import pages_of
from storyd.analysis.spec.props import describe_shapes
from storyd.analysis.spec.shapes import ANYTHING, Block, PropDoc, Shape

Kind = Literal["component", "story", "tag", "key", "value", "reference", "template"]

# The order of a list.
REQUIRED, OWN, INHERITED, DEPRECATED = range(4)

_UNITS = ("true", "false", "null")
_TAKE_LINKS = frozenset({"string", "function", "any", "value"})
_NEW_SPEC = f"""{{
  "version": 1,
  "pages": [
    {{
      "id": "{BLANK_START}main{BLANK_END}",
      "title": "{BLANK_START}Main{BLANK_END}",
      "tree": [{BLANK_START}{BLANK_END}]
    }}
  ]
}}
"""


class Offer(NamedTuple):
    """`text` replaces the cursor's token, and may have blanks. `lacks_props` means that they are still to be added."""

    label: str
    kind: Kind
    text: str
    rank: int = OWN
    detail: str = ""
    markdown: str = ""
    more_edits: tuple[Edit, ...] = ()
    lacks_props: bool = False


def spec_template() -> Offer:
    return Offer("spec", "template", _NEW_SPEC, detail="A spec with one page")


def key_offers(draft: Draft, guide: Guide, cursor: Cursor) -> Iterator[Offer]:
    container, member = cursor.container, cursor.member
    owner, records = guide.owner(container), guide.records(container, member)
    taken = {other.step for other in container.members if other is not member}
    if role_of(container) == "node" and taken & {"type", "story"}:
        taken |= {"type", "story"}
    names = [name for name in {name: 0 for record in records for name in record.fields} if name not in taken]
    _, refusals = Options({}, (), ()).expand(dict.fromkeys(names))
    refused = {finding.path[0] for finding in refusals}
    has_value = member is not None and draft.has_colon(member)
    for name in names:
        shapes = [shape for record in records if (shape := record.fields.get(name)) and _takes_anything(shape)]
        if not shapes or name in refused:
            continue
        doc = owner.docs.get(name) if owner else PropDoc()
        is_required = all(name in record.required for record in records) and not shapes[0].gets_no_op
        text = quoted(name) if has_value else entry(name, _blank_value(shapes))
        yield _prop_offer(name, "key", text, shapes, doc, is_required=is_required)


def _takes_anything(shape: Shape) -> bool:
    return bool(shape.kinds) or shape.takes_json


def _blank_value(shapes: list[Shape]) -> str:
    value = stand_in(shapes[0])
    return one_line("" if value is MISSING else value)


def _prop_offer(
    name: str, kind: Kind, text: str, shapes: list[Shape], doc: PropDoc | None, *, is_required: bool
) -> Offer:
    """`doc` is None for a prop that is inherited from the DOM."""
    if doc is None:
        return Offer(name, kind, text, REQUIRED if is_required else INHERITED)
    rank = REQUIRED if is_required else OWN if doc.deprecated is None else DEPRECATED
    return Offer(
        name, kind, text, rank, describe_shapes(shapes), paragraphs(deprecation(doc.deprecated), doc.description)
    )


def slot_offers(guide: Guide, cursor: Cursor) -> Iterator[Offer]:
    block = guide.block_of(parent_node(cursor.container)) or Block("", "tag")
    for name in block.prop_names:
        shapes = block.shapes(name)
        if name != "children" and any(shape.takes_nodes for shape in shapes):
            yield _prop_offer(
                name, "value", quoted(name), shapes, block.docs.get(name), is_required=block.requires(name)
            )


def value_offers(draft: Draft, guide: Guide, cursor: Cursor) -> Iterator[Offer]:
    shapes = guide.shapes(cursor.container, cursor.member)
    for literal in {literal: 0 for shape in shapes for literal in shape.literals}:
        yield Offer(literal if isinstance(literal, str) and literal else quoted(literal), "value", quoted(literal))
    for unit in _UNITS:
        if any(unit in shape.kinds for shape in shapes):
            yield Offer(unit, "value", unit, INHERITED if unit == "null" else OWN)
    yield from _reference_offers(draft, cursor, shapes or [ANYTHING])


def _reference_offers(draft: Draft, cursor: Cursor, shapes: list[Shape]) -> Iterator[Offer]:
    kinds, page = referable_kinds(cursor.container), enclosing(cursor.container, "page")
    fixtures = page and page.get("fixtures")
    if "fixture" in kinds and fixtures and isinstance(fixtures.data, dict) and any(item.takes_json for item in shapes):
        for key in fixtures.data:
            yield Offer(FIXTURE + key, "reference", quoted(FIXTURE + key), INHERITED)
    if "page" in kinds and any(shape.kinds & _TAKE_LINKS or shape.patterns for shape in shapes):
        for _, other in pages_of(draft.root.data):
            if isinstance(other.get("id"), str):
                link = PAGE + other["id"]
                yield Offer(link, "reference", quoted(link), INHERITED, str(other.get("title", "")))
