"""Windows."""

import _winapi
import contextlib
import ctypes
import errno
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

assert sys.platform == "win32"

_KERNEL = ctypes.WinDLL("kernel32", use_last_error=True)
_KERNEL.CreateJobObjectW.restype = ctypes.c_void_p
_EXTENDED_LIMIT_INFORMATION = 9
_KILL_ON_JOB_CLOSE = 0x2000
_CREATE_SUSPENDED = 0x4
_SCRIPT_ENDINGS = (".cmd", ".bat")
_PROGRAM_ENDINGS = (".exe", ".com", *_SCRIPT_ENDINGS)


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION as 64-bit Windows lays it out. Only its LimitFlags are set."""

    _fields_ = (("times", ctypes.c_int64 * 2), ("flags", ctypes.c_uint32), ("rest", ctypes.c_byte * 124))


class ProcessGroup:
    """A child and its descendants, in a job that Windows ends when this process does."""

    def __init__(self, command: list[str], **options: Any) -> None:
        program = _find_program(command[0], options["env"].get("PATH"))
        line: str | list[str] = [program, *command[1:]]
        # Few programs start without SYSTEMROOT.
        options["env"] = {"SYSTEMROOT": os.environ["SYSTEMROOT"], **options["env"]}
        if program.lower().endswith(_SCRIPT_ENDINGS):
            line, variables = _through_cmd([program, *command[1:]])
            options["env"] |= variables
        # It waits until it is in the job, so that no child of its own escapes.
        flags = subprocess.CREATE_NO_WINDOW | _CREATE_SUSPENDED
        self.process: subprocess.Popen[bytes] = subprocess.Popen(line, creationflags=flags, **options)
        self._job = ctypes.c_void_p(_KERNEL.CreateJobObjectW(None, None))
        limits = _Limits(flags=_KILL_ON_JOB_CLOSE)
        _KERNEL.SetInformationJobObject(
            self._job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
        )
        child = _winapi.OpenProcess(_winapi.PROCESS_ALL_ACCESS, False, self.process.pid)
        _KERNEL.AssignProcessToJobObject(self._job, ctypes.c_void_p(child))
        ctypes.WinDLL("ntdll").NtResumeProcess(ctypes.c_void_p(child))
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


def _find_program(name: str, search_path: str | None) -> str:
    """Windows finds `npm.cmd` only by its whole name, and would look in the current folder first."""
    folder, bare = os.path.split(name)
    folders = [folder] if folder else (search_path or "").split(os.pathsep)
    endings = ("",) if bare.lower().endswith(_PROGRAM_ENDINGS) else _PROGRAM_ENDINGS
    for place in filter(os.path.isabs, folders):
        for ending in endings:
            if os.path.isfile(path := os.path.join(place, bare + ending)):
                return os.path.normpath(path)
    raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name)


def _through_cmd(command: list[str]) -> tuple[str, dict[str, str]]:
    """Only cmd.exe runs a script. Each word reaches it as a variable between quotes, where nothing has a meaning."""
    variables = {"NoDefaultCurrentDirectoryInExePath": "1"}
    words = []
    for index, word in enumerate(command):
        if re.search(r'["\r\n]', word):
            raise OSError(errno.EINVAL, "a .cmd program cannot be given a quotation mark or a line break")
        # Backslashes before the closing quote would escape it. An empty variable is not expanded.
        variables[f"STORYD_WORD_{index}"] = re.sub(r"\\+$", r"\g<0>\g<0>", word)
        words.append(f'"%STORYD_WORD_{index}%"' if word else '""')
    shell = os.path.join(os.environ["SYSTEMROOT"], "System32", "cmd.exe")
    return f'"{shell}" /d /v:off /s /c "{" ".join(words)}"', variables


def changed_at_ns(status: os.stat_result) -> int:
    """Here `st_ctime` is when the file was made."""
    return max(status.st_mtime_ns, status.st_ctime_ns)


def link_folder(target: str, link: str) -> None:
    """A junction, unlike a symbolic link, needs no privilege."""
    _winapi.CreateJunction(os.path.normpath(target), os.path.normpath(link))


@contextlib.contextmanager
def try_to_lock_folder(path: str) -> Iterator[bool]:
    """Windows has no lock on a folder, which leaves the one in the state folder."""
    yield True
