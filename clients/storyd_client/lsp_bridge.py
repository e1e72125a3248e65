"""`storyd lsp`."""

import contextlib
from urllib.parse import unquote, urlsplit

from storyd_client.bridge import Bridge, Message
from storyd_client.errors import StorydError
from storyd_client.framing import Frames, frame
from storyd_client.project import find_project
from storyd_client.runtime import Runtime


class LspBridge(Bridge):
    wants_daemon_when_idle = True

    def __init__(self, cwd: str, config_dir: str | None, *, is_pinned: bool) -> None:
        super().__init__()
        self._folders = [cwd]
        self._config_dir = config_dir
        self._is_pinned = is_pinned
        self._runtime: Runtime | None = None
        self._documents: dict[str, Message] = {}

    def prepare(self, initialize: Message) -> None:
        with contextlib.suppress(KeyError, TypeError, AttributeError):
            params = initialize["params"]
            named = [*(folder["uri"] for folder in params.get("workspaceFolders") or ()), params.get("rootUri")]
            if not self._is_pinned:
                self._folders[:0] = [unquote(urlsplit(uri).path) for uri in named if uri]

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
        # The daemon ignores a malformed notification, and so does this record of what it was told.
        with contextlib.suppress(KeyError, TypeError, IndexError):
            document = message["params"]["textDocument"]
            if method == "textDocument/didOpen":
                self._documents[document["uri"]] = document
            elif method == "textDocument/didChange":
                self._documents[document["uri"]] |= document | {"text": message["params"]["contentChanges"][-1]["text"]}
            elif method == "textDocument/didClose":
                del self._documents[document["uri"]]

    def state_to_replay(self) -> list[Message]:
        opened = [("textDocument/didOpen", {"textDocument": document}) for document in self._documents.values()]
        return [
            {"jsonrpc": "2.0", "method": method, "params": params} for method, params in [("initialized", {}), *opened]
        ]
