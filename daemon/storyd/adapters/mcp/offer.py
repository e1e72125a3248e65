"""The tools that one client is offered, and how they are described to it."""

from contextlib import suppress
from typing import Any

import mcp_types as types
from attrs import frozen

from storyd.adapters.mcp.names import with_listed_names
from storyd.analysis.wording import filled_in
from storyd.toolsets.declare import JSON_TEXT, Client, Context, Tool, Toolset
from storyd.toolsets.host import Host
from storyd.workspace.settings import settings
from storyd_shared.errors import StorydError

_JSON_INPUT = {"json": {"type": "boolean", "description": "Answer in JSON."}}
_UNCUT_INPUT = {"json": {"type": "boolean", "description": "No size limit."}}
# Every client pays for the list in tokens, so it leaves out what goes without saying.
_UNLISTED_VALUES = {
    "default": (False, ""),
    "minimum": (0, 1),
    "minLength": (1,),
    "minItems": (1,),
    "contentMediaType": tuple(JSON_TEXT.values()),
}
_ANNOTATIONS = {
    "read": types.ToolAnnotations(read_only_hint=True),
    "builder": types.ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False),
    "project": types.ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=False),
}
_INSTRUCTIONS = (
    "storyd knows this project's design system, and its answers always reflect the files as they are now.",
    "Before you build UI, find the component with {docs search} or {docs list}, and read its props with {docs show}.",
    "Use only props that {docs show} lists; where it says that something is unresolved, read the source it names.",
    "Before you write a component or a story, read {stories instructions}.",
    "After an edit, {stories changed} lists the stories that it reaches.",
    "Check them with {test run}.",
    "Show a visual change to the user with {review create}.",
    "To draft a screen without writing code, start with {mockup blocks}.",
)


@frozen
class Offer:
    """`tools` is by the name under which each is listed."""

    ctx: Context
    tools: dict[str, tuple[Toolset, Tool]]

    @classmethod
    def to(cls, host: Host, client: Client) -> "Offer":
        # The client is told of broken settings when it calls a tool.
        with suppress(StorydError):
            client = with_listed_names(client, host.workspace.read(settings, client.caller))
        tools = {
            client.spell(toolset.id, tool.name, toolset.mcp_separator): (toolset, tool)
            for toolset, tool in host.tools(client)
        }
        return cls(Context(host, client), tools)

    def has(self, toolset_id: str) -> bool:
        return any(toolset.id == toolset_id for toolset, _ in self.tools.values())

    def declarations(self) -> list[types.Tool]:
        return [_declaration(name, toolset, tool) for name, (toolset, tool) in self.tools.items()]

    def instructions(self) -> str:
        """Leaves out each sentence about a tool that is not offered."""
        names = {f"{toolset.id} {tool.name}": name for name, (toolset, tool) in self.tools.items()}
        return " ".join(filled_in(_INSTRUCTIONS, names))


def _brief(field: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in field.items() if value not in _UNLISTED_VALUES.get(key, ())}


def _declaration(name: str, toolset: Toolset, tool: Tool) -> types.Tool:
    schema = tool.schema
    inputs = {key: _brief(field) for key, field in schema["properties"].items()}
    return types.Tool(
        name=name,
        title=tool.title,
        description=tool.description,
        input_schema=schema | {"properties": inputs | (_UNCUT_INPUT if toolset.is_structured else _JSON_INPUT)},
        annotations=_ANNOTATIONS[tool.effect],
    )
