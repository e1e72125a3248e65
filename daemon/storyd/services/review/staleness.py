"""Which files reach a review's stories, and which of them have changed since."""

import os
import time
from collections.abc import Iterable

from storyd.services.review.model import Review
from storyd.services.stories.graph import config_closure, entries_by_file, module_graph
from storyd.workspace import disk
from storyd.workspace.settings import config_dir
from storyd.workspace.snapshot import Snapshot

# An agent's last edits, and a formatter's, tend to land just after it has made the review.
GRACE_SECONDS = 10


def reaching_files(snapshot: Snapshot, story_ids: Iterable[str]) -> dict[str, str | None]:
    wanted, graph, folder = set(story_ids), module_graph(snapshot), config_dir(snapshot)
    pending = [path for path, entries in entries_by_file(snapshot).items() if any(e.id in wanted for e in entries)]
    found = {*pending, *config_closure(snapshot)}
    found |= {f"{folder}/{name}" for name in disk.listing(snapshot, folder).files if name.endswith(".html")}
    while pending:
        unseen = {path for targets in graph.targets[pending.pop()].values() for path in targets.files} - found
        found |= unseen
        pending += unseen
    return {os.path.relpath(path, snapshot.root): disk.digest(snapshot, path) for path in sorted(found)}


def changed_files(snapshot: Snapshot, review: Review) -> list[str]:
    """A file that has come to reach the stories since did so through a change to one that already did."""
    return [
        path
        for path, digest in review.digests.items()
        if disk.digest(snapshot, disk.resolved(snapshot.root, path)) != digest
    ]


def is_in_grace(snapshot: Snapshot, review: Review, path: str, now: float) -> bool:
    """Goes by the file's own time, so that it holds for a change which nobody was there to see."""
    for nearest in disk.ancestors(disk.resolved(snapshot.root, path)):
        try:
            status = os.stat(nearest)
        except OSError:
            continue
        age = max(0.0, time.time() - max(status.st_mtime, status.st_ctime))
        return now - age <= review.created + GRACE_SECONDS
    return False
