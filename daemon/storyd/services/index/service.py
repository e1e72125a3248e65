"""The story index: Storybook's index.json, kept file by file."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

from attrs import evolve, frozen

from storyd.analysis.diagnostics import Diagnostic, SourceError, Span
from storyd.analysis.index.csf import CSF_FILE, read_csf
from storyd.analysis.index.entries import FileEntries, IndexRules, StoryFiles, mdx_entries, merge_entries, story_entries
from storyd.analysis.index.mdx import MDX_FILE, read_mdx
from storyd.analysis.index.model import Entry, MdxFile, StoryFile
from storyd.analysis.index.specifiers import Specifier, import_path
from storyd.analysis.index.svelte_csf import read_svelte_csf
from storyd.analysis.js.module import parse_module
from storyd.services.index.config import declared_indexers, has_storybook, storybook_config
from storyd.services.index.custom import Match, failed, run_indexers
from storyd.services.index.encoding import encoding_diagnostics
from storyd.services.service import Service
from storyd.workspace import disk
from storyd.workspace.compiler.syntax import syntax_errors
from storyd.workspace.config_problems import problems_for, project_problems
from storyd.workspace.file_lookup import first_file
from storyd.workspace.resolve import is_relative, resolve_file, resolve_package
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot, query, saved_query
from storyd.workspace.tsconfig import read_tsconfig
from storyd.workspace.walk import walk
from storyd_shared import filepath


@frozen
class Matches:
    files: tuple[str, ...]
    diagnostics: tuple[Diagnostic, ...]


@frozen
class StoryIndex:
    entries: dict[str, Entry]
    diagnostics: tuple[Diagnostic, ...]

    def as_json(self) -> dict[str, Any]:
        return {"v": 5, "entries": {entry.id: entry.as_json() for entry in self.entries.values()}}


@query
def matching_files(snapshot: Snapshot, specifier: Specifier) -> Matches:
    glob, start = specifier.glob, len(specifier.directory.rstrip("/")) + 1
    files, diagnostics = [], []
    for folder, found in walk(snapshot, specifier.directory, lambda path: glob.may_enter(path[start:])):
        files += [path for name in found.files if glob.matches((path := filepath.join(folder, name))[start:])]
        if found.problem:
            diagnostics.append(Diagnostic(folder, Span(), "file-unreadable", found.problem))
    return Matches(tuple(sorted(files)), tuple(diagnostics))


@saved_query
def mdx_file(snapshot: Snapshot, path: str) -> MdxFile:
    try:
        text = disk.read_text(snapshot, path)
    except SourceError as error:
        return MdxFile(diagnostics=(error.diagnostic(path),))
    return MdxFile(is_template=True) if text is None else read_mdx(path, text)


def _story_file(snapshot: Snapshot, path: str) -> StoryFile:
    try:
        text = disk.read_text(snapshot, path)
    except SourceError as error:
        return StoryFile(diagnostics=(error.diagnostic(path),))
    if text is None:
        return StoryFile()
    return read_story_file(path, text)


def read_story_file(path: str, text: str) -> StoryFile:
    return read_svelte_csf(path, text) if path.endswith(".svelte") else read_csf(path, parse_module(path, text))


@query
def _component_path(snapshot: Snapshot, folder: str, specifier: str) -> str:
    """Storybook applies only the root tsconfig's aliases here, and keeps a specifier that it cannot resolve."""
    if is_relative(specifier):
        found = resolve_file(snapshot, disk.resolved(folder, specifier))
    else:
        tsconfig = disk.nearest(snapshot, snapshot.root, "tsconfig.json")
        aliased = _root_aliased(snapshot, tsconfig, specifier) if tsconfig else []
        found = first_file(snapshot, aliased) or resolve_package(snapshot, folder, specifier)
    return import_path(disk.real_path(snapshot, found), snapshot.root) if found else specifier


def _root_aliased(snapshot: Snapshot, tsconfig: str, specifier: str) -> list[str]:
    """Storybook takes a tsconfig's own folder for its `baseUrl` if it has none."""
    return read_tsconfig(snapshot, tsconfig).aliased(specifier) or [disk.resolved(os.path.dirname(tsconfig), specifier)]


def _entries(snapshot: Snapshot, path: str, file: StoryFile, title: str, rules: IndexRules) -> FileEntries:
    specifier = file.component_specifier
    component = _component_path(snapshot, os.path.dirname(path), specifier) if specifier else None
    return story_entries(path, file, title, component, rules)


@saved_query
def _own_entries(snapshot: Snapshot, path: str, specifier: Specifier, rules: IndexRules) -> FileEntries:
    file = _story_file(snapshot, path)
    return _entries(snapshot, path, file, specifier.title(path, file.title), rules)


def is_cached(snapshot: Snapshot) -> bool:
    """Whether the parse cache has any of this project's story files."""
    return snapshot.workspace.saved.has_any(_own_entries)


@query
def _indexed_files(snapshot: Snapshot) -> tuple[Match, ...]:
    """A file that two specifiers match comes twice, since each may give it another title."""
    specifiers = storybook_config(snapshot).specifiers
    return tuple((path, specifier) for specifier in specifiers for path in matching_files(snapshot, specifier).files)


@query
def _mdx_positions(snapshot: Snapshot) -> frozenset[int]:
    return frozenset(position for position, (path, _) in enumerate(_indexed_files(snapshot)) if MDX_FILE.search(path))


@query
def _foreign_files(snapshot: Snapshot) -> tuple[tuple[str, Specifier, str | None], ...]:
    """The story files that storyd cannot read itself, each with the reason if nothing else can either."""
    has_indexers = storybook_config(snapshot).has_indexers
    foreign: list[tuple[str, Specifier, str | None]] = []
    for path, specifier in _indexed_files(snapshot):
        is_csf = CSF_FILE.search(path) is not None
        if MDX_FILE.search(path) or path.endswith((".svelte", ".storyshot")) or (is_csf and not has_indexers):
            continue
        indexers = declared_indexers(snapshot)
        if indexers.failure:
            foreign += [] if is_csf else [(path, specifier, indexers.failure)]
        elif (indexer := next((item for item in indexers.all if item.test.search(path)), None)) is None:
            foreign.append((path, specifier, "None matches it: rename the file, or narrow `stories`."))
        elif not indexer.is_csf:
            foreign.append((path, specifier, None))
    return tuple(foreign)


@query
def _foreign_entries(snapshot: Snapshot, rules: IndexRules) -> dict[Match, list[FileEntries]]:
    foreign = _foreign_files(snapshot)
    readable = [(path, specifier) for path, specifier, reason in foreign if reason is None]
    read = run_indexers(snapshot, readable) if readable else {}
    return {
        (path, specifier): [
            _entries(snapshot, path, file, file.title or specifier.title(path, None), rules)
            for file in (read[path, specifier] if reason is None else [failed(path, reason)])
        ]
        for path, specifier, reason in foreign
    }


def _file_entries(snapshot: Snapshot, rules: IndexRules) -> list[FileEntries]:
    """The entries of each indexed file, in order. Pages are read last, since they refer to stories."""
    files = _indexed_files(snapshot)
    foreign, pages = _foreign_entries(snapshot, rules), _mdx_positions(snapshot)
    read: list[list[FileEntries]] = []
    for position, (path, specifier) in enumerate(files):
        if foreign and (path, specifier) in foreign:
            read.append(foreign[path, specifier])
        elif position in pages or path.endswith(".storyshot"):
            read.append([])
        else:
            read.append([_own_entries(snapshot, path, specifier, rules)])
    if pages:
        stories = StoryFiles((path, part) for (path, _), found in zip(files, read, strict=True) for part in found)
        for position in sorted(pages):
            path, specifier = files[position]
            read[position] = [mdx_entries(path, mdx_file(snapshot, path), specifier, stories, rules)]
    return [part for found in read for part in found]


@query
def _config_warnings(snapshot: Snapshot) -> tuple[Diagnostic, ...]:
    """A broken tsconfig or package.json costs the index no entry, but it may cost an entry its component."""
    folders = (snapshot.root, *(specifier.directory for specifier in storybook_config(snapshot).specifiers))
    problems = problems_for(snapshot, [filepath.join(folder, "package.json") for folder in folders])
    return tuple(evolve(problem, severity="warning") for problem in problems if problem.severity == "error")


@query
def story_index(snapshot: Snapshot) -> StoryIndex:
    config = storybook_config(snapshot)
    parts = _file_entries(snapshot, config.rules)
    entries, clashes = merge_entries((entry for part in parts for entry in part.entries), config.rules)
    diagnostics = [*config.diagnostics, *clashes, *_config_warnings(snapshot)]
    diagnostics += [item for part in parts for item in part.diagnostics]
    diagnostics += [item for specifier in config.specifiers for item in matching_files(snapshot, specifier).diagnostics]
    if config.specifiers and not _indexed_files(snapshot):
        message = f"No file matches `stories`: {', '.join(story_globs(snapshot))}."
        diagnostics.append(Diagnostic(config.main, Span(), "no-stories", message, "warning"))
    return StoryIndex(entries, tuple(sorted(set(diagnostics))))


def _shown_files(snapshot: Snapshot) -> set[str]:
    """The config, the files of all entries, and those of their components."""
    entries = story_index(snapshot).entries.values()
    components = {entry.component_path for entry in entries if entry.component_path}
    paths = {disk.resolved(snapshot.root, path) for path in components if is_relative(path)}
    return {storybook_config(snapshot).main, *paths, *(entry.path for entry in entries)}


def described_problems(snapshot: Snapshot) -> tuple[str, ...]:
    return tuple(item.describe(shown_path(snapshot, item.path)) for item in story_index(snapshot).diagnostics)


def _confirmed(snapshot: Snapshot, item: Diagnostic) -> Iterable[Diagnostic]:
    verdict = syntax_errors(snapshot, item.path) if item.code == "syntax-suspect" else None
    # A false alarm is dropped, unless it cost the file its stories.
    return (item,) if verdict is None or (not verdict and item.severity == "error") else verdict


@query
def index_errors(snapshot: Snapshot) -> tuple[str, ...]:
    """Says what keeps story files from being read, with the first error of each."""
    first: dict[str, Diagnostic] = {}
    for suspected in story_index(snapshot).diagnostics:
        for item in _confirmed(snapshot, suspected):
            if item.severity == "error":
                first.setdefault(item.path, item)
    return tuple(f"{item.place(shown_path(snapshot, path))}: {item.message}" for path, item in first.items())


def story_globs(snapshot: Snapshot) -> list[str]:
    specifiers = storybook_config(snapshot).specifiers
    return [f"{shown_path(snapshot, item.directory)}/{item.files}" for item in specifiers]


class IndexService(Service):
    id = "index"

    def state(self, snapshot: Snapshot) -> object:
        return story_index(snapshot)

    def diagnostics(self, snapshot: Snapshot) -> Iterator[Diagnostic]:
        undecodable = list(encoding_diagnostics(snapshot, (path for path, _ in _indexed_files(snapshot))))
        yield from dict.fromkeys((*undecodable, *project_problems(snapshot, _shown_files(snapshot))))
        for item in story_index(snapshot).diagnostics:
            if item not in undecodable and item not in _config_warnings(snapshot):
                yield from _confirmed(snapshot, item)

    def status(self, snapshot: Snapshot) -> dict[str, Any]:
        config, index = storybook_config(snapshot), story_index(snapshot)
        return {
            "config": shown_path(snapshot, config.main) if has_storybook(snapshot) else None,
            "framework": config.framework,
            "stories": story_globs(snapshot),
            "entries": len(index.entries),
            "problems": sum(item.severity == "error" for item in index.diagnostics),
        }
