"""A mockup's files, between text and data."""

import hashlib
import json
import re
from typing import Any

import orjson
from attrs import frozen

from storyd.analysis.diagnostics import Lines, SourceError
from storyd.analysis.json_text import MAX_DEPTH, JsonPath, check_depth, parse_json, places, too_deep
from storyd.analysis.spec.issues import Issue, quote

MAX_BYTES = 8 * 1024 * 1024

_DIGEST_LENGTH = 16
_INDENT = b"  "
_DEEPEST_MARGIN = b"\n" + _INDENT * MAX_DEPTH
# Indenting can make deep JSON hundreds of times larger, which is harmless only up to this size.
_SMALL = 64 * 1024
_NO_NEW_LINE = re.compile(rb'(?:"(?:[^"\\]++|\\.)*+"|\[\]|\{\}|[^"\[\]{},]++)++')


@frozen
class Document:
    """A parsed JSON file. `duplicates` are the keys that were given twice. Only the last of each is in `value`."""

    value: Any
    duplicates: tuple[Issue, ...] = ()
    # The bytes to save, where an edit has left the file as it is.
    content: bytes | None = None


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:_DIGEST_LENGTH]


def too_large() -> SourceError:
    return SourceError("limit-exceeded", "The spec is larger than the limit of 8 MiB.")


def parse_document(text: str) -> Document:
    """Parses a file. Raises a SourceError for what is not JSON, or is JSON that a browser could not be given."""
    if len(text) > MAX_BYTES:
        raise too_large()
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        parse_json(text)
        span = Lines(text).span(error.pos, error.pos + 1)
        raise SourceError("json-syntax", f"Invalid JSON: {error.msg}.", span) from None
    # Text as storyd writes it needs no search for repeated keys.
    if len(text) <= _SMALL and _indented(value) == text.encode():
        return Document(value)
    check_depth(text)
    return Document(value, _duplicates(text))


def _duplicates(text: str) -> tuple[Issue, ...]:
    has_any = False

    def note(pairs: list[tuple[str, Any]]) -> None:
        nonlocal has_any
        has_any = has_any or len(dict(pairs)) < len(pairs)

    json.loads(text, object_pairs_hook=note)
    # Children come before their parent, so an object's keys are forgotten just when it ends.
    keys: dict[JsonPath, set[str | int]] = {}
    repeated: dict[JsonPath, None] = {}
    for place in places(text) if has_any else ():
        keys.pop(place.path, None)
        if place.key is not None:
            siblings = keys.setdefault(place.path[:-1], set())
            if place.path[-1] in siblings:
                repeated[place.path] = None
            siblings.add(place.path[-1])
    return tuple(
        Issue(path, "key-duplicate", f"The key {quote(path[-1])} is given twice. Keep one.", on_key=True)
        for path in repeated
    )


def _indented(value: Any) -> bytes:
    """Gives the value as indented JSON. Raises a SourceError if it is nested too deep."""
    try:
        content = orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    except orjson.JSONEncodeError:
        raise too_deep() from None
    if _DEEPEST_MARGIN in content:
        check_depth(content.decode())
    return content


def _check_margins(compact: bytes) -> None:
    """Raises if the margins alone would pass the limit, without making them."""
    depth = size = 0
    for mark in _NO_NEW_LINE.sub(b"", compact):
        if mark in b"[{":
            depth += 1
        elif mark in b"]}":
            depth -= 1
        size += len(_INDENT) * depth
        if size > MAX_BYTES:
            raise too_deep() if depth > MAX_DEPTH else too_large()


def serialise(value: Any) -> bytes:
    """The bytes of a file. Raises a SourceError if they would be past a limit."""
    try:
        compact = orjson.dumps(value)
    except orjson.JSONEncodeError:
        raise too_deep() from None
    if len(compact) > _SMALL:
        _check_margins(compact)
    content = _indented(value)
    if len(content) > MAX_BYTES:
        raise too_large()
    return content


def plain(value: Any) -> Any:
    """Data from a request, under the same rules as data from a file. Raises a SourceError."""
    try:
        return parse_document(json.dumps(value)).value
    except RecursionError:
        raise too_deep() from None
