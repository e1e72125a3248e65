"""`storyd serve` and `storyd open`."""

import contextlib
import json
import os
import re
from collections.abc import Callable

from storyd_client.arguments import Arguments
from storyd_client.connection import exchange, request
from storyd_client.loss import MOST_ATTEMPTS, ConnectionLost, lost
from storyd_client.runtime import Runtime
from storyd_client.tracking import is_tracked
from storyd_shared.errors import StorydError
from storyd_shared.framing import CHUNK_BYTES, Frames
from storyd_shared.notices import STOPPING

Show = Callable[[object, str], None]

_HIGHEST_PORT = 65535


def _port(given: str | None) -> int | None:
    if given is None:
        return None
    if not re.fullmatch(r"[0-9]{1,5}", given) or int(given) > _HIGHEST_PORT:
        raise StorydError("usage", f'--port takes a number up to {_HIGHEST_PORT}, and not "{given}".')
    return int(given)


def _serve_params(arguments: Arguments) -> dict[str, object]:
    mcp_on, mcp_off, safe = arguments.take("--mcp"), arguments.take("--no-mcp"), arguments.take("--safe")
    arguments.expect_nothing_more()
    if mcp_on and mcp_off:
        raise StorydError("usage", "Give either --mcp or --no-mcp, not both.")
    return {
        "port": _port(arguments.values.get("port")),
        "mcp": mcp_on if mcp_on or mcp_off else None,
        "safe": safe,
        # The daemon may have started in another environment.
        "token": os.environ.get("STORYD_MCP_TOKEN"),
        "isTracked": is_tracked(),
    }


def serve(runtime: Runtime, arguments: Arguments, show: Show) -> None:
    """Serves until the daemon is stopped on purpose. One that dies is replaced, on the same port."""
    params = _serve_params(arguments)
    shown, failures = None, 0
    while failures < MOST_ATTEMPTS:
        failures += 1
        with contextlib.suppress(ConnectionLost, ConnectionError), runtime.connect_or_start() as connection:
            reply = exchange(connection, "storyd/serve", params, lambda message: None)
            failures = 0
            if reply != shown:
                shown = reply
                mcp = f"\nMCP: {reply['url']}{reply['mcp']['path']}" if "mcp" in reply else ""
                show(reply, f"Serving at {reply['url']} until you press Ctrl+C.\nViewer: {reply['viewer']}{mcp}")
            frames = Frames()
            while chunk := connection.recv(CHUNK_BYTES):
                if any(json.loads(body).get("method") == STOPPING for body in frames.feed(chunk)):
                    return
    raise lost(runtime, may_have_written=False)


def open_viewer(runtime: Runtime, arguments: Arguments, show: Show) -> None:
    only_print = arguments.take("--print")
    reply = request(runtime, "storyd/cli", {"args": arguments.words, "json": True}, lambda message: None)
    address = json.loads(reply["stdout"])
    show(address, address["url"])
    if not only_print:
        import webbrowser

        webbrowser.open(address["url"])
