"""Which place in a spec each stretch of its printed text came from."""

import re
from bisect import bisect_right
from typing import NamedTuple

from attrs import frozen

from storyd.analysis.examples.snippet import KEPT_NEWLINE
from storyd.analysis.json_text import JsonPath

# Lone surrogates, which no spec can hold.
_OPEN, _NUMBERED, _CLOSE = "\ud800", "\ud801", "\ud802"
_MARK = re.compile(f"{_OPEN}([0-9]+){_NUMBERED}|{_CLOSE}")


class Place(NamedTuple):
    """`offset` counts characters of the text at `path`, where that text was printed as it is."""

    path: JsonPath
    offset: int | None = None


@frozen
class Printed:
    text: str
    # From each start on, up to the next, the text belongs to that place.
    _starts: tuple[int, ...] = (0,)
    _places: tuple[Place, ...] = (Place(()),)

    def place(self, offset: int) -> Place:
        """Gives the innermost place of the character at an offset."""
        index = bisect_right(self._starts, offset) - 1
        path, first = self._places[index]
        return Place(path, None if first is None else first + offset - self._starts[index])


class Marks:
    """Marks travel in the code while it is joined and indented, and are taken out at the end."""

    def __init__(self, *, is_on: bool) -> None:
        self.is_on = is_on
        self._places: list[Place] = []

    def around(self, code: str, path: JsonPath, offset: int | None = None) -> str:
        if not self.is_on or not code:
            return code
        self._places.append(Place(path, offset))
        return f"{_OPEN}{len(self._places) - 1}{_NUMBERED}{code}{_CLOSE}"

    def finish(self, code: str) -> Printed:
        code = code.replace(KEPT_NEWLINE, "\n")
        starts, places, opened, removed = [0], [Place(())], [Place(())], 0
        for mark in _MARK.finditer(code):
            if mark[1] is None:
                opened.pop()
            else:
                opened.append(self._places[int(mark[1])])
            starts.append(mark.start() - removed)
            places.append(opened[-1])
            removed += len(mark[0])
        return Printed(_MARK.sub("", code), tuple(starts), tuple(places))
