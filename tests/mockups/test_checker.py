"""Each case is named for the wrong checker that it catches. All the cases of a table go into one spec."""

import json

import pytest

from support.accuracy import compiler_errors
from support.mockups import NODE, codes, node, page, spec

ROWS = [{"id": 1, "name": "Fern"}]
FIXTURES = {"rows": ROWS, "count": 3, "bad-rows": [{"id": 1}, {"id": "2"}]}
TEXT = node("Badge", "New")

ACCEPTED = {
    "knows only own props": node("Button", type="submit", tabIndex=0, style={"gap": 8, "display": "flex"}),
    "refuses aria- and data-": node("Avatar", name="A", **{"aria-label": "x", "data-id": 1}),
    "knows no compound members": node("Dialog.Footer", align="start"),
    "knows no declared subcomponents": node("CardHeader", title="A"),
    "knows no components without a story": node("Spinner"),
    "takes no ids": node("shop-tag", price=1),
    "lets a tag hide the component with that id": node("table#Table", rows=[]),
    "calls two entries of one component ambiguous": node("Table", rows=ROWS),
    "demands a required callback": node("LoginForm"),
    "demands a nested callback": node("Alert", "A", actions=[{"label": "Undo"}]),
    "demands a union's callback": node("Alert", "A", dismissible=True),
    "demands what defaultProps gives": node("Legacy", label="A"),
    "demands props of a story": node("kit-calendar--basic"),
    "refuses a story's own args": node("kit-calendar--basic", showWeeks=False),
    "cannot use a factory story": node("forms-input--empty", label="Name"),
    "does not count a slot as its prop": node("CardHeader", TEXT | {"slot": "action"}, title="A"),
    "cannot fill a part of a prop": node("Tabs", TEXT | {"slot": "tabs.0.content"}, tabs=[{"title": "A"}]),
    "does not take children as an option": node("Badge") | {"options": {"children": "New"}},
    "checks a fixture's name and not its value": node("Table", rows="fixture:rows"),
    "finds no fixture below the top": node("Chart", totals={"a": "fixture:count"}),
    "refuses a link on a handler": node("Button", onClick="page:main"),
    "refuses a link on a string": node("a", href="page:main"),
    "has no escape": node("Avatar", name="\\page:none", **{"data-x": "\\fixture:none"}),
    "closes an inferred row type": node("Table", rows=ROWS, columns=[{"key": "name", "width": "1.5px"}]),
    "holds a polymorphic component to its default": node("Box", href="/a", **{"as": "a"}),
    "loses a polymorphic default": node("Box", gap=1, title="A"),
    "stops at a recursive type": node("Chart", tree={"label": "a", "branches": [{"label": "b", "branches": []}]}),
    "tries only a union's first member": node("Chart", mark={"kind": "bar", "width": 2}),
    "demands a tuple's optional end": node("Chart", range=[1]),
    "refuses an enum's value": node("Chart", size="sm"),
    "misreads string & {}": node("Chart", color="teal"),
    "takes 32.0 for another number": node("Avatar", name="A", size=32.0),
    "refuses null where it is allowed": node("Button", variant=None),
    "misreads an element's intersection": node("Tooltip", TEXT),
    "does not join texts": node("Code", "a", "b"),
    "passes one child bare to a list": node("Stack", TEXT),
    "demands every JavaScript prop": node("Old", label="A", level="low"),
    "takes prose for a URL": node("CardHeader", title="JavaScript: the basics"),
    "takes any word for a tag": node("Text", tag="sale"),
    "writes text into code": node("p", " <b>{x}</b> & 'a' \"b\" \\ \u2028 ${y} */", title='a"b\n&amp;'),
}

# The node, the code, the pointer from the node, and the suggestion.
REFUSED = {
    "takes any type": (node("Buton"), "type-unknown", "/type", "Button"),
    "takes any lower-case word for a tag": (node("dvi"), "type-unknown", "/type", "div"),
    "takes any member": (node("Dialog.Foter"), "type-unknown", "/type", "Dialog.Footer"),
    "picks one of two components": (node("Tag"), "type-ambiguous", "/type", None),
    "takes any story": (node("actions-button--primry"), "story-unknown", "/story", "actions-button--primary"),
    "takes a docs page for a story": (node("forms-input--docs"), "story-unknown", "/story", "forms-input--empty"),
    "takes any option": (node("Button", varient="ghost"), "option-unknown", "/options/varient", "variant"),
    "takes any option on a tag": (node("div", href="/a"), "option-unknown", "/options/href", None),
    "takes any option on a story": (node("layout-card--basic", pading="lg"), "option-unknown", "/options/pading", "padding"),
    "gives DOM props to everything": (node("Avatar", name="A", title="B"), "option-unknown", "/options/title", None),
    "knows no HTML habits": (node("div", **{"class": "a"}), "option-unknown", "/options/class", "className"),
    "does not escape pointers": (node("div", **{"a/b~": 1}), "option-unknown", "/options/a~1b~0", None),
    "takes any string for a union": (node("Button", variant="gost"), "option-invalid", "/options/variant", "ghost"),
    "skips a story's types": (node("layout-card--basic", padding=4), "option-invalid", "/options/padding", None),
    "skips DOM props' types": (node("Button", tabIndex="0"), "option-invalid", "/options/tabIndex", None),
    "takes true for 1": (node("Box", gap=True), "option-invalid", "/options/gap", None),
    "takes 1 for true": (node("Button", loading=1), "option-invalid", "/options/loading", None),
    "takes null for absent": (node("Button", loading=None), "option-invalid", "/options/loading", None),
    "takes text for a callback": (node("Button", onClick="go()"), "option-invalid", "/options/onClick", None),
    "takes a link for a number": (node("Box", gap="page:main"), "option-invalid", "/options/gap", None),
    "takes an object for a Date": (node("Chart", since={}), "option-invalid", "/options/since", None),
    "skips styles": (node("div", style={"dispaly": "flex"}), "option-unknown", "/options/style/dispaly", "display"),
    "skips a list's items": (node("Alert", "A", actions=[{"label": 1}]), "option-invalid", "/options/actions/0/label", None),
    "skips nested requirements": (node("Alert", "A", actions=[{}]), "option-missing", "/options/actions/0", None),
    "skips index signatures": (node("Chart", totals={"a": "1"}), "option-invalid", "/options/totals/a", None),
    "skips a tuple's length": (node("Chart", range=[1, 2, 3]), "option-invalid", "/options/range", None),
    "skips a generic's bound": (node("Table", rows=[{}]), "option-missing", "/options/rows/0", None),
    "skips template literals": (node("Table", rows=[], columns=[{"key": "id", "width": "1em"}]), "option-invalid", "/options/columns/0/width", None),
    "stops at the first level of a recursion": (node("Chart", tree={"label": "a", "branches": [{"label": 1}]}), "option-invalid", "/options/tree/branches/0/label", None),
    "merges a nested union": (node("Chart", mark={"kind": "dot", "radius": 1, "width": 2}), "option-invalid", "/options/mark/width", None),
    "merges the props' union": (node("Alert", "A", dismissible=False, onDismiss="page:main"), "option-invalid", "/options/onDismiss", None),
    "opens every polymorphic component": (node("Box", href="/a"), "option-unknown", "/options/href", None),
    "skips PropTypes": (node("Old", label="A", level="lo"), "option-invalid", "/options/level", "low"),
    "requires nothing": (node("Avatar"), "option-missing", "", None),
    "does not require children": (node("Badge"), "option-missing", "", None),
    "gives a no-op to all that JSON lacks": (node("Calendar"), "option-missing", "", None),
    "gives children to everything": (node("Avatar", "A", name="A"), "children-invalid", "/children", None),
    "takes text for an element": (node("Tooltip", "A"), "children-invalid", "/children", None),
    "takes two elements for one": (node("Tooltip", TEXT, TEXT), "children-invalid", "/children", None),
    "takes an element for text": (node("Code", TEXT), "children-invalid", "/children", None),
    "takes any slot": (node("CardHeader", TEXT | {"slot": "acton"}, title="A"), "slot-unknown", "/children/0/slot", "action"),
    "takes any prop for a slot": (node("CardHeader", TEXT | {"slot": "title"}), "children-invalid", "/children/0/slot", None),
    "lets a slot win silently": (node("CardHeader", TEXT | {"slot": "action"}, title="A", action="B"), "slot-conflict", "/children/0/slot", None),
    "makes up a list item for a slot": (node("Tabs", TEXT | {"slot": "tabs.0.content"}, tabs=[]), "slot-conflict", "/children/0/slot", None),
    "takes any fixture": (node("Table", rows="fixture:rws"), "fixture-unknown", "/options/rows", "fixture:rows"),
    "trusts a fixture": (node("Table", rows="fixture:bad-rows"), "option-invalid", "/options/rows", None),
    "takes any page": (node("a", href="page:mian"), "page-unknown", "/options/href", "page:main"),
    "takes any key on a node": (node("br") | {"childern": []}, "key-unknown", "/childern", "children"),
    "takes both type and story": (node("br") | {"story": "x"}, "spec-invalid", "", None),
    "takes a number for a node": (7, "spec-invalid", "", None),
    "takes a string for children": (node("p") | {"children": "A"}, "spec-invalid", "/children", None),
    "takes any id": (node("br", id="a b"), "id-invalid", "/id", None),
    "lets an id end in a newline": (node("br", id="a\n"), "id-invalid", "/id", None),
    "gives a sketch children": (node("sketch", "A", html=""), "children-invalid", "/children", None),
    "takes any height": (node("sketch", html="", height=79), "option-invalid", "/options/height", None),
    "takes any caption": (node("sketch", html="", caption="x" * 201), "limit-exceeded", "/options/caption", None),
    "does not require html": (node("sketch"), "option-missing", "", None),
}  # fmt: skip

WARNED = {
    "misses a deprecated prop": (node("Button", primary=True), "deprecated", "/options/primary"),
    "misses a deprecated component": (node("Pill"), "deprecated", "/type"),
    "judges an unresolved type": (node("Chart", lost=1), "option-unresolved", "/options/lost"),
    "makes up a polymorphic default": (node("Loose", nonsense=1), "option-unresolved", "/options/nonsense"),
    "is silent about lost props": (node("Partial", anything=1), "props-unresolved", "/type"),
    "holds JavaScript to its defaults": (node("Old", label="A", width="4em"), "option-unresolved", "/options/width"),
    "is silent about a void element": (node("hr", "A"), "children-invalid", ""),
}


def by_case(table, issues):
    found = {name: [] for name in table}
    for issue in issues:
        index, slash, rest = issue["path"].removeprefix("/pages/0/tree/").partition("/")
        found[list(table)[int(index)]].append((issue["code"], slash + rest, issue.get("suggestion")))
    return found


def test_what_type_checks_as_jsx_is_accepted(door):
    answer = door.write(spec(*ACCEPTED.values(), fixtures=FIXTURES))
    assert {
        name: found for name, found in by_case(ACCEPTED, answer["errors"] + answer["warnings"]).items() if found
    } == {}
    options = {"strict": True, "allowJs": True, "paths": {"@/*": [str(door.project / "src/*")]}}
    sources = {form: door("export", mockup="draft", form=form)["code"] for form in ("component", "story")}
    # The compiler takes every destructured prop of a JavaScript component for required, unless it has a default.
    assert compiler_errors(door.project.root, sources, options) == {"component": [], "story": []}


def test_every_problem_is_reported_at_once_and_in_its_place(door):
    answer = door.write(spec(*(case[0] for case in REFUSED.values()), fixtures=FIXTURES))
    found = by_case(REFUSED, answer["errors"])
    assert {name: found[name] for name, case in REFUSED.items() if found[name] != [case[1:]]} == {}
    assert (answer["ok"], answer["digest"]) == (False, None)


def test_doubts_are_warnings_and_do_not_stop_a_write(door):
    answer = door.write(spec(*(case[0] for case in WARNED.values())))
    assert by_case(WARNED, answer["warnings"]) == {name: [(*case[1:], None)] for name, case in WARNED.items()}
    assert answer["ok"]


def test_messages_say_what_to_write_and_not_just_what_is_wrong(door):
    names = ("picks one of two components", "takes any string for a union", "trusts a fixture")
    tree = [*(REFUSED[name][0] for name in names), node("Calendar"), node("CardHeader", title="A", action=TEXT)]
    messages = [issue["message"] for issue in door.write(spec(*tree, fixtures=FIXTURES))["errors"]]
    wanted = ['"blog-tag", "shop-tag"', '"danger" | "ghost"', "/fixtures/bad-rows/1/id", "a story", '"slot": "action"']
    assert [part in message for part, message in zip(wanted, messages, strict=True)] == [True] * 5, messages


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        pytest.param(spec() | {"titel": "A"}, [("key-unknown", "/titel")], id="ignores envelope keys"),
        pytest.param(spec(tre=[]), [("key-unknown", "/pages/0/tre")], id="ignores page keys"),
        pytest.param(spec(options={"them": "a"}), [("key-unknown", "/pages/0/options/them")], id="ignores page options"),
        pytest.param(spec() | {"version": True}, [("spec-invalid", "/version")], id="takes any version"),
        pytest.param({"version": 1}, [("spec-invalid", "")], id="needs no pages"),
        pytest.param({"$schema": "a", "version": 1, "pages": []}, [], id="needs a page, or refuses $schema"),
        pytest.param({"version": 1, "pages": [page(), page()]}, [("id-duplicate", "/pages/1/id")], id="repeats a page"),
        pytest.param(
            {"version": 1, "pages": [page(node("p", node("br", id="a"))), page(node("br", id="a"), id="two")]},
            [("id-duplicate", "/pages/1/tree/0/id")],
            id="compares ids only among siblings",
        ),
        pytest.param(
            {"version": 1, "pages": [page(fixtures={"a": 1}), page(node("p", title="fixture:a"), id="two")]},
            [("fixture-unknown", "/pages/1/tree/0/options/title")],
            id="shares fixtures between pages",
        ),
        pytest.param(spec(TEXT | {"slot": "a"}), [("slot-unknown", f"{NODE}/slot")], id="has slots at the top"),
        pytest.param(
            json.dumps(spec(node("br"))).replace('"type"', '"type": "hr", "typ\\u0065"'),
            [("key-duplicate", f"{NODE}/type")],
            id="lets the last key win",
        ),
        pytest.param(
            {"version": 1, "pages": [page(id=f"p{n}") for n in range(51)]}, [("limit-exceeded", "/pages")], id="51 pages"
        ),
        pytest.param({"version": 1, "pages": [page(id=f"p{n}") for n in range(50)]}, [], id="50 pages"),
        pytest.param(spec(*[node("br")] * 20_001), [("limit-exceeded", "/pages")], id="20,001 nodes"),
        pytest.param(spec(*[node("br")] * 20_000), [], id="20,000 nodes"),
        pytest.param(spec(fixtures={"a": json.loads("[" * 97 + "]" * 97)}), [("limit-exceeded", "")], id="101 levels"),
        pytest.param(spec(fixtures={"a": json.loads("[" * 96 + "]" * 96)}), [], id="100 levels"),
        pytest.param(spec("x" * 8 * 1024 * 1024), [("limit-exceeded", "")], id="8 MiB"),
        pytest.param(json.dumps(spec(fixtures={"a": "@"})).replace('"@"', "[" * 90 + "1," * 99_999 + "1" + "]" * 90), [("limit-exceeded", "")], id="8 MiB once indented"),
        pytest.param(json.dumps(spec(fixtures={"a": 7})).replace("7", "1e999"), [("json-syntax", "")], id="infinity"),
        pytest.param(json.dumps(spec("\ud800")), [("json-syntax", "")], id="half a character"),
    ],
)  # fmt: skip
def test_the_envelope_and_the_limits(door, content, expected):
    assert codes(door.write(content)["errors"]) == expected


def test_a_fixture_used_by_every_node_is_not_read_for_each(door):
    """That would be 25 million rows, and far past the test's time limit."""
    rows = [{"id": number} for number in range(5000)]
    assert door.write(spec(*[node("Table", rows="fixture:rows")] * 5000, fixtures={"rows": rows}))["ok"]
