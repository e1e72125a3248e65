"""Examples that can be pasted."""

import textwrap

import pytest

from support.accuracy import broken_snippets, compiler_errors, shown_components, snippets_of

HEAD = "import { Box } from './Box';\nimport { fn } from 'storybook/test';\nimport { unused } from 'unused';\n"
BOX = "import { Box } from './src/Box';\n\n"
META = "export default { title: 'T', component: Box, args: { size: 1 } };\n"

CASES = {
    "args and spreads": (
        """
        const LABEL = 'Say "hi"';
        const base = { tone: 'a', on: true };
        export const Other = { args: { ...base, off: false } };
        export const S = { ...Other, args: { ...Other.args, label: LABEL, size: undefined, children: 'a < b' } };
        """,
        """
        const S = () => <Box tone="a" on off={false} label={'Say "hi"'}>{'a < b'}</Box>;""",
    ),
    "local names": (
        """
        type Row = { id: number };
        const make = (id: number): Row => ({ id });
        const rows = [make(1)], ignored = 2;
        export const S = { args: { rows, onPick: fn(), actions: [{ run: fn() }] } };
        """,
        """
        type Row = { id: number };

        const make = (id: number): Row => ({ id });

        const rows = [make(1)];

        const S = () => (
          <Box size={1} rows={rows} onPick={() => {}} actions={[{ run: () => {} }]} />
        );""",
    ),
    "a bound template": (
        """
        const Template = (args) => <Box size={9} {...args} tone="fixed" title={args.tone} />;
        export const S = Template.bind({});
        S.args = { tone: 'lost', children: 'Hi' };
        """,
        """
        const S = () => <Box size={1} tone="fixed" title={'lost'}>Hi</Box>;""",
    ),
    "a render variable that destructures": (
        """
        function draw({ size, ...rest }) { return <Box {...rest} width={size} />; }
        export const S = { render: draw, args: { tone: 'a' } };
        """,
        """
        const Render = ({ size, ...rest }) => { return <Box {...rest} width={size} />; };

        const S = () => <Render size={1} tone="a" />;""",
    ),
    "a name that the body would capture": (
        """
        const items = [1];
        export const S = { args: { items }, render(args) { const items = [2]; return <Box {...args}>{items}</Box>; } };
        """,
        """
        const items = [1];

        const Render = (args) => { const items = [2]; return <Box {...args}>{items}</Box>; };

        const S = () => <Render size={1} items={items} />;""",
    ),
    "a mapping": (
        "export const S = { args: { icon: 'star' }, argTypes: { icon: { mapping: { star: <i /> } } } };",
        "\nconst S = () => <Box size={1} icon={<i />} />;",
    ),
    "a template literal keeps its lines": (
        "export const S = {\n  args: {\n    code: `a\n  b`,\n  },\n};",
        "\nconst S = () => <Box size={1} code={`a\n  b`} />;",
    ),
}


@pytest.fixture(scope="module")
def project(make_shared_project):
    return make_shared_project({"src/Box.tsx": "export const Box = () => null;"})


def story_of(project, source):
    project.write({"src/T.stories.tsx": HEAD + META + textwrap.dedent(source)})
    return project.call("docs.showStory", storyId="t--s")["data"]["entry"]["component"]["stories"][0]


@pytest.mark.parametrize("name", CASES)
def test_snippets(project, name):
    source, expected = CASES[name]
    story = story_of(project, source)
    assert f"{story['import']}\n\n{story['snippet']}" == BOX + textwrap.dedent(expected).strip("\n")
    assert "note" not in story


@pytest.mark.parametrize(
    ("source", "shown", "why"),
    [
        (
            "const make = (a) => JSON.parse(a);\nexport const S = make('{}');",
            "const make = (a) => JSON.parse(a);\n\nconst S = make('{}');",
            "put together",
        ),
        (
            "export const S = { render: (_, { globals }) => globals.x };",
            "const S = { render: (_, { globals }) => globals.x };",
            "context",
        ),
        ("import { X } from './gone';\nexport const S = () => <X />;", "const S = () => <X />;", "leads to no file"),
    ],
)
def test_what_cannot_be_reduced_is_said(project, source, shown, why):
    story = story_of(project, source)
    assert story["snippet"] == shown
    assert why in story["note"]


PUBLIC = {"name": "@kit/ui", "main": "dist/index.js"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, "import Box from './src/box/Box';"),
        ({"tsconfig.json": {"compilerOptions": {"paths": {"#/*": ["./src/*"]}}}}, "import Box from '#/box/Box';"),
        (
            {"package.json": PUBLIC, "src/index.ts": "export { default as Box } from './box/Box';"},
            "import { Box } from '@kit/ui';",
        ),
        (
            {"package.json": PUBLIC, "src/index.ts": "export { default as KitBox } from './box/Box';"},
            "import { KitBox as Box } from '@kit/ui';",
        ),
        ({"package.json": PUBLIC, "src/index.ts": "export const Box = 'another';"}, "import Box from './src/box/Box';"),
        (
            {"package.json": {"name": "ui", "exports": {"./box": {"import": "./dist/esm/box/Box.mjs"}}}},
            "import Box from 'ui/box';",
        ),
        ({"package.json": {"name": "ui", "exports": {"./*": "./src/box/*.tsx"}}}, "import Box from 'ui/Box';"),
        (
            {"src/box/Box.tsx": "/** @import import { Box } from 'told/so'; */\nexport default function Box() {}"},
            "import { Box } from 'told/so';",
        ),
        (
            {"package.json": PUBLIC, "src/index.ts": "export type { default as Box } from './box/Box';"},
            "import Box from './src/box/Box';",
        ),
        (
            {
                "package.json": PUBLIC,
                "src/index.ts": "export { Box } from './box/Box';",
                "src/box/Box.tsx": "export const Box = () => null; export default Box;",
            },
            "import { Box } from '@kit/ui';",
        ),
    ],
    ids=["path", "alias", "entry", "renamed", "not public", "subpath", "wildcard", "tag", "type only", "two names"],
)
def test_the_import_works_from_a_users_code(make_project, files, expected):
    story = "import Box from './Box'; export default { title: 'T', component: Box }; export const S = {};"
    project = make_project(
        {"src/box/Box.tsx": "export default function Box() {}", "src/box/T.stories.tsx": story} | files
    )
    assert project.call("docs.showStory", storyId="t--s")["data"]["entry"]["component"]["import"] == expected


def test_every_example_of_the_sample_type_checks(shared_acme):
    snippets = snippets_of(shown_components(shared_acme))
    options = {"strict": True, "types": ["vite/client"], "paths": {"@/*": [f"{shared_acme.root}/src/*"]}}
    assert compiler_errors(shared_acme.root, snippets, options) == {id: [] for id in snippets}
    assert len(snippets) == 16
    assert list(broken_snippets(shared_acme.root, {"bad": "const A = () => <Missing />;"})) == ["bad"]


def test_reexported_stories_are_shown_under_their_new_meta(make_project):
    meta = "import base from './Pill.stories';\nexport default {{ ...base, title: '{}', args: {{ ...base.args, dark: true }} }};\n"
    project = make_project(
        {
            "src/Pill.tsx": "export const Pill = (p: { text: string; dark?: boolean }) => null;",
            "src/Pill.stories.tsx": "import { Pill } from './Pill';\n"
            "export default { title: 'Pill', component: Pill, args: { text: 'Hi' } };\n"
            "export const Plain = {};\nexport const Long = { args: { text: 'A long one' } };",
            "src/Dark.stories.tsx": meta.format("Dark") + "export * from './Pill.stories';",
            "src/Named.stories.tsx": meta.format("Named") + "export { Plain, Long as Wide } from './Pill.stories';",
        }
    )
    found = [(item["file"], item["code"], item["line"]) for item in project.diagnostics()]
    assert found == [("src/Dark.stories.tsx", "stories-unindexed", 3)]
    component = project.call("docs.show", id="named")["data"]["entry"]["component"]
    assert set(component["reactComponentMeta"]["props"]) == {"text", "dark"}
    assert [(story["import"], story["snippet"]) for story in component["stories"]] == [
        ("import { Pill } from './src/Pill';", 'const Plain = () => <Pill text="Hi" dark />;'),
        ("import { Pill } from './src/Pill';", 'const Wide = () => <Pill text="A long one" dark />;'),
    ]


@pytest.mark.parametrize("parameters", ["{}", "{ docs: { source: { code } } }"], ids=["followed", "raw import"])
def test_a_demo_file_is_shown_as_it_is_now(project, parameters):
    source = (
        "import Demo from './demos/Demo';\nimport code from './demos/Demo?raw';\n"
        f"export const S = {{ render: () => <Demo />, parameters: {parameters} }};"
    )
    for size in (3, 4):
        project.write(
            {"src/demos/Demo.tsx": f"import {{ Box }} from '../Box';\nexport default () => <Box size={{{size}}} />;"}
        )
        story = story_of(project, source)
        assert story["import"] == BOX.strip()
        assert story["snippet"].endswith(f"() => <Box size={{{size}}} />;")


def test_a_config_is_read_through_its_own_helpers(make_project):
    project = make_project(
        {
            ".storybook/help.js": "export const fw = () => '@storybook/vue3-vite';\n"
            "export const resolve = (glob) => `../src/${glob}`;",
            ".storybook/main.js": "import { fw, resolve } from './help.js';\n"
            "throw new Error('It must not be run.');\n"
            "export default { framework: fw(), stories: [resolve('*.stories.js')] };",
            "src/Box.vue": "<template><b /></template>",
            "src/T.stories.js": "import Box from './Box.vue';\nexport default { title: 'T', component: Box };\n"
            "const make = (text) => ({ args: { text } });\nexport const S = make('Yo');",
        }
    )
    (story,) = project.call("docs.showStory", storyId="t--s")["data"]["entry"]["component"]["stories"]
    assert story["snippet"].endswith('<template>\n  <Box text="Yo" />\n</template>')
    assert project.diagnostics() == []
