"""The daemon: accepts connections on the socket that its first client bound, until it has been idle a while."""

import asyncio
import contextlib
import faulthandler
import importlib
import json
import logging
import os
import signal
import socket
import sys
from functools import partial
from typing import Any

from storyd.adapters.faults import in_worker
from storyd.adapters.listener import ClientListener
from storyd.adapters.lsp import bind_lsp
from storyd.adapters.rpc import BoundedWriter, Connection
from storyd.adapters.rpc_methods import bind_methods
from storyd.adapters.web.methods import bind_web
from storyd.adapters.web.servers import WebServers
from storyd.analysis.settings import expand_toolsets
from storyd.toolsets.declare import Client
from storyd.toolsets.host import Host
from storyd.workspace.caller import Caller
from storyd.workspace.environment import client_environment
from storyd_shared.errors import StorydError
from storyd_shared.framing import ENVIRONMENT_PREAMBLE, MCP_PREAMBLE, PING, frame
from storyd_shared.notices import STOPPING, notice
from storyd_shared.runtime import RuntimeFiles, idle_seconds

log = logging.getLogger(__name__)

_CHECKS_PER_IDLE_TIME = 60
_SECONDS_BEFORE_SERVICES = 2
_MOST_SECONDS_TO_STOP = 30


def _environment(line: bytes) -> dict[str, str]:
    given = json.loads(line.removeprefix(ENVIRONMENT_PREAMBLE))
    if not isinstance(given, dict):
        raise ValueError("An environment must be a JSON object.")
    return {name: value for name, value in given.items() if isinstance(value, str)}


class Daemon:
    def __init__(
        self, host: Host, runtime: RuntimeFiles, listener: socket.socket, secrets: dict[str, Any] | None
    ) -> None:
        self._host = host
        self._runtime = runtime
        self._door = ClientListener(listener, secrets, self._accept, self._make_way)
        self._idle_seconds = idle_seconds()
        self._idle_timer: asyncio.TimerHandle | None = None
        # Each connection's task, and the bytes that tell its client of a deliberate stop.
        self._clients: dict[asyncio.Task[Any], tuple[BoundedWriter, bytes]] = {}
        self._stopped = asyncio.Event()
        self._is_replaced = False
        self._web = host.web = WebServers(host, self._on_web_activity)

    async def run(self) -> None:
        self._loop = loop = asyncio.get_running_loop()
        if sys.platform != "win32":
            for number in (signal.SIGTERM, signal.SIGINT):
                loop.add_signal_handler(number, self._stopped.set)
        server = await self._door.open()
        self._restart_idle_timer()
        log.info("Serving %s", self._host.workspace.root)
        chores = [asyncio.create_task(chore) for chore in (self._start_services(), self._stop_when_stranded())]
        await self._stopped.wait()
        for chore in chores:
            chore.cancel()

        log.info("Stopping")
        # Nobody can reach this process from now on, so it must end even if something that it stops hangs.
        faulthandler.dump_traceback_later(_MOST_SECONDS_TO_STOP, exit=True)
        server.close()
        for task, (writer, farewell) in list(self._clients.items()):
            if not self._is_replaced:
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

    async def _stop_when_stranded(self) -> None:
        """Nothing can find a daemon whose project or record is gone, not even `storyd stop`."""
        was_stranded = False
        while self._door.is_current():
            await asyncio.sleep(max(self._idle_seconds / _CHECKS_PER_IDLE_TIME, 1))
            is_stranded = not self._clients and not self._can_be_found()
            if is_stranded and was_stranded:
                log.info("The project folder or the daemon's record is gone")
                self._stopped.set()
            was_stranded = is_stranded

    def _can_be_found(self) -> bool:
        pid = self._runtime.recorded_pid()
        # On a full disk there is a socket, and no record.
        is_listed = os.path.exists(self._runtime.socket) if pid is None else pid == os.getpid()
        return is_listed and os.path.isdir(self._host.workspace.root)

    def _make_way(self) -> None:
        """Clients get no farewell, so they start a daemon with the new code and ask again."""
        log.info("storyd has been upgraded or removed")
        self._is_replaced = True
        self._stopped.set()

    async def _accept(self, reader: asyncio.StreamReader, stream: asyncio.StreamWriter) -> None:
        task, writer = asyncio.current_task(), BoundedWriter(stream)
        assert task is not None
        self._clients[task] = (writer, b"")
        self._restart_idle_timer()
        try:
            with contextlib.suppress(ConnectionError, ValueError, asyncio.CancelledError):
                first_line = await reader.readline()
                if first_line.startswith(ENVIRONMENT_PREAMBLE):
                    client_environment.set(_environment(first_line))
                    first_line = await reader.readline()
                if first_line == PING:
                    return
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
        return status | {"clients": len(self._clients) - 1, **self._door.address(), "log": self._runtime.log}

    def _stop(self, stream: asyncio.StreamWriter, params: object) -> dict[str, int]:
        # This copy is never closed, so the client sees the connection end only when the process does.
        stream.get_extra_info("socket").dup().detach()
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
