"""Which node of one version is which node of the next."""

import copy
import random

import pytest

from storyd.analysis.spec.matching import carry_ids, match_nodes
from storyd.analysis.spec.outline import nodes_of
from support.mockups import node, page, spec


def it(*words, **options):
    """The node to follow. Its mark is taken off before the versions are matched."""
    return node(*words, **options) | {"it": True}


def card(title, button=node):
    return node("Card", node("p", title), button("Button", "Edit"))


def pages(**trees):
    return {"version": 1, "pages": [page(*tree, id=id) for id, tree in trees.items()]}


def marked(content):
    return next((path for path, item, _ in nodes_of(content) if item.pop("it", False)), None)


CASES = {
    "moved down": (spec(it("p", "A")), spec(node("hr"), it("p", "A"))),
    "wrapped": (spec(it("p", "A"), node("hr")), spec(node("div", it("p", "A")), node("hr"))),
    "reworded in place": (spec(node("hr"), it("p", "A")), spec(node("hr"), it("p", "B"))),
    "reworded and moved": (
        spec(it("Button", "Save"), node("Button", "Cancel")),
        spec(node("Button", "Cancel"), it("Button", "Save the draft"), node("Button", "Help")),
    ),
    "all translated": (spec(node("p", "Yes"), it("p", "No")), spec(node("p", "Oui"), it("p", "Non"))),
    "a holder with more in it": (spec(it("div", node("p", "A"))), spec(node("div"), it("div", node("p", "A"), "B"))),
    "a twin, by its card": (spec(card("Ferns", it), card("Herbs")), spec(card("Herbs"), card("Ferns", it))),
    "a twin whose card went": (spec(card("Ferns", it), card("Herbs")), spec(card("Herbs"))),
    "a twin whose card went as another came": (spec(card("Ferns", it), card("Herbs")), spec(card("Herbs"), card("Palms"))),
    "the second of two twins": (spec(node("hr"), it("hr")), spec(node("p"), node("hr"), it("hr"))),
    "one of two twins went": (spec(it("hr", id="a"), node("hr")), spec(node("hr"))),
    "a twin between its neighbours": (
        spec(node("hr"), node("p", "A"), it("hr"), node("p", "B")),
        spec(node("p", "A"), it("hr"), node("p", "B")),
    ),
    "replaced by another kind": (spec(it("p", "A")), spec(node("hr"))),
    "replaced under another id": (spec(it("Button", "Save", id="save")), spec(node("Button", "Quit", id="quit"))),
    "its id renamed": (spec(it("Button", "Save", id="save")), spec(it("Button", "Save", id="submit"))),
    "a given id replaced": (spec(it("Button", "Save", id="b-0123abcd")), spec(it("Button", "Keep", id="keep"))),
    "the same id on another kind": (spec(it("a", "Go", id="go")), spec(node("a", "Go"), it("Button", id="go"))),
    "a look-alike on another page": (pages(one=[it("Button", "Save")], two=[]), pages(one=[], two=[node("Button", "Save")])),
    "its page renamed": (pages(one=[node("hr"), it("hr")]), pages(first=[node("hr"), it("hr")])),
    "pages swapped": (pages(one=[it("hr")], two=[node("hr")]), pages(two=[node("hr")], one=[it("hr")])),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_a_node_is_followed_unless_it_is_gone_or_in_doubt(case):
    before, after = CASES[case]
    was, now = marked(before), marked(after)
    assert match_nodes(before, after).get(was) == now


def random_tree(chance, depth=0):
    def one():
        inner = random_tree(chance, depth + 1) if depth < 3 and chance.random() < 0.5 else []
        return node(chance.choice(["div", "p", "Card"]), chance.choice(["A", "B", "C"]), *inner)

    return [one() for _ in range(chance.randint(1, 4))]


@pytest.mark.parametrize("seed", range(40))
def test_a_draft_without_ids_gets_them_all_back_around_something_new(seed):
    chance = random.Random(seed)
    draft = spec(*random_tree(chance))
    named = copy.deepcopy(draft)
    for number, (_, item, _) in enumerate(nodes_of(named)):
        item["id"] = f"n{number}"
    at = chance.randint(0, len(draft["pages"][0]["tree"]))
    draft["pages"][0]["tree"].insert(at, node("hr"))
    carry_ids(named, draft)
    assert draft["pages"][0]["tree"].pop(at) == node("hr")
    assert draft == named
