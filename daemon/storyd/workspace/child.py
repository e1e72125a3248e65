"""Child processes. None outlives the daemon, even one that is killed."""

import contextlib
import subprocess
import time
from typing import Any

from storyd.workspace.caller import CANCEL_CHECK_SECONDS, Caller
from storyd.workspace.environment import users_environment
from storyd.workspace.system import ProcessGroup
from storyd_shared.errors import StorydError


def start_process_group(command: list[str], *, cwd: str, env: dict[str, str], **streams: Any) -> ProcessGroup:
    try:
        return ProcessGroup(command, cwd=cwd, env=env | {"PWD": cwd}, **streams)
    except OSError as error:
        raise StorydError("program-missing", f"`{command[0]}` cannot be started: {error.strerror}.") from None


def run_child(
    command: list[str], caller: Caller, *, cwd: str, seconds: float, env: dict[str, str] | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Runs a command to its end. On a timeout or a cancellation, it and its own children are killed."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    group = start_process_group(command, cwd=cwd, env=users_environment() if env is None else env, **streams)
    deadline = time.monotonic() + seconds
    with group.process as child, contextlib.closing(group):
        while time.monotonic() < deadline:
            caller.check()
            with contextlib.suppress(subprocess.TimeoutExpired):
                output, errors = child.communicate(timeout=CANCEL_CHECK_SECONDS)
                return subprocess.CompletedProcess(command, child.returncode, output, errors)
    raise StorydError("timeout", f"`{command[0]}` did not finish within {seconds:g} seconds.")


def last_words(result: subprocess.CompletedProcess[bytes]) -> str:
    lines = [line.strip() for line in result.stderr.decode(errors="replace").splitlines() if line.strip()]
    return " ".join(lines[:3])[:400] or f"exit code {result.returncode}"
