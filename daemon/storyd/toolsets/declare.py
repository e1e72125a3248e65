"""How a tool is declared. CLI flags, help, MCP schemas and the reference all derive from this."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, Protocol, TypeVar

from attrs import Factory, frozen

from storyd.analysis.diagnostics import Diagnostic
from storyd.analysis.schema import camel_case, json_schema
from storyd.services.service import Service
from storyd.services.telemetry import Telemetry
from storyd.toolsets.reports import Report
from storyd.workspace.caller import Caller
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.workspace import Workspace

T = TypeVar("T")
S = TypeVar("S", bound=Service)

Effect = Literal["read", "builder", "project"]
Format = Literal["markdown", "json"]
Consumer = Literal["cli", "sdk", "mcp"]

# Keywords for a `param` that takes JSON or its text. The CLI passes the text on unparsed, for the tool to diagnose.
JSON_TEXT = {"contentMediaType": "application/json"}


@frozen
class Outcome:
    """`ok` is false for an answer such as "not found". A handler that cannot answer raises a StorydError."""

    ok: bool
    data: Any
    markdown: str
    # Counts and ids. The toolset layer completes them into `report`, which a handler leaves alone.
    telemetry: dict[str, Any] | None = None
    # PNGs. MCP clients get them as image content; for others the handler has saved them to files.
    images: tuple[bytes, ...] = ()
    report: Report | None = None


@frozen
class Client:
    """What an adapter knows of its caller. `safe` and `toolsets` can only narrow what the settings allow."""

    consumer: Consumer
    format: Format = "markdown"
    caller: Caller = Factory(Caller)
    safe: bool = False
    toolsets: frozenset[str] | None = None
    cwd: str | None = None
    # The absolute path that -o names. A tool writes only an image there; the client writes any other answer.
    output: str | None = None
    # Whether the caller's stdout leads to a file of its own, as after `> FILE`.
    is_redirected: bool = False
    # Whether `format` is JSON only because the tool has no other form for this caller.
    is_json_unasked: bool = False
    # The names under which the caller knows some tools, by their usual ones.
    tool_names: Mapping[str, str] = Factory(dict)
    # Called before a tool with effects starts, so that a lost reply does not make the client send it again.
    before_effect: Callable[[], None] = lambda: None

    @property
    def is_for_a_file(self) -> bool:
        return self.output is not None or self.is_redirected

    @property
    def is_limited(self) -> bool:
        """Whether the answer in `format` must stay under 40 kB: it is not for a file, and JSON was not asked for."""
        return not self.is_for_a_file and (self.format == "markdown" or self.is_json_unasked)

    def spell(self, toolset: str, tool: str, mcp_separator: str = "-") -> str:
        """A tool's name as this caller would call it."""
        name = spell_tool(self.consumer, toolset, tool, mcp_separator)
        return self.tool_names.get(name, name)


class Web(Protocol):
    """The web servers, which the adapter that makes a host gives it."""

    def link(self, path: str) -> str | None:
        """A page of the viewer, with the secret. None if this process ends before the link could be opened."""

    def frame_origin(self) -> str:
        """Where the project's Storybook is served with storyd's script in it."""

    def static_page(self, name: str, title: str, data: object) -> str:
        """One of the viewer's pages as HTML that needs no server. `data` is JSON for its script."""

    def close(self) -> None: ...


class Registered(Protocol):
    """The toolsets that there are, and for each that is absent the reason, both by id."""

    toolsets: dict[str, "Toolset"]
    absent: dict[str, str]


class ToolHost(Protocol):
    """What a handler may ask of the Host that runs it."""

    workspace: Workspace
    telemetry: Telemetry
    web: Web | None

    def registry(self, caller: Caller) -> Registered: ...

    def service(self, kind: type[S]) -> S: ...

    def tools(self, client: Client) -> list[tuple["Toolset", "Tool"]]: ...

    def call(self, name: str, arguments: object, client: Client) -> Outcome: ...

    def diagnostics(self, snapshot: Snapshot) -> list[Diagnostic]: ...


@frozen
class Context:
    host: ToolHost
    client: Client
    origin: str | None = None

    @property
    def format(self) -> Format:
        return self.client.format

    @property
    def consumer(self) -> Consumer:
        return self.client.consumer

    @property
    def is_limited(self) -> bool:
        return self.client.is_limited

    def spell(self, toolset: str, tool: str, mcp_separator: str = "-") -> str:
        return self.client.spell(toolset, tool, mcp_separator)

    def read(self, question: Callable[[Snapshot], T]) -> T:
        return self.host.workspace.read(question, self.client.caller)

    def service(self, service: type[S]) -> S:
        return self.host.service(service)


@frozen(eq=False)
class Tool:
    """`name` is kebab-case. `input` is an attrs class of `param` fields; `positional` names its main one."""

    name: str
    title: str
    description: str
    effect: Effect
    input: type
    handler: Callable[[Any, Context], Outcome]
    positional: str | None = None
    # For an answer over the size limit: a sentence on how to ask for less, and the keys of `data` that are of use
    # only whole. Those are left out rather than cut, so that nobody saves a part in place of all.
    narrowing: str = ""
    uncuttable: tuple[str, ...] = ()
    # Whether its text is a source file, which `> FILE` must get whole.
    prints_source: bool = False

    @property
    def schema(self) -> dict[str, Any]:
        return json_schema(self.input)


@frozen(eq=False)
class Toolset:
    """Over MCP a structured toolset always answers in JSON, and an outcome that is not `ok` is no tool error."""

    id: str
    description: str
    tools: tuple[Tool, ...]
    mcp_separator: Literal["-", "_"] = "-"
    is_structured: bool = False

    def mcp_name(self, tool: Tool) -> str:
        return spell_tool("mcp", self.id, tool.name, self.mcp_separator)

    def reference(self, tool: Tool) -> str:
        return spell_tool("sdk", self.id, tool.name)


@frozen
class NoInput:
    pass


@frozen
class Printed:
    """`text` None means that the result is the JSON, with or without --json. Warnings go to stderr."""

    data: Any
    text: str | None = None
    ok: bool = True
    warnings: tuple[str, ...] = ()
    wrote_output: bool = False


@frozen(eq=False)
class Command:
    """A top-level CLI command. Unlike a tool it is for people and scripts alone, and has no size limit."""

    name: str
    description: str
    input: type
    run: Callable[[Any, Context], Printed]
    positional: str | None = None


def spell_tool(consumer: Consumer, toolset: str, tool: str, mcp_separator: str = "-") -> str:
    """A tool's usual name, for this kind of consumer."""
    if consumer == "mcp":
        return f"{toolset}-{tool}".replace("-", mcp_separator)
    return f"storyd {toolset} {tool}" if consumer == "cli" else f"{toolset}.{camel_case(tool)}"
