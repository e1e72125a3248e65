"""The project at a commit and as it is now, and which components of the two are the same one."""

from collections import Counter
from collections.abc import Callable, Hashable

from attrs import evolve, frozen

from storyd.services.code.subjects import own_subjects
from storyd.services.docs.catalog import CatalogEntry
from storyd.services.docs.declaration import declaration
from storyd.services.docs.exports import declared_target, resolve_source, source_of_import
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot
from storyd_shared import filepath


@frozen
class Sides:
    """`old_top` is the folder that stands for the repository's `top`."""

    old: Snapshot
    new: Snapshot
    old_top: str
    top: str

    def old_path(self, path: str) -> str:
        return filepath.normpath(filepath.join(self.old_top, filepath.relpath(path, self.top)))

    def new_path(self, old_path: str) -> str:
        return filepath.normpath(filepath.join(self.top, filepath.relpath(old_path, self.old_top)))

    def new_target(self, old_target: Target) -> Target:
        return evolve(old_target, file=self.new_path(old_target.file))


@frozen
class Version:
    """A component on one side."""

    entry: CatalogEntry
    target: Target


@frozen
class Pair:
    old: Version
    new: Version


@frozen
class Matching:
    pairs: list[Pair]
    removed: list[Version]
    added: list[Version]


def exists(snapshot: Snapshot, target: Target) -> bool:
    """Tells whether a target leads to a declaration or into a package. A story may still import what is gone."""
    target = declared_target(snapshot, target)
    if target.specifier is None or target.is_own_file:
        found = declaration(snapshot, target)
        return found.path is not None or found.is_namespace
    is_own = source_of_import(snapshot, target.file, target.specifier) is not None
    return not is_own and resolve_source(snapshot, target.file, target.specifier) is not None


def _versions(snapshot: Snapshot) -> list[Version]:
    entries = (subject.entry for subject in own_subjects(snapshot).values())
    versions = (Version(entry, entry.target) for entry in entries if entry and entry.target)
    return [item for item in versions if exists(snapshot, item.target)]


def match_components(sides: Sides) -> Matching:
    """Pairs components by what they export, then by their id, and then by a name that only one has."""

    def export(version: Version, snapshot: Snapshot) -> Hashable:
        target = declared_target(snapshot, version.target)
        return sides.new_target(target) if snapshot is sides.old else target

    matching = Matching([], _versions(sides.old), _versions(sides.new))
    _pair_by(sides, matching, export)
    _pair_by(sides, matching, lambda version, _: (version.entry.id, version.entry.name))
    _pair_by(sides, matching, lambda version, _: version.entry.name)
    # One may leave the catalog and still be there, as when its stories are hidden.
    for version in list(matching.removed):
        target = sides.new_target(declared_target(sides.old, version.target))
        if exists(sides.new, target):
            matching.removed.remove(version)
            matching.pairs.append(Pair(version, Version(version.entry, target)))
    return matching


def _pair_by(sides: Sides, matching: Matching, key: Callable[[Version, Snapshot], Hashable]) -> None:
    olds = [(key(item, sides.old), item) for item in matching.removed]
    news = [(key(item, sides.new), item) for item in matching.added]
    old_counts, new_counts = Counter(found for found, _ in olds), Counter(found for found, _ in news)
    partners = {found: item for found, item in news if old_counts[found] == new_counts[found] == 1}
    matching.pairs.extend(Pair(item, partners[found]) for found, item in olds if found in partners)
    matching.removed[:] = [item for found, item in olds if found not in partners]
    matching.added[:] = [item for found, item in news if found not in partners]
