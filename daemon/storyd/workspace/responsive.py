"""Tells a server that hangs from one that works. The kernel accepts connections for both."""

import contextlib
import socket
import time

from storyd.workspace.caller import CANCEL_CHECK_SECONDS, Caller

# A bundler can keep its process busy for a long time.
_SECONDS = 60


def answers_http(port: int, caller: Caller) -> bool:
    """For a server of our own on loopback. Any answer will do."""
    deadline = time.monotonic() + _SECONDS
    with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port), _SECONDS) as connection:
        connection.sendall(b"HEAD /favicon.svg HTTP/1.1\r\nHost: 127.0.0.1:%d\r\nConnection: close\r\n\r\n" % port)
        connection.settimeout(CANCEL_CHECK_SECONDS)
        while time.monotonic() < deadline:
            caller.check()
            with contextlib.suppress(TimeoutError):
                return bool(connection.recv(1))
    return False
