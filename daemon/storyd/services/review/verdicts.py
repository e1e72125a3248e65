"""What a person says of a story: approvals and comments."""

from attrs import evolve

from storyd.analysis.spec.issues import quote
from storyd.services.index.service import story_index
from storyd.services.messages import timestamp
from storyd.services.review.model import Comment, Feedback, Review
from storyd.services.review.staleness import CodeNow
from storyd_shared.errors import StorydError


def require_story(review: Review, story_id: str) -> None:
    if story_id not in review.story_ids:
        raise StorydError("story-unknown", f"The review has no story {quote(story_id)}.")


def approved(code: CodeNow, review: Review, seen: dict[str, str | None]) -> Review:
    """Approves all of these stories, or none. Each comes with the pixels that the person saw, if any."""
    pixels = {story_id: _pixels_to_approve(code, review, story_id, seen[story_id]) for story_id in seen}
    baseline = code.saved(review)
    given = {
        story_id: Feedback(baseline, approved_pixels=digest, comments=_feedback(review, story_id).comments)
        for story_id, digest in pixels.items()
    }
    return evolve(review, feedback=review.feedback | given)


def withdrawn(review: Review, story_id: str) -> Review:
    return _with(review, story_id, Feedback(comments=_feedback(review, story_id).comments))


def commented(code: CodeNow, review: Review, story_id: str, text: str, key: str | None) -> Review:
    """A comment that is sent again with the same `key`, as after a lost answer, is saved once."""
    feedback = _feedback(review, story_id)
    if key is not None and any(comment.key == key for comment in feedback.comments):
        return review
    comments = [*feedback.comments, Comment(text, timestamp(code.now), key=key)]
    return _with(review, story_id, evolve(feedback, comments=comments))


def reworded(code: CodeNow, review: Review, story_id: str, position: int, text: str) -> Review:
    feedback = _feedback(review, story_id)
    comments = list(feedback.comments)
    if not 0 <= position < len(comments):
        raise StorydError("input-invalid", f"The story {quote(story_id)} has no comment at position {position}.")
    comments[position] = evolve(comments[position], text=text, edited_at=timestamp(code.now))
    return _with(review, story_id, evolve(feedback, comments=comments))


def _pixels_to_approve(code: CodeNow, review: Review, story_id: str, seen: str | None) -> str | None:
    require_story(review, story_id)
    name = f"The story {quote(story_id)}"
    if story_id not in story_index(code.snapshot).entries:
        raise StorydError("story-unknown", f"{name} is gone, so it cannot be approved.")
    drawing = code.gallery(review).fresh(story_id)
    if drawing is not None and drawing.fault:
        raise StorydError("approval-refused", f"{name} cannot be approved, since {drawing.fault}")
    pixels = drawing.pixels if drawing else None
    if seen not in (None, pixels):
        raise StorydError("approval-refused", f"{name} has changed since that picture was drawn. Look at it again.")
    return pixels


def _feedback(review: Review, story_id: str) -> Feedback:
    return review.feedback.get(story_id, Feedback())


def _with(review: Review, story_id: str, feedback: Feedback) -> Review:
    return evolve(review, feedback=review.feedback | {story_id: feedback})
