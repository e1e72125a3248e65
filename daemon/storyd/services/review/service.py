"""The review service. It owns all review data, which it keeps in one file of the user's state folder."""

import contextlib
import secrets
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import orjson
from attrs import evolve

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.schema import InvalidData, structure
from storyd.analysis.spec.annotations import MAX_TEXT
from storyd.analysis.suggest import closest, did_you_mean
from storyd.services.index.service import story_index
from storyd.services.messages import timestamp
from storyd.services.review.model import Comment, Feedback, Review, ReviewInput, Stored, as_json, story_ids
from storyd.services.review.staleness import GRACE_SECONDS, changed_files, code_digest, is_in_grace, reaching_files
from storyd.services.service import Service
from storyd.workspace import disk
from storyd.workspace.atomic import replace_file
from storyd.workspace.snapshot import Caller, Snapshot, query
from storyd.workspace.state import ProjectState, locked
from storyd.workspace.workspace import Workspace
from storyd_shared.errors import StorydError

_MOST_NAMED = 20


class UnknownStories(StorydError):
    def __init__(self, ids: list[str], known: list[str]) -> None:
        self.ids = ids
        lines = [f'- "{id}"{did_you_mean(closest(id, known))}' for id in ids[:_MOST_NAMED]]
        lines += [f"- and {len(ids) - _MOST_NAMED} more"] * (len(ids) > _MOST_NAMED)
        super().__init__("story-unknown", "\n".join(["The review was not made. These are no story ids:", *lines]))


@query
def _stored(snapshot: Snapshot, path: str) -> Stored | None:
    """None if the file is damaged."""
    try:
        content = disk.read_bytes(snapshot, path)
        return Stored(1) if content is None else structure(orjson.loads(content), Stored)
    except (SourceError, ValueError, InvalidData):
        return None


class ReviewService(Service):
    id = "review"

    def __init__(self, workspace: Workspace, clock: Callable[[], float] = time.time) -> None:
        super().__init__(workspace)
        self._clock = clock
        self._timers: list[threading.Timer] = []

    def view(self, snapshot: Snapshot) -> dict[str, Any]:
        """`{current, pending}`, as the tools and the page have it."""
        stored = self._readable(snapshot)
        return {"current": self._shown(snapshot, stored.current), "pending": self._shown(snapshot, stored.pending)}

    def show(self, caller: Caller) -> dict[str, Any]:
        self.settle(caller)
        return self.workspace.read(self.view, caller)

    def create(self, content: ReviewInput, caller: Caller) -> bool:
        """True if the review has to wait until a person accepts it."""
        id, now = secrets.token_hex(6), self._clock()

        def change(snapshot: Snapshot, stored: Stored) -> Stored:
            stories = dict.fromkeys(e.id for e in story_index(snapshot).entries.values() if e.type == "story")
            if unknown := [id for id in story_ids(content) if id not in stories]:
                raise UnknownStories(unknown, list(stories))
            review, current = Review(id, content, now, reaching_files(snapshot, story_ids(content))), stored.current
            if current is None:
                return Stored(1, review)
            if current.content != content:
                return Stored(1, current, review)
            return Stored(1, _succeeding(snapshot, current, evolve(review, id=current.id)))

        stored = self._change(change, caller, replaces_damage=True)
        timer = threading.Timer(GRACE_SECONDS, self.settle, [Caller(trusted=False)])
        timer.daemon = True
        timer.start()
        self._timers = [timer, *(earlier for earlier in self._timers if earlier.is_alive())]
        return stored.pending is not None

    def accept(self, caller: Caller, id: str | None = None) -> None:
        def change(snapshot: Snapshot, stored: Stored) -> Stored:
            return Stored(1, _succeeding(snapshot, stored.current, _the_one(stored.pending, id, "waiting")))

        self._change(change, caller)

    def dismiss(self, caller: Caller) -> None:
        self._change(lambda snapshot, stored: Stored(1), caller, replaces_damage=True)

    def give_feedback(
        self, story_id: str, caller: Caller, *, id: str | None, approved: bool | None, comment: str | None
    ) -> None:
        if comment is not None and not (comment.strip() and len(comment) <= MAX_TEXT):
            raise StorydError("input-invalid", f"A comment must have 1 to {MAX_TEXT} characters.")

        def change(snapshot: Snapshot, stored: Stored) -> Stored:
            review = _the_one(stored.current, id, "on show")
            if story_id not in review.story_ids:
                raise StorydError("story-unknown", f'The review has no story "{story_id}".')
            before = review.feedback.get(story_id, Feedback())
            comments = [] if comment is None else [Comment(comment, timestamp(self._clock()))]
            code = before.approved_code if approved is None else code_digest(snapshot, story_id) if approved else None
            after = Feedback(code, [*before.comments, *comments])
            return evolve(stored, current=evolve(review, feedback=review.feedback | {story_id: after}))

        self._change(change, caller)

    def settle(self, caller: Caller) -> None:
        """Takes the changes of a review's first seconds as part of what is under review."""

        def settled(snapshot: Snapshot, review: Review | None) -> Review | None:
            if review is None or not changed_files(snapshot, review) or self._stale_files(snapshot, review):
                return review
            return evolve(review, digests=reaching_files(snapshot, review.story_ids))

        def change(snapshot: Snapshot, stored: Stored) -> Stored:
            return Stored(1, settled(snapshot, stored.current), settled(snapshot, stored.pending))

        def is_needed(snapshot: Snapshot) -> bool:
            return change(snapshot, stored := self._readable(snapshot)) != stored

        # Without it, the files' own times still tell.
        with contextlib.suppress(StorydError):
            if self.workspace.read(is_needed, caller):
                self._change(change, caller)

    def state(self, snapshot: Snapshot) -> object:
        try:
            return self.view(snapshot)
        except StorydError as error:
            return error.as_json()

    def close(self) -> None:
        for timer in self._timers:
            timer.cancel()

    def _path(self) -> Path:
        workspace = self.workspace
        try:
            return ProjectState(workspace.root).storybook_file(workspace.config_dir_override, folder="review-v1")
        except OSError as error:
            raise _write_failed(error) from None

    def _readable(self, snapshot: Snapshot) -> Stored:
        stored = _stored(snapshot, str(self._path()))
        if stored is None:
            message = f"{self._path()} is damaged. Making a new review sets it aside."
            raise StorydError("review-unreadable", message)
        return stored

    def _change(
        self, change: Callable[[Snapshot, Stored], Stored], caller: Caller, *, replaces_damage: bool = False
    ) -> Stored:
        path = self._path()

        def prepare(snapshot: Snapshot) -> tuple[Stored | None, Stored]:
            old = _stored(snapshot, str(path)) if replaces_damage else self._readable(snapshot)
            return old, change(snapshot, old or Stored(1))

        try:
            with locked(str(path), caller):
                old, new = self.workspace.read(prepare, caller)
                content = orjson.dumps(as_json(new))
                if len(content) > disk.MAX_FILE_BYTES:
                    raise StorydError("limit-exceeded", "The review would pass the limit of 8 MiB.")
                if old is None:
                    path.replace(path.with_suffix(f".damaged-{int(time.time())}"))
                if new != old:
                    replace_file(str(path), content, path.with_suffix(".staged"))
        except OSError as error:
            raise _write_failed(error) from None
        except orjson.JSONEncodeError:
            raise StorydError("input-invalid", "The text holds half of a surrogate pair.") from None
        return new

    def _stale_files(self, snapshot: Snapshot, review: Review) -> list[str]:
        now = self._clock()
        return [path for path in changed_files(snapshot, review) if not is_in_grace(snapshot, review, path, now)]

    def _shown(self, snapshot: Snapshot, review: Review | None) -> dict[str, Any] | None:
        if review is None:
            return None
        stale_files, entries = self._stale_files(snapshot, review), story_index(snapshot).entries

        def story(id: str) -> dict[str, Any]:
            entry = entries.get(id)
            names = {"title": entry.title, "name": entry.name} if entry else {"missing": True}
            feedback = review.feedback.get(id, Feedback())
            is_approved = feedback.approved_code is not None
            outdated = is_approved and feedback.approved_code != code_digest(snapshot, id)
            verdict = {
                "approved": is_approved,
                "changedSinceApproval": outdated,
                "comments": as_json(feedback.comments),
            }
            return {"id": id, **names, **verdict}

        return {
            "id": review.id,
            **as_json(review.content),
            "createdAt": timestamp(review.created),
            "stale": bool(stale_files),
            "staleFiles": stale_files,
            "stories": list(map(story, review.story_ids)),
        }


def _succeeding(snapshot: Snapshot, old: Review | None, new: Review) -> Review:
    """A story that is in both keeps its comments, and its approval if its code is still what was approved."""
    feedback = {id: old.feedback[id] for id in new.story_ids if old and id in old.feedback}
    for id, item in feedback.items():
        if item.approved_code not in (None, code_digest(snapshot, id)):
            feedback[id] = evolve(item, approved_code=None)
    return evolve(new, feedback=feedback)


def _the_one(review: Review | None, id: str | None, place: str) -> Review:
    if review is None or id not in (None, review.id):
        raise StorydError("review-unknown", f"That review is no longer {place}. Look at the one that is.")
    return review


def _write_failed(error: OSError) -> StorydError:
    return StorydError("write-failed", f"{error.filename or 'The review'} cannot be written: {error.strerror}.")
