"""The Language Server Protocol, for one editor and its own unsaved text."""

from lsprotocol import types

from storyd.adapters.rpc import Connection
from storyd.toolsets.host import Host


def bind_lsp(connection: Connection, host: Host) -> None:
    """Most clients never initialise, so an editor's features are imported and set up only when one does."""

    def initialize(params: types.InitializeParams) -> None:
        from storyd.adapters.lsp.features import bind_features

        if types.INITIALIZED not in connection.protocol.fm.features:
            bind_features(connection, host, params)

    connection.on(types.INITIALIZE, initialize)
