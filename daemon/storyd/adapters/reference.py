"""The tool reference, from the declarations: python -m storyd.adapters.reference > docs/tools.md"""

import json
from collections.abc import Iterator
from typing import Any

from storyd.adapters.mcp.names import FORMER_NAMES
from storyd.analysis.settings import Settings
from storyd.toolsets.builtin import register_builtins
from storyd.toolsets.declare import Tool, Toolset, spell_tool
from storyd.toolsets.registry import Registry

_PREFACE = """# Tools

<!-- Generated: python -m storyd.adapters.reference > docs/tools.md -->

Each tool is one declaration, reached from the command line, [MCP](mcp.md) and the [Python SDK](sdk.md).
On the command line an input is a flag, in camelCase or kebab-case. Over MCP every tool also takes `json`.

A `read` tool changes nothing. A `builder` tool writes only mockups and reviews. A `project` tool runs the project's
tests or changes its source, and safe mode leaves it out. Previews and screenshots are `read`,
and may start Storybook."""


def _type(schema: dict[str, Any]) -> str:
    if "enum" in schema:
        return ", ".join(f"`{option}`" for option in schema["enum"])
    if "anyOf" in schema:
        return " or ".join(map(_type, schema["anyOf"]))
    if schema.get("type") == "array" and schema["items"]:
        return f"list of {_type(schema['items'])}"
    return str(schema.get("type", "any")).replace("array", "list")


def _rows(schema: dict[str, Any], prefix: str, positional: str | None) -> Iterator[str]:
    for key, field in schema.get("properties", {}).items():
        notes = ["required"] if key in schema.get("required", ()) else []
        notes += ["positional"] if key == positional else []
        notes += [f"default `{json.dumps(field['default'])}`"] if field.get("default") else []
        notes += [f"{bound} {field[bound]}" for bound in ("minimum", "maximum") if bound in field]
        meaning = field["description"].replace("|", "\\|")
        yield f"| `{prefix}{key}` | {_type(field)} | {meaning} | {', '.join(notes)} |"
        items = field.get("items", {})
        for member in items.get("anyOf", [items]):
            yield from _rows(member, f"{prefix}{key}[].", None)
        yield from _rows(field, f"{prefix}{key}.", None)


def _section(toolset: Toolset, tool: Tool) -> str:
    mcp_name = toolset.mcp_name(tool)
    former = f" (formerly `{FORMER_NAMES[mcp_name]}`)" if mcp_name in FORMER_NAMES else ""
    names = f"MCP: `{mcp_name}`{former}. SDK: `{toolset.reference(tool)}`. Effect: `{tool.effect}`."
    rows = list(_rows(tool.schema, "", tool.positional))
    table = ["\n".join(["| Input | Type | Meaning | |", "|---|---|---|---|", *rows])] if rows else []
    return "\n\n".join([f"### `{spell_tool('cli', toolset.id, tool.name)}`", tool.description, names, *table])


def tool_reference() -> str:
    registry = Registry(Settings())
    registry.apply(register_builtins)
    blocks = [_PREFACE]
    for toolset in registry.toolsets.values():
        blocks += [f"## {toolset.id}", toolset.description, *(_section(toolset, tool) for tool in toolset.tools)]
    return "\n\n".join(blocks)


if __name__ == "__main__":
    print(tool_reference())
