"""`stories changed`."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from storyd.analysis.graph.model import Request
from storyd.analysis.wording import counted
from storyd.services.index.service import story_index
from storyd.services.stories.impact import STATUSES, Reached, impact_since
from storyd.services.stories.mockups import mockups_reached
from storyd.toolsets.budget import MAX_MARKDOWN_BYTES
from storyd.toolsets.declare import Outcome
from storyd.toolsets.stories.wording import (
    code,
    code_list,
    component_lines,
    short_chain,
    shown_paths,
    some_of,
    story_row,
)
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot, query

_HEADINGS = {"new": "New stories:", "modified": "Modified stories:", "affected": "Related stories:"}
_FILE_NOTES = {
    "unindexedStoryFiles": "Changed story files that have no story in the index",
    "unreachableFiles": "Changed files that no story imports",
    "unusedChanges": "Changed only in parts that no story uses",
    "cosmeticFiles": "Changed only in comments, formatting or types",
}


@query
def changed_data(snapshot: Snapshot, since: str | None) -> dict[str, Any]:
    impact = impact_since(snapshot, since)

    def row(reached: Reached) -> dict[str, Any]:
        status = {"storyId": reached.entry.id, "statusValue": f"status-value:{reached.status}"}
        return status | story_row(reached.entry) | {"chain": shown_paths(snapshot, reached.chain)}

    counts = Counter(reached.status for reached in impact.stories)
    return {
        "stories": [row(reached) for reached in impact.stories],
        "counts": {status: counts[status] for status in STATUSES},
        "unreachableFiles": shown_paths(snapshot, impact.unreachable),
        "unreachableFilesTruncated": False,
        "unindexedStoryFiles": shown_paths(snapshot, impact.unindexed),
        "changedConfigFiles": shown_paths(snapshot, (chain[-1] for chain in impact.global_chains)),
        "pendingFiles": [],
        **({} if since is None else {"since": since}),
        "affectsEveryStory": bool(impact.global_chains),
        "docs": [row(reached) for reached in impact.docs],
        "mockups": [
            {
                "name": item.name,
                "statusValue": f"status-value:{item.status}",
                "chain": shown_paths(snapshot, item.chain),
            }
            for item in mockups_reached(snapshot, since)
        ],
        "removedStories": [story_row(entry) for entry in impact.removed],
        "cosmeticFiles": shown_paths(snapshot, impact.cosmetic),
        "unusedChanges": shown_paths(snapshot, impact.unused),
        "ignoredFiles": shown_paths(snapshot, impact.ignored),
        **doubts(snapshot, impact.unresolved),
    }


def doubts(snapshot: Snapshot, unresolved: tuple[tuple[str, Request], ...]) -> dict[str, Any]:
    problems = [item for item in story_index(snapshot).diagnostics if item.severity == "error"]
    return {
        "unresolvedImports": [
            {"file": shown_path(snapshot, path), "specifier": request.specifier} for path, request in unresolved
        ],
        "problems": [item.describe(shown_path(snapshot, item.path)) for item in problems],
    }


def caveats(data: dict[str, Any]) -> Iterator[str]:
    """What could hide an effect. An answer that rests on the changes repeats these."""
    if data["problems"]:
        yield f"Stories may be missing, since the index has errors:\n- {some_of(data['problems'], chr(10) + '- ')}"
    importers: dict[str, list[str]] = {}
    for item in data["unresolvedImports"]:
        importers.setdefault(item["specifier"], []).append(item["file"])
    unresolved = [
        f"{code(specifier)} in {code(first)}" + (f" and {len(rest)} more" if rest else "")
        for specifier, (first, *rest) in importers.items()
    ]
    if unresolved:
        yield f"These imports cannot be resolved, and may hide an effect: {some_of(unresolved, '; ')}."
    if data.get("ignoredFiles"):
        yield f"Git ignores these imported files, so an edit to them is not seen: {code_list(data['ignoredFiles'])}."


def every_story_line(data: dict[str, Any]) -> str:
    return (
        f"Every story is affected, since the preview or the config depends on {code_list(data['changedConfigFiles'])}."
    )


@query
def changed_outcome(snapshot: Snapshot, since: str | None) -> Outcome:
    data = changed_data(snapshot, since)
    # Ids give way to counts, for the stories that matter least first.
    attempts = (_markdown(data, STATUSES[:detailed]) for detailed in (3, 2, 1))
    text = next((text for text in attempts if len(text.encode(errors="replace")) < MAX_MARKDOWN_BYTES), None)
    telemetry = {"storyCount": len(data["stories"])} | {f"{key}StoryCount": n for key, n in data["counts"].items()}
    return Outcome(True, data, text or _markdown(data, ()), telemetry)


def _markdown(data: dict[str, Any], detailed: tuple[str, ...]) -> str:
    blocks = [_headline(data), *([every_story_line(data)] if data["affectsEveryStory"] else []), *caveats(data)]
    blocks += [f"{note}: {code_list(data[key])}." for key, note in _FILE_NOTES.items() if data[key]]
    if removed := [row["storyId"] for row in data["removedStories"]]:
        blocks.append(f"Stories that no longer exist: {code_list(removed)}.")
    if len(detailed) < len(STATUSES):
        blocks.append("To fit the size limit, some stories are only counted. The JSON answer has every id.")
    for status in STATUSES:
        rows = [row for row in data["stories"] if row["statusValue"].endswith(status)]
        if rows and not (status == "affected" and data["affectsEveryStory"]):
            blocks.append("\n".join([_HEADINGS[status], *component_lines(rows, with_ids=status in detailed)]))
    pages = [row for row in data["docs"] if len(row["chain"]) == 1 or not data["affectsEveryStory"]]
    if pages:
        blocks.append("\n".join(["Docs pages:", *component_lines(pages, with_ids="affected" in detailed)]))
    if data["mockups"]:
        blocks.append("\n".join(["Mockups:", *map(_mockup_line, data["mockups"])]))
    return "\n\n".join(blocks)


def _mockup_line(row: dict[str, Any]) -> str:
    why = f"through {short_chain(row['chain'][1:])}" if row["chain"][1:] else row["statusValue"].partition(":")[2]
    return f"- {code(row['name'])} ({why})"


def _headline(data: dict[str, Any]) -> str:
    since = f" since {code(data['since'])}" if "since" in data else ""
    if not data["stories"]:
        return f"No new, modified, or related stories detected{since}."
    found, counts = counted(len(data["stories"]), "changed story", "changed stories"), data["counts"]
    return (
        f"Detected {found}{since} ({counts['new']} new, {counts['modified']} modified, {counts['affected']} related)."
    )
