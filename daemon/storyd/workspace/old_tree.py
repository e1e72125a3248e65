"""A commit's sources, copied into the cache so that they can be read like a project. The checkout is never touched.

What git does not hold, such as installed packages and builds, is linked from the checkout.
"""

import contextlib
import hashlib
import os
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from attrs import evolve
from filelock import FileLock

from storyd.analysis.graph.files import READABLE_EXTENSIONS
from storyd.workspace import disk, git, system
from storyd.workspace.cache import cache_folder
from storyd.workspace.packages import is_installed
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.workspace import Workspace
from storyd_shared import filepath
from storyd_shared.errors import StorydError
from storyd_shared.real_paths import real_path

T = TypeVar("T")

COPIED_ENDINGS = (*READABLE_EXTENSIONS, ".html", ".jsonc", ".tokens", ".gitignore", "pnpm-workspace.yaml")

_MOST_KEPT = 6
_SECONDS_IN_USE = 600

# From each link's place in the checkout to what it leads to. A target that is not absolute lies in the copy.
Links = dict[str, str]


def old_tree(snapshot: Snapshot, commit: str) -> str:
    """Gives the folder that stands for the repository's top at a commit, and makes it if need be."""
    top, links = git.repository(snapshot).top, _links(snapshot)
    name = hashlib.sha256(repr((top, commit, sorted(links.items()))).encode()).hexdigest()[:24]
    home = cache_folder().resolve() / "commits" / name
    try:
        if not _is_whole(home):
            snapshot.caller.report(f"Copying the sources of {commit[:8]}")
            _make(snapshot, home, commit, links)
        home.touch()
    except OSError as error:
        snapshot.do_not_keep()
        message = f"The old sources cannot be copied to {home.parent}: {error.strerror}."
        raise StorydError("write-failed", message) from None
    return str(home / "tree")


def old_workspace(snapshot: Snapshot, old_top: str) -> Workspace | None:
    """Opens the project within a copy. None if its folder is not there. It borrows the compiler: never close it."""
    top = git.repository(snapshot).top
    root = filepath.normpath(filepath.join(old_top, filepath.relpath(snapshot.root, top)))
    if not os.path.isdir(root):
        return None
    config = snapshot.workspace.config_dir_override
    is_in_repository = config is not None and config.startswith(f"{top}/")
    workspace = Workspace(root, old_top + config[len(top) :] if config and is_in_repository else config, watch=False)
    workspace.compiler = snapshot.workspace.compiler
    return workspace


def read_commit(snapshot: Snapshot, commit: str, question: Callable[[Snapshot], T]) -> T | None:
    """Reads a commit's sources as a second project, whose own code is never run. None if the project is not in it."""
    workspace = old_workspace(snapshot, old_tree(snapshot, commit))
    if workspace is None:
        return None
    try:
        return workspace.read(question, evolve(snapshot.caller, trusted=False))
    finally:
        workspace.saved.write()


def _sizes(tree: Path) -> str:
    """Sums up a copy, so that one of which a part has vanished is not taken for the commit."""
    paths = (filepath.join(folder, name) for folder, _, names in os.walk(tree) for name in names)
    sizes = [os.path.getsize(path) for path in paths if not os.path.islink(path)]
    return f"{len(sizes)} {sum(sizes)}"


def _is_whole(home: Path) -> bool:
    try:
        return (home / "sizes").read_text() == _sizes(home / "tree")
    except (OSError, ValueError):
        return False


def _make(snapshot: Snapshot, home: Path, commit: str, links: Links) -> None:
    home.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # It is made in place, since a junction can only lead to what exists. Its sizes, written last, mark it as whole.
    with FileLock(f"{home.parent}.lock"):
        _prune(home.parent)
        # Another request may have made it meanwhile, and be reading it.
        if not _is_whole(home):
            shutil.rmtree(home, ignore_errors=True)
            _fill(snapshot, home / "tree", commit, links)
            (home / "sizes").write_text(_sizes(home / "tree"))


def _fill(snapshot: Snapshot, tree: Path, commit: str, links: Links) -> None:
    top = git.repository(snapshot).top
    # It marks the top, where readers stop looking upwards.
    (tree / ".git").mkdir(parents=True)
    files = git.read_old_files(snapshot, commit, [top], COPIED_ENDINGS)
    links = links | {path: link_target(top, path) for path, file in files.items() if file.is_link}
    # A crafted commit may name a file `..`, which leads out of the top.
    inside = {path: file for path, file in files.items() if path.startswith(f"{top}/") and not file.is_link}
    for path, file in inside.items():
        copy = tree / filepath.relpath(path, top)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(file.content or b"")
    add_links(top, tree, links)


def place_in(tree: Path, top: str, path: str) -> Path | None:
    """Gives a checkout's path in a copy, if it is free. Nothing is written through a link, which leads back out."""
    place = tree / filepath.relpath(path, top)
    if not path.startswith(f"{top}/") or place.parent.resolve() != place.parent or os.path.lexists(place):
        return None
    place.parent.mkdir(parents=True, exist_ok=True)
    return place


def add_links(top: str, tree: Path, links: Links) -> None:
    for path, target in sorted(links.items()):
        link = place_in(tree, top, path)
        if link is not None and os.path.isdir(tree / target):
            system.link_folder(str(tree / target), str(link))
        elif link is not None:
            link.symlink_to(tree / target)
    if above := next(filter(os.path.isdir, (f"{folder}/node_modules" for folder in Path(top).parents)), None):
        system.link_folder(above, str(tree.parent / "node_modules"))


def link_target(top: str, path: str) -> str:
    """A link into the repository, as a workspace package is, leads to the same place in the copy."""
    real, real_top = real_path(path), real_path(top)
    # `islink` does not know a junction.
    is_link = real != filepath.join(real_path(os.path.dirname(path)), os.path.basename(path))
    is_own = is_link and f"{real}/".startswith(f"{real_top}/") and not is_installed(real[len(real_top) :])
    return filepath.relpath(real, real_top) if is_own else real


def package_links(snapshot: Snapshot) -> Links:
    """Links each package by itself, so that what a tool writes into node_modules stays in the copy."""
    top, status = git.repository(snapshot).top, git.work_tree_status(snapshot)
    modules = {path.partition("/node_modules")[0] + "/node_modules" for path in _installed(status)}
    return {path: link_target(top, path) for folder in modules for path in _packages_in(snapshot, folder)}


@query
def _links(snapshot: Snapshot) -> Links:
    top, status, links = git.repository(snapshot).top, git.work_tree_status(snapshot), package_links(snapshot)
    for path in status.ignored:
        is_read = disk.kind(snapshot, path) == "folder" or path.endswith(COPIED_ENDINGS)
        if is_read and not is_installed(f"{path}/") and not os.path.basename(path).startswith(".storyd"):
            links[path] = link_target(top, path)
    return links


def _installed(status: git.Status) -> Iterator[str]:
    return (path for path in status.ignored | status.changed if is_installed(f"{path}/"))


def _packages_in(snapshot: Snapshot, folder: str) -> Iterator[str]:
    found = disk.listing(snapshot, folder)
    for name in (*found.folders, *found.links):
        if name.startswith("@"):
            yield from _packages_in(snapshot, f"{folder}/{name}")
        elif name == ".bin" or not name.startswith("."):
            yield f"{folder}/{name}"


def _prune(folder: Path) -> None:
    with contextlib.suppress(OSError):
        copies = sorted(((path.stat().st_mtime, path) for path in folder.iterdir()), reverse=True)
        for used_at, path in copies[_MOST_KEPT - 1 :]:
            if time.time() - used_at > _SECONDS_IN_USE:
                shutil.rmtree(path, ignore_errors=True)
