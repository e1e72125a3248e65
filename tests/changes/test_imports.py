"""Which stories an edit reaches, through each kind of import."""

import json
import shutil

import pytest

from changes.cases import BOTH, EDIT_X, NEITHER, OTHER, USER, B, X, assert_reaches, main_with, pair, single, story
from storyd.analysis.graph.files import read_requests

PARTS = {"src/a.ts": "export const a = 1;", "src/b.ts": "export const b = 2;"}
ONE = {"src/a.ts": ("1", "3")}
BARREL = pair("export * from './a';\nexport { b } from './b';\n") | PARTS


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
    "a read across a cycle, on load": (
        BARREL | {"src/a.ts": "import { b } from './lib'; export const a = () => b;"},
        *({"src/a.ts": ("() => b", "[b]")}, BOTH),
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
    "an effect behind import()": (
        pair("export const a = () => import('./x/y');" + B) | X,
        {"src/x/y.ts": (";", "; document.write(x);")},
        BOTH,
    ),
    "a new import() of a style sheet": (
        pair("export const a = () => 1;" + B) | {"src/x.css": "a {}"},
        {"src/lib.tsx": ("1", "import('./x.css')")},
        BOTH,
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
    "an import() in a Svelte template": (
        single("import x from './X.svelte';") | X | {"src/X.svelte": "{#await import('./x/y')}from 'here'{/await}"},
        *(EDIT_X, USER),
    ),
    "a glob behind a cast": (
        pair("export const a = () => (import.meta as any).glob<string>(['./x/*.ts'] as const);" + B) | X,
        *(EDIT_X, USER),
    ),
    "a glob with a base": (
        pair("export const a = import.meta.glob('./*.ts', { base: './x' });" + B) | X,
        *(EDIT_X, USER),
    ),
    "a glob in a folder that looks like a pattern": (
        single("import x from './(app)/[id]/all';")
        | {"src/(app)/[id]/all.ts": "export default import.meta.glob('./parts/*.ts');"}
        | {"src/(app)/[id]/parts/a.ts": "export const a = 1;"},
        *({"src/(app)/[id]/parts/b.ts": "export const b = 1;"}, USER),
    ),
    "a glob through an alias": (
        single("", "import.meta.glob('@/*.ts')")
        | {"tsconfig.json": {"compilerOptions": {"paths": {"@/*": ["./src/[id]/*"]}}}, "src/[id]/a.ts": "export {};"},
        *({"src/[id]/a.ts": "export const a = 1;"}, USER),
    ),
    "import() of a template in a folder that looks like a pattern": (
        pair("export const a = (n) => import(`./[id]/${n}.ts`);" + B) | {"src/[id]/a.ts": "export const a = 1;"},
        *({"src/[id]/a.ts": ("1", "3")}, USER),
    ),
    "require.context behind a cast": (single("const x = (require as any).context('./x');") | X, EDIT_X, USER),
    "a file that the browser field puts in another's place": (
        single("import { x } from './node';")
        | X
        | {"src/node.ts": "export const x = 0;", "package.json": {"browser": {"./src/node.ts": "./src/x/y.ts"}}},
        *(EDIT_X, USER),
    ),
    "a GraphQL fragment": (
        single("import x from './q.graphql';") | {"src/q.graphql": '#import "./f.graphql"', "src/f.graphql": "a"},
        *({"src/f.graphql": "b"}, USER),
    ),
    "a Twig include in a namespace": (
        single("import x from './a.twig';")
        | {"vite.config.js": "export default { plugins: [twig({ namespaces: { parts: 'templates' } })] };"}
        | {"src/a.twig": "{% extends 'b.twig' %}", "src/b.twig": "{{ include('@parts/c.twig') }}"}
        | {"templates/c.twig": "a"},
        *({"templates/c.twig": "b"}, USER),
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
    "a package that the browser field replaces": ("dep", {"package.json": {"browser": {"dep": "./src/x/y.ts"}}}),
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


def test_a_declaration_file_answers_an_import_of_types(live):
    project = live(single("export { T } from './t';", "1") | {"src/t.d.ts": "export type T = 1;"})
    assert project.changed()["unresolvedImports"] == []


def test_the_source_of_a_package_that_is_not_built_counts(live):
    files = single("import { x } from 'kit';") | {"package.json": {"workspaces": ["kit"]}}
    project = live(
        files | {"kit/package.json": {"name": "kit", "main": "dist/i.js"}, "kit/src/index.ts": X["src/x/y.ts"]}
    )
    project.apply({"kit/src/index.ts": ("1", "3")})
    assert project.changed_ids() == USER
    assert [row["specifier"] for row in project.changed()["unresolvedImports"]] == ["kit"]


def test_a_name_that_a_dependency_lacks_breaks_the_whole_file(live):
    package = {
        "node_modules/dep/package.json": {"exports": "./i.js", "sideEffects": False},
        "node_modules/dep/i.js": "export { real };",
    }
    project = live(pair("export const a = () => 1;" + B) | package)
    for name, specifier, expected in [("real", "dep", USER), ("typo", "dep", BOTH), ("real", "dep/typo", BOTH)]:
        project.write({"src/lib.tsx": f"import {{ {name} }} from '{specifier}'; export const a = () => {name};" + B})
        assert project.changed_ids() == expected
    project.write({"src/lib.tsx": "import { real } from 'dep'; export const a = () => real;" + B})
    project.write({"node_modules/dep/package.json": {"exports": "./i.js"}})
    assert project.changed_ids() == BOTH, "a package that may have side effects"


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
    assert (project.changed_ids(), project.changed()["unreachableFiles"]) == (
        set(),
        ["../../packages/unrelated/index.ts"],
    )
    project.apply({"../../packages/ui/src/index.ts": ("1", "3")})
    assert project.changed_ids() == USER
    assert project.changed()["ignoredFiles"] == ["../../packages/ui/dist/index.js"] * entry.startswith("dist")
    project.apply({"../../packages/ui/src/index.ts": None})
    assert project.changed_ids() == USER


KIT = {
    "../../pnpm-workspace.yaml": "packages: ['libs/*', '!libs/old']\nonlyBuiltDependencies:\n  - esbuild\n",
    "../../libs/kit/package.json": {"name": "@acme/kit", "exports": "./index.ts"},
    "../../libs/kit/index.ts": "export const x = 1;",
}


@pytest.mark.parametrize(
    "specifier, files",
    [
        pytest.param("#kit", {"package.json": {"imports": {"#kit": "@acme/kit"}}}, id="imports that name it"),
        pytest.param(
            "#libs/kit", {"../../package.json": {"imports": {"#libs/*": "./libs/*/index.ts"}}}, id="the root's imports"
        ),
        pytest.param("@acme/kit", {"package.json": {"name": "@acme/kit"}}, id="a namesake of the project"),
    ],
)
def test_a_name_for_a_workspace_package(live, specifier, files):
    project = live(single(f"import {{ x }} from '{specifier}';") | KIT | files, folder="apps/docs")
    project.apply({"../../libs/kit/index.ts": ("1", "3")})
    assert (project.changed_ids(), project.changed()["unresolvedImports"]) == (USER, [])


@pytest.mark.parametrize(
    "version, copy",
    [
        pytest.param("^1.0.0", ".pnpm/@acme+kit@file+libs+kit_react@19/node_modules/@acme/kit", id="injected by pnpm"),
        pytest.param("workspace:*", "@acme/kit", id="injected and hoisted"),
        pytest.param("file:../../libs/kit", "@acme/kit", id="copied from a folder"),
    ],
)
def test_an_installed_copy_stands_for_its_source(live, version, copy):
    files = single("import { x } from '@acme/kit';") | KIT | {"package.json": {"dependencies": {"@acme/kit": version}}}
    project = live(files, folder="apps/docs")
    shutil.copytree(project / "../../libs/kit", project / f"node_modules/{copy}")
    if copy != "@acme/kit":
        (project / "node_modules/@acme").mkdir()
        (project / "node_modules/@acme/kit").symlink_to(project / f"node_modules/{copy}")
    project.apply({"../../libs/kit/index.ts": ("1", "3")})
    assert project.changed_ids() == USER


@pytest.mark.parametrize(
    "code",
    [
        pytest.param("import(" + "+".join(["'a'"] * 1500) + ")", id="a long sum"),
        pytest.param("import(" + "(" * 1500 + "name" + ")" * 1500 + ")", id="deep parentheses"),
        pytest.param("[" * 1500 + "import('./none')" + "]" * 1500, id="deep lists"),
    ],
)
def test_deeply_nested_code_costs_only_its_file(live, code):
    project = live(pair(f"export {{ x as a }} from './x/y';\nexport const b = () => {code};") | X)
    project.apply(EDIT_X)
    assert project.changed_ids() >= USER
    assert {row["file"] for row in project.changed()["unresolvedImports"]} == {"src/lib.tsx"}
    project.apply({"src/lib.tsx": ("() =>", "async () =>")})
    assert project.changed_ids() >= OTHER


@pytest.mark.parametrize(
    "name, text, expected",
    [
        ("a.gql", "# import A, B from './b.gql'\n# import is a word", ["./b.gql"]),
        ("a.twig", "{%- embed 'b.twig' with { a: 'c' } %}{# {% include 'no.twig' %} #}", ["b.twig"]),
        ("a.twig", "{% include ['b.twig', 'c.twig'] %}{% import _self as m %}", ["b.twig", "c.twig"]),
        ("a.twig", "{% include 'icons/' ~ name %}", ["{% include 'icons/' ~ name %}"]),
        ("a.njk", '{% from "./macro.njk" import button %}', ["./macro.njk"]),
        ("a.liquid", "{% render 'icon', size: 2 %}", ["icon.liquid"]),
        ("a.hbs", "{{> ./parts/icon size=2}}", ["./parts/icon.hbs"]),
        ("a.pug", "extends layout\n  include:markdown b.md", ["layout.pug", "b.md"]),
        ("a.ejs", "<%- include('b', { a }) %>", ["b.ejs"]),
        ("a.frag", "#include ./noise.glsl;\n#include <common>", ["./noise.glsl"]),
    ],
)
def test_includes_are_found(name, text, expected):
    assert [request.specifier for request in read_requests(name, text)] == expected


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
