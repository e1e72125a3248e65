"""The Linux watcher.

The kernel queues an inotify event inside the write that causes it. Reading that queue to its end is therefore
a complete barrier, and needs no cookie file. Folders are watched as answers read from them, never ahead of that.
"""

import errno
import logging
import os
import select
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from attrs import Factory, define
from watchdog.observers.inotify_c import (
    CallbackId,
    InotifyEvent,
    InotifyFD,
    Mask,
    WatchCallback,
    WatchDescriptor,
    inotify_add_watch,
)
from watchdog.observers.inotify_c import InotifyConstants as Flag

from storyd.analysis.ignore import IgnoreRules
from storyd.workspace.watcher import Changes, Watcher

assert sys.platform == "linux"

from storyd.workspace.installed_watch import InstalledWatch  # noqa: E402 - it exists only on Linux.

log = logging.getLogger(__name__)

_ENTRY_EVENTS = Flag.IN_CREATE | Flag.IN_DELETE | Flag.IN_MOVE
# A write through mmap raises no event until the file is closed.
_CONTENT_EVENTS = Flag.IN_MODIFY | Flag.IN_ATTRIB | Flag.IN_CLOSE_WRITE
_MASK = Mask(_ENTRY_EVENTS | _CONTENT_EVENTS | Flag.IN_ONLYDIR | Flag.IN_DONT_FOLLOW)
# A new link counts as a change of attributes. The mask is added, in case the path is a folder that has its own.
_FILE_MASK = Flag.IN_ATTRIB | Flag.IN_MODIFY | Flag.IN_DONT_FOLLOW | Flag.IN_MASK_ADD
# All of a user's programs draw on one supply of watches, so files get only this part of it.
_SHARE_FOR_FILES = 1 / 16
_PRUNED = frozenset({"node_modules", ".git"})
_PAUSE_BETWEEN_WAKEUPS = 0.01
_MAX_GITIGNORE_BYTES = 1024 * 1024
# On these, a write from another machine or from a container's host raises no event.
_REMOTE_FILESYSTEMS = ("nfs", "cifs", "smb", "9p", "fuse", "virtiofs", "vboxsf", "prl_fs", "ceph", "drvfs", "fakeowner")


class _Queue(InotifyFD):
    """watchdog's inotify binding, read by its caller instead of by its own thread."""

    def fileno(self) -> int:
        return self._inotify_fd

    def close(self) -> None:
        # Otherwise the descriptors are left for the reading thread to close, and there is none.
        self._is_reading = False
        super().close()

    def pending(self) -> Iterator[InotifyEvent]:
        while self._check_inotify_fd(0):
            for event in self.read_events():
                if event.is_ignored:
                    self._remove_watch(event.wd)
                yield event


class _Unused(WatchCallback):
    def on_event(self, event: InotifyEvent) -> None: ...

    def on_watch_deleted(self, wd: WatchDescriptor) -> None: ...

    def on_queue_overflow(self) -> None: ...

    def on_events_lost(self) -> None: ...


@define
class _Folder:
    """`watch` is None for a folder that is left to stat."""

    watch: WatchDescriptor | None = None
    rules: IgnoreRules = Factory(IgnoreRules)
    children: set[str] = Factory(set)


class InotifyWatcher(Watcher):
    mode = "inotify"

    def __init__(self, root: str, on_activity: Callable[[], None]) -> None:
        self._queue = _Queue()
        self._above_root = {str(parent) for parent in Path(root).parents}
        self._remote_devices = _remote_devices()
        self._folders: dict[str, _Folder] = {}
        self._watched: dict[WatchDescriptor, str] = {}
        self._files: dict[int, str] = {}
        self._most_files = int(_watch_limit() * _SHARE_FOR_FILES)
        self._installed = InstalledWatch(self._most_files, self._remote_devices)
        # Watched folders whose parent is not watched. Only their inode tells that they were replaced.
        self._anchors: dict[str, int] = {}
        self._stop_reader, self._stop_writer = os.pipe()
        self._waker = threading.Thread(target=self._wake_on_events, args=(on_activity,), name="watcher", daemon=True)
        self._waker.start()

    def covers(self, folder: str) -> bool:
        if "/node_modules/" in folder or folder in self._above_root:
            return False
        known = self._folders.get(folder) or self._consider_with_parents(folder)
        return known is not None and known.watch is not None

    def follow_file(self, path: str) -> None:
        if len(self._files) < self._most_files and self.note is None:
            watch = inotify_add_watch(self._queue.fileno(), os.fsencode(path), _FILE_MASK)
            if watch >= 0:
                self._files[watch] = path

    def covers_installed(self, path: str, *, of_content: bool) -> bool:
        return self.note is None and self._installed.covers(path, of_content=of_content)

    def drain(self) -> Changes:
        changes = Changes(self._installed.drain())
        for event in self._queue.pending():
            if event.wd in self._files:
                changes.paths.add(self._files[event.wd])
                if event.is_ignored:
                    del self._files[event.wd]
            folder = self._watched.get(event.wd)
            if event.is_queue_overflow:
                log.warning("The kernel dropped file events. Rescanning.")
                changes.trees.add("/")
            elif folder is not None and not event.name:
                changes.trees.add(folder)
            elif folder is not None:
                path = f"{folder}/{os.fsdecode(event.name)}"
                changes.paths.add(path)
                if event.mask & _ENTRY_EVENTS:
                    changes.paths.add(folder)
                    # A link to a folder arrives as a file.
                    if event.is_directory or path in self._folders or os.path.isdir(path):
                        changes.trees.add(path)
                if event.name == b".gitignore":
                    changes.trees.add(folder)
        changes.trees.update(path for path, inode in self._anchors.items() if _inode(path) != inode)
        return changes

    def forget(self, tree: str) -> None:
        pending = [tree, *(anchor for anchor in self._anchors if tree == "/")]
        while pending:
            path = pending.pop()
            self._anchors.pop(path, None)
            if parent := self._folders.get(os.path.dirname(path)):
                parent.children.discard(path)
            if folder := self._folders.pop(path, None):
                pending.extend(folder.children)
                if folder.watch is not None:
                    del self._watched[folder.watch]
                    self._queue.remove_callbacks([(folder.watch, CallbackId(hash(path)))])

    def status(self) -> dict[str, object]:
        return super().status() | {"watches": len(self._watched)}

    def close(self) -> None:
        os.close(self._stop_writer)
        self._waker.join()
        os.close(self._stop_reader)
        self._queue.close()
        self._installed.close()

    def _consider_with_parents(self, path: str) -> _Folder | None:
        """Decides on each folder from the nearest known one down to `path`, and stops below one that is not watched."""
        unknown = []
        while path not in self._folders and path not in self._above_root:
            unknown.append(path)
            path, name = os.path.split(path)
            if not name:
                return None
        folder = self._folders.get(path)
        for child in reversed(unknown):
            if folder is not None and folder.watch is None:
                return None
            folder = self._consider(child)
            if folder is None:
                return None
        return folder

    def _consider(self, path: str) -> _Folder | None:
        parent_path, name = os.path.split(path)
        is_anchor = parent_path in self._above_root
        folder = _Folder()
        rules = _rules_above(path) if is_anchor else self._folders[parent_path].rules
        inode = _inode(path)
        if name not in _PRUNED and not rules.ignores(path, is_folder=True):
            folder.watch = self._watch(path)
        if folder.watch is not None:
            folder.rules = rules.within(path, _gitignore(path))
        if not is_anchor:
            self._folders[parent_path].children.add(path)
        elif folder.watch is None:
            return None
        else:
            self._anchors[path] = inode
        self._folders[path] = folder
        return folder

    def _watch(self, path: str) -> WatchDescriptor | None:
        try:
            status = os.lstat(path)
            if status.st_dev in self._remote_devices:
                return None
            watch = self._queue.add_callback(os.fsencode(path), _MASK, _Unused(), CallbackId(hash(path)))
        except OSError as error:
            if error.errno == errno.ENOSPC and self.note is None:
                log.warning("No inotify watches are left. More folders will be checked by stat.")
                self.note = "out of inotify watches; the rest is checked by stat"
            return None
        # A second path to a watched folder (a bind mount, or a rename not yet drained) shares its watch.
        if watch < 0 or watch in self._watched:
            self._queue.remove_callbacks([(watch, CallbackId(hash(path)))])
            return None
        self._watched[watch] = path
        return watch

    def _wake_on_events(self, on_activity: Callable[[], None]) -> None:
        events, stop = select.poll(), select.poll()
        events.register(self._queue.fileno(), select.POLLIN)
        for poller in (events, stop):
            poller.register(self._stop_reader, select.POLLIN)
        while events.poll() and not stop.poll(_PAUSE_BETWEEN_WAKEUPS * 1000):
            on_activity()


def _watch_limit() -> int:
    try:
        return int(Path("/proc/sys/fs/inotify/max_user_watches").read_text())
    except (OSError, ValueError):
        return 0


def _inode(path: str) -> int:
    try:
        return os.stat(path).st_ino
    except OSError:
        return -1


def _gitignore(folder: str) -> str | None:
    path = f"{folder}/.gitignore"
    try:
        # Reading a named pipe or a device would never end.
        is_usable = os.path.isfile(path) and os.path.getsize(path) <= _MAX_GITIGNORE_BYTES
        return Path(path).read_text("utf-8-sig", "replace") if is_usable else None
    except OSError:
        return None


def _rules_above(anchor: str) -> IgnoreRules:
    """The rules of the enclosing repository, unless they ignore the anchor itself."""
    rules = IgnoreRules()
    for parent in reversed(Path(anchor).parents):
        if os.path.exists(parent / ".git"):
            rules = IgnoreRules().within(str(parent), _gitignore(str(parent)) or "#")
        elif rules.files:
            rules = rules.within(str(parent), _gitignore(str(parent)))
    return IgnoreRules() if rules.ignores(anchor, is_folder=True) else rules


def _remote_devices() -> set[int]:
    devices = set()
    for line in Path("/proc/self/mountinfo").read_text(errors="replace").splitlines():
        mount, _, filesystem = line.partition(" - ")
        if filesystem.startswith(_REMOTE_FILESYSTEMS):
            major, minor = mount.split()[2].split(":")
            devices.add(os.makedev(int(major), int(minor)))
    return devices
