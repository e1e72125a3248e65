"""The project's Vitest, in a child process that serves one run after another."""

import contextlib
import json
import os
import queue
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from storyd.workspace import disk
from storyd.workspace.resolve import config_file
from storyd.workspace.snapshot import CANCEL_CHECK_SECONDS, Caller, Snapshot
from storyd.workspace.tethered import TetheredChild
from storyd_shared.errors import StorydError
from storyd_shared.framing import Lines

_SCRIPT = Path(__file__).with_name("vitest_runner.mjs")
# What starts each of the runner's messages. A program that the project starts may print to the same pipe.
_MARK = b"storyd-message "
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
        env = {"VITEST": "true", "TEST": "true", "VITEST_STORYBOOK": "true", "NODE_ENV": "test"}
        command = ["node", str(_SCRIPT), _MARK.decode(), vitest_root, config_dir]
        self.child = TetheredChild(command, cwd=root, env=env, config_dirs=(vitest_root, config_dir), converses=True)
        # None ends either stream. Threads do the waiting, since a runner that hangs neither reads nor writes.
        self._requests: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._messages: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        for pump in (self._write_requests, self._read_messages):
            threading.Thread(target=pump, name="vitest", daemon=True).start()

    def run(self, request: dict[str, Any], caller: Caller, seconds: float) -> Iterator[dict[str, Any]]:
        """The messages of one run. After an exception, this runner is of no more use."""
        deadline = time.monotonic() + seconds
        self._requests.put(json.dumps(request).encode() + b"\n")
        while time.monotonic() < deadline:
            caller.check()
            try:
                line = self._messages.get(timeout=CANCEL_CHECK_SECONDS)
            except queue.Empty:
                if not self.child.has_ended():
                    continue
                line = None
            if line is None:
                self.child.stop()
                raise RunFailed("runner-crashed", f"Vitest ended before its run did.\n{self.child.last_output()}")
            message = json.loads(line)
            if message["type"] == "done":
                return
            if message["type"] == "fatal":
                raise RunFailed("runner-failed", f"Vitest could not run. {message['error']['message']}")
            yield message
        raise RunFailed("timeout", f"The run did not end within {seconds:g} seconds. Raise `timeout`, or run fewer.")

    def stop(self) -> None:
        self.child.stop()
        self._requests.put(None)

    def _write_requests(self) -> None:
        assert self.child.process.stdin is not None
        with contextlib.suppress(OSError), self.child.process.stdin as pipe:
            while unsent := self._requests.get():
                while unsent:
                    unsent = unsent[pipe.write(unsent) :]

    def _read_messages(self) -> None:
        assert self.child.process.stdout is not None
        lines = Lines()
        with self.child.process.stdout as pipe:
            while chunk := pipe.read(1 << 16):
                for line in lines.feed(chunk):
                    if message := line.partition(_MARK)[2]:
                        self._messages.put(message)
        self._messages.put(None)
