"""Notes. Each test's name says what a wrong implementation would do."""

import json

import pytest

from support.mockups import ToolError, codes, node, note, notes, page, spec
from support.wire import McpPipe

FILE = "mockups/draft/annotations.json"
SAVE = node("Button", "Save", id="save")


@pytest.fixture
def annotated(door):
    door.write({"version": 1, "pages": [page(SAVE), page(node("hr", id="rule"), id="other")]})
    door.project.write({FILE: notes(note("a", "save"), note("b", "rule", status="resolved"), note("c"))})
    return door


def ids(door, **filters):
    return [item["id"] for item in door("annotations", mockup="draft", **filters)["annotations"]]


def test_a_note_does_not_slide_to_a_neighbour(annotated):
    annotated.patch({"op": "add", "path": "/pages/0/tree/0", "value": node("Button", "New")})
    on_node, _, on_page = annotated("annotations", mockup="draft")["annotations"]
    assert on_node == note("a", "save") | {"page": "main", "path": "/pages/0/tree/1", "node": SAVE}
    assert on_page == note("c") | {"page": "main", "path": "/pages/0"}


def test_an_orphan_is_not_dropped_given_a_new_anchor_or_made_in_silence(annotated):
    answer = annotated.write(spec(node("p", "Save")))
    assert (answer["ok"], codes(answer["warnings"])) == (True, [("annotation-orphaned", "")])
    assert annotated("annotations", mockup="draft")["annotations"][0] == note("a", "save") | {"orphaned": True}
    assert annotated.write(spec())["warnings"] == []


def test_a_note_does_not_leave_its_node_when_the_id_is_dropped(annotated):
    assert annotated.write(spec(node("hr"), node("Button", "Save now")))["warnings"] == []
    assert annotated("read-spec", mockup="draft", node="save")["pointer"] == "/pages/0/tree/1"
    annotated.project.write({"mockups/draft/spec.json": spec(node("Button", "Save now"))})
    assert annotated("annotations", mockup="draft")["annotations"][0]["path"] == "/pages/0/tree/0"


def test_the_text_does_not_confuse_author_and_resolver_or_drop_what_was_seen(annotated):
    context = {"quote": "Save", "width": 375, "globals": {"theme": "dark"}}
    annotated.project.write({FILE: notes(note("a", "save", author="Ada", context=context))})
    annotated("resolve-annotation", mockup="draft", id="a")
    assert annotated.project.text("mockup", "annotations", "draft").strip() == (
        '- a (resolved by agent; page main, at /pages/0/tree/0; on "Save", 375 px wide, theme dark) Ada: Note a'
    )


def test_broken_json_does_not_orphan_every_note(annotated):
    annotated.project.write({"mockups/draft/spec.json": "{"})
    assert annotated("annotations", mockup="draft")["annotations"][0]["path"] == "/pages/0/tree/0"


def test_the_filters_are_not_ignored(annotated):
    assert (ids(annotated, status="open"), ids(annotated, status="resolved")) == (["a", "c"], ["b"])
    assert ids(annotated, page="other") == ["b"]
    with pytest.raises(ToolError, match="page-unknown"):
        ids(annotated, page="none")


def test_resolving_does_not_touch_the_spec_or_lose_unknown_keys(annotated):
    unusual = notes(note("a", "save", votes=2**70, context={"mood": "好"}), note("b", "gone"), viewer={"zoom": 2})
    annotated.project.write({FILE: unusual})
    before = (annotated.project / "mockups/draft/spec.json").stat().st_mtime_ns
    assert annotated("reply", mockup="draft", id="a", text="Which one?")["status"] == "open"
    answer = annotated("resolve-annotation", mockup="draft", id="a", reply="Done")
    assert [(reply["author"], reply["text"]) for reply in answer["replies"]] == [("agent", "Which one?"), ("agent", "Done")]  # fmt: skip
    assert (answer["status"], answer["path"]) == ("resolved", "/pages/0/tree/0")
    unusual["annotations"][0] |= {key: answer[key] for key in ("status", "resolvedAt", "resolvedBy", "replies")}
    assert json.loads((annotated.project / FILE).read_text()) == unusual
    assert (annotated.project / "mockups/draft/spec.json").stat().st_mtime_ns == before
    assert annotated("resolve-annotation", mockup="draft", id="a") == answer


def test_an_unknown_note_or_an_endless_reply_is_not_accepted(annotated):
    with pytest.raises(ToolError, match="annotation-unknown"):
        annotated("resolve-annotation", mockup="draft", id="z")
    with pytest.raises(ToolError, match="input-invalid"):
        annotated("reply", mockup="draft", id="a", text="x" * 2001)


@pytest.mark.parametrize(
    "content",
    [
        b'{"version": 1, "annotations": [',
        b"\xff\xfe{\0}\0",
        json.dumps(notes(note("a"), version=2)).encode(),
        json.dumps(notes(note("a"), note("a"))).encode(),
        json.dumps(notes(note("a", replies="none"))).encode(),
        json.dumps(notes(note("a"))).replace('"text"', '"text": "first", "text"').encode(),
    ],
    ids=["cut short", "UTF-16", "a later version", "two notes with one id", "odd replies", "a repeated key"],
)
def test_an_unreadable_file_is_not_taken_for_empty_or_overwritten(annotated, content):
    annotated.project.write({FILE: content})
    for tool, arguments in (("annotations", {}), ("resolve-annotation", {"id": "a"})):
        with pytest.raises(ToolError, match=r"annotations-invalid.*annotations\.json:\d+:\d+"):
            annotated(tool, mockup="draft", **arguments)
    assert codes(annotated.write(spec())["warnings"]) == [("annotations-invalid", "")]
    assert (annotated.project / FILE).read_bytes() == content
    assert FILE in [item["file"] for item in annotated.project.diagnostics()]


def test_a_wait_ends_with_its_time_or_at_once_for_a_note_not_yet_seen(annotated):
    assert ids(annotated, status="open", waitSeconds=0.05) == ["a", "c"]
    assert ids(annotated, status="open", waitSeconds=600, knownIds=["a"]) == ["a", "c"]


@pytest.mark.parametrize(
    "change", [[note("a"), note("new")], [note("a", replies=[{"author": "designer", "text": "?"}])]]
)
def test_a_wait_does_not_return_early_block_a_write_or_miss_what_is_new(kit, change):
    kit.write({"mockups/waiting/spec.json": spec(), "mockups/waiting/annotations.json": notes(note("a"))})
    with McpPipe(kit) as pipe:
        arguments = {"mockup": "waiting", "waitSeconds": 600}
        params = {"name": "mockup_annotations", "arguments": arguments, "_meta": {"progressToken": 1}}
        pipe.send(id=2, method="tools/call", params=params)
        assert json.loads(pipe.process.stdout.readline())["method"] == "notifications/progress"
        assert kit.call("mockup.writeSpec", mockup="waiting", spec=spec("A"))["ok"]
        kit.write({"mockups/waiting/annotations.json": notes(*change)})
        found = pipe.reply()["result"]["structuredContent"]["annotations"]
    assert [{key: item[key] for key in given} for item, given in zip(found, change, strict=True)] == change
