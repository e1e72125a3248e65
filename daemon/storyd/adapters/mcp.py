"""MCP over one connection, served by the official SDK. Importing that is slow, so this module loads on demand."""

import asyncio
import base64
import itertools
from collections.abc import AsyncIterator
from functools import partial
from typing import Any, cast

import mcp_types as types
import orjson
from attrs import evolve
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from storyd.adapters.faults import in_worker
from storyd.adapters.rpc import BoundedWriter
from storyd.adapters.rpc_methods import announce_and_wait
from storyd.toolsets.declare import Client, Format, Outcome, Tool, Toolset
from storyd.toolsets.host import Host
from storyd.workspace.snapshot import Caller
from storyd_client import __version__
from storyd_client.errors import StorydError
from storyd_client.framing import MAX_REQUEST_BYTES, Lines
from storyd_client.notices import WILL_WRITE, notice

_INSTRUCTIONS = (
    "storyd knows this project's design system, and its answers always reflect the files as they are now. "
    "Before you build UI, find the component with docs-search or docs-list, and read its props with docs-show. "
    "Use only props that docs-show lists; where it says that something is unresolved, read the source it names. "
    "To draft a screen without writing code, start with mockup_blocks."
)
_JSON_INPUT = {"json": {"type": "boolean", "description": "Answer with complete JSON instead of Markdown."}}
_NEEDLESS_JSON_INPUT = {"json": {"type": "boolean", "description": "Not needed: the answer is always JSON."}}


class _SocketAsStdio:
    """What the SDK's stdio transport needs of its two files."""

    def __init__(self, reader: asyncio.StreamReader, writer: BoundedWriter) -> None:
        self._reader = reader
        self._writer = writer

    async def __aiter__(self) -> AsyncIterator[str]:
        lines = Lines(MAX_REQUEST_BYTES)
        while chunk := await self._reader.read(1 << 18):
            try:
                for line in lines.feed(chunk):
                    yield line.decode(errors="replace")
            except StorydError:
                return

    async def write(self, text: str) -> None:
        self._writer.write(text.encode())

    async def flush(self) -> None:
        pass


def _declaration(toolset: Toolset, tool: Tool) -> types.Tool:
    schema = tool.schema
    json_input = _NEEDLESS_JSON_INPUT if toolset.is_structured else _JSON_INPUT
    return types.Tool(
        name=toolset.mcp_name(tool),
        title=tool.title,
        description=tool.description,
        input_schema=schema | {"properties": schema["properties"] | json_input},
        annotations=types.ToolAnnotations(
            read_only_hint=tool.effect == "read",
            destructive_hint=None if tool.effect == "read" else tool.effect == "project",
            open_world_hint=False,
        ),
    )


def _result(text: str, *, ok: bool, data: Any = None) -> types.CallToolResult:
    result = types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=not ok)
    if data is not None:
        result.structured_content = data
    return result


def _is_structured(host: Host, name: str, client: Client) -> bool:
    return any(toolset.is_structured and toolset.mcp_name(tool) == name for toolset, tool in host.tools(client))


async def serve_mcp(host: Host, client: Client, reader: asyncio.StreamReader, writer: BoundedWriter) -> None:
    loop = asyncio.get_running_loop()

    async def list_tools(ctx: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        caller = Caller()
        tools = await in_worker(partial(host.tools, evolve(client, caller=caller)), caller)
        return types.ListToolsResult(tools=[_declaration(*pair) for pair in tools])

    async def call_tool(ctx: ServerRequestContext[Any], params: types.CallToolRequestParams) -> types.CallToolResult:
        arguments = dict(params.arguments or {})
        wants_json = arguments.pop("json", False)
        announce = partial(writer.write, notice(WILL_WRITE, {"id": ctx.request_id}) + b"\n")
        steps = itertools.count(1)

        def report(message: str) -> None:
            # The SDK sends nothing unless the request carried a progress token.
            asyncio.run_coroutine_threadsafe(ctx.session.report_progress(next(steps), None, message), loop)

        asking = evolve(client, caller=Caller(report=report), before_effect=partial(announce_and_wait, loop, announce))
        is_structured = False

        def call() -> Outcome:
            nonlocal is_structured
            is_structured = _is_structured(host, params.name, asking)
            if not isinstance(wants_json, bool):
                raise StorydError("input-invalid", f"Invalid arguments for {params.name}. json: Expected boolean.")
            format: Format = "json" if wants_json or is_structured else "markdown"
            return host.call(params.name, arguments, evolve(asking, format=format))

        try:
            outcome = await in_worker(call, asking.caller)
        except StorydError as error:
            data = {"error": error.as_json()}
            if wants_json is True or is_structured:
                return _result(orjson.dumps(data).decode(), ok=False, data=data if is_structured else None)
            return _result(f"{error.message} [{error.code}]", ok=False)
        if wants_json or is_structured:
            result = _result(orjson.dumps(outcome.data).decode(), ok=outcome.ok or is_structured, data=outcome.data)
        else:
            result = _result(outcome.markdown, ok=outcome.ok)
        if outcome.image is not None:
            encoded = base64.b64encode(outcome.image).decode()
            result.content.append(types.ImageContent(type="image", data=encoded, mime_type="image/png"))
        return result

    server = Server(
        "storyd", version=__version__, instructions=_INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )
    stdio = cast(Any, _SocketAsStdio(reader, writer))
    async with stdio_server(stdio, stdio) as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
