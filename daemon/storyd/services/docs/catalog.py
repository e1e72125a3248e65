"""Which components and docs pages there are. Nothing here starts the compiler."""

import re

from attrs import Factory, evolve, frozen
from tree_sitter import Node

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.index.csf import CSF_FILE, Meta, find_meta
from storyd.analysis.index.ids import component_id
from storyd.analysis.index.model import Entry
from storyd.analysis.js import nodes
from storyd.analysis.js.jsdoc import Doc, parse_doc
from storyd.analysis.js.module import Module
from storyd.analysis.react.component import wrapped
from storyd.analysis.react.story_values import Fields, StoryValues, documented
from storyd.services.docs.declaration import declaration
from storyd.services.docs.exports import find_name
from storyd.services.docs.renderer import framework_reader, renderer
from storyd.services.index.service import story_index
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot, query, saved_query


@frozen
class Named:
    """A component, under the name that a story file gives it."""

    name: str
    target: Target


@frozen
class FileMeta:
    """`expression` is the meta's `component` as written, whether or not it could be followed."""

    doc: Doc = Factory(Doc)
    component: Named | None = None
    expression: str | None = None
    subcomponents: tuple[Named, ...] = ()


@frozen
class Group:
    """The index entries that share a component id."""

    title: str
    stories: tuple[Entry, ...]
    docs: tuple[Entry, ...]
    files: tuple[str, ...]


@frozen
class Component:
    """`path` is the story file that speaks for the component. One with no story has its own file there."""

    id: str
    name: str
    title: str
    path: str
    target: Target | None
    doc: Doc
    subcomponents: tuple[Named, ...] = ()
    has_stories: bool = True
    problems: tuple[str, ...] = ()
    shares_title: bool = False


def is_react(snapshot: Snapshot) -> bool:
    return renderer(snapshot) == "react"


@saved_query
def file_meta(snapshot: Snapshot, path: str) -> FileMeta:
    if not CSF_FILE.search(path):
        reader = framework_reader(snapshot)
        return reader.markup_meta(snapshot, path) if reader else FileMeta()
    module = disk.module_at(snapshot, path)
    try:
        return read_meta(snapshot, path, module, find_meta(module))
    except SourceError:
        return FileMeta()


def read_meta(snapshot: Snapshot, path: str, module: Module, meta: Meta) -> FileMeta:
    values, reader = StoryValues(module), framework_reader(snapshot)
    annotations = (values.fields(meta.literal) or Fields()).members

    def named(label: str | None, value: object) -> Named | None:
        node = value if isinstance(value, Node) else None
        if reader and node and (found := reader.named_by(snapshot, path, node)):
            return found
        while node is not None and not nodes.dotted_name(node):
            node = wrapped(node)
        names = nodes.dotted_name(node)
        return Named(label or ".".join(names), find_name(snapshot, path, names, module)) if names else None

    given = annotations.get("component")
    declared = (values.fields(annotations.get("subcomponents")) or Fields()).members
    return FileMeta(
        parse_doc(nodes.doc_comment(meta.statement)).over(Doc(documented(module, meta.literal, "component"))),
        named(None, given),
        nodes.text(given)[:80] if isinstance(given, Node) else None,
        tuple(filter(None, (named(key, value) for key, value in declared.items() if not key.startswith("...")))),
    )


@query
def groups(snapshot: Snapshot) -> dict[str, Group]:
    entries = story_index(snapshot).entries.values()
    paths = {entry.import_path: entry.path for entry in entries}
    listed: dict[str, list[Entry]] = {}
    for entry in entries:
        if "manifest" in entry.tags and entry.is_story:
            listed.setdefault(component_id(entry.id), []).append(entry)
    for entry in entries:
        if "manifest" in entry.tags and "attached-mdx" in entry.tags:
            listed.setdefault(component_id(entry.id), []).append(entry)
    found = {}
    for name, members in listed.items():
        stories = tuple(entry for entry in members if entry.is_story)
        files = dict.fromkeys(entry.path for entry in stories) or [paths.get(members[0].stories_imports[0], "")]
        found[name] = Group(members[0].title, stories, tuple(entry for entry in members if entry.is_mdx), tuple(files))
    return found


@query
def group(snapshot: Snapshot, id: str) -> Group | None:
    return groups(snapshot).get(id)


def _titled_import(snapshot: Snapshot, path: str, name: str) -> Named | None:
    """A meta may name no component, and leave it to the title and the stories' JSX."""
    module = disk.module_at(snapshot, path) if CSF_FILE.search(path) else None
    for local in module.imports if module else ():
        if (
            module
            and local.casefold() == name.casefold()
            and re.search(rf"<{re.escape(local)}[\s/>]".encode(), module.source)
        ):
            return Named(local, find_name(snapshot, path, (local,)))
    return None


@query
def story_component(snapshot: Snapshot, path: str) -> Named | None:
    """The component of a story file in a framework other than React."""
    meta, reader = file_meta(snapshot, path), framework_reader(snapshot)
    return reader.namesake(snapshot, path) if reader and meta.expression is None else meta.component


@query
def storied_component(snapshot: Snapshot, id: str) -> Component | None:
    found = group(snapshot, id)
    if found is None:
        return None
    fallback_name = re.sub(r"\s+", "", found.title.rpartition("/")[2])
    metas = {path: file_meta(snapshot, path) for path in found.files}

    def rank(path: str) -> tuple[bool, bool]:
        named = metas[path].component
        return named is None, named is None or named.name.casefold() != fallback_name.casefold()

    path = min(metas, key=rank)
    meta, problems = metas[path], []
    if meta.expression is None:
        implied = (
            _titled_import(snapshot, path, fallback_name) if is_react(snapshot) else story_component(snapshot, path)
        )
        meta = evolve(meta, component=implied)
    target = meta.component.target if meta.component else None
    others = {other.component for other in metas.values() if other.component and other.component.target != target}
    if meta.component and others:
        names = ", ".join(sorted(other.name for other in others))
        problems.append(f"Story files for {names} share this title. The props here are {meta.component.name}'s.")
    if meta.expression and not meta.component:
        problems.append(f"Props are missing, since the meta's component is computed: `{meta.expression}`.")
    own = declaration(snapshot, target).doc if target else Doc()
    description = "\n\n".join(dict.fromkeys(filter(None, (meta.doc.description, own.description))))
    return Component(
        id,
        meta.component.name if meta.component else fallback_name,
        found.title,
        path,
        target,
        Doc(description, own.tags | meta.doc.tags),
        tuple(
            dict.fromkeys(
                (*(item for other in metas.values() for item in other.subcomponents), *sorted(others, key=str))
            )
        ),
        problems=tuple(problems),
        shares_title=bool(others),
    )


@query
def storied_components(snapshot: Snapshot) -> tuple[Component, ...]:
    return tuple(filter(None, (storied_component(snapshot, id) for id in groups(snapshot))))


@query
def docs_pages(snapshot: Snapshot) -> tuple[Entry, ...]:
    """Every MDX page in the manifest, attached or not."""
    return tuple(entry for entry in story_index(snapshot).entries.values() if entry.is_mdx and "manifest" in entry.tags)
