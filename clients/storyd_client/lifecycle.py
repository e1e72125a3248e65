"""Inspects and stops a daemon, without ever starting one."""

import contextlib
import socket
from typing import Any

from storyd_client.connection import exchange
from storyd_client.loss import ConnectionLost
from storyd_client.runtime import Runtime
from storyd_shared.errors import StorydError


def status(runtime: Runtime) -> dict[str, Any]:
    try:
        with contextlib.suppress(ConnectionLost):
            if connection := runtime.connect():
                return dict(_ask(connection, "storyd/status", runtime.patience))
    except TimeoutError:
        message = f"The daemon (pid {runtime.recorded_pid()}) does not answer. `storyd stop` ends it."
        raise StorydError("daemon-hung", message) from None
    return {"running": False, "pid": None, "root": runtime.project.root, "revision": None, "log": runtime.log}


def describe_status(status: dict[str, Any]) -> str:
    def plain(value: object) -> str:
        if isinstance(value, dict):
            return ", ".join(f"{key} {plain(item)}" for key, item in value.items() if item is not None)
        if isinstance(value, bool):
            return "yes" if value else "no"
        return ", ".join(map(plain, value)) if isinstance(value, list) else str(value)

    return "\n".join(f"{key + ':':<12}{plain(value)}" for key, value in status.items() if value is not None)


def stop(runtime: Runtime) -> bool:
    """Returns once the daemon has let go of its socket and its children. False if none was running."""
    pid = runtime.recorded_pid()
    try:
        connection = runtime.connect()
        if connection is None:
            return False
        with contextlib.suppress(ConnectionLost):
            _ask(connection, "storyd/stop", runtime.patience / 3, until_closed=True)
    except TimeoutError:
        if pid is None:
            raise StorydError(
                "daemon-hung", "The daemon does not answer, and its record is gone. End its process."
            ) from None
        runtime.kill(pid)
    return True


def _ask(connection: socket.socket, method: str, seconds: float, *, until_closed: bool = False) -> Any:
    with connection:
        connection.settimeout(seconds)
        result = exchange(connection, method, {}, lambda message: None)
        with contextlib.suppress(ConnectionError):
            while until_closed and connection.recv(4096):
                pass
        return result
