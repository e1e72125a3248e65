"""Index entries from read files: ids, titles, autodocs pages, attached MDX and duplicates."""

import posixpath
from collections.abc import Iterable
from enum import IntEnum, auto

from attrs import evolve, frozen

from storyd.analysis.diagnostics import Diagnostic, Severity, SourceError
from storyd.analysis.index.ids import combine_tags, entry_id, id_part, name_from_export
from storyd.analysis.index.model import Entry, MdxFile, Story, StoryFile
from storyd.analysis.index.specifiers import Specifier, import_path

DEFAULT_TAGS = ("dev", "test", "manifest")


@frozen(cache_hash=True)
class IndexRules:
    """What the config contributes to every entry. `autodocs` is off when no docs are configured at all."""

    root: str
    tags: tuple[str, ...] = DEFAULT_TAGS
    docs_name: str = "Docs"
    autodocs: bool = True


@frozen
class FileEntries:
    """One file's entries. An MDX page attached to the file takes its id and tags from here."""

    entries: tuple[Entry, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
    meta_id: str | None = None
    meta_tags: tuple[str, ...] = ()


def story_entries(path: str, file: StoryFile, title: str, component_path: str | None, rules: IndexRules) -> FileEntries:
    shown_path = file.import_path or import_path(path, rules.root)
    inherited = (*rules.tags, *(file.meta_tags or ()))
    entries: list[Entry] = []
    try:
        for story in file.stories:
            name = name_from_export(story.export_name)
            parent = Entry(
                "story",
                story.id or entry_id(file.meta_id or title, name, story.span),
                title,
                story.name or name,
                shown_path,
                combine_tags((*inherited, *story.tags)),
                path,
                story.span,
                story.export_name,
                component_path,
            )
            entries.append(parent)
            entries += (_test_entry(parent, test) for test in story.tests)
        if not entries:
            return FileEntries(diagnostics=file.diagnostics)
        meta_tags = file.stories[0].tags if file.meta_tags is None else file.meta_tags
        if rules.autodocs and any("autodocs" in entry.tags for entry in entries):
            span = entries[0].span
            page_id = entry_id(file.meta_id or title, rules.docs_name, span)
            tags = combine_tags((*rules.tags, *meta_tags, "autodocs"))
            entries.insert(0, Entry("docs", page_id, title, rules.docs_name, shown_path, tags, path, span))
    except SourceError as error:
        return FileEntries(diagnostics=(*file.diagnostics, error.diagnostic(path)))
    return FileEntries(tuple(entries), file.diagnostics, file.meta_id, meta_tags)


def _test_entry(parent: Entry, test: Story) -> Entry:
    name = test.name or ""
    tags = combine_tags((*parent.tags, "!autodocs", *test.tags, "test-fn"))
    return evolve(
        parent, id=f"{parent.id}:{id_part(name, test.span)}", name=name, tags=tags, span=test.span, parent=parent
    )


class StoryFiles:
    """Finds the story files that an MDX file imports."""

    def __init__(self, files: Iterable[tuple[str, FileEntries]]) -> None:
        self._by_import: dict[str, list[tuple[int, FileEntries]]] = {}
        for order, (path, file) in enumerate(files):
            for spelling in {path, posixpath.splitext(path)[0]} if file.entries else ():
                self._by_import.setdefault(spelling, []).append((order, file))

    def imported_by(self, path: str, specifiers: Iterable[str]) -> list[FileEntries]:
        targets = [posixpath.normpath(posixpath.join(path, "..", item)) for item in specifiers if item.startswith(".")]
        found = dict(match for target in targets for match in self._by_import.get(target, ()))
        return [found[order] for order in sorted(found)]


def mdx_entries(path: str, file: MdxFile, specifier: Specifier, stories: StoryFiles, rules: IndexRules) -> FileEntries:
    if file.diagnostics or file.is_template:
        return FileEntries(diagnostics=file.diagnostics)
    imported = stories.imported_by(path, file.imports)
    try:
        if file.of is None:
            owner = FileEntries()
            title, name = specifier.title(path, file.title), rules.docs_name
        elif owners := stories.imported_by(path, [file.of]):
            owner = owners[-1]
            imported = [owner, *(other for other in imported if other is not owner)]
            title = owner.entries[-1].title
            name = rules.docs_name if _stem(path) == _stem(owner.entries[-1].path) else _stem(path)
        else:
            message = f'<Meta of> names "{file.of}", which is no indexed story file. Check the path, and that file.'
            raise SourceError("mdx-unattached", message, file.span)
        name = file.name or name
        page_id = entry_id(owner.meta_id or file.id or title, name, file.span)
    except SourceError as error:
        return FileEntries(diagnostics=(error.diagnostic(path),))
    tags = combine_tags((*rules.tags, *owner.meta_tags, *file.tags, "attached-mdx" if file.of else "unattached-mdx"))
    entry = Entry("docs", page_id, title, name, import_path(path, rules.root), tags, path, file.span)
    return FileEntries((evolve(entry, stories_imports=tuple(other.entries[0].import_path for other in imported)),))


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]


def merge_entries(entries: Iterable[Entry], rules: IndexRules) -> tuple[dict[str, Entry], list[Diagnostic]]:
    """Keeps one entry per id. Of two that clash, the loser gets a diagnostic and nothing else is lost."""
    merged: dict[str, Entry] = {}
    diagnostics: list[Diagnostic] = []
    for entry in entries:
        first = merged.setdefault(entry.id, entry)
        if first is entry or (first.path, first.span, first.type) == (entry.path, entry.span, entry.type):
            continue
        kept, lost = (entry, first) if _rank(entry) > _rank(first) else (first, entry)
        merged[entry.id] = kept
        if _rank(kept) is _Rank.AUTODOCS:
            merged[entry.id] = evolve(kept, stories_imports=(*kept.stories_imports, lost.import_path))
        elif not (kept.is_mdx and _rank(lost) is _Rank.AUTODOCS and "autodocs" in rules.tags):
            remedy = "Remove the autodocs tag, or name the page." if kept.is_mdx and not lost.is_mdx else "Rename one."
            message = f'The id "{entry.id}" is already used by {kept.import_path}:{kept.span.start.line + 1}. {remedy}'
            # Storybook accepts a clash within one file, and drops the later entry without a word.
            severity: Severity = "warning" if kept.path == lost.path else "error"
            diagnostics.append(Diagnostic(lost.path, lost.span, "duplicate-id", message, severity))
    return merged, diagnostics


class _Rank(IntEnum):
    """Of two entries with one id, the higher stays."""

    AUTODOCS = auto()
    MDX = auto()
    STORY = auto()


def _rank(entry: Entry) -> _Rank:
    if entry.type == "story":
        return _Rank.STORY
    return _Rank.MDX if entry.is_mdx else _Rank.AUTODOCS
