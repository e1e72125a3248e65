"""One running compiler, and JSON-RPC with it."""

import os
import select
import subprocess
import time
from pathlib import Path
from typing import Any

import orjson

from storyd.workspace.snapshot import CANCEL_CHECK_SECONDS, Caller
from storyd_client.errors import StorydError
from storyd_client.framing import Frames, frame

_SECONDS = 60


class CompilerDied(StorydError):
    def __init__(self) -> None:
        super().__init__("compiler-failed", "The TypeScript compiler stopped unexpectedly. Ask again.")


class CompilerProcess:
    """Serves one thread at a time. It exits by itself when its input closes, as when the daemon is killed."""

    def __init__(self, binary: Path, root: str) -> None:
        self.library = f"{binary.resolve().parent}/"
        try:
            self._child = subprocess.Popen(
                [binary, "--api", "--async", "--cwd", root],
                cwd="/",
                env={"GOGC": "50"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
            )
        except OSError as error:
            raise StorydError("compiler-unavailable", f"The TypeScript compiler cannot start: {error}.") from None
        assert self._child.stdin and self._child.stdout
        self.pid = self._child.pid
        self._input, self._output = self._child.stdin.fileno(), self._child.stdout.fileno()
        os.set_blocking(self._input, False)
        self._frames = Frames()
        self._last_id = 0

    @property
    def is_running(self) -> bool:
        return self._child.poll() is None

    def call(self, method: str, params: dict[str, Any], caller: Caller) -> Any:
        caller.check()
        self._last_id += 1
        request = frame(orjson.dumps({"jsonrpc": "2.0", "id": self._last_id, "method": method, "params": params}))
        try:
            reply = orjson.loads(self._exchange(memoryview(request), caller))
        except BaseException:
            # Half an exchange leaves the streams unusable, and the compiler busy with work nobody wants.
            self.stop()
            raise
        if "error" in reply:
            raise refusal(method, reply["error"]["message"])
        return reply.get("result")

    def stop(self) -> None:
        with self._child:
            self._child.kill()

    def _exchange(self, unsent: memoryview, caller: Caller) -> bytes:
        deadline = time.monotonic() + _SECONDS
        streams = select.poll()
        streams.register(self._output, select.POLLIN)
        streams.register(self._input, select.POLLOUT)
        while time.monotonic() < deadline:
            ready = dict(streams.poll(CANCEL_CHECK_SECONDS * 1000))
            if self._output in ready:
                chunk = os.read(self._output, 1 << 20)
                if not chunk:
                    raise CompilerDied
                for body in self._frames.feed(chunk):
                    return body
            elif self._input in ready:
                try:
                    unsent = unsent[os.write(self._input, unsent) :]
                except BrokenPipeError:
                    raise CompilerDied from None
                if not unsent:
                    streams.unregister(self._input)
            else:
                caller.check()
        raise StorydError("timeout", f"The TypeScript compiler gave no answer within {_SECONDS} seconds.")


def refusal(method: str, message: str) -> StorydError:
    return StorydError("compiler-failed", f"The TypeScript compiler failed at {method}: {message.splitlines()[0]}")
