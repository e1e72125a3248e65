"""storyd.json."""

from typing import Any, Literal

from attrs import Factory, frozen

from storyd.analysis.diagnostics import Diagnostic, SourceError
from storyd.analysis.json_text import Locator, parse_json
from storyd.analysis.schema import InvalidData, describe_problem, json_schema, param, structure

Access = Literal["full", "safe"]

_TOOLSET_GROUPS = {"dev": ("stories", "review")}


@frozen
class McpSettings:
    path: str = param("The route of MCP over HTTP.", default="/__mcp", pattern="^/[A-Za-z0-9_.~/-]+$")
    allowed_origins: list[str] = param("More origins that may call the route.", default=Factory(list))
    tool_names: Literal["current", "addon-0.x"] = param("Which tool names to list.", default="current")


@frozen
class Ref:
    url: str = param("A Storybook's address, or a folder that holds its `manifests`.", minLength=1)
    title: str | None = param("The name to show.", default=None)


@frozen
class LibrarySettings:
    include: list[str] = param("More packages, or entries of them, to read components from.", default=Factory(list))
    exclude: list[str] = param("Packages to leave out. `*` stands for any text.", default=Factory(list))


@frozen
class LintSettings:
    off: list[str] = param("Rules to turn off, by code.", default=Factory(list))
    ignore: list[str] = param("Paths that are not linted, as in .gitignore.", default=Factory(list))


@frozen
class Settings:
    config_dir: str = param("Storybook's config folder, from the project root.", default=".storybook", minLength=1)
    mockups_dir: str = param("The folder of mockups, from the project root.", default="mockups", minLength=1)
    refs: dict[str, Ref] = param("Other design systems to read, by id.", default=Factory(dict))
    libraries: LibrarySettings = param("Which packages are libraries.", default=Factory(LibrarySettings))
    lint: LintSettings = param("What `code lint` leaves alone.", default=Factory(LintSettings))
    storybook_url: str | None = param("The address of this project's running Storybook.", default=None)
    remote_origins: list[str] = param("Origins that a mockup may load from.", default=Factory(list))
    toolsets: dict[str, bool] = param("Turns a toolset off, by id. `dev` is stories and review.", default=Factory(dict))
    access: Access = param("`safe` changes no source and runs no test. It may start Storybook.", default="full")
    mcp: bool | McpSettings = param("MCP over HTTP.", default=False)
    telemetry: bool = param("Keeps local usage records.", default=True)

    @property
    def mcp_options(self) -> McpSettings:
        return self.mcp if isinstance(self.mcp, McpSettings) else McpSettings()

    def enables(self, toolset: str) -> bool:
        groups = [group for group, members in _TOOLSET_GROUPS.items() if toolset in members]
        return next((self.toolsets[name] for name in (toolset, *groups) if name in self.toolsets), True)


def expand_toolsets(names: list[str]) -> frozenset[str]:
    return frozenset(member for name in names for member in _TOOLSET_GROUPS.get(name, (name,)))


def settings_schema() -> dict[str, Any]:
    schema = json_schema(Settings)
    schema["properties"]["$schema"] = {"type": "string"}
    return {"$schema": "http://json-schema.org/draft-07/schema#", "title": "storyd.json", **schema}


def read_settings(path: str, text: str) -> Settings | tuple[Diagnostic, ...]:
    try:
        data = parse_json(text)
        if isinstance(data, dict):
            data.pop("$schema", None)
        return structure(data, Settings)
    except SourceError as error:
        return (error.diagnostic(path),)
    except InvalidData as invalid:
        locator = Locator(text)
        return tuple(
            Diagnostic(path, locator.span(where, key=True), "settings-invalid", describe_problem(where, message))
            for where, message in invalid.problems
        )
