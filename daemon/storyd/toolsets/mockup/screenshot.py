"""`mockup screenshot`."""

from typing import Any

from attrs import Factory, frozen

from storyd.analysis.diff.model import DEFAULT_HEIGHT
from storyd.analysis.schema import param
from storyd.toolsets.declare import Context, Outcome, Tool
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
class MockupShotInput:
    mockup: str = param("The mockup's name.")
    page: str | list[str] | None = param("One or several. By default, the first.", default=None)
    width: int | list[int] | None = param("In pixels, or several. By default, the page's.", default=None)
    height: int = param(HEIGHT_HELP, default=DEFAULT_HEIGHT, **SIZE_LIMITS)
    globals: dict[str, Any] = param(GLOBALS_HELP, default=Factory(dict))


def _mockup(given: MockupShotInput, ctx: Context) -> Outcome:
    from storyd.analysis.spec.issues import quote
    from storyd.services.diff.subjects import page_order
    from storyd.services.mockup import files
    from storyd.services.mockup.drawing import failure_issues, saved_drawing
    from storyd.services.mockup.service import MockupService
    from storyd.toolsets.mockup.answers import by_severity, issue_counts, issue_lines

    name = files.parse_name(given.mockup)
    drawing = ctx.read(lambda snapshot: saved_drawing(snapshot, name))
    if drawing.pages is None:
        issues = by_severity(drawing.issues)
        text = "\n".join([f"{name} cannot be drawn. Mend its errors first.", "", *issue_lines(issues)])
        return Outcome(False, {"ok": False, "mockup": name, **issues}, text, issue_counts(issues))
    pages = {page["id"]: page for page in drawing.pages}
    ids = [next(iter(pages), "")] if given.page is None else listed_names(given.page)
    for id in ids:
        if id not in pages:
            raise StorydError(
                "page-unknown", f"{name} has no page {quote(id)}. Its pages: {', '.join(pages) or 'none'}."
            )
    orders = ctx.read(lambda snapshot: [page_order(snapshot, name, drawing, pages[id]) for id in ids])
    ctx.service(MockupService).before_drawing(name, ctx.client.caller)
    shots = []
    for take in take_shots(ctx, orders, given.width, given.height, given.globals):
        issues = by_severity([*drawing.issues, *failure_issues(list(take.failures))])
        data = {"ok": not take.failure, "mockup": name, "page": take.subject.name, **issues}
        shots.append(Shot(take, f"{name}, page {take.subject.name}", data, issue_lines(issues), ok=not take.failure))
    return shots_outcome(ctx, shots)


MOCKUP_SCREENSHOT = Tool(
    "screenshot",
    "See a mockup's page",
    "Gives a PNG of a page drawn with the real components, with what failed to draw and the console's errors.",
    "read",
    MockupShotInput,
    _mockup,
    positional="mockup",
)
