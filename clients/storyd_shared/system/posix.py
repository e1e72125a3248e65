"""Linux and macOS."""

import os
import stat
import sys

from storyd_shared.errors import StorydError

assert sys.platform != "win32"

# Options of `Popen` for a process that outlives its parent and that parent's terminal.
DETACHED = {"start_new_session": True}

# A socket's whole path must fit in 104 bytes on macOS.
_MAX_FOLDER_BYTES = 72


def runtime_folder() -> str:
    """A folder that only this user can open, made if need be."""
    # MCP hosts start servers with few variables, so the choice must come out the same without XDG_RUNTIME_DIR.
    for base in (os.environ.get("XDG_RUNTIME_DIR", ""), f"/run/user/{os.getuid()}"):
        if os.path.isabs(base) and len(os.fsencode(base)) <= _MAX_FOLDER_BYTES and os.access(base, os.W_OK):
            folder = f"{base}/storyd"
            break
    else:
        folder = f"/tmp/storyd-{os.getuid()}"
    if not os.path.lexists(folder):
        os.makedirs(folder, 0o700, exist_ok=True)
    status = os.lstat(folder)
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o077:
        remedy = "Remove it, or set XDG_RUNTIME_DIR to a folder of your own."
        raise StorydError("runtime-unsafe", f"{folder} must be a folder that only you can open. {remedy}")
    return folder


def lock(descriptor: int) -> None:
    """Waits for sole use of an open file. Closing it lets go."""
    import fcntl

    fcntl.flock(descriptor, fcntl.LOCK_EX)


def replace(source: str | os.PathLike[str], target: str | os.PathLike[str]) -> None:
    os.replace(source, target)


def is_alive(pid: int) -> bool:
    """True only for a process of this user."""
    try:
        os.kill(pid, 0)
    except (OSError, OverflowError):
        return False
    return True


def kill(pid: int) -> None:
    import signal

    os.kill(pid, signal.SIGKILL)
