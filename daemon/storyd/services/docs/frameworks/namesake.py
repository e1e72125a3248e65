"""The component of a story file whose meta names none: the one whose file has the same name."""

import os
from collections.abc import Callable, Iterable, Iterator

from storyd.services.docs.exports import find_import, source_of_import
from storyd.services.docs.frameworks.scripts import imported_specifiers
from storyd.services.docs.reader import Named
from storyd.services.docs.scripts import script_at
from storyd.workspace.snapshot import Snapshot

_MOST_BARRELS = 3


def namesake(snapshot: Snapshot, path: str, components_in: Callable[[Snapshot, str], Iterable[Named]]) -> Named | None:
    """Finds it among what the story file at `path` imports, directly or through barrels."""
    imports = script_at(snapshot, path).imports
    local_names = {find_import(snapshot, path, origin): local for local, origin in imports.items()}
    declaring = [target.file for target in local_names if target.is_own_file]
    for source in _files_named_alike(snapshot, path, declaring):
        offered = list(components_in(snapshot, source))
        imported = [Named(local_names[found.target], found.target) for found in offered if found.target in local_names]
        if offered:
            return (imported or offered)[0]
    return None


def _files_named_alike(snapshot: Snapshot, path: str, declaring: list[str]) -> Iterator[str]:
    """The files that have the name of the one at `path`, nearest first.

    `declaring` are the files that declare what it imports. The search goes on into files of that name, such as
    `button.module.ts`, and into the barrels that it imports only to register their elements.
    """
    module = script_at(snapshot, path)
    by_name = {origin.specifier for origin in module.imports.values()}
    sources = {specifier: source_of_import(snapshot, path, specifier) for specifier in imported_specifiers(module)}
    registering = (source for specifier, source in sources.items() if specifier not in by_name)
    alike = (source for source in (*declaring, *sources.values()) if source and _stem(source) == _stem(path))
    level, seen = [*alike, *filter(None, registering)], {path}
    for _ in range(_MOST_BARRELS):
        level = [source for source in dict.fromkeys(level) if source not in seen]
        seen.update(level)
        yield from (source for source in level if _stem(source) == _stem(path))
        level = [inner for source in level for inner in _alike_imports(snapshot, source, _stem(path))]


def _alike_imports(snapshot: Snapshot, path: str, stem: str) -> Iterator[str]:
    module = script_at(snapshot, path)
    forwarded = (export.origin.specifier for export in module.exports.values() if export.origin)
    for specifier in (*imported_specifiers(module), *module.star_exports, *forwarded):
        if _stem(specifier) == stem and (source := source_of_import(snapshot, path, specifier)):
            yield source


def _stem(path: str) -> str:
    """A file's name without extensions, case, dashes or a plural `s`. An index goes by the name of its folder."""
    folder, name = os.path.split(path)
    stem = name.partition(".")[0]
    if stem == "index":
        stem = os.path.basename(folder)
    return stem.replace("-", "").replace("_", "").casefold().removesuffix("s")
