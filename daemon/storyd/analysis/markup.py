"""Tags and `{expressions}` as MDX and Svelte write them."""

import re

from attrs import frozen

_TAG_OPEN = re.compile(r"<(/?)([A-Za-z_$][\w$.:-]*|(?=>))")
_ATTRIBUTE = re.compile(r"""([^\s=/>{"'<]+)(\s*=\s*)?""")
_UNQUOTED = re.compile(r"(?:[^\s>/]|/(?!>))*")
_SPACE = re.compile(r"\s*")
_IN_CODE = re.compile(r"""[{}`]|"(?:[^"\\\n]|\\.)*+"|(?<!\w)'(?:[^'\\\n]|\\.)*+'|(?<![:\\])//[^\n]*|/\*[\s\S]*?\*/""")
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
    offset = start + 1
    while match := (_IN_TEMPLATE if nesting[-1] == "`" else _IN_CODE).search(text, offset):
        token, offset = match[0], match.end()
        if token == "}" or token == nesting[-1] == "`":
            nesting.pop()
            if not nesting:
                return offset
        elif token in ("{", "${", "`"):
            nesting.append(token[-1])
    return None


def read_tag(text: str, start: int) -> Tag | None:
    """The tag that opens at `start`, or None if none does or it is malformed."""
    opening = _TAG_OPEN.match(text, start)
    if opening is None:
        return None
    attributes: dict[str, Attribute] = {}
    offset = opening.end()
    while (offset := skip_space(text, offset)) < len(text):
        if text.startswith((">", "/>"), offset):
            is_self_closing = text[offset] == "/"
            return Tag(opening[2], attributes, bool(opening[1]), is_self_closing, start, offset + 1 + is_self_closing)
        name = _ATTRIBUTE.match(text, offset)
        if name is not None and not name[2]:
            attribute: Attribute | None = Attribute(None, False, offset, name.end())
        elif name is not None or text[offset] == "{":
            attribute = _read_value(text, offset, name.end() if name else offset)
        else:
            return None
        if attribute is None:
            return None
        # Svelte's `{name}` is short for `name={name}`.
        attributes[name[1] if name else (attribute.value or "").strip()] = attribute
        offset = attribute.end
    return None


def skip_space(text: str, offset: int) -> int:
    match = _SPACE.match(text, offset)
    return match.end() if match else offset


def _read_value(text: str, start: int, offset: int) -> Attribute | None:
    opener = text[offset : offset + 1]
    if opener == "{":
        end = expression_end(text, offset)
        return None if end is None else Attribute(text[offset + 1 : end - 1], True, start, end)
    if opener in ('"', "'"):
        close = text.find(opener, offset + 1)
        return None if close < 0 else Attribute(text[offset + 1 : close], False, start, close + 1)
    bare = _UNQUOTED.match(text, offset)
    return None if bare is None else Attribute(bare[0], False, start, bare.end())
