"""This project's manifests, in Storybook's shapes. docs/storybook.md lists the fields that storyd adds."""

import os
import re
from typing import Any

from storyd.analysis.diagnostics import Diagnostic
from storyd.analysis.index.model import Entry
from storyd.analysis.index.specifiers import import_path
from storyd.analysis.js.jsdoc import Doc
from storyd.analysis.js.module import Import
from storyd.analysis.summary import SUMMARY_LENGTH, clip, opening_words
from storyd.services.docs.catalog import (
    Component,
    Named,
    docs_pages,
    group,
    is_react,
    storied_component,
    storied_components,
)
from storyd.services.docs.declaration import declaration
from storyd.services.docs.examples import example
from storyd.services.docs.imports import import_lines, import_of_export, portable_import
from storyd.services.docs.react import component_props
from storyd.services.docs.renderer import framework_reader, renderer
from storyd.services.docs.storyless import storyless_components
from storyd.services.index.service import mdx_file, story_index
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot, query

Manifest = dict[str, Any]

_INCLUDED_FILE = re.compile(r"""^import (\w+) from ["'](\.[^"'?]+\.mdx?)(?:\?raw)?["']""", re.M)


def _present(**fields: Any) -> Manifest:
    return {key: value for key, value in fields.items() if value}


def pick(manifest: Manifest, *keys: str) -> Manifest:
    return {key: manifest[key] for key in keys if key in manifest}


def _described(doc: Doc) -> Manifest:
    return _present(description=doc.first("describe", "desc") or doc.description, summary=doc.first("summary"))


def _with_included_files(snapshot: Snapshot, path: str) -> str:
    """A page may be little more than `<Markdown>{Readme}</Markdown>`, with the words in another file."""
    content = disk.text_or_empty(snapshot, path)
    for name, specifier in _INCLUDED_FILE.findall(content):
        included = disk.text_or_empty(snapshot, disk.resolved(os.path.dirname(path), specifier))
        if included:
            use = re.compile(rf"<Markdown>\s*\{{\s*{name}\s*\}}\s*</Markdown>|<{name}\s*/>")
            content = included.strip().join(use.split(content))
    return content


@query
def doc_manifest(snapshot: Snapshot, entry: Entry) -> Manifest:
    content = _with_included_files(snapshot, entry.path)
    summary = mdx_file(snapshot, entry.path).summary or opening_words(content)
    page = {"id": entry.id, "name": entry.name, "path": entry.import_path, "title": entry.title, "content": content}
    return page | _present(summary=summary)


def component_row(snapshot: Snapshot, component: Component, *, with_stories: bool) -> Manifest:
    row = {"id": component.id, "name": component.name, **_described(component.doc)}
    if "summary" not in row and "\n" in row.get("description", "")[:SUMMARY_LENGTH]:
        # A line break or a code fence in the cut description would run into the rows that follow.
        row["summary"] = clip(" ".join(row["description"].replace("```", "").split()))
    if "deprecated" in component.doc.tags:
        row["deprecated"] = component.doc.first("deprecated")
    if with_stories and (found := group(snapshot, component.id)):
        row["stories"] = [{"id": entry.id, "name": entry.name} for entry in found.stories]
    return row


@query
def listing(snapshot: Snapshot, with_stories: bool) -> Manifest:
    rows = (component_row(snapshot, item, with_stories=with_stories) for item in storied_components(snapshot))
    manifests: Manifest = {"componentManifest": {"v": 1, "components": {row["id"]: row for row in rows}}}
    pages = [doc_manifest(snapshot, entry) for entry in docs_pages(snapshot) if "unattached-mdx" in entry.tags]
    if pages:
        docs = {page["id"]: pick(page, "id", "name", "title", "summary") for page in pages}
        manifests["docsManifest"] = {"v": 1, "docs": docs}
    return manifests


def find_component(snapshot: Snapshot, id: str) -> Component | None:
    if "#" in id:
        return next((item for item in storyless_components(snapshot) if item.id == id), None)
    return storied_component(snapshot, id)


@query
def stories_manifest(snapshot: Snapshot, id: str) -> Manifest | None:
    """A component's stories and the imports that they need. It starts no compiler."""
    component, found = storied_component(snapshot, id), group(snapshot, id)
    if component is None or found is None:
        return None
    examples = [(entry, example(snapshot, entry.path, entry.export_name or "")) for entry in found.stories]
    imports = {local: origin for _, item in examples for local, origin in item.imports.items()}
    stories = [item.as_json(entry) for entry, item in examples]
    return {"id": id, "name": component.name, **_present(**{"import": import_lines(imports)}), "stories": stories}


def _own_import(snapshot: Snapshot, component: Component, name: str) -> dict[str, Import]:
    local, reader = name.partition(".")[0], framework_reader(snapshot)
    if reader and (found := reader.own_import(snapshot, component.path, name)) is not None:
        return found
    if not component.has_stories and component.target is not None:
        return {local: import_of_export(snapshot, component.target, local)}
    origin = disk.module_at(snapshot, component.path).imports.get(local) if component.target else None
    return {local: portable_import(snapshot, component.path, local, origin)} if origin else {}


def _api(snapshot: Snapshot, name: str, target: Target, doc: Doc | None = None) -> Manifest:
    """What a component and a subcomponent have in common."""
    source = declaration(snapshot, target)
    if reader := framework_reader(snapshot):
        own, fields = source.doc, reader.manifest(snapshot, name, target)
    else:
        props = component_props(snapshot, target)
        meta = props.meta and {"displayName": name} | props.meta
        own, fields = props.doc, {"reactComponentMeta": meta, "problems": list(props.problems)}
    doc = doc.over(own) if doc else own
    source_path = source.path and shown_path(snapshot, source.path)
    return {**_described(doc), "jsDocTags": doc.tags, **_present(sourcePath=source_path, **fields)}


def _is_read(snapshot: Snapshot) -> bool:
    return is_react(snapshot) or framework_reader(snapshot) is not None


@query
def subcomponents(snapshot: Snapshot, id: str) -> tuple[Named, ...]:
    """Those that the story file declares, then the members of a compound such as `Dialog.Footer`."""
    component = find_component(snapshot, id)
    if component is None or not _is_read(snapshot):
        return ()
    found = {item.target: item for item in component.subcomponents}
    if (target := component.target) is not None and is_react(snapshot):
        for member in component_props(snapshot, target).members:
            inner = Target(target.file, target.specifier, (*target.names, member))
            found.setdefault(inner, Named(f"{component.name}.{member}", inner))
    return tuple({item.name: item for item in found.values()}.values())


@query
def component_manifest(snapshot: Snapshot, id: str) -> Manifest | None:
    component = find_component(snapshot, id)
    if component is None:
        return None
    manifest: Manifest = {"id": id, "name": component.name, "path": import_path(component.path, snapshot.root)}
    manifest = manifest | _described(component.doc) | {"jsDocTags": component.doc.tags}
    problems = list(component.problems)
    if not _is_read(snapshot):
        problems.append(f"Props are missing: storyd does not read the components of the {renderer(snapshot)} renderer.")
    elif component.target is not None:
        manifest |= _api(snapshot, component.name, component.target, component.doc)
    elif not problems:
        problems.append("No props are shown, since the meta names no `component`.")
    found = group(snapshot, id)
    problems += manifest.pop("problems", ())
    problems += [
        item.describe(shown_path(snapshot, item.path))
        for item in (file_problems(snapshot, found.files) if found else ())
    ]

    parts = {}
    for part in subcomponents(snapshot, id):
        api = _api(snapshot, part.name, part.target)
        own_import = (
            None
            if part.name.startswith(f"{component.name}.")
            else import_lines(_own_import(snapshot, component, part.name))
        )
        path = api.get("sourcePath") and import_path(disk.resolved(snapshot.root, api["sourcePath"]), snapshot.root)
        parts[part.name] = {"name": part.name, **_present(path=path, **{"import": own_import}), **api}
    own_import = import_lines(_own_import(snapshot, component, component.name))
    return (
        manifest
        | _present(subcomponents=parts, problems=problems, componentImport=own_import)
        | (stories_manifest(snapshot, id) or {"import": own_import, "stories": [], "hasStories": False})
        | _present(docs={entry.id: doc_manifest(snapshot, entry) for entry in found.docs} if found else None)
    )


@query
def file_problems(snapshot: Snapshot, paths: tuple[str, ...]) -> tuple[Diagnostic, ...]:
    return tuple(item for item in story_index(snapshot).diagnostics if item.path in paths)
