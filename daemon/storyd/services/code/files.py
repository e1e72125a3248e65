"""Which files the usage index reads, and what kind of code each holds."""

import os
import re

from storyd.analysis.ignore import IgnoreRules
from storyd.analysis.js.module import SCRIPT_EXTENSIONS
from storyd.analysis.single_file import EXTENSIONS as SINGLE_FILES
from storyd.analysis.tokens.sheets import SHEET_EXTENSIONS
from storyd.analysis.usage.model import FileKind
from storyd.services.index.config import storybook_config
from storyd.workspace import disk
from storyd.workspace.packages import package_at, pnpm_workspaces
from storyd.workspace.settings import below_root, config_dir
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.walk import walk_with_ignores

READ_EXTENSIONS = (*SCRIPT_EXTENSIONS, *SINGLE_FILES, ".html", ".mdx")
# Formats that may use components, but that no reader knows.
UNREAD_EXTENSIONS = (".astro", ".marko")

_EXTENSIONS = (*READ_EXTENSIONS, *SHEET_EXTENSIONS, *UNREAD_EXTENSIONS)
_FILES_IN_BATCH = 256
_NEVER_SOURCE = ("node_modules", "storybook-static", "bower_components")
# Beside a package.json these hold what a tool wrote, even if git does not ignore them.
_BUILT_FOLDER = re.compile(r"(?:dist|build)(?:-\w+)?|out|coverage")
_SKIPPED_FILE = re.compile(r"\.(?:d\.[cm]?ts|min\.\w+)$")
_STORY = re.compile(r"(?:[./](?:stories|story|figma)\.\w+$)|/(?:\.storybook|__stories__|_?stories)/")
# An MDX page in one of these is part of a site, and any other documents the components.
_SITE = re.compile(r"/(?:app|pages|routes|content|blog|posts)/")
_TEST = re.compile(
    r"[./_-](?:test|spec|cy|e2e|test-d)\.\w+$|/(?:__tests?__|__mocks__|__fixtures__|tests?|e2e|cypress)/"
)


@query
def repository_top(snapshot: Snapshot) -> str:
    """Finds the git repository around the project, or else the outermost workspace, or else the project itself."""
    top = snapshot.root
    for folder in disk.ancestors(snapshot.root):
        if disk.kind(snapshot, f"{folder}/.git") is not None:
            return snapshot.root if _is_ignored(snapshot, folder, snapshot.root) else folder
        if package_at(snapshot, folder).workspaces or pnpm_workspaces(snapshot, folder).patterns:
            top = folder
    return top


def _is_ignored(snapshot: Snapshot, top: str, folder: str) -> bool:
    rules = IgnoreRules()
    for above in reversed([item for item in disk.ancestors(folder) if len(item) >= len(top)]):
        if rules.ignores(above, is_folder=True):
            return True
        rules = rules.within(above, disk.text_or_empty(snapshot, f"{above}/.gitignore"))
    return False


def _has_stories(snapshot: Snapshot, folder: str) -> bool:
    return any(f"{item.directory}/".startswith(f"{folder}/") for item in storybook_config(snapshot).specifiers)


def _may_hold_source(snapshot: Snapshot, folder: str) -> bool:
    parent, name = os.path.split(folder)
    beside = disk.listing(snapshot, parent)
    if name in _NEVER_SOURCE or name in beside.links or (name[0] == "." and name != ".storybook"):
        return False
    is_named_as_build = _BUILT_FOLDER.fullmatch(name) is not None and "package.json" in beside.files
    return not is_named_as_build or _has_stories(snapshot, folder)


@query
def repository_files(snapshot: Snapshot) -> tuple[str, ...]:
    """Lists the scripts, templates and style sheets, without ignored folders and builds."""
    top = repository_top(snapshot)

    def may_enter(folder: str, rules: IgnoreRules) -> bool:
        if f"{snapshot.root}/".startswith(f"{folder}/"):
            return True
        return _may_hold_source(snapshot, folder) and not rules.ignores(folder, is_folder=True)

    files = []
    for folder, found, _ in walk_with_ignores(snapshot, top, may_enter, IgnoreRules()):
        names = (name for name in found.files if name.endswith(_EXTENSIONS) and name not in found.links)
        files += [f"{folder}/{name}" for name in names if not _SKIPPED_FILE.search(name)]
    return tuple(files)


@query
def indexed_files(snapshot: Snapshot) -> tuple[str, ...]:
    """Lists the files that `file_uses` can read."""
    return tuple(path for path in repository_files(snapshot) if path.endswith(READ_EXTENSIONS))


@query
def app_files(snapshot: Snapshot) -> tuple[str, ...]:
    """Lists the indexed files that are neither stories nor tests."""
    return tuple(path for path in indexed_files(snapshot) if file_kind(snapshot, path) is FileKind.APP)


def app_files_with(snapshot: Snapshot, text: str) -> list[str]:
    """Finds the app's files that hold a text. They are searched in batches, so that an edit costs only its own."""
    needle = text.encode(errors="replace")
    return [path for batch in _batches(snapshot) for path in _holding(snapshot, batch, needle)]


@query
def _batches(snapshot: Snapshot) -> list[frozenset[str]]:
    files = app_files(snapshot)
    return [frozenset(files[start : start + _FILES_IN_BATCH]) for start in range(0, len(files), _FILES_IN_BATCH)]


@query
def _holding(snapshot: Snapshot, batch: frozenset[str], needle: bytes) -> list[str]:
    return [path for path, content in _contents(snapshot, batch) if needle in content]


@query
def _contents(snapshot: Snapshot, batch: frozenset[str]) -> list[tuple[str, bytes]]:
    return [(path, disk.bytes_or_empty(snapshot, path)) for path in sorted(batch)]


def file_kind(snapshot: Snapshot, path: str) -> FileKind:
    """Goes by the part of the path that is the file's own, and not by the folders that the project lies in."""
    own = below_root(snapshot, path)
    is_docs_page = own.endswith(".mdx") and not _SITE.search(own)
    if is_docs_page or _STORY.search(own) or path.startswith(f"{config_dir(snapshot)}/"):
        return FileKind.STORY
    return FileKind.TEST if _TEST.search(own) else FileKind.APP
