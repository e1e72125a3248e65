"""What the screenshots of stories and of mockups share."""

import hashlib
import os
from typing import Any
from urllib.parse import quote as url_quote

from storyd.analysis.markdown import closed_fences
from storyd.services.screenshots import ScreenshotService, Shot
from storyd.services.stories.service import StoriesService
from storyd.toolsets.declare import Context, Outcome
from storyd.workspace.cache import cache_folder
from storyd_shared.errors import StorydError
from storyd_shared.output import write_output

DEFAULT_WIDTH, _HEIGHT = 1024, 768
WIDTH_LIMITS = {"minimum": 100, "maximum": 4000}
GLOBALS_HELP = "Storybook globals, such as a theme."
_MOST_KEPT = 50
_NAME_LENGTH = 16


def take_shot(ctx: Context, story_id: str, job: dict[str, Any], width: int) -> Shot:
    service, caller, web = ctx.service(ScreenshotService), ctx.client.caller, ctx.host.web
    assert web is not None, "every adapter gives one"
    # Asked for first, so that a missing driver is told of before Storybook is started.
    service.browser()
    ctx.service(StoriesService).frame_source(caller)
    url = f"{web.frame_origin()}/iframe.html?viewMode=story&id={url_quote(story_id, safe='')}"
    return service.take(url, job, width, _HEIGHT, caller)


def _saved(png: bytes, chosen: str | None) -> str:
    """Writes the image to the chosen path, or else among the latest ones in the cache, and gives its path."""
    if chosen:
        write_output(chosen, png)
        return chosen
    folder = cache_folder() / "screenshots"
    path = str(folder / f"{hashlib.sha256(png).hexdigest()[:_NAME_LENGTH]}.png")
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        write_output(path, png)
        for old in sorted(folder.glob("*.png"), key=os.path.getmtime)[:-_MOST_KEPT]:
            old.unlink(missing_ok=True)
    except OSError as error:
        raise StorydError("write-failed", f"{path} cannot be written: {error.strerror}.") from None
    return path


def shot_outcome(ctx: Context, what: str, shot: Shot, data: dict[str, Any], problems: list[str]) -> Outcome:
    data |= {"width": shot.width, "height": shot.height, "consoleErrors": shot.console_errors}
    lines = [f"{what}, {shot.width} by {shot.height} pixels."]
    if ctx.consumer != "mcp":
        data["path"] = _saved(shot.png, ctx.client.output)
        lines.append(f"Saved as {data['path']}")
    data["notes"] = shot.notes
    lines += map(closed_fences, [*shot.notes, *problems])
    lines.append("Console errors:" if shot.console_errors else "No console errors.")
    lines += ["- " + "\n  ".join(error.splitlines()) for error in shot.console_errors]
    return Outcome(True, data, "\n".join(lines), {"consoleErrorCount": len(shot.console_errors)}, image=shot.png)
