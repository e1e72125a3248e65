"""Reports, records and `storyd stats`."""

import json
import math
import os
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from mcp.shared.exceptions import MCPError
from mcp_types import Implementation

from agents.clients import connected, every_door, records, serving
from storyd.toolsets.reports import complete_report
from storyd.workspace.journal import HALF_BYTES, Journal
from storyd_client.sdk import Report, Storyd, StorydError
from support.project import MAIN, story_file

pytestmark = pytest.mark.usefixtures("tracked")

ATTACHED = {"resolvedMode": "attached", "attachMode": "attached", "host": "daemon"}
LOCAL = {"resolvedMode": "local", "attachMode": "local", "host": "in-process"}
CLI = {"type": "tools-command", "client": "cli", "requestedMode": "auto", **ATTACHED}
LISTED = {"toolset": "docs", "tool": "list", "event": "tool:docs_list", "componentCount": 2, "docsCount": 1}
SUCCESS = {"success": True, "outcome": "success"}


def tokens(text):
    return math.ceil(len(text) / 4)


def intercept(reason):
    return {"success": False, "outcome": "intercept", "interceptReason": reason}


def test_a_payload_is_completed_into_a_report(small):
    small.commit()
    small.write({"src/New.stories.js": story_file("New", "One", "Two")})
    storyd = Storyd(small.root)
    counts = {"storyCount": 2, "newStoryCount": 2, "modifiedStoryCount": 0, "affectedStoryCount": 0}
    assert storyd.call("stories.changed").report == Report("stories", "changed", "tool:stories_changed", counts)
    assert storyd.call("docs.list").report.payload == {"componentCount": 3, "docsCount": 1}
    assert storyd.call("stories.findByComponent", {"componentPaths": ["src/Card.stories.js", "x"]}).report == Report(
        "stories",
        "find-by-component",
        "tool:stories_findByComponent",
        {"componentCount": 2, "matchedComponentCount": 1, "totalMatchCount": 1, "maxDistance": 3},
    )


@pytest.mark.parametrize(
    ("tool", "given", "payload"),
    [
        ("showStory", {"storyId": "card--basic"}, {"found": True, "storyId": "card--basic", "lookup": "storyId"}),
        ("showStory", {"storyId": "card--nope"}, {"found": False, "storyId": "card--nope", "lookup": "storyId"}),
        (
            "showStory",
            {"componentId": "card", "storyName": "Basic"},
            {"found": True, "storyId": "card--basic", "lookup": "name"},
        ),
        ("showStory", {"componentId": "card", "storyName": "Nope"}, {"found": False, "lookup": "name"}),
        ("show", {"id": "Intro"}, {"found": True, "componentId": "intro--docs"}),
        ("show", {"id": "дата-пикер"}, {"found": False, "componentId": "дата-пикер"}),
        ("show", {"id": "/home/me/secret.ts"}, {"found": False, "componentId": "(invalid)"}),
    ],
)
def test_a_lookup_reports_the_resolved_id_else_the_one_asked_for(shared_small, tool, given, payload):
    outcome = Storyd(shared_small.root).call(f"docs.{tool}", given)
    assert outcome.report.payload == payload | {"resultTokenCount": tokens(outcome.markdown)}


def test_every_mockup_tool_has_a_report(acme):
    storyd, name = Storyd(acme.root), {"mockup": "sign-in"}
    acme.write({"mockups/sign-in/annotations.json": {"version": 1, "annotations": [{"id": "n", "text": "Why?"}]}})
    clean = {"errorCount": 0, "warningCount": 0}
    for tool, arguments, payload in [
        ("list", {}, {"mockupCount": 1}),
        ("blocks", {"types": ["div"]}, {"blockCount": 1}),
        ("readSpec", name, clean),
        ("history", name, {"versionCount": 1}),
        ("patchSpec", name | {"patch": [{"op": "add", "path": "/title", "value": "A"}]}, clean),
        ("restore", name | {"version": 1}, clean),
        ("export", name, clean | {"form": "component"}),
        ("annotations", name, {"annotationCount": 1}),
        ("reply", name | {"id": "n", "text": "So."}, {"replyCount": 1}),
        ("resolveAnnotation", name | {"id": "n"}, {"replyCount": 1}),
    ]:
        assert (tool, storyd.call(f"mockup.{tool}", arguments).report.payload) == (tool, payload)


def test_each_call_writes_exactly_one_record(small):
    text = small.text("docs", "list").removesuffix("\n")
    small.text("tools", "docs", "list", "--attach")
    small.text("docs", "list", "--no-attach")
    for mode in ("auto", "attached", "local"):
        with Storyd(small.root, mode=mode) as storyd:
            storyd.describe()
            storyd.call("docs.list")
    for words in (["status"], ["index"], ["check"], ["skills"], ["stats"], ["index", "--help"], ["mcp", "--help"]):
        small.text(*words)
    modes = [ATTACHED, ATTACHED | {"requestedMode": "attached"}, LOCAL | {"requestedMode": "local"}]
    answer = CLI | LISTED | SUCCESS | {"tokens": tokens(text)}
    assert records(small) == [answer | {"client": client} | mode for client in ("cli", "sdk") for mode in modes]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["dcos", "list"], {"toolset": "dcos", "tool": "list", **intercept("unknown-tool")}),
        (["tools", "docs", "shw"], {"toolset": "docs", "tool": "shw", **intercept("unknown-tool")}),
        (["../a", "b c"], {"toolset": "(invalid)", "tool": "(invalid)", **intercept("unknown-tool")}),
        (["docs", "--id", "x"], {"toolset": "docs", **intercept("unknown-tool")}),
        (["docs", "show"], {"toolset": "docs", "tool": "show", **intercept("invalid-arguments")}),
        (["docs", "list", "-o"], {"toolset": "docs", "tool": "list", **intercept("invalid-arguments"), **LOCAL}),
        (["docs"], {"toolset": "docs", **intercept("help")}),
        (["docs", "show", "--help"], {"toolset": "docs", "tool": "show", **intercept("help"), **LOCAL}),
        (["nope", "--help"], {"toolset": "nope", **intercept("unknown-tool"), **LOCAL}),
        (["tools"], intercept("help") | LOCAL),
        (["--help"], intercept("help") | LOCAL),
        (["stories", "changed"], {"toolset": "stories", "tool": "changed", "success": False, "outcome": "error"}),
    ],
)
def test_a_call_with_no_answer_writes_one_record_without_payload(shared_small, words, expected):
    before = records(shared_small)
    shared_small.run(*words)
    assert records(shared_small) == [*before, CLI | expected]


def test_a_failed_attach_is_recorded_without_a_daemon(small):
    assert small.json("docs", "list", "--attach", exit_code=1)["error"]["code"] == "daemon-absent"
    with pytest.raises(StorydError, match="No daemon"):
        Storyd(small.root, mode="attached").call("docs.showStory")
    assert not small.json("status")["running"]
    gate = {"type": "tools-command", "success": False, "outcome": "attach-gate", "toolset": "docs"}
    gate |= {"requestedMode": "attached", "attachMode": "attached"}
    assert records(small) == [gate | {"client": "cli", "tool": "list"}, gate | {"client": "sdk", "tool": "show-story"}]


@every_door
async def test_mcp_writes_a_record_for_a_new_client_and_for_each_report(small, door):
    async with connected(small, door, client_info=Implementation(name="probe", version="2.1")) as agent:
        listing = await agent.call_tool("docs-list", {})
        with pytest.raises(MCPError):
            await agent.call_tool("no-such-tool", {})
        search = await agent.call_tool("docs-search", {"query": "my secret plan"})
    common = {"type": "addon-mcp", "clientInfo": {"name": "probe", "version": "2.1"}}
    searched = {"toolset": "docs", "tool": "search", "event": "tool:docs_search", "resultCount": 0}
    assert records(small) == [
        common | {"event": "session:initialized"},
        common
        | LISTED
        | {"event": "tool:listAllDocumentation", "success": True, "tokens": tokens(listing.content[0].text)},
        common | searched | {"success": True, "tokens": tokens(search.content[0].text)},
    ]


def test_mcp_records_keep_the_events_of_the_addon(small):
    small.write({"node_modules/@storybook/addon-vitest/package.json": {"name": "@storybook/addon-vitest"}}).commit()
    collection = {"title": "All", "rationale": "Look.", "storyIds": ["card--basic"]}
    review = {"title": "Cards", "description": "Wider.", "changedFiles": [], "collections": [collection]}
    calls = [
        ("stories-changed", {}, "tool:getChangedStories"),
        ("docs-list", {}, "tool:listAllDocumentation"),
        ("docs-show", {"id": "card"}, "tool:getDocumentation"),
        ("docs-show-story", {"storyId": "card--basic"}, "tool:getDocumentationForStory"),
        ("stories-preview", {"stories": ["nope"]}, "tool:previewStories"),
        ("stories-find-by-component", {"componentPaths": ["Card"]}, "tool:getStoriesByComponent"),
        ("review-create", review, "tool:displayReview"),
        ("test-run", {"changed": True}, "tool:runStoryTests"),
        ("stories-instructions", {}, "tool:stories_instructions"),
    ]
    with serving(small, "--mcp") as server:
        for name, arguments, _ in calls:
            server.call(name, arguments)
    assert [(f"{record['toolset']}-{record['tool']}", record["event"]) for record in records(small)] == [
        (name, event) for name, _, event in calls
    ]


@pytest.mark.parametrize(
    "files",
    [
        {"storyd.json": {"telemetry": False}},
        {"storyd.json": "{"},
        {".storybook/main.js": MAIN.replace("{", "{ core: { disableTelemetry: true },", 1)},
        {".storybook/main.js": MAIN.replace("{", "{ core: { disableTelemetry: !!process.env.CI },", 1)},
    ],
)
def test_the_project_can_turn_it_off_without_a_restart(small, files):
    small.text("docs", "list")
    small.write(files)
    for words in (["docs", "list"], ["docs", "list", "--no-attach"], ["docs", "--help"]):
        small.run(*words)
    assert len(records(small)) == 1
    assert small.text("stats").startswith("Telemetry is off. ")


@pytest.mark.parametrize("variable", ["DO_NOT_TRACK", "STORYBOOK_DISABLE_TELEMETRY"])
async def test_the_variables_count_in_the_client_and_not_in_the_daemon(small, monkeypatch, variable):
    monkeypatch.setenv(variable, "1")
    for words in (["docs", "list"], ["docs", "list", "--no-attach"], ["docs", "--help"]):
        small.text(*words)
    assert Storyd(small.root).call("docs.list").report is not None
    for door in ("stdio legacy", "stdio 2026", "http legacy"):
        async with connected(small, door) as agent:
            await agent.call_tool("docs-list", {})
    assert records(small) == []

    monkeypatch.setenv(variable, "false")
    small.text("docs", "list")
    assert len(records(small)) == 1


def test_an_http_client_opts_out_with_a_header(small):
    with serving(small, "--mcp") as server:
        server.call("docs-list", headers={"DNT": "1"})
        server.call("get-documentation", {"id": "nope"})
    assert [record["event"] for record in records(small)] == ["tool:getDocumentation"]


def test_the_file_is_private_and_holds_no_arguments(small):
    secret = "hunter2"
    small.run("docs", "search", f"my {secret}")
    small.run("docs", "show", f"src/{secret}.tsx")
    small.run("docs", "show-story", "--component-id", "card", "--story-name", secret)
    small.run("stories", "find-by-component", secret)
    small.run("stories", "changed", secret)
    small.run("mockup", "read-spec", secret)
    file = Path(small.json("stats")["file"])
    assert len(records(small)) == 6
    assert secret not in file.read_text()
    assert str(small.root) not in file.read_text()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


@given(st.dictionaries(st.text(), st.text() | st.floats() | st.lists(st.text()) | st.none() | st.integers()))
@example({"componentId": "ボタン" * 40 + " と"})
def test_no_payload_can_carry_a_path_or_a_sentence(payload):
    kept = complete_report("a", "b", payload).payload
    json.dumps(kept, allow_nan=False)
    for part in (*kept, *kept.values()):
        assert isinstance(part, int | float) or not set(part) & set("/\\. \n\"'")


def test_a_file_that_cannot_be_written_changes_no_result(small):
    expected = small.text("docs", "list")
    file = Path(small.json("stats")["file"])
    file.unlink()
    file.mkdir()
    for flags in ([], ["--no-attach"]):
        result = small.run("docs", "list", *flags)
        assert (result.returncode, result.stdout, result.stderr) == (0, expected, "")
    file.rmdir()
    file.write_text('{"type": "tools-com')
    small.text("docs", "list")
    assert [record["event"] for record in records(small)] == ["tool:docs_list"]


def test_the_file_is_bounded_and_keeps_the_newest(tmp_path):
    journal = Journal(str(tmp_path), "bounded")
    for number in range(700):
        journal.append({"number": number, "padding": "x" * 10_000})
    assert HALF_BYTES < sum(map(os.path.getsize, journal.path.parent.iterdir())) < 2.1 * HALF_BYTES
    numbers = [record["number"] for record in journal.records()]
    assert numbers == list(range(numbers[0], 700))


def test_writers_at_the_same_time_lose_nothing(tmp_path):
    def write(number):
        Journal(str(tmp_path), "shared").append({"number": number, "padding": "x" * 5000})

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(600)))
    assert sorted(record["number"] for record in Journal(str(tmp_path), "shared").records()) == list(range(600))


def test_stats_sums_up_calls_failures_and_missing_ids(small):
    assert small.text("stats") == "No calls have been recorded in this project.\n"
    assert small.text("stats", "--records") == ""
    for id in ("card", "date-picker", "date-picker", "not an id"):
        small.run("docs", "show", id)
    small.run("docs", "show-story", "card--big")
    small.run("docs", "--help")
    stats, shows = small.json("stats"), small.json("stats", "--records")[:4]
    durations = sorted(record["duration"] for record in shows)
    assert (stats["calls"], stats["failures"], stats["clients"]) == (5, 4, {"cli": 5})
    assert stats["tools"][0] == {
        "tool": "docs show",
        "calls": 4,
        "failures": 3,
        "medianMs": durations[1],
        "p95Ms": durations[3],
        "tokens": sum(record["resultTokenCount"] for record in shows),
    }
    assert stats["notFound"] == [{"id": "date-picker", "count": 2}, {"id": "card--big", "count": 1}]
    assert "Asked for and not found:\n    2  date-picker\n" in small.text("stats")
