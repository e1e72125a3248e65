"""What a client does to a project's daemon: reach it, start it, or end it when it hangs."""

import socket

from storyd_shared import system
from storyd_shared.errors import StorydError
from storyd_shared.framing import PING
from storyd_shared.runtime import RuntimeFiles


class Runtime(RuntimeFiles):
    def connect_or_start(self, *, may_start: bool = True) -> socket.socket:
        try:
            if connection := self.connect():
                return connection
            if not may_start:
                message = "No daemon is running for this project. Leave out --attach to start one."
                raise StorydError("daemon-absent", message)
            from storyd_client.launch import start_daemon

            with self.locked():
                return self.connect() or start_daemon(self)
        except TimeoutError:
            raise self._end_hung(self.recorded_pid()) from None
        except OSError as error:
            remedy = "Mend that, or set XDG_RUNTIME_DIR to another folder, or use --no-attach."
            raise StorydError("daemon-failed", f"The daemon cannot be started: {error}. {remedy}") from None

    def end_if_hung(self) -> None:
        """For a client that has waited a while. A daemon that is only busy still answers a ping."""
        pid = self.recorded_pid()
        try:
            if connection := self.connect():
                with connection:
                    connection.settimeout(self.patience)
                    connection.sendall(PING)
                    connection.recv(1)
        except TimeoutError:
            raise self._end_hung(pid) from None
        except ConnectionError:
            pass

    def kill(self, pid: int | None) -> bool:
        """Only for a pid that was recorded while something still held the daemon's socket, and so is no stranger's."""
        try:
            if pid is not None:
                system.kill(pid)
        except OSError:
            return False
        return pid is not None

    def _end_hung(self, pid: int | None) -> StorydError:
        remedy = "It was ended, so ask again." if self.kill(pid) else "End its process, and ask again."
        silence = f"The daemon gave no sign of life for {self.patience:g} seconds."
        return StorydError("daemon-hung", f"{silence} {remedy} Its log is {self.log}.")
