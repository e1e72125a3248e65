"""`review show` as Markdown."""

from collections.abc import Iterator

from storyd.analysis.markdown import as_text, list_item
from storyd.analysis.wording import counted, shortened
from storyd.services.review.model import Comment
from storyd.services.review.views import PastView, ReviewsView, ReviewView, StoryView
from storyd.toolsets.budget import MAX_MARKDOWN_BYTES

_MOST_FILES = 20
_MOST_PAST = 5
_LONGEST_TITLE = 200


def title_of(review: ReviewView | PastView) -> str:
    return as_text(shortened(review.title, _LONGEST_TITLE))


def how_it_ended(past: PastView) -> str:
    if past.ending in ("dismissed", "declined"):
        return f"was {past.ending} by a person at {past.ended_at}"
    return f"was {past.ending} by {past.successor} at {past.ended_at}"


def comment_count(review: ReviewView | PastView) -> int:
    return sum(len(story.comments) for story in review.stories)


def reviews_markdown(view: ReviewsView, show_tool: str, *, is_limited: bool) -> str:
    """Tells of the review on show, and of what became of the others. `show_tool` is the tool's name for the caller."""
    others = list(_other_reviews(view, show_tool))
    if view.current is not None:
        return review_markdown(view.current, others, is_limited=is_limited)
    if not view.past:
        return "There is no review."
    # A review that was dismissed while it waited has no verdicts, and the one on show ended at the same moment.
    last = max((past for past in view.past if past.ended_at == view.past[0].ended_at), key=comment_count)
    return "\n".join(["There is no review on show.", *others, "", past_markdown(last)])


def review_markdown(review: ReviewView, others: list[str], *, is_limited: bool) -> str:
    """Lists every story or, if that is too long, those that call for work. What is said of other reviews is kept."""
    head = [*_summary(review), *others]
    whole = "\n".join([*head, *_collections(review)])
    if not is_limited or len(whole.encode(errors="replace")) < MAX_MARKDOWN_BYTES:
        return whole
    commented = [story for story in review.stories if story.comments]
    outdated = [
        story for story in review.stories if not story.comments and (story.changed_since_approval or story.fault)
    ]
    left_out = counted(len(review.stories) - len(commented) - len(outdated), "story", "stories")
    note = f"\nTo stay under 40 kB, this leaves out {left_out} with no comment. The JSON answer has them all.\n"
    return "\n".join([*head, note, *(line for story in (*commented, *outdated) for line in _story_lines(story))])


def past_markdown(past: PastView) -> str:
    lines = [f"# {title_of(past)}\n", f"Review {past.id}{_on_branch(past)} {how_it_ended(past)}.\n"]
    for story in past.stories:
        lines.append(f"- {as_text(story.id)}: {'was approved' if story.approved else 'commented on'}")
        lines += _comment_lines(story.comments)
    if not past.stories:
        lines.append("Nobody approved or commented on its stories.")
    return "\n".join(lines)


def _summary(review: ReviewView) -> Iterator[str]:
    yield f"# {title_of(review)}\n"
    gone = len(review.stories) - review.story_count
    not_counted = f" Not counted: {counted(gone, 'story that is', 'stories that are')} gone." if gone else ""
    yield f"Approved: {review.approved_count} of {review.story_count}.{not_counted}"
    elsewhere = f", but {as_text(review.checked_out)} is checked out now" if review.checked_out else ""
    yield f"This is review {review.id}{_on_branch(review)}{elsewhere}."
    for error in review.index_errors[:_MOST_FILES]:
        yield f"Stories may be missing or fail until this is fixed: {as_text(error)}"
    if review.stale and not review.stale_files:
        yield "It is stale, since its stories may no longer be what was under review."
    elif review.stale:
        files = [as_text(path) for path in review.stale_files[:_MOST_FILES]]
        if len(review.stale_files) > _MOST_FILES:
            files.append(f"and {len(review.stale_files) - _MOST_FILES} more")
        yield f"It is stale, since these changed after it was made: {', '.join(files)}."


def _other_reviews(view: ReviewsView, show_tool: str) -> Iterator[str]:
    if view.pending is not None:
        yield f'\nA newer review, "{title_of(view.pending)}", waits for a person to accept it.'
    if view.past:
        yield f"\nEarlier reviews, which {show_tool} gives by `id`:\n"
    for past in view.past[:_MOST_PAST]:
        comments = f" It has {counted(comment_count(past), 'comment')}." if comment_count(past) else ""
        yield f'- {past.id}, "{title_of(past)}"{_on_branch(past)}, {how_it_ended(past)}.{comments}'
    if len(view.past) > _MOST_PAST:
        yield f"- and {len(view.past) - _MOST_PAST} more, which the JSON answer has"


def _on_branch(review: ReviewView | PastView) -> str:
    return f" on {as_text(review.branch)}" if review.branch else ""


def _collections(review: ReviewView) -> Iterator[str]:
    """A story that is in several collections has its comments in the first."""
    stories, listed = {story.id: story for story in review.stories}, set()
    for collection in review.collections:
        yield f"\n## {as_text(shortened(collection.title, _LONGEST_TITLE))}\n"
        for id in dict.fromkeys(collection.story_ids):
            lines = _story_lines(stories[id])
            yield from lines[:1] if id in listed else lines
            listed.add(id)


def _story_lines(story: StoryView) -> list[str]:
    return [f"- {as_text(story.id)}: {_verdict(story)}", *_comment_lines(story.comments)]


def _verdict(story: StoryView) -> str:
    if story.missing:
        return "the story is gone"
    if story.fault:
        return f"cannot be approved, since {as_text(shortened(story.fault, _LONGEST_TITLE))}"
    if story.changed_since_approval:
        return "was approved, but has changed since"
    if story.approved:
        return "approved"
    return "commented on" if story.comments else "no verdict yet"


def _comment_lines(comments: list[Comment]) -> list[str]:
    return [list_item("", comment.text, indent="  ") for comment in comments]
