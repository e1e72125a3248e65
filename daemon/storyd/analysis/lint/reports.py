"""Findings in the forms that other programs read. Each comes with its path as that program should see it."""

from collections.abc import Sequence
from urllib.parse import quote

from storyd.analysis.diagnostics import Span
from storyd.analysis.lint.model import SUMMARIES, LintFinding

Located = tuple[str, LintFinding]

_MESSAGE_ESCAPES = {ord("%"): "%25", ord("\r"): "%0D", ord("\n"): "%0A"}
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | {ord(":"): "%3A", ord(","): "%2C"}


def _numbers(span: Span) -> tuple[int, int, int, int]:
    return span.start.line + 1, span.start.column + 1, span.end.line + 1, span.end.column + 1


def finding_json(path: str, finding: LintFinding) -> dict[str, object]:
    found: dict[str, object] = {**finding.diagnostic.as_json(path)}
    if finding.suggestion is not None:
        found["suggestion"] = finding.suggestion
    if fix := finding.certain_fix:
        place = zip(("line", "column", "endLine", "endColumn"), _numbers(fix.span), strict=True)
        found["fix"] = {**dict(place), "text": fix.text}
    return found


def _region(span: Span) -> dict[str, int]:
    return dict(zip(("startLine", "startColumn", "endLine", "endColumn"), _numbers(span), strict=True))


def _result(path: str, finding: LintFinding) -> dict[str, object]:
    artifact = {"uri": quote(path)}
    result: dict[str, object] = {
        "ruleId": finding.code.value,
        "level": finding.severity,
        "message": {"text": finding.message},
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": _region(finding.span)}}],
    }
    if fix := finding.certain_fix:
        replacement = {"deletedRegion": _region(fix.span), "insertedContent": {"text": fix.text}}
        result["fixes"] = [{"artifactChanges": [{"artifactLocation": artifact, "replacements": [replacement]}]}]
    return result


def sarif(findings: Sequence[Located], notes: Sequence[str]) -> dict[str, object]:
    """Gives a SARIF 2.1.0 log. `notes` say what could not be checked."""
    rules = [{"id": rule.value, "shortDescription": {"text": summary}} for rule, summary in SUMMARIES.items()]
    notifications = [{"level": "warning", "message": {"text": note}} for note in notes]
    run = {
        "tool": {"driver": {"name": "storyd", "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(path, finding) for path, finding in findings],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def github_annotation(path: str, finding: LintFinding) -> str:
    """Gives the workflow command that makes GitHub Actions show a finding on its line."""
    line, column, end_line, end_column = _numbers(finding.span)
    columns = f",col={column},endColumn={end_column}" if line == end_line else ""
    place = f"file={path.translate(_PROPERTY_ESCAPES)},line={line},endLine={end_line}{columns}"
    return f"::{finding.severity} {place},title={finding.code.value}::{finding.message.translate(_MESSAGE_ESCAPES)}"
