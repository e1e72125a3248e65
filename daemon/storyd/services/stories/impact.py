"""Which stories the uncommitted changes, or those since a ref, reach."""

import re
from typing import Literal

from attrs import Factory, define, frozen

from storyd.analysis.diagnostics import Diagnostic
from storyd.analysis.graph.model import Request
from storyd.analysis.index.csf import CSF_FILE
from storyd.analysis.index.entries import story_entries
from storyd.analysis.index.mdx import MDX_FILE
from storyd.analysis.index.model import Entry
from storyd.analysis.index.specifiers import Specifier
from storyd.services.index.config import storybook_config
from storyd.services.index.service import read_story_file
from storyd.services.stories.doubts import Doubt, DoubtFinder, DoubtReason
from storyd.services.stories.edits import Edit, changes_not_checked_out, edits_since
from storyd.services.stories.graph import ModuleGraph, config_problems, entries_by_file, graph_with, unresolved_imports
from storyd.services.stories.ignored import ignored_inputs
from storyd.services.stories.seeds import Effect, Seeds
from storyd.services.stories.spread import Seed, Spread, Trail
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
    """Every changed file is in just one of `traced`, `cosmetic`, `unused`, `unreachable` and `unindexed`."""

    edits: dict[str, Edit]
    ignored: list[str]
    stories: list[Reached] = Factory(list)
    docs: list[Reached] = Factory(list)
    removed: list[Entry] = Factory(list)
    # For each file that affects every story, the chain from the config to it.
    global_chains: list[tuple[str, ...]] = Factory(list)
    # The manifests, lock files and patches whose edits may have changed what is installed.
    dependency_edits: list[str] = Factory(list)
    traced: list[str] = Factory(list)
    cosmetic: list[str] = Factory(list)
    unused: list[str] = Factory(list)
    unreachable: list[str] = Factory(list)
    unindexed: list[str] = Factory(list)
    unresolved: tuple[tuple[str, Request], ...] = ()
    config_problems: tuple[Diagnostic, ...] = ()
    doubts: list[Doubt] = Factory(list)
    # The stories that are not listed, but that a doubt covers.
    in_doubt: list[Entry] = Factory(list)
    # Each file that is marked, with the exports that are. None stands for the whole file.
    marked: dict[str, dict[str | None, Trail]] = Factory(dict)


@query
def impact_since(snapshot: Snapshot, since: str | None, other_files: tuple[str, ...]) -> Impact:
    """Traces every change. `other_files` are followed too, although no story may import them."""
    seen_by_git, ignored = edits_since(snapshot, since), ignored_inputs(snapshot, other_files)
    impact = Impact(seen_by_git | ignored.edits, ignored.files)
    impact.doubts += [Doubt(path, DoubtReason.IGNORED) for path in ignored.unvouched]
    impact.doubts += [Doubt(path, DoubtReason.NOT_CHECKED_OUT) for path in changes_not_checked_out(snapshot, since)]
    if not impact.edits and not impact.doubts:
        return impact
    graph = graph_with(snapshot, other_files)
    seeds = Seeds(snapshot, graph, impact.edits, ignored.files)
    effects = {path: seeds.effect_of(edit) for path, edit in impact.edits.items()}
    nearest = _sort_edits(snapshot, graph, seeds.spread, effects, impact)
    every_seed = [seed for effect in effects.values() for seed in effect.seeds]
    trails = _follow(seeds.spread, every_seed, impact) | nearest
    _list_entries(snapshot, impact, trails, set(nearest))
    if len(impact.cosmetic) < len(impact.edits):
        impact.unresolved = unresolved_imports(snapshot, other_files)
        impact.config_problems = config_problems(snapshot)

    finder = DoubtFinder(snapshot, seeds, effects)
    impact.doubts += finder.doubts(impact.unresolved)
    listed = {reached.entry.id for reached in impact.stories}
    impact.in_doubt = [entry for entry in finder.stories_behind(impact.doubts) if entry.id not in listed]
    return impact


def _sort_edits(
    snapshot: Snapshot, graph: ModuleGraph, spread: Spread, effects: dict[str, Effect], impact: Impact
) -> dict[str, Trail]:
    """Puts each changed file in its list, and gives the stories that are nearest to one."""
    nearest: dict[str, Trail] = {}
    for path, effect in effects.items():
        is_shown, closest = _nearest_stories(spread, effect.seeds)
        if effect.changes_dependencies:
            impact.dependency_edits.append(path)
        else:
            nearest |= {id: trail for id, trail in closest.items() if id not in nearest or trail.distance == 0}
        if effect.config_chain:
            impact.global_chains.append(effect.config_chain)
        if is_shown or effect.config_chain:
            impact.traced.append(path)
        elif effect.is_cosmetic:
            impact.cosmetic.append(path)
        elif path in graph.targets:
            impact.unused.append(path)
        elif impact.edits[path].after and _is_story_file(snapshot, path):
            impact.unindexed.append(path)
        else:
            impact.unreachable.append(path)
    return nearest


def _nearest_stories(spread: Spread, seeds: list[Seed]) -> tuple[bool, dict[str, Trail]]:
    """Tells whether one edit shows anywhere, and gives the stories at the least distance from it."""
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


def _list_entries(snapshot: Snapshot, impact: Impact, trails: dict[str, Trail], nearest: set[str]) -> None:
    old_entries = _old_entries_by_file(snapshot, impact.edits)
    old = [entry for entries in old_entries.values() for entry in entries]
    old_ids = {entry.id for entry in old}
    current = {entry.id: (path, entry) for path, entries in entries_by_file(snapshot).items() for entry in entries}
    reached = []
    for id, (path, entry) in current.items():
        if path in old_entries and id not in old_ids:
            reached.append(Reached(entry, "new", (path,)))
        elif id in trails:
            reached.append(Reached(entry, "modified" if id in nearest else "affected", trails[id].chain))
        elif impact.global_chains:
            reached.append(Reached(entry, "affected", (path, *impact.global_chains[0])))
    _add_reached(impact, reached)
    _add_removed(impact, [entry for entry in old if entry.id not in current])


def _add_reached(impact: Impact, reached: list[Reached]) -> None:
    for item in sorted(reached, key=lambda item: (STATUSES.index(item.status), item.entry.id)):
        listed = impact.stories if item.entry.type == "story" else impact.docs
        listed.append(item)


def _add_removed(impact: Impact, removed: list[Entry]) -> None:
    """Lists the stories that are gone. A file that only lost stories is traced to those."""
    impact.removed = sorted(removed, key=lambda entry: entry.id)
    emptied = {entry.path for entry in removed}
    impact.traced += [path for path in (*impact.unused, *impact.unreachable) if path in emptied]
    impact.unused = [path for path in impact.unused if path not in emptied]
    impact.unreachable = [path for path in impact.unreachable if path not in emptied]


def _is_story_file(snapshot: Snapshot, path: str) -> bool:
    is_named_so = path.startswith(f"{snapshot.root}/") and _STORY_NAME.search(path) is not None
    return is_named_so or _specifier_for(snapshot, path) is not None


def _specifier_for(snapshot: Snapshot, path: str) -> Specifier | None:
    for specifier in storybook_config(snapshot).specifiers:
        folder = specifier.directory.rstrip("/") + "/"
        if path.startswith(folder) and specifier.glob.matches(path.removeprefix(folder)):
            return specifier
    return None


def _old_entries_by_file(snapshot: Snapshot, edits: dict[str, Edit]) -> dict[str, list[Entry]]:
    """Lists the stories that each changed file had, where that can be known."""
    found = {path: _old_entries(snapshot, edit) if edit.before else [] for path, edit in edits.items()}
    return {path: entries for path, entries in found.items() if entries is not None}


def _old_entries(snapshot: Snapshot, edit: Edit) -> list[Entry] | None:
    """Lists the stories that a file had. Gives None if it is not a kind of file whose old stories can be read."""
    path = edit.path
    specifier = None if MDX_FILE.search(path) else _specifier_for(snapshot, path)
    if specifier is None or not (path.endswith(".svelte") or CSF_FILE.search(path)):
        return None
    file = read_story_file(path, edit.old_text)
    made = story_entries(path, file, specifier.title(path, file.title), None, storybook_config(snapshot).rules)
    return [entry for entry in made.entries if entry.type == "story"]
