"""A module that is used as a namespace of parts, as in `export * as Switch from './switch'`."""

from collections.abc import Callable

from storyd.analysis.react.component import is_component_name
from storyd.analysis.single_file import EXTENSIONS as SINGLE_FILES
from storyd.services.docs.exports import all_exported_names, declared_target, find_export
from storyd.services.docs.reader import Declaration
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot

# A module with more is a library or a set of icons, and no family of parts.
_MOST_EXPORTS = 120


def namespace_declaration(snapshot: Snapshot, target: Target, locate: Callable[[Target], object]) -> Declaration | None:
    """Describes a target that is a whole module, and gives None for any other.

    `locate` gives the place of an export that may be a component, and None for one that surely is not.
    A part that has several names is listed under its shortest.
    """
    module = declared_target(snapshot, target)
    if module.names or module.specifier is None or module.specifier.endswith(SINGLE_FILES):
        return None
    if not module.is_own_file:
        return Declaration(is_namespace=True)
    names = [name for name in all_exported_names(snapshot, module.file) if is_component_name(name)]
    by_place: dict[object, str] = {}
    for name in names if len(names) <= _MOST_EXPORTS else ():
        part = find_export(snapshot, module.file, (name,))
        if part is None or part == module:
            continue
        place = locate(part) if part.names and part.is_own_file else part
        if place is not None:
            by_place[place] = min(by_place.get(place, name), name, key=_preference)
    return Declaration(module.file, parts=tuple(by_place.values()), is_namespace=True)


def _preference(name: str) -> tuple[bool, int]:
    return name != "Root", len(name.rpartition("_")[2])
