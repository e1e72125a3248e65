"""Tokens agree with the values that a browser computes, in each mode."""

import json

import pytest

from changes.browser import chromium
from support.apps import SOURCES, app_packages
from support.packages import npm_packages, run_tool

# Two values agree if they are the same text, or come to the same in a property that takes both.
DISAGREEMENTS = """(tokens) => {
  const probe = document.body.appendChild(document.createElement('div'));
  const computed = (property, value) => {
    probe.style.cssText = `${property}: ${value}`;
    return getComputedStyle(probe).getPropertyValue(property);
  };
  const plain = (text) => text.replace(/["'\\s]/g, '');
  const rounded = (text) => text.replace(/\\d+\\.\\d+/g, (number) => String(+Number(number).toFixed(3)));
  const properties = ['color', 'margin-left', 'flex-grow', 'box-shadow', 'transition-duration', 'transition-timing-function', 'filter', 'animation'];
  return tokens.flatMap(([name, ours]) => {
    const theirs = getComputedStyle(document.documentElement).getPropertyValue(name);
    const agrees = plain(ours ?? '') === plain(theirs) || properties.some((property) =>
      CSS.supports(property, ours) && CSS.supports(property, theirs) && rounded(computed(property, ours)) === rounded(computed(property, theirs)));
    return agrees ? [] : [[name, ours, theirs]];
  });
}"""
DECLARED = "() => [...document.documentElement.computedStyleMap().keys()].filter((name) => name.startsWith('--'))"

# The style sheet as the app's Tailwind builds it, and the variables that Mantine's provider adds to the page.
BUILD_CREW_STYLES = """
    import { readFileSync } from 'node:fs';
    import { compile } from '@tailwindcss/node';
    import { MantineProvider } from '@mantine/core';
    import { createElement } from 'react';
    import { renderToStaticMarkup } from 'react-dom/server';
    import { theme } from './src/theme/mantine.ts';
    const source = readFileSync('src/theme/app.css', 'utf8').replace("'tailwindcss'", "'tailwindcss' theme(static)").replace('@theme', '@theme static');
    const css = (await compile(source, { base: `${process.cwd()}/src/theme`, onDependency() {} })).build([]);
    console.log(JSON.stringify(`<style>${css}</style>${renderToStaticMarkup(createElement(MantineProvider, { theme }))}`));
"""
OTHER_MANTINE_THEME = """
    import { colorsTuple, createTheme, rem, virtualColor } from '@mantine/core';
    export const theme = createTheme({
      primaryColor: 'teal', primaryShade: { light: 9, dark: 3 }, defaultRadius: 6, black: '#111', fontFamily: 'Inter, serif',
      spacing: { md: rem(20), huge: '5rem' }, headings: { fontWeight: '500', sizes: { h2: { fontSize: '3rem' } } },
      colors: { flat: colorsTuple('#336699'), either: virtualColor({ name: 'either', light: 'pink', dark: 'cyan' }) },
    });
"""


@pytest.fixture(scope="module")
def page():
    with chromium() as browser:
        yield browser.new_page()


def disagreements(page, catalog, mode, names):
    tokens = [token for token in catalog.tokens if token.name in names]
    return page.evaluate(DISAGREEMENTS, [[token.name, token.modes.get(mode, token.value)] for token in tokens])


@pytest.mark.parametrize("theme", [None, OTHER_MANTINE_THEME], ids=["as it is", "another theme"])
def test_crew_app(read_catalog, tmp_path, page, theme):
    names = ("package.json", "src/main.tsx", "src/theme/app.css", "src/theme/mantine.ts")
    files = {name: (SOURCES / "crew-app" / name).read_text() for name in names}
    catalog = read_catalog(files | ({"src/theme/mantine.ts": theme} if theme else {}), app_packages("crew-app"))
    html = json.loads(run_tool("node", "--input-type=module", "-e", BUILD_CREW_STYLES, cwd=tmp_path / "my project"))
    for mode in ("light", "dark"):
        page.set_content(f'<html data-mantine-color-scheme="{mode}"><body>{html}')
        declared = {name for name in page.evaluate(DECLARED) if not name.startswith("--tw-")}
        assert len(declared) > 750
        assert declared <= catalog.spellings.keys()
        # That one depends on the luminance of a colour, and is marked as unknown.
        unknown = [["--mantine-color-either-contrast", None]] if theme else []
        assert [row[:2] for row in disagreements(page, catalog, mode, declared)] == unknown


def test_aksel(read_catalog, page):
    dependencies = {"@navikt/ds-css": "5.18.3", "@navikt/ds-tokens": "5.18.3"}
    packages = npm_packages("aksel-css", dependencies)
    sheet = (packages / "@navikt/ds-css/dist/index.css").read_text()
    files = {"src/aksel.css": sheet.encode(), ".storybook/preview.ts": "import '../src/aksel.css';"}
    catalog = read_catalog(files | {"package.json": {"dependencies": dependencies}}, packages)
    assert {mode for token in catalog.tokens for mode in token.modes} == {"light", "dark"}
    for mode in ("", "light", "dark"):
        page.set_content(f'<html data-theme="{mode}"><style>{sheet}</style><body>')
        declared = {name for name in page.evaluate(DECLARED) if not name.startswith("--_")}
        assert len(declared) > 300
        assert declared <= catalog.spellings.keys()
        assert disagreements(page, catalog, mode, {token.name for token in catalog.tokens}) == []
