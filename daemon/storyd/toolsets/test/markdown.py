"""A test run in Markdown."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from storyd.analysis.markdown import fenced, inline_code
from storyd.analysis.wording import counted, shortened
from storyd.toolsets.budget import MAX_MARKDOWN_BYTES
from storyd.toolsets.stories.changed import caveats, every_story_line
from storyd.toolsets.stories.wording import code_list, some_of, stories_counted
from storyd.toolsets.test.inputs import Reporter

Data = dict[str, Any]

_MOST_ERROR_CHARACTERS = 2500
_MOST_NOTE_CHARACTERS = 500
_MOST_ELEMENTS = 3
_ROOM_FOR_NOTE = 300


def failures(data: Data) -> list[str]:
    """Lists each reason for which the run counts as failed."""
    result = data.get("result")
    found = [
        (len(data["notFoundMessages"]), "argument", "not used"),
        (len(data["problems"]), "indexing error", "kept stories from running"),
        (result and result["componentTestCount"]["error"], "component test", "failed"),
        (result and result["a11yCount"]["error"], "accessibility check", "failed"),
        (result and len(result["unhandledErrors"]), "unhandled error", "occurred"),
    ]
    return [f"{counted(count, what)} {outcome}" for count, what, outcome in found if count]


def run_markdown(data: Data, reporter: Reporter) -> str:
    if data["status"] == "error":
        return f"Error: {data['error']['message'].strip()} [{data['error']['code']}]"
    if data["status"] == "no-stories":
        return "\n".join([*_notes(data), f"{'Failed' if failures(data) else 'Nothing is selected'}: no tests ran."])
    verdict = "## Result\n\n" + "\n".join([*_notes(data), *_verdict(data)])
    result = data["result"]
    lists, details = list(_lists(result, reporter)), list(_details(result, reporter))
    # The verdict comes last, so room is made for it: first the lists of what passed go, then the last details.
    room = MAX_MARKDOWN_BYTES - _ROOM_FOR_NOTE - _size([verdict])
    if _size(lists + details) <= room:
        return "\n\n".join([*lists, *details, verdict])
    kept = []
    for block in details:
        room -= _size([block])
        if room >= 0:
            kept.append(block)
    note = f"To fit the size limit, passing stories and {counted(len(details) - len(kept), 'finding')} are left out."
    return "\n\n".join([*kept, f"{note} The JSON answer has everything.", verdict])


def _size(blocks: list[str]) -> int:
    return sum(len(block.encode(errors="replace")) + 2 for block in blocks)


def _having(statuses: list[Data], value: str) -> list[str]:
    return list(dict.fromkeys(row["storyId"] for row in statuses if row["value"] == f"status-value:{value}"))


def _passing(result: Data) -> list[str]:
    inaccessible = set(_having(result["a11yStatuses"], "error"))
    return [id for id in _having(result["componentTestStatuses"], "success") if id not in inaccessible]


def _lists(result: Data, reporter: Reporter) -> Iterator[str]:
    paths = result["importPaths"]
    if reporter == "default" and result["componentTestStatuses"]:
        ran = Counter(paths[row["storyId"]] for row in result["componentTestStatuses"])
        passed = Counter(paths[id] for id in _passing(result))
        lines = (f"- {inline_code(path)}: {passed[path]} of {count} passed" for path, count in ran.items())
        yield "## Story Files\n\n" + "\n".join(lines)
    if reporter == "verbose":
        checks = _having(result["a11yStatuses"], "success")
        for title, ids in (("Passing Stories", _passing(result)), ("Passing Accessibility Checks", checks)):
            if ids:
                yield f"## {title}\n\n" + "\n".join(f"- {id}" for id in ids)


def _fenced(text: str) -> str:
    if len(text) > _MOST_ERROR_CHARACTERS:
        message, at, stack = text.partition("\n    at ")
        text = f"{message[:_MOST_ERROR_CHARACTERS]} …{at}{stack[:_MOST_ERROR_CHARACTERS]}"
    return fenced(text)


def _details(result: Data, reporter: Reporter) -> Iterator[str]:
    by_error: dict[str, list[str]] = {}
    for row in result["componentTestStatuses"]:
        if row["value"] == "status-value:error":
            by_error.setdefault(row["description"], []).append(row["storyId"])
    failing = [
        f"### {first}\n\n{_fenced(error)}" + (f"\n\nWith the same error: {code_list(rest)}." if rest else "")
        for error, (first, *rest) in by_error.items()
    ]
    errors = dict.fromkeys(f"{item['name']}: {item['message']}\n{item['stack']}" for item in result["unhandledErrors"])
    sections = {
        "Failing Stories": failing,
        "Accessibility Warnings": list(_findings(result, "warning", reporter)),
        "Accessibility Violations": list(_findings(result, "failed", reporter)),
        "Unhandled Errors": [_fenced(error.rstrip()) for error in errors],
    }
    for title, blocks in sections.items():
        if blocks:
            yield f"## {title}\n\n{blocks[0]}"
            yield from blocks[1:]


def _findings(result: Data, status: str, reporter: Reporter) -> Iterator[str]:
    reports = ((id, report) for id, listed in result["a11yReports"].items() for report in listed)
    for id, report in reports:
        if report["status"] != status:
            continue
        lines = [f"### {id}", "", *([f"The check could not run: {report['error']}"] if "error" in report else [])]
        for violation in report["violations"]:
            lines.append(f"- {violation['id']} ({violation['impact']}): {violation['help']}")
            shown = violation["nodes"] if reporter == "verbose" else violation["nodes"][:_MOST_ELEMENTS]
            for node in shown:
                advice = " ".join((node["failureSummary"] or "").split()) if status == "failed" else ""
                lines.append(f"  - {inline_code(node['html'])} {advice}".rstrip())
            if hidden := len(violation["nodes"]) - len(shown):
                lines.append(f"  - and {counted(hidden, 'more element')}")
        yield "\n".join(lines)


def _notes(data: Data) -> Iterator[str]:
    selection, parts = data.get("selection", {}), []
    if files := selection.get("files"):
        verb = "matches" if files["storyFileCount"] == 1 else "match"
        parts.append(f"{counted(files['storyFileCount'], 'story file')} {verb} {code_list(files['filters'])}")
    if changed := selection.get("changed"):
        since = f" since {inline_code(changed['since'])}" if "since" in changed else ""
        parts.append(counted(changed["storyCount"], "changed story", "changed stories") + since)
        if changed["inDoubtCount"]:
            parts.append(f"{changed['inDoubtCount']} more in doubt")
    if parts:
        yield f"{'; '.join(parts)}: selected {stories_counted(selection['storyCount'])}."
    if changed:
        yield from _change_notes(changed)
    yield from caveats({"unresolvedImports": [], **(changed or {}), "problems": data["problems"]})
    if data["notFoundMessages"]:
        # However many there are, and however long, they must leave room for the verdict.
        yield some_of([shortened(message, _MOST_NOTE_CHARACTERS) for message in data["notFoundMessages"]], "\n")


def _change_notes(changed: Data) -> Iterator[str]:
    if changed["changedConfigFiles"]:
        yield every_story_line(changed)
    if changed["unreachableFiles"]:
        yield f"No story imports these changed files: {code_list(changed['unreachableFiles'])}."
    if not changed["storyCount"] and not changed["inDoubtCount"] and "since" not in changed:
        yield "Only uncommitted changes count. To test a branch, give `changed` the ref that it started from."


def _verdict(data: Data) -> Iterator[str]:
    result = data["result"]
    if result["skippedStoryIds"]:
        yield f"Left out by their tags or by the Vitest config: {code_list(result['skippedStoryIds'])}."
    passed = len(_passing(result))
    if failed := failures(data):
        others = f"; {stories_counted(passed)} passed" if passed else ""
        yield f"Failed: {', '.join(failed)}{others}."
    else:
        yield f"Passed: {counted(passed, 'component test')} passed." if passed else "No component tests ran."
    checks = result["a11yCount"]
    if any(checks.values()):
        warnings = counted(checks["warning"], "warning")
        yield f"Accessibility: {checks['success']} passed, {warnings}, {checks['error']} failed."
