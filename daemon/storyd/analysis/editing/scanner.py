"""Reads JSON that may be half typed, and knows where each part of it is.

Whatever is valid is skipped by `json`'s own scanner, or just recognised from the version before, and its inside is
placed only when someone asks. So a keystroke costs the damaged part and the way down to the cursor, not the whole text.
"""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from attrs import Factory, define

from storyd.analysis.json_text import MAX_DEPTH, JsonPath

Extent = tuple[int, int]

# The data of a key that has no value yet.
MISSING: Any = object()

# A quote that a word follows opens the next string, so the one before it was never closed.
_CLOSED_STRING = r'"(?:[^"\\\r\n]++|\\.)*+"(?!\w)'
# An escaped quote opens no string. If it did, each would cost a search to the end of its line.
_OPEN_STRING = r'"(?:\\[\\"]|[^\s"{}\[\],])*+'
_WORD = r'(?:\\[\\"]|[^\s"{}\[\]:,])++'
_TOKEN = re.compile(
    r"(?:\s++|//[^\r\n]*+|/\*[\s\S]*?(?:\*/|\Z))*+"
    rf"(?P<token>(?P<closed>{_CLOSED_STRING})|{_OPEN_STRING}|[{{}}\[\]:,]|{_WORD}|\Z)"
)
_CLOSERS = {"{": "}", "[": "]"}
_DECODER = json.JSONDecoder()
# A spec, its pages, a page and its tree are always looked into, so skipping them first would be wasted.
_LEVELS_ALWAYS_ENTERED = 4
# A failed skip costs time in proportion to the whole text.
_MOST_FAILED_SKIPS = 64


class Value:
    """A JSON value and its place. `step` is its key or index. `is_closed` is false if its closer is missing."""

    def __init__(self, scanner: "_JsonScanner", parent: "Value | None", step: str | int, key: Extent | None) -> None:
        self._scanner = scanner
        self.parent = parent
        self.step = step
        self.key = key
        self.depth: int = parent.depth + 1 if parent else 0
        self.data: Any = MISSING
        self.start = self.end = 0
        self.is_closed = True

    @cached_property
    def members(self) -> list["Value"]:
        """Its entries or items, in the order of the text. Repeated keys, and keys with no value, are among them."""
        return self._scanner.enter(self)[0] if self.is_container else []

    @cached_property
    def _by_step(self) -> dict[str | int, "Value"]:
        return {member.step: member for member in self.members if member.data is not MISSING}

    @property
    def is_container(self) -> bool:
        return isinstance(self.data, dict | list)

    @property
    def extent(self) -> Extent:
        return self.start, self.end

    @property
    def inner_end(self) -> int:
        """Where its content ends, before any closing bracket."""
        return self.end - 1 if self.is_closed else self.end

    @property
    def entry_start(self) -> int:
        return self.key[0] if self.key else self.start

    @property
    def path(self) -> JsonPath:
        return (*self.parent.path, self.step) if self.parent else ()

    def ancestors(self) -> Iterator["Value"]:
        """Itself, and then each value around it."""
        yield self
        if self.parent:
            yield from self.parent.ancestors()

    def get(self, step: str | int) -> "Value | None":
        if isinstance(step, int) and isinstance(self.data, list):
            return self.members[step] if 0 <= step < len(self.members) else None
        return self._by_step.get(step)

    def string(self, key: str) -> str | None:
        found = self.data.get(key) if isinstance(self.data, dict) else None
        return found if isinstance(found, str) else None

    def nearest(self, path: JsonPath) -> "Value":
        """The value at `path`, or the last one on the way that exists."""
        member = self.get(path[0]) if path else None
        return member.nearest(path[1:]) if member else self


@define
class _Trace:
    """By their starts: the text and data of each container that a scan skipped, and those that it looked into."""

    length: int = 0
    skipped: dict[int, tuple[str, Any]] = Factory(dict)
    entered: set[int] = Factory(set)


@define
class ScanCache:
    """What the last scan of a file found. It only saves time: what it recalls is compared with the text."""

    last: _Trace = Factory(_Trace)


def scan(text: str, cache: ScanCache | None = None) -> Value:
    cache = cache or ScanCache()
    scanner = _JsonScanner(text, cache.last)
    root = scanner.read(Value(scanner, None, "", None), token_at(text, 0))
    cache.last = scanner.trace
    return root


def token_at(text: str, offset: int) -> re.Match[str]:
    """The next token, past white space and comments, as the group `token`. At the end of the text it is empty."""
    match = _TOKEN.match(text, offset)
    assert match is not None
    return match


def _scalar(token: re.Match[str]) -> Any:
    lexeme = token["token"]
    if token["closed"] and "\\" not in lexeme:
        return lexeme[1:-1]
    try:
        return _DECODER.decode(lexeme)
    except ValueError:
        return lexeme.strip("\"'")


def _is_whole(token: re.Match[str], data: Any) -> bool:
    return token["closed"] is not None or not isinstance(data, str)


class _JsonScanner:
    def __init__(self, text: str, earlier: _Trace) -> None:
        self.trace = _Trace(len(text))
        self._text = text
        self._earlier = earlier
        self._failed_skips = 0

    def read(self, value: Value, token: re.Match[str]) -> Value:
        lexeme = token["token"]
        value.start, value.end = token.span("token")
        if lexeme in _CLOSERS:
            self._read_container(value, lexeme)
        elif lexeme:
            value.data = _scalar(token)
            value.is_closed = _is_whole(token, value.data)
        return value

    def _skip(self, start: int) -> tuple[str, Any] | None:
        """The text and data of a valid container. None for one that must be, or soon will be, looked into."""
        earlier = self._earlier
        for then in (start, start - self.trace.length + earlier.length):
            if (known := earlier.skipped.get(then)) and self._text.startswith(known[0], start):
                return known
        if start in earlier.entered or self._failed_skips >= _MOST_FAILED_SKIPS:
            return None
        try:
            data, end = _DECODER.raw_decode(self._text, start)
        except (ValueError, RecursionError):
            self._failed_skips += 1
            return None
        return self._text[start:end], data

    def _read_container(self, value: Value, opener: str) -> None:
        if value.depth >= _LEVELS_ALWAYS_ENTERED and (skipped := self._skip(value.start)):
            self.trace.skipped[value.start] = skipped
            text, value.data = skipped
            value.end = value.start + len(text)
            return
        value.data = {} if opener == "{" else []
        value.members, value.end, value.is_closed = self.enter(value)
        if opener == "{":
            value.data = {member.step: member.data for member in value.members if member.data is not MISSING}
        else:
            value.data = [member.data for member in value.members]

    def enter(self, container: Value) -> tuple[list[Value], int, bool]:
        """A container's members, its end, and whether that is its closing bracket."""
        members: list[Value] = []
        if container.depth > MAX_DEPTH:
            return members, len(self._text), False
        self.trace.entered.add(container.start)
        is_object, offset = isinstance(container.data, dict), container.start + 1
        while True:
            token = token_at(self._text, offset)
            lexeme, offset = token["token"], token.end()
            if lexeme in (",", ":"):
                continue
            if lexeme == ("}" if is_object else "]"):
                return members, offset, True
            if not lexeme or self._belongs_outside(container, token):
                return members, token.start("token"), False
            if lexeme in ("}", "]"):
                continue
            if not is_object:
                members.append(self.read(Value(self, container, len(members), None), token))
                offset = members[-1].end
            elif lexeme in _CLOSERS:
                offset = self.read(Value(self, container, "", None), token).end
            else:
                members.append(self._read_entry(container, token))
                offset = members[-1].end

    def _read_entry(self, container: Value, key: re.Match[str]) -> Value:
        value = Value(self, container, str(_scalar(key)), key.span("token"))
        colon = token_at(self._text, key.end())
        if colon["token"] != ":":
            value.start = value.end = key.end()
            return value
        token = token_at(self._text, colon.end())
        if token["token"] in ("", ",", ":", "}", "]") or self._is_key(token):
            value.start = value.end = colon.end()
            return value
        return self.read(value, token)

    def _is_key(self, token: re.Match[str]) -> bool:
        return token["closed"] is not None and self._text.startswith(":", token.end())

    def _belongs_outside(self, container: Value, token: re.Match[str]) -> bool:
        """True for a token that fits only the container around this one, which shows that this one was left open."""
        if container.parent is None:
            return False
        lexeme = token["token"]
        if isinstance(container.data, dict):
            is_in_list = isinstance(container.parent.data, list)
            return lexeme == "]" or (lexeme == "{" and (is_in_list or container.step == "options"))
        return lexeme == "}" or (isinstance(container.parent.data, dict) and self._is_key(token))
