"""Problems with a place in a file."""

import re
from bisect import bisect_right
from typing import Literal

from attrs import frozen

Severity = Literal["error", "warning"]


@frozen(order=True)
class Position:
    """A place in a text, counted from zero; `column` counts code points."""

    line: int = 0
    column: int = 0


@frozen(order=True)
class Span:
    start: Position = Position()
    end: Position = Position()


@frozen(order=True)
class Diagnostic:
    path: str
    span: Span
    code: str
    message: str
    severity: Severity = "error"

    def place(self, shown_path: str) -> str:
        return f"{shown_path}:{self.span.start.line + 1}:{self.span.start.column + 1}"

    def describe(self, shown_path: str) -> str:
        return f"{self.place(shown_path)}: {self.severity}: {self.message} [{self.code}]"

    def as_json(self, shown_path: str) -> dict[str, str | int]:
        return {
            "file": shown_path,
            "line": self.span.start.line + 1,
            "column": self.span.start.column + 1,
            "severity": self.severity,
            "code": self.code,
            "message": self.message,
        }


@frozen
class TypeComplaint:
    """One of the compiler's errors. `start` counts characters, and each of `lines` explains the one before it."""

    start: int
    code: int
    lines: tuple[str, ...]
    is_syntax: bool = False


class SourceError(Exception):
    """Stops the reading of one file. Readers turn it into a diagnostic before they return."""

    def __init__(self, code: str, message: str, span: Span | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.span = span or Span()

    def diagnostic(self, path: str) -> Diagnostic:
        return Diagnostic(path, self.span, self.code, self.message)


class Lines:
    """Maps between offsets into a text and positions."""

    def __init__(self, text: str) -> None:
        self._starts = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", text))]

    def position(self, offset: int) -> Position:
        line = bisect_right(self._starts, offset) - 1
        return Position(line, offset - self._starts[line])

    def span(self, start: int, end: int) -> Span:
        return Span(self.position(start), self.position(end))

    def offset(self, position: Position) -> int:
        return self._starts[min(position.line, len(self._starts) - 1)] + position.column
