"""Registers the review service and its tools."""

from functools import partial

from attrs import frozen

from storyd.analysis.schema import param
from storyd.analysis.spec.issues import quote
from storyd.analysis.wording import counted
from storyd.services.review.model import ReviewInput
from storyd.services.review.service import ReviewService
from storyd.services.review.views import ReviewsView, ReviewView
from storyd.toolsets.declare import Context, Outcome, Tool, Toolset
from storyd.toolsets.registry import Registry
from storyd.toolsets.review import markdown
from storyd.toolsets.review.comparing import compare
from storyd.toolsets.viewer.links import link_to
from storyd_shared.errors import StorydError


@frozen
class ShowInput:
    id: str | None = param("One review, also a past one.", default=None)


def _create(given: ReviewInput, ctx: Context) -> Outcome:
    view = ctx.service(ReviewService).create(given, ctx.client.caller)
    made = view.pending or view.current
    assert made is not None
    url, story_count = link_to(ctx, "/review"), sum(len(collection.story_ids) for collection in given.collections)
    counts = {"collectionCount": len(given.collections), "storyCount": story_count}
    if url is None:
        last_step = "To see it, run `storyd open --review`."
    else:
        last_step = f"End your answer with this link, exactly as it is: [Open the review]({url})"
    instructions = " ".join([*_news(view, made, ctx), last_step])
    sizes = f"{counted(len(given.collections), 'collection')}, {counted(story_count, 'story', 'stories')}"
    data = {"reviewUrl": url, **counts, "instructions": instructions, "pending": view.pending is not None}
    return Outcome(
        True,
        data | {"id": made.id, "updates": made.updates},
        f"Review applied: {sizes}. {instructions}",
        counts | {"changedFileCount": len(given.changed_files)},
    )


def _news(view: ReviewsView, made: ReviewView, ctx: Context) -> list[str]:
    """Says how a new review stands to the one on show, and what became of those before it."""
    sentences, show_tool = [], ctx.spell("review", "show")
    if view.pending is not None and view.current is not None:
        shown = f'"{markdown.title_of(view.current)}" ({view.current.id}), whose comments {show_tool} gives'
        sentences.append(f"The page offers it in place of {shown}.")
        if made.updates is None:
            sentences.append("No verdicts carry over, since it has another title or branch, and no `updates`.")
    if made.updates is not None:
        sentences.append(f"It updates {made.updates}, and keeps its comments and the approvals that still hold.")
    for past in view.past[:1]:
        is_news = (
            past.successor == made.id
            or past.ending == "declined"
            or (past.ending == "dismissed" and view.pending is None)
        )
        if is_news and past.ending != "updated":
            sentences.append(f'The review "{markdown.title_of(past)}" ({past.id}) {markdown.how_it_ended(past)}.')
    return sentences


def _show(given: ShowInput, ctx: Context) -> Outcome:
    service = ctx.service(ReviewService)
    service.check_approvals(partial(compare, ctx.host), ctx.client.caller)
    view = service.show(ctx.client.caller)
    if given.id is None:
        text = markdown.reviews_markdown(view, ctx.spell("review", "show"), is_limited=ctx.is_limited)
    else:
        view = _only(view, given.id, ctx)
        review = view.current or view.pending
        if review is None:
            text = markdown.past_markdown(view.past[0])
        else:
            waiting = ["It waits for a person to accept it."] if view.pending else []
            text = markdown.review_markdown(review, waiting, is_limited=ctx.is_limited)
    counts = {
        "storyCount": view.current.story_count if view.current else 0,
        "approvedCount": view.current.approved_count if view.current else 0,
        "commentCount": markdown.comment_count(view.current) if view.current else 0,
    }
    return Outcome(True, view.as_json(), text, counts)


def _only(view: ReviewsView, id: str, ctx: Context) -> ReviewsView:
    if view.current is not None and view.current.id == id:
        return ReviewsView(view.current, None, [])
    if view.pending is not None and view.pending.id == id:
        return ReviewsView(None, view.pending, [])
    if past := [past for past in view.past if past.id == id]:
        return ReviewsView(None, None, past)
    message = f"There is no review {quote(id)}. With no `id`, {ctx.spell('review', 'show')} lists them."
    raise StorydError("review-unknown", message)


REVIEW = Toolset(
    "review",
    "Stories put before a person, and that person's verdicts.",
    (
        Tool(
            "create",
            "Create a review",
            "Shows a person stories in groups, before and after a change. Pass on the link that it gives.",
            "builder",
            ReviewInput,
            _create,
        ),
        Tool(
            "show",
            "Read the review",
            "Gives the person's approval of and comments on each story, and whether it has changed since.",
            "read",
            ShowInput,
            _show,
            positional="id",
        ),
    ),
)


def register_reviews(registry: Registry) -> None:
    if registry.wants("review"):
        registry.register_service(ReviewService)
        registry.register_toolset(REVIEW)
