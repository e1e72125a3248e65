"""Input far past each limit is refused by name. The kernel caps the memory and CPU time of each process meanwhile."""

import json
import os
import resource

import psutil
import pytest

from faults.trouble import props_of
from storyd_shared.framing import MAX_REQUEST_BYTES
from support.mockups import node, page, spec
from support.project import story_file
from support.wire import LspPipe, McpPipe

MIB = 1024 * 1024
MEMORY = 1500 * MIB
CPU_SECONDS = 60
HUGE = 8 * 1024 * MIB


def cap(pid, memory):
    process = psutil.Process(pid)
    seconds = int(sum(process.cpu_times()[:2])) + CPU_SECONDS
    process.rlimit(resource.RLIMIT_DATA, (memory, resource.RLIM_INFINITY))
    process.rlimit(resource.RLIMIT_CPU, (seconds, resource.RLIM_INFINITY))


@pytest.fixture(scope="module")
def committed(make_shared_project):
    project = make_shared_project(sample=True, packages=True)
    project.commit()
    return project


@pytest.fixture
def capped(committed):
    """A daemon that passed a cap would die, and its client would quietly start another."""
    pid = committed.status()["pid"]
    cap(pid, MEMORY)
    yield committed
    for path in committed.root.glob("[sm]*/**/*"):
        # Git would read it to the end.
        if path.stat().st_size == HUGE:
            path.unlink()
    committed.git("reset", "-q", "--hard")
    committed.git("clean", "-qfd")
    assert committed.status()["pid"] == pid


def make_huge(path):
    """It takes no room on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    os.truncate(path, HUGE)


def nested(levels):
    return json.dumps(spec(fixtures={"a": "@"})).replace('"@"', "[" * levels + "]" * levels)


SPECS = {
    "8 MiB": lambda: json.dumps(spec("x" * 12 * MIB)),
    "100 levels": lambda: nested(3_000_000),
    "50": lambda: json.dumps({"version": 1, "pages": [page(id=f"p{n}") for n in range(10_000)]}),
    "20,000": lambda: json.dumps(spec(*[node("br")] * 40_000)),
}


@pytest.mark.parametrize("limit", SPECS)
def test_a_spec_past_a_limit_is_refused_from_a_tool_on_disk_and_in_an_editor(capped, limit):
    text = SPECS[limit]()
    (error,) = capped.call("mockup.writeSpec", mockup="big", spec=text)["data"]["errors"]
    assert (error["code"], limit in error["message"]) == ("limit-exceeded", True)
    assert not (capped / "mockups/big").exists()

    capped.write({"mockups/big/spec.json": text.encode()})
    assert [(item["file"], item["code"]) for item in capped.diagnostics()] == [
        ("mockups/big/spec.json", "limit-exceeded")
    ]
    assert capped.call("mockup.list")["ok"]

    with LspPipe(capped) as editor:
        document = {
            "uri": (capped / "mockups/sign-in/spec.json").as_uri(),
            "languageId": "json",
            "version": 1,
            "text": text,
        }
        editor.send(method="textDocument/didOpen", params={"textDocument": document})
        place = {"textDocument": {"uri": document["uri"]}, "position": {"line": 0, "character": len(text) // 2}}
        for method in ("hover", "completion", "documentSymbol"):
            assert "result" in editor.ask(f"textDocument/{method}", place)
        published = editor.until(
            lambda message: message.get("params", {}).get("uri") == document["uri"] and message["params"]["diagnostics"]
        )
        assert [item["code"] for item in published["params"]["diagnostics"]] == ["limit-exceeded"]


@pytest.mark.parametrize("kind", [McpPipe, LspPipe])
@pytest.mark.parametrize("id_comes", ["first", "last"])
def test_a_bridge_refuses_a_request_larger_than_its_memory_and_goes_on(capped, kind, id_comes):
    with kind(capped) as pipe:
        cap(pipe.process.pid, 150 * MIB)
        rest = b'"method": "tools/call", "params": {"id": 3, "a": "%s", "b": {"id": 4}}' % (b"x" * 200 * MIB)
        pipe.send(b'{"jsonrpc": "2.0", %s, %s}' % ((b'"id": 7', rest) if id_comes == "first" else (rest, b'"id": 7')))
        reply = pipe.reply()
        assert (reply["id"], "16 MiB" in reply["error"]["message"]) == (7, True)
        assert "result" in pipe.ask("tools/list" if kind is McpPipe else "storyd/status", {})


@pytest.mark.parametrize("size", [MAX_REQUEST_BYTES + 1, HUGE])
def test_the_cli_refuses_a_file_past_the_request_limit(capped, size):
    (capped / "big.json").touch()
    os.truncate(capped / "big.json", size)
    result = capped.run("mockup", "write-spec", "big", "--spec", "@big.json")
    assert (result.returncode, "MiB" in result.stderr + result.stdout) == (1, True)


@pytest.mark.parametrize(
    "path",
    [
        "src/Huge.stories.tsx",
        "src/Huge.mdx",
        "src/components/Card/Card.stories.tsx",
        "src/lib/cx.ts",
        "src/huge.d.ts",
        "src/.gitignore",
        "mockups/huge/spec.json",
        "mockups/sign-in/annotations.json",
    ],
)
def test_a_huge_file_costs_only_itself(capped, path):
    make_huge(capped / path)
    assert "dismissible" in "".join(capped.entries())
    assert "children" in props_of(capped, "alert")
    assert capped.call("docs.show", id="button")["ok"]
    assert capped.call("docs.search", query="spinner")["data"]["results"]
    assert capped.call("mockup.list")["ok"]
    named = {item["file"] for item in capped.diagnostics() if "8 MiB" in item["message"]}
    assert (path in named) == path.endswith((".stories.tsx", ".mdx", ".json"))


def test_markdown_stays_under_40_kb_and_json_is_whole(capped):
    capped.write(
        {
            f"src/many/S{n}.stories.tsx": story_file(
                f"A long title for component {n}", *(f"Story{m}" for m in range(100))
            )
            for n in range(100)
        }
    )
    props = "".join(f"/** {'Words. ' * 40} */ prop{n}?: string;\n" for n in range(2000))
    capped.replace("src/components/Button/Button.tsx", "/** Shows a", f"{props}/** Shows a")
    for words in (
        ["docs", "list", "--with-story-ids"],
        ["docs", "show", "button"],
        ["stories", "changed"],
        ["mockup", "blocks", "Button"],
    ):
        markdown = capped.text(*words)
        assert len(markdown.encode()) <= 40_000
    assert len(props_of(capped, "button")) > 2000
    assert len(capped.json("stories", "changed")["stories"]) >= 10_000
