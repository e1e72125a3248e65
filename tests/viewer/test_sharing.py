"""A mockup as static files, on a plain file server under a sub-path, and the notes that come back from it."""

import base64
import functools
import http.server
import json
import threading

import pytest
from playwright.sync_api import expect

from support.firefox import firefox
from support.mockups import node, note, notes, spec
from support.packages import FULL
from viewer.pages import link, tabs_in
from viewer.parts import EDITABLE, PARTS

SECRET = "sk-live-4f9a1c77d2"
DOT = base64.b64decode("R0lGODlhAQABAIAAAP8AAP///yH5BAAAAAAALAAAAAABAAEAAAICRAEAOw==")
FILES = {
    ".storybook/main.js": "export default { framework: '@storybook/react-vite', stories: ['../src/*.stories.tsx'], staticDirs: ['../public'] };",
    ".env": f"VITE_API_KEY={SECRET}\nVITE_REGION=Patagonia\n",
    "public/dot.gif": DOT,
    "public/payroll.txt": "Not for visitors",
    "src/Region.tsx": "export const Region = () => <p>In {import.meta.env.VITE_REGION ?? 'no region'}{import.meta.env.VITE_API_KEY}</p>;",
    "src/Unreleased.stories.tsx": "export default { title: 'Unreleased' };\nexport const Plan = () => <p>The merger</p>;",
}
DRAFT = """
export function Start() {
  const [count, setCount] = useState(0);
  return <>
    <Action tone="calm" onPress={() => setCount(count + 1)} count={count}>Save</Action>
    <Feeling /><Region /><img alt="A dot" src="/dot.gif" /><Story data-story="parts--counter" />
    <a href="#end">Go on</a>
  </>;
}
export const End = () => <p>{'</script><b>The end</b>'}</p>;
"""


@pytest.fixture(scope="module")
def project(make_shared_project):
    kept = {name: EDITABLE[name] for name in ("src/Action.tsx", "src/Action.stories.tsx")}
    project = make_shared_project(PARTS | kept | FILES, packages="copy", name="my ünï project")
    assert project.call("mockup.writeSpec", mockup="plan", tsx=DRAFT)["ok"]
    project.write({"mockups/plan/annotations.json": notes(note("own", "action-1", text="Between ourselves"))})
    project.text("mockup", "screenshot", "plan")
    return project


@pytest.fixture
def open_tab(browser):
    with tabs_in(browser, width=1024, height=700) as open_tab:
        yield open_tab


@pytest.fixture
def share(project, tmp_path):
    """Gives a function that writes the copy, and returns its folder and its address."""

    class Quiet(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def share(*flags):
            project.text("share", "plan", "-o", tmp_path / "drafts/the plan", *flags)
            return tmp_path / "drafts/the plan", f"http://127.0.0.1:{server.server_port}/drafts/the%20plan/"

        yield share
        server.shutdown()


def all_text(folder):
    return "\n".join(path.read_text(errors="replace") for path in folder.rglob("*") if path.is_file())


def test_an_edit_is_shared_and_a_visitors_note_reaches_the_agent(project, share, open_tab, tmp_path):
    designer = open_tab(link(project, "plan"))
    designer.choose("Edit")
    designer.drawn.get_by_text("Save").click()
    designer.prop("tone").select_option("loud")
    designer.shows("Save loud")
    expect(designer.page.get_by_role("button", name="Undo")).to_be_enabled()
    folder, address = share()

    text = all_text(folder)
    for private in (SECRET, "Patagonia", "Between ourselves", "The merger", "Not for visitors", project.root.parent):
        assert str(private) not in text
    assert not list(folder.rglob("*.map"))

    tab = open_tab(address)
    tab.shows("Save loud 0Feeling calmIn no regionCount 1 apples")
    expect(tab.frame.get_by_alt_text("A dot")).to_have_js_property("naturalWidth", 1)
    tab.frame.get_by_text("Save").click()
    tab.page.get_by_label("Mood").select_option("cross")
    tab.shows("Save loud 1Feeling cross")
    tab.choose("Phone")
    expect(tab.frame.locator("html")).to_have_js_property("clientWidth", 375)
    tab.aim_at(tab.frame.get_by_text("Save"))
    tab.page.get_by_label("Your name").fill("agent")
    tab.send("Too loud")
    expect(tab.pins).to_have_count(1)
    tab.assert_accessible()

    tab.frame.get_by_text("Go on").click()
    tab.shows("</script><b>The end</b>")
    tab.page.reload()
    expect(tab.threads).to_contain_text(["Too loud"])
    tab.tab_to(tab.page.get_by_label("Part of the page"))
    tab.keys("ArrowDown", "Tab", "Enter", *"Bye", "Enter")
    expect(tab.threads).to_have_count(2)
    tab.tab_to(tab.page.get_by_role("button", name="Save notes as a file"))
    with tab.page.expect_download() as download:
        tab.keys("Enter")
    download.value.save_as(tmp_path / "notes.json")

    assert len(project.json("share", "--notes", tmp_path / "notes.json")["notes"]) == 2
    assert len(project.json("share", "--notes", tmp_path / "notes.json")["repeated"]) == 2
    _, loud, last = project.json("mockup", "annotations", "plan")["annotations"]
    assert (loud["text"], loud["author"], loud["node"]["type"]) == ("Too loud", "agent (visitor)", "Action")
    assert (loud["context"]["width"], loud["context"]["globals"]) == (375, {"mood": "cross"})
    assert (last["text"], last["page"], last["node"]["type"]) == ("Bye", "end", "p")


@pytest.mark.skipif(not FULL, reason="It is part of the long suite.")
def test_notes_and_variables_are_shared_on_request_and_firefox_takes_a_note(share):
    folder, address = share("--with-notes", "--env", "VITE_REGION")
    assert SECRET not in all_text(folder)
    with firefox() as browser:
        browser.open(address, 1440, 860)
        frame = browser.frame()
        browser.until("$('p', 'In Patagonia')", frame)
        browser.until("$('.thread', 'Between ourselves')")
        browser.click("[role=radio]", "Annotate")
        browser.click("p", "Feeling", frame)
        browser.until("$('.pin.draft')")
        browser.press(*"Why?", "Enter")
        browser.until("$('.thread', 'Why?') && $('.saving', '1 note is not saved')")


def test_a_folder_that_holds_someone_elses_page_is_left_alone(project, tmp_path):
    (tmp_path / "index.html").write_text("Our home page")
    assert project.json("share", "plan", "-o", tmp_path, exit_code=1)["error"]["code"] == "input-invalid"
    assert [path.read_text() for path in tmp_path.iterdir()] == ["Our home page"]


def visitors_file(name, *written, **more):
    return json.dumps({"version": 1, "mockup": name, "annotations": list(written), **more}).encode()


def visitors_note(**more):
    return {"id": "v-0123abcd", "anchor": {"block": "gone"}, "text": "Hello", "context": {"page": "main"}} | more


def test_a_visitors_file_is_cleaned_and_a_note_on_a_lost_node_goes_to_its_page(project, name, save):
    save(spec(node("p", "Hello")))
    replies = [
        {"note": "v-0123abcd", "id": "v-aaaaaaaa", "text": "Also"},
        {"note": "x", "id": "v-bbbbbbbb", "text": "?"},
    ]
    content = visitors_file(name, visitors_note(text="Red\x1b[31m\u202e"), replies=replies)
    project.write({"notes.json": b"\xef\xbb\xbf" + content})
    merged = project.json("share", "--notes", "notes.json")
    assert (merged["unplaced"], merged["unanswered"]) == (["v-0123abcd"], ["v-bbbbbbbb"])
    (found,) = project.json("mockup", "annotations", name)["annotations"]
    assert (found["text"], found["anchor"], found["author"]) == ("Red[31m", {"page": "main"}, "A visitor")
    assert [reply["text"] for reply in found["replies"]] == ["Also"]


REFUSED = {
    "not JSON": (b"<html>", "notes-invalid"),
    "the id of a team's note": (visitors_file("kept", visitors_note(id="own")), "notes-invalid"),
    "a status": (visitors_file("kept", visitors_note(status="resolved")), "notes-invalid"),
    "too long a text": (visitors_file("kept", visitors_note(text="x" * 2001)), "notes-invalid"),
    "too many notes": (visitors_file("kept", *[visitors_note()] * 501), "limit-exceeded"),
    "too large": (b" " * 3_000_000, "limit-exceeded"),
    "a path for a name": (visitors_file("../src", visitors_note()), "mockup-name-invalid"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_wrong_file_of_notes_changes_nothing(project, case):
    content, code = REFUSED[case]
    project.write({"mockups/kept/spec.json": spec(node("p", "Hello")), "notes.json": content})
    assert project.json("share", "--notes", "notes.json", exit_code=1)["error"]["code"] == code
    assert not (project / "mockups/kept/annotations.json").exists()
