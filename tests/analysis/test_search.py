"""Ranking by words and by intent, with no project."""

import tomllib
from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st

from storyd.analysis.search.ranking import SearchField, SearchIndex, SearchItem
from storyd.analysis.summary import plain_text
from storyd.services.docs.vocabulary import vocabulary

NAMES = ["Snackbar", "Switch", "Modal", "Table", "TableRow", "Tabs", "StatusBadge", "Checkbox", "DateField", "Button"]


def ranked(names, question):
    index = SearchIndex([SearchItem({SearchField.NAME: name}) for name in names], vocabulary())
    return [names[hit.index] for hit in index.search(question)]


QUESTIONS = {
    "another name": ("toast", "Snackbar"),
    "a purpose": ("toggle a setting", "Switch"),
    "a sentence": ("I need to show the orders in sortable columns", "Table"),
    "a kind of a pattern": ("lozenge", "StatusBadge"),
    "a name in two words": ("check box", "Checkbox"),
    "another form of a word": ("switches", "Switch"),
    "a typo": ("snakbar", "Snackbar"),
    "the start of a name": ("snack", "Snackbar"),
    "a pattern that stands in": ("confirmation", "Modal"),
    "a part by its name": ("table row", "TableRow"),
}


@pytest.mark.parametrize(("question", "first"), QUESTIONS.values(), ids=QUESTIONS)
@pytest.mark.parametrize("form", ["{}", "Gl{}", "Mat{}Component"])
def test_the_meant_component_is_first_however_the_library_names_it(form, question, first):
    assert ranked([form.format(name) for name in NAMES], question)[0] == form.format(first)


def test_a_question_about_something_else_finds_nothing():
    assert ranked(NAMES, "quantum harmonica") == []


def test_copies_of_one_component_do_not_crowd_out_the_next():
    assert ranked(["Tooltip", "Tooltip", "Tooltip", "HelpText"], "hint on hover")[:2] == ["Tooltip", "HelpText"]


@given(st.text(max_size=60))
def test_any_question_gives_each_item_at_most_once(question):
    found = ranked(NAMES, question)
    assert len(found) == len(set(found))


def test_related_patterns_exist():
    patterns = tomllib.loads(files("storyd.services.docs").joinpath("patterns.toml").read_text())
    assert {other for pattern in patterns.values() for other in pattern.get("related", ())} <= set(patterns)


MARKUP = {
    "a link": ("See [the guide](https://example.invalid/a).", "See the guide."),
    "emphasis": ("A **bold** and _calm_ box_of_tricks", "A bold and calm box_of_tricks"),
    "tags": ("One<br />\n<b>two</b>", "One two"),
    "an element in code": ("Wraps a `<button>`.", "Wraps a button."),
    "a doc link": ("Like {@link Card} or {@link Tile a tile}", "Like Card or a tile"),
    "a code block": ("Use:\n```tsx\n<A />\n```\nDone", "Use: Done"),
    "a heading": ("## Usage\n\n- first", "Usage first"),
    "a comparison": ("For 1 < n > 0", "For 1 < n > 0"),
}


@pytest.mark.parametrize(("written", "plain"), MARKUP.values(), ids=MARKUP)
def test_a_summary_has_no_markup(written, plain):
    assert plain_text(written) == plain
