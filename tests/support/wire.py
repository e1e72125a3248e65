"""Bare JSON-RPC clients, for what a well-behaved library would never send, and for timing without one."""

import json
import subprocess
import threading
import time

from storyd_shared.framing import Frames, frame
from support.project import STORYD

DEADLINE_SECONDS = 120


class Wire:
    """A connection straight to the daemon's socket."""

    def __init__(self, project):
        self.socket = project.runtime.connect_or_start()
        self.socket.settimeout(60)
        self._frames = Frames()
        self._received = []

    def send(self, message=None, **fields):
        body = message if isinstance(message, bytes) else json.dumps({"jsonrpc": "2.0", **fields}).encode()
        self.socket.sendall(frame(body))

    def receive(self):
        """The next message, or None once the daemon has closed the connection."""
        while not self._received:
            try:
                chunk = self.socket.recv(1 << 20)
            except ConnectionResetError:
                return None
            if not chunk:
                return None
            self._received += map(json.loads, self._frames.feed(chunk))
        return self._received.pop(0)

    def until(self, wanted):
        deadline = time.monotonic() + DEADLINE_SECONDS
        while not wanted(message := self.receive()):
            assert message is not None, "the connection closed"
            assert time.monotonic() < deadline, "the wanted message did not come"
        return message

    def reply(self):
        return self.until(lambda message: message is not None and "id" in message)

    def ask(self, method, params=None):
        self.send(id="ask", method=method, params=params or {})
        return self.reply()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()


class McpPipe:
    """`storyd mcp` after its handshake."""

    command = "mcp"

    def __init__(self, project, *, shake_hands=True, program=STORYD):
        self.process = subprocess.Popen(
            [program, self.command], cwd=project.root, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._unclaimed = []
        if shake_hands:
            self.shake_hands()

    def shake_hands(self):
        client = {"name": "test", "version": "1"}
        reply = self.ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        if "result" in reply:
            self.send(method="notifications/initialized")
        return reply

    def send(self, line=None, **fields):
        self.process.stdin.write((line or json.dumps({"jsonrpc": "2.0", **fields}).encode()) + b"\n")
        self.process.stdin.flush()

    def reply(self):
        while "id" not in (message := json.loads(self.process.stdout.readline())):
            pass
        return message

    def ask(self, method, params):
        self.send(id=1, method=method, params=params)
        return self.reply()

    def call_tool(self, name, arguments):
        return self.ask("tools/call", {"name": name, "arguments": arguments})["result"]["content"][0]["text"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate(timeout=30)


class LspPipe(McpPipe):
    """`storyd lsp` after its handshake."""

    command = "lsp"

    def shake_hands(self):
        reply = self.ask("initialize", {"capabilities": {}})
        if "result" in reply:
            self.send(method="initialized", params={})
        return reply

    def send(self, line=None, **fields):
        self.process.stdin.write(frame(line or json.dumps({"jsonrpc": "2.0", **fields}).encode()))
        self.process.stdin.flush()

    def reply(self):
        return self.until(lambda message: "method" not in message)

    def until(self, wanted):
        """The first message that is wanted. Those before it are kept for a later call."""
        # A read from a pipe has no time limit, so ending the bridge is what ends the wait.
        deadline = threading.Timer(DEADLINE_SECONDS, self.process.kill)
        deadline.start()
        try:
            while not (found := next(filter(wanted, self._unclaimed), None)):
                self._unclaimed.append(self._receive())
        finally:
            deadline.cancel()
        self._unclaimed.remove(found)
        return found

    def _receive(self):
        header = self.process.stdout.readline()
        assert header, f"the bridge ended, or the wanted message took over {DEADLINE_SECONDS} seconds"
        while self.process.stdout.readline().strip():
            pass
        return json.loads(self.process.stdout.read(int(header.partition(b":")[2])))
