"""Which mockups a change reaches."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from attrs import frozen

from storyd.analysis.graph.model import EVERY_EXPORT
from storyd.analysis.graph.requests import module_request
from storyd.services.mockup.files import file_path
from storyd.services.stories.edits import edits_since
from storyd.services.stories.graph import origin_of, used_by_mockups
from storyd.services.stories.impact import Impact, Status, impact_since
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.targets import find_targets

if TYPE_CHECKING:
    from storyd.services.mockup.uses import Use


@frozen
class ReachedMockup:
    """`chain` leads from the spec to a file that changed."""

    name: str
    status: Status
    chain: tuple[str, ...]


@query
def mockups_reached(snapshot: Snapshot, since: str | None) -> tuple[ReachedMockup, ...]:
    edits, impact = edits_since(snapshot, since), impact_since(snapshot, since)
    stories = {reached.entry.id: reached.chain for reached in impact.stories}
    stories |= {entry.id: (entry.path,) for entry in impact.removed}
    found = []
    for name, uses in used_by_mockups(snapshot).items():
        spec = file_path(snapshot, name)
        if spec in edits and spec not in impact.cosmetic:
            found.append(ReachedMockup(name, "modified" if edits[spec].before else "new", (spec,)))
            continue
        chains = [stories[use.story_id] for use in uses if use.story_id in stories]
        chains += [chain for use in uses if use.story_id is None for chain in _chains(snapshot, use, impact)]
        # A name that means nothing now may have lost its meaning to an edit.
        lost = [use.name.partition(".")[0] for use in uses if use.story_id is None and use.target is None]
        chains += [(path,) for path, edit in edits.items() if any(word in edit.old_text for word in lost)]
        if chains or impact.global_chains:
            found.append(ReachedMockup(name, "affected", (spec, *min(chains or impact.global_chains, key=len))))
    return tuple(found)


def _chains(snapshot: Snapshot, use: "Use", impact: Impact) -> Iterator[tuple[str, ...]]:
    target = use.target
    if target is None:
        return
    own = disk.real_path(snapshot, target.file)
    if target.specifier is None:
        yield from (trail.chain for trail in impact.marked.get(own, {}).values())
        return
    found = find_targets(snapshot, os.path.dirname(own), origin_of(snapshot, own), module_request(target.specifier))
    for path in found.files or (own,):
        marked = impact.marked.get(path, {})
        yield from (marked[name].chain for name in (None, EVERY_EXPORT, *target.names[:1]) if name in marked)
