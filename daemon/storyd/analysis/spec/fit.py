"""Whether a value fits a shape, by TypeScript's rules for a literal."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from attrs import evolve

from storyd.analysis.json_text import JsonPath
from storyd.analysis.spec.nodes import Child, Expression, Node, PageLink, Slot
from storyd.analysis.spec.shapes import Array, Record, Shape

# One wrong column of a large fixture would otherwise be reported for every row, at every use.
_MOST_MISFITS = 100
_KIND_OF: dict[type, str] = {str: "string", int: "number", float: "number", Node: "element", type(None): "null"}
_UNITS = frozenset({"true", "false", "null"})


class Misfit(NamedTuple):
    """A part of a value that does not fit.

    `path` starts at the value checked. `among` are the records of which the last key of the path was asked.
    """

    path: JsonPath
    kind: Literal["invalid", "unknown", "missing", "unresolved"]
    value: object = None
    shape: Shape | None = None
    among: Sequence[Record] = ()


Misfits = Sequence[Misfit]


def _badness(misfits: Misfits) -> tuple[int, int]:
    return sum(misfit.kind != "unresolved" for misfit in misfits), len(misfits)


def _fits_scalar(value: object, shape: Shape) -> bool:
    """Tells whether a scalar fits, where its Python type does not already settle that."""
    kinds = shape.kinds
    if isinstance(value, str):
        return value in shape.literals or any(item.fullmatch(value) for item in shape.patterns)
    if isinstance(value, bool):
        return ("true" if value else "false") in kinds
    if isinstance(value, PageLink):
        return "function" in kinds or "string" in kinds or bool(shape.patterns)
    if isinstance(value, Node):
        return "object" in kinds
    return value in shape.literals


def _is_discriminant(shape: Shape) -> bool:
    return shape.kinds <= _UNITS and not (shape.patterns or shape.arrays or shape.records or shape.unresolved)


@lru_cache(maxsize=4)
def _opened(record: Record) -> Record:
    return evolve(record, is_open=True)


class Fitter:
    """Fits values to shapes, for one check. It remembers containers by identity, so a fixture is read only once."""

    def __init__(self, style: Callable[[], Record]) -> None:
        self._style = style
        self._known: dict[tuple[int, Shape], tuple[object, Misfits]] = {}

    def misfits(self, value: object, shape: Shape) -> Misfits:
        kinds = shape.kinds
        if _KIND_OF.get(type(value)) in kinds or "any" in kinds or ("value" in kinds and value is not None):
            return ()
        found: Misfits
        if isinstance(value, Expression):
            # The compiler judges it.
            return ()
        if isinstance(value, Slot):
            if shape.is_react_node:
                return ()
            found = () if self.arranged(value, shape) is not None else [Misfit((), "invalid", value, shape)]
        elif isinstance(value, list | dict):
            found = self._container(value, shape)
        else:
            found = () if _fits_scalar(value, shape) else [Misfit((), "invalid", value, shape)]
        return [Misfit((), "unresolved", value, shape)] if found and shape.unresolved else found

    def fits(self, value: object, shape: Shape) -> bool:
        return all(misfit.kind == "unresolved" for misfit in self.misfits(value, shape))

    def arranged(self, slot: Slot, shape: Shape) -> Child | list[Child] | None:
        """The children as the prop takes them: a single one bare, unless only a list will do."""
        if len(slot.children) == 1 and not self.misfits(slot.children[0], shape):
            return slot.children[0]
        return None if self.misfits(slot.children, shape) else slot.children

    def best_array(self, value: list[object], shape: Shape) -> tuple[Array | None, Misfits]:
        tried = [
            (array, self._items(value, array))
            for array in shape.arrays
            if array.least <= len(value) and (array.rest is not None or len(value) <= len(array.elements))
        ]
        if not tried:
            return None, [Misfit((), "invalid", value, shape)]
        return min(tried, key=lambda pair: _badness(pair[1]))

    def records(self, shape: Shape) -> Sequence[Record]:
        if "open-style" in shape.kinds:
            return *shape.records, _opened(self._style())
        return (*shape.records, self._style()) if "style" in shape.kinds else shape.records

    def best_record(self, value: dict[str, object], records: Sequence[Record]) -> tuple[Record, Misfits]:
        """The member of a union that the value comes closest to."""
        if len(records) == 1:
            return records[0], self._fields(value, records[0], records, records)
        candidates = self._discriminated(value, records)
        tried = []
        # A member that knows every key explains the value better than one that merely tolerates some.
        for record in sorted(candidates, key=lambda record: sum(key not in record.fields for key in value)):
            found = self._fields(value, record, candidates, records)
            if not found:
                return record, found
            tried.append((record, found))
        return min(tried, key=lambda pair: _badness(pair[1]))

    def _container(self, value: list[object] | dict[str, object], shape: Shape) -> Misfits:
        if "object" in shape.kinds:
            return ()
        if (id(value), shape) not in self._known:
            if isinstance(value, list):
                found = self.best_array(value, shape)[1]
            elif records := self.records(shape):
                found = self.best_record(value, records)[1]
            else:
                found = [Misfit((), "invalid", value, shape)]
            self._known[id(value), shape] = value, found[:_MOST_MISFITS]
        return self._known[id(value), shape][1]

    def _items(self, value: list[object], array: Array) -> Misfits:
        found: list[Misfit] = []
        for index, item in enumerate(value):
            shape = array.item(index)
            assert shape is not None, "the length was checked"
            if inner := self.misfits(item, shape):
                found += [misfit._replace(path=(index, *misfit.path)) for misfit in inner]
        # Errors first, so that none is lost to the limit.
        return sorted(found, key=lambda misfit: misfit.kind == "unresolved")

    def _discriminated(self, value: dict[str, object], records: Sequence[Record]) -> Sequence[Record]:
        for key, item in value.items():
            shapes = {record.fields[key] for record in records if key in record.fields}
            if len(shapes) > 1 and any(map(_is_discriminant, shapes)):
                fitting = {shape for shape in shapes if self.fits(item, shape)}
                if fitting:
                    records = [one for one in records if key not in one.fields or one.fields[key] in fitting]
        return records

    def _fields(
        self, value: dict[str, object], record: Record, candidates: Sequence[Record], union: Sequence[Record]
    ) -> Misfits:
        found: list[Misfit] = []
        for key, item in value.items():
            shape = record.shape_of(key)
            if shape is not None:
                inner = self.misfits(item, shape)
            elif others := [other for candidate in candidates if (other := candidate.shape_of(key))]:
                # A union tolerates a key of another member, as long as the value suits that member.
                inner = min((self.misfits(item, other) for other in others), key=_badness)
            else:
                inner = () if record.is_open else [Misfit((), "unknown", item)]
            for misfit in inner:
                found.append(misfit._replace(path=(key, *misfit.path), among=misfit.among if misfit.path else union))
        for key in record.required:
            if key not in value and record.needs(key):
                found.append(Misfit((key,), "missing", shape=record.fields[key], among=union))
        return sorted(found, key=lambda misfit: misfit.kind == "unresolved") if len(found) > 1 else found
