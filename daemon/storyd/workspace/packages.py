"""Where a package is, what its package.json says, and which paths a name has inside it."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from storyd.analysis.diagnostics import Diagnostic, Position, SourceError, Span
from storyd.analysis.globs import Glob, split_glob
from storyd.analysis.package_json import PackageJson, json_members, json_strings, mapped_paths, read_package_json
from storyd.analysis.specifiers import is_relative, split_package
from storyd.workspace import disk
from storyd.workspace.pnp import INSTALL_MARKERS, install_digests, stand_in_modules
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.walk import walk
from storyd_shared import filepath

_MOST_STEPS = 24
_ENTRY_FIELDS = ("source", "svelte", "module", "main", "browser")
_STYLE_FIELDS = ("sass", "style")
_DECLARATION = re.compile(r"\.d\.[cm]?ts$")
_PACKAGE_NAME = re.compile(r"@[^/]+/[^/]+|[^@/~#.][^/]*")
_FOLDER_VERSION = re.compile(r"(?:file|link|portal):(.+)|workspace:(\..*)")
# pnpm names the folder of a copy after the path that it was made from.
_PNPM_COPY = re.compile(r"/\.pnpm/(?:[^/]+@)?file\+")


class Candidate(NamedTuple):
    """A path that a name may mean, perhaps without its extension.

    It is a fallback if only some tools or settings lead there, as with the `require` condition or a `source` field.
    """

    path: str
    is_fallback: bool = False


class WorkspaceList(NamedTuple):
    """The patterns in a pnpm-workspace.yaml."""

    patterns: tuple[str, ...] = ()
    problem: Diagnostic | None = None


def is_installed(path: str) -> bool:
    return "/node_modules/" in path


@query
def package_at(snapshot: Snapshot, folder: str) -> PackageJson:
    """A folder's package.json, which is empty if there is none."""
    path = filepath.join(folder, "package.json")
    try:
        text = disk.read_text(snapshot, path)
    except SourceError as error:
        return PackageJson(folder, problem=error.diagnostic(path))
    return PackageJson(folder) if text is None else read_package_json(path, text)


def step_up(folder: str) -> tuple[list[str], str | None]:
    """For a query that builds on its answer for a folder above: the folders to read itself, and the one to ask about.

    That is one folder and its parent, except very deep down, where a call for each level would overflow the stack.
    """
    folders = list(islice(disk.ancestors(folder), max(folder.count("/") - _MOST_STEPS, 1)))
    above = os.path.dirname(folders[-1])
    return folders, None if above == folders[-1] else above


@query
def package_scopes(snapshot: Snapshot, folder: str) -> tuple[str, ...]:
    """The folders at and above one that have a package.json, nearest first."""
    folders, above = step_up(folder)
    own = tuple(item for item in folders if disk.is_file(snapshot, filepath.join(item, "package.json")))
    return own + package_scopes(snapshot, above) if above else own


def enclosing_package(snapshot: Snapshot, folder: str) -> PackageJson | None:
    scopes = package_scopes(snapshot, folder)
    return package_at(snapshot, scopes[0]) if scopes else None


@query
def module_folders(snapshot: Snapshot, folder: str) -> tuple[str, ...]:
    """Each node_modules that an import from `folder` would search, nearest first."""
    folders, above = step_up(folder)
    usual, stand_ins = (filepath.join(item, "node_modules") for item in folders), stand_in_modules(snapshot)
    paths = (stand_ins.get(path, path) for path in usual)
    own = tuple(path for path in paths if disk.kind(snapshot, path) == "folder")
    return own + module_folders(snapshot, above) if above else own


def installed_folders(snapshot: Snapshot, folder: str, name: str) -> Iterator[str]:
    """Each install of a package that an import from `folder` can see, nearest first, with links followed."""
    for modules in module_folders(snapshot, folder):
        if disk.kind(snapshot, f"{modules}/{name}") == "folder":
            yield disk.real_path(snapshot, f"{modules}/{name}")


def declared_version(snapshot: Snapshot, folder: str, name: str) -> tuple[str, str] | None:
    """The nearest package that lists a dependency, and the version that it asks for."""
    for scope in package_scopes(snapshot, folder):
        version = package_at(snapshot, scope).dependencies.get(name)
        if version is not None:
            return scope, version
    return None


def package_folder(snapshot: Snapshot, folder: str, name: str) -> str | None:
    """Where a package is. One of the repository's own is found at its source, be it linked, copied or not installed."""
    if not _PACKAGE_NAME.fullmatch(name):
        return None
    installed = next(installed_folders(snapshot, folder, name), None)
    if installed is not None and not is_installed(installed):
        return installed
    scope, version = declared_version(snapshot, folder, name) or (folder, "")
    if written := _FOLDER_VERSION.fullmatch(version):
        source = disk.resolved(scope, written[1] or written[2])
        if disk.kind(snapshot, source) == "folder":
            return disk.real_path(snapshot, source)
    if installed is None or version.startswith("workspace:") or _PNPM_COPY.search(installed):
        return workspace_packages(snapshot).get(name, installed)
    return installed


@query
def workspace_packages(snapshot: Snapshot) -> dict[str, str]:
    """The folder of each package in the workspaces around the project, by name."""
    packages: dict[str, str] = {}
    for top in disk.ancestors(snapshot.root):
        patterns = (*package_at(snapshot, top).workspaces, *pnpm_workspaces(snapshot, top).patterns)
        excluded = [Glob(filepath.normpath(f"{item[1:]}/package.json")) for item in patterns if item.startswith("!")]
        for pattern in (item for item in patterns if not item.startswith("!")):
            start, rest = split_glob(filepath.normpath(f"{pattern}/package.json"))
            for path in glob_matches(snapshot, disk.resolved(top, start), rest):
                package = package_at(snapshot, os.path.dirname(path))
                if package.name and not any(glob.matches(filepath.relpath(path, top)) for glob in excluded):
                    packages.setdefault(package.name, package.folder)
    return packages


@query
def pnpm_workspaces(snapshot: Snapshot, folder: str) -> WorkspaceList:
    path = filepath.join(folder, "pnpm-workspace.yaml")
    text = disk.text_or_empty(snapshot, path)
    if not text:
        return WorkspaceList()
    # Imported here, since most projects never need it.
    import yaml

    try:
        return WorkspaceList(json_strings(json_members(yaml.load(text, yaml.BaseLoader)).get("packages")))
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        start = Position(mark.line, mark.column) if mark else Position()
        message = f"Invalid YAML: {getattr(error, 'problem', None) or 'it cannot be read'}."
        return WorkspaceList(problem=Diagnostic(path, Span(start, start), "yaml-syntax", message))


def glob_matches(snapshot: Snapshot, folder: str, pattern: str) -> Iterator[str]:
    """The files below a folder that match a pattern. With no pattern, `folder` is the path of the one file."""
    if not pattern:
        if disk.is_file(snapshot, folder):
            yield folder
        return
    glob, start = Glob(pattern), len(folder) + 1
    for below, found in walk(snapshot, folder, lambda path: glob.may_enter(path[start:])):
        paths = (f"{below}/{name}" for name in found.files)
        yield from (path for path in paths if glob.matches(path[start:]))


def package_candidates(
    snapshot: Snapshot, folder: str, specifier: str, *, enters_dependencies: bool = True, is_style: bool = False
) -> Iterator[Candidate]:
    """The paths that package.json files give to a bare name or a `#name`, likeliest first.

    Unless it `enters_dependencies`, a dependency is not read, and its one candidate only tells that it is one.
    """
    own = enclosing_package(snapshot, folder)
    if specifier.startswith("#"):
        names = list(_imported_as(snapshot, folder, specifier))
    else:
        names = [Candidate(specifier)]
        if own is not None and specifier in own.browser:
            names.append(Candidate(_within(own, own.browser[specifier]), is_fallback=True))
    for name in names:
        if is_relative(name.path):
            yield name
            continue
        for found in _in_package(snapshot, folder, name.path, enters_dependencies, is_style):
            yield Candidate(found.path, found.is_fallback or name.is_fallback)


def _within(package: PackageJson, written: str) -> str:
    """A path in a package.json as an absolute one. The name of another package stays as it is."""
    return disk.resolved(package.folder, written) if is_relative(written) else written


def _imported_as(snapshot: Snapshot, folder: str, specifier: str) -> Iterator[Candidate]:
    """The paths and package names that the nearest `imports` with a match gives."""
    for scope in package_scopes(snapshot, folder):
        package = package_at(snapshot, scope)
        if mapped := mapped_paths(package.imports, specifier):
            found = (Candidate(_within(package, item.path), not item.is_for_bundlers) for item in mapped)
            yield from _likeliest_first(found)
            return


def _likeliest_first(candidates: Iterator[Candidate]) -> list[Candidate]:
    code = (item for item in candidates if not (item.is_fallback and _DECLARATION.search(item.path)))
    return sorted(code, key=lambda item: item.is_fallback)


def _in_package(
    snapshot: Snapshot, folder: str, specifier: str, enters_dependencies: bool, is_style: bool
) -> list[Candidate]:
    name, subpath = split_package(specifier)
    own = enclosing_package(snapshot, folder)
    if own is not None and own.name == name and mapped_paths(own.exports, subpath):
        return _entries(own, subpath, is_style)
    home = package_folder(snapshot, folder, name)
    if home is None:
        return _not_installed(snapshot, folder, specifier, is_style)
    if not is_installed(home):
        entries = _entries(package_at(snapshot, home), subpath, is_style)
        return entries if any(installed_folders(snapshot, folder, name)) else _as_fallbacks(entries)
    if not enters_dependencies:
        return [Candidate(disk.resolved(home, subpath))]
    return [item for item in _entries(package_at(snapshot, home), subpath, is_style) if not item.is_fallback]


def _not_installed(snapshot: Snapshot, folder: str, specifier: str, is_style: bool) -> list[Candidate]:
    """The importer's own package if it has that name, or else the place where a listed dependency will be."""
    name, subpath = split_package(specifier)
    own = enclosing_package(snapshot, folder)
    if own is not None and own.name == name and name not in own.dependencies:
        return _as_fallbacks(_entries(own, subpath, is_style))
    declared = declared_version(snapshot, folder, name)
    return [Candidate(f"{declared[0]}/node_modules/{specifier}")] if declared else []


def _as_fallbacks(candidates: list[Candidate]) -> list[Candidate]:
    return [Candidate(item.path, is_fallback=True) for item in candidates]


def _entries(package: PackageJson, subpath: str, is_style: bool) -> list[Candidate]:
    if mapped := mapped_paths(package.exports, subpath):
        found = (Candidate(disk.resolved(package.folder, item.path), not item.is_for_bundlers) for item in mapped)
        return _likeliest_first(found)
    plain = Candidate(disk.resolved(package.folder, subpath), is_fallback=bool(package.exports))
    if subpath != ".":
        return [plain]
    named = package.entries(*_ENTRY_FIELDS, *(_STYLE_FIELDS if is_style else ()))
    return [plain, *(Candidate(disk.resolved(package.folder, entry), is_fallback=True) for entry in named)]


@query
def installed_packages(snapshot: Snapshot) -> tuple[object, ...]:
    """Changes with any install. For results that rest on packages in ways that cannot be listed file by file."""
    evidence: list[object] = [*install_digests(snapshot)]
    for folder in module_folders(snapshot, snapshot.root):
        found = disk.listing(snapshot, folder)
        evidence += [name for name in (*found.folders, *found.links) if not name.startswith(".")]
        evidence += [disk.digest(snapshot, f"{folder}/{marker}") for marker in INSTALL_MARKERS]
    return tuple(evidence)
