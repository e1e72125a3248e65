"""Starts a daemon. Whoever does so holds the start lock."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import threading
from typing import Any

from storyd_client.loss import MOST_ATTEMPTS, lost
from storyd_shared import __version__, filepath, system
from storyd_shared.runtime import ON_LOOPBACK, RuntimeFiles, idle_seconds


def start_daemon(runtime: RuntimeFiles) -> socket.socket:
    """Gives the first connection to it."""
    idle_seconds()  # The daemon could report a bad value only to its log.
    with contextlib.suppress(FileNotFoundError):
        os.unlink(runtime.socket)
    if sys.platform != "win32":
        if os.environ.get("STORYD_TRANSPORT") != ON_LOOPBACK:
            # Binding the socket here lets clients queue their requests while the daemon is still loading.
            with socket.socket(socket.AF_UNIX) as listener:
                return _start_on_socket(runtime, listener)
    return _start_on_loopback(runtime)


def _start_on_socket(runtime: RuntimeFiles, listener: socket.socket) -> socket.socket:
    listener.bind(runtime.socket)
    os.chmod(runtime.socket, 0o600)
    listener.listen(socket.SOMAXCONN)
    connection = socket.socket(listener.family)
    connection.connect(runtime.socket)
    daemon = _spawn(runtime, str(listener.fileno()), pass_fds=[listener.fileno()])
    # With a full disk there is no record, and the socket is enough to be answered.
    with contextlib.suppress(OSError):
        _write_record(runtime, {"pid": daemon.pid})
    return connection


def _start_on_loopback(runtime: RuntimeFiles) -> socket.socket:
    """Unlike a socket, a port lets the client in only once the daemon has loaded, and it may be killed before that."""
    for _ in range(MOST_ATTEMPTS):
        daemon = _spawn(runtime, ON_LOOPBACK, stdout=subprocess.PIPE)
        assert daemon.stdout is not None
        try:
            with daemon.stdout:
                _write_record(runtime, json.loads(daemon.stdout.readline() or "{}"))
        except (OSError, ValueError) as error:
            daemon.kill()
            raise OSError(str(error)) from None
        if connection := runtime.connect():
            return connection
    raise lost(runtime, may_have_written=False)


def _spawn(runtime: RuntimeFiles, address: str, **options: Any) -> "subprocess.Popen[bytes]":
    project = runtime.project
    command = [sys.executable, "-P", "-X", "utf8", "-m", "storyd", address, project.root]
    if project.config_dir:
        command.append(project.config_dir)
    with open(runtime.log, "ab") as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        options = {**streams, **system.DETACHED, **options}
        daemon = subprocess.Popen(command, cwd=filepath.abspath(os.sep), **options)
    # A client that outlives the daemon it started would otherwise leave a zombie.
    threading.Thread(target=daemon.wait, daemon=True).start()
    return daemon


def _write_record(runtime: RuntimeFiles, facts: dict[str, Any]) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(runtime.record)
    with open(runtime.record, "x", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        json.dump(facts | {"root": runtime.project.root, "version": __version__}, file)
