"""The style declarations of a file, be they in a sheet, a template of CSS or an attribute."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from attrs import frozen

from storyd.analysis.tokens.css_text import closing_bracket
from storyd.analysis.tokens.sheets import pieces_of
from storyd.analysis.usage.model import ClassName, Extent, FileUses, Form, StyleValue
from storyd.analysis.usage.styling import HOLE, STYLE_ATTRIBUTES, masked

_DECLARATION = re.compile(rf"[\s{HOLE}]*([\w$@-]+)\s*:\s*(.+)", re.S)
_APPLY = "@apply"
_WORD = re.compile(r"\S+")
_COLOR_PROP = re.compile(r"c|bg|color|background|\w+Color")
_QUOTES = "\"'`"


class Writing(Enum):
    """How a value is written, which says what may take its place."""

    # CSS text, of which any part can become `var(--name)`.
    CSS = auto()
    # A bare number in the `style` of an HTML element, which can become a string.
    NUMBER = auto()
    # A value that other code may also read, or whose type is not known. It is never rewritten.
    SHARED = auto()


@frozen
class StyleDeclaration:
    """`value` is the text at the offset `start`. `context` has the selectors and at-rules around it."""

    property: str
    value: str
    start: int
    writing: Writing = Writing.CSS
    context: str = ""

    def extent(self, match: re.Match[str], group: int = 0) -> Extent:
        return Extent(self.start + match.start(group), self.start + match.end(group))


@frozen
class FileStyles:
    declarations: tuple[StyleDeclaration, ...]
    classes: tuple[ClassName, ...]


def file_styles(path: str, text: str, uses: FileUses) -> FileStyles:
    declarations, classes = [*_inline(text, uses), *_color_props(text, uses)], list(uses.classes)
    for sheet in uses.sheets:
        for found in _in_sheet(path, text[sheet.start : sheet.end], sheet.start):
            if isinstance(found, ClassName):
                classes.append(found)
            else:
                declarations.append(found)
    return FileStyles(tuple(declarations), tuple(classes))


def _substitutions(code: str) -> Iterator[Extent]:
    offset = 0
    while (start := code.find("${", offset)) >= 0:
        offset = (closing_bracket(code, start + len("$")) or len(code) - 1) + 1
        yield Extent(start, offset)


def _in_sheet(path: str, code: str, start: int) -> Iterator[StyleDeclaration | ClassName]:
    code = masked(code, 0, list(_substitutions(code)))
    if path.endswith(".sass"):
        code = re.sub(r"//[^\n]*", lambda comment: " " * len(comment[0]), code).replace("\n", ";")
    preludes: list[str] = []
    for piece in pieces_of(code, has_line_comments=not path.endswith(".css")):
        offset = start + piece.start
        if piece.end == "{":
            preludes.append(piece.text)
        elif piece.text.startswith(_APPLY):
            words = _WORD.finditer(piece.text, len(_APPLY))
            yield from (ClassName(word[0], Extent(offset + word.start(), offset + word.end())) for word in words)
        elif found := _DECLARATION.fullmatch(piece.text):
            yield StyleDeclaration(found[1].lower(), found[2], offset + found.start(2), context=" ".join(preludes))
        if piece.end == "}" and preludes:
            preludes.pop()


def _inline(text: str, uses: FileUses) -> Iterator[StyleDeclaration]:
    holders = [
        (attribute.extent, element.form)
        for element in (uses.elements if uses.styles else ())
        for attribute in element.attributes
        if attribute.name in STYLE_ATTRIBUTES and attribute.spread is None
    ]
    for style in uses.styles:
        form = next((form for extent, form in holders if extent.holds(style.extent.start)), None)
        if found := _declaration_of(text, style, form):
            yield found


def _declaration_of(text: str, style: StyleValue, form: Form | None) -> StyleDeclaration | None:
    """`form` is that of the element in whose attribute the value is written, if it is written in one."""
    start, end = style.extent
    written = text[start:end]
    if not isinstance(style.value, str):
        # In `sx`, a number counts steps of the theme.
        if style.attribute != "style" or written != str(style.value):
            return None
        return StyleDeclaration(style.property, written, start, Writing.NUMBER if form is Form.HTML else Writing.SHARED)
    if written != style.value:
        start, written = start + 1, written.strip(_QUOTES)
    writing = Writing.SHARED if form is None else Writing.CSS
    return StyleDeclaration(style.property, written, start, writing) if written == style.value else None


def _color_props(text: str, uses: FileUses) -> Iterator[StyleDeclaration]:
    """Takes a prop such as `color="#4f46e5"` for a declaration. A word there, such as `red`, is the theme's own."""
    attributes = (item for element in uses.elements if element.form is Form.TAG for item in element.attributes)
    for attribute in attributes:
        for constant in attribute.constants if _COLOR_PROP.fullmatch(attribute.name) else ():
            value, extent = constant.value, constant.extent
            if extent and isinstance(value, str) and not value.isalpha() and text.startswith(value, extent.start + 1):
                is_background = attribute.name.startswith(("bg", "background"))
                name = "background" if is_background else "accent-color"
                yield StyleDeclaration(name, value, extent.start + 1, Writing.SHARED)
