"""Each case is one way to write a component, and the props that must come of it."""

import re

import pytest

from support.packages import npm_packages

REACT = "import * as React from 'react';\n"

# name: (source that exports `C`, each prop as `docs show` prints it)
CASES = {
    "memo-forward": (
        "export const C = React.memo(React.forwardRef<HTMLElement, { a: string; b?: number }>(({ b = 2 }, ref) => null));",
        ["a: string;", "b?: number = 2;"],
    ),
    "hoc": (
        """
        function withTheme<P extends { theme: string }>(Inner: React.ComponentType<P>) { return (props: Omit<P, 'theme'>) => null; }
        const Inner = ({ gap = 4 }: { theme: string; gap?: number }) => null;
        export const C = withTheme(Inner);
        """,
        ["gap?: number = 4;"],
    ),
    "class": (
        "export class C extends React.Component<{ a: 'x' | 'y'; b?: boolean }> { static defaultProps = { b: true }; }",
        ['a: "x" | "y";', "b?: boolean = true;"],
    ),
    "default-props": (
        "const SIZE = 'sm'; export function C(props: { size?: string }) { return null; }\nC.defaultProps = { size: SIZE };",
        ["size?: string = 'sm';"],
    ),
    "body-defaults": (
        "export function C(props: { a?: number; b?: number }) { const { a = 1, ...rest } = props; const { b: c = -2 } = rest; return null; }",
        ["a?: number = 1;", "b?: number = -2;"],
    ),
    "default-tag": (
        "export const C = (props: {\n/** @default wide */\nfit?: 'wide' | 'tall';\n/** @defaultValue `3` */\nn?: number }) => null;",
        ['fit?: "tall" | "wide" = "wide";', "n?: number = 3;"],
    ),
    "generic": (
        "export function C<T extends { id: string }>(props: { items: T[]; onPick?: (item: T) => void }) { return null; }",
        ["items: T[];", "onPick?: (item: T) => void;"],
    ),
    "overloads": (
        "export function C(p: { href: string; label: string }): null;\nexport function C(p: { onPress(): void; label: string }): null;\nexport function C(p: any) { return null; }",
        ["href?: string;", "label: string;", "onPress?: () => void;"],
    ),
    "polymorphic": (
        """
        type Props<T extends React.ElementType> = { as?: T; tone?: 'a' } & Omit<React.ComponentPropsWithoutRef<T>, 'as'>;
        export function C<T extends React.ElementType = 'button'>(props: Props<T>) { return null; }
        """,
        ["as?: keyof JSX.IntrinsicElements | ComponentClass<any, any> | FunctionComponent<any>;", 'tone?: "a";'],
    ),
    "picked": (
        "const B = (p: { a: 1; b: 2; c?: 3 }) => null;\nexport const C = (p: Omit<React.ComponentProps<typeof B>, 'b'> & Pick<React.ComponentProps<'button'>, 'disabled'>) => null;",
        ["a: 1;", "c?: 3;", "disabled?: boolean;"],
    ),
    "enum": (
        "enum Size { Small = 's', Large = 'l' }\nexport const C = (p: { size: Size; n: 0 | 'auto' | number[]; __own: true }) => null;",
        ["size: Size.Small | Size.Large;", 'n: "auto" | 0 | number[];', "__own: true;"],
    ),
    "styled": (
        "import styled from '@emotion/styled';\nexport const C = styled.div<{ gap: number }>`gap: ${(p) => p.gap}px;`;",
        [
            "theme?: Theme;",
            "as?: keyof JSX.IntrinsicElements | ComponentClass<any, any> | FunctionComponent<any>;",
            "gap: number;",
        ],
    ),
    "dependency": (
        "export { Root as C } from '@radix-ui/react-separator';",
        ["asChild?: boolean;", 'orientation?: "horizontal" | "vertical";', "decorative?: boolean;"],
    ),
    "two-cvas": (
        """
        import { cva, type VariantProps } from 'class-variance-authority';
        const other = cva('', { variants: { size: { a: '', b: '' } }, defaultVariants: { size: 'a' } });
        const own = cva('日本語のクラスの名前がここに長く入っていても、既定の値は正しく見つかる', { variants: { size: { a: '', b: '' } }, /* é😀 */ defaultVariants: { size: 'b' } });
        export const C = (p: VariantProps<typeof own>) => null;
        """,
        ['size?: "a" | "b" | null = \'b\';'],
    ),
    "jsdoc.jsx": (
        "/**\n * @param {object} props\n * @param {'a' | 'b'} props.kind\n * @param {number} [props.n]\n */\nexport function C({ kind, n = 1 }) { return null; }",
        ['kind: "a" | "b";', "n?: number = 1;"],
    ),
    "prop-types.jsx": (
        """
        import PropTypes from 'prop-types';
        const SIZES = ['s', 'm'];
        export const C = ({ size = 's', loose, ...rest }) => null;
        C.propTypes = {
          size: PropTypes.oneOf(SIZES),
          rows: PropTypes.arrayOf(PropTypes.shape({ id: PropTypes.number.isRequired })).isRequired,
          label: PropTypes.oneOfType([PropTypes.string, PropTypes.node]),
        };
        """,
        ['size?: "s" | "m" = \'s\';', "loose?: any;", "rows: Array<{ id: number }>;", "label?: string | ReactNode;"],
    ),
}


def story(title, imports, component="C", meta=""):
    return (
        f"{imports}\nexport default {{ title: '{title}', component: {component}, {meta} }};\nexport const A = {{}};\n"
    )


def props_block(markdown):
    return markdown.partition("## Props\n\n```\n")[2].partition("\n}\n")[0]


def printed_props(project, id):
    lines = props_block(project.call("docs.show", id=id)["markdown"]).split("\n")
    return [line.strip() for line in lines if line.endswith(";") and line.startswith("  ")]


@pytest.fixture(scope="module")
def packages():
    versions = {
        "react": "19.3.1",
        "@types/react": "19.3.4",
        "@types/react-dom": "19.3.0",
        "class-variance-authority": "0.7.1",
    }
    return npm_packages(
        "props",
        versions | {"@emotion/styled": "11.14.1", "@emotion/react": "11.14.0", "@radix-ui/react-separator": "1.1.7"},
    )


@pytest.fixture(scope="module")
def project(make_shared_project, packages):
    return make_shared_project(packages=packages)


def add(project, name, source, component="C", meta=""):
    file = name if "." in name else f"{name}.tsx"
    title = name.partition(".")[0]
    imports = f"import {{ {component.partition('.')[0]} }} from './{title}';"
    project.write({f"src/{file}": REACT + source, f"src/{title}.stories.tsx": story(title, imports, component, meta)})
    return title


@pytest.mark.parametrize("name", CASES)
def test_props(project, name):
    source, expected = CASES[name]
    id = add(project, name, source)
    assert sorted(printed_props(project, id)) == sorted(expected)
    assert project.call("docs.show", id=id)["data"]["entry"]["component"].get("problems") is None


def test_a_polymorphic_component_has_its_default_elements_props(project):
    markdown = project.call("docs.show", id=add(project, "poly", CASES["polymorphic"][0]))["markdown"]
    assert re.search(r'export interface Props<T extends ElementType.* = "button"> extends', markdown)
    assert "ButtonHTMLAttributes" in markdown


def test_a_union_takes_the_first_description_found(project):
    source = "export const C = (p: { v: 1; a?: string } | {\nv: 2;\n/** From the second. */\na?: string }) => null;"
    assert (
        "/** From the second. */\n  a?: string;"
        in project.call("docs.show", id=add(project, "union", source))["markdown"]
    )


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ("export const C = () => null;", "It takes no props."),
        ("export const C = (props: any) => null;", "The props are unknown"),
        ("export const C = { a: 1 };", "not a function or class component"),
        ("export const Other = 1;", '`C` from "./said" cannot be resolved'),
        ("import type { M } from 'gone';\nexport const C = (p: M & { a: 1 }) => null;", 'incomplete. `M` from "gone"'),
        (
            "import { wrap } from 'gone';\nexport const C = wrap((p: { a: 1 }) => null);",
            'incomplete. `wrap` from "gone"',
        ),
        (
            "import type { M } from 'gone';\nexport const C = (p: { a: M }) => null;",
            'Some types are unresolved. `M` from "gone"',
        ),
        ("export const C = (p: { a: 1, b: ( }) => null;", "said.tsx:2 has a syntax error"),
    ],
)
def test_no_props_is_said_only_when_true(project, source, says):
    markdown = project.call("docs.show", id=add(project, "said", source))["markdown"]
    assert says in markdown
    assert ("no props" in markdown) == ("no props" in says)


def test_an_unresolved_import_that_only_the_body_uses_is_no_problem(project):
    source = "import { helper } from 'gone';\nexport const C = (p: { a: 1 }) => helper(p);"
    assert "Note" not in project.call("docs.show", id=add(project, "body", source))["markdown"]


def test_each_part_of_a_compound_has_its_own_props_and_words(project):
    project.write(
        {
            "src/parts/Row.tsx": "/** A row. */\nexport default function Row({ tall = true }: { tall?: boolean }) { return null; }"
        }
    )
    source = """
        import Row from './parts/Row';
        /** The table. */
        const Root = (p: { rows: number }) => null;
        /** A cell. */
        const Cell = (p: { span: number }) => null;
        export const C = Object.assign(Root, { Row, Column: Cell, LIMIT: 3 });
    """
    component = project.call("docs.show", id=add(project, "compound", source))["data"]["entry"]["component"]
    described = {
        name: (part["description"], list(part["reactComponentMeta"]["props"]))
        for name, part in component["subcomponents"].items()
    }
    assert described == {"C.Row": ("A row.", ["tall"]), "C.Column": ("A cell.", ["span"])}
    assert component["description"] == "The table."
    assert component["subcomponents"]["C.Row"]["reactComponentMeta"]["props"]["tall"]["defaultValue"] == {
        "value": "true"
    }


def test_barrels_are_followed_by_name(project):
    project.write(
        {
            "src/kit/a.tsx": "/** First. */\nexport const A = (p: { a: 1 }) => null;",
            "src/kit/b.tsx": "/**\n * Second.\n * @deprecated Use A.\n */\nconst B = (p: { b: 1 }) => null;\nexport default B;",
            "src/kit/all.ts": "export * from './a'; export * from './index'; export { default as Renamed } from './b';",
            "src/kit/index.ts": "export * from './all'; export * as Kit from './all';",
            "src/kit/kit.stories.tsx": story("barrel", "import { Kit } from '.';", "Kit.Renamed as any"),
            "src/kit/local.stories.tsx": story(
                "local", "/** In the story. */\nconst Local = (p: { own?: 1 }) => <i />;", "Local"
            ),
        }
    )
    markdown = project.call("docs.show", id="barrel")["markdown"]
    assert "Source: src/kit/b.tsx\n\n> **Deprecated:** Use A.\n\nSecond." in markdown
    assert (printed_props(project, "barrel"), printed_props(project, "local")) == (["b: 1;"], ["own?: 1;"])
    assert "- Kit.Renamed (barrel) [deprecated: Use A.]: Second." in project.call("docs.list")["markdown"]


@pytest.mark.parametrize(
    ("specifier", "configs"),
    [
        ("../lib/base", {}),
        ("lib/base", {"tsconfig.json": {"compilerOptions": {"baseUrl": "."}, "include": ["nothing"]}}),
        (
            "~/base",
            {
                "tsconfig.json": {"extends": "./config/base"},
                "config/base.json": {"compilerOptions": {"paths": {"~/*": ["../lib/*"]}}},
            },
        ),
        (
            "~/base",
            {
                "tsconfig.json": {
                    "files": [],
                    "references": [{"path": "./tsconfig.node.json"}, {"path": "./tsconfig.app.json"}],
                },
                "tsconfig.node.json": {"include": ["*.ts"]},
                "tsconfig.app.json": {"include": ["src/**/*"], "compilerOptions": {"paths": {"~/*": ["./lib/*"]}}},
            },
        ),
        (
            "~/base",
            {
                "tsconfig.json": {},
                "src/tsconfig.json": {"compilerOptions": {"baseUrl": "../lib", "paths": {"~/*": ["*"]}}},
            },
        ),
        (
            "~/base",
            {
                "vite.config.ts": "import path from 'path'; export default { resolve: { alias: { '~': path.resolve(__dirname, 'lib') } } };"
            },
        ),
        (
            "~/base",
            {
                ".storybook/main.js": "export default { stories: ['../src'], viteFinal(config) { config.resolve.alias['~'] = `${import.meta.dirname}/../lib`; return config; } };"
            },
        ),
    ],
    ids=["none", "baseUrl", "extends", "references", "nested", "vite", "viteFinal"],
)
def test_the_tsconfig_is_chosen_per_file(make_project, packages, specifier, configs):
    project = make_project(
        configs | {"lib/base.ts": "export interface Base { a?: 'x' }"}, packages=packages, name="Ünï project"
    )
    id = add(project, "thing", f"import type {{ Base }} from '{specifier}';\nexport const C = (p: Base) => null;")
    assert printed_props(project, id) == ['a?: "x";']


def test_a_props_place_is_right_in_any_file(project):
    id = add(project, "place", "")
    (project / "src/place.tsx").write_bytes(
        "\ufeff// 😀\r\nexport const C = (p: {\r\n\t/** é😀 */ readonly a: 1 }) => null;".encode()
    )
    prop = project.call("docs.show", id=id)["data"]["entry"]["component"]["reactComponentMeta"]["props"]["a"]
    assert (prop["location"], prop["description"]) == ({"file": "src/place.tsx", "line": 3, "column": 21}, "é😀")


@pytest.mark.parametrize(
    ("id", "text"),
    [
        ("button", '@deprecated Use `variant="primary"`.'),
        ("button", "loading?: boolean = false;"),
        ("button", 'size?: "lg" | "md" | "sm" | null = \'md\';'),
        ("button", "Source: src/components/Button/Button.tsx"),
        ("badge", 'tone?: "brand" | "danger" | "muted" | "success" = \'brand\';'),
        ("alert", "interface AlertAction {\n  label: string;\n  onSelect: () => void;\n}"),
        ("alert", "- `{ dismissible: true; onDismiss: () => void }`\n- `{ dismissible?: false }`, without `onDismiss`"),
        ("dialog", "### Dialog.Footer\n\nFooter area of a Dialog."),
        ("avatar", "A person's initials in a circle."),
        ("card", "### CardHeader"),
    ],
)
def test_what_storybook_drops(shared_acme, id, text):
    assert text in shared_acme.text("docs", "show", id)


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_line_endings_change_nothing(acme, newline):
    expected = acme.json("docs", "show", "button")
    for path in (acme / "src/components/Button").glob("Button.*"):
        path.write_bytes(path.read_text().replace("\n", newline).encode())
    assert acme.json("docs", "show", "button") == expected
