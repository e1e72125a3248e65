"""The user's state folder: what storyd keeps that could not be made again. Only its owner can read it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from storyd.workspace.identity import path_key, text_key
from storyd.workspace.owners import claim_state, leave_token
from storyd.workspace.snapshot import CANCEL_CHECK_SECONDS, Caller
from storyd.workspace.system import try_to_lock_folder

_POLL_SECONDS = 0.002


def _private_folder(*names: str) -> Path:
    folder = Path(platformdirs.user_state_dir("storyd"), *names)
    if not folder.is_dir():
        if names:
            _private_folder(*names[:-1])
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


class ProjectState:
    """One project's part of the state folder, which follows the project when that moves. It raises an OSError."""

    def __init__(self, root: str) -> None:
        self._root = os.path.realpath(root)
        self._projects = _private_folder("projects")
        self._first_root = claim_state(self._projects, self._root).first_root

    def folder(self, *names: str) -> Path:
        """Gives a folder in it, made if need be."""
        return _private_folder("projects", text_key(self._root), *names)

    def key(self, path: str) -> str:
        """Gives a name for a path of the project, which stays the same when the project moves."""
        path = os.path.realpath(path)
        if self._first_root != self._root:
            path = os.path.normpath(os.path.join(self._first_root, os.path.relpath(path, self._root)))
        return text_key(path)

    def storybook_file(self, config_dir: str | None, *, folder: str = "", prefix: str = "") -> Path:
        """Gives a JSON file that belongs to one of the project's Storybooks. None stands for the usual one."""
        return self.folder(folder) / f"{prefix}{self.key(config_dir or self._root)}.json"

    def leave_token(self) -> None:
        """Lets the state follow the project to another disk too. Call it on storing what a user would miss."""
        leave_token(self._projects, self._root)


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
