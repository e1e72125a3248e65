"""Reviews in the first stored form, which has a digest of each file in place of a baseline."""

import os

from storyd.analysis.spec.document import digest_of
from storyd.services.review.model import Review
from storyd.services.stories.graph import config_closure, entries_by_file, module_graph
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot
from storyd_shared import filepath


def changed_files(snapshot: Snapshot, review: Review) -> list[str]:
    return [path for path, digest in review.digests.items() if _digest_now(snapshot, path) != digest]


def code_is_as_approved(snapshot: Snapshot, review: Review, story_id: str) -> bool:
    """Makes an approval's digest again. That was of the story's share of the review's files, in their order."""
    imported = _imported_files(snapshot, [story_id])
    imported_by_any = _imported_files(snapshot, review.story_ids)
    texts = [disk.text_or_empty(snapshot, disk.resolved(snapshot.root, path)) for path in imported & {*review.digests}]

    def is_of_story(path: str) -> bool:
        if path in imported_by_any and not path.endswith(".html"):
            return path in imported
        # What no story imports is the config's HTML, or a static file that counted if a source named it.
        return path.endswith(".html") or any(os.path.basename(path) in text for text in texts)

    share = {path: _digest_now(snapshot, path) for path in review.digests if is_of_story(path)}
    return digest_of(repr(share).encode(errors="replace")) == review.feedback[story_id].approved_code


def _imported_files(snapshot: Snapshot, story_ids: list[str]) -> set[str]:
    by_file = entries_by_file(snapshot).items()
    story_files = [path for path, entries in by_file if any(entry.id in story_ids for entry in entries)]
    paths = module_graph(snapshot).closure(story_files) | config_closure(snapshot)
    return {filepath.relpath(path, snapshot.root) for path in paths}


def _digest_now(snapshot: Snapshot, path: str) -> str | None:
    return disk.digest(snapshot, disk.resolved(snapshot.root, path))
