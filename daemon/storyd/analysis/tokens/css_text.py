"""Takes apart the text of a CSS, Sass or Less value."""

import re
from collections.abc import Callable

_STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
_PUNCTUATION = re.compile(rf"{_STRING}|[()\[\]{{}},: ]")


def split_outside_brackets(text: str, separator: str = ",") -> list[str]:
    """Splits at a comma, a colon or a space. Empty parts are dropped."""
    parts, depth, start = [], 0, 0
    for match in _PUNCTUATION.finditer(text):
        if match[0] in ("(", "[", "{"):
            depth += 1
        elif match[0] in (")", "]", "}"):
            depth -= 1
        elif match[0] == separator and depth == 0:
            parts.append(text[start : match.start()])
            start = match.end()
    return [part.strip() for part in (*parts, text[start:]) if part.strip()]


def closing_bracket(text: str, opening: int) -> int | None:
    depth = 0
    for match in _PUNCTUATION.finditer(text, opening):
        if match[0] in ("(", "[", "{"):
            depth += 1
        elif match[0] in (")", "]", "}"):
            depth -= 1
            if depth == 0:
                return match.start()
    return None


def replace_calls(text: str, start: re.Pattern[str], replace: Callable[[str, str], str | None]) -> str | None:
    """Replaces each outermost call, whose `start` ends with the opening bracket. None if any replacement is None.

    `replace` gets the start and the text between the brackets.
    """
    pieces, offset = [], 0
    while match := start.search(text, offset):
        end = closing_bracket(text, match.end() - 1)
        replacement = None if end is None else replace(match[0], text[match.end() : end].strip())
        if end is None or replacement is None:
            return None
        pieces += [text[offset : match.start()], replacement]
        offset = end + 1
    return "".join([*pieces, text[offset:]])


def unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch(_STRING, text) else text


def number_text(number: float) -> str:
    return f"{number + 0.0:.6f}".rstrip("0").rstrip(".")
