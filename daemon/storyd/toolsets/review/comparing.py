"""Has a review's stories drawn by the engine of `stories diff`."""

from storyd.analysis.diff.model import Comparison, Request
from storyd.services.stories.service import StoriesService
from storyd.toolsets.declare import ToolHost
from storyd.workspace.caller import Caller
from storyd_shared.errors import StorydError


def compare(host: ToolHost, commit: str | None, story_ids: list[str], caller: Caller) -> Comparison:
    """Gives the stories as they are now even where the commit cannot be drawn, and then says why not."""
    from storyd.services.diff.service import DiffService

    engine, stories = host.service(DiffService), host.service(StoriesService)
    reason = "the project has no commit."
    if commit is not None:
        try:
            return engine.compare(stories, Request(since=commit, ids=tuple(story_ids)), caller)
        except StorydError as error:
            reason = error.message
    results = engine.pictures(stories, story_ids, caller)
    return Comparison("", tuple(results), not_compared=(f'There is no "before": {reason}',))
