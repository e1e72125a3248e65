"""The places in today's code that name a component or a token which is no longer to be had there."""

from collections.abc import Iterator

from storyd.analysis.diagnostics import Lines
from storyd.analysis.json_text import places
from storyd.analysis.tokens.model import Token
from storyd.analysis.usage.model import Element, FileKind, FileUses, Form, Reference
from storyd.analysis.usage.tokens import token_pattern, token_places
from storyd.services.api.breaks import Break
from storyd.services.api.sides import Sides, Version, exists
from storyd.services.code.files import file_kind, indexed_files, repository_files
from storyd.services.code.lineage import target_of
from storyd.services.code.meanings import meaning
from storyd.services.code.tags import components_of_tag
from storyd.services.code.written import written_uses
from storyd.services.mockup.files import file_path, mockup_names
from storyd.services.mockup.uses import BlockUse, mockup_uses
from storyd.services.tokens.service import token_catalog
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot, query


def lost_uses(sides: Sides, removed: list[Version]) -> dict[str, list[Break]]:
    """Finds the imports and tags that led to a component at the commit and now lead nowhere, by its old id."""
    found: dict[str, list[Break]] = {}
    for path in indexed_files(sides.new):
        uses = written_uses(sides.new, path)
        for id, element in _lost_elements(sides, path, uses):
            place = Break(path, uses.position(element.extent.start), file_kind(sides.new, path), element.owner)
            found.setdefault(id, []).append(place)
    for version in removed:
        found.setdefault(version.entry.id, []).extend(_in_mockups(sides.new, version))
    return found


@query
def _dangling(snapshot: Snapshot, path: str) -> frozenset[Reference]:
    references = {element.reference for element in written_uses(snapshot, path).elements}
    imports = (item for item in references if item and item.specifier)
    return frozenset(item for item in imports if not exists(snapshot, target_of(snapshot, path, item)))


def _lost_elements(sides: Sides, path: str, uses: FileUses) -> Iterator[tuple[str, Element]]:
    old, dangling = sides.old, _dangling(sides.new, path)
    targets = {item: target_of(old, sides.old_path(path), item) for item in dangling}
    ids = {item: meaning(old, target).component for item, target in targets.items() if exists(old, target)}
    for element in uses.elements:
        if element.reference is not None:
            if id := ids.get(element.reference):
                yield id, element
        elif element.form in (Form.TAG, Form.HTML) and not components_of_tag(sides.new, element):
            yield from ((id, element) for id in components_of_tag(old, element))


def _in_mockups(snapshot: Snapshot, version: Version) -> Iterator[Break]:
    entry = version.entry

    def is_lost(use: BlockUse) -> bool:
        is_named = use.name in (entry.name, entry.id) or use.name.startswith(f"{entry.id}--")
        return is_named and (use.target is None or not exists(snapshot, use.target))

    for name in mockup_names(snapshot):
        if paths := {path for use in mockup_uses(snapshot, name) if is_lost(use) for path in use.paths}:
            file = file_path(snapshot, name)
            text = disk.text_or_empty(snapshot, file)
            lines = Lines(text)
            starts = (place.start for place in places(text) if place.path in paths)
            yield from (Break(file, lines.position(start), FileKind.MOCKUP) for start in starts)


def lost_token_uses(sides: Sides, token: Token) -> Iterator[Break]:
    """Finds where a removed token is still written. A variable that has a fallback, or is still declared, works."""
    snapshot, pattern = sides.new, token_pattern(token)
    before, now = token_catalog(sides.old), token_catalog(snapshot)
    needles = [needle.encode() for needle in pattern.needles]
    specs = [file_path(snapshot, name) for name in mockup_names(snapshot)]

    def was_its_class(written: str) -> bool:
        return before.of_class(written) == token and now.of_class(written) is None

    for path in (*repository_files(snapshot), *specs):
        if any(needle in disk.bytes_or_empty(snapshot, path) for needle in needles):
            text = disk.text_or_empty(snapshot, path)
            lines, kind = Lines(text), FileKind.MOCKUP if path in specs else file_kind(snapshot, path)
            for offset, written in token_places(path, text, pattern, was_its_class):
                has_fallback = written.startswith("--") and text.startswith(",", offset + len(written))
                if not has_fallback and written not in now.variables and written not in now.spellings:
                    yield Break(path, lines.position(offset), kind)
