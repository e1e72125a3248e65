"""Comparisons on a real design system and an application: no false difference, and the right verdicts and causes."""

import os
import random
import re
from collections import Counter

import pytest

from changes.browser import chromium
from diff.mutations import crew_mutations, fresh_picture, navikt_mutations
from support.apps import make_app
from support.drawable import navikt_live, with_every_snapshot
from support.wire import Wire

pytestmark = pytest.mark.timeout(3600)

PAIRS = int(os.environ.get("STORYD_PAIRS", "1000"))
ROUNDS = 3
STORIES_OF_A_COMPONENT = 2


@pytest.fixture(params=["navikt-live", "crew-app"])
def project(request, make_project, tmp_path):
    if request.param == "crew-app":
        project = make_app(make_project, "crew-app", packages="copy").write({".gitignore": "node_modules\n"})
    else:
        project = with_every_snapshot(navikt_live(tmp_path / "navikt-live"))
    project.commit()
    # The open connection keeps the daemon, and so its Storybook, while a test takes pictures of its own.
    with Wire(project):
        yield project
    project.stop()


def story_ids(project):
    return [id for id, entry in project.entries().items() if entry["type"] == "story"]


def test_unchanged_stories_are_never_called_changed(project):
    ids, shuffler, count = story_ids(project), random.Random(17), 0
    # A small project is drawn at many widths. Later runs take a part, so that other stories come before each.
    widths = list(range(360, 1400, 110)) if len(ids) < 100 else []
    chosen = ids
    while count < PAIRS:
        answer = project.call("stories.diff", stories=chosen, widths=widths)["data"]
        count += len(answer["identical"]) * max(len(widths), 1)
        others = {key: answer[key] for key in ("changed", "added", "removed", "unstable", "failed", "newErrors")}
        print(f"{count} pairs", {key: rows for key, rows in others.items() if rows}, flush=True)
        assert [others[key] for key in ("changed", "added", "removed", "newErrors")] == [[], [], [], []]
        assert all("error" in row and "beforeError" in row for row in answer["failed"])
        assert len(answer["identical"]) > len(chosen) * 0.95
        chosen = shuffler.sample(ids, len(ids) * 4 // 5)


def test_verdicts_equal_those_of_fresh_pages_and_the_first_cause_is_right(project):
    mutations = {}
    for mutation in (crew_mutations if project.root.name == "crew-app" else navikt_mutations)(project):
        mutations.setdefault(mutation.component, []).append(mutation)
    ids, chooser, causes = story_ids(project), random.Random(17), []
    own = {name: [id for id in ids if id.startswith(f"{name}--")][:STORIES_OF_A_COMPONENT] for name in mutations}
    chosen = [id for stories in own.values() for id in stories]
    # This story draws a Button, which is edited at the same time.
    chosen = [id for id in chosen if id != "components-pageheader--with-actions"]
    project.call("stories.screenshot", storyId=chosen)
    with chromium() as browser, browser.new_context(viewport={"width": 1024, "height": 768}) as context:
        url = project.status()["storybook"]["url"]
        befores = {id: fresh_picture(context, url, id) for id in chosen}
        for _ in range(ROUNDS):
            edits = [options.pop(chooser.randrange(len(options))) for options in mutations.values() if options]
            for edit in sorted(edits, key=lambda edit: -edit.start):
                edit.apply(project)
            answer = project.call("stories.diff", stories=chosen, widths=[1024])["data"]
            firsts = {row["storyId"]: row["causes"][0] for row in answer["changed"]}
            assert sorted([*firsts, *answer["identical"]]) == sorted(chosen)
            assert set(firsts) == {id for id in chosen if fresh_picture(context, url, id) != befores[id]}
            for edit in edits:
                if named := Counter(firsts[id]["property"] for id in own[edit.component] if id in firsts):
                    causes.append(bool(re.fullmatch(edit.properties, named.most_common(1)[0][0])))
                    print(causes[-1], edit.old, "to", edit.new, firsts.get(own[edit.component][0]))
            project.git("checkout", "src")
    print(f"{ROUNDS * len(chosen)} verdicts; {sum(causes)} of {len(causes)} first causes right")
    assert sum(causes) >= 0.9 * len(causes) > 0
