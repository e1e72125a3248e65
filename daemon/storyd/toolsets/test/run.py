"""`test run`: the run, and its answer in Storybook's JSON shape."""

import os
import re
from collections import Counter
from typing import Any

from storyd.services.test.results import Results, StoryResult
from storyd.services.test.service import TestService
from storyd.toolsets.declare import Context, Outcome
from storyd.toolsets.test.inputs import RunInput
from storyd.toolsets.test.markdown import failures, run_markdown
from storyd.toolsets.test.selection import select
from storyd.workspace.packages import is_installed
from storyd.workspace.tethered import without_colour
from storyd.workspace.vitest import RunError, RunFailed

_A11Y_VALUES = {"passed": "success", "warning": "warning", "failed": "error"}
_DEBUG_LINK = re.compile(r"\s*Click to debug the error directly in Storybook: \S+\s*")
_STACK_LINE = re.compile(r"\n\s+at .*/node_modules/.*")
_MOST_FRAMES = 10


def run_tests(given: RunInput, ctx: Context) -> Outcome:
    service, caller, root = ctx.service(TestService), ctx.client.caller, ctx.host.workspace.root
    data: dict[str, Any] = {"status": "no-stories", "a11y": given.a11y}
    with service.turn(caller):
        # Chosen only now, since files may have changed during the wait.
        selection = ctx.read(lambda snapshot: select(snapshot, given, ctx.client.cwd or root))
        if selection.stories:
            try:
                results = service.run(
                    selection.stories, caller, is_partial=selection.is_partial, a11y=given.a11y, seconds=given.timeout
                )
            except RunFailed as error:
                data |= {"status": "error", "error": error.as_json()}
            else:
                data |= {"status": "completed", "result": _result(results, root, a11y=given.a11y)}
    data |= {"notFoundMessages": selection.not_found, "problems": selection.problems}
    data |= {"selection": selection.summary} if selection.summary else {}
    reporter = given.reporter or ("minimal" if ctx.consumer == "mcp" else "default")
    ok = data["status"] != "error" and not failures(data)
    telemetry = {"status": data["status"], "storyCount": len(selection.stories), "passed": ok, "runA11y": given.a11y}
    return Outcome(ok, data, run_markdown(data, reporter), telemetry)


def _message(error: RunError, root: str) -> str:
    text = _STACK_LINE.sub("", _DEBUG_LINK.sub("", without_colour(error.message)))
    return re.sub(rf"(?:https?://[\w.]+:\d+(?:/@fs)?)?{re.escape(root)}/", "", text).strip()


def _stack(error: RunError, root: str) -> str:
    """Writes only the frames in the user's own files."""
    lines: dict[str, None] = {}
    for frame in error.frames:
        if not is_installed(frame.file) and os.path.isfile(frame.file):
            place = f"{os.path.relpath(frame.file, root)}:{frame.line}:{frame.column}"
            lines[f"    at {frame.method} ({place})" if frame.method else f"    at {place}"] = None
    return "\n".join(list(lines)[:_MOST_FRAMES])


def _status(id: str, type_id: str, title: str, value: str, description: str = "") -> dict[str, str]:
    return {
        "storyId": id,
        "typeId": type_id,
        "value": f"status-value:{value}",
        "title": title,
        "description": description,
    }


def _test_status(id: str, story: StoryResult, root: str) -> dict[str, str]:
    errors = dict.fromkeys(f"{_message(error, root)}\n{_stack(error, root)}".rstrip() for error in story.errors)
    value = "success" if story.is_passing else "error"
    return _status(id, "storybook/component-test", "Component tests", value, "\n".join(errors))


def _counts(statuses: list[dict[str, str]], *values: str) -> dict[str, int]:
    counted = Counter(status["value"] for status in statuses)
    return {value: counted[f"status-value:{value}"] for value in values}


def _result(results: Results, root: str, *, a11y: bool) -> dict[str, Any]:
    tests = [_test_status(id, story, root) for id, story in results.stories.items()]
    checks = []
    reports: dict[str, list[dict[str, str]]] = {}
    findings: dict[str, list[object]] = {}
    for id, story in results.stories.items():
        for report in story.a11y:
            status = report["status"]
            checks.append(_status(id, "storybook/a11y", "Accessibility tests", _A11Y_VALUES.get(status, "error")))
            reports.setdefault(id, []).append({"type": "a11y", "status": status})
            if status != "passed":
                findings.setdefault(id, []).append(report)
    return {
        "triggeredBy": "external:storyd",
        "config": {"coverage": False, "a11y": a11y},
        "componentTestStatuses": tests,
        "a11yStatuses": checks,
        "componentTestCount": _counts(tests, "success", "error"),
        "a11yCount": _counts(checks, "success", "warning", "error"),
        "a11yReports": findings,
        "reports": reports,
        "storyIds": list(results.selected),
        "skippedStoryIds": results.skipped,
        "totalTestCount": len(tests),
        "startedAt": round(results.started_at * 1000),
        "finishedAt": round(results.finished_at * 1000),
        "unhandledErrors": [
            {"name": error.name, "message": _message(error, root), "stack": _stack(error, root)}
            for error in results.unhandled
        ],
        "importPaths": {id: entry.import_path for id, entry in results.selected.items()},
    }
