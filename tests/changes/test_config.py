"""Changes to the preview, the config and the dependencies."""

import pytest

from changes.cases import BOTH, USER, B, assert_reaches, main_with, single

PREVIEW = {".storybook/preview.js": "import '../src/global.css';\nimport { a } from '../src/t';\nexport default { a };"}
CONFIGURED = single("", "1") | PREVIEW | {"src/global.css": "a {}", "src/t.js": "export const a = 1;" + B}

GLOBAL_EDITS = {
    "src/global.css": ({}, "b {}"),
    "src/t.js": ({}, ("1", "3")),
    ".storybook/preview.js": ({}, None),
    ".storybook/main.js": ({}, ("addons: [", "addons: ['x', ")),
    ".storybook/preview-head.html": ({}, "<style></style>"),
    "vite.config.ts": ({}, "export default {};"),
    "plugin.js": (
        {"plugin.js": "export const p = 1;", "vite.config.js": "import { p } from './plugin';\nexport default { p };"},
        ("1", "3"),
    ),
    "postcss.config.cjs": ({"postcss.config.cjs": "module.exports = {};"}, None),
    "base.json": (
        {"tsconfig.json": {"extends": "./base.json"}, "base.json": {}},
        {"compilerOptions": {"jsx": "react"}},
    ),
    "src/__mocks__/t.js": (
        {".storybook/preview.js": "sb.mock(import('../src/t.js'));", "src/__mocks__/t.js": "export const a = 1;"},
        ("1", "3"),
    ),
    ".env": ({}, "STORYBOOK_X=1"),
    "tsconfig.json": ({"tsconfig.json": {}}, {"compilerOptions": {"jsx": "react"}}),
    "assets/logo.svg": (main_with("staticDirs: [{ from: '../assets', to: '/' }]"), "<svg />"),
    "addon/extra.js": (
        main_with("previewAnnotations: (all) => [...all, require.resolve('../addon/extra.js')]")
        | {"addon/extra.js": "export const a = 1;"},
        ("1", "3"),
    ),
    "src/_all.scss": (
        {"src/_all.scss": "", "vite.config.js": "export default { scss: { additionalData: `@use '/src/all';` } };"},
        "$a: 1;",
    ),
}


@pytest.mark.parametrize("path", GLOBAL_EDITS)
def test_what_the_config_reaches_affects_every_story(live, path):
    files, edit = GLOBAL_EDITS[path]
    project = live(CONFIGURED | files)
    project.apply({path: edit})
    outcome = project.ask("stories.changed")
    assert (project.changed_ids(), outcome.data["changedConfigFiles"]) == (BOTH, [path])
    assert f"Every story is affected, since the preview or the config depends on `{path}`." in outcome.markdown
    assert "user--story" not in outcome.markdown


def test_each_file_that_reaches_the_config_is_named(live):
    project = live(CONFIGURED | {"src/global.css": "@import './p.css', './q.css';", "src/p.css": "", "src/q.css": ""})
    project.apply({"src/p.css": "a {}", "src/q.css": "b {}"})
    assert project.changed()["changedConfigFiles"] == ["src/p.css", "src/q.css"]


@pytest.mark.parametrize(
    "edits",
    [
        {"src/t.js": ("2", "3")},
        {".storybook/preview.js": ("export", "// Why.\nexport")},
        {".storybook/theme.js": ("1", "3"), ".storybook/manager-head.html": "<title>x</title>"},
        {"tsconfig.json": {"compilerOptions": {"strict": True}}},
        {"package.json": ('"type"', '"version": "2.0.0", "type"')},
        {"README.md": "Hello", ".storybook/storybook.lock": "{}"},
        {"examples/app/yarn.lock": "a"},
    ],
    ids=lambda edits: next(iter(edits)),
)
def test_what_only_sits_near_the_config_affects_none(live, edits):
    manager = {".storybook/manager.js": "import './theme';", ".storybook/theme.js": "window.theme = 1;"}
    project = live(CONFIGURED | manager | {"tsconfig.json": {}})
    project.apply(edits)
    assert project.changed_ids() == set()


@pytest.mark.parametrize(
    "edits", [{"pnpm-lock.yaml": "b"}, {"patches/dep+1.patch": "a"}, {"package.json": ('"dep": "1"', '"dep": "2"')}]
)
def test_other_dependencies_affect_the_stories_that_import_any(live, edits):
    files = single("import { x } from './x';") | {"src/x.ts": "export { x } from 'dep';", "pnpm-lock.yaml": "a"}
    assert_reaches(live(files), edits, USER)
