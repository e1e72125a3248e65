"""Windows."""

import _winapi
import contextlib
import ctypes
import shutil
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

assert sys.platform == "win32"

_KERNEL = ctypes.WinDLL("kernel32", use_last_error=True)
_KERNEL.CreateJobObjectW.restype = ctypes.c_void_p
_EXTENDED_LIMIT_INFORMATION = 9
_KILL_ON_JOB_CLOSE = 0x2000


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION as 64-bit Windows lays it out. Only its LimitFlags are set."""

    _fields_ = (("times", ctypes.c_int64 * 2), ("flags", ctypes.c_uint32), ("rest", ctypes.c_byte * 124))


class ProcessGroup:
    """A child and its descendants, in a job that Windows ends when this process does."""

    def __init__(self, command: list[str], **options: Any) -> None:
        # Windows finds `npm.cmd` only by its whole name.
        program = shutil.which(command[0], path=options["env"].get("PATH")) or command[0]
        self.process: subprocess.Popen[bytes] = subprocess.Popen(
            [program, *command[1:]], creationflags=subprocess.CREATE_NO_WINDOW, **options
        )
        self._job = ctypes.c_void_p(_KERNEL.CreateJobObjectW(None, None))
        limits = _Limits(flags=_KILL_ON_JOB_CLOSE)
        _KERNEL.SetInformationJobObject(
            self._job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
        )
        child = _winapi.OpenProcess(_winapi.PROCESS_ALL_ACCESS, False, self.process.pid)
        _KERNEL.AssignProcessToJobObject(self._job, ctypes.c_void_p(child))
        _winapi.CloseHandle(child)

    def ask_to_end(self) -> None:
        """A process with no window cannot be asked."""
        self.kill()

    def kill(self) -> None:
        if self._job:
            _KERNEL.TerminateJobObject(self._job, 1)

    def close(self) -> None:
        """Kills what is left of the group, and waits for the child."""
        job, self._job = self._job, ctypes.c_void_p()
        if job:
            _KERNEL.CloseHandle(job)
        self.process.kill()
        self.process.wait()


@contextlib.contextmanager
def try_to_lock_folder(path: str) -> Iterator[bool]:
    """Windows has no lock on a folder, which leaves the one in the state folder."""
    yield True
