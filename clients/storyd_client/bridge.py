"""A pipe between a client on stdio and the daemon, which the client keeps when the daemon is replaced."""

import contextlib
import json
import os
import selectors
import socket
import sys
from abc import ABC, abstractmethod
from typing import Any

from storyd_client.connection import MOST_ATTEMPTS, lost
from storyd_client.errors import StorydError
from storyd_client.framing import MAX_REQUEST_BYTES, Frames, Lines, too_large
from storyd_client.notices import PROGRESS, STOPPING, WILL_WRITE
from storyd_client.runtime import Runtime

Message = dict[str, Any]

_REPLAY_ID = "storyd-replay"
_PARSE_ERROR = -32700
_INTERNAL_ERROR = -32603


class _Pending:
    def __init__(self, method: object, body: bytes) -> None:
        self.method = method
        self.body = body
        self.attempts = 0
        self.is_writing = False


class Bridge(ABC):
    """After a lost connection it replays the handshake, then each open request that had not begun to write."""

    preamble = b""
    # Whether the client gets something from a daemon while it asks nothing, as an editor gets diagnostics.
    wants_daemon_when_idle = False

    def __init__(self) -> None:
        self.is_finished = False
        self._selector = selectors.PollSelector()
        self._daemon: socket.socket | None = None
        self._replies = self.splitter()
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
        requests, stdin = self.splitter(), sys.stdin.fileno()
        self._selector.register(stdin, selectors.EVENT_READ)
        is_input_open = True
        # A script may pipe in its requests and close the pipe at once, and still wants the replies.
        while not self.is_finished and (is_input_open or self._pending):
            for key, _ in self._selector.select():
                if key.fileobj is self._daemon:
                    self._read_daemon()
                elif key.fileobj != stdin:
                    continue
                elif chunk := os.read(stdin, 1 << 20):
                    for body in requests.feed(chunk):
                        self._from_client(body)
                else:
                    self._selector.unregister(stdin)
                    is_input_open = False
                    self.on_input_closed()
        return True

    def on_input_closed(self) -> None:  # noqa: B027 - optional
        pass

    def _from_client(self, body: bytes) -> None:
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
            if len(body) > MAX_REQUEST_BYTES:
                raise too_large()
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
        self._daemon = self.runtime().connect_or_start()
        self._selector.register(self._daemon, selectors.EVENT_READ)
        self._replies, self._was_told_to_stop = self.splitter(), False
        with contextlib.suppress(ConnectionError):
            self._daemon.sendall(self.preamble)
        if self._initialize is not None and all(each.method != "initialize" for each in self._pending.values()):
            for message in (self._initialize | {"id": _REPLAY_ID}, *self.state_to_replay()):
                self._send(json.dumps(message).encode())

    def _send(self, body: bytes) -> None:
        # A broken connection shows again as the end of its replies, and is handled there.
        with contextlib.suppress(ConnectionError):
            if self._daemon is not None:
                self._daemon.sendall(self.framed(body))

    def _to_client(self, body: bytes) -> None:
        sys.stdout.buffer.write(self.framed(body))
        sys.stdout.buffer.flush()

    def _fail(self, request: object, error: StorydError) -> None:
        print(f"storyd: {error.message} [{error.code}]", file=sys.stderr)
        if request is not None:
            self._reply_with_error(request, _INTERNAL_ERROR, error)

    def _reply_with_error(self, request: object, code: int, error: StorydError) -> None:
        details = {"code": code, "message": error.message, "data": {"code": error.code}}
        self._to_client(json.dumps({"jsonrpc": "2.0", "id": request, "error": details}).encode())

    def _read_daemon(self) -> None:
        assert self._daemon is not None
        try:
            chunk = self._daemon.recv(1 << 20)
        except ConnectionError:
            chunk = b""
        if not chunk:
            self._recover()
        for body in self._replies.feed(chunk):
            message = json.loads(body)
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
        assert self._daemon is not None
        self._selector.unregister(self._daemon)
        self._daemon.close()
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
        for pending in self._pending.values():
            self._send(pending.body)
