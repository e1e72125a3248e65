"""How a caller names a story."""

from typing import Any

from attrs import asdict, frozen

from storyd.analysis.index.ids import name_from_export
from storyd.analysis.index.model import Entry
from storyd.analysis.schema import camel_case, param
from storyd.analysis.suggest import closest, did_you_mean
from storyd.services.index.service import story_index
from storyd.workspace import disk
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot


@frozen
class StoryRef:
    story_id: str | None = param("A story id.", default=None)
    absolute_story_path: str | None = param("With exportName, in place of storyId.", default=None)
    export_name: str | None = param("The story's export.", default=None)
    explicit_story_name: str | None = param("Its `name`, if set.", default=None)

    def as_json(self) -> dict[str, Any]:
        return {camel_case(key): value for key, value in asdict(self).items() if value is not None}


def find_story(snapshot: Snapshot, ref: StoryRef) -> Entry | str:
    """The entry, or a message that says why there is none."""
    index = story_index(snapshot)
    if ref.story_id is not None:
        if ref.story_id in index.entries:
            return index.entries[ref.story_id]
        return f'No story found for story ID "{ref.story_id}".{did_you_mean(closest(ref.story_id, index.entries))}'
    if ref.absolute_story_path is None or ref.export_name is None or "\0" in ref.absolute_story_path:
        return "Name a story by storyId, or by both absoluteStoryPath and exportName."
    given = disk.resolved(snapshot.root, ref.absolute_story_path.replace("\\", "/"))
    paths = {given, disk.real_path(snapshot, given)}
    stories = [entry for entry in index.entries.values() if entry.is_story and entry.path in paths]
    by_export = (entry for entry in stories if entry.export_name == ref.export_name)
    by_name = (entry for entry in stories if entry.name in (ref.explicit_story_name, name_from_export(ref.export_name)))
    if found := next(by_export, None) or next(by_name, None):
        return found
    problems = [item.describe(shown_path(snapshot, item.path)) for item in index.diagnostics if item.path in paths]
    if stories:
        hint = f"It exports: {', '.join(str(entry.export_name) for entry in stories)}."
    else:
        hint = " ".join(problems) or "The file has no stories. Check the path, and `stories` in the Storybook config."
    where = f'export name "{ref.export_name}" with absolute file path "{ref.absolute_story_path}"'
    return f"No story found for {where}. {hint}"
