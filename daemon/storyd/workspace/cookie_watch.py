"""The Windows watcher.

Events arrive some time after the writes that cause them, but in their order. So the barrier writes a file of its own,
a cookie, and waits until that is reported: every earlier write has then been reported too.
"""

import logging
import os
import re
import sys
import threading
import time
from collections.abc import Callable

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from storyd.workspace.atomic import SCRATCH, scratch_folder
from storyd.workspace.watcher import Changes, Watcher
from storyd_shared import filepath
from storyd_shared.real_paths import real_path

log = logging.getLogger(__name__)

_COOKIE_SECONDS = 5
_PAUSE_BETWEEN_WAKEUPS = 0.01
# Files in these have other names, or change too often to be worth it.
_UNCOVERED = re.compile(rf"/(node_modules|\.git|{re.escape(SCRATCH)})/")
# Windows may report a file by its short name, such as BUTTON~1.TSX.
_SHORT_NAME = re.compile(r"/[^/.]{1,6}~\d")
_OF_CONTENT = (events.FileModifiedEvent, events.FileAttribEvent, events.FileClosedEvent)
_OF_ENTRIES = (
    *(events.FileCreatedEvent, events.FileDeletedEvent, events.FileMovedEvent),
    *(events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent, events.DirAttribEvent),
)


def _new_observer() -> BaseObserver:
    if sys.platform == "win32":
        from storyd.workspace.system.windows_events import prompt_observer

        return prompt_observer()
    return Observer()


class CookieWatcher(Watcher, events.FileSystemEventHandler):
    mode = "cookie"

    def __init__(self, root: str, on_activity: Callable[[], None]) -> None:
        if root.startswith("//"):
            raise OSError("a network share does not report every write")
        self._root, self._root_inode = root, os.stat(root).st_ino
        self._covered: dict[str, bool] = {}
        self._cookie_name = ""
        self._cookie_seen = threading.Event()
        # Guards `_changes`, which the observer's thread fills.
        self._lock = threading.Lock()
        self._changes = Changes()
        self._has_activity = threading.Event()
        self._is_closed = False
        self._observer = _new_observer()
        kinds = [*_OF_CONTENT, *_OF_ENTRIES, events.EventsLostEvent]
        self._observer.schedule(self, root, recursive=True, event_filter=kinds)
        self._observer.start()
        # `on_activity` waits for a cookie, so the observer's own thread cannot call it.
        threading.Thread(target=self._wake_on_events, args=(on_activity,), name="watcher", daemon=True).start()

    def covers(self, folder: str) -> bool:
        inside = f"{folder}/".removeprefix(self._root)
        if self.note is not None or not f"{folder}/".startswith(f"{self._root}/") or _UNCOVERED.search(inside):
            return False
        if folder not in self._covered:
            # Nothing is reported from behind a link or a junction.
            self._covered[folder] = os.path.isdir(folder) and real_path(folder) == folder
        return self._covered[folder]

    def drain(self) -> Changes:
        if self.note is not None:
            return Changes()
        try:
            self._await_cookie()
        except OSError as error:
            log.warning("File events cannot be trusted (%s). Every answer will be checked by stat.", error)
            self.note = f"cannot watch ({error.strerror or error}); everything is checked by stat"
            self.mode = Watcher.mode
            return Changes(trees={"/"})
        with self._lock:
            changes, self._changes = self._changes, Changes()
        return changes

    def forget(self, tree: str) -> None:
        self._covered.clear()

    def close(self) -> None:
        self._is_closed = True
        self._has_activity.set()
        self._observer.stop()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for reported in filter(None, (event.src_path, event.dest_path)):
            path = filepath.from_outside(os.fsdecode(reported))
            inside = path.removeprefix(self._root)
            if os.path.basename(path) == self._cookie_name:
                self._cookie_seen.set()
            if f"/{SCRATCH}/" in f"{inside}/":
                continue
            if not _UNCOVERED.search(inside):
                self._note_change(event, path)
            self._has_activity.set()

    def _note_change(self, event: events.FileSystemEvent, path: str) -> None:
        with self._lock:
            self._changes.paths.add(path)
            if isinstance(event, events.EventsLostEvent) or _SHORT_NAME.search(path.removeprefix(self._root)):
                self._changes.trees.add("/")
            elif isinstance(event, _OF_ENTRIES):
                self._changes.paths.add(os.path.dirname(path))
                # Windows cannot tell whether what was removed was a folder.
                self._changes.trees.add(path)

    def _await_cookie(self) -> None:
        if os.stat(self._root).st_ino != self._root_inode:
            raise OSError("the project's folder was replaced")
        cookie = scratch_folder(self._root) / f"cookie-{os.urandom(8).hex()}"
        self._cookie_name = cookie.name
        self._cookie_seen.clear()
        cookie.touch()
        try:
            if not self._cookie_seen.wait(_COOKIE_SECONDS):
                raise TimeoutError("a write was not reported")
        finally:
            cookie.unlink(missing_ok=True)

    def _wake_on_events(self, on_activity: Callable[[], None]) -> None:
        while self._has_activity.wait() and not self._is_closed:
            time.sleep(_PAUSE_BETWEEN_WAKEUPS)
            self._has_activity.clear()
            on_activity()
