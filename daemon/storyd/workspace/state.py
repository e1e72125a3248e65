"""The user's state folder: what storyd keeps that could not be made again. Only its owner can read it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import platformdirs

from storyd.workspace.caller import CANCEL_CHECK_SECONDS, Caller
from storyd.workspace.identity import path_key, text_key
from storyd.workspace.owners import OWNER_FILE, claim_state, leave_token
from storyd.workspace.system import try_to_lock_folder
from storyd_shared import filepath
from storyd_shared.real_paths import real_path

_POLL_SECONDS = 0.002


def _private_folder(*names: str) -> Path:
    folder = Path(platformdirs.user_state_dir("storyd"), *names)
    if not folder.is_dir():
        if names:
            _private_folder(*names[:-1])
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


class _Claim(NamedTuple):
    root: str
    first_root: str
    folder: Path


@lru_cache(maxsize=16)
def _claim(state_home: str, root: str, root_stamp: tuple[int, int]) -> _Claim:
    """Finds a project's state. The other arguments say how long that holds: moving a folder changes its stamp."""
    root, projects = real_path(root), _private_folder("projects")
    return _Claim(root, claim_state(projects, root).first_root, projects / text_key(root))


class ProjectState:
    """One project's part of the state folder, which follows the project when that moves. It raises an OSError."""

    def __init__(self, root: str) -> None:
        status = os.stat(root)
        arguments = platformdirs.user_state_dir("storyd"), root, (status.st_ino, status.st_ctime_ns)
        if not os.path.exists(f"{_claim(*arguments).folder}/{OWNER_FILE}"):
            # The state was deleted, or the disk had no room for its record.
            _claim.cache_clear()
        self._root, self._first_root, self._folder = _claim(*arguments)

    def folder(self, *names: str) -> Path:
        """Gives a folder in it, made if need be."""
        folder = self._folder.joinpath(*names)
        return folder if os.path.isdir(folder) else _private_folder("projects", self._folder.name, *names)

    def key(self, path: str) -> str:
        """Gives a name for a path of the project, which stays the same when the project moves."""
        path = real_path(path)
        if self._first_root != self._root:
            path = filepath.normpath(filepath.join(self._first_root, filepath.relpath(path, self._root)))
        return text_key(path)

    def storybook_file(self, config_dir: str | None, *, folder: str = "", prefix: str = "") -> Path:
        """Gives a JSON file that belongs to one of the project's Storybooks. None stands for the usual one."""
        key = self.key(config_dir) if config_dir else text_key(self._first_root)
        return self.folder(folder) / f"{prefix}{key}.json"

    def leave_token(self) -> None:
        """Lets the state follow the project to another disk too. Call it on storing what a user would miss."""
        leave_token(self._folder.parent, self._root)


def state_folder(root: str, *names: str) -> Path:
    """Gives a folder in one project's state, made if need be. Raises an OSError."""
    return ProjectState(root).folder(*names)


@contextmanager
def locked(path: str, caller: Caller) -> Iterator[None]:
    """Sole use of a file or folder, among all threads and processes. A holder that is killed lets go."""
    # Imported here because only a write needs it, and a cold start should not pay for it.
    from filelock import FileLock, Timeout

    lock = FileLock(_private_folder("locks") / path_key(path))
    while not lock.is_locked:
        caller.check()
        try:
            lock.acquire(timeout=CANCEL_CHECK_SECONDS, poll_interval=_POLL_SECONDS)
        except Timeout:
            continue
    try:
        with _locked_itself(path, caller):
            yield
    finally:
        lock.release()


@contextmanager
def _locked_itself(path: str, caller: Caller) -> Iterator[None]:
    """Keeps out processes with another state folder too, as in a container. A folder not yet made holds nothing."""
    if not os.path.isdir(path):
        yield
        return
    while True:
        with try_to_lock_folder(path) as is_ours:
            if is_ours:
                yield
                return
        caller.cancelled.wait(_POLL_SECONDS)
        caller.check()
