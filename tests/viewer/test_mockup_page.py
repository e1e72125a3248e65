"""A mockup in a real browser, drawn by a real Storybook."""

import re
import shutil

import httpx2
import psutil
import pytest
import websockets.sync.client
from playwright.sync_api import expect

from support.mockups import node, note, notes, page, spec
from support.project import wait_for_exit
from support.wire import McpPipe
from viewer.pages import Api, link, result_of


def test_the_whole_loop_between_an_agent_and_a_person(project, open_tab):
    def call(tool, **arguments):
        result = result_of(agent, f"mockup_{tool}", mockup="loop", **arguments)
        assert not result["isError"], result
        return result["structuredContent"]

    with McpPipe(project) as agent, McpPipe(project) as waiter:
        written = call("write_spec", spec=spec(node("Feeling"), node("input", title="Field"), node("button", "Save")))
        tab = open_tab(written["url"])
        tab.shows("Feeling calm")
        assert "token" not in tab.page.url
        waiting = {"mockup": "loop", "waitSeconds": 300, "knownIds": []}
        waiter.send(id=2, method="tools/call", params={"name": "mockup_annotations", "arguments": waiting})

        tab.frame.get_by_title("Field").fill("typed")
        tab.choose("Annotate")
        tab.frame.get_by_role("button", name="Save").click()
        expect(tab.draft).to_be_focused()
        tab.send("Say what is saved")
        (pinned,) = waiter.reply()["result"]["structuredContent"]["annotations"]
        assert (pinned["text"], pinned["path"], pinned["context"]["quote"]) == (
            "Say what is saved",
            "/pages/0/tree/2",
            "Save",
        )
        expect(tab.pins).to_have_count(1)
        top = tab.pins.bounding_box()["y"]

        reword = {"op": "replace", "path": f"{pinned['path']}/children", "value": ["Save the draft"]}
        call(
            "patch_spec",
            patch=[reword, {"op": "add", "path": "/pages/0/tree/0", "value": node("div", style={"height": 200})}],
        )
        tab.shows("Save the draft")
        expect(tab.frame.get_by_title("Field")).to_have_value("typed")
        tab.page.wait_for_function(
            "top => document.querySelector('.pin')?.getBoundingClientRect().y > top + 150", arg=top
        )
        tab.assert_accessible()

        call("resolve_annotation", id=pinned["id"], reply="Reworded")
        expect(tab.threads).to_contain_text("Resolved by agent")
        expect(tab.page.get_by_role("tab", name="Notes")).to_have_text("Notes 1 new")
        tab.page.reload()
        tab.press("Mark as read")
        expect(tab.threads).to_have_count(0)
        expect(tab.page.get_by_role("tab", name="Notes")).to_have_text("Notes")
        tab.choose("Resolved")
        expect(tab.threads).to_contain_text("Reworded")
        tab.page.get_by_role("button", name="Reopen").click()
        tab.choose("Open")
        expect(tab.pins).to_have_count(1)


def test_components_are_drawn_as_jsx_would_draw_them(view):
    items = [{"onPick": "page:two"}, {"label": "Idle"}]
    first = page(
        node("Steps", node("Step", "Mix"), node("Step", "Bake")),
        node("Loud", node("b", "Shout")),
        node("Away", node("u", "Portal", id="portal")),
        node("Menu", node("i", "Onward", slot="items.0.label"), items="fixture:items"),
        node("Loud", node("parts--counter", label="Stock")),
        node("Alone"),
        node("a", "Elsewhere", href="https://example.invalid/"),
        fixtures={"items": items},
    )
    tab = view({"version": 1, "pages": [first, page(node("a", "Back", href="page:main"), id="two")]})
    tab.shows("MixBakeShout")
    expect(tab.problems).to_be_hidden()
    expect(tab.frame.get_by_title("loud")).to_have_text(["Shout", "Stock 1 apples"])
    expect(tab.frame.get_by_text("In no story")).to_have_css("color", "rgb(1, 2, 3)")
    expect(tab.frame.locator("[data-project-decorator]")).to_have_count(1)
    tab.frame.locator("[data-own-decorator]").get_by_text("Stock 1 apples").click()
    tab.shows("Stock 2 apples")

    tab.aim_at(tab.frame.get_by_text("Portal"))
    expect(tab.page.locator(".new-note")).to_contain_text("u “Portal”")
    for text in ("Idle", "Elsewhere", "Onward"):
        tab.frame.get_by_text(text).click()
    expect(tab.page.get_by_role("tab", name="Two")).to_have_attribute("aria-selected", "true")
    tab.frame.get_by_text("Back").click()
    tab.shows("Mix")
    expect(tab.problems).to_be_hidden()


def test_a_storys_parameters_reach_the_projects_decorators(view, save):
    tab = view(spec(node("parts--routed")))
    tab.shows("Feeling /billing")
    save(spec(node("Feeling")))
    tab.shows("Feeling calm")


def test_globals_and_two_widths(view):
    tab = view(spec(node("Feeling"), options={"width": 700, "globals": {"mood": "cross"}}))
    tab.shows("Feeling cross")
    tab.choose("Both")
    tab.page.get_by_label("Mood").select_option("calm")
    for index, width in enumerate((700, 375)):
        frame = tab.page.frame_locator(".device iframe").nth(index)
        expect(frame.locator("#storybook-root")).to_have_text("Feeling calm")
        assert frame.locator("html").evaluate("() => innerWidth") == width


def test_what_throws_becomes_a_placeholder_and_a_diagnostic(project, name, view, save):
    rest = node("Steps", node("Step", node("Bomb")), node("Step", "Fine"))
    tab = view(spec(rest, node("Bomb", when="effect"), node("Nope", "Inside")))
    expect(tab.drawn.locator("ol > li")).to_have_count(2)
    tab.shows("Bomb: boomFineBomb: late <b>boom</b>Nope: There is no such component or story.Inside")
    expect(tab.problems).to_contain_text("1 error, 2 warnings")
    tab.assert_accessible()
    while len(found := [item for item in project.diagnostics() if item["code"] == "draw-failed"]) < 2:
        tab.page.evaluate("() => new Promise(requestAnimationFrame)")
    assert [item["message"] for item in found] == [
        "Bomb could not be drawn. boom",
        "Bomb could not be drawn. late <b>boom</b>",
    ]

    save(spec("Mended"))
    tab.shows("Mended")
    expect(tab.problems).to_be_hidden()
    save('{"version": 1,}')
    expect(tab.problems).to_contain_text("trailing comma")
    expect(tab.problems).to_contain_text("last version")
    tab.shows("Mended")
    shutil.rmtree(project / f"mockups/{name}")
    expect(tab.page.get_by_role("heading", name="No such mockup")).to_be_visible()
    tab.assert_accessible()
    save(spec("Again"))
    tab.shows("Again")


def test_text_stays_text_and_the_project_gets_neither_the_secret_nor_the_network(project, name, view):
    markup = "<img src=x onerror=\"document.title='hit'\">"
    project.write({f"mockups/{name}/annotations.json": notes(note("a", "art", text=markup, author=markup))})
    art = node("sketch", id="art", html="<p>Rough</p>", css="p{color:red}", caption=markup)
    tab = view(spec(markup, art, node("Remote", where="http://localhost:1/leak")) | {"title": markup})
    tab.shows(markup)
    expect(tab.threads).to_contain_text(markup)
    assert tab.page.title() == f"{markup} · storyd" and tab.page.locator("main img").count() == 0
    expect(tab.frame.locator("iframe")).to_have_attribute("sandbox", "")
    expect(tab.frame.frame_locator("iframe").locator("body")).to_have_text("Rough")
    expect(tab.problems).to_contain_text("Nothing was loaded from http://localhost:1")

    with Api(project) as api:
        reach = """async (origin) => [
            JSON.stringify([location.href, document.referrer, document.cookie, { ...localStorage }, { ...sessionStorage }]),
            await fetch(`${origin}/api/mockup`).then(() => "read", () => "refused"),
            await (async () => top.localStorage.token)().catch(() => "refused"),
        ]"""
        seen, *attempts = tab.drawn.evaluate(f"(_, origin) => ({reach})(origin)", api.origin)
        assert api.token not in seen and attempts == ["refused", "refused"]

        frame = api.ok("POST", "/storybook")["frameOrigin"]
        assert "access-control-allow-origin" not in api.get(f"{frame}/src/Alone.tsx", headers={"origin": frame}).headers
        for headers in ({"origin": api.origin}, {"host": "evil.example"}):
            assert httpx2.get(f"{frame}/index.json", headers=headers, trust_env=False).status_code == 403
    with pytest.raises(websockets.InvalidStatus, match="403"):
        websockets.sync.client.connect(
            f"ws{frame[4:]}/storybook-server-channel", origin="http://evil.example", proxy=None
        )


def test_a_component_cannot_take_the_keyboard_from_a_note(save, view):
    tab = view(spec("Before"))
    tab.draft.click()
    save(spec(node("input", autoFocus=True), "After"))
    tab.shows("After")
    expect(tab.draft).to_be_focused()
    tab.frame.locator("input").click()
    tab.page.keyboard.type("mine")
    expect(tab.frame.locator("input")).to_have_value("mine")


def test_a_note_moves_no_typed_text_and_never_lands_on_another_page(project, name, save, view):
    tab = view(spec(node("input"), node("input"), node("button", "Go")))
    fields = tab.frame.locator("#storybook-root input")
    for index, text in enumerate(("one", "two")):
        fields.nth(index).fill(text)
    tab.frame.get_by_role("button", name="Go").press("a")
    expect(tab.page.get_by_role("radio", name="Annotate")).to_be_checked()
    tab.aim_at(fields.first)
    tab.send("First")
    expect(tab.pins).to_have_count(1)
    assert [fields.nth(index).input_value() for index in (0, 1)] == ["one", "two"]

    expect(tab.draft).to_have_value("")
    tab.draft.fill("About this page")
    save(spec("Other", id="other"))
    tab.shows("Other")
    tab.draft.press("Enter")
    expect(tab.page.get_by_role("alert").first).to_contain_text('The page "main" is no longer')


def test_layers_history_and_tsx_by_keyboard(project, name, view, save):
    tab = view(spec(node("p", "First"), node("button", "Off", disabled=True)))
    tab.shows("First")
    tab.aim_at(tab.frame.get_by_text("Off"))
    expect(tab.page.locator(".new-note")).to_contain_text("button “Off”")
    tab.page.keyboard.press("Escape")
    tab.send("On the page")
    expect(tab.threads).to_contain_text("The page")

    tab.page.get_by_role("tab", name="Notes").press("ArrowRight")
    expect(tab.page.get_by_role("treeitem")).to_have_count(3)
    tab.page.get_by_role("treeitem").first.focus()
    for key in ("End", "n"):
        tab.page.keyboard.press(key)
    expect(tab.draft).to_be_focused()
    save(spec(node("p", "Second")))
    tab.shows("Second")
    tab.send("Too late")
    expect(tab.page.get_by_role("alert").first).to_contain_text("no longer in the spec")
    expect(tab.draft).to_have_value("Too late")

    tab.tab("History")
    expect(tab.page.locator(".versions > li")).to_have_count(2)
    tab.assert_accessible()
    tab.page.get_by_role("button", name="Restore version 1").press("Enter")
    tab.shows("First")
    expect(tab.page.locator(".versions > li")).to_have_count(3)
    expect(tab.page.get_by_role("button", name="Restore version 1")).to_be_focused()
    tab.page.get_by_role("button", name="Copy as TSX").press("Enter")
    expect(tab.page.locator("#toast")).to_contain_text("Copied")
    assert tab.page.evaluate("navigator.clipboard.readText()") == project.json("mockup", "export", name)["code"]


def test_an_edit_to_a_component_is_drawn(project, view):
    tab = view(spec(node("Steps", node("Step", "Mix")), node("Alone")))
    tab.shows("MixIn no story")
    project.replace("src/Alone.tsx", "In no story", "In no story still")
    tab.shows("In no story still")
    project.replace("src/Parts.tsx", "<li>{children}", "<li>Step: {children}")
    tab.shows("Step: Mix")
    expect(tab.problems).to_be_hidden()


def test_a_preview_that_does_not_compile_is_explained_and_recovered_from(project, view):
    good = (project / ".storybook/preview.tsx").read_text()
    project.write({".storybook/preview.tsx": f"import './nope';\n{good}"})
    try:
        tab = view(spec("Back"))
        expect(tab.page.locator(".stage pre")).to_contain_text(re.compile(r"nope|did not load"))
    finally:
        project.write({".storybook/preview.tsx": good})
    tab.page.reload()
    tab.shows("Back")


def test_a_draft_outlives_storybook_the_daemon_and_a_broken_config(project, view, save):
    tab = view(spec(node("p", "Before", id="it")))
    tab.shows("Before")
    tab.aim_at(tab.frame.get_by_text("Before"))
    tab.draft.fill("Half a thou")
    project.text("mockup", "screenshot", "warm")
    children = psutil.Process(project.status()["pid"]).children(recursive=True)
    project.kill_daemon()
    for child in children:
        wait_for_exit(child)
    expect(tab.page.locator("#connection")).to_contain_text("Reconnecting")
    tab.draft.press("Enter")
    expect(tab.page.get_by_role("alert").first).to_contain_text("cannot be reached")
    save(spec(node("p", "After", id="it")))
    project.text("docs", "list")
    tab.shows("After")

    tab.drawn.evaluate("root => root.dataset.old = ''")
    psutil.Process(project.status()["storybook"]["pid"]).kill()
    expect(tab.frame.locator("#storybook-root:not([data-old])")).to_have_text("After")

    good = (project / ".storybook/main.js").read_text()
    project.write({".storybook/main.js": f"throw new Error('No paint left');\n{good}"})
    expect(tab.page.locator(".stage pre")).to_contain_text("No paint left")
    tab.assert_accessible()
    project.write({".storybook/main.js": good})
    tab.shows("After")
    expect(tab.draft).to_have_value("Half a thou")
    tab.draft.press("Enter")
    expect(tab.pins).to_have_count(1)


def test_the_list_is_live_and_a_link_without_the_secret_shows_nothing(make_project, open_tab):
    project = make_project()
    tab = open_tab(link(project).partition("?")[0])
    expect(tab.page.get_by_role("heading", name="This link is not complete")).to_be_visible()
    tab = open_tab(link(project))
    expect(tab.page.get_by_role("heading", name="No mockups yet")).to_be_visible()
    tab.assert_accessible()
    project.write({"mockups/cart/spec.json": spec("Hi"), "mockups/cart/annotations.json": notes(note("a"))})
    expect(tab.page.locator(".card")).to_contain_text("1 open note")
    tab.assert_accessible()
    tab.page.locator(".card").click()
    expect(tab.page.locator(".stage pre")).to_contain_text("Storybook is not installed")
