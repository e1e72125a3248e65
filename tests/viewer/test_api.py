"""The HTTP API and its guards. No Storybook runs here."""

import json
import shutil
import subprocess

import httpx2
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from storyd.analysis.json_text import pointer
from storyd.analysis.spec.anchors import same_node, with_id
from storyd.analysis.spec.outline import nodes_of
from support.mockups import NODE, node, spec
from support.project import STORYD, story_file, wait_for_exit
from support.storybook import free_port
from viewer.pages import Api, link


@pytest.fixture(scope="module")
def project(make_shared_project):
    return make_shared_project(sample=True, packages=True)


@pytest.fixture
def api(project):
    with Api(project) as api:
        yield api


def notes_of(project, name):
    return json.loads((project / f"mockups/{name}/annotations.json").read_text())["annotations"]


def test_list_state_and_schema(project, api):
    assert api.ok("GET", "/mockup") == project.json("mockup", "list")
    assert api.ok("GET", "/mockup/schema") == project.json("schema")
    state = api.ok("GET", "/mockup/sign-in")
    assert (state["name"], state["title"], state["issues"]) == ("sign-in", "Sign in", [])
    assert [page["id"] for page in state["pages"]] == ["sign-in"]
    assert state["components"]["CardHeader"] == {
        "story": "layout-card--basic",
        "members": ["subcomponents", "CardHeader"],
        "url": "/src/components/Card/Card.tsx",
        "module": "./src/components/Card/Card.tsx",
        "exported": ["CardHeader"],
    }


@pytest.mark.parametrize("tail", ["", "/events", "/annotations", "/history", "/export"])
def test_a_missing_mockup_is_a_404(api, tail):
    assert api.refusal("GET", f"/mockup/nothing{tail}") == (404, "mockup-unknown")
    assert api.refusal("GET", f"/mockup/%2e%2e{tail}") == (404, "mockup-name-invalid")


def test_only_this_machine_with_the_secret_gets_data(api):
    for path in ("/api/mockup", "/api/mockup/schema", "/api/mockup/sign-in/events", "/api/review", "/api/nothing"):
        for secret in ("", "Bearer wrong", f"Bearer {api.token[:-1]}"):
            assert api.get(path, headers={"authorization": secret}).status_code == 401
    assert api.post("/api/storybook", headers={"authorization": ""}).status_code == 401
    assert api.get("/api/mockup", params={"token": api.token}, headers={"authorization": ""}).status_code == 200
    foreign = [{"host": name} for name in ("evil.example", "127.0.0.1.evil.example", "localhost@evil.example")]
    foreign += [{"origin": name} for name in ("http://evil.example", "null", "http://127.0.0.1:1")]
    foreign += [{"sec-fetch-site": "same-site", "sec-fetch-mode": "no-cors"}]
    for headers in foreign:
        for method, path in (("GET", "/mockup"), ("GET", "/assets/main.js"), ("OPTIONS", "/api/mockup")):
            answer = api.request(method, path, headers=headers)
            assert (answer.status_code, answer.headers.get("access-control-allow-origin")) == (403, None)
    page = api.get("/mockup/sign-in", headers={"authorization": "", "origin": api.origin})
    assert page.status_code == 200 and api.token not in page.text and "Sign in" not in page.text
    assert api.get("/assets/%2e%2e/app.py").status_code == 404


def test_a_stream_follows_edits_a_broken_spec_and_a_folder_made_again(project, api):
    path = "mockups/live/spec.json"
    project.write({path: spec("One")})
    with api.events("/mockup/live/events") as wait_for:
        assert wait_for("state")["pages"][0]["tree"] == ["One"]
        assert wait_for("annotations") == {"annotations": []}
        for broken, code in (("{ oops", "json-syntax"), (spec(node("a", href="javascript:x()")), "unsafe-url")):
            project.write({path: broken})
            state = wait_for("state", lambda state, code=code: code in [issue["code"] for issue in state["issues"]])
            assert state["pages"][0]["tree"] == ["One"] and state["drawnDigest"] != state["digest"]
        shutil.rmtree(project / "mockups/live")
        assert wait_for("failure")["error"]["code"] == "mockup-unknown"
        project.write({path: spec(node("Buton", "Two"))})
        state = wait_for("state", lambda state: state["drawnDigest"] == state["digest"])
        assert state["pages"][0]["tree"][0]["kind"] == "unknown"


def test_notes_are_added_answered_resolved_and_reopened(project, api):
    project.write({"mockups/talk/spec.json": spec(node("Button", "Go", id="go"))})
    base = "/mockup/talk/annotations"
    body = {"anchor": {"block": "go"}, "text": "Bigger", "offset": {"x": 0.5, "y": 1}, "context": {"quote": "Go"}}
    made = api.ok("POST", base, body)
    assert (made["path"], made["context"]) == (NODE, {"page": "main", "type": "Button", "quote": "Go"})
    api.ok("POST", base, {"anchor": {"page": "main"}, "text": "Nice", "author": "QA"})
    one = f"{base}/{made['id']}"
    assert "resolvedAt" in api.ok("PATCH", one, {"status": "resolved"})
    assert "resolvedAt" not in api.ok("PATCH", one, {"status": "open"})
    api.ok("PATCH", one, {"status": "resolved"})
    answered = api.ok("POST", f"{one}/replies", {"text": "Still small"})
    assert (answered["replies"][0]["author"], answered["status"]) == ("reviewer", "open")
    assert api.ok("GET", base) == project.json("mockup", "annotations", "talk")

    before = notes_of(project, "talk")
    for anchor in ({"block": "gone"}, {"page": "gone"}, {"path": "/pages/0/tree/7"}, {"path": NODE, "digest": "old"}):
        assert api.refusal("POST", base, {"anchor": anchor, "text": "Lost"}) == (409, "anchor-unknown")
    for bad in ({"text": " "}, {"text": "x" * 2001}, {"anchor": {}}, {"offset": {"x": 2, "y": 0}}, {"txt": 1}):
        assert api.refusal("POST", base, body | bad) == (400, "input-invalid")
    assert api.post(f"/api{base}", content=b"[").status_code == 400
    assert api.post(f"/api{base}", content=b" " * (17 << 20)).status_code == 413
    assert api.refusal("PATCH", f"{base}/nope", {"status": "open"}) == (404, "annotation-unknown")
    assert notes_of(project, "talk") == before


def test_a_node_with_no_id_gets_one_and_nothing_else_changes(project, api):
    lines = [
        '\ufeff{"version": 1, "pages": [{"id": "main", "title": "日本 🌱", "tree": [',
        '\t{ "type": "hr" },',
        "\t{",
        '\t\t"type": "p"',
        "\t}",
        "]}]}",
    ]
    path, text = project / "mockups/bare/spec.json", "\r\n".join(lines)
    project.write({"mockups/bare/spec.json": text.encode()})
    project.call("mockup.history", mockup="bare")
    seen = api.ok("GET", "/mockup/bare")["digest"]
    moved = text.replace('"tree": [', '"tree": ["New", ')
    path.write_bytes(moved.encode())
    body = {"anchor": {"path": "/pages/0/tree/1", "digest": seen}, "text": "This one"}
    first, second = (api.ok("POST", "/mockup/bare/annotations", body) for _ in range(2))
    id = first["anchor"]["block"]
    assert (first["path"], second["anchor"]) == ("/pages/0/tree/2", {"block": id})
    assert path.read_bytes().decode() == moved.replace('\t\t"type"', f'\t\t"id": "{id}",\r\n\t\t"type"')


TREES = st.recursive(
    st.sampled_from(["text", {"type": "hr"}, {"type": "p", "options": {"title": '"{ }'}}]),
    lambda inner: st.lists(inner, max_size=3).map(lambda children: {"type": "div", "children": children}),
    max_leaves=8,
)


@given(st.lists(TREES, max_size=4), st.sampled_from([None, 2, "\t"]), st.data())
def test_an_id_lands_on_the_node_that_was_seen(tree, indent, data):
    before = json.loads(json.dumps(spec({"type": "b"}, *tree)))
    path, chosen, _ = data.draw(st.sampled_from(list(nodes_of(before))))
    after = json.loads(json.dumps(before))
    after["pages"][0]["tree"].insert(0, {"type": "i"})
    assert same_node(before, pointer(path), before) == (path, chosen)
    moved = (*path[:3], path[3] + 1, *path[4:])
    assert same_node(before, pointer(path), after) in (None, (moved, chosen))
    named = json.loads(with_id(json.dumps(after, indent=indent), moved, "it"))
    assert [(place, item) for place, item, _ in nodes_of(named) if "id" in item] == [(moved, {"id": "it", **chosen})]


def test_a_link_outlives_its_daemon_and_a_stream_keeps_the_daemon_up_until_it_ends(acme, monkeypatch):
    monkeypatch.setenv("STORYD_IDLE_SECONDS", "3")
    first = link(acme, "sign-in")
    acme.stop()
    assert link(acme, "sign-in") == first
    with Api(acme) as api:
        with api.events("/mockup/sign-in/events") as wait_for:
            daemon = psutil.Process(acme.status()["pid"])
            with pytest.raises(AssertionError, match="still running"):
                wait_for_exit(daemon, 4)
            assert wait_for("state")["name"] == "sign-in"
        wait_for_exit(daemon)


def test_serve_moves_the_surface_and_ends_with_its_daemon(acme):
    old, port = link(acme), free_port()
    with subprocess.Popen(
        [STORYD, "serve", "--port", str(port)], cwd=acme.root, stdout=subprocess.PIPE, text=True
    ) as serve:
        assert f"http://127.0.0.1:{port}" in serve.stdout.readline()
        assert acme.json("status")["url"] == f"http://127.0.0.1:{port}"
        assert link(acme).partition("?")[2] != old.partition("?")[2]
        with pytest.raises(httpx2.ConnectError):
            httpx2.get(old, trust_env=False)
        acme.stop()
        assert serve.wait() == 0
    assert acme.json("serve", "--port", "http", exit_code=1)["error"]["code"] == "usage"


def test_a_port_in_use_and_a_wrong_name_are_named(project, acme):
    taken = link(project).split("/")[2].partition(":")[2]
    assert acme.json("serve", "--port", taken, exit_code=1)["error"]["code"] == "port-unavailable"
    assert 'Did you mean "sign-in"' in acme.json("open", "signin", "--print", exit_code=1)["error"]["message"]


def test_another_framework_is_told_that_mockups_need_react(make_project):
    main = "export default { framework: '@storybook/vue3-vite', stories: ['../src/*.stories.js'] };"
    project = make_project(
        {".storybook/main.js": main, "src/A.stories.js": story_file("A", "One"), "mockups/a/spec.json": spec()}
    )
    for words in (("blocks",), ("write-spec", "a", "--spec", json.dumps(spec())), ("screenshot", "a")):
        assert project.json("mockup", *words, exit_code=1)["error"]["code"] == "mockup-react-only"
    with Api(project) as api:
        assert api.refusal("GET", "/mockup/a") == (409, "mockup-react-only")
