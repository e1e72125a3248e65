"""What the rules leave alone: generated files, pictures, and lines that a comment excuses."""

import re
from collections.abc import Iterator

from storyd.analysis.diagnostics import Lines
from storyd.analysis.search.words import words
from storyd.analysis.usage.model import Attribute, Element, Extent, FileUses

_HEADER_LENGTH = 600
_GENERATED_HEADER = re.compile(
    r"(?:^|\n)\s*(?://|/?\*|<!--).*"
    r"(?:@generated|do not (?:edit|modify)|auto-?generated|generated (?:by|from|with|file))",
    re.I,
)
_NOT_WRITTEN_HERE = re.compile(
    r"(?:^|/)(?:_*generated_*|vendors?|third[-_]party|dist|storybook-static|coverage|public)/|\.(?:gen|generated|min|d)\.\w+$"
)
_TEST = re.compile(r"(?:^|/)(?:tests?|e2e|cypress|fixtures?|test-utils|__\w+__)/|\.(?:test|spec|cy|figma)\.[^/]+$")
_PICTURE = re.compile(r"\b(?:logos?|logotype|wordmark|illustrations?|artwork|flags|emojis?|svgs?)\b")
_PICTURE_FOLDER = re.compile(r"(?:^|/)(?:[\w-]*icons|assets/(?!css|s[ac]ss|styles?)\w+|emails?)/", re.I)
# Samples for a library's users, themes that give the tokens their values, and what is on its way out.
_APART_FOLDER = re.compile(r"(?:^|/)(?:examples?|playgrounds?|sandbox|_*deprecated_*)/|(?:^|/)themes?(?:/[^/]+){1,2}$")
_RESET = re.compile(r"(?:^|/)_?(?:normalize|reset|preflight)\.\w+$")
# These draw with no browser, or with no style sheet, so that neither a variable nor a component would work.
_OTHER_MEDIUM = re.compile(r"""from\s*["'](?:react-native|@react-pdf/|@?react-email|next/og|@vercel/og|satori)""")
_COMMENT = re.compile(r"(?://|/\*|<!--)\s*storyd-ignore\b((?:[ ,]+[a-z]+-[a-z]+)*)")
_TYPE_ERROR_COMMENT = re.compile(r"@ts-(?:expect-error|ignore)\b")
_DEPRECATED_MEMBER = re.compile(r"@deprecated(?:[^*]|\*(?!/))*+\*/\s*(\w+)\??:")
_OPENERS = " \t{"
_LONGEST_WRITTEN_LINE = 5000


def is_skipped_path(shown_path: str) -> bool:
    return bool(_NOT_WRITTEN_HERE.search(shown_path) or _TEST.search(shown_path))


def is_generated(text: str) -> bool:
    is_minified = len(text) > _LONGEST_WRITTEN_LINE * (text.count("\n") + 1)
    return is_minified or _GENERATED_HEADER.search(text, 0, _HEADER_LENGTH) is not None


def _is_picture(name: str) -> bool:
    return _PICTURE.search(" ".join(words(name))) is not None


def is_unthemed(shown_path: str, text: str) -> bool:
    """Tells whether a file is right to have its own colours, lengths and elements."""
    is_apart = _PICTURE_FOLDER.search(shown_path) or _RESET.search(shown_path) or _OTHER_MEDIUM.search(text)
    return bool(is_apart or _APART_FOLDER.search(shown_path)) or _is_picture(shown_path)


def is_known_type_error(text: str, element: Element) -> bool:
    """Tells whether a comment in or just above a tag has the compiler let it pass."""
    line_above = text.rfind("\n", 0, max(text.rfind("\n", 0, element.whole.start), 0)) + 1
    end = max(((item.spread or item.extent).end for item in element.attributes), default=0)
    return _TYPE_ERROR_COMMENT.search(text, line_above, end) is not None


def passes_own_deprecated(text: str, attribute: Attribute) -> bool:
    """Tells whether `old={old}` hands on a prop that this file has deprecated itself."""
    is_passed = attribute.code.removeprefix("props.") == attribute.name
    return is_passed and attribute.name in _DEPRECATED_MEMBER.findall(text)


def pictures(uses: FileUses) -> Iterator[Extent]:
    for element in uses.elements:
        if element.name == "svg" or _is_picture(element.owner) or _is_picture(element.name):
            yield element.whole


def excused_lines(text: str, lines: Lines) -> dict[int, frozenset[str]]:
    """Gives the codes that a comment excuses on each line, which are none if it excuses all.

    A comment after code is about its own line, and one that stands alone is about the next.
    """
    found = {}
    for comment in _COMMENT.finditer(text) if "storyd-ignore" in text else ():
        position = lines.position(comment.start())
        stands_alone = not text[comment.start() - position.column : comment.start()].strip(_OPENERS)
        found[position.line + 1 if stands_alone else position.line] = frozenset(comment[1].replace(",", " ").split())
    return found
