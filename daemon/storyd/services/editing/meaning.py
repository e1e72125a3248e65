"""What the word under the cursor means, and where that is declared."""

from attrs import frozen

from storyd.analysis.editing.describe import block_markdown, data_markdown, fenced, paragraphs, prop_markdown
from storyd.analysis.editing.draft import Cursor, role_of
from storyd.analysis.editing.guide import Guide, parent_node
from storyd.analysis.editing.names import Name, declaration_extents, declarations, name_at
from storyd.analysis.editing.scanner import MISSING, Value
from storyd.analysis.spec.shapes import Block, Location
from storyd.services.docs.examples import example
from storyd.services.editing.desk import Desk, Spot
from storyd.services.mockup.blocks import story_entry


@frozen
class Meaning:
    markdown: str
    declaration: Spot | None = None


def spot_of(location: Location | None) -> Spot | None:
    return Spot(location.path, location.span) if location else None


def meaning_at(desk: Desk, path: str, cursor: Cursor) -> Meaning | None:
    container, member = cursor.container, cursor.member
    assert member is not None
    if name := name_at(cursor):
        return _declared_here(desk, path, name)
    if cursor.on_key or role_of(container) == "options":
        return _key(desk.guide(), container, member)
    if role_of(container) != "node" or not isinstance(member.data, str):
        return None
    if member.step == "slot":
        return _slot(desk.guide().block_of(parent_node(container)), member.data)
    return block_meaning(desk, str(member.step), member.data) if member.step in ("type", "story") else None


def block_meaning(desk: Desk, key: str, name: str) -> Meaning | None:
    block = desk.guide().block(key, name)
    if block is None:
        return None
    story = story_entry(desk.snapshot, name) if key == "story" else None
    if story is None:
        return Meaning(block_markdown(block), spot_of(block.location))
    shown = example(desk.snapshot, story.path, story.export_name or "")
    code = shown.code and fenced("tsx", shown.code)
    return Meaning(paragraphs(f"**{story.title}: {story.name}**", shown.doc.description, code), spot_of(block.location))


def _declared_here(desk: Desk, path: str, name: Name) -> Meaning | None:
    draft = desk.draft(path)
    found = declarations(draft, name.kind, name.text, name.page)
    if not found or found[0].data is MISSING or name.kind == "node":
        return None
    markdown = (
        data_markdown(found[0].data) if name.kind == "fixture" else f"Page: {found[0].string('title') or name.text}"
    )
    return Meaning(markdown, Spot(path, declaration_extents(draft, name)[0]))


def _key(guide: Guide, container: Value, member: Value) -> Meaning | None:
    shapes, key = guide.shapes(container, member), member.step
    if not shapes or not isinstance(key, str):
        return None
    owner = guide.owner(container)
    doc = owner.docs.get(key) if owner else None
    is_required = all(key in record.required for record in guide.records(container, member))
    return Meaning(prop_markdown(key, shapes, doc, is_required=is_required), _prop_declaration(guide, member))


def _prop_declaration(guide: Guide, member: Value) -> Spot | None:
    """For a key inside an option, that of the option. For a prop of the DOM, that of the component."""
    for value in member.ancestors():
        if value.parent and (owner := guide.owner(value.parent)):
            return prop_spot(owner, str(value.step))
    return None


def prop_spot(block: Block, prop: str) -> Spot | None:
    doc = block.docs.get(prop)
    return spot_of((doc and doc.location) or block.location)


def _slot(block: Block | None, name: str) -> Meaning | None:
    if block is None or not block.shapes(name):
        return None
    markdown = prop_markdown(name, block.shapes(name), block.docs.get(name), is_required=block.requires(name))
    return Meaning(markdown, prop_spot(block, name))
