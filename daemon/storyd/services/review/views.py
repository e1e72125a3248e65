"""Reviews as the tools and the page show them."""

from typing import Literal

from attrs import frozen

from storyd.analysis.schema import as_json
from storyd.services.index.service import index_errors, story_index
from storyd.services.messages import timestamp
from storyd.services.review.gallery import Drawing
from storyd.services.review.model import (
    Collection,
    Comment,
    Ending,
    Feedback,
    OpenReviews,
    PastReview,
    Review,
)
from storyd.services.review.staleness import CodeNow
from storyd.workspace.branches import current_branch


@frozen
class StoryView:
    """`approved` is what the person said. It holds unless the story has `changed_since_approval`.

    `fault` says why it cannot be approved, if it has been drawn.
    """

    id: str
    title: str | None
    name: str | None
    missing: Literal[True] | None
    fault: str | None
    approved: bool
    changed_since_approval: bool
    comments: list[Comment]

    @property
    def is_still_approved(self) -> bool:
        return self.approved and not self.changed_since_approval


@frozen
class ReviewView:
    """The counts leave out stories that are gone. `checked_out` is the present branch, if it is not the review's.

    `series` is the id of the first review that it is an update of, or its own. `commit` is shown as "before".
    """

    id: str
    series: str
    title: str
    description: str
    collections: list[Collection]
    changed_files: list[str]
    created_at: str
    branch: str | None
    checked_out: str | None
    updates: str | None
    commit: str | None
    index_errors: list[str]
    stale: bool
    stale_files: list[str]
    story_count: int
    approved_count: int
    stories: list[StoryView]


@frozen
class PastStoryView:
    id: str
    approved: bool
    comments: list[Comment]


@frozen
class PastView:
    """A review as it ended. `stories` has those that were approved or commented on."""

    id: str
    title: str
    description: str
    collections: list[Collection]
    created_at: str
    branch: str | None
    ending: Ending
    ended_at: str
    successor: str | None
    stories: list[PastStoryView]


@frozen
class ReviewsView:
    current: ReviewView | None
    pending: ReviewView | None
    past: list[PastView]

    def as_json(self) -> dict[str, object]:
        past = {"past": as_json(self.past)} if self.past else {}
        return {"current": as_json(self.current), "pending": as_json(self.pending), **past}


@frozen
class PicturesView:
    """What the page shows of the review on show. `undrawn` are the stories that wait for a drawing."""

    drawings: dict[str, Drawing]
    undrawn: list[str]


def pictures_view(code: CodeNow, review: Review | None) -> PicturesView:
    if review is None:
        return PicturesView({}, [])
    gallery, entries = code.gallery(review), story_index(code.snapshot).entries
    existing = [id for id in review.story_ids if id in entries]
    drawings = {id: gallery.drawings[id] for id in existing if id in gallery.drawings}
    return PicturesView(drawings, [id for id in existing if gallery.fresh(id) is None])


def reviews_view(code: CodeNow, reviews: OpenReviews, past: list[PastReview]) -> ReviewsView:
    current = _review_view(code, reviews.current) if reviews.current else None
    pending = _review_view(code, reviews.pending) if reviews.pending else None
    return ReviewsView(current, pending, list(map(_past_view, past)))


def _review_view(code: CodeNow, review: Review) -> ReviewView:
    content, staleness = review.content, code.staleness(review)
    stories = [_story_view(code, review, id) for id in review.story_ids]
    branch_now = current_branch(code.snapshot)
    return ReviewView(
        id=review.id,
        series=review.series_id,
        title=content.title,
        description=content.description,
        collections=content.collections,
        changed_files=content.changed_files,
        created_at=timestamp(review.created),
        branch=review.branch,
        checked_out=None if review.branch in (None, branch_now) else branch_now,
        updates=content.updates,
        commit=code.gallery(review).commit,
        index_errors=list(index_errors(code.snapshot)),
        stale=staleness.exists,
        stale_files=list(staleness.files),
        story_count=sum(not story.missing for story in stories),
        approved_count=sum(story.is_still_approved for story in stories),
        stories=stories,
    )


def _story_view(code: CodeNow, review: Review, id: str) -> StoryView:
    entry, feedback = story_index(code.snapshot).entries.get(id), review.feedback.get(id, Feedback())
    drawing = code.gallery(review).fresh(id)
    return StoryView(
        id=id,
        title=entry.title if entry else None,
        name=entry.name if entry else None,
        missing=None if entry else True,
        fault=drawing.fault if entry and drawing else None,
        approved=feedback.is_approved,
        changed_since_approval=feedback.is_approved and (entry is None or not code.approval_holds(review, id)),
        comments=feedback.comments,
    )


def _past_view(past: PastReview) -> PastView:
    review = past.review
    stories = (PastStoryView(id, given.is_approved, given.comments) for id, given in review.feedback.items())
    return PastView(
        id=review.id,
        title=review.content.title,
        description=review.content.description,
        collections=review.content.collections,
        created_at=timestamp(review.created),
        branch=review.branch,
        ending=past.ending,
        ended_at=timestamp(past.ended),
        successor=past.successor,
        stories=[story for story in stories if story.approved or story.comments],
    )
