"""Spells paths as the disk does. On a Mac and on Windows, `import "./button"` finds `Button.tsx`."""

from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot, query
from storyd_shared import filepath
from storyd_shared.real_paths import folded


def spelling_key(snapshot: Snapshot, path: str) -> str:
    """Equal for two paths that this disk takes for the same, even if nothing is there."""
    return folded(path) if snapshot.workspace.takes_other_spellings else path


def listed_path(snapshot: Snapshot, path: str) -> str:
    """The path with each part as its folder lists it. Links are not followed, and installed files stay as they are."""
    if not snapshot.workspace.takes_other_spellings or "/node_modules/" in path:
        return path
    return _listed_path(snapshot, path)


def listed_name(snapshot: Snapshot, folder: str, name: str) -> str:
    """The folder's entry that `name` opens, or else `name` itself."""
    if not snapshot.workspace.takes_other_spellings:
        return name
    alike = _names_by_key(snapshot, folder).get(folded(name), ())
    if not alike or name in alike or disk.kind(snapshot, filepath.join(folder, name)) is None:
        return name
    return alike[0]


@query
def _listed_path(snapshot: Snapshot, path: str) -> str:
    # The project's root is spelt rightly already, and so is each folder above it.
    listed = filepath.shared_folder(snapshot.root, path)
    if listed in ("", path):
        return path
    for name in path[len(listed) + 1 :].split("/"):
        listed = f"{listed}/{listed_name(snapshot, listed, name)}"
    return listed


@query
def _names_by_key(snapshot: Snapshot, folder: str) -> dict[str, tuple[str, ...]]:
    found = disk.listing(snapshot, folder)
    names: dict[str, tuple[str, ...]] = {}
    for name in (*found.files, *found.folders):
        names[folded(name)] = (*names.get(folded(name), ()), name)
    return names
