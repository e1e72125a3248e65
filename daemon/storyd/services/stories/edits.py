"""The files that differ from a commit, each in both its versions."""

import os

from attrs import frozen

from storyd.analysis.graph.compare import Difference, compare
from storyd.analysis.graph.files import READABLE_EXTENSIONS, read_outline
from storyd.analysis.graph.model import Outline, Request
from storyd.services.stories.graph import drops_imports, module_graph, origin_of
from storyd.workspace import disk, git
from storyd.workspace.bundler import bundler_settings
from storyd.workspace.resolve import is_installed
from storyd.workspace.settings import config_dir
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.targets import find_targets


@frozen
class Edit:
    """`before` is None for a new file, and `after` for a deleted one. Without a difference, anything may have changed.

    A replaced path is, or was, a link or a submodule: whatever is reached through it may be another file now.
    """

    path: str
    before: Outline | None
    after: Outline | None
    old_text: str = ""
    difference: Difference | None = None
    is_replaced: bool = False


def _with_extended(snapshot: Snapshot, tsconfigs: set[str]) -> list[str]:
    found = sorted(tsconfigs)
    for path in found:
        given = disk.json_object(snapshot, path).get("extends")
        for name in filter(None, given if isinstance(given, list) else [given]):
            bases = find_targets(snapshot, os.path.dirname(path), origin_of(snapshot, path), Request(str(name)))
            found += [base for base in bases.files if base not in found]
    return found


@query
def scope(snapshot: Snapshot) -> git.Scope:
    """The project, and each package beside it that the graph reaches into."""
    top = git.repository(snapshot).top
    if top == snapshot.root:
        return git.Scope((top,))
    graph, trees = module_graph(snapshot), [snapshot.root]
    named = {base for _, _, found in graph.edges() for base in (*found.bases, *(folder for folder, _ in found.globs))}
    static = (f"{folder}/." for folder in (config_dir(snapshot), *bundler_settings(snapshot).static_folders))
    tsconfigs = _with_extended(snapshot, {origin.tsconfig for origin in graph.origins.values() if origin.tsconfig})
    for path in sorted({*graph.targets, *named, *static, *tsconfigs}, key=len):
        is_outside = path.startswith(f"{top}/") and not any(path.startswith(f"{tree}/") for tree in trees)
        if is_outside and not is_installed(path):
            manifest = disk.nearest(snapshot, os.path.dirname(path), "package.json")
            package = os.path.dirname(manifest or top)
            is_beside = manifest is not None and not snapshot.root.startswith(f"{package}/")
            # Among the folders above the project, only the one that leads to the file is taken whole.
            above = (
                folder for folder in disk.ancestors(path) if snapshot.root.startswith(os.path.dirname(folder) + "/")
            )
            trees.append(package if is_beside else os.path.normpath(next(above, top)))
    return git.Scope(tuple(trees))


@query
def _changed_paths(snapshot: Snapshot, base: str | None) -> tuple[str, ...]:
    within, head = scope(snapshot), git.head_commit(snapshot)
    paths = set(git.work_tree_status(snapshot, within).changed)
    if base and head and base != head:
        paths.update(filter(within.holds, git.committed_changes(snapshot, base, head)))
    return tuple(sorted(path for path in paths if not is_installed(f"{path}/")))


@query
def _edit(snapshot: Snapshot, path: str, old: git.OldFile | None, drops: bool) -> Edit | None:
    """None if the file is as it was after all."""
    kind = disk.kind(snapshot, path)
    folder, name = os.path.split(path)
    if (old and old.is_link) or name in disk.listing(snapshot, folder).links or (kind == "folder" and old is None):
        return Edit(path, None, None, is_replaced=True)
    content = disk.bytes_or_empty(snapshot, path) if old and path.endswith(READABLE_EXTENSIONS) else b""
    if (old is None and kind is None) or (old and kind == "file" and old.content == content):
        return None

    is_comparable = old is not None and old.content is not None and kind == "file"

    def outline(source: bytes) -> Outline:
        return read_outline(path, disk.decode(source), drops_imports=drops, fingerprints=is_comparable)

    before = outline(old.content or b"") if old else None
    # All of a new file has changed, so it is not read. It may be one of thousands in a build that git does not ignore.
    after = None if kind != "file" else outline(content) if old else Outline()
    difference = compare(before, after) if before and after and is_comparable else None
    return Edit(path, before, after, disk.decode(old.content or b"") if old else "", difference)


@query
def edits_since(snapshot: Snapshot, since: str | None) -> dict[str, Edit]:
    base = git.base_commit(snapshot, since)
    paths = _changed_paths(snapshot, base)
    old = git.old_files(snapshot, base, paths, READABLE_EXTENSIONS) if base and paths else {}
    edits = (_edit(snapshot, path, old.get(path), drops_imports(snapshot, path)) for path in paths)
    return {edit.path: edit for edit in edits if edit is not None}
