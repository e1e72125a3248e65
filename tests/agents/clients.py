"""Ways to reach storyd over MCP."""

import asyncio
import contextlib
import http.client
import json
import subprocess
from urllib.parse import urlsplit

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.subscriptions import event_from_wire

from support.packages import npm_packages
from support.project import STORYD

HEADERS = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "plain", "version": "1"}}

every_door = pytest.mark.parametrize("door", ["stdio legacy", "stdio 2026", "http legacy", "http 2026"])


def node_clients():
    return npm_packages(
        "mcp-clients",
        {
            "@modelcontextprotocol/sdk": "1.32.3",
            "@modelcontextprotocol/client": "2.6.0",
            "conformance-stable": "npm:@modelcontextprotocol/conformance@0.1.16",
            "conformance-next": "npm:@modelcontextprotocol/conformance@0.2.0-alpha.12",
        },
    )


class Reply:
    def __init__(self, response):
        self.status, self.headers, self.text = response.status, response.headers, response.read().decode()

    @property
    def json(self):
        events = [line.removeprefix("data:") for line in self.text.split("\n") if line.startswith("data:")]
        return json.loads(events[-1] if events else self.text)


class Http:
    """Plain requests, for what a well-behaved client would not send."""

    def __init__(self, url):
        self.url = url
        self.port = urlsplit(url).port

    def connect(self):
        return contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120))

    def send(self, method, path="/__mcp", body=None, headers=None):
        with self.connect() as connection:
            connection.request(method, path, body, HEADERS | (headers or {}))
            return Reply(connection.getresponse())

    def rpc(self, method, params=None, *, path="/__mcp", headers=None):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}}
        return self.send("POST", path, json.dumps(message), headers)

    def call(self, name, arguments=None, **options):
        return self.rpc("tools/call", {"name": name, "arguments": arguments or {}}, **options).json["result"]

    def tool_names(self, **options):
        return [tool["name"] for tool in self.rpc("tools/list", **options).json["result"]["tools"]]

    def open_session(self):
        return {"Mcp-Session-Id": self.rpc("initialize", HELLO).headers["Mcp-Session-Id"]}


@contextlib.contextmanager
def serving(project, *flags, env=None):
    """`storyd serve` on a free port."""
    command = [STORYD, "serve", "--port", "0", "--json", *flags]
    with subprocess.Popen(command, cwd=project.root, stdout=subprocess.PIPE, text=True, env=env) as process:
        try:
            printed = ""
            while not printed.endswith("\n}\n"):
                line = process.stdout.readline()
                assert line, f"storyd serve ended: {printed}"
                printed += line
            yield Http(json.loads(printed)["url"])
        finally:
            process.terminate()


@contextlib.asynccontextmanager
async def connected(project, door, **options):
    """The official Python client. `agent.events` gets the change notifications of the revisions before 2026."""
    transport, revision = door.split()
    events, can_be_told = asyncio.Queue(), asyncio.Event()

    async def on_message(message):
        params = getattr(message, "params", None)
        if event := event_from_wire(getattr(message, "method", ""), params and params.model_dump()):
            events.put_nowait(event)

    async def on_response(response):
        if response.request.method == "GET":
            can_be_told.set()

    options |= {"mode": "legacy" if revision == "legacy" else "auto", "message_handler": on_message, "cache": None}
    async with contextlib.AsyncExitStack() as stack:
        if transport == "stdio":
            agent = project.mcp(**options)
        else:
            server = stack.enter_context(serving(project, "--mcp"))
            # The client takes a server that is slow to load for an old one.
            server.rpc("tools/list")
            url = f"{server.url}/__mcp"
            web = httpx2.AsyncClient(event_hooks={"response": [on_response]}, timeout=None, trust_env=False)
            agent = Client(streamable_http_client(url, http_client=await stack.enter_async_context(web)), **options)
        await stack.enter_async_context(agent)
        assert agent.protocol_version == ("2025-11-25" if revision == "legacy" else "2026-07-28")
        if door == "http legacy":
            await can_be_told.wait()
        agent.events = events
        yield agent


@contextlib.asynccontextmanager
async def following(agent, *uris):
    """Gives a function that waits for some events, and returns all that came until then."""
    async with contextlib.AsyncExitStack() as stack:
        if agent.protocol_version == "2026-07-28":
            lists = dict.fromkeys(("tools_list_changed", "prompts_list_changed", "resources_list_changed"), True)
            next_event = (await stack.enter_async_context(agent.listen(**lists, resource_subscriptions=uris))).__anext__
        else:
            next_event = agent.events.get
            for uri in uris:
                await agent.subscribe_resource(uri)

        async def until(*wanted):
            seen = set()
            async with asyncio.timeout(120):
                while not seen >= set(wanted):
                    seen.add(await next_event())
            return seen

        yield until


def save(project, name, content):
    """In one step, so that nobody who watches the file sees it half written."""
    project.write({f"../staged/{name}": content})
    (project / name).parent.mkdir(parents=True, exist_ok=True)
    (project / f"../staged/{name}").replace(project / name)


def records(project):
    """Less the fields that differ from run to run."""
    found = [json.loads(line) for line in project.text("stats", "--records").splitlines()]
    for record in found:
        assert record.pop("time").endswith("Z")
        assert "success" not in record or record.pop("duration") >= 0
    return found
