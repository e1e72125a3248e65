"""A draft's text: its problems, and where in it each value of the spec was written."""

import re
from bisect import bisect_right
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from attrs import evolve
from tree_sitter import Node

from storyd.analysis.diagnostics import Lines, Position
from storyd.analysis.js.module import Module
from storyd.analysis.js.nodes import text
from storyd.analysis.js.scopes import free_references
from storyd.analysis.spec.issues import Issue

_Holder = TypeVar("_Holder", dict[str, Any], list[Any])

SYNTAX, UNSUPPORTED = "tsx-syntax", "tsx-unsupported"

# No answer has room for more.
_MOST_PROBLEMS = 500


class Copied(NamedTuple):
    """From the character `offset` on, a text of the spec is a copy of the draft from the byte `start` on."""

    offset: int
    start: int


class _Written(NamedTuple):
    # Holding it keeps its id() in use.
    holder: object
    start: int
    key_start: int
    copies: tuple[Copied, ...]


class Source:
    def __init__(self, draft: str) -> None:
        self.module = Module(draft, jsx=True)
        self.problems: list[Issue] = []
        self._lines = Lines(draft)
        self._is_ascii = draft.isascii()
        self._line_starts = [0]
        for line in self.module.source.split(b"\n"):
            self._line_starts.append(self._line_starts[-1] + len(line) + 1)
        self._written: dict[tuple[int, str | int], _Written] = {}

    @cached_property
    def outer_names(self) -> dict[int, Node]:
        """Each name that no function or block declares, by its first byte."""
        return {name.start_byte: name for name in free_references(self.module.root)}

    @cached_property
    def words(self) -> set[str]:
        return set(re.findall(r"[\w$]+", self.module.source.decode()))

    def between(self, start: int, end: int) -> str:
        return self.module.source[start:end].decode(errors="replace")

    def position(self, start: int, further: int = 0) -> Position:
        """Gives the place of a byte, or of the character that many after it."""
        line = bisect_right(self._line_starts, start) - 1
        first = self._line_starts[line]
        column = start - first if self._is_ascii else len(self.between(first, start))
        return self._lines.position(self._lines.offset(Position(line, column)) + further)

    def margin(self, node: Node) -> str:
        """Gives the white space that a node's line starts with."""
        line = self.between(self._line_starts[node.start_point.row], node.start_byte)
        return line[: len(line) - len(line.lstrip())]

    def refuse(self, node: Node, message: str, code: str = UNSUPPORTED) -> None:
        if len(self.problems) < _MOST_PROBLEMS:
            self.problems.append(Issue((), code, message, position=self.position(node.start_byte)))

    def is_free(self, name: Node) -> bool:
        """Tells whether the draft itself does not declare a name where it stands. It may import it."""
        return text(name) not in self.module.bindings and name.start_byte in self.outer_names

    def put(
        self, holder: _Holder, key: Any, value: object, at: Node, key_at: Node | None = None, copies: Any = ()
    ) -> _Holder:
        """Sets a key, or with the key None appends to a list, and notes where the value was written."""
        if isinstance(holder, list):
            key = len(holder)
            holder.append(value)
        else:
            holder[key] = value
        self._written[id(holder), key] = _Written(holder, at.start_byte, (key_at or at).start_byte, tuple(copies))
        return holder

    def has_written(self, node: dict[str, object]) -> bool:
        return (id(node), "type") in self._written or (id(node), "story") in self._written

    def placed(self, issue: Issue, spec: Any) -> Issue:
        """Gives an issue of the spec with its place in the draft, if it lies in what the draft gave."""
        found, is_exact = None, False
        for step in issue.marked or issue.path:
            written = self._written.get((id(spec), step))
            found, is_exact = written or found, written is not None
            try:
                spec = spec[step]
            except (KeyError, IndexError, TypeError):
                break
        if found is None:
            return issue
        if not (is_exact and found.copies and issue.offset is not None):
            return evolve(issue, position=self.position(found.key_start if issue.on_key else found.start))
        copy = found.copies[max(bisect_right(found.copies, issue.offset, key=lambda item: item.offset) - 1, 0)]
        return evolve(issue, position=self.position(copy.start, max(issue.offset - copy.offset, 0)))
