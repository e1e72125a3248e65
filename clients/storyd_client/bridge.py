"""A pipe between a client on stdio and the daemon, which the client keeps when the daemon is replaced."""

import contextlib
import json
import os
import queue
import re
import socket
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

from storyd_client.connection import greeting, patiently, send
from storyd_client.loss import MOST_ATTEMPTS, in_doubt, lost
from storyd_client.runtime import Runtime
from storyd_shared.errors import StorydError
from storyd_shared.framing import CHUNK_BYTES, MAX_REQUEST_BYTES, Frames, Lines, too_large
from storyd_shared.notices import PROGRESS, STOPPING, WILL_WRITE

Message = dict[str, Any]

_REPLAY_ID = "storyd-replay"
_PARSE_ERROR = -32700
_INTERNAL_ERROR = -32603
_ID = rb'"id"\s*:\s*(-?[1-9]\d{0,17}|0|"[\w.:-]*")'
_OUTER_ID = re.compile(rb"\A\s*\{[^{\[]*?" + _ID + rb"|" + _ID + rb"[^{}\[\]]*\}\s*\Z")
_START_OF_RESULT = re.compile(rb'\{"jsonrpc":"2\.0",' + _ID + rb',"result":')


def _id_at_either_end(body: bytes) -> object:
    """Of a request that is too large to be parsed."""
    found = _OUTER_ID.search(body[:500] + b"{}" + body[-500:])
    return found and json.loads(found[1] or found[2])


class _Pending:
    def __init__(self, method: object, body: bytes) -> None:
        self.method = method
        self.body = body
        self.attempts = 0
        self.is_writing = False


class Bridge(ABC):
    """After a lost connection it replays the handshake, then each open request that had not begun to write.

    Each side is read by a thread of its own, since Windows cannot wait on a pipe and a socket at once.
    Everything else happens under one lock.
    """

    preamble = b""
    # Whether the client gets something from a daemon while it asks nothing, as an editor gets diagnostics.
    wants_daemon_when_idle = False

    def __init__(self) -> None:
        self.is_finished = False
        self._lock = threading.Lock()
        self._endings: queue.SimpleQueue[Exception | None] = queue.SimpleQueue()
        self._is_input_open = True
        self._daemon: socket.socket | None = None
        self._pending: dict[int | str, _Pending] = {}
        self._initialize: Message | None = None
        self._was_told_to_stop = False
        self._losses_in_a_row = 0

    @abstractmethod
    def runtime(self) -> Runtime: ...

    @abstractmethod
    def splitter(self) -> Frames | Lines: ...

    @abstractmethod
    def framed(self, body: bytes) -> bytes: ...

    @abstractmethod
    def observe(self, message: Message) -> None:
        """Sees each message from the client, after it was sent on."""

    @abstractmethod
    def state_to_replay(self) -> list[Message]:
        """What a new daemon must be sent after `initialize`."""

    def prepare(self, initialize: Message) -> None:  # noqa: B027 - optional
        """Sees `initialize` before the first connection is made."""

    def forget(self, request: object) -> None:
        if isinstance(request, int | str):
            self._pending.pop(request, None)

    def run(self) -> bool:
        self._in_thread(self._read_client)
        if error := self._endings.get():
            raise error
        return True

    def _in_thread(self, read: Callable[[], None]) -> None:
        def pass_on_failure() -> None:
            try:
                read()
            except Exception as error:  # noqa: BLE001 - `run` raises it.
                self._endings.put(error)

        threading.Thread(target=pass_on_failure, daemon=True).start()

    def _end_if_done(self) -> None:
        # A script may pipe in its requests and close the pipe at once, and still wants the replies.
        if self.is_finished or not (self._is_input_open or self._pending):
            self.is_finished = True
            self._endings.put(None)

    def _read_client(self) -> None:
        requests = self.splitter()
        requests.clip_at = MAX_REQUEST_BYTES
        while self._is_input_open and not self.is_finished:
            chunk = os.read(sys.stdin.fileno(), CHUNK_BYTES)
            with self._lock:
                for body in requests.feed(chunk):
                    self._from_client(body)
                self._is_input_open = bool(chunk)
                self._end_if_done()

    def _from_client(self, body: bytes) -> None:
        if len(body) > MAX_REQUEST_BYTES:
            self._fail(_id_at_either_end(body), too_large())
            return
        try:
            parsed = json.loads(body)
        except (ValueError, RecursionError):
            parsed = None
        if not isinstance(parsed, dict):
            self._reply_with_error(None, _PARSE_ERROR, StorydError("protocol", "A message must be one JSON object."))
            return
        message: Message = parsed
        request = message.get("id") if "method" in message and type(message.get("id")) in (int, str) else None
        try:
            if message.get("method") == "initialize":
                self.prepare(message)
            if self._daemon is None and message.get("method") != "exit":
                self._connect()
        except StorydError as error:
            self._fail(request, error)
            return
        if request is not None:
            self._pending[request] = _Pending(message["method"], body)
        self._send(body)
        if message.get("method") == "initialize":
            self._initialize = message
        self.observe(message)

    def _connect(self) -> None:
        runtime = self.runtime()
        self._daemon = runtime.connect_or_start()
        self._daemon.settimeout(runtime.seconds_before_ping)
        self._was_told_to_stop = False
        self._in_thread(partial(self._read_daemon, self._daemon))
        self._send_bytes(greeting() + self.preamble)
        if self._initialize is not None and all(each.method != "initialize" for each in self._pending.values()):
            for message in (self._initialize | {"id": _REPLAY_ID}, *self.state_to_replay()):
                self._send(json.dumps(message).encode())

    def _send(self, body: bytes) -> None:
        self._send_bytes(self.framed(body))

    def _send_bytes(self, data: bytes) -> None:
        try:
            if self._daemon is not None:
                send(self._daemon, data, self.runtime().end_if_hung)
        except ConnectionError:
            pass  # It shows again as the end of the replies, and is handled there.
        except StorydError as error:
            self._give_up(error)

    def _to_client(self, body: bytes) -> None:
        # Python cannot exit while a thread is stuck in a write to a buffered stream.
        unsent = memoryview(self.framed(body))
        while unsent:
            unsent = unsent[os.write(sys.stdout.fileno(), unsent) :]

    def _fail(self, request: object, error: StorydError) -> None:
        print(f"storyd: {error.message} [{error.code}]", file=sys.stderr)
        if request is not None:
            self._reply_with_error(request, _INTERNAL_ERROR, error)

    def _reply_with_error(self, request: object, code: int, error: StorydError) -> None:
        details = {"code": code, "message": error.message, "data": {"code": error.code}}
        self._to_client(json.dumps({"jsonrpc": "2.0", "id": request, "error": details}).encode())

    def _read_daemon(self, daemon: socket.socket) -> None:
        replies, chunk = self.splitter(), b"."
        while chunk:
            try:
                chunk = patiently(partial(daemon.recv, CHUNK_BYTES), self._on_silence)
            except ConnectionError:
                chunk = b""
            with self._lock:
                if self.is_finished:
                    return
                for body in replies.feed(chunk):
                    self._from_daemon(body)
                if not chunk:
                    daemon.close()
                    self._recover()
                self._end_if_done()

    def _on_silence(self) -> None:
        try:
            if self._pending:
                self.runtime().end_if_hung()
        except StorydError as error:
            with self._lock:
                self._give_up(error)

    def _give_up(self, error: StorydError) -> None:
        """On a daemon that hangs. Its requests are not sent again, since one of them may be the cause."""
        for request, pending in self._pending.items():
            self._fail(request, in_doubt(error) if pending.is_writing else error)
        self._pending.clear()
        with contextlib.suppress(OSError):
            if self._daemon is not None:
                self._daemon.shutdown(socket.SHUT_RDWR)

    def _from_daemon(self, body: bytes) -> None:
        # A result may run to megabytes, of which only its id matters here.
        start = _START_OF_RESULT.match(body)
        message = {"id": json.loads(start[1])} if start else json.loads(body)
        method = message.get("method")
        if method == STOPPING:
            self._was_told_to_stop = True
        elif method == WILL_WRITE:
            if pending := self._pending.get(message["params"]["id"]):
                pending.is_writing = True
        elif method is not None:
            if method != PROGRESS:
                self._to_client(body)
        elif message.get("id") != _REPLAY_ID:
            self._losses_in_a_row = 0
            self.forget(message.get("id"))
            self._to_client(body)

    def _recover(self) -> None:
        self._daemon = None
        self._losses_in_a_row += 1
        for request, pending in list(self._pending.items()):
            pending.attempts += 1
            if pending.is_writing or pending.attempts >= MOST_ATTEMPTS:
                self._fail(request, lost(self.runtime(), may_have_written=pending.is_writing))
                del self._pending[request]
        is_wanted = self.wants_daemon_when_idle and not self._was_told_to_stop and self._losses_in_a_row < MOST_ATTEMPTS
        if not self._pending and not is_wanted:
            return
        try:
            self._connect()
        except StorydError as error:
            while self._pending:
                self._fail(self._pending.popitem()[0], error)
        for pending in list(self._pending.values()):
            self._send(pending.body)
