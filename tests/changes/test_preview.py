"""`stories preview`, and the Storybook behind its links."""

import json
import os
import socket
from pathlib import Path

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from changes.browser import chromium
from storyd.analysis.url_args import encode_args
from support.packages import run_tool, sample_packages
from support.project import story_file, wait_for_exit
from support.storybook import dev_server

STORIES = {"src/tag.stories.js": story_file("Étiquette", "One", "TwoWords")}
ONE = "/?path=/story/%C3%A9tiquette--one"


def preview(project, *stories, **options):
    return project.json("stories", "preview", "--stories", json.dumps(stories), **options)


@pytest.fixture
def listener():
    """The address of a port on which something listens."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"http://127.0.0.1:{server.getsockname()[1]}"


def test_values_are_encoded_as_storybook_encodes_them(tmp_path):
    cases = [
        {"size": "lg", "loading": True, "off": False, "x": None, "n": -1.5, "big": 12, "words": "a b_c-d", "empty": ""},
        {"style": {"color": "#f00", "inner": {"a b": 1}}, "list": [1, "two", {"three": [3]}]},
        {"a": "rgba(1, 2, 3, 0.5)", "b": "hsl(120, 50%, 50%)", "c": "1.25", "d": "#AABBCCDD"},
        {"kept": 1, "text": "a, b", "html": "<b>", "é": 1, "deep": {"fine": 1, "not": "a;b"}, "line": "a\n"},
    ]
    script = "import { buildArgsParam } from 'storybook/internal/router';"
    script += f"console.log(JSON.stringify({json.dumps(cases)}.map((args) => buildArgsParam({{}}, args))));"
    theirs = run_tool("node", "--input-type=module", "-e", script, cwd=sample_packages().parent).splitlines()[-1]
    assert [encode_args(case)[0] for case in cases] == json.loads(theirs)


@given(st.dictionaries(st.text(), st.recursive(st.text() | st.integers() | st.none(), st.lists, max_leaves=4)))
def test_each_key_is_either_in_the_link_or_named_and_no_value_escapes(values):
    encoded, omitted = encode_args(values)
    carried = {pair.partition(":")[0].partition("[")[0].replace("+", " ") for pair in encoded.split(";") if pair}
    assert (carried | set(omitted), carried & set(omitted)) == (set(values), set())
    assert encoded.isascii()
    assert not set(encoded) & set("&#<>\"' \n")


def test_links_and_misses_with_a_configured_address(make_project, listener):
    project = make_project(STORIES | {"storyd.json": {"storybookUrl": f"{listener}/"}})
    project.write({".storybook/main.js": "export default { stories: ['../src/*.stories.js'] };"})
    by_path = {"absoluteStoryPath": str(project / "src/tag.stories.js"), "exportName": "One"}
    rows = preview(
        project,
        {"storyId": "étiquette--one", "props": {"size": "lg", "label": "Hi!"}, "globals": {"theme": "dark"}},
        by_path,
        by_path | {"exportName": "Nope"},
        {"storyId": "étiquette--on"},
        {},
    )["stories"]
    assert rows[0]["previewUrl"] == f"{listener}{ONE}&args=size:lg&globals=theme:dark"
    assert [item["key"] for item in rows[0]["omitted"]] == ["props.label"]
    assert rows[1] == {"title": "Étiquette", "name": "One", "previewUrl": listener + ONE}
    assert rows[2]["error"].endswith("It exports: One, TwoWords.")
    assert rows[3]["input"] == {"storyId": "étiquette--on"}
    assert rows[3]["error"].endswith('Did you mean "étiquette--one"?')
    assert "storyId" in rows[4]["error"]
    assert rows[0]["undeclaredProps"] == ["size"]
    assert project.text("stories", "preview", "étiquette--one") == f"{listener}{ONE}\n"
    text = project.text("stories", "preview", json.dumps({"storyId": "étiquette--one", "props": {"items": []}}))
    assert "The link leaves out `props.items`" in text


def test_only_a_live_record_of_this_config_counts(make_project, listener):
    project = make_project(STORIES)
    folder = Path(os.environ["XDG_STATE_HOME"], "storybook/instances")
    folder.mkdir(parents=True, exist_ok=True)
    record = {"pid": os.getpid(), "cwd": str(project.root), "configDir": str(project / ".storybook"), "url": listener}
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        silent = f"http://127.0.0.1:{closed.getsockname()[1]}"
        for other in ({"configDir": str(project / "other")}, {"pid": 2**22 + 1}, {"url": silent}, {"pid": "x"}):
            (folder / "record.json").write_text(json.dumps(record | other))
            assert preview(project, "étiquette--one", exit_code=1)["error"]["code"] == "storybook-missing"
    (folder / "broken.json").write_text("{")
    (folder / "record.json").write_text(json.dumps(record))
    assert preview(project, "étiquette--one")["stories"][0]["previewUrl"] == listener + ONE


def test_a_running_storybook_is_found(make_project):
    project = make_project(sample=True, packages="copy")
    with dev_server(project) as server:
        server.call_tool("docs-list", {})
        assert f":{server.port}/?path=" in project.text("stories", "preview", "layout-card--basic")
        assert "storybook" not in project.status()


def test_a_link_shows_its_args_in_a_storybook_that_ends_with_the_daemon(make_project):
    project = make_project(sample=True, packages="copy")
    project.write({"flags.ts": "export const backgrounds = true;"})
    project.replace(
        ".storybook/main.ts", "export default", "import { backgrounds } from '../flags.ts';\nexport default"
    )
    project.replace(".storybook/main.ts", "features: {", "features: { backgrounds,")
    refusal = project.json("--no-attach", "stories", "preview", "layout-card--basic", exit_code=1)
    assert refusal["error"]["code"] == "storybook-not-running"
    props = {"children": "Pay 20 now", "variant": "ghost", "size": "lg"}
    (row,) = preview(project, {"storyId": "actions-button--danger", "props": props})["stories"]
    with chromium() as browser:
        page = browser.new_page()
        page.goto(row["previewUrl"])
        button = page.frame_locator("#storybook-preview-iframe").locator("#storybook-root button")
        expect(button).to_contain_text("Pay 20 now", timeout=180_000)
        expect(button).to_have_class("btn btn-ghost btn-md")
    assert row["undeclaredProps"] == ["size"]

    first = project.status()["storybook"]
    project.replace("src/theme/global.css", "system-ui", "serif")
    preview(project, "layout-card--basic")
    assert project.status()["storybook"] == first
    project.replace("flags.ts", "true", "false")
    preview(project, "layout-card--basic")
    second = project.status()["storybook"]
    assert (second["url"], psutil.pid_exists(first["pid"])) == (first["url"], False)

    server = psutil.Process(second["pid"])
    family = [server, *server.children(recursive=True)]
    project.kill_daemon()
    for process in family:
        wait_for_exit(process)


def test_a_storybook_that_cannot_start_says_why(make_project):
    project = make_project(sample=True, packages=True)
    project.replace(".storybook/main.ts", "export default", "throw new Error('No licence key');\nexport default")
    error = preview(project, "layout-card--basic", exit_code=1)["error"]
    assert (error["code"], "No licence key" in error["message"]) == ("storybook-failed", True)
