"""Long-lived child processes: Storybook, Vitest and browsers."""

import contextlib
import re
import subprocess
import threading
from typing import IO, Any

from storyd.workspace.child import start_process_group
from storyd.workspace.environment import server_environment

_GRACE_SECONDS = 5
_MOST_OUTPUT_BYTES = 3000
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def without_colour(text: str) -> str:
    return _COLOUR.sub("", text)


class TetheredChild:
    """A child that ends with the daemon. It gets `env`, and what any server needs of the client's environment.

    With `converses`, its stdin and stdout are pipes for its owner to use, and only its stderr counts as output.
    """

    def __init__(self, command: list[str], *, cwd: str, env: dict[str, str], converses: bool = False) -> None:
        streams: dict[str, Any] = {
            "stdin": subprocess.PIPE if converses else subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE if converses else subprocess.STDOUT,
        }
        self._group = start_process_group(command, cwd=cwd, env=server_environment() | env, bufsize=0, **streams)
        self.process = self._group.process
        self._tail = b""
        output = self.process.stderr if converses else self.process.stdout
        self._reader = threading.Thread(target=self._keep_tail, args=(output,), name="child-output", daemon=True)
        self._reader.start()

    @property
    def pid(self) -> int:
        return self.process.pid

    def has_ended(self, within_seconds: float = 0) -> bool:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(within_seconds)
        return self.process.returncode is not None

    def last_output(self) -> str:
        if self.has_ended():
            self._reader.join(_GRACE_SECONDS)
        tail = self._tail
        lines = without_colour(tail.decode(errors="replace")).splitlines()
        if len(tail) == _MOST_OUTPUT_BYTES:
            # The first line has lost its start.
            lines = lines[1:]
        return "\n".join(
            line.rstrip() for line in lines if line.strip("│ ") and not line.lstrip("│ ").startswith("at ")
        )

    def stop(self) -> None:
        self._group.ask_to_end()
        self.has_ended(_GRACE_SECONDS)
        self._group.close()

    def _keep_tail(self, output: IO[bytes]) -> None:
        """A server that runs for weeks may print without end, so nothing more is kept."""
        with output:
            while chunk := output.read(1 << 16):
                self._tail = (self._tail + chunk)[-_MOST_OUTPUT_BYTES:]
