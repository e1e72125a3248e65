"""How the project's components and tokens differ from those of a commit."""

import os
from collections import Counter
from collections.abc import Collection, Iterator

from attrs import Factory, evolve, frozen

from storyd.analysis.api.compare import component_differences, deprecation, token_differences
from storyd.analysis.api.model import ChangeKind, Difference, Interface
from storyd.analysis.components.model import GapKind
from storyd.analysis.diagnostics import Diagnostic
from storyd.analysis.tokens.model import Token
from storyd.services.api.breaks import Break, breaks_of
from storyd.services.api.lost import lost_token_uses, lost_uses
from storyd.services.api.reach import changed_dependencies, reached_pairs
from storyd.services.api.sides import Matching, Pair, Sides, Version, match_components
from storyd.services.code.index import usage_index
from storyd.services.docs.declaration import component_of
from storyd.services.index.service import story_index
from storyd.services.lint.components import block_of
from storyd.services.stories.edits import changed_paths, changes_not_checked_out
from storyd.services.tokens.service import token_catalog
from storyd.workspace import disk, git
from storyd.workspace.compiler.paths import package_path
from storyd.workspace.old_tree import COPIED_ENDINGS, read_commit
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot, query
from storyd_shared import filepath
from storyd_shared.errors import StorydError


@frozen
class Change:
    """`component` is the id of a component, and None for a token."""

    name: str
    component: str | None
    difference: Difference
    breaks: tuple[Break, ...] = ()


@frozen
class Uncompared:
    """Something that could not be compared, or not wholly. `reason` is in whole sentences."""

    subject: str
    reason: str


@frozen
class Comparison:
    """`compiled_count` counts the components that the changed files reach."""

    commit: str
    changes: list[Change] = Factory(list)
    uncompared: list[Uncompared] = Factory(list)
    compiled_count: int = 0


@query
def api_changes(snapshot: Snapshot, since: str | None) -> Comparison:
    commit = git.base_commit(snapshot, since)
    if commit is None:
        raise StorydError("git-ref-unknown", "The repository has no commit yet, so there is nothing to compare with.")
    paths = changed_paths(snapshot, commit)
    if absent := [path for path in changes_not_checked_out(snapshot, since) if path.endswith(COPIED_ENDINGS)]:
        reason = "It has changed, but the sparse checkout leaves it out."
        found = [Uncompared(shown_path(snapshot, path), reason) for path in absent]
        return Comparison(commit, uncompared=[Uncompared("Components and tokens", "Some sources are missing."), *found])
    # A folder is a submodule or a link, and the old side is linked to what that holds now.
    reason = "It is a submodule or a link that has changed, and its old content was not read."
    folders = [Uncompared(shown_path(snapshot, path), reason) for path in paths if os.path.isdir(path)]
    changed = frozenset(path for path in paths if path.endswith(COPIED_ENDINGS))
    found_there = _with_old_side(snapshot, commit, changed) if changed else Comparison(commit)
    return evolve(found_there, uncompared=[*found_there.uncompared, *folders])


def _with_old_side(snapshot: Snapshot, commit: str, changed: frozenset[str]) -> Comparison:
    top = git.repository(snapshot).top

    def question(old: Snapshot) -> Comparison:
        old_top = disk.resolved(old.root, filepath.relpath(top, snapshot.root))
        return _compare(Sides(old, snapshot, old_top, top), commit, changed)

    missing = Uncompared("The project", "Its folder is not in that commit.")
    return read_commit(snapshot, commit, question) or Comparison(commit, uncompared=[missing])


def _compare(sides: Sides, commit: str, changed: Collection[str]) -> Comparison:
    comparison = Comparison(commit)
    compiled_count = 0
    try:
        matching = match_components(sides)
    except StorydError as error:
        comparison.uncompared.append(Uncompared("Components", error.message))
    else:
        reached = reached_pairs(sides, matching.pairs, changed)
        compiled_count = len(reached)
        comparison.changes.extend(_whole_components(sides, matching))
        for pair in reached:
            _compare_members(sides, pair, comparison)
        comparison.uncompared.extend(_index_problems(sides))
    comparison.changes.extend(_tokens(sides))
    comparison.uncompared.extend(_token_problems(sides, changed))
    if names := changed_dependencies(sides, changed):
        reason = f"Both sides were read with what is installed now, but these have changed: {', '.join(names)}."
        comparison.uncompared.append(Uncompared("Dependencies", reason))
    return evolve(comparison, compiled_count=compiled_count)


def _change(version: Version, difference: Difference, breaks: Collection[Break] = ()) -> Change:
    return Change(version.entry.name, version.entry.id, difference, tuple(sorted(breaks)))


def _whole_components(sides: Sides, matching: Matching) -> Iterator[Change]:
    lost = lost_uses(sides, matching.removed)
    for version in matching.removed:
        yield _change(version, Difference(ChangeKind.REMOVED), lost[version.entry.id])
    for pair in matching.pairs:
        if breaks := lost.get(pair.old.entry.id):
            note = "It still exists, but no longer under the import or the tag that these places use."
            yield _change(pair.new, Difference(ChangeKind.REMOVED, note=note), breaks)
        reasons = (version.entry.doc.first("deprecated") for version in (pair.old, pair.new))
        yield from (_change(pair.new, difference) for difference in deprecation(*reasons))
    yield from (_change(version, Difference(ChangeKind.ADDED)) for version in matching.added)


def _interface(snapshot: Snapshot, version: Version) -> Interface:
    return Interface(component_of(snapshot, version.target), block_of(snapshot, version.target))


def _compare_members(sides: Sides, pair: Pair, comparison: Comparison) -> None:
    old, new = _interface(sides.old, pair.old), _interface(sides.new, pair.new)
    if old.component.is_namespace or new.component.is_namespace:
        return
    if reason := _unknown_part(new, "now") or _unknown_part(old, "at the commit"):
        comparison.uncompared.append(Uncompared(pair.new.entry.name, reason))
    if old.block.lacks_compiler or new.block.lacks_compiler:
        sides.new.do_not_keep()
        return
    for difference in component_differences(old, new):
        usages = usage_index(sides.new).by_component.get(pair.new.entry.id, []) if difference.is_breaking else []
        comparison.changes.append(_change(pair.new, difference, breaks_of(sides.new, usages, difference, old, new)))


def _unknown_part(interface: Interface, when: str) -> str | None:
    component = interface.component
    if gap := next((gap for gap in component.gaps if gap.kind is not GapKind.REMARK), None):
        return f"It is not fully known {when}. {gap.message}"
    names = [
        name for members in component.sections.values() for name, item in members.items() if item.type.is_unresolved
    ]
    return f"The type of {', '.join(names)} cannot be resolved {when}." if names else None


def _described(snapshot: Snapshot, problem: Diagnostic, when: str) -> Uncompared:
    return Uncompared(shown_path(snapshot, problem.path), f"It cannot be fully read {when}. {problem.message}")


def _index_problems(sides: Sides) -> Iterator[Uncompared]:
    for snapshot, when in ((sides.new, "now"), (sides.old, "at the commit")):
        problems = story_index(snapshot).diagnostics
        yield from (_described(snapshot, item, when) for item in problems if item.severity == "error")


def _token_problems(sides: Sides, changed: Collection[str]) -> Iterator[Uncompared]:
    now = (item for item in token_catalog(sides.new).problems if item.path in changed)
    before = (item for item in token_catalog(sides.old).problems if sides.new_path(item.path) in changed)
    found = [_described(sides.old, item, "at the commit") for item in before]
    found += [_described(sides.new, item, "now") for item in now]
    yield from {item.subject: item for item in found}.values()


def _tokens(sides: Sides) -> Iterator[Change]:
    catalogs = [(snapshot, token_catalog(snapshot).tokens) for snapshot in (sides.old, sides.new)]
    counts = [Counter(token.name for token in tokens) for _, tokens in catalogs]

    def key(snapshot: Snapshot, token: Token) -> tuple[str, str]:
        """Sass modules may each have a token of one name."""
        is_shared = any(count[token.name] > 1 for count in counts)
        return token.name, package_path(snapshot, token.path) if is_shared else ""

    before, after = ({key(snapshot, token): token for token in tokens} for snapshot, tokens in catalogs)
    for found in before | after:
        old, new = before.get(found), after.get(found)
        breaks = tuple(lost_token_uses(sides, old)) if old and not new else ()
        yield from (Change(found[0], None, difference, breaks) for difference in token_differences(old, new))
