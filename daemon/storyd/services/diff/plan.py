"""What one comparison will draw, and what it cannot show."""

import hashlib
import os
from collections.abc import Iterator

from attrs import evolve, frozen

from storyd.analysis.diff.explain import name_key
from storyd.analysis.diff.model import Request
from storyd.analysis.suggest import closest, did_you_mean
from storyd.analysis.wording import first_few
from storyd.services.diff.subjects import MOCKUP, orders_for, story_order
from storyd.services.diff.takes import Order
from storyd.services.index.service import story_index
from storyd.services.mockup import files
from storyd.services.mockup.changes import impact_with_mockups, mockups_reached
from storyd.services.stories.impact import Impact
from storyd.workspace import disk, git
from storyd.workspace.packages import installed_packages
from storyd.workspace.settings import settings, shown_path
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.variables import project_variables
from storyd_shared.errors import StorydError

_MOST_NAMED = 5


@frozen
class Plan:
    """`orders` are for the checkout. `old_ids` may exist at the commit, which is empty if there is none.

    `ignored` has the inputs that git does not hold, and `surroundings` sums up all that both sides take from today.
    """

    orders: list[Order]
    commit: str = ""
    old_ids: tuple[str, ...] = ()
    edited: frozenset[str] = frozenset()
    new_files: frozenset[str] = frozenset()
    ignored: tuple[str, ...] = ()
    surroundings: str = ""
    not_compared: tuple[str, ...] = ()
    has_other_dependencies: bool = False


def _deleted_mockups(snapshot: Snapshot, impact: Impact) -> Iterator[str]:
    for path in impact.edits if settings(snapshot).enables("mockup") else ():
        name = os.path.basename(os.path.dirname(path))
        if path == files.file_path(snapshot, name) and not disk.is_file(snapshot, path):
            yield name


def _reached_ids(snapshot: Snapshot, since: str | None, impact: Impact) -> list[str]:
    entries = [*(reached.entry for reached in impact.stories), *impact.in_doubt, *impact.removed]
    mockups = [*(reached.name for reached in mockups_reached(snapshot, since)), *_deleted_mockups(snapshot, impact)]
    return [*(entry.id for entry in entries if entry.is_story), *(MOCKUP + name for name in mockups)]


def _named_ids(snapshot: Snapshot, names: tuple[str, ...], reached: list[str]) -> list[str]:
    """A component's id stands for its stories."""
    stories = [entry.id for entry in story_index(snapshot).entries.values() if entry.type == "story"]
    known = dict.fromkeys([*stories, *reached, *(MOCKUP + name for name in files.mockup_names(snapshot))])
    ids = []
    for name in names:
        # A page that a changed mockup lacks may be one that it had.
        is_page = name.startswith(MOCKUP) and (name.partition("/")[0] in reached or orders_for(snapshot, [name]))
        if name in known or is_page:
            ids.append(name)
        elif own := [id for id in known if id.startswith(f"{name}--")]:
            ids += own
        else:
            raise StorydError("story-unknown", f'No story found for "{name}".{did_you_mean(closest(name, known))}')
    return ids


def _unreadable(snapshot: Snapshot, impact: Impact, ids: list[str]) -> Iterator[Order]:
    """A story that is missing from a file with a syntax error has not been removed."""
    errors = {item.path: item for item in story_index(snapshot).diagnostics if item.severity == "error"}
    for entry in impact.removed:
        if entry.id in ids and entry.path in errors:
            yield evolve(story_order(entry), problem=errors[entry.path].describe(shown_path(snapshot, entry.path)))


def _listed(snapshot: Snapshot, paths: list[str]) -> str:
    return first_few((shown_path(snapshot, path) for path in paths), _MOST_NAMED)


def _blind_spots(snapshot: Snapshot, impact: Impact) -> Iterator[str]:
    if impact.dependency_edits:
        yield (
            f"The dependencies changed ({_listed(snapshot, impact.dependency_edits)}). "
            "Both sides were drawn with the packages that are installed now, so what that change does is not shown."
        )
    if impact.ignored:
        yield f"Git ignores these inputs, so both sides were drawn with today's: {_listed(snapshot, impact.ignored)}."
    if nested := [path for path in impact.edits if disk.kind(snapshot, f"{path}/.git")]:
        yield f"Both sides were drawn with these submodules as they are now: {_listed(snapshot, nested)}."


def _edited_names(impact: Impact) -> frozenset[str]:
    parts = (path.split("/")[-2:] for path in impact.edits)
    return frozenset(
        name_key(folder if name.startswith("index.") else name.partition(".")[0]) for folder, name in parts
    )


def _surroundings(snapshot: Snapshot, impact: Impact) -> str:
    ignored = [(path, disk.digest(snapshot, path)) for path in impact.ignored]
    place = (snapshot.root, snapshot.workspace.config_dir_override)
    facts = (place, ignored, installed_packages(snapshot), sorted(project_variables(snapshot).items()))
    return hashlib.sha256(ascii(facts).encode()).hexdigest()


def plan_for(snapshot: Snapshot, request: Request) -> Plan:
    impact = impact_with_mockups(snapshot, request.since)
    ids = _reached_ids(snapshot, request.since, impact)
    ids = list(dict.fromkeys(ids if request.ids is None else _named_ids(snapshot, request.ids, ids)))
    commit = git.base_commit(snapshot, request.since) or ""
    new = {reached.entry.id for reached in impact.stories if reached.status == "new"}
    shown = {*impact.traced, *(files.file_path(snapshot, name) for name in files.mockup_names(snapshot))}
    return Plan(
        orders=[*orders_for(snapshot, ids), *_unreadable(snapshot, impact, ids)],
        commit=commit,
        old_ids=tuple(id for id in ids if commit and id not in new),
        edited=_edited_names(impact),
        new_files=frozenset(path for path, edit in impact.edits.items() if edit.before is None and path in shown),
        ignored=tuple(impact.ignored),
        surroundings=_surroundings(snapshot, impact),
        not_compared=tuple(_blind_spots(snapshot, impact)),
        has_other_dependencies=bool(impact.dependency_edits),
    )
