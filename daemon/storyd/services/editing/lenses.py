"""Links from a component to its stories and its uses, and from components and stories to the mockups that use them."""

from attrs import frozen

from storyd.analysis.diagnostics import Lines, Span
from storyd.analysis.usage.model import FileKind
from storyd.analysis.wording import counted
from storyd.services.code.index import Usage, usage_index
from storyd.services.code.subjects import own_subjects
from storyd.services.editing.files import Spot, has_code_tools, has_mockups, saved_draft
from storyd.services.editing.symbols import declared_at, story_spot, subjects
from storyd.services.mockup.blocks import story_entry
from storyd.services.mockup.files import file_path, mockup_names
from storyd.services.mockup.uses import mockup_uses
from storyd.workspace import disk
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot, query

# Each with a label.
Targets = list[tuple[str, Spot]]


@frozen
class Lens:
    spot: Spot
    title: str
    targets: Targets


@query
def _first_uses(snapshot: Snapshot, mockup: str) -> dict[Spot, Spot]:
    """From the declaration of each thing that a mockup uses, to the first place where it does."""
    path = file_path(snapshot, mockup)
    draft, found = saved_draft(snapshot, path), {}
    lines, homes = Lines(draft.text), {subject.id: subject.spot for subject in subjects(snapshot)}
    for use in reversed(mockup_uses(snapshot, mockup)):
        story = story_entry(snapshot, use.story_id) if use.story_id else None
        component = declared_at(snapshot, use.target) or homes.get(use.component_id or "")
        for declaration in filter(None, (component, story_spot(story) if story else None)):
            found[declaration] = Spot(path, lines.span(*draft.root.nearest(use.paths[0]).extent))
    return found


def _uses_in_app(snapshot: Snapshot) -> dict[Spot, Targets]:
    found: dict[Spot, Targets] = {}
    for id, subject in own_subjects(snapshot).items():
        usages = [usage for usage in usage_index(snapshot).by_component.get(id, ()) if usage.kind is FileKind.APP]
        declaration = declared_at(snapshot, subject.entry.target) if usages and subject.entry else None
        if declaration is not None:
            found.setdefault(declaration, []).extend(_use_target(snapshot, usage) for usage in usages)
    return found


def _use_target(snapshot: Snapshot, usage: Usage) -> tuple[str, Spot]:
    label = f"{shown_path(snapshot, usage.path)}:{usage.position.line + 1}"
    return label, Spot(usage.path, Span(usage.position, usage.position))


@query
def lenses_by_file(snapshot: Snapshot) -> dict[str, list[Lens]]:
    """Gives the code lenses of every file, by its real path."""
    stories: dict[Spot, Targets] = {}
    for subject in subjects(snapshot):
        if declaration := declared_at(snapshot, subject.target):
            listed = [(f"{subject.title}: {story.name}", story_spot(story)) for story in subject.stories]
            stories.setdefault(declaration, []).extend(listed)
    mockups: dict[Spot, Targets] = {}
    for mockup in mockup_names(snapshot) if has_mockups(snapshot) else ():
        for declaration, use in _first_uses(snapshot, mockup).items():
            mockups.setdefault(declaration, []).append((mockup, use))

    found: dict[str, list[Lens]] = {}
    uses = _uses_in_app(snapshot) if has_code_tools(snapshot) else {}
    for table, one, several in ((stories, "story", "stories"), (mockups, "mockup", "mockups"), (uses, "use", "uses")):
        for spot, targets in table.items():
            title = counted(len(targets), one, several)
            found.setdefault(disk.real_path(snapshot, spot.path), []).append(Lens(spot, title, targets))
    return found
