"""How a caller names a story."""

from typing import Any

from attrs import asdict, frozen

from storyd.analysis.index.ids import name_from_export
from storyd.analysis.index.model import Entry
from storyd.analysis.schema import camel_case, param
from storyd.analysis.suggest import closest, did_you_mean
from storyd.services.index.config import NEEDS_STORYBOOK, has_storybook
from storyd.services.index.service import story_index
from storyd.workspace import disk
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot
from storyd_shared.errors import StorydError


@frozen
class StoryRef:
    story_id: str | None = param("A story id.", default=None)
    absolute_story_path: str | None = param("With exportName, in place of storyId.", default=None)
    export_name: str | None = param("The story's export.", default=None)
    explicit_story_name: str | None = param("Its `name`, if set.", default=None)

    def as_json(self) -> dict[str, Any]:
        return {camel_case(key): value for key, value in asdict(self).items() if value is not None}


class UnknownStory(StorydError):
    def __init__(self, message: str) -> None:
        super().__init__("story-unknown", message)


def find_story(snapshot: Snapshot, ref: StoryRef) -> Entry:
    """Finds the story or docs page that a reference names, or raises an UnknownStory that says why there is none."""
    if not has_storybook(snapshot):
        raise UnknownStory(f"There are no stories. {NEEDS_STORYBOOK}")
    entries = story_index(snapshot).entries
    if ref.story_id is not None:
        if ref.story_id in entries:
            return entries[ref.story_id]
        hint = did_you_mean(closest(ref.story_id, entries))
        raise UnknownStory(f'No story found for story ID "{ref.story_id}".{hint}')
    if ref.absolute_story_path is None or ref.export_name is None or "\0" in ref.absolute_story_path:
        raise UnknownStory("Name a story by storyId, or by both absoluteStoryPath and exportName.")
    return _story_in_file(snapshot, ref.absolute_story_path, ref.export_name, ref.explicit_story_name)


def _story_in_file(snapshot: Snapshot, file: str, export_name: str, name: str | None) -> Entry:
    given = disk.resolved(snapshot.root, file.replace("\\", "/"))
    paths = {given, disk.real_path(snapshot, given)}
    stories = [entry for entry in story_index(snapshot).entries.values() if entry.is_story and entry.path in paths]
    by_export = (entry for entry in stories if entry.export_name == export_name)
    by_name = (entry for entry in stories if entry.name in (name, name_from_export(export_name)))
    if found := next(by_export, None) or next(by_name, None):
        return found
    where = f'export name "{export_name}" with absolute file path "{file}"'
    raise UnknownStory(f"No story found for {where}. {_what_it_has(snapshot, paths, stories)}")


def _what_it_has(snapshot: Snapshot, paths: set[str], stories: list[Entry]) -> str:
    if stories:
        return f"It exports: {', '.join(str(entry.export_name) for entry in stories)}."
    diagnostics = story_index(snapshot).diagnostics
    problems = [item.describe(shown_path(snapshot, item.path)) for item in diagnostics if item.path in paths]
    return " ".join(problems) or "The file has no stories. Check the path, and `stories` in the Storybook config."
