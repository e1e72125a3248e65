"""What the first release stored opens whole. The files beside this were written by it, as were its two answers."""

import hashlib
import json
import os
import shutil
from pathlib import Path

import pytest

from viewer.pages import Api

STORED = Path(__file__).with_name("stored_by_first_release")


def stored_json(name):
    return json.loads((STORED / name).read_text())


def key(path):
    return hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:24]


@pytest.fixture
def project(make_project):
    """The project, with its state where the first release put it."""
    project = make_project({path: text.encode() for path, text in stored_json("project.json").items()})
    state = Path(os.environ["XDG_STATE_HOME"], "storyd", "projects", key(project.root))
    (state / "review-v1").mkdir(parents=True)
    shutil.copy(STORED / "review.json", state / "review-v1" / f"{key(project.root)}.json")
    shutil.copy(STORED / "telemetry-v1.jsonl", state)
    for history in (STORED / "history").iterdir():
        shutil.copytree(history, state / "mockup-history-v1" / key(project / "mockups" / history.name))
    return project


def assert_opens_whole(project):
    shown = project.call("review.show")["data"]
    for place, expected in stored_json("review-show.json").items():
        assert {name: shown[place][name] for name in expected} == expected
    assert shown["current"]["approvedCount"] == 2
    assert project.call("mockup.history", mockup="plants")["data"] == stored_json("history-plants.json")
    for path in (STORED / "history").glob("*/*.json"):
        version = int(path.name.partition(".")[0])
        found = project.call("mockup.readSpec", mockup=path.parent.name, version=version)["data"]
        assert found["value"] == json.loads(path.read_text())
    assert project.call("mockup.annotations", mockup="plants")["data"]["annotations"][0]["text"] == "More plants"
    records = [json.loads(line) for line in (STORED / "telemetry-v1.jsonl").read_text().split("\n") if line]
    assert project.json("stats", "--records")[: len(records)] == records


def test_history_reviews_and_records_open_whole_and_then_follow_the_project(project):
    assert_opens_whole(project)
    project.stop()
    project.root = project.root.rename(project.root.with_name("moved"))
    assert_opens_whole(project)

    project.replace("src/Leaf.jsx", "export", "// A comment withdraws no approval.\nexport")
    project.replace("src/Hose.jsx", "Long", "Short")
    assert project.call("review.show")["data"]["current"]["approvedCount"] == 3
    with Api(project) as api:
        accepted = api.ok("POST", "/review/accept")
    verdicts = [(story["approved"], len(story["comments"])) for story in accepted["current"]["stories"]]
    assert verdicts == [(True, 0), (False, 1)]
    assert "Good, ship it" in project.text("review", "show", accepted["past"][0]["id"])


def test_a_mockup_that_was_renamed_before_the_upgrade_finds_its_history(project):
    (project / "mockups/plants").rename(project / "mockups/herbs")
    assert project.call("mockup.history", mockup="herbs")["data"]["versions"] == stored_json("history-plants.json")["versions"]  # fmt: skip
