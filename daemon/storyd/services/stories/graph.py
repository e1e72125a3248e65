"""The module graph: every file that a story or the config may load, and who asks for it."""

import os
import re
from collections.abc import Collection, Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

from attrs import frozen

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.graph.files import (
    IMPORTING_EXTENSIONS,
    READABLE_EXTENSIONS,
    read_outline,
    read_requests,
    real_requests,
)
from storyd.analysis.graph.model import Outline, Request
from storyd.analysis.index.model import Entry
from storyd.analysis.js.module import SCRIPT_EXTENSIONS
from storyd.services.index.service import story_index
from storyd.services.mockup.files import mockup_names
from storyd.workspace import disk
from storyd.workspace.bundler import TOOL_CONFIG, bundler_settings
from storyd.workspace.resolve import config_file, is_installed
from storyd.workspace.settings import config_dir, settings
from storyd.workspace.snapshot import Snapshot, query, saved_query
from storyd.workspace.targets import Origin, Targets, configured_targets, find_targets, relative_targets
from storyd.workspace.tsconfig import nearest_home, read_tsconfig, tsconfig_for
from storyd.workspace.walk import walk

if TYPE_CHECKING:
    from storyd.services.mockup.uses import Use

TOO_LARGE = Request("its imports, since it is larger than 8 MiB or cannot be read", "computed")

KEEPS_IMPORTS = ("verbatimModuleSyntax", "preserveValueImports", "importsNotUsedAsValues")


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
        """These files, and every file that they may load."""
        found, pending = set(paths), list(paths)
        while pending:
            unseen = {path for targets in self.targets[pending.pop()].values() for path in targets.files} - found
            found |= unseen
            pending += unseen
        return frozenset(found)


@query
def entries_by_file(snapshot: Snapshot) -> dict[str, tuple[Entry, ...]]:
    """Stories, their tests and MDX pages, under the real path of each file that they are made from."""
    found: dict[str, list[Entry]] = {}
    source_of = cache(partial(disk.resolved, snapshot.root))
    for entry in story_index(snapshot).entries.values():
        if entry.type == "story" or entry.is_mdx:
            found.setdefault(entry.path, []).append(entry)
            source = source_of(entry.import_path)
            if source != entry.path and not entry.import_path.startswith("virtual:"):
                found.setdefault(source, []).append(entry)
    return {disk.listed_real_path(snapshot, path): tuple(entries) for path, entries in found.items()}


@query
def used_by_mockups(snapshot: Snapshot) -> dict[str, tuple["Use", ...]]:
    names = mockup_names(snapshot) if settings(snapshot).enables("mockup") else ()
    if not names:
        return {}
    # Imported here because it brings in the docs service, which would slow a cold answer.
    from storyd.services.mockup.uses import mockup_uses

    return {name: mockup_uses(snapshot, name) for name in names}


@query
def _shown_files(snapshot: Snapshot) -> tuple[str, ...]:
    """The files of stories and pages, and those of the components in mockups, which need have no story."""
    used = (path for uses in used_by_mockups(snapshot).values() for use in uses for path in use.files)
    return (*entries_by_file(snapshot), *(disk.real_path(snapshot, path) for path in used if not is_installed(path)))


@saved_query
def _requests(snapshot: Snapshot, path: str) -> dict[Request, Targets | None]:
    """Each with its targets, unless those rest on the project's configs."""
    try:
        requests = read_requests(path, disk.read_text(snapshot, path) or "")
    except SourceError:
        requests = (TOO_LARGE,)
    folder = os.path.dirname(path)
    return {request: relative_targets(snapshot, folder, request) for request in requests}


@query
def _package_of(snapshot: Snapshot, folder: str) -> str:
    parent = os.path.dirname(folder)
    if folder in (parent, snapshot.root) or "package.json" in disk.listing(snapshot, folder).files:
        return folder
    return _package_of(snapshot, parent)


def origin_of(snapshot: Snapshot, path: str) -> Origin:
    home = nearest_home(snapshot, os.path.dirname(path))
    return Origin(_package_of(snapshot, home), tsconfig_for(snapshot, path).path)


def _build_files(snapshot: Snapshot) -> list[str]:
    names = (name for name in disk.listing(snapshot, snapshot.root).files if TOOL_CONFIG.fullmatch(name))
    scripts = (f"{snapshot.root}/{name}" for name in names if name.endswith(SCRIPT_EXTENSIONS))
    return [disk.real_path(snapshot, path) for path in (*bundler_settings(snapshot).files, *scripts)]


def _preview_files(snapshot: Snapshot) -> list[str]:
    bundler, preview = bundler_settings(snapshot), config_file(snapshot, config_dir(snapshot), "preview")
    origin = origin_of(snapshot, f"{snapshot.root}/package.json")
    preludes = (find_targets(snapshot, snapshot.root, origin, request).files for request in bundler.preludes)
    paths = (*([preview] if preview else []), *bundler.entries, *(path for files in preludes for path in files))
    return [
        disk.real_path(snapshot, path)
        for path in (*paths, *(_mock_files(snapshot, preview) if preview and mocks_modules(snapshot) else ()))
    ]


def mocks_modules(snapshot: Snapshot) -> bool:
    preview = config_file(snapshot, config_dir(snapshot), "preview")
    return preview is not None and re.search(rb"\.\s*mock\s*\(", disk.bytes_or_empty(snapshot, preview)) is not None


def _mock_files(snapshot: Snapshot, preview: str) -> Iterator[str]:
    """What `sb.mock()` puts in the place of a module, with no import of its own."""
    folder, origin = os.path.dirname(preview), origin_of(snapshot, preview)
    asked = (find_targets(snapshot, folder, origin, request) for request in _requests(snapshot, preview))
    for home in dict.fromkeys([snapshot.root, *(os.path.dirname(path) for found in asked for path in found.files)]):
        for below, listing in walk(snapshot, f"{home}/__mocks__", lambda path: True):
            yield from (f"{below}/{name}" for name in listing.files)


@query
def module_graph(snapshot: Snapshot) -> ModuleGraph:
    build, preview = _build_files(snapshot), _preview_files(snapshot)
    # The manager is Storybook's own frame. What only it imports touches no story.
    manager = config_file(snapshot, config_dir(snapshot), "manager")
    graph = ModuleGraph({}, {}, {}, frozenset((*build, *preview)), frozenset(build))
    pending = [*_shown_files(snapshot), *build, *preview, *([manager] if manager else [])]
    while pending:
        path = pending.pop()
        if path in graph.targets:
            continue
        asked = graph.targets[path] = {}
        if path.endswith(IMPORTING_EXTENSIONS):
            folder, origin = os.path.dirname(path), graph.origins.setdefault(path, origin_of(snapshot, path))
            for request, relative in _requests(snapshot, path).items():
                found = asked[request] = relative or configured_targets(snapshot, folder, origin, request)
                for target in found.files:
                    graph.importers.setdefault(target, []).append((path, request))
                    pending.append(target)
    return graph


@query
def config_closure(snapshot: Snapshot) -> frozenset[str]:
    """The preview and the config, and every file that they may load."""
    graph = module_graph(snapshot)
    return graph.closure(graph.config)


def drops_imports(snapshot: Snapshot, path: str) -> bool:
    """Whether the compiler leaves out the file's imports that are used only as types."""
    if not path.endswith((".ts", ".tsx", ".mts", ".cts")):
        return False
    tsconfig = (module_graph(snapshot).origins.get(path) or origin_of(snapshot, path)).tsconfig
    options = read_tsconfig(snapshot, tsconfig).options if tsconfig else {}
    return not any(options.get(name) for name in KEEPS_IMPORTS)


@saved_query
def _outline(snapshot: Snapshot, path: str, drops: bool) -> Outline:
    text = disk.text_or_empty(snapshot, path) if path.endswith(READABLE_EXTENSIONS) else ""
    return read_outline(path, text, drops_imports=drops)


def outline_at(snapshot: Snapshot, path: str) -> Outline:
    return _outline(snapshot, path, drops_imports(snapshot, path))


@saved_query
def _real_requests(snapshot: Snapshot, path: str, suspects: tuple[Request, ...], drops: bool) -> tuple[Request, ...]:
    return real_requests(path, disk.text_or_empty(snapshot, path), suspects, drops_imports=drops)


@query
def unresolved_imports(snapshot: Snapshot) -> tuple[tuple[str, Request], ...]:
    graph = module_graph(snapshot)
    found = []
    for path, asked in graph.targets.items():
        suspects = tuple(request for request, targets in asked.items() if not targets.is_resolved)
        if TOO_LARGE in suspects:
            found.append((path, TOO_LARGE))
        elif suspects and path not in graph.build:
            found += [(path, item) for item in _real_requests(snapshot, path, suspects, drops_imports(snapshot, path))]
    return tuple(sorted(found))
