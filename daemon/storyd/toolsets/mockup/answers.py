"""What the mockup tools' inputs and answers have in common."""

from collections.abc import Iterable
from typing import Any

from storyd.analysis.spec.issues import Issue
from storyd.toolsets.declare import Context

MOCKUP = "Its name."


def tool_name(ctx: Context, tool: str) -> str:
    return ctx.spell("mockup", tool, "_")


def by_severity(issues: Iterable[Issue]) -> dict[str, list[dict[str, Any]]]:
    grouped: dict[str, list[dict[str, Any]]] = {"errors": [], "warnings": []}
    for issue in issues:
        grouped[f"{issue.severity}s"].append(issue.as_json())
    return grouped


def issue_counts(grouped: dict[str, Any]) -> dict[str, Any]:
    return {"errorCount": len(grouped["errors"]), "warningCount": len(grouped["warnings"])}


def issue_lines(grouped: dict[str, Any]) -> list[str]:
    return [
        f"- {severity} at {issue['path'] or 'the top'}: {issue['message']} [{issue['code']}]"
        for severity in ("error", "warning")
        for issue in grouped[f"{severity}s"]
    ]
