"""How strings, lists and tags are written. A spec's text only ever appears as a string or as JSX text."""

import json
import re
from typing import NamedTuple

from storyd.analysis.examples.snippet import indent

_WIDTH = 80
_WIDTH_OF_VALUE = 72
_IDENTIFIER = re.compile(r"[A-Za-z_$][A-Za-z0-9_$]*")


class Child(NamedTuple):
    """The code of an element or of an expression in braces, or else a text as it is shown."""

    code: str
    is_text: bool = False


def string(text: str) -> str:
    return "'" + json.dumps(text, ensure_ascii=False)[1:-1].replace('\\"', '"').replace("'", "\\'") + "'"


def is_identifier(name: str) -> bool:
    return _IDENTIFIER.fullmatch(name) is not None


def pascal_case(name: str, fallback: str) -> str:
    joined = "".join(word[:1].upper() + word[1:] for word in re.findall(r"[A-Za-z0-9]+", name))
    return joined if joined[:1].isalpha() else fallback + joined


def _is_plain(text: str, special: str) -> bool:
    return text.isprintable() and not any(character in text for character in special)


def group(opening: str, items: list[str], closing: str) -> str:
    margin = " " if opening == "{" and items else ""
    one_line = f"{opening}{margin}{', '.join(items)}{margin}{closing}"
    if len(one_line) <= _WIDTH_OF_VALUE and "\n" not in one_line:
        return one_line
    return indent("\n".join([opening, *(f"{item}," for item in items)])) + f"\n{closing}"


def pair(key: str, code: str) -> str:
    if key == "__proto__":
        return f"[{string(key)}]: {code}"
    return f"{key if is_identifier(key) else string(key)}: {code}"


def in_parentheses(element: str) -> str:
    """Puts an element of several lines on lines of its own."""
    return f"(\n  {indent(element)}\n)" if "\n" in element else element


def is_attribute_name(name: str) -> bool:
    """JSX takes an identifier with hyphens in it, after a namespace if there is one."""
    words = name.replace("$", "_").split(":", 1)
    return all(not word.startswith("-") and word.replace("-", "_").isidentifier() for word in words)


def attribute(key: str, value: object, code: str) -> str:
    """`code` is that of `value`."""
    if not is_attribute_name(key):
        return spread_attribute(key, code)
    if value is True:
        return key
    if isinstance(value, str) and _is_plain(value, '"&\\'):
        return f'{key}="{value}"'
    is_long_element = code.startswith("<") and "\n" in code
    return f"{key}={{\n  {indent(code)}\n}}" if is_long_element else f"{key}={{{code}}}"


def spread_attribute(key: str, code: str) -> str:
    return f"{{...{{ {pair(key, code)} }}}}"


def _text(text: str, *, starts_line: bool, ends_line: bool) -> str:
    if (not text.strip() and (starts_line or ends_line or not text)) or not _is_plain(text, "<>{}&"):
        return f"{{{string(text)}}}"
    # JSX drops the spaces at the ends of a line.
    inner = text.lstrip() if starts_line else text
    before = text[: len(text) - len(inner)]
    after = inner[len(inner.rstrip()) :] if ends_line else ""
    spaces = [f"{{{string(run)}}}" if run else "" for run in (before, after)]
    return inner.removesuffix(after).join(spaces)


def _lines(children: list[Child]) -> list[str]:
    """Keeps a text on one line with what is beside it, since a line break there would change its spaces."""
    rows: list[list[Child]] = []
    for child in children:
        last = rows[-1][-1] if rows else None
        if last is not None and _share_line(last, child):
            rows[-1].append(child)
        else:
            rows.append([child])
    return [
        "".join(
            _text(child.code, starts_line=index == 0, ends_line=index == len(row) - 1) if child.is_text else child.code
            for index, child in enumerate(row)
        )
        for row in rows
    ]


def _share_line(first: Child, second: Child) -> bool:
    text, other = (first, second) if first.is_text else (second, first)
    is_spaced = (first.code[-1:] if first.is_text else second.code[:1]) == " "
    return text.is_text and "\n" not in other.code and (is_spaced or other.code[:1] != "<")


def tag(name: str, attributes: list[str], children: list[Child]) -> str:
    opening = " ".join([f"<{name}", *attributes])
    if attributes and (len(opening) > _WIDTH or "\n" in opening):
        opening = indent("\n".join([f"<{name}", *attributes])) + "\n"
    elif not children and name:
        opening += " "
    if not children:
        return f"{opening}/>" if name else "<></>"
    lines = _lines(children)
    one_line = f"{opening}>{lines[0]}</{name}>"
    if len(lines) == 1 and lines[0][0] != "<" and len(one_line) <= _WIDTH and "\n" not in one_line:
        return one_line
    return indent("\n".join(["", *lines])).join([f"{opening}>", f"\n</{name}>"])
