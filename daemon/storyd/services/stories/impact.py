"""Which stories the uncommitted changes, or those since a ref, reach."""

import os
import re
from collections.abc import Iterator
from typing import Literal

from attrs import Factory, define, frozen

from storyd.analysis.graph.files import READABLE_EXTENSIONS
from storyd.analysis.graph.model import Request
from storyd.analysis.index.csf import CSF_FILE
from storyd.analysis.index.entries import story_entries
from storyd.analysis.index.mdx import MDX_FILE
from storyd.analysis.index.model import Entry
from storyd.analysis.index.specifiers import Specifier
from storyd.services.index.config import storybook_config
from storyd.services.index.service import read_story_file
from storyd.services.mockup.files import mockups_dir
from storyd.services.stories.edits import Edit, edits_since, scope
from storyd.services.stories.graph import entries_by_file, module_graph, unresolved_imports
from storyd.services.stories.seeds import MEDIA_EXTENSIONS, Seeds
from storyd.services.stories.spread import Seed, Spread, Trail
from storyd.workspace import git
from storyd.workspace.snapshot import Snapshot, query

Status = Literal["new", "modified", "affected"]
STATUSES: tuple[Status, ...] = ("new", "modified", "affected")

_STORY_NAME = re.compile(r"\.(stories|story)\.\w+$")


@frozen
class Reached:
    """`chain` leads from the entry's file to a file that changed."""

    entry: Entry
    status: Status
    chain: tuple[str, ...]


@define(eq=False)
class Impact:
    """Every changed file that no story shows is in one of `cosmetic`, `unused`, `unreachable` and `unindexed`."""

    stories: list[Reached] = Factory(list)
    docs: list[Reached] = Factory(list)
    removed: list[Entry] = Factory(list)
    # For each file that affects every story, the chain from the config to it.
    global_chains: list[tuple[str, ...]] = Factory(list)
    cosmetic: list[str] = Factory(list)
    unused: list[str] = Factory(list)
    unreachable: list[str] = Factory(list)
    unindexed: list[str] = Factory(list)
    unresolved: tuple[tuple[str, Request], ...] = ()
    ignored: list[str] = Factory(list)
    # Each file that is marked, with the exports that are. None stands for the whole file.
    marked: dict[str, dict[str | None, Trail]] = Factory(dict)
    edited: frozenset[str] = frozenset()


@query
def impact_since(snapshot: Snapshot, since: str | None) -> Impact:
    edits = edits_since(snapshot, since)
    impact = Impact(ignored=_ignored_files(snapshot), edited=frozenset(edits))
    if not edits:
        return impact
    seeds = Seeds(snapshot, edits, impact.ignored)
    every_seed: list[Seed] = []
    nearest: dict[str, Trail] = {}
    for edit in edits.values():
        own_marks = seeds.own_marks(edit)
        found = seeds.seeds(edit, own_marks)
        every_seed += found
        config_chain = (edit.path,) if own_marks and seeds.is_config(edit) else seeds.spread.config_chain(found)
        if config_chain:
            impact.global_chains.append(config_chain)
        is_shown, closest = _nearest_stories(seeds.spread, found)
        if not seeds.changes_dependencies(edit):
            nearest |= {id: trail for id, trail in closest.items() if id not in nearest or trail.distance == 0}
        if not is_shown and not config_chain:
            _set_aside(snapshot, impact, edit, is_cosmetic=not own_marks)

    trails = _follow(seeds.spread, every_seed, impact) | nearest
    _list_entries(snapshot, impact, edits, trails, set(nearest))
    if len(impact.cosmetic) < len(edits):
        impact.unresolved = unresolved_imports(snapshot)
    return impact


def _ignored_files(snapshot: Snapshot) -> list[str]:
    """Imported files of which git cannot tell whether they changed."""
    status = git.work_tree_status(snapshot, scope(snapshot))
    if all(os.path.basename(path) == "node_modules" for path in status.ignored):
        return []
    return sorted(filter(status.ignores, module_graph(snapshot).targets))


def _nearest_stories(spread: Spread, seeds: list[Seed]) -> tuple[bool, dict[str, Trail]]:
    """Whether one edit shows anywhere, and the stories at the least distance from it."""
    is_shown, limit = False, None
    nearest: dict[str, Trail] = {}
    for mark, trail in spread.marks(seeds):
        if limit is not None and trail.distance > limit:
            break
        entries = spread.entries(mark)
        is_shown |= bool(entries)
        for entry in entries:
            if entry.type == "story" or trail.cause is None:
                nearest.setdefault(entry.id, trail)
                limit = trail.distance
    return is_shown, nearest


def _follow(spread: Spread, seeds: list[Seed], impact: Impact) -> dict[str, Trail]:
    trails: dict[str, Trail] = {}
    for mark, trail in spread.marks(seeds):
        if mark.kind in ("whole", "export"):
            impact.marked.setdefault(mark.path, {}).setdefault(mark.name or None, trail)
        for entry in spread.entries(mark):
            trails.setdefault(entry.id, trail)
    return trails


def _set_aside(snapshot: Snapshot, impact: Impact, edit: Edit, *, is_cosmetic: bool) -> None:
    path = edit.path
    mockups = mockups_dir(snapshot)
    if is_cosmetic:
        impact.cosmetic.append(path)
    elif edit.after is None or path.startswith(f"{mockups}/"):
        return
    elif path in module_graph(snapshot).targets:
        impact.unused.append(path)
    elif _STORY_NAME.search(path) or _specifier_for(snapshot, path):
        impact.unindexed.append(path)
    elif path.endswith((*READABLE_EXTENSIONS, *MEDIA_EXTENSIONS)):
        impact.unreachable.append(path)


def _list_entries(
    snapshot: Snapshot, impact: Impact, edits: dict[str, Edit], trails: dict[str, Trail], nearest: set[str]
) -> None:
    files = entries_by_file(snapshot)
    old_entries = {edit.path: _old_entries(snapshot, edit) for edit in edits.values()}
    old_ids = {entry.id for entries in old_entries.values() for entry in entries or ()}
    current = {entry.id: (path, entry) for path, entries in files.items() for entry in entries}
    for path, entry in current.values():
        trail = trails.get(entry.id)
        is_known = path in edits and (edits[path].before is None or old_entries[path] is not None)
        status: Status
        chain: tuple[str, ...]
        if is_known and entry.id not in old_ids:
            status, chain = "new", (path,)
        elif trail is not None:
            status, chain = "modified" if entry.id in nearest else "affected", trail.chain
        elif impact.global_chains:
            status, chain = "affected", (path, *impact.global_chains[0])
        else:
            continue
        (impact.stories if entry.type == "story" else impact.docs).append(Reached(entry, status, chain))
    for listed in (impact.stories, impact.docs):
        listed.sort(key=lambda item: (STATUSES.index(item.status), item.entry.id))
    gone = (entry for entries in old_entries.values() for entry in entries or () if entry.id not in current)
    impact.removed = sorted(gone, key=lambda entry: entry.id)
    emptied = {entry.path for entry in impact.removed if entry.path in files}
    impact.unused = [path for path in impact.unused if path not in emptied]


def _specifier_for(snapshot: Snapshot, path: str) -> Specifier | None:
    def matching() -> Iterator[Specifier]:
        for specifier in storybook_config(snapshot).specifiers:
            folder = specifier.directory.rstrip("/") + "/"
            if path.startswith(folder) and specifier.glob.matches(path.removeprefix(folder)):
                yield specifier

    return next(matching(), None)


def _old_entries(snapshot: Snapshot, edit: Edit) -> list[Entry] | None:
    """The stories that a file had. None if it is not a kind of file whose old stories can be read."""
    path = edit.path
    specifier = _specifier_for(snapshot, path) if edit.before and not MDX_FILE.search(path) else None
    if specifier is None or not (path.endswith(".svelte") or CSF_FILE.search(path)):
        return None
    file = read_story_file(path, edit.old_text)
    made = story_entries(path, file, specifier.title(path, file.title), None, storybook_config(snapshot).rules)
    return [entry for entry in made.entries if entry.type == "story"]
