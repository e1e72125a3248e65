"""One project on disk, and the way to read it."""

import logging
import os
import sys
import time
from collections.abc import Callable
from typing import TypeVar

from storyd.workspace.caller import Caller
from storyd.workspace.compiler.supervisor import Compiler
from storyd.workspace.facts import FactStore
from storyd.workspace.saved import SavedResults
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.watcher import HintWatcher, Watcher
from storyd_shared.errors import StorydError
from storyd_shared.real_paths import takes_other_spellings

T = TypeVar("T")

log = logging.getLogger(__name__)


def _start_watcher(root: str, on_activity: Callable[[], None]) -> Watcher:
    """`on_activity` is called, from any thread, when something may have changed."""
    try:
        chosen = os.environ.get("STORYD_WATCHER")
        if chosen == "cookie" or (sys.platform == "win32" and chosen != "stat"):
            from storyd.workspace.cookie_watch import CookieWatcher

            return CookieWatcher(root, on_activity)
        if sys.platform == "linux" and chosen != "stat":
            from storyd.workspace.inotify import InotifyWatcher

            return InotifyWatcher(root, on_activity)
        return HintWatcher(root, on_activity)
    # watchdog walks the project by recursion, which very deep folders exhaust.
    except (OSError, RecursionError) as error:
        log.warning("Cannot watch for changes (%s). Every answer will be checked by stat.", error)
        watcher = Watcher()
        watcher.note = f"cannot watch ({getattr(error, 'strerror', None) or error}); everything is checked by stat"
        return watcher


class Workspace:
    def __init__(self, root: str, config_dir: str | None = None, *, watch: bool = True) -> None:
        self.root = root
        self.config_dir_override = config_dir
        # False where the workspace ends with the one command that it serves, as with --no-attach.
        self.is_lasting = watch
        self.started_at_ns = time.time_ns()
        self.compiler = Compiler(root)
        self.saved = SavedResults(root, config_dir)
        self._listeners: list[Callable[[], None]] = []
        self.takes_other_spellings = takes_other_spellings(root)
        self.store = FactStore(Watcher(), self._announce, takes_other_spellings=self.takes_other_spellings)
        if watch:
            self.store.watcher = _start_watcher(root, self._on_activity)

    def read(self, question: Callable[[Snapshot], T], caller: Caller) -> T:
        """Answers from one snapshot that holds every write which finished before this call.

        `question` runs again if something unwatched that it read proves out of date, so it must have no effects.
        """
        if not os.path.isdir(self.root):
            raise StorydError(
                "project-missing", f"{self.root} was moved or removed. Start storyd where the project is now."
            )
        asked_at = time.monotonic_ns()
        while True:
            snapshot = Snapshot(self, self.store.sync(), caller)
            try:
                answer = question(snapshot)
            except StorydError:
                if self.store.confirm(snapshot.polled_leaves(), asked_at):
                    raise
            else:
                if self.store.confirm(snapshot.polled_leaves(), asked_at):
                    return answer

    def subscribe(self, listener: Callable[[], None]) -> Callable[[], None]:
        """Calls `listener`, from any thread, whenever answers may have changed. Returns the way to stop that."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    def close(self) -> None:
        self.store.watcher.close()
        self.compiler.stop()
        self.saved.write()

    def _on_activity(self) -> None:
        before = self.store.revision
        # Activity that changed nothing watched may still stand for an unwatched change, as with a lock file.
        if self.store.sync() is before:
            self._announce()

    def _announce(self) -> None:
        for listener in list(self._listeners):
            listener()
