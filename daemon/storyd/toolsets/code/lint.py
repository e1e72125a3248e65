"""`code lint`, `code fix` and `storyd lint`. The rules are imported at the first call."""

from typing import Literal

from attrs import Factory, frozen

from storyd.analysis.schema import param
from storyd.toolsets.declare import Command, Context, Outcome, Printed, Tool


@frozen
class LintInput:
    files: list[str] = param("Files or folders. Default: all.", default=Factory(list))
    since: str | None = param("Only what is new since this git ref, such as HEAD.", default=None)


@frozen
class ReportInput(LintInput):
    format: Literal["text", "sarif", "github"] = param("`github` prints annotations for Actions.", default="text")


def _lint(given: LintInput, ctx: Context) -> Outcome:
    from storyd.toolsets.code.findings import lint_outcome

    return lint_outcome(ctx, given.files, given.since)


def _fix(given: LintInput, ctx: Context) -> Outcome:
    from storyd.toolsets.code.findings import fix_outcome

    return fix_outcome(ctx, given.files, given.since)


def _report(given: ReportInput, ctx: Context) -> Printed:
    from storyd.toolsets.code.findings import printed_report

    return printed_report(ctx, given.files, given.since, given.format)


LINT = Tool(
    "lint",
    "Lint against the design system",
    "Finds deprecated or wrong props, raw elements, and values that should be tokens. Call it after editing UI code.",
    "read",
    LintInput,
    _lint,
    positional="files",
    narrowing="Name fewer files, or give `since`.",
)
FIX = Tool(
    "fix",
    "Fix lint findings",
    "Applies the certain fixes of lint, and lists what is left.",
    "project",
    LintInput,
    _fix,
    positional="files",
    narrowing="Name fewer files, or give `since`.",
)
LINT_COMMAND = Command(
    "lint",
    "Prints the findings of `code lint` for CI, as text, SARIF or GitHub annotations. Exits with 1 on any finding.",
    ReportInput,
    _report,
    positional="files",
)
