"""Components that the project's source exports, but that no story is about."""

import os
import re

from storyd.analysis.index.csf import CSF_FILE
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Module
from storyd.analysis.react import component
from storyd.services.docs.catalog import Component, Named, file_meta, is_react, storied_components
from storyd.services.docs.declaration import declaration
from storyd.services.docs.renderer import framework_reader
from storyd.services.index.config import storybook_config
from storyd.services.index.service import story_index
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot, query, saved_query
from storyd.workspace.walk import source_files

_NOT_SOURCE = re.compile(
    r"\.(test|spec|cy|d|min|config|figma)\.[^/]*$|^(dist|build|out|coverage|storybook-static)/|(^|/)__\w+__/"
)
_MAY_HOLD_COMPONENT = re.compile(
    rb"/>|</|createElement|cloneElement|createPortal|[cC]hildren|styled|forwardRef|memo\(|lazy\(|with[A-Z]|connect\(|FC<"
)


@saved_query
def _exported_components(snapshot: Snapshot, path: str) -> tuple[Named, ...]:
    if reader := framework_reader(snapshot):
        return tuple(reader.components_in(snapshot, path))
    content = disk.bytes_or_empty(snapshot, path)
    if b"export" not in content or not _MAY_HOLD_COMPONENT.search(content):
        return ()
    module = disk.module_at(snapshot, path)
    found: dict[str, Named] = {}
    for exported, export in sorted(module.exports.items(), key=lambda item: item[0] == "default"):
        name = exported if exported != "default" else export.local or _default_name(module, path)
        is_component = (
            component.looks_like_component(module, export.local)
            if export.local
            else component.is_component(module, export.value)
        )
        if is_component and component.is_component_name(name):
            found.setdefault(name, Named(name, Target.exported(path, exported)))
    return tuple(found.values())


def _default_name(module: Module, path: str) -> str:
    value = module.exports["default"].value
    while (inner := component.wrapped(value)) is not None:
        value = inner
    folder, file = os.path.split(path)
    stem = file.partition(".")[0]
    words = re.split(r"[-_ ]+", os.path.basename(folder) if stem == "index" else stem)
    written = nodes.identifier(nodes.unwrap(value)) or nodes.text(nodes.field(value, "name"))
    return written if component.is_component_name(written) else "".join(word[:1].upper() + word[1:] for word in words)


@query
def source_components(snapshot: Snapshot) -> tuple[Named, ...]:
    """Every component that a source file exports, in the project or beside stories that lie outside it."""
    reader = framework_reader(snapshot)
    if reader is None and not is_react(snapshot):
        return ()
    outside = (item.directory for item in storybook_config(snapshot).specifiers)
    tops = [snapshot.root, *(folder for folder in outside if not f"{folder}/".startswith(f"{snapshot.root}/"))]
    story_files = {entry.path for entry in story_index(snapshot).entries.values()}
    paths = (
        path
        for top in tops
        for path in (source_files(snapshot, top, False, reader.extensions) if reader else source_files(snapshot, top))
        if path not in story_files and not CSF_FILE.search(path) and not _NOT_SOURCE.search(path[len(top) + 1 :])
    )
    return tuple(named for path in dict.fromkeys(paths) for named in _exported_components(snapshot, path))


@query
def storyless_components(snapshot: Snapshot) -> tuple[Component, ...]:
    def identity(target: Target) -> object:
        """The same for every export, alias and wrapper of one function."""
        found = declaration(snapshot, target)
        return (found.path, found.span) if found.path else target

    listed = [item.target for item in storied_components(snapshot) if item.target]
    # A team that took a component's stories out of the manifest wants it out of sight.
    hidden = {
        entry.path
        for entry in story_index(snapshot).entries.values()
        if entry.is_story and "manifest" not in entry.tags
    }
    listed += [meta.component.target for path in sorted(hidden) if (meta := file_meta(snapshot, path)).component]
    taken = set(map(identity, listed))
    found = []
    for named in source_components(snapshot):
        if identity(named.target) not in taken:
            path = named.target.file
            id = f"{shown_path(snapshot, path)}#{named.name}"
            doc = declaration(snapshot, named.target).doc
            found.append(Component(id, named.name, named.name, path, named.target, doc, has_stories=False))
    return tuple(found)
