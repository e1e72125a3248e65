"""One request to the daemon."""

from __future__ import annotations

import json
import socket
from collections.abc import Callable

from storyd_client.errors import StorydError
from storyd_client.framing import MAX_REQUEST_BYTES, Frames, frame, too_large
from storyd_client.notices import PROGRESS, WILL_WRITE
from storyd_client.runtime import Runtime

TYPE_CHECKING = False  # Importing `typing` would cost every call 4 ms.
if TYPE_CHECKING:
    from typing import Any

MOST_ATTEMPTS = 3


class ConnectionLost(Exception):
    def __init__(self, *, may_repeat: bool) -> None:
        self.may_repeat = may_repeat


def lost(runtime: Runtime, *, may_have_written: bool) -> StorydError:
    effect = " It may or may not have taken effect." if may_have_written else ""
    return StorydError("daemon-failed", f"The daemon stopped before it answered.{effect} Its log is {runtime.log}.")


def exchange(connection: socket.socket, method: str, params: object, report: Callable[[str], None]) -> Any:
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()
    if len(body) > MAX_REQUEST_BYTES:
        raise too_large()
    frames, may_repeat = Frames(), True
    try:
        connection.sendall(frame(body))
        while chunk := connection.recv(1 << 20):
            for message in map(json.loads, frames.feed(chunk)):
                if "result" in message:
                    return message["result"]
                if error := message.get("error"):
                    raise StorydError(error.get("data", {}).get("code", "protocol"), error["message"])
                if message["method"] == PROGRESS:
                    report(message["params"]["message"])
                may_repeat = may_repeat and message["method"] != WILL_WRITE
    except ConnectionError:
        pass
    raise ConnectionLost(may_repeat=may_repeat)


def request(runtime: Runtime, method: str, params: object, report: Callable[[str], None], *, start: bool = True) -> Any:
    """Starts a daemon if need be. If the daemon dies, asks a new one, unless the request had begun to write."""
    for _ in range(MOST_ATTEMPTS):
        connection = runtime.connect_or_start() if start else runtime.connect()
        if connection is None:
            raise StorydError(
                "daemon-absent", "No daemon is running for this project. Leave out --attach to start one."
            )
        try:
            with connection:
                return exchange(connection, method, params, report)
        except ConnectionLost as loss:
            if not loss.may_repeat:
                raise lost(runtime, may_have_written=True) from None
    raise lost(runtime, may_have_written=False)
