"""Completion in a spec."""

from collections.abc import Iterator

from attrs import frozen

from storyd.analysis.editing.draft import Cursor, Draft, Edit, has_expressions, role_of
from storyd.analysis.editing.finder import ShapeFinder
from storyd.analysis.editing.layout import lacks_comma, quoted, separator
from storyd.analysis.editing.offers import (
    DEPRECATED,
    EXPRESSION_OFFER,
    INHERITED,
    OWN,
    Offer,
    key_offers,
    slot_offers,
    spec_template,
    value_offers,
)
from storyd.analysis.editing.required import MissingProps
from storyd.analysis.editing.scanner import Extent, token_at
from storyd.analysis.editing.scripts import Word, script_offers, visible_names, word_in_script
from storyd.analysis.json_text import JsonPath
from storyd.analysis.spec.check import FRAGMENT, SKETCH
from storyd.analysis.spec.tags import ALLOWED_TAGS
from storyd.services.editing.files import EditorFiles
from storyd.services.editing.installed import has_installed_blocks, installed_offers
from storyd.services.editing.tokens import token_value_offers, token_word_offers
from storyd.services.index.service import story_index
from storyd.services.mockup.names import component_names
from storyd.workspace.snapshot import Snapshot, query

# To know a component's required props is to compile it. A list waits for that only in a small project, or for the few
# names that start with what was typed. Any other component gets its props just after it is picked.
_SMALL_PROJECT = 24
_FEW_NAMES = 5


@frozen
class Completions:
    """Each offer replaces `extent`, and then come `suffix` and `edits`. `node` is the one that is being typed.

    The list `is_partial` if typing on may bring other offers.
    """

    extent: Extent
    offers: list[Offer]
    suffix: str = ""
    edits: tuple[Edit, ...] = ()
    node: JsonPath = ()
    is_partial: bool = False


def completions(files: EditorFiles, path: str, offset: int) -> Completions | None:
    draft = files.draft(path)
    if not draft.text.strip():
        return Completions((offset, offset), [spec_template()])
    cursor = draft.cursor(offset)
    if cursor is None or (cursor.member and cursor.member.is_container and not cursor.on_key):
        return None
    if name := word_in_script(draft, cursor, offset):
        return _in_script(files.snapshot, draft, cursor, name)
    if word := token_word_offers(files.snapshot, draft, cursor, offset):
        return Completions(*word)
    container = cursor.container
    earlier = [member for member in container.members if member.end <= cursor.extent[0] and cursor.member is None]
    comma: tuple[Edit, ...] = ()
    if earlier and token_at(draft.text, earlier[-1].end)["token"] != ",":
        comma = (Edit(earlier[-1].end, earlier[-1].end, ","),)
    suffix = "," if lacks_comma(draft, cursor.extent[1]) else ""
    node = container.path if role_of(container) == "node" else (*container.path, _index(cursor, len(earlier)))
    offers = list(_offers(files, draft, cursor, offset))
    return Completions(cursor.extent, offers, suffix, comma, node, _is_partial(files.snapshot, offers))


def _in_script(snapshot: Snapshot, draft: Draft, cursor: Cursor, word: Word) -> Completions:
    offers = script_offers(draft, cursor, word)
    if word.holder is not None:
        return Completions(word.extent, offers)
    taken = {offer.label for offer in offers}
    # Installed components and icons are many, and so are offered only for a name that begins as theirs do.
    installed = installed_offers(snapshot, word.text) if word.text[:1].isupper() else ()
    for offer in (*_bare_type_offers(snapshot), *installed):
        if offer.kind == "component" and offer.label not in taken and offer.label.replace(".", "").isidentifier():
            offers.append(offer._replace(text=offer.label, lacks_props=False))
    return Completions(word.extent, offers, is_partial=has_installed_blocks(snapshot))


def _is_partial(snapshot: Snapshot, offers: list[Offer]) -> bool:
    """Whether these are types, which always include tags, in a project that has more than a list can hold."""
    return any(offer.kind == "tag" for offer in offers) and has_installed_blocks(snapshot)


def _index(cursor: Cursor, members_before: int) -> str | int:
    return cursor.member.step if cursor.member else members_before


def _offers(files: EditorFiles, draft: Draft, cursor: Cursor, offset: int) -> Iterator[Offer]:
    finder, role, key = files.finder(), role_of(cursor.container), cursor.member and cursor.member.step
    typed = draft.text[cursor.extent[0] : offset]
    if cursor.on_key:
        yield from key_offers(draft, finder, cursor)
    elif role == "node" and key == "type":
        yield from _type_offers(files.snapshot, finder, draft, cursor, typed.strip('"'))
    elif role == "node" and key == "story":
        yield from _story_offers(files.snapshot)
    elif role == "node" and key == "slot":
        yield from slot_offers(finder, cursor)
    elif role != "nodes":
        yield from value_offers(draft, finder, cursor)
        yield from token_value_offers(files.snapshot, cursor)
    elif not typed.startswith('"'):
        for offer in _type_offers(files.snapshot, finder, draft, cursor, typed):
            yield offer._replace(text=f'{{ "type": {offer.text} }}')
        if has_expressions(cursor.container):
            yield EXPRESSION_OFFER


@query
def _story_offers(snapshot: Snapshot) -> tuple[Offer, ...]:
    stories = (entry for entry in story_index(snapshot).entries.values() if entry.is_story)
    return tuple(Offer(story.id, "story", quoted(story.id), detail=f"{story.title}: {story.name}") for story in stories)


@query
def _bare_type_offers(snapshot: Snapshot) -> tuple[Offer, ...]:
    components = [
        Offer(
            name, "component", quoted(name), DEPRECATED if "deprecated" in meaning.doc.tags else OWN, lacks_props=True
        )
        for name, meaning in component_names(snapshot).items()
    ]
    sketch = Offer(SKETCH.name, "tag", quoted(SKETCH.name), lacks_props=True)
    return (*components, sketch, *(Offer(name, "tag", quoted(name), INHERITED) for name in sorted(ALLOWED_TAGS)))


def _type_offers(snapshot: Snapshot, finder: ShapeFinder, draft: Draft, cursor: Cursor, typed: str) -> Iterator[Offer]:
    names = component_names(snapshot)
    likely = [name for name in names if name.casefold().startswith(typed.casefold())]
    ready = {SKETCH.name}
    if len(names) <= _SMALL_PROJECT:
        ready.update(names)
    elif len(likely) <= _FEW_NAMES:
        ready.update(likely)
    node = cursor.container if role_of(cursor.container) == "node" else None
    given = node.data if node else {}
    between = separator(draft, cursor.member) if node and cursor.member else ", "
    own = {
        name: item.detail
        for name, item in visible_names(draft, cursor.container).items()
        if name[:1].isupper() and item.kind != "import"
    }
    yield from (Offer(name, "component", quoted(name), OWN, detail) for name, detail in own.items())
    if has_expressions(cursor.container):
        yield Offer(FRAGMENT.name, "tag", quoted(FRAGMENT.name), INHERITED)
    for offer in (offer for offer in _bare_type_offers(snapshot) if offer.label not in own):
        block = finder.block("type", offer.label) if offer.label in ready else None
        if block is None:
            yield offer
        else:
            required = MissingProps(finder, block, given)
            text = between.join([offer.text, *required.new_entries(given)])
            additions = required.additions(draft, node) if node else []
            yield offer._replace(text=text, more_edits=tuple(additions), lacks_props=False)
    yield from installed_offers(snapshot, typed)
