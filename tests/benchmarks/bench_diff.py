"""`stories diff` for an edit to Button in `navikt-live`, beside Playwright Test with a page for each picture.

Playwright is given the stories that storyd compared, and two workers. Both times include starting the Storybooks that
are not running. storycap is not measured, since it supports no Storybook after 8.
"""

import json
import os
import signal
import time

from support.drawable import BUTTON, navikt_live, with_every_snapshot
from support.packages import npm_packages, run_tool
from support.storybook import dev_server

_MOST_SECONDS = 3000
CONFIG = """module.exports = {
  fullyParallel: true, workers: 2, timeout: 300000, expect: { timeout: 60000 }, reporter: 'dot',
  use: { viewport: { width: 1024, height: 768 }, launchOptions: { executablePath: process.env.CHROMIUM_PATH } },
};"""
# A difference is what is expected, so one picture is compared once, with no retries and no failed test.
SPEC = """const { test, expect } = require('@playwright/test');
for (const id of JSON.parse(process.env.IDS)) {
  test(id, async ({ page }) => {
    await page.goto(`${process.env.URL}/iframe.html?id=${id}`);
    await page.waitForFunction(() => window.__STORYBOOK_PREVIEW__?.currentRender?.phase === 'finished');
    const picture = await page.screenshot({ fullPage: true, animations: 'disabled' });
    try { expect(picture).toMatchSnapshot(`${id}.png`); } catch {}
  });
}"""


def seconds_of(action):
    signal.alarm(_MOST_SECONDS)
    start = time.perf_counter()
    result = action()
    return time.perf_counter() - start, result


def set_radius(project, pixels):
    project.git("checkout", BUTTON)
    project.replace(BUTTON, "width: widthOverride,", f"width: widthOverride, borderRadius: {pixels},")


def playwright_test(project, folder, ids):
    def take(url, *flags):
        variables = {"IDS": json.dumps(ids), "URL": url, "CHROMIUM_PATH": os.environ["CHROMIUM_PATH"]}
        run_tool(folder / "node_modules/.bin/playwright", "test", *flags, cwd=folder, env=variables)

    project.git("checkout", BUTTON)
    with dev_server(project) as server:
        take(f"http://127.0.0.1:{server.port}", "--update-snapshots")
        set_radius(project, 12)
        take(f"http://127.0.0.1:{server.port}")


def run(table, scratch):
    project = with_every_snapshot(navikt_live(scratch / "navikt-live"))
    project.commit()
    folder = scratch / "playwright"
    folder.mkdir()
    (folder / "node_modules").symlink_to(npm_packages("playwright-test", {"@playwright/test": "1.66.1"}))
    (folder / "playwright.config.js").write_text(CONFIG)
    (folder / "stories.spec.js").write_text(SPEC)
    try:
        set_radius(project, 12)
        # One picture of each story, as Playwright takes.
        cold, answer = seconds_of(lambda: project.json("stories", "diff", "--widths", 1024))
        set_radius(project, 14)
        cached, _ = seconds_of(lambda: project.json("stories", "diff", "--widths", 1024))
    finally:
        project.stop()
    ids = answer["identical"] + [row["storyId"] for key in ("changed", "unstable", "failed") for row in answer[key]]
    theirs, _ = seconds_of(lambda: playwright_test(project, folder, ids))
    table.add(f"{len(ids)} stories, {len(answer['changed'])} changed, from cold", cold, theirs, 4, "s")
    table.add('The next edit, with the "before" side cached', cached, theirs, 10, "s")
