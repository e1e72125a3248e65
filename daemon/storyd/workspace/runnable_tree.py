"""A whole commit, checked out into the cache so that its Storybook can run. It lasts only as long as that does."""

import contextlib
import os
import shutil
from collections.abc import Collection
from pathlib import Path

from filelock import FileLock, Timeout

from storyd.workspace import disk, git
from storyd.workspace.atomic import SCRATCH
from storyd.workspace.cache import cache_folder
from storyd.workspace.old_tree import Links, add_links, link_target, package_links, place_in
from storyd.workspace.packages import is_installed
from storyd.workspace.snapshot import Snapshot
from storyd_shared import filepath
from storyd_shared.errors import StorydError
from storyd_shared.real_paths import real_path

# An ignored folder that is larger, and that no story needs, is linked and not copied.
_MOST_COPIED_FILES = 2000
_MOST_COPIED_BYTES = 32 * 1024 * 1024


def _copies() -> Path:
    return cache_folder().resolve() / "checkouts"


def _lock_of(home: Path) -> FileLock:
    return FileLock(f"{home}.lock", timeout=0, thread_local=False)


def _remove(home: Path, lock: FileLock) -> None:
    shutil.rmtree(home, ignore_errors=True)
    lock.release()
    with contextlib.suppress(OSError):
        os.unlink(lock.lock_file)


def remove_abandoned() -> None:
    """Removes the copies of daemons that were killed."""
    for path in _copies().glob("*.lock"):
        with contextlib.suppress(Timeout, OSError):
            lock = _lock_of(path.with_suffix(""))
            lock.acquire()
            _remove(path.with_suffix(""), lock)


def _is_small(path: str) -> bool:
    files = (f"{folder}/{name}" for folder, _, names in os.walk(path) for name in names)
    size = os.lstat(path).st_size
    for count, file in enumerate(files):
        size += os.lstat(file).st_size
        if count > _MOST_COPIED_FILES or size > _MOST_COPIED_BYTES:
            return False
    return size <= _MOST_COPIED_BYTES


class RunnableTree:
    """`top` stands for the repository's. `borrowed` has the checkout's folders that the copy links to."""

    def __init__(self) -> None:
        self._home = _copies() / os.urandom(8).hex()
        self._lock = _lock_of(self._home)
        self.top = (self._home / "tree").as_posix()
        self.borrowed: tuple[str, ...] = ()

    def fill(self, snapshot: Snapshot, commit: str, ignored_inputs: Collection[str]) -> None:
        snapshot.caller.report(f"Checking out {commit[:8]} into the cache")
        top, tree = git.repository(snapshot).top, Path(self.top)
        try:
            _copies().mkdir(mode=0o700, parents=True, exist_ok=True)
            remove_abandoned()
            self._lock.acquire()
            shutil.rmtree(self._home, ignore_errors=True)
            _check_out(snapshot, commit, tree)
            links = package_links(snapshot) | _outside_links(snapshot, commit, tree)
            links |= _bring_ignored(snapshot, tree, ignored_inputs)
            add_links(top, tree, links)
        except OSError as error:
            message = f"The commit cannot be copied to {_copies().as_posix()}: {error.strerror or error}."
            raise StorydError("write-failed", message) from None
        outside = (target for target in links.values() if filepath.isabs(target))
        self.borrowed = tuple({"".join(target.partition("/node_modules")[:2]) for target in outside})

    def remove(self) -> None:
        _remove(self._home, self._lock)


def _check_out(snapshot: Snapshot, commit: str, tree: Path) -> None:
    """Goes through an index of the copy's own. That and a few files make it a repository, as a config may expect."""
    own, common = tree / ".git", git.repository(snapshot).common_dir
    (own / "objects/info").mkdir(parents=True)
    (own / "refs").mkdir()
    (own / "objects/info/alternates").write_bytes(os.fsencode(f"{common}/objects\n"))
    (own / "HEAD").write_bytes(f"{commit}\n".encode())
    with contextlib.suppress(FileNotFoundError):
        shutil.copy(f"{common}/shallow", own)
    whole = ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "core.hooksPath=/dev/null")
    index = (own / "index").as_posix()
    git.run_git(snapshot, *whole, "read-tree", commit, index=index)
    git.run_git(snapshot, *whole, "checkout-index", "--all", f"--prefix={tree.as_posix()}/", index=index)


def _outside_links(snapshot: Snapshot, commit: str, tree: Path) -> Links:
    """Makes room for links to what the commit only points at: submodules, and files beyond the repository."""
    top, links = git.repository(snapshot).top, {}
    for path, file in git.read_old_files(snapshot, commit, [top], ()).items():
        copy = tree / filepath.relpath(path, top)
        if file.is_link and not copy.is_symlink() and copy.is_dir():
            copy.rmdir()
            links[path] = real_path(path)
        elif file.is_link and not copy.resolve().is_relative_to(tree):
            copy.unlink()
            links[path] = link_target(top, path)
    return links


def _bring_ignored(snapshot: Snapshot, tree: Path, inputs: Collection[str]) -> Links:
    """Copies what git ignores, so that its imports lead to the old sources and no tool writes into the checkout.

    Gives what is left to link.
    """
    top, links = git.repository(snapshot).top, {}
    needed = {folder for path in inputs for folder in disk.ancestors(path)}
    for path in sorted(git.work_tree_status(snapshot).ignored):
        snapshot.caller.check()
        is_ours = os.path.basename(path).startswith(SCRATCH) or f"/{SCRATCH}/" in path
        copy = None if is_ours or is_installed(f"{path}/") else place_in(tree, top, path)
        if copy is None or tree.is_relative_to(path):
            continue
        # A file may go or be unreadable. If a story needs it, that story says so.
        with contextlib.suppress(OSError):
            if os.path.islink(path) or not (path in needed or _is_small(path)):
                links[path] = link_target(top, path)
            elif os.path.isdir(path):
                shutil.copytree(path, copy, symlinks=True)
            else:
                shutil.copy2(path, copy)
    return links
