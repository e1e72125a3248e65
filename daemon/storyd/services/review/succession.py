"""How one review follows another: which it updates, what carries over, and how the earlier one ends."""

from attrs import evolve, frozen

from storyd.analysis.spec.issues import quote
from storyd.services.review.before import commit_for
from storyd.services.review.model import Feedback, OpenReviews, PastReview, Review
from storyd.services.review.staleness import CodeNow
from storyd_shared.errors import StorydError


@frozen
class Change:
    """The open reviews after a command, and those that it ended."""

    reviews: OpenReviews
    ended: tuple[PastReview, ...] = ()


def after_creating(code: CodeNow, reviews: OpenReviews, past: list[PastReview], new: Review) -> Change:
    """Puts a review on show, or has it wait if a different one is. Sending an open one again starts it afresh."""
    earlier = _updated_review(reviews, past, new)
    new = evolve(new, commit=commit_for(code.snapshot, new, earlier))
    if earlier is not None and earlier in reviews.both and _is_same_request(earlier, new):
        new = evolve(new, id=earlier.id, series=earlier.series, content=earlier.content)
    elif earlier is not None:
        new = evolve(new, series=earlier.series_id, content=evolve(new.content, updates=earlier.id))
    current, pending = reviews.current, reviews.pending
    ended = () if pending is None or pending.id == new.id else (_ended_by(code, pending, new),)
    if current is None or current.id == new.id:
        return Change(OpenReviews(1, _with_verdicts(code, reviews, past, new)), ended)
    return Change(OpenReviews(1, current, new), ended)


def after_accepting(code: CodeNow, reviews: OpenReviews, past: list[PastReview], pending: Review) -> Change:
    current = reviews.current
    if current is None:
        return Change(OpenReviews(1, _with_verdicts(code, reviews, past, pending)))
    if pending.checkouts is None and current.has_title_on(pending.content.title, pending.branch):
        # A review in the first stored form does not say which one it updates.
        pending = evolve(pending, series=current.series_id)
    return Change(OpenReviews(1, _with_verdicts(code, reviews, past, pending)), (_ended_by(code, current, pending),))


def after_dismissing(code: CodeNow, reviews: OpenReviews) -> Change:
    return Change(OpenReviews(1), tuple(PastReview(1, review, "dismissed", code.now) for review in reviews.both))


def after_declining(code: CodeNow, reviews: OpenReviews, pending: Review) -> Change:
    return Change(OpenReviews(1, reviews.current), (PastReview(1, pending, "declined", code.now),))


def _updated_review(reviews: OpenReviews, past: list[PastReview], new: Review) -> Review | None:
    """Finds the review that `new` names, or else the last one with its title on its branch, unless dismissed."""
    known = [*reviews.both, *(item.review for item in past)]
    if new.content.updates is not None:
        named = next((review for review in known if review.id == new.content.updates), None)
        if named is None:
            message = f"There is no review {quote(new.content.updates)} to update, so none was made."
            raise StorydError("review-unknown", f"{message} `review show` gives the ids.")
        return named
    namesakes = [review for review in known if review.has_title_on(new.content.title, new.branch)]
    if reviews.current is not None and _is_same_request(reviews.current, new):
        return reviews.current
    dismissed = {item.review.id for item in past if item.ending in ("dismissed", "declined")}
    return namesakes[0] if namesakes and namesakes[0].id not in dismissed else None


def _is_same_request(earlier: Review, new: Review) -> bool:
    is_same_content = evolve(earlier.content, updates=None) == evolve(new.content, updates=None)
    return is_same_content and earlier.branch in (None, new.branch)


def _with_verdicts(code: CodeNow, reviews: OpenReviews, past: list[PastReview], new: Review) -> Review:
    """Gives each story what was last said of it in its series: its comments, and its approval if that may hold."""
    shown = [reviews.current] if reviews.current else []
    series = [review for review in (*shown, *(item.review for item in past)) if review.series_id == new.series_id]
    feedback, baseline = {}, None
    for story_id in new.story_ids:
        last = next((review for review in series if story_id in review.feedback), None)
        if last is None:
            continue
        given = last.feedback[story_id]
        if given.approved_pixels is not None:
            # Only the next drawing can tell.
            feedback[story_id] = given
        elif code.approval_holds(last, story_id):
            baseline = baseline or code.saved(new)
            feedback[story_id] = Feedback(baseline, comments=given.comments)
        else:
            feedback[story_id] = Feedback(comments=given.comments)
    return evolve(new, feedback=feedback)


def _ended_by(code: CodeNow, review: Review, successor: Review) -> PastReview:
    is_update = review.series_id == successor.series_id
    return PastReview(1, review, "updated" if is_update else "replaced", code.now, successor.id)
