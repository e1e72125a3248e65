"""Inspects and stops a daemon, without ever starting one."""

import contextlib
import os
import signal
import socket
from typing import Any

from storyd_client.connection import ConnectionLost, exchange
from storyd_client.errors import StorydError
from storyd_client.runtime import Runtime

_PATIENCE_SECONDS = 10


def status(runtime: Runtime) -> dict[str, Any]:
    with contextlib.suppress(ConnectionLost):
        if connection := runtime.connect():
            try:
                return dict(_ask(connection, "storyd/status"))
            except TimeoutError:
                message = f"The daemon (pid {runtime.recorded_pid()}) does not answer. `storyd stop` ends it."
                raise StorydError("timeout", message) from None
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
    connection, pid = runtime.connect(), runtime.recorded_pid()
    if connection is None:
        return False
    try:
        with contextlib.suppress(ConnectionLost):
            _ask(connection, "storyd/stop", until_closed=True)
    except TimeoutError:
        # Something still holds the socket that was recorded with this pid, so the pid is not a stranger's.
        if pid is not None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
    return True


def _ask(connection: socket.socket, method: str, *, until_closed: bool = False) -> Any:
    with connection:
        connection.settimeout(_PATIENCE_SECONDS)
        result = exchange(connection, method, {}, lambda message: None)
        with contextlib.suppress(ConnectionError):
            while until_closed and connection.recv(4096):
                pass
        return result
