"""A person's edits: undone, carried over someone else's, and put into words."""

import random
from copy import deepcopy

import pytest

from storyd.analysis.json_text import pointer
from storyd.analysis.spec.differences import changes_between, sentences
from storyd.analysis.spec.edits import Crossed, Edit, apply_edits
from storyd.analysis.spec.outline import nodes_of
from storyd.analysis.spec.patch import Unresolvable
from support.mockups import node, page, spec

TREE = "/pages/0/tree"
SAVE, CANCEL = node("Button", "Save", kind="primary"), node("Button", "Cancel")
FORM = spec(node("h1", "Profile"), node("Card", SAVE, CANCEL, "or leave"))


def edited(content, *edits, seen=None, **more):
    return apply_edits(list(edits), deepcopy(content), deepcopy(seen), **more)


def random_edit(dice, content):
    nodes = [(pointer(path), item) for path, item, _ in nodes_of(content)]
    (path, _), (other, holder) = dice.choice(nodes), dice.choice(nodes)
    gap = dice.choice([other, f"{other}/children/{dice.randint(0, len(holder.get('children', ())))}"])
    return dice.choice(
        [
            Edit("set", f"{path}/options/{dice.choice(['kind', 'style/gap'])}", dice.random()),
            Edit("remove", f"{path}/options/{dice.choice(['kind', 'style/gap'])}"),
            Edit("insert", gap, node("p", str(dice.random()))),
            Edit("remove", path) if len(nodes) > 3 and path.count("/") > 4 else Edit("insert", path, node("hr")),
            Edit("move", path, to=gap),
        ]
    )


@pytest.mark.parametrize("seed", range(30))
def test_undo_and_redo_give_back_each_version(seed):
    dice, content = random.Random(seed), FORM
    for _ in range(25):
        try:
            done = edited(content, random_edit(dice, content))
        except Unresolvable as error:
            assert "into itself" in str(error)
            continue
        undone = edited(done.spec, *done.undo)
        assert (undone.spec, edited(undone.spec, *undone.undo).spec) == (content, done.spec)
        content = done.spec


def test_an_edit_follows_its_node_through_someone_elses():
    theirs = spec(node("hr"), node("Card", node("p", "New"), SAVE | {"children": ["Save all"]}, CANCEL, "or leave"))
    card = f"{TREE}/1/children"
    done = edited(
        theirs,
        Edit("set", f"{card}/0/options/kind", "danger"),
        Edit("set", f"{card}/2", "or stay"),
        Edit("move", f"{card}/1", to=f"{card}/0"),
        Edit("insert", f"{card}/2", node("br")),
        seen=FORM,
    )
    save = node("Button", "Save all", kind="danger")
    assert done.spec == spec(node("hr"), node("Card", CANCEL, node("p", "New"), save, node("br"), "or stay"))
    assert edited(done.spec, *done.undo).spec == theirs


@pytest.mark.parametrize("mine", [Edit("set", f"{TREE}/1/children/0/options/kind", "a"), Edit("remove", f"{TREE}/1")])
def test_an_edit_does_not_overwrite_someone_elses_unless_it_is_forced(mine):
    theirs = edited(FORM, Edit("set", f"{TREE}/1/children/0/options/kind", "quiet")).spec
    with pytest.raises(Crossed, match="changed this") as crossed:
        edited(theirs, mine, seen=FORM)
    assert crossed.value.can_be_forced
    assert edited(theirs, mine, seen=FORM, is_forced=True).spec == edited(FORM, mine).spec


def test_an_edit_of_what_is_gone_lands_on_no_neighbour():
    theirs = spec(node("h1", "Profile"), node("Card", CANCEL, "or leave"))
    with pytest.raises(Crossed, match="removed"):
        edited(theirs, Edit("set", f"{TREE}/1/children/0/options/kind", "danger"), seen=FORM, is_forced=True)


@pytest.mark.parametrize("edit", [Edit("set", ""), Edit("set", "nope"), Edit("set", f"{TREE}/9/options/a"), Edit("insert", f"{TREE}/0/type"), Edit("move", f"{TREE}/0")])  # fmt: skip
def test_an_edit_that_leads_nowhere_is_refused(edit):
    with pytest.raises(Unresolvable):
        edited(FORM, edit)


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (
            Edit("set", f"{TREE}/1/children/0/options/kind", "danger"),
            'Changed Button "Save": kind "primary" → "danger"',
        ),
        (Edit("set", f"{TREE}/0/options/style/gap", 4), 'Changed h1 "Profile": style.gap set to 4'),
        (Edit("set", f"{TREE}/0/children/0", "Account"), 'Changed h1 "Profile": text "Profile" → "Account"'),
        (Edit("set", f"{TREE}/0/options/icon", {"$": "Plus"}), 'Changed h1 "Profile": icon set to {Plus}'),
        (Edit("insert", f"{TREE}/1/children/1", SAVE), 'Added Button "Save" to Card "or leave"'),
        (Edit("remove", f"{TREE}/1"), 'Removed Card "or leave" from the page main'),
        (Edit("move", f"{TREE}/1/children/1", to=f"{TREE}/0"), 'Moved Button "Cancel" in the page main'),
        (Edit("set", "/pages/0/title", "Start"), 'Changed the page main: title "Main" → "Start"'),
        (Edit("insert", "/pages/1", page(node("hr"), id="next")), "Added the page next"),
        (Edit("set", f"{TREE}/0/id", "b-00000000"), None),
    ],
)
def test_one_edit_is_one_sentence(edit, said):
    found = sentences(changes_between(FORM, edited(FORM, edit).spec))
    assert [sentence.text for sentence in found] == ([said] if said else [])
