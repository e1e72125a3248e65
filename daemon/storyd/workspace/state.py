"""The user's state folder: what storyd keeps that could not be made again. Only its owner can read it."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from storyd.workspace.snapshot import CANCEL_CHECK_SECONDS, Caller
from storyd.workspace.system import try_to_lock_folder

_POLL_SECONDS = 0.002


def path_key(path: str) -> str:
    return hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:24]


def _private_folder(*names: str) -> Path:
    folder = Path(platformdirs.user_state_dir("storyd"), *names)
    if not folder.is_dir():
        if names:
            _private_folder(*names[:-1])
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def state_folder(root: str, *names: str) -> Path:
    """A folder in one project's state, made if need be. Raises an OSError."""
    return _private_folder("projects", path_key(root), *names)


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
