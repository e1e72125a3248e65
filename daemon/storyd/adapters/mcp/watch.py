"""Tells one client when something that it follows has changed."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from attrs import evolve
from mcp.shared.subscriptions import (
    PromptsListChanged,
    ResourcesListChanged,
    ResourceUpdated,
    ServerEvent,
    ToolsListChanged,
)

from storyd.adapters.changes import Follower
from storyd.adapters.faults import contain, in_worker
from storyd.adapters.mcp import resources
from storyd.adapters.mcp.offer import Offer
from storyd.toolsets.declare import Client
from storyd.toolsets.host import Host
from storyd.workspace.caller import Caller
from storyd.workspace.snapshot import Snapshot
from storyd_shared.errors import StorydError

MOST_FOLLOWED = 1000

LIST_EVENTS: tuple[ServerEvent, ...] = (ToolsListChanged(), PromptsListChanged(), ResourcesListChanged())


class Watch:
    """An event is sent when the value behind it differs from the last, so a save that changes nothing sends none."""

    def __init__(
        self, host: Host, client: Client, send: Callable[[ServerEvent], Awaitable[None]], *, with_docs: bool
    ) -> None:
        self._host = host
        self._client = client
        self._send = send
        self._with_docs = with_docs
        self._known: dict[ServerEvent, object] = {}
        self._follower = Follower(host.workspace, self._present, trusted=True)
        self._tasks: set[asyncio.Task[None]] = set()

    async def follow(self, *events: ServerEvent) -> None:
        """Once this returns, no later change is missed."""
        if len(self._known.keys() | events) > MOST_FOLLOWED:
            raise StorydError("limit-exceeded", f"A client can have at most {MOST_FOLLOWED} subscriptions.")
        caller = Caller()
        new = [event for event in events if event not in self._known]
        values = await in_worker(partial(self._values, new, caller), caller)
        self._known = values | self._known
        self._follower.wake()

    async def follow_docs_in_list(self) -> None:
        """That needs the index, so it waits until the client has a list that could go out of date."""
        if not self._with_docs:
            self._with_docs = True
            self.forget(ResourcesListChanged())
            await self.follow(ResourcesListChanged())

    def forget(self, event: ServerEvent) -> None:
        self._known.pop(event, None)

    def start(self, *, missed: Sequence[ServerEvent] = ()) -> asyncio.Task[None]:
        """Sends events until the task is cancelled, beginning with what has changed since any were last sent.

        `missed` are followed too, and sent at once: no daemon was there to see if they happened.
        """
        task = asyncio.create_task(self._run(missed))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def stop(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def _run(self, missed: Sequence[ServerEvent]) -> None:
        if missed:
            await self.follow(*missed[:MOST_FOLLOWED])
        for event in missed:
            await self._send(event)
        async for answer in self._follower.answers():
            for event, then, now in () if isinstance(answer, StorydError) else answer:
                # The client may have ended or renewed this subscription in the meantime.
                if event in self._known and self._known[event] is then:
                    self._known[event] = now
                    await self._send(event)

    def _present(self, snapshot: Snapshot) -> list[tuple[ServerEvent, object, object]]:
        """Each changed event, with its last value and its present one."""
        known = self._known.copy()
        present = self._values(list(known), snapshot.caller)
        return [(event, then, present[event]) for event, then in known.items() if present[event] != then]

    def _values(self, events: list[ServerEvent], caller: Caller) -> dict[ServerEvent, object]:
        offer = Offer.to(self._host, evolve(self._client, caller=caller))
        values: dict[ServerEvent, object] = {}
        for event in events:
            try:
                values[event] = contain(partial(self._value, event, offer))
            except StorydError as error:
                values[event] = error.code
        return values

    def _value(self, event: ServerEvent, offer: Offer) -> object:
        if isinstance(event, ResourceUpdated):
            return resources.whole_text(offer, event.uri)
        if isinstance(event, ResourcesListChanged):
            return resources.contents(offer, with_docs=self._with_docs)
        # Which prompts there are follows from the tools.
        return list(offer.tools)
