"""The answers of `code lint`, `code fix` and `storyd lint`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from storyd.analysis.components.to_json import JsonObject
from storyd.analysis.lint.model import LintFinding
from storyd.analysis.lint.reports import finding_json, github_annotation, sarif
from storyd.analysis.markdown import as_text
from storyd.analysis.summary import one_line
from storyd.analysis.wording import counted
from storyd.services.code.files import repository_top
from storyd.services.lint.fixing import apply_fixes, plan_fixes
from storyd.services.lint.rules import LintReport
from storyd.services.lint.service import chosen_files, findings_in
from storyd.toolsets.declare import Context, Outcome, Printed
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot
from storyd_shared import filepath

_MOST_NOTES = 10
# A fix may uncover another, as when a token's successor is renamed in its turn.
_MOST_ROUNDS = 4


def _report(snapshot: Snapshot, ctx: Context, files: list[str], since: str | None) -> LintReport:
    paths = chosen_files(snapshot, files, ctx.client.cwd or snapshot.root) if files else None
    if since is None:
        return findings_in(snapshot, paths)
    from storyd.services.lint.since import findings_since

    return findings_since(snapshot, paths, since)


def _rows(snapshot: Snapshot, findings: Sequence[LintFinding]) -> list[dict[str, object]]:
    return [finding_json(shown_path(snapshot, finding.path), finding) for finding in findings]


def _data(snapshot: Snapshot, report: LintReport) -> JsonObject:
    return {"findings": _rows(snapshot, report.findings), "notes": list(report.notes)}


def counts_by_rule(findings: Sequence[LintFinding]) -> dict[str, int]:
    return dict(Counter(finding.code.value for finding in findings).most_common())


def _summary(report: LintReport, since: str | None) -> str:
    kind = "finding" if since is None else "new finding"
    if not report.findings:
        return f"No {kind}s{' in what was checked' if report.notes else ''}."
    counts = ", ".join(f"{count} {code}" for code, count in counts_by_rule(report.findings).items())
    return f"{counted(len(report.findings), kind)}: {counts}."


def _listing(snapshot: Snapshot, findings: Sequence[LintFinding], notes: Sequence[str]) -> Iterator[str]:
    if notes:
        yield "\nNot checked in full:"
        yield from (f"- {one_line(note)}" for note in notes[:_MOST_NOTES])
    if len(notes) > _MOST_NOTES:
        yield f"- and {len(notes) - _MOST_NOTES} more, in the JSON answer"
    for path, listed in groupby(findings, key=lambda finding: finding.path):
        yield f"\n## {as_text(shown_path(snapshot, path))}"
        for finding in listed:
            start, mark = finding.span.start, " (fixable)" if finding.certain_fix else ""
            yield f"- {start.line + 1}:{start.column + 1} {finding.code.value}{mark}: {one_line(finding.message)}"


def _is_ok(report: LintReport) -> bool:
    return all(finding.severity != "error" for finding in report.findings)


def lint_outcome(ctx: Context, files: list[str], since: str | None) -> Outcome:
    def answer(snapshot: Snapshot) -> Outcome:
        report = _report(snapshot, ctx, files, since)
        fixable = sum(finding.certain_fix is not None for finding in report.findings)
        offer = f" `{ctx.spell('code', 'fix')}` fixes {fixable}." if fixable and not ctx.client.safe else ""
        lines = [_summary(report, since) + offer, *_listing(snapshot, report.findings, report.notes)]
        telemetry = {"findingCount": len(report.findings), "fixableCount": fixable}
        return Outcome(_is_ok(report), _data(snapshot, report), "\n".join(lines), telemetry)

    return ctx.read(answer)


def fix_outcome(ctx: Context, files: list[str], since: str | None) -> Outcome:
    fixed: list[LintFinding] = []
    for _ in range(_MOST_ROUNDS):
        plan = ctx.read(lambda snapshot: plan_fixes(snapshot, _report(snapshot, ctx, files, since)))
        if not plan.rewrites:
            break
        apply_fixes(ctx.host.workspace.root, plan, ctx.client.caller)
        fixed += [finding for rewrite in plan.rewrites for finding in rewrite.fixed]

    def answer(snapshot: Snapshot) -> Outcome:
        left = _report(snapshot, ctx, files, since)
        changed = sorted({shown_path(snapshot, finding.path) for finding in fixed})
        done = f"Fixed {counted(len(fixed), 'finding')} in {counted(len(changed), 'file')}."
        rest = f"Left to do by hand: {_summary(left, since)}" if left.findings else "No findings are left."
        notes = (*plan.notes, *left.notes)
        lines = [f"{done if fixed else 'Nothing has a certain fix.'} {rest}", *_listing(snapshot, left.findings, notes)]
        data = _data(snapshot, LintReport(left.findings, notes)) | {"fixed": _rows(snapshot, fixed), "files": changed}
        telemetry = {"findingCount": len(left.findings), "fixedCount": len(fixed)}
        return Outcome(True, data, "\n".join(lines), telemetry)

    return ctx.read(answer)


def printed_report(ctx: Context, files: list[str], since: str | None, format: str) -> Printed:
    def answer(snapshot: Snapshot) -> Printed:
        report = _report(snapshot, ctx, files, since)
        # GitHub finds a file by its path in the repository, of which the project may be only a part.
        located = [(filepath.relpath(item.path, repository_top(snapshot)), item) for item in report.findings]
        if format == "sarif":
            return Printed(sarif(located, report.notes), ok=not located, warnings=report.notes)
        if format == "github":
            lines = [github_annotation(path, finding) for path, finding in located]
        else:
            lines = [item.diagnostic.describe(shown_path(snapshot, item.path)) for item in report.findings]
        text = "\n".join([*lines, _summary(report, since)])
        return Printed(_data(snapshot, report), text, ok=not located, warnings=report.notes)

    return ctx.read(answer)
