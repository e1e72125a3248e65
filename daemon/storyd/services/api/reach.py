"""Which components a set of changed files can reach. Only those are compiled."""

import os
import re
from collections.abc import Collection, Iterable

from storyd.analysis.graph.styles import STYLE_EXTENSIONS
from storyd.services.api.sides import Pair, Sides
from storyd.services.code.signatures import signature
from storyd.services.docs.declaration import declaration
from storyd.services.docs.exports import declared_target
from storyd.services.docs.framework import project_reader
from storyd.services.docs.react.props import JAVASCRIPT
from storyd.services.docs.react.source import written_props
from storyd.services.stories.imports import imported_files
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.compiler.setup import setup_for
from storyd.workspace.snapshot import Snapshot

_MOVES_IMPORTS = re.compile(r"/(?:[jt]sconfig[^/]*\.json|vite\.config\.\w+|\.storybook/main\.\w+)$")
# These declare types that no import need name.
_DECLARATIONS = (".d.ts", ".d.mts", ".d.cts", "/custom-elements.json")
_ENTRY_FIELDS = ("name", "exports", "imports", "main", "module", "source", "types", "typings", "typesVersions")
_DEPENDENCY_FIELDS = ("dependencies", "devDependencies")


def reached_pairs(sides: Sides, pairs: list[Pair], changed: Collection[str]) -> list[Pair]:
    if any(path.endswith(_DECLARATIONS) for path in changed):
        return pairs
    if not any(_moves_imports(sides, path) for path in changed):
        pairs = _importing(sides, pairs, changed)
    return [pair for pair in pairs if not _is_written_alike(sides, pair)]


def _is_written_alike(sides: Sides, pair: Pair) -> bool:
    """Tells whether the code shows that the compiler would find the same on both sides."""
    if not project_reader(sides.old).has_mockups or not project_reader(sides.new).has_mockups:
        return False
    if signature(sides.old, pair.old.target).digest != signature(sides.new, pair.new.target).digest:
        return False
    return _in_body(sides.old, pair.old.target) == _in_body(sides.new, pair.new.target)


def _in_body(snapshot: Snapshot, target: Target) -> object:
    written = written_props(snapshot, target)
    defaults = {name: (default.code, default.is_own) for name, default in written.defaults.items()}
    is_typed = not (declaration(snapshot, target).path or "").endswith(JAVASCRIPT)
    return defaults, written.provided, None if is_typed else (set(written.read), written.hands_on)


def _importing(sides: Sides, pairs: list[Pair], changed: Collection[str]) -> list[Pair]:
    old = _reached(sides.old, [pair.old.target for pair in pairs], map(sides.old_path, changed))
    new = _reached(sides.new, [pair.new.target for pair in pairs], changed)
    return [pair for pair in pairs if pair.old.target in old or pair.new.target in new or _is_other(sides, pair)]


def _is_other(sides: Sides, pair: Pair) -> bool:
    return sides.new_target(declared_target(sides.old, pair.old.target)) != declared_target(sides.new, pair.new.target)


def _manifest_fields(sides: Sides, path: str, fields: tuple[str, ...]) -> list[tuple[object, object]]:
    if os.path.basename(path) != "package.json":
        return []
    old, new = disk.json_object(sides.old, sides.old_path(path)), disk.json_object(sides.new, path)
    return [(old.get(field), new.get(field)) for field in fields] if old and new else []


def _moves_imports(sides: Sides, path: str) -> bool:
    if _MOVES_IMPORTS.search(path):
        return True
    return any(old != new for old, new in _manifest_fields(sides, path, _ENTRY_FIELDS))


def changed_dependencies(sides: Sides, changed: Collection[str]) -> list[str]:
    """Names the packages of which the commit asked for another version, or that it alone asked for."""
    lists = (pair for path in changed for pair in _manifest_fields(sides, path, _DEPENDENCY_FIELDS))
    names: set[str] = set()
    for old, new in lists:
        before, after = (item if isinstance(item, dict) else {} for item in (old, new))
        names.update(name for name, version in before.items() if after.get(name) != version)
    return sorted(names)


def _reached(snapshot: Snapshot, targets: list[Target], changed: Iterable[str]) -> set[Target]:
    roots = {target: _roots(snapshot, target) for target in targets}
    importers = _importers(snapshot, {path for paths in roots.values() for path in paths})
    # A style sheet gives no props.
    pending = [path for path in changed if not path.endswith(STYLE_EXTENSIONS)]
    found = set(pending)
    while pending:
        unseen = importers.get(pending.pop(), set()) - found
        found |= unseen
        pending += unseen
    return {target for target, paths in roots.items() if not found.isdisjoint(paths)}


def _roots(snapshot: Snapshot, target: Target) -> tuple[str, ...]:
    return declared_target(snapshot, target).file, *setup_for(snapshot, target.file).global_files


def _importers(snapshot: Snapshot, roots: set[str]) -> dict[str, set[str]]:
    importers: dict[str, set[str]] = {}
    pending = list(roots)
    while pending:
        path = pending.pop()
        for imported in imported_files(snapshot, path):
            if imported not in importers and imported not in roots:
                pending.append(imported)
            importers.setdefault(imported, set()).add(path)
    return importers
