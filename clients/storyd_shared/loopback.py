"""The way to a daemon where there are no Unix sockets: a loopback port, which anyone on the machine can reach.

Each side therefore shows a secret from the daemon's record, which only its user can read. The client's goes first,
and the client says nothing more until it has seen the daemon's: the port of a dead daemon may now be a stranger's.
"""

import hmac
import os
import socket
from typing import Any

HOST = "127.0.0.1"
SECRET_BYTES = 32


def listen() -> tuple[socket.socket, dict[str, Any]]:
    """A listener, and what its record must hold."""
    listener = socket.create_server((HOST, 0), backlog=socket.SOMAXCONN)
    secrets = {name: os.urandom(SECRET_BYTES // 2).hex() for name in ("clientSecret", "daemonSecret")}
    return listener, {"port": listener.getsockname()[1], **secrets}


def is_secret(shown: bytes, expected: object) -> bool:
    return hmac.compare_digest(shown, str(expected).encode(errors="replace"))


def connect(record: dict[str, Any], seconds: float) -> socket.socket | None:
    """None unless the recorded daemon is there. Raises a TimeoutError if something listens and says nothing."""
    connection, is_daemon = socket.socket(), False
    try:
        connection.settimeout(seconds)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.connect((HOST, record["port"]))
        connection.sendall(str(record["clientSecret"]).encode())
        shown = b""
        while len(shown) < SECRET_BYTES and (chunk := connection.recv(SECRET_BYTES - len(shown))):
            shown += chunk
        is_daemon = is_secret(shown, record["daemonSecret"])
        connection.settimeout(None)
    except (ConnectionError, KeyError, TypeError, ValueError, OverflowError):
        pass
    finally:
        if not is_daemon:
            connection.close()
    return connection if is_daemon else None
