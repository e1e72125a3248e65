"""The files that may define tokens."""

import os
import re
from collections.abc import Iterable

from attrs import frozen

from storyd.analysis.ignore import IgnoreRules
from storyd.analysis.js.module import SCRIPT_EXTENSIONS
from storyd.analysis.single_file import EXTENSIONS as SINGLE_FILES
from storyd.analysis.tokens.sheets import SHEET_EXTENSIONS
from storyd.workspace import disk
from storyd.workspace.packages import is_installed, package_at, package_folder, package_scopes
from storyd.workspace.settings import below_root, config_dir
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.walk import walk_with_ignores

TOKEN_PACKAGE = re.compile(r"tokens?\b|\btheme|colou?rs\b|\bpalette|\bprimitives$")

_SKIPPED_FOLDER = re.compile(
    r"\..*|node_modules|(?:dist|build)(?:-\w+)?|out|coverage|storybook-static|vendor|mockups|tests?|e2e|fixtures?|__\w+__"
)
_SKIPPED_FILE = re.compile(
    r"\.(?:min|test|spec|stories|story|d|figma)\.\w+$|^(?:package(?:-lock)?|[jt]sconfig.*)\.json$"
)
_TOKEN_JSON = re.compile(r"token|theme|resolver|colou?r|palette|propert|design|styles?\b", re.I)
_JSON_EXTENSIONS = (".json", ".jsonc", ".tokens")
_PREPROCESSED = (".scss", ".sass", ".less")


@frozen
class TokenFiles:
    """The project's own files, without what git ignores, what a build wrote, and tests."""

    sheets: tuple[str, ...]
    data: tuple[str, ...]
    scripts: tuple[str, ...]
    previews: tuple[str, ...]


@query
def dependency_names(snapshot: Snapshot) -> tuple[str, ...]:
    scopes = package_scopes(snapshot, snapshot.root)
    return tuple(dict.fromkeys(name for scope in scopes for name in package_at(snapshot, scope).dependencies))


@query
def token_files(snapshot: Snapshot) -> TokenFiles:
    paths = [path for top in _own_folders(snapshot) for path in _files_below(snapshot, top)]
    folder = config_dir(snapshot)
    previews = (f"{folder}/{name}" for name in disk.listing(snapshot, folder).files if name.startswith("preview."))
    preprocessed = {os.path.splitext(path)[0] for path in _ending_in(paths, _PREPROCESSED)}
    sheets = (path for path in _ending_in(paths, SHEET_EXTENSIONS) if path.removesuffix(".css") not in preprocessed)
    data = (path for path in _ending_in(paths, _JSON_EXTENSIONS) if _TOKEN_JSON.search(below_root(snapshot, path)))
    scripts = _ending_in(paths, (*SCRIPT_EXTENSIONS, *SINGLE_FILES))
    return TokenFiles(tuple(sheets), tuple(data), scripts, _ending_in(previews, SCRIPT_EXTENSIONS))


def _ending_in(paths: Iterable[str], extensions: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(path for path in paths if path.lower().endswith(extensions))


def _own_folders(snapshot: Snapshot) -> list[str]:
    """The project, and the repository's packages of tokens that it depends on."""
    names = filter(TOKEN_PACKAGE.search, dependency_names(snapshot))
    folders = filter(None, (package_folder(snapshot, snapshot.root, name) for name in names))
    outside = (item for item in folders if not is_installed(item) and not f"{item}/".startswith(f"{snapshot.root}/"))
    return [*outside, snapshot.root]


@query
def _files_below(snapshot: Snapshot, top: str) -> tuple[str, ...]:
    def may_enter(folder: str, rules: IgnoreRules) -> bool:
        name = os.path.basename(folder)
        return not _SKIPPED_FOLDER.fullmatch(name) and not rules.ignores(folder, is_folder=True)

    extensions = (*SHEET_EXTENSIONS, *_JSON_EXTENSIONS, *SCRIPT_EXTENSIONS, *SINGLE_FILES)
    files = []
    for folder, found, rules in walk_with_ignores(snapshot, top, may_enter, _rules_above(snapshot, top)):
        for name in found.files:
            if name.lower().endswith(extensions) and not _SKIPPED_FILE.search(name):
                is_script = name.endswith(SCRIPT_EXTENSIONS)
                # Matching is slow, and an ignored script is nearly always in an ignored folder.
                if (is_script and not TOKEN_PACKAGE.search(name)) or not rules.ignores(
                    f"{folder}/{name}", is_folder=False
                ):
                    files.append(f"{folder}/{name}")
    return tuple(files)


def _rules_above(snapshot: Snapshot, top: str) -> IgnoreRules:
    """The ignore rules of the folders between a repository's top and a project inside it."""
    above = []
    for folder in disk.ancestors(top):
        above.append(folder)
        if disk.kind(snapshot, f"{folder}/.git") is not None:
            break
    else:
        return IgnoreRules()
    rules = IgnoreRules()
    for folder in reversed(above[1:]):
        rules = rules.within(folder, disk.text_or_empty(snapshot, f"{folder}/.gitignore") or None)
    return IgnoreRules() if rules.ignores(top, is_folder=True) else rules
