"""One editor's open documents and capabilities, and the way its requests are answered."""

import asyncio
import re
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, TypeVar

from attrs import evolve
from lsprotocol import types
from pygls import uris

from storyd.adapters.changes import Follower
from storyd.adapters.faults import in_worker
from storyd.adapters.lsp.view import EditorConventions, OpenDocument, View, to_point
from storyd.adapters.rpc import Connection
from storyd.analysis.editing.draft import Edit
from storyd.analysis.editing.layout import without_blanks
from storyd.toolsets.host import Host
from storyd.workspace.caller import Caller
from storyd.workspace.snapshot import Snapshot
from storyd_shared import filepath
from storyd_shared.buffers import Buffer, choose_encoding
from storyd_shared.errors import StorydError
from storyd_shared.real_paths import real_path

T = TypeVar("T")

_CODE_BLOCK = re.compile(r"^(?P<fence>`{3,})[^`\n]*\n(?P<code>.*?)\n(?P=fence)$", re.MULTILINE | re.DOTALL)
_ASKED_ON_PURPOSE = (types.TEXT_DOCUMENT_RENAME, types.COMPLETION_ITEM_RESOLVE)


class EditorSession:
    def __init__(self, connection: Connection, host: Host, params: types.InitializeParams) -> None:
        self.connection = connection
        self.host = host
        self.options = params.initialization_options if isinstance(params.initialization_options, dict) else {}
        self._capabilities: Any = params.capabilities
        encoding = choose_encoding(self.capability("general.position_encodings"))
        named = [*(folder.uri for folder in params.workspace_folders or ()), params.root_uri or ""]
        folders = {real_path(path): filepath.normpath(path) for path in map(uris.to_fs_path, named) if path}
        self._conventions = EditorConventions(encoding, tuple(folders.items()))
        # By URI. Replaced whole, since worker threads read it.
        self.documents: dict[str, OpenDocument] = {}
        self._requests: set[asyncio.Future[Any]] = set()
        connection.trusted = self.options.get("trusted") is not False

    def capability(self, name: str) -> Any:
        """Gives one of the editor's capabilities, by its dotted name. None if the editor did not give it."""
        return reduce(lambda found, key: getattr(found, key, None), name.split("."), self._capabilities)

    def markup(self, markdown: str, formats: str) -> types.MarkupContent:
        """Gives Markdown, or plain text if the capability named by `formats` does not list Markdown."""
        if types.MarkupKind.Markdown in (self.capability(formats) or ()):
            return types.MarkupContent(types.MarkupKind.Markdown, markdown)
        return types.MarkupContent(types.MarkupKind.PlainText, _CODE_BLOCK.sub(r"\g<code>", markdown))

    def open(self, item: types.TextDocumentItem) -> str:
        location = uris.to_fs_path(item.uri)
        if location is not None:
            buffer = Buffer(item.text, self._conventions.encoding)
            document = OpenDocument(item.uri, real_path(location), item.version, buffer)
            self.documents = self.documents | {item.uri: document}
        return item.uri

    def change(
        self, changed: types.VersionedTextDocumentIdentifier, changes: Sequence[types.TextDocumentContentChangeEvent]
    ) -> str:
        if document := self.documents.get(changed.uri):
            buffer = document.buffer
            for change in changes:
                span: types.Range | None = getattr(change, "range", None)
                buffer = buffer.edited(change.text, (to_point(span.start), to_point(span.end)) if span else None)
            self.documents = self.documents | {changed.uri: evolve(document, version=changed.version, buffer=buffer)}
        return changed.uri

    def close(self, uri: str) -> str:
        self.documents = {other: document for other, document in self.documents.items() if other != uri}
        return uri

    def take_over(self, method: str, handler: Callable[[Any], Any]) -> None:
        """Replaces a handler of pygls's own. Its copy of a document costs a pass over every line for each edit."""
        del self.connection.protocol.fm.builtin_features[method]
        self.connection.on(method, handler)

    async def read(self, question: Callable[[View], T]) -> T:
        """Runs `question` in a worker, on the documents as they are now."""
        documents, caller = self.documents, Caller(trusted=self.connection.trusted)

        def ask(snapshot: Snapshot) -> T:
            return question(View(snapshot, documents, self._conventions))

        return await in_worker(partial(self.host.workspace.read, ask, caller), caller)

    def answer(self, method: str, handler: Callable[[View, Any], Any], options: object = None) -> None:
        async def respond(params: Any) -> Any:
            request = asyncio.current_task()
            assert request is not None
            self._requests.add(request)
            request.add_done_callback(self._requests.discard)
            try:
                return await self.read(lambda view: handler(view, params))
            except StorydError as error:
                # A broken project is already reported once. An editor would show it again for each move of the mouse.
                if error.code == "internal" or method in _ASKED_ON_PURPOSE:
                    raise
                return None

        self.connection.on(method, respond)
        if options is not None:
            self.connection.protocol.fm.feature_options[method] = options

    def answer_in_specs(
        self,
        method: str,
        handler: Callable[[View, str, Any], Any],
        options: object = None,
        elsewhere: Callable[[View, Any], Any] = lambda view, params: None,
    ) -> None:
        """Answers a method in specs, whose path `handler` also gets. For any other document `elsewhere` answers."""

        def if_spec(view: View, params: Any) -> Any:
            path = view.spec_path(params.text_document.uri)
            return elsewhere(view, params) if path is None else handler(view, path, params)

        self.answer(method, if_spec, options)

    def workspace_edit(self, view: View, edits: dict[str, list[Edit]]) -> types.WorkspaceEdit:
        changes = {
            path: [
                types.TextEdit(view.range(path, (item.start, item.end)), without_blanks(item.text)) for item in listed
            ]
            for path, listed in edits.items()
        }
        return self.versioned_edit(view, changes)

    def versioned_edit(self, view: View, changes: dict[str, list[types.TextEdit]]) -> types.WorkspaceEdit:
        """Names each document's version where the editor takes that, so that it refuses an edit that came too late."""
        if not self.capability("workspace.workspace_edit.document_changes"):
            return types.WorkspaceEdit({view.uri(path): listed for path, listed in changes.items()})
        versioned = []
        for path, listed in changes.items():
            document = view.document(path)
            named = types.OptionalVersionedTextDocumentIdentifier(
                view.uri(path), document.version if document else None
            )
            versioned.append(types.TextDocumentEdit(named, listed))
        return types.WorkspaceEdit(document_changes=versioned)

    async def give_way_to_requests(self, most_seconds: float) -> None:
        if self._requests:
            await asyncio.wait(self._requests, timeout=most_seconds)

    def follower(self, question: Callable[[View], T]) -> Follower[T]:
        def ask(snapshot: Snapshot) -> T:
            return question(View(snapshot, self.documents, self._conventions))

        return Follower(self.host.workspace, ask, trusted=self.connection.trusted)
