"""Each way to define tokens. A row expects every token: its value, or its modes with the default value under ""."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from storyd.analysis.tokens.catalog import build_catalog
from storyd.analysis.tokens.sheets import parse_sheet
from storyd.analysis.tokens.styles import read_sheets


def values(catalog):
    return {token.name: {"": token.value} | token.modes if token.modes else token.value for token in catalog.tokens}


def both(light, dark):
    return {"": light, "light": light, "dark": dark}


def css(text):
    return {"src/app.css": text}


def scss(text):
    return {"src/_variables.scss": text}


def color(value):
    return {"$type": "color", "$value": value}


# fmt: off
STYLE_SHEETS = {
    "aliases and fallbacks": (css(":root { --a: #00f; --b: var(--a); --c: var(--none, var(--b)); --d: var(--none) }"), {"--a": "#00f", "--b": "#00f", "--c": "#00f", "--d": None}),
    "a circle of aliases": (css(":root { --a: var(--b); --b: var(--a); --c: 1px }"), {"--a": None, "--b": None, "--c": "1px"}),
    "a mode reaches an alias": (css(":root { --a: white; --b: var(--a); --c: red } .dark { --a: black }"), {"--a": both("white", "black"), "--b": both("white", "black"), "--c": "red"}),
    "a media query": (css(":root { --a: white } @media (prefers-color-scheme: dark) { :root:not([data-theme=light]) { --a: black } }"), {"--a": both("white", "black")}),
    "a nested mode": (css(":root { --a: white; &[data-theme='dark'] { --a: black } }"), {"--a": both("white", "black")}),
    "light-dark": (css(":root { --a: light-dark(white, black) }"), {"--a": both("white", "black")}),
    "a file for a mode": ({"a/light.css": ":root { --a: white }", "a/dark.css": ":root { --a: black }"}, {"--a": both("white", "black")}),
    "named themes": (css(":root { --a: red } [data-brand=sea] { --a: blue } .theme-wood { --a: green }"), {"--a": {"": "red", "sea": "blue", "wood": "green"}}),
    "a width": (css(":root { --gap: 8px } @media screen and (min-width: 48em) { :root { --gap: 16px } }"), {"--gap": {"": "8px", "(min-width: 48em)": "16px"}}),
    "private variables": (css(":root { --a: red; --_b: 1px } .button { --a: blue; --pad: 1px } .btn-dark { --x: 1px } .card--dark { --a: black } :host { --y: 1px } .dark .card { --a: pink } .theme-toggle { --size: 1px }"), {"--a": "red"}),
    "the cascade": (css(":root { --a: 1px; --b: 1px !important; --c: 1px } @layer base { :root { --a: 2px } } :root { --b: 2px; --c: 2px }"), {"--a": "1px", "--b": "1px", "--c": "2px"}),
    "an import comes first": ({"a.css": "@import './z.css'; :root { --a: 1px }", "z.css": ":root { --a: 2px }"}, {"--a": "1px"}),
    "what the preview loads wins": ({".storybook/preview.js": "import '../a.css';", "a.css": ":root { --a: 1px }", "z.css": ":root { --a: 2px }"}, {"--a": "1px"}),
    "arithmetic": (css(":root { --r: 0.5rem; --a: calc(var(--r) * 2); --b: calc(var(--r) - 2px) }"), {"--r": "0.5rem", "--a": "1rem", "--b": "calc(0.5rem - 2px)"}),
    "a single-file component": ({"src/App.vue": "<template><p/></template>\n<style>\n:root { --a: red }\n</style>"}, {"--a": "red"}),
    "a global style in a script": ({"src/GlobalStyle.ts": "export default createGlobalStyle`\n:root { --a: red; --b: ${blue}; }`;"}, {"--a": "red", "--b": None}),
    "a library's layer": (css("@import 'ui/ui.css'; :root { --a: red }") | {"node_modules/ui/ui.css": "@layer ui { :root { --a: white } .dark { --a: black } }"}, {"--a": "red"}),
    "built and ignored copies": (css(":root { --a: red }") | {".gitignore": "gen\n*.out.css\n", "gen/a.css": ":root { --a: blue; --b: red }", "z.out.css": ":root { --a: blue }", "dist/a.css": ":root { --c: red }", "z.min.css": ":root { --a: blue }"}, {"--a": "red"}),
    "an ignored sheet that is imported": (css("@import '../gen/a.css';") | {".gitignore": "gen\n", "gen/a.css": ":root { --a: blue }"}, {"--a": "blue"}),
    "Tailwind's reset": (css("@theme default { --color-red: red; --radius-s: 1px } @theme { --color-*: initial; --color-ink: black }"), {"--radius-s": "1px", "--color-ink": "black"}),
    "Sass variables": (scss("$a: 4px !default; // small\n$b: $a * 2; $c: darken(red, 5%); $_d: 1px; $e: rgba(#000, .5); $f: math.div($b, 2)"), {"$a": "4px", "$b": "8px", "$c": None, "$e": "rgba(0, 0, 0, 0.5)", "$f": "4px"}),
    "Sass maps": (scss("$m: ('a': red, b: (1: blue), c: mix(red, blue)); $x: map.get($m, b, 1);"), {"$m.a": "red", "$m.b.1": "blue", "$m.c": None, "$x": "blue"}),
    "Sass modules": ({"s/_colors.scss": "$a: red !default;", "s/main.scss": "@use 'colors' as c with ($a: blue); :root { --a: #{c.$a} }"}, {"$a": "blue", "--a": "blue"}),
    "a default that is overridden": ({"s/_lib.scss": "$a: red !default; $b: $a !default;", "s/main.scss": "$a: blue; @import 'lib';"}, {"$a": "blue", "$b": "blue"}),
    "a loop and a mixin": ({"a.scss": "$m: (a: 1px); @mixin t($c: white) { --bg: #{$c}; } p { margin: 0 } :root { @each $k, $v in $m { --s-#{$k}: #{$v}; } @include t; } .dark { @include t(black); }"}, {"--s-a": "1px", "--bg": both("white", "black")}),
    "a variable for one mode": ({"_variables-dark.scss": "$bg-dark: black;"}, {"$bg-dark": "black"}),
    "as Windows saves it": ({"A.CSS": b"\xef\xbb\xbf:root {\r\n\t--a: red;\r\n}\r\n"}, {"--a": "red"}),
    "a branch": (scss("$a: 1px; @if $x { $a: 2px; } $b: $a;"), {"$a": None, "$b": None}),
    "a variable that is assigned twice": (scss("$a: 1px; $a: 2px;"), {"$a": "2px"}),
    "a component's Sass": ({"Button/styles.scss": "$height: 3px; .button { height: $height }"}, {}),
    "indented Sass": ({"_vars.sass": "$a: red\n:root\n  --a: #{$a}\n$b: 1px\n"}, {"$a": "red", "--a": "red", "$b": "1px"}),
    "Less": ({"vars.less": "@b: (@a * 2); @a: 4px; @c: fade(#000, 50%); @d: spin(red, 5); :root { --a: @a; }"}, {"@b": "8px", "@a": "4px", "@c": "rgba(0, 0, 0, 0.5)", "@d": None, "--a": "4px"}),
}

TOKEN_FILES = {
    "DTCG": ({"a.tokens.json": {"c": {"$type": "color", "a": {"$value": "#00f"}, "b": {"$value": "{c.a}"}, "x": {"$value": "{c.none}"}}}}, {"c.a": "#00f", "c.b": "#00f", "c.x": None}),
    "DTCG 2025.10": ({"tokens.json": {
        "a": color({"colorSpace": "srgb", "components": [1, 0, 0.4]}),
        "b": color({"colorSpace": "oklch", "components": [0.5, 0.1, 20], "alpha": 0.5}),
        "c": {"$ref": "#/a/$value"},
        "d": {"$type": "dimension", "$value": {"value": 2, "unit": "rem"}},
        "e": {"$type": "shadow", "$value": {"color": "{a}", "offsetX": "{d}", "offsetY": "0", "blur": {"value": {"$ref": "#/d/$value/value"}, "unit": "px"}, "spread": "0"}},
        "f": {"$root": color("red")},
        "g": {"$extends": "{f}", "h": color("blue")},
    }}, {"a": "#ff0066", "b": "oklch(0.5 0.1 20 / 0.5)", "c": "#ff0066", "d": "2rem", "e": "2rem 0 2px 0 #ff0066", "f.$root": "red", "g.$root": "red", "g.h": "blue"}),
    "a resolver": ({
        "t/all.resolver.json": {"version": "2025.10", "sets": {"base": {"sources": [{"$ref": "base.json"}]}}, "modifiers": {"theme": {"contexts": {"night": [{"$ref": "n.json"}], "day": [{"$ref": "d.json"}]}, "default": "day"}}, "resolutionOrder": [{"$ref": "#/sets/base"}, {"$ref": "#/modifiers/theme"}]},
        "t/base.json": {"text": color("{bg}"), "same": color("red")}, "t/n.json": {"bg": color("black")}, "t/d.json": {"bg": color("white")},
    }, {"text": {"": "white", "night": "black", "day": "white"}, "same": "red", "bg": {"": "white", "night": "black", "day": "white"}}),
    "Style Dictionary": ({"tokens/c.json": {"c": {"a": {"value": "#00f"}, "b": {"value": "{c.a.value}"}}}, "src/theme-options.json": {"first": {"value": "a"}}}, {"c.a": "#00f", "c.b": "#00f"}),
    "Tokens Studio's sets": ({"tokens.json": {"global": {"blue": {"value": "#00f", "type": "color"}}, "light": {"bg": {"value": "{blue}", "type": "color"}}, "dark": {"bg": {"value": "#000", "type": "color"}}, "$themes": [], "$metadata": {"tokenSetOrder": ["global", "light", "dark"]}}}, {"blue": "#00f", "bg": both("#00f", "#000")}),
    "a file for each mode": ({"tokens/c.light.json": {"a": color("white")}, "tokens/c.dark.json": {"a": color("black")}}, {"a": both("white", "black")}),
    "with the variables built from it": ({"tokens/c.json": {"c": {"mainInk": color("#00f")}}, "src/t.css": "/* Do not edit */ :root { --ds-c-main-ink: #111 }", "src/_t.scss": "$ds-c-main-ink: #00f;", "src/u.css": ":root { --link: var(--ds-c-main-ink) }"}, {"c.mainInk": "#00f", "--link": "#00f"}),
}

SCRIPTS = {
    "styled-components": ({"src/theme.ts": "import { blue } from './colors'; const unit = 4; export const theme = { color: { main: blue, x: shade(blue) }, space: [0, `${unit * 2}px`], up: (n) => n } as const;", "src/colors.ts": "export const blue = '#00f';"}, {"theme.color.main": "#00f", "theme.color.x": None, "theme.space.0": "0", "theme.space.1": "8px", "blue": "#00f"}),
    "light and dark": ({"src/themes.ts": "export const lightTheme = { bg: '#fff', radius: '2px' }; export const darkTheme = { ...lightTheme, bg: '#000' };"}, {"theme.bg": both("#fff", "#000"), "theme.radius": both("2px", "2px")}),
    "a theme with a name": ({"src/acme-theme.ts": "export const acmeTheme = { bg: '#fff' };"}, {"theme.bg": "#fff"}),
    "a spread that may replace a value": ({"src/theme.ts": "import { other } from 'x'; export default { color: { a: '#111', ...other, b: '#222' } };"}, {"theme.color.a": None, "theme.color.b": "#222"}),
    "not a theme": ({"src/theme.ts": "export const names = ['red', 'blue']; export const settings = { key: 'theme', retries: 3 };"}, {}),
    "Tailwind 3": ({"tailwind.config.js": "module.exports = { theme: { colors: { ink: { DEFAULT: 'hsl(var(--ink) / <alpha-value>)' } }, extend: { fontSize: { big: ['2rem', { lineHeight: '1' }] }, fontFamily: { sans: ['Inter', 'serif'] } } } };"} | css(":root { --ink: 0 0% 5% }"), {"--ink": "0 0% 5%", "colors.ink.DEFAULT": "hsl(0 0% 5%)", "fontSize.big": "2rem", "fontFamily.sans": "Inter, serif"}),
}
# fmt: on

CASES = STYLE_SHEETS | TOKEN_FILES | SCRIPTS


@pytest.mark.parametrize("name", CASES)
def test_tokens_are_read(read_catalog, name):
    files, expected = CASES[name]
    assert values(read_catalog(files)) == expected


def test_a_token_has_its_place_its_aliases_and_its_deprecation(read_catalog):
    sheet = """
        :root {
          /* Colours */

          --blue: #00f; /* The hue */
          /** @deprecated Use --link. */
          --old: var(--link);
          --link: var(--blue);
        }
        .button { --private: 1px }
    """
    data = {
        "a": {
            "$deprecated": "Gone.",
            "b": color("red") | {"$description": "Red."},
            "c": color("red") | {"$deprecated": False},
        }
    }
    script = "export const theme = {\n  /** @deprecated */\n  ink: '#000',\n};"
    catalog = read_catalog(css(sheet) | {"tokens.json": data, "theme.ts": script})
    blue, old, b, c, ink = (catalog.spellings[name] for name in ("--blue", "var(--old)", "a.b", "a.c", "theme.ink"))
    assert (blue.description, blue.deprecated, blue.is_palette) == ("The hue", None, True)
    assert (old.deprecated, old.aliases, old.span.start.line, old.span.start.column) == (
        "Use --link.",
        ("--link", "--blue"),
        5,
        2,
    )
    assert (b.deprecated, b.description, b.span.start.line, c.deprecated) == ("Gone.", "Red.", 3, None)
    assert (ink.deprecated, ink.span.start.line) == ("", 2)
    assert "--private" in catalog.variables


def test_the_ways_to_write_a_token(read_catalog):
    sheet = "@import 'tailwindcss' prefix(tw); @theme { --radius-card: 1px } :root { --ink: 0 0% 5% } p { top: var(--ds-size-s) }"
    data = {"size": {"s": {"$value": "1px"}, "extraLarge": {"$value": "9px"}}}
    packages = {"node_modules/tailwindcss/index.css": "p { top: 0 }"}
    catalog = read_catalog(css(sheet) | scss("$m: (a: 1px);") | {"tokens.json": data} | packages)
    assert {token.name: token.uses for token in catalog.tokens} == {
        "--radius-card": ("tw:rounded-card", "var(--tw-radius-card)"),
        "--ink": ("hsl(var(--ink))",),
        "$m.a": ('map.get($m, "a")',),
        "size.s": ("var(--ds-size-s)", "{size.s}"),
        "size.extraLarge": ("var(--ds-size-extra-large)", "{size.extraLarge}"),
    }
    assert catalog.of_class("tw:hover:rounded-t-card").name == "--radius-card"


def test_a_bad_file_costs_only_itself_and_is_named(read_catalog):
    doubling = "".join(f"@mixin m{n + 1} {{ @include m{n}; @include m{n}; }}" for n in range(30))
    bad = {
        "broken.tokens.json": '{ "a": { "$value": ',
        "tokens/empty.json": "",
        "endless.tokens.json": {"a": {name: {"$extends": "{a}"} for name in "bcd"} | {"e": color("red")}},
        "nested.tokens.json": '{"$value": ' * 2000 + "1" + "}" * 2000,
        "wide.css": ":root { --wide: red }".encode("utf-16"),
        "huge.css": ":root { --huge: red }" + " " * 4_000_000,
        "deep.css": ":root { --deep: " + "(" * 5000 + " }",
        "stray.css": "p { --stray: red } }",
        "slow.scss": "@mixin m0 { $a: 1; }" + doubling + ":root { @include m30; }",
        "lacking.css": "@import 'acme-tokens/all.css';",
    }
    catalog = read_catalog(bad | css(":root { --a: red }") | {"package.json": {"dependencies": {"acme-tokens": "1"}}})
    assert values(catalog) == {"--a": "red"}
    assert {problem.path.partition("my project/")[2] for problem in catalog.problems} == set(bad)


def test_values_that_double_again_and_again_are_cut_short(read_catalog):
    variables = "".join(f"--v{n + 1}: var(--v{n}) var(--v{n});" for n in range(45))
    members = "".join(f"const v{n + 1} = {{ a: v{n}, b: v{n}, c: v{n}, d: v{n} }};" for n in range(14))
    theme = f"const v0 = '#000'; {members} export const theme = v14;"
    found = values(read_catalog(css(f":root {{ --v0: 1px; {variables} }}") | {"theme.ts": theme}))
    assert (found["--v1"], found["--v45"]) == ("1px 1px", None)


PIECES = st.sampled_from(
    [*"{}();:,'\"\\ \n#*/@$", ":root", ".dark", "--a", "--b", "$a", "@a", "var(", "calc(", "#{", "1px", "1e999", "red", "@each $a in ", "@include m", "@mixin m", "@theme", "@media", "map.get(", "color-mix(in srgb,", "light-dark(", "rgba(", "@use ", ":root{--a:", "$a:"]
)  # fmt: skip


@given(st.lists(PIECES, max_size=25).map("".join), st.sampled_from(["css", "scss", "sass", "less"]))
def test_any_text_can_be_read_beside_a_good_sheet(text, extension):
    sheets = [parse_sheet(f"/a.{extension}", text), parse_sheet("/b.css", ":root { --good: red }")]
    reading = read_sheets(sheets, lambda importer, specifier: None)
    assert build_catalog(reading.definitions, (), frozenset()).spellings["--good"].value == "red"
