"""One running compiler, and JSON-RPC with it."""

import contextlib
import os
import subprocess
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from storyd.workspace.caller import CANCEL_CHECK_SECONDS, Caller
from storyd.workspace.system import ProcessGroup
from storyd_shared.errors import StorydError
from storyd_shared.framing import Frames, frame
from storyd_shared.real_paths import real_path

_SECONDS = 60


class CompilerDied(StorydError):
    def __init__(self) -> None:
        super().__init__("compiler-failed", "The TypeScript compiler stopped unexpectedly. Ask again.")


class CompilerProcess:
    """Serves one thread at a time, which makes its calls within `watched`."""

    def __init__(self, binary: Path, root: str) -> None:
        self.library = f"{real_path(binary.parent)}/"
        # Left to itself, the compiler puts paths in lower case on a disk that ignores case.
        command = [str(binary), "--api", "--async", "--useCaseSensitiveFileNames", "--cwd", root]
        try:
            self._family = ProcessGroup(
                command, cwd="/", env={"GOGC": "50"}, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
            )
        except OSError as error:
            raise StorydError("compiler-unavailable", f"The TypeScript compiler cannot start: {error}.") from None
        self._child = self._family.process
        assert self._child.stdin and self._child.stdout
        self.pid = self._child.pid
        self._input, self._output = self._child.stdin.fileno(), self._child.stdout.fileno()
        self._frames = Frames()
        self._last_id = 0
        # When the call that is under way must be answered.
        self._deadline: float | None = None
        self._was_killed = False

    @property
    def is_running(self) -> bool:
        return not self._was_killed and self._child.poll() is None

    @contextlib.contextmanager
    def watched(self, caller: Caller) -> Iterator[None]:
        """Calls block on the pipes. One that is late, or no longer wanted, is ended by killing the compiler."""
        finished = threading.Event()

        def watch() -> None:
            while not finished.wait(CANCEL_CHECK_SECONDS):
                deadline = self._deadline
                if deadline is not None and (caller.cancelled.is_set() or time.monotonic() > deadline):
                    self._was_killed = True
                    self._family.kill()

        watcher = threading.Thread(target=watch, name="compiler-watch", daemon=True)
        watcher.start()
        try:
            yield
        finally:
            finished.set()
            watcher.join()

    def call(self, method: str, params: dict[str, Any], caller: Caller) -> Any:
        caller.check()
        self._last_id += 1
        request = frame(orjson.dumps({"jsonrpc": "2.0", "id": self._last_id, "method": method, "params": params}))
        if self._child.returncode is not None:
            raise CompilerDied
        self._deadline = time.monotonic() + _SECONDS
        try:
            reply = orjson.loads(self._exchange(memoryview(request), caller))
        except BaseException:
            # Half an exchange leaves the streams unusable, and the compiler busy with work nobody wants.
            self.stop()
            raise
        finally:
            self._deadline = None
        if "error" in reply:
            raise refusal(method, reply["error"]["message"])
        return reply.get("result")

    def stop(self) -> None:
        with self._child:
            self._family.close()

    def _exchange(self, unsent: memoryview, caller: Caller) -> bytes:
        with contextlib.suppress(OSError):
            while unsent:
                unsent = unsent[os.write(self._input, unsent) :]
            while chunk := os.read(self._output, 1 << 16):
                for body in self._frames.feed(chunk):
                    return body
        caller.check()
        if self._was_killed:
            raise StorydError("timeout", f"The TypeScript compiler gave no answer within {_SECONDS} seconds.")
        raise CompilerDied


def refusal(method: str, message: str) -> StorydError:
    return StorydError("compiler-failed", f"The TypeScript compiler failed at {method}: {message.splitlines()[0]}")
