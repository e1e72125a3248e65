"""The review page, with real pictures. The tests share one project, whose Button is rounder than at its commit."""

import time

import psutil
import pytest
from playwright.sync_api import expect

from storyd.analysis.schema import structure
from storyd.services.review.model import ReviewInput
from storyd.workspace.caller import Caller
from support.project import story_file
from viewer.pages import Api, link
from viewer.test_reviews import review, service_on

SAVE, CANCEL, LOGIN, MODAL, PLAIN = "button--save", "button--cancel", "login--filled", "other--modal", "other--plain"
FAILING, BLANK, FRESH = "login--failing", "other--blank", "fresh--one"
STYLES = "src/button.css"
COMMITTED = {
    ".gitignore": "node_modules",
    "vite.config.js": "import react from '@vitejs/plugin-react';\nexport default { plugins: [react()] };",
    STYLES: ".button { border: 0; border-radius: 4px; padding: 8px; background: navy; color: white }",
    "src/Button.jsx": """
        import './button.css';
        export const Button = ({ label }) => <button className="button">{label}</button>;
    """,
    "src/Button.stories.jsx": """
        import { Button } from './Button';
        export default { title: 'Button', component: Button };
        export const Save = { args: { label: 'Save' } };
        export const Cancel = { args: { label: 'Cancel' } };
    """,
    "src/Login.stories.jsx": """
        import { Button } from './Button';
        export default { title: 'Login', render: () => <p><input aria-label="Email" /> <Button label="Go" /> <b>Hello</b></p> };
        export const Filled = { play: ({ canvas, userEvent }) => userEvent.type(canvas.getByLabelText('Email'), 'a@b') };
        export const Failing = { play: () => { throw new Error('No <b>such</b> field'); } };
    """,
    "src/Other.stories.jsx": """
        export default { title: 'Other' };
        const box = { position: 'fixed', top: 190, left: 248, width: 528, height: 388, background: 'teal' };
        export const Modal = { render: () => <div style={box}>A modal</div> };
        export const Plain = { render: () => <p>Plain</p> };
        export const Blank = { render: () => null };
    """,
}
EDITED = COMMITTED | {
    STYLES: COMMITTED[STYLES].replace("4px", "12px"),
    "src/Login.stories.jsx": COMMITTED["src/Login.stories.jsx"].replace("Hello", "Welcome"),
    "src/Fresh.stories.jsx": "export default { title: 'Fresh' };\nexport const One = { render: () => <p>One</p> };",
}
ALL = (SAVE, CANCEL, LOGIN, FAILING, MODAL, BLANK, FRESH, PLAIN)


@pytest.fixture(scope="module")
def shared(make_shared_project):
    project = make_shared_project(COMMITTED, packages="copy")
    project.commit()
    project.write(EDITED).call("review.create", **review("Warm", *ALL))
    # The first drawing starts two Storybooks, which can take longer than a page is waited for.
    with Api(project) as api:
        assert api.post("/api/review/draw", timeout=None).json() == {"left": 0}
        api.ok("POST", "/review/dismiss")
    return project


@pytest.fixture
def project(shared):
    before = {shared / name: (shared / name).read_bytes() for name in EDITED}
    yield shared
    with Api(shared) as api:
        api.ok("POST", "/review/dismiss")
    for path, content in before.items():
        if not path.exists() or path.read_bytes() != content:
            path.write_bytes(content)


def card(page, story_id):
    return page.locator(f'[data-story="{story_id}"]')


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def wait_until_drawn(page):
    expect(page.locator("li.story").first).to_be_attached()
    expect(page.locator(".progress .spinner")).to_have_count(0)


def questions(page, *, answer):
    """Answers the next question, and gives a list that then holds its words."""
    asked = []

    def reply(dialog):
        asked.append(dialog.message)
        dialog.accept() if answer else dialog.dismiss()

    page.once("dialog", reply)
    return asked


@pytest.fixture
def tab(project, open_tab):
    # Made a minute ago, and by another process.
    with service_on(project, lambda: time.time() - 60) as service:
        service.create(structure(review("Internationalisation", *ALL), ReviewInput), Caller())
    opened = open_tab(link(project, "--review"))
    wait_until_drawn(opened.page)
    return opened


def test_cards_show_both_sides_and_one_cause_is_approved_at_once(project, tab):
    page = tab.page
    expect(page.locator(".about-review").get_by_text("It is rounder <b>now</b>.")).to_be_visible()
    expect(card(page, SAVE)).to_contain_text("Button: border-radius 4px to 12px")
    for story_id, mark in ((SAVE, "Changed"), (FRESH, "New"), (FAILING, "Failed"), (BLANK, "Blank")):
        expect(card(page, story_id).locator(".head .chip")).to_have_text(mark)
    for side in ("before", "after"):
        expect(page.get_by_role("img", name=f"Button: Save, {side}")).to_have_js_property("naturalWidth", 1024)
    expect(card(page, PLAIN)).to_be_hidden()
    page.get_by_text("2 identical stories").click()
    assert card(page, MODAL).locator(".picture").bounding_box()["width"] >= 528
    storybook = project.status()["storybook"]["url"]
    expect(card(page, SAVE).get_by_role("link")).to_have_attribute("href", f"{storybook}/?path=/story/{SAVE}")
    assert len(page.frames) == 1
    tab.assert_accessible()

    # The login form has a rounder button too, but also other words.
    cause = page.locator(".cause-list li", has_text="border-radius 4px to 12px").first
    cause.locator(".about").click()
    expect(card(page, FRESH)).to_have_count(0)
    button(cause, "Approve 2 stories").click()
    expect(page.get_by_text("2 of 8 stories approved")).to_be_visible()
    assert f"- {SAVE}: approved\n- {CANCEL}: approved\n- {LOGIN}: no verdict" in project.text("review", "show")


def test_a_failed_blank_or_deleted_story_cannot_be_approved(project, tab):
    page = tab.page
    expect(card(page, FAILING)).to_contain_text("No <b>such</b> field")
    (project / "src/Fresh.stories.jsx").unlink()
    expect(card(page, FRESH)).to_contain_text("no longer exists")
    with Api(project) as api:
        for story_id, code in ((FAILING, "approval-refused"), (BLANK, "approval-refused"), (FRESH, "story-unknown")):
            expect(button(card(page, story_id), "Approve")).to_be_disabled()
            assert api.refusal("POST", "/review/feedback", {"storyId": story_id, "approved": True})[1] == code
    assert f"- {BLANK}: cannot be approved, since it draws nothing" in project.text("review", "show")


def test_an_edit_takes_no_typed_character_and_an_approval_holds_while_its_pixels_do(project, tab):
    page = tab.page
    button(card(page, SAVE), "Approve").click()
    expect(button(card(page, SAVE), "Approved")).to_be_visible()
    field = card(page, CANCEL).get_by_label("Comment")
    field.click()
    project.replace(STYLES, "12px", "4px")
    typed = ""
    while not card(page, CANCEL).get_by_text("Identical").is_visible():
        page.keyboard.type("x", delay=100)
        typed += "x"
    page.keyboard.type("end")
    expect(field).to_have_value(f"{typed}end")
    expect(card(page, SAVE).locator(".approve")).to_have_text("Approve again")

    page.close()
    project.replace(STYLES, "4px", "calc(2 * 6px)")
    current = project.json("review", "show")["current"]
    assert (current["stale"], current["approvedCount"]) == (True, 1)


def test_an_error_in_one_story_file_is_named_and_costs_only_its_stories(project, tab):
    page = tab.page
    project.write({"src/Fresh.stories.jsx": "export default { title: 'Fresh' ;\nexport const One = {"})
    expect(page.locator(".banner.error")).to_contain_text("src/Fresh.stories.jsx:1:")
    wait_until_drawn(page)
    expect(card(page, FRESH)).not_to_contain_text("no longer exists")
    expect(button(card(page, FRESH), "Approve")).to_be_disabled()
    expect(button(card(page, SAVE), "Approve")).to_be_enabled()
    project.write({"src/Fresh.stories.jsx": EDITED["src/Fresh.stories.jsx"]})
    expect(button(card(page, FRESH), "Approve")).to_be_enabled()
    expect(page.locator(".banner")).to_have_count(0)


def test_the_keys_outlive_a_comment_a_click_and_a_reload_and_a_comment_can_be_edited(project, tab):
    page, keys = tab.page, tab.page.keyboard
    page.set_viewport_size({"width": 1366, "height": 657})
    button(page, "Step through").click()
    expect(page.locator(".keys")).to_contain_text("approve")
    keys.press("a")
    expect(button(page, "Approved")).to_be_visible()
    keys.press("c")
    keys.type("Too round\n")
    expect(page.locator(".message")).to_contain_text("Too round")
    button(page, "Edit").click()
    page.get_by_label("Reword the comment").fill("Too square")
    keys.press("Enter")
    expect(page.locator(".message")).to_contain_text("edited")
    assert f"- {SAVE}: approved\n  - Too square\n- {CANCEL}" in project.text("review", "show")

    def reload():
        page.reload()
        wait_until_drawn(page)

    interruptions = (lambda: None, lambda: tab.choose("Slider"), page.get_by_role("slider").click, reload)
    for number, interrupt in enumerate(interruptions, start=2):
        interrupt()
        keys.press("ArrowRight")
        expect(page.get_by_text(f"Story {number} of 8")).to_be_visible()
    expect(card(page, MODAL).locator(".picture")).to_be_in_viewport(ratio=1)
    assert card(page, MODAL).locator(".picture").bounding_box()["width"] >= 528
    tab.assert_accessible()
    keys.press("Escape")
    expect(button(page, "Step through")).to_be_visible()


def test_banners_stay_in_sight_and_the_page_fits_360_pixels(project, tab):
    page = tab.page
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.locator("h1").bounding_box()["height"] < 2 * 24
    card(page, FRESH).scroll_into_view_if_needed()
    project.replace("src/Fresh.stories.jsx", ">One<", ">Two<")
    project.call("review.create", **review("Roundest", SAVE))
    for words in ("This review is stale", "A newer review is ready"):
        expect(page.get_by_text(words)).to_be_in_viewport(ratio=1)
    assert page.evaluate("main.scrollWidth") <= 360
    tab.assert_accessible()
    button(page, "Decline update").click()

    wait_until_drawn(page)
    shell = psutil.Process(project.status()["storybook"]["pid"])
    frozen = [shell, *shell.children(recursive=True)]
    try:
        for process in frozen:
            process.suspend()
        expect(page.get_by_text("Storybook does not answer")).to_be_in_viewport(ratio=1)
    finally:
        for process in frozen:
            process.resume()
    expect(page.locator(".banner.error")).to_have_count(0)


def test_with_no_storybook_or_no_browser_nothing_unseen_is_approved(make_project, open_tab):
    names = [f"Story{letter}" for letter in "ABCDEFGHIJKL"]
    bare = make_project({"src/Many.stories.jsx": story_file("Many", *names)})
    bare.call("review.create", **review("Many", *(f"many--story-{name[-1].lower()}" for name in names)))
    page = open_tab(link(bare, "--review")).page
    last = card(page, "many--story-l")
    last.scroll_into_view_if_needed()
    expect(page.get_by_text("Storybook is not running")).to_be_in_viewport(ratio=1)
    expect(button(last, "Approve")).to_be_disabled()

    missing = {"error": {"code": "browser-missing", "message": "No browser was found."}}
    page.route("**/api/review/draw", lambda route: route.fulfill(status=409, json=missing))
    page.route("**/api/review/storybook", lambda route: route.fulfill(json={"url": "/assets"}))
    button(page, "Try again").click()
    expect(last).to_contain_text("Open it in Storybook to judge it")
    expect(button(last, "Approve")).to_be_disabled()
    last.get_by_role("link").click()
    button(last, "Approve").click()
    expect(page.get_by_text("1 of 12 stories approved")).to_be_visible()


def test_an_update_is_declined_accepted_or_dismissed_knowingly_and_no_draft_is_lost(project, tab, open_tab):
    page, other = tab.page, open_tab(link(project, "--review")).page
    first = project.json("review", "show")["current"]["id"]
    project.call("review.create", **review("Unwanted", SAVE))
    asked = questions(page, answer=False)
    expect(page.locator(".banner.accent")).to_contain_text("Unwanted")
    button(page, "Dismiss").click()
    assert 'also ends the newer review that waits, "Unwanted"' in asked[0]
    button(page, "Decline update").click()
    expect(other.locator(".past summary").first).to_contain_text("Declined")
    assert project.json("review", "show")["current"]["id"] == first

    card(page, SAVE).get_by_label("Comment").fill("Half a thought")
    project.call("review.create", **review("Roundest", SAVE, CANCEL), updates=first)
    button(other, "Accept update").click()
    expect(page.get_by_role("heading", name="Roundest")).to_be_visible()
    expect(card(page, SAVE).get_by_label("Comment")).to_have_value("Half a thought")

    project.call("review.create", **review("Another task", SAVE))
    asked = questions(page, answer=True)
    button(page, "Accept update").click()
    expect(page.locator(".left-drafts")).to_contain_text("Half a thought")
    expect(card(page, SAVE).get_by_label("Comment")).to_have_value("")
    assert f"1 unsent comment, on {SAVE}" in asked[0]
    button(page, "Discard").click()
    button(page, "Dismiss").click()
    for each in (page, other):
        expect(each.get_by_role("heading", name="No review")).to_be_visible()
    expect(page.locator(".left-drafts")).to_have_count(0)
    tab.assert_accessible()
