"""What is wrong with a spec of version 2 whatever the types of its expressions are."""

import copy
import json
import random
import re
from pathlib import Path

import pytest

from storyd.analysis.editing.draft import Draft
from storyd.analysis.editing.outline import outline
from storyd.analysis.json_text import Locator, places, pointer
from storyd.analysis.spec import syntax
from storyd.analysis.spec.check import Memory, check_spec
from storyd.analysis.spec.fit import Fitter
from storyd.analysis.spec.named import named_blocks
from storyd.analysis.spec.outline import nodes_of
from storyd.analysis.spec.patch import apply_patch, resolve
from storyd.analysis.spec.shapes import ANYTHING, Block, Catalog, Miss, Record, Shape
from storyd.analysis.tsx.printing import Printer
from storyd.analysis.tsx.typed import TypedDialect
from storyd.analysis.usage.model import Form
from storyd.analysis.usage.specs import SpecReader
from support.packages import FULL

ANY_PROPS = (Record(signatures=((re.compile(".*"), ANYTHING),)),)
TEXT = Shape("string", frozenset({"string"}))
BLOCKS = {
    **{name: Block(name, "component", ANY_PROPS) for name in ("Button", "Table", "Table.Tr", "icons#Map")},
    "Field": Block("Field", "component", (Record({"label": TEXT, "hint": TEXT}, ("label",)),)),
}
CATALOG = Catalog(
    component=lambda name: BLOCKS.get(name) or Miss("type-unknown", "No such component."),
    story=lambda id: Miss("story-unknown", "No such story."),
    tag=lambda name: Block(name, "tag", ANY_PROPS),
    style=Record,
)
TREE = "/pages/0/tree/0"


def x(text, **holes):
    return {"$": text, **{f"${name}": children for name, children in holes.items()}}


def spec(*tree, locals=None, **shared):
    page = {"id": "home", "title": "Home", "tree": list(tree), **({} if locals is None else {"locals": locals})}
    return {"version": 2, **shared, "pages": [page]}


def problems(content):
    return [(pointer(issue.path), issue.code) for issue in check_spec(content, CATALOG).issues]


def documented_example():
    page = (Path(__file__).parents[2] / "docs/mockups.md").read_text(encoding="utf-8")
    (example,) = (json.loads(text) for text in re.findall(r"```json\n(.*?)```", page, re.S) if '"version": 2' in text)
    return example


def test_the_example_in_the_docs_has_no_problem():
    example = documented_example()

    checked = check_spec(example, CATALOG, Memory())

    assert checked.issues == ()
    assert [item.setter for item in checked.pages[0].locals] == ["setQuery", "setWatered", None]
    assert {node.path for node in checked.nodes} == {path for path, _, _ in nodes_of(example)}


def test_each_name_is_bound_to_what_it_stands_for():
    text = "[rows, open, Row, Table . Tr.displayName, Pin, Math.PI, (own) => own && $a]"
    content = spec(
        x(text, a=[x("own")]),
        locals=[{"state": "open", "value": False}],
        data=[{"const": "rows", "value": []}],
        parts={"Row": {"tree": []}},
        imports={"Pin": "icons#Map"},
    )

    (found,) = check_spec(content, CATALOG).pages[0].tree

    assert [(text[item.start : item.end], item.name, item.kind) for item in found.references] == [
        ("rows", "rows", "data"),
        ("open", "open", "local"),
        ("Row", "Row", "part"),
        ("Table . Tr", "Table.Tr", "component"),
        ("Pin", "icons#Map", "component"),
        ("Math", "Math", "built-in"),
        ("$a", "$a", "hole"),
    ]
    assert found.tree.items[3] == syntax.Member(syntax.ComponentName("Table.Tr"), syntax.Constant("displayName"))
    assert found.holes["$a"][0].references[0].kind == "local"


@pytest.mark.parametrize(
    ("text", "code", "at", "says"),
    [
        ("1 + qurey", "name-unknown", "qurey", 'Did you mean "query"'),
        ("'é😀' + window.name", "expression-unsupported", "window", "state"),
        ("Date.now()", "expression-unsupported", "Date", "text"),
        ("Math.random()", "expression-unsupported", "Math", "abs, ceil"),
        ("[Object]", "expression-unsupported", "Object", "keys"),
        ("query.constructor", "expression-unsupported", "constructor", "constructor"),
        ("() => [].push(1)", "expression-unsupported", "push", "spread"),
        ("() => { query = 1; }", "expression-unsupported", "query =", "setter"),
        ("<b />", "expression-unsupported", "<b", "$row"),
        ("1 /* one */", "expression-unsupported", "/*", "comment"),
        ("1); (2", "expression-syntax", "1", "one expression"),
        ("Buton", "type-unknown", "Buton", "No such"),
        ("query && $a", "name-unknown", "$a", "no list"),
        ("setQuery('')", "action-misplaced", "setQuery", "() => setQuery"),
        ("() => navigate(query ? 'home' : 'hom')", "page-unknown", "navigate", '"home"'),
        ("(" * 101 + "1" + ")" * 101, "limit-exceeded", "(", "100"),
        ("1+" * 10_001 + "1", "limit-exceeded", "1", "20,000"),
    ],
    ids=lambda value: value[:24],
)
def test_a_problem_in_an_expression_names_its_character_and_a_remedy(text, code, at, says):
    (issue,) = check_spec(spec(x(text), locals=[{"state": "query", "value": ""}]), CATALOG).issues

    assert (pointer(issue.path), issue.code, issue.offset) == (f"{TREE}/$", code, text.index(at))
    assert says in issue.message


def node(type, options=None, **more):
    return {"type": type, **({"options": options} if options else {}), **more}


STRUCTURES = [
    (spec(x("true", a=[])), f"{TREE}/$a", "key-unknown"),
    (spec(x("[$a, $a]", a=[])), f"{TREE}/$", "name-duplicate"),
    (spec(x("$a", a="text")), f"{TREE}/$a", "spec-invalid"),
    (spec(x("$a", a=[node("b", slot="s")])), f"{TREE}/$a/0/slot", "slot-unknown"),
    (spec(x("[(a) => a, $a]", a=[x("a")])), f"{TREE}/$a/0/$", "name-unknown"),
    (spec({"$": 1}), f"{TREE}/$", "spec-invalid"),
    (spec(node("b", key=[])), f"{TREE}/key", "spec-invalid"),
    (spec(node("b", spread={"a": 1})), f"{TREE}/spread", "spec-invalid"),
    (spec(node("b", x("{}"))), f"{TREE}/options", "spec-invalid"),
    (spec(node("fragment", {"a": 1})), TREE, "option-unknown"),
    (spec(node("Field", {"hint": x("1")})), f"{TREE}/options", "option-missing"),
    (spec(node("Field", {"label": "", "hnt": x("1")})), f"{TREE}/options/hnt", "option-unknown"),
    (spec(node("Rwo"), parts={"Row": {"tree": []}}), f"{TREE}/type", "type-unknown"),
    (spec(node("row.constructor"), data=[{"const": "row", "value": {}}]), f"{TREE}/type", "type-unknown"),
    (spec(node("a", {"href": x("true ? '#a' : 'javascript:x'")})), f"{TREE}/options/href", "unsafe-url"),
    (spec(node("b", spread=x("{ dangerouslySetInnerHTML: {} }"))), f"{TREE}/spread/$", "unsafe-option"),
    (spec(node("img", spread=x("{ src: '//cdn.test/a' }"))), f"{TREE}/spread/$", "remote-url"),
    (spec(parts={"row": {"tree": []}}), "/parts/row", "id-invalid"),
    (spec(parts={"A": {}}), "/parts/A", "spec-invalid"),
    (spec(parts={"A": {"params": "a, b", "tree": []}}), "/parts/A/params", "expression-syntax"),
    (spec(parts={"A": {"tree": [node("b", {"a": "fixture:a"})]}}), "/parts/A/tree/0/options/a", "fixture-unknown"),
    (spec(parts={"A": {"tree": [node("B")]}, "B": {"tree": [node("p", children=[node("A")])]}}),
     "/parts/B/tree/0/children/0/type", "part-cycle"),
    (spec(parts={"A": {"tree": [x("own")]}}, locals=[{"const": "own", "value": 1}]), "/parts/A/tree/0/$", "name-unknown"),
    (spec(parts={"A": {"tree": []}}, data=[{"const": "A", "value": 1}]), "/data/0/const", "name-duplicate"),
    (spec(data=[{"state": "a", "value": 1}]), "/data/0/state", "spec-invalid"),
    (spec(data=[{"const": "a"}]), "/data/0", "spec-invalid"),
    (spec(data=[{"const": "a = 1", "value": 1}]), "/data/0/const", "spec-invalid"),
    (spec(data=[{"const": "a", "value": [{"__proto__": 1}]}]), "/data/0/value/0/__proto__", "unsafe-option"),
    (spec(data=[{"const": "a", "type": "1; run()", "value": 1}]), "/data/0/type", "expression-syntax"),
    (spec(data=[{"const": f"a{n}", "value": 1} for n in range(501)]), "/data", "limit-exceeded"),
    (spec(locals=[{"state": "[a]", "setter": "set", "value": [1]}]), "/pages/0/locals/0/state", "spec-invalid"),
    (spec(locals=[{"state": "a", "value": 1}, {"const": "setA", "value": 1}]), "/pages/0/locals/1/const", "name-duplicate"),
    (spec(types=["import 'effect'"]), "/types/0", "expression-syntax"),
    (spec(imports={"Pin": "icons#Pin"}), "/imports/Pin", "type-unknown"),
    (spec(x("$a", a=[x("1")] * 20_001)), "/pages", "limit-exceeded"),
]  # fmt: skip


@pytest.mark.parametrize(("content", "path", "code"), STRUCTURES, ids=[f"{c} {p}" for _, p, c in STRUCTURES])
def test_a_wrong_structure_gives_one_error(content, path, code):
    assert problems(content) == [(path, code)]


def test_what_only_drawing_or_the_compiler_can_judge_passes():
    content = spec(
        node("Field", spread=x("rest")),
        node("Icon"),
        node("rest.icon", key=1),
        node("Branch"),
        locals=[{"const": "later", "value": x("() => rest")}, {"const": "{ Icon, ...rest }", "value": {}}],
        parts={"Branch": {"tree": [x("[].map(() => $a)", a=[node("Branch")])]}},
    )

    assert problems(content) == []


def version_1(*tree):
    return spec(*tree) | {"version": 1}


def test_version_1_takes_a_dollar_key_as_data_and_keeps_that_through_edits():
    content = version_1(node("Button", {"prices": {"$": "not code"}}))
    edit = [{"op": "add", "path": f"{TREE}/options/more", "value": {"$": 5}}]

    assert check_spec(content, CATALOG).pages[0].tree[0].props == {"prices": {"$": "not code"}}
    assert apply_patch(content, edit)["version"] == 1


@pytest.mark.parametrize(
    ("path", "value", "version"),
    [
        (f"{TREE}/options/data", {"key": "fragment"}, 1),
        (f"{TREE}/options/icon", x("Table"), 2),
        (f"{TREE}/key", "a", 2),
        ("/pages/0/locals", [], 2),
        ("/parts", {}, 2),
    ],
)
def test_a_patch_raises_the_version_only_if_it_needs_to(path, value, version):
    patched = apply_patch(
        copy.deepcopy(version_1(node("Button", {"a": 1}))), [{"op": "add", "path": path, "value": value}]
    )

    assert (patched["version"], problems(patched)) == (version, [])


def test_version_1_with_the_keys_of_version_2_is_told_so():
    assert problems(version_1(x("1")))[0] == ("/version", "version-low")


ODD_VALUES = [None, True, 2, "", "Row", "a.b", "$row", "{ a }", "(", [], [[]], {}, x(""), x("Table"), {"$": None}]
ODD_VALUES += [x("$a", a=[None]), node("Row"), node("fragment"), node("b", {"className": x("1")}), {"const": 1}]
ODD_KEYS = ["$", "$row", "key", "spread", "slot", "type", "state", "setter", "params", "locals", "options", "imports"]


def test_a_spec_that_is_damaged_anywhere_gives_issues_that_lead_somewhere_and_stops_no_reader():
    chance, example = random.Random(1), documented_example()
    refused = 0
    for _ in range(count := 5000 if FULL else 150):
        content = copy.deepcopy(example)
        for _ in range(chance.randint(1, 3)):
            *outer, last = chance.choice([place.path for place in places(json.dumps(content)) if place.path])
            holder = resolve(content, pointer(tuple(outer)))
            step = chance.choice([last, chance.choice(ODD_KEYS)]) if isinstance(holder, dict) else last
            holder[step] = copy.deepcopy(chance.choice(ODD_VALUES))
        text, checked = json.dumps(content), check_spec(content, CATALOG)
        refused += bool(checked.issues)

        for issue in checked.issues:
            resolve(content, pointer(issue.path))
            issue.diagnostic("spec.json", Locator(text))
        reader = SpecReader(text, content)
        for named in named_blocks(content):
            reader.element(named, Form.TAG)
        for path in reader.nodes:
            list(reader.classes(path)), list(reader.styles(path))
        outline(Draft(text))
        if all(issue.code != "spec-invalid" for issue in checked.issues):
            printer = Printer(content, TypedDialect(checked, Fitter(Record), lambda kind, name: name, lambda _: None))
            list(map(printer.part, checked.parts))
            [printer.body(content["pages"][page.path[1]], page.path) for page in checked.pages]
    assert refused > count / 2
