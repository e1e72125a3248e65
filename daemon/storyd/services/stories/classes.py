"""The tie between a file that computes a Tailwind class, as in `bg-${tone}-500`, and another that spells it out."""

from collections.abc import Container

from storyd.analysis.graph.class_names import ClassPattern, computed_classes, may_be_computed, spelt_classes
from storyd.analysis.graph.file_names import SOURCE_EXTENSIONS
from storyd.services.stories.edits import Edit
from storyd.services.stories.graph import entries_by_file, module_graph
from storyd.services.stories.inputs import BuildInputs
from storyd.workspace import disk
from storyd.workspace.packages import package_folder
from storyd.workspace.snapshot import Snapshot, query, saved_query

_SCANNERS = ("tailwindcss", "unocss")


def files_that_borrow_from(snapshot: Snapshot, edit: Edit, edited: Container[str]) -> list[str]:
    """Lists the files whose computed classes an edit may give a style to, or take it from."""
    if not edit.path.endswith(SOURCE_EXTENSIONS) or not _scans_for_classes(snapshot):
        return []
    changed = spelt_classes(edit.old_text) ^ _spelt_in(snapshot, edit.path)
    borrowers = _patterns_by_file(snapshot) if changed else {}
    every_pattern = frozenset[ClassPattern]().union(*borrowers.values())
    lent = {name for name in changed if may_be_computed(name, every_pattern)}
    if lent:
        lent -= _spelt_elsewhere(snapshot, edited)
    return [path for path, patterns in borrowers.items() if any(may_be_computed(name, patterns) for name in lent)]


@query
def borrowed_classes(snapshot: Snapshot) -> frozenset[str]:
    """Lists the classes that some source spells out, and that code may compute. A running Tailwind forgets none."""
    if not _scans_for_classes(snapshot) or not (borrowers := _patterns_by_file(snapshot)):
        return frozenset()
    patterns = frozenset[ClassPattern]().union(*borrowers.values())
    paths = {*module_graph(snapshot).origins, *BuildInputs(snapshot).files_in_packages()}
    spelt = {name for path in paths if path.endswith(SOURCE_EXTENSIONS) for name in _spelt_in(snapshot, path)}
    return frozenset(name for name in spelt if may_be_computed(name, patterns))


def _spelt_elsewhere(snapshot: Snapshot, edited: Container[str]) -> set[str]:
    """Lists the classes of the unchanged files that stories load. Stories themselves are often not scanned."""
    stories = entries_by_file(snapshot)
    paths = (path for path in module_graph(snapshot).origins if path not in edited and path not in stories)
    return {name for path in paths for name in _spelt_in(snapshot, path)}


@query
def _scans_for_classes(snapshot: Snapshot) -> bool:
    return any(package_folder(snapshot, snapshot.root, name) for name in _SCANNERS)


@query
def _patterns_by_file(snapshot: Snapshot) -> dict[str, frozenset[ClassPattern]]:
    found = {path: _computed_in(snapshot, path) for path in module_graph(snapshot).origins}
    return {path: patterns for path, patterns in found.items() if patterns}


@saved_query
def _computed_in(snapshot: Snapshot, path: str) -> frozenset[ClassPattern]:
    return computed_classes(disk.text_or_empty(snapshot, path))


@query
def _spelt_in(snapshot: Snapshot, path: str) -> frozenset[str]:
    return spelt_classes(disk.text_or_empty(snapshot, path))
