"""JSON with positions. `json` decides what is valid; the scanner here only says where things are."""

import json
import re
from collections.abc import Iterator
from typing import Any

from attrs import frozen

from storyd.analysis.diagnostics import Lines, SourceError, Span

MAX_DEPTH = 100

JsonPath = tuple[str | int, ...]

_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_COMMENT = r"//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)"
_TOKEN = re.compile(rf'{_STRING}|{_COMMENT}|[{{}}\[\]:,]|[^\s{{}}\[\]:,"]+')
_STRING_OR_COMMENT = re.compile(f"({_STRING})|{_COMMENT}")
_STRING_OR_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[}}\]])")
_ESCAPE = re.compile(r"\\(?:u[dD][89abAB]..\\u[dD][c-fC-F]..|u....|.)")
_WORD = re.compile(r"[\w$]+")
_NOT_BRACKETS = re.compile(rf'{_STRING}|[^"{{}}\[\]]+')


@frozen
class Place:
    """Offsets of one value, and of its key if it has one."""

    path: JsonPath
    start: int
    end: int
    key: tuple[int, int] | None


def pointer(path: JsonPath) -> str:
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in path)


def too_deep() -> SourceError:
    return SourceError("limit-exceeded", f"JSON is nested deeper than the limit of {MAX_DEPTH} levels.")


def check_depth(text: str) -> None:
    depth = 0
    for bracket in _NOT_BRACKETS.sub("", text):
        depth += 1 if bracket in "{[" else -1
        if depth > MAX_DEPTH:
            raise too_deep()


def parse_json(text: str) -> Any:
    """Parses strict JSON, or raises a SourceError that names the mistake and its place."""
    check_depth(text)

    def refuse_constant(name: str) -> None:
        offset = next(token.start() for token in _TOKEN.finditer(text) if token[0].startswith(name))
        raise json.JSONDecodeError(f"The word {name} is not a JSON number", text, offset)

    try:
        return json.loads(text, parse_constant=refuse_constant)
    except json.JSONDecodeError as error:
        offset, cause = _explain(text, error)
        span = Lines(text).span(offset, min(offset + 1, len(text)))
        raise SourceError("json-syntax", f"Invalid JSON: {cause}.", span) from None
    except ValueError:
        raise SourceError("json-syntax", "Invalid JSON: a number has too many digits.") from None


def _explain(text: str, error: json.JSONDecodeError) -> tuple[int, str]:
    rest = text[error.pos : error.pos + 2]
    before = text[: error.pos].rstrip()
    if not text.strip():
        return 0, "the file is empty"
    if rest in ("//", "/*"):
        return error.pos, "comments are not allowed"
    if "trailing comma" in error.msg:
        return error.pos, "a trailing comma is not allowed"
    if rest[:1] in ("}", "]") and before.endswith(","):
        return len(before) - 1, "a trailing comma is not allowed"
    if rest[:1] in ("'", "“", "”", "‘"):
        return error.pos, 'strings need straight double quotes (")'
    if not rest:
        return error.pos, "the text ends too early; a bracket is not closed"
    return error.pos, error.msg[0].lower() + error.msg[1:].removesuffix(" at").removesuffix(" starting")


def parse_jsonc(text: str) -> Any:
    """Parses JSON with comments and trailing commas, as in tsconfig.json."""
    return parse_json(without_trailing_commas(without_comments(text)))


def _blank_unless_string(match: re.Match[str]) -> str:
    return match[1] or re.sub(r"[^\r\n]", " ", match[0])


def without_comments(text: str) -> str:
    """Spaces take their place, so that offsets hold."""
    return _STRING_OR_COMMENT.sub(_blank_unless_string, text)


def without_trailing_commas(text: str) -> str:
    return _STRING_OR_TRAILING_COMMA.sub(_blank_unless_string, text)


def places(text: str) -> Iterator[Place]:
    """Every value of a valid JSON text, children before their parent. A repeated key appears each time."""
    path: list[str | int] = []
    open_values: list[tuple[int, tuple[int, int] | None]] = []
    key: tuple[int, int] | None = None
    expects_key = False
    for token in _TOKEN.finditer(text):
        lexeme = token[0]
        if lexeme in ("{", "["):
            open_values.append((token.start(), key))
            expects_key, key = lexeme == "{", None
            path.append("" if expects_key else 0)
        elif lexeme in ("}", "]"):
            path.pop()
            start, own_key = open_values.pop()
            yield Place(tuple(path), start, token.end(), own_key)
        elif lexeme == ",":
            step = path[-1]
            expects_key, key = isinstance(step, str), None
            if isinstance(step, int):
                path[-1] = step + 1
        elif expects_key:
            path[-1], key, expects_key = json.loads(lexeme), token.span(), False
        elif lexeme != ":":
            yield Place(tuple(path), token.start(), token.end(), key)


def offset_in_string(text: str, opening: int, index: int) -> int:
    """Gives the offset in a JSON text of one character of the string whose quote is at `opening`."""
    offset = opening + 1
    while index > 0 and (escape := text.find("\\", offset, offset + index)) >= 0:
        found = _ESCAPE.match(text, escape)
        index -= escape - offset + 1
        offset = found.end() if found else escape + 1
    return offset + index


def extent_in_string(text: str, string: tuple[int, int], index: int) -> tuple[int, int]:
    """Gives the extent of the word, or else of the one character, that starts at `index` of a JSON string."""
    start = min(offset_in_string(text, string[0], index), string[1] - 1)
    word = _WORD.match(text, start, string[1])
    return start, word.end() if word else start + 1


class Locator:
    """Finds the span of a JSON path in a valid JSON text."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._lines = Lines(text)
        self._places = {place.path: place for place in places(text)}

    def span(self, path: JsonPath, *, key: bool = False, index: int | None = None) -> Span:
        """With `index`, the span is that of the word which starts there in the string."""
        if index is not None and path in self._places:
            place = self._places[path]
            return self._lines.span(*extent_in_string(self._text, (place.start, place.end), index))
        while path not in self._places:
            path = path[:-1]
        place = self._places[path]
        return self._lines.span(*(place.key if key and place.key else (place.start, place.end)))
