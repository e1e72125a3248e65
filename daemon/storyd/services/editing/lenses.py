"""Links from a component to its stories, and from both to the mockups that use them."""

from attrs import frozen

from storyd.analysis.diagnostics import Lines
from storyd.analysis.wording import counted
from storyd.services.editing.files import Spot, has_mockups, saved_draft
from storyd.services.editing.symbols import declared_at, story_spot, subjects
from storyd.services.mockup.blocks import story_entry
from storyd.services.mockup.files import file_path, mockup_names
from storyd.services.mockup.uses import mockup_uses
from storyd.workspace import disk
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
    for table, one, several in ((stories, "story", "stories"), (mockups, "mockup", "mockups")):
        for spot, targets in table.items():
            title = counted(len(targets), one, several)
            found.setdefault(disk.real_path(snapshot, spot.path), []).append(Lens(spot, title, targets))
    return found
