"""No miss: after each random edit every story is rendered in Chromium, and any that differs must have been listed.

`STORYD_FULL=1 pytest -n0 -s tests/changes/test_mutations.py` makes 220 edits, and prints the totals.
"""

import json
import os
import random
import re
import subprocess
import threading
from collections import Counter, defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from changes import grown
from changes.browser import chromium_path
from changes.mutations import MUTATIONS
from support.packages import FULL
from support.storybook import free_port

SEED = int(os.environ.get("STORYD_SEED", "6"))
COUNT = 11 * len(MUTATIONS) if FULL else 8

RECORDER = """
export async function afterEach({ id, canvasElement }) {
  const styles = [canvasElement, ...canvasElement.querySelectorAll('*')].map((element) => {
    const style = getComputedStyle(element);
    return [...style].map((name) => `${name}:${style.getPropertyValue(name)}`).join(';');
  });
  const body = JSON.stringify({ id, html: canvasElement.innerHTML, styles });
  await fetch('http://127.0.0.1:PORT/', { method: 'POST', mode: 'no-cors', body });
}
"""
# React numbers its ids by the order of rendering, and CSS modules name a class after the text of its file.
GENERATED = re.compile(r"_r_\w+_|(?<=[a-z])_\w{5}_\d+|(?:localhost|127\.0\.0\.1):\d+")


@pytest.fixture
def renderings():
    """What each story posts when it has rendered, and the port to post to."""
    posted = {}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            posted[json.loads(body)["id"]] = GENERATED.sub("", body)
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield posted, server.server_port
        server.shutdown()


def render_all(project, posted):
    """For each story, whether it passed and how it looked."""
    posted.clear()
    data = project.call("test.run", a11y=False)["data"]
    assert data["status"] == "completed", data
    return {
        row["storyId"]: (row["value"], posted.get(row["storyId"])) for row in data["result"]["componentTestStatuses"]
    }


def listed_by_storybook(project):
    command = [project / "node_modules/.bin/storybook", "tools", "stories", "changed", "--no-attach", "--json"]
    result = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    return {row["storyId"] for row in json.loads(result.stdout)["stories"]} if result.returncode == 0 else set()


@pytest.mark.timeout(3600)
def test_every_story_that_looks_different_is_listed(make_project, renderings, monkeypatch):
    posted, port = renderings
    monkeypatch.setenv("CHROMIUM_PATH", chromium_path())
    project = make_project(grown.FILES, sample=True, packages="copy")
    project.write({".storybook/record.js": RECORDER.replace("PORT", str(port))})
    project.replace(
        ".storybook/preview.tsx", "export default definePreview({", "export default definePreview({ afterEach,"
    )
    project.replace(".storybook/preview.tsx", "import '../", "import { afterEach } from './record.js';\nimport '../")
    project.replace("vitest.config.ts", "6150", str(free_port()))
    baseline = render_all(project, posted)
    project.commit()
    assert [id for id, (status, looks) in baseline.items() if "success" not in status or not (looks or ":" in id)] == []
    paths = [path for path in project.git("ls-files", "src").splitlines() if not path.endswith(".mdx")]
    files = {path: (project / path).read_text() for path in paths}

    chance, misses, totals = random.Random(SEED), [], defaultdict(Counter)
    kinds = chance.sample(sorted(MUTATIONS), len(MUTATIONS))
    for number in range(COUNT):
        kind = kinds[number % len(kinds)]
        for path, text in MUTATIONS[kind](chance, files).items():
            (project / path).unlink() if text is None else project.write({path: text.encode()})
        data = project.call("stories.changed")["data"]
        ours = {row["storyId"] for row in (*data["stories"], *data["removedStories"])}
        theirs = listed_by_storybook(project) if FULL else set()
        now = render_all(project, posted)
        differing = {id for id in {*baseline, *now} if baseline.get(id) != now.get(id)}
        if differing - ours:
            misses.append(f"{kind}: {sorted(differing - ours)}\n{project.git('diff')}")
        print(f"{number + 1}. {kind}: {len(differing)} differ, {len(ours)} listed, missed {sorted(differing - ours)}")
        existing = differing & now.keys()
        found = {"differing": existing, "storyd": data["stories"], "Storybook": theirs, "it missed": existing - theirs}
        for row in (kind, "all"):
            totals[row].update({name: len(ids) for name, ids in found.items()})
        project.git("reset", "-q", "--hard")
        project.git("clean", "-qfd")

    print(f"\n{COUNT} mutations, {len(baseline)} stories, {len(misses)} with a miss")
    print("\n".join(f"{kind:<20}{dict(counts)}" for kind, counts in sorted(totals.items()) if FULL))
    assert not misses, "\n".join(misses)
    assert totals["all"]["differing"] >= COUNT / 2, "the browser must see the edits"
    assert render_all(project, posted) == baseline
