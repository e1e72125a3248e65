"""Linux and macOS."""

import contextlib
import fcntl
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

assert sys.platform != "win32"

# It reads the child's id, then waits for the end of a pipe that only the daemon holds, and that closes however the
# daemon ends. The child has five seconds to end by itself.
_WATCHDOG = """
trap '' TERM HUP; read child; read _
kill -TERM 0; kill -CONT 0
tenths=0; while [ $((tenths += 1)) -le 50 ] && kill -0 "$child"; do sleep 0.1; done
kill -KILL 0
"""


class ProcessGroup:
    """A child and its descendants, in a process group that ends when this process does.

    A watchdog leads the group. It is reaped last, so the group's id cannot have passed to a stranger.
    """

    def __init__(self, command: list[str], **options: Any) -> None:
        self._watchdog = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHDOG],
            cwd="/",
            env={"PATH": os.pathsep.join([os.defpath, *os.get_exec_path()])},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        assert self._watchdog.stdin is not None
        try:
            self.process: subprocess.Popen[bytes] = subprocess.Popen(
                command, process_group=self._watchdog.pid, **options
            )
            os.write(self._watchdog.stdin.fileno(), b"%d\n" % self.process.pid)
        except BaseException:
            with self._watchdog:
                self.kill()
            raise

    def ask_to_end(self) -> None:
        self._send(signal.SIGTERM)
        self._send(signal.SIGCONT)

    def kill(self) -> None:
        self._send(signal.SIGKILL)

    def close(self) -> None:
        """Kills what is left of the group, and waits for the child."""
        with self._watchdog:
            self.kill()
            self.process.kill()
            self.process.wait()

    def _send(self, number: int) -> None:
        # macOS refuses a signal to a group that holds only zombies.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            if self._watchdog.returncode is None:
                os.killpg(self._watchdog.pid, number)


def changed_at_ns(status: os.stat_result) -> int:
    return status.st_ctime_ns


def link_folder(target: str, link: str) -> None:
    os.symlink(target, link)


@contextlib.contextmanager
def try_to_lock_folder(path: str) -> Iterator[bool]:
    """False if another process holds the lock."""
    descriptor, is_free = os.open(path, os.O_RDONLY), True
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            # Some network file systems cannot lock a folder at all.
            is_free = not isinstance(error, BlockingIOError)
        yield is_free
    finally:
        os.close(descriptor)
