"""Edits from the viewer, as an agent meets them."""

import pytest

from support.mockups import NODE, Door, ToolError, codes, node, spec
from viewer.pages import Api

DRAFT = spec(node("p", "Hello"), node("hr"))


@pytest.fixture
def scene(kit, request):
    """Gives the agent's door, the digest of its draft, and a function that edits as the viewer does."""
    name = request.node.name[5:40].replace("_", "-").strip("-")
    door = Door(kit)
    with Api(kit) as api:

        def agent(tool, **arguments):
            return door(tool, mockup=name, **arguments)

        def edit(action, path, value=None):
            digest = api.ok("GET", f"/mockup/{name}")["digest"]
            body = {"digest": digest, "edits": [{"action": action, "path": path, "value": value}]}
            return api.ok("POST", f"/mockup/{name}/edits", body)

        yield agent, agent("write-spec", spec=DRAFT)["digest"], edit


def test_the_agent_hears_what_a_person_changed_and_not_what_it_did_itself(scene):
    agent, digest, edit = scene
    assert agent("history", since=digest)["changes"] == []
    # More than the history keeps.
    for number in range(55):
        edit("set", f"{NODE}/children/0", f"Hi {number}")
    now = agent("patch-spec", patch=[{"op": "add", "path": NODE, "value": node("h1", "Mine")}])["digest"]
    assert agent("history", since=now)["changes"] == []
    edit("remove", "/pages/0/tree/2")
    assert agent("history", since=digest)["changes"] == [
        {"source": "viewer", "text": 'Changed p "Hello": text "Hello" → "Hi 54"', "path": "/pages/0/tree/1"},
        {"source": "viewer", "text": "Removed hr from the page main", "path": "/pages/0"},
    ]
    with pytest.raises(ToolError, match="version-unknown"):
        agent("history", since="0123")


def test_a_draft_that_is_written_again_does_not_undo_a_person_unawares(scene):
    agent, _, edit = scene
    digest = edit("set", f"{NODE}/options/title", "Greeting")["digest"]
    refused = agent("write-spec", spec=DRAFT)
    assert (codes(refused["errors"]), refused["digest"]) == ([("hand-edits-lost", "")], digest)
    assert 'title set to "Greeting"' in refused["errors"][0]["message"]
    assert agent("write-spec", spec=spec(node("p", "Hello there", title="Greeting")))["ok"]
    digest = edit("insert", NODE, node("br"))["digest"]
    assert not agent("patch-spec", patch=[{"op": "remove", "path": NODE}])["ok"]
    assert agent("write-spec", spec=DRAFT, digest=digest)["ok"]
