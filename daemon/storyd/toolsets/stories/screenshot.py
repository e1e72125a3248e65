"""`stories screenshot`."""

from typing import Any

from attrs import Factory, frozen

from storyd.analysis.diff.model import DEFAULT_HEIGHT, DEFAULT_WIDTH
from storyd.analysis.schema import param
from storyd.toolsets.declare import Context, Outcome, Tool
from storyd.toolsets.stories.refs import StoryRef, find_story
from storyd.toolsets.viewer.screenshots import (
    GLOBALS_HELP,
    HEIGHT_HELP,
    SIZE_LIMITS,
    Shot,
    listed_names,
    shots_outcome,
    take_shots,
)
from storyd_shared.errors import StorydError


@frozen
class StoryShotInput:
    story_id: str | list[str] = param("The story's id, or several.")
    width: int | list[int] = param("In pixels, or several.", default=DEFAULT_WIDTH)
    height: int = param(HEIGHT_HELP, default=DEFAULT_HEIGHT, **SIZE_LIMITS)
    globals: dict[str, Any] = param(GLOBALS_HELP, default=Factory(dict))


def _story(given: StoryShotInput, ctx: Context) -> Outcome:
    from storyd.services.diff.subjects import story_order

    entries = ctx.read(lambda snapshot: [find_story(snapshot, StoryRef(id)) for id in listed_names(given.story_id)])
    for entry in entries:
        if entry.type != "story":
            raise StorydError("story-unknown", f'"{entry.id}" is a docs page. Name a story.')
    shots = []
    for take in take_shots(ctx, list(map(story_order, entries)), given.width, given.height, given.globals):
        failures = [failure.message for failure in take.failures]
        shots.append(Shot(take, take.subject.id, {"storyId": take.subject.id, "errors": failures}, failures))
    return shots_outcome(ctx, shots)


STORY_SCREENSHOT = Tool(
    "screenshot",
    "See a story",
    "Gives a PNG of a story as its code is now, with the console's errors.",
    "read",
    StoryShotInput,
    _story,
    positional="storyId",
)
