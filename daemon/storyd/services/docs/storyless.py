"""Components that the project's source exports, but that no story is about."""

import re

from attrs import evolve

from storyd.analysis.index.csf import CSF_FILE
from storyd.analysis.js.module import SCRIPT_EXTENSIONS
from storyd.services.docs.catalog import CatalogEntry, file_meta, storied_components
from storyd.services.docs.declaration import declaration, identity_of
from storyd.services.docs.exports import find_export
from storyd.services.docs.framework import project_reader
from storyd.services.docs.parts import declared_parts
from storyd.services.docs.reader import Named
from storyd.services.index.config import storybook_config
from storyd.services.index.service import story_index
from storyd.workspace import disk
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot, query, saved_query
from storyd.workspace.walk import source_files

_NOT_SOURCE = re.compile(
    r"\.(test|spec|cy|d|min|config|figma)\.[^/]*$|^(dist|build|out|coverage|storybook-static)/|(^|/)__\w+__/"
)


@saved_query
def _exported_components(snapshot: Snapshot, path: str) -> tuple[Named, ...]:
    return tuple(project_reader(snapshot).components_in(snapshot, path))


@query
def source_components(snapshot: Snapshot) -> tuple[Named, ...]:
    """Every component that a source file exports, in the project or beside stories that lie outside it."""
    extensions = project_reader(snapshot).extensions
    outside = (item.directory for item in storybook_config(snapshot).specifiers)
    tops = [snapshot.root, *(folder for folder in outside if not f"{folder}/".startswith(f"{snapshot.root}/"))]
    story_files = {entry.path for entry in story_index(snapshot).entries.values()}
    paths = (
        path
        for top in tops
        for path in source_files(snapshot, top, False, extensions)
        if path not in story_files and not CSF_FILE.search(path) and not _NOT_SOURCE.search(path[len(top) + 1 :])
    )
    return tuple(named for path in dict.fromkeys(paths) for named in _exported_components(snapshot, path))


@query
def storyless_components(snapshot: Snapshot) -> tuple[CatalogEntry, ...]:
    listed = [item.target for item in storied_components(snapshot) if item.target]
    # A team that took a component's stories out of the manifest wants it out of sight.
    hidden = {
        entry.path
        for entry in story_index(snapshot).entries.values()
        if entry.is_story and "manifest" not in entry.tags
    }
    listed += [meta.component.target for path in sorted(hidden) if (meta := file_meta(snapshot, path)).component]
    taken = {identity_of(snapshot, target) for target in listed}
    found = []
    for named in source_components(snapshot):
        if identity_of(snapshot, named.target) not in taken:
            path = named.target.file
            id = f"{shown_path(snapshot, path)}#{named.name}"
            doc = declaration(snapshot, named.target).doc
            found.append(CatalogEntry(id, named.name, named.name, path, named.target, doc, has_stories=False))
    return tuple(found)


def _id_of(snapshot: Snapshot, part: Named) -> str:
    if part.target.is_own_file and part.target.names and part.target.names[0] != "default":
        return f"{shown_path(snapshot, part.target.file)}#{'.'.join(part.target.names)}"
    return f"{shown_path(snapshot, part.target.file)}#{part.name}"


def _parts_by_identity(snapshot: Snapshot, owners: tuple[CatalogEntry, ...]) -> dict[object, CatalogEntry]:
    """Makes an entry of each part. One that several namespaces lead to goes by its shortest name."""
    parts: dict[object, CatalogEntry] = {}
    for owner in owners:
        own_identity = identity_of(snapshot, owner.target) if owner.target else None
        for part in declared_parts(snapshot, owner):
            identity = identity_of(snapshot, part.target)
            has_shorter_name = identity in parts and parts[identity].name.count(".") <= part.name.count(".")
            if identity != own_identity and not has_shorter_name:
                id, doc = _id_of(snapshot, part), declaration(snapshot, part.target).doc
                entry = CatalogEntry(id, part.name, part.name, part.target.file, part.target, doc, has_stories=False)
                parts[identity] = evolve(entry, owner=owner)
    return parts


@query
def unlisted_components(snapshot: Snapshot) -> tuple[CatalogEntry, ...]:
    """Lists what can be found besides the entries that have stories: their parts, and components with no story.

    A part goes by its dotted name, and keeps the id that it has as an export of its file.
    """
    storied, storyless = storied_components(snapshot), storyless_components(snapshot)
    parts = _parts_by_identity(snapshot, storied + storyless)
    for entry in storied:
        parts.pop(identity_of(snapshot, entry.target) if entry.target else None, None)
    ids: dict[object, str] = {}
    others = []
    for entry in storyless:
        identity = identity_of(snapshot, entry.target) if entry.target else None
        if identity in parts:
            ids.setdefault(identity, entry.id)
        else:
            others.append(entry)
    return (*others, *(evolve(part, id=ids.get(identity, part.id)) for identity, part in parts.items()))


def component_by_export(snapshot: Snapshot, id: str) -> CatalogEntry | None:
    """Finds the entry that `path#Name` means, under whichever of its names the file exports it."""
    entries = (*unlisted_components(snapshot), *storied_components(snapshot))
    if found := next((entry for entry in entries if entry.id == id), None):
        return found
    file, _, name = id.rpartition("#")
    # In a monorepo the path may be from the repository's root.
    paths = (disk.resolved(folder, file) for folder in disk.ancestors(snapshot.root))
    path = next((path for path in paths if path.endswith(SCRIPT_EXTENSIONS) and disk.is_file(snapshot, path)), None)
    target = find_export(snapshot, path, tuple(name.split("."))) if path and name else None
    wanted = identity_of(snapshot, target) if target else None
    return next((entry for entry in entries if entry.target and identity_of(snapshot, entry.target) == wanted), None)
