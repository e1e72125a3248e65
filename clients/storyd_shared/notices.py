"""What the daemon and a client tell each other unasked."""

import json

DID_CHANGE = "storyd/didChange"
MCP_CLIENT = "storyd/mcpClient"
PROGRESS = "storyd/progress"
STOPPING = "storyd/stopping"
WILL_WRITE = "storyd/willWrite"


def notice(method: str, params: object) -> bytes:
    return json.dumps({"jsonrpc": "2.0", "method": method, "params": params}).encode()
