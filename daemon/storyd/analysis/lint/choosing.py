"""Picks the token that could stand in place of a literal colour or length."""

import re
from collections import Counter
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
from storyd.analysis.tokens.tailwind import SPACING_UNIT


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
    r"|vertical|horizontal|x|y|mobile|tablet|desktop|h ?[1-6]|heading|title)\b"
)
# A name such as `jumbotron-color` is for one thing, unless that thing is one of these.
_FOR_ONE_THING = re.compile(
    r"(?!(?:\w+ )?(?:primary|secondary|tertiary|brand|accent|main|base|text|font|body|page|link|border|background|bg"
    r"|muted|success|warning|danger|error|info|white|black) )(?!\w{1,3} \w+$).+ (?:colou?r|bg|background|border|text)"
)
_SCALE_STEP = re.compile(
    r"(?:(\w+) )??(?:spac(?:e|ing|er)|size|gap|padding|margin|radi(?:us|i)|rounded|font sizes?|text)\b.*"
)
_SPACING_PROPERTIES = frozenset({"padding", "margin", "gap"})
# The page's own background, text or border. White is also the text on many a colour, which tells nothing.
_PLAINEST = re.compile(
    r"(?:\w{1,3} )?(?:(?:colou?rs?|palette|body|page) )?(?:background|bg|surface|canvas|text|foreground|fg|border)"
    r"(?: (?:colou?r|default|base|primary|screen|page|body))?"
)
# A first word that is this short, or that this share of the tokens has, only says whose they are.
_LONGEST_SHORT_PREFIX = 3
_LEAST_SHARE_OF_PREFIX = 0.15
_GENERAL_SIZE = re.compile(r"(?:\w+ )?sizes? \d+")
# In hundredths of OKLab. About 2 can just be noticed, and a palette has a colour within 5 of almost any other.
_NEAR_COLOR = 2.5
# Greys and tints lie close together, and a small step between them shows. Their channels differ by little.
_NEAR_GREY = 0.6
_WIDEST_SPREAD_OF_GREY = 24
_NEAR_MEANINGFUL = 1.0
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
    """`property` is the first word of the CSS property, if there is one."""

    literal: str
    purpose: Purpose
    language: Language
    property: str = ""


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


def _serves(token: Token, purpose: Purpose, prefixes: frozenset[str]) -> bool:
    name = words(token.name)
    spaced = " ".join(name)
    if token.value is None or token.deprecated is not None or _NARROW.search(spaced):
        return False
    if purpose not in LENGTH_PURPOSES:
        is_general = "color" in name[:-1] or token.classes or not _FOR_ONE_THING.fullmatch(spaced)
        return token.type is TokenType.COLOR and bool(is_general) and _color_purpose(name) in (None, purpose)
    if token.type is TokenType.DIMENSION:
        return purpose is Purpose.SPACING and _GENERAL_SIZE.fullmatch(spaced) is not None
    step = _SCALE_STEP.fullmatch(spaced.replace("border ", ""))
    if step is None or token.type is not LENGTH_PURPOSES[purpose]:
        return False
    return step[1] is None or len(step[1]) <= _LONGEST_SHORT_PREFIX or step[1] in prefixes


def _can_be_written(token: Token, wanted: Wanted) -> bool:
    if wanted.language is Language.CLASS:
        return bool(token.classes)
    if spelling(token, wanted.language) is None or token.name == SPACING_UNIT:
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

    @cached_property
    def _prefixes(self) -> frozenset[str]:
        tokens = self.catalog.tokens
        sizes = Counter(token.package for token in tokens)
        counts = Counter((token.package, word) for token in tokens for word in words(token.name)[:1])
        common = (word for (package, word), count in counts.items() if count >= sizes[package] * _LEAST_SHARE_OF_PREFIX)
        return frozenset({*common, "theme", "tokens", "vars", "base", "global", "layout"})

    def choose(self, wanted: Wanted) -> TokenChoice | None:
        if wanted not in self._chosen:
            self._chosen[wanted] = self._choose(wanted)
        return self._chosen[wanted]

    def _candidates(self, wanted: Wanted) -> list[Token]:
        if wanted.purpose not in self._serving:
            serving = (token for token in self.catalog.tokens if _serves(token, wanted.purpose, self._prefixes))
            self._serving[wanted.purpose] = list(serving)
        tokens = [token for token in self._serving[wanted.purpose] if _can_be_written(token, wanted)]
        if wanted.purpose is Purpose.SPACING and wanted.property:
            others = _SPACING_PROPERTIES - {wanted.property}
            return [token for token in tokens if others.isdisjoint(words(token.name))]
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
        # A size of text, or a length between two steps, was chosen with an eye on the scale.
        is_between = is_length and len({measure(near.token.value or "") for near in close}) > 1
        if not close or is_between or wanted.purpose is Purpose.FONT_SIZE:
            return None
        best = min(close, key=_is_unlikely)
        if _is_unlikely(best) and not is_length and best.distance > _NEAR_MEANINGFUL:
            return None
        return TokenChoice(best.token, is_equal=False, is_certain=False)


def _is_unlikely(near: NearToken) -> bool:
    """A token that changes with the mode has a meaning, of which a value that is only near is no sign."""
    return varies(near.token) and not near.is_same


def is_commonplace(literal: str) -> bool:
    """Tells white, black and their veils, which may be equal to a token by chance."""
    color = rgba(literal)
    return color is not None and color._replace(alpha=1.0) in _EXTREMES.values()


def _meant_by(wanted: Wanted, tokens: list[Token]) -> list[Token]:
    """Many tokens happen to be white or black. Only one so named is meant, or the project's plainest one."""
    color = rgba(wanted.literal)
    name = next((name for name, extreme in _EXTREMES.items() if color == extreme), None)
    if name is None:
        # A tint that is nearly white is there to differ from white.
        return [token for token in tokens if rgba(token.value or "") not in _EXTREMES.values()]
    named = [token for token in tokens if name in words(token.name)]
    if wanted.language is Language.CLASS:
        return named
    own = [token for token in tokens if token.package is None and not token.is_derived]
    plainest = (token for token in own if _PLAINEST.fullmatch(" ".join(words(token.name))))
    # Nothing is gained by another spelling of white, unless the project has made it one of its own variables.
    is_variable = wanted.language is not Language.SCRIPT and wanted.literal.lower() != name
    return [*plainest, *(token for token in named if is_variable and token.package is None and not token.is_derived)]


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
