"""Short-lived child processes."""

import contextlib
import os
import signal
import subprocess
import time

from storyd.workspace.snapshot import CANCEL_CHECK_SECONDS, Caller
from storyd_client.errors import StorydError

_INHERITED = frozenset({"PATH", "HOME", "USER", "LANG", "TMPDIR", "NODE_OPTIONS", "NODE_PATH", "NODE_ENV"})
_INHERITED_PREFIXES = ("STORYBOOK_", "LC_", "XDG_", "VOLTA_", "NVM_", "ASDF_", "MISE_")


def project_environment() -> dict[str, str]:
    """What the project's code may see of the daemon's environment."""
    kept = {
        name: value for name, value in os.environ.items() if name in _INHERITED or name.startswith(_INHERITED_PREFIXES)
    }
    return kept | {"STORYBOOK_DISABLE_TELEMETRY": "1", "NO_COLOR": "1"}


def run_child(
    command: list[str], caller: Caller, *, cwd: str, seconds: float, env: dict[str, str] | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Runs a command to its end. On a timeout or a cancellation, it and its own children are killed."""
    try:
        child = subprocess.Popen(
            command,
            cwd=cwd,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except OSError as error:
        raise StorydError("program-missing", f"`{command[0]}` cannot be started: {error.strerror}.") from None
    deadline = time.monotonic() + seconds
    with child:
        try:
            while time.monotonic() < deadline:
                caller.check()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    output, errors = child.communicate(timeout=CANCEL_CHECK_SECONDS)
                    return subprocess.CompletedProcess(command, child.returncode, output, errors)
        finally:
            if child.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)
    raise StorydError("timeout", f"`{command[0]}` did not finish within {seconds:g} seconds.")


def last_words(result: subprocess.CompletedProcess[bytes]) -> str:
    lines = [line.strip() for line in result.stderr.decode(errors="replace").splitlines() if line.strip()]
    return " ".join(lines[:3])[:400] or f"exit code {result.returncode}"
