"""Puts titles, notes and comments into Markdown as text, whatever they hold."""

import re

from storyd.analysis.markdown import fenced, inline_code

# What Markdown reads as markup within a line, and what opens a block at the start of one.
_MARKUP = re.compile(r"[`*\[<\\~|]|\b_|&[#\w]+;|#\s*$|^\s|^[-+#>=]|^\d+[.)]")
_LINE_BREAK = re.compile(r"\r\n?|\n")


def as_text(text: object) -> str:
    """Gives one line: as it is where that is safe, and else as a code span."""
    line = _LINE_BREAK.sub(" ", str(text))
    return inline_code(line) if _MARKUP.search(line) else line


def list_item(label: str, text: object, indent: str = "") -> str:
    """Gives a list item of `label`, which is Markdown, and `text`. Text of several lines goes into a code block."""
    if not _LINE_BREAK.search(str(text)):
        return f"{indent}- {label}{as_text(text)}"
    block = [f"{indent}  {line}" for line in _LINE_BREAK.split(fenced(str(text)))]
    if not label:
        return "\n".join([f"{indent}- {block[0].lstrip()}", *block[1:]])
    return "\n".join([f"{indent}- {label.rstrip()}", *block])
