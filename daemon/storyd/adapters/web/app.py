"""The application on the viewer's port: its pages, which hold no data, and the API behind the secret."""

import hmac
from pathlib import Path

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import FileResponse, RedirectResponse, Response
from starlette.routing import Mount, Route, Router
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from storyd.adapters.web import code_api, editing_api, mockup_api, review_api
from storyd.adapters.web.exchange import Exchange, route
from storyd.adapters.web.guard import error_response, loopback_only, same_origin_only
from storyd.adapters.web.mcp_route import with_mcp_route
from storyd.adapters.web.servers import WebServers
from storyd.services.stories.service import StoriesService
from storyd.workspace.environment import client_environment
from storyd_shared.errors import StorydError

_ASSETS = Path(__file__).with_name("viewer")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; frame-src http://127.0.0.1:* http://localhost:*; "
        "frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
    ),
    # A link holds the secret until the page has removed it.
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def make_app(servers: WebServers) -> ASGIApp:
    async def page(request: Request) -> Response:
        return FileResponse(_ASSETS / "index.html")

    async def home(request: Request) -> Response:
        return RedirectResponse(str(request.url.replace(path="/mockup")))

    async def start_storybook(exchange: Exchange) -> object:
        client_environment.set(servers.environment)
        url = await exchange.work(lambda caller: servers.host.service(StoriesService).frame_source(caller))
        return {"storybookUrl": url, "frameOrigin": servers.frame_origin()}

    api = [
        route(servers, "POST /storybook", start_storybook),
        *mockup_api.routes(servers),
        *editing_api.routes(servers),
        *review_api.routes(servers),
        *code_api.routes(servers),
    ]
    viewer = Starlette(
        routes=[
            Route("/", home),
            *(Route(path, page) for path in ("/mockup", "/mockup/{name}", "/review", "/audit")),
            Mount("/assets", StaticFiles(directory=_ASSETS)),
            Mount("/api", _behind_secret(Router(api), servers)),
        ]
    )
    return loopback_only(with_mcp_route(same_origin_only(_with_headers(viewer)), servers), servers)


def _behind_secret(app: ASGIApp, servers: WebServers) -> ASGIApp:
    """No cookie carries it: cookies go to every port of a host, and so would reach the project's code."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            request = Request(scope)
            given = request.query_params.get("token") or request.headers.get("authorization", "").removeprefix(
                "Bearer "
            )
            if not hmac.compare_digest(given.encode(errors="replace"), servers.secret.encode()):
                error = StorydError("unauthorized", "This needs the secret in the link that `storyd open` gives.")
                return await error_response(error, 401)(scope, receive, send)
        return await app(scope, receive, send)

    return guarded


def _with_headers(app: ASGIApp) -> ASGIApp:
    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await app(scope, receive, send_with_headers)

    return wrapped
