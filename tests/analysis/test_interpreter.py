"""The frame's interpreter, run in a Node that can make no code from text and whose built-ins are frozen."""

import json
import random
import re
from pathlib import Path

import pytest

import storyd
from mockups.test_safety import ACCEPTED, REFUSED
from storyd.analysis.spec import syntax
from storyd.analysis.spec.drawing import drawn_term
from storyd.analysis.spec.options import rule_lists
from storyd.analysis.spec.parsing import parse_expression
from support.packages import FULL, run_tool

IN_FRAME = Path(storyd.__file__).parent / "adapters/web/in_frame"
SCRIPT = Path(__file__).parents[1] / "oracle/interpret.mjs"
NAMES = {
    "n": 3,
    "s": " Fern,ß😀 ",
    "list": [3, 1, "b", None, [2]],
    "rows": [{"a": 1, "b": "x"}, {"a": 2}],
    "none": None,
}
LEAVES = [
    *NAMES,
    "0",
    "-1",
    "2",
    "1.5",
    "''",
    "'a'",
    "','",
    "'2'",
    "'$&'",
    "true",
    "undefined",
    "rows[0]",
    "[]",
    "1e21",
]
CALLBACKS = {"every", "filter", "find", "findIndex", "findLast", "flatMap", "map", "reduce", "some"}
# These change their list in JavaScript, and in the subset they give a copy.
IN_PLACE = {"sort", "reverse"}
# Arguments that the compiler refuses, and that only one of the two puts up with.
ILL_TYPED = re.compile(
    "locale information|entry object|A list is needed|must be either a function|is not a function|Cannot destructure"
)


@pytest.fixture
def interpret(tmp_path):
    def interpret(texts, *, blocks=None, with_native=False):
        parsed = [parse_expression(text) for text in texts]
        assert [text for text, item in zip(texts, parsed, strict=True) if item.problems] == []
        blocks = blocks or [None] * len(texts)
        cases = [{"term": drawn_term(item.tree), "block": block} for item, block in zip(parsed, blocks, strict=True)]
        given = {"rules": rule_lists(["https://cdn.example.com"]), "names": NAMES, "cases": cases}
        (tmp_path / "cases.json").write_text(json.dumps(given), encoding="utf-8")
        functions = ",\n".join(f"({{ {', '.join(NAMES)} }}) => ({text})" for text in texts)
        (tmp_path / "native.mjs").write_text(f"export default [{functions}];", encoding="utf-8")
        flags = ["--disallow-code-generation-from-strings", "--frozen-intrinsics"]
        files = ["cases.json", "native.mjs"][: 1 + with_native]
        answers = json.loads(run_tool("node", *flags, SCRIPT, IN_FRAME, *files, cwd=tmp_path))
        return dict(zip(texts, answers, strict=True))

    return interpret


def expression(chance, depth, leaves):
    if depth == 0 or chance.random() < 0.15:
        return chance.choice(leaves)

    def any_(*more):
        return f"({expression(chance, depth - 1, [*leaves, *more * 6])})"

    def some():
        return ", ".join(any_() for _ in range(chance.randrange(3)))

    def method(kind, holder):
        name = chance.choice(sorted(syntax.METHODS[kind] - IN_PLACE))
        given = f"(x, i) => {any_('x', 'i')}, {some()}" if name in CALLBACKS else some()
        return f"{holder}.{name}({given})"

    def function():
        holder = chance.choice(sorted(syntax.NAMESPACES))
        name = chance.choice(
            [*sorted(syntax.FUNCTIONS), *(f"{holder}.{key}" for key in sorted(syntax.NAMESPACES[holder] - {"PI"}))]
        )
        return f"{name}({some()})"

    forms = [
        lambda: f"{any_()} {chance.choice(sorted(syntax.BINARY_OPERATORS))} {any_()}",
        lambda: f"{any_()} {chance.choice(sorted(syntax.BINARY_OPERATORS))} {any_()}",
        lambda: f"{chance.choice(sorted(syntax.UNARY_OPERATORS))} {any_()}",
        lambda: f"{any_()} ? {any_()} : {any_()}",
        lambda: f"{any_()}{chance.choice(['.a', '?.a.b', '?.length', '[0]', f'?.[{any_()}]'])}",
        lambda: f"[{any_()}, ...{chance.choice(['list', 's', any_()])}]",
        lambda: f"{{ a: {any_()}, ...{any_()}, [{any_()}]: 1 }}",
        lambda: f"`a${{{any_()}}}\\n`",
        lambda: f"(({{ a = 7, ...r }}, [b, , ...c] = list) => {any_('a', 'r', 'b', 'c')})({any_()}, {some()})",
        lambda: f"(() => {{ const k{depth} = {any_()}; if ({any_(f'k{depth}')}) return k{depth}; }})()",
        lambda: method("string", chance.choice(["s", f"String({any_()})"])),
        lambda: method("list", chance.choice(["list", "rows", f"[{some()}]"])),
        lambda: method("number", f"Number({any_()})"),
        function,
    ]
    return chance.choice(forms)()


def generated(seed, leaves):
    chance = random.Random(seed)
    texts = {expression(chance, chance.randint(1, 4), leaves) for _ in range(40_000 if FULL else 1_500)}
    # TypeScript can take a `<` for the start of a type argument.
    return sorted(text for text in texts if "<" not in text or not parse_expression(text).problems)


def test_an_expression_gives_what_javascript_gives(interpret):
    answers = interpret(generated(1, LEAVES), with_native=True)

    assert sum("value" in answer for answer in answers.values()) > len(answers) / 2
    different = {
        text: answer
        for text, answer in answers.items()
        if answer.get("value") != answer["native"].get("value")
        and not ILL_TYPED.search(answer.get("error") or answer["native"].get("error", ""))
    }
    assert sorted(different.items(), key=lambda item: len(item[0]))[:8] == []


def test_no_global_prototype_or_dom_object_is_reached(interpret):
    holders = ["s", "list", "rows[0]", "n", "(() => 1)", "String", "Number", "Math", "Widget", "element", "event"]
    holders += ["event.target", "handed.world", "handed.date", "handed.map", "handed.close"]
    keys = [
        "constructor",
        "__proto__",
        "prototype",
        "call",
        "bind",
        "valueOf",
        "__defineGetter__",
        "view",
        "ownerDocument",
        "_owner",
        "id",
        "globalThis",
        "process",
        "nativeEvent",
        "composedPath",
        "get",
        "getTime",
        "name",
        "$$typeof",
    ]
    reads = [f"{holder}['' + '{key}']" for holder in holders for key in keys]
    reads += [f"(({{ ['' + '{key}']: found }}) => found)({holder})" for holder in holders for key in keys]
    reads += [f"{{ ...{holder} }}['' + '{key}']" for holder in holders for key in keys]
    reads += [f"{holder}['' + '{key}']?.('return 1')" for holder in holders for key in keys]
    assert {answer.get("value") for answer in interpret(reads).values()} == {"undefined undefined"}

    expected = {
        "event.target.value + event.type": "string typedchange",
        "Object.keys(handed.world).length": "number 0",
        "`${handed.close}`": "string [object Object]",
        "handed.close(1)": "number 1",
        "Object.fromEntries([['__proto__', { a: 1 }]]).a": "undefined undefined",
        "Widget({})": None,
        "[{}].map(Widget)": None,
        "handed.close({ dangerouslySetInnerHTML: {} })": None,
    }
    assert {text: answer.get("value") for text, answer in interpret(list(expected)).items()} == expected


def test_whatever_is_computed_from_a_components_values_leaves_as_plain_data(interpret):
    hostile = [
        "event",
        "event.target",
        "handed.world",
        "Widget",
        "'' + 'constructor'",
        "'' + '__proto__'",
        "'call'",
        "String",
    ]
    texts = generated(2, [*LEAVES, *hostile * 2])
    answers = interpret(texts, blocks=["Text"] * len(texts))

    leaks = [
        text for text, answer in answers.items() if "opaque" in str(answer.get("value")) or "native code" in str(answer)
    ]
    assert sorted(leaks, key=len)[:5] == []


def test_each_way_to_grow_without_end_meets_a_limit(interpret):
    def doubled(step, start):
        return f"Array.from({{ length: 60 }}).reduce((all) => {step}, {start})"

    many = "Array.from({ length: 9000 })"
    limits = {
        "((f) => f(f))((f) => f(f))": "100 levels",
        "((f) => f(f, 60))((f, d) => d && f(f, d - 1) + f(f, d - 1))": "2,000,000 steps",
        f"{many}.map(() => {many}.length)": "2,000,000 steps",
        "Array.from({ length: 1e9 })": "10,000 items",
        doubled("[...all, ...all]", "[1]"): "10,000 items",
        doubled("all.concat(all)", "[1]"): "10,000 items",
        doubled("[all, all]", "[1]") + ".flat(99)": "10,000 items",
        doubled("[all, all]", "[]") + ".flat(99)": "2,000,000 steps",
        doubled("[all, all]", "[]") + " + ''": "2,000,000 steps",
        doubled("[all, all]", "[]"): "2,000,000 steps",
        doubled("all + all", "'a'"): "1,000,000 characters",
        doubled("`${all}${all}`", "'a'"): "1,000,000 characters",
        "'a'.repeat(1e9)": "1,000,000 characters",
        "'a'.padEnd(1e9)": "1,000,000 characters",
        "'a'.repeat(9e4).replaceAll('a', '$`')": "1,000,000 characters",
        "'a'.repeat(9e5).split('')": "10,000 items",
        "'a'.repeat(9e5).lastIndexOf('a'.repeat(4e5) + 'b')": "2,000,000 steps",
        f"{many}.reduce((all) => [all], 1)": "100 levels",
    }
    answers = interpret(list(limits), blocks=["Text"] * len(limits))

    assert {text: answer["error"].partition("the limit of ")[2][:-1] for text, answer in answers.items()} == limits


def test_the_checkers_rules_hold_for_computed_values(interpret):
    def refused_of(nodes):
        # The rest are about a node's type, its `key` and `ref`, fixtures and sketches, which nothing computes.
        cases = [item for item in nodes if "options" in item and item.get("type", "sketch") != "sketch"]
        cases = [item for item in cases if not {"key", "ref"} & item["options"].keys() and "fixture:" not in str(item)]
        answers = interpret([json.dumps(item["options"]) for item in cases], blocks=[item["type"] for item in cases])
        return {text: bool(answer["refusals"]) for text, answer in answers.items()}

    far = "https://other.example/a"
    hidden = [
        {"href": ["javascript:a()"]},
        {"style": {"background": f"url('{' ' * 5000}{far}')"}},
        {"style": {"background": 'url("https://cdn.example.com)@other.example/a")'}},
        {"style": {"background": ["image-set('a' 1x", f"'{far}' 2x)"]}},
        {"slotProps": {"root": {"onClicK": "a()"}}},
    ]
    refused = refused_of(
        [*(item for item, _ in REFUSED.values()), *({"type": "a", "options": item} for item in hidden)]
    )
    assert len(refused) > 30
    assert [text for text, is_refused in refused.items() if not is_refused] == []
    assert [text for text, is_refused in refused_of(ACCEPTED.values()).items() if is_refused] == []
