"""The JSON-RPC method behind `storyd serve`."""

import asyncio
from functools import partial
from typing import Any

from attrs import frozen

from storyd.adapters.faults import in_worker
from storyd.adapters.rpc import Connection
from storyd.adapters.web.mcp_access import read_access
from storyd.adapters.web.servers import Run, WebServers
from storyd.analysis.schema import InvalidData, param, structure
from storyd.workspace.caller import Caller
from storyd_shared.errors import StorydError


@frozen
class ServeParams:
    port: int | None = param("The port to move to.", default=None, minimum=0, maximum=65535)
    mcp: bool | None = param("Overrides the `mcp` setting while this connection lasts.", default=None)
    safe: bool = param("Keeps MCP clients to safe mode while this connection lasts.", default=False)
    token: str | None = param("The bearer token that MCP clients must send.", default=None)
    is_tracked: bool = param("False keeps no usage records of MCP calls.", default=True)


def bind_web(connection: Connection, servers: WebServers) -> None:
    async def withdraw_at_the_end(run: Run) -> None:
        try:
            await asyncio.Event().wait()
        finally:
            servers.runs.remove(run)

    def listen(port: int | None) -> dict[str, Any]:
        return {"url": servers.listen(port), "viewer": servers.link("/mockup"), **read_access(servers).described()}

    async def serve(params: object) -> dict[str, Any]:
        if not connection.trusted:
            raise StorydError("workspace-untrusted", "The workspace is not trusted, so it is not served.")
        try:
            given = structure(params or {}, ServeParams)
        except InvalidData as invalid:
            raise StorydError("params-invalid", f"Invalid params for storyd/serve. {invalid}") from None
        # Its token and safe mode must hold from the first request that the port takes.
        servers.runs.append(run := Run(given.mcp, given.safe, given.token, given.is_tracked))
        try:
            reply = await in_worker(partial(listen, given.port), Caller())
        except BaseException:
            servers.runs.remove(run)
            raise
        connection.keep_running(withdraw_at_the_end(run))
        return reply

    connection.on("storyd/serve", serve)
