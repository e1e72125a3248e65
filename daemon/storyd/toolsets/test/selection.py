"""Which stories a run is for."""

from typing import Any

from attrs import Factory, define

from storyd.analysis.index.model import Entry
from storyd.services.index.service import story_index
from storyd.services.stories.impact import impact_since
from storyd.toolsets.stories.changed import changed_data
from storyd.toolsets.stories.refs import StoryRef, find_story
from storyd.toolsets.stories.wording import code
from storyd.toolsets.test.tools import RunInput
from storyd.workspace import disk
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot

_CHANGE_NOTES = ("changedConfigFiles", "pendingFiles", "unresolvedImports", "ignoredFiles", "unreachableFiles")


@define
class Selection:
    """`unreadable` holds the errors of story files that belong in the run, but whose stories cannot be listed."""

    stories: list[Entry]
    is_partial: bool = False
    summary: dict[str, Any] = Factory(dict)
    not_found: list[str] = Factory(list)
    unreadable: list[str] = Factory(list)


def select(snapshot: Snapshot, given: RunInput, cwd: str) -> Selection:
    index = story_index(snapshot)
    every = [entry for entry in index.entries.values() if entry.type == "story"]
    errors = [item for item in index.diagnostics if item.severity == "error" and not item.path.endswith(".mdx")]
    selection = Selection(every)
    if given.files:
        paths = {entry.path for entry in every} | {item.path for item in errors}
        matches = {words: _matching(snapshot, paths, words, cwd) for words in given.files}
        selection.not_found += [f"No story file matches {code(words)}." for words in matches if not matches[words]]
        files = set().union(*matches.values())
        selection.stories = [entry for entry in selection.stories if entry.path in files]
        errors = [item for item in errors if item.path in files]
        selection.summary["files"] = {"filters": given.files, "storyFileCount": len(files)}
    if given.changed:
        since = given.changed if isinstance(given.changed, str) else None
        data, impact = changed_data(snapshot, since), impact_since(snapshot, since)
        ids = {row["storyId"] for row in data["stories"]}
        selection.stories = [entry for entry in selection.stories if entry.id in ids]
        errors = [item for item in errors if item.path in impact.edited or data["affectsEveryStory"]]
        notes = {key: data[key] for key in _CHANGE_NOTES} | ({"since": since} if since else {})
        selection.summary["changed"] = {"storyCount": len(ids), **notes}
    if given.stories is not None:
        found = [find_story(snapshot, StoryRef(ref) if isinstance(ref, str) else ref) for ref in given.stories]
        selection.not_found += [item for item in found if isinstance(item, str)]
        named = [item for item in found if isinstance(item, Entry)]
        selection.not_found += [f'"{item.id}" is a docs page, not a story.' for item in named if item.type == "docs"]
        ids = {entry.id for entry in named}
        selection.stories = [entry for entry in selection.stories if {entry.id, (entry.parent or entry).id} & ids]
        errors = []
        selection.summary["inputStoryCount"] = len(given.stories)
    if selection.summary:
        selection.summary["storyCount"] = len(selection.stories)
    files = {entry.path for entry in selection.stories}
    selection.is_partial = len(selection.stories) < sum(entry.path in files for entry in every)
    selection.unreadable = [item.describe(shown_path(snapshot, item.path)) for item in errors]
    return selection


def _matching(snapshot: Snapshot, paths: set[str], words: str, cwd: str) -> set[str]:
    """A path that exists is taken as one. Anything else is looked for in the paths from the project root."""
    words = words.replace("\\", "/")
    for place in (disk.resolved(folder, words) for folder in (cwd, snapshot.root) if "\0" not in words):
        real = disk.real_path(snapshot, place).rstrip("/")
        if inside := {path for path in paths if f"{path}/".startswith((f"{place}/", f"{real}/"))}:
            return inside
    return {path for path in paths if words.casefold() in f"./{shown_path(snapshot, path)}".casefold()}
