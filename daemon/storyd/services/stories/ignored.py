"""Inputs that git ignores, such as `.env.local` or a package's build. The daemon remembers them in git's place."""

import os
import threading
from weakref import WeakKeyDictionary

from attrs import Factory, define, evolve, frozen

from storyd.analysis.graph.files import READABLE_EXTENSIONS
from storyd.services.stories.edits import Edit, edit_of
from storyd.services.stories.graph import graph_with
from storyd.services.stories.inputs import BuildInputs, InputKind
from storyd.workspace import disk, git
from storyd.workspace.snapshot import Readable, Snapshot, query


@frozen
class _Sighting:
    """A file as it was when it was first seen, or at the last commit after that.

    The digest is None if there was no such file, and empty if the file had changed before anyone looked.
    """

    head: str | None
    digest: str | None
    content: bytes | None = None
    # True for an input of the build that changed after the last commit, but before the daemon started.
    is_unvouched: bool = False


@define(eq=False)
class IgnoredInputs:
    files: list[str] = Factory(list)
    edits: dict[str, Edit] = Factory(dict)
    unvouched: list[str] = Factory(list)


_sightings: WeakKeyDictionary[Readable, dict[str, _Sighting]] = WeakKeyDictionary()
_lock = threading.Lock()


@query
def ignored_inputs(snapshot: Snapshot, other_files: tuple[str, ...]) -> IgnoredInputs:
    """Lists the ignored files that stories or the build depend on. An edit to one counts until the next commit."""
    status = git.work_tree_status(snapshot)
    with _lock:
        has_looked_before = snapshot.workspace in _sightings
        sightings = _sightings.setdefault(snapshot.workspace, {})
    if not sightings and all(os.path.basename(path) == "node_modules" for path in status.ignored):
        return IgnoredInputs()
    inputs = BuildInputs(snapshot)
    read_by_tools = inputs.known_files()
    imported = graph_with(snapshot, other_files).targets
    found = IgnoredInputs(sorted(filter(status.ignores, {*imported, *read_by_tools, *inputs.files_in_named_folders()})))
    deleted = [path for path in list(sightings) if not disk.is_file(snapshot, path)]
    for path in (*found.files, *deleted):
        is_setting = read_by_tools.get(path) in (InputKind.DATA, InputKind.TEXT)
        sighting = _updated(snapshot, path, sightings.get(path), is_setting=is_setting)
        if has_looked_before and path not in sightings and sighting.digest == "":
            # It was no input at the last look, so to delete it again undoes the change.
            sighting = evolve(sighting, digest=None)
        sightings[path] = sighting
        if edit := _edit_after(snapshot, path, sighting):
            found.edits[path] = edit
        elif sighting.is_unvouched:
            found.unvouched.append(path)
    return found


def _updated(snapshot: Snapshot, path: str, earlier: _Sighting | None, *, is_setting: bool) -> _Sighting:
    head = git.head_commit(snapshot)
    if earlier is not None and earlier.head == head:
        return earlier
    changed_at = _changed_at_ns(path)
    is_older_than_head = changed_at < git.head_moved_at_ns(snapshot)
    if earlier is not None and not is_older_than_head:
        return evolve(earlier, head=head)
    if not is_older_than_head and changed_at > snapshot.workspace.started_at_ns:
        return _Sighting(head, "")
    content = disk.bytes_or_empty(snapshot, path) if path.endswith(READABLE_EXTENSIONS) else None
    return _Sighting(head, disk.digest(snapshot, path), content, is_unvouched=is_setting and not is_older_than_head)


def _edit_after(snapshot: Snapshot, path: str, sighting: _Sighting) -> Edit | None:
    if disk.digest(snapshot, path) == sighting.digest:
        return None
    if sighting.digest is None:
        return edit_of(snapshot, path, None)
    return edit_of(snapshot, path, git.OldFile(sighting.content, is_link=False))


def _changed_at_ns(path: str) -> int:
    """Gives the time of the file's last write. For a deleted file, that of its nearest folder must do."""
    for nearest in disk.ancestors(path):
        try:
            return os.stat(nearest).st_mtime_ns
        except OSError:
            continue
    return 0
