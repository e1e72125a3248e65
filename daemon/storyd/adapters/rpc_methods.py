"""Binds the custom methods to a connection."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

from storyd.adapters.changes import Follower
from storyd.adapters.faults import in_worker
from storyd.adapters.methods import METHODS, run_method
from storyd.adapters.rpc import Connection
from storyd.toolsets.declare import Client
from storyd.toolsets.host import Host
from storyd.workspace.caller import Caller
from storyd.workspace.snapshot import Snapshot
from storyd_shared.errors import StorydError
from storyd_shared.notices import DID_CHANGE, PROGRESS, WILL_WRITE


def announce_and_wait(loop: asyncio.AbstractEventLoop, announce: Callable[[], None]) -> None:
    """From a worker: returns once the notice is on the wire, so that no write can come before it."""

    async def on_loop() -> None:
        announce()

    asyncio.run_coroutine_threadsafe(on_loop(), loop).result()


def bind_methods(connection: Connection, host: Host) -> None:
    loop = asyncio.get_running_loop()
    subscribed: asyncio.Future[int] | None = None

    async def answer(method: str, params: object) -> Any:
        request = connection.protocol.msg_id

        def report(message: str) -> None:
            loop.call_soon_threadsafe(connection.send, PROGRESS, {"id": request, "message": message})

        caller = Caller(trusted=connection.trusted, report=report)
        before_effect = partial(announce_and_wait, loop, partial(connection.send, WILL_WRITE, {"id": request}))
        client = Client("sdk", caller=caller, safe=not connection.trusted, before_effect=before_effect)
        return await in_worker(partial(run_method, host, method, params, client), caller)

    def states(snapshot: Snapshot) -> tuple[int, dict[str, object]]:
        return snapshot.revision, {service.id: service.state(snapshot) for service in host.services(snapshot)}

    async def notify_of_changes(first_revision: "asyncio.Future[int]") -> None:
        known: dict[str, object] = {}
        async for answer in Follower(host.workspace, states, trusted=connection.trusted).answers():
            revision, current = (
                (host.workspace.store.revision.number, {}) if isinstance(answer, StorydError) else answer
            )
            changed = [name for name in {**known, **current} if known.get(name) != current.get(name)]
            known = current
            if not first_revision.done():
                first_revision.set_result(revision)
            elif changed:
                connection.send(DID_CHANGE, {"revision": revision, "services": changed})

    async def subscribe(params: object) -> dict[str, int]:
        nonlocal subscribed
        if subscribed is None:
            subscribed = loop.create_future()
            connection.keep_running(notify_of_changes(subscribed))
        return {"revision": await asyncio.shield(subscribed)}

    for method in METHODS:
        connection.on(method, partial(answer, method))
    connection.on("storyd/subscribe", subscribe)
