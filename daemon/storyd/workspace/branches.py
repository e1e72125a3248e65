"""The branch that is checked out, and the versions of a file that git keeps on any branch."""

import hashlib

from storyd.workspace import disk
from storyd.workspace.git import repository, run_git, track_head
from storyd.workspace.snapshot import Snapshot, query
from storyd_shared import filepath
from storyd_shared.errors import StorydError

_BRANCH_PREFIX = "refs/heads/"
# What HEAD names in a repository that keeps its refs in tables.
_REFTABLE_HEAD = "ref: refs/heads/.invalid"
_SHORT_COMMIT = 12


@query
def current_branch(snapshot: Snapshot) -> str | None:
    """Gives the branch's name, the commit if HEAD is detached, or None outside a repository."""
    try:
        git_dir = repository(snapshot).git_dir
    except StorydError:
        return None
    # A rebase detaches HEAD, but the work is still that of its branch.
    for file in ("rebase-merge/head-name", "rebase-apply/head-name"):
        rebased = disk.text_or_empty(snapshot, f"{git_dir}/{file}").strip()
        if rebased.startswith(_BRANCH_PREFIX):
            return rebased.removeprefix(_BRANCH_PREFIX)
    head = disk.text_or_empty(snapshot, f"{git_dir}/HEAD").strip()
    if head == _REFTABLE_HEAD:
        with snapshot.foreign_read():
            track_head(snapshot)
            return run_git(snapshot, "branch", "--show-current").decode(errors="replace").strip() or "HEAD"
    if head.startswith("ref:"):
        return head.removeprefix("ref:").strip().removeprefix(_BRANCH_PREFIX)
    return head[:_SHORT_COMMIT]


@query
def committed_objects(snapshot: Snapshot, path: str) -> frozenset[str]:
    """Gives object ids that include each committed version of a file. Stashed and staged ones do not count."""
    try:
        top = repository(snapshot).top
    except StorydError:
        return frozenset()
    relative = filepath.relpath(path, top)
    if relative.startswith("../"):
        return frozenset()
    starts = ("--branches", "--remotes", "--tags", "--ignore-missing", "HEAD")
    flags = ("--objects", "--no-object-names", "--full-history", "--missing=allow-any")
    with snapshot.foreign_read():
        track_head(snapshot)
        return frozenset(run_git(snapshot, "rev-list", *flags, *starts, "--", relative).decode().split())


def object_ids(content: bytes) -> frozenset[str]:
    """Gives each id under which git may keep this text: with either hash, and with or without carriage returns."""
    blobs = (b"blob %d\0%s" % (len(text), text) for text in {content, content.replace(b"\r\n", b"\n")})
    return frozenset(hashlib.new(name, blob).hexdigest() for blob in blobs for name in ("sha1", "sha256"))


@query
def checkout_count(snapshot: Snapshot) -> int:
    """Counts the times that git has replaced the work tree's files, as a switch, reset, stash or pull does."""
    try:
        reflog = disk.text_or_empty(snapshot, f"{repository(snapshot).git_dir}/logs/HEAD")
    except StorydError:
        return 0
    return sum("\tcommit" not in entry for entry in reflog.splitlines())
