"""The one answer to what the build depends on, beyond the imports of stories.

`stories changed`, the baselines of reviews, and the restarts of Storybook and Vitest all ask here.
"""

import os
import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property

from storyd.analysis.globs import Glob
from storyd.analysis.graph.file_names import (
    ENV_FILE,
    LOCK_FILES,
    MEDIA_EXTENSIONS,
    OTHER_CONFIG,
    SOURCE_EXTENSIONS,
    TSCONFIG,
    is_beside_the_build,
    is_content_page,
    is_unrelated,
    is_unrelated_folder,
)
from storyd.analysis.graph.styles import STYLE_EXTENSIONS
from storyd.analysis.ignore import IgnoreRules
from storyd.analysis.js.module import SCRIPT_EXTENSIONS
from storyd.services.stories.build import found_by_name, listed_kind, read_build
from storyd.services.stories.graph import module_graph
from storyd.services.stories.imports import package_around
from storyd.workspace import disk
from storyd.workspace.bundler import bundler_settings
from storyd.workspace.packages import package_scopes
from storyd.workspace.settings import config_dir, settings, shown_path
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.tsconfig import read_tsconfig
from storyd.workspace.walk import walk
from storyd_shared import filepath

_PATCHED_FILE = re.compile(r"^\+\+\+ b/(node_modules/[^\t\n]+)", re.MULTILINE)
_PATCH_FOLDERS = ("patches", ".yarn/patches")


class InputKind(Enum):
    # A config, or a module that one loads. Its edits are traced name by name, as any import's are.
    PROGRAM = auto()
    # A file that a tool reads whole, so that any edit reaches every story.
    DATA = auto()
    # The same, but a config reads its text, so that even a comment counts.
    TEXT = auto()
    # A file that is served as it is.
    STATIC = auto()
    # Of a tsconfig or a package.json, only some fields count.
    TSCONFIG = auto()
    MANIFEST = auto()
    # A lock file or a patch.
    DEPENDENCIES = auto()
    # Nothing shows that the build reads it, but a plug-in might.
    POSSIBLE = auto()


# Any edit to one of these, beyond comments and formatting, reaches every story.
READ_WHOLE = (InputKind.DATA, InputKind.TEXT, InputKind.STATIC)


class BuildInputs:
    """Answers for one snapshot. A file is judged by its path alone, so that a deleted one is judged as well."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._build = read_build(snapshot)
        self._graph = module_graph(snapshot)
        self._config_dir = config_dir(snapshot)
        self._mockups_dir = disk.resolved(snapshot.root, settings(snapshot).mockups_dir)
        self._patch_folders = [filepath.join(home, name) for home in self._build.homes for name in _PATCH_FOLDERS]
        self._named_folders = tuple(f"{item.path}/" for item in self._build.folders if not item.pattern)
        self._named_globs = [(f"{item.path}/", Glob(item.pattern)) for item in self._build.folders if item.pattern]
        self._static_folders = tuple(f"{folder}/" for folder in bundler_settings(snapshot).static_folders)

    def kind_of(self, path: str) -> InputKind | None:
        if path in self._build.read:
            return InputKind.TEXT
        if kind := self._package_file_kind(path):
            return kind
        if self._is_data(path):
            return InputKind.DATA
        if path in self._build.loaded or path in self._style_plugins:
            return InputKind.PROGRAM
        if f"{path}/".startswith(self._static_folders):
            return InputKind.STATIC
        return InputKind.POSSIBLE if self._may_be_read(path) else None

    def is_unrelated(self, path: str) -> bool:
        """Tells whether a file is of a kind that no story depends on, unless something names it."""
        return path.startswith(f"{self._mockups_dir}/") or is_unrelated(shown_path(self._snapshot, path))

    def known_files(self) -> dict[str, InputKind]:
        """Lists the inputs that exist, without the merely possible ones."""
        snapshot, build = self._snapshot, self._build
        paths = {*build.loaded, *build.read, *build.named, *self._style_plugins, *self._tsconfigs}
        paths.update(found_by_name(snapshot, build))
        for folder in self._packages:
            paths.update(filepath.join(folder, name) for name in ("package.json", *LOCK_FILES))
        paths.update(self.patches())
        for top in (self._config_dir, *self._static_folders):
            for folder, found in walk(snapshot, top.rstrip("/"), lambda path: not path.endswith("/node_modules")):
                paths.update(f"{folder}/{name}" for name in found.files)
        kinds = {path: self.kind_of(path) for path in sorted(paths) if listed_kind(snapshot, build, path) == "file"}
        return {path: kind for path, kind in kinds.items() if kind is not None and kind is not InputKind.POSSIBLE}

    def possible_files(self) -> list[str]:
        """Lists the files that a plug-in might read. A folder that git ignores counts only if it is named."""
        possible = {path for path in self.files_in_packages() if self.kind_of(path) is InputKind.POSSIBLE}
        return sorted(possible.union(self.files_in_named_folders()))

    def files_in_packages(self) -> set[str]:
        """Lists the files of the project and of the packages that stories load, and those beside the configs above."""
        paths = {filepath.join(home, name) for home in self._build.homes for name in self._files_in(home)}
        for top in self._packages.difference(self._build.homes[1:]):
            paths.update(_files_below(self._snapshot, top, self._build.homes))
        return paths

    def files_in_named_folders(self) -> list[str]:
        tops = {folder.path for folder in self._build.folders}
        paths = {path for top in tops for path in _files_below(self._snapshot, top, self._build.homes)}
        return [path for path in paths if self.kind_of(path) is InputKind.POSSIBLE]

    def patches(self) -> list[str]:
        paths = (f"{folder}/{name}" for folder in self._patch_folders for name in self._files_in(folder))
        return [path for path in paths if path.endswith(".patch")]

    def _files_in(self, folder: str) -> tuple[str, ...]:
        return disk.listing(self._snapshot, folder).files

    def _package_file_kind(self, path: str) -> InputKind | None:
        folder, name = os.path.split(path)
        if name in LOCK_FILES and folder in self._packages:
            return InputKind.DEPENDENCIES
        if name.endswith(".patch") and folder in self._patch_folders:
            return InputKind.DEPENDENCIES
        if name == "package.json" and folder in self._packages:
            return InputKind.MANIFEST
        if path in self._tsconfigs:
            return InputKind.TSCONFIG
        # One that governs no file now may have done so before it was edited or deleted.
        if TSCONFIG.fullmatch(name) and any(file.startswith(f"{folder}/") for file in self._graph.origins):
            return InputKind.TSCONFIG
        return None

    def _is_data(self, path: str) -> bool:
        folder, name = os.path.split(path)
        is_imported = path in self._graph.targets
        if path in self._build.named:
            # A config names a script that stories import only to say where it is, as an alias does.
            return not (is_imported and name.endswith(SCRIPT_EXTENSIONS))
        if ENV_FILE.fullmatch(name):
            return folder in self._build.env_folders
        if self._build.is_tool_config(path):
            return not (is_imported and name.endswith(SCRIPT_EXTENSIONS))
        if is_imported:
            return False
        if path.startswith(f"{self._config_dir}/"):
            return not name.startswith("manager") and not name.endswith((".md", ".d.ts", "storybook.lock"))
        return path in self._build.linked

    def _may_be_read(self, path: str) -> bool:
        is_imported = path in self._graph.targets
        # Angular's templates are HTML.
        if is_imported and path.endswith((*SOURCE_EXTENSIONS, ".html")):
            return False
        if any(path.startswith(top) and glob.matches(path.removeprefix(top)) for top, glob in self._named_globs):
            return True
        if self.is_unrelated(path):
            return not is_imported and is_content_page(os.path.basename(path)) and path.startswith(self._named_folders)
        return path.startswith(self._named_folders) or (not is_imported and self._may_be_found_by_name(path))

    def _may_be_found_by_name(self, path: str) -> bool:
        """Tells whether a plug-in might look for the file by a convention of its own."""
        folder, name = os.path.split(path)
        if name.endswith(MEDIA_EXTENSIONS) or (folder == self._config_dir and name.startswith("manager")):
            return False
        package = package_around(self._snapshot, folder)
        if is_beside_the_build(path.removeprefix(f"{package}/")):
            return False
        if name.endswith(SOURCE_EXTENSIONS):
            return folder in self._packages and OTHER_CONFIG.fullmatch(name) is not None
        # Above the project lies all the rest of the repository, so only the files beside its configs count there.
        return folder in self._packages or (package in self._packages and package not in self._build.homes[1:])

    @cached_property
    def _packages(self) -> frozenset[str]:
        """The folders of the project and of the packages that stories load, and those above them."""
        loaded = {origin.package for origin in self._graph.origins.values()}
        enclosing = {scope for package in loaded for scope in package_scopes(self._snapshot, package)}
        top = self._build.homes[-1]
        return frozenset((*self._build.homes, *loaded, *(scope for scope in enclosing if scope.startswith(top))))

    @cached_property
    def _tsconfigs(self) -> frozenset[str]:
        governing = {origin.tsconfig for origin in self._graph.origins.values() if origin.tsconfig}
        for folder in (self._snapshot.root, self._config_dir):
            governing.update(f"{folder}/{name}" for name in self._files_in(folder) if TSCONFIG.fullmatch(name))
        return frozenset(path for tsconfig in governing for path in read_tsconfig(self._snapshot, tsconfig).sources)

    @cached_property
    def _style_plugins(self) -> frozenset[str]:
        """The scripts that style sheets have Node load, as with Tailwind's `@config`, and what those import."""
        sheets = (path for path in self._graph.origins if path.endswith(STYLE_EXTENSIONS))
        asked = (item for sheet in sheets for item in self._graph.targets[sheet].items())
        files = (file for request, found in asked if request.kind == "style" for file in found.files)
        return self._graph.closure([file for file in files if file.endswith(SCRIPT_EXTENSIONS)])


def patched_files(snapshot: Snapshot, patch: str) -> list[str]:
    """Lists the installed files that patch-package changes when it applies a patch."""
    home = os.path.dirname(os.path.dirname(patch))
    return [disk.resolved(home, name) for name in _PATCHED_FILE.findall(disk.text_or_empty(snapshot, patch))]


@query
def _files_below(snapshot: Snapshot, top: str, homes: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(_files_not_ignored(snapshot, top, homes))


def _files_not_ignored(snapshot: Snapshot, top: str, homes: tuple[str, ...]) -> Iterator[str]:
    outer = IgnoreRules()
    for home in reversed(homes):
        if top.startswith(f"{home}/"):
            outer = outer.within(home, disk.text_or_empty(snapshot, f"{home}/.gitignore"))
    # A config that names an ignored folder means what is generated there.
    rules = {os.path.dirname(top): IgnoreRules() if outer.ignores(top, is_folder=True) else outer}

    def may_enter(folder: str) -> bool:
        parent, name = os.path.split(folder)
        if name == "node_modules" or is_unrelated_folder(name):
            return False
        return not rules[parent].ignores(folder, is_folder=True)

    for folder, found in walk(snapshot, top, may_enter):
        gitignore = disk.text_or_empty(snapshot, f"{folder}/.gitignore") if ".gitignore" in found.files else None
        rules[folder] = rules[os.path.dirname(folder)].within(folder, gitignore)
        yield from (f"{folder}/{name}" for name in found.files)
