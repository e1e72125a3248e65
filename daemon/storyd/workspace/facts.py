"""Everything the daemon knows, as facts that record what they were derived from.

A leaf is one reading of one path. Any other fact is the result of a query. A fact's value never changes:
when a leaf's path does, the leaf and all that used it are retired, and a new revision begins.
"""

import os
import stat
import sys
import threading
import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, NamedTuple

from attrs import fields, has

from storyd.workspace.system import changed_at_ns
from storyd.workspace.watcher import Watcher
from storyd_shared.real_paths import folded

Key = tuple[Any, ...]
Stamp = tuple[int, int, int, int] | None

FOREVER = sys.maxsize
FOREIGN: Key = ("foreign",)
# In place of a stamp that a further write might leave as it is.
UNSETTLED = "unsettled"

# File times are coarse, so for this long after a write an equal stamp does not prove equal content.
_UNSETTLED_NS = 50_000_000
_UNSETTLED_WHOLE_SECONDS_NS = 2_100_000_000
_CLOCK_TICK_NS = 10_000_000
_MOST_LEAVES_KEPT = 2000
# Both count revisions.
_SWEEP_EVERY = 256
_LONGEST_UNUSED = 512


class PathReader(NamedTuple):
    """One way of reading a path. It must not raise.

    `of_entries` is set if it reads a folder's entries, and `of_content` if all that it reads is a file's content.
    `is_watched` is unset for paths far from the project, since a watch also takes in every folder above it.
    `is_watched_in_packages` is set if paths in `node_modules` are worth a watch each.
    """

    read: Callable[[str], Any]
    of_entries: bool = False
    of_content: bool = False
    is_watched: bool = True
    is_watched_in_packages: bool = False


class Fact:
    """Holds for the revisions from `since` up to, but not including, `until`."""

    __slots__ = (
        "_polled_leaves",
        "inputs",
        "is_polled",
        "key",
        "polled",
        "since",
        "until",
        "used_at",
        "users",
        "value",
    )

    def __init__(self, key: Key, value: Any, inputs: tuple["Fact", ...] | None, since: int) -> None:
        self.key = key
        self.value = value
        # None if the value rests on something untracked, so that only running the query again can confirm it.
        self.inputs = inputs
        self.since = since
        self.until = FOREVER
        self.users: set[Fact] = set()
        # The last revision in which it was asked for, or had a user.
        self.used_at = since
        # True only for a leaf that no watcher vouches for.
        self.is_polled = False
        # The inputs that are, or lead to, such leaves.
        self.polled: tuple[Fact, ...] = ()
        self._polled_leaves: tuple[Leaf, ...] | None = None

    def polled_leaves(self) -> tuple["Leaf", ...]:
        """Every warm answer needs these, so they are kept unless there are very many."""
        if self._polled_leaves is not None:
            return self._polled_leaves
        leaves = polled_leaves_behind([self])
        if len(leaves) <= _MOST_LEAVES_KEPT and self.polled:
            self._polled_leaves = leaves
        return leaves


class Leaf(Fact):
    __slots__ = ("confirmed_at", "path", "read_at", "reader", "stamp")

    def __init__(self, reader: PathReader, path: str, watcher: Watcher, revision: int) -> None:
        self.reader = reader
        self.path = path
        self.read_at = self.confirmed_at = time.monotonic_ns()
        # The watch comes before the reading, so that no write falls between them.
        is_polled = not (reader.is_watched and _is_vouched_for(reader, path, watcher))
        self.stamp: Hashable = _settled_stamp(path) if is_polled or reader.of_content else None
        super().__init__((reader, path), reader.read(path), (), revision)
        self.is_polled = is_polled

    def changed_since(self, time_ns: int) -> bool:
        stamp = _stamp(self.path)
        # A path that is gone may have gone just now, which only its folder shows.
        stamp = stamp or (_stamp(os.path.dirname(self.path)) if not self.is_polled else None)
        return stamp is not None and stamp[3] > time_ns - _CLOCK_TICK_NS


class Revision:
    """Keeps the leaves that the next revision replaced, for snapshots that still read this one."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.replaced: dict[Key, Leaf] = {}
        self.next: Revision | None = None


class FactStore:
    def __init__(self, watcher: Watcher, on_change: Callable[[], None], *, takes_other_spellings: bool = False) -> None:
        self.watcher = watcher
        self._takes_other_spellings = takes_other_spellings
        self.revision = Revision(1)
        self.derived: dict[Key, Fact] = {}
        # An input of whatever another process found out. It is never retired.
        self.foreign = Fact(FOREIGN, None, (), 0)
        # A held lock for each fact that some thread is computing.
        self.claims: dict[tuple[Key, bool], threading.Lock] = {}
        self._on_change = on_change
        self._lock = threading.RLock()
        self._leaves: dict[str, dict[PathReader, Leaf]] = {}

    def leaf(self, reader: PathReader, path: str, revision: Revision) -> Leaf:
        with self._lock:
            while revision.next is not None:
                if (reader, path) in revision.replaced:
                    return revision.replaced[reader, path]
                revision = revision.next
            readings = self._leaves.setdefault(path, {})
            leaf = readings.get(reader)
            if leaf is None:
                leaf = readings[reader] = Leaf(reader, path, self.watcher, revision.number)
            return leaf

    def record(self, key: Key, value: Any, inputs: tuple[Fact, ...], *, is_tracked: bool) -> Fact:
        since, until, polled = 0, FOREVER if is_tracked else 0, []
        with self._lock:
            # One plain loop, since a cold start of a large project comes here some 50,000 times.
            for item in inputs:
                if item.since > since:
                    since = item.since
                if item.until < until:
                    until = item.until
                if item.is_polled or item.polled:
                    polled.append(item)
            fact = Fact(key, value, inputs if is_tracked else None, since)
            fact.until, fact.polled, fact.used_at = until, tuple(polled), self.revision.number
            if until == FOREVER:
                for item in inputs:
                    item.users.add(fact)
            current = self.derived.get(key)
            if current is None or current.until != FOREVER or fact.until == FOREVER:
                self.derived[key] = fact
        return fact

    def sync(self) -> Revision:
        """The barrier: applies every change that the watcher has seen."""
        with self._lock:
            changes = self.watcher.drain()
            if changes.trees:
                changes.paths |= self._paths_under(changes.trees)
                for tree in changes.trees:
                    self.watcher.forget(tree)
            if self._takes_other_spellings and changes.paths:
                keys = set(map(folded, changes.paths))
                changes.paths = {path for path in self._leaves if folded(path) in keys}
            leaves = [leaf for path in changes.paths for leaf in self._leaves.get(path, {}).values()]
            self._retire([leaf for leaf in leaves if not self._still_holds(leaf)])
            return self.revision

    def confirm(self, leaves: Iterable[Leaf], asked_at: int) -> bool:
        """Checks by stat each polled leaf that was last seen before `asked_at`. True if all of them still hold."""
        now = time.monotonic_ns()
        doubtful: set[Leaf] = set()
        for leaf in leaves:
            if leaf.confirmed_at < asked_at:
                if leaf.until == FOREVER and _stamp(leaf.path) == leaf.stamp:
                    leaf.confirmed_at = now
                else:
                    doubtful.add(leaf)
        if not doubtful:
            return True
        with self._lock:
            self._retire([leaf for leaf in doubtful if leaf.until == FOREVER and not self._still_holds(leaf)])
            return all(leaf.until == FOREVER for leaf in doubtful)

    def reset(self) -> None:
        with self._lock:
            self.watcher.forget("/")
            self._retire([leaf for readings in self._leaves.values() for leaf in readings.values()])
            self.derived.clear()

    def _paths_under(self, trees: set[str]) -> set[str]:
        if "/" in trees:
            return set(self._leaves)
        key_of = folded if self._takes_other_spellings else str
        verdicts = dict.fromkeys(map(key_of, trees), True) | {"": False}

        def is_under(path: str) -> bool:
            path, undecided = key_of(path), []
            while path not in verdicts:
                undecided.append(path)
                path = path.rpartition("/")[0]
            verdicts.update(dict.fromkeys(undecided, verdicts[path]))
            return verdicts[path]

        return set(filter(is_under, self._leaves))

    def _still_holds(self, leaf: Leaf) -> bool:
        fresh = Leaf(leaf.reader, leaf.path, self.watcher, 0)
        if not is_same(fresh.value, leaf.value) or fresh.is_polled != leaf.is_polled:
            return False
        leaf.stamp, leaf.confirmed_at = fresh.stamp, fresh.confirmed_at
        return True

    def _retire(self, leaves: list[Leaf]) -> None:
        if not leaves:
            return
        ending, beginning = self.revision, Revision(self.revision.number + 1)
        is_sweep = beginning.number % _SWEEP_EVERY == 0
        pending = [*leaves, *(self._unused() if is_sweep else ())]
        while pending:
            fact = pending.pop()
            if fact.until == FOREVER:
                fact.until = beginning.number
                pending.extend(fact.users)
                for item in fact.inputs or ():
                    item.users.discard(fact)
                    item.used_at = beginning.number
                if isinstance(fact, Leaf):
                    ending.replaced[fact.key] = self._leaves[fact.path].pop(fact.reader)
                    if not self._leaves[fact.path]:
                        del self._leaves[fact.path]
        ending.next = self.revision = beginning
        if is_sweep:
            # A retired fact is kept a while, since its inputs may turn out equal and bring it back.
            horizon = beginning.number - _SWEEP_EVERY
            self.derived = {key: fact for key, fact in self.derived.items() if fact.until > horizon}
        self._on_change()

    def _unused(self) -> list[Fact]:
        """Facts that no edit would ever retire, such as those about an old commit or a deleted file."""
        leaves = (leaf for readings in self._leaves.values() for leaf in readings.values())
        horizon = self.revision.number - _LONGEST_UNUSED
        return [fact for fact in (*self.derived.values(), *leaves) if not fact.users and fact.used_at < horizon]


def facts_behind(facts: Iterable[Fact]) -> Iterator[Fact]:
    """These facts and all that they were derived from, each once."""
    seen = set(facts)
    pending = list(seen)
    while pending:
        fact = pending.pop()
        yield fact
        if fact.inputs:
            unseen = [item for item in fact.inputs if item not in seen]
            seen.update(unseen)
            pending += unseen


def polled_leaves_behind(facts: Iterable[Fact]) -> tuple[Leaf, ...]:
    seen = set(facts)
    pending = list(seen)
    while pending:
        unseen = [item for item in pending.pop().polled if item not in seen]
        seen.update(unseen)
        pending += unseen
    return tuple(item for item in seen if isinstance(item, Leaf) and item.is_polled)


def is_same(old: Any, new: Any) -> bool:
    """Stricter than `==`, to which two dicts in different orders are equal, and so are 1 and True."""
    return old is new or (old == new and _is_alike(old, new))


def _is_alike(old: Any, new: Any) -> bool:
    if old is new:
        return True
    if type(old) is not type(new):
        return False
    if isinstance(old, str):
        return True
    if isinstance(old, dict):
        return list(old) == list(new) and all(map(_is_alike, old.values(), new.values()))
    if isinstance(old, list | tuple):
        return all(map(_is_alike, old, new))
    if has(type(old)):
        return all(_is_alike(getattr(old, item.name), getattr(new, item.name)) for item in fields(type(old)) if item.eq)
    return True


def _is_vouched_for(reader: PathReader, path: str, watcher: Watcher) -> bool:
    if reader.of_entries:
        return watcher.covers(path) or (not os.path.lexists(path) and _is_absence_watched(path, watcher))
    is_in_package = reader.is_watched_in_packages and "/node_modules/" in path
    if is_in_package and watcher.covers_installed(path, of_content=reader.of_content or reader == STAMP):
        return True
    if not watcher.covers(os.path.dirname(path)):
        return _is_absence_watched(path, watcher)
    if reader.of_content or reader is STAMP:
        watcher.follow_file(path)
    try:
        status = os.lstat(path)
    except OSError:
        return True
    # A write through another name of the file raises its event in another folder.
    return stat.S_ISDIR(status.st_mode) or (stat.S_ISREG(status.st_mode) and status.st_nlink == 1)


def _is_absence_watched(path: str, watcher: Watcher) -> bool:
    """True if some missing part of `path` would be created in a watched folder."""
    missing = None
    while not os.path.lexists(path) and path != os.path.dirname(path):
        missing, path = path, os.path.dirname(path)
    return missing is not None and watcher.covers(path) and not os.path.lexists(missing)


def _stamp(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, changed_at_ns(status)


def _settled_stamp(path: str) -> Hashable:
    """The path's stamp, or a value that equals no stamp if a further write might leave the stamp as it is."""
    stamp = _stamp(path)
    if stamp is None:
        return None
    margin = _UNSETTLED_NS if stamp[3] % 1_000_000_000 else _UNSETTLED_WHOLE_SECONDS_NS
    return stamp if time.time_ns() - stamp[3] > margin else UNSETTLED


STAMP = PathReader(_settled_stamp, is_watched_in_packages=True)
