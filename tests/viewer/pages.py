"""The viewer in a real browser, and its API over real HTTP."""

import contextlib
import json
import re
from urllib.parse import parse_qs, urlsplit

import httpx2
from playwright.sync_api import expect

from support.packages import npm_packages

PATIENCE_MS = 120_000
# Playwright's routes can miss a request that follows them at once.
HOLD_ANSWER = """(part) => {
  const send = fetch;
  window.held = { isAnswered: false, released: Promise.withResolvers() };
  window.fetch = async (url, options) => {
    if (!String(url).includes(part)) return send(url, options);
    window.fetch = send;
    const response = await send(url, options);
    held.isAnswered = true;
    await held.released.promise;
    return response;
  };
}"""


def link(project, *words):
    return project.text("open", *words, "--print").strip()


class Api(httpx2.Client):
    def __init__(self, project):
        address = urlsplit(link(project))
        self.origin, self.token = f"http://{address.netloc}", parse_qs(address.query)["token"][0]
        headers = {"authorization": f"Bearer {self.token}"}
        super().__init__(base_url=self.origin, headers=headers, timeout=120, trust_env=False)

    def ok(self, method, path, body=None):
        response = self.request(method, f"/api{path}", json=body)
        assert response.is_success, response.text
        return response.json()

    def refusal(self, method, path, body=None):
        response = self.request(method, f"/api{path}", json=body)
        return response.status_code, response.json()["error"]["code"]

    @contextlib.contextmanager
    def events(self, path):
        """Yields a function that waits for the next event of a name whose data passes a test."""
        with self.stream("GET", f"/api{path}") as response:
            assert response.headers["content-type"].startswith("text/event-stream")
            lines = response.iter_lines()

            def wait_for(name, is_wanted=lambda data: True):
                for line in lines:
                    if line == f"event: {name}" and is_wanted(data := json.loads(next(lines).removeprefix("data: "))):
                        return data
                raise AssertionError("The stream ended.")

            yield wait_for


class Tab:
    def __init__(self, page):
        self.page = page
        self.frame = page.frame_locator(".device iframe").first
        self.drawn = self.frame.locator("#storybook-root")
        self.draft = page.get_by_label("Write a note")
        self.pins = page.locator(".pin:not(.draft)")
        self.threads = page.locator(".thread")
        self.problems = page.locator(".problems")
        self.refusal = page.locator(".refusal")
        self.offers = page.locator("#offers li")

    def choose(self, name):
        self.page.get_by_role("radio", name=name, exact=True).click()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def tab(self, name):
        self.page.get_by_role("tab", name=name).click()

    def shows(self, text):
        expect(self.drawn).to_contain_text(text)
        expect(self.page.locator(".screen .cover").first).to_be_hidden()

    def aim_at(self, element):
        element.click(modifiers=["Alt"], force=True)
        expect(self.page.locator(".pin.draft").first).to_be_visible()
        expect(self.draft).to_be_focused()

    def send(self, text):
        self.draft.fill(text)
        self.draft.press("Enter")

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    @contextlib.contextmanager
    def answer_held(self, part_of_url, act):
        """The daemon answers the next such request, which `act` causes, but the page hears only after the block."""
        self.page.evaluate(HOLD_ANSWER, part_of_url)
        act()
        self.page.wait_for_function("() => held.isAnswered")
        yield
        self.page.evaluate("held.released.resolve()")

    def tab_to(self, element, key="Tab"):
        for _ in range(40):
            self.keys(key)
            if element.evaluate("element => element.ownerDocument.hasFocus() && element.matches(':focus')"):
                return
        raise AssertionError(f"{key} never reached {element}.")

    def prop(self, name):
        return self.page.locator(".props").get_by_label(name, exact=True)

    def enter(self, name, text):
        self.prop(name).fill(text)
        self.prop(name).press("Enter")

    def search(self, words, first):
        """Chooses the first offer of the picker that is open."""
        self.page.get_by_role("combobox", name="Search").fill(words)
        expect(self.offers.first).to_contain_text(first)
        self.keys("Enter")

    def assert_accessible(self):
        source = (npm_packages("axe", {"axe-core": "4.14.1"}) / "axe-core/axe.min.js").read_text()
        self.page.evaluate(source)
        for scheme in ("dark", "light"):
            self.page.emulate_media(color_scheme=scheme)
            expect(self.page.locator("html")).to_have_css("color-scheme", re.compile(scheme))
            found = self.page.evaluate("axe.run(document, { iframes: false })")["violations"]
            serious = [item for item in found if item["impact"] in ("serious", "critical")]
            assert not serious, [(item["id"], [node["html"] for node in item["nodes"]]) for item in serious]


@contextlib.contextmanager
def tabs_in(browser, width=1440, height=860, **options):
    """Yields a function that opens an address. An error in the viewer's own scripts fails the test."""
    expect.set_options(timeout=PATIENCE_MS)
    errors = []
    with browser.new_context(viewport={"width": width, "height": height}, **options) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.grant_permissions(["clipboard-read", "clipboard-write"])
        context.on("weberror", lambda event: errors.append(event.error.stack or ""))

        def open_tab(url):
            page = context.new_page()
            page.goto(url)
            return Tab(page)

        yield open_tab
    assert [stack for stack in errors if "/assets/" in stack] == []


def result_of(agent, tool, **arguments):
    return agent.ask("tools/call", {"name": tool, "arguments": arguments})["result"]
