"""The files that hold one Storybook's reviews: one for those that are open, and one for each that has ended."""

import time
from collections.abc import Sequence
from pathlib import Path

import orjson
from attrs import frozen

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.schema import InvalidData, as_json, structure
from storyd.services.review.model import OpenReviews, PastReview
from storyd.workspace import disk
from storyd.workspace.atomic import replace_file
from storyd.workspace.snapshot import Snapshot, query
from storyd_shared.errors import StorydError

_ROOM_FOR_ENDING = 200


@frozen
class ReviewStore:
    path: Path

    @property
    def baselines(self) -> str:
        """The folder with the saved states of the code that reviews and approvals refer to."""
        return str(self.path.with_suffix(".baselines"))

    @property
    def pictures(self) -> str:
        return self.path.with_suffix(".pictures").as_posix()

    @property
    def _past_folder(self) -> Path:
        return self.path.with_suffix(".past")

    def open_unless_damaged(self, snapshot: Snapshot) -> OpenReviews | None:
        return _open_reviews(snapshot, str(self.path))

    def open(self, snapshot: Snapshot) -> OpenReviews:
        reviews = self.open_unless_damaged(snapshot)
        if reviews is None:
            raise StorydError("review-unreadable", f"{self.path} is damaged. Making a new review sets it aside.")
        return reviews

    def past(self, snapshot: Snapshot) -> list[PastReview]:
        """Gives the reviews that have ended, the last to end first. A damaged file is passed over, and stays."""
        folder = str(self._past_folder)
        # A process that is killed between its two writes leaves a review in both places.
        still_open = {review.id for review in (self.open_unless_damaged(snapshot) or OpenReviews(1)).both}
        names = (name for name in disk.listing(snapshot, folder).files if name.endswith(".json"))
        found = (_past_review(snapshot, f"{folder}/{name}") for name in names)
        return last_ended_first([past for past in found if past is not None and past.review.id not in still_open])

    def save(self, old: OpenReviews | None, new: OpenReviews, ended: Sequence[PastReview]) -> None:
        """Replaces `old`, which is None for a damaged file. The caller holds the lock. Raises an OSError."""
        content = _encoded(new)
        for past in ended:
            self._past_folder.mkdir(mode=0o700, exist_ok=True)
            past_path = self._past_folder / f"{past.review.id}.json"
            replace_file(str(past_path), _encoded(past), past_path.with_suffix(".staged"))
        if old is None:
            self.path.replace(self.path.with_suffix(f".damaged-{time.time_ns()}"))
        if new != old:
            replace_file(str(self.path), content, self.path.with_suffix(".staged"))


def last_ended_first(reviews: list[PastReview]) -> list[PastReview]:
    return sorted(reviews, key=lambda past: (past.ended, past.review.created), reverse=True)


def _encoded(record: OpenReviews | PastReview) -> bytes:
    try:
        content = orjson.dumps(as_json(record))
    except orjson.JSONEncodeError:
        raise StorydError("input-invalid", "The text holds half of a surrogate pair.") from None
    # A review that has ended has a few more fields, and must still be small enough to read.
    if isinstance(record, OpenReviews) and len(content) > disk.MAX_FILE_BYTES - _ROOM_FOR_ENDING:
        raise StorydError("limit-exceeded", "The review would pass the limit of 8 MiB.")
    return content


@query
def _open_reviews(snapshot: Snapshot, path: str) -> OpenReviews | None:
    try:
        content = disk.read_bytes(snapshot, path)
        return OpenReviews(1) if content is None else structure(orjson.loads(content), OpenReviews)
    except (SourceError, ValueError, InvalidData):
        return None


@query
def _past_review(snapshot: Snapshot, path: str) -> PastReview | None:
    try:
        return structure(orjson.loads(disk.bytes_or_empty(snapshot, path)), PastReview)
    except (ValueError, InvalidData):
        return None
