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


def test_a_refusal_stays_when_the_page_learns_that_the_notes_layer_is_gone(view, save):
    tab = view(spec(node("p", "First"), node("button", "Off")))
    tab.aim_at(tab.frame.get_by_text("Off"))
    refusal = tab.page.locator(".new-note").get_by_role("alert")
    with tab.answer_held("/follow?", lambda: save(spec(node("p", "Second")))):
        tab.send("Too late")
        expect(refusal).to_contain_text("no longer in the spec")
    expect(tab.page.locator(".new-note")).to_contain_text("Removed:")
    assert "no longer in the spec" in refusal.inner_text()
    tab.press("Unpin")
    expect(refusal).to_be_hidden()


def test_a_pin_stays_through_a_rewrite_and_a_restore_and_an_orphan_is_pinned_again(project, name, view):
    draft = spec(node("h2", "Title"), node("p", "Body"))
    tab = view(draft)
    tab.aim_at(tab.frame.get_by_text("Title"))
    tab.send("Larger")
    expect(tab.pins).to_have_count(1)
    project.call("mockup.writeSpec", mockup=name, spec=spec("Intro", *draft["pages"][0]["tree"]))
    tab.shows("Intro")
    expect(tab.pins).to_have_count(1)
    project.call("mockup.restore", mockup=name, version=1)
    expect(tab.drawn).to_have_text("TitleBody")
    expect(tab.threads.locator(".about")).to_have_text("1h2 “Title”")

    project.call("mockup.writeSpec", mockup=name, spec=spec(node("p", "Body")))
    expect(tab.threads).to_contain_text("Removed: h2")
    tab.press("Pin again")
    tab.frame.get_by_text("Body").click()
    expect(tab.threads.locator(".about")).to_have_text("1p “Body”")
    told = project.text("mockup", "annotations", name)
    assert told.endswith('at /pages/0/tree/0; on "Body", 1024 px wide, mood calm) reviewer: Larger\n')


def test_a_double_click_or_a_second_try_acts_once(project, name, view, save):
    project.write({f"mockups/{name}/annotations.json": notes(note("a"), note("b"))})
    tab = view(spec("First"))
    tab.page.get_by_role("button", name="Resolve", exact=True).first.hover()
    for count in (1, 2):
        tab.page.mouse.down(click_count=count)
        tab.page.mouse.up(click_count=count)
        expect(tab.page.locator(".thread:only-child:focus-within")).to_contain_text("Note b")

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    for field, path in ((tab.threads.get_by_label("Reply"), "**/replies"), (tab.draft, "**/annotations")):
        tab.page.route(path, lose_the_answer, times=1)
        field.fill("Once")
        field.press("Enter")
        expect(tab.page.get_by_text("cannot be reached")).to_be_visible()
        field.press("Enter")
        expect(field).to_have_value("")
        expect(tab.page.get_by_text("cannot be reached")).to_be_hidden()
    saved = project.json("mockup", "annotations", name)["annotations"]
    assert [(item["status"], len(item.get("replies", ()))) for item in saved] == [
        ("resolved", 0),
        ("open", 1),
        ("open", 0),
    ]
    expect(tab.threads.locator(".byline strong")).to_have_text(["reviewer"] * 3)

    project.call("mockup.writeSpec", mockup=name, spec=spec("Second"))
    tab.tab("History")
    tab.page.get_by_role("button", name="Restore version 1").dblclick()
    expect(tab.page.locator(".versions > li")).to_have_count(3)
    expect(tab.page.locator("#toast")).to_have_text("Version 1 is back, as the newest.")


def test_a_problem_is_named_and_leads_to_its_node_and_history_says_what_changed(project, name, view, save):
    def with_step(options):
        return {"version": 1, "pages": [page("Fine"), page(node("Steps", node("Step", "Mix", **options)), id="two")]}

    tab = view(with_step({"when": 1}))
    tab.shows("Fine")
    expect(tab.problems.locator("summary")).to_have_text("1 error on other pages")
    expect(tab.problems.locator("ul")).to_be_hidden()
    expect(tab.page.get_by_role("tab", name="Two")).to_have_text("Two 1 error")
    tab.problems.locator("summary").click()
    tab.press("Two › Step “Mix”")
    tab.shows("Mix")
    expect(tab.page.get_by_role("treeitem", selected=True)).to_have_text("StepMix")
    expect(tab.problems).not_to_contain_text("/pages/")
    tab.assert_accessible()

    tab.press("Unset when")
    expect(tab.problems).to_be_hidden()
    tab.tab("History")
    newest, oldest = (tab.page.locator(".versions > li").nth(index) for index in (0, 1))
    expect(newest).to_contain_text('Changed Step "Mix": when 1 → unset')
    expect(oldest).to_contain_text("Cannot be restored")
    expect(oldest.get_by_role("button")).to_have_count(0)


def test_a_note_stays_with_the_page_and_the_node_that_it_was_begun_on(project, name, view):
    tab = view({"version": 1, "pages": [page(node("p", "Here")), page("There", id="two")]})
    tab.shows("Here")
    tab.draft.fill("About the first page")
    tab.tab("Two")
    expect(tab.page.locator(".new-note")).to_contain_text("On the page Main")
    tab.draft.press("Enter")
    expect(tab.threads).to_contain_text("Main: The page")

    tab.tab("Main")
    tab.aim_at(tab.drawn.get_by_text("Here"))
    top = tab.page.locator(".pin.draft").bounding_box()["y"]
    gap = node("div", style={"height": 200})
    project.call("mockup.patchSpec", mockup=name, patch=[{"op": "add", "path": "/pages/0/tree/0", "value": gap}])
    tab.page.wait_for_function("top => document.querySelector('.pin')?.getBoundingClientRect().y > top + 150", arg=top)
    tab.send("About the text")
    expect(tab.pins).to_have_count(1)
    saved = project.json("mockup", "annotations", name)["annotations"]
    assert [item["path"] for item in saved] == ["/pages/0", "/pages/0/tree/1"]


def test_the_view_outlives_a_reload_and_a_warning_does_not_outlive_its_cause(project, view, save):
    art = node("sketch", html='<a href="#end">Onward</a>')
    pages = [page(art, id=f"a-page-with-a-long-name-{number}") for number in range(14)]
    with Api(project) as api:
        # The viewer's own port is another origin to the frame.
        pages[-1]["tree"].append(node("Remote", where=f"{api.origin}/assets/icon.svg"))
    tab = view({"version": 1, "title": "Long " * 60, "pages": pages})
    tab.page.get_by_label("Mood").select_option("cross")
    tab.tab("Name-13")
    tab.page.reload()
    expect(tab.page.get_by_label("Mood")).to_have_value("cross")
    expect(tab.page.get_by_role("tab", name="Name-13")).to_be_in_viewport(ratio=0.9)
    assert tab.page.locator(".toolbar").bounding_box()["height"] < 60

    expect(tab.problems).to_contain_text("Nothing was loaded")
    pages[-1]["tree"].pop()
    save({"version": 1, "pages": pages})
    expect(tab.problems).to_be_hidden()
    tab.frame.frame_locator("iframe").get_by_text("Onward").click()
    tab.page.evaluate("history.back()")
    expect(tab.page.get_by_role("tab", name="Name-0")).to_have_attribute("aria-selected", "true")


def test_a_note_is_scrolled_to_and_an_edit_to_a_component_is_drawn_right_there(project, name, view):
    project.write({f"mockups/{name}/annotations.json": notes(note("a", "far"))})
    far = page(
        node("div", style={"height": 3000}), node("Steps", node("Step", "Mix")), node("Alone", id="far"), id="far"
    )
    tab = view({"version": 1, "pages": [page("Near"), far]})
    tab.shows("Near")
    tab.threads.locator(".about").click()
    expect(tab.frame.get_by_text("In no story")).to_be_in_viewport()
    project.replace("src/Alone.tsx", "In no story", "In no story still")
    tab.shows("In no story still")
    project.replace("src/Parts.tsx", "<li>{children}", "<li>Step: {children}")
    tab.shows("Step: Mix")
    expect(tab.frame.get_by_text("Step: Mix")).to_be_in_viewport()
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
    project.write({"mockups/cart/annotations.json": "{", "mockups/My Cart/spec.json": spec() | {"title": "Long " * 99}})
    expect(tab.page.get_by_role("link", name="cart")).to_contain_text("annotations.json cannot be read")
    expect(tab.page.locator(".card:not(a)")).to_contain_text("Rename its folder")
    assert tab.page.locator(".card h2").first.bounding_box()["height"] < 30
    tab.page.locator("a.card").click()
    expect(tab.page.locator(".stage pre")).to_contain_text("Storybook is not installed")
