"""Command-line words in, text for the terminal out. The `storyd` command only carries them here."""

from typing import Any

import orjson

from storyd.adapters.commands import COMMANDS
from storyd.adapters.flags import flags_help, kebab_case, parse_flags, tool_help, toolsets_help
from storyd.adapters.invocation import Invocation, Mode, typed_on_cli
from storyd.analysis.schema import InvalidData, json_schema, structure
from storyd.analysis.suggest import closest, did_you_mean
from storyd.toolsets.declare import Client, Command, Context, Printed, Tool, Toolset
from storyd.toolsets.host import Host
from storyd.toolsets.registry import Registry
from storyd_shared.errors import StorydError
from storyd_shared.usage import LOCAL_COMMANDS


def run_cli(host: Host, words: list[str], client: Client, requested_mode: Mode | None = None) -> dict[str, Any]:
    # These need no registry, so that `check` can report the broken settings that prevent one.
    if words and words[0] in COMMANDS:
        return _reply(_run_command(host, COMMANDS[words[0]], words[1:], client), client)
    registry = host.registry(client.caller, next((word for word in words if word != "tools"), None))
    if words and words[0] in registry.commands:
        return _reply(_run_command(host, registry.commands[words[0]], words[1:], client), client)
    with Invocation(host, "cli", requested_mode, typed_on_cli(words)) as invocation:
        toolset, tool, flags = _select(registry, words)
        if toolset is None or tool is None:
            text = help_text(registry, words)
            invocation.asked_for_help()
            return _reply(Printed({"help": text}, text), client)
        name = f"storyd {toolset.id} {tool.name}"
        outcome = host.call(name, parse_flags(flags, tool.schema, tool.positional, name), client)
        printed = Printed(outcome.data, outcome.markdown, outcome.ok, wrote_output=bool(outcome.images))
        reply = _reply(printed, client)
        invocation.answered(outcome, reply["stdout"])
        return reply


def _reply(printed: Printed, client: Client) -> dict[str, Any]:
    if client.format == "json" or printed.text is None:
        stdout = orjson.dumps(printed.data, option=orjson.OPT_INDENT_2).decode()
    else:
        stdout = printed.text
    return {
        "ok": printed.ok,
        "stdout": stdout,
        "stderr": "\n".join(printed.warnings),
        "wroteOutput": printed.wrote_output,
    }


def _run_command(host: Host, command: Command, flags: list[str], client: Client) -> Printed:
    name = f"storyd {command.name}"
    try:
        given: object = structure(
            parse_flags(flags, json_schema(command.input), command.positional, name), command.input
        )
    except InvalidData as invalid:
        raise StorydError("usage", f"{invalid} See `{name} --help`.") from None
    return command.run(given, Context(host, client))


def _select(registry: Registry, words: list[str]) -> tuple[Toolset | None, Tool | None, list[str]]:
    words = words[1:] if words[:1] == ["tools"] else words
    if not words:
        return None, None, []
    toolset = registry.toolsets.get(words[0])
    if toolset is None:
        if words[0] in registry.absent:
            raise StorydError("tool-unknown", f'The toolset "{words[0]}" is not available. {registry.absent[words[0]]}')
        hint = did_you_mean(closest(words[0], [*registry.toolsets, *registry.commands, *COMMANDS, *LOCAL_COMMANDS]))
        message = f'There is no command or toolset "{words[0]}".{hint}{registry.plugin_note()} See `storyd --help`.'
        raise StorydError("tool-unknown", message)
    if len(words) == 1:
        return toolset, None, []
    tools = {tool.name: tool for tool in toolset.tools}
    if kebab_case(words[1]) not in tools:
        hint = did_you_mean(closest(words[1], tools))
        raise StorydError("tool-unknown", f'"{toolset.id}" has no tool "{words[1]}".{hint} It has: {", ".join(tools)}.')
    return toolset, tools[kebab_case(words[1])], words[2:]


def help_text(registry: Registry, words: list[str]) -> str:
    if words and (command := (registry.commands | COMMANDS).get(words[0])):
        return flags_help(f"storyd {command.name}", command.description, json_schema(command.input), command.positional)
    toolset, tool, _ = _select(registry, words)
    if toolset is not None and tool is not None:
        return tool_help(toolset, tool)
    return toolsets_help([toolset] if toolset else list(registry.toolsets.values()))
