"""Which commit a review shows as "before"."""

import contextlib

from storyd.services.review.model import Review
from storyd.workspace import disk, git
from storyd.workspace.snapshot import Snapshot
from storyd_shared.errors import StorydError

# Where work that is already committed is likely to have started.
_LIKELY_STARTS = ("origin/HEAD", "main", "master", "HEAD~1")


def commit_for(snapshot: Snapshot, new: Review, earlier: Review | None) -> str | None:
    """Chooses it for a new review, which updates `earlier`. Gives None where there is no commit."""
    if new.content.since is not None:
        return git.base_commit(snapshot, new.content.since)
    # The agent may have committed between two rounds, which must not hide the change.
    if earlier and earlier.commit and (earlier.branch, earlier.checkouts) == (new.branch, new.checkouts):
        return earlier.commit
    head = _head(snapshot)
    if head is None or not _is_committed(snapshot, new.content.changed_files):
        return head
    for start in _LIKELY_STARTS:
        with contextlib.suppress(StorydError):
            if (base := git.base_commit(snapshot, start)) != head:
                return base
    return head


def commit_of(snapshot: Snapshot, review: Review) -> str | None:
    return review.commit or _head(snapshot)


def _head(snapshot: Snapshot) -> str | None:
    try:
        return git.head_commit(snapshot)
    except StorydError:
        return None


def _is_committed(snapshot: Snapshot, changed_files: list[str]) -> bool:
    paths = [disk.resolved(snapshot.root, path) for path in changed_files]
    if not paths or not all(disk.is_file(snapshot, path) for path in paths):
        return False
    try:
        return git.work_tree_status(snapshot).changed.isdisjoint(paths)
    except StorydError:
        return False
