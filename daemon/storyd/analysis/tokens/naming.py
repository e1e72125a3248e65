"""What the name and the value of a token say about it."""

import posixpath
import re

from storyd.analysis.search.words import words
from storyd.analysis.tokens.colors import channel_function, is_color
from storyd.analysis.tokens.css_text import split_outside_brackets
from storyd.analysis.tokens.model import BASE, DARK, LIGHT, TokenType
from storyd.analysis.tokens.quantities import measure

_HUE_NAMES = """red orange amber yellow lime green emerald teal cyan sky blue indigo violet purple fuchsia
    pink rose grape magenta slate gray grey zinc stone mauve olive taupe mist brown gold volcano geekblue deepblue
    lightblue limegreen"""
HUES = frozenset(_HUE_NAMES.split())

# The first pattern that is found in a name's words decides.
_TYPES_BY_NAME = [
    (re.compile(rf"\b(?:{pattern})s?\b"), kind)
    for pattern, kind in (
        ("line height|leading|lineheight", TokenType.LINE_HEIGHT),
        ("letter spacing|tracking", TokenType.LETTER_SPACING),
        ("weight", TokenType.FONT_WEIGHT),
        ("font size|text size|fontsize", TokenType.FONT_SIZE),
        ("radius|radii|rounded|corner", TokenType.RADIUS),
        ("z index|zindex|z indices|^z|layer", TokenType.Z_INDEX),
        ("opacity|opacities", TokenType.OPACITY),
        ("breakpoint|screen|viewport", TokenType.BREAKPOINT),
        ("shadow|elevation", TokenType.SHADOW),
        ("duration|delay", TokenType.DURATION),
        ("ease|easing|timing function", TokenType.EASING),
        ("space|spacing|spacer|gap|gutter|padding|margin|inset", TokenType.SPACING),
        ("border|stroke", TokenType.BORDER),
        ("family|families|typeface", TokenType.FONT_FAMILY),
        ("colou?r|palette|bg|background", TokenType.COLOR),
    )
]
_FONT_NAME = re.compile(r"\b(?:fonts?|typography)\b")
_GENERIC_FONT = re.compile(r"\b(?:serif|monospace|system-ui|cursive)\b")
_FONT_LIST = re.compile(r"""["']?[A-Z][\w\s,"'-]*""")
_EASING = re.compile(r"(?:cubic-bezier|steps)\(|ease(?:-in|-out|-in-out)?$")
_LENGTH_FUNCTION = re.compile(r"(?:calc|clamp|min|max)\(")
_FOR_NUMBERS_ONLY = (TokenType.COLOR, TokenType.SHADOW, TokenType.FONT_FAMILY, TokenType.EASING)
_FEWEST_SHADOW_PARTS = 3
_MODE_WORDS = re.compile(r"[-_.]?(?<![a-z])(?:dark|light|default)(?![a-z])")


def type_by_name(name: str) -> TokenType | None:
    spaced = " ".join(words(name))
    return next((kind for pattern, kind in _TYPES_BY_NAME if pattern.search(spaced)), None)


def token_type(name: str, value: str | None) -> TokenType:
    named = type_by_name(name)
    if value is None:
        return named or TokenType.OTHER
    if is_color(value) or channel_function(value) == "hsl" or (channel_function(value) and _is_rgb_name(name, named)):
        return TokenType.COLOR
    if "gradient(" in value:
        return TokenType.GRADIENT
    if _EASING.match(value):
        return TokenType.EASING
    amount = measure(value)
    if amount is not None or _LENGTH_FUNCTION.match(value):
        return _numeric_type(name, named, amount.unit if amount else "px")
    return _composite_type(name, named, value)


def _is_rgb_name(name: str, named: TokenType | None) -> bool:
    return named in (None, TokenType.COLOR) or "rgb" in name


def _numeric_type(name: str, named: TokenType | None, unit: str) -> TokenType:
    if unit == "ms":
        return TokenType.DURATION
    if named is not None and named not in _FOR_NUMBERS_ONLY:
        return named
    if unit and _FONT_NAME.search(" ".join(words(name))):
        return TokenType.FONT_SIZE
    return TokenType.DIMENSION if unit else TokenType.NUMBER


def _composite_type(name: str, named: TokenType | None, value: str) -> TokenType:
    is_named_font = named is None and not {"font", "fonts"}.isdisjoint(words(name)[-2:]) and _FONT_LIST.fullmatch(value)
    if _GENERIC_FONT.search(value) or is_named_font:
        has_size = re.search(r"\d(?:px|r?em)\b", value)
        return TokenType.TYPOGRAPHY if has_size else TokenType.FONT_FAMILY
    if named is not None and named is not TokenType.COLOR:
        return named
    parts = split_outside_brackets(value.replace(",", " "), " ")
    if len(parts) >= _FEWEST_SHADOW_PARTS and any(map(is_color, parts)):
        return TokenType.BORDER if "solid" in parts else TokenType.SHADOW
    return TokenType.OTHER


def is_palette_name(name: str) -> bool:
    """Whether a colour or a size is named for its hue or its step on a scale."""
    parts = words(name)
    return not HUES.isdisjoint(parts) or bool(parts and re.fullmatch(r"a?\d+a?|white|black", parts[-1]))


def mode_of_file(path: str) -> str:
    """The mode that a file is for, by a name such as `colors.dark.json` or `dark/colors.json`."""
    folder, name = posixpath.split(path)
    named = [*words(name), posixpath.basename(folder)]
    return next((mode for mode in (DARK, LIGHT) if mode in named), BASE)


def without_mode(path: str) -> str:
    """What the paths of one file's versions for each mode have in common."""
    return posixpath.normpath(_MODE_WORDS.sub("", path))
