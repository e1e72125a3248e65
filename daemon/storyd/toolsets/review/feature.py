"""Registers the review service and its tools."""

from collections.abc import Iterator
from typing import Any

from storyd.analysis.wording import counted
from storyd.services.review.model import ReviewInput
from storyd.services.review.service import ReviewService
from storyd.toolsets.declare import Context, NoInput, Outcome, Tool, Toolset
from storyd.toolsets.registry import Registry
from storyd.toolsets.viewer.links import link_to


def _create(given: ReviewInput, ctx: Context) -> Outcome:
    is_pending = ctx.service(ReviewService).create(given, ctx.client.caller)
    url, story_count = link_to(ctx, "/review"), sum(len(collection.story_ids) for collection in given.collections)
    counts = {"collectionCount": len(given.collections), "storyCount": story_count}
    instructions = (
        f"End your answer with this link, exactly as it is: [Open the review]({url})"
        if url
        else "To see it, run `storyd open --review`."
    )
    if is_pending:
        earlier = f"the one on show, whose comments {ctx.spell('review', 'show')} gives"
        instructions = f"The page offers it as an update to {earlier}. {instructions}"
    sizes = f"{counted(len(given.collections), 'collection')}, {counted(story_count, 'story', 'stories')}"
    return Outcome(
        True,
        {"reviewUrl": url, **counts, "instructions": instructions, "pending": is_pending},
        f"Review applied: {sizes}. {instructions}",
        counts | {"changedFileCount": len(given.changed_files)},
    )


def _lines(review: dict[str, Any]) -> Iterator[str]:
    stories = {story["id"]: story for story in review["stories"]}
    yield f"# {review['title']}\n"
    yield f"Approved: {sum(story['approved'] for story in stories.values())} of {len(stories)}."
    if review["stale"]:
        yield f"It is stale, since these changed after it was made: {', '.join(review['staleFiles'])}."
    for collection in review["collections"]:
        yield f"\n## {collection['title']}\n"
        for story in map(stories.__getitem__, dict.fromkeys(collection["storyIds"])):
            verdict = "approved" if story["approved"] else "commented on" if story["comments"] else "no verdict yet"
            verdict += ", but its code has changed since" * story["changedSinceApproval"]
            yield f"- {story['id']}: {verdict}{'; the story is gone' * story.get('missing', False)}"
            yield from ("  - " + comment["text"].replace("\n", "\n    ") for comment in story["comments"])


def _show(_: NoInput, ctx: Context) -> Outcome:
    view = ctx.service(ReviewService).show(ctx.client.caller)
    current, pending = view["current"], view["pending"]
    lines = list(_lines(current)) if current else ["There is no review."]
    lines += [f'\nA newer review, "{pending["title"]}", waits for a person to accept it.'] if pending else []
    stories = current["stories"] if current else []
    counts = {
        "storyCount": len(stories),
        "approvedCount": sum(story["approved"] for story in stories),
        "commentCount": sum(len(story["comments"]) for story in stories),
    }
    return Outcome(True, view, "\n".join(lines), counts)


REVIEW = Toolset(
    "review",
    "Stories put before a person, and that person's verdicts.",
    (
        Tool(
            "create",
            "Create a review",
            "Shows a person live stories in groups, to check a visual change. Pass on the link that it gives.",
            "builder",
            ReviewInput,
            _create,
        ),
        Tool(
            "show",
            "Read the review",
            "Gives the person's approval of and comments on each story, and whether the code has changed since.",
            "read",
            NoInput,
            _show,
        ),
    ),
)


def register_reviews(registry: Registry) -> None:
    if registry.wants("review"):
        registry.register_service(ReviewService)
        registry.register_toolset(REVIEW)
