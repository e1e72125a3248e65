"""Which file a path means, when it may lack its extension or be a folder."""

import os
from collections.abc import Iterable

from storyd.analysis.js.module import SCRIPT_EXTENSIONS
from storyd.workspace import disk
from storyd.workspace.packages import is_installed, package_at
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.spelling import listed_name, listed_path
from storyd_shared import filepath

_WRITTEN_FOR = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}


@query
def resolve_file(snapshot: Snapshot, base: str) -> str | None:
    """The script at a path that may lack its extension, have the compiled one, or be a folder."""
    stem, extension = os.path.splitext(base)
    return (
        with_extension(snapshot, base, ("", *SCRIPT_EXTENSIONS))
        or _folder_entry(snapshot, base)
        or with_extension(snapshot, stem, _WRITTEN_FOR.get(extension, ()))
    )


def first_file(snapshot: Snapshot, bases: Iterable[str]) -> str | None:
    """The file of the first path that has one."""
    return next(filter(None, (resolve_file(snapshot, base) for base in bases)), None)


def with_extension(snapshot: Snapshot, stem: str, extensions: tuple[str, ...]) -> str | None:
    """The first file that one of the extensions makes of a path."""
    if is_installed(stem):
        # A package's folder is unwatched, so there a stat is cheaper than a listing.
        return next((stem + ending for ending in extensions if disk.is_file(snapshot, stem + ending)), None)
    folder, written = os.path.split(stem)
    folder = listed_path(snapshot, folder)
    names = disk.listing(snapshot, folder).files
    for extension in extensions:
        name = listed_name(snapshot, folder, written + extension)
        if name in names and disk.listed_kind(snapshot, folder, name) == "file":
            return filepath.join(folder, name)
    return None


def _folder_entry(snapshot: Snapshot, base: str) -> str | None:
    kind = disk.kind(snapshot, base) if is_installed(base) else disk.listed_kind(snapshot, *os.path.split(base))
    if kind != "folder":
        return None
    entries = []
    if is_installed(base) or "package.json" in disk.listing(snapshot, base).files:
        entries = package_at(snapshot, base).entries("module", "main")
    paths = (disk.resolved(base, entry) for entry in (*entries, "index"))
    return first_file(snapshot, (path for path in paths if path.startswith(f"{base}/")))


def config_file(snapshot: Snapshot, folder: str, stem: str) -> str | None:
    names = disk.listing(snapshot, folder).files
    return next((f"{folder}/{stem}{extension}" for extension in SCRIPT_EXTENSIONS if stem + extension in names), None)
