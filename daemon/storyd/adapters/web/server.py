"""Runs an application on uvicorn."""

import asyncio
import socket

import uvicorn
from starlette.types import ASGIApp


class _Server(uvicorn.Server):
    closed: asyncio.Event

    async def main_loop(self) -> None:
        """uvicorn's own wakes ten times a second, and an idle daemon should use no processor."""
        await self.closed.wait()


async def serve(app: ASGIApp, listening: socket.socket, closed: asyncio.Event) -> None:
    config = uvicorn.Config(
        app,
        ws="websockets-sansio",
        lifespan="on",
        log_config=None,
        # Addresses hold the secret.
        access_log=False,
        # With these, a request could name its own peer.
        proxy_headers=False,
        server_header=False,
        date_header=False,
        # Event streams never end by themselves.
        timeout_graceful_shutdown=0,
    )
    server = _Server(config)
    server.closed = closed
    await server.serve([listening])
