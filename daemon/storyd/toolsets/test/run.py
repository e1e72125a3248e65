"""`test run`: the run, and its answer in Storybook's JSON shape."""

from collections import Counter
from typing import Any

from storyd.services.test.results import Results, StoryResult
from storyd.services.test.service import TestService
from storyd.toolsets.declare import Context, Outcome
from storyd.toolsets.test.errors import error_message, error_stack, error_text
from storyd.toolsets.test.inputs import RunInput
from storyd.toolsets.test.junit import junit_xml
from storyd.toolsets.test.markdown import failures, run_markdown
from storyd.toolsets.test.selection import select
from storyd.workspace.vitest import RunFailed
from storyd_shared import filepath
from storyd_shared.errors import StorydError
from storyd_shared.output import write_output

_A11Y_VALUES = {"passed": "success", "warning": "warning", "failed": "error"}


def run_tests(given: RunInput, ctx: Context) -> Outcome:
    service, caller, root = ctx.service(TestService), ctx.client.caller, ctx.host.workspace.root
    cwd = ctx.client.cwd or root
    # A forgotten value would make a story file's path the value, and that file would be overwritten.
    if given.junit is not None and (not given.junit.lower().endswith(".xml") or "\0" in given.junit):
        raise StorydError("input-invalid", "`junit` must name a file that ends in .xml. No test was run.")
    data: dict[str, Any] = {"status": "no-stories", "a11y": given.a11y}
    outcome: Results | RunFailed | None = None
    with service.turn(caller):
        # Chosen only now, since files may have changed during the wait.
        selection = ctx.read(lambda snapshot: select(snapshot, given, cwd))
        if selection.stories:
            try:
                outcome = service.run(
                    selection.stories, caller, is_partial=selection.is_partial, a11y=given.a11y, seconds=given.timeout
                )
            except RunFailed as error:
                outcome = error
                data |= {"status": "error", "error": error.as_json()}
            else:
                data |= {"status": "completed", "result": _result(outcome, root, a11y=given.a11y)}
    data |= {"notFoundMessages": selection.not_found, "problems": selection.problems}
    data |= {"selection": selection.summary} if selection.summary else {}
    if given.junit is not None:
        data["junit"] = filepath.normpath(filepath.join(cwd, given.junit))
        write_output(data["junit"], junit_xml(outcome, [*selection.not_found, *selection.problems], root))
    reporter = given.reporter or ("minimal" if ctx.consumer == "mcp" else "default")
    ok = data["status"] != "error" and not failures(data)
    telemetry = {"status": data["status"], "storyCount": len(selection.stories), "passed": ok, "runA11y": given.a11y}
    return Outcome(ok, data, run_markdown(data, reporter), telemetry)


def _status(id: str, type_id: str, title: str, value: str, description: str = "") -> dict[str, str]:
    return {
        "storyId": id,
        "typeId": type_id,
        "value": f"status-value:{value}",
        "title": title,
        "description": description,
    }


def _test_status(id: str, story: StoryResult, root: str) -> dict[str, str]:
    errors = dict.fromkeys(error_text(error, root) for error in story.errors)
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
            {"name": error.name, "message": error_message(error, root), "stack": error_stack(error, root)}
            for error in results.unhandled
        ],
        "importPaths": {id: entry.import_path for id, entry in results.selected.items()},
    }
