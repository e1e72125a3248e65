"""One request to the viewer's API: JSON in, and JSON, an error or a stream of events out."""

import asyncio
import contextlib
import json
from collections.abc import AsyncGenerator, Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

import orjson
from sse_starlette import EventSourceResponse
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from storyd.adapters.changes import Follower
from storyd.adapters.faults import in_worker
from storyd.adapters.web.guard import error_response
from storyd.adapters.web.servers import WebServers
from storyd.analysis.schema import InvalidData, structure
from storyd.services.stories.build import config_stamp
from storyd.toolsets.declare import Client
from storyd.workspace.caller import Caller
from storyd.workspace.snapshot import Snapshot
from storyd_shared.errors import StorydError
from storyd_shared.framing import MAX_REQUEST_BYTES, too_large

T = TypeVar("T")
Question = Callable[[Snapshot], dict[str, Any]]

_STATUSES = {
    **dict.fromkeys(("mockup-unknown", "mockup-name-invalid", "annotation-unknown", "version-unknown"), 404),
    **dict.fromkeys(("page-unknown", "story-unknown", "tool-unknown"), 404),
    "input-invalid": 400,
    "limit-exceeded": 413,
    "internal": 500,
}
# The request is sound, but the project is in no state to grant it.
_OTHER_STATUS = 409


class Exchange:
    def __init__(self, request: Request, servers: WebServers) -> None:
        self.request = request
        self.host = servers.host

    async def work(self, work: Callable[[Caller], T]) -> T:
        caller = Caller()
        return await in_worker(partial(work, caller), caller)

    async def read(self, question: Callable[[Snapshot], T]) -> T:
        return await self.work(partial(self.host.workspace.read, question))

    async def tool(self, name: str, **arguments: object) -> Any:
        outcome = await self.work(lambda caller: self.host.call(name, arguments, Client("sdk", "json", caller)))
        return outcome.data

    async def require(self, toolset: str) -> None:
        registry = await self.work(lambda caller: self.host.registry(caller, toolset))
        if toolset not in registry.toolsets:
            raise StorydError("tool-unknown", f'"{toolset}" is not available. {registry.absent[toolset]}')

    async def body(self, declaration: type[T]) -> T:
        content = bytearray()
        async for chunk in self.request.stream():
            content += chunk
            if len(content) > MAX_REQUEST_BYTES:
                raise too_large()
        try:
            return structure(orjson.loads(content or b"{}"), declaration)
        except (orjson.JSONDecodeError, InvalidData) as invalid:
            raise StorydError("input-invalid", f"Invalid request body. {invalid}") from None

    def events(self, question: Question, on_end: Callable[[], object], slow: Question | None = None) -> Response:
        """A question gives each event's data by its name. One is sent at first, and again whenever it differs.

        The events of `question` never wait for those of `slow`.
        """

        def with_config(snapshot: Snapshot) -> dict[str, Any]:
            return question(snapshot) | {"storybook": {"config": str(hash(config_stamp(snapshot)))}}

        async def stream() -> AsyncGenerator[dict[str, str]]:
            changed: asyncio.Queue[dict[str, str]] = asyncio.Queue(1)
            followers = [asyncio.create_task(self._follow(asked, changed)) for asked in (with_config, slow) if asked]
            waiting = asyncio.create_task(changed.get())
            try:
                # A follower that fails ends the stream, so that the page connects again.
                while waiting in (await asyncio.wait([waiting, *followers], return_when=asyncio.FIRST_COMPLETED))[0]:
                    yield waiting.result()
                    waiting = asyncio.create_task(changed.get())
            finally:
                on_end()
                for task in (waiting, *followers):
                    task.cancel()

        return EventSourceResponse(stream(), sep="\n")

    async def _follow(self, question: Question, changed: asyncio.Queue[dict[str, str]]) -> None:
        sent: dict[str, Any] = {}
        async with contextlib.aclosing(Follower(self.host.workspace, question, trusted=True).answers()) as answers:
            async for answer in answers:
                events = {"failure": {"error": answer.as_json()}} if isinstance(answer, StorydError) else answer
                for name, data in events.items():
                    if name not in sent or _apart_from_revision(sent[name]) != _apart_from_revision(data):
                        await changed.put({"event": name, "data": _encoded(data).decode()})
                sent = events


def _apart_from_revision(data: dict[str, Any]) -> dict[str, Any]:
    return data | {"revision": None}


def _encoded(data: object) -> bytes:
    try:
        return orjson.dumps(data)
    except orjson.JSONEncodeError:
        # A deep page is twice as deep once compiled, which is more than orjson takes.
        return json.dumps(data).encode()


def route(servers: WebServers, where: str, handler: Callable[[Exchange], Awaitable[object]], needs: str = "") -> Route:
    """`where` is such as "GET /mockup", and `needs` a toolset that must be on. A handler gives JSON or a response."""

    async def endpoint(request: Request) -> Response:
        exchange = Exchange(request, servers)
        try:
            if needs:
                await exchange.require(needs)
            answer = await handler(exchange)
        except StorydError as error:
            return error_response(error, _STATUSES.get(error.code, _OTHER_STATUS))
        return answer if isinstance(answer, Response) else Response(_encoded(answer), media_type="application/json")

    method, path = where.split()
    return Route(path, endpoint, methods=[method])
