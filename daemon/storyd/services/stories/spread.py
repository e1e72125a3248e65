"""Follows marks from the names that changed to the stories that use them."""

import heapq
import itertools
from collections.abc import Callable, Container, Iterable, Iterator
from typing import Literal, NamedTuple

from attrs import frozen

from storyd.analysis.graph.compare import safe_depth_of
from storyd.analysis.graph.model import (
    ANY_DEPTH,
    EVERY_EXPORT,
    Load,
    NameUse,
    Outline,
    Request,
    Unit,
    safe_depth_of_value,
)
from storyd.analysis.index.model import Entry
from storyd.analysis.js.module import NAMESPACE, Import
from storyd.services.stories.graph import ModuleGraph, config_closure, entries_by_file
from storyd.services.stories.imports import outline_at
from storyd.workspace.snapshot import Snapshot, query


class Mark(NamedTuple):
    """Something in a file that may not be as it was.

    - `whole`: what loading the file does, which reaches everything that loads it.
    - `text`: its bytes, which only a verbatim import sees.
    - `local` and `export`: the value of a name, or of one `member` of it.
    - `link`: whether an export exists. Importing one that does not breaks the importer.
    """

    path: str
    kind: Literal["whole", "text", "local", "export", "link"]
    name: str = ""
    member: str | None = None
    safe_depth: int = ANY_DEPTH


class Trail(NamedTuple):
    """How a mark came about. A step through a barrel adds no distance."""

    path: str
    distance: int = 0
    cause: "Trail | None" = None

    @property
    def chain(self) -> tuple[str, ...]:
        """The files from here to the one that changed."""
        paths, trail = [self.path], self.cause
        while trail is not None:
            paths.append(trail.path)
            trail = trail.cause
        return tuple(paths)


Seed = tuple[Mark, Trail]


@frozen(eq=False)
class _Wiring:
    outline: Outline
    # By name, and then by the member that is read.
    users: dict[str, dict[str | None, list[tuple[Unit, NameUse]]]]
    loads: dict[Request, list[Load]]
    requesters: dict[Request, list[Unit]]
    exported_as: dict[str, list[str]]
    # By specifier: each name that is taken from it, as the kind and name of the mark that it becomes.
    taken: dict[str, list[tuple[Import, Literal["local", "export"], str]]]


@query
def _wiring_at(snapshot: Snapshot, path: str) -> _Wiring:
    """Indexes a file's outline by what leads to each of its parts."""
    outline = outline_at(snapshot, path)
    wiring = _Wiring(outline, {}, {}, {}, {}, {})
    for load in outline.loads:
        wiring.loads.setdefault(load.request, []).append(load)
    for unit in outline.units:
        for use in unit.uses:
            wiring.users.setdefault(use.name, {}).setdefault(use.member, []).append((unit, use))
        for request in unit.requests:
            wiring.requesters.setdefault(request, []).append(unit)
    for local, origin in outline.imports.items():
        wiring.taken.setdefault(origin.specifier, []).append((origin, "local", local))
    for name, source in outline.exports.items():
        if isinstance(source, Import):
            wiring.taken.setdefault(source.specifier, []).append((source, "export", name))
        else:
            wiring.exported_as.setdefault(source, []).append(name)
    return wiring


class Spread:
    """Follows marks through one module graph.

    By default it finds who could notice an edit. `by_use` finds who uses a file, so merely loading it is then no tie.
    `imported_before` tells whether a file already had an import, since the break of a new one is its own change.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        graph: ModuleGraph,
        *,
        by_use: bool = False,
        imported_before: Callable[[str, Import], bool] = lambda path, origin: True,
    ) -> None:
        self._snapshot = snapshot
        self._graph = graph
        self._entries = entries_by_file(snapshot)
        self._by_use = by_use
        self._imported_before = imported_before
        self._wirings: dict[str, _Wiring] = {}

    def config_chain(self, seeds: Iterable[Seed]) -> tuple[str, ...]:
        """Gives the files from the preview or the config to one of the seeds, if any leads there."""
        inside = config_closure(self._snapshot)
        marks = self.marks(((mark, trail) for mark, trail in seeds if mark.path in inside), inside)
        return next((trail.chain for mark, trail in marks if self._reaches_config(mark)), ())

    def marks(self, seeds: Iterable[Seed], within: Container[str] | None = None) -> Iterator[Seed]:
        """Lists every mark that follows from the seeds, nearest first."""
        order = itertools.count()
        queue = sorted((trail.distance, next(order), mark, trail) for mark, trail in seeds)
        seen: set[Mark] = set()
        while queue:
            _, _, mark, trail = heapq.heappop(queue)
            if mark in seen or mark._replace(member=None) in seen:
                continue
            seen.add(mark)
            yield mark, trail
            for found in self._in_own_file(mark):
                heapq.heappush(queue, (trail.distance, next(order), found, trail))
            for found in self._in_importers(mark, within):
                if found not in seen:
                    step = self.step(found, trail)
                    heapq.heappush(queue, (step.distance, next(order), found, step))

    def step(self, mark: Mark, cause: Trail) -> Trail:
        is_passed_on = mark.kind in ("export", "link") or not self._wiring(mark.path).outline.units
        return Trail(mark.path, cause.distance if is_passed_on else cause.distance + 1, cause)

    def entries(self, mark: Mark) -> tuple[Entry, ...]:
        """Gives the stories and pages that a mark stands for."""
        entries = self._entries.get(mark.path, ())
        if not entries or mark.kind not in ("whole", "export"):
            return ()
        if mark.kind == "whole" or mark.name in ("default", EVERY_EXPORT):
            return entries
        exports = self._wiring(mark.path).outline.exports
        return tuple(entry for entry in entries if entry.export_name == mark.name or entry.export_name not in exports)

    def _reaches_config(self, mark: Mark) -> bool:
        return mark.path in self._graph.config and mark.kind in ("whole", "export")

    def through(self, importer: str, request: Request) -> Iterator[Mark]:
        """Lists the marks in a file for which anything about one of its requests may have changed."""
        if request in self._wiring(importer).loads:
            yield Mark(importer, "whole")
        yield from self._requesters(importer, request)

    def _wiring(self, path: str) -> _Wiring:
        if path not in self._wirings:
            self._snapshot.caller.check()
            self._wirings[path] = _wiring_at(self._snapshot, path)
        return self._wirings[path]

    def _in_own_file(self, mark: Mark) -> Iterator[Mark]:
        if mark.kind == "whole" and self._by_use:
            yield Mark(mark.path, "export", EVERY_EXPORT)
        if mark.kind != "local":
            return
        wiring = self._wiring(mark.path)
        for name in wiring.exported_as.get(mark.name, ()):
            yield mark._replace(kind="export", name=name)
        users = wiring.users.get(mark.name, {})
        members = users if mark.member is None else (None, mark.member)
        for unit, use in (user for member in members for user in users.get(member, ())):
            if unit.is_effect or use.depth > mark.safe_depth:
                yield Mark(mark.path, "whole")
            safe_depth = safe_depth_of(unit, use, mark.safe_depth)
            yield from (Mark(mark.path, "local", name, member=use.key, safe_depth=safe_depth) for name in unit.names)

    def _requesters(self, importer: str, request: Request) -> Iterator[Mark]:
        for unit in self._wiring(importer).requesters.get(request, ()):
            if unit.is_effect:
                yield Mark(importer, "whole")
            safe_depth = safe_depth_of_value(is_solid=unit.is_solid)
            yield from (Mark(importer, "local", name, safe_depth=safe_depth) for name in unit.names)

    def _in_importers(self, mark: Mark, within: Container[str] | None) -> Iterator[Mark]:
        if mark.kind == "local":
            return
        reaches_config = self._reaches_config(mark)
        for importer, request in self._graph.importers.get(mark.path, ()):
            if within is not None and importer not in within:
                continue
            if mark.kind == "text" and not request.is_verbatim:
                continue
            if reaches_config and importer not in self._graph.config:
                # Every story is affected already, and this keeps those that import the preview from seeming closer.
                continue
            yield from self._across(mark, importer, request)

    def _across(self, mark: Mark, importer: str, request: Request) -> Iterator[Mark]:
        """Lists the marks that one request carries into the file which makes it."""
        wiring = self._wiring(importer)
        yield from self._requesters(importer, request)
        if mark.kind == "whole" and not request.is_verbatim:
            if self._is_tied_by_loading(wiring, request):
                yield Mark(importer, "whole")
            return
        if request in wiring.loads and request.kind in ("style", "asset"):
            yield Mark(importer, "whole")
        yield from self._through_names(mark, importer, request)
        if request.specifier in wiring.outline.stars and mark.kind in ("export", "link"):
            yield from self._through_star(mark, importer)

    def _is_tied_by_loading(self, wiring: _Wiring, request: Request) -> bool:
        if self._by_use:
            return any(load.is_bare for load in wiring.loads.get(request, ()))
        # What `import()` loads for one story stays on the page for those that run after it.
        return request in wiring.loads or request in wiring.requesters

    def _through_names(self, mark: Mark, importer: str, request: Request) -> Iterator[Mark]:
        is_any = request.is_verbatim or mark.name == EVERY_EXPORT
        for origin, kind, name in self._wiring(importer).taken.get(request.specifier, ()):
            if mark.kind == "link":
                if origin.name == mark.name and self._imported_before(importer, origin):
                    yield Mark(importer, "whole")
            elif origin.name == NAMESPACE:
                member = None if is_any else mark.name
                yield Mark(importer, kind, name, member=member, safe_depth=min(mark.safe_depth + 1, ANY_DEPTH))
            elif is_any:
                yield Mark(importer, kind, name, safe_depth=mark.safe_depth)
            elif origin.name == mark.name:
                yield Mark(importer, kind, name, member=mark.member, safe_depth=mark.safe_depth)

    def _through_star(self, mark: Mark, importer: str) -> Iterator[Mark]:
        own_exports = self._wiring(importer).outline.exports
        for name in self._exported_names(mark.path) if mark.name == EVERY_EXPORT else [mark.name]:
            if name != "default" and name not in own_exports:
                yield mark._replace(path=importer, name=name)

    def _exported_names(self, path: str) -> list[str]:
        outline = self._wiring(path).outline
        return [EVERY_EXPORT] if outline.is_opaque or outline.stars else list(outline.exports)
