"""Which stories a run is for."""

from typing import Any

from attrs import Factory, define

from storyd.analysis.diagnostics import Diagnostic
from storyd.analysis.index.model import Entry
from storyd.analysis.markdown import inline_code
from storyd.services.index.service import story_index
from storyd.services.mockup.changes import impact_with_mockups
from storyd.toolsets.stories.changed import changed_data
from storyd.toolsets.stories.refs import StoryRef, UnknownStory, find_story
from storyd.toolsets.test.inputs import RunInput
from storyd.workspace import disk
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot

_CHANGE_NOTES = (
    "changedConfigFiles",
    "pendingFiles",
    "unresolvedImports",
    "ignoredFiles",
    "unreachableFiles",
    "doubts",
)


@define
class Selection:
    """`errors` are those of story files that belong in the run, but whose stories cannot be listed."""

    stories: list[Entry]
    errors: list[Diagnostic]
    is_partial: bool = False
    summary: dict[str, Any] = Factory(dict)
    not_found: list[str] = Factory(list)
    # The errors, as an answer words them.
    problems: list[str] = Factory(list)


def select(snapshot: Snapshot, given: RunInput, cwd: str) -> Selection:
    """Starts from every story, and lets each selector narrow them."""
    index = story_index(snapshot)
    every = [entry for entry in index.entries.values() if entry.type == "story"]
    errors = [item for item in index.diagnostics if item.severity == "error" and not item.path.endswith(".mdx")]
    selection = Selection(every, errors)
    if given.files:
        _keep_files(snapshot, selection, given.files, cwd)
    if given.changed:
        _keep_changed(snapshot, selection, given.changed if isinstance(given.changed, str) else None)
    if given.stories is not None:
        _keep_named(snapshot, selection, given.stories)
    if selection.summary:
        selection.summary["storyCount"] = len(selection.stories)
    files = {entry.path for entry in selection.stories}
    selection.is_partial = len(selection.stories) < sum(entry.path in files for entry in every)
    selection.problems = [item.describe(shown_path(snapshot, item.path)) for item in selection.errors]
    return selection


def _keep_files(snapshot: Snapshot, selection: Selection, filters: list[str], cwd: str) -> None:
    paths = {entry.path for entry in selection.stories} | {item.path for item in selection.errors}
    files: set[str] = set()
    for words in dict.fromkeys(filters):
        matches = _matching(snapshot, paths, words, cwd)
        files |= matches
        if not matches:
            selection.not_found.append(f"No story file matches {inline_code(words)}.")
    selection.stories = [entry for entry in selection.stories if entry.path in files]
    selection.errors = [item for item in selection.errors if item.path in files]
    selection.summary["files"] = {"filters": filters, "storyFileCount": len(files)}


def _keep_changed(snapshot: Snapshot, selection: Selection, since: str | None) -> None:
    impact, data = impact_with_mockups(snapshot, since), changed_data(snapshot, since)
    ids = {reached.entry.id for reached in impact.stories} | {entry.id for entry in impact.in_doubt}
    selection.stories = [entry for entry in selection.stories if entry.id in ids]
    if not impact.global_chains:
        selection.errors = [item for item in selection.errors if item.path in impact.edits]
    summary = {"storyCount": len(impact.stories), "inDoubtCount": len(impact.in_doubt)}
    summary |= {key: data[key] for key in _CHANGE_NOTES}
    selection.summary["changed"] = summary | {"since": since} if since else summary


def _keep_named(snapshot: Snapshot, selection: Selection, refs: list[StoryRef | str]) -> None:
    ids = set()
    for ref in refs:
        try:
            found = find_story(snapshot, StoryRef(ref) if isinstance(ref, str) else ref)
        except UnknownStory as error:
            selection.not_found.append(error.message)
            continue
        if found.type == "docs":
            selection.not_found.append(f'"{found.id}" is a docs page, not a story.')
        else:
            ids.add(found.id)
    selection.stories = [entry for entry in selection.stories if {entry.id, (entry.parent or entry).id} & ids]
    selection.errors = []
    selection.summary["inputStoryCount"] = len(refs)


def _matching(snapshot: Snapshot, paths: set[str], words: str, cwd: str) -> set[str]:
    """Picks the files at or below a path that exists, or else those whose path from the root holds the words."""
    words = words.replace("\\", "/")
    for place in (disk.resolved(folder, words) for folder in (cwd, snapshot.root) if "\0" not in words):
        real = disk.real_path(snapshot, place).rstrip("/")
        if inside := {path for path in paths if f"{path}/".startswith((f"{place}/", f"{real}/"))}:
            return inside
    return {path for path in paths if words.casefold() in f"./{shown_path(snapshot, path)}".casefold()}
