"""Set-ups in which props or examples could go missing without a word."""

import pytest

from support.packages import npm_packages
from support.project import MAIN

STORY = "import { C } from '%s';\nexport default { title: 'T', component: C };\nexport const S = {};\n"
REACT = "import * as React from 'react';\n"


@pytest.fixture(scope="module")
def packages():
    return npm_packages("react-types", {"react": "19.3.1", "@types/react": "19.3.4"})


@pytest.fixture(scope="module")
def project(make_shared_project, packages):
    return make_shared_project({"src/T.stories.tsx": STORY % "./C"}, packages=packages)


def shown(project):
    return project.call("docs.show", id="t")["markdown"]


def shown_for(project, source, extension="tsx", **others):
    for path in project.root.glob("src/C.*"):
        path.unlink()
    project.write({f"src/C.{extension}": REACT + source} | {f"src/{name}.js": text for name, text in others.items()})
    return shown(project)


def with_workspace_package(make_project, manifest, files):
    project = make_project(
        {"src/T.stories.tsx": STORY % "@repo/kit", "../kit/package.json": {"name": "@repo/kit"} | manifest}
    )
    project.write({f"../kit/{name}": text for name, text in files.items()})
    (project / "node_modules/@repo").mkdir(parents=True)
    (project / "node_modules/@repo/kit").symlink_to(project / "../kit")
    return project


SOURCE = {
    "src/index.tsx": "/** From the source. */\nexport function C({ pad = 2 }: { pad?: number; tone: 'a' }) { return <i />; }"
}
BUNDLE = {"dist/esm/index.js": "export function C({ pad = 2, ...rest }) {}"}
TYPES = {"dist/types/index.d.ts": "export declare function C(props: { pad?: number; tone: 'a' }): null;"}


@pytest.mark.parametrize(
    "manifest",
    [
        {"main": "dist/esm/index.js", "types": "dist/types/index.d.ts"},
        {"exports": {".": {"types": "./src/index.tsx", "import": "./dist/esm/index.js"}}},
    ],
)
def test_a_built_workspace_package_is_read_from_its_types_and_source(make_project, manifest):
    markdown = shown(with_workspace_package(make_project, manifest, SOURCE | BUNDLE | TYPES))
    for expected in (
        'tone: "a";',
        "pad?: number = 2;",
        "From the source.",
        "kit/src/index.tsx",
        "import { C } from '@repo/kit';",
    ):
        assert expected in markdown


def test_an_unbuilt_workspace_package_says_so(make_project):
    project = with_workspace_package(
        make_project, {"main": "dist/esm/index.js", "types": "dist/types/index.d.ts"}, SOURCE
    )
    assert "Build that workspace package" in shown(project)


def test_a_librarys_private_alias_is_not_offered_to_its_users(make_project):
    library = {
        "../kit/package.json": {"name": "kit", "exports": {"./parts/*": "./src/*"}},
        "../kit/tsconfig.json": {"compilerOptions": {"paths": {"@/*": ["./src/*"]}}},
        "../kit/src/c.tsx": "export const C = () => null;",
        "../kit/src/T.stories.tsx": STORY % "@/c",
    }
    project = make_project(library | {".storybook/main.js": "export default { stories: ['../../kit/src'] };"})
    assert "import { C } from 'kit/parts/c.tsx';" in shown(project)
    project.write({"../kit/package.json": {"name": "kit"}})
    assert "import { C } from '../kit/src/c';" in shown(project)


@pytest.mark.parametrize(
    ("source", "extension", "listed", "is_open"),
    [
        (
            "export const C = React.forwardRef(({ label, size = 'm' }, ref) => <i />);",
            "jsx",
            "size?: any = 'm';",
            False,
        ),
        ("export const C = React.memo((props) => <i>{props.label}</i>);", "jsx", "label?: any;", False),
        (
            "export class C extends React.Component { render() { const { b } = this.props; return b; } }",
            "jsx",
            "b?: any;",
            False,
        ),
        ("export const C = ({ a, ...rest }) => <i {...rest} />;", "jsx", "a?: any;", True),
        ("export const C = React.forwardRef((props: any, ref) => <i {...props} />);", "tsx", "", True),
        ("export class C extends React.Component<any> { render() { return this.props.b; } }", "tsx", "b?: any;", True),
        (
            "export const C = (p: { a: 1; [k: `data-${string}`]: string }) => null;",
            "tsx",
            "[key: `data-${string}`]: string;",
            False,
        ),
    ],
)
def test_untyped_props_are_never_called_none(project, source, extension, listed, is_open):
    markdown = shown_for(project, source, extension)
    assert listed in markdown
    assert "no props" not in markdown
    assert ("The props are unknown" in markdown) == is_open


@pytest.mark.parametrize(
    ("base", "named"),
    [
        ("Omit<JSX.IntrinsicElements['button'], 'ref'>", "`JSX.IntrinsicElements` is not defined in src/C.tsx"),
        ("React.NoSuchType<any>", '`React.NoSuchType` from "react"'),
        ("/* é😀 */ Undeclared", "`Undeclared` is not defined"),
    ],
)
def test_a_base_type_that_is_not_found_is_named(project, base, named):
    markdown = shown_for(project, f"interface P extends {base} {{ a: 1 }}\r\nexport const C = (p: P) => null;")
    assert f"The props are incomplete. {named}" in markdown


def test_a_dependency_that_lacks_its_own_import(make_project):
    project = make_project(
        {
            "src/T.stories.tsx": STORY % "lib",
            "node_modules/lib/index.d.ts": "import { X } from './x';\ninterface P extends X { a: 1 }\nexport declare const C: (p: P) => null;",
        }
    )
    assert '`X` from "./x" cannot be resolved in node_modules/lib/index.d.ts' in shown(project)
    project.write({"node_modules/lib/x.d.ts": "export interface X { x: 1 }"})
    assert "x: 1;" in shown(project)


@pytest.mark.parametrize(
    ("path", "text", "head"),
    [
        ("types/+types/C.ts", "export interface Base { b: 1 }", "import type { Base } from './+types/C';"),
        ("src/generated/base.d.ts", "interface Base { b: 1 }", ""),
        ("src/globals.ts", "interface Base { b: 1 }", ""),
        (".cache/types/base.d.ts", "export {}; declare global { interface Base { b: 1 } }", ""),
    ],
)
def test_generated_and_global_types_count_once_they_exist(make_project, path, text, head):
    tsconfig = {"compilerOptions": {"rootDirs": ["src", "types"]}, "include": ["src", ".cache/types/*.d.ts"]}
    component = f"{head}\ninterface P extends Base {{ a: 1 }}\nexport const C = (p: P) => null;"
    project = make_project(
        {
            "src/T.stories.tsx": STORY % "./C",
            "src/C.tsx": component,
            "tsconfig.json": tsconfig,
            ".gitignore": "generated",
        }
    )
    assert "`Base`" in shown(project)
    project.write({path: text})
    assert "b: 1;" in shown(project)


def test_defaults_and_tags_stay_with_their_own_component(project):
    helper = "const tv = (config: object) => (given: object) => '';\nconst styles = tv({ variants: {}, defaultVariants: { size: 's' } });\n"
    inner = "/** @deprecated */\nconst Inner = (p: { size?: string }) => styles(p);\n"
    assert "size?: string = 's';" in shown_for(project, f"{helper}{inner}export const C = React.memo(Inner);")
    for outer in ("(p: { size?: string }) => <Inner size='l' {...p} />", "big(Inner)"):
        big = "const big = (I: typeof Inner) => (p: { size?: string }) => <I size='l' {...p} />;\n"
        markdown = shown_for(project, f"{helper}{inner}{big}/** Fresh. */\nexport const C = {outer};")
        assert "size?: string;" in markdown
        assert "Deprecated" not in markdown


def test_prop_types_are_followed_across_files(project):
    source = "import P from 'prop-types';\nimport { KINDS, base } from './shared';\nexport const C = () => null;\n"
    shared = "import P from 'prop-types';\nexport const KINDS = { A: 'a', B: 'b' }, base = { id: P.string.isRequired };"
    markdown = shown_for(
        project, source + "C.propTypes = { ...base, kind: P.oneOf([KINDS.A, KINDS.B]) };", "jsx", shared=shared
    )
    assert '  id: string;\n  kind?: "a" | "b";' in markdown
    assert "Note" not in markdown


def test_omitted_dom_props_and_enum_values_are_shown(project):
    markdown = shown_for(
        project,
        "enum Tone { Info = 'i', Warn = 'w' }\nexport const C = (p: Omit<React.ComponentProps<'input'>, 'size' | 'onBlur'> & { t: Tone }) => null;",
    )
    assert "props, without onBlur, size)" in markdown
    assert 'enum Tone { Info = "i", Warn = "w" }' in markdown


def test_a_meta_with_no_component_is_about_the_one_that_its_title_names(make_project):
    story = "import { DatePicker } from './p';\nexport default { title: 'Forms/Date picker' };\nexport const S = () => <DatePicker a={1} />;"
    project = make_project(
        {"src/T.stories.tsx": story, "src/p.tsx": "export const DatePicker = (p: { a: 1 }) => <i />;"}
    )
    assert "a: 1;" in project.text("docs", "show", "DatePicker")
    assert [item["id"] for item in project.call("docs.search", query="picker")["data"]["results"]] == [
        "forms-date-picker"
    ]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "const items = [];\nfor (const n of [1]) items.push(n);\nexport const S = { args: { items } };",
            "for (const n of [1]) items.push(n);",
        ),
        ("let n = 0;\nn = 3;\nexport const S = { args: { n } };", "n = 3;\n\nconst S = () => <C n={n} />;"),
        ("export const S = { args: { a: 1 } };\nS.args.a = 2;", "S.args.a = 2;"),
        (
            "export const S = { args: { n: 1 }, render: (args) => { args.n = 2; return <C {...args} />; } };",
            "args.n = 2;",
        ),
        (
            "export const S = { args: { a: undefined }, render: (args) => <C a='x' {...args} /> };",
            "const S = () => <C />;",
        ),
        ("export const S = { decorators: [(Story) => <Story />] };", "decorators are left out"),
        (
            "import { useArgs } from 'storybook/preview-api';\nexport const S = () => <C a={useArgs()} />;",
            "`useArgs` works only inside Storybook.",
        ),
        ("export const S = { parameters: { docs: { description: { story: 'Said here.' } } } };", "Said here."),
    ],
)
def test_an_example_means_what_its_story_means(examples, source, expected):
    examples.write({"src/T.stories.tsx": (STORY % "./C").replace("export const S = {};", source)})
    assert expected in examples.call("docs.showStory", storyId="t--s")["markdown"]


@pytest.fixture(scope="module")
def examples(make_shared_project):
    return make_shared_project({"src/C.tsx": "export const C = () => null;"})


def test_a_page_includes_the_markdown_that_it_imports(make_project):
    page = "import Readme from '../README.md?raw';\n\n<Markdown>{Readme}</Markdown>\n"
    project = make_project({"src/Intro.mdx": page, "README.md": "Plant the seeds \\1."})
    assert "Plant the seeds \\1." in project.text("docs", "show", "intro--docs")
    assert project.call("docs.search", query="seeds")["data"]["results"][0]["id"] == "intro--docs"


def test_a_config_gets_the_variables_that_it_names_and_says_so(make_project, monkeypatch):
    monkeypatch.setenv("ALL_STORIES", "1")
    main = "export default { stories: process.env.ALL_STORIES ? ['../src'] : [] };"
    project = make_project({".storybook/main.js": main, "src/T.stories.tsx": STORY % "./C"})
    assert list(project.entries()) == ["t--s"]
    assert "ALL_STORIES" in project.diagnostics()[0]["message"]


def test_a_malformed_address_costs_only_its_source(make_project):
    project = make_project(
        {
            ".storybook/main.js": MAIN,
            "storyd.json": {"refs": {"bad": {"url": "http://[x"}}},
            "src/T.stories.tsx": STORY % "./C",
        }
    )
    listed = project.text("docs", "list")
    assert "- C (t)" in listed
    assert "An address must start with" in listed
