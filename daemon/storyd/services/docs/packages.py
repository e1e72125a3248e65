"""The project's own packages: which source stands behind each of their published entries."""

import os
import re
from collections.abc import Iterator
from itertools import takewhile

from storyd.analysis.js.module import SCRIPT_EXTENSIONS
from storyd.workspace import disk
from storyd.workspace.resolve import (
    export_targets,
    is_installed,
    is_relative,
    match_pattern,
    package_folder,
    resolve_file,
    split_package,
    subpath_exports,
)
from storyd.workspace.snapshot import Snapshot, query

_BUILT_FOLDERS = re.compile(r"(?:(?:dist|build|lib|out|es|esm|cjs|umd|types|module)(?:-\w+)?/)+")
_EXTENSIONS = re.compile(r"(?:\.(?:d|esm?|cjs|umd|module|modern|min))*\.[cm]?[jt]sx?$")
_DECLARATION = re.compile(r"\.d\.[cm]?ts$")
_ENTRY_FIELDS = ("source", "types", "typings", "svelte", "module", "main")


def linked_package(snapshot: Snapshot, importer: str, specifier: str) -> str | None:
    """The folder of the workspace package that an import names."""
    if is_relative(specifier):
        return None
    home = package_folder(snapshot, os.path.dirname(importer), split_package(specifier)[0])
    return None if home is None or is_installed(home) else home


def _published(snapshot: Snapshot, home: str, subpath: str) -> list[str]:
    """The files that a package names for a subpath, under any condition."""
    manifest = disk.json_object(snapshot, f"{home}/package.json")
    if exports := subpath_exports(manifest):
        target, star = match_pattern(exports, subpath)
        return [item.replace("*", star) for item in export_targets(target, None)]
    return list(export_targets([manifest.get(key) for key in _ENTRY_FIELDS])) if subpath == "." else [subpath]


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
    stem = _EXTENSIONS.sub("", os.path.normpath(built))
    folders = _BUILT_FOLDERS.match(stem)
    if folders:
        yield from (f"{source}{stem[folders.end() :]}" for source in ("src/", "src/lib/", "source/", ""))
    if not folders or stem.startswith("lib/"):
        yield stem


def _angular_entries(snapshot: Snapshot, folder: str) -> list[str]:
    """An Angular library names its entry's source, and leaves `exports` to its build."""
    if not disk.is_file(snapshot, f"{folder}/ng-package.json"):
        return []
    library = disk.json_object(snapshot, f"{folder}/ng-package.json").get("lib")
    entry = library.get("entryFile") if isinstance(library, dict) else None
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
    manifest = disk.json_object(snapshot, f"{home}/package.json")
    name, exports = manifest.get("name"), subpath_exports(manifest)
    if not isinstance(name, str):
        return
    folders = takewhile(lambda folder: folder.startswith(f"{home}/"), disk.ancestors(os.path.dirname(path)))
    secondary = [f".{folder.removeprefix(home)}" for folder in folders if _angular_entries(snapshot, folder)]
    for subpath in (*secondary, *sorted(exports or ["."], key=lambda key: key != ".")):
        source = "*" not in subpath and (
            entry_source(snapshot, home, subpath) or _unbuilt(snapshot, home, subpath, path)
        )
        if source:
            yield name + subpath[1:], source
    for file in filter(None, (resolve_file(snapshot, os.path.join(os.path.dirname(path), "index")), path)):
        for subpath, value in exports.items():
            for built in export_targets(value, None) if "*" in subpath else ():
                if star := _star_for(built, os.path.relpath(file, home)):
                    yield name + subpath[1:].replace("*", star), file


def _unbuilt(snapshot: Snapshot, home: str, subpath: str, path: str) -> str | None:
    """An entry that is published beside the very file, as a Svelte library's components are."""
    entries = (disk.resolved(home, item) for item in _published(snapshot, home, subpath) if item.endswith("js"))
    return next((entry for entry in entries if path.startswith(f"{os.path.dirname(entry)}/")), None)


def _star_for(built: str, file: str) -> str | None:
    """What the `*` of a published pattern must be to mean a source file."""
    # A pattern that ends in the star adds no extension, so the importer has to write it.
    own = file if built.endswith("*") else _EXTENSIONS.sub("", file)
    for pattern in [os.path.normpath(built)] if built.endswith("*") else _source_patterns(built):
        prefix, _, suffix = pattern.partition("*")
        if own.startswith(prefix) and own.endswith(suffix):
            return own[len(prefix) : len(own) - len(suffix)]
    return None
