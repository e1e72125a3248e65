"""Where a project's daemon is found, and how it is started."""

import fcntl
import json
import os
import socket
import stat
import sys
import zlib
from collections.abc import Callable
from io import BufferedWriter

from storyd_client import __version__
from storyd_client.errors import StorydError
from storyd_client.project import Project

# A socket's whole path must fit in 104 bytes on macOS.
_MAX_FOLDER_BYTES = 72


def _runtime_folder() -> str:
    # MCP hosts start servers with few variables, so the choice must come out the same without XDG_RUNTIME_DIR.
    for base in (os.environ.get("XDG_RUNTIME_DIR"), f"/run/user/{os.getuid()}"):
        if base and len(os.fsencode(base)) <= _MAX_FOLDER_BYTES and os.access(base, os.W_OK):
            folder = f"{base}/storyd"
            break
    else:
        folder = f"/tmp/storyd-{os.getuid()}"
    try:
        if not os.path.lexists(folder):
            os.makedirs(folder, 0o700, exist_ok=True)
        status = os.lstat(folder)
    except OSError as error:
        raise StorydError(
            "runtime-unsafe", f"{folder} cannot be made: {error.strerror}. Set XDG_RUNTIME_DIR."
        ) from None
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o077:
        remedy = "Remove it, or set XDG_RUNTIME_DIR to a folder of your own."
        raise StorydError("runtime-unsafe", f"{folder} must be a folder that only you can open. {remedy}")
    return folder


class Runtime:
    def __init__(self, project: Project) -> None:
        self.project = project
        identity = os.fsencode(f"{__version__}\0{project.root}\0{project.config_dir}")
        # Two checksums make 64 bits, and spare every call the import of hashlib.
        stem = f"{_runtime_folder()}/{zlib.crc32(identity):08x}{zlib.crc32(identity[::-1]):08x}"
        self.socket, self.record, self.log, self._lock = (f"{stem}.{end}" for end in ("sock", "json", "log", "lock"))

    def connect(self) -> socket.socket | None:
        """None if no daemon is listening."""
        connection = socket.socket(socket.AF_UNIX)
        try:
            connection.connect(self.socket)
        except (FileNotFoundError, ConnectionRefusedError):
            connection.close()
            return None
        return connection

    def connect_or_start(self) -> socket.socket:
        if connection := self.connect():
            return connection
        try:
            with self._locked():
                return self.connect() or self._start()
        except OSError as error:
            raise StorydError("daemon-failed", f"The daemon cannot be started: {error}.") from None

    def recorded_pid(self) -> int | None:
        try:
            with open(self.record, "rb") as file:
                return int(json.load(file)["pid"])
        except (OSError, ValueError, KeyError):
            return None

    def withdraw(self) -> None:
        """Called by a daemon that is stopping. It leaves alone the files of one that has replaced it."""
        try:
            with self._locked():
                if self.recorded_pid() == os.getpid():
                    os.unlink(self.record)
                    os.unlink(self.socket)
        except FileNotFoundError:
            pass

    def _locked(self) -> BufferedWriter:
        file = open(self._lock, "wb")  # noqa: SIM115 - closing it is what releases the lock.
        fcntl.flock(file, fcntl.LOCK_EX)
        return file

    def _start(self) -> socket.socket:
        """Binds the socket for the daemon, so that clients can queue their requests while it is still loading."""
        import subprocess

        if os.path.lexists(self.socket):
            os.unlink(self.socket)
        with socket.socket(socket.AF_UNIX) as listener, open(self.log, "ab") as log:
            listener.bind(self.socket)
            os.chmod(self.socket, 0o600)
            listener.listen(socket.SOMAXCONN)
            connection = socket.socket(socket.AF_UNIX)
            connection.connect(self.socket)
            arguments = [str(listener.fileno()), self.project.root, *filter(None, [self.project.config_dir])]
            daemon = subprocess.Popen(
                [sys.executable, "-P", "-m", "storyd", *arguments],
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[listener.fileno()],
                start_new_session=True,
            )
        with open(self.record, "w", encoding="utf-8") as file:
            json.dump({"pid": daemon.pid, "root": self.project.root, "version": __version__}, file)
        _reap(daemon.wait)
        return connection


def _reap(wait: Callable[[], object]) -> None:
    """A client that outlives the daemon it started would otherwise leave a zombie."""
    import threading

    threading.Thread(target=wait, daemon=True).start()
