"""Specs of version 2 in the viewer: state, lists and parts, on an app that is built from Mantine and lucide."""

import random
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from support.apps import make_app, team_draft
from support.mockups import node, page
from support.packages import FULL
from support.random_drafts import PAGE, random_draft
from viewer.pages import link

PROBES = """
    import { useEffect, useRef, type ReactNode } from 'react';
    export function Renders({ label }: { label: string; onPick?: () => void; items?: string[] }) {
      const count = useRef(0);
      return <p>{label} drawn {++count.current}x</p>;
    }
    export const Faulty = ({ why = 'boom' }: { why?: string }) => { if (why) throw new Error(why); return <i />; };
    export const Each = ({ items, row }: { items: string[]; row: (item: string) => ReactNode }) => <ul>{items.map((item) => <li key={item}>{row(item)}</li>)}</ul>;
    export function Restless({ onTick }: { onTick: () => void; at: number }) {
      useEffect(onTick);
      return null;
    }
"""
DRAFTS = [random_draft(random.Random(seed)) for seed in range(150 if FULL else 4)]
# Does each step in both drawings, and gives their HTML after it. The counters show which parts kept their state.
BOTH_WAYS = """async (root, steps) => {
    const drawings = [...root.querySelectorAll('main')];
    const type = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value').set;
    const seen = [];
    for (const step of [{}, ...steps]) {
        for (const main of drawings) {
            const buttons = [...main.querySelectorAll('button')];
            const counters = buttons.filter((button, n) => n % 2 && button.textContent.startsWith('Own'));
            for (const button of [...counters, buttons.find((button) => button.textContent === step.click)]) {
                await button?.click();
            }
            if (step.type) {
                type.call(main.querySelector('input'), step.type);
                await main.querySelector('input').dispatchEvent(new Event('input', { bubbles: true }));
            }
        }
        const sorted = (node) => [node.nodeName, node.data, [...(node.attributes ?? [])].map((a) => `${a.name}=${a.value}`).sort(), [...node.childNodes].map(sorted)];
        seen.push(drawings.map((main) => (main = main.cloneNode(true), main.normalize(), JSON.stringify(sorted(main)))));
    }
    return seen;
}"""


@pytest.fixture(scope="module")
def project(make_shared_project):
    project = make_app(make_shared_project, "crew-app", packages="copy")
    project.write({"src/Probes.tsx": PROBES, "mockups/warm/spec.json": computed(node("Renders", label="x"))})
    for number, draft in enumerate(DRAFTS):
        project.write({f"src/drafts/Real{number}.tsx": re.sub(rf"\b{PAGE}\b", f"Real{number}", draft.text).encode()})
    # Vite reloads a page while it is still finding dependencies, which a screenshot sits out.
    project.text("mockup", "screenshot", "warm")
    return project


def x(text, **holes):
    return {"$": text, **{f"${name}": children for name, children in holes.items()}}


def state(**values):
    return [{"state": name, "value": value} for name, value in values.items()]


def computed(*tree, locals=(), more=(), **shared):
    return {"version": 2, **shared, "pages": [page(*tree, locals=list(locals)), *more]}


def button(label, handler):
    return node("button", label, onClick=x(handler))


def click(tab, name):
    tab.frame.get_by_role("button", name=name, exact=True).click()


COUNTER = {
    "params": "{ name }: { name: string }",
    "locals": state(count=0),
    "tree": [node("button", x("`${name} ${count}`"), onClick=x("() => setCount((n) => n + 1)"))],
}


def test_state_survives_an_edit_and_what_did_not_change_is_not_drawn_again(view, save):
    def version(heading, *, is_wrapped=False, first=""):
        rows = x("names.map((name) => $row)", row=[node("Counter", name=x("name")) | {"key": x("name")}])
        return computed(
            node("h1", heading),
            node("input", value=x("query"), onChange=x("(e) => setQuery(e.target.value)")),
            node("Renders", label="Probe", onPick=x("() => setQuery('')"), items=x("names.slice(1)")),
            node("section", rows) if is_wrapped else rows,
            node("output", x("query.toUpperCase()")),
            locals=state(query=first),
            data=[{"const": "names", "value": ["Ann", "Bo"]}],
            parts={"Counter": COUNTER},
        )

    tab = view(version("One"))
    tab.shows("Probe drawn")
    drawn = tab.frame.get_by_text("Probe drawn").inner_text()
    tab.frame.get_by_role("textbox").press_sequentially("fern")
    click(tab, "Bo 0")
    click(tab, "Bo 1")

    save(version("Two", is_wrapped=True))
    tab.shows("Two")
    expect(tab.drawn.locator("section")).to_have_text("Ann 0Bo 2")
    expect(tab.drawn.locator("output")).to_have_text("FERN")
    expect(tab.frame.get_by_text("Probe drawn")).to_have_text(drawn)

    save(version("Three", first="moss"))
    expect(tab.drawn.locator("output")).to_have_text("MOSS")
    tab.shows("Bo 2")


def test_components_as_values_render_props_and_actions(view):
    tab = view(
        computed(
            node("Button", "Go", icon=x("UserPlus"), onClick=x("() => navigate('next')")),
            x("links.map((link) => $row)", row=[node("link.icon", size=x("link.size")) | {"key": x("link.size")}]),
            node("Each", items=["a", "b"], row=x("(item) => $cell", cell=[node("b", x("item + picked"))])),
            node("Tooltip", node("Chip", "Pick", onClick=x("() => setPicked('!')")), label="A part takes a ref"),
            locals=state(picked=""),
            data=[{"const": "links", "value": [{"icon": x("Trash2"), "size": 31}]}],
            parts={"Chip": {"params": "props: any", "tree": [node("button") | {"spread": x("props")}]}},
            more=[page("The next page", id="next")],
        )
    )
    expect(tab.drawn.locator("button svg.lucide-user-plus")).to_be_visible()
    expect(tab.drawn.locator("svg[width='31']")).to_be_visible()
    click(tab, "Pick")
    expect(tab.drawn.locator("li b")).to_have_text(["a!", "b!"])
    expect(tab.frame.get_by_role("tooltip")).to_have_text("A part takes a ref")
    expect(tab.problems).not_to_contain_text("draw")
    click(tab, "Go")
    tab.shows("The next page")


def test_an_export_draws_the_same_pixels_and_plays_the_steps(project):
    def picture(*command):
        with Image.open(project.json(*command)["path"]) as image:
            return image.size, image.tobytes()

    def export(name, draft, **more):
        assert project.call("mockup.writeSpec", mockup=name, tsx=draft)["ok"]
        code = project.call("mockup.export", mockup=name, form="story", **more)["data"]["code"]
        project.write({f"src/{name}.stories.tsx": code.encode()})

    export("kept", team_draft())
    steps = [{"type": "kim", "into": "Search by name"}, {"click": "1 of 1"}]
    export("played", team_draft(), steps=steps)
    export("searched", team_draft().replace("useState('')", "useState('kim')"))

    assert picture("stories", "screenshot", "mockups-kept-team--default") == picture("mockup", "screenshot", "kept")
    assert picture("stories", "screenshot", "mockups-played-team--default") == picture(
        "mockup", "screenshot", "searched"
    )


def test_a_fault_costs_one_node_and_no_state(view):
    tab = view(
        computed(
            node("Counter", name="Kept"),
            button("Break", "() => setBroken(true)"),
            button("Stray", "() => navigate(['no', 'where'].join(''))"),
            x("broken && $then", then=[node("Faulty"), node("p", x("(people[3] as any).name"))]),
            node("a", "Link", href=x("['java', 'script:void(0)'].join('')")),
            x("['script'].map((Tag: any) => $tag)", tag=[node("Tag", "1")]),
            locals=[*state(broken=False), {"const": "people", "value": []}],
            parts={"Counter": COUNTER},
        )
    )
    click(tab, "Kept 0")
    click(tab, "Break")
    click(tab, "Stray")

    tab.shows("Faulty: boom")
    tab.shows("Kept 1")
    assert tab.drawn.locator("script, a[href]").count() == 0
    for words in ("boom", '"name" cannot be read', "would run as code", '"script" is not among', 'no page "nowhere"'):
        expect(tab.problems).to_contain_text(words)


def test_what_would_never_end_stops_at_a_limit(view, save):
    def with_part(*tree):
        return computed(node("Tree"), parts={"Tree": {"tree": list(tree)}})

    tab = view(with_part("Level", x("true && $more", more=[node("Tree")])))
    expect(tab.problems).to_contain_text("The nesting of parts passes the limit of 100 levels.")

    twice = [node("i", x("all"), x("all"))]
    save(computed(x("Array.from({ length: 40 }).reduce((all: any) => $twice, 'x')", twice=twice)))
    expect(tab.problems).to_contain_text("The page passes the limit of 50,000 drawn nodes.")

    save(computed(node("Restless", at=x("n"), onTick=x("() => setN(n + 1)")), locals=state(n=0)))
    expect(tab.problems).to_contain_text("passes the limit of 1,000 changes.")


@pytest.fixture(scope="module")
def team(project):
    """The app's own page as it is written, with its stories' data."""
    answer = project.call("mockup.writeSpec", mockup="team", tsx=team_draft())["data"]
    assert (answer["errors"], answer["warnings"]) == ([], [])
    return "team"


def test_a_real_page_searches_filters_and_opens_its_dialog(project, team, open_tab):
    tab = open_tab(link(project, team))
    rows = tab.drawn.locator("tbody tr")
    expect(rows).to_have_count(12)

    tab.frame.get_by_label("Role").first.click()
    tab.frame.get_by_role("option", name="Admin").click()
    expect(rows).to_contain_text(["Dana Levi", "Grace Kim", "Jonas Berg"])
    tab.frame.get_by_placeholder("Search by name or email").press_sequentially("kim")
    expect(rows).to_have_count(1)
    click(tab, "Invite member")
    expect(tab.frame.get_by_role("dialog")).to_contain_text("Invite a member")
    click(tab, "Send invite")
    expect(tab.frame.get_by_role("dialog")).to_be_hidden()


def test_an_agent_tries_a_page_with_steps(project, team):
    steps = [
        {"click": "Role"},
        {"click": "Admin"},
        {"type": "kim", "into": "Search by name"},
        {"click": "Invite member"},
    ]
    text = project.call("mockup.screenshot", mockup=team, steps=steps)["data"]["text"]
    assert "Grace Kim" in text and "Dana Levi" not in text and "Invite a member" in text

    failed = project.call("mockup.screenshot", mockup=team, steps=[{"click": "Dismiss all"}])
    ((code, message),) = [(error["code"], error["message"]) for error in failed["data"]["errors"]]
    assert (failed["ok"], code) == (False, "step-failed")
    assert '"Invite member"' in message


def test_a_step_clicks_the_box_that_hides_an_input(project, name):
    draft = """export function Form() {
      const [tags, setTags] = useState<string[]>([]);
      const [isOn, setIsOn] = useState(false);
      return <>
        <Switch label="Notify" checked={isOn} onChange={() => setIsOn(!isOn)} />
        <MultiSelect label="Tags" data={['Web']} value={tags} onChange={setTags} />
        <p>Chosen: {tags.join()} {String(isOn)}</p>
      </>;
    }"""
    assert project.call("mockup.writeSpec", mockup=name, tsx=draft)["ok"]
    steps = [{"click": "Notify"}, {"click": "Tags"}, {"click": "Web"}]
    assert "Chosen: Web true" in project.call("mockup.screenshot", mockup=name, steps=steps)["data"]["text"]


def test_a_note_records_its_row_and_the_state_and_leads_back_to_them(project, team, open_tab):
    tab = open_tab(link(project, team))
    tab.frame.get_by_placeholder("Search by name or email").fill("Grace")
    expect(tab.drawn.locator("tbody tr")).to_have_count(1)
    tab.aim_at(tab.frame.get_by_text("Grace Kim"))
    tab.send("Who is she?")
    expect(tab.pins).to_have_count(1)
    answer = project.call("mockup.annotations", mockup=team)
    context = answer["data"]["annotations"][0]["context"]
    assert (context["state"]["query"], context["row"]["number"]) == ("Grace", 1)
    assert '"query": "Grace"' in answer["markdown"].replace('":"', '": "')

    later = open_tab(link(project, team))
    expect(later.drawn.locator("tbody tr")).to_have_count(12)
    later.threads.locator(".about").click()
    expect(later.drawn.locator("tbody tr")).to_have_text([re.compile("Grace Kim")])


def test_check_draws_each_page_on_request(project):
    project.write({"drawn/a/spec.json": computed(node("p", "Fine"), more=[page(node("Faulty"), id="second")])})
    project.write({"storyd.json": {"mockupsDir": "drawn"}})
    try:
        assert project.json("check")["diagnostics"] == []
        (found,) = project.json("check", "--draw", exit_code=1)["diagnostics"]
    finally:
        (project / "storyd.json").unlink()
    assert (found["code"], found["file"]) == ("draw-failed", "drawn/a/spec.json")
    assert "boom" in found["message"]


def test_a_draft_is_drawn_as_react_draws_it_after_the_same_clicks(project, name, open_tab):
    tab = None
    for number, draft in enumerate(DRAFTS):
        both = f"export const Both{number} = () => <><h1>Draft {number}.</h1><{PAGE} /><Real{number} /></>;"
        text = re.sub(rf"export (?=\w+ {PAGE}\b)", "", draft.text) + both
        assert project.call("mockup.writeSpec", mockup=name, tsx=text)["data"]["errors"] == []
        tab = tab or open_tab(link(project, name))
        tab.shows(f"Draft {number}.")

        for ours, reacts in tab.drawn.evaluate(BOTH_WAYS, draft.steps):
            assert ours == reacts, text
