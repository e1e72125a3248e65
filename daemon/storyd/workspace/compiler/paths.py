"""How answers name the files that the compiler read."""

from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.spelling import listed_path


def package_path(snapshot: Snapshot, path: str) -> str:
    """Gives a path from the project root, or from the innermost `node_modules` for an installed file."""
    _, installed, inside = path.rpartition("/node_modules/")
    return f"node_modules/{inside}" if installed else shown_path(snapshot, listed_path(snapshot, path))
