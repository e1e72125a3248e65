"""No miss: after each random edit every story is rendered in Chromium, and any that differs must have been listed.

A warm run must also equal a cold one. `STORYD_FULL=1 pytest -n0 -s tests/changes/test_mutations.py` makes one edit
of each kind, and prints the totals. STORYD_ROUNDS repeats that.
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

from changes import build_inputs, grown
from changes.browser import chromium_path
from changes.mutations import BUILD_MUTATIONS, MUTATIONS
from support.packages import FULL
from support.project import Project
from support.storybook import free_port

SEED = int(os.environ.get("STORYD_SEED", "6"))
ROUNDS = int(os.environ.get("STORYD_ROUNDS", "1"))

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


def render_all(project, posted, *, cold=False):
    """For each story, whether it passed and how it looked."""
    posted.clear()
    if cold:
        data = json.loads(project.run("test", "run", "--no-a11y", "--no-attach", "--json").stdout)
    else:
        data = project.call("test.run", a11y=False)["data"]
    assert data["status"] == "completed", data
    return {
        row["storyId"]: (row["value"], posted.get(row["storyId"])) for row in data["result"]["componentTestStatuses"]
    }


def differing(one, other):
    return {id for id in {*one, *other} if one.get(id) != other.get(id)}


def listed_by_storybook(project):
    command = [project / "node_modules/.bin/storybook", "tools", "stories", "changed", "--no-attach", "--json"]
    result = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    return {row["storyId"] for row in json.loads(result.stdout)["stories"]} if result.returncode == 0 else set()


@pytest.fixture
def project(make_project, renderings, monkeypatch):
    """The enlarged sample, as one package of a repository."""
    monkeypatch.setenv("CHROMIUM_PATH", chromium_path())
    project = make_project(grown.FILES, sample=True, packages="copy")
    project.write(build_inputs.FILES | {".storybook/record.js": RECORDER.replace("PORT", str(renderings[1]))})
    (project / "node_modules/@org").mkdir()
    (project / "node_modules/@org/ui").symlink_to(project.root.parent / "packages/ui")
    preview = ".storybook/preview.tsx"
    project.replace(preview, "export default definePreview({", "export default definePreview({ afterEach,")
    project.replace(preview, "import '../", "import { afterEach } from './record.js';\nimport '../")
    project.replace(".storybook/main.ts", "stories: [", "stories: ['../built/*.stories.tsx', ")
    project.replace("vitest.config.ts", "6150", str(free_port()))
    return project


def schedule(chance):
    if not FULL:
        return [*chance.sample(sorted(MUTATIONS), 8), *chance.sample(sorted(BUILD_MUTATIONS), 1)]
    kinds = sorted([*MUTATIONS, *BUILD_MUTATIONS])
    return [kind for _ in range(ROUNDS) for kind in chance.sample(kinds, len(kinds))]


def mutate(project, kind, chance):
    if kind in BUILD_MUTATIONS:
        paths, mutation = build_inputs.FILES, BUILD_MUTATIONS[kind]
    else:
        paths = [path for path in project.git("ls-files", "src").splitlines() if not path.endswith(".mdx")]
        mutation = MUTATIONS[kind]
    for path, text in mutation(chance, {path: (project / path).read_text() for path in paths}).items():
        if text is None:
            (project / path).unlink()
        else:
            project.write({path: text.encode()})


@pytest.mark.timeout(3600 * ROUNDS)
def test_every_story_that_looks_different_is_listed_and_a_warm_run_equals_a_cold_one(project, renderings):
    posted, repository = renderings[0], Project(project.root.parent)
    baseline = render_all(project, posted)
    repository.commit()
    assert [id for id, (status, looks) in baseline.items() if "success" not in status or not (looks or ":" in id)] == []

    chance, faults, totals = random.Random(SEED), [], defaultdict(Counter)
    kinds = schedule(chance)
    for number, kind in enumerate(kinds, 1):
        mutate(project, kind, chance)
        data = project.call("stories.changed")["data"]
        ours = {row["storyId"] for row in (*data["stories"], *data["removedStories"])} | set(data["storiesInDoubt"])
        theirs = listed_by_storybook(project) if FULL else set()
        now = render_all(project, posted)
        cold = render_all(project, posted, cold=True) if FULL or kind in BUILD_MUTATIONS else now
        changed = differing(baseline, now) | differing(baseline, cold)
        missed, stale = sorted(changed - ours), sorted(differing(now, cold))
        line = f"{number}. {kind}: {len(changed)} differ, {len(ours)} listed, missed {missed}, stale {stale}"
        print(line, flush=True)
        if missed or stale or (kind in BUILD_MUTATIONS and not changed):
            faults.append(f"{line}\n{project.git('diff')}")
        existing = changed & now.keys()
        found = {"differing": existing, "storyd": data["stories"], "Storybook": theirs, "it missed": existing - theirs}
        for row in (kind, "all"):
            totals[row].update({name: len(ids) for name, ids in found.items()})
        if kind in BUILD_MUTATIONS:
            # Undoing the edit would restart the runner, and so hide a restart that the next edit fails to cause.
            repository.commit()
            baseline = cold
        else:
            repository.git("reset", "-q", "--hard")
            repository.git("clean", "-qfd")

    print(f"\n{len(kinds)} mutations, {len(baseline)} stories, {len(faults)} with a fault")
    print("\n".join(f"{kind:<20}{dict(counts)}" for kind, counts in sorted(totals.items()) if FULL))
    assert not faults, "\n".join(faults)
    assert totals["all"]["differing"] >= len(kinds) / 2, "the browser must see the edits"
    assert render_all(project, posted) == baseline
