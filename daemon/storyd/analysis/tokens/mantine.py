"""The CSS variables that Mantine's provider sets for a theme, over those of its style sheet."""

import re
from collections.abc import Iterator

from attrs import evolve

from storyd.analysis.tokens.model import BASE, DARK, LIGHT, Definition
from storyd.analysis.tokens.trees import ThemeTree, mantine_rem, member_access

_SCALES = {
    "spacing": "spacing",
    "radius": "radius",
    "fontSizes": "font-size",
    "lineHeights": "line-height",
    "fontWeights": "font-weight",
    "shadows": "shadow",
    "breakpoints": "breakpoint",
}
_SETTINGS = {
    ("scale",): "scale",
    ("cursorType",): "cursor-type",
    ("white",): "color-white",
    ("black",): "color-black",
    ("lineHeights", "md"): "line-height",
    ("fontFamily",): "font-family",
    ("fontFamilyMonospace",): "font-family-monospace",
    ("headings", "fontWeight"): "heading-font-weight",
    ("headings", "textWrap"): "heading-text-wrap",
}
_HEADING_PARTS = {"fontSize": "font-size", "lineHeight": "line-height", "fontWeight": "font-weight"}
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_SIZES = ("xs", "sm", "md", "lg", "xl")
_DEFAULT_COLORS = "dark gray red pink grape violet indigo blue cyan teal green lime yellow orange"
_DEFAULT_SHADES = {LIGHT: 6, DARK: 8}
_PRIMARY_VARIANTS = ("filled", "filled-hover", "light", "light-hover", "light-color")
_SHADES = 10
# From this version on, the `light` variants are opaque.
_OPAQUE_SINCE = 9


def mantine_uses(variable: str) -> tuple[str, ...]:
    """The ways to write one of Mantine's variables in a prop, and to read it from the theme."""
    if not variable.startswith("--mantine-"):
        return ()
    name = variable.removeprefix("--mantine-")
    if shade := re.fullmatch(r"color-(.+)-(\d+)", name):
        return f"{shade[1]}.{shade[2]}", member_access("theme", ("colors", shade[1], shade[2]))
    paths = [keys for keys, setting in _SETTINGS.items() if setting == name]
    for section, prefix in _SCALES.items():
        if name.startswith(f"{prefix}-") and name != "radius-default":
            paths.append((section, name.removeprefix(f"{prefix}-")))
    return tuple(member_access("theme", keys) for keys in paths)


def _variable(name: str, source: ThemeTree, text: str | None = None, mode: str = BASE) -> Definition:
    """`text` is a value that follows from `source`, and so is not known if that is not."""
    given = source if text is None or source.code is not None else evolve(source, text=text)
    found = given.definition(f"--mantine-{name}", f"var(--mantine-{name})", *mantine_uses(f"--mantine-{name}"))
    return evolve(found, mode=mode, is_derived=text is not None)


def mantine_tokens(theme: ThemeTree, major_version: int) -> Iterator[Definition]:
    for keys, name in _SETTINGS.items():
        if theme.at(*keys).is_given:
            yield _variable(name, theme.at(*keys))
    for section, name in _SCALES.items():
        scale = theme.at(section)
        for key in _SIZES if scale.code else scale.members:
            yield _variable(f"{name}-{key}", scale.at(key))
    for key, name in (("black", "color-text"), ("white", "color-body")):
        if theme.at(key).is_given:
            yield _variable(name, theme.at(key), mode=LIGHT)
    radius = theme.at("defaultRadius")
    if radius.text in (*_SIZES, *theme.at("radius").members):
        yield _variable("radius-default", radius, text=f"var(--mantine-radius-{radius.text})")
    elif radius.is_given:
        yield _variable("radius-default", mantine_rem(radius))
    yield from _headings(theme)
    yield from _colors(theme, major_version)
    yield from _primary_color(theme)


def _headings(theme: ThemeTree) -> Iterator[Definition]:
    family = theme.at("headings", "fontFamily").over(theme.at("fontFamily"))
    if family.is_given:
        yield _variable("font-family-headings", family)
    for heading in _HEADINGS:
        for key, name in _HEADING_PARTS.items():
            shared = theme.at("headings", key) if key == "fontWeight" else ThemeTree()
            if (given := theme.at("headings", "sizes", heading, key).over(shared)).is_given:
                yield _variable(f"{heading}-{name}", given)


def _primary_shade(theme: ThemeTree, mode: str) -> int | None:
    given = theme.at("primaryShade")
    shade = given.at(mode) if given.members else given
    if not shade.is_given:
        return _DEFAULT_SHADES[mode]
    return int(shade.text) if shade.text is not None and shade.text.isdecimal() else None


def _colors(theme: ThemeTree, major_version: int) -> Iterator[Definition]:
    colors, shade_setting = theme.at("colors").members, theme.at("primaryShade")
    for name, shades in colors.items():
        for index in map(str, range(_SHADES)):
            if shades.is_list or shades.code is not None:
                yield _variable(f"color-{name}-{index}", shades.at(index))
            for mode in (LIGHT, DARK) if "name" in shades.members else ():
                text = f"var(--mantine-color-{shades.at(mode).text}-{index})"
                yield _variable(f"color-{name}-{index}", shades.at(mode), text=text, mode=mode)
        if "name" in shades.members and major_version >= _OPAQUE_SINCE:
            yield _variable(f"color-{name}-contrast", ThemeTree(shades.path, shades.span, code="virtualColor()"))
    changed = dict.fromkeys(_DEFAULT_COLORS.split(), shade_setting) if shade_setting.is_given else {}
    for name, source in (changed | colors).items():
        for mode in (LIGHT, DARK):
            shade = _primary_shade(theme, mode)
            place = ThemeTree(source.path, source.span, code=None if shade is not None else "primaryShade")
            for variant, text in _variants(name, mode, shade or 0, major_version).items():
                yield _variable(f"color-{name}-{variant}", place, text=text, mode=mode)


def _variants(name: str, mode: str, primary: int, major_version: int) -> dict[str, str]:
    def shade(index: int) -> str:
        return f"var(--mantine-color-{name}-{max(index, 0)})"

    def faded(index: int, percent: int) -> str:
        return f"color-mix(in srgb, {shade(index)} {percent}%, transparent)"

    def darkened(percent: int) -> str:
        return f"color-mix(in srgb, {shade(_SHADES - 1)}, black {percent}%)"

    if mode == LIGHT:
        text, outline = shade(primary), primary
        opaque, translucent = (shade(1), shade(2), shade(9)), (faded(primary, 10), faded(primary, 12), shade(primary))
    else:
        text, outline = shade(4), primary - 4
        opaque = darkened(50), darkened(30), shade(0)
        translucent = faded(primary - 2, 15), faded(primary - 2, 20), shade(primary - 5)
    light, light_hover, light_color = opaque if major_version >= _OPAQUE_SINCE else translucent
    return {
        "text": text,
        "filled": shade(primary),
        "filled-hover": shade(primary + 1 if primary + 1 < _SHADES else primary - 1),
        "light": light,
        "light-hover": light_hover,
        "light-color": light_color,
        "outline": shade(outline),
        "outline-hover": faded(outline, 5),
    }


def _primary_color(theme: ThemeTree) -> Iterator[Definition]:
    primary = theme.at("primaryColor")
    if primary.is_given:
        for variant in (*_PRIMARY_VARIANTS, *map(str, range(_SHADES))):
            yield _variable(f"primary-color-{variant}", primary, text=f"var(--mantine-color-{primary.text}-{variant})")
    source = primary if primary.is_given else theme.at("primaryShade")
    for mode, shade in ((LIGHT, _primary_shade(theme, LIGHT)), (DARK, 4)) if source.is_given else ():
        place = ThemeTree(source.path, source.span, code="primaryShade" if shade is None else source.code)
        text = f"var(--mantine-color-{primary.text or 'blue'}-{shade})"
        yield _variable("color-anchor", place, text=text, mode=mode)
    contrast = theme.at("autoContrast")
    for mode in (LIGHT, DARK) if contrast.is_given and contrast.text != "false" else ():
        yield _variable("primary-color-contrast", evolve(contrast, text=None, code="autoContrast"), mode=mode)
