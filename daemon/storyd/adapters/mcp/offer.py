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

# The instructions describe it, once for all tools.
_JSON_INPUT = {"json": {"type": "boolean"}}
# Every client pays for the list in tokens, so it leaves out what goes without saying.
_UNLISTED_VALUES: dict[str, tuple[object, ...]] = {
    "additionalProperties": (False,),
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
    "Before you build UI, look here first, and not in node_modules or on the web: {docs search} finds the project's "
    "components, those of its installed libraries, and icons, by name or purpose.",
    "Take colors, spacing and other values from {docs tokens}.",
    "Use only props that {docs show} lists; its `props` input opens those that it folds.",
    "Where {docs show} says that something is unresolved, read the source it names.",
    "Before you change something shared, see its uses with {code usages}.",
    "Before you write a component or a story, read {stories instructions}.",
    "After an edit, {stories changed} lists the stories that it reaches.",
    "{stories diff} says what it looks like.",
    "Check them with {test run}.",
    "Show a visual change to the user with {review create}.",
    "To draft a screen that people can try, start with {mockup blocks}.",
    "Every tool takes `json`, for its complete answer as JSON.",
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
        return [_declaration(name, tool) for name, (_, tool) in self.tools.items()]

    def instructions(self) -> str:
        """Leaves out each sentence about a tool that is not offered."""
        names = {f"{toolset.id} {tool.name}": name for name, (toolset, tool) in self.tools.items()}
        return " ".join(filled_in(_INSTRUCTIONS, names))


def _brief(schema: dict[str, Any], *, is_item: bool = False) -> dict[str, Any]:
    """The fields of a list's items go by their names and by the list's description."""
    brief = {key: value for key, value in schema.items() if value not in _UNLISTED_VALUES.get(key, ())}
    if is_item:
        brief.pop("description", None)
    if "properties" in brief:
        brief["properties"] = {name: _brief(field, is_item=is_item) for name, field in brief["properties"].items()}
    if "items" in brief:
        brief["items"] = _brief(brief["items"], is_item=True)
    if "anyOf" in brief:
        brief["anyOf"] = [_brief(choice, is_item=is_item) for choice in brief["anyOf"]]
    return brief


def _declaration(name: str, tool: Tool) -> types.Tool:
    schema = _brief(tool.schema)
    return types.Tool(
        name=name,
        title=tool.title,
        description=tool.description,
        input_schema=schema | {"properties": schema["properties"] | _JSON_INPUT},
        annotations=_ANNOTATIONS[tool.effect],
    )
