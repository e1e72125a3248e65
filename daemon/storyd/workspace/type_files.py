"""Which file declares the types of an import, as the compiler would choose it."""

import os
import re
from collections.abc import Iterator

from storyd.analysis.single_file import EXTENSIONS as SINGLE_FILES
from storyd.analysis.specifiers import is_relative, split_package
from storyd.workspace import disk
from storyd.workspace.packages import installed_folders, is_installed, package_at, package_folder
from storyd.workspace.snapshot import Snapshot

_TYPED = re.compile(r"\.[cm]?tsx?$")
_SCRIPT = re.compile(r"\.([cm]?)jsx?$")
_ENTRY_FIELDS = ("types", "typings", "svelte", "module", "main")
_ENDINGS = (".d.ts", ".d.d.ts", "/index.d.ts", ".ts", ".tsx", "/index.ts", "/index.tsx", ".d.mts")


def types_of_import(snapshot: Snapshot, importer: str, specifier: str) -> str | None:
    """Finds the declaration file, or the TypeScript source, that an import in a package names."""
    folder = os.path.dirname(importer)
    if is_relative(specifier):
        return _types_at(snapshot, disk.resolved(folder, specifier))
    name, subpath = split_package(specifier)
    home = package_folder(snapshot, folder, name)
    if home is not None and (found := types_of_entry(snapshot, home, subpath)):
        return found
    separate = next(installed_folders(snapshot, folder, "@types/" + name.removeprefix("@").replace("/", "__")), None)
    return types_of_entry(snapshot, separate, subpath) if separate else None


def types_of_entry(snapshot: Snapshot, home: str, subpath: str) -> str | None:
    """Finds the types of one of a package's entries."""
    package = package_at(snapshot, home)
    named = package.published(subpath, _ENTRY_FIELDS)
    if subpath == ".":
        named = [*named, *package.entries("types", "typings"), "index"] if named or not package.exports else []
    elif not package.exports:
        # Before `exports`, an entry was a folder with a package.json of its own.
        inner = package_at(snapshot, disk.resolved(home, subpath)).entries(*_ENTRY_FIELDS)
        named = [*(f"{subpath}/{entry}" for entry in inner), *named]
    paths = (disk.resolved(home, item) for item in sorted(named, key=_preference))
    return next(filter(None, (_types_at(snapshot, path) for path in paths)), None)


def _preference(written: str) -> tuple[bool, bool]:
    return not _TYPED.search(written), written.endswith((".cts", ".cjs"))


def _types_at(snapshot: Snapshot, path: str) -> str | None:
    return next((item for item in _candidates(path) if _exists(snapshot, item)), None)


def _exists(snapshot: Snapshot, path: str) -> bool:
    # The file is about to be read, and a package's files are checked one by one, so one reading serves for both.
    return disk.has_content(snapshot, path) if is_installed(path) else disk.is_file(snapshot, path)


def _candidates(path: str) -> Iterator[str]:
    if script := _SCRIPT.search(path):
        stem, kind = path[: script.start()], script[1]
        yield from (stem + ending for ending in (f".d.{kind}ts", ".d.ts", ".d.d.ts", f".{kind}ts", ".tsx"))
    elif _TYPED.search(path):
        yield path
        yield _TYPED.sub(".d.ts", path)
    elif path.endswith(SINGLE_FILES):
        yield from (f"{path}.d.ts", path)
    else:
        yield from (path + ending for ending in _ENDINGS)
