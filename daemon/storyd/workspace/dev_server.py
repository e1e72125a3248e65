"""The project's Storybook dev server: one that is running, or one of our own."""

import contextlib
import json
import logging
import os
import socket
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from storyd.workspace.caller import CANCEL_CHECK_SECONDS, Caller
from storyd.workspace.launching import Launch
from storyd.workspace.responsive import answers_http
from storyd.workspace.storybook_lock import NewLock
from storyd.workspace.tethered import TetheredChild
from storyd_shared import filepath, system
from storyd_shared.errors import StorydError
from storyd_shared.real_paths import real_path

log = logging.getLogger(__name__)

_START_SECONDS = 180
# Storybook's last word on a failed start. Under Angular's builder the process lives on after it.
_GAVE_UP = "Broken build, fix the error above."
_LOOPBACK = {"localhost": "localhost", "127.0.0.1": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::1": "::1", "::": "::1"}


def is_silent(url: str) -> bool:
    """True for an address on this machine at which nothing listens. No other machine is ever asked."""
    try:
        address = urlsplit(url)
        host = _LOOPBACK.get(address.hostname or "")
        if host is not None:
            socket.create_connection((host, address.port or (443 if address.scheme == "https" else 80)), 2).close()
    except (OSError, ValueError):
        return True
    return False


def _instance_records() -> Iterator[dict[str, Any]]:
    state = os.environ.get("XDG_STATE_HOME", "")
    folders = [Path.home() / ".storybook"]
    if filepath.isabs(state):
        folders.append(Path(state, "storybook"))
    for path in (path for folder in folders for path in folder.glob("instances/*.json")):
        with contextlib.suppress(OSError, ValueError):
            if isinstance(record := json.loads(path.read_bytes()), dict):
                yield record


def _is_alive(pid: object) -> bool:
    return isinstance(pid, int) and pid > 0 and system.is_alive(pid)


def running_storybook(root: str, config_dir: str) -> str | None:
    """The address of the newest dev server that has recorded itself for this config."""
    for record in sorted(_instance_records(), key=lambda record: str(record.get("startedAt")), reverse=True):
        theirs, ours = (record["configDir"], config_dir) if record.get("configDir") else (record.get("cwd"), root)
        is_ours = real_path(filepath.join(str(record.get("cwd")), str(theirs))) == real_path(ours)
        url = str(record.get("url"))
        if is_ours and url.startswith(("http://", "https://")) and _is_alive(record.get("pid")) and not is_silent(url):
            return url.partition("?")[0].rstrip("/")
    return None


class DevServer:
    def __init__(self, launch: Launch, preferred_port: int, variables: dict[str, str]) -> None:
        self.port = _free_port(preferred_port)
        self.url = f"http://127.0.0.1:{self.port}"
        self._has_answered = False
        self._new_lock = NewLock(launch.config_dir)
        self.child = TetheredChild(launch.on_port(self.port), cwd=launch.cwd, env=variables)

    def wait_until_ready(self, caller: Caller) -> None:
        deadline = time.monotonic() + _START_SECONDS
        # Storybook opens its port for a moment to see if it is free, so only an answer counts.
        while not answers_http(self.port, caller):
            caller.check()
            if self._has_answered:
                raise StorydError("timeout", "Storybook stopped answering, and was ended. Ask again to start another.")
            if self.child.has_ended(CANCEL_CHECK_SECONDS) or _GAVE_UP in self.child.last_output():
                raise StorydError("storybook-failed", f"Storybook did not start. It said:\n{self.child.last_output()}")
            if time.monotonic() > deadline:
                message = f"Storybook did not start within {_START_SECONDS} seconds. Start it yourself, and ask again."
                raise StorydError("timeout", f"{message} It said:\n{self.child.last_output()}")
        self._has_answered = True
        self._new_lock.remove()

    def stop(self) -> None:
        if self._has_answered and self.child.has_ended():
            log.warning("Storybook ended with code %s:\n%s", self.child.process.returncode, self.child.last_output())
        self.child.stop()
        self._new_lock.remove()


def _free_port(preferred: int) -> int:
    try:
        probe = socket.create_server(("127.0.0.1", preferred))
    except OSError:
        probe = socket.create_server(("127.0.0.1", 0))
    with probe:
        return int(probe.getsockname()[1])
