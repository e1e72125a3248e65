"""One-line summaries, cut as Storybook cuts them."""

import re

SUMMARY_LENGTH = 90
# Only the start of a page can reach its summary, and the patterns below are not linear.
_MOST_READ = 30_000
_OPENING = 1500
_IMPORT = re.compile(r"""^\s*import\s+(?:[\s\S]*?from\s+)?['"][^'"]+['"];?\s*$""", re.M)
_INNERMOST_BRACES = re.compile(r"\{[^{}]*\}")
_SELF_CLOSING_TAG = re.compile(r"<[^>]+/>")
_ELEMENT = re.compile(r"<(\w+)[^>]*>([\s\S]*?)</\1>")
_TAG = re.compile(r"<[^>]+>")
_MOST_READ_FOR_GIST = 1000
# Each pattern, and what is kept of it. Code spans come first, so that `<button>` is not taken for a tag.
_MARKUP = (
    (re.compile(r"^ *(```|~~~).*?(^ *\1|\Z)", re.M | re.S), ""),
    (re.compile(r"`<(\w[\w.-]*) ?/?>`"), r"\1"),
    (re.compile(r"\{@link\w* +(?:[^\s|}]+[\s|]+)?([^}]*)\}"), r"\1"),
    (re.compile(r"!\[[^\[\]]*\]\([^()]*\)|</?[A-Za-z][^<>]*>"), ""),
    (re.compile(r"\[([^\[\]]*)\]\([^()]*\)"), r"\1"),
    (re.compile(r"(?<!\w)(\*{1,3}|_{1,3})(\w(?:[^*_\n]*\S)?)\1(?!\w)"), r"\2"),
    (re.compile(r"(?:^|(?<=\s))#{1,6} |^ *[>*-] |`", re.M), ""),
)


def clip(text: str) -> str:
    units = text[: SUMMARY_LENGTH + 1].encode("utf-16-le", "replace")
    return (
        text if len(units) <= 2 * SUMMARY_LENGTH else units[: 2 * SUMMARY_LENGTH].decode("utf-16-le", "ignore") + "..."
    )


def one_line(text: str) -> str:
    return " ".join(text.split())


def plain_text(markdown: str) -> str:
    """Gives the opening of a description on one line, without code blocks, link targets, tags or emphasis."""
    text = markdown[:_MOST_READ_FOR_GIST]
    for pattern, kept in _MARKUP:
        text = pattern.sub(kept, text)
    return one_line(text)


def prose_of(mdx: str) -> str:
    """A page's words, without imports, expressions or tags."""
    text = _until_stable(_INNERMOST_BRACES, "", _IMPORT.sub("", mdx[:_MOST_READ]))
    text = _until_stable(_ELEMENT, r"\2", _SELF_CLOSING_TAG.sub("", text))
    return one_line(_TAG.sub("", text))


def opening_words(mdx: str) -> str:
    """As `clip(prose_of(mdx))`, but from the first paragraphs alone if those are enough."""
    opening = prose_of(mdx[: max(mdx.find("\n\n#", _OPENING), 0)])
    return clip(opening if len(opening) > 4 * SUMMARY_LENGTH else prose_of(mdx))


def _until_stable(pattern: re.Pattern[str], replacement: str, text: str) -> str:
    count = 1
    while count:
        text, count = pattern.subn(replacement, text)
    return text
