"""`storyd lsp`."""

import contextlib
import json

from storyd_client.bridge import Bridge, Message
from storyd_client.project import find_project
from storyd_client.runtime import Runtime
from storyd_shared import filepath
from storyd_shared.buffers import Buffer, Point, choose_encoding
from storyd_shared.errors import StorydError
from storyd_shared.framing import Frames, frame
from storyd_shared.notices import notice

_PUBLISH = "textDocument/publishDiagnostics"


def _replaced(change: Message) -> tuple[Point, Point] | None:
    if change.get("range") is None:
        return None
    start, end = change["range"]["start"], change["range"]["end"]
    return (start["line"], start["character"]), (end["line"], end["character"])


class LspBridge(Bridge):
    """Keeps a copy of the editor's unsaved text, for the daemon that replaces a lost one."""

    wants_daemon_when_idle = True

    def __init__(self, cwd: str, config_dir: str | None, *, is_pinned: bool) -> None:
        super().__init__()
        self._folders = [cwd]
        self._config_dir = config_dir
        self._is_pinned = is_pinned
        self._runtime: Runtime | None = None
        self._encoding = choose_encoding(None)
        self._documents: dict[str, tuple[Message, Buffer]] = {}
        self._marked: set[str] = set()

    def prepare(self, initialize: Message) -> None:
        with contextlib.suppress(KeyError, TypeError, AttributeError, ValueError):
            params = initialize["params"]
            named = [*(folder["uri"] for folder in params.get("workspaceFolders") or ()), params.get("rootUri")]
            if not self._is_pinned:
                self._folders[:0] = [filepath.from_url(uri) for uri in named if uri]
            self._encoding = choose_encoding(params["capabilities"]["general"]["positionEncodings"])

    def runtime(self) -> Runtime:
        errors = []
        for folder in self._folders:
            try:
                self._runtime = self._runtime or Runtime(find_project(folder, self._config_dir))
                return self._runtime
            except StorydError as error:
                errors.append(error)
        raise errors[0]

    def splitter(self) -> Frames:
        return Frames()

    def framed(self, body: bytes) -> bytes:
        return frame(body)

    def observe(self, message: Message) -> None:
        method = message.get("method")
        if method == "exit":
            self.is_finished = True
        # Edits get no reply, so they too must show that this is no daemon which fails over and over by itself.
        self._losses_in_a_row = 0
        # The daemon ignores a malformed notification, and so does this record of what it was told.
        with contextlib.suppress(LookupError, TypeError, AttributeError):
            document = message["params"]["textDocument"]
            if method == "textDocument/didOpen":
                self._documents[document["uri"]] = document, Buffer(str(document.pop("text")), self._encoding)
            elif method == "textDocument/didChange":
                opened, buffer = self._documents[document["uri"]]
                for change in message["params"]["contentChanges"]:
                    buffer = buffer.edited(change["text"], _replaced(change))
                self._documents[document["uri"]] = opened | document, buffer
            elif method == "textDocument/didClose":
                del self._documents[document["uri"]]

    def state_to_replay(self) -> list[Message]:
        # A new daemon cannot take back what the old one published, and some of that may have been fixed since.
        for uri in list(self._marked):
            self._to_client(notice(_PUBLISH, {"uri": uri, "diagnostics": []}))
        opened = [
            ("textDocument/didOpen", {"textDocument": document | {"text": buffer.text}})
            for document, buffer in self._documents.values()
        ]
        return [
            {"jsonrpc": "2.0", "method": method, "params": params} for method, params in [("initialized", {}), *opened]
        ]

    def _to_client(self, body: bytes) -> None:
        super()._to_client(body)
        if _PUBLISH.encode() in body and (message := json.loads(body)).get("method") == _PUBLISH:
            published = message["params"]
            if published["diagnostics"]:
                self._marked.add(published["uri"])
            else:
                self._marked.discard(published["uri"])
