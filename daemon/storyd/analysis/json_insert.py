"""Adds a member or an item to JSON with comments, and leaves every other character as it is."""

import json
import re

from storyd.analysis.diagnostics import Lines, SourceError
from storyd.analysis.json_text import Place, parse_jsonc, places, without_comments, without_trailing_commas


def with_member(text: str, path: tuple[str, ...], value: object) -> str:
    """Makes the objects on the way too. A member that exists is kept. Raises a SourceError."""
    line_break = "\r\n" if "\r\n" in text else "\n"
    if not without_comments(text).strip():
        separator = line_break if text and not text.endswith("\n") else ""
        text = f"{text}{separator}{{}}{line_break}"
    parent, depth = parse_jsonc(text), 0
    while isinstance(parent, dict) and depth < len(path) and path[depth] in parent:
        parent, depth = parent[path[depth]], depth + 1
    if depth == len(path):
        return text
    # Of a repeated key the last counts, here as for the programs that read the file.
    place = {each.path: each for each in places(without_trailing_commas(without_comments(text)))}[path[:depth]]
    if not isinstance(parent, dict):
        what = f"`{path[depth - 1]}`" if depth else "The file"
        raise SourceError("settings-invalid", f"{what} must be an object.", Lines(text).span(place.start, place.end))
    for key in reversed(path[depth + 1 :]):
        value = {key: value}
    return _appended(text, place, path[depth], value, line_break)


def with_item(text: str, path: tuple[str, ...], value: object) -> str:
    """Appends to the list at a path, which is made if need be. Raises a SourceError."""
    text = with_member(text, path, [])
    place = {each.path: each for each in places(without_trailing_commas(without_comments(text)))}[path]
    if text[place.start] != "[":
        raise SourceError("settings-invalid", f"`{path[-1]}` must be a list.", Lines(text).span(place.start, place.end))
    return _appended(text, place, None, value, "\r\n" if "\r\n" in text else "\n")


def _appended(text: str, container: Place, key: str | None, value: object, line_break: str) -> str:
    code, closer = without_comments(text), container.end - 1
    indented = re.search(r'^([ \t]+)"', code, re.MULTILINE)
    step = indented[1] if indented else "  "
    opening_line = text[text.rfind("\n", 0, container.start) + 1 : container.start]
    margin = opening_line[: len(opening_line) - len(opening_line.lstrip(" \t"))]
    member = ("" if key is None else f"{json.dumps(key)}: ") + json.dumps(value, indent=step, ensure_ascii=False)
    lines = "".join(f"{line_break}{margin}{step}{line}" for line in member.split("\n"))

    # The comma follows the last value at once, and the member follows that value's comments.
    after_code, after_comments = len(code[:closer].rstrip()), len(text[:closer].rstrip())
    last = code[after_code - 1]
    before = text[:after_code] + ("" if last in "{[," else ",") + text[after_code:after_comments]
    gap = text[after_comments:closer]
    trailing_comma = "," if last == "," else ""
    return before + lines + trailing_comma + (gap if "\n" in gap else line_break + margin) + text[closer:]
