"""Utility classes that code puts together as it runs. Tailwind styles one only if some other text spells it out."""

import re

_UTILITY = (
    r"(?:bg|text|border|ring|outline|shadow|fill|stroke|from|via|to|divide|accent|caret|decoration|font|leading"
    r"|tracking|rounded|opacity|[mp][trblxyse]?|gap|space|size|[wh]|(?:min|max)-[wh]|grid|col|row|order|basis|flex"
    r"|justify|items|self|inset|top|right|bottom|left|z|duration|delay|scale|rotate|translate|line-clamp|animate)-"
)
_WORD = re.compile(rf"(?<![\w-]){_UTILITY}[\w./-]*\w")
# The hole of a template or of Svelte's markup, or the end of a string that another is joined to.
_COMPUTED = re.compile(rf"""(?<![\w./-])({_UTILITY}[\w-]{{0,40}})(?:\$?\{{[^{{}}]{{1,200}}\}}([\w-]*)|['"]\s*\+)""")

# What a computed class starts with and ends with.
ClassPattern = tuple[str, str]


def spelt_classes(source: str) -> frozenset[str]:
    """Lists the words that look like utility classes, without their variants. Tailwind reads comments too."""
    return frozenset(_WORD.findall(source))


def computed_classes(source: str) -> frozenset[ClassPattern]:
    return frozenset(_COMPUTED.findall(source))


def may_be_computed(name: str, patterns: frozenset[ClassPattern]) -> bool:
    return any(name.startswith(start) and end in name.removeprefix(start) for start, end in patterns)
