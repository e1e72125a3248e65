"""`stories diff`."""

from typing import Any

from attrs import Factory, evolve, frozen

from storyd.analysis.diff.model import Request
from storyd.analysis.schema import param
from storyd.services.diff.service import DiffService
from storyd.services.stories.service import StoriesService
from storyd.toolsets.declare import Context, Outcome, Tool
from storyd.toolsets.viewer.screenshots import checked_widths
from storyd.workspace import disk
from storyd_shared.errors import StorydError

_MOST_VARIANTS = 24


@frozen
class DiffInput:
    since: str | None = param('A git ref such as "main". By default, HEAD.', default=None, minLength=1)
    stories: list[str] | None = param("Story or component ids, or mockup:NAME.", default=None, minItems=1)
    widths: list[int] = param("In pixels.", default=Factory(list))
    globals: dict[str, Any] | list[dict[str, Any]] = param("Storybook globals, or several sets.", default=Factory(list))
    report: str | None = param("A folder for a page of the pictures.", default=None, minLength=1)
    fail_on_change: bool = param("Fails unless nothing changed.", default=False)


def _request(given: DiffInput) -> Request:
    sets = [given.globals] if isinstance(given.globals, dict) else given.globals
    widths, ids = checked_widths(given.widths), None if given.stories is None else tuple(given.stories)
    if max(len(widths), 1) * max(len(sets), 1) > _MOST_VARIANTS:
        raise StorydError("input-invalid", f"Widths times sets of globals may come to {_MOST_VARIANTS} at most.")
    return Request(given.since, ids, widths, tuple(sets) if any(sets) else ())


def _diff(given: DiffInput, ctx: Context) -> Outcome:
    from storyd.toolsets.stories.changed import caveats, changed_data
    from storyd.toolsets.stories.diff_answer import diff_outcome
    from storyd.toolsets.stories.report import check_report_folder, write_report

    request = _request(given)
    folder = given.report and disk.resolved(ctx.client.cwd or ctx.host.workspace.root, given.report)
    if folder:
        check_report_folder(folder)
    comparison = ctx.service(DiffService).compare(ctx.service(StoriesService), request, ctx.client.caller)
    notes = []
    if given.stories is None:
        # The comparison itself speaks of ignored inputs.
        notes = list(caveats(ctx.read(lambda snapshot: changed_data(snapshot, given.since)) | {"ignoredFiles": []}))
    with_notes = evolve(comparison, not_compared=(*comparison.not_compared, *notes))
    page = write_report(ctx, with_notes, folder) if folder else None
    return diff_outcome(ctx, comparison, notes, page, fails_on_change=given.fail_on_change)


DIFF = Tool(
    "diff",
    "See what a change looks like",
    "Draws the stories and mockups that changes reach, before and after, and says what differs and why. "
    "Use it to check a change, or to show that a refactor changed nothing.",
    "read",
    DiffInput,
    _diff,
    positional="since",
    narrowing="Name fewer `stories`.",
)
