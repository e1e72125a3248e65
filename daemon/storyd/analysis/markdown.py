"""Puts users' text into Markdown so that it cannot change the meaning of what follows it."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_SHORTEST_FENCE = 3
_BACKTICKS = re.compile(r"`+")
_LINE_BREAK = re.compile(r"\r\n?|\n")
# What Markdown reads as markup within a line, and what opens a block at the start of one.
_MARKUP = re.compile(r"[`*\[<\\~|]|\b_|&[#\w]+;|#\s*$|^\s|^[-+#>=]|^\d+[.)]")


def fenced(code: str, language: str = "") -> str:
    """Gives a code block whose fence is longer than any that a line of `code` could close it with."""
    lines = [line.lstrip() for line in _LINE_BREAK.split(code)] if "```" in code else []
    longest = max((len(line) - len(line.lstrip("`")) for line in lines), default=0)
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


def closed_fences(markdown: str) -> str:
    """Gives users' own Markdown with a closing fence added, if it leaves a code block open."""
    if "```" not in markdown and "~~~" not in markdown:
        return markdown
    last = _block_parser().parse(f"{markdown}\n\n# What follows")[-1]
    if last.type != "fence":
        return markdown
    return f"{markdown}\n{last.markup}"


@cache
def _block_parser() -> "MarkdownIt":
    # Most texts have no fence, so most daemons never pay for this import.
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").disable(["inline", "text_join"])
