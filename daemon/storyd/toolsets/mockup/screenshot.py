"""`mockup screenshot`."""

from typing import Any

from attrs import Factory, frozen

from storyd.analysis.schema import param
from storyd.toolsets.declare import Context, Outcome, Tool
from storyd.toolsets.viewer.screenshots import DEFAULT_WIDTH, GLOBALS_HELP, WIDTH_LIMITS, shot_outcome, take_shot
from storyd_shared.errors import StorydError


@frozen
class MockupShotInput:
    mockup: str = param("The mockup's name.")
    page: str | None = param("By default, the first.", default=None)
    width: int | None = param("In pixels. By default, the page's.", default=None, **WIDTH_LIMITS)
    globals: dict[str, Any] = param(GLOBALS_HELP, default=Factory(dict))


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
    width = given.width or min(max(page["width"] or DEFAULT_WIDTH, WIDTH_LIMITS["minimum"]), WIDTH_LIMITS["maximum"])
    ctx.service(MockupService).before_drawing(name, ctx.client.caller)
    shot = take_shot(ctx, STORY_ID, job, width)
    failures = failure_issues([Failure(failure["path"], failure["message"]) for failure in shot.failures])
    issues = by_severity([*drawing.issues, *failures])
    data = {"ok": True, "mockup": name, "page": page["id"], **issues}
    return shot_outcome(ctx, f"{name}, page {page['id']}", shot, data, issue_lines(issues))


MOCKUP_SCREENSHOT = Tool(
    "screenshot",
    "See a mockup's page",
    "Gives a PNG of a page drawn with the real components, with what failed to draw and the console's errors.",
    "read",
    MockupShotInput,
    _mockup,
    positional="mockup",
)
