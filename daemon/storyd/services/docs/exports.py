"""Follows a name through imports and barrels to the file that declares it."""

from attrs import evolve, frozen

from storyd.analysis.components.model import Framework
from storyd.analysis.js import nodes
from storyd.analysis.js.module import NAMESPACE, SCRIPT_EXTENSIONS, Import, Module
from storyd.analysis.single_file import EXTENSIONS as SINGLE_FILES
from storyd.services.docs.framework import project_framework
from storyd.services.docs.packages import entry_source, has_built_types, linked_package, typed_source
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.resolve import is_installed, resolve_import, split_package
from storyd.workspace.snapshot import Snapshot, query, saved_query


@frozen
class _Outline:
    """A module's exports: those that it only passes on, and those that it declares."""

    forwards: dict[str, Import]
    # Each maps to the one name that stands for it, where a declaration is exported under several.
    declares: dict[str, str]
    stars: tuple[str, ...]


@saved_query
def _outline(snapshot: Snapshot, path: str) -> _Outline:
    module = disk.module_at(snapshot, path)
    forwards, declares = {}, {}
    for name, export in module.exports.items():
        local = export.local or nodes.identifier(export.value) or ""
        # `X.Sub = ...` makes this file the one that knows the whole of X.
        origin = export.origin or (None if local in module.assignments else module.import_of(local))
        if origin is not None:
            forwards[name] = origin
        else:
            declares[name] = local if local in module.exports and module.exports[local].local == local else name
    return _Outline(forwards, declares, tuple(module.star_exports))


def resolve_source(snapshot: Snapshot, importer: str, specifier: str) -> str | None:
    """As `resolve_import`. A Vue project may also leave out `.vue`."""
    endings = ("", ".vue", "/index.vue") if project_framework(snapshot).known is Framework.VUE else ("",)
    return next(filter(None, (resolve_import(snapshot, importer, specifier + ending) for ending in endings)), None)


@query
def source_of_import(snapshot: Snapshot, importer: str, specifier: str) -> str | None:
    """The project's own script that an import names; None for a dependency, an asset or nothing at all."""
    path = resolve_source(snapshot, importer, specifier)
    home = linked_package(snapshot, importer, specifier)
    if home is not None and (path is None or (path.startswith(f"{home}/") and path.endswith("js"))):
        # A bundle says little about props, so the package's types speak for it wherever it has any.
        if source := typed_source(snapshot, home, specifier):
            return source
        if path is None or has_built_types(snapshot, home, specifier, path):
            return None
    return (
        path
        if path is not None and not is_installed(path) and path.endswith(SCRIPT_EXTENSIONS + SINGLE_FILES)
        else None
    )


def source_behind(snapshot: Snapshot, target: Target) -> Target | None:
    """For an export of a built workspace package, the same export in that package's source."""
    home = linked_package(snapshot, target.file, target.specifier) if target.specifier else None
    entry = entry_source(snapshot, home, split_package(target.specifier or "")[1]) if home else None
    return find_export(snapshot, entry, target.names) if entry else None


def declared_target(snapshot: Snapshot, target: Target) -> Target:
    """Follows a target through re-exports, and out of a built workspace package, as far as the source goes."""
    if target.is_own_file:
        target = find_export(snapshot, target.file, target.names) or target
    return source_behind(snapshot, target) or target


def part_target(snapshot: Snapshot, owner: Target, name: str) -> Target:
    """Gives the part of a component or a namespace that is written `owner.name`."""
    part = evolve(owner, names=(*owner.names, name))
    return (find_export(snapshot, part.file, part.names) if part.is_own_file else None) or part


def find_import(snapshot: Snapshot, importer: str, origin: Import, members: tuple[str, ...] = ()) -> Target:
    names = members if origin.name == NAMESPACE else (origin.name, *members)
    path = source_of_import(snapshot, importer, origin.specifier)
    return (find_export(snapshot, path, names) if path else None) or Target(importer, origin.specifier, names)


@query
def find_export(snapshot: Snapshot, path: str, names: tuple[str, ...]) -> Target | None:
    """Where `names[0]` of a module, and then its members, really come from. None if the module has no such export."""
    pending, seen = [(path, names)], set()
    while pending:
        path, names = current = pending.pop()
        if current in seen:
            continue
        seen.add(current)
        if not names or path.endswith(SINGLE_FILES):
            return Target.exported(path, *names)
        outline = _outline(snapshot, path)
        if names[0] in outline.declares:
            return Target.exported(path, outline.declares[names[0]], *names[1:])
        if origin := outline.forwards.get(names[0]):
            onward = names[1:] if origin.name == NAMESPACE else (origin.name, *names[1:])
            source = source_of_import(snapshot, path, origin.specifier)
            if source is None:
                return Target(path, origin.specifier, onward)
            pending.append((source, onward))
        elif names[0] != "default":
            sources = (source_of_import(snapshot, path, specifier) for specifier in reversed(outline.stars))
            pending += [(source, names) for source in sources if source]
    return None


def find_name(snapshot: Snapshot, path: str, names: tuple[str, ...], script: Module | None = None) -> Target:
    """What a dotted name means in a file. One that is more than a script comes with its `script`."""
    origin = (script or disk.module_at(snapshot, path)).import_of(names[0])
    return find_import(snapshot, path, origin, names[1:]) if origin else Target(path, None, names)


def exported_names(snapshot: Snapshot, path: str) -> list[str]:
    """A module's own and re-exported names, without those from `export *`."""
    outline = _outline(snapshot, path)
    return [*outline.forwards, *sorted(outline.declares)]


def all_exported_names(snapshot: Snapshot, path: str) -> list[str]:
    """Lists the values that a module exports in the order of its source, with those from `export *` last."""
    names: list[str] = []
    files = [path]
    for file in files:
        module = disk.module_at(snapshot, file)
        names += [name for name, export in module.exports.items() if not export.type_only]
        sources = (source_of_import(snapshot, file, specifier) for specifier in module.star_exports)
        files += [source for source in sources if source and source not in files]
    return list(dict.fromkeys(names))
