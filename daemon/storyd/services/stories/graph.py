"""The module graph: every file that a story or the config may load, and who asks for it."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache, partial

from attrs import evolve, frozen

from storyd.analysis.diagnostics import Diagnostic
from storyd.analysis.graph.files import IMPORTING_EXTENSIONS
from storyd.analysis.graph.model import Request
from storyd.analysis.index.model import Entry
from storyd.services.index.service import story_index
from storyd.services.stories.build import listed_kind, read_build
from storyd.services.stories.imports import confirmed_requests, imported_files, imports_of, origin_of
from storyd.workspace import disk
from storyd.workspace.bundler import bundler_settings
from storyd.workspace.config_problems import problems_for
from storyd.workspace.file_lookup import config_file
from storyd.workspace.resolve import Origin
from storyd.workspace.settings import config_dir
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.targets import Targets, find_targets
from storyd.workspace.walk import walk


@frozen(eq=False)
class ModuleGraph:
    """Requests are found by a quick scan, so some may sit in a comment or be for types. Outlines have the last word.

    `config` holds the files that every story depends on. Of those, `build` are the ones that run in Node.
    """

    targets: dict[str, dict[Request, Targets]]
    importers: dict[str, list[tuple[str, Request]]]
    origins: dict[str, Origin]
    config: frozenset[str]
    build: frozenset[str]

    def edges(self) -> Iterator[tuple[str, Request, Targets]]:
        return ((path, request, found) for path, asked in self.targets.items() for request, found in asked.items())

    def closure(self, paths: Collection[str]) -> frozenset[str]:
        """Gives these files, and every file that they may load."""
        found, pending = set(paths), list(paths)
        while pending:
            unseen = {path for targets in self.targets[pending.pop()].values() for path in targets.files} - found
            found |= unseen
            pending += unseen
        return frozenset(found)


@query
def entries_by_file(snapshot: Snapshot) -> dict[str, tuple[Entry, ...]]:
    """Lists stories, their tests and MDX pages, under the real path of each file that they are made from."""
    found: dict[str, list[Entry]] = {}
    source_of = cache(partial(disk.resolved, snapshot.root))
    for entry in story_index(snapshot).entries.values():
        if entry.type == "story" or entry.is_mdx:
            found.setdefault(entry.path, []).append(entry)
            source = source_of(entry.import_path)
            if source != entry.path and not entry.import_path.startswith("virtual:"):
                found.setdefault(source, []).append(entry)
    return {disk.listed_real_path(snapshot, path): tuple(entries) for path, entries in found.items()}


def _preview_files(snapshot: Snapshot) -> list[str]:
    """Lists what the browser loads for every story."""
    bundler = bundler_settings(snapshot)
    paths = list(bundler.entries)
    build = read_build(snapshot)
    paths += [path for path in sorted(build.linked) if listed_kind(snapshot, build, path) == "file"]
    origin = origin_of(snapshot, f"{snapshot.root}/package.json")
    for request in bundler.preludes:
        paths += find_targets(snapshot, snapshot.root, origin, request).files
    if preview := config_file(snapshot, config_dir(snapshot), "preview"):
        paths.append(preview)
        if mocks_modules(snapshot):
            paths += _mock_files(snapshot, preview)
    return [disk.real_path(snapshot, path) for path in paths]


def mocks_modules(snapshot: Snapshot) -> bool:
    preview = config_file(snapshot, config_dir(snapshot), "preview")
    return preview is not None and re.search(rb"\.\s*mock\s*\(", disk.bytes_or_empty(snapshot, preview)) is not None


def _mock_files(snapshot: Snapshot, preview: str) -> Iterator[str]:
    """Lists what `sb.mock()` puts in the place of a module, with no import of its own."""
    for home in dict.fromkeys([snapshot.root, *map(os.path.dirname, imported_files(snapshot, preview))]):
        for below, listing in walk(snapshot, f"{home}/__mocks__", lambda path: True):
            yield from (f"{below}/{name}" for name in listing.files)


def _add_files(snapshot: Snapshot, graph: ModuleGraph, paths: Iterable[str]) -> None:
    pending = list(paths)
    while pending:
        path = pending.pop()
        if path in graph.targets:
            continue
        if not path.endswith(IMPORTING_EXTENSIONS):
            graph.targets[path] = {}
            continue
        graph.origins[path] = origin_of(snapshot, path)
        graph.targets[path] = imports_of(snapshot, path, graph.origins[path])
        for request, found in graph.targets[path].items():
            for target in found.files:
                graph.importers.setdefault(target, []).append((path, request))
                pending.append(target)


@query
def module_graph(snapshot: Snapshot) -> ModuleGraph:
    programs, preview = sorted(read_build(snapshot).programs), _preview_files(snapshot)
    graph = ModuleGraph({}, {}, {}, frozenset((*programs, *preview)), frozenset(programs))
    # The manager is Storybook's own frame. What only it imports touches no story.
    manager = config_file(snapshot, config_dir(snapshot), "manager")
    _add_files(snapshot, graph, [*entries_by_file(snapshot), *programs, *preview, *filter(None, [manager])])
    return graph


@query
def graph_with(snapshot: Snapshot, other_files: tuple[str, ...]) -> ModuleGraph:
    """Gives the graph with more files in it, such as the components of mockups, which need have no story."""
    graph = module_graph(snapshot)
    if all(path in graph.targets for path in other_files):
        return graph
    importers = {path: list(askers) for path, askers in graph.importers.items()}
    larger = evolve(graph, targets=dict(graph.targets), importers=importers, origins=dict(graph.origins))
    _add_files(snapshot, larger, other_files)
    return larger


@query
def config_closure(snapshot: Snapshot) -> frozenset[str]:
    """Gives the preview and the config, and every file that they may load."""
    graph = module_graph(snapshot)
    return graph.closure(graph.config)


@query
def unresolved_imports(snapshot: Snapshot, other_files: tuple[str, ...] = ()) -> tuple[tuple[str, Request], ...]:
    """Lists each import that leads to no known file. A config's are left out, since most only look for a package."""
    graph = graph_with(snapshot, other_files)
    found = []
    for path, asked in graph.targets.items():
        suspects = tuple(request for request, targets in asked.items() if not targets.is_resolved)
        if suspects and path not in graph.build:
            found += [(path, request) for request in confirmed_requests(snapshot, path, suspects)]
    return tuple(sorted(found))


@query
def config_problems(snapshot: Snapshot) -> tuple[Diagnostic, ...]:
    """Lists the mistakes in the tsconfigs and package.json files by which the graph's imports were resolved."""
    return problems_for(snapshot, module_graph(snapshot).origins)
