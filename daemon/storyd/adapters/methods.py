"""The custom JSON-RPC methods that need no connection of their own. docs/protocol.md describes them."""

from collections.abc import Callable
from typing import Any

from attrs import Factory, evolve, frozen

from storyd.adapters.cli import run_cli
from storyd.adapters.commands import COMMANDS
from storyd.analysis.schema import InvalidData, param, structure
from storyd.toolsets.declare import Client, Context, Format, NoInput
from storyd.toolsets.host import Host
from storyd_client.errors import StorydError


@frozen
class CallParams:
    tool: str = param("Such as docs.showStory.")
    input: dict[str, Any] = param("The tool's input.", default=Factory(dict))
    format: Format = param("Which form the caller will use.", default="markdown")


@frozen
class CliParams:
    args: list[str] = param("The words after `storyd`, less the flags that every command takes.")
    json: bool = param("Whether --json was given.", default=False)
    cwd: str | None = param("The folder that relative paths start from.", default=None)
    output: str | None = param("The absolute path that -o names. Only an image is written there.", default=None)


def _call(host: Host, params: CallParams, client: Client) -> dict[str, Any]:
    outcome = host.call(params.tool, params.input, evolve(client, format=params.format))
    return {"ok": outcome.ok, "data": outcome.data, "markdown": outcome.markdown, "telemetry": outcome.telemetry}


def _cli(host: Host, params: CliParams, client: Client) -> dict[str, Any]:
    format: Format = "json" if params.json else "markdown"
    return run_cli(
        host, params.args, evolve(client, consumer="cli", format=format, cwd=params.cwd, output=params.output)
    )


def _describe(host: Host, _: NoInput, client: Client) -> dict[str, Any]:
    tools = [
        {
            "tool": toolset.reference(tool),
            "title": tool.title,
            "description": tool.description,
            "effect": tool.effect,
            "inputSchema": tool.schema,
        }
        for toolset, tool in host.tools(client)
    ]
    return {"tools": tools}


def _rescan(host: Host, _: NoInput, client: Client) -> dict[str, Any]:
    host.workspace.store.reset()
    return {"revision": host.workspace.store.revision.number}


METHODS: dict[str, tuple[type, Callable[[Host, Any, Client], Any]]] = {
    "storyd/call": (CallParams, _call),
    "storyd/cli": (CliParams, _cli),
    "storyd/describe": (NoInput, _describe),
    "storyd/index": (NoInput, lambda host, params, client: COMMANDS["index"].run(params, Context(host, client)).data),
    "storyd/check": (NoInput, lambda host, params, client: COMMANDS["check"].run(params, Context(host, client)).data),
    "storyd/rescan": (NoInput, _rescan),
}


def run_method(host: Host, method: str, params: object, client: Client) -> Any:
    declaration, run = METHODS[method]
    try:
        given: object = structure({} if params is None else params, declaration)
    except InvalidData as invalid:
        raise StorydError("params-invalid", f"Invalid params for {method}. {invalid}") from None
    return run(host, given, client)
