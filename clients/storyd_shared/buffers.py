"""An editor's text, with positions counted as that editor counts them. The daemon and the bridge each keep one."""

import io
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate

# A line and a character, both from zero.
Point = tuple[int, int]

# For each encoding, the characters that take more than one unit.
_WIDE = {"utf-8": re.compile(r"[^\x00-\x7f]"), "utf-16": re.compile(r"[\U00010000-\U0010ffff]"), "utf-32": None}


def choose_encoding(offered: Iterable[str] | None) -> str:
    return next((name for name in offered or () if name in _WIDE), "utf-16")


def _split(text: str) -> list[str]:
    """LSP ends a line at CR, LF or both, and at none of the other characters that `splitlines` knows."""
    lines = io.StringIO(text, newline="").readlines()
    return lines if lines and not lines[-1].endswith(("\r", "\n")) else [*lines, ""]


class Buffer:
    """Never changes. An offset or a column counts code points; a point's character counts units of the encoding."""

    def __init__(self, content: str | list[str], encoding: str) -> None:
        self.lines = _split(content) if isinstance(content, str) else content
        self._encoding = encoding
        self._wide: dict[int, tuple[list[int], list[int]]] = {}

    @cached_property
    def text(self) -> str:
        return "".join(self.lines)

    def edited(self, text: str, replaced: tuple[Point, Point] | None) -> "Buffer":
        if replaced is None:
            return Buffer(text, self._encoding)
        (first, start), (last, end) = sorted(map(self._decode, replaced))
        # The line before is split again too, since its CR may now meet an LF.
        top = max(first - 1, 0)
        changed = _split("".join(self.lines[top:first]) + self.lines[first][:start] + text + self.lines[last][end:])
        below = self.lines[last + 1 :]
        return Buffer(self.lines[:top] + (changed[:-1] if below else changed) + below, self._encoding)

    def offset(self, point: Point) -> int:
        line, column = self._decode(point)
        return self._starts[line] + column

    def point(self, offset: int) -> Point:
        line = bisect_right(self._starts, offset, hi=len(self.lines)) - 1
        return self.encode(line, offset - self._starts[line])

    def encode(self, line: int, column: int) -> Point:
        line = min(line, len(self.lines) - 1)
        columns, extra_units = self._wide_characters(line)
        return line, column + extra_units[bisect_left(columns, column)]

    def _decode(self, point: Point) -> tuple[int, int]:
        """A point past the end of its line, or of the text, means that end."""
        line, character = point
        if line >= len(self.lines):
            return len(self.lines) - 1, len(self.lines[-1])
        columns = range(len(self.lines[line].rstrip("\r\n")) + 1)
        return line, bisect_right(columns, character, key=lambda column: self.encode(line, column)[1]) - 1

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate(map(len, self.lines), initial=0))

    def _wide_characters(self, line: int) -> tuple[list[int], list[int]]:
        """Their columns, and the extra units before each. Kept, since a whole spec may be one line."""
        if line not in self._wide:
            pattern, text = _WIDE[self._encoding], self.lines[line]
            found = [] if pattern is None or text.isascii() else list(pattern.finditer(text))
            is_utf8 = self._encoding == "utf-8"
            extra = (len(match[0].encode(errors="surrogatepass")) - 1 if is_utf8 else 1 for match in found)
            self._wide[line] = [match.start() for match in found], list(accumulate(extra, initial=0))
        return self._wide[line]
