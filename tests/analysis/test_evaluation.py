"""What the evaluator makes of JavaScript, with no daemon."""

import posixpath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from storyd.analysis.evaluation.data import UNKNOWN_KEYS, Computed, Regex, config_data, plain_data
from storyd.analysis.evaluation.evaluate import exported, expression_at, origin_of
from storyd.analysis.evaluation.origins import Origin
from storyd.analysis.evaluation.values import Files
from storyd.analysis.js.module import Module

UNKNOWN = "<computed>"
PATH = "import path, { join, dirname } from 'node:path'; import { fileURLToPath } from 'url';\n"


def opened(source, others=None, working_dir="/app"):
    texts = {"/app/.storybook/main.js": source} | {
        f"/app/.storybook/{name}": text for name, text in (others or {}).items()
    }

    def resolve(importer, specifier):
        path = posixpath.normpath(posixpath.join(importer, "..", specifier.partition("?")[0]))
        return path if specifier.startswith(".") and path in texts else None

    files = Files(resolve, lambda path: Module(texts[path], jsx=True), texts.get, working_dir)
    return files.open("/app/.storybook/main.js")


def shown(data):
    if isinstance(data, dict):
        return {key: shown(value) for key, value in data.items()}
    if isinstance(data, list):
        return list(map(shown, data))
    return UNKNOWN if isinstance(data, Computed) else data


VALUES = {
    "path, under any name": (
        "import { resolve as r } from 'path'; import * as p from 'node:path'; const { join } = require('path');"
        "export default [r('a'), p.posix.dirname('/a/b'), join('a', '../b'), require('path').basename('a/b')];",
        ["/app/a", "/a", "b", "b"],
    ),
    "the project's own resolve, join and dirname": (
        "import { resolve, join } from './own.js'; import { dirname } from './gone.js';"
        "export default [resolve('a'), join('a', 'b'), dirname('a/b')];",
        ["../src/a", UNKNOWN, UNKNOWN],
    ),
    "a built-in that the project passes on": ("import { j } from './own.js'; export default j('a', 'b');", "a/b"),
    "another package's join": ("import { join } from 'lodash'; export default join('a', 'b');", UNKNOWN),
    "a parameter named as a built-in": (PATH + "const f = (join) => join('a'); export default f(g);", UNKNOWN),
    "the project's own Object": ("const Object = x(); export default Object.keys({ a: 1 });", UNKNOWN),
    "typeof __dirname": (
        PATH + "export default typeof __dirname !== 'undefined' ? __dirname : dirname(fileURLToPath(import.meta.url));",
        "/app/.storybook",
    ),
    "URLs": (
        PATH + "const url = new URL('../a b', import.meta.url); export default [fileURLToPath(url), url.pathname];",
        ["/app/a b", "/app/a b"],
    ),
    "getAbsolutePath": (
        PATH + "import { createRequire } from 'module'; const require = createRequire(import.meta.url);"
        "function find(name) { return dirname(require.resolve(join(name, 'package.json'))); }"
        "export default [find('@storybook/vue3-vite'), process.cwd()];",
        ["@storybook/vue3-vite", "/app"],
    ),
    "an imported helper": ("import { fw } from './own.js'; export default { framework: fw() };", {"framework": "vue"}),
    "mergeConfig": (
        "import { defineConfig, mergeConfig } from 'vite'; import base from './base.cjs';"
        "export default defineConfig(async () => mergeConfig(base, { alias: { b: 2 }, list: [2] }));",
        {"alias": {"a": 1, "b": 2}, "list": [1, 2]},
    ),
    "CommonJS": ("const { list } = require('./base.cjs'); exports.a = list; exports.b = 2;", {"a": [1], "b": 2}),
    "JSON and raw text": (
        "import t, { n } from './t.json'; import raw from './t.json?raw'; export default [t, n, raw];",
        [{"n": 1}, 1, '{"n": 1}'],
    ),
    "a namespace": ("import * as all from './barrel.js'; export default { ...all };", {"one": 1, "two": 2}),
    "keys of a frozen object": (
        "const S = Object.freeze({ a: 1, b: 2 }); export default [...Object.keys(S), ...Object.values(S)];",
        ["a", "b", 1, 2],
    ),
    "entries": (
        "export default Object.fromEntries(Object.entries({ a: 8, b: 0 }).filter(([, n]) => n)"
        ".map(([key, n]) => [key.toUpperCase(), `${n / 16}rem`]));",
        {"A": "0.5rem"},
    ),
    "an enum": ("enum E { A = 4, B, C = 'c' } export default { ...E };", {"A": 4, "B": 5, "C": "c"}),
    "a static field": ("class A { static p = { a: 1 } } export default { ...A.p };", {"a": 1}),
    "known branches": (
        "function f(a) { if (a == null) return 'no'; return a; } export default [f(), f(0)];",
        ["no", 0],
    ),
    "unknown branches": ("function f() { if (process.env.A) return 1; return 2; } export default f();", UNKNOWN),
    "a pattern": ("export default /a(b)/i;", Regex("a(b)", "i")),
    "an unread spread hides what is before it": (
        "export default { a: 1, b: 1, ...x(), b: 2, list: [1, ...y] };",
        {"a": UNKNOWN, UNKNOWN_KEYS: UNKNOWN, "b": 2, "list": [1, UNKNOWN]},
    ),
    "a member that is assigned": ("const c = { a: 1 }; c.b = 2; export default c;", {"a": 1, "b": 2}),
    "a member assigned to an unknown": ("const c = x(); c.b = 2; export default c;", {UNKNOWN_KEYS: UNKNOWN, "b": 2}),
    "a member that a function changes": (
        "const c = { a: [], b: 1 }; function add() { c.a.push(1); } add(); export default c;",
        {"a": UNKNOWN, "b": 1},
    ),
    "a member that a helper is given to change": (
        "const c = { a: [], b: 1 }; function add(to) { to.a.push(1); to.d = 2; } add(c); export default c;",
        {"a": UNKNOWN, "b": 1, "d": 2},
    ),
    "a list that a helper changes": (
        "const a = []; const add = (to) => to.push(1); add(a); export default a;",
        UNKNOWN,
    ),
    "a change to a namesake": ("const c = { a: 1, f(c) { c.a = 2; } }; export default c.a;", 1),
    "a variable": ("let a = 1, b = 1; if (x) b = 2; export default [a, b];", [1, UNKNOWN]),
    "circles": ("const a = { ...a, b }, b = [b]; export default a;", {UNKNOWN_KEYS: UNKNOWN, "b": [UNKNOWN]}),
    "endless recursion": ("const f = (n) => f(n + 1) + f(n + 2); export default f(0);", UNKNOWN),
}
OTHERS = {
    "own.js": "export const resolve = (a) => `../src/${a}`; export const join = make();"
    "export { join as j } from 'path'; export function fw() { return 'vue'; }",
    "base.cjs": "module.exports = { alias: { a: 1 }, list: [1] };",
    "t.json": '{"n": 1}',
    "barrel.js": "export * from './one.js'; export const two = 2; export type T = 1;",
    "one.js": "export const one = 1; export default 0;",
}


@pytest.mark.parametrize("name", VALUES)
def test_values(name):
    source, expected = VALUES[name]
    assert shown(config_data(opened(source, OTHERS))) == expected


def test_code_for_a_browser_has_no_paths():
    file = opened("export default [new URL('a.png', import.meta.url).href, __dirname];", working_dir=None)
    assert shown(config_data(file)) == [UNKNOWN, UNKNOWN]


def test_an_expression_in_a_function_sees_its_constants_and_not_its_parameters():
    file = opened(
        "const c = 'outer'; export default { async viteFinal(c) {"
        "const { resolve } = await import('path'); const src = resolve('src'); use([src, c]); } };"
    )
    argument = next(file.module.mentions("use")).parent.child_by_field_name("arguments").named_children[0]
    assert shown(plain_data(expression_at(file, argument))) == ["/app/src", UNKNOWN]


def test_an_origin_is_found_through_other_names():
    file = opened("import P from 'prop-types'; const { oneOf } = P; export const a = oneOf, b = P.string, c = {};")
    found = [origin_of(exported(file, name)) for name in "abc"]
    assert found == [Origin("prop-types", "oneOf"), Origin("prop-types", "string"), None]


def test_a_few_lines_that_describe_a_huge_tree_come_to_an_end():
    lines = [f"const a{n + 1} = [a{n}, a{n}, a{n}];" for n in range(30)]
    file = opened(f"const a0 = 1; {' '.join(lines)} export default a30;")
    file.files.steps = 5000
    assert isinstance(config_data(file), list)


@given(st.sampled_from([source for source, _ in VALUES.values()]), st.data())
def test_half_typed_code_never_raises(source, data):
    start = data.draw(st.integers(0, len(source)))
    end = data.draw(st.integers(start, min(len(source), start + 12)))
    config_data(opened(source[:start] + data.draw(st.text("{}[](),.`'=a0", max_size=2)) + source[end:], OTHERS))
