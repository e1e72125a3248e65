import contextlib
import json
import os
from pathlib import Path

import pytest

from storyd.analysis.schema import structure
from storyd.services.review.model import ReviewInput
from storyd.services.review.service import ReviewService
from storyd.workspace.caller import Caller
from storyd.workspace.state import state_folder
from storyd.workspace.workspace import Workspace
from storyd_shared.errors import StorydError
from support.wire import McpPipe
from viewer.pages import Api, link

PRIMARY, CARD = "actions-button--primary", "layout-card--basic"
BUTTON = "src/components/Button/button.css"


def review(title, *story_ids):
    collection = {"title": "Changed", "rationale": "Look at the `padding`.", "storyIds": list(story_ids)}
    return {
        "title": title,
        "description": "It is **rounder** <b>now</b>.",
        "collections": [collection],
        "changedFiles": [BUTTON],
    }


@contextlib.contextmanager
def service_on(project, clock):
    workspace = Workspace(str(project.root))
    with contextlib.closing(workspace), contextlib.closing(ReviewService(workspace, clock)) as service:
        yield service


def edit(project, path):
    project.write(
        {path: (project / path).read_text() + (".edit { top: 0 }\n" if path.endswith(".css") else "\n;top.edit = 1;\n")}
    )


def titles(state):
    return [item and item["title"] for item in (state["current"], state["pending"])]


def test_current_and_pending_through_every_command_and_a_restart(acme):
    assert acme.json("review", "show") == {"current": None, "pending": None}
    made = acme.json("review", "create", "--input", json.dumps(review("One", PRIMARY, CARD)))
    assert (made["reviewUrl"], made["collectionCount"], made["storyCount"]) == (link(acme, "--review"), 1, 2)
    with Api(acme) as api:
        api.ok("POST", "/review/feedback", {"storyId": PRIMARY, "approved": True})
        api.ok("POST", "/review/feedback", {"storyId": CARD, "comment": "Too tight"})
        assert api.refusal("POST", "/review/feedback", {"storyId": "x--y", "approved": True}) == (404, "story-unknown")
        assert api.refusal("POST", "/review/accept") == (409, "review-unknown")
    for title, expected in (("Two", ["One", "Two"]), ("One", ["One", None]), ("Three", ["One", "Three"])):
        acme.call("review.create", **review(title, PRIMARY, CARD), updates=made["id"] if title == "Three" else None)
        assert titles(acme.json("review", "show")) == expected

    acme.kill_daemon()
    assert f"- {PRIMARY}: approved\n- {CARD}: commented on\n  - Too tight" in acme.text("review", "show")
    with Api(acme) as api:
        old = acme.json("review", "show")["current"]["id"]
        assert api.refusal("POST", "/review/accept", {"id": old}) == (409, "review-unknown")
        accepted = api.ok("POST", "/review/accept")
        assert titles(accepted) == ["Three", None]
        assert [(item["approved"], len(item["comments"])) for item in accepted["current"]["stories"]] == [
            (True, 0),
            (False, 1),
        ]
        assert api.refusal("POST", "/review/feedback", {"id": old, "storyId": CARD, "approved": True})[0] == 409
        acme.call("review.create", **review("Four"))
        assert titles(api.ok("POST", "/review/dismiss")) == [None, None]


def test_unknown_ids_are_refused_and_a_damaged_file_is_set_aside(acme):
    given = json.dumps(review("Bad", PRIMARY, "actions-button--primray", "actions-button--docs"))
    error = acme.json("review", "create", "--input", given, exit_code=1)["error"]
    assert error["code"] == "story-unknown" and f'Did you mean "{PRIMARY}"' in error["message"]
    assert "actions-button--docs" in error["message"] and acme.json("review", "show")["current"] is None

    acme.call("review.create", **review("Good", PRIMARY))
    (stored,) = state_folder(str(acme.root), "review-v1").glob("*.json")
    stored.write_text('{"version": 2}')
    assert acme.json("review", "show", exit_code=1)["error"]["code"] == "review-unreadable"
    acme.call("review.create", **review("Anew", PRIMARY))
    assert [path.read_text() for path in stored.parent.glob("*.damaged-*")] == ['{"version": 2}']


def test_only_a_change_that_reaches_its_stories_after_ten_seconds_makes_it_stale(acme):
    now, caller = [1000.0], Caller()
    acme.write({"public/dots.svg": "<svg/>", BUTTON: ".btn { background: url(/dots.svg) }"})
    with service_on(acme, lambda: now[0]) as service:
        with pytest.raises(StorydError, match="no story ids"):
            service.create(structure(review("Bad", "x--y"), ReviewInput), caller)
        content = structure(review("One", PRIMARY), ReviewInput)
        service.create(content, caller)
        service.give_feedback(PRIMARY, caller, id=None, approved=True, comment="Good")
        now[0] += 9.9
        edit(acme, BUTTON)
        assert not service.show(caller).as_json()["current"]["stale"]
        now[0] += 600
        assert service.show(caller).as_json()["current"]["stories"][0]["changedSinceApproval"]
        edit(acme, "src/components/Dialog/Dialog.tsx")
        assert not service.show(caller).as_json()["current"]["stale"]
        edit(acme, "src/theme/global.css")
        edit(acme, "public/dots.svg")
        os.remove(acme / "src/components/Spinner/Spinner.tsx")
        assert service.show(caller).as_json()["current"]["staleFiles"] == [
            "public/dots.svg",
            "src/components/Spinner/Spinner.tsx",
            "src/theme/global.css",
        ]
        service.create(content, caller)
        again = service.show(caller).as_json()["current"]
        assert (again["stale"], again["stories"][0]["approved"], len(again["stories"][0]["comments"])) == (
            False,
            False,
            1,
        )


def test_with_the_feature_off_there_is_neither_service_nor_toolset(acme):
    acme.write({"storyd.json": {"toolsets": {"review": False}}})
    with McpPipe(acme) as agent, Api(acme) as api:
        assert "turned off" in agent.call_tool("review-show", {})
        assert api.refusal("GET", "/review") == (404, "tool-unknown")
    assert acme.json("open", "--review", exit_code=1)["error"]["code"] == "tool-unknown"
    assert not list(Path(state_folder(str(acme.root))).glob("review*"))
