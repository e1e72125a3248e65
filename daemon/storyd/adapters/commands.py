"""The commands that belong to no feature."""

import contextlib

from attrs import frozen

from storyd.analysis.schema import param
from storyd.analysis.wording import counted
from storyd.services.index.service import described_problems, story_index
from storyd.toolsets.declare import Command, Context, NoInput, Printed
from storyd.toolsets.init import INIT
from storyd.toolsets.stats import STATS
from storyd.workspace.settings import DiagnosedError, shown_path
from storyd.workspace.snapshot import Snapshot


def _index(_: NoInput, ctx: Context) -> Printed:
    return ctx.read(lambda snapshot: Printed(story_index(snapshot).as_json(), warnings=described_problems(snapshot)))


@frozen
class CheckInput:
    draw: bool = param("Also opens each page of each mockup in a browser, and fails on one that throws.", default=False)


def _check(given: CheckInput, ctx: Context) -> Printed:
    # No service reports these, since an editor asks the services at its start, and these need the compiler.
    from storyd.services.api.story_args import refused_args

    undrawn = []
    if given.draw:
        from storyd.toolsets.mockup.drawn_check import drawing_diagnostics

        with contextlib.suppress(DiagnosedError):
            undrawn = drawing_diagnostics(ctx)

    def read(snapshot: Snapshot) -> Printed:
        diagnostics = ctx.host.diagnostics(snapshot) + undrawn
        # Without valid settings there are no stories to check, and their problem is listed already.
        with contextlib.suppress(DiagnosedError):
            diagnostics += refused_args(snapshot)
        found = [(item, shown_path(snapshot, item.path)) for item in sorted(diagnostics)]
        errors = sum(item.severity == "error" for item, _ in found)
        counts = {"error": errors, "warning": len(found) - errors}
        summary = ", ".join(counted(count, name) for name, count in counts.items())
        return Printed(
            {
                "diagnostics": [item.as_json(path) for item, path in found],
                "errors": errors,
                "warnings": counts["warning"],
            },
            "\n".join([*(item.describe(path) for item, path in found), f"{summary}." if found else "No problems."]),
            ok=errors == 0,
        )

    return ctx.read(read)


COMMANDS = {
    "index": Command("index", "Prints Storybook's index.json. With -o FILE, writes it there.", NoInput, _index),
    "check": Command("check", "Lists every problem as file:line:column. Exits with 1 on an error.", CheckInput, _check),
    "stats": STATS,
    "init": INIT,
}
