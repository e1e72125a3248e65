"""The first marks of each edit."""

import os
from collections.abc import Iterator
from functools import cached_property, partial

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.globs import Glob
from storyd.analysis.graph.model import EVERY_EXPORT, Load, Outline, Request
from storyd.analysis.js.module import Import
from storyd.analysis.json_text import parse_jsonc
from storyd.services.stories.edits import Edit
from storyd.services.stories.graph import KEEPS_IMPORTS, mocks_modules, module_graph, outline_at
from storyd.services.stories.spread import Mark, Seed, Spread, Trail
from storyd.services.stories.versions import Version
from storyd.workspace import disk
from storyd.workspace.bundler import TOOL_CONFIG, bundler_settings
from storyd.workspace.settings import config_dir
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.targets import DEPENDENCY_FIELDS, may_have_named, spellings_of

MEDIA_EXTENSIONS = (
    *(".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".ico", ".bmp", ".pdf"),
    *(".woff", ".woff2", ".ttf", ".otf", ".eot", ".mp4", ".webm", ".mp3", ".wav", ".ogg"),
)

_LOADING_KINDS = ("module", "glob")
_LOCK_FILES = ("package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb")
_INSTALL_FIELDS = (*DEPENDENCY_FIELDS, "overrides", "resolutions", "pnpm")
_BUILD_FIELDS = (
    *("type", "imports", "exports", "main", "module", "browser", "source"),
    *("browserslist", "babel", "postcss"),
)
# The options that a bundler reads. The others only change what the type checker says.
_COMPILER_OPTIONS = (
    *("jsx", "jsxFactory", "jsxFragmentFactory", "jsxImportSource", "target", "useDefineForClassFields"),
    *("experimentalDecorators", "emitDecoratorMetadata", "paths", "baseUrl", "rootDirs", "customConditions"),
    *KEEPS_IMPORTS,
)


def _imported_before(edits: dict[str, Edit], path: str, origin: Import) -> bool:
    edit = edits.get(path)
    return edit is None or edit.before is None or origin in edit.before.borrowed


class Seeds:
    def __init__(self, snapshot: Snapshot, edits: dict[str, Edit], ignored_files: list[str]) -> None:
        self._snapshot = snapshot
        self._graph = module_graph(snapshot)
        self._ignored_files = ignored_files
        self._old, self._new = Version(snapshot, edits, is_old=True), Version(snapshot, edits, is_old=False)
        self.spread = Spread(snapshot, imported_before=partial(_imported_before, edits))

    def own_marks(self, edit: Edit) -> list[Mark]:
        """Empty for an edit to comments, formatting or types."""
        path, before, after, difference = edit.path, edit.before, edit.after, edit.difference
        if after is None or before is None or path.endswith(MEDIA_EXTENSIONS):
            return [Mark(path, "export", EVERY_EXPORT)]
        if difference is None or difference.is_whole or self._loads_differ(path, before, after):
            return [Mark(path, "whole")]
        relinked = [*difference.relinked, *self._names_of_changed_stars(path, before, after)]
        if EVERY_EXPORT in relinked:
            return [Mark(path, "whole")]
        return [
            *(Mark(path, "local", *name) for name in difference.names),
            *(Mark(path, "export", name, None, 0) for name in (*difference.exports, *relinked)),
            *(Mark(path, "link", name) for name in relinked),
        ]

    def seeds(self, edit: Edit, own_marks: list[Mark]) -> list[Seed]:
        start = Trail(edit.path)
        elsewhere = [
            mark for importer, request in self._redirected(edit) for mark in self.spread.through(importer, request)
        ]
        if own_marks and edit.path not in self._graph.targets:
            elsewhere += [Mark(path, "whole") for path in self._built_from(edit)]
        if own_marks and self.changes_dependencies(edit):
            elsewhere += [Mark(path, "whole") for path in self._dependants]
        own = [(mark, start) for mark in (*own_marks, Mark(edit.path, "text"))]
        return own + [(mark, self.spread.step(mark, start)) for mark in elsewhere]

    def changes_dependencies(self, edit: Edit) -> bool:
        folder, name = os.path.split(edit.path)
        if name.endswith(".patch"):
            return os.path.basename(folder) == "patches"
        if name not in _LOCK_FILES and not (name == "package.json" and self._fields_differ(edit, _INSTALL_FIELDS)):
            return False
        return any(f"{origin.package}/".startswith(f"{folder}/") for origin in self._graph.origins.values())

    def is_config(self, edit: Edit) -> bool:
        """True for a file that no import leads to, but that the tools read for every story."""
        folder, name = os.path.split(edit.path)
        static = bundler_settings(self._snapshot).static_folders
        if any(f"{edit.path}/".startswith(f"{served}/") for served in static):
            return True
        if edit.after is None and "/__mocks__/" in edit.path:
            return mocks_modules(self._snapshot)
        # A tsconfig may extend a file of any name.
        texts = edit.old_text + disk.text_or_empty(self._snapshot, edit.path) if name.endswith(".json") else ""
        if '"compilerOptions"' in texts and self._fields_differ(edit, _COMPILER_OPTIONS, "compilerOptions"):
            return True
        if name.startswith(("tsconfig", "jsconfig")) and name.endswith(".json"):
            return self._fields_differ(edit, ("extends", "references"))
        if name == "package.json":
            is_used = any(origin.package == folder for origin in self._graph.origins.values())
            return is_used and edit.before is not None and self._fields_differ(edit, _BUILD_FIELDS)
        if edit.path.startswith(f"{config_dir(self._snapshot)}/") and edit.path not in self._graph.targets:
            return not name.startswith("manager") and not name.endswith((".md", ".d.ts", "storybook.lock"))
        return f"{self._snapshot.root}/".startswith(f"{folder}/") and TOOL_CONFIG.fullmatch(name) is not None

    def _fields_differ(self, edit: Edit, fields: tuple[str, ...], within: str | None = None) -> bool:
        def read(text: str) -> object:
            try:
                data = parse_jsonc(text or "{}")
            except SourceError:
                return text
            data = data.get(within, {}) if within and isinstance(data, dict) else data
            return [data.get(name) for name in fields] if isinstance(data, dict) else data

        return read(edit.old_text) != read(disk.text_or_empty(self._snapshot, edit.path))

    def _loads_differ(self, path: str, before: Outline, after: Outline) -> bool:
        """Whether the file's imports now run other code, or run it in another order, or began or ceased to fail."""
        for version, one, other in ((self._old, before, after), (self._new, after, before)):
            if not all(version.links(path, origin) for origin in one.borrowed - other.borrowed):
                return True
            if any(version.is_in_cycle(path, origin.specifier) for origin in one.read_on_load - other.read_on_load):
                return True
            # An `import()` counts too: a bundler refuses one that names nothing, and its effects outlast its story.
            called = {request for unit in one.units for request in unit.requests} - set(other.requests)
            if any(version.has_effects(path, Load(request)) for request in called if request.kind in _LOADING_KINDS):
                return True
        old, new = ([load.request for load in outline.loads] for outline in (before, after))
        kept = set(old) & set(new)
        is_reordered = [request for request in old if request in kept] != [
            request for request in new if request in kept
        ]
        among = {*old, *new} - (set() if is_reordered else kept)
        return self._old.effective_loads(path, among) != self._new.effective_loads(path, among)

    def _names_of_changed_stars(self, path: str, before: Outline, after: Outline) -> Iterator[str]:
        for version, one, other in ((self._old, before, after), (self._new, after, before)):
            for specifier in sorted(set(one.stars) - set(other.stars)):
                yield from (name for name in version.exported_names(path, specifier) if name != "default")

    def _redirected(self, edit: Edit) -> Iterator[tuple[str, Request]]:
        """The requests that name another file than they did, because this one came or went."""
        path = edit.path
        if edit.is_replaced:
            below = (base for base in self._askers if f"{base}/".startswith(f"{path}/"))
            yield from (asker for base in below for asker in self._askers[base])
        if edit.after is None:
            for importer, request in (asker for base in spellings_of(path) for asker in self._askers.get(base, ())):
                if may_have_named(request, self._graph.targets[importer][request], path):
                    yield importer, request
            for importer, request, (folder, pattern) in self._globs:
                if path.startswith(f"{folder}/") and Glob(pattern).matches(path[len(folder) + 1 :]):
                    yield importer, request
        elif edit.before is None:
            for importer, request in self._graph.importers.get(path, ()):
                if request in self._old.outline(importer).requests:
                    yield importer, request

    def _built_from(self, edit: Edit) -> Iterator[str]:
        """What may be made from a file that no import reaches: a submodule's files, or its package's ignored build."""
        if edit.is_replaced:
            yield from (path for path in self._graph.targets if path.startswith(f"{edit.path}/"))
        for package, path in self._ignored_builds:
            if edit.path.startswith(f"{package}/") and not edit.path.endswith(".md"):
                yield path

    @cached_property
    def _ignored_builds(self) -> list[tuple[str, str]]:
        manifests = (
            (disk.nearest(self._snapshot, os.path.dirname(path), "package.json"), path) for path in self._ignored_files
        )
        packages = ((os.path.dirname(manifest), path) for manifest, path in manifests if manifest)
        return [(folder, path) for folder, path in packages if not f"{self._snapshot.root}/".startswith(f"{folder}/")]

    @cached_property
    def _askers(self) -> dict[str, list[tuple[str, Request]]]:
        askers: dict[str, list[tuple[str, Request]]] = {}
        for path, request, found in self._graph.edges():
            for base in found.bases:
                askers.setdefault(base, []).append((path, request))
        return askers

    @cached_property
    def _globs(self) -> list[tuple[str, Request, tuple[str, str]]]:
        return [(path, request, glob) for path, request, found in self._graph.edges() for glob in found.globs]

    @cached_property
    def _dependants(self) -> list[str]:
        """The files that run a dependency's code in the browser. JSX and templates import their renderer unseen."""

        def depends(path: str) -> bool:
            outline, asked = outline_at(self._snapshot, path), self._graph.targets[path]
            return outline.needs_renderer or any(
                item in asked and asked[item].is_dependency for item in outline.requests
            )

        return [path for path in self._graph.origins if path not in self._graph.build and depends(path)]
