"""pytest-lsp's client on `storyd lsp`."""

import asyncio
import contextlib

from lsprotocol import types
from pytest_lsp import client_capabilities


class Editor:
    def __init__(self, project, client):
        self.project = project
        self.client = client
        self.versions = {}

    def uri(self, path):
        return (self.project / path).as_uri()

    def open(self, path, text=None):
        text = (self.project / path).read_bytes().decode() if text is None else text
        self.versions[path] = 1
        item = types.TextDocumentItem(self.uri(path), "json", 1, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def type(self, path, text):
        self.versions[path] += 1
        document = types.VersionedTextDocumentIdentifier(self.versions[path], self.uri(path))
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def close(self, path):
        document = types.TextDocumentIdentifier(self.uri(path))
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(document))

    async def diagnostics(self, path, until):
        """Waits for published diagnostics that satisfy `until`."""
        async with asyncio.timeout(60):
            while (found := self.client.diagnostics.get(self.uri(path))) is None or not until(list(found)):
                await self.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        return list(found)


@contextlib.asynccontextmanager
async def editor_on(project, capabilities="visual-studio-code", options=None):
    client = await project.lsp_config().start()
    if isinstance(capabilities, str):
        capabilities = client_capabilities(capabilities)
    params = types.InitializeParams(capabilities, root_uri=project.root.as_uri(), initialization_options=options)
    try:
        await client.initialize_session(params)
        yield Editor(project, client)
    finally:
        await client.shutdown_session()
        await client.stop()
