"""MCP on one connection to the daemon's socket, which `storyd mcp` pipes to and from stdio."""

import asyncio
from collections.abc import AsyncIterator
from functools import partial
from typing import Any, cast

import orjson
from attrs import evolve
from mcp.server.stdio import stdio_server

from storyd.adapters.mcp.server import Peer, Request, StorydServer
from storyd.adapters.rpc import BoundedWriter
from storyd.adapters.rpc_methods import announce_and_wait
from storyd.toolsets.declare import Client
from storyd.toolsets.host import Host
from storyd_shared.errors import StorydError
from storyd_shared.framing import CHUNK_BYTES, MAX_REQUEST_BYTES, Lines
from storyd_shared.notices import MCP_CLIENT, WILL_WRITE, notice

_ABOUT_THE_CLIENT = notice(MCP_CLIENT, {}).removesuffix(b"}}")


class _SocketAsStdio:
    """What the SDK's stdio transport needs of its two files. It keeps for itself what the bridge says first."""

    def __init__(self, peer: Peer, reader: asyncio.StreamReader, writer: BoundedWriter) -> None:
        self.peer = peer
        self._reader = reader
        self._writer = writer
        self._connection = asyncio.current_task()

    async def __aiter__(self) -> AsyncIterator[str]:
        lines, is_first = Lines(MAX_REQUEST_BYTES), True
        while chunk := await self._reader.read(CHUNK_BYTES):
            try:
                for line in lines.feed(chunk):
                    if is_first and line.startswith(_ABOUT_THE_CLIENT):
                        self._learn(orjson.loads(line)["params"])
                    else:
                        yield line.decode(errors="replace")
                    is_first = False
            except (StorydError, ValueError):
                return

    def _learn(self, about: dict[str, Any]) -> None:
        resumed = tuple(about.get("subscriptions", ())) if about.get("isResumed") else None
        self.peer = evolve(self.peer, is_tracked=bool(about.get("isTracked")), resumed=resumed)

    async def write(self, text: str) -> None:
        # When the daemon stops, the SDK would fail each open request. The bridge asks the next daemon instead.
        if self._connection is not None and not self._connection.cancelling():
            self._writer.write(text.encode())

    async def flush(self) -> None:
        pass


async def serve_mcp(host: Host, client: Client, reader: asyncio.StreamReader, writer: BoundedWriter) -> None:
    loop, socket = asyncio.get_running_loop(), _SocketAsStdio(Peer(client, is_tracked=False), reader, writer)

    def peer_of(ctx: Request) -> Peer:
        def before_effect() -> None:
            announce_and_wait(loop, partial(writer.write, notice(WILL_WRITE, {"id": ctx.request_id}) + b"\n"))

        return evolve(socket.peer, client=evolve(client, before_effect=before_effect))

    server = StorydServer(host, peer_of)
    async with stdio_server(cast(Any, socket), cast(Any, socket)) as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
