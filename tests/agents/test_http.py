"""The HTTP route: when it is on, who may use it, and its sessions."""

import contextlib
import http.client
import json
import os
import time

import psutil
import pytest

from agents.clients import HEADERS, HELLO, Reply, save, serving
from storyd_shared import __version__
from storyd_shared.framing import MAX_REQUEST_BYTES

VITEST = {"node_modules/@storybook/addon-vitest/package.json": {"name": "@storybook/addon-vitest"}}


@pytest.fixture(scope="module")
def server(shared_small):
    shared_small.write(VITEST | {"storyd.json": {"mcp": {"allowedOrigins": ["https://tools.example"]}}})
    with serving(shared_small) as started:
        yield started


def described(server):
    return server.send("GET", "/__connection.json").json


def statuses(server, *paths):
    return [server.rpc("ping", path=path).status for path in paths]


def test_it_is_off_until_a_setting_turns_it_on_and_loads_the_sdk_only_then(small):
    def has_sdk():
        return any("pydantic_core" in mapped.path for mapped in psutil.Process(small.status()["pid"]).memory_maps())

    about = {"name": "storyd", "version": __version__, "project": "project"}
    with serving(small) as server:
        assert (statuses(server, "/__mcp", "/mcp"), described(server)) == ([404, 404], about)
        assert "storyd serve --mcp" in server.rpc("ping").json["error"]["message"]
        save(small, "storyd.json", {"mcp": True})
        assert described(server) == about | {"mcp": {"path": "/__mcp"}}
        assert not has_sdk()
        assert statuses(server, "/__mcp", "/mcp", "/mcp/") == [200, 200, 200]
        assert has_sdk()

        save(small, "storyd.json", {"mcp": {"path": "/agents/v1"}})
        assert described(server)["mcp"] == {"path": "/agents/v1"}
        assert statuses(server, "/agents/v1", "/mcp") == [200, 200]
        assert server.rpc("ping").status >= 400
        save(small, "storyd.json", {"mcp": {"path": "agents"}})
        assert "mcp.path: Must match" in server.rpc("ping").json["error"]["message"]


@pytest.mark.parametrize(("setting", "flag", "status"), [(False, "--mcp", 200), (True, "--no-mcp", 404)])
def test_a_flag_overrides_the_setting(small, setting, flag, status):
    with serving(small.write({"storyd.json": {"mcp": setting}}), flag) as server:
        assert statuses(server, "/__mcp", "/mcp") == [status, status]
        assert ("mcp" in described(server)) is not setting


def test_each_client_has_its_own_session_until_it_deletes_it(server):
    one, other = server.open_session(), server.open_session()
    assert one != other
    assert server.rpc("ping", headers=one).status == 200
    assert server.send("DELETE", headers=one).status == 200
    assert [server.rpc("ping", headers=one).status, server.send("GET", headers=one).status] == [404, 404]
    assert server.rpc("ping", headers=other).status == 200
    assert server.rpc("ping", headers={"Mcp-Session-Id": "never-issued"}).status == 404


@pytest.mark.parametrize("revision", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])
def test_each_older_revision_is_spoken(server, revision):
    reply = server.rpc("initialize", HELLO | {"protocolVersion": revision})
    assert reply.json["result"]["protocolVersion"] == revision
    session = {"Mcp-Session-Id": reply.headers["Mcp-Session-Id"], "MCP-Protocol-Version": revision}
    assert "actions-button" in server.call("docs-list", headers=session)["content"][0]["text"]


def test_the_2026_revision_needs_no_session(server):
    about = {"protocolVersion": "2026-07-28", "clientCapabilities": {}}
    params = {"_meta": {f"io.modelcontextprotocol/{key}": value for key, value in about.items()}}
    reply = server.rpc("tools/list", params, headers={"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/list"})
    assert reply.json["result"]["tools"][0]["name"] == "docs-list"
    assert "Mcp-Session-Id" not in reply.headers


def test_a_stream_first_tells_what_changed_while_there_was_none(small):
    with serving(small, "--mcp") as server, server.connect() as stream:
        session = server.open_session()
        save(small, "storyd.json", {"toolsets": {"docs": False}})
        stream.request("GET", "/__mcp", headers=HEADERS | session)
        assert any(b"notifications/tools/list_changed" in line for line in stream.getresponse())


def test_an_idle_session_expires(small, monkeypatch):
    monkeypatch.setenv("STORYD_IDLE_SECONDS", "3")
    with serving(small, "--mcp") as server:
        session = server.open_session()
        # Expiry raises no event, and each look at the session renews it.
        for seconds in (4, 8, 16, 32):
            time.sleep(seconds)
            if (status := server.rpc("ping", headers=session).status) != 200:
                break
        assert status == 404


@pytest.mark.parametrize("ending", ["stop", "setting"])
def test_stopping_or_turning_the_route_off_ends_sessions_and_their_streams(small, ending):
    with serving(small.write({"storyd.json": {"mcp": True}})) as server, server.connect() as stream:
        session = server.open_session()
        stream.request("GET", "/__mcp", headers=HEADERS | session)
        events = stream.getresponse()
        assert events.status == 200
        small.stop() if ending == "stop" else save(small, "storyd.json", {"mcp": False})
        with contextlib.suppress(http.client.IncompleteRead, ConnectionError):
            events.read()
    with serving(small, "--mcp") as server:
        assert server.rpc("ping", headers=session).status == 404


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Origin": "http://127.0.0.1:{port}"}, 200),
        ({"Origin": "http://localhost:{port}", "Host": "localhost:{port}"}, 200),
        ({"Origin": "https://tools.example"}, 200),
        ({"Origin": "https://tools.example:8443"}, 403),
        ({"Origin": "https://tools.example.other.example"}, 403),
        ({"Origin": "http://tools.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "other.example:{port}"}, 403),
        ({"Host": "tools.example", "Origin": "https://tools.example"}, 403),
    ],
)
def test_origin_and_host_are_checked(server, headers, status):
    headers = {name: value.format(port=server.port) for name, value in headers.items()}
    assert [server.rpc("ping", path=path, headers=headers).status for path in ("/__mcp", "/mcp")] == [status] * 2
    assert server.send("GET", "/__connection.json", headers=headers).status == status


def test_only_an_allowed_origin_gets_cors_headers(server):
    origin = {"Origin": "https://tools.example"}
    asked = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "mcp-session-id"}
    assert server.send("OPTIONS", headers=origin | asked).headers["Access-Control-Allow-Origin"] == origin["Origin"]
    assert server.rpc("initialize", HELLO, headers=origin).headers["Access-Control-Expose-Headers"] == "Mcp-Session-Id"
    refused = server.send("OPTIONS", headers={"Origin": "https://other.example"} | asked)
    assert (refused.status, refused.headers["Access-Control-Allow-Origin"]) == (403, None)


@pytest.mark.parametrize("holder", ["daemon", "serve"])
def test_a_token_is_required_once_it_is_set(small, holder):
    with_token = os.environ | {"STORYD_MCP_TOKEN": "s3cret"}
    small.run("index", env=with_token if holder == "daemon" else None)
    with serving(small, "--mcp", env=with_token if holder == "serve" else None) as server:
        for wrong in ("", "Bearer", "Bearer s3cre", "Basic s3cret", "Bearer sécret"):
            reply = server.rpc("ping", path="/mcp", headers={"Authorization": wrong})
            assert (reply.status, reply.headers["WWW-Authenticate"]) == (401, "Bearer")
        assert server.rpc("ping", headers={"Authorization": "Bearer s3cret"}).status == 200
        assert described(server)["mcp"] == {"path": "/__mcp"}
        assert "s3cret" not in json.dumps([described(server), small.status()])


@pytest.mark.parametrize("body", ["null", "[]", '[{"jsonrpc": "2.0", "id": 1, "method": "ping"}]', "{", "", "[" * 9999])
def test_a_body_that_is_not_one_message_gets_an_error(server, body):
    for headers in ({}, server.open_session(), {"MCP-Protocol-Version": "2026-07-28"}):
        reply = server.send("POST", body=body, headers=headers)
        assert (reply.status, reply.json["error"]["code"] in (-32700, -32600)) == (400, True)
    assert server.rpc("ping").status == 200


def test_a_body_may_be_as_large_as_the_limit_and_no_larger(server):
    ping = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"})
    assert server.send("POST", body=ping.ljust(MAX_REQUEST_BYTES)).json["result"] == {}
    with server.connect() as connection:
        connection.request("POST", "/__mcp", headers=HEADERS | {"Content-Length": str(MAX_REQUEST_BYTES + 1)})
        reply = Reply(connection.getresponse())
    assert (reply.status, reply.json["error"]["code"]) == (413, "limit-exceeded")
    assert server.send("POST", body=iter([b" " * (MAX_REQUEST_BYTES + 1)])).status == 413
    assert server.send("POST", body=ping, headers={"Content-Type": "text/plain"}).status == 415
    assert server.rpc("ping").status == 200


def toolsets(server, header):
    return {name.replace("_", "-").split("-")[0] for name in server.tool_names(headers=header)}


def test_a_header_narrows_the_tools_of_one_request(server):
    session = server.open_session()
    everything = toolsets(server, session)
    assert toolsets(server, session | {"X-MCP-Toolsets": "dev, docs"}) == everything - {"test", "mockup", "code"}
    assert toolsets(server, session | {"X-MCP-Toolsets": "test,nope"}) == {"test"}
    assert toolsets(server, session | {"X-MCP-Toolsets": ""}) == everything
    refused = server.call("list-all-documentation", headers=session | {"X-MCP-Toolsets": "dev"})
    assert refused["isError"] and "[tool-refused]" in refused["content"][0]["text"]


def test_no_header_enables_what_the_settings_or_safe_mode_turn_off(small):
    small.write(VITEST | {"storyd.json": {"toolsets": {"docs": False}}})
    header = {"X-MCP-Toolsets": "docs,test,mockup"}
    with serving(small, "--mcp", "--safe") as server:
        assert toolsets(server, header) == {"mockup"}
        assert "turned off" in server.call("docs-list", headers=header)["content"][0]["text"]
        assert "Safe mode" in server.call("run-story-tests", headers=header)["content"][0]["text"]
