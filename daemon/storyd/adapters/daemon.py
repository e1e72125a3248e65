"""The daemon: accepts connections on the socket that its first client bound, until it has been idle a while."""

import asyncio
import contextlib
import importlib
import json
import logging
import os
import signal
import socket
from functools import partial
from typing import Any

from storyd.adapters.faults import in_worker
from storyd.adapters.lsp import bind_lsp
from storyd.adapters.rpc import BoundedWriter, Connection
from storyd.adapters.rpc_methods import bind_methods
from storyd.adapters.web.methods import bind_web
from storyd.adapters.web.surface import Surface
from storyd.analysis.settings import expand_toolsets
from storyd.toolsets.declare import Client
from storyd.toolsets.host import Host
from storyd.workspace.snapshot import Caller
from storyd_client.errors import StorydError
from storyd_client.framing import MCP_PREAMBLE, frame
from storyd_client.notices import STOPPING, notice
from storyd_client.runtime import Runtime

log = logging.getLogger(__name__)

_DEFAULT_IDLE_SECONDS = 1800
_SECONDS_BEFORE_SERVICES = 2


class Daemon:
    def __init__(self, host: Host, runtime: Runtime, listener: socket.socket) -> None:
        self._host = host
        self._runtime = runtime
        self._listener = listener
        self._idle_seconds = float(os.environ.get("STORYD_IDLE_SECONDS") or _DEFAULT_IDLE_SECONDS)
        self._idle_timer: asyncio.TimerHandle | None = None
        # Each connection's task, and the bytes that tell its client of a deliberate stop.
        self._clients: dict[asyncio.Task[Any], tuple[BoundedWriter, bytes]] = {}
        self._stopped = asyncio.Event()
        self._web = host.web = Surface(host, self._on_web_activity)

    async def run(self) -> None:
        self._loop = loop = asyncio.get_running_loop()
        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, self._stopped.set)
        server = await asyncio.start_server(self._accept, sock=self._listener, backlog=socket.SOMAXCONN)
        self._restart_idle_timer()
        log.info("Serving %s", self._host.workspace.root)
        starting = asyncio.create_task(self._start_services())
        await self._stopped.wait()
        starting.cancel()

        log.info("Stopping")
        self._runtime.withdraw()
        server.close()
        for task, (writer, farewell) in list(self._clients.items()):
            writer.write(farewell)
            task.cancel()
        await asyncio.gather(*self._clients, return_exceptions=True)

    async def _start_services(self) -> None:
        """Some services work unasked, as in recording edits to a mockup. The first answer comes before them."""
        await asyncio.sleep(_SECONDS_BEFORE_SERVICES)
        caller = Caller(trusted=False)
        with contextlib.suppress(StorydError):
            await in_worker(self._web.resume, caller)
            await in_worker(partial(self._host.workspace.read, self._host.services, caller), caller)

    async def _accept(self, reader: asyncio.StreamReader, stream: asyncio.StreamWriter) -> None:
        task, writer = asyncio.current_task(), BoundedWriter(stream)
        assert task is not None
        self._clients[task] = (writer, b"")
        self._restart_idle_timer()
        try:
            with contextlib.suppress(ConnectionError, ValueError, asyncio.CancelledError):
                first_line = await reader.readline()
                if first_line.startswith(MCP_PREAMBLE):
                    self._clients[task] = (writer, notice(STOPPING, {}) + b"\n")
                    await self._serve_mcp(json.loads(first_line.removeprefix(MCP_PREAMBLE)), reader, writer)
                else:
                    self._clients[task] = (writer, frame(notice(STOPPING, {})))
                    await self._connection(stream).serve(reader, first_line)
        finally:
            del self._clients[task]
            stream.close()
            self._restart_idle_timer()

    def _connection(self, stream: asyncio.StreamWriter) -> Connection:
        connection = Connection(stream)
        bind_methods(connection, self._host)
        bind_lsp(connection, self._host)
        bind_web(connection, self._web)
        connection.on("storyd/status", self._status)
        connection.on("storyd/stop", partial(self._stop, stream))
        return connection

    async def _serve_mcp(self, options: dict[str, Any], reader: asyncio.StreamReader, writer: BoundedWriter) -> None:
        adapter = await in_worker(partial(importlib.import_module, "storyd.adapters.mcp"), Caller())
        toolsets = None if options.get("toolsets") is None else expand_toolsets(options["toolsets"])
        await adapter.serve_mcp(
            self._host, Client("mcp", safe=bool(options.get("safe")), toolsets=toolsets), reader, writer
        )

    async def _status(self, params: object) -> dict[str, Any]:
        status = await in_worker(self._host.status, Caller())
        status |= {"url": self._web.url} if self._web.url else {}
        return status | {"clients": len(self._clients) - 1, "socket": self._runtime.socket, "log": self._runtime.log}

    def _stop(self, stream: asyncio.StreamWriter, params: object) -> dict[str, int]:
        # This copy is never closed, so the client sees the connection end only when the process does.
        os.dup(stream.get_extra_info("socket").fileno())
        self._stopped.set()
        return {"pid": os.getpid()}

    def _on_web_activity(self) -> None:
        with contextlib.suppress(RuntimeError):  # The loop closes before the web surface does.
            self._loop.call_soon_threadsafe(self._restart_idle_timer)

    def _restart_idle_timer(self) -> None:
        if self._idle_timer is not None:
            self._idle_timer.cancel()
        if not self._clients and not self._web.visits:
            self._idle_timer = asyncio.get_running_loop().call_later(self._idle_seconds, self._stopped.set)
