"""`stories screenshot` and `mockup screenshot`."""

import hashlib
import os
from typing import Any
from urllib.parse import quote as url_quote

from attrs import Factory, frozen

from storyd.analysis.markdown import closed_fences
from storyd.analysis.schema import param
from storyd.services.screenshots import ScreenshotService, Shot
from storyd.services.stories.service import StoriesService
from storyd.toolsets.declare import Context, Outcome, Tool
from storyd.toolsets.stories.refs import StoryRef, find_story
from storyd.workspace.cache import cache_folder
from storyd_shared.errors import StorydError
from storyd_shared.output import write_output

_WIDTH, _HEIGHT = 1024, 768
_WIDTHS = {"minimum": 100, "maximum": 4000}
_GLOBALS = "Storybook globals, such as a theme."
_MOST_KEPT = 50
_NAME_LENGTH = 16


@frozen
class StoryShotInput:
    story_id: str = param("The story's id.")
    width: int = param("In pixels.", default=_WIDTH, **_WIDTHS)
    globals: dict[str, Any] = param(_GLOBALS, default=Factory(dict))


@frozen
class MockupShotInput:
    mockup: str = param("The mockup's name.")
    page: str | None = param("By default, the first.", default=None)
    width: int | None = param("In pixels. By default, the page's.", default=None, **_WIDTHS)
    globals: dict[str, Any] = param(_GLOBALS, default=Factory(dict))


def _take(ctx: Context, story_id: str, job: dict[str, Any], width: int) -> Shot:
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


def _outcome(ctx: Context, what: str, shot: Shot, data: dict[str, Any], problems: list[str]) -> Outcome:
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


def _story(given: StoryShotInput, ctx: Context) -> Outcome:
    entry = ctx.read(lambda snapshot: find_story(snapshot, StoryRef(given.story_id)))
    if entry.type != "story":
        raise StorydError("story-unknown", f'"{entry.id}" is a docs page. Name a story.')
    shot = _take(ctx, entry.id, {"globals": given.globals}, given.width)
    failures = [failure["message"] for failure in shot.failures]
    return _outcome(ctx, entry.id, shot, {"storyId": entry.id, "errors": failures}, failures)


def _mockup(given: MockupShotInput, ctx: Context) -> Outcome:
    from storyd.analysis.spec.issues import quote
    from storyd.services.mockup import files
    from storyd.services.mockup.drawing import STORY_ID, Failure, failure_issues, saved_drawing
    from storyd.services.mockup.service import MockupService
    from storyd.toolsets.mockup.answers import by_severity, issue_counts, issue_lines

    name = files.parse_name(given.mockup)
    drawing = ctx.read(lambda snapshot: saved_drawing(snapshot, name))
    if drawing.pages is None:
        issues = by_severity(drawing.issues)
        text = "\n".join([f"{name} cannot be drawn. Mend its errors first.", "", *issue_lines(issues)])
        return Outcome(False, {"ok": False, "mockup": name, **issues}, text, issue_counts(issues))
    page = next((page for page in drawing.pages if given.page in (None, page["id"])), None)
    if page is None:
        listed = ", ".join(page["id"] for page in drawing.pages) or "none"
        raise StorydError("page-unknown", f"{name} has no page {quote(given.page or '')}. Its pages: {listed}.")
    job = {"page": page, "components": drawing.components, "globals": page["globals"] | given.globals}
    width = given.width or min(max(page["width"] or _WIDTH, _WIDTHS["minimum"]), _WIDTHS["maximum"])
    ctx.service(MockupService).before_drawing(name, ctx.client.caller)
    shot = _take(ctx, STORY_ID, job, width)
    failures = failure_issues([Failure(failure["path"], failure["message"]) for failure in shot.failures])
    issues = by_severity([*drawing.issues, *failures])
    data = {"ok": True, "mockup": name, "page": page["id"], **issues}
    return _outcome(ctx, f"{name}, page {page['id']}", shot, data, issue_lines(issues))


STORY_SCREENSHOT = Tool(
    "screenshot",
    "See a story",
    "Gives a PNG of a story as its code is now, with the console's errors.",
    "read",
    StoryShotInput,
    _story,
    positional="storyId",
)
MOCKUP_SCREENSHOT = Tool(
    "screenshot",
    "See a mockup's page",
    "Gives a PNG of a page drawn with the real components, with what failed to draw and the console's errors.",
    "read",
    MockupShotInput,
    _mockup,
    positional="mockup",
)
