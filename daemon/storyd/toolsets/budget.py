"""The size limit of an answer that is meant for a model, be it Markdown, JSON or an error."""

import re
from collections.abc import Collection, Iterable
from typing import Any

import orjson

from storyd.analysis.json_text import JsonPath, pointer
from storyd.analysis.markdown import closed_fences
from storyd_shared.errors import StorydError

MAX_MARKDOWN_BYTES = 40_000
# The key under which a JSON answer says what it left out, and how to get that.
LEFT_OUT = "leftOut"

_CUT = "Cut at the limit of 40 kB."
_ROOM_FOR_NOTE = 900
_ROOM_FOR_JSON_NOTE = 3000
_MOST_PLACES_NAMED = 10
_LONGEST_HEADING_BYTES = 48
_ROOM_FOR_FENCE = 50
_LEAST_ROOM_FOR_FIELD = 50
_LONGEST_POINTER_BYTES = 100
_SHORTENING_STEP = 0.9
# An object with more keys than this is a table, whose entries are kept whole or not at all.
_MOST_FIELDS_OF_RECORD = 40
# JSON may spell one character with six bytes, so both ends together still fit.
_ERROR_END_CHARACTERS = 3000


def _start_of(text: str, most_bytes: int) -> str:
    return text.encode(errors="replace")[:most_bytes].decode(errors="ignore")


def _named(places: list[str]) -> str:
    more = " and more" if len(places) > _MOST_PLACES_NAMED else ""
    return "; ".join(places[:_MOST_PLACES_NAMED]) + more


def fit(markdown: str, remedy: str) -> str:
    """Cuts Markdown at a line, and says what was left out and how to get it."""
    if len(markdown.encode(errors="replace")) < MAX_MARKDOWN_BYTES:
        return markdown
    room = MAX_MARKDOWN_BYTES - _ROOM_FOR_NOTE - len(remedy.encode())
    kept = _first_lines(markdown, room)
    if len(closed_fences(kept).encode()) > room + _ROOM_FOR_FENCE:
        # The fence to close is itself very long, though never longer than the text that opened it.
        kept = _first_lines(markdown, room // 2)
    rest = markdown[len(kept) :]
    headings = [_start_of(heading, _LONGEST_HEADING_BYTES) for heading in re.findall(r"^#{2,3} (.+)", rest, re.M)]
    sections = f", with the sections {_named(headings)}" if headings else ""
    line_count = rest.count("\n")
    amount = f"{line_count} lines" if line_count else f"{len(rest)} characters"
    return f"{closed_fences(kept)}\n\n> {_CUT} Left out: {amount}{sections}. {remedy}"


def _first_lines(text: str, most_bytes: int) -> str:
    """Ends at a line break, unless that would lose more than half."""
    head = _start_of(text, most_bytes)
    last_break = head.rfind("\n", len(head) // 2)
    return head if last_break < 0 else head[:last_break]


def fit_error(error: StorydError) -> StorydError:
    """Drops the middle of a message that is too long, as one that quotes a large input. Its end says what to do."""
    message = error.message
    if len(message) <= 2 * _ERROR_END_CHARACTERS:
        return error
    if _size(_start_of(message, MAX_MARKDOWN_BYTES)) < MAX_MARKDOWN_BYTES - _ROOM_FOR_NOTE:
        return error
    gap = f" [{_CUT} Left out: {len(message) - 2 * _ERROR_END_CHARACTERS} characters.] "
    return StorydError(error.code, message[:_ERROR_END_CHARACTERS] + gap + message[-_ERROR_END_CHARACTERS:])


def fit_data(data: Any, remedy: str, uncuttable: Collection[str] = ()) -> Any:
    """Cuts JSON, and adds the key `leftOut`. Lists keep their first items, and a cut text ends in an ellipsis.

    The top-level keys in `uncuttable` are kept whole or left out, since a part would be mistaken for all.
    """
    if _size(data) < MAX_MARKDOWN_BYTES:
        return data
    room = MAX_MARKDOWN_BYTES - _ROOM_FOR_JSON_NOTE - _size(remedy)
    fields = dict(data) if isinstance(data, dict) else {"value": data}
    own_note = _start_of(str(fields.pop(LEFT_OUT, "")), _ROOM_FOR_NOTE)
    cutter = _Cutter()
    for key in sorted(fields.keys() & uncuttable, key=lambda key: (-_size(fields[key]), key)):
        if _size({name: fields[name] for name in fields.keys() & uncuttable}) > room // 2:
            del fields[key]
            cutter.note((key,), "all")
    whole = {key: value for key, value in fields.items() if key in uncuttable}
    rest = {key: value for key, value in fields.items() if key not in uncuttable}
    kept = cutter.cut(rest, room - _size(whole), ())
    note = f"{own_note} {_CUT} Left out: {_named(cutter.losses) or 'a part of this note'}. {remedy}"
    return kept | whole | {LEFT_OUT: note.strip()}


def _size(value: object) -> int:
    return len(orjson.dumps(value))


def _count_that_fits(sizes: Iterable[int], room: int) -> int:
    """Counts the leading items that fit between two brackets, with their commas."""
    count, used = 0, len("[]")
    for size in sizes:
        used += size + len(",")
        if used > room:
            break
        count += 1
    return count


class _Cutter:
    """Shortens JSON values, and gathers a description of each loss."""

    def __init__(self) -> None:
        self.losses: list[str] = []

    def note(self, path: JsonPath, amount: str) -> None:
        place = re.sub(r'[\0-\x1f"\\]', "?", _start_of(pointer(path), _LONGEST_POINTER_BYTES))
        self.losses.append(f"{amount} of {place or 'the answer'}")

    def cut(self, value: Any, room: int, path: JsonPath) -> Any:
        """Gives `value` within `room` bytes. A number and an empty value stay, however little room there is."""
        if _size(value) <= room:
            return value
        if isinstance(value, str):
            return self._text(value, room, path)
        if isinstance(value, list | tuple):
            return self._list(list(value), room, path)
        if isinstance(value, dict):
            return self._object(value, room, path)
        return value

    def _text(self, text: str, room: int, path: JsonPath) -> str:
        kept = _start_of(text, max(room - _size("…"), 0))
        while kept and _size(kept + "…") > room:
            kept = kept[: int(len(kept) * _SHORTENING_STEP)]
        self.note(path, f"the last {len(text) - len(kept)} characters")
        return kept + "…"

    def _list(self, items: list[Any], room: int, path: JsonPath) -> list[Any]:
        kept = items[: _count_that_fits(map(_size, items), room)]
        if items and not kept and room > _ROOM_FOR_NOTE:
            kept = [self.cut(items[0], room - len("[]"), (*path, 0))]
        if len(kept) < len(items):
            self.note(path, f"the last {len(items) - len(kept)} of the {len(items)} items")
        return kept

    def _object(self, fields: dict[str, Any], room: int, path: JsonPath) -> dict[str, Any]:
        room_for_values = room - _size(dict.fromkeys(fields))
        if len(fields) > _MOST_FIELDS_OF_RECORD or room_for_values < len(fields) * _LEAST_ROOM_FOR_FIELD:
            entries = list(fields.items())
            count = _count_that_fits(map(_size, entries), room)
            self.note(path, f"the last {len(entries) - count} of the {len(entries)} entries")
            return dict(entries[:count])
        # The smallest go first, so that what they do not need of an equal share is left for the larger.
        kept: dict[str, Any] = {}
        for key in sorted(fields, key=lambda key: _size(fields[key])):
            share = room_for_values // (len(fields) - len(kept))
            kept[key] = self.cut(fields[key], share, (*path, key))
            room_for_values -= _size(kept[key])
        return {key: kept[key] for key in fields}
