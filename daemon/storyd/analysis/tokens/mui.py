"""The tokens of a Material UI theme, over the defaults of the installed version."""

from collections.abc import Callable, Iterator

from attrs import evolve

from storyd.analysis.evaluation.evaluate import call, exported, top_level
from storyd.analysis.evaluation.values import File
from storyd.analysis.tokens.colors import Rgba, contrast_ratio, rgba
from storyd.analysis.tokens.model import BASE, DARK, LIGHT, Definition, TokenType
from storyd.analysis.tokens.trees import Keys, ThemeTree, member_access, script_tree

_INTENTS = ("primary", "secondary", "error", "warning", "info", "success")
_SETTINGS = ("mode", "contrastThreshold", "tonalOffset", "colorSpace")
_SECTIONS = ("shape", "typography", "shadows", "zIndex", "transitions", "breakpoints")
_PIXELS = ("borderRadius", "fontSize", "htmlFontSize", "values")
_SHADE_KEYS = {"main": "500", "light": "300", "dark": "700"}
_SECONDARY_SHADE_KEYS = {"main": "A400", "light": "A200", "dark": "A700"}
_TONAL_OFFSET = 0.2
_DARK_OFFSET_FACTOR = 1.5
_CONTRAST_THRESHOLD = 3.0
_FULL_CHANNEL = 255
# These are defaults of parameters in the library, and are the same in each version since 5.
_BREAKPOINTS = {"xs": 0, "sm": 600, "md": 900, "lg": 1200, "xl": 1536}
_WEIGHTS = {"fontWeightLight": 300, "fontWeightRegular": 400, "fontWeightMedium": 500, "fontWeightBold": 700}
_OTHER_NUMBERS = {"spacing": 8, "borderRadius": 4, "fontSize": 14}


def mui_defaults(open_module: Callable[[str], File | None]) -> ThemeTree:
    """`open_module` opens a file of the library's `styles` folder. The palettes are under "light" and "dark"."""
    palette = open_module("createPalette")
    if palette is None:
        return ThemeTree()

    def read(module: str, name: str) -> ThemeTree:
        file = open_module(module)
        return (
            script_tree(exported(file, name) if name == "default" else top_level(file, name)) if file else ThemeTree()
        )

    def group(members: dict[str, ThemeTree]) -> ThemeTree:
        return ThemeTree(members=members)

    theme = open_module("createTheme") or palette

    def numbers(given: dict[str, int]) -> dict[str, ThemeTree]:
        return {key: ThemeTree(theme.path, text=str(number), is_number=True) for key, number in given.items()}

    def colors(mode: str) -> ThemeTree:
        makers = {name: top_level(palette, f"getDefault{name.title()}") for name in _INTENTS}
        intents = {name: script_tree(call(maker, [mode])) for name, maker in makers.items()}
        shared = {name: read("createPalette", name) for name in ("grey", "common")}
        return group(intents | read("createPalette", mode).members | shared)

    other = numbers(_OTHER_NUMBERS)
    fonts = {"fontFamily": read("createTypography", "defaultFontFamily"), "fontSize": other["fontSize"]}
    return group(
        {
            LIGHT: colors(LIGHT),
            DARK: colors(DARK),
            "spacing": other["spacing"],
            "shape": group({"borderRadius": other["borderRadius"]}),
            "typography": group(fonts | numbers(_WEIGHTS)),
            "shadows": read("shadows", "default"),
            "zIndex": read("zIndex", "default"),
            "transitions": group({name: read("createTransitions", name) for name in ("duration", "easing")}),
            "breakpoints": group({"values": group(numbers(_BREAKPOINTS))}),
        }
    )


def mui_tokens(theme: ThemeTree, defaults: ThemeTree) -> Iterator[Definition]:
    variables = theme.at("cssVariables")
    has_variables = variables.code is None and variables.is_given and variables.text != "false"
    prefix = (variables.at("cssVarPrefix").text or "mui") if has_variables else None
    for mode, (scheme, palette) in _palettes(theme).items():
        for keys, leaf in _palette(palette, defaults.at(scheme)).leaves(("palette",)):
            yield evolve(_token(keys, leaf, prefix), mode=mode)
    for section in _SECTIONS:
        own = theme.at(section)
        merged = own if section == "breakpoints" and own.at("values").members else own.over(defaults.at(section))
        for keys, leaf in merged.leaves((section,)):
            yield _token(keys, leaf, prefix if section in ("shape", "shadows", "zIndex") else None)
    spacing = theme.at("spacing").over(defaults.at("spacing"))
    for keys, leaf in spacing.leaves():
        unit = leaf.with_unit("px").definition(".".join(("spacing", *keys)), f"theme.spacing({keys[0] if keys else 1})")
        yield evolve(unit, type=TokenType.SPACING)


def _palettes(theme: ThemeTree) -> dict[str, tuple[str, ThemeTree]]:
    """For each mode, the default palette that it starts from, and the project's."""
    palette = theme.at("palette")
    own_scheme = DARK if palette.at("mode").text == DARK else LIGHT
    if palette.at("mode").code is not None and palette.code is None:
        return {BASE: (LIGHT, palette), DARK: (DARK, palette)}
    found = {own_scheme: (own_scheme, palette)}
    for name, scheme in theme.at("colorSchemes").members.items():
        if scheme.text != "false":
            given = scheme.at("palette").over(palette if name == own_scheme else ThemeTree())
            found[name] = (DARK if name == DARK else LIGHT), given
    default = theme.at("defaultColorScheme").text or own_scheme
    return {BASE: found.get(default, found[own_scheme])} | (found if len(found) > 1 else {})


def _palette(own: ThemeTree, defaults: ThemeTree) -> ThemeTree:
    members = {}
    for name in defaults.members | own.members:
        given, default = own.at(name), defaults.at(name)
        if given.code is not None and default.members:
            members[name] = ThemeTree(members=dict.fromkeys(default.members, given))
        elif name in _INTENTS:
            # A colour that is given replaces the whole of the default one.
            members[name] = _augmented(given if given.is_given else default, name, own)
        elif name not in _SETTINGS:
            members[name] = given.over(default)
    return ThemeTree(members=members)


def _augmented(color: ThemeTree, name: str, palette: ThemeTree) -> ThemeTree:
    """Adds the `light`, `dark` and `contrastText` that the library works out from `main`."""
    shade_keys = _SECONDARY_SHADE_KEYS if name == "secondary" else _SHADE_KEYS
    shades = {role: color.members[key] for role, key in shade_keys.items() if key in color.members}
    main = (shades | color.members).get("main", ThemeTree())
    channels = rgba(main.text) if main.text and not any(palette.at(key).is_given for key in _SETTINGS[1:]) else None
    texts = dict.fromkeys(("light", "dark", "contrastText"), "")
    if channels is not None:
        is_dark = (contrast_ratio(str(channels), "#fff") or 0) >= _CONTRAST_THRESHOLD
        texts = {
            "light": _toward(channels, _FULL_CHANNEL, _TONAL_OFFSET),
            "dark": _toward(channels, 0, _TONAL_OFFSET * _DARK_OFFSET_FACTOR),
            "contrastText": "#fff" if is_dark else "rgba(0, 0, 0, 0.87)",
        }
    derived = {
        role: ThemeTree(main.path, main.span, text or None, code=None if text else f"derived from {name}.main")
        for role, text in texts.items()
    }
    return evolve(color, members={"main": main} | derived | shades | color.members)


def _toward(color: Rgba, goal: int, share: float) -> str:
    red, green, blue = (int(item + (goal - item) * share) if goal else int(item * (1 - share)) for item in color[:3])
    return str(Rgba(red, green, blue, color.alpha))


def _token(keys: Keys, leaf: ThemeTree, variable_prefix: str | None) -> Definition:
    uses = [member_access("theme", keys)]
    if keys[0] == "palette":
        uses.append(".".join(keys[1:]))
    if variable_prefix is not None:
        uses.append(f"var(--{'-'.join((variable_prefix, *keys))})")
    unit = "ms" if "duration" in keys else "" if set(keys).isdisjoint(_PIXELS) else "px"
    return leaf.with_unit(unit).definition(".".join(keys), *uses)
