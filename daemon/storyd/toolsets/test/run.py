"""`test run`: the run, and its answer in Storybook's JSON shape."""

import os
import re
from collections import Counter
from typing import Any

from storyd.services.test.results import Message, Results
from storyd.services.test.service import TestService
from storyd.toolsets.declare import Context, Outcome
from storyd.toolsets.test.markdown import failures, run_markdown
from storyd.toolsets.test.selection import select
from storyd.toolsets.test.tools import RunInput
from storyd.workspace.resolve import is_installed
from storyd.workspace.tethered import without_colour
from storyd.workspace.vitest import RunFailed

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
                data |= {"status": "completed", "result": _result(results, root, given.a11y)}
    data |= {"notFoundMessages": selection.not_found, "problems": selection.unreadable}
    data |= {"selection": selection.summary} if selection.summary else {}
    reporter = given.reporter or ("minimal" if ctx.consumer == "mcp" else "default")
    ok = data["status"] != "error" and not failures(data)
    telemetry = {"status": data["status"], "storyCount": len(selection.stories), "passed": ok, "runA11y": given.a11y}
    return Outcome(ok, data, run_markdown(data, reporter), telemetry)


def _message(error: Message, root: str) -> str:
    text = _STACK_LINE.sub("", _DEBUG_LINK.sub("", without_colour(error["message"])))
    return re.sub(rf"(?:https?://[\w.]+:\d+(?:/@fs)?)?{re.escape(root)}/", "", text).strip()


def _stack(error: Message, root: str) -> str:
    """Only the frames in the user's own files."""
    own = (frame for frame in error["frames"] if not is_installed(frame["file"]) and os.path.isfile(frame["file"]))
    places = (
        (frame["method"], f"{os.path.relpath(frame['file'], root)}:{frame['line']}:{frame['column']}") for frame in own
    )
    lines = dict.fromkeys(f"    at {method} ({place})" if method else f"    at {place}" for method, place in places)
    return "\n".join(list(lines)[:_MOST_FRAMES])


def _status(id: str, type_id: str, title: str, value: str, description: str = "") -> dict[str, str]:
    return {
        "storyId": id,
        "typeId": type_id,
        "value": f"status-value:{value}",
        "title": title,
        "description": description,
    }


def _result(results: Results, root: str, a11y: bool) -> dict[str, Any]:
    tests, checks = [], []
    for id, story in results.stories.items():
        errors = dict.fromkeys(f"{_message(error, root)}\n{_stack(error, root)}".rstrip() for error in story.errors)
        value = "success" if story.is_passing else "error"
        tests.append(_status(id, "storybook/component-test", "Component tests", value, "\n".join(errors)))
        values = (_A11Y_VALUES.get(report["status"], "error") for report in story.a11y)
        checks += [_status(id, "storybook/a11y", "Accessibility tests", value) for value in values]

    def counts(statuses: list[dict[str, str]], *values: str) -> dict[str, int]:
        counted = Counter(status["value"] for status in statuses)
        return {value: counted[f"status-value:{value}"] for value in values}

    findings = {
        id: [item for item in story.a11y if item["status"] != "passed"] for id, story in results.stories.items()
    }
    return {
        "triggeredBy": "external:storyd",
        "config": {"coverage": False, "a11y": a11y},
        "componentTestStatuses": tests,
        "a11yStatuses": checks,
        "componentTestCount": counts(tests, "success", "error"),
        "a11yCount": counts(checks, "success", "warning", "error"),
        "a11yReports": {id: reports for id, reports in findings.items() if reports},
        "reports": {
            id: [{"type": "a11y", "status": report["status"]} for report in story.a11y]
            for id, story in results.stories.items()
            if story.a11y
        },
        "storyIds": list(results.selected),
        "skippedStoryIds": results.skipped,
        "totalTestCount": len(tests),
        "startedAt": round(results.started_at * 1000),
        "finishedAt": round(results.finished_at * 1000),
        "unhandledErrors": [
            {"name": error["name"], "message": _message(error, root), "stack": _stack(error, root)}
            for error in results.unhandled
        ],
        "importPaths": {id: entry.import_path for id, entry in results.selected.items()},
    }
