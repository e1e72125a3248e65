"""Follows a question's answer as the project changes."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, Callable
from functools import partial
from typing import Generic, TypeVar

from storyd.adapters.faults import in_worker
from storyd.workspace.caller import Caller
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.workspace import Workspace
from storyd_shared.errors import StorydError

T = TypeVar("T")

# No event tells of a change in an ignored folder or a dependency, so a follower looks for one this often.
_RECHECK_SECONDS = 5.0


class Follower(Generic[T]):
    def __init__(self, workspace: Workspace, question: Callable[[Snapshot], T], *, trusted: bool) -> None:
        self._workspace = workspace
        self._question = question
        self._trusted = trusted
        self._woken = asyncio.Event()

    def wake(self) -> None:
        self._woken.set()

    async def answers(self) -> AsyncGenerator[T | StorydError]:
        """The answer now, and again after anything that may have changed it. Changes during one answer merge."""
        loop = asyncio.get_running_loop()

        def wake_from_any_thread() -> None:
            with contextlib.suppress(RuntimeError):  # The loop closes before the watcher does.
                loop.call_soon_threadsafe(self.wake)

        unsubscribe = self._workspace.subscribe(wake_from_any_thread)
        try:
            while True:
                self._woken.clear()
                caller = Caller(trusted=self._trusted)
                try:
                    yield await in_worker(partial(self._workspace.read, self._question, caller), caller)
                except StorydError as error:
                    yield error
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(_RECHECK_SECONDS):
                        await self._woken.wait()
        finally:
            unsubscribe()
