"""The custom JSON-RPC methods that need no connection of their own. docs/protocol.md describes them."""

import base64
from collections.abc import Callable
from typing import Any

from attrs import Factory, evolve, frozen

from storyd.adapters.cli import run_cli
from storyd.adapters.commands import COMMANDS, CheckInput
from storyd.adapters.invocation import Invocation, Mode, typed_in_sdk
from storyd.analysis.schema import InvalidData, param, structure
from storyd.toolsets.declare import Client, Context, Format, NoInput
from storyd.toolsets.host import Host
from storyd_shared.errors import StorydError

_CWD = "The folder that relative paths start from."
_REQUESTED_MODE = "How the caller chose to be answered. Without it, no usage record is kept."


@frozen
class CallParams:
    tool: str = param("Such as docs.showStory.")
    input: dict[str, Any] = param("The tool's input.", default=Factory(dict))
    format: Format = param("Which form the caller will use.", default="markdown")
    cwd: str | None = param(_CWD, default=None)
    requested_mode: Mode | None = param(_REQUESTED_MODE, default=None)


@frozen
class CliParams:
    args: list[str] = param("The words after `storyd`, less the flags that every command takes.")
    json: bool = param("Whether --json was given.", default=False)
    cwd: str | None = param(_CWD, default=None)
    output: str | None = param("The absolute path that -o names. Only an image is written there.", default=None)
    redirected: bool = param("Whether stdout leads to a file, so that exported code is not cut.", default=False)
    requested_mode: Mode | None = param(_REQUESTED_MODE, default=None)


def _call(host: Host, params: CallParams, client: Client) -> dict[str, Any]:
    with Invocation(host, "sdk", params.requested_mode, typed_in_sdk(params.tool)) as invocation:
        outcome = host.call(params.tool, params.input, evolve(client, format=params.format, cwd=params.cwd))
        invocation.answered(outcome, outcome.markdown)
    return {
        "ok": outcome.ok,
        "data": outcome.data,
        "markdown": outcome.markdown,
        "report": outcome.report and outcome.report.as_json(),
        **({"image": base64.b64encode(outcome.images[0]).decode()} if outcome.images else {}),
    }


def _cli(host: Host, params: CliParams, client: Client) -> dict[str, Any]:
    format: Format = "json" if params.json else "markdown"
    client = evolve(client, consumer="cli", format=format, cwd=params.cwd)
    client = evolve(client, output=params.output, is_redirected=params.redirected)
    return run_cli(host, params.args, client, params.requested_mode)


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
    "storyd/check": (
        CheckInput,
        lambda host, params, client: COMMANDS["check"].run(params, Context(host, client)).data,
    ),
    "storyd/rescan": (NoInput, _rescan),
}


def run_method(host: Host, method: str, params: object, client: Client) -> Any:
    declaration, run = METHODS[method]
    try:
        given: object = structure({} if params is None else params, declaration)
    except InvalidData as invalid:
        raise StorydError("params-invalid", f"Invalid params for {method}. {invalid}") from None
    return run(host, given, client)
