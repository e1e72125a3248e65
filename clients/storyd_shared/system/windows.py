"""Windows."""

import _winapi
import msvcrt
import os
import sys
import time

assert sys.platform == "win32"

# Options of `Popen` for a process that outlives its parent and that parent's console.
DETACHED = {"creationflags": _winapi.CREATE_NO_WINDOW | _winapi.CREATE_NEW_PROCESS_GROUP}

_EXCLUSIVE_LOCK = 2
_OVERLAPPED_BYTES = 32
_REPLACE_SECONDS = 5
_RETRY_SECONDS = 0.01


def runtime_folder() -> str:
    """A folder that only this user can open, as all of their local application data is. It is made if need be."""
    folder = os.path.join(os.environ.get("LOCALAPPDATA") or os.path.expanduser(r"~\AppData\Local"), "storyd", "run")
    os.makedirs(folder, 0o700, exist_ok=True)
    return folder


def lock(descriptor: int) -> None:
    """Waits for sole use of an open file. Closing it lets go."""
    import ctypes

    # The C library's own lock gives up after ten seconds.
    file, overlapped = ctypes.c_void_p(msvcrt.get_osfhandle(descriptor)), ctypes.create_string_buffer(_OVERLAPPED_BYTES)
    if not ctypes.WinDLL("kernel32", use_last_error=True).LockFileEx(file, _EXCLUSIVE_LOCK, 0, 1, 0, overlapped):
        raise ctypes.WinError(ctypes.get_last_error())


def replace(source: str | os.PathLike[str], target: str | os.PathLike[str]) -> None:
    """Windows refuses to replace a file while a program has it open, as a virus scanner or a bundler briefly does."""
    deadline = time.monotonic() + _REPLACE_SECONDS
    while True:
        try:
            return os.replace(source, target)
        except PermissionError as error:
            if not os.access(target, os.W_OK):
                raise
            if time.monotonic() > deadline:
                raise PermissionError(error.errno, "Another program holds the file open", target) from None
            time.sleep(_RETRY_SECONDS)


def is_alive(pid: int) -> bool:
    """`os.kill(pid, 0)` would send it a Ctrl+C."""
    try:
        process = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid)
    except (OSError, OverflowError):
        return False
    try:
        return _winapi.WaitForSingleObject(process, 0) == _winapi.WAIT_TIMEOUT
    finally:
        _winapi.CloseHandle(process)


def kill(pid: int) -> None:
    import signal

    os.kill(pid, signal.SIGTERM)
