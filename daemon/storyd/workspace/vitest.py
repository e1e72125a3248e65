"""The project's Vitest, in a child process that serves one run after another."""

import json
import os
import socket
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from storyd.workspace import disk
from storyd.workspace.resolve import config_file
from storyd.workspace.snapshot import CANCEL_CHECK_SECONDS, Caller, Snapshot
from storyd.workspace.tethered import TetheredChild
from storyd_client.errors import StorydError
from storyd_client.framing import Lines

_SCRIPT = Path(__file__).with_name("vitest_runner.mjs")
_CONFIGS = ("vitest.config", "vitest.workspace", "vite.config")


class RunFailed(StorydError):
    """The run did not reach its end, so it says nothing of the stories."""


def vitest_config(snapshot: Snapshot, config_dir: str) -> str | None:
    """The nearest config that uses the Storybook plugin, or else the nearest of any kind."""
    found: list[str] = []
    for folder in dict.fromkeys([os.path.dirname(config_dir), *disk.ancestors(snapshot.root)]):
        found += filter(None, (config_file(snapshot, folder, stem) for stem in _CONFIGS))
        if disk.kind(snapshot, os.path.join(folder, ".git")):
            break
    with_plugin = (path for path in found if b"storybookTest" in disk.bytes_or_empty(snapshot, path))
    return next(with_plugin, None) or next(iter(found), None)


class Vitest:
    def __init__(self, root: str, vitest_root: str, config_dir: str) -> None:
        self._socket, theirs = socket.socketpair()
        self._socket.settimeout(CANCEL_CHECK_SECONDS)
        env = {"VITEST": "true", "TEST": "true", "VITEST_STORYBOOK": "true", "NODE_ENV": "test"}
        with theirs:
            command = ["node", str(_SCRIPT), str(theirs.fileno()), vitest_root, config_dir]
            self.child = TetheredChild(command, cwd=root, env=env, pass_fds=(theirs.fileno(),))

    def run(self, request: dict[str, Any], caller: Caller, seconds: float) -> Iterator[dict[str, Any]]:
        """The messages of one run. After an exception, this runner is of no more use."""
        deadline = time.monotonic() + seconds
        unsent, lines = json.dumps(request).encode() + b"\n", Lines()
        while time.monotonic() < deadline:
            caller.check()
            try:
                unsent = unsent[self._socket.send(unsent) :] if unsent else b""
                chunk = self._socket.recv(1 << 20)
            except TimeoutError:
                if not self.child.has_ended():
                    continue
                chunk = b""
            except OSError:
                chunk = b""
            if not chunk:
                raise RunFailed("runner-crashed", f"Vitest ended before its run did.\n{self.child.last_output()}")
            for message in map(json.loads, lines.feed(chunk)):
                if message["type"] == "done":
                    return
                if message["type"] == "fatal":
                    raise RunFailed("runner-failed", f"Vitest could not run. {message['error']['message']}")
                yield message
        raise RunFailed("timeout", f"The run did not end within {seconds:g} seconds. Raise `timeout`, or run fewer.")

    def stop(self) -> None:
        self.child.stop()
        self._socket.close()
