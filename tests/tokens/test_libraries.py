"""Tokens agree with what each library makes of the same theme, when Node runs it."""

import json

import pytest

from storyd.analysis.tokens.colors import rgba
from storyd.analysis.tokens.quantities import measure
from support.apps import app_packages
from support.packages import npm_packages, run_tool


def run(tmp_path, script):
    return json.loads(run_tool("node", "--input-type=module", "-e", script, cwd=tmp_path / "my project"))


def comparable(value):
    text = str(value)
    amount = measure(text)
    return round(amount.amount, 3) if amount else rgba(text) or "".join(text.split())


def at(data, name):
    for key in name.split("."):
        data = data[int(key)] if isinstance(data, list) else data[key]
    return data


MUI_THEMES = {
    "defaults": "{}",
    "colours from main": "{ palette: { primary: { main: '#6d28d9' }, warning: { main: '#ffe066' }, text: { primary: '#123' } }, shape: { borderRadius: 10 } }",
    "whole hues": "{ palette: { mode: 'dark', primary: teal, secondary: pink } }",
    "colour schemes": "{ colorSchemes: { light: { palette: { primary: { main: teal[700] } } }, dark: true } }",
}


@pytest.mark.parametrize("name", MUI_THEMES)
def test_material_ui(read_catalog, tmp_path, name):
    imports = (
        "import { createTheme as make } from '@mui/material/styles'; import { pink, teal } from '@mui/material/colors';"
    )
    files = {"src/look.mjs": f"{imports} export default make({MUI_THEMES[name]});"}
    catalog = read_catalog(files | {"package.json": {"dependencies": {"@mui/material": "*"}}}, app_packages("mui-app"))
    truth = run(tmp_path, "import theme from './src/look.mjs'; console.log(JSON.stringify(theme))")
    tokens = [token for token in catalog.tokens if token.name != "spacing"]
    assert len(tokens) > 100 and not catalog.problems
    for token in tokens:
        for mode, value in ({"": token.value} | token.modes).items():
            if value is not None or token.name != "palette.text.icon":
                expected = at(truth["colorSchemes"][mode] if mode else truth, token.name)
                assert comparable(value) == comparable(expected), (token.name, mode)
    assert bool(catalog.spellings["primary.main"].modes) == (name == "colour schemes")


def test_a_material_ui_theme_that_is_made_for_a_mode(read_catalog):
    theme = """
        import { createTheme } from '@mui/material';
        export const themeFor = (mode) => createTheme({ palette: { mode, primary: { main: mode === 'dark' ? '#abc' : '#123' } } });
    """
    files = {"src/look.js": theme, "package.json": {"dependencies": {"@mui/material": "*"}}}
    tokens = read_catalog(files, app_packages("mui-app")).spellings
    assert tokens["primary.main"].modes == {"light": "#123", "dark": "#abc"}
    assert tokens["background.paper"].modes == {"light": "#fff", "dark": "#121212"}


def test_chakra(read_catalog, tmp_path):
    theme = """
        import { createSystem, defaultConfig } from '@chakra-ui/react';
        export default createSystem(defaultConfig, { theme: { tokens: { colors: { red: { 500: { value: '#f00' } } } } } });
    """
    files = {"src/look.mjs": theme, "package.json": {"dependencies": {"@chakra-ui/react": "*"}}}
    catalog = read_catalog(files, app_packages("chakra-app"))
    script = "import s from './src/look.mjs'; console.log(JSON.stringify(s.tokens.allTokens.map((t) => [t.name, t.extensions.cssVar.ref, t.originalValue, t.extensions.condition, !!(t.extensions.virtual || t.extensions.negative)])))"
    truth = [row for row in run(tmp_path, script) if not row[4] and not row[0].startswith("sizes.breakpoint")]
    assert len(truth) > 500
    for name, variable, value, condition, _ in truth:
        token = catalog.spellings[name]
        assert variable in token.uses or name.startswith("breakpoints"), name
        if condition == "base" and value and "{" not in str(value):
            assert comparable(token.value) == comparable(value), name
    assert catalog.spellings["fg.error"].modes == {"light": "#f00", "dark": "#f87171"}


def test_ant_design(read_catalog, tmp_path):
    config = "{ token: { colorPrimary: '#c2410c', borderRadius: 2, colorText: '#111' } }"
    files = {"src/look.ts": f"import type {{ ThemeConfig }} from 'antd'; export const look: ThemeConfig = {config};"}
    catalog = read_catalog(files | {"package.json": {"dependencies": {"antd": "*"}}}, app_packages("antd-app"))
    truth = run(
        tmp_path, f"import t from 'antd/lib/theme/getDesignToken.js'; console.log(JSON.stringify(t.default({config})))"
    )
    known = [token for token in catalog.tokens if token.value is not None and token.type != "duration"]
    assert len(known) > 30
    assert {token.name: comparable(token.value) for token in known} == {
        token.name: comparable(truth[token.name]) for token in known
    }
    assert catalog.spellings["token.colorPrimaryHover"].value is None


def test_tailwind_3(read_catalog, tmp_path):
    config = """
        const colors = require('tailwindcss/colors');
        const defaults = require('tailwindcss/defaultTheme');
        module.exports = { prefix: 'x-', theme: { borderRadius: { DEFAULT: '3px' }, extend: {
          colors: { brand: colors.indigo, red: { 500: '#f00' } }, fontFamily: { sans: ['Inter', ...defaults.fontFamily.sans] } } } };
    """
    packages = npm_packages("tailwind-3", {"tailwindcss": "3.4.17"})
    catalog = read_catalog({"tailwind.config.cjs": config}, packages)
    script = "import r from 'tailwindcss/resolveConfig.js'; import c from './tailwind.config.cjs'; console.log(JSON.stringify(r(c).theme))"
    truth = run(tmp_path, script)
    assert len(catalog.tokens) > 350 and not catalog.problems
    for token in catalog.tokens:
        section, _, rest = token.name.partition(".")
        expected = truth[section].get(rest) or at(truth[section], rest)
        if isinstance(expected, list):
            expected = expected[0] if section == "fontSize" else ", ".join(expected)
        assert token.value == expected, token.name
    assert catalog.spellings["x-bg-brand-600"].value == "#4f46e5"
    assert [token.classes for token in catalog.tokens if token.type == "radius"] == [("x-rounded",)]
