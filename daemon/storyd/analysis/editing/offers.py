"""What to offer at the cursor, other than the project's components and stories."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from storyd.analysis.editing.describe import deprecation, paragraphs
from storyd.analysis.editing.draft import Cursor, Draft, Edit, enclosing, has_expressions, role_of
from storyd.analysis.editing.finder import ShapeFinder, parent_node
from storyd.analysis.editing.layout import BLANK_END, BLANK_START, entry, one_line, quoted
from storyd.analysis.editing.names import referable_kinds
from storyd.analysis.editing.required import stand_in
from storyd.analysis.editing.scanner import MISSING
from storyd.analysis.spec.options import FIXTURE, PAGE, Options
from storyd.analysis.spec.outline import pages_of
from storyd.analysis.spec.props import describe_shapes
from storyd.analysis.spec.shapes import ANYTHING, Block, PropDoc, Record, Shape

Kind = Literal["component", "story", "tag", "key", "value", "reference", "template", "token", "color"]

# The order of a list.
REQUIRED, OWN, INSTALLED, INHERITED, DEPRECATED = range(5)

_UNITS = ("true", "false", "null")
_TAKE_LINKS = frozenset({"string", "function", "any", "value"})
_NEW_SPEC = f"""{{
  "version": 2,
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
    """A completion. `text` replaces the cursor's token. `lacks_props` means that those are still to be added."""

    label: str
    kind: Kind
    text: str
    rank: int = OWN
    detail: str = ""
    markdown: str = ""
    more_edits: tuple[Edit, ...] = ()
    lacks_props: bool = False


EXPRESSION_OFFER = Offer("$", "template", one_line({"$": ""}), INHERITED, "An expression")


def spec_template() -> Offer:
    return Offer("spec", "template", _NEW_SPEC, detail="A spec with one page")


def key_offers(draft: Draft, finder: ShapeFinder, cursor: Cursor) -> Iterator[Offer]:
    owner, records = finder.owner(cursor.container), finder.records(cursor.container, cursor.member)
    has_value = cursor.member is not None and draft.has_colon(cursor.member)
    for name in _free_keys(cursor, records):
        shapes = [shape for record in records if (shape := record.fields.get(name)) and _takes_anything(shape)]
        if not shapes:
            continue
        doc = owner.docs.get(name) if owner else PropDoc()
        is_required = all(record.needs(name) for record in records)
        text = quoted(name) if has_value else entry(name, _blank_value(shapes))
        yield _prop_offer(name, "key", text, shapes, doc, is_required=is_required)


def _free_keys(cursor: Cursor, records: Sequence[Record]) -> list[str]:
    """Gives the keys that the object at the cursor does not have yet, and that a spec may set."""
    excluded = {other.step for other in cursor.container.members if other is not cursor.member}
    if role_of(cursor.container) == "node" and excluded:
        excluded |= {"type", "story", "$"} if excluded & {"type", "story"} else {"$"}
    keys: dict[str, object] = {name: None for record in records for name in record.fields}
    _, refusals = Options({}, (), ()).expand(keys if role_of(cursor.container) == "options" else {})
    excluded.update(refusal.path[0] for refusal in refusals)
    return [name for name in keys if name not in excluded]


def _takes_anything(shape: Shape) -> bool:
    return bool(shape.kinds) or shape.takes_json


def _blank_value(shapes: list[Shape]) -> str:
    value = stand_in(shapes[0])
    return one_line("" if value is MISSING else value)


def _prop_offer(
    name: str, kind: Kind, text: str, shapes: list[Shape], doc: PropDoc | None, *, is_required: bool
) -> Offer:
    """Offers a prop as a key or as a slot's name. `doc` is None for a prop that is inherited from the DOM."""
    if doc is None:
        return Offer(name, kind, text, REQUIRED if is_required else INHERITED)
    optional_rank = OWN if doc.deprecated is None else DEPRECATED
    markdown = paragraphs(deprecation(doc.deprecated), doc.description)
    return Offer(name, kind, text, REQUIRED if is_required else optional_rank, describe_shapes(shapes), markdown)


def slot_offers(finder: ShapeFinder, cursor: Cursor) -> Iterator[Offer]:
    block = finder.block_of(parent_node(cursor.container)) or Block("", "tag")
    for name in block.slot_names:
        if name != "children":
            shapes, doc = block.shapes(name), block.docs.get(name)
            yield _prop_offer(name, "value", quoted(name), shapes, doc, is_required=block.requires(name))


def value_offers(draft: Draft, finder: ShapeFinder, cursor: Cursor) -> Iterator[Offer]:
    shapes = finder.shapes(cursor.container, cursor.member)
    for literal in dict.fromkeys(literal for shape in shapes for literal in shape.literals):
        yield Offer(literal if isinstance(literal, str) and literal else quoted(literal), "value", quoted(literal))
    for unit in _UNITS:
        if any(unit in shape.kinds for shape in shapes):
            yield Offer(unit, "value", unit, INHERITED if unit == "null" else OWN)
    yield from _reference_offers(draft, cursor, shapes or [ANYTHING])
    key = cursor.member and cursor.member.step
    is_value = role_of(cursor.container) in ("options", "value") or key in ("value", "key", "spread")
    if is_value and has_expressions(cursor.container):
        yield EXPRESSION_OFFER


def _reference_offers(draft: Draft, cursor: Cursor, shapes: list[Shape]) -> Iterator[Offer]:
    kinds, page = referable_kinds(cursor.container), enclosing(cursor.container, "page")
    fixtures = page and page.get("fixtures")
    if "fixture" in kinds and fixtures and isinstance(fixtures.data, dict) and any(item.takes_json for item in shapes):
        for key in fixtures.data:
            yield Offer(FIXTURE + key, "reference", quoted(FIXTURE + key), INHERITED)
    if "page" in kinds and any(shape.kinds & _TAKE_LINKS or shape.patterns for shape in shapes):
        for _, other in pages_of(draft.root.data):
            if isinstance(id := other.get("id"), str):
                link = PAGE + id
                yield Offer(link, "reference", quoted(link), INHERITED, str(other.get("title", "")))
