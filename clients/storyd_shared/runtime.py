"""Where a project's daemon is found."""

from __future__ import annotations

import json
import os
import socket
import sys
import zlib
from io import BufferedWriter

from storyd_shared import __version__, system
from storyd_shared.errors import StorydError
from storyd_shared.project import Project

TYPE_CHECKING = False  # Importing `typing` would cost every call 4 ms.
if TYPE_CHECKING:
    from typing import Any

# In place of a socket's descriptor, this tells the daemon to listen on a loopback port.
ON_LOOPBACK = "tcp"
_DEFAULT_IDLE_SECONDS = 1800
_DEFAULT_PATIENCE_SECONDS = 30


def _seconds_from(variable: str, default: float) -> float:
    try:
        seconds = float(os.environ.get(variable) or default)
    except ValueError:
        seconds = 0
    if not 0 < seconds < 1e9:
        raise StorydError("usage", f'{variable} must be a number of seconds above 0, and not "{os.environ[variable]}".')
    return seconds


def idle_seconds() -> float:
    return _seconds_from("STORYD_IDLE_SECONDS", _DEFAULT_IDLE_SECONDS)


class RuntimeFiles:
    """The socket, instance record, log and start lock of one project's daemon."""

    def __init__(self, project: Project) -> None:
        self.project = project
        try:
            folder = system.runtime_folder()
        except OSError as error:
            message = f"{error.filename} cannot be made: {error.strerror}. Set XDG_RUNTIME_DIR."
            raise StorydError("runtime-unsafe", message) from None
        identity = os.fsencode(f"{__version__}\0{project.root}\0{project.config_dir}")
        # Two checksums make 64 bits, and spare every call the import of hashlib.
        stem = f"{folder}{os.sep}{zlib.crc32(identity):08x}{zlib.crc32(identity[::-1]):08x}"
        self.socket, self.record, self.log, self._lock = (f"{stem}.{end}" for end in ("sock", "json", "log", "lock"))
        # How long a daemon may leave a ping unanswered, and how long a reply may take before one is sent.
        self.patience = _seconds_from("STORYD_PATIENCE_SECONDS", _DEFAULT_PATIENCE_SECONDS)
        self.seconds_before_ping = self.patience / 6

    def connect(self) -> socket.socket | None:
        """None if no daemon is listening. On a loopback port, one that hangs causes a TimeoutError."""
        if sys.platform != "win32":
            connection = socket.socket(socket.AF_UNIX)
            try:
                connection.connect(self.socket)
            except OSError:
                connection.close()
            else:
                return connection
        record = self.recorded()
        if "port" not in record or not system.is_alive(record["pid"]):
            return None
        from storyd_shared import loopback

        return loopback.connect(record, self.patience)

    def recorded(self) -> dict[str, Any]:
        """The instance record, which has a `pid`. Empty if it is missing or damaged."""
        try:
            with open(self.record, "rb") as file:
                record = json.load(file)
        except (OSError, ValueError, RecursionError):
            return {}
        is_whole = isinstance(record, dict) and type(record.get("pid")) is int and 1 < record["pid"] < 2**31
        return record if is_whole else {}

    def recorded_pid(self) -> int | None:
        return self.recorded().get("pid")

    def withdraw(self) -> None:
        """Called by a daemon that is stopping. It leaves alone the files of one that has replaced it."""
        try:
            with self.locked():
                if self.recorded_pid() == os.getpid():
                    os.unlink(self.record)
                    os.unlink(self.socket)
        except OSError:
            pass

    def locked(self) -> BufferedWriter:
        file = open(self._lock, "ab")  # noqa: SIM115 - closing it is what releases the lock.
        system.lock(file.fileno())
        return file
