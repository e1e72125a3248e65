"""`mockup screenshot`."""

from typing import TYPE_CHECKING, Any

from attrs import Factory, evolve, frozen

from storyd.analysis.diff.model import DEFAULT_HEIGHT
from storyd.analysis.schema import param
from storyd.analysis.spec.steps import Step, steps_problem
from storyd.analysis.wording import shortened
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

if TYPE_CHECKING:
    from storyd.analysis.spec.issues import Issue
    from storyd.services.diff.takes import Take
    from storyd.services.mockup.trying import Trial

_LONGEST_TEXT = 3000


@frozen
class MockupShotInput:
    mockup: str = param("The mockup's name.")
    page: str | list[str] | None = param("One or several. By default, the first.", default=None)
    width: int | list[int] | None = param("In pixels, or several. By default, the page's.", default=None)
    height: int = param(HEIGHT_HELP, default=DEFAULT_HEIGHT, **SIZE_LIMITS)
    globals: dict[str, Any] = param(GLOBALS_HELP, default=Factory(dict))
    steps: list[Step] = param(
        "Done first. Each has one action, on a control's name or a key; `type` needs `into`.", default=Factory(list)
    )


def _mockup(given: MockupShotInput, ctx: Context) -> Outcome:
    from storyd.analysis.spec.issues import quote
    from storyd.services.diff.subjects import page_order
    from storyd.services.mockup import files
    from storyd.services.mockup.checking import saved_report
    from storyd.services.mockup.drawing import saved_drawing
    from storyd.services.mockup.service import MockupService
    from storyd.services.mockup.trying import Trial, Trials
    from storyd.toolsets.mockup.answers import by_severity, issue_counts, issue_lines

    name = files.parse_name(given.mockup)
    if problem := steps_problem(given.steps):
        raise StorydError("input-invalid", problem)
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
    trials = {order.subject: Trials(given.steps) for order in orders}
    if given.steps:
        orders = [
            evolve(order, act=trials[order.subject].act, job={**(order.job or {}), "pages": drawing.pages})
            for order in orders
        ]
    ctx.service(MockupService).before_drawing(name, ctx.client.caller)
    takes = take_shots(ctx, orders, given.width, given.height, given.globals)
    found = list(ctx.read(lambda snapshot: saved_report(snapshot, name)).issues)
    longest = _LONGEST_TEXT if ctx.is_limited else None
    tried = [(take, trials[take.subject].by_width.get(take.variant.width, Trial())) for take in takes]
    return shots_outcome(ctx, [_shot(name, take, trial, found, longest) for take, trial in tried])


def _shot(name: str, take: "Take", trial: "Trial", found: list["Issue"], longest: int | None) -> Shot:
    from storyd.analysis.spec.issues import Issue
    from storyd.services.mockup.drawing import failure_issues
    from storyd.toolsets.mockup.answers import by_severity, issue_lines

    stopped = [Issue((), "step-failed", trial.failure)] if trial.failure else []
    issues = by_severity([*stopped, *found, *failure_issues(list(take.failures))])
    page, is_ok = trial.page or take.subject.name, not (take.failure or trial.failure)
    text = "\n".join(filter(None, map(str.strip, take.text.splitlines())))
    text = shortened(text, longest or len(text))
    data = {"ok": is_ok, "mockup": name, "page": page, "text": text, **issues}
    lines = [*issue_lines(issues), *([f"Its text:\n{text}"] if trial.page else [])]
    return Shot(evolve(take, notes=(*take.notes, *trial.notes)), f"{name}, page {page}", data, lines, ok=is_ok)


MOCKUP_SCREENSHOT = Tool(
    "screenshot",
    "See a mockup's page",
    "Gives a PNG of a page and its text, after any `steps`, with what failed to draw and the console's errors.",
    "read",
    MockupShotInput,
    _mockup,
    positional="mockup",
)
