"""Starts the compiler when it is needed, restarts it when it dies, and stops it when it is idle."""

import threading
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from storyd.workspace.caller import Caller
from storyd.workspace.compiler.process import CompilerDied, CompilerProcess
from storyd.workspace.compiler.supply import VERSION, find_compiler
from storyd.workspace.idle import IdleTimer
from storyd_shared.errors import StorydError

T = TypeVar("T")

_IDLE_SECONDS = 120.0
_SECONDS_BETWEEN_FETCHES = 20.0
# The compiler shares a parsed file between programs only while some snapshot holds it.
SNAPSHOTS_KEPT = 4


class Session:
    """Sole use of the running compiler."""

    def __init__(self, process: CompilerProcess, snapshots: deque[int], caller: Caller) -> None:
        self.library = process.library
        self.process = process
        self._snapshots = snapshots
        self._caller = caller

    def call(self, method: str, **params: Any) -> Any:
        return self.process.call(method, params, self._caller)

    def still_has(self, earlier: "Session", snapshot: int) -> bool:
        """Whether a snapshot that an earlier session made can still be asked."""
        return earlier.process is self.process and snapshot in self._snapshots

    def new_snapshot(self, **params: Any) -> Any:
        """Reads the disk afresh, so that the compiler never has to be told what changed."""
        created = self.call("createSnapshot", **params)
        self._snapshots.append(created["snapshot"])
        if len(self._snapshots) > SNAPSHOTS_KEPT:
            self.call("release", snapshot=self._snapshots.popleft())
        return created

    def next_snapshot(self, earlier: int, **changes: Any) -> Any:
        """Takes the place of an earlier snapshot, and reads from the disk only what `changes` name."""
        created = self.call("updateSnapshot", snapshot=earlier, changes=changes)
        self._snapshots.remove(earlier)
        self._snapshots.append(created["snapshot"])
        self.call("release", snapshot=earlier)
        return created


class Compiler:
    def __init__(self, root: str, idle_seconds: float = _IDLE_SECONDS) -> None:
        self._root = root
        self._lock = threading.Lock()
        self._failure: tuple[float, StorydError] | None = None
        self._process: CompilerProcess | None = None
        self._snapshots: deque[int] = deque()
        self._idle_timer = IdleTimer(idle_seconds, self._lock, self._stop_process)
        self._runs = 0

    def run(self, work: Callable[[Session], T], caller: Caller, *, is_counted: bool = True) -> T:
        """`work` runs a second time if the compiler dies under it. It must call no query that needs the compiler."""
        with caller.holding(self._lock):
            if is_counted:
                self._runs += 1
            try:
                try:
                    return self._attempt(work, caller)
                except CompilerDied:
                    return self._attempt(work, caller)
            finally:
                self._idle_timer.restart()

    @property
    def is_running(self) -> bool:
        process = self._process
        return process is not None and process.is_running

    @property
    def has_run(self) -> bool:
        return self._runs > 0

    def status(self) -> dict[str, object]:
        process = self._process
        pid = process.pid if process and process.is_running else None
        return {"version": VERSION, "running": pid is not None, "pid": pid, "runs": self._runs}

    def stop(self) -> None:
        with self._lock:
            self._idle_timer.cancel()
            self._stop_process()

    def _stop_process(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            process.stop()

    def _attempt(self, work: Callable[[Session], T], caller: Caller) -> T:
        process = self._running(caller)
        with process.watched(caller):
            return work(Session(process, self._snapshots, caller))

    def _running(self, caller: Caller) -> CompilerProcess:
        if self._process is None or not self._process.is_running:
            self._stop_process()
            self._snapshots.clear()
            self._process = CompilerProcess(self._find_binary(caller), self._root)
        return self._process

    def _find_binary(self, caller: Caller) -> Path:
        if self._failure and time.monotonic() < self._failure[0]:
            raise StorydError(self._failure[1].code, self._failure[1].message)
        try:
            # A project's copy can change under us, so it is verified before every start.
            return find_compiler(self._root, caller)
        except StorydError as error:
            self._failure = (time.monotonic() + _SECONDS_BETWEEN_FETCHES, error)
            raise
