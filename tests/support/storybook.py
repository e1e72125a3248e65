"""The project's real Storybook."""

import contextlib
import http.client
import json
import os
import signal
import socket
import subprocess
import threading

from support.packages import run_tool


def storybook(project, *words):
    return run_tool(project / "node_modules/.bin/storybook", *words, cwd=project.root)


def storybook_index(project):
    output = project.root.parent / "storybook-index.json"
    storybook(project, "index", "-o", output)
    return json.loads(output.read_text())["entries"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class DevServer:
    def __init__(self, process, port):
        self.process = process
        self.port = port

    def call_tool(self, name, arguments):
        """The text of one call to addon-mcp. It needs no handshake."""
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request("POST", "/mcp", json.dumps(message), headers)
            lines = connection.getresponse().read().decode().split("\n")
        result = json.loads(next(line for line in lines if line.startswith("data:")).removeprefix("data:"))["result"]
        return result["content"][0]["text"]


@contextlib.contextmanager
def dev_server(project):
    port = free_port()
    flags = ["--host", "127.0.0.1", "-p", str(port), "--ci", "--no-version-updates", "--disable-telemetry"]
    process = subprocess.Popen(
        [project / "node_modules/.bin/storybook", "dev", *flags],
        cwd=project.root,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )
    try:
        output = []
        for line in process.stdout:
            output.append(line)
            if f":{port}" in line:
                break
        else:
            raise AssertionError(f"Storybook did not start:\n{''.join(output)}")
        threading.Thread(target=process.stdout.read, daemon=True).start()
        yield DevServer(process, port)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
