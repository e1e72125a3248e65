"""The classes that Tailwind makes of a theme: version 4's `@theme` variables, and version 3's config."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from attrs import evolve

from storyd.analysis.tokens.css_text import split_outside_brackets
from storyd.analysis.tokens.model import Definition, TokenReading, TokenType
from storyd.analysis.tokens.trees import Keys, ThemeTree


class _Scale(NamedTuple):
    """`namespace` is its name in version 4, and `section` in version 3. `utilities` are the most usual ones."""

    namespace: str
    section: str
    type: TokenType | None
    utilities: tuple[str, ...]


# Of two namespaces that begin alike, the longer comes first.
_SCALES = (
    _Scale("color", "colors", TokenType.COLOR, ("bg", "text", "border")),
    _Scale("background-color", "backgroundColor", TokenType.COLOR, ("bg",)),
    _Scale("text-color", "textColor", TokenType.COLOR, ("text",)),
    _Scale("border-color", "borderColor", TokenType.COLOR, ("border",)),
    _Scale("spacing", "spacing", TokenType.SPACING, ("p", "m", "gap")),
    _Scale("radius", "borderRadius", TokenType.RADIUS, ("rounded",)),
    _Scale("font-weight", "fontWeight", TokenType.FONT_WEIGHT, ("font",)),
    _Scale("font", "fontFamily", TokenType.FONT_FAMILY, ("font",)),
    _Scale("text-shadow", "textShadow", TokenType.SHADOW, ("text-shadow",)),
    _Scale("text", "fontSize", TokenType.FONT_SIZE, ("text",)),
    _Scale("leading", "lineHeight", TokenType.LINE_HEIGHT, ("leading",)),
    _Scale("tracking", "letterSpacing", TokenType.LETTER_SPACING, ("tracking",)),
    _Scale("shadow", "boxShadow", TokenType.SHADOW, ("shadow",)),
    _Scale("inset-shadow", "insetShadow", TokenType.SHADOW, ("inset-shadow",)),
    _Scale("drop-shadow", "dropShadow", TokenType.SHADOW, ("drop-shadow",)),
    _Scale("breakpoint", "screens", TokenType.BREAKPOINT, ()),
    _Scale("container", "containers", TokenType.DIMENSION, ("max-w",)),
    _Scale("z-index", "zIndex", TokenType.Z_INDEX, ("z",)),
    _Scale("ease", "transitionTimingFunction", TokenType.EASING, ("ease",)),
    _Scale("animate", "animation", TokenType.OTHER, ("animate",)),
    _Scale("blur", "blur", TokenType.DIMENSION, ("blur",)),
    _Scale("aspect", "aspectRatio", TokenType.OTHER, ("aspect",)),
)
_RELATED_UTILITIES = (
    (
        re.compile(
            r"(?:bg|text|border(?:-[xytrblse])?|ring(?:-offset)?|outline|divide|fill|stroke|from|via|to|caret|accent"
            r"|decoration|shadow|placeholder)-([^/]+)(?:/.+)?"
        ),
        "bg",
    ),
    (
        re.compile(
            r"(?:[pm][xytrblse]?|gap(?:-[xy])?|space-[xy]|(?:m(?:in|ax)-)?[wh]|size|inset|top|right|bottom|left)-(.+)"
        ),
        "p",
    ),
    (re.compile(r"rounded-[trblse]{1,2}-(.+)"), "rounded"),
)
CONFIG_SECTIONS = tuple(scale.section for scale in _SCALES)
# The variable of which each numbered spacing class, such as `p-4`, is a multiple.
SPACING_UNIT = "--spacing"


def _scale_of(variable: str) -> tuple[_Scale | None, str]:
    """A name such as `--text-sm--line-height` only adds to another variable's class."""
    name = variable.removeprefix("--")
    for scale in () if "--" in name else _SCALES:
        if name == scale.namespace or name.startswith(f"{scale.namespace}-"):
            return scale, name[len(scale.namespace) + 1 :]
    return None, ""


def _classes(scale: _Scale, key: str, prefix: str = "") -> tuple[str, ...]:
    if scale.type is TokenType.BREAKPOINT:
        return (f"{key}:",)
    return tuple(f"{prefix}{utility}-{key}" if key else prefix + utility for utility in scale.utilities)


def theme_classes(variable: str) -> tuple[str, ...]:
    scale, key = _scale_of(variable)
    return _classes(scale, "1" if variable == SPACING_UNIT else key.replace("\\", "")) if scale else ()


def usual_classes(written: str) -> Iterator[str]:
    """The classes under which the token of any class may be known: `md:ring-brand/50` leads to `bg-brand`."""
    bare = split_outside_brackets(written, ":")[-1].strip("!").removeprefix("-") if written.strip(": ") else ""
    related = (f"{usual}-{found[1]}" for utilities, usual in _RELATED_UTILITIES if (found := utilities.fullmatch(bare)))
    for name in (bare, *related):
        yield name
        # The first variant may be the project's prefix.
        yield f"{written.partition(':')[0]}:{name}"


def with_prefix(definition: Definition, prefix: str) -> Definition:
    """Version 4 puts its prefix before each class as a variant, and into the name of each variable."""
    if not prefix or not definition.classes:
        return definition
    classes = tuple(f"{prefix}:{name}" for name in definition.classes)
    return evolve(definition, classes=classes, uses=(f"var(--{prefix}-{definition.name.removeprefix('--')})",))


def theme_type(variable: str) -> TokenType | None:
    scale, _ = _scale_of(variable)
    return scale.type if scale else None


def read_tailwind_config(config: ThemeTree, defaults: ThemeTree) -> TokenReading:
    """`defaults` is the `theme` of the installed version. A section of `theme` replaces its own, and `extend` adds."""
    layers = [*config.at("presets").members.values(), config]
    known = [layer for layer in layers if layer.at("theme").code is None]
    problems = [layer.at("theme").gap() for layer in layers if layer not in known]
    definitions: list[Definition] = []
    for scale in _SCALES:
        replacements = [own for layer in known if (own := layer.at("theme", scale.section)).is_given]
        # The default of a section such as `textColor` is only a function that repeats `colors`.
        default = defaults.at(scale.section) if defaults.at(scale.section).code is None else ThemeTree()
        section = ThemeTree()
        for part in (*(replacements[-1:] or [default]), *(item.at("theme", "extend", scale.section) for item in known)):
            problems += part.gaps() if part.code is None else [part.gap()]
            section = part.over(section) if part.code is None else section
        definitions += _section_tokens(scale, section, (), config.at("prefix").text or "")
    return TokenReading(tuple(definitions), tuple(dict.fromkeys(problems)))


def _section_tokens(scale: _Scale, node: ThemeTree, keys: Keys, prefix: str) -> Iterator[Definition]:
    if node.is_list:
        # What follows the size or the list of fonts is an object of settings.
        first, last = node.at("0"), node.at(str(len(node.members) - 1))
        node = first.joined() if scale.type is TokenType.FONT_SIZE or last.members else node.joined()
    for key, member in node.members.items():
        yield from _section_tokens(scale, member, (*keys, key), prefix)
    if keys and not node.members and node.is_given:
        name = ".".join((scale.section, *keys))
        classes = _classes(scale, "-".join(key for key in keys if key != "DEFAULT"), prefix)
        found = evolve(node.definition(name, f"theme('{name}')"), classes=classes)
        yield evolve(
            found, text=found.text.replace(" / <alpha-value>", "").replace("<alpha-value>", "1"), type=scale.type
        )
