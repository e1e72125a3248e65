"""Where in a webpack build a package's export may be. webpack skips a barrel, and builds only the files in use."""

from typing import TypedDict

from storyd.analysis.js import nodes
from storyd.analysis.js.module import NAMESPACE
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.resolve import resolve_import
from storyd.workspace.snapshot import Snapshot
from storyd_shared import filepath

_MOST_FILES = 2000

_Step = tuple[str, tuple[str, ...]]


class ModuleExport(TypedDict):
    """An export of a module, and then its members."""

    module: str
    exported: list[str]


def webpack_id(snapshot: Snapshot, path: str) -> str:
    """Gives a file's name in a development build, whose root is the project's."""
    from_root = filepath.relpath(path, snapshot.root)
    return from_root if from_root.startswith("../") else f"./{from_root}"


def files_passing_on(snapshot: Snapshot, entry: Target) -> list[ModuleExport]:
    """Lists the files from a package's entry to the one that declares an export, each with its name there."""
    first = resolve_import(snapshot, entry.file, entry.specifier or "")
    pending: list[list[_Step]] = [[(first, entry.names)]] if first else []
    chain = pending[0] if pending else []
    seen: set[_Step] = set()
    while pending and len(seen) < _MOST_FILES:
        tried = pending.pop()
        if tried[-1] in seen:
            continue
        seen.add(tried[-1])
        path, names = tried[-1]
        if names and names[0] in disk.module_at(snapshot, path).exports:
            chain, pending = tried, []
        pending += [[*tried, step] for step in _next_steps(snapshot, path, names)]
    return [
        ModuleExport(module=webpack_id(snapshot, disk.real_path(snapshot, path)), exported=list(names))
        for path, names in chain
    ]


def _next_steps(snapshot: Snapshot, path: str, names: tuple[str, ...]) -> list[_Step]:
    if not names:
        return []
    module = disk.module_at(snapshot, path)
    export = module.exports.get(names[0])
    if export is None:
        sources = (resolve_import(snapshot, path, specifier) for specifier in module.star_exports)
        return [(source, names) for source in sources if source]
    origin = export.origin or module.import_of(export.local or nodes.identifier(export.value) or "")
    source = resolve_import(snapshot, path, origin.specifier) if origin else None
    if origin is None or source is None:
        return []
    return [(source, names[1:] if origin.name == NAMESPACE else (origin.name, *names[1:]))]
