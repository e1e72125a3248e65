"""The Language Server Protocol: diagnostics for one editor, over its own unsaved text."""

import os
from typing import Any

from lsprotocol import types
from pygls import uris

from storyd.adapters.changes import Follower
from storyd.adapters.rpc import Connection
from storyd.analysis.diagnostics import Diagnostic, Position
from storyd.services.mockup.service import MockupService
from storyd.toolsets.host import Host
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot
from storyd_client.errors import StorydError

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}


class Editor:
    def __init__(self, connection: Connection, host: Host, options: Any) -> None:
        self._connection = connection
        self._host = host
        # By real path, as the daemon names files. Replaced whole, since a worker thread reads it.
        self._open: dict[str, types.TextDocumentItem] = {}
        self._published: dict[str, tuple[int | None, list[types.Diagnostic]]] = {}
        connection.trusted = not (isinstance(options, dict) and options.get("trusted") is False)
        self._follower = Follower(host.workspace, self._diagnose, trusted=connection.trusted)

        @connection.feature(types.INITIALIZED)
        def initialized(params: types.InitializedParams) -> None:
            connection.keep_running(self._publish_as_things_change())

        for method in (types.TEXT_DOCUMENT_DID_OPEN, types.TEXT_DOCUMENT_DID_CHANGE, types.TEXT_DOCUMENT_DID_CLOSE):
            connection.feature(method)(lambda params: self._document_changed(params.text_document.uri))

    def _document_changed(self, uri: str) -> None:
        location = uris.to_fs_path(uri)
        if location is None:
            return
        path = os.path.realpath(location)
        document = self._connection.workspace.text_documents.get(uri) or self._find_document(location)
        others = {other: item for other, item in self._open.items() if other != path}
        if document is not None:
            others[path] = types.TextDocumentItem(uri, "", document.version or 0, document.source)
        self._open = others
        self._follower.wake()

    def _find_document(self, location: str) -> Any:
        documents = self._connection.workspace.text_documents.values()
        return next((document for document in documents if document.path == location), None)

    def _diagnose(self, snapshot: Snapshot) -> dict[str, tuple[int | None, list[types.Diagnostic]]]:
        opened = self._open
        by_path: dict[str, list[Diagnostic]] = {}
        for item in self._host.diagnostics(snapshot):
            by_path.setdefault(disk.real_path(snapshot, item.path), []).append(item)
        unsaved: dict[str, str] = {}
        for service in self._mockup_services(snapshot):
            for path, document in opened.items():
                if service.is_spec(snapshot, path):
                    unsaved[path] = document.text
                    by_path[path] = list(
                        service.check_text(snapshot, path, disk.decode(document.text.encode(errors="replace")))
                    )

        published = {}
        for path, found in by_path.items():
            text = unsaved[path] if path in unsaved else disk.text_or_empty(snapshot, path)
            lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
            uri = opened[path].uri if path in opened else uris.from_fs_path(path) or path
            version = opened[path].version if path in unsaved else None
            published[uri] = (version, [self._translate(item, lines) for item in found])
        return published

    def _mockup_services(self, snapshot: Snapshot) -> list[MockupService]:
        try:
            return [service for service in self._host.services(snapshot) if isinstance(service, MockupService)]
        except StorydError:
            return []

    def _translate(self, item: Diagnostic, lines: list[str]) -> types.Diagnostic:
        def position(at: Position) -> types.Position:
            line = lines[min(at.line, len(lines) - 1)]
            before = line[: at.column + (at.line == 0 and line.startswith("\ufeff"))]
            return types.Position(at.line, self._connection.workspace.position_codec.client_num_units(before))

        span = types.Range(position(item.span.start), position(item.span.end))
        return types.Diagnostic(span, item.message, _SEVERITIES[item.severity], item.code, source="storyd")

    async def _publish_as_things_change(self) -> None:
        last_error = None
        async for current in self._follower.answers():
            if isinstance(current, StorydError):
                if current.message != last_error:
                    self._connection.window_show_message(
                        types.ShowMessageParams(types.MessageType.Error, current.message)
                    )
                last_error = current.message
                continue
            last_error = None
            for uri in {**self._published, **current}:
                version, found = current.get(uri, (None, []))
                if self._published.get(uri) != (version, found):
                    self._connection.text_document_publish_diagnostics(
                        types.PublishDiagnosticsParams(uri, found, version)
                    )
            self._published = current


def bind_lsp(connection: Connection, host: Host) -> None:
    """Most clients never initialise, so an editor's features are set up only when one does."""

    def initialize(params: types.InitializeParams) -> None:
        if types.INITIALIZED not in connection.protocol.fm.features:
            Editor(connection, host, params.initialization_options)

    connection.on(types.INITIALIZE, initialize)
