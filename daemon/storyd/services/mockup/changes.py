"""Which mockups a change reaches."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from attrs import frozen

from storyd.analysis.graph.model import EVERY_EXPORT
from storyd.analysis.graph.requests import module_request
from storyd.services.mockup.files import file_path, mockup_names
from storyd.services.stories.impact import Impact, Status, impact_since
from storyd.services.stories.imports import origin_of
from storyd.workspace import disk
from storyd.workspace.packages import is_installed
from storyd.workspace.settings import settings
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.targets import find_targets

if TYPE_CHECKING:
    from storyd.services.mockup.uses import BlockUse

_Chain = tuple[str, ...]


@frozen
class ReachedMockup:
    """`chain` leads from the spec to a file that changed."""

    name: str
    status: Status
    chain: _Chain


@query
def _uses_by_mockup(snapshot: Snapshot) -> dict[str, tuple["BlockUse", ...]]:
    names = mockup_names(snapshot) if settings(snapshot).enables("mockup") else ()
    if not names:
        return {}
    # Imported here because it brings in the docs service, which would slow a cold answer.
    from storyd.services.mockup.uses import mockup_uses

    return {name: mockup_uses(snapshot, name) for name in names}


@query
def files_in_mockups(snapshot: Snapshot) -> tuple[str, ...]:
    """Lists the files of the components that mockups use, which need have no story."""
    used = {path for uses in _uses_by_mockup(snapshot).values() for use in uses for path in use.files}
    return tuple(sorted(disk.real_path(snapshot, path) for path in used if not is_installed(path)))


def impact_with_mockups(snapshot: Snapshot, since: str | None) -> Impact:
    return impact_since(snapshot, since, files_in_mockups(snapshot))


@query
def mockups_reached(snapshot: Snapshot, since: str | None) -> tuple[ReachedMockup, ...]:
    impact = impact_with_mockups(snapshot, since)
    stories = {reached.entry.id: reached.chain for reached in impact.stories}
    stories |= {entry.id: (entry.path,) for entry in impact.removed}
    found = []
    for name, uses in _uses_by_mockup(snapshot).items():
        spec = file_path(snapshot, name)
        if spec in impact.edits and spec not in impact.cosmetic:
            found.append(ReachedMockup(name, "modified" if impact.edits[spec].before else "new", (spec,)))
            continue
        chains = [chain for use in uses for chain in _chains(snapshot, use, impact, stories)] or impact.global_chains
        if chains:
            found.append(ReachedMockup(name, "affected", (spec, *min(chains, key=len))))
    return tuple(found)


def _chains(snapshot: Snapshot, use: "BlockUse", impact: Impact, stories: dict[str, _Chain]) -> Iterator[_Chain]:
    """Lists the ways in which changes reach one story or component of a mockup."""
    if use.story_id is not None:
        if use.story_id in stories:
            yield stories[use.story_id]
        return
    target = use.target
    if target is None:
        # A name that means nothing now may have lost its meaning to an edit.
        word = use.name.partition(".")[0]
        yield from ((path,) for path, edit in impact.edits.items() if word in edit.old_text)
        return
    if use.is_dependency:
        yield from ((path,) for path in impact.dependency_edits)
        return
    own = disk.real_path(snapshot, target.file)
    if target.specifier is None:
        yield from (trail.chain for trail in impact.marked.get(own, {}).values())
        return
    found = find_targets(snapshot, os.path.dirname(own), origin_of(snapshot, own), module_request(target.specifier))
    for path in found.files or (own,):
        marked = impact.marked.get(path, {})
        yield from (marked[name].chain for name in (None, EVERY_EXPORT, *target.names[:1]) if name in marked)
