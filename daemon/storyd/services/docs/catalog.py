"""Which components and docs pages there are. Nothing here starts the compiler."""

from attrs import frozen

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.index.csf import CSF_FILE, find_meta
from storyd.analysis.index.ids import component_id
from storyd.analysis.index.model import Entry
from storyd.analysis.js.jsdoc import Doc
from storyd.analysis.js.module import Import
from storyd.analysis.markdown import inline_code
from storyd.services.docs.declaration import declaration
from storyd.services.docs.framework import project_reader
from storyd.services.docs.meta import read_meta
from storyd.services.docs.reader import FileMeta, Named, name_in_title
from storyd.services.index.service import story_index
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot, query, saved_query


@frozen
class Group:
    """The index entries that share a component id."""

    title: str
    stories: tuple[Entry, ...]
    docs: tuple[Entry, ...]
    files: tuple[str, ...]


@frozen
class CatalogEntry:
    """A component under its id. `path` is the story file that speaks for it, or its own file if it has no story."""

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
    # The entry that this is a part of, as `Knob.Dot` is of `Knob`.
    owner: "CatalogEntry | None" = None
    # Set for a library's component: how the first part of its name is imported.
    library_import: Import | None = None


@saved_query
def file_meta(snapshot: Snapshot, path: str) -> FileMeta:
    if not CSF_FILE.search(path):
        return project_reader(snapshot).markup_meta(snapshot, path)
    module = disk.module_at(snapshot, path)
    try:
        return read_meta(snapshot, path, module, find_meta(module))
    except SourceError:
        return FileMeta()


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


@query
def story_component(snapshot: Snapshot, path: str, title: str = "") -> Named | None:
    """Finds the component of a story file: the one that its meta names, or else one that it implies."""
    meta = file_meta(snapshot, path)
    if meta.expression is None:
        return project_reader(snapshot).implied_component(snapshot, path, title)
    return meta.component


def _speaking_file(metas: dict[str, FileMeta], title: str) -> str:
    """Picks the story file that speaks for a title: at best, one whose component is named like it."""
    wanted = name_in_title(title).casefold()
    names = {path: meta.component.name.casefold() for path, meta in metas.items() if meta.component}
    return next((path for path, name in names.items() if name == wanted), next(iter(names or metas)))


def _problems(meta: FileMeta, named: Named | None, others: list[Named]) -> tuple[str, ...]:
    if named and others:
        names = ", ".join(sorted(other.name for other in others))
        return (f"Story files for {names} share this title. The props here are {named.name}'s.",)
    if meta.expression and not named:
        return (f"Props are missing, since the meta's component is computed: {inline_code(meta.expression)}.",)
    return ()


def _joined_doc(of_meta: Doc, own: Doc) -> Doc:
    description = "\n\n".join(dict.fromkeys(filter(None, (of_meta.description, own.description))))
    return Doc(description, own.tags | of_meta.tags)


@query
def storied_component(snapshot: Snapshot, id: str) -> CatalogEntry | None:
    found = group(snapshot, id)
    if found is None:
        return None
    metas = {path: file_meta(snapshot, path) for path in found.files}
    path = _speaking_file(metas, found.title)
    named = story_component(snapshot, path, found.title)
    target = named.target if named else None
    rivals = {meta.component for meta in metas.values() if meta.component and meta.component.target != target}
    others = sorted(rivals, key=str)
    declared = [part for meta in metas.values() for part in meta.subcomponents]
    return CatalogEntry(
        id,
        named.name if named else name_in_title(found.title),
        found.title,
        path,
        target,
        _joined_doc(metas[path].doc, declaration(snapshot, target).doc if target else Doc()),
        subcomponents=tuple(dict.fromkeys([*declared, *others])),
        problems=_problems(metas[path], named, others),
        shares_title=bool(others),
    )


@query
def storied_components(snapshot: Snapshot) -> tuple[CatalogEntry, ...]:
    return tuple(filter(None, (storied_component(snapshot, id) for id in groups(snapshot))))


@query
def docs_pages(snapshot: Snapshot) -> tuple[Entry, ...]:
    """Every MDX page in the manifest, attached or not."""
    return tuple(entry for entry in story_index(snapshot).entries.values() if entry.is_mdx and "manifest" in entry.tags)
