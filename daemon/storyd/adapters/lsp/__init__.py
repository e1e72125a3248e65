"""The Language Server Protocol, for one editor and its own unsaved text."""

from lsprotocol import types

from storyd.adapters.rpc import Connection
from storyd.toolsets.host import Host


def bind_lsp(connection: Connection, host: Host) -> None:
    """Lets a connection be an editor. Most never initialise, so the features are imported only when one does."""

    def initialize(params: types.InitializeParams) -> None:
        from storyd.adapters.lsp.features import bind_features

        if types.INITIALIZED not in connection.protocol.fm.features:
            bind_features(connection, host, params)

    connection.on(types.INITIALIZE, initialize)
