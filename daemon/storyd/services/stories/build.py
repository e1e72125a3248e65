"""Reads the configs of Storybook, Vite, Vitest and their tools, and follows what they import and name by path.

It looks at no story, so it is cheap. `inputs.py` joins it with the module graph.
"""

import os
import re
from collections.abc import Iterator

from attrs import Factory, define, evolve, frozen

from storyd.analysis.globs import split_glob
from storyd.analysis.graph.file_names import BUNDLER_CONFIG, ENV_FILE, TOOL_CONFIG, TSCONFIG, is_unrelated
from storyd.analysis.graph.files import IMPORTING_EXTENSIONS
from storyd.analysis.graph.model import Request
from storyd.analysis.graph.named_paths import (
    NamedPath,
    loads_computed_paths,
    paths_in_manifest,
    paths_in_script,
    paths_in_text,
    reads_files,
    reads_more_than_manifests,
)
from storyd.analysis.js.module import SCRIPT_EXTENSIONS
from storyd.analysis.specifiers import split_package
from storyd.services.stories.conventions import has_vitest_addon
from storyd.services.stories.imports import imported_files, origin_of
from storyd.workspace import disk
from storyd.workspace.bundler import bundler_settings
from storyd.workspace.file_lookup import config_file, resolve_file
from storyd.workspace.packages import installed_packages, is_installed, package_folder
from storyd.workspace.settings import config_dir
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.targets import find_targets
from storyd.workspace.vitest import vitest_config
from storyd_shared import filepath

_AUTO_IMPORTER = re.compile(r"unplugin-(?:vue-components|auto-import)|sveltekit-autoimport|defineNuxtConfig")
_PACKAGE_NAME = re.compile(r"@?\w[\w.-]*(/\w[\w.-]*)*")
_RUNS_IN_NODE = re.compile(r"(presets?|middleware)\.[cm]?[jt]s")


@frozen(order=True)
class NamedFolder:
    """A folder from which a config or a plug-in may read any file, or those that match `pattern`."""

    path: str
    pattern: str = ""


@define
class Build:
    """What the configs depend on. A path in `read`, `named` or `linked` need not exist, so that a deletion shows."""

    # The folders in which tools look for their configs: the project's, and those above it in its repository.
    homes: tuple[str, ...] = ()
    # The configs, and the scripts and style sheets that they name.
    programs: set[str] = Factory(set)
    # Those, and all that they import.
    loaded: set[str] = Factory(set)
    # The files that a config reads itself, and those that it only names.
    read: set[str] = Factory(set)
    named: set[str] = Factory(set)
    folders: set[NamedFolder] = Factory(set)
    # What the browser loads for every story, as preview-head.html or Vitest's `setupFiles` ask.
    linked: set[str] = Factory(set)
    env_folders: set[str] = Factory(set)
    postcss_folders: set[str] = Factory(set)
    # A config whose plug-in lets files use each other with no import.
    auto_importer: str | None = None

    def is_tool_config(self, path: str) -> bool:
        """Tells whether a tool finds the file by its name and place."""
        folder, name = os.path.split(path)
        homes = self.homes[:1] if BUNDLER_CONFIG.fullmatch(name) else self.homes
        is_looked_in = folder in homes or (folder in self.postcss_folders and "postcss" in name)
        return is_looked_in and TOOL_CONFIG.fullmatch(name) is not None


@query
def read_build(snapshot: Snapshot) -> Build:
    return _BuildReader(snapshot).read()


def found_by_name(snapshot: Snapshot, build: Build) -> Iterator[str]:
    """Lists the files that tools read because of their name and place."""
    for folder in build.homes:
        paths = (filepath.join(folder, name) for name in disk.listing(snapshot, folder).files)
        yield from filter(build.is_tool_config, paths)
    for folder in sorted(build.env_folders):
        yield from (
            filepath.join(folder, name) for name in disk.listing(snapshot, folder).files if ENV_FILE.fullmatch(name)
        )
    yield from _preview_markup(snapshot)


def listed_kind(snapshot: Snapshot, build: Build, path: str) -> disk.Kind | None:
    """Finds what is at a path by listings alone. Most strings name nothing, and each would cost every call a stat."""
    folder = build.homes[-1]
    if not path.startswith(f"{folder}/"):
        return disk.kind(snapshot, path)
    for name in path.removeprefix(f"{folder}/").split("/"):
        found = disk.listing(snapshot, folder)
        if name in found.links:
            return disk.kind(snapshot, path)
        folder = f"{folder}/{name}"
        if name not in found.folders:
            return "file" if name in found.files and folder == path else None
    return "folder"


@query
def config_stamp(snapshot: Snapshot) -> tuple[object, ...]:
    """Changes with the configs and the installed packages. An open page loads its frame again when it does."""
    build = read_build(snapshot)
    manifests = (name for name in disk.listing(snapshot, snapshot.root).files if TSCONFIG.fullmatch(name))
    paths = {*build.loaded, *build.read, *found_by_name(snapshot, build)}
    paths.update(f"{snapshot.root}/{name}" for name in ("package.json", *manifests))
    digests = [(path, disk.digest(snapshot, path)) for path in sorted(paths)]
    return (*digests, config_file(snapshot, config_dir(snapshot), "preview"), installed_packages(snapshot))


def _preview_markup(snapshot: Snapshot) -> list[str]:
    folder = config_dir(snapshot)
    names = disk.listing(snapshot, folder).files
    return [f"{folder}/{name}" for name in names if name.endswith(".html") and not name.startswith("manager")]


def _homes(snapshot: Snapshot) -> tuple[str, ...]:
    """Lists the folders from the project up to the top of its repository, or else to its outermost package."""
    folders = list(disk.ancestors(snapshot.root))
    outermost = 0
    for position, folder in enumerate(folders):
        if disk.kind(snapshot, filepath.join(folder, ".git")):
            return tuple(folders[: position + 1])
        if disk.is_file(snapshot, filepath.join(folder, "package.json")):
            outermost = position
    return tuple(folders[: outermost + 1])


@query
def _paths_in(snapshot: Snapshot, path: str) -> list[NamedPath]:
    if path.endswith(SCRIPT_EXTENSIONS):
        try:
            return paths_in_script(disk.module_at(snapshot, path))
        except RecursionError:
            return [NamedPath(word) for word in paths_in_text(disk.text_or_empty(snapshot, path))]
    name = os.path.basename(path)
    if name == "package.json":
        words = paths_in_manifest(disk.text_or_empty(snapshot, path))
        return [NamedPath(word, is_for_a_plugin=True, is_program=True) for word in words]
    # PostCSS and Babel name only their plug-ins and what those read. Angular also names the sources of its app.
    if TOOL_CONFIG.fullmatch(name) and name != "pnpm-workspace.yaml":
        is_plugin_list = name != "angular.json"
        words = paths_in_text(disk.text_or_empty(snapshot, path))
        return [NamedPath(word, is_for_a_plugin=is_plugin_list, is_program=is_plugin_list) for word in words]
    return []


class _BuildReader:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        homes = _homes(snapshot)
        self._build = Build(homes, env_folders={*homes, config_dir(snapshot)})
        self._pending: list[str] = []

    def read(self) -> Build:
        snapshot, build = self._snapshot, self._build
        for path in self._configs():
            self._add_program(path)
        for home in build.homes:
            self._follow_names(f"{home}/package.json")
        while self._pending:
            path = self._pending.pop()
            if path not in build.loaded:
                build.loaded.add(path)
                self._pending += imported_files(snapshot, path)
                self._follow_names(path)
        for page in _preview_markup(snapshot):
            for word in paths_in_text(disk.text_or_empty(snapshot, page)):
                build.linked.update(self._places(page, word.partition("?")[0]))
        return build

    def _configs(self) -> Iterator[str]:
        snapshot = self._snapshot
        bundler, folder = bundler_settings(snapshot), config_dir(snapshot)
        yield from bundler.files
        if has_vitest_addon(snapshot) and (config := vitest_config(snapshot, folder)):
            yield config
        yield from filter(self._build.is_tool_config, found_by_name(snapshot, self._build))
        beside_main = (f"{folder}/{name}" for name in disk.listing(snapshot, folder).files)
        yield from (
            path for path in (*beside_main, *bundler.entries) if _RUNS_IN_NODE.fullmatch(os.path.basename(path))
        )

    def _add_program(self, path: str) -> None:
        real = disk.real_path(self._snapshot, path)
        if not is_installed(real):
            self._build.programs.add(real)
            self._pending.append(real)

    def _follow_names(self, config: str) -> None:
        named_paths = _paths_in(self._snapshot, config)
        if not config.endswith(SCRIPT_EXTENSIONS) and not named_paths:
            return
        source = disk.text_or_empty(self._snapshot, config)
        if _AUTO_IMPORTER.search(source):
            self._build.auto_importer = config
        is_reader, reads_folders = reads_files(source), reads_more_than_manifests(source)
        if loads_computed_paths(source):
            named_paths = [evolve(named, is_program=True) for named in named_paths]
        for named in named_paths:
            if named.is_program:
                self._add_if_own_package(config, named.written)
            for place in self._places(config, named.written):
                folder, pattern = split_glob(place) if re.search(r"[*{]", named.written) else (place, "")
                if listed_kind(self._snapshot, self._build, folder) == "folder":
                    self._add_folder(NamedFolder(folder, pattern), may_be_read=reads_folders or named.is_for_a_plugin)
                    if named.is_program:
                        self._add_postcss_config(folder)
                elif not pattern:
                    self._add_file(place, named, is_reader=is_reader)

    def _add_if_own_package(self, config: str, written: str) -> None:
        """Follows an addon or a plug-in that is named as a package, if that is one of the repository's own."""
        snapshot, folder = self._snapshot, os.path.dirname(config)
        if not _PACKAGE_NAME.fullmatch(written):
            return
        home = package_folder(snapshot, folder, split_package(written)[0])
        if home is None or is_installed(home):
            return

        def files_of(specifier: str) -> tuple[str, ...]:
            found = find_targets(snapshot, folder, origin_of(snapshot, config), Request(specifier))
            return found.files if found.is_resolved else ()

        self._build.linked.update(files_of(f"{written}/preview"))
        # An addon's main module is for stories to import, if it has a preset or a preview.
        preset = files_of(f"{written}/preset")
        for path in preset if preset or files_of(f"{written}/preview") else files_of(written):
            self._add_program(path)

    def _places(self, config: str, written: str) -> list[str]:
        """Lists what a path may mean: tools start from the config's folder, the working folder or the repository."""
        starts = (os.path.dirname(config), *self._build.homes)
        places = dict.fromkeys(disk.resolved(start, written.lstrip("/")) for start in starts)
        top = self._build.homes[-1].rstrip("/") + "/"
        is_explicit = written.startswith("../")
        return [place for place in places if (is_explicit or place.startswith(top)) and not is_installed(f"{place}/")]

    def _add_folder(self, folder: NamedFolder, *, may_be_read: bool) -> None:
        # Vite's `envDir`, `root` and `loadEnv()` all move the place of env files.
        self._build.env_folders.add(folder.path)
        holds_project = f"{self._snapshot.root}/".startswith(f"{folder.path.rstrip('/')}/")
        if may_be_read and (not holds_project or re.search(r"\.\w+$", folder.pattern)):
            self._build.folders.add(folder)

    def _add_postcss_config(self, folder: str) -> None:
        """Vite's `css.postcss` may name the folder in which to look."""
        self._build.postcss_folders.add(folder)
        for name in disk.listing(self._snapshot, folder).files:
            if self._build.is_tool_config(f"{folder}/{name}"):
                self._add_program(f"{folder}/{name}")

    def _add_file(self, path: str, named: NamedPath, *, is_reader: bool) -> None:
        name = os.path.basename(path)
        if named.is_for_the_browser:
            self._build.linked.add(resolve_file(self._snapshot, path) or path)
            return
        # Angular's workspace, for one, also names the configs of linters.
        if is_unrelated(name) and not is_reader and not named.is_for_a_plugin:
            return
        is_manifest = name == "package.json" or TSCONFIG.fullmatch(name) is not None
        if "." in name or named.is_read:
            is_read = named.is_read or (is_reader and is_manifest)
            (self._build.read if is_read else self._build.named).add(path)
        if not named.is_read and not is_manifest:
            self._add_if_program(path, named)

    def _add_if_program(self, path: str, named: NamedPath) -> None:
        """Follows the imports of a named config or style sheet. Any other script may be just the entry of an app."""
        name = os.path.basename(path)
        may_be_module = "/" in named.written or "." in name
        may_be_program = may_be_module and (named.is_program or "config" in name)
        if may_be_program and (program := resolve_file(self._snapshot, path)):
            self._add_program(program)
        elif may_be_program and named.written.startswith("."):
            # The module may have been deleted.
            self._build.named.update(path + extension for extension in SCRIPT_EXTENSIONS)
        is_sheet = name.endswith(IMPORTING_EXTENSIONS) and not name.endswith(SCRIPT_EXTENSIONS)
        if is_sheet and listed_kind(self._snapshot, self._build, path) == "file":
            self._add_program(path)
