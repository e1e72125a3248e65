"""Every answer that is meant for a model stays under 40 kB, and JSON that was asked for stays complete."""

import json
import socket

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agents.clients import serving
from storyd.toolsets.budget import fit, fit_data, fit_error
from storyd_shared.errors import StorydError
from support.project import story_file

LIMIT = 40_000
LONG = "語\x01" * 30_000
IDS = [f"kit-part-{number}--{'long' * 20}" for number in range(500)]
NODES = [{"id": f"n{number}", "type": "div", "children": ["Some words. " * 10]} for number in range(600)]
SPEC = {"version": 1, "pages": [{"id": "home", "title": "Home", "tree": NODES}]}
NOTES = [{"id": f"a{number}", "text": "Why? " * 60} for number in range(200)]
NOTES[0]["replies"] = [{"author": "Ann", "text": "Because. " * 100}] * 60

PLUGIN = {
    "flood.py": """
        from storyd.plugin import *

        def rows(given, ctx):
            return Outcome(True, [{"n": n, "text": "x" * 99} for n in range(999)], "A line.\\n" * 9999)

        def fail(given, ctx):
            raise ValueError("x" * 99_999)

        def register(registry):
            tools = tuple(Tool(run.__name__, "T", "D", "read", NoInput, run) for run in (rows, fail))
            registry.register_toolset(Toolset("flood", "Floods.", tools))
            registry.register_toolset(Toolset("flood-data", "Floods.", tools, is_structured=True))
    """,
    "flood-1.dist-info/METADATA": "Name: flood\nVersion: 1\n",
    "flood-1.dist-info/entry_points.txt": "[storyd.services]\nflood = flood:register\n",
}

# For each tool whose answer can grow, an input that makes it large.
LARGE_CALLS = {
    "docs-list": {"withStoryIds": True},
    "docs-show": {"id": "long--docs"},
    "docs-search": {"query": "part", "limit": 100},
    "stories-changed": {},
    "stories-find-by-component": {"componentPaths": ["src"]},
    "stories-preview": {"stories": IDS},
    "review-create": {
        "title": "All",
        "description": "Look.",
        "changedFiles": [],
        "collections": [{"title": "All", "rationale": "Look.", "storyIds": IDS}],
    },
    "review-show": {},
    "mockup_list": {},
    "mockup_blocks": {},
    "mockup_read_spec": {"mockup": "big"},
    "mockup_export": {"mockup": "big"},
    "mockup_write_spec": {
        "mockup": "wrong",
        "spec": {"version": 1, "pages": [{"id": "a", "title": "A", "tree": [{"type": f"No{n}"} for n in range(999)]}]},
    },
    "mockup_annotations": {"mockup": "big"},
    "mockup_reply": {"mockup": "big", "id": "a0", "text": "Done."},
    "mockup_resolve_annotation": {"mockup": "big", "id": "a0"},
    "flood-rows": {},
    "flood-data-rows": {},
}


@pytest.fixture(scope="module")
def server(make_shared_project):
    with socket.create_server(("127.0.0.1", 0)) as storybook, pytest.MonkeyPatch.context() as patch:
        url = f"http://127.0.0.1:{storybook.getsockname()[1]}"
        project = make_shared_project({"storyd.json": {"storybookUrl": url}}, packages=True)
        project.write(
            {".storybook/main.js": "export default { framework: '@storybook/react-vite', stories: ['../src'] };"}
        )
        project.write({f"../site/{name}": text for name, text in PLUGIN.items()}).commit()
        project.write({f"src/P{n}.stories.js": story_file(f"Kit/Part {n}", "Long" + "long" * 19) for n in range(500)})
        project.write({"src/Long.mdx": '<Meta title="Long" />\n\n' + "Some words.\n\n" * 9000})
        project.write(
            {"mockups/big/spec.json": SPEC, "mockups/big/annotations.json": {"version": 1, "annotations": NOTES}}
        )
        patch.setenv("PYTHONPATH", str((project / "../site").resolve()))
        with serving(project, "--mcp") as served:
            yield served


def size(value):
    return len(value.encode() if isinstance(value, str) else orjson.dumps(value))


def call(server, name, arguments):
    return server.rpc("tools/call", {"name": name, "arguments": arguments}).json["result"]


def largest_part(result):
    return max(size(result["content"][0]["text"]), size(result.get("structuredContent")))


def read(server, uri):
    return server.rpc("resources/read", {"uri": uri}).json["result"]["contents"][0]["text"]


@pytest.mark.parametrize("name", LARGE_CALLS)
def test_a_large_answer_is_cut(server, name):
    result = call(server, name, LARGE_CALLS[name])
    assert not result["isError"], result["content"][0]["text"][:500]
    assert largest_part(result) < LIMIT


@pytest.mark.parametrize("name", ["mockup_read_spec", "mockup_export", "mockup_annotations", "flood-data-rows"])
def test_json_says_what_it_left_out_and_is_complete_when_asked_for(server, name):
    note = call(server, name, LARGE_CALLS[name])["structuredContent"]["leftOut"]
    assert any(way in note for way in ("json", "offset", "pointer")), note
    whole = call(server, name, LARGE_CALLS[name] | {"json": True})["content"][0]["text"]
    assert size(whole) > LIMIT
    assert "leftOut" not in json.loads(whole)


def test_a_part_of_a_spec_or_of_code_is_never_given_for_all(server):
    assert not call(server, "mockup_read_spec", {"mockup": "big"})["structuredContent"].get("value")
    assert not call(server, "mockup_export", {"mockup": "big"})["structuredContent"].get("code")
    assert list(json.loads(read(server, "storyd://mockups/big/spec"))) == ["leftOut"]
    assert json.loads(read(server, "storyd://mockups/big/spec?json=true")) == SPEC


def test_no_tool_floods_with_an_error(server):
    for tool in server.rpc("tools/list").json["result"]["tools"]:
        schema = tool["inputSchema"]
        assert '"items":{}' not in orjson.dumps(schema).decode(), tool["name"]
        texts = {key: LONG for key, field in schema["properties"].items() if field.get("type") == "string"}
        result = call(server, tool["name"], {LONG: 1})
        assert result["isError"]
        assert largest_part(result) < LIMIT, tool["name"]
        if texts and not tool["annotations"].get("destructiveHint"):
            assert largest_part(call(server, tool["name"], texts)) < LIMIT, tool["name"]
    for name in ("flood-fail", "flood-data-fail"):
        assert largest_part(call(server, name, {})) < LIMIT
    for method in ("tools/call", "prompts/get", "resources/read"):
        assert size(server.rpc(method, {"name": LONG, "uri": f"storyd://{LONG}"}).json["error"]) < LIMIT, method


def test_no_resource_floods(server):
    for path in ("index", "schema", "review", "docs/long--docs", "mockups/big/spec", "mockups/big/annotations"):
        assert size(read(server, f"storyd://{path}")) < LIMIT, path
    assert "storyd://index?json=true" in json.loads(read(server, "storyd://index"))["leftOut"]
    assert len(json.loads(read(server, "storyd://index?json=true"))["entries"]) == 501


TEXTS = st.builds(
    lambda text, count: text * count, st.sampled_from(["a", "語", '"\x01']), st.sampled_from([0, 9, 30_000])
)
VALUES = st.recursive(
    TEXTS | st.integers(0, 9) | st.just(list(range(20_000))) | st.just(dict.fromkeys(map(str, range(9000)))),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["a", "code"]) | TEXTS, inner, max_size=4)
    ),
    max_leaves=8,
)


@given(VALUES)
@settings(max_examples=60)
def test_any_json_fits(value):
    fitted = fit_data(value, "Ask again.", ["code"])
    assert size(fitted) < LIMIT
    if size(value) < LIMIT:
        assert fitted is value
    else:
        assert fitted["leftOut"].endswith("Ask again.")
    if isinstance(value, dict) and "code" in fitted:
        assert fitted["code"] == value["code"]


def test_a_cut_list_keeps_whole_items_and_what_is_beside_it():
    rows = [{"id": number, "text": "x" * 100} for number in range(1000)]
    fitted = fit_data({"rows": rows, "digest": "abc"}, "Ask again.")
    count = len(fitted["rows"])
    assert (fitted["rows"], fitted["digest"]) == (rows[:count], "abc")
    assert count > 250
    assert f"the last {1000 - count} of the 1000 items of /rows" in fitted["leftOut"]


@pytest.mark.parametrize("fence", ["```", "~~~~", "`" * 30_000], ids=["backticks", "tildes", "a very long one"])
def test_the_note_of_a_cut_is_outside_any_code_block(fence):
    fitted = fit(f"{fence}\n" + "code\n" * 9000, "Ask again.")
    assert size(fitted) < LIMIT
    assert MarkdownIt().render(fitted).endswith("Ask again.</p>\n</blockquote>\n")


def test_a_cut_error_keeps_its_cause_and_its_remedy():
    error = fit_error(StorydError("usage", f"No such thing: {LONG}. Try another."))
    assert size(error.as_json()) < LIMIT
    assert error.message.startswith("No such thing") and error.message.endswith("Try another.")
