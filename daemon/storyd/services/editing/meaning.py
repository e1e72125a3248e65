"""What the word under the cursor means, and where that is declared."""

from attrs import frozen

from storyd.analysis.editing.describe import (
    block_markdown,
    code_block,
    data_markdown,
    paragraphs,
    prop_markdown,
    title,
)
from storyd.analysis.editing.draft import Cursor, role_of
from storyd.analysis.editing.finder import ShapeFinder, parent_node
from storyd.analysis.editing.names import Name, declaration_extents, declarations, name_at
from storyd.analysis.editing.scanner import MISSING, Value
from storyd.analysis.editing.scripts import Word, visible_names, word_in_script
from storyd.analysis.markdown import as_text
from storyd.analysis.spec.shapes import Block, Location
from storyd.analysis.spec.syntax import BUILT_INS
from storyd.analysis.tokens.wording import token_markdown
from storyd.services.docs.examples import example
from storyd.services.editing.files import EditorFiles, Spot
from storyd.services.editing.tokens import token_at_cursor
from storyd.services.mockup.blocks import story_entry


@frozen
class Explanation:
    markdown: str
    declaration: Spot | None = None


def spot_of(location: Location | None) -> Spot | None:
    return Spot(location.path, location.span) if location else None


def meaning_at(files: EditorFiles, path: str, cursor: Cursor, offset: int) -> Explanation | None:
    container, member = cursor.container, cursor.member
    assert member is not None
    if token := token_at_cursor(files.snapshot, files.draft(path), cursor, offset):
        return Explanation(token_markdown(token), Spot(token.path, token.span))
    if word := word_in_script(files.draft(path), cursor, offset):
        return _name_in_script(files, path, container, word)
    if name := name_at(cursor):
        return _declared_here(files, path, name)
    if cursor.on_key or role_of(container) == "options":
        return _key(files.finder(), container, member)
    if role_of(container) != "node" or not isinstance(member.data, str):
        return None
    if member.step == "slot":
        return _slot(files.finder().block_of(parent_node(container)), member.data)
    is_own = member.step == "type" and (member.data[:1].isupper() or "." in member.data)
    if is_own and (own := _in_scope(files, path, container, member.data.partition(".")[0])):
        return own
    return block_meaning(files, str(member.step), member.data) if member.step in ("type", "story") else None


def _in_scope(files: EditorFiles, path: str, container: Value, name: str) -> Explanation | None:
    found = visible_names(files.draft(path), container).get(name)
    return found and Explanation(f"{title(name)}: {found.detail}", Spot(path, found.extent))


def _name_in_script(files: EditorFiles, path: str, container: Value, word: Word) -> Explanation | None:
    if word.holder is None and (own := _in_scope(files, path, container, word.text)):
        return own
    name = word.text if word.holder is None else f"{word.holder}.{word.text}"
    is_component = name[:1].isupper() and word.text[:1].isupper() and name not in BUILT_INS
    return block_meaning(files, "type", name) if is_component else None


def block_meaning(files: EditorFiles, key: str, name: str) -> Explanation | None:
    block = files.finder().block(key, name)
    if block is None:
        return None
    story = story_entry(files.snapshot, name) if key == "story" else None
    if story is None:
        return Explanation(block_markdown(block), spot_of(block.location))
    shown = example(files.snapshot, story.path, story.export_name or "")
    code = shown.code and code_block(shown.code, "tsx")
    markdown = paragraphs(title(f"{story.title}: {story.name}"), shown.doc.description, code)
    return Explanation(markdown, spot_of(block.location))


def _declared_here(files: EditorFiles, path: str, name: Name) -> Explanation | None:
    draft = files.draft(path)
    found = declarations(draft, name.kind, name.text, name.page)
    if not found or found[0].data is MISSING or name.kind == "node":
        return None
    if name.kind == "fixture":
        markdown = data_markdown(found[0].data)
    else:
        markdown = f"Page: {as_text(found[0].string('title') or name.text)}"
    return Explanation(markdown, Spot(path, declaration_extents(draft, name)[0]))


def _key(finder: ShapeFinder, container: Value, member: Value) -> Explanation | None:
    shapes, key = finder.shapes(container, member), member.step
    if not shapes or not isinstance(key, str):
        return None
    owner = finder.owner(container)
    doc = owner.docs.get(key) if owner else None
    is_required = all(key in record.required for record in finder.records(container, member))
    return Explanation(prop_markdown(key, shapes, doc, is_required=is_required), _prop_declaration(finder, member))


def _prop_declaration(finder: ShapeFinder, member: Value) -> Spot | None:
    """Finds where a key is declared. A key inside an option leads to the option, and a DOM prop to the component."""
    for value in member.ancestors():
        if value.parent and (owner := finder.owner(value.parent)):
            return prop_spot(owner, str(value.step))
    return None


def prop_spot(block: Block, prop: str) -> Spot | None:
    doc = block.docs.get(prop)
    return spot_of((doc and doc.location) or block.location)


def _slot(block: Block | None, name: str) -> Explanation | None:
    if block is None or not block.shapes(name):
        return None
    markdown = prop_markdown(name, block.shapes(name), block.docs.get(name), is_required=block.requires(name))
    return Explanation(markdown, prop_spot(block, name))
