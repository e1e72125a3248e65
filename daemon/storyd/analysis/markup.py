"""Tags and `{expressions}` as MDX and the templates of frameworks write them."""

import re
from collections.abc import Iterator

from attrs import frozen

VOID_ELEMENTS = frozenset(
    {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
)

_TAG_OR_COMMENT = re.compile(r"<!--[\s\S]*?(?:-->|\Z)|<")
_TAG_OPEN = re.compile(r"<(/?)([A-Za-z_$][\w$.:-]*|(?=>))")
_ATTRIBUTE = re.compile(r"""([^\s=/>{"'<]+)(\s*=\s*)?""")
_UNQUOTED = re.compile(r"(?:[^\s>/]|/(?!>))*")
_LONGEST_GAP = 200
_SPACE = re.compile(r"\s*")
_IN_CODE = re.compile(r"""\\.|[{}`]|"(?:[^"\\\n]|\\.)*+"|(?<!\w)'(?:[^'\\\n]|\\.)*+'|(?<![:\\])//[^\n]*|/\*""")
_IN_TEMPLATE = re.compile(r"\\[\s\S]|`|\$\{")


@frozen
class Attribute:
    """`value` is None for a bare attribute. It has no quotes or braces around it."""

    value: str | None
    is_expression: bool
    start: int
    end: int


@frozen
class Tag:
    name: str
    attributes: dict[str, Attribute]
    is_closing: bool
    is_self_closing: bool
    start: int
    end: int


def expression_end(text: str, start: int) -> int | None:
    """The offset after the brace that closes the one at `start`."""
    nesting = ["{"]
    offset, last_comment_end = start + 1, None
    while match := (_IN_TEMPLATE if nesting[-1] == "`" else _IN_CODE).search(text, offset):
        token, offset = match[0], match.end()
        if token == "}" or token == nesting[-1] == "`":
            nesting.pop()
            if not nesting:
                return offset
        elif token == "/*" and last_comment_end != -1:
            # Once no comment ends any more, looking again would only take time.
            last_comment_end = text.find("*/", offset)
            offset = last_comment_end + 2 if last_comment_end >= 0 else offset
        elif token in ("{", "${", "`"):
            nesting.append(token[-1])
    return None


def read_tag(text: str, start: int, *, is_svelte: bool = False) -> Tag | None:
    """The tag that opens at `start`, or None if none does or it is malformed."""
    opening = _TAG_OPEN.match(text, start)
    if opening is None:
        return None
    attributes: dict[str, Attribute] = {}
    offset = opening.end()
    while (offset := skip_space(text, offset)) < len(text):
        if text.startswith((">", "/>"), offset):
            is_self_closing = text[offset] == "/"
            end = text.index(">", offset) + 1
            return Tag(opening[2], attributes, bool(opening[1]), is_self_closing, start, end)
        name = _ATTRIBUTE.match(text, offset)
        if name is not None and not name[2]:
            attribute: Attribute | None = Attribute(None, False, offset, name.end())
        elif name is not None or text[offset] == "{":
            attribute = _read_value(text, offset, name.end() if name else offset, is_svelte)
        else:
            return None
        if attribute is None:
            return None
        # Svelte's `{name}` is short for `name={name}`.
        attributes[name[1] if name else (attribute.value or "").strip()] = attribute
        offset = attribute.end
    return None


def tags_of(text: str, offset: int = 0) -> Iterator[Tag]:
    """Every tag of some HTML, outside its comments."""
    while match := _TAG_OR_COMMENT.search(text, offset):
        tag = read_tag(text, match.start()) if match[0] == "<" else None
        offset = tag.end if tag else match.end()
        if tag is not None:
            yield tag


def comments_before(text: str, offset: int) -> list[str]:
    """What the HTML comments directly before an offset say."""
    found: list[str] = []
    while (end := text.rfind("-->", max(offset - _LONGEST_GAP, 0), offset)) >= 0 and not text[end + 3 : offset].strip():
        offset = text.rfind("<!--", 0, end)
        if offset < 0:
            break
        found.insert(0, text[offset + len("<!--") : end].strip())
    return found


def skip_space(text: str, offset: int) -> int:
    match = _SPACE.match(text, offset)
    return match.end() if match else offset


def _closing_quote(text: str, offset: int, is_svelte: bool) -> int:
    """In Svelte, a quote inside braces does not end the value."""
    quote = text[offset]
    offset += 1
    while (close := text.find(quote, offset)) >= 0 and is_svelte and (brace := text.find("{", offset, close)) >= 0:
        offset = expression_end(text, brace) or brace + 1
    return close


def _read_value(text: str, start: int, offset: int, is_svelte: bool) -> Attribute | None:
    opener = text[offset : offset + 1]
    if opener == "{":
        end = expression_end(text, offset)
        return None if end is None else Attribute(text[offset + 1 : end - 1], True, start, end)
    if opener in ('"', "'"):
        close = _closing_quote(text, offset, is_svelte)
        return None if close < 0 else Attribute(text[offset + 1 : close], False, start, close + 1)
    bare = _UNQUOTED.match(text, offset)
    return None if bare is None else Attribute(bare[0], False, start, bare.end())
