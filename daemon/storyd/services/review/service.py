"""The review service. It owns all review data, which it keeps in the user's state folder."""

import contextlib
import secrets
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from attrs import evolve, frozen

from storyd.analysis.diff.model import Comparison
from storyd.analysis.spec.issues import quote
from storyd.analysis.suggest import closest, did_you_mean
from storyd.services.index.service import story_index
from storyd.services.messages import check_message
from storyd.services.review import gallery, verdicts
from storyd.services.review.model import OpenReviews, PastReview, Review, ReviewInput
from storyd.services.review.staleness import GRACE_SECONDS, CodeNow
from storyd.services.review.store import ReviewStore, last_ended_first
from storyd.services.review.succession import Change, after_accepting, after_creating, after_declining, after_dismissing
from storyd.services.review.views import PicturesView, ReviewsView, pictures_view, reviews_view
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
# The page fills, and a closed tab stops the work, after each batch. Each batch costs a few page loads.
_FIRST_BATCH, _LATER_BATCH = 16, 48

# Draws stories as they are now, and as they were at a commit. Without that side, the answer's `commit` is empty.
Compare = Callable[[str | None, list[str], Caller], Comparison]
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

    def decline(self, caller: Caller, id: str | None = None) -> ReviewsView:
        def command(code: CodeNow, reviews: OpenReviews, past: list[PastReview]) -> Change:
            return after_declining(code, reviews, _the_one(reviews.pending, id, "waiting"))

        return self._run(command, caller)

    def dismiss(self, caller: Caller, id: str | None = None) -> ReviewsView:
        """Ends both open reviews. `id` is the newer that the person saw, so that none is ended unseen."""

        def command(code: CodeNow, reviews: OpenReviews, past: list[PastReview]) -> Change:
            if id is not None:
                _the_one(reviews.pending or reviews.current, id, "the newest")
            return after_dismissing(code, reviews)

        return self._run(command, caller, replaces_damage=True)

    def approve(self, seen: dict[str, str | None], caller: Caller, *, id: str | None) -> ReviewsView:
        return self._amend(id, lambda code, review: verdicts.approved(code, review, seen), caller)

    def give_feedback(
        self,
        story_id: str,
        caller: Caller,
        *,
        id: str | None,
        approved: bool | None,
        comment: str | None,
        key: str | None = None,
        replaces: int | None = None,
    ) -> ReviewsView:
        def amended(code: CodeNow, review: Review) -> Review:
            verdicts.require_story(review, story_id)
            if approved:
                review = verdicts.approved(code, review, {story_id: None})
            elif approved is not None:
                review = verdicts.withdrawn(review, story_id)
            if comment is None:
                return review
            if replaces is None:
                return verdicts.commented(code, review, story_id, comment, key)
            return verdicts.reworded(code, review, story_id, replaces, comment)

        check_message(comment, "comment")
        return self._amend(id, amended, caller)

    def pictures(self, snapshot: Snapshot) -> PicturesView:
        store = self._store()
        return pictures_view(self._code(snapshot, store), store.open(snapshot).current)

    def picture_path(self, name: str) -> Path | None:
        return gallery.picture_path(self._store().pictures, name)

    def draw(self, compare: Compare, caller: Caller, *, first: Sequence[str] = ()) -> int:
        """Draws a few of the stories that wait, and gives how many are left."""

        def choose(code: CodeNow, review: Review) -> list[str]:
            undrawn = pictures_view(code, review).undrawn
            urgent = [id for id in first if id in undrawn]
            size = _FIRST_BATCH if len(undrawn) == len(review.story_ids) else _LATER_BATCH
            return list(dict.fromkeys([*urgent, *undrawn]))[:size]

        self._draw(choose, compare, caller)
        return len(self.workspace.read(self.pictures, caller).undrawn)

    def outdate(self, story_ids: Sequence[str], caller: Caller) -> None:
        """Has stories drawn again though their code is the same, as after a failure that may pass."""
        folder = self._store().pictures
        try:
            with locked(folder, caller):
                stored = self.workspace.read(lambda snapshot: gallery.stored(snapshot, folder), caller)
                gallery.save_record(folder, stored.outdating(story_ids))
        except OSError as error:
            raise _write_failed(error) from None

    def check_approvals(self, compare: Compare, caller: Caller) -> None:
        """Draws the approved stories whose code has changed, since their pixels may not have."""

        def choose(code: CodeNow, review: Review) -> list[str]:
            of_pixels = {id for id, feedback in review.feedback.items() if feedback.approved_pixels}
            undrawn = pictures_view(code, review).undrawn if of_pixels else []
            return [id for id in undrawn if id in of_pixels and not code.approval_holds(review, id)]

        # What cannot be drawn is judged by its code.
        with contextlib.suppress(StorydError):
            self._draw(choose, compare, caller)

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
        return CodeNow(snapshot, store.baselines, store.pictures, self._clock())

    def _store(self) -> ReviewStore:
        try:
            state = ProjectState(self.workspace.root)
            return ReviewStore(state.storybook_file(self.workspace.config_dir_override, folder="review-v1"))
        except OSError as error:
            raise _write_failed(error) from None

    def _amend(self, id: str | None, amended: Callable[[CodeNow, Review], Review], caller: Caller) -> ReviewsView:
        def command(code: CodeNow, reviews: OpenReviews, past: list[PastReview]) -> Change:
            return Change(evolve(reviews, current=amended(code, _the_one(reviews.current, id, "on show"))))

        return self._run(command, caller)

    def _draw(self, choose: Callable[[CodeNow, Review], list[str]], compare: Compare, caller: Caller) -> None:
        """The baseline is saved first, so that an edit during the work outdates its pictures."""
        store = self._store()

        def chosen(snapshot: Snapshot) -> list[str]:
            review = store.open(snapshot).current
            return choose(self._code(snapshot, store), review) if review else []

        def prepare(snapshot: Snapshot) -> tuple[list[str], gallery.Gallery]:
            review = store.open(snapshot).current
            if review is None:
                return [], gallery.Gallery()
            drawn = self._code(snapshot, store).gallery(review)
            return chosen(snapshot), gallery.rebased(snapshot, store.pictures, drawn, review.story_ids)

        if not self.workspace.read(chosen, caller):
            return
        try:
            with locked(store.pictures, caller):
                story_ids, drawn = self.workspace.read(prepare, caller)
                if story_ids:
                    gallery.save(store.pictures, drawn, story_ids, compare(drawn.commit, story_ids, caller))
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
