"""Docs, the compiler and change tracking agree on what a name means, and a config that cannot say is named."""

import contextlib
import json
import os
import random

import pytest

from storyd.analysis.graph.model import Request
from storyd.analysis.specifiers import match_pattern
from storyd.workspace.bundler import bundler_settings
from storyd.workspace.caller import Caller
from storyd.workspace.resolve import Origin, alias_paths, resolve_import, resolve_package
from storyd.workspace.targets import find_targets
from storyd.workspace.tsconfig import tsconfig_for
from storyd.workspace.workspace import Workspace
from support.packages import run_tool
from support.project import MAIN, Project, story_file

NODE = "import path from 'node:path';\nimport { fileURLToPath } from 'node:url';\n"
PATHS = {"compilerOptions": {"paths": {"own/*": ["${configDir}/src/parts/*"]}}}


def vite(alias, before=""):
    return {"vite.config.js": f"{NODE}{before}\nexport default {{ resolve: {{ alias: {alias} }} }};"}


def extending(target, manifest, name):
    package = "node_modules/@co/tsconfig"
    return {"tsconfig.json": {"extends": target}, f"{package}/package.json": manifest, f"{package}/{name}": PATHS}


# Each makes `own/b` mean src/parts/b.ts.
ALIASES = {
    "SvelteKit": {"svelte.config.js": "export default { kit: { alias: { own: 'src/parts' } } };"},
    "a shared object": {
        "vite.config.js": "import shared from './vite.shared.js';\nexport default merge(shared, unknown());",
        "vite.shared.js": NODE
        + "export default { resolve: { alias: { own: path.resolve(__dirname, 'src/parts') } } };",
    },
    "a shared function": {
        "vite.config.js": "import { make } from './vite.shared.js';\nexport default make(__dirname);",
        "vite.shared.js": NODE + "export const make = (at) => ({ resolve: { alias: { own: `${at}/src/parts` } } });",
    },
    "a workspace package's config": {
        "package.json": {"workspaces": ["tools/*"]},
        "vite.config.js": "export { default } from '@co/vite';",
        "tools/vite/package.json": {"name": "@co/vite", "main": "base.js"},
        "tools/vite/base.js": "export default { resolve: { alias: { own: '/src/parts' } } };",
    },
    "a test for __dirname": vite(
        "{ own: path.join(here, 'src/parts') }",
        "const here = typeof __dirname !== 'undefined' ? __dirname : path.dirname(fileURLToPath(import.meta.url));",
    ),
    "a pattern for the start": vite(r"[{ find: /^own\//, replacement: `${__dirname}/src/parts/` }]"),
    "a pattern with a group": vite(r"[...unknown(), { find: /^own\/(.*)$/, replacement: '/src/parts/$1' }]"),
    "an exact name": vite("{ 'own/b': fileURLToPath(new URL('./src/parts/b.ts', import.meta.url)) }"),
    "a local name in viteFinal": {
        ".storybook/main.js": NODE
        + "export default { async viteFinal(c) { const src = path.resolve(__dirname, '../src');"
        + " c.resolve.alias = { ...c.resolve.alias, own: src + '/parts' }; return c; } };"
    },
    "the same in Vite and the tsconfig": vite("{ own: '/src/parts' }") | {"tsconfig.json": PATHS},
    "a quoted key": {"vite.config.js": "export default f({ 'alias': { own: '/src/parts' } });"},
    "a Vitest config for stories": {
        "vitest.storybook.config.ts": "export default f({ alias: { own: '/src/parts' } });"
    },
    "extends through exports": extending("@co/tsconfig/react", {"exports": {"./react": "./lib/r.json"}}, "lib/r.json"),
    "extends through a pattern with conditions": extending(
        "@co/tsconfig/react", {"exports": {"./*": {"require": "./lib/*.json"}}}, "lib/react.json"
    ),
    "extends through the tsconfig field": extending("@co/tsconfig", {"tsconfig": "r.json"}, "r.json"),
    "extends of a package that has a script too": extending("@co/tsconfig", {"main": "i.js"}, "tsconfig.json")
    | {"node_modules/@co/tsconfig/i.js": ""},
}


def read(tmp_path, files, question):
    Project(tmp_path).write({".storybook/main.js": "", "src/parts/b.ts": ""} | files)
    with contextlib.closing(Workspace(str(tmp_path))) as workspace:
        return workspace.read(question, Caller())


@pytest.mark.parametrize("case", ALIASES)
def test_an_alias_means_the_same_to_all(tmp_path, case):
    def meanings(snapshot):
        importer = f"{tmp_path}/src/a.ts"
        origin = Origin(str(tmp_path), tsconfig_for(snapshot, importer).path)
        tracked = find_targets(snapshot, f"{tmp_path}/src", origin, Request("own/b"))
        targets, star = match_pattern(alias_paths(snapshot, origin.tsconfig), "own/b")
        compiled = targets[0].replace("*", star).removesuffix(".ts") + ".ts"
        return resolve_import(snapshot, importer, "own/b"), *tracked.files, compiled, tracked.is_resolved

    path = f"{tmp_path}/src/parts/b.ts"
    assert read(tmp_path, ALIASES[case], meanings) == (path, path, path, True)


def test_sveltekit_has_lib_with_no_generated_tsconfig(tmp_path):
    files = {"svelte.config.js": "export default {};", "src/lib/a.ts": ""}
    found = read(tmp_path, files, lambda snapshot: resolve_import(snapshot, f"{tmp_path}/x.ts", "$lib/a"))
    assert found == f"{tmp_path}/src/lib/a.ts"


def test_a_mock_for_unit_tests_does_not_hide_a_package(tmp_path):
    def meanings(snapshot):
        return resolve_import(snapshot, f"{tmp_path}/x.ts", "dep"), alias_paths(snapshot, None)

    files = {
        "vitest.config.js": "export default f({ alias: { dep: '/src/parts/b' } });",
        "node_modules/dep/index.js": "",
    }
    assert read(tmp_path, files, meanings) == (f"{tmp_path}/node_modules/dep/index.js", {})


def test_only_a_real_env_prefix_counts(tmp_path):
    config = "// envPrefix: 'NO_'\nconst own = 'APP_';\nexport default { envPrefix: [own, 'B_'], other: 'C_' };"
    assert read(tmp_path, {"vite.config.js": config}, bundler_settings).env_prefixes == ("APP_", "B_")


def test_exports_lead_where_node_goes(tmp_path):
    chance, files = random.Random(1), {}

    def target(key, depth):
        if depth == 0 or chance.random() < 0.4:
            return f"./{chance.choice('pqr')}/{'*' if '*' in key else 'x'}.js"
        conditions = chance.sample(["import", "require", "browser", "types", "default"], 3)
        return {condition: target(key, depth - 1) for condition in conditions}

    for number in range(30):
        keys = chance.sample([".", "./a", "./*", "./a/*", "./a/*b", "./a*"], 3)
        exports = {key: target(key, 2) if chance.random() < 0.9 else None for key in keys}
        files[f"node_modules/p{number}/package.json"] = {"exports": exports}
        stems = ["x", "a", "b", "c", "ab", "cb", "a/b", "a/cb"]
        files |= {f"node_modules/p{number}/{folder}/{stem}.js": "" for folder in "pqr" for stem in stems}
    names = [f"p{number}{subpath}" for number in range(30) for subpath in ("", "/a", "/b", "/ab", "/a/b", "/a/cb")]
    files["ask.mjs"] = f"""
        const find = (name) => {{ try {{ return new URL(import.meta.resolve(name)).pathname }} catch {{ return null }} }};
        console.log(JSON.stringify({json.dumps(names)}.map(find)));
    """
    ours = read(tmp_path, files, lambda snapshot: [resolve_package(snapshot, str(tmp_path), name) for name in names])
    theirs = json.loads(run_tool("node", "--no-deprecation", "--conditions=browser", "ask.mjs", cwd=tmp_path))
    assert dict(zip(names, ours, strict=True)) == {
        name: path and os.path.normpath(path) for name, path in zip(names, theirs, strict=True)
    }
    assert sum(map(bool, ours)) > len(names) / 4


CONFLICT = "<<<<<<< HEAD\n{}"
# The files, and each problem's file, code and severity.
BROKEN = {
    "a conflict": ({"tsconfig.json": CONFLICT}, [("tsconfig.json", "json-syntax", "error")]),
    "comments alone": ({"tsconfig.json": "\ufeff// Nothing yet.\r\n"}, []),
    "a list": ({"tsconfig.json": []}, [("tsconfig.json", "json-syntax", "error")]),
    "a missing base": ({"tsconfig.json": {"extends": "./no"}}, [("tsconfig.json", "tsconfig-missing", "error")]),
    "a base that is not installed yet": (
        {"tsconfig.json": {"extends": "base/a"}, "package.json": {"devDependencies": {"base": "1"}}},
        [("tsconfig.json", "tsconfig-missing", "warning")],
    ),
    "a broken base": ({"tsconfig.json": {"extends": "./b"}, "b.json": CONFLICT}, [("b.json", "json-syntax", "error")]),
    "a circle": (
        {"tsconfig.json": {"extends": "./b"}, "b.json": {"extends": "./tsconfig.json"}},
        [("b.json", "tsconfig-circular", "error")],
    ),
    "references": (
        {"tsconfig.json": {"references": [{"path": "./b.json"}, {"path": "./no"}]}, "b.json": CONFLICT},
        [("b.json", "json-syntax", "error"), ("tsconfig.json", "tsconfig-missing", "warning")],
    ),
    "one above a story": ({"src/tsconfig.json": CONFLICT}, [("src/tsconfig.json", "json-syntax", "error")]),
    "one above no story": ({"other/tsconfig.json": CONFLICT}, [("other/tsconfig.json", "json-syntax", "warning")]),
    "a comma in package.json": ({"package.json": '{"name": "a",}'}, [("package.json", "json-syntax", "error")]),
    "a workspace list": ({"pnpm-workspace.yaml": "packages: [a"}, [("pnpm-workspace.yaml", "yaml-syntax", "error")]),
}


@pytest.fixture(scope="module")
def project(make_shared_project):
    return make_shared_project({"src/Good.stories.js": story_file("Good", "A")})


@pytest.mark.parametrize("case", BROKEN)
def test_check_names_a_broken_config(project, case):
    files, expected = BROKEN[case]
    project.write(files)
    found = sorted((item["file"], item["code"], item["severity"]) for item in project.diagnostics())
    listed = project.call("docs.list")["markdown"]
    for name in files:
        (project / name).unlink()
    assert found == expected
    assert all(name in listed for name, code, severity in expected if severity == "error" and code != "yaml-syntax")
    assert project.diagnostics() == []


def test_docs_follow_an_alias_from_a_shared_config_and_from_above_the_project(make_project):
    component = """
        import type { Base } from 'own/b';
        import css from './tag.module.css';
        declare function look<T>(name: T): { look?: 'a' };
        const variants = look(css.base);
        export const Tag = (props: Base & typeof variants) => null;
    """
    project = make_project(
        ALIASES["a shared object"]
        | {
            ".storybook/main.js": MAIN,
            "../../package.json": {},
            "../../tsconfig.json": {"compilerOptions": {"paths": {"@org/ui": ["./libs/ui/index.ts"]}}},
            "../../libs/ui/index.ts": "export * from './Tag';",
            "../../libs/ui/Tag.tsx": component,
            "../../libs/ui/tag.module.css": ".base {}",
            "src/parts/b.ts": "export interface Base { inherited?: number }",
            "src/Tag.stories.tsx": "import { Tag } from '@org/ui';\nexport default { title: 'Tag', component: Tag };\n"
            + "export const A = {};",
        },
        name="apps/site",
    )
    (project / "package.json").unlink()
    shown = project.call("docs.show", id="tag")["markdown"]
    assert "import { Tag } from '@org/ui';" in shown
    assert "inherited?: number" in shown and "look?:" in shown
    assert "incomplete" not in shown


@pytest.mark.parametrize("line", ["import 'globals';", "/// <reference types='globals' />\nexport {};"])
def test_a_declaration_file_may_bring_in_global_types(make_project, line):
    project = make_project(
        {
            "types/env.d.ts": line,
            "node_modules/globals/index.d.ts": "interface Global { fromAfar?: number }",
            "src/C.tsx": "export const C = (props: Global) => null;",
            "src/C.stories.tsx": "import { C } from './C';\nexport default { component: C };\nexport const A = {};",
        }
    )
    assert "fromAfar?: number" in project.call("docs.show", id="c")["markdown"]
