"""Watches the paths in `node_modules` that answers rest on, so that a warm answer need not check each of them.

Packages seldom change, and then many files at once. So no event is read: any one reports every path, and ends all
watches. Each path is then read again, which watches it anew.
"""

import os
import select
import stat
import sys
from collections.abc import Set

from watchdog.observers.inotify_c import InotifyConstants as Flag
from watchdog.observers.inotify_c import inotify_add_watch, inotify_init

assert sys.platform == "linux"

_OF_ITSELF = Flag.IN_MOVE_SELF | Flag.IN_DELETE_SELF
# A watch on a file sees a write through any of its hard links. Removing or replacing one changes its attributes.
_OF_FILE = _OF_ITSELF | Flag.IN_ATTRIB | Flag.IN_MODIFY | Flag.IN_CLOSE_WRITE
_OF_ENTRIES = Flag.IN_CREATE | Flag.IN_DELETE | Flag.IN_MOVE | Flag.IN_ATTRIB
_MOST_LINKS = 16
_DEEPEST = 64


def _is_among_packages(folder: str) -> bool:
    return "/node_modules/" in f"{folder}/"


class InstalledWatch:
    def __init__(self, most_watches: int, remote_devices: Set[int]) -> None:
        self._most_watches = most_watches
        self._remote_devices = remote_devices
        self._queue: int | None = None
        self._events = select.poll()
        self._paths: set[str] = set()
        # The events that each real path is watched for, and the real path of each folder on the way to one.
        self._masks: dict[str, int] = {}
        self._real_folders: dict[str, str] = {"/": "/"}

    def covers(self, path: str, *, of_content: bool) -> bool:
        """Starts to watch what a path leads to, or that it leads nowhere. False if that is not possible."""
        try:
            is_covered = path.count("/") < _DEEPEST and self._follow(path, of_content, _MOST_LINKS)
        except (OSError, ValueError):
            return False
        if is_covered:
            self._paths.add(path)
        return is_covered

    def drain(self) -> set[str]:
        if self._queue is None or not self._events.poll(0):
            return set()
        paths = self._paths
        self.close()
        return paths

    def close(self) -> None:
        if self._queue is not None:
            self._events.unregister(self._queue)
            os.close(self._queue)
        self._queue, self._paths, self._masks, self._real_folders = None, set(), {}, {"/": "/"}

    def _follow(self, path: str, of_content: bool, links_left: int) -> bool:
        above, name = os.path.split(path)
        while above not in self._real_folders and not os.path.lexists(above):
            above, name = os.path.split(above)
        folder = self._real_folder(above, links_left)
        # The entries of other folders change too often, and have the project's own watcher.
        if not _is_among_packages(folder) or name in ("", ".", ".."):
            return False
        entry = os.path.join(folder, name)
        if of_content and os.path.isfile(entry):
            self._watch(entry, _OF_FILE)
            if stat.S_ISREG(os.lstat(entry).st_mode):
                return os.path.join(above, name) == path
        self._watch(folder, _OF_ENTRIES)
        if not os.path.lexists(entry):
            return True
        if os.path.join(above, name) != path or links_left == 0:
            return False
        if os.path.islink(entry):
            return self._follow(os.path.join(folder, os.readlink(entry)), of_content, links_left - 1)
        return not of_content

    def _real_folder(self, folder: str, links_left: int) -> str:
        """Resolves a folder's path, and watches each step of the way for being moved, removed or replaced."""
        if folder not in self._real_folders:
            above, name = os.path.split(folder)
            real_above = self._real_folder(above, links_left)
            step = os.path.normpath(os.path.join(real_above, name))
            self._watch(step, _OF_ITSELF)
            if os.path.islink(step):
                if links_left == 0:
                    raise OSError("Too many levels of links")
                self._watch(step, _OF_FILE)
                step = self._real_folder(os.path.join(real_above, os.readlink(step)), links_left - 1)
            self._real_folders[folder] = step
        return self._real_folders[folder]

    def _watch(self, path: str, mask: int) -> None:
        known = self._masks.get(path, 0)
        if known & mask == mask:
            return
        if len(self._masks) >= self._most_watches or os.lstat(path).st_dev in self._remote_devices:
            raise OSError("Not to be watched")
        if self._queue is None:
            if (queue := inotify_init()) < 0:
                raise OSError("No inotify instance is left")
            os.set_inheritable(queue, False)
            self._events.register(queue, select.POLLIN)
            self._queue = queue
        if inotify_add_watch(self._queue, os.fsencode(path), mask | Flag.IN_DONT_FOLLOW | Flag.IN_MASK_ADD) < 0:
            raise OSError("No watch is left")
        self._masks[path] = known | mask
