"""`stories changed`."""

from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from storyd.analysis.diagnostics import Diagnostic
from storyd.analysis.graph.model import Request
from storyd.analysis.markdown import inline_code
from storyd.analysis.wording import counted, shortened
from storyd.services.index.service import story_index
from storyd.services.mockup.changes import ReachedMockup, impact_with_mockups, mockups_reached
from storyd.services.stories.doubts import Doubt, DoubtReason
from storyd.services.stories.impact import STATUSES, Reached
from storyd.toolsets.budget import MAX_MARKDOWN_BYTES
from storyd.toolsets.declare import Outcome
from storyd.toolsets.stories.wording import (
    code_list,
    component_lines,
    short_chain,
    shown_paths,
    some_of,
    stories_counted,
    story_row,
)
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot, query

_LONGEST_SPECIFIER = 200
_HEADINGS = {"new": "New stories:", "modified": "Modified stories:", "affected": "Related stories:"}
_FILE_NOTES = {
    "unindexedStoryFiles": "Changed story files that have no story in the index",
    "unreachableFiles": "Changed files that no story imports",
    "unusedChanges": "Changed only in parts that no story uses",
    "cosmeticFiles": "Changed only in comments, formatting or types",
}
_DOUBT_NOTES = {
    DoubtReason.MAY_BE_READ: "A config or a plug-in may read these changed files",
    DoubtReason.AUTO_IMPORTS: "The config lets any file use these changed files with no import",
    DoubtReason.IGNORED: "These inputs were written after the last commit, and git cannot say what changed in them",
    DoubtReason.NOT_CHECKED_OUT: "These changed files are outside the sparse checkout",
}
# Ids give way to counts, for the stories that matter least first.
_DETAIL_LEVELS = (STATUSES, ("new", "modified"), ("new",))


@query
def changed_data(snapshot: Snapshot, since: str | None) -> dict[str, Any]:
    impact, mockups = impact_with_mockups(snapshot, since), mockups_reached(snapshot, since)
    specs = [item.chain[0] for item in mockups if item.status != "affected"]

    # The stories of one file mostly share their chain.
    shown_chain = cache(partial(shown_paths, snapshot))

    def row(reached: Reached) -> dict[str, Any]:
        status = {"storyId": reached.entry.id, "statusValue": f"status-value:{reached.status}"}
        return status | story_row(reached.entry) | {"chain": shown_chain(reached.chain)}

    counts = Counter(reached.status for reached in impact.stories)
    return {
        "stories": [row(reached) for reached in impact.stories],
        "counts": {status: counts[status] for status in STATUSES},
        "unreachableFiles": shown_paths(snapshot, (path for path in impact.unreachable if path not in specs)),
        "unreachableFilesTruncated": False,
        "unindexedStoryFiles": shown_paths(snapshot, impact.unindexed),
        "changedConfigFiles": shown_paths(snapshot, (chain[-1] for chain in impact.global_chains)),
        "pendingFiles": [],
        **({} if since is None else {"since": since}),
        "affectsEveryStory": bool(impact.global_chains),
        "docs": [row(reached) for reached in impact.docs],
        "mockups": [_mockup_row(snapshot, item) for item in mockups],
        "removedStories": [story_row(entry) for entry in impact.removed],
        "tracedFiles": shown_paths(snapshot, sorted({*impact.traced, *specs})),
        "cosmeticFiles": shown_paths(snapshot, impact.cosmetic),
        "unusedChanges": shown_paths(snapshot, impact.unused),
        "ignoredFiles": shown_paths(snapshot, impact.ignored),
        "doubts": _doubt_rows(snapshot, impact.doubts),
        "storiesInDoubt": [entry.id for entry in impact.in_doubt],
        **gaps(snapshot, impact.unresolved, impact.config_problems),
    }


def _mockup_row(snapshot: Snapshot, mockup: ReachedMockup) -> dict[str, object]:
    chain = shown_paths(snapshot, mockup.chain)
    return {"name": mockup.name, "statusValue": f"status-value:{mockup.status}", "chain": chain}


def _doubt_rows(snapshot: Snapshot, doubts: list[Doubt]) -> list[dict[str, str]]:
    reasons = dict.fromkeys((doubt.path, doubt.reason) for doubt in doubts)
    return [{"file": shown_path(snapshot, path), "reason": reason.value} for path, reason in reasons]


def gaps(
    snapshot: Snapshot, unresolved: tuple[tuple[str, Request], ...], config_problems: tuple[Diagnostic, ...]
) -> dict[str, Any]:
    """Gives the unresolved imports and the errors of the index and of configs, which may hide stories."""
    found = dict.fromkeys((*story_index(snapshot).diagnostics, *config_problems))
    problems = [item for item in found if item.severity == "error"]
    return {
        "unresolvedImports": [
            {"file": shown_path(snapshot, path), "specifier": request.specifier} for path, request in unresolved
        ],
        "problems": [item.describe(shown_path(snapshot, item.path)) for item in problems],
    }


def caveats(data: dict[str, Any]) -> Iterator[str]:
    """Says what could hide an effect. An answer that rests on the changes repeats these."""
    if data["problems"]:
        yield f"Stories may be missing, because of these errors:\n- {some_of(data['problems'], chr(10) + '- ')}"
    importers: dict[str, list[str]] = {}
    for item in data["unresolvedImports"]:
        importers.setdefault(shortened(item["specifier"], _LONGEST_SPECIFIER), []).append(item["file"])
    unresolved = [
        f"{inline_code(specifier)} in {inline_code(first)}" + (f" and {len(rest)} more" if rest else "")
        for specifier, (first, *rest) in importers.items()
    ]
    if unresolved:
        yield f"These imports cannot be resolved, and may hide an effect: {some_of(unresolved, '; ')}."
    for reason, note in _DOUBT_NOTES.items():
        if files := [item["file"] for item in data.get("doubts", ()) if item["reason"] == reason]:
            yield f"{note}: {code_list(files)}."
    if ignored := data.get("ignoredFiles"):
        yield f"Git ignores these inputs, so only edits made while storyd runs are seen: {code_list(ignored)}."


def every_story_line(data: dict[str, Any]) -> str:
    return (
        f"Every story is affected, since the preview or the config depends on {code_list(data['changedConfigFiles'])}."
    )


@query
def changed_outcome(snapshot: Snapshot, since: str | None) -> Outcome:
    data = changed_data(snapshot, since)
    attempts = (_markdown(data, detailed) for detailed in _DETAIL_LEVELS)
    text = next((text for text in attempts if len(text.encode(errors="replace")) < MAX_MARKDOWN_BYTES), None)
    telemetry = {"storyCount": len(data["stories"])} | {f"{key}StoryCount": n for key, n in data["counts"].items()}
    return Outcome(True, data, text or _markdown(data, ()), telemetry)


def _markdown(data: dict[str, Any], detailed: tuple[str, ...]) -> str:
    """Writes the answer, with the id of each story whose status is in `detailed`."""
    blocks = [_headline(data), *_notes(data)]
    if len(detailed) < len(STATUSES):
        blocks.append("To fit the size limit, some stories are only counted. The JSON answer has every id.")
    return "\n\n".join([*blocks, *_lists(data, detailed)])


def _notes(data: dict[str, Any]) -> Iterator[str]:
    if data["affectsEveryStory"]:
        yield every_story_line(data)
    if in_doubt := data["storiesInDoubt"]:
        yield f"In doubt, so a test of the changes runs {stories_counted(len(in_doubt))} ({code_list(in_doubt)})."
    yield from caveats(data)
    for key, note in _FILE_NOTES.items():
        if data[key]:
            yield f"{note}: {code_list(data[key])}."
    if removed := [row["storyId"] for row in data["removedStories"]]:
        yield f"Stories that no longer exist: {code_list(removed)}."


def _lists(data: dict[str, Any], detailed: tuple[str, ...]) -> Iterator[str]:
    for status in ("new", "modified") if data["affectsEveryStory"] else STATUSES:
        if rows := [row for row in data["stories"] if row["statusValue"].endswith(status)]:
            yield "\n".join([_HEADINGS[status], *component_lines(rows, with_ids=status in detailed)])
    if pages := [row for row in data["docs"] if len(row["chain"]) == 1 or not data["affectsEveryStory"]]:
        yield "\n".join(["Docs pages:", *component_lines(pages, with_ids="affected" in detailed)])
    if data["mockups"]:
        yield "\n".join(["Mockups:", *map(_mockup_line, data["mockups"])])


def _mockup_line(row: dict[str, Any]) -> str:
    why = f"through {short_chain(row['chain'][1:])}" if row["chain"][1:] else row["statusValue"].partition(":")[2]
    return f"- {inline_code(row['name'])} ({why})"


def _headline(data: dict[str, Any]) -> str:
    since = f" since {inline_code(data['since'])}" if "since" in data else ""
    if not data["stories"] and (data["doubts"] or data["unresolvedImports"] or data["problems"]):
        return f"No change could be traced to a story{since}, but some stories may be affected all the same."
    if not data["stories"]:
        return f"No new, modified, or related stories detected{since}."
    found, counts = counted(len(data["stories"]), "changed story", "changed stories"), data["counts"]
    return (
        f"Detected {found}{since} ({counts['new']} new, {counts['modified']} modified, {counts['affected']} related)."
    )
