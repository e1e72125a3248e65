"""The application on the frame's port: the project's Storybook as it is, but for one script in its preview page."""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import websockets
from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.requests import HTTPConnection, Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp
from starlette.websockets import WebSocket, WebSocketDisconnect

from storyd.adapters.faults import in_worker
from storyd.adapters.web.exchange import Exchange, route
from storyd.adapters.web.guard import loopback_only, same_origin_only
from storyd.adapters.web.servers import WebServers
from storyd.services.mockup.drawing import STORY_ID
from storyd.services.mockup.policy import loading_policy
from storyd.services.mockup.vite_imports import PackageImport, importing_module
from storyd.services.stories.service import StoriesService
from storyd.workspace.caller import Caller

_SCRIPT = b'<script type="module" src="/__storyd/main.js"></script>'
_HEAD = re.compile(rb"<head[^>]*>|\A(?![\s\S]*<head)", re.I)
_OF_ONE_HOP = {"connection", "keep-alive", "transfer-encoding", "upgrade", "te", "trailer"}
_NOT_SENT = _OF_ONE_HOP | {"host", "origin", "referer"}
_NOT_RETURNED = _OF_ONE_HOP | {"x-frame-options"}
_ANCESTORS = "frame-ancestors http://127.0.0.1:* http://localhost:*"
_METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"]


class _Proxy:
    """It starts nothing, and reaches only the Storybook that a holder of the secret, or a tool, has asked for."""

    def __init__(self, servers: WebServers) -> None:
        self._host = servers.host
        limits = httpx2.Limits(max_connections=None)
        self.client = httpx2.AsyncClient(timeout=httpx2.Timeout(None, connect=10), limits=limits, trust_env=False)

    def _target(self, connection: HTTPConnection) -> str | None:
        source, path = self._host.service(StoriesService).last_frame_source, connection.scope["raw_path"].decode()
        query = connection.scope["query_string"].decode()
        return f"{source}{path}{'?' if query else ''}{query}" if source and path.startswith("/") else None

    async def request(self, request: Request) -> Response:
        target, is_preview = self._target(request), request.url.path == "/iframe.html"
        if target is None:
            return PlainTextResponse("Storybook has not been started. Use `storyd open`.", 503)
        headers = {name: value for name, value in request.headers.items() if name not in _NOT_SENT}
        if is_preview:
            headers = {"accept": "text/html"}
        headers["accept-encoding"] = "identity"
        if "origin" in request.headers:
            headers["origin"] = _origin_of(target)
        content = None if request.method in ("GET", "HEAD") else request.stream()
        try:
            answer = await self.client.send(
                httpx2.Request(request.method, target, headers=headers, content=content), stream=True
            )
            if is_preview:
                return await self._preview(request, answer)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            return PlainTextResponse(f"Storybook does not answer: {error}", 502)
        response = StreamingResponse(_body(answer), answer.status_code, background=BackgroundTask(answer.aclose))
        for name, value in answer.headers.multi_items():
            if name not in _NOT_RETURNED and not name.startswith("access-control-"):
                response.headers.append(name, value)
        return response

    async def _preview(self, request: Request, answer: httpx2.Response) -> Response:
        page = _HEAD.sub(lambda head: head[0] + _SCRIPT, await answer.aread(), count=1)
        policy = [_ANCESTORS]
        if request.query_params.get("id") == STORY_ID:
            caller = Caller()
            policy.append(await in_worker(lambda: self._host.workspace.read(loading_policy, caller), caller))
        headers = {"Content-Security-Policy": "; ".join(policy), "Cache-Control": "no-store"}
        return Response(page, answer.status_code, headers, media_type="text/html")

    async def socket(self, browser: WebSocket) -> None:
        target = self._target(browser)
        if target is None:
            await browser.close()
            return
        connecting = websockets.connect(
            "ws" + target.removeprefix("http"),
            origin=websockets.Origin(_origin_of(target)),
            subprotocols=browser.scope["subprotocols"] or None,
            max_size=None,
            ping_interval=None,
            compression=None,
            proxy=None,
        )
        with contextlib.suppress(OSError, websockets.WebSocketException, WebSocketDisconnect):
            async with connecting as storybook:
                await browser.accept(storybook.subprotocol)
                await _relay(browser, storybook)
        with contextlib.suppress(RuntimeError, WebSocketDisconnect):
            await browser.close()


def _origin_of(url: str) -> str:
    return "{0.scheme}://{0.netloc}".format(urlsplit(url))


async def _body(answer: httpx2.Response) -> AsyncIterator[bytes]:
    with contextlib.suppress(httpx2.HTTPError):
        async for chunk in answer.aiter_raw():
            yield chunk


async def _relay(browser: WebSocket, storybook: websockets.ClientConnection) -> None:
    async def upwards() -> None:
        while (message := await browser.receive())["type"] == "websocket.receive":
            await storybook.send(message["bytes"] if message.get("text") is None else message["text"])

    async def downwards() -> None:
        async for data in storybook:
            await (browser.send_text(data) if isinstance(data, str) else browser.send_bytes(data))

    tasks = [asyncio.create_task(upwards()), asyncio.create_task(downwards())]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _import_address(exchange: Exchange) -> object:
    wanted = await exchange.body(PackageImport)
    return {"url": await exchange.work(partial(importing_module, exchange.host.workspace, wanted))}


def make_app(servers: WebServers) -> ASGIApp:
    proxy = _Proxy(servers)

    @contextlib.asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        async with proxy.client:
            yield

    routes = [
        route(servers, "POST /__storyd/imports", _import_address, "mockup"),
        Mount("/__storyd", StaticFiles(directory=Path(__file__).with_name("in_frame"))),
        Route("/{path:path}", proxy.request, methods=_METHODS),
        WebSocketRoute("/{path:path}", proxy.socket),
    ]
    return loopback_only(same_origin_only(Starlette(routes=routes, lifespan=lifespan)), servers)
