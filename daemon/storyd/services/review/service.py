"""The review service. It owns all review data, which it keeps in the user's state folder."""

import contextlib
import secrets
import threading
import time
from collections.abc import Callable

from attrs import evolve, frozen

from storyd.analysis.spec.issues import quote
from storyd.analysis.suggest import closest, did_you_mean
from storyd.services.index.service import story_index
from storyd.services.messages import check_message, timestamp
from storyd.services.review.model import Comment, Feedback, OpenReviews, PastReview, Review, ReviewInput
from storyd.services.review.staleness import GRACE_SECONDS, CodeNow
from storyd.services.review.store import ReviewStore, last_ended_first
from storyd.services.review.succession import Change, after_accepting, after_creating, after_dismissing
from storyd.services.review.views import ReviewsView, reviews_view
from storyd.services.service import Service
from storyd.services.stories.baseline import forget_baselines
from storyd.workspace.branches import checkout_count, current_branch
from storyd.workspace.caller import Caller
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.state import ProjectState, locked
from storyd.workspace.workspace import Workspace
from storyd_shared.errors import StorydError

_MOST_NAMED = 20
# A baseline holds source code, so only this many past reviews keep theirs. An older one's approvals do not carry over.
_PAST_WITH_BASELINES = 20

_Command = Callable[[CodeNow, OpenReviews, list[PastReview]], Change]


@frozen
class _Prepared:
    """A command's result, and its answer. `old` is None if the stored file is damaged."""

    old: OpenReviews | None
    change: Change
    past: list[PastReview]
    view: ReviewsView


class ReviewService(Service):
    """Each command gives the reviews as they are after it. Commands write, so call them outside a `read`."""

    id = "review"

    def __init__(self, workspace: Workspace, clock: Callable[[], float] = time.time) -> None:
        super().__init__(workspace)
        self._clock = clock
        self._timers: list[threading.Timer] = []

    def view(self, snapshot: Snapshot) -> ReviewsView:
        store = self._store()
        return reviews_view(self._code(snapshot, store), store.open(snapshot), store.past(snapshot))

    def show(self, caller: Caller) -> ReviewsView:
        self.settle(caller)
        return self.workspace.read(self.view, caller)

    def create(self, content: ReviewInput, caller: Caller) -> ReviewsView:
        """Makes a review, which is `pending` in the answer if it has to wait until a person accepts it."""
        id = secrets.token_hex(6)

        def command(code: CodeNow, reviews: OpenReviews, past: list[PastReview]) -> Change:
            snapshot = code.snapshot
            _require_stories(snapshot, content.story_ids)
            new = Review(id, content, code.now, branch=current_branch(snapshot), checkouts=checkout_count(snapshot))
            return after_creating(code, reviews, past, evolve(new, baseline=code.saved(new)))

        view = self._run(command, caller, replaces_damage=True)
        timer = threading.Timer(GRACE_SECONDS, self.settle, [Caller(trusted=caller.trusted)])
        timer.daemon = True
        timer.start()
        self._timers = [timer, *(earlier for earlier in self._timers if earlier.is_alive())]
        return view

    def accept(self, caller: Caller, id: str | None = None) -> ReviewsView:
        def command(code: CodeNow, reviews: OpenReviews, past: list[PastReview]) -> Change:
            return after_accepting(code, reviews, past, _the_one(reviews.pending, id, "waiting"))

        return self._run(command, caller)

    def dismiss(self, caller: Caller) -> ReviewsView:
        return self._run(lambda code, reviews, past: after_dismissing(code, reviews), caller, replaces_damage=True)

    def give_feedback(
        self, story_id: str, caller: Caller, *, id: str | None, approved: bool | None, comment: str | None
    ) -> ReviewsView:
        def command(code: CodeNow, reviews: OpenReviews, past: list[PastReview]) -> Change:
            review = _the_one(reviews.current, id, "on show")
            if story_id not in review.story_ids:
                raise StorydError("story-unknown", f"The review has no story {quote(story_id)}.")
            if approved and story_id not in story_index(code.snapshot).entries:
                raise StorydError("story-unknown", f"The story {quote(story_id)} is gone, so it cannot be approved.")
            feedback = review.feedback.get(story_id, Feedback())
            if approved is not None:
                feedback = Feedback(code.saved(review) if approved else None, comments=feedback.comments)
            if comment is not None:
                feedback = evolve(feedback, comments=[*feedback.comments, Comment(comment, timestamp(code.now))])
            return Change(evolve(reviews, current=evolve(review, feedback=review.feedback | {story_id: feedback})))

        check_message(comment, "comment")
        return self._run(command, caller)

    def settle(self, caller: Caller) -> None:
        """Takes the edits of a review's first seconds as part of what is under review."""

        def is_needed(snapshot: Snapshot) -> bool:
            store = self._store()
            return any(map(self._code(snapshot, store).needs_settling, store.open(snapshot).both))

        def command(code: CodeNow, reviews: OpenReviews, past: list[PastReview]) -> Change:
            current = code.settled(reviews.current) if reviews.current else None
            pending = code.settled(reviews.pending) if reviews.pending else None
            return Change(OpenReviews(1, current, pending))

        # Without it, the files' own times still tell.
        with contextlib.suppress(StorydError):
            if self.workspace.read(is_needed, caller):
                self._run(command, caller)

    def state(self, snapshot: Snapshot) -> object:
        try:
            return self.view(snapshot)
        except StorydError as error:
            return error.as_json()

    def close(self) -> None:
        for timer in self._timers:
            timer.cancel()

    def _code(self, snapshot: Snapshot, store: ReviewStore) -> CodeNow:
        return CodeNow(snapshot, store.baselines, self._clock())

    def _store(self) -> ReviewStore:
        try:
            state = ProjectState(self.workspace.root)
            return ReviewStore(state.storybook_file(self.workspace.config_dir_override, folder="review-v1"))
        except OSError as error:
            raise _write_failed(error) from None

    def _run(self, command: _Command, caller: Caller, *, replaces_damage: bool = False) -> ReviewsView:
        """Makes the answer before it saves, so that nothing can fail once the change is on disk."""
        store = self._store()

        def prepare(snapshot: Snapshot) -> _Prepared:
            old = store.open_unless_damaged(snapshot) if replaces_damage else store.open(snapshot)
            code, past = self._code(snapshot, store), store.past(snapshot)
            change = command(code, old or OpenReviews(1), past)
            past = last_ended_first([*change.ended, *past])
            return _Prepared(old, change, past, reviews_view(code, change.reviews, past))

        try:
            with locked(str(store.path), caller):
                ProjectState(self.workspace.root).leave_token()
                prepared = self.workspace.read(prepare, caller)
                store.save(prepared.old, prepared.change.reviews, prepared.change.ended)
                forget_baselines(store.baselines, _baselines_in_use(prepared.change.reviews, prepared.past))
        except OSError as error:
            raise _write_failed(error) from None
        return prepared.view


def _baselines_in_use(reviews: OpenReviews, past: list[PastReview]) -> set[str]:
    with_approvals = [*reviews.both, *(item.review for item in past[:_PAST_WITH_BASELINES])]
    ids = [review.baseline for review in reviews.both]
    ids += [feedback.approved_baseline for review in with_approvals for feedback in review.feedback.values()]
    return set(filter(None, ids))


def _require_stories(snapshot: Snapshot, ids: list[str]) -> None:
    stories = dict.fromkeys(entry.id for entry in story_index(snapshot).entries.values() if entry.type == "story")
    unknown = [id for id in ids if id not in stories]
    if not unknown:
        return
    lines = [f"- {quote(id)}{did_you_mean(closest(id, stories))}" for id in unknown[:_MOST_NAMED]]
    if len(unknown) > _MOST_NAMED:
        lines.append(f"- and {len(unknown) - _MOST_NAMED} more")
    raise StorydError("story-unknown", "\n".join(["The review was not made. These are no story ids:", *lines]))


def _the_one(review: Review | None, id: str | None, place: str) -> Review:
    if review is None or id not in (None, review.id):
        raise StorydError("review-unknown", f"That review is no longer {place}. Look at the one that is.")
    return review


def _write_failed(error: OSError) -> StorydError:
    return StorydError("write-failed", f"{error.filename or 'The review'} cannot be written: {error.strerror}.")
