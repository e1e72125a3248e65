"""The project's Vitest, in a child process that serves one run after another."""

import contextlib
import json
import os
import queue
import re
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import cattrs
from attrs import asdict, frozen

from storyd.workspace import disk
from storyd.workspace.caller import CANCEL_CHECK_SECONDS, Caller
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.storybook_lock import NewLock
from storyd.workspace.tethered import TetheredChild
from storyd_shared import filepath
from storyd_shared.errors import StorydError
from storyd_shared.framing import Lines

_SCRIPT = Path(__file__).with_name("vitest_runner.mjs")
# What starts each of the runner's messages. A program that the project starts may print to the same pipe.
_MARK = b"storyd-message "
# Vitest finds a config with one of these names by itself, in this order.
_USUAL_NAMES = ("vitest.config", "vitest.workspace", "vite.config")
_CONFIG_NAME = re.compile(r"vite(st)?([.-][\w.-]+)?\.[cm]?[jt]s")

# What addon-a11y reports, with axe's violations as axe words them.
AccessibilityReport = dict[str, Any]


class RunFailed(StorydError):
    """The run did not reach its end, so it says nothing of the stories."""


@frozen
class RunRequest:
    """With `resolve_again`, Vite forgets every file of the project, and not just those that changed."""

    files: list[str]
    name_pattern: str
    a11y: bool
    resolve_again: bool


@frozen
class StackFrame:
    method: str
    file: str
    line: int
    column: int


@frozen
class RunError:
    name: str
    message: str
    frames: tuple[StackFrame, ...] = ()


@frozen
class RunnerMessage:
    """One line from vitest_runner.mjs. A plan has `files` and the tags, and a test has a story and a state."""

    type: Literal["plan", "test", "file", "build", "unhandled", "fatal", "done"]
    errors: tuple[RunError, ...] = ()
    file: str = ""
    story_id: str | None = None
    state: str = ""
    seconds: float = 0
    a11y: tuple[AccessibilityReport, ...] = ()
    files: tuple[str, ...] = ()
    include: str = ""
    exclude: str = ""


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def _configs_in(snapshot: Snapshot, folder: str) -> list[str]:
    """Lists a folder's Vite and Vitest configs, those with the usual names first."""
    paths = [
        filepath.join(folder, name) for name in disk.listing(snapshot, folder).files if _CONFIG_NAME.fullmatch(name)
    ]
    usual = [path for stem in _USUAL_NAMES for path in paths if _stem(path) == stem]
    return [*usual, *(path for path in paths if path not in usual)]


def vitest_config(snapshot: Snapshot, config_dir: str) -> str | None:
    """Finds the nearest config that uses the Storybook plugin, or else the nearest with a usual name."""
    found: list[str] = []
    for folder in dict.fromkeys([os.path.dirname(config_dir), *disk.ancestors(snapshot.root)]):
        found += _configs_in(snapshot, folder)
        if disk.kind(snapshot, filepath.join(folder, ".git")):
            break
    usual = [path for path in found if _stem(path) in _USUAL_NAMES]
    with_plugin = next((path for path in found if b"storybookTest" in disk.bytes_or_empty(snapshot, path)), None)
    if with_plugin is None:
        return next(iter(usual), None)
    # Such a file may be only a part of the usual config beside it, which imports it or lists it as a project.
    beside = (path for path in usual if os.path.dirname(path) == os.path.dirname(with_plugin))
    mention = re.compile(rf"""^[^/*\n]*["'](\./)?{re.escape(_stem(with_plugin))}\b""", re.MULTILINE)
    return next((path for path in beside if mention.search(disk.text_or_empty(snapshot, path))), with_plugin)


class Vitest:
    def __init__(self, root: str, config: str, config_dir: str, variables: dict[str, str]) -> None:
        env = variables | {"VITEST": "true", "TEST": "true", "VITEST_STORYBOOK": "true", "NODE_ENV": "test"}
        vitest_root = os.path.dirname(config)
        command = ["node", str(_SCRIPT), _MARK.decode(), vitest_root, config_dir]
        if _stem(config) not in _USUAL_NAMES:
            command.append(config)
        self._new_lock = NewLock(config_dir)
        self.child = TetheredChild(command, cwd=root, env=env, converses=True)
        # None ends either stream. Threads do the waiting, since a runner that hangs neither reads nor writes.
        self._requests: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._messages: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        for pump in (self._write_requests, self._read_messages):
            threading.Thread(target=pump, name="vitest", daemon=True).start()

    def run(self, request: RunRequest, caller: Caller, seconds: float) -> Iterator[RunnerMessage]:
        """Gives the messages of one run. After an exception, this runner is of no more use."""
        deadline = time.monotonic() + seconds
        self._requests.put(json.dumps(asdict(request)).encode() + b"\n")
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
            message = cattrs.structure(json.loads(line), RunnerMessage)
            if message.type == "done":
                self._new_lock.remove()
                return
            if message.type == "fatal":
                raise RunFailed("runner-failed", f"Vitest could not run. {message.errors[0].message}")
            yield message
        raise RunFailed("timeout", f"The run did not end within {seconds:g} seconds. Raise `timeout`, or run fewer.")

    def stop(self) -> None:
        self.child.stop()
        self._new_lock.remove()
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
