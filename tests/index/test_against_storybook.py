"""Each project here is indexed by a real `storybook index` too, and every field must agree."""

import pytest

from index.forms import CSF, MDX, PREVIEW
from support.packages import svelte_packages
from support.project import story_file
from support.storybook import storybook_index

BASE = "framework: '@storybook/react-vite', addons: ['@storybook/addon-docs']"
AUTO = "export default { tags: ['autodocs'] }; export const A = {};"
FILES = {
    "src/a/One.stories.js": AUTO,
    "src/a/Two.story.ts": story_file("Given/Two", "A"),
    "src/b/Three.stories.tsx": AUTO,
    "src/b/skip.stories.js": AUTO,
    "src/Intro.mdx": "# Intro\n",
    "../outside/Far.stories.js": AUTO,
}


def assert_same(project):
    expected = storybook_index(project)
    assert expected, "the fixture matches no story"
    assert project.entries() == expected
    assert list(project.entries()) == list(expected)
    assert project.diagnostics() == []


def test_every_form_of_story_and_page(make_project):
    main = f"export default {{ {BASE}, stories: ['../src/**/*.mdx', '../src/**/*stories.@(js|jsx|mjs|ts|tsx)'] }};"
    assert_same(make_project(CSF | MDX | PREVIEW | {".storybook/main.js": main}, packages=True))


def test_the_sample(shared_acme):
    assert_same(shared_acme)


STATIC_CONFIGS = {
    "typed": {
        ".storybook/main.ts": """
            import type { StorybookConfig } from '@storybook/react-vite';
            import { dirname, join } from 'node:path';
            import { fileURLToPath } from 'node:url';
            const here = dirname(fileURLToPath(import.meta.url));
            const getAbsolutePath = (name: string) => dirname(fileURLToPath(import.meta.resolve(`${name}/package.json`)));
            const folder = '../src';
            const config = {
              framework: { name: getAbsolutePath('@storybook/react-vite'), options: {} },
              addons: [getAbsolutePath('@storybook/addon-docs')],
              stories: [`${folder}/a/*.{stories,story}.{js,ts}`, join(here, '../src/b/!(skip).stories.*'), folder + '/Intro.mdx'],
              docs: { defaultName: 'Read Me' },
            } satisfies StorybookConfig;
            export default config;
        """,
        ".storybook/preview.js": "export const tags = ['named', '!test'];",
    },
    "specifiers": {
        ".storybook/main.mts": f"""
            import {{ defineMain }} from '@storybook/react-vite/node';
            export default defineMain({{ {BASE}, stories: [
              {{ directory: '../src/a', titlePrefix: 'Pre/Fix', files: '*.(stories|story).*' }},
              {{ directory: '../../outside', titlePrefix: 'Far' }},
              '../src/b',
              '../src/a/One.stories.js',
            ] }});
        """,
        ".storybook/preview.js": "const preview = { tags: ['autodocs'] }; export default preview;",
    },
    "inherited": {
        ".storybook/main.mjs": """
            import base from './base.mjs';
            export default { ...base, stories: [...base.stories, '../src/!(a)/*.stories.@(tsx)'] };
        """,
        ".storybook/base.mjs": f"export default {{ {BASE}, stories: ['../src/a/**/*.stories.js'] }};",
    },
    "no docs addon": {
        ".storybook/main.js": "export default { framework: '@storybook/react-vite', stories: ['../src/**/*.stories.*'] };"
    },
}


@pytest.mark.parametrize("name", STATIC_CONFIGS)
def test_static_configs_need_no_installed_storybook(make_project, name):
    installed = make_project(FILES | STATIC_CONFIGS[name], packages=True)
    assert_same(installed)
    assert make_project(FILES | STATIC_CONFIGS[name]).entries() == installed.entries()


def test_a_commonjs_config_of_storybook_8(make_project):
    main = f"const path = require('path'); module.exports = {{ {BASE}, stories: [path.resolve(__dirname, '../src/a/*.js')] }};"
    assert list(make_project(FILES | {".storybook/main.cjs": main}).entries()) == ["one--docs", "one--a"]


COMPUTED = f"""
    import {{ readdirSync }} from 'node:fs';
    console.log('noise on stdout');
    export default {{ {BASE}, stories: async () =>
      readdirSync('packages').map((name) => ({{ directory: `../packages/${{name}}`, titlePrefix: name }})) }};
"""


@pytest.mark.parametrize("packages", [True, False])
def test_computed_stories_follow_what_the_function_read(make_project, packages):
    project = make_project({".storybook/main.js": COMPUTED, "packages/a/X.stories.js": AUTO}, packages=packages)
    assert list(project.json("index")["entries"]) == ["a-x--docs", "a-x--a"]
    project.write({"packages/b/Y.stories.js": AUTO})
    assert "b-y--a" in project.entries()
    if packages:
        assert_same(project)


def test_a_config_that_is_changed_after_its_literal(make_project):
    main = f"const c = {{ {BASE}, stories: ['../src/a/*.js'] }}; c.stories.push('../src/b/*.tsx'); export default c;"
    assert_same(make_project(FILES | {".storybook/main.js": main}, packages=True))


def test_a_custom_indexer(make_project):
    main = f"""
        import {{ readFileSync }} from 'node:fs';
        const json = {{
          test: /\\.json$/,
          createIndex: async (file, {{ makeTitle }}) => {{
            const {{ title, stories }} = JSON.parse(readFileSync(file, 'utf8'));
            return stories.map((exportName) => ({{ type: 'story', importPath: file, exportName, title: makeTitle(title), tags: ['json'] }}));
          }},
        }};
        export default {{ {BASE}, experimental_indexers: (existing) => [...existing, json],
          stories: [{{ directory: '../src', titlePrefix: 'P', files: '**/*.stories.@(js|json)' }}] }};
    """
    files = {"src/A.stories.json": {"title": "Data", "stories": ["oneTwo"]}, "src/B.stories.json": {"stories": ["B"]}}
    project = make_project(FILES | files | {".storybook/main.js": main}, packages=True)
    assert_same(project)
    project.write({"src/A.stories.json": "{ broken", "src/B.stories.json": {"stories": ["Fresh"]}})
    assert {"p-b--fresh", "p-a-one--a"} <= project.entries().keys()
    assert [(item["file"], item["code"]) for item in project.diagnostics()] == [
        ("src/A.stories.json", "indexer-failed")
    ]


def test_svelte_csf(make_project):
    files = {
        ".storybook/main.js": """
            export default { framework: '@storybook/svelte-vite', stories: ['../src/*.stories.svelte'],
              addons: ['@storybook/addon-docs', '@storybook/addon-svelte-csf'] };
        """,
        "src/Button.stories.svelte": """
            <script module lang="ts">
              import { defineMeta as meta } from '@storybook/addon-svelte-csf';
              const { Story: S } = meta({ title: 'Kit/Button', tags: ['autodocs'], play: async () => {} });
            </script>
            <!-- <S name="Commented" /> -->
            {#snippet template(args)}<p>It's {args.a > 1 ? '}' : `${'<S'}`}<br></p>{/snippet}
            <S name="With long-name (2)" tags={['extra', '!test']} args={{ text: "a > b", on: () => {} }} {template} />
            <S exportName="Explicit" name={'Shown'} play={async () => {}}><b>x</b></S>
            <S exportName="OnlyExport" />
            {#if true}<S name="Conditional" />{/if}
            <div><S name="Nested" /></div>
            <style>p > b { color: red; }</style>
        """,
        "src/Auto.stories.svelte": """
            <script module>
              import { defineMeta } from '@storybook/addon-svelte-csf';
              const { Story } = defineMeta({});
            </script>
            <Story name="HTML thing" />
        """,
    }
    assert_same(make_project(files, packages=svelte_packages()))
