"""Everything that an editor is offered."""

from lsprotocol import types

from storyd.adapters.lsp.commands import bind_commands
from storyd.adapters.lsp.completion import bind_completion
from storyd.adapters.lsp.project_features import bind_project_features, follow_project
from storyd.adapters.lsp.publisher import Publisher
from storyd.adapters.lsp.session import EditorSession
from storyd.adapters.lsp.source_features import bind_source_features
from storyd.adapters.lsp.spec_features import bind_spec_features
from storyd.adapters.rpc import Connection
from storyd.toolsets.host import Host


def bind_features(connection: Connection, host: Host, params: types.InitializeParams) -> None:
    session = EditorSession(connection, host, params)
    publisher = Publisher(session)

    async def opened(params: types.DidOpenTextDocumentParams) -> None:
        publisher.document_opened(session.open(params.text_document))

    async def changed(params: types.DidChangeTextDocumentParams) -> None:
        publisher.document_changed(session.change(params.text_document, params.content_changes))

    async def closed(params: types.DidCloseTextDocumentParams) -> None:
        publisher.document_changed(session.close(params.text_document.uri))

    def initialized(params: types.InitializedParams) -> None:
        connection.keep_running(publisher.follow_saved_files())
        follow_project(session)

    # These are coroutines, as requests are, so that both start in the order in which they came.
    session.take_over(types.TEXT_DOCUMENT_DID_OPEN, opened)
    session.take_over(types.TEXT_DOCUMENT_DID_CHANGE, changed)
    session.take_over(types.TEXT_DOCUMENT_DID_CLOSE, closed)
    connection.on(types.INITIALIZED, initialized)
    for bind in (bind_completion, bind_spec_features, bind_source_features, bind_project_features, bind_commands):
        bind(session)
