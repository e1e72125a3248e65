"""Follows an import through re-exports and barrels to where it ends."""

from typing import TypeAlias

from attrs import frozen

from storyd.analysis.evaluation.values import SPREAD, UNKNOWN, Expr, File, Record, Value
from storyd.analysis.js.module import NAMESPACE, Import
from storyd.analysis.single_file import EXTENSIONS

_MOST_REEXPORTS = 32


@frozen
class Declared:
    """A name that a file declares at its top level."""

    file: File
    name: str


@frozen
class Required:
    """A member of what a CommonJS file exports."""

    exports: Value
    name: str


# An Import is one that leaves the project, and UNKNOWN stands for an export that is not there.
Destination: TypeAlias = "Declared | Required | Import | Value"


def follow_import(file: File, origin: Import) -> Destination:
    return _follow_import(file, origin, frozenset())


def follow_export(file: File, name: str) -> Destination:
    return _follow_export(file, name, frozenset())


def _follow_import(file: File, origin: Import, seen: frozenset[tuple[str, str]]) -> Destination:
    path = file.files.resolve(file.path, origin.specifier)
    if path is None:
        return origin
    query = origin.specifier.partition("?")[2]
    if query:
        return file.files.text(path) if (query, origin.name) == ("raw", "default") else origin
    return _follow_export(file.files.open(path), origin.name, seen)


def _follow_export(file: File, name: str, seen: frozenset[tuple[str, str]]) -> Destination:
    if name == NAMESPACE:
        return file
    file.files.steps -= 1
    if (file.path, name) in seen or len(seen) > _MOST_REEXPORTS or file.files.steps < 0:
        return UNKNOWN
    seen |= {(file.path, name)}
    export = file.module.exports.get(name)
    if export is None:
        return _unlisted_export(file, name, seen)
    if origin := export.origin or file.module.import_of(export.local):
        return _follow_import(file, origin, seen)
    return Declared(file, export.local) if export.local else file.at(export.value)


def _unlisted_export(file: File, name: str, seen: frozenset[tuple[str, str]]) -> Destination:
    exports = commonjs_exports(file)
    if exports is not None:
        return exports if name == "default" else Required(exports, name)
    if name == "default":
        # A single-file component is its own default export.
        return Expr(file, file.module.root) if file.path.endswith(EXTENSIONS) else UNKNOWN
    for other in filter(None, map(file.imported, file.module.star_exports)):
        found = _follow_export(other, name, seen)
        if found is not UNKNOWN:
            return found
    return UNKNOWN


def commonjs_exports(file: File) -> "Expr | Record | None":
    """What a file assigns to `module.exports`, or to members of `exports`. None if it does neither."""
    module = file.module
    whole = [item for item in module.assignments.get("module", ()) if item.key == "exports"]
    members = module.assignments.get("exports", ())
    if not whole and not members:
        return None
    if len(module.writes("module")) > len(whole) or len(module.writes("exports")) > len(members):
        return Record({SPREAD: UNKNOWN})
    return Expr(file, whole[-1].value) if whole else Record({item.key: file.at(item.value) for item in members})


def export_names(file: File) -> tuple[list[str], bool]:
    """The names of the values that a file exports, and whether every `export *` could be followed."""
    names: dict[str, None] = {}
    is_complete = True
    files = [file]
    for current in files:
        values = (name for name, export in current.module.exports.items() if not export.type_only)
        names |= dict.fromkeys(name for name in values if current is file or name != "default")
        for other in map(current.imported, current.module.star_exports):
            if other is None:
                is_complete = False
            elif other not in files:
                files.append(other)
    return list(names), is_complete
