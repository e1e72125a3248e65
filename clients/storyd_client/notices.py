"""What the daemon tells a client unasked."""

import json

DID_CHANGE = "storyd/didChange"
PROGRESS = "storyd/progress"
STOPPING = "storyd/stopping"
WILL_WRITE = "storyd/willWrite"


def notice(method: str, params: object) -> bytes:
    return json.dumps({"jsonrpc": "2.0", "method": method, "params": params}).encode()
