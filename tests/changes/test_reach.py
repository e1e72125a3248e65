"""Which stories an edit reaches. Each case has a story `user` that uses what is edited, and often one that does not."""

import json

import pytest

from support.project import MAIN

USER, OTHER = {"user--story"}, {"other--story"}
BOTH, NEITHER = USER | OTHER, set()


def story(title, imports, value):
    return f"{imports}\nexport default {{ title: '{title}' }};\nexport const Story = {{ render: () => {value} }};\n"


def pair(library, *, specifier="./lib", path="src/lib.tsx"):
    """`user` uses the library's `a`, and `other` its `b`."""
    return {
        path: library,
        "src/user.stories.tsx": story("user", f"import {{ a }} from '{specifier}';", "a"),
        "src/other.stories.tsx": story("other", f"import {{ b }} from '{specifier}';", "b"),
    }


def single(imports, value="x"):
    return {"src/user.stories.tsx": story("user", imports, value), "src/other.stories.tsx": story("other", "", "1")}


def assert_reaches(project, edits, expected):
    """An edit and its reversal reach the same stories."""
    assert project.changed_ids() == set()
    project.apply(edits)
    assert project.changed_ids() == expected
    project.commit()
    project.git("revert", "--no-commit", "HEAD")
    assert project.changed_ids() == expected


B = "\nexport const b = 2;"
REACT = "import { forwardRef, memo } from 'react';\n"

# The library, a piece of it, what that becomes, and the stories that can tell.
SCRIPT_EDITS = {
    "a value": ("export const a = 1;" + B, "1", "3", USER),
    "one of two declarators": ("export const a = 1, b = 2;", "1", "3", USER),
    "a helper": ("const h = () => 1; export const a = () => h();" + B, "1", "3", USER),
    "a shared helper": ("const h = () => 1; export const a = () => h(), b = () => h();", "1", "3", BOTH),
    "an unused export": ("export const a = 0, c = 1;" + B, "1", "3", NEITHER),
    "an export's target": ("const x = 1, y = 3; export { x as a };" + B, "x as", "y as", USER),
    "a member": ("const t = { x: 1, y: 2 }; export const a = t.x, b = () => t['y'];", "1", "3", USER),
    "a member, read by a computed key": ("const t = { x: 1 }; export const a = t.x, b = (k) => t[k];", "1", "3", BOTH),
    "a member that `this` reads": (
        "const t = { x: 1, get y() { return this.x; } }; export const a = t.x, b = t.y;",
        *("1", "3", BOTH),
    ),
    "a member of a member": ("const x = 1; const t = { x, y: 2 }; export const a = t.x, b = t.y;", "1", "3", USER),
    "the order of keys": ("export const a = { x: 1, y: 2 };" + B, "x: 1, y: 2", "y: 2, x: 1", USER),
    "a deep token": ("const p = { n: { x: 1 } }; export const a = p.n.x;" + B, "1", "3", USER),
    "a key whose loss throws": ("const p = { n: { x: 1 } }; export const a = p.n.x;" + B, "n:", "m:", BOTH),
    "a read that throws": ("const p = { n: { x: 1 } }; export const a = p.n.x;" + B, "p.n.x", "p.m.x", BOTH),
    "an alias whose loss throws": ("const p = { n: {} }, q = p.n; export const a = q.x;" + B, "n:", "m:", BOTH),
    "a key that picks nothing": (
        "const p = { n: {} }, k = 'n', q = p[k]; export const a = q.x;" + B,
        "'n'",
        "'m'",
        BOTH,
    ),
    "a misspelt name": ("const x = 1; export const a = x;" + B, "= x", "= y", BOTH),
    "a name used too early": (
        "const x = 1; export const a = x;" + B,
        "const x = 1; export const a = x;",
        "export const a = x; const x = 1;",
        BOTH,
    ),
    "a lost helper": ("const h = 1; export const a = () => h;" + B, "const h = 1;", "", USER),
    "a wrapped component": (REACT + "export const a = memo(forwardRef(() => <i>1</i>));" + B, "1", "3", USER),
    "a compound part": ("export function a() {}\na.Part = () => 1;" + B, "1", "3", USER),
    "an assigned part": ("const r = () => 0; export const a = Object.assign(r, { x: () => 1 });" + B, "1", "3", USER),
    "a part assigned to another": (
        "export function b() {}\nexport const a = Object.assign(b, { x: 1 });",
        "1",
        "3",
        BOTH,
    ),
    "a class": ("export class a { x = 1; }" + B, "1", "3", USER),
    "an enum": ("export enum a { X = 1 }" + B, "1", "3", USER),
    "a statement": ("export const a = 0;\ndocument.title = '1';" + B, "1", "3", BOTH),
    "what a statement uses": ("export const a = 1;\ndocument.title = a;" + B, "1", "3", BOTH),
    "an unknown call": ("export const a = register(1);" + B, "1", "3", BOTH),
    "a local named like a pure helper": (
        "const memo = (x) => (document.title = x); export const a = memo(1);" + B,
        "1",
        "3",
        BOTH,
    ),
    "a write through an alias": ("export const b = {}; const a = b; a.x = 1; export { a };", "1", "3", BOTH),
    "a static block": ("export class a { static { document.title = 1; } }" + B, "1", "3", BOTH),
    "a decorator": ("@element('x-1') export class a {}" + B, "1", "3", BOTH),
    "a pragma": ("/** @jsxImportSource react */ export const a = 1;" + B, "react", "preact", BOTH),
    "a syntax error": ("export const a = () => 1;" + B, "1", "1 +", BOTH),
    "text that the parser had to skip": ("export const a = {{{ x: 1,\n" + B, "1", "3", BOTH),
    "a wrong closing tag": ("export const a = () => <i></i>;" + B, "</i>", "</b>", BOTH),
    "a name declared twice": ("export const a = () => { const x = 1; };" + B, "1;", "1; const x = 2;", BOTH),
    "a stray await": ("export const a = async () => await 1;" + B, "async", "", BOTH),
    "a lost export": ("export const a = 1;" + B, "export const a", "const a", USER),
    "an import of nothing": (
        "export const a = () => x;" + B,
        "export const a",
        "import { x } from './no'; export const a",
        BOTH,
    ),
    "an import() of nothing": ("export const a = () => 1;" + B, "1", "import('./no')", BOTH),
    "precedence": ("export const a = (1 + 2) * 3;" + B, "(1 + 2)", "1 + 2", USER),
    "a hole": ("export const a = [1, 3];" + B, "1,", "1,,", USER),
    "a line break after return": ("export function a() { return 1; }" + B, "return 1", "return\n1", USER),
    "space in a template": ("export const a = `x ${1}`;" + B, "x $", "x  $", USER),
    "space between tags": ("export const a = <p><i /> <u /></p>;" + B, "> <u", "><u", USER),
    "a comment inside a string": ("export const a = '/* x */';" + B, "x */", "y */", USER),
    "optional chaining": ("export const a = (x) => x?.y;" + B, "?.", ".", USER),
    "a parameter property": ("export class a { constructor(private x) {} }" + B, "private ", "", USER),
}

COSMETIC_EDITS = {
    "comments": (
        "export const a = () => <i>x</i>;",
        "// Why.\n/** Doc. */\nexport const a = (/* none */) => <i>{/* c */}x</i>;",
    ),
    "layout": (
        "export const a = x => ({'k': \"v\", l: [1,2]})",
        "export const a = (x) => ({\n\tk: 'v',\n\tl: [1, 2,],\n});",
    ),
    "wrapped JSX": (
        "export const a = <p>one two <i>3</i></p>;",
        "export const a = (\n<p>\n  one\n  two{' '}\n  <i>3</i>\n</p>\n);",
    ),
    "types": (
        "export function a(x, y) { return x; }",
        "import type { T } from './types';\nexport interface P { x: 1 }\ntype U = T;\n"
        "export function a<V>(x: V, y?: U): V { return x! as V satisfies V; }",
    ),
    "an import used as a type": ("export const a = 1;", "import { T } from './types';\nexport const a: typeof T = 1;"),
    "line endings and a BOM": ("export const a = `x\ny`;\n", "\ufeffexport const a = `x\r\ny`;\r\n"),
    "the order of functions": ("export function a() {}\nfunction c() {}", "function c() {}\nexport function a() {}"),
}


@pytest.mark.parametrize("case", SCRIPT_EDITS)
def test_an_edit_to_a_script(live, case):
    library, old, new, expected = SCRIPT_EDITS[case]
    assert_reaches(live(pair(library)), {"src/lib.tsx": (old, new)}, expected)


@pytest.mark.parametrize("case", COSMETIC_EDITS)
def test_a_cosmetic_edit_is_listed_apart(live, case):
    before, after = COSMETIC_EDITS[case]
    project = live(pair(before + B) | {"src/types.ts": "import './x.css'; export const T = 1;", "src/x.css": "a {}"})
    project.write({"src/lib.tsx": (after + B).encode()})
    data = project.changed()
    assert (data["stories"], data["cosmeticFiles"]) == ([], ["src/lib.tsx"])


PARTS = {"src/a.ts": "export const a = 1;", "src/b.ts": "export const b = 2;"}
ONE = {"src/a.ts": ("1", "3")}
BARREL = pair("export * from './a';\nexport { b } from './b';\n") | PARTS
X = {"src/x/y.ts": "export const x = 1;"}
EDIT_X = {"src/x/y.ts": ("1", "3")}


def main_with(setting):
    return {
        ".storybook/main.js": "import path from 'node:path';\n" + MAIN.replace("  addons", f"  {setting},\n  addons")
    }


def sheets(files):
    return single("import './main.scss';", "1") | files


# The project, the edits, and the stories that can tell.
PROJECT_EDITS = {
    "through a star": (BARREL, ONE, USER),
    "through a named re-export": (BARREL, {"src/b.ts": ("2", "3")}, OTHER),
    "through an import and an export": (
        pair("import { a } from './a'; import { b } from './b'; export { a, b };") | PARTS,
        ONE,
        USER,
    ),
    "through a namespace": (
        PARTS
        | {"src/lib.ts": "export * as all from './both';", "src/both.ts": "export * from './a'; export * from './b';"}
        | {"src/user.stories.tsx": story("user", "import * as lib from './both';", "lib.a")}
        | {"src/other.stories.tsx": story("other", "import { all } from './lib';", "all.b")},
        *(ONE, USER),
    ),
    "a cycle": (
        pair("export * from './a'; export * from './b';")
        | PARTS
        | {"src/b.ts": "export * from './lib'; export const b = 2;"},
        ONE,
        USER,
    ),
    "a new line in a barrel": (
        BARREL,
        {"src/c.ts": "export const c = 1;", "src/lib.tsx": ("export *", "export * from './c';\nexport *")},
        NEITHER,
    ),
    "a new line that brings CSS": (
        BARREL,
        {
            "src/c.ts": "import './c.css';",
            "src/c.css": "a {}",
            "src/lib.tsx": ("export *", "export * from './c';\nexport *"),
        },
        BOTH,
    ),
    "a star that clashes": (
        BARREL | {"src/c.ts": "export const a = 5;"},
        {"src/lib.tsx": ("export *", "export * from './c';\nexport *")},
        USER,
    ),
    "a lost export that a barrel names": (BARREL, {"src/b.ts": ("const b", "const c")}, BOTH),
    "a re-export of nothing": (BARREL, {"src/lib.tsx": ("{ b }", "{ b, typo }")}, BOTH),
    "a deleted file": (BARREL, {"src/a.ts": None}, BOTH),
    "a rename that leaves importers behind": (BARREL, {"src/a.ts": None, "src/z.ts": PARTS["src/a.ts"]}, BOTH),
    "a file that another stands in for": (
        single("import { x } from './x';")
        | {"src/x.ts": "export const x = 1;", "src/x/index.ts": "export const x = 2;"},
        {"src/x.ts": None},
        USER,
    ),
    "sorted imports without effects": (
        BARREL,
        {"src/lib.tsx": "export { b } from './b';\nexport * from './a';"},
        NEITHER,
    ),
    "sorted style sheets": (
        pair("import './p.css';\nimport './q.css';\nexport const a = 1;" + B)
        | {"src/p.css": "a {}", "src/q.css": "b {}"},
        {"src/lib.tsx": ("p.css';\nimport './q", "q.css';\nimport './p")},
        BOTH,
    ),
    "a type import": (
        single("import type { x } from './x/y';", "1") | X,
        {"src/x/y.ts": "document.title = 1;"},
        NEITHER,
    ),
    "an unused import that tsconfig keeps": (
        single("import { x } from './x/y';", "1")
        | X
        | {"tsconfig.json": {"compilerOptions": {"verbatimModuleSyntax": True}}},
        {"src/x/y.ts": ("export", "document.title = 1; export")},
        USER,
    ),
    "import()": (pair("export const a = () => import(/* chunk */ './x/y');" + B) | X, EDIT_X, USER),
    "import() beside an import type": (
        pair("let t: import('t').T<1>; export const a = () => import('./x/y');" + B) | X,
        EDIT_X,
        USER,
    ),
    "an import behind a syntax error": (
        pair("f(((\nimport { x } from './x/y'\nexport const a = x;" + B) | X,
        EDIT_X,
        BOTH,
    ),
    "a file for the web": (single("import { x } from './x/y';") | X, {"src/x/y.web.ts": "export const x = 2;"}, USER),
    "a deleted namesake": (
        single("import { x } from './x/y';") | X | {"src/x/y.css": ""},
        {"src/x/y.css": None},
        NEITHER,
    ),
    "import() of a template": (pair("export const a = (n) => import(`./x/${n}.ts`);" + B) | X, EDIT_X, USER),
    "import() of a sum": (pair("export const a = (n) => import('./x/' + n);" + B) | X, {"src/x/new.ts": "1"}, USER),
    "a glob": (pair("export const a = import.meta.glob('./x/*.ts');" + B) | X, EDIT_X, USER),
    "a new match of a glob": (
        pair("export const a = import.meta.glob(['./x/*.ts']);" + B) | X,
        {"src/x/z.ts": ""},
        USER,
    ),
    "an eager glob": (
        pair("export const a = import.meta.glob('./x/*.css', { eager: true });" + B) | {"src/x/y.css": "a {}"},
        {"src/x/y.css": "b {}"},
        BOTH,
    ),
    "require": (single("const { x } = require('./x/y');") | X, EDIT_X, USER),
    "require.context": (single("const x = require.context('./x', true, /ts$/);") | X, EDIT_X, USER),
    "CommonJS": (
        single("import { x } from './x.cjs';") | {"src/x.cjs": "exports.x = 1;"},
        {"src/x.cjs": ("1", "3")},
        USER,
    ),
    "a comment in a raw import": (
        single("import x from './x/y.ts?raw';") | X,
        {"src/x/y.ts": (";", "; // Shown.")},
        USER,
    ),
    "a worker's import": (
        single("", "new Worker(new URL('./w.ts', import.meta.url))")
        | X
        | {"src/w.ts": "import { x } from './x/y'; postMessage(x);"},
        *(EDIT_X, USER),
    ),
    "an image": (
        pair("import u from './é 1.png'; export const a = u;" + B) | {"src/é 1.png": b"\x89"},
        {"src/é 1.png": b"\x90"},
        USER,
    ),
    "a file of another kind": (
        single("import x from './q.graphql';") | {"src/q.graphql": "a"},
        {"src/q.graphql": "b"},
        USER,
    ),
    "a JSON key": (
        pair("import t from './t.json'; export const a = t.x, b = t.y;") | {"src/t.json": {"x": 1, "y": 2}},
        {"src/t.json": {"x": 3, "y": 2}},
        USER,
    ),
    "a named JSON key": (
        pair({"a": 1, "b": 2}, specifier="./t", path="src/t.json"),
        {"src/t.json": {"a": 3, "b": 2}},
        USER,
    ),
    "the layout of JSON": (
        pair({"a": 1, "b": 2}, specifier="./t.json", path="src/t.json"),
        {"src/t.json": '{"a":1,"b":2}'},
        NEITHER,
    ),
    "a Sass partial": (
        sheets(
            {
                "src/main.scss": "@use 'sass:math';\n@use 'base';",
                "src/base/_index.scss": "@forward '../vars';",
                "src/_vars.scss": "$a: 1;",
            }
        ),
        {"src/_vars.scss": "$a: 2;"},
        USER,
    ),
    "a deleted Sass partial": (
        sheets({"src/main.scss": "@import 'p', 'q';", "src/_p.scss": "", "src/_q.scss": "a {}"}),
        {"src/_q.scss": None},
        USER,
    ),
    "Less": (
        sheets({"src/main.scss": '@import (reference) "./v";', "src/v.less": "@a: 1;"}),
        {"src/v.less": "@a: 2;"},
        USER,
    ),
    "a font": (
        sheets({"src/main.scss": "a { src: url(f.woff2?v=1#x); }", "src/f.woff2": b"1"}),
        {"src/f.woff2": b"2"},
        USER,
    ),
    "composes": (
        sheets({"src/main.scss": ".a { composes: b from './b.css'; }", "src/b.css": ".b {}"}),
        {"src/b.css": ".c {}"},
        USER,
    ),
    "the layout of CSS": (
        sheets({"src/main.scss": "a,b>i{color:red;content:'x'}"}),
        {"src/main.scss": '// Why.\na,\nb > i {\n  color: red; /* ! */\n  content: "x";\n}'},
        NEITHER,
    ),
    "a space in a selector": (sheets({"src/main.scss": "a:hover {}"}), {"src/main.scss": "a :hover {}"}, USER),
    "a Sass load path": (
        sheets(
            {
                "src/main.scss": "@use 'v';",
                "styles/_v.scss": "$a: 1;",
                "vite.config.js": "export default { css: { scss: { loadPaths: ['styles'] } } };",
            }
        ),
        *({"styles/_v.scss": "$a: 2;"}, USER),
    ),
    "a Vue script": (
        single("import x from './X.vue';")
        | X
        | {"src/X.vue": "<script setup>\nimport { x } from './x/y';\n</script>\n<template>{{ x }}</template>"},
        *(EDIT_X, USER),
    ),
    "a Vue template": (
        single("import x from './X.vue';") | {"src/X.vue": "<template>a</template>"},
        {"src/X.vue": (">a<", ">b<")},
        USER,
    ),
    "a Vue comment": (
        single("import x from './X.vue';") | {"src/X.vue": "<script>\nlet a\n</script><template>a</template>"},
        {"src/X.vue": ("let a\n</script>", "let a; // Why.\n</script><!-- c -->")},
        NEITHER,
    ),
    "the type of Vue props": (
        single("import x from './X.vue';")
        | {
            "src/p.ts": "export type P = { a: string };",
            "src/X.vue": "<script setup lang=\"ts\">\nimport type { P } from './p';\ndefineProps<P>();\n</script>",
        },
        *({"src/p.ts": ("string", "boolean")}, USER),
    ),
    "a Svelte style and image": (
        single("import x from './X.svelte';")
        | {
            "src/X.svelte": '<img src="./i.png" /><style lang="scss">@use \'./v\';</style>',
            "src/_v.scss": "",
            "src/i.png": b"1",
        },
        *({"src/_v.scss": "a {}"}, USER),
    ),
    "an Angular template": (
        single("import { x } from './x';")
        | {"src/x.ts": "@Component({ templateUrl: './x.html' })\nexport class x {}", "src/x.html": "a"},
        *({"src/x.html": "b"}, USER),
    ),
}

# How a story names src/x/y.ts, and the files that make it so.
SPELLINGS = {
    ".js for .ts": ("./x/y.js", {}),
    "from the root": ("/src/x/y", {}),
    "tsconfig paths": (
        "own/y",
        {
            "tsconfig.json": {"extends": "./base.json"},
            "base.json": {"compilerOptions": {"paths": {"own/*": ["src/x/*"]}}},
        },
    ),
    "baseUrl": ("y", {"tsconfig.json": {"compilerOptions": {"baseUrl": "src/x"}}}),
    "the name of a Node module": ("util", {"tsconfig.json": {"compilerOptions": {"paths": {"util": ["./src/x/y"]}}}}),
    "a Vite function": (
        "own/y",
        {"vite.config.ts": "export default defineConfig(() => ({ resolve: { alias: { own: '/src/x' } } }));"},
    ),
    "a Vite pattern": (
        "own:y",
        {"vite.config.ts": "export default { resolve: { alias: [{ find: /^own:(.*)/, replacement: '/src/x/$1' }] } };"},
    ),
    "viteFinal": (
        "own/y",
        main_with(
            "viteFinal: (c) => ({ resolve: { alias: { own: path.resolve(__dirname, '../src/x'), ...c.alias } } })"
        ),
    ),
    "webpackFinal": (
        "own",
        main_with("webpackFinal(c) { c.resolve.alias['own$'] = path.join(__dirname, '../src/x/y.ts'); return c; }"),
    ),
    "webpack modules": ("y", main_with("webpackFinal(c) { c.resolve.modules.push(path.resolve('src/x')); return c; }")),
    "a required webpack config": (
        "own/y",
        {
            "webpack.config.js": "module.exports = require('./w/base');",
            "w/base.js": "const alias = { own: __dirname + '/../src/x' };\nmodule.exports = { resolve: { alias } };",
        },
    ),
    "package imports": (
        "#own/y",
        {"package.json": {"imports": {"#own/*": {"storybook": "./src/x/*.ts", "default": "./no/*.ts"}}}},
    ),
    "its own exports": ("own/y", {"package.json": {"name": "own", "exports": {"./*": "./src/x/*.ts"}}}),
}


@pytest.mark.parametrize("case", PROJECT_EDITS)
def test_an_edit_across_files(live, case):
    files, edits, expected = PROJECT_EDITS[case]
    assert_reaches(live(files), edits, expected)


@pytest.mark.parametrize("case", SPELLINGS)
def test_an_import_is_resolved(live, case):
    specifier, files = SPELLINGS[case]
    project = live(single(f"import {{ x }} from '{specifier}';") | X | files)
    project.apply(EDIT_X)
    assert (project.changed_ids(), project.changed()["unresolvedImports"]) == (USER, [])
    project.apply({"src/x/y.ts": None})
    assert project.changed_ids() == USER


def test_an_unresolved_import_is_reported_and_its_likely_target_counts(live):
    imports = "import { x } from '~/x/y';\nimport type { T } from 'types-only';\n// import 'commented';"
    project = live(single(imports, "x(import(window.name))") | X)
    project.apply(EDIT_X)
    assert project.changed_ids() == USER
    assert [row["specifier"] for row in project.changed()["unresolvedImports"]] == ["import(window.name)", "~/x/y"]
    assert "`~/x/y` in `src/user.stories.tsx`" in project.ask("stories.changed").markdown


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


def test_a_name_that_a_dependency_lacks_breaks_the_whole_file(live):
    package = {"node_modules/dep/package.json": {"exports": "./i.js"}, "node_modules/dep/i.js": "export { real };"}
    project = live(pair("export const a = () => 1;" + B) | package)
    for name, specifier, expected in [("real", "dep", USER), ("typo", "dep", BOTH), ("real", "dep/typo", BOTH)]:
        project.write({"src/lib.tsx": f"import {{ {name} }} from '{specifier}'; export const a = () => {name};" + B})
        assert project.changed_ids() == expected


@pytest.mark.parametrize("is_linked", [True, False])
@pytest.mark.parametrize("entry", ["src/index.ts", "dist/index.js"])
def test_a_workspace_package(live, entry, is_linked):
    package = {"name": "@acme/ui", "exports": {".": {"types": "./dist/index.d.ts", "import": f"./{entry}"}}}
    files = single("import { x } from '@acme/ui';") | {
        "../../package.json": {"workspaces": ["packages/*"]},
        "../../packages/ui/package.json": package,
        "../../packages/ui/src/index.ts": "export const x = 1;",
        "../../packages/ui/dist/index.js": "export const x = 1;",
        "../../packages/unrelated/index.ts": "",
    }
    project = live(files, folder="apps/docs")
    if is_linked:
        (project / "node_modules/@acme").mkdir(parents=True)
        (project / "node_modules/@acme/ui").symlink_to(project / "../../packages/ui")
    project.apply({"../../packages/unrelated/index.ts": "1"})
    assert (project.changed_ids(), project.changed()["unreachableFiles"]) == (set(), [])
    project.apply({"../../packages/ui/src/index.ts": ("1", "3")})
    assert project.changed_ids() == USER
    assert project.changed()["ignoredFiles"] == ["../../packages/ui/dist/index.js"] * entry.startswith("dist")
    project.apply({"../../packages/ui/src/index.ts": None})
    assert project.changed_ids() == USER


def test_a_tsconfig_that_is_shared_from_another_package(live):
    files = single("", "1") | {"tsconfig.json": {"extends": "../shared/base.json"}, "../shared/base.json": {}}
    project = live(files, folder="app")
    project.apply({"../shared/base.json": {"compilerOptions": {"jsx": "react"}}})
    assert project.changed_ids() == BOTH


def test_links_are_followed_and_can_change(live):
    project = live(single("import { x } from './link/y';") | X | {"src/z/y.ts": "export const x = 2;"})
    (project / "src/link").symlink_to("x")
    project.commit()
    project.apply(EDIT_X)
    assert project.changed_ids() == USER
    project.commit()
    (project / "src/link").unlink()
    (project / "src/link").symlink_to("z")
    assert project.changed_ids() == USER


def test_a_file_past_the_size_limit_counts_whole_and_is_named(live):
    project = live(pair("export const a = 1;" + B))
    project.write({"src/lib.tsx": f"export const a = {json.dumps('x' * 9_000_000)};" + B})
    assert project.changed_ids() == BOTH
    assert "8 MiB" in project.ask("stories.changed").markdown
