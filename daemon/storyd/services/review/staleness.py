"""Which files reach a review's stories, and which of them have changed since."""

import os
import re
import time
from collections.abc import Iterable

from storyd.analysis.spec.document import digest_of
from storyd.services.review.model import Review
from storyd.services.stories.graph import config_closure, entries_by_file, module_graph
from storyd.workspace import disk
from storyd.workspace.bundler import bundler_settings
from storyd.workspace.settings import config_dir
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.walk import walk

# An agent's last edits, and a formatter's, tend to land just after it has made the review.
GRACE_SECONDS = 10

_FILE_NAME = re.compile(r"""[/"'`(]([\w @.-]{1,200}\.\w{2,5})(?=[?#"'`)])""")


def reaching_files(snapshot: Snapshot, story_ids: Iterable[str]) -> dict[str, str | None]:
    wanted, graph, folder = set(story_ids), module_graph(snapshot), config_dir(snapshot)
    story_files = [path for path, entries in entries_by_file(snapshot).items() if any(e.id in wanted for e in entries)]
    found = {*graph.closure(story_files), *config_closure(snapshot)}
    found |= {f"{folder}/{name}" for name in disk.listing(snapshot, folder).files if name.endswith(".html")}
    found |= _static_files(snapshot, found)
    return {os.path.relpath(path, snapshot.root): disk.digest(snapshot, path) for path in sorted(found)}


def _static_files(snapshot: Snapshot, sources: set[str]) -> set[str]:
    """Those that are served as they are, and whose name some source mentions."""
    tops = bundler_settings(snapshot).static_folders
    listed = [
        (name, f"{folder}/{name}")
        for top in tops
        for folder, listing in walk(snapshot, top, lambda path: True)
        for name in listing.files
    ]
    mentioned = {name for path in sources if listed for name in _file_names_in(snapshot, path)}
    return {path for name, path in listed if name in mentioned}


@query
def _file_names_in(snapshot: Snapshot, path: str) -> frozenset[str]:
    return frozenset(_FILE_NAME.findall(disk.text_or_empty(snapshot, path)))


@query
def code_digest(snapshot: Snapshot, story_id: str) -> str:
    return digest_of(repr(reaching_files(snapshot, [story_id])).encode(errors="replace"))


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
