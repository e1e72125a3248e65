"""`storyd mcp`."""

import json

from storyd_client.bridge import Bridge, Message
from storyd_client.runtime import Runtime
from storyd_client.tracking import is_tracked
from storyd_shared.framing import MCP_PREAMBLE, Lines
from storyd_shared.notices import MCP_CLIENT, notice


class McpBridge(Bridge):
    def __init__(self, runtime: Runtime, *, safe: bool, toolsets: list[str] | None) -> None:
        super().__init__()
        self._first_line = MCP_PREAMBLE + json.dumps({"safe": safe, "toolsets": toolsets}).encode() + b"\n"
        self._runtime = runtime
        self._listens: dict[object, Message] = {}
        self._subscriptions: dict[str, None] = {}
        self._has_spoken = False
        self._renew_preamble()

    def runtime(self) -> Runtime:
        return self._runtime

    def splitter(self) -> Lines:
        return Lines()

    def framed(self, body: bytes) -> bytes:
        return body + b"\n"

    def observe(self, message: Message) -> None:
        method, params = message.get("method"), message.get("params")
        uri = params.get("uri") if isinstance(params, dict) else None
        if method == "notifications/cancelled" and isinstance(params, dict):
            self.forget(params.get("requestId"))  # MCP sends no reply to a cancelled request.
        elif method == "subscriptions/listen" and isinstance(request := message.get("id"), int | str):
            # No reply is due, so it must not bring back a daemon that was stopped, or keep this process alive.
            self.forget(request)
            self._listens[request] = message
        elif method == "resources/subscribe" and isinstance(uri, str):
            self._subscriptions[uri] = None
        elif method == "resources/unsubscribe" and isinstance(uri, str):
            self._subscriptions.pop(uri, None)
        elif self._has_spoken:
            return
        self._has_spoken = True
        self._renew_preamble()

    def forget(self, request: object) -> None:
        super().forget(request)
        if isinstance(request, int | str) and request in self._listens:
            del self._listens[request]
            self._renew_preamble()

    def _renew_preamble(self) -> None:
        """What the next daemon must know of this client."""
        about = {"isTracked": is_tracked(), "isResumed": self._has_spoken, "subscriptions": list(self._subscriptions)}
        messages = [notice(MCP_CLIENT, about), *(json.dumps(listen).encode() for listen in self._listens.values())]
        self.preamble = self._first_line + b"".join(map(self.framed, messages))
        self.wants_daemon_when_idle = bool(self._subscriptions or self._listens)

    def state_to_replay(self) -> list[Message]:
        return [{"jsonrpc": "2.0", "method": "notifications/initialized"}]
