"""Writing, patching and restoring. Each test's name says what a wrong implementation would do."""

import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.mockups import NODE, ToolError, codes, node, note, notes, spec

SPEC = "mockups/draft/spec.json"
GOOD = spec(node("Button", "Save", id="save", tabIndex=1, loading=True))
BAD = spec(node("Buton"))
TOOLS_WITH_A_NAME = {
    "write-spec": {"spec": GOOD},
    "patch-spec": {"patch": []},
    "restore": {"version": 1},
    "reply": {"id": "a", "text": "b"},
    "resolve-annotation": {"id": "a"},
    **{tool: {} for tool in ("read-spec", "history", "export", "annotations")},
}


def retitle(title):
    return {"op": "replace", "path": "/pages/0/title", "value": title}


def test_a_write_is_not_left_on_one_line_or_escaped(door):
    content = spec("Größe 大")
    answer = door.write(content)
    assert "/mockup/draft?token=" in answer.pop("url")
    assert answer == {"ok": True, "errors": [], "warnings": [], "digest": door("read-spec", mockup="draft")["digest"]}
    assert (door.project / SPEC).read_text() == json.dumps(content, indent=2, ensure_ascii=False) + "\n"


def test_a_refused_write_does_not_touch_the_file_or_leave_a_folder(door):
    assert not door.write(BAD)["ok"]
    assert not (door.project / "mockups").exists()
    door.project.write({SPEC: json.dumps(GOOD)})
    before = (door.project / SPEC).stat()
    assert not door.write(BAD)["ok"]
    assert not door.patch({"op": "replace", "path": f"{NODE}/type", "value": "Buton"})["ok"]
    after = (door.project / SPEC).stat()
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_a_write_does_not_overwrite_in_place_or_reset_the_mode(door):
    door.write(GOOD)
    (door.project / SPEC).chmod(0o640)
    with (door.project / SPEC).open() as opened_before:
        door.patch(retitle("New"))
        assert json.load(opened_before) == GOOD
    assert (door.project / SPEC).stat().st_mode & 0o777 == 0o640


def test_a_patch_does_not_apply_to_a_remembered_copy(door):
    door.write(GOOD)
    door.project.replace(SPEC, '"Save"', '"Keep"')
    door.patch(retitle("New"))
    assert door("read-spec", mockup="draft", pointer=f"{NODE}/children/0")["value"] == "Keep"


def test_every_operation_works_and_not_just_replace(door):
    door.write(GOOD)
    answer = door.patch(
        {"op": "test", "path": f"{NODE}/options", "value": {"loading": True, "tabIndex": 1.0}},
        {"op": "remove", "path": f"{NODE}/id"},
        {"op": "copy", "from": NODE, "path": "/pages/0/tree/-"},
        {"op": "add", "path": "/pages/0/tree/1/options/data-a~1b", "value": 1},
        {"op": "move", "from": f"{NODE}/options", "path": "/pages/0/fixtures"},
    )
    assert answer["ok"]
    options = {"tabIndex": 1, "loading": True}
    expected = spec(node("Button", "Save"), node("Button", "Save", **options, **{"data-a/b": 1}), fixtures=options)
    assert door("read-spec", mockup="draft")["value"] == expected


@pytest.mark.parametrize(
    "operation",
    [
        pytest.param({"op": "test", "path": f"{NODE}/options/loading", "value": 1}, id="takes true for 1"),
        pytest.param({"op": "test", "path": f"{NODE}/options", "value": {"tabIndex": True, "loading": True}}, id="deep"),
        pytest.param({"op": "test", "path": f"{NODE}/id/0", "value": "s"}, id="indexes into a string"),
        pytest.param({"op": "replace", "path": f"{NODE}/slot", "value": "a"}, id="replaces by adding"),
        pytest.param({"op": "add", "path": "/pages/0/tree/2", "value": "a"}, id="adds past the end"),
        pytest.param({"op": "remove", "path": "/pages/-1"}, id="counts from the end"),
        pytest.param({"op": "remove", "path": "/pages/00"}, id="takes leading zeros"),
        pytest.param({"op": "move", "from": NODE, "path": f"{NODE}/children/0"}, id="moves into itself"),
        pytest.param({"op": "add", "path": "title", "value": "a"}, id="takes any pointer"),
        pytest.param({"op": "add", "path": "/title"}, id="takes no value for null"),
        pytest.param({"op": ["add"]}, id="trusts the op"),
    ],
)  # fmt: skip
def test_a_failing_operation_is_named_and_nothing_is_applied(door, operation):
    door.write(GOOD)
    with pytest.raises(ToolError, match=r"patch-failed\] Operation 1 "):
        door.patch(retitle("New"), operation)
    assert door("read-spec", mockup="draft")["value"] == GOOD


def test_copies_cannot_fill_the_memory(door):
    door.write(spec(fixtures={"a": ["x" * 100]}))
    doubling = {"op": "copy", "from": "/pages/0/fixtures/a", "path": "/pages/0/fixtures/a/-"}
    assert codes(door.patch(*[doubling] * 60)["errors"]) == [("limit-exceeded", "")]


def test_a_patch_does_not_drop_a_repeated_key_or_start_from_broken_json(door):
    door.project.write({SPEC: json.dumps(GOOD).replace('"title"', '"title": "A", "title"')})
    assert codes(door.patch()["errors"]) == [("key-duplicate", "/pages/0/title")]
    door.project.write({SPEC: "{"})
    with pytest.raises(ToolError, match="spec-unreadable"):
        door.patch(retitle("New"))
    assert door.write(GOOD)["ok"]


def test_a_stale_digest_is_not_ignored(door):
    first = door.write(GOOD)["digest"]
    second = door.patch(retitle("Two"), digest=first)["digest"]
    for answer in (door.write(GOOD, digest=first), door.patch(retitle("Three"), digest=first)):
        assert (codes(answer["errors"]), answer["digest"]) == ([("digest-stale", "")], second)
    assert not door.write(GOOD, mockup="other", digest=first)["ok"]


def test_no_tool_takes_a_name_for_a_path(door):
    names = ["../draft", "a/b", "/tmp", "Draft", "draft\n", "", "schema", "a" * 65, "-a"]
    for name, (tool, arguments) in zip(names, TOOLS_WITH_A_NAME.items(), strict=True):
        for tried in (name, ".."):
            with pytest.raises(ToolError, match="mockup-name-invalid"):
                door(tool, mockup=tried, **arguments)


def test_a_missing_mockup_is_not_taken_for_an_empty_one(door):
    for tool, arguments in list(TOOLS_WITH_A_NAME.items())[1:]:
        with pytest.raises(ToolError, match="mockup-unknown"):
            door(tool, mockup="never", **arguments)
    assert not (door.project / "mockups").exists()


@pytest.mark.parametrize("linked", ["draft", "draft/spec.json", "draft/annotations.json"])
def test_no_link_is_followed(door, tmp_path, linked):
    outside = {"spec.json": json.dumps(spec("secret")), "annotations.json": json.dumps(notes(note("a")))}
    for name, text in outside.items():
        (tmp_path / name).write_text(text)
    link = door.project / "mockups" / linked
    link.parent.mkdir(parents=True)
    link.symlink_to(tmp_path / linked.partition("/")[2])
    tools = TOOLS_WITH_A_NAME
    if linked.endswith("annotations.json"):
        door.write(GOOD)
        tools = {tool: tools[tool] for tool in ("reply", "resolve-annotation", "annotations")}
    for tool, arguments in tools.items():
        with pytest.raises(ToolError, match="mockup-link"):
            door(tool, mockup="draft", **arguments)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == outside
    assert "mockup-link" in [item["code"] for item in door.project.diagnostics()]


def test_concurrent_writers_lose_nothing_even_in_other_processes(door, tmp_path):
    project = door.project
    door.write(spec())
    project.write({"mockups/draft/annotations.json": notes(note("a"))})

    def work(number):
        patch = [{"op": "add", "path": "/pages/0/tree/-", "value": str(number)}]
        if number % 8 == 0:
            words = ["mockup", "patch-spec", "draft", "--patch", json.dumps(patch), "--no-attach"]
            assert project.run(*words, env=os.environ | {"XDG_STATE_HOME": str(tmp_path)}).returncode == 0
        else:
            assert project.call("mockup.patchSpec", mockup="draft", patch=patch)["ok"]
        project.call("mockup.reply", mockup="draft", id="a", text=str(number))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(32)))
    assert sorted(map(int, door("read-spec", mockup="draft", pointer="/pages/0/tree")["value"])) == list(range(32))
    replies = door("annotations", mockup="draft")["annotations"][0]["replies"]
    assert len({reply["id"] for reply in replies}) == len({reply["text"] for reply in replies}) == 32


def test_two_writers_with_one_digest_do_not_both_win(door):
    digest, start = door.write(GOOD)["digest"], threading.Barrier(6)

    def write(number):
        start.wait()
        return door.project.call("mockup.writeSpec", mockup="draft", spec=spec(str(number)), digest=digest)["ok"]

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(write, range(6))) == 1


def test_history_does_not_miss_a_hand_edit_that_a_write_replaces(door):
    name = f"history-{os.urandom(4).hex()}"
    door.write(GOOD, mockup=name)
    door.project.write({f"mockups/{name}/spec.json": spec("by hand")})
    door.write(spec("again"), mockup=name)
    assert door("restore", mockup=name, version=2)["ok"]
    versions = door("history", mockup=name)["versions"]
    assert [(item["version"], item["source"]) for item in versions] == [(4, "restore"), (3, "write"), (2, "edit"), (1, "write")]  # fmt: skip
    assert door("read-spec", mockup=name)["value"] == spec("by hand")
    assert door("read-spec", mockup=name, version=1)["value"] == GOOD

    (door.project / f"mockups/{name}/spec.json").unlink()
    assert door("restore", mockup=name, version=1)["ok"]


def test_history_does_not_grow_without_end_and_restore_does_not_skip_the_check(door):
    name = f"history-{os.urandom(4).hex()}"
    for number in range(52):
        door.project.call("mockup.writeSpec", mockup=name, spec=spec(str(number)))
    door.project.write({f"mockups/{name}/spec.json": BAD})
    assert [item["version"] for item in door("history", mockup=name)["versions"]] == list(range(53, 3, -1))
    with pytest.raises(ToolError, match=r"version-unknown.*4 to 53"):
        door("restore", mockup=name, version=3)
    assert codes(door("restore", mockup=name, version=53)["errors"]) == [("type-unknown", f"{NODE}/type")]


def test_read_spec_says_what_there_is_and_not_just_that_it_missed(door):
    door.write(GOOD)
    found = door("read-spec", mockup="draft", node="save", pointer="/type")
    assert (found["pointer"], found["value"]) == (f"{NODE}/type", "Button")
    with pytest.raises(ToolError, match=r"pointer-unknown.*id, title, tree"):
        door("read-spec", mockup="draft", pointer="/pages/0/nodes/0")


def test_a_path_from_a_node_does_not_slide_when_its_neighbours_move(door):
    door.write(spec(node("div", id="row"), node("Button", "Save", id="save")))
    answer = door.patch(
        {"op": "add", "path": "#row", "value": node("hr")},
        {"op": "add", "path": "#save/options/size", "value": "sm"},
        {"op": "move", "from": "#save", "path": "#row/children/-"},
    )
    assert answer["ok"]
    row = node("div", node("Button", "Save", id="save", size="sm"), id="row")
    assert door("read-spec", mockup="draft")["value"] == spec(node("hr"), row)
    assert door("read-spec", mockup="draft", pointer="#save/options/size")["value"] == "sm"
    with pytest.raises(ToolError, match=r'Operation 0 \(remove #sav\).*Did you mean "save"'):
        door.patch({"op": "remove", "path": "#sav"})


def test_a_move_into_a_later_node_does_not_land_in_its_neighbour(door):
    door.write(spec(node("b", id="moved"), node("div", id="row"), node("div", id="other")))
    assert door.patch({"op": "move", "from": "#moved", "path": "#row/children/-"})["ok"]
    assert door("read-spec", mockup="draft", node="row")["value"]["children"] == [node("b", id="moved")]
