"""The parse cache: results of `@saved_query` functions, kept on disk from one daemon to the next.

Each result is saved with every reading of the disk that led to it, and is used again only if all of them still hold.
"""

import hashlib
import inspect
import io
import os
import pickle
import threading
import time
from collections.abc import Callable, Hashable, Iterable
from functools import cache as memoised
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from attrs import fields, has

from storyd.workspace import cache
from storyd.workspace.facts import FOREIGN, FOREVER, STAMP, UNSETTLED, Fact, Key, Leaf, PathReader, facts_behind
from storyd.workspace.system.heap import return_free_memory

_KIND = "parsed"
_MOST_RESULTS = 100_000
# A table is written whole, so the few results of ordinary editing wait until the daemon stops.
_FEWEST_WORTH_WRITING = 100
_SECONDS_BEFORE_WRITING = 5
# While a large table fills, each write takes longer. Waiting in proportion keeps their sum in step with the work.
_WAIT_PER_SECOND_OF_WRITING = 20

# A reader and its path, a summary of what it found, and for a file's content the stamp that the file had then.
Reading = tuple[PathReader, str, Any, Hashable]
# By a query's arguments: its value, and the readings behind it.
Table = dict[Key, tuple[Any, tuple[Reading, ...]]]


class Restored(NamedTuple):
    value: Any
    leaves: tuple[Fact, ...]


class SavedResults:
    """One project's tables, one for each query. A table is read when its query is first asked."""

    def __init__(self, root: str, config_dir: str | None) -> None:
        self._project = (root, config_dir)
        self._tables: dict[Callable[..., Any], Table] = {}
        self._unsaved: dict[Key, Fact] = {}
        self._lock = threading.Lock()
        self._writing = threading.Lock()
        self._timer: threading.Timer | None = None
        self._seconds_before_writing: float = _SECONDS_BEFORE_WRITING

    def has_any(self, query: Callable[..., Any]) -> bool:
        return bool(self._table(inspect.unwrap(query)))

    def restore(self, key: Key, leaf_at: Callable[[Key], Fact]) -> Restored | None:
        """The saved result for a query and its arguments, if today's leaves bear it out."""
        saved = self._table(key[0]).get(key[1:])
        if saved is None:
            return None
        leaves = []
        for reader, path, summary, stamp in saved[1]:
            # An equal stamp spares reading the file.
            if stamp is None or (leaf := leaf_at((STAMP, path))).value != stamp:
                leaf = leaf_at((reader, path))
                if _summary(leaf.value) != summary:
                    return None
            leaves.append(leaf)
        return Restored(saved[0], tuple(leaves))

    def keep(self, fact: Fact) -> None:
        """Notes a new result. Writing it is left until the answer has gone out."""
        with self._lock:
            self._unsaved[fact.key] = fact
            if self._timer is None and len(self._unsaved) >= _FEWEST_WORTH_WRITING:
                self._timer = threading.Timer(self._seconds_before_writing, self.write)
                self._timer.daemon = True
                self._timer.start()

    def write(self) -> None:
        with self._writing:
            with self._lock:
                unsaved, self._unsaved = self._unsaved, {}
                if self._timer is not None:
                    self._timer.cancel()
                    self._timer = None
            started = time.monotonic()
            added = _tables_of(unsaved.values())
            is_current = _currency_check(added)
            for function, results in added.items():
                old = self._table(function).items()
                kept = [item for item in old if item[0] not in results and all(map(is_current, item[1][1]))]
                table = self._tables[function] = dict([*kept, *results.items()][-_MOST_RESULTS:])
                cache.save_bytes(_KIND, self._name(function), _pickled(table))
            if added:
                cache.prune()
                return_free_memory()
            wait = _WAIT_PER_SECOND_OF_WRITING * (time.monotonic() - started)
            self._seconds_before_writing = max(_SECONDS_BEFORE_WRITING, wait)

    def _name(self, function: Callable[..., Any]) -> str:
        return repr((self._project, function.__module__, function.__qualname__))

    def _table(self, function: Callable[..., Any]) -> Table:
        with self._lock:
            if function not in self._tables:
                # The checksum shows that this very build wrote it, and the folder is its owner's alone.
                body = cache.load_bytes(_KIND, self._name(function))
                self._tables[function] = {} if body is None else pickle.loads(body)
            return self._tables[function]


def _summary(value: Any) -> Any:
    return _digest(value) if isinstance(value, bytes) else value


@lru_cache(2)
def _digest(content: bytes) -> bytes:
    """Thousands of results in a row may rest on one large file, such as a manifest."""
    return hashlib.sha256(content).digest()


def _reading(leaf: Leaf) -> Reading:
    # A failure to read may pass with no change of stamp.
    was_read = isinstance(leaf.value, bytes | str | bool)
    has_stamp = leaf.reader.of_content and was_read and leaf.stamp != UNSETTLED
    return leaf.reader, leaf.path, _summary(leaf.value), leaf.stamp if has_stamp else None


def _tables_of(facts: Iterable[Fact]) -> dict[Callable[..., Any], Table]:
    """Of those that still hold, and that the disk alone decided."""
    read = memoised(_reading)
    tables: dict[Callable[..., Any], Table] = {}
    for fact in facts:
        behind = list(facts_behind([fact]))
        if fact.until == FOREVER and all(item.key != FOREIGN for item in behind):
            readings = tuple(read(item) for item in behind if isinstance(item, Leaf))
            tables.setdefault(fact.key[0], {})[fact.key[1:]] = (fact.value, readings)
    return tables


def _currency_check(added: dict[Callable[..., Any], Table]) -> Callable[[Reading], bool]:
    """Tells an old reading from one of a file that is gone, or that a new result found to be different."""
    readings = (reading for table in added.values() for _, behind in table.values() for reading in behind)
    latest = {(reader, path): summary for reader, path, summary, _ in readings}
    exists = memoised(os.path.exists)

    def is_current(reading: Reading) -> bool:
        reader, path, summary, stamp = reading
        return latest.get((reader, path), summary) == summary and (stamp is None or exists(path))

    return is_current


@memoised
def _field_values(kind: type) -> Callable[[Any], tuple[Any, ...]] | None:
    names = [item.name for item in fields(kind) if item.init and not item.kw_only] if has(kind) else []
    return attrgetter(*names) if len(names) > 1 and len(names) == len(fields(kind)) else None


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Calling an attrs class is several times as quick as its own way of being unpickled."""
        kind: type = type(value)
        values = _field_values(kind)
        return NotImplemented if values is None else (kind, values(value))


def _pickled(table: Table) -> bytes:
    buffer = io.BytesIO()
    _Pickler(buffer, pickle.HIGHEST_PROTOCOL).dump(table)
    return buffer.getvalue()
