"""Finds the plug-ins that are installed beside storyd, and keeps a broken one from costing more than itself."""

import importlib
import json
import logging
import os
import re
import sys
import threading
from collections import Counter
from collections.abc import Iterable

from storyd.analysis.schema import camel_case, json_schema
from storyd.toolsets.declare import Toolset
from storyd.toolsets.registry import Registry
from storyd.workspace import disk
from storyd.workspace.facts import PathReader
from storyd.workspace.snapshot import Snapshot
from storyd_shared import filepath
from storyd_shared.usage import GLOBAL_SWITCHES, GLOBAL_VALUED_FLAGS, LOCAL_COMMANDS

log = logging.getLogger(__name__)

PLUGIN_GROUP = "storyd.services"

_NAME = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)*")
_RESERVED_IDS = {*LOCAL_COMMANDS, "tools", "help", "dev", "index", "check", "stats", "init"}
# The flags that every command takes would hide inputs of these names.
_RESERVED_INPUTS = {"input"} | {
    camel_case(flag.removeprefix("--")) for flag in (*GLOBAL_SWITCHES, *GLOBAL_VALUED_FLAGS) if flag.startswith("--")
}
# `invalidate_caches` fails if two threads are in it.
_IMPORT_CACHES = threading.Lock()


def _read_distributions(folder: str) -> list[tuple[str, bool]]:
    """The file that an installer writes last, for each distribution, and whether it is there yet."""
    try:
        records = sorted(f"{folder}/{name}/RECORD" for name in os.listdir(folder) if name.endswith(".dist-info"))
    except OSError:
        return []
    return [(record, os.path.exists(record)) for record in records]


_DISTRIBUTIONS = PathReader(_read_distributions, of_entries=True, is_watched=False)


def _track_installs(snapshot: Snapshot) -> None:
    """So that installing or removing a plug-in needs no restart."""
    for folder in filter(filepath.isabs, sys.path):
        for record, is_written in snapshot.read(_DISTRIBUTIONS, folder):
            if not is_written:
                disk.kind(snapshot, record)


def apply_plugins(registry: Registry) -> None:
    # Imported here because a call to a built-in tool needs no plug-in, and a cold start should not pay for it.
    from importlib.metadata import entry_points

    if registry.snapshot is not None:
        _track_installs(registry.snapshot)
    with _IMPORT_CACHES:
        importlib.invalidate_caches()
    for plugin in sorted(entry_points(group=PLUGIN_GROUP), key=lambda plugin: plugin.name):
        services, toolsets, commands = dict(registry.services), dict(registry.toolsets), dict(registry.commands)
        try:
            registry.apply(plugin.load())
            for id in registry.toolsets.keys() - toolsets.keys():
                _check(registry.toolsets[id], registry)
            for name in registry.commands.keys() - commands.keys():
                _check_inputs(name, json_schema(registry.commands[name].input)["properties"])
        except (Exception, SystemExit) as error:
            log.info("The plug-in %s failed to load", plugin.name, exc_info=True)
            registry.services, registry.toolsets, registry.commands = services, toolsets, commands
            registry.broken_plugins[plugin.name] = f"{type(error).__name__}: {error}"


def _check(toolset: Toolset, registry: Registry) -> None:
    """Raises now whatever would otherwise break every list of tools, or make a tool impossible to call."""
    if toolset.id in _RESERVED_IDS or toolset.id in registry.commands:
        raise ValueError(f'"{toolset.id}" is a command of storyd, and cannot be the id of a toolset')
    for name in (toolset.id, *(tool.name for tool in toolset.tools)):
        if not _NAME.fullmatch(name):
            raise ValueError(f'"{name}" must be lower-case words joined by hyphens')
    mcp_names = Counter(owner.mcp_name(tool) for owner, tool in registry.tools())
    for tool in toolset.tools:
        inputs = json.loads(json.dumps(tool.schema))["properties"]
        if mcp_names[toolset.mcp_name(tool)] > 1:
            raise ValueError(f'Two tools are named "{toolset.mcp_name(tool)}"')
        if not all(isinstance(text, str) for text in (toolset.description, tool.title, tool.description)):
            raise ValueError(f'The title and the descriptions of "{tool.name}" must be strings')
        if tool.effect not in ("read", "builder", "project"):
            raise ValueError(f'The effect of "{tool.name}" must be "read", "builder" or "project"')
        if tool.positional not in (None, *inputs):
            raise ValueError(f'"{tool.name}" has no input "{tool.positional}" to take as its positional')
        _check_inputs(tool.name, inputs)


def _check_inputs(owner: str, inputs: Iterable[str]) -> None:
    if taken := sorted(_RESERVED_INPUTS.intersection(inputs)):
        raise ValueError(f'"{owner}" cannot have the input "{taken[0]}", which is a flag of every command')
