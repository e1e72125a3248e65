"""One JSON-RPC connection: pygls, with its defaults changed so that it is safe to run many in one process."""

import asyncio
import json
import logging
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any

import orjson
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method
from pygls.protocol.json_rpc import MsgId

from storyd.adapters.lsp_types import CONVERTER, build_lsp_types
from storyd_shared import __version__
from storyd_shared.errors import StorydError
from storyd_shared.framing import CHUNK_BYTES, MAX_REQUEST_BYTES, Frames, frame
from storyd_shared.notices import notice

log = logging.getLogger(__name__)

# A client that lets this much pile up unread is dropped, rather than held in memory.
MAX_UNREAD_BYTES = 64 * 1024 * 1024

_Codes = types.ErrorCodes
_RPC_CODES = {"params-invalid": _Codes.InvalidParams, "internal": _Codes.InternalError}


class BoundedWriter:
    def __init__(self, stream: asyncio.StreamWriter) -> None:
        self._stream = stream

    def write(self, data: bytes) -> None:
        if self._stream.transport.get_write_buffer_size() > MAX_UNREAD_BYTES:
            log.warning("Dropping a client that has stopped reading")
            self._stream.transport.abort()
        elif not self._stream.is_closing():
            self._stream.write(data)

    def close(self) -> None:
        self._stream.close()


class _Protocol(LanguageServerProtocol):
    @lsp_method(types.EXIT)
    def lsp_exit(self, *args: Any) -> None:  # type: ignore[override]
        """pygls would end the process."""
        if self.writer is not None:
            self.writer.close()

    def _send_handler_result(self, future: Future[Any], *, msg_id: MsgId) -> None:
        error = None if future.cancelled() else future.exception()
        if isinstance(error, StorydError):
            self._request_futures.pop(msg_id, None)
            code = _RPC_CODES.get(error.code, types.LSPErrorCodes.RequestFailed)
            self.refuse(msg_id, code, error.message, {"code": error.code})
        else:
            super()._send_handler_result(future, msg_id=msg_id)

    def _send_response(self, msg_id: MsgId, result: Any = None, error: types.ResponseError | None = None) -> None:
        if error is None and isinstance(result, dict):
            # Plain JSON needs no pass through cattrs, which would cost more than the rest of the request.
            self._send_plain({"jsonrpc": self.VERSION, "id": msg_id, "result": result})
        else:
            build_lsp_types()
            super()._send_response(msg_id, result, error)

    def _send_plain(self, message: dict[str, Any]) -> None:
        """orjson is ten times as quick as pygls's way, which is left what it refuses, such as a lone surrogate."""
        assert self.writer is not None
        try:
            self.writer.write(frame(orjson.dumps(message)))
        except orjson.JSONEncodeError:
            self._send_data(message)

    def refuse(self, msg_id: object, code: int, message: str, data: object = None) -> None:
        error = {"code": int(code), "message": message, **({} if data is None else {"data": data})}
        self._send_data({"jsonrpc": self.VERSION, "id": msg_id, "error": error})

    def receive(self, body: bytes) -> None:
        """Replies to every request, also to those that pygls would only log."""
        try:
            data = json.loads(body)
        except (ValueError, RecursionError):
            return self.refuse(None, _Codes.ParseError, "The message is not valid JSON.")
        if not isinstance(data, dict):
            return self.refuse(None, _Codes.InvalidRequest, "A message must be one JSON object; batches are not taken.")
        if data.get("method") is None and ("result" in data or "error" in data):
            self._receive_standard(data, is_request=False)
        else:
            self._receive_call(data)
        self._request_futures = {key: future for key, future in self._request_futures.items() if not future.done()}
        return None

    def _receive_call(self, data: dict[str, Any]) -> None:
        """Takes a request or a notification."""
        msg_id, method, is_request = data.get("id"), data.get("method"), "id" in data
        has_valid_id = not is_request or type(msg_id) in (int, str)
        if data.get("jsonrpc") != self.VERSION or not isinstance(method, str) or not has_valid_id:
            message = 'A request needs `jsonrpc: "2.0"`, a `method`, and an `id` that is a string or an integer.'
            self.refuse(msg_id if has_valid_id else None, _Codes.InvalidRequest, message)
        elif is_request and self._shutdown:
            self.refuse(msg_id, _Codes.InvalidRequest, "This connection was shut down.")
        elif self.get_message_type(method) is None:
            # Custom methods validate their own params.
            if msg_id is not None:
                self._handle_request(msg_id, method, data.get("params"))
        elif is_request and method in self._NOTIFICATIONS:
            self.refuse(msg_id, _Codes.InvalidRequest, f"{method} is a notification, and takes no id.")
        else:
            self._receive_standard(data, is_request=is_request)

    _NOTIFICATIONS = frozenset(method for method, kinds in types.METHOD_TO_TYPES.items() if kinds[1] is None)

    def _receive_standard(self, data: dict[str, Any], *, is_request: bool) -> None:
        build_lsp_types()
        try:
            message = self.structure_message(data)
        except JsonRpcException:
            if is_request:
                self.refuse(data["id"], _Codes.InvalidParams, f"The params do not fit {data['method']}.")
        else:
            if not isinstance(message, dict):
                self.handle_message(message)

    def cancel_all(self) -> None:
        for future in list(self._request_futures.values()):
            future.cancel()


class Connection(LanguageServer):
    protocol: _Protocol

    def __init__(self, writer: asyncio.StreamWriter) -> None:
        sync = types.TextDocumentSyncKind.Incremental
        super().__init__("storyd", __version__, sync, protocol_cls=_Protocol, converter_factory=lambda: CONVERTER)
        self.trusted = True
        self._writer = BoundedWriter(writer)
        self._tasks: set[asyncio.Task[None]] = set()
        self.protocol.set_writer(self._writer)

    def report_server_error(self, error: Exception, source: Any) -> None:
        """pygls would also show it to the user, who already has the reply."""
        log.warning("%s: %s", getattr(source, "__name__", source), error)

    def on(self, method: str, handler: Callable[[Any], Any]) -> None:
        """Registers a custom method, without the introspection that makes `feature` slow for a one-call client."""
        self.protocol.fm.features[method] = handler

    def send(self, method: str, params: object) -> None:
        self._writer.write(frame(notice(method, params)))

    def keep_running(self, work: Coroutine[Any, Any, None]) -> None:
        """Runs `work` until it ends or the connection does."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def serve(self, reader: asyncio.StreamReader, already_read: bytes) -> None:
        frames, chunk = Frames(MAX_REQUEST_BYTES), already_read
        try:
            while chunk:
                for body in frames.feed(chunk):
                    self.protocol.receive(body)
                chunk = await reader.read(CHUNK_BYTES)
        except StorydError as error:
            # Once the framing is lost, there is no telling where the next message starts.
            self.protocol.refuse(None, _Codes.InvalidRequest, error.message, {"code": error.code})
        finally:
            self.protocol.cancel_all()
            for task in self._tasks:
                task.cancel()
