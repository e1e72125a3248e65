"""Usages in JSX, in a project whose dependencies are not installed."""

import pytest

from storyd.services.code.popularity import rough_count
from support.mockups import node, spec

SYSTEM = {
    "package.json": {"dependencies": {"react": "19", "@kit/core": "1", "@mui/material": "7", "styled-components": "6"}},
    "tsconfig.json": {"compilerOptions": {"jsx": "react-jsx", "paths": {"@/*": ["./src/*"]}}},
    "src/ui/Button.tsx": """
        export enum Kind { Quiet = 'quiet', Loud = 'loud' }
        export const presets = { danger: { kind: 'danger', small: true } };
        export const WIDE = 320;
        export function Button(props: { kind?: string }) { return <button {...props} />; }
        export default Button;
    """,
    "src/ui/Button.stories.tsx": """
        import { Button, presets } from './Button';
        export default { title: 'Actions/Button', component: Button, args: { kind: 'plain' } };
        export const Plain = {};
        export const Loud = { args: { kind: 'loud', small: true } };
        export const Again = { args: { ...Loud.args, wide: 1 } };
        export const Preset = { args: presets.danger };
        export const Drawn = { render: (args) => <Button {...args} kind="drawn" /> };
    """,
    "src/ui/Menu.tsx": """
        const MenuItem = () => <li />;
        const Base = () => <ul />;
        export const Menu = Object.assign(Base, { Item: MenuItem });
    """,
    "src/ui/Menu.stories.tsx": "import { Menu } from './Menu'; export default { component: Menu }; export const A = {};",
    "src/ui/tabs/parts.tsx": "export const Root = () => <div />; export const Tab = () => <a />;",
    "src/ui/Fancy.tsx": """
        import styled from 'styled-components';
        import { Button } from './Button';
        export const Fancy = styled(Button).attrs({})<{ $on: boolean }>`color: red;`;
    """,
    "src/ui/index.ts": """
        export * from './Button';
        export * from './Menu';
        export { default as Action } from './Button';
        export * as Tabs from './tabs/parts';
        export { Select as Picker } from '@kit/core';
    """,
    "src/kit.ts": "export * from '@kit/core';",
}
BUTTON = "import { Button, Kind, presets, WIDE } from '@/ui';\n"
CASES = {
    "an alias": ("Button", "import { Button as B } from '@/ui'; <B a='1' />", [{"a": "1"}]),
    "a default import": ("Button", "import Btn from '../ui/Button'; <Btn a />", [{"a": True}]),
    "a barrel's new name": ("Button", "import { Action } from '@/ui'; <Action a={2} />", [{"a": 2}]),
    "a namespace": ("Button", "import * as ui from '@/ui'; <ui.Button a={null} />; f(ui.Button)", [{"a": None}, {}]),
    "a local constant": ("Button", BUTTON + "function F() { const B = Button; return <B a={-1} />; }", [{"a": -1}]),
    "destructuring": ("Menu.Item", "import { Menu } from '@/ui'; const { Item: I } = Menu; <I a />", [{"a": True}]),
    "a part": ("Menu.Item", "import { Menu } from '@/ui'; <Menu><Menu.Item a /></Menu>", [{"a": True}]),
    "a part is not its owner": ("Menu", "import { Menu } from '@/ui'; <Menu b><Menu.Item a /></Menu>", [{"b": True}]),
    "a namespace's part": ("Tabs.Tab", "import { Tabs } from '@/ui'; <Tabs.Root><Tabs.Tab /></Tabs.Root>", [{}]),
    "a whole namespace": ("Tabs", "import { Tabs } from '@/ui'; <Tabs.Root><Tabs.Tab /></Tabs.Root>", [{}, {}]),
    "styled elsewhere": ("Button", "import { Fancy } from '../ui/Fancy'; <Fancy a />", [{"a": True}]),
    "styled here": ("Button", BUTTON + "const Big = styled(Button)({}); <Big a />", [{"a": True}]),
    "a higher-order component": ("Button", BUTTON + "const T = withTheme(memo(Button)); <T a />", [{"a": True}]),
    "a lazy import": ("Button", "const L = lazy(() => import('../ui/Button')); <L a />", [{"a": True}]),
    "a lazy named import": (
        "Menu",
        "const L = React.lazy(() => import('@/ui').then((m) => ({ default: m.Menu }))); <L />",
        [{}],
    ),
    "require": ("Button", "const { Button } = require('../ui'); <Button />", [{}]),
    "createElement": ("Button", BUTTON + "React.createElement(Button, { a: 1 }, 'x')", [{"a": 1}]),
    "passed on": ("Button", BUTTON + "<div as={Button} />; const table = { b: Button };", [{}, {}]),
    "types and members": (
        "Button",
        BUTTON + "type P = Props<typeof Button>; Button.displayName; export { Button }",
        [],
    ),
    "comments and strings": ("Button", BUTTON + "// <Button />\nconst s = '<Button />'; <p>Button</p>", []),
    "a parameter of the same name": ("Button", BUTTON + "const F = ({ Button }) => <Button />;", []),
    "another Button": ("Button", "import { Button } from '@kit/core'; <Button />", []),
    "type arguments": ("Button", BUTTON + "<Button<Row> a='&amp;' />", [{"a": "&"}]),
    "a constant": ("Button", BUTTON + "const k = 'x'; <Button a={k} b={`${k}y` as const} />", [{"a": "x", "b": "xy"}]),
    "imported constants": ("Button", BUTTON + "<Button a={Kind.Loud} b={WIDE} />", [{"a": "loud", "b": 320}]),
    "a shadowed constant": ("Button", BUTTON + "const k = 'x'; (k) => <Button a={k} />", [{"a": {"code": "k"}}]),
    "a shadowed import": ("Button", BUTTON + "(WIDE) => <Button a={WIDE} />", [{"a": {"code": "WIDE"}}]),
    "a variable": ("Button", BUTTON + "function F() { let k = 1; <Button a={k} /> }", [{"a": {"code": "k"}}]),
    "a condition": (
        "Button",
        BUTTON + "<Button a={x ? 'p' : 'q'} />",
        [{"a": {"code": "x ? 'p' : 'q'", "oneOf": ["p", "q"]}}],
    ),
    "a spread, in order": (
        "Button",
        BUTTON + "function F() { const p = { a: 1, b: 1 }; return <Button a={0} {...p} b={2} />; }",
        [{"a": 1, "b": 2}],
    ),
    "an imported spread": (
        "Button",
        BUTTON + "const p = { ...presets.danger, small: false }; <Button kind='x' {...p} />",
        [{"kind": "danger", "small": False}],
    ),
    "a spread under a condition": ("Button", BUTTON + "<Button {...(x && { a: 1 })} />", [{"a": 1}]),
    "an object that is changed": ("Button", BUTTON + "() => { const p = { a: 1 }; p.a = x; <Button {...p} /> }", [{}]),
    "a package's": ("@kit/core#Select", "import { Select } from '@kit/core'; <Select a />", [{"a": True}]),
    "a package's, renamed": ("@kit/core#Select", "import { Picker } from '@/ui'; <Picker />", [{}]),
    "a package's, by a star": ("@kit/core#Select", "import { Select } from '@/kit'; <Select />", [{}]),
    "a package's entry": ("@mui/material#Chip", "import C from '@mui/material/Chip'; <C />", [{}]),
    "a package's part": ("@kit/core#Table.Row", "import * as K from '@kit/core'; <K.Table.Row />", [{}]),
}
PATHS = {name: f"src/app/case{number}.tsx" for number, name in enumerate(CASES)}


@pytest.fixture(scope="module")
def project(open_project):
    return open_project(SYSTEM | {PATHS[name]: code for name, (_, code, _) in CASES.items()})


@pytest.mark.parametrize("name", CASES)
def test_use_is_followed(project, name):
    of, _, expected = CASES[name]
    assert project.props(of, PATHS[name]) == expected


def test_each_story_is_one_use_with_its_args(project):
    usages = project.usages("Button", "src/ui/Button.stories.tsx")
    assert [(usage["name"], usage["form"], usage["props"]) for usage in usages] == [
        ("Plain", "args", {"kind": "plain"}),
        ("Loud", "args", {"kind": "loud", "small": True}),
        ("Again", "args", {"kind": "loud", "small": True, "wide": 1}),
        ("Preset", "args", {"kind": "danger", "small": True}),
        ("Drawn", "render-args", {"kind": "plain"}),
        ("Button", "tag", {"kind": "drawn"}),
    ]
    assert {usage["kind"] for usage in usages} == {"story"}


def test_the_count_in_docs_equals_that_of_the_index(project):
    found, indexed = project.app_counts()
    assert found == indexed
    assert found["actions-button"] > 20


def test_what_cannot_be_seen_is_named(open_project):
    files = {
        "src/a.tsx": BUTTON
        + "import { Gone } from './gone';\n({ As, ...rest }) => <As><Gone /><Button {...rest} /></As>",
        "src/broken.tsx": BUTTON + "const a = <Button kind='ok' />;\nconst b = ((;",
        "src/wide.tsx": "<p />".encode("utf-16"),
        "src/page.astro": "<Button />",
    }
    answer = open_project(SYSTEM | files).answer("Button.kind")
    assert [(tag["name"], tag.get("import")) for tag in answer.data["unknownTags"]] == [
        ("As", None),
        ("Gone", "./gone"),
    ]
    unread = {item["file"] for item in answer.data["unreadFiles"]}
    assert unread == {"src/broken.tsx", "src/wide.tsx", "src/page.astro"}
    assert [(usage["file"], usage["spreads"]) for usage in answer.data["mayAlsoSet"]] == [("src/a.tsx", ["rest"])]
    assert "src/broken.tsx:2 `ok`" in answer.markdown
    assert "may also set it at src/a.tsx:3" in answer.markdown
    assert "`./gone`" in answer.markdown


def test_places_count_characters_however_the_file_is_saved(open_project):
    text = "\ufeff" + BUTTON + "\t<p>日本😀<Button kind='é' /></p>"
    project = open_project(SYSTEM | {"src/my page.tsx": text.replace("\n", "\r\n").encode()})
    [usage] = project.usages("Button", "src/my page.tsx")
    assert (usage["line"], usage["column"], usage["props"]) == (2, 9, {"kind": "é"})


def test_kinds_of_file_and_what_is_left_out(open_project):
    use = BUTTON + "<Button />"
    skipped = ("dist/a.js", "ignored/a.tsx", "src/a.min.js", ".cache/a.tsx", "src/node_modules/a/a.tsx")
    kinds = {"src/a.test.tsx": "test", "src/__tests__/b.tsx": "test", ".storybook/preview.tsx": "story"}
    kinds |= {"src/build/c.tsx": "app", "src/latest.tsx": "app", "src/story/History.tsx": "app"}
    files = dict.fromkeys((*skipped, *kinds), use.replace("@/ui", "/src/ui"))
    mockup = {"mockups/m/spec.json": spec(node("Button", kind="loud"))}
    project = open_project(SYSTEM | files | mockup | {".gitignore": "ignored"})
    found = {usage["file"]: usage["kind"] for usage in project.usages("Button") if "stories" not in usage["file"]}
    assert found == kinds | {"mockups/m/spec.json": "mockup"}
    assert project.props("Button.kind", "mockups/m/spec.json") == [{"kind": "loud"}]


@pytest.mark.parametrize("marker", [{".git/HEAD": "ref: refs/heads/main"}, {}], ids=["git", "only a workspace"])
def test_sibling_apps_are_read_before_any_install_or_build(open_project, marker):
    files = {
        "package.json": {"workspaces": ["packages/*", "apps/*"]},
        "packages/ui/package.json": {"name": "@acme/ui", "main": "dist/index.js", "types": "dist/index.d.ts"},
        "packages/ui/src/index.ts": "export { Button } from './Button';",
        "packages/ui/src/Button.tsx": SYSTEM["src/ui/Button.tsx"],
        "packages/ui/src/Button.stories.tsx": SYSTEM["src/ui/Button.stories.tsx"],
        "apps/web/package.json": {"name": "web", "dependencies": {"@acme/ui": "workspace:*"}},
        "apps/web/Page.tsx": "import { Button } from '@acme/ui'; <Button kind='far' />",
    }
    project = open_project(files | marker, inside="packages/ui")
    assert project.props("Button", "../../apps/web/Page.tsx") == [{"kind": "far"}]


def test_a_workspace_package_with_no_exports_is_read_file_by_file(open_project):
    files = {
        "package.json": {"workspaces": ["packages/*", "apps/*"]},
        "packages/ui/package.json": {"name": "@acme/ui", "peerDependencies": {"react": "19"}},
        "packages/ui/parts/chip.tsx": "export const Chip = (props: { tone: string }) => <b />;",
        "apps/web/package.json": {"name": "web", "dependencies": {"@acme/ui": "workspace:*"}},
        "apps/web/Page.tsx": "import { Chip } from '@acme/ui/parts/chip'; <Chip tone='far' />",
    }
    project = open_project(files, inside="apps/web")
    (project / "node_modules/@acme").mkdir(parents=True)
    (project / "node_modules/@acme/ui").symlink_to(project / "../../packages/ui")
    assert project.props("@acme/ui#Chip") == [{"tone": "far"}]


def test_a_name_that_is_misspelt_or_ambiguous_is_not_answered(open_project):
    twin = "export const Card = () => <div />;"
    project = open_project(SYSTEM | {"src/a/Card.tsx": twin, "src/b/Card.tsx": twin})
    assert (project.answer("Buton").ok, project.answer("Buton").data["suggestions"]) == (False, ["Button"])
    assert project.answer("Card").data["suggestions"] == ["src/a/Card.tsx#Card", "src/b/Card.tsx#Card"]
    assert project.usages("src/a/Card.tsx#Card") == []
    assert 'Did you mean "kind"?' in project.answer("Button.knid").markdown


def test_the_rough_count_for_search_goes_by_tags_in_the_app(open_project):
    files = {
        "src/a.tsx": BUTTON + "<Button><Button /></Button>; useRef<Button>()",
        "src/a.test.tsx": BUTTON + "<Button />; <Select />",
        "src/b.tsx": "import { Select } from '@kit/core'; <Select />",
    }
    project = open_project(SYSTEM | files)
    ids = ("actions-button", "@kit/core#Select", "@mui/material#Select")
    assert [project.read(rough_count, id) for id in ids] == [2, 1, 0]
