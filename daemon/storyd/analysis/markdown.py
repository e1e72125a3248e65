"""Puts users' text into Markdown so that it cannot change the meaning of what follows it."""

import re

_SHORTEST_FENCE = 3
_BACKTICKS = re.compile(r"`+")
_LINE_BREAK = re.compile(r"\r\n?|\n")
# CommonMark lets a fence be indented by up to three spaces. A backtick fence's info string holds no backtick.
_FENCE_LINE = re.compile(r" {0,3}(?P<fence>`{3,}(?=[^`]*$)|~{3,})(?P<info>.*)")
_LIST_ITEM = re.compile(r" {0,3}(?:[-+*]|\d{1,9}[.)]) {1,4}(?=\S)")


def fenced(code: str, language: str = "") -> str:
    """Gives a code block whose fence is longer than any that a line of `code` could close it with."""
    lines = (line.lstrip() for line in _LINE_BREAK.split(code))
    longest = max(len(line) - len(line.lstrip("`")) for line in lines)
    fence = "`" * max(_SHORTEST_FENCE, longest + 1)
    return f"{fence}{language}\n{code}\n{fence}"


def inline_code(text: str) -> str:
    """Gives a code span on one line, whatever backticks `text` holds."""
    text = _LINE_BREAK.sub(" ", text)
    longest = max(map(len, _BACKTICKS.findall(text)), default=0)
    if longest == 0:
        return f"`{text}`"
    ticks = "`" * (longest + 1)
    return f"{ticks} {text} {ticks}"


def closed_fences(markdown: str) -> str:
    """Gives users' own Markdown with a closing fence added, if it leaves a code block open."""
    opened = ""
    item_indent = 0
    for line in _LINE_BREAK.split(markdown):
        if line[:item_indent].strip():
            # The list item has ended, and with it any code block inside it.
            opened, item_indent = "", 0
        if not opened and (item := _LIST_ITEM.match(line, item_indent)):
            item_indent = item.end()
        found = _FENCE_LINE.match(line, item_indent)
        if found is None:
            continue
        if not opened:
            opened = found["fence"]
        elif found["fence"].startswith(opened) and not found["info"].strip():
            opened = ""
    if not opened:
        return markdown
    return f"{markdown}\n{' ' * item_indent}{opened}"
