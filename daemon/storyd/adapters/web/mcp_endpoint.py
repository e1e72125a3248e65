"""Streamable HTTP. The route has already decided who may ask, and for what."""

import contextlib
from collections.abc import AsyncIterator

import orjson
from mcp.server.streamable_http import MCP_SESSION_ID_HEADER
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import ClientDisconnect, Request
from starlette.types import Message, Receive, Scope, Send

from storyd.adapters.mcp.server import Peer, StorydServer
from storyd.adapters.web.guard import error_response
from storyd.toolsets.declare import Client
from storyd.toolsets.host import Host
from storyd_shared.errors import StorydError
from storyd_shared.framing import MAX_REQUEST_BYTES, too_large
from storyd_shared.runtime import idle_seconds

_PEER = "storyd.peer"
_MOST_SESSIONS = 1000


class Endpoint:
    def __init__(self, host: Host) -> None:
        self._server = server = StorydServer(host, lambda ctx: ctx.request.scope[_PEER])  # type: ignore[union-attr]
        self._with_sessions = StreamableHTTPSessionManager(
            server,
            session_idle_timeout=idle_seconds(),
            max_request_body_size=MAX_REQUEST_BYTES,
            max_sessions=_MOST_SESSIONS,
        )
        # Storybook answers a call that had no handshake, and scripts rely on that.
        self._without = StreamableHTTPSessionManager(server, stateless=True, max_request_body_size=MAX_REQUEST_BYTES)

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Leaving it ends every session."""
        async with self._with_sessions.run(), self._without.run():
            yield

    async def handle(self, scope: Scope, receive: Receive, send: Send, client: Client, *, is_tracked: bool) -> None:
        scope = {**scope, _PEER: Peer(client, is_tracked)}
        request = Request(scope, receive)
        if request.method == "GET":
            return await self._stream_changes(request, send)
        if request.method != "POST":
            return await self._with_sessions.handle_request(scope, receive, send)
        try:
            body = await _body(request)
        except ClientDisconnect:
            return None
        except StorydError as error:
            return await error_response(error, 413)(scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        has_session = MCP_SESSION_ID_HEADER in request.headers or _is_initialize(body)
        return await (self._with_sessions if has_session else self._without).handle_request(scope, receive_again, send)

    async def _stream_changes(self, request: Request, send: Send) -> None:
        """A session with no stream costs nothing, and is told what it missed when it opens one."""
        watch = self._server.watches.get(request.headers.get(MCP_SESSION_ID_HEADER, ""))
        with contextlib.ExitStack() as stack:

            async def send_and_watch(message: Message) -> None:
                await send(message)
                if watch is not None and message.get("status") == 200:
                    stack.callback(watch.start().cancel)

            await self._with_sessions.handle_request(request.scope, request.receive, send_and_watch)


async def _body(request: Request) -> bytes:
    if int(request.headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
        raise too_large()
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_REQUEST_BYTES:
            raise too_large()
    return bytes(body)


def _is_initialize(body: bytes) -> bool:
    try:
        message = orjson.loads(body)
    except orjson.JSONDecodeError:
        return False
    return isinstance(message, dict) and message.get("method") == "initialize"
