"""The routes for agents, which have rules of their own for Origin and secrets."""

import asyncio
import contextlib
import importlib
import os
from functools import partial
from typing import TYPE_CHECKING

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from storyd.adapters.changes import Follower
from storyd.adapters.faults import in_worker
from storyd.adapters.web.guard import error_response, forbidden, has_foreign_origin
from storyd.adapters.web.mcp_access import STORYBOOK_PATH, Access, read_access
from storyd.adapters.web.servers import WebServers
from storyd.analysis.settings import expand_toolsets
from storyd.toolsets.declare import Client
from storyd.workspace.caller import Caller
from storyd_shared import __version__
from storyd_shared.errors import StorydError

if TYPE_CHECKING:
    from storyd.adapters.web.mcp_endpoint import Endpoint

_DESCRIPTION_PATH = "/__connection.json"
_OFF = 'MCP over HTTP is off. Run `storyd serve --mcp`, or set `"mcp": true` in storyd.json.'
_FOR_PEOPLE = "This is storyd's MCP endpoint. Give this address to an MCP client, as a Streamable HTTP server.\n"


def with_mcp_route(viewer: ASGIApp, servers: WebServers) -> ASGIApp:
    """Sees each request that passed the checks of peer and Host, and the lifespan. The rest goes to `viewer`."""
    route = _Route(servers)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await viewer(scope, receive, send)
        access = await in_worker(partial(read_access, servers), Caller())
        if scope["path"].rstrip("/") not in (access.path.rstrip("/"), STORYBOOK_PATH, _DESCRIPTION_PATH):
            return await viewer(scope, receive, send)
        headers, answer = Headers(scope=scope), partial(route.answer, access)
        if not has_foreign_origin(headers):
            return await answer(scope, receive, send)
        if not all(origin in access.allowed_origins for origin in headers.getlist("origin")):
            return await forbidden("This origin is not in `mcp.allowedOrigins`.")(scope, receive, send)
        across_origins = CORSMiddleware(
            answer, [headers["origin"]], ["GET", "POST", "DELETE"], ["*"], expose_headers=["Mcp-Session-Id"]
        )
        return await across_origins(scope, receive, send)

    return app


def _client(access: Access, headers: Headers) -> Client:
    names = [name.strip() for name in ",".join(headers.getlist("x-mcp-toolsets")).split(",") if name.strip()]
    return Client("mcp", safe=access.safe, toolsets=expand_toolsets(names) if names else None)


class _Route:
    def __init__(self, servers: WebServers) -> None:
        self._servers = servers
        self._endpoint: asyncio.Future[Endpoint] | None = None
        self._keeper: asyncio.Task[None] | None = None

    async def answer(self, access: Access, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        if response := self._response_without_mcp(access, scope, headers):
            return await response(scope, receive, send)
        if self._endpoint is None:
            self._endpoint = asyncio.get_running_loop().create_future()
            self._keeper = asyncio.create_task(self._keep_endpoint(self._endpoint))
        endpoint = await asyncio.shield(self._endpoint)
        is_tracked = access.is_tracked and headers.get("dnt") != "1"
        # The server ends open streams by cancelling them, and would log each as a fault.
        with contextlib.suppress(asyncio.CancelledError):
            await endpoint.handle(scope, receive, send, _client(access, headers), is_tracked=is_tracked)
        return None

    def _response_without_mcp(self, access: Access, scope: Scope, headers: Headers) -> Response | None:
        if scope["path"].rstrip("/") == _DESCRIPTION_PATH:
            project = os.path.basename(self._servers.host.workspace.root)
            about = {"name": "storyd", "version": __version__, "project": project}
            return JSONResponse(about | access.described(), headers={"Cache-Control": "no-store"})
        if not access.is_on:
            return error_response(access.problem or StorydError("mcp-off", _OFF), 503 if access.problem else 404)
        if not access.admits(headers.get("authorization", "")):
            message = "Send `Authorization: Bearer` and the value of STORYD_MCP_TOKEN."
            response = error_response(StorydError("unauthorized", message), 401)
            response.headers["WWW-Authenticate"] = "Bearer"
            return response
        if scope["method"] == "GET" and "text/html" in headers.get("accept", ""):
            return PlainTextResponse(_FOR_PEOPLE)
        if scope["method"] == "POST" and not headers.get("content-type", "").lower().startswith("application/json"):
            return error_response(StorydError("protocol", "The Content-Type must be application/json."), 415)
        return None

    async def _keep_endpoint(self, ready: "asyncio.Future[Endpoint]") -> None:
        """Until the route is turned off, or the end of the event loop cancels this. Either ends every session."""
        try:
            module = await in_worker(partial(importlib.import_module, "storyd.adapters.web.mcp_endpoint"), Caller())
            endpoint = module.Endpoint(self._servers.host)
            follower = Follower(self._servers.host.workspace, lambda _: read_access(self._servers), trusted=False)
            async with endpoint.running():
                ready.set_result(endpoint)
                async for access in follower.answers():
                    # Settings are broken for a moment in the course of an edit, and sessions outlive that.
                    if isinstance(access, Access) and not access.is_on and access.problem is None:
                        self._endpoint = None
                        break
        except StorydError as error:
            self._endpoint = None
            ready.set_exception(error)
