"""One request to the daemon."""

from __future__ import annotations

import json
import os
import socket
from collections.abc import Callable

from storyd_client.loss import MOST_ATTEMPTS, ConnectionLost, in_doubt, lost
from storyd_client.runtime import Runtime
from storyd_shared.errors import StorydError
from storyd_shared.framing import CHUNK_BYTES, ENVIRONMENT_PREAMBLE, MAX_REQUEST_BYTES, Frames, frame, too_large
from storyd_shared.notices import PROGRESS, WILL_WRITE

TYPE_CHECKING = False  # Importing `typing` would cost every call 4 ms.
if TYPE_CHECKING:
    from typing import Any


def greeting() -> bytes:
    """A Storybook or Vitest that this client causes to start takes its variables from here."""
    return ENVIRONMENT_PREAMBLE + json.dumps(dict(os.environ)).encode() + b"\n"


def patiently(step: Callable[[], Any], on_silence: Callable[[], None]) -> Any:
    """Repeats a call on a socket that has a timeout, until it is done or `on_silence` raises."""
    while True:
        try:
            return step()
        except TimeoutError:
            on_silence()


def send(connection: socket.socket, data: bytes, on_silence: Callable[[], None]) -> None:
    unsent = memoryview(data)
    while unsent:
        unsent = unsent[patiently(lambda: connection.send(unsent), on_silence) :]  # noqa: B023 - called at once.


def exchange(
    connection: socket.socket,
    method: str,
    params: object,
    report: Callable[[str], None],
    on_silence: Callable[[], None] | None = None,
) -> Any:
    """The first request on a connection. `on_silence` is called each time that the connection's timeout passes."""
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()
    if len(body) > MAX_REQUEST_BYTES:
        raise too_large()
    frames, may_repeat = Frames(), True

    def check() -> None:
        try:
            if on_silence is None:
                raise TimeoutError
            on_silence()
        except StorydError as error:
            raise (error if may_repeat else in_doubt(error)) from None

    try:
        send(connection, greeting() + frame(body), check)
        while chunk := patiently(lambda: connection.recv(CHUNK_BYTES), check):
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
        try:
            with runtime.connect_or_start(may_start=start) as connection:
                connection.settimeout(runtime.seconds_before_ping)
                return exchange(connection, method, params, report, runtime.end_if_hung)
        except ConnectionLost as loss:
            if not loss.may_repeat:
                raise lost(runtime, may_have_written=True) from None
    raise lost(runtime, may_have_written=False)
