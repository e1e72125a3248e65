"""Long-lived child processes that cannot outlive the daemon."""

import contextlib
import os
import re
import signal
import subprocess
import tempfile

from storyd_client.errors import StorydError

_GRACE_SECONDS = 3
_MOST_OUTPUT_BYTES = 3000
# A watchdog in the child's process group waits on a pipe that only the daemon holds, and that closes however it ends.
_TETHER = (
    "exec 3<&0; "
    f"(trap '' TERM; read _ <&3; kill -TERM 0; sleep {_GRACE_SECONDS}; kill -KILL 0) >/dev/null 2>&1 & "
    'exec "$@" </dev/null 3<&-'
)
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def without_colour(text: str) -> str:
    return _COLOUR.sub("", text)


class TetheredChild:
    """It has the daemon's whole environment, as the project's own scripts would have the user's."""

    def __init__(self, command: list[str], *, cwd: str, env: dict[str, str], pass_fds: tuple[int, ...] = ()) -> None:
        self._output = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        try:
            self._process = subprocess.Popen(
                ["sh", "-c", _TETHER, "sh", *command],
                cwd=cwd,
                env=os.environ | {"STORYBOOK_DISABLE_TELEMETRY": "1", "NO_COLOR": "1"} | env,
                stdin=subprocess.PIPE,
                stdout=self._output,
                stderr=subprocess.STDOUT,
                pass_fds=pass_fds,
                start_new_session=True,
            )
        except OSError as error:
            raise StorydError("program-missing", f"`{command[0]}` cannot be started: {error.strerror}.") from None

    @property
    def pid(self) -> int:
        return self._process.pid

    def has_ended(self, within_seconds: float = 0) -> bool:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(within_seconds)
        return self._process.returncode is not None

    def last_output(self) -> str:
        size = os.fstat(self._output.fileno()).st_size
        tail = os.pread(self._output.fileno(), _MOST_OUTPUT_BYTES, max(0, size - _MOST_OUTPUT_BYTES))
        lines = without_colour(tail.decode(errors="replace")).splitlines()[size > _MOST_OUTPUT_BYTES :]
        return "\n".join(
            line.rstrip() for line in lines if line.strip("│ ") and not line.lstrip("│ ").startswith("at ")
        )

    def stop(self) -> None:
        assert self._process.stdin is not None
        self._process.stdin.close()
        self.has_ended(_GRACE_SECONDS)
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        self._process.wait()
