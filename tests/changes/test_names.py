"""Which stories an edit within one script reaches."""

import pytest

from changes.cases import BOTH, NEITHER, USER, B, assert_reaches, pair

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
