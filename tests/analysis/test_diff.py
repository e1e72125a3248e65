"""The pure parts of a comparison: variants, the pairing of elements, and causes."""

from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from storyd.analysis.diff.elements import Element, Owner, pair_up
from storyd.analysis.diff.explain import explain
from storyd.analysis.diff.model import Box, Request, Variant
from storyd.analysis.diff.variants import StorySettings, variants_of
from storyd.workspace.browser import usual_programs

EVERYWHERE = Box(0, 0, 1000, 1000)
USUAL = {
    "display": "block",
    "color": "rgb(0, 0, 0)",
    "font-size": "16px",
    "line-height": "24px",
    "padding": "0px",
    "border-width": "0px",
    "border-style": "none",
    "border-color": "rgb(0, 0, 0)",
    "border-radius": "0px",
    "position": "static",
    "top": "auto",
} | dict.fromkeys(("margin-top", "margin-right", "margin-bottom", "margin-left"), "0px")


def tag(name, *children, text="", by=(), classes=(), y=0, **style):
    def add(parent, page):
        own = defaultdict(str, USUAL | {key.replace("_", "-"): value for key, value in style.items()})
        own["visibility"] = "visible"
        page.append(element := Element(parent, name, "", classes, tuple(by), text, {}, own, Box(0, y, 100, 20)))
        for child in children:
            child(element, page)
        return page

    return add


def causes(before, after, region=EVERYWHERE, edited=()):
    pages = [tag("body", *side)(None, []) for side in (before, after)]
    return [cause.describe() for cause in explain(*pages, region, edited)]


RED, EDGE = "rgb(255, 0, 0)", {"border_width": "1px", "border_style": "solid"}
CASES = {
    "what inherits or follows a colour is no cause": (
        [tag("a", tag("b"), **EDGE)],
        [tag("a", tag("b", color=RED, border_color=RED), color=RED, border_color=RED, **EDGE)],
        ["a: color #000000 to #ff0000"],
    ),
    "nor is what grows with a font": (
        [tag("a", tag("b", font_size="8px", line_height="12px"), padding="8px")],
        [tag("a", tag("b", line_height="24px"), font_size="32px", line_height="48px", padding="16px")],
        ["a: font-size 16px to 32px"],
    ),
    "nor what merely moved": (
        [tag("a"), tag("b", y=20)],
        [tag("a", padding="0px 0px 9px"), tag("b", y=29)],
        ["a: padding-bottom 0px to 9px"],
    ),
    "margins are one property": (
        [tag("a")],
        [tag("a", margin_left="auto", margin_right="auto")],
        ["a: margin 0px to 0px auto"],
    ),
    "an infinite radius has a name": (
        [tag("a")],
        [tag("a", border_radius="3.35544e+07px")],
        ["a: border-radius 0px to full"],
    ),
    "a new border is its width": ([tag("a")], [tag("a", **EDGE)], ["a: border-width 0px to 1px"]),
    "what a script placed comes last": (
        [tag("a", position="absolute", top="1px"), tag("b")],
        [tag("a", position="absolute", top="5px"), tag("b", padding="2px")],
        ["b: padding 0px to 2px", "a: top 1px to 5px"],
    ),
    "only the top of what is new is named": (
        [tag("p", text="A"), tag("p", text="C")],
        [tag("p", text="A"), tag("div", tag("p", text="B")), tag("p", text="C")],
        ['<div> "B" added'],
    ),
    "a row that goes does not rename the others": (
        [tag("li", text=text) for text in "ABC"],
        [tag("li", text=text) for text in "AC"],
        ['<li> "B" removed'],
    ),
    "what is hidden is not also removed": (
        [tag("a", tag("b"))],
        [tag("a", display="none")],
        ["a: display block to none"],
    ),
    "an unread property shows as what moved": ([tag("a")], [tag("a", y=4)], ["a: position 0,0 to 0,4"]),
}


@pytest.mark.parametrize("name", CASES)
def test_causes(name):
    before, after, expected = CASES[name]
    assert causes(before, after) == expected


def test_a_change_far_from_the_changed_pixels_is_no_cause():
    before, after = [tag("a", y=900), tag("b")], [tag("a", y=900, border_radius="2px"), tag("b", text="New")]
    assert causes(before, after, Box(0, 0, 10, 10)) == ['b: text "" to "New"']


def test_the_component_is_the_edited_one_or_else_the_projects_innermost():
    by = (Owner("Box", ""), Owner("Label", "Label"), Owner("DateField", "fields"))
    sides = [tag("a", by=by)], [tag("a", by=by, padding="1px")]
    assert causes(*sides) == ["Label: padding 0px to 1px"]
    assert (
        causes(*sides, edited={"fields"}) == causes(*sides, edited={"datefield"}) == ["DateField: padding 0px to 1px"]
    )


def test_a_class_that_is_named_after_an_outer_component_names_that_one():
    tagged = {"by": (Owner("Text", "Text"), Owner("Tag", "Tag")), "classes": ("kit-tag--info", "kit-text")}
    assert causes([tag("a", **tagged)], [tag("a", **tagged, padding="1px")]) == ["Tag: padding 0px to 1px"]


ROWS = st.lists(st.tuples(st.sampled_from("abp"), st.sampled_from(["", "x", "y"])), max_size=12)


@given(ROWS, ROWS)
def test_pairs_keep_their_order_and_there_is_always_a_cause(old_rows, new_rows):
    olds, news = (
        tag("body", *(tag(name, text=text) for name, text in rows))(None, []) for rows in (old_rows, new_rows)
    )
    pairs = list(pair_up(olds, news))
    for side, page in enumerate((olds, news)):
        places = [page.index(pair[side]) for pair in pairs]
        assert places == sorted(set(places))
    assert (explain(olds, news, EVERYWHERE, ())[0].property == "pixels") == (old_rows == new_rows)


def sizes(request=None, **settings):
    found = variants_of(StorySettings(**settings), request or Request(), Variant())
    return [(variant.label, variant.width, variant.height, variant.globals) for variant in found]


def test_chromatics_viewports_and_modes():
    modes = {
        "named": {"viewport": "wide", "theme": "dark"},
        "sized": {"viewport": {"width": "800px", "height": 300}},
        "off": {"disable": True},
    }
    assert sizes(chromatic={"viewports": [320], "modes": modes}, viewports={"wide": {"width": "1400px"}}) == [
        ("320px", 320, 768, {}),
        ("named", 1400, 768, {"theme": "dark"}),
        ("sized", 800, 300, {}),
    ]
    assert sizes(viewport={"value": "mobile1", "isRotated": True}) == [("", 568, 320, {})]
    assert sizes(Request(widths=(500,)), chromatic={"modes": modes}) == [("500px", 500, 768, {})]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["mobile1", "9px", "100%"]),
    lambda inner: (
        st.lists(inner) | st.dictionaries(st.sampled_from(["modes", "viewports", "viewport", "value", "width"]), inner)
    ),
    max_leaves=8,
)


@given(JSON, JSON)
def test_any_parameters_give_a_size_that_can_be_drawn(chromatic, viewport):
    found = sizes(chromatic=chromatic, viewport=viewport)
    assert found and all(100 <= side <= 4000 for _, width, height, _ in found for side in (width, height))


def test_a_browser_is_sought_where_each_system_installs_one():
    assert "/Users/a/Applications/Chromium.app/Contents/MacOS/Chromium" in usual_programs(
        "darwin", {"HOME": "/Users/a"}
    )
    assert r"D:\Me\Google\Chrome\Application\chrome.exe" in usual_programs("win32", {"LOCALAPPDATA": r"D:\Me"})
