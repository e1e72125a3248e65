"""Every request gets exactly one reply, and no client can harm another."""

import contextlib
import json
import os

import psutil
import pytest
from mcp.shared.exceptions import MCPError

from support.editor import editor_on
from support.project import story_file, wait_for_exit
from support.wire import McpPipe, Wire

# It tells the test that it runs, through a pipe, and then never ends.
HANGING_CONFIG = """
    import fs from 'node:fs';
    export default { stories: () => new Promise(() => { fs.writeFileSync('../started', String(process.pid)); setInterval(() => {}, 1e3); }) };
"""


@pytest.fixture(scope="module")
def project(make_shared_project):
    return make_shared_project(
        {f"src/S{n}.stories.js": story_file(f"T{n}", *(f"S{m}" for m in range(50))) for n in range(40)}
    )


@pytest.mark.parametrize(
    ("message", "id", "code"),
    [
        (b"{not json", None, -32700),
        (b"\xff\xfe", None, -32700),
        (b"[" * 100_000, None, -32700),
        (b"null", None, -32600),
        (b'[{"jsonrpc": "2.0", "id": 1, "method": "storyd/index"}]', None, -32600),
        ({"id": 1, "method": "storyd/index"}, 1, -32600),
        ({"jsonrpc": "2.0", "id": 1}, 1, -32600),
        ({"jsonrpc": "2.0", "id": {}, "method": "storyd/index"}, None, -32600),
        ({"jsonrpc": "2.0", "id": 1, "method": "nothing"}, 1, -32601),
        ({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": 3}}, 1, -32602),
        ({"jsonrpc": "2.0", "id": 1, "method": "initialize"}, 1, -32602),
        ({"jsonrpc": "2.0", "id": 1, "method": "initialized", "params": {}}, 1, -32600),
        ({"jsonrpc": "2.0", "id": 1, "method": "storyd/call"}, 1, -32602),
        ({"jsonrpc": "2.0", "id": 0, "method": "storyd/call", "params": [1]}, 0, -32602),
        (
            {"jsonrpc": "2.0", "id": 1, "method": "storyd/call", "params": {"tool": "x", "input": {"jsonrpc": 1}}},
            1,
            -32803,
        ),
    ],
    ids=lambda value: str(value)[:60],
)
def test_a_bad_request_gets_one_error_and_the_connection_lives(project, message, id, code):
    with Wire(project) as wire:
        wire.send(message if isinstance(message, bytes) else json.dumps(message).encode())
        reply = wire.receive()
        assert (reply["id"], reply["error"]["code"]) == (id, code)
        wire.send(id="next", method="storyd/status")
        assert wire.receive()["id"] == "next"


@pytest.mark.parametrize(
    ("garbage", "code"),
    [(b"GET / HTTP/1.1\r\n\r\n", "protocol"), (b"Content-Length: 99999999999\r\n\r\n", "limit-exceeded")],
)
def test_broken_framing_ends_only_that_connection(project, garbage, code):
    with Wire(project) as other, Wire(project) as wire:
        wire.socket.sendall(garbage)
        assert wire.receive()["error"]["data"]["code"] == code
        assert wire.receive() is None
        assert other.ask("storyd/status")["result"]["running"]


def test_one_clients_exit_ends_only_its_connection(project):
    with Wire(project) as other, Wire(project) as wire:
        pid = other.ask("storyd/status")["result"]["pid"]
        wire.ask("initialize", {"capabilities": {}})
        wire.send(id=2, method="shutdown")
        assert wire.reply() == {"jsonrpc": "2.0", "id": 2, "result": None}
        assert wire.ask("storyd/index")["error"]["code"] == -32600
        wire.send(method="exit")
        assert wire.receive() is None
        assert other.ask("storyd/status")["result"]["pid"] == pid


def test_a_client_that_stops_reading_is_dropped(project):
    with Wire(project) as deaf:
        with contextlib.suppress(ConnectionError):
            for number in range(400):
                deaf.send(id=number, method="storyd/index")
                assert project.call("docs.list")["ok"]
        replies = sum(1 for _ in iter(deaf.receive, None))
    assert replies < 400


def test_slow_work_blocks_nobody_and_can_be_cancelled(make_project):
    project = make_project({".storybook/main.js": HANGING_CONFIG})
    os.mkfifo(project / "../started")
    with Wire(project) as slow, Wire(project) as other:
        slow.send(id=1, method="storyd/index")
        node = psutil.Process(int((project / "../started").read_text()))
        assert other.ask("storyd/describe")["result"]["tools"]
        assert other.ask("storyd/status")["result"]["running"]
        slow.send(method="$/cancelRequest", params={"id": 1})
        assert slow.reply()["error"]["code"] == -32800
        wait_for_exit(node)

        slow.send(id=2, method="storyd/index")
        node = psutil.Process(int((project / "../started").read_text()))
    wait_for_exit(node)


async def test_an_untrusted_editor_runs_no_project_code(make_project):
    main = "import fs from 'node:fs';\nexport default { stories: () => (fs.writeFileSync('../ran', ''), ['../src']) };"
    project = make_project({".storybook/main.js": main, "src/A.stories.js": story_file("A", "S")})
    async with editor_on(project, options={"trusted": False}) as editor:
        (found,) = await editor.diagnostics(".storybook/main.js", until=bool)
        assert "not trusted" in found.message
        project.status()
        assert not (project / "../ran").exists()
        assert list(project.entries()) == ["a--s"]
        await editor.diagnostics(".storybook/main.js", until=lambda found: not found)


def test_subscribers_hear_which_services_changed(acme):
    with Wire(acme) as first, Wire(acme) as second:
        revision = first.ask("storyd/subscribe")["result"]["revision"]
        second.ask("storyd/subscribe")
        acme.write({"draft": story_file("New", "S")})
        os.replace(acme / "draft", acme / "src/New.stories.tsx")
        for wire in (first, second):
            change = wire.until(lambda message: message["method"] == "storyd/didChange")["params"]
            assert {"index", "docs"} <= set(change["services"])
            assert change["revision"] > revision


def test_mcp_garbage_is_answered_and_the_bridge_lives(project):
    with McpPipe(project) as agent:
        for line in (b"{broken", b"null", b'{"jsonrpc": "2.0", "id": 5}'):
            agent.send(line)
        agent.send(id="last", method="tools/list", params={})
        replies = []
        while (reply := agent.reply())["id"] != "last":
            replies.append(reply)
        assert replies and all("error" in reply for reply in replies)
        assert "docs-show" in [tool["name"] for tool in reply["result"]["tools"]]


async def test_mcp_failures_are_tool_results_but_for_an_unknown_name(project):
    async with project.mcp("--toolsets", "docs") as agent:
        assert {tool.name for tool in (await agent.list_tools()).tools} == {
            "docs-list",
            "docs-search",
            "docs-show",
            "docs-show-story",
            "docs-tokens",
        }
        for name, arguments, expected in [
            ("docs-show", {}, "id: Required."),
            ("docs-show", {"id": 3, "idd": ""}, "id: Expected string, got 3. idd: Unknown key."),
            ("docs-show", {"id": "nothing"}, "not found"),
        ]:
            result = await agent.call_tool(name, arguments)
            assert result.is_error
            assert expected in result.content[0].text
        with pytest.raises(MCPError, match='Did you mean "docs-show"') as raised:
            await agent.call_tool("docs-shwo", {})
        assert (raised.value.code, raised.value.data) == (-32602, {"code": "tool-unknown"})
