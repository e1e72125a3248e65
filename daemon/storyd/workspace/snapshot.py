"""One request's unchanging view of the workspace, and the queries that read it."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from itertools import chain
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Protocol, TypeVar, cast

from attrs import Factory, define

from storyd.workspace.caller import Caller, Cancelled
from storyd.workspace.facts import (
    FOREVER,
    Fact,
    FactStore,
    Key,
    Leaf,
    PathReader,
    Revision,
    facts_behind,
    is_same,
    polled_leaves_behind,
)
from storyd.workspace.saved import SavedResults
from storyd_shared.errors import StorydError

if TYPE_CHECKING:
    from storyd.workspace.compiler.supervisor import Compiler

P = ParamSpec("P")
T = TypeVar("T")

# Many facts mostly rest on the same ones, which one walk for them all passes only once.
_MOST_WALKED_APART = 64

_SAVED_QUERIES: set[Callable[..., Any]] = set()


class Readable(Protocol):
    """What a snapshot needs of the Workspace that makes it."""

    takes_other_spellings: bool
    root: str
    config_dir_override: str | None
    started_at_ns: int
    store: FactStore
    saved: SavedResults
    compiler: "Compiler"


@define
class _Frame:
    inputs: dict[Fact, None] = Factory(dict)
    is_tracked: bool = True


@define
class ForeignRead:
    was_undisturbed: bool = False


class Snapshot:
    """Belongs to one thread. The facts behind it are shared with every other snapshot for which they hold."""

    def __init__(self, workspace: Readable, revision: Revision, caller: Caller) -> None:
        self.workspace = workspace
        self.root = workspace.root
        self.caller = caller
        self.revision = revision.number
        self._revision = revision
        self._store = workspace.store
        self._seen: dict[Key, Fact] = {}
        self._frames = [_Frame()]

    def read(self, reader: PathReader, path: str) -> Any:
        return self.get((reader, path))

    def get(self, key: Key) -> Any:
        fact = self._seen.get(key) or self._fact(key)
        self._frames[-1].inputs[fact] = None
        return fact.value

    def do_not_keep(self) -> None:
        """Marks the running query's result as good for this request only, as after a failure that may pass."""
        self._frames[-1].is_tracked = False

    @contextmanager
    def foreign_read(self, *, may_be_saved: bool = False) -> Iterator[ForeignRead]:
        """Wraps another process's reading of the disk, and then our tracking of the paths that it read.

        If a write fell between the two, nothing would ever retire the result, so it is not kept.
        It `may_be_saved` if those paths alone decide it.
        """
        reading, started_at = ForeignRead(), time.monotonic_ns()
        started_on_disk = time.time_ns()
        if not may_be_saved:
            self._frames[-1].inputs[self._store.foreign] = None
        yield reading
        leaves = [fact for fact in facts_behind(self._frames[-1].inputs) if isinstance(fact, Leaf)]
        self._store.sync()
        reading.was_undisturbed = self._store.confirm([leaf for leaf in leaves if leaf.is_polled], started_at) and all(
            leaf.until == FOREVER and (leaf.read_at < started_at or not leaf.changed_since(started_on_disk))
            for leaf in leaves
        )
        if not reading.was_undisturbed:
            self.do_not_keep()

    @contextmanager
    def meanwhile(self, question: Callable[["Snapshot"], object]) -> Iterator[None]:
        """Has another thread ask a question that mostly waits, so that its facts are ready after this block."""

        def ask() -> None:
            # Whoever needs the answer asks again, and gets the error then.
            with suppress(StorydError, Cancelled):
                question(Snapshot(self.workspace, self._revision, self.caller))

        thread = threading.Thread(target=ask, name="meanwhile", daemon=True)
        thread.start()
        try:
            yield
        finally:
            thread.join()

    def polled_leaves(self) -> Iterator[Leaf]:
        """The unwatched leaves behind everything that this snapshot was asked. One may come more than once."""
        asked = [fact for fact in self._frames[0].inputs if fact.is_polled or fact.polled]
        if len(asked) > _MOST_WALKED_APART:
            return iter(polled_leaves_behind(asked))
        return chain.from_iterable(fact.polled_leaves() for fact in asked)

    def _holds(self, fact: Fact) -> bool:
        return fact.since <= self.revision < fact.until

    def _fact(self, key: Key) -> Fact:
        fact = self._seen.get(key)
        if fact is None:
            if isinstance(key[0], PathReader):
                fact = self._store.leaf(key[0], key[1], self._revision)
            else:
                fact = self._store.derived.get(key)
                if fact is None or not self._holds(fact):
                    fact = self._claim_and_refresh(key)
            self._seen[key] = fact
            fact.used_at = self._store.revision.number
        return fact

    def _claim_and_refresh(self, key: Key) -> Fact:
        """One thread computes a fact while others wait. The untrusted never wait for the project's code."""
        self.caller.check()
        claims, claim, own = self._store.claims, (key, self.caller.trusted), threading.Lock()
        with own:
            while (holder := claims.setdefault(claim, own)) is not own:
                with self.caller.holding(holder):
                    pass
            try:
                return self._refresh(key)
            finally:
                del claims[claim]

    def _refresh(self, key: Key) -> Fact:
        earlier = self._store.derived.get(key)
        if earlier is not None:
            if self._holds(earlier):
                return earlier
            if (inputs := self._equal_inputs(earlier)) is not None:
                return self._store.record(key, earlier.value, inputs, is_tracked=True)

        saved = self.workspace.saved if key[0] in _SAVED_QUERIES else None
        if saved is not None and (restored := saved.restore(key, self._fact)) is not None:
            return self._record(key, earlier, *restored)

        frame = _Frame()
        self._frames.append(frame)
        try:
            value = key[0](self, *key[1:])
        except StorydError:
            # Whoever handles the error depends on what led to it.
            self._frames[-2].inputs |= frame.inputs
            self._frames[-2].is_tracked &= frame.is_tracked
            raise
        finally:
            self._frames.pop()
        fact = self._record(key, earlier, value, tuple(frame.inputs), is_tracked=frame.is_tracked)
        if saved is not None:
            saved.keep(fact)
        return fact

    def _record(
        self, key: Key, earlier: Fact | None, value: Any, inputs: tuple[Fact, ...], *, is_tracked: bool = True
    ) -> Fact:
        if earlier is not None and is_same(earlier.value, value):
            # The same object tells the users of this fact that they need not run again.
            value = earlier.value
        return self._store.record(key, value, inputs, is_tracked=is_tracked)

    def _equal_inputs(self, earlier: Fact) -> tuple[Fact, ...] | None:
        """Today's facts for a retired fact's inputs, if each has the value that it had then."""
        if earlier.inputs is None:
            return None
        inputs = []
        for then in earlier.inputs:
            try:
                now = then if self._holds(then) else self._fact(then.key)
            except StorydError:
                return None
            if now.value is not then.value and not (isinstance(now, Leaf) and is_same(now.value, then.value)):
                return None
            inputs.append(now)
        return tuple(inputs)


def query(function: Callable[Concatenate[Snapshot, P], T]) -> Callable[Concatenate[Snapshot, P], T]:
    """Keeps a function's result until something that it read changes.

    Arguments are positional and hashable, nobody modifies a result, and a query never calls itself in a cycle.
    """

    @wraps(function)
    def kept(snapshot: Snapshot, /, *arguments: Any) -> Any:
        return snapshot.get((function, *arguments))

    return cast(Callable[Concatenate[Snapshot, P], T], kept)


def saved_query(function: Callable[Concatenate[Snapshot, P], T]) -> Callable[Concatenate[Snapshot, P], T]:
    """A query whose results also outlive the daemon, in the parse cache. It suits one that parses a file or a few.

    Its arguments and result can be pickled, and it reads no environment variable.
    A result that rests on another process's answer is saved only if `foreign_read` was told so.
    """
    _SAVED_QUERIES.add(function)
    return query(function)
