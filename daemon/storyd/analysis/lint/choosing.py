"""Picks the token that could stand in place of a literal colour or length."""

import re
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from attrs import frozen

from storyd.analysis.js.module import SCRIPT_EXTENSIONS
from storyd.analysis.search.words import words
from storyd.analysis.tokens.catalog import TokenCatalog
from storyd.analysis.tokens.colors import Rgba, rgba
from storyd.analysis.tokens.finding import NearToken, nearest_tokens, standing
from storyd.analysis.tokens.model import BASE, Token, TokenType
from storyd.analysis.tokens.quantities import measure, quantity


class Purpose(Enum):
    """What a value is for. A token that is named for one purpose is not offered for another."""

    TEXT = auto()
    BACKGROUND = auto()
    BORDER = auto()
    ANY_COLOR = auto()
    SPACING = auto()
    RADIUS = auto()
    FONT_SIZE = auto()


LENGTH_PURPOSES = {
    Purpose.SPACING: TokenType.SPACING,
    Purpose.RADIUS: TokenType.RADIUS,
    Purpose.FONT_SIZE: TokenType.FONT_SIZE,
}
# The first of these that a name has decides, since `surface-text` is a colour for text.
_COLOR_WORDS = {
    Purpose.TEXT: frozenset({"text", "foreground", "fg", "content", "ink", "on", "contrast", "link", "placeholder"}),
    Purpose.BORDER: frozenset({"border", "line", "outline", "ring", "stroke", "divider", "separator"}),
    Purpose.BACKGROUND: frozenset({"background", "bg", "surface", "canvas", "paper", "body", "fill", "overlay"}),
}
# A token that is named for one component, or for one state, is a poor choice anywhere else.
_NARROW = re.compile(
    r"\b(?:btn|button|input|field|form|table|modal|dialog|popover|tooltip|nav|navbar|sidebar|header|footer|menu|dropdown"
    r"|badge|alert|toast|tabs?|chart|code|kbd|avatar|checkbox|radio|switch|slider|progress|scrollbar|panel|label|icon"
    r"|pagination|breadcrumb|carousel|list|logo|shadow|hover|active|focus|pressed|disabled|selected|selection"
    r"|vertical|horizontal|x|y|mobile|tablet|desktop)\b"
)
# A name such as `jumbotron-color` is for one thing, unless that thing is one of these.
_FOR_ONE_THING = re.compile(
    r"(?!(?:\w+ )?(?:primary|secondary|tertiary|brand|accent|main|base|text|font|body|page|link|border|background|bg"
    r"|muted|success|warning|danger|error|info|white|black) )(?!\w{1,3} \w+$).+ (?:colou?r|bg|background|border|text)"
)
_SCALE_STEP = re.compile(r"(?:\w+ )?(?:spac(?:e|ing|er)|size|gap|padding|radi(?:us|i)|rounded|font sizes?|text)\b.*")
_GENERAL_SIZE = re.compile(r"(?:\w+ )?sizes? \d+")
# In hundredths of OKLab. About 2 can just be noticed, and a palette has a colour within 5 of almost any other.
_NEAR_COLOR = 2.5
# Greys and tints lie close together, and a small step between them shows. Their channels differ by little.
_NEAR_GREY = 1.0
_WIDEST_SPREAD_OF_GREY = 24
_NEAR_PIXELS = 1.0
_SMALLEST_NEAR_PIXELS = 11.0
_HAIRLINE_PIXELS = 2.0
LOOKUP = re.compile(r"(?<![\w$])[A-Za-z_][\w$]*(?:\.[\w$]+)+")


class Language(Enum):
    """What a literal is written in, which limits the tokens that can take its place."""

    CLASS = auto()
    CSS = auto()
    SASS = auto()
    LESS = auto()
    SCRIPT = auto()


_LANGUAGES = {
    **dict.fromkeys(SCRIPT_EXTENSIONS, Language.SCRIPT),
    **dict.fromkeys((".scss", ".sass"), Language.SASS),
    ".less": Language.LESS,
}
# Besides a custom property, which all of them can read.
_OWN_FORMS = {
    Language.SASS: re.compile(r".*\$.+"),
    Language.LESS: re.compile(r"@.+"),
    Language.SCRIPT: re.compile(r"\w+[.\[][^$]+"),
}
_EXTREMES = {"white": Rgba(255, 255, 255), "black": Rgba(0, 0, 0)}


def language_of(path: str) -> Language:
    return _LANGUAGES.get(f".{path.rpartition('.')[2]}", Language.CSS)


class Wanted(NamedTuple):
    literal: str
    purpose: Purpose
    language: Language


@frozen
class TokenChoice:
    """`is_equal` if the values are the same. It `is_certain` if they are in every mode, and no token is as good."""

    token: Token
    is_equal: bool
    is_certain: bool


def variable_use(token: Token) -> str | None:
    return next((use for use in token.uses if "var(--" in use and "\\" not in use), None)


def spelling(token: Token, language: Language) -> str | None:
    own = _OWN_FORMS.get(language)
    return variable_use(token) or next((use for use in token.uses if own and own.fullmatch(use)), None)


def varies(token: Token) -> bool:
    return any(value != token.value for value in token.modes.values())


def _color_purpose(name: list[str]) -> Purpose | None:
    return next((purpose for purpose, known in _COLOR_WORDS.items() if not known.isdisjoint(name)), None)


def _serves(token: Token, purpose: Purpose) -> bool:
    name = words(token.name)
    spaced = " ".join(name)
    if token.value is None or token.deprecated is not None or _NARROW.search(spaced):
        return False
    if purpose not in LENGTH_PURPOSES:
        is_general = "color" in name[:-1] or token.classes or not _FOR_ONE_THING.fullmatch(spaced)
        return token.type is TokenType.COLOR and bool(is_general) and _color_purpose(name) in (None, purpose)
    if token.type is TokenType.DIMENSION:
        return purpose is Purpose.SPACING and _GENERAL_SIZE.fullmatch(spaced) is not None
    is_step = _SCALE_STEP.fullmatch(spaced.replace("border ", "")) is not None
    return token.type is LENGTH_PURPOSES[purpose] and is_step


def _can_be_written(token: Token, wanted: Wanted) -> bool:
    if wanted.language is Language.CLASS:
        return bool(token.classes)
    if spelling(token, wanted.language) is None:
        return False
    # Nobody chose Tailwind's default scale for the project's style sheets, and in version 3 they cannot even reach it.
    if token.package == "tailwindcss":
        return wanted.purpose not in LENGTH_PURPOSES and variable_use(token) is not None
    # A library's Sass variables are there to configure that library.
    return token.package is None or not token.name.startswith(("$", "@"))


class TokenChooser:
    """It remembers its answers, since a project repeats a few literals very often."""

    def __init__(self, catalog: TokenCatalog) -> None:
        self.catalog = catalog
        self._serving: dict[Purpose, list[Token]] = {}
        self._chosen: dict[Wanted, TokenChoice | None] = {}

    @cached_property
    def files(self) -> frozenset[str]:
        """The files that define tokens."""
        return frozenset(token.path for token in self.catalog.tokens)

    @cached_property
    def deprecated_lookups(self) -> dict[str, Token]:
        """The deprecated tokens of theme objects, by the way that a script writes each."""
        tokens = (token for token in self.catalog.tokens if token.deprecated is not None)
        return {use: token for token in tokens for use in token.uses if LOOKUP.fullmatch(use)}

    def choose(self, wanted: Wanted) -> TokenChoice | None:
        if wanted not in self._chosen:
            self._chosen[wanted] = self._choose(wanted)
        return self._chosen[wanted]

    def _candidates(self, wanted: Wanted) -> list[Token]:
        if wanted.purpose not in self._serving:
            self._serving[wanted.purpose] = [token for token in self.catalog.tokens if _serves(token, wanted.purpose)]
        tokens = [token for token in self._serving[wanted.purpose] if _can_be_written(token, wanted)]
        return tokens if wanted.purpose in LENGTH_PURPOSES else _meant_by(wanted, tokens)

    def _choose(self, wanted: Wanted) -> TokenChoice | None:
        is_length = wanted.purpose in LENGTH_PURPOSES
        is_close = _is_close_length if is_length else _is_close_color
        found = nearest_tokens(self._candidates(wanted), wanted.literal)
        close = [near for near in found if near.mode == BASE and is_close(near, wanted.literal)]
        if equal := [near.token for near in close if _is_equal(near.token, wanted.literal, is_length=is_length)]:
            # A custom property needs no import, as a Sass variable may.
            equal = [token for token in equal if variable_use(token)] or equal
            return TokenChoice(equal[0], is_equal=True, is_certain=_is_certain(equal, wanted))
        return TokenChoice(min(close, key=_is_unlikely).token, is_equal=False, is_certain=False) if close else None


def _is_unlikely(near: NearToken) -> bool:
    """A token that changes with the mode has a meaning, of which a value that is only near is no sign."""
    return varies(near.token) and not near.is_same


def _meant_by(wanted: Wanted, tokens: list[Token]) -> list[Token]:
    """Many tokens happen to be white or black. Only one so named is meant, or the project's own for this purpose."""
    name = next((name for name, color in _EXTREMES.items() if rgba(wanted.literal) == color), None)
    if name is None:
        return tokens
    own = (token for token in tokens if token.package is None and not token.is_derived)
    purposed = [token for token in own if _color_purpose(words(token.name)) is wanted.purpose]
    return [*purposed, *(token for token in tokens if name in words(token.name))]


def _is_certain(equal: list[Token], wanted: Wanted) -> bool:
    best, *others = equal
    # Two tokens with a purpose leave a choice to make. Two steps of a palette that are one colour do not.
    is_alone = all(other.is_palette or standing(other) < standing(best) for other in others)
    # A rem follows the reader's font size, and a pixel does not.
    has_same_unit = wanted.purpose not in LENGTH_PURPOSES or quantity(best.value or "") == quantity(wanted.literal)
    return is_alone and has_same_unit and not varies(best)


def _is_equal(token: Token, literal: str, *, is_length: bool) -> bool:
    return measure(token.value or "") == measure(literal) if is_length else rgba(token.value or "") == rgba(literal)


def _is_close_length(near: NearToken, literal: str) -> bool:
    own, wanted = measure(near.token.value or ""), measure(literal)
    if own is None or wanted is None or wanted.amount <= _HAIRLINE_PIXELS:
        return False
    # A fraction of a pixel was worked out on purpose.
    may_be_near = wanted.amount >= _SMALLEST_NEAR_PIXELS and wanted.amount.is_integer()
    return near.is_same or (may_be_near and abs(own.amount - wanted.amount) <= _NEAR_PIXELS)


def _is_close_color(near: NearToken, literal: str) -> bool:
    """A see-through colour is mostly a shadow or a veil, for which only the very same token will do."""
    color = rgba(literal) if near.distance <= _NEAR_COLOR else None
    if color is None or color.alpha == 0:
        return False
    channels = color.red, color.green, color.blue
    if max(channels) - min(channels) <= _WIDEST_SPREAD_OF_GREY and near.distance > _NEAR_GREY:
        return False
    return color.alpha == 1 or color == rgba(near.token.value or "")
