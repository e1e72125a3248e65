"""`stories screenshot`."""

from typing import Any

from attrs import Factory, frozen

from storyd.analysis.schema import param
from storyd.toolsets.declare import Context, Outcome, Tool
from storyd.toolsets.stories.refs import StoryRef, find_story
from storyd.toolsets.viewer.screenshots import DEFAULT_WIDTH, GLOBALS_HELP, WIDTH_LIMITS, shot_outcome, take_shot
from storyd_shared.errors import StorydError


@frozen
class StoryShotInput:
    story_id: str = param("The story's id.")
    width: int = param("In pixels.", default=DEFAULT_WIDTH, **WIDTH_LIMITS)
    globals: dict[str, Any] = param(GLOBALS_HELP, default=Factory(dict))


def _story(given: StoryShotInput, ctx: Context) -> Outcome:
    entry = ctx.read(lambda snapshot: find_story(snapshot, StoryRef(given.story_id)))
    if entry.type != "story":
        raise StorydError("story-unknown", f'"{entry.id}" is a docs page. Name a story.')
    shot = take_shot(ctx, entry.id, {"globals": given.globals}, given.width)
    failures = [failure["message"] for failure in shot.failures]
    return shot_outcome(ctx, entry.id, shot, {"storyId": entry.id, "errors": failures}, failures)


STORY_SCREENSHOT = Tool(
    "screenshot",
    "See a story",
    "Gives a PNG of a story as its code is now, with the console's errors.",
    "read",
    StoryShotInput,
    _story,
    positional="storyId",
)
