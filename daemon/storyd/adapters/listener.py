"""Lets clients in: only the daemon's own user, and only while the code on disk is the code that runs."""

import asyncio
import os
import socket
from collections.abc import Awaitable, Callable
from typing import Any

import storyd_shared

Accept = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]

# A client's environment comes as one line.
_MAX_LINE_BYTES = 4 * 1024 * 1024
_SECONDS_TO_SHOW_SECRET = 60


def _installation() -> object:
    """An installer replaces every file, also when the version number stays, as with a git URL."""
    try:
        status = os.stat(storyd_shared.__file__)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


class ClientListener:
    def __init__(
        self, listener: socket.socket, secrets: dict[str, Any] | None, accept: Accept, on_upgrade: Callable[[], None]
    ) -> None:
        """A Unix socket needs no `secrets`, since only its owner can open it."""
        self._listener = listener
        self._secrets = secrets
        self._accept = accept
        self._on_upgrade = on_upgrade
        self._installation = _installation()

    async def open(self) -> asyncio.Server:
        is_current = self.is_current

        class Reader(asyncio.StreamReader):
            def feed_data(self, data: Any) -> None:
                # Modules load on demand, so after an upgrade a request would run a mix of two versions.
                if is_current():
                    super().feed_data(data)

        def protocol() -> asyncio.Protocol:
            return asyncio.StreamReaderProtocol(Reader(_MAX_LINE_BYTES), self._admit)

        return await asyncio.get_running_loop().create_server(protocol, sock=self._listener, backlog=socket.SOMAXCONN)

    def is_current(self) -> bool:
        if _installation() == self._installation:
            return True
        self._on_upgrade()
        return False

    def address(self) -> dict[str, object]:
        name = self._listener.getsockname()
        return {"socket": name} if self._secrets is None else {"port": name[1]}

    async def _admit(self, reader: asyncio.StreamReader, stream: asyncio.StreamWriter) -> None:
        if self._secrets is None or await _exchange_secrets(self._secrets, reader, stream):
            await self._accept(reader, stream)
        else:
            stream.close()


async def _exchange_secrets(
    secrets: dict[str, Any], reader: asyncio.StreamReader, stream: asyncio.StreamWriter
) -> bool:
    from storyd_shared import loopback

    try:
        stream.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        async with asyncio.timeout(_SECONDS_TO_SHOW_SECRET):
            shown = await reader.readexactly(loopback.SECRET_BYTES)
    except (OSError, EOFError, asyncio.CancelledError):
        return False
    if not loopback.is_secret(shown, secrets["clientSecret"]):
        return False
    stream.write(secrets["daemonSecret"].encode())
    return True
