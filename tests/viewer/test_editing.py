"""A mockup edited by hand, in a real browser, at 1024 by 700."""

import json

import pytest
from playwright.sync_api import expect

from support.firefox import firefox
from support.mockups import NODE, node, page, spec
from support.packages import FULL, copy_packages, npm_packages
from viewer.pages import link, tabs_in
from viewer.parts import EDITABLE, PARTS

SAVE = node("Action", "Save", tone="calm")


@pytest.fixture(scope="module")
def project(make_shared_project):
    project = make_shared_project(PARTS | EDITABLE, packages="copy")
    radix = npm_packages("radix-dialog", {"@radix-ui/react-dialog": "1.3.8"})
    copy_packages(radix, project / "src/node_modules")
    project.write({"mockups/warm/spec.json": spec(SAVE, node("StarIcon"), node("Sheet"))})
    project.text("mockup", "screenshot", "warm")
    return project


@pytest.fixture
def open_tab(browser):
    with tabs_in(browser, width=1024, height=700) as open_tab:
        yield open_tab


@pytest.fixture
def edit(project, name, open_tab):
    """Writes a spec as an agent does, opens it, and selects what shows a text."""

    def edit(content, text):
        assert project.call("mockup.writeSpec", mockup=name, spec=content)["ok"]
        tab = open_tab(link(project, name))
        tab.shows(text)
        tab.choose("Edit")
        tab.drawn.get_by_text(text).first.click()
        return tab

    return edit


@pytest.fixture
def tree(project, name):
    return lambda: json.loads((project / f"mockups/{name}/spec.json").read_text())["pages"][0]["tree"]


@pytest.fixture
def agent(project, name):
    def patch(op, path, value=None):
        assert project.call("mockup.patchSpec", mockup=name, patch=[{"op": op, "path": path, "value": value}])["ok"]

    return patch


def test_each_kind_of_prop_has_its_control_and_the_agent_hears_of_it(project, name, edit, tree):
    tab = edit({"version": 1, "pages": [page(SAVE), page(id="next")]}, "Save")
    digest = project.json("mockup", "read-spec", name)["digest"]
    action = tab.frame.get_by_role("button")
    expect(tab.prop("tone")).to_have_accessible_description("How loud it is. One loud action is enough.")
    expect(tab.prop("tone").locator("option")).to_have_text(["Not set", "calm", "loud"])
    tab.prop("tone").select_option("loud")
    tab.prop("busy").check()
    tab.enter("count", "3")
    tab.prop("onPress").select_option("Go to Next")
    tab.shows("Save loud busy 3")
    tab.assert_accessible()

    tab.press("Choose a token for color")
    expect(tab.offers).to_have_text(["leaf#008000", "sky#0000ff"])
    tab.assert_accessible()
    tab.search("sk", "sky")
    expect(action).to_have_css("color", "rgb(0, 0, 255)")
    tab.prop("startIcon").click()
    tab.search("star", "StarIcon")
    expect(action.locator("svg")).to_have_count(1)
    tab.prop("icon").click()
    tab.search("moon", "MoonIcon")
    expect(action.locator("svg")).to_have_count(2)
    tab.press("Unset count")
    expect(action).not_to_contain_text("3")

    options = {"tone": "loud", "busy": True, "onPress": "page:next", "color": "var(--sky)", "icon": {"$": "MoonIcon"}}
    assert tree() == [node("Action", "Save", node("StarIcon", slot="startIcon"), **options)]
    assert project.text("mockup", "history", name, "--since", digest).splitlines()[1:] == [
        "In the viewer:",
        '- Changed Action "Save": tone "calm" → "loud", busy set to true, onPress set to "page:next", '
        'color set to "var(--sky)", icon set to {MoonIcon} (/pages/0/tree/0)',
        '- Added StarIcon to Action "Save" (/pages/0/tree/0/children/1)',
    ]


def test_a_plain_edit_is_drawn_while_it_is_checked_and_taken_back_if_it_is_not_saved(edit, tree):
    tab = edit(spec(SAVE), "Save")
    held = []
    tab.page.route("**/edits", lambda route: held.append(route))
    with tab.page.expect_request("**/edits"):
        tab.prop("tone").select_option("loud")
    tab.shows("Save loud")
    held[0].abort()
    tab.shows("Save calm")
    expect(tab.refusal).to_contain_text("Not saved.")
    assert tree() == [SAVE]


def test_text_is_edited_on_the_page_and_an_invalid_edit_is_explained(edit, tree):
    tab = edit(spec(node("Action", "Save", count=1), node("Menu", items=[{"label": "Open"}])), "Open")
    tab.frame.get_by_text("Open").click()
    expect(tab.page.get_by_label("Text on the page")).to_be_focused()
    tab.page.keyboard.type("Öffnen <b>\n")
    tab.shows("Öffnen <b>")
    expect(tab.page.get_by_role("treeitem", name="Menu")).to_be_focused()
    saved = tree()
    assert saved[1] == node("Menu", items=[{"label": "Öffnen <b>"}])

    tab.enter("items", '[{"lable": "Close"}]')
    expect(tab.refusal).to_contain_text("Not saved.")
    expect(tab.prop("items")).to_have_value('[{"lable": "Close"}]')
    tab.assert_accessible()
    assert tree() == saved
    tab.enter("items", '[{"label": "Close"}]')
    tab.shows("Close")
    expect(tab.refusal).to_be_hidden()


def test_layers_are_rearranged_added_and_undone_by_keyboard_alone(project, name, open_tab, tree):
    start = [node("section", node("p", "One", id="one")), node("p", "Two")]
    project.write({f"mockups/{name}/spec.json": spec(*start)})
    tab = open_tab(link(project, name))
    tab.shows("OneTwo")
    tab.keys("e")
    tab.tab_to(tab.page.get_by_role("treeitem").first)
    tab.keys("End", "Alt+ArrowRight", "Alt+ArrowUp")
    expect(tab.drawn.locator("section")).to_have_text("TwoOne")
    tab.keys("ArrowDown", "Control+d", "Alt+ArrowLeft")
    expect(tab.drawn.locator("section + p")).to_have_text("One")
    assert tree() == [node("section", node("p", "Two"), node("p", "One", id="one")), node("p", "One")]

    tab.keys("/")
    tab.page.keyboard.type("act")
    expect(tab.offers).to_have_text(["ActionLoud", "ActionFramed"])
    expect(tab.page.frame_locator(".picker iframe").get_by_role("button")).to_have_text("Shout loud")
    tab.assert_accessible()
    tab.keys("Enter")
    expect(tab.page.get_by_role("treeitem", name="Action")).to_be_focused()
    expect(tab.prop("Text")).to_have_value("Shout")
    tab.keys("Enter")
    expect(tab.prop("Text")).to_be_focused()
    tab.keys("End", "!", "Enter")
    tab.shows("Shout!")
    expect(tab.page.get_by_role("treeitem", name="Shout!")).to_be_visible()
    assert tree()[-1] == node("Action", "Shout!", tone="loud")
    tab.keys("Escape", "Home", "ArrowDown", "Delete")
    expect(tab.drawn).to_have_text("OneShout! loud")

    end = tree()
    tab.keys(*["Control+z"] * 7)
    expect(tab.drawn.locator("section + p")).to_have_text("Two")
    expect(tab.page.get_by_role("button", name="Undo")).to_be_disabled()
    assert tree() == start
    tab.keys(*["Control+Shift+z"] * 7)
    expect(tab.drawn).to_have_text("OneShout! loud")
    expect(tab.page.get_by_role("button", name="Redo")).to_be_disabled()
    assert tree() == end


@pytest.fixture
def four_lines(edit):
    """The last of four paragraphs is selected."""
    tab = edit(spec(*(node("p", text) for text in ("One", "Two", "Three", "Four"))), "Four")
    expect(tab.page.get_by_role("treeitem", name="Four")).to_be_focused()
    return tab


def test_after_a_delete_the_next_layer_is_selected_even_if_it_has_the_same_name(four_lines):
    tab = four_lines
    tab.keys("Home", "ArrowDown", "Delete", "Delete", "Delete")
    expect(tab.drawn).to_have_text("Four")


def test_keys_act_in_the_order_pressed_while_an_edit_is_being_saved(four_lines):
    tab = four_lines
    with tab.answer_held("/edits", lambda: tab.keys("Alt+ArrowUp")):
        tab.shows("OneTwoFourThree")
        tab.keys("ArrowUp", "Delete", "Home", "ArrowDown", "Control+d")
    expect(tab.drawn).to_have_text("OneOneFourThree")


def test_escape_leaves_a_field_whose_text_is_being_saved(four_lines):
    tab = four_lines
    with tab.answer_held("/edits", lambda: tab.enter("Text", "Last")):
        tab.keys("Escape", "ArrowUp", "Delete")
    expect(tab.drawn).to_have_text("OneTwoLast")


def test_a_click_while_an_edit_is_being_saved_keeps_its_layer_and_takes_over_no_earlier_key(four_lines):
    tab = four_lines
    first = tab.page.get_by_role("treeitem", name="One")
    with tab.answer_held("/edits", lambda: tab.keys("Alt+ArrowUp")):
        tab.shows("OneTwoFourThree")
        tab.keys("ArrowUp", "Delete")
        first.click()
    expect(tab.drawn).to_have_text("OneFourThree")
    expect(first).to_have_attribute("aria-selected", "true")


def test_a_layer_is_added_where_an_edit_that_is_being_saved_leaves_the_selection(four_lines):
    tab = four_lines
    tab.keys("Home", "ArrowDown")
    with tab.answer_held("/edits", lambda: tab.keys("Delete")):
        expect(tab.drawn).to_have_text("TwoThreeFour")
        tab.keys("/")
        tab.search("action", "Action")
    expect(tab.drawn).to_have_text("TwoShout loud ThreeFour")
    expect(tab.page.get_by_role("treeitem", name="Action")).to_be_focused()


def test_a_note_is_pinned_where_an_edit_that_is_being_saved_leaves_the_selection(project, name, four_lines):
    tab = four_lines
    with tab.answer_held("/edits", lambda: tab.keys("Alt+ArrowUp")):
        tab.shows("OneTwoFourThree")
        tab.keys("ArrowUp", "n", *"Shorter", "Enter")
    expect(tab.threads).to_contain_text("Shorter")
    (pinned,) = project.json("mockup", "annotations", name)["annotations"]
    assert pinned["node"]["children"] == ["Two"]


def test_a_layer_is_dragged_and_a_story_that_json_cannot_say_is_added_as_one(edit, tree):
    tab = edit(spec(node("p", "One"), node("section")), "One")
    tab.page.get_by_role("treeitem", name="One").drag_to(tab.page.get_by_role("treeitem", name="section"))
    expect(tab.drawn.locator("section")).to_have_text("One")
    tab.press("Add a layer")
    tab.page.get_by_role("combobox", name="Search").fill("action")
    tab.offers.filter(has_text="Framed").click()
    tab.shows("Framed")
    assert tree() == [node("section", node("p", "One"), node("action--framed"))]


def test_an_edit_that_crosses_an_agents_loses_neither(edit, tree, agent):
    tab = edit(spec(SAVE), "Save")
    tab.prop("Text").fill("Keep")
    agent("add", NODE, node("Action", "First"))
    agent("replace", "/pages/0/tree/1/options/tone", "loud")
    expect(tab.prop("tone")).to_have_value("loud")
    tab.prop("Text").press("Enter")
    tab.shows("Keep loud")

    tab.prop("count").fill("1")
    agent("add", "/pages/0/tree/1/options/count", 2)
    tab.shows("Keep loud 2")
    tab.prop("count").press("Enter")
    expect(tab.refusal).to_contain_text("changed this to 2")
    expect(tab.prop("count")).to_have_value("1")
    tab.press("Use mine")
    tab.shows("Keep loud 1")

    agent("add", NODE, node("hr"))
    tab.press("Undo")
    tab.shows("Keep loud 2")
    tab.press("Undo")
    tab.shows("Save loud 2")
    expect(tab.page.get_by_role("button", name="Redo")).to_be_enabled()
    assert tree() == [node("hr"), node("Action", "First"), node("Action", "Save", tone="loud", count=2)]


def test_a_value_from_an_expression_is_shown_and_replaced_only_on_purpose(edit, tree):
    row = node("Action", {"$": "label"}, count={"$": "label.length"})
    rows = {
        "$": '["Fern", "Basil"].map((label) => $row)',
        "$row": [node("Row", label={"$": "label"}) | {"key": {"$": "label"}}],
    }
    parts = {"Row": {"params": "{ label }: { label: string }", "tree": [row]}}
    tab = edit(spec(rows) | {"version": 2, "parts": parts}, "Basil")
    expect(tab.prop("count")).to_have_text("label.length")
    expect(tab.page.get_by_role("button", name="Unset count")).to_be_hidden()
    tab.frame.get_by_text("Basil").click()
    expect(tab.page.locator("#toast")).to_contain_text("comes from an expression")
    tab.assert_accessible()
    tab.prop("tone").select_option("loud")
    tab.shows("Fern loud 4Basil loud 5")

    tab.press("Replace count with a fixed value")
    tab.keys("9", "Enter")
    tab.shows("Fern loud 9Basil loud 9")
    tab.page.get_by_role("treeitem", name="row Row").click()
    tab.press("Move out of its parent")
    expect(tab.refusal).to_contain_text("label")
    assert tree() == [rows]


def test_tab_leaves_a_dialog_that_holds_the_focus(view):
    tab = view(spec(node("Sheet", node("button", "Yes"), node("button", "No"))))
    expect(tab.frame.get_by_text("Yes")).to_be_focused()
    notes = tab.page.get_by_role("tab", name="Notes")
    tab.tab_to(notes)
    tab.tab_to(tab.draft)
    tab.page.keyboard.type("Reached")
    expect(tab.draft).to_have_value("Reached")
    tab.tab_to(tab.frame.get_by_text("No", exact=True), "Shift+Tab")
    tab.tab_to(tab.page.get_by_role("button", name="Copy as TSX"), "Shift+Tab")


@pytest.mark.skipif(not FULL, reason="It is part of the long suite.")
def test_the_main_flows_in_firefox(project, name, save, tree):
    save(spec(SAVE, node("p", "Hello")))
    with firefox() as browser:
        # The driver's clicks miss in a frame that is scaled down.
        browser.open(link(project, name), 1440, 860)
        frame = browser.frame()

        def shows(text):
            browser.until(f"$('#storybook-root')?.textContent.replace(/ +/g, ' ') === {text!r}", frame)

        browser.click("[role=radio]", "Edit")
        browser.click("#storybook-root button", "Save", frame)
        browser.click("[role=switch]")
        shows("Save calm busy Hello")
        browser.click("#storybook-root p", "Hello", frame)
        browser.until("$('.inspector h2', 'p')")
        browser.click("#storybook-root p", "Hello", frame)
        browser.until("$('.in-place:focus')")
        browser.press(*"Bye", "Enter")
        browser.until("$('[role=treeitem]:focus', 'Bye')")
        browser.press("Alt+ArrowUp", "Control+d", "Control+z")
        shows("ByeSave calm busy ")
        browser.click("[aria-label='Add a layer']")
        browser.press(*"action", "Enter")
        browser.until("$('[role=treeitem]:focus', 'Shout')")
        browser.press("n", *"Too loud", "Enter")
        browser.until("$('.thread', 'Too loud') && $('.pin', '1')")
        (pinned,) = project.json("mockup", "annotations", name)["annotations"]
        assert pinned["node"]["children"] == ["Shout"]
        project.call("mockup.resolveAnnotation", mockup=name, id=pinned["id"], reply="Quieter now")
        browser.until("$('.thread.unread', 'Quieter now')")

        browser.click("[role=tab]", "History")
        browser.click("[aria-label='Restore version 1']")
        shows("Save calm Hello")
        assert tree() == [SAVE, node("p", "Hello")]

        save(spec(node("Sheet", node("button", "Yes"), node("button", "No"))))
        browser.click("[role=radio]", "Interact")
        browser.click("[role=dialog] button", "Yes", frame)
        browser.press("Tab")
        browser.until("$('button:focus', 'No')", frame)
        browser.press("Tab")
        browser.until("$('[role=tab]:focus', 'History')")
