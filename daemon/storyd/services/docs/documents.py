"""This project's components, stories and pages, as the docs tools show them."""

import os
import re

from attrs import evolve

from storyd.analysis.components.documents import ComponentDocs, DocsListing, DocsPage, StoryDocs
from storyd.analysis.components.model import Framework, GapKind
from storyd.analysis.diagnostics import Diagnostic
from storyd.analysis.index.mdx import MdxScan
from storyd.analysis.index.model import Entry
from storyd.analysis.index.specifiers import import_path
from storyd.analysis.js.jsdoc import Doc
from storyd.analysis.js.module import Import
from storyd.analysis.specifiers import split_package
from storyd.analysis.summary import clip, opening_words, plain_text
from storyd.services.docs.catalog import CatalogEntry, docs_pages, group, storied_component, storied_components
from storyd.services.docs.declaration import component_of, declaration
from storyd.services.docs.examples import Example, example
from storyd.services.docs.exports import part_target
from storyd.services.docs.framework import project_framework, project_reader, reader_of
from storyd.services.docs.imports import import_lines, import_of_export, portable_import
from storyd.services.docs.libraries.catalog import installed_component, installed_parts, library_entry
from storyd.services.docs.meta import without_type_tags
from storyd.services.docs.parts import MOST_PARTS, compiled_parts
from storyd.services.docs.reader import Named
from storyd.services.docs.storyless import component_by_export
from storyd.services.index.service import mdx_file, story_index
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.config_problems import problems_for
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot, query

_MARKDOWN_FILE = re.compile(r"(\.[^?]+\.mdx?)(?:\?raw)?")


def _with_included_files(snapshot: Snapshot, path: str) -> str:
    """Gives a page's text, with that of each file that it renders as in `<Markdown>{Readme}</Markdown>`."""
    content = disk.text_or_empty(snapshot, path)
    if not any(map(_MARKDOWN_FILE.fullmatch, mdx_file(snapshot, path).imports)):
        return content
    for name, origin in MdxScan(content).imports.items():
        file = _MARKDOWN_FILE.fullmatch(origin.specifier)
        included = disk.text_or_empty(snapshot, disk.resolved(os.path.dirname(path), file[1])) if file else ""
        if included:
            use = re.compile(rf"<Markdown>\s*\{{\s*{re.escape(name)}\s*\}}\s*</Markdown>|<{re.escape(name)}\s*/>")
            content = included.strip().join(use.split(content))
    return content


@query
def page_docs(snapshot: Snapshot, entry: Entry) -> DocsPage:
    content = _with_included_files(snapshot, entry.path)
    summary = mdx_file(snapshot, entry.path).summary or opening_words(content)
    return DocsPage(
        id=entry.id,
        name=entry.name,
        path=entry.import_path,
        title=entry.title,
        content=content,
        summary=summary or None,
    )


def _described(name: str, doc: Doc) -> ComponentDocs:
    description = doc.first("describe", "desc") or doc.description
    return ComponentDocs(name=name, description=description or None, summary=doc.first("summary") or None)


def component_row(snapshot: Snapshot, entry: CatalogEntry, *, with_stories: bool) -> ComponentDocs:
    """Gives what a listing shows of a component. It starts no compiler."""
    row = _described(entry.name, entry.doc)
    summary = row.summary
    if summary is None and row.description:
        gist = clip(plain_text(row.description))
        if gist != clip(row.description):
            summary = gist
    found = group(snapshot, entry.id) if with_stories else None
    return evolve(
        row,
        id=entry.id,
        summary=summary,
        deprecated=entry.doc.first("deprecated"),
        stories=tuple(StoryDocs(id=story.id, name=story.name) for story in found.stories) if found else None,
        has_stories=entry.has_stories,
        part_of=entry.owner.id if entry.owner else None,
    )


@query
def listing(snapshot: Snapshot, with_stories: bool) -> DocsListing:
    rows = {item.id: component_row(snapshot, item, with_stories=with_stories) for item in storied_components(snapshot)}
    unattached = (entry for entry in docs_pages(snapshot) if "unattached-mdx" in entry.tags)
    pages = {entry.id: page_docs(snapshot, entry).brief() for entry in unattached}
    return DocsListing(rows, pages or None)


def find_component(snapshot: Snapshot, id: str) -> CatalogEntry | None:
    """Finds an entry of the project or of a library by its id."""
    if "#" not in id:
        return storied_component(snapshot, id)
    return library_entry(snapshot, id) or component_by_export(snapshot, id) or _compiled_part(snapshot, id)


def _compiled_part(snapshot: Snapshot, id: str) -> CatalogEntry | None:
    """Finds a part of a library's component that only the compiler can see."""
    owner_id, _, name = id.rpartition(".")
    owner = library_entry(snapshot, owner_id) if "#" in owner_id else None
    if owner is None or owner.target is None or name not in component_of(snapshot, owner.target).parts:
        return None
    target, name = part_target(snapshot, owner.target, name), f"{owner.name}.{name}"
    return evolve(owner, id=id, name=name, title=name, target=target, doc=Doc(), owner=owner)


def _story_docs(entry: Entry, written: Example) -> StoryDocs:
    imports = "" if written.holds_imports else import_lines(written.imports)
    return StoryDocs(
        id=entry.id,
        name=entry.name,
        snippet=written.code or None,
        description=written.doc.description or None,
        summary=written.doc.first("summary") or None,
        note=written.note or None,
        is_source=written.is_source,
        imports=imports if written.code else None,
    )


@query
def stories_docs(snapshot: Snapshot, id: str) -> ComponentDocs | None:
    """Gives a component's stories and the imports that they need. It starts no compiler."""
    entry, found = storied_component(snapshot, id), group(snapshot, id)
    if entry is None or found is None:
        return None
    examples = [example(snapshot, story.path, story.export_name or "") for story in found.stories]
    imports = {local: origin for written in examples for local, origin in written.imports.items()}
    stories = tuple(map(_story_docs, found.stories, examples))
    return ComponentDocs(id=id, name=entry.name, imports=import_lines(imports) or None, stories=stories)


def _own_import(snapshot: Snapshot, entry: CatalogEntry, name: str) -> dict[str, Import]:
    """Says how a user imports what the entry's file calls `name`."""
    if entry.library_import is not None:
        return {name.partition(".")[0]: entry.library_import}
    if entry.owner is not None:
        return _own_import(snapshot, entry.owner, name)
    local = name.partition(".")[0]
    if (found := project_reader(snapshot).own_import(snapshot, entry.path, name)) is not None:
        return found
    if not entry.has_stories and entry.target is not None:
        return {local: import_of_export(snapshot, entry.target, local)}
    origin = disk.module_at(snapshot, entry.path).imports.get(local) if entry.target else None
    return {local: portable_import(snapshot, entry.path, local, origin)} if origin else {}


def _api_docs(snapshot: Snapshot, named: Named, doc: Doc) -> ComponentDocs:
    """Gives what a component and a subcomponent have in common. `doc` wins over the component's own comment."""
    component, path = component_of(snapshot, named.target), declaration(snapshot, named.target).path
    doc, reader = without_type_tags(doc.over(component.doc)), reader_of(snapshot, named.target)
    return evolve(
        _described(named.name, doc),
        js_doc_tags=doc.tags,
        source_path=shown_path(snapshot, path) if path else None,
        component=None if component.is_namespace else component,
        api_description=None if component.is_namespace else reader.api_description(named.name, component),
        problems=tuple(dict.fromkeys(gap.message for gap in component.gaps)),
    )


def _subcomponents(snapshot: Snapshot, entry: CatalogEntry, parts: list[Named]) -> dict[str, Named]:
    """Lists those that the story file declares, then the parts that are components."""
    found = {named.target: named for named in entry.subcomponents}
    for part in parts:
        component = component_of(snapshot, part.target)
        if not component.is_namespace and not any(gap.kind is GapKind.NOT_A_COMPONENT for gap in component.gaps):
            found.setdefault(part.target, part)
    return {named.name: named for named in found.values()}


def _subcomponent_docs(snapshot: Snapshot, entry: CatalogEntry, part: Named) -> ComponentDocs:
    path = declaration(snapshot, part.target).path
    comes_with_owner = "." in part.name and part.name.partition(".")[0] == entry.name.partition(".")[0]
    return evolve(
        _api_docs(snapshot, part, Doc()),
        path=import_path(path, snapshot.root) if path else None,
        imports=None if comes_with_owner else import_lines(_own_import(snapshot, entry, part.name)) or None,
    )


def _own_docs(snapshot: Snapshot, entry: CatalogEntry) -> ComponentDocs:
    """Gives an entry's own component, without its stories, pages and subcomponents."""
    if entry.target is not None:
        return _api_docs(snapshot, Named(entry.name, entry.target), entry.doc)
    doc = without_type_tags(entry.doc)
    problems = () if entry.problems else (project_reader(snapshot).missing_component(snapshot).message,)
    return evolve(_described(entry.name, doc), js_doc_tags=doc.tags, problems=problems)


def _config_problems(snapshot: Snapshot, entry: CatalogEntry, own: ComponentDocs) -> list[str]:
    """Names the broken configs that the answer rests on. A warning matters only where an import was not resolved."""
    source = declaration(snapshot, entry.target).path if entry.target else None
    gaps = own.component.gaps if own.component else ()
    lacks_import = any(gap.kind in (GapKind.UNRESOLVED_IMPORT, GapKind.UNRESOLVED_TYPE) for gap in gaps)
    problems = problems_for(snapshot, filter(None, (entry.path, source)))
    shown = (problem for problem in problems if problem.severity == "error" or lacks_import)
    return [problem.describe(shown_path(snapshot, problem.path)) for problem in shown]


def _library_parts(snapshot: Snapshot, entry: CatalogEntry) -> list[Named]:
    """Lists the parts of a library's component. One that has two names comes under the one that its id has."""
    specifier = entry.id.partition("#")[0]
    if project_framework(snapshot).known is not Framework.REACT:
        listed = (library_entry(snapshot, part.id) for part in installed_parts(snapshot, entry.id))
        return [Named(part.name, part.target) for part in listed if part and part.target]

    def is_second_name(part: Named) -> bool:
        listed = installed_component(snapshot, f"{specifier}#{part.name}")
        return listed is not None and listed.name != part.name and listed.name.startswith(f"{entry.name}.")

    return [part for part in compiled_parts(snapshot, entry) if not is_second_name(part)]


def _library_docs(snapshot: Snapshot, entry: CatalogEntry, target: Target) -> ComponentDocs:
    installed = installed_component(snapshot, entry.id)
    if installed is not None and installed.listed.is_namespace:
        own = _described(entry.name, entry.doc)
    else:
        # What the index keeps of a description is only enough to search by.
        own = _api_docs(snapshot, Named(entry.name, target), component_of(snapshot, target).doc.over(entry.doc))
    every_part = _library_parts(snapshot, entry)
    parts = _subcomponents(snapshot, entry, every_part[:MOST_PARTS])
    imports = import_lines(_own_import(snapshot, entry, entry.name))
    return evolve(
        own,
        id=entry.id,
        package=split_package(entry.id.partition("#")[0])[0],
        part_of=entry.owner.id if entry.owner else None,
        problems=(*own.problems, *_cut_parts(every_part)),
        subcomponents={name: _subcomponent_docs(snapshot, entry, part) for name, part in parts.items()},
        component_import=imports,
        imports=imports,
        stories=(),
        has_stories=False,
    )


def _cut_parts(parts: list[Named]) -> list[str]:
    return [f"Only the first {MOST_PARTS} of its parts are shown."] if len(parts) > MOST_PARTS else []


@query
def component_docs(snapshot: Snapshot, id: str) -> ComponentDocs | None:
    entry = find_component(snapshot, id)
    if entry is None:
        return None
    if entry.library_import is not None and entry.target is not None:
        return _library_docs(snapshot, entry, entry.target)
    own, own_import = _own_docs(snapshot, entry), import_lines(_own_import(snapshot, entry, entry.name))
    every_part = compiled_parts(snapshot, entry)
    parts = _subcomponents(snapshot, entry, every_part[:MOST_PARTS])
    docs = evolve(
        own,
        id=entry.id,
        part_of=entry.owner.id if entry.owner else None,
        path=import_path(entry.path, snapshot.root),
        problems=(*entry.problems, *own.problems, *_cut_parts(every_part), *_config_problems(snapshot, entry, own)),
        subcomponents={name: _subcomponent_docs(snapshot, entry, part) for name, part in parts.items()},
        component_import=own_import or None,
    )
    found, stories = group(snapshot, entry.id), stories_docs(snapshot, entry.id)
    if found is None or stories is None:
        return evolve(docs, imports=own_import, stories=(), has_stories=False)
    broken = (item.describe(shown_path(snapshot, item.path)) for item in _file_problems(snapshot, found.files))
    return evolve(
        docs,
        problems=(*docs.problems, *broken),
        imports=stories.imports,
        stories=stories.stories,
        docs={page.id: page_docs(snapshot, page) for page in found.docs},
    )


@query
def _file_problems(snapshot: Snapshot, paths: tuple[str, ...]) -> tuple[Diagnostic, ...]:
    return tuple(item for item in story_index(snapshot).diagnostics if item.path in paths)
