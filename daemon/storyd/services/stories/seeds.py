"""The first marks of each edit."""

import os
from collections.abc import Collection, Iterator
from functools import cached_property, partial

from attrs import frozen

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.globs import Glob
from storyd.analysis.graph.file_names import MEDIA_EXTENSIONS
from storyd.analysis.graph.model import EVERY_EXPORT, Load, Outline, Request, safe_depth_of_value
from storyd.analysis.js.module import Import
from storyd.analysis.json_text import parse_jsonc
from storyd.analysis.package_json import DEPENDENCY_FIELDS
from storyd.services.stories.classes import files_that_borrow_from
from storyd.services.stories.edits import Edit
from storyd.services.stories.graph import ModuleGraph, entries_by_file, mocks_modules
from storyd.services.stories.imports import KEEPS_IMPORTS, outline_at, package_around
from storyd.services.stories.inputs import READ_WHOLE, BuildInputs, InputKind
from storyd.services.stories.spread import Mark, Seed, Spread, Trail
from storyd.services.stories.versions import ProjectVersion
from storyd.workspace import disk
from storyd.workspace.packages import is_installed, package_at, package_folder
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.spelling import spelling_key
from storyd.workspace.targets import may_have_named, spellings_of

_LOADING_KINDS = ("module", "glob")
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


def _adds_a_risk(version: ProjectVersion, path: str, outline: Outline, other: Outline) -> bool:
    """Tells whether an import that only `outline` has may fail, or may do something as it loads."""
    if not all(version.links(path, origin) for origin in outline.borrowed - other.borrowed):
        return True
    if any(version.is_in_cycle(path, origin.specifier) for origin in outline.read_on_load - other.read_on_load):
        return True
    # An `import()` counts too: a bundler refuses one that names nothing, and its effects outlast its story.
    called = {request for unit in outline.units for request in unit.requests} - set(other.requests)
    return any(version.has_effects(path, Load(request)) for request in called if request.kind in _LOADING_KINDS)


@frozen
class Effect:
    """Where one edit starts to spread. `config_chain` leads from the config to it, if it affects every story."""

    seeds: list[Seed]
    config_chain: tuple[str, ...]
    input_kind: InputKind | None
    # True for an edit to comments, formatting or types.
    is_cosmetic: bool
    changes_dependencies: bool


class Seeds:
    """Works out the effect of each of a set of edits. `ignored_files` are the imported ones that git ignores."""

    def __init__(
        self, snapshot: Snapshot, graph: ModuleGraph, edits: dict[str, Edit], ignored_files: Collection[str] = ()
    ) -> None:
        self._snapshot = snapshot
        self._graph = graph
        self._edits = edits
        self._ignored_files = frozenset(ignored_files)
        self._old, self._new = ProjectVersion(snapshot, graph, edits), ProjectVersion(snapshot, graph, {})
        self.inputs = BuildInputs(snapshot)
        self.spread = Spread(snapshot, graph, imported_before=partial(_imported_before, edits))

    def effect_of(self, edit: Edit) -> Effect:
        kind, own_marks = self.inputs.kind_of(edit.path), self._own_marks(edit)
        is_cosmetic = not own_marks and kind is not InputKind.TEXT
        changes_dependencies = not is_cosmetic and self._changes_dependencies(edit, kind)
        elsewhere = [mark for asker in self._redirected(edit) for mark in self.spread.through(*asker)]
        if not is_cosmetic:
            elsewhere += [Mark(path, "whole") for path in self._built_from(edit)]
        borrowers = files_that_borrow_from(self._snapshot, edit, self._edits)
        elsewhere += [Mark(path, "export", EVERY_EXPORT) for path in borrowers]
        if changes_dependencies:
            elsewhere += [Mark(path, "whole") for path in self._dependants]
        start = Trail(edit.path)
        seeds = [(mark, start) for mark in (*own_marks, Mark(edit.path, "text"))]
        seeds += [(mark, self.spread.step(mark, start)) for mark in elsewhere]
        is_config = not is_cosmetic and self._is_read_for_every_story(edit, kind)
        config_chain = (edit.path,) if is_config else self.spread.config_chain(seeds)
        return Effect(seeds, config_chain, kind, is_cosmetic, changes_dependencies)

    def _own_marks(self, edit: Edit) -> list[Mark]:
        path, before, after, difference = edit.path, edit.before, edit.after, edit.difference
        if after is None or before is None or path.endswith(MEDIA_EXTENSIONS):
            return [Mark(path, "export", EVERY_EXPORT)]
        if difference is None or difference.is_whole or self._loads_differ(path, before, after):
            return [Mark(path, "whole")]
        relinked = [*difference.relinked, *self._names_of_changed_stars(path, before, after)]
        if EVERY_EXPORT in relinked:
            return [Mark(path, "whole")]
        unsafe = safe_depth_of_value(is_solid=False)
        return [
            *(Mark(path, "local", it.name, member=it.member, safe_depth=it.safe_depth) for it in difference.names),
            *(Mark(path, "export", name, safe_depth=unsafe) for name in (*difference.exports, *relinked)),
            *(Mark(path, "link", name) for name in relinked),
        ]

    def _changes_dependencies(self, edit: Edit, kind: InputKind | None) -> bool:
        if kind is InputKind.MANIFEST:
            return self._fields_differ(edit, _INSTALL_FIELDS)
        return kind is InputKind.DEPENDENCIES

    def _is_read_for_every_story(self, edit: Edit, kind: InputKind | None) -> bool:
        # A tsconfig may extend a file of any name, to which nothing leads once it is deleted.
        was_extended = kind is InputKind.POSSIBLE and edit.after is None and '"compilerOptions"' in edit.old_text
        if kind is InputKind.TSCONFIG or was_extended:
            options_differ = self._fields_differ(edit, _COMPILER_OPTIONS, within="compilerOptions")
            return options_differ or self._fields_differ(edit, ("extends", "references"))
        if kind is InputKind.MANIFEST:
            return edit.before is not None and self._fields_differ(edit, _BUILD_FIELDS)
        if kind in READ_WHOLE:
            return True
        return edit.after is None and "/__mocks__/" in edit.path and mocks_modules(self._snapshot)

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
        """Tells whether the file's imports now run other code, or in another order, or began or ceased to fail."""
        if _adds_a_risk(self._old, path, before, after) or _adds_a_risk(self._new, path, after, before):
            return True
        old, new = [load.request for load in before.loads], [load.request for load in after.loads]
        kept = set(old) & set(new)
        is_reordered = list(filter(kept.__contains__, old)) != list(filter(kept.__contains__, new))
        among = {*old, *new} if is_reordered else {*old, *new} - kept
        return self._old.effective_loads(path, among) != self._new.effective_loads(path, among)

    def _names_of_changed_stars(self, path: str, before: Outline, after: Outline) -> Iterator[str]:
        for version, one, other in ((self._old, before, after), (self._new, after, before)):
            for specifier in sorted(set(one.stars) - set(other.stars)):
                yield from (name for name in version.exported_names(path, specifier) if name != "default")

    def _redirected(self, edit: Edit) -> Iterator[tuple[str, Request]]:
        """Lists the requests that name another file than they did, because this one came or went."""
        path = edit.path
        if edit.is_replaced:
            folder = spelling_key(self._snapshot, f"{path}/")
            below = (base for base in self._askers if f"{base}/".startswith(folder))
            yield from (asker for base in below for asker in self._askers[base])
        if edit.after is None:
            yield from self._former_askers(path)
        elif edit.before is None:
            for importer, request in self._graph.importers.get(path, ()):
                if request in self._old.outline(importer).requests:
                    yield importer, request

    def _former_askers(self, deleted: str) -> Iterator[tuple[str, Request]]:
        for base in spellings_of(self._snapshot, deleted):
            for importer, request in self._askers.get(base, ()):
                if may_have_named(self._snapshot, request, self._graph.targets[importer][request], deleted):
                    yield importer, request
        for importer, request, (folder, pattern) in self._globs:
            if deleted.startswith(f"{folder}/") and Glob(pattern).matches(deleted.removeprefix(f"{folder}/")):
                yield importer, request

    def _built_from(self, edit: Edit) -> Iterator[str]:
        """Lists what may be made from a file with no import of it: a submodule's files, or an ignored build."""
        path = edit.path
        if edit.is_replaced and path not in self._graph.targets:
            yield from (file for file in self._graph.targets if file.startswith(f"{path}/"))
        is_source = path not in self._ignored_files and path not in entries_by_file(self._snapshot)
        if is_source and not self.inputs.is_unrelated(path):
            for source_folders, built_files in self._ignored_builds:
                if path.startswith(source_folders):
                    yield from built_files

    @cached_property
    def _ignored_builds(self) -> list[tuple[tuple[str, ...], list[str]]]:
        """For each other package whose build is imported: the folders that it may be made from, and its files."""
        by_package: dict[str, list[str]] = {}
        for path in sorted(self._ignored_files & self._graph.targets.keys()):
            package = package_around(self._snapshot, os.path.dirname(path))
            if not _holds_project(self._snapshot, package):
                by_package.setdefault(package, []).append(path)
        return [(_bundled_packages(self._snapshot, package), files) for package, files in by_package.items()]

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


def _holds_project(snapshot: Snapshot, folder: str) -> bool:
    return f"{snapshot.root}/".startswith(f"{folder.rstrip('/')}/")


def _bundled_packages(snapshot: Snapshot, package: str) -> tuple[str, ...]:
    """Lists the folders of a package and of the workspace packages that it depends on, which its build may hold."""
    folders = [package]
    for folder in folders:
        for name in package_at(snapshot, folder).dependencies:
            home = package_folder(snapshot, folder, name)
            if home and home not in folders and not is_installed(home) and not _holds_project(snapshot, home):
                folders.append(home)
    return tuple(f"{folder}/" for folder in folders)
