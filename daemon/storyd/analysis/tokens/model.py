"""A design token, and the definitions that it is made from."""

from enum import IntEnum, StrEnum

from attrs import Factory, frozen

from storyd.analysis.diagnostics import Diagnostic, Span

# The mode of a definition that holds unless another mode replaces it.
BASE = ""
LIGHT, DARK = "light", "dark"
# A token's default value is that of the first of these that it has.
DEFAULT_MODES = (BASE, LIGHT, "default")
# Stands between the conditions of a mode that has several, as in "dark + (min-width: 48em)".
MODE_JOINER = " + "


class TokenType(StrEnum):
    COLOR = "color"
    SPACING = "spacing"
    RADIUS = "radius"
    FONT_FAMILY = "fontFamily"
    FONT_SIZE = "fontSize"
    FONT_WEIGHT = "fontWeight"
    LINE_HEIGHT = "lineHeight"
    LETTER_SPACING = "letterSpacing"
    TYPOGRAPHY = "typography"
    SHADOW = "shadow"
    BORDER = "border"
    GRADIENT = "gradient"
    BREAKPOINT = "breakpoint"
    # A length whose name does not say what it is for.
    DIMENSION = "dimension"
    DURATION = "duration"
    EASING = "easing"
    Z_INDEX = "zIndex"
    OPACITY = "opacity"
    NUMBER = "number"
    OTHER = "other"


LENGTH_TYPES = frozenset(
    {
        *(TokenType.SPACING, TokenType.RADIUS, TokenType.FONT_SIZE, TokenType.LINE_HEIGHT),
        *(TokenType.LETTER_SPACING, TokenType.BORDER, TokenType.BREAKPOINT, TokenType.DIMENSION),
    }
)


class Strength(IntEnum):
    """Of two definitions of a token in one mode, the stronger holds, and then the later."""

    DEFAULT = 0
    LAYERED = 1
    PLAIN = 2
    SPECIFIC = 3
    IMPORTANT = 4


@frozen
class Definition:
    """One place that gives a token a value in one mode.

    `text` may refer to other tokens, as `var(--name)` or `{name}`. Unless `is_known`, it is code that was not run.
    `namespace` tells apart tokens of one name, such as the `$small` of two Sass modules.
    `alias` names the token that the value was copied from, where the reader has already resolved that.
    """

    name: str
    text: str
    path: str
    span: Span
    mode: str = BASE
    uses: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    is_known: bool = True
    type: TokenType | None = None
    description: str = ""
    deprecated: str | None = None
    namespace: str = ""
    alias: str | None = None
    strength: Strength = Strength.PLAIN
    # It may as well be a component's own variable, so it counts only if the name is a token anyway.
    only_overrides: bool = False
    # It is in a file that a build wrote, which may be out of date.
    is_built: bool = False
    is_derived: bool = False


@frozen
class Token:
    """`value` holds in the default mode, and `modes` has each mode that bears on the token.

    A value is None if it cannot be known without running code; `written` then shows that code.
    `aliases` are the tokens that the value passes through, nearest first. `uses` are the ways to write the token.
    `package` is the installed package that defines it, and `deprecated` is empty if no reason is given.
    """

    name: str
    type: TokenType
    value: str | None
    path: str
    span: Span
    modes: dict[str, str | None] = Factory(dict)
    uses: tuple[str, ...] = ()
    # Those of `uses` that are Tailwind classes.
    classes: tuple[str, ...] = ()
    written: str = ""
    aliases: tuple[str, ...] = ()
    description: str = ""
    deprecated: str | None = None
    package: str | None = None
    # Named for its hue or its step on a scale, as `blue-600` is, and not for its purpose.
    is_palette: bool = False
    # A library makes it from a setting of the theme, so the project has never written it.
    is_derived: bool = False


@frozen
class TokenReading:
    """What a reader found. `variables` has every custom property that is declared, a component's private ones too."""

    definitions: tuple[Definition, ...] = ()
    problems: tuple[Diagnostic, ...] = ()
    variables: frozenset[str] = frozenset()
    # The token files that a resolver file has put into modes, and that must not be read again on their own.
    files: tuple[str, ...] = ()
