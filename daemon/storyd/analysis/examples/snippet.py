"""The code of an example."""

import re

from attrs import frozen

from storyd.analysis.js.module import Import

# The name of an import that is there only for what the module does on load.
SIDE_EFFECT = ""
# Stands for a newline inside a template literal, which indenting must not touch.
KEPT_NEWLINE = "\0"


@frozen
class Snippet:
    """`note` says how the code differs from the story, or why it is the story's own source.

    `imports` are as the story file would write them. `opening` comes before them, in a format that has them in a block.
    """

    code: str
    imports: dict[str, Import]
    note: str | None = None
    is_source: bool = False
    opening: str = ""


class Irreducible(Exception):
    """A story cannot be written as plain code. The message completes "since ..."."""


def indent(code: str, by: str = "  ") -> str:
    """Indents every line but the first."""
    return re.sub(r"\n(?=[^\n])", "\n" + by, code)


def finish(blocks: list[str]) -> str:
    """Joins blocks of code that will be indented no further."""
    return "\n\n".join(blocks).replace(KEPT_NEWLINE, "\n")
