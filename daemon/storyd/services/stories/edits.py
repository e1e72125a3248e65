"""The files that differ from an earlier state, each in both its versions."""

import os
from functools import lru_cache

from attrs import frozen

from storyd.analysis.graph.compare import OutlineDifference, compare
from storyd.analysis.graph.files import READABLE_EXTENSIONS, read_outline
from storyd.analysis.graph.model import Outline
from storyd.services.stories.imports import drops_imports
from storyd.workspace import disk, git
from storyd.workspace.packages import is_installed
from storyd.workspace.snapshot import Snapshot, query

# A file that is being edited is compared with the same old version again and again.
_old_outline = lru_cache(maxsize=16)(read_outline)


@frozen
class Edit:
    """`before` is None for a new file, and `after` for a deleted one. Without a difference, anything may have changed.

    A replaced path is, or was, a link or a submodule: whatever is reached through it may be another file now.
    """

    path: str
    before: Outline | None
    after: Outline | None
    old_text: str = ""
    difference: OutlineDifference | None = None
    is_replaced: bool = False


@query
def edit_of(snapshot: Snapshot, path: str, old: git.OldFile | None) -> Edit | None:
    """Compares a file with its old version, which is None if it had none. Gives None if it is as it was."""
    kind = disk.kind(snapshot, path)
    folder, name = os.path.split(path)
    if name in disk.listing(snapshot, folder).links:
        return Edit(path, None, None, is_replaced=True)
    if old is None:
        if kind == "file":
            # All of a new file has changed, so it is not read. It may be one of thousands in a build.
            return Edit(path, None, Outline())
        return Edit(path, None, None, is_replaced=True) if kind == "folder" else None
    if old.is_link:
        return Edit(path, None, None, is_replaced=True)
    return _compared(snapshot, path, old.content, exists=kind == "file")


def _compared(snapshot: Snapshot, path: str, old_content: bytes | None, *, exists: bool) -> Edit | None:
    content = disk.bytes_or_empty(snapshot, path) if path.endswith(READABLE_EXTENSIONS) else b""
    if exists and old_content == content:
        return None
    drops, is_comparable = drops_imports(snapshot, path), exists and old_content is not None
    old_text = disk.decode(old_content or b"")
    before = _old_outline(path, old_text, drops_imports=drops, fingerprints=is_comparable)
    if not exists:
        return Edit(path, before, None, old_text)
    after = read_outline(path, disk.decode(content), drops_imports=drops, fingerprints=is_comparable)
    return Edit(path, before, after, old_text, compare(before, after) if is_comparable else None)


@query
def changed_paths(snapshot: Snapshot, base: str | None) -> tuple[str, ...]:
    """Lists the paths that were changed in the work tree, or by a commit after `base`."""
    head = git.head_commit(snapshot)
    paths = set(git.work_tree_status(snapshot).changed)
    if base and head and base != head:
        paths.update(git.committed_changes(snapshot, base, head))
    return tuple(sorted(path for path in paths if not is_installed(f"{path}/")))


def changes_not_checked_out(snapshot: Snapshot, since: str | None) -> list[str]:
    """Lists the changed files that a sparse checkout leaves off the disk, and that therefore cannot be traced."""
    paths = changed_paths(snapshot, git.base_commit(snapshot, since))
    return sorted(git.not_checked_out(snapshot).intersection(paths)) if paths else []


@query
def edits_since(snapshot: Snapshot, since: str | None) -> dict[str, Edit]:
    """Lists what git sees as changed anywhere in the repository, since HEAD or since it parted from `since`."""
    base = git.base_commit(snapshot, since)
    absent = set(changes_not_checked_out(snapshot, since))
    paths = tuple(path for path in changed_paths(snapshot, base) if path not in absent)
    old = git.old_files(snapshot, base, paths, READABLE_EXTENSIONS) if base and paths else {}
    edits = (edit_of(snapshot, path, old.get(path)) for path in paths)
    return {edit.path: edit for edit in edits if edit is not None}
