"""What the mockup tools' inputs and answers have in common."""

from collections.abc import Iterable
from typing import Any

import orjson

from storyd.analysis.markdown import as_text
from storyd.analysis.spec.issues import Issue
from storyd.toolsets.budget import MAX_MARKDOWN_BYTES
from storyd.toolsets.declare import Context

MOCKUP = "Its name."

# What the body of a limited answer may take. The rest is for its heading, and for saying what it left out.
ROOM = MAX_MARKDOWN_BYTES - 2000
FOR_ALL = "With --json or `json: true`, the answer is complete."


def tool_name(ctx: Context, tool: str) -> str:
    return ctx.spell("mockup", tool, "_")


def is_data_limited(ctx: Context) -> bool:
    """Tells whether a model reads the answer's JSON without having asked for it. Beside Markdown it is complete."""
    return ctx.is_limited and ctx.format == "json"


def json_size(value: object) -> int:
    return len(orjson.dumps(value))


def text_size(text: str) -> int:
    return len(text.encode(errors="replace"))


def count_that_fits(sizes: Iterable[int], room: int) -> int:
    """Counts the leading items that fit in `room` bytes, with a comma or line break after each."""
    count = 0
    for size in sizes:
        room -= size + 1
        if room < 0:
            break
        count += 1
    return count


def by_severity(issues: Iterable[Issue]) -> dict[str, list[dict[str, Any]]]:
    grouped: dict[str, list[dict[str, Any]]] = {"errors": [], "warnings": []}
    for issue in issues:
        grouped[f"{issue.severity}s"].append(issue.as_json())
    return grouped


def issue_counts(grouped: dict[str, Any]) -> dict[str, Any]:
    return {"errorCount": len(grouped["errors"]), "warningCount": len(grouped["warnings"])}


def _place(issue: dict[str, Any]) -> str:
    return f"line {issue['line']}, column {issue['column']}" if "line" in issue else as_text(issue["path"] or "the top")


def issue_lines(grouped: dict[str, Any]) -> list[str]:
    """Gives one line for each issue, although its path and message may quote a key with a line break."""
    return [
        f"- {severity} at {_place(issue)}: {' '.join(issue['message'].splitlines())} [{issue['code']}]"
        for severity in ("error", "warning")
        for issue in grouped[f"{severity}s"]
    ]
