"""The project's own packages: which source stands behind each of their published entries."""

import os
import re
from collections.abc import Iterator
from itertools import takewhile

from storyd.analysis.js.module import SCRIPT_EXTENSIONS
from storyd.analysis.package_json import PackageJson, json_members
from storyd.workspace import disk
from storyd.workspace.packages import package_at
from storyd.workspace.resolve import is_installed, package_folder, resolve_file, split_package
from storyd.workspace.snapshot import Snapshot, query
from storyd_shared import filepath

_BUILT_FOLDERS = re.compile(r"(?:(?:dist|build|lib|out|es|esm|cjs|umd|types|module)(?:-\w+)?/)+")
_EXTENSIONS = re.compile(r"(?:\.(?:d|esm?|cjs|umd|module|modern|min))*\.[cm]?[jt]sx?$")
_DECLARATION = re.compile(r"\.d\.[cm]?ts$")
_ENTRY_FIELDS = ("source", "types", "typings", "svelte", "module", "main")


def linked_package(snapshot: Snapshot, importer: str, specifier: str) -> str | None:
    """The folder of the workspace package that an import names."""
    home = package_folder(snapshot, os.path.dirname(importer), split_package(specifier)[0])
    return None if home is None or is_installed(home) else home


def _published(snapshot: Snapshot, home: str, subpath: str) -> list[str]:
    """The files that a package names for a subpath, under any condition."""
    return package_at(snapshot, home).published(subpath, _ENTRY_FIELDS)


def typed_source(snapshot: Snapshot, home: str, specifier: str) -> str | None:
    """The entry of a package that publishes its TypeScript source."""
    paths = (disk.resolved(home, item) for item in _published(snapshot, home, split_package(specifier)[1]))
    sources = (path for path in paths if path.endswith((".ts", ".tsx")) and not _DECLARATION.search(path))
    return next((path for path in sources if disk.is_file(snapshot, path)), None)


def has_built_types(snapshot: Snapshot, home: str, specifier: str, script: str) -> bool:
    beside = (script.rpartition(".")[0] + extension for extension in (".d.ts", ".d.mts", ".d.cts"))
    named = _published(snapshot, home, split_package(specifier)[1])
    return any(map(_DECLARATION.search, named)) or any(disk.is_file(snapshot, path) for path in beside)


def _source_patterns(built: str) -> Iterator[str]:
    """Where the source of a published file may be, with no extension."""
    stem = _EXTENSIONS.sub("", filepath.normpath(built))
    folders = _BUILT_FOLDERS.match(stem)
    if folders:
        yield from (f"{source}{stem[folders.end() :]}" for source in ("src/", "src/lib/", "source/", ""))
    if not folders or stem.startswith("lib/"):
        yield stem


def _angular_entries(snapshot: Snapshot, folder: str) -> list[str]:
    """An Angular library names its entry's source, and leaves `exports` to its build."""
    if not disk.is_file(snapshot, f"{folder}/ng-package.json"):
        return []
    entry = json_members(disk.json_object(snapshot, f"{folder}/ng-package.json").get("lib")).get("entryFile")
    return [f"{folder}/{entry if isinstance(entry, str) else 'src/public_api.ts'}"]


@query
def entry_source(snapshot: Snapshot, home: str, subpath: str) -> str | None:
    """The source file from which one of a package's entries is built."""
    stems = [stem for built in _published(snapshot, home, subpath) for stem in _source_patterns(built)]
    # A bundle is often named after the package, and built from the index.
    stems += ["src/index"] if stems and subpath == "." else []
    stems += _angular_entries(snapshot, disk.resolved(home, subpath))
    sources = (resolve_file(snapshot, disk.resolved(home, stem)) for stem in stems)
    return next((path for path in sources if path and path.endswith(SCRIPT_EXTENSIONS)), None)


def public_entries(snapshot: Snapshot, home: str, path: str) -> Iterator[tuple[str, str]]:
    """Each specifier of a package through which `path` might be reached, with the source file behind it."""
    package = package_at(snapshot, home)
    if package.name is None:
        return
    folders = takewhile(lambda folder: folder.startswith(f"{home}/"), disk.ancestors(os.path.dirname(path)))
    secondary = [f".{folder.removeprefix(home)}" for folder in folders if _angular_entries(snapshot, folder)]
    fixed = [subpath for subpath in package.exports or ["."] if "*" not in subpath]
    for subpath in (*secondary, *sorted(fixed, key=lambda key: key != ".")):
        if source := entry_source(snapshot, home, subpath) or _unbuilt(snapshot, home, subpath, path):
            yield package.name + subpath[1:], source
    for file in filter(None, (resolve_file(snapshot, filepath.join(os.path.dirname(path), "index")), path)):
        yield from ((package.name + subpath[1:], file) for subpath in _starred_subpaths(package, file))


def _starred_subpaths(package: PackageJson, file: str) -> Iterator[str]:
    """The subpaths by which the patterns in `exports` lead to what is built from a file."""
    for subpath, targets in package.exports.items():
        for built in targets if "*" in subpath else ():
            if star := _star_for(built.path, filepath.relpath(file, package.folder)):
                yield subpath.replace("*", star)


def _unbuilt(snapshot: Snapshot, home: str, subpath: str, path: str) -> str | None:
    """An entry that is published beside the very file, as a Svelte library's components are."""
    entries = (disk.resolved(home, item) for item in _published(snapshot, home, subpath) if item.endswith("js"))
    return next((entry for entry in entries if path.startswith(f"{os.path.dirname(entry)}/")), None)


def _star_for(built: str, file: str) -> str | None:
    """What the `*` of a published pattern must be to mean a source file."""
    # A pattern that ends in the star adds no extension, so the importer has to write it.
    own = file if built.endswith("*") else _EXTENSIONS.sub("", file)
    for pattern in [filepath.normpath(built)] if built.endswith("*") else _source_patterns(built):
        prefix, _, suffix = pattern.partition("*")
        if own.startswith(prefix) and own.endswith(suffix):
            return own[len(prefix) : len(own) - len(suffix)]
    return None
