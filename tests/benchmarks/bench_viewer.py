"""From a saved edit to its paint: a spec in the viewer, beside the same tree as a story under Storybook's hot reload."""

import statistics
import time

from benchmarks.harness import median_ms
from changes.browser import chromium
from storyd_client.demo import copy_sample
from support.mockups import node, spec
from support.packages import copy_packages, sample_packages
from support.project import Project
from viewer.pages import link

EDITS = 15
SPEC, STORY = "mockups/big/spec.json", "src/Big.stories.tsx"
# Resolves after the frame that first has the text.
WATCH = """(root, text) => { window.painted = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
        if (document.getElementById("mark")?.textContent !== text) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.timeOrigin + performance.now())));
    });
    observer.observe(document, { subtree: true, childList: true, characterData: true });
}) }"""


def big_spec(count):
    def card(number):
        parts = node("CardHeader", title=f"Card {number}"), node("Input", label="Name"), node("Badge", "New")
        return node("Card", *parts, node("Button", "Save", variant="ghost"))

    return spec(node("h1", "Edit 0") | {"options": {"id": "mark"}}, *map(card, range(count // 5)))


def saving(project, path):
    def save(old, new):
        start = time.time() * 1000
        project.replace(path, old, new)
        return start

    return save


def typing(page):
    """Selects the heading, and gives a function that changes its text in the panel."""
    page.get_by_role("tab", name="Layers").click()
    page.get_by_role("treeitem", name="h1").click()
    field = page.locator(".props").get_by_label("Text", exact=True)
    page.evaluate("addEventListener('keydown', (event) => (pressed = performance.timeOrigin + event.timeStamp), true)")

    def enter(old, new):
        field.fill(new)
        # As long as a quick typist takes between two keys.
        time.sleep(0.1)
        field.press("Enter")
        return page.evaluate("pressed")

    return enter


def edit_to_paint(edit, root, first=0):
    """`edit` gives the time at which it began."""
    times = []
    root.get_by_text(f"Edit {first}").wait_for()
    for number in range(first, first + EDITS + 2):
        # Lets the last edit's after-effects end, as they would between a person's edits.
        time.sleep(1)
        root.evaluate(WATCH, f"Edit {number + 1}")
        start = edit(f"Edit {number}", f"Edit {number + 1}")
        times.append(root.evaluate("() => window.painted") - start)
    return statistics.median(times[2:])


def run(table, scratch):
    project = Project(scratch / "acme")
    copy_sample(project.root)
    copy_packages(sample_packages(), project / "node_modules")
    # Its checks after each render would count against Storybook.
    project.replace(".storybook/preview.tsx", "test: 'todo'", "disable: true")
    try:
        with chromium() as browser:
            for count in (200, 1000):
                project.write({SPEC: big_spec(count)})
                body = project.json("mockup", "export", "big", "--destination", STORY)["code"].replace("export ", "")
                story = "const meta = preview.meta({ title: 'Big' });\nexport const Page = meta.story({ render: () => <MainPage /> });\n"
                project.write({STORY: f"import preview from '../.storybook/preview';\n{body}\n{story}"})
                project.text("stories", "screenshot", "big--page")
                with browser.new_page() as page:
                    page.goto(link(project, "big"))
                    frame = page.frame_locator("iframe").locator("body")
                    ours = edit_to_paint(saving(project, SPEC), frame)
                    in_panel = edit_to_paint(typing(page), frame, first=EDITS + 2)
                    page.goto(f"{project.status()['storybook']['url']}/iframe.html?id=big--page")
                    theirs = edit_to_paint(saving(project, STORY), page.locator("body"))
                table.add(f"Edit to paint, {count:,} nodes", ours, theirs, 3)
                table.add(f"A change in the panel beside a saved edit, {count:,} nodes", in_panel, ours, 1)
        for words in (("stories", "screenshot", "actions-button--primary"), ("mockup", "screenshot", "sign-in")):
            table.add(f"`{' '.join(words[:2])}`, warm", median_ms(lambda words=words: project.text(*words), 5))
        review = {"title": "A", "description": "", "changedFiles": []}
        review["collections"] = [{"title": "A", "rationale": "", "storyIds": ["actions-button--primary"]}]
        table.add("`review create`, warm", median_ms(lambda: project.call("review.create", **review), 15))
    finally:
        project.stop()
