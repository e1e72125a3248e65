"""Components that the project's source exports, but that no story is about."""

import re

from storyd.analysis.index.csf import CSF_FILE
from storyd.services.docs.catalog import CatalogEntry, file_meta, storied_components
from storyd.services.docs.declaration import declaration, identity_of
from storyd.services.docs.framework import project_reader
from storyd.services.docs.reader import Named
from storyd.services.index.config import storybook_config
from storyd.services.index.service import story_index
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
