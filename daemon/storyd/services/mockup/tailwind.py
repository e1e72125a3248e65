"""Has a running Tailwind look for classes in a spec that is newer than its last scan."""

import contextlib
import os

from storyd.services.stories.graph import module_graph
from storyd.workspace import disk
from storyd.workspace.caller import Caller
from storyd.workspace.packages import package_folder
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.workspace import Workspace


def _style_sheets(snapshot: Snapshot) -> list[str]:
    if package_folder(snapshot, snapshot.root, "tailwindcss") is None:
        return []
    sheets = (path for path in module_graph(snapshot).targets if path.endswith(("css", ".sass", ".less")))
    return [path for path in sheets if b"tailwind" in disk.bytes_or_empty(snapshot, path)]


def prompt_rescan(workspace: Workspace, caller: Caller) -> None:
    """A bundler watches only the files that the last scan found, and scans again when a style sheet is touched."""
    for path in workspace.read(_style_sheets, caller):
        with contextlib.suppress(OSError):
            # The least that Tailwind notices.
            modified = os.stat(path).st_mtime_ns + 1_000_000
            os.utime(path, ns=(modified, modified))
