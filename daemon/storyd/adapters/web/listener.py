"""One loopback port, served in a thread of its own. The server is imported only when someone connects."""

import asyncio
import contextlib
import socket
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from starlette.types import ASGIApp

LOOPBACK = "127.0.0.1"


class Listener:
    def __init__(self, port: int, make_app: Callable[[], "ASGIApp"]) -> None:
        """Port 0 is any free one. Raises an OSError."""
        self._socket = socket.create_server((LOOPBACK, port))
        self.port: int = self._socket.getsockname()[1]
        self.origin = f"http://{LOOPBACK}:{self.port}"
        self._make_app = make_app
        self._loop = asyncio.SelectorEventLoop()
        self._woken, self._closed = asyncio.Event(), asyncio.Event()
        self._thread = threading.Thread(target=self._run, name=f"web-{self.port}", daemon=True)
        self._thread.start()

    def close(self) -> None:
        with contextlib.suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._closed.set)
            self._loop.call_soon_threadsafe(self._woken.set)
        self._thread.join(5)

    def _run(self) -> None:
        with self._socket, asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve())

    async def _serve(self) -> None:
        self._loop.add_reader(self._socket, self._woken.set)
        await self._woken.wait()
        self._loop.remove_reader(self._socket)
        if not self._closed.is_set():
            from storyd.adapters.web.server import serve

            await serve(self._make_app(), self._socket, self._closed)
