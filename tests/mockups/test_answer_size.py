"""An answer for a model stays under 40 kB and says how to get the rest. JSON that was asked for is complete."""

import json
import re

import pytest
from markdown_it import MarkdownIt

from support.mockups import node, note, notes, page, spec
from support.wire import McpPipe

LIMIT = 40_000
ROWS = [node("p", f"Row {number} " + "text " * 20, id=f"row-{number}") for number in range(400)]
LARGE = spec(node("div", *ROWS, id="all", title="Rows"))
NOTES = [note(f"n{number}", "all", status="resolved" if number < 300 else "open") for number in range(400)]


@pytest.fixture(scope="module")
def project(make_shared_project):
    thread = note("long", replies=[{"author": "designer", "text": f"{number} " + "x" * 1900} for number in range(40)])
    wrong = spec(*(node("p", **{f"nonsense{number}": 1}) for number in range(600)))
    files = {
        "mockups/large/spec.json": LARGE,
        "mockups/large/annotations.json": notes(*NOTES),
        "mockups/talk/spec.json": spec(),
        "mockups/talk/annotations.json": notes(thread),
        "mockups/a-wrong/spec.json": wrong,
        "mockups/broken/spec.json": json.dumps(LARGE)[:-1],
    }
    return make_shared_project(files, sample=True, packages=True)


@pytest.fixture(scope="module")
def ask(project):
    with McpPipe(project) as pipe:

        def ask(tool, **arguments):
            result = pipe.ask("tools/call", {"name": f"mockup_{tool}", "arguments": arguments})["result"]
            assert arguments.get("json") or len(result["content"][0]["text"].encode()) < LIMIT
            return result["structuredContent"]

        yield ask


def test_notes_come_open_ones_first_and_each_once_without_their_subtree(ask):
    first = ask("annotations", mockup="large")
    assert sum(item["status"] == "open" for item in first["annotations"]) == 100
    brief = {"id": "all", "type": "div", "options": {"title": "Rows"}, "leftOut": ["children"]}
    assert first["annotations"][0]["node"] == brief
    ids, answer = [], first
    while True:
        ids += [item["id"] for item in answer["annotations"]]
        if "leftOut" not in answer:
            break
        answer = ask("annotations", mockup="large", offset=int(re.search(r"`offset` (\d+)", answer["leftOut"])[1]))
    assert sorted(ids) == sorted(item["id"] for item in NOTES)


def test_a_note_that_is_new_is_never_the_one_left_out(ask):
    known = [item["id"] for item in NOTES if item["id"] != "n299"]
    assert "n299" in [item["id"] for item in ask("annotations", mockup="large", knownIds=known)["annotations"]]


def test_json_that_was_asked_for_has_every_note_and_a_large_node_once(ask):
    found = ask("annotations", mockup="large", json=True)["annotations"]
    assert [item["id"] for item in found] == [item["id"] for item in NOTES]
    assert found[0]["node"] == LARGE["pages"][0]["tree"][0] and len(json.dumps(found)) < 250_000


def test_a_long_thread_keeps_its_last_replies(ask):
    answer = ask("reply", mockup="talk", id="long", text="Done")
    assert answer["replies"][-1]["text"] == "Done" and "earlier replies" in answer["leftOut"]
    assert len(ask("annotations", mockup="talk", json=True)["annotations"][0]["replies"]) == 41


def test_a_large_spec_is_given_in_parts_and_never_cut(ask, project):
    answer = ask("read_spec", mockup="large")
    assert "value" not in answer and "`pointer`" in answer["leftOut"]
    largest = max(answer["parts"], key=lambda part: part["size"])
    assert largest == {"pointer": "/pages/0/tree/0/children", "size": largest["size"], "label": "a list of 400"}
    assert ask("read_spec", mockup="large", pointer=f"{largest['pointer']}/399")["value"] == ROWS[399]
    assert ask("read_spec", mockup="large", json=True)["value"] == LARGE
    through_sdk = project.call("mockup.readSpec", mockup="large")
    assert through_sdk["data"]["value"] == LARGE and "Row 1" not in through_sdk["markdown"]


def test_one_mockups_problems_do_not_crowd_out_the_others(ask):
    mockups = {item["name"]: item for item in ask("list")["mockups"]}
    assert mockups.keys() >= {"a-wrong", "large", "talk"} and mockups["a-wrong"]["errorCount"] == 600


@pytest.mark.parametrize(
    ("tool", "arguments", "kept"),
    [
        pytest.param("export", {"mockup": "large"}, "ok", id="long code"),
        pytest.param("read_spec", {"mockup": "broken"}, "errors", id="long broken text"),
        pytest.param("patch_spec", {"mockup": "a-wrong", "patch": []}, "digest", id="many errors"),
    ],
)
def test_any_other_long_answer_says_what_it_left_out(ask, tool, arguments, kept):
    answer = ask(tool, **arguments)
    assert answer["leftOut"] and answer[kept] and not {"code", "text"} & answer.keys()


def test_notes_and_titles_stay_text(project):
    texts = ["```", "a\n```\n# b", "<!--", "a\r- b"]
    items = [note(str(number), text=text, author=text, replies=[{"text": text}]) for number, text in enumerate(texts)]
    content = {"version": 1, "title": "a\n# b", "pages": [page("\n```\n")]}
    project.write({"mockups/odd/spec.json": content, "mockups/odd/annotations.json": notes(*items)})
    tokens = MarkdownIt().parse(project.call("mockup.annotations", mockup="odd")["markdown"])
    assert [token.level for token in tokens if token.type == "list_item_open"] == [1, 3] * len(texts)
    assert [token.content for token in tokens if token.type == "fence"] == ["a\n```\n# b\n"] * 2 + ["a\n- b\n"] * 2
    assert "\n#" not in project.call("mockup.list")["markdown"]


def test_an_export_to_a_file_is_whole_and_imports_from_there(project):
    tree = [node("Button", "Go"), node("components-badge--success"), *ROWS]
    project.write({"mockups/out/spec.json": spec(*tree), "tools/tsconfig.json": {}, "src/pages/.keep": ""})
    expected = {
        "src/pages/Out.tsx": ("'@/components", "'@/components/Button"),
        "tools/Out.tsx": ("'../src/components/Badge/Badge'", "'../src/components/Button/"),
    }
    for path, imports in expected.items():
        project.text("mockup", "export", "out", "-o", path)
        code = (project / path).read_text()
        assert all(f"from {specifier}" in code for specifier in imports) and "Row 399" in code
