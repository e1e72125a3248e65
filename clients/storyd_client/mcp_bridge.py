"""`storyd mcp`."""

import json

from storyd_client.bridge import Bridge, Message
from storyd_client.framing import MCP_PREAMBLE, Lines
from storyd_client.runtime import Runtime


class McpBridge(Bridge):
    def __init__(self, runtime: Runtime, *, safe: bool, toolsets: list[str] | None) -> None:
        super().__init__()
        self.preamble = MCP_PREAMBLE + json.dumps({"safe": safe, "toolsets": toolsets}).encode() + b"\n"
        self._runtime = runtime
        self._listens: list[object] = []

    def runtime(self) -> Runtime:
        return self._runtime

    def splitter(self) -> Lines:
        return Lines()

    def framed(self, body: bytes) -> bytes:
        return body + b"\n"

    def observe(self, message: Message) -> None:
        params = message.get("params")
        if message.get("method") == "notifications/cancelled" and isinstance(params, dict):
            self.forget(params.get("requestId"))  # MCP sends no reply to a cancelled request.
        elif message.get("method") == "subscriptions/listen":
            self._listens.append(message.get("id"))

    def on_input_closed(self) -> None:
        for request in self._listens:
            self.forget(request)

    def state_to_replay(self) -> list[Message]:
        return [{"jsonrpc": "2.0", "method": "notifications/initialized"}]
