"""One project's live services and tools. Every adapter goes through here."""

import os
import re
import threading
from typing import Any, TypeVar, cast

from attrs import evolve, frozen

from storyd.analysis.diagnostics import Diagnostic, Span
from storyd.analysis.schema import InvalidData, structure
from storyd.analysis.settings import Settings
from storyd.analysis.suggest import closest, did_you_mean
from storyd.services.service import Service
from storyd.services.telemetry import Telemetry
from storyd.toolsets.budget import fit, fit_data
from storyd.toolsets.builtin import BUILT_IN_TOOLSETS, register_builtins
from storyd.toolsets.declare import Client, Context, Outcome, Tool, Toolset, Web
from storyd.toolsets.plugins import apply_plugins
from storyd.toolsets.registry import Registry
from storyd.toolsets.reports import complete_report
from storyd.workspace.caller import Caller
from storyd.workspace.settings import DiagnosedError, settings
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.workspace import Workspace
from storyd_shared import __version__
from storyd_shared.errors import StorydError
from storyd_shared.project import SETTINGS_FILE

S = TypeVar("S", bound=Service)

_LONGEST_NAME_SHOWN = 200
_ASKING_FOR_ALL = {"cli": "--json", "mcp": "`json: true`", "sdk": "the JSON format"}


class NoSuchTool(StorydError):
    """The name is of no tool at all, and not of one that this project has turned off or cannot run."""


def build_registry(chosen: Settings, snapshot: Snapshot | None = None, focus: str | None = None) -> Registry:
    registry = Registry(chosen, snapshot, focus)
    registry.apply(register_builtins)
    if focus is None:
        apply_plugins(registry)
    registry.snapshot = None
    return registry


@query
def _registry(snapshot: Snapshot, focus: str | None = None) -> Registry:
    return build_registry(settings(snapshot), snapshot, focus)


def _within_limit(outcome: Outcome, tool: Tool, client: Client) -> Outcome:
    """Cuts what a model will read. An answer for a file stays whole, as does JSON that was asked for."""
    if client.is_for_a_file:
        return outcome
    remedy = f"{tool.narrowing} Ask again with {_ASKING_FOR_ALL[client.consumer]} for all of it.".lstrip()
    data = fit_data(outcome.data, remedy, tool.uncuttable) if client.is_json_unasked else outcome.data
    return evolve(outcome, data=data, markdown=fit(outcome.markdown, remedy))


def _absence(registry: Registry, name: str, client: Client) -> StorydError:
    """Says why there is no tool of this name."""
    name = name[:_LONGEST_NAME_SHOWN]
    for toolset, reason in registry.absent.items():
        if name.startswith(toolset):
            return StorydError("tool-unknown", f"There is no tool {name}. {reason}")
    hint = did_you_mean(closest(name, registry.named(client.consumer))) + registry.plugin_note()
    return NoSuchTool("tool-unknown", f"There is no tool {name}.{hint}")


def _refusal(registry: Registry, client: Client, toolset: Toolset, tool: Tool) -> str | None:
    if client.toolsets is not None and toolset.id not in client.toolsets:
        return "This connection was opened without its toolset."
    if tool.effect == "project" and (client.safe or registry.settings.access == "safe"):
        return "Safe mode changes no source file and runs no test."
    return None


@frozen
class ChosenTool:
    """A tool that a client may call, under the name that it used."""

    name: str
    toolset: Toolset
    tool: Tool
    settings: Settings


class Host:
    web: Web | None = None

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.telemetry = Telemetry(workspace)
        self._lock = threading.Lock()
        self._services: dict[type[Service], Service] = {}
        self._settings: Settings | None = None

    def registry(self, caller: Caller, toolset: str | None = None) -> Registry:
        """With `toolset`, the registry may hold nothing but that one. If that is absent, it is whole."""
        if toolset in BUILT_IN_TOOLSETS:
            focused = self.workspace.read(lambda snapshot: _registry(snapshot, toolset), caller)
            # A change of settings may have turned off a running service, which only the whole registry shows.
            if toolset in focused.toolsets and self._settings in (None, focused.settings):
                self._settings = focused.settings
                return focused
        registry = self.workspace.read(_registry, caller)
        self._settings = registry.settings
        with self._lock:
            dropped = [self._services.pop(kind) for kind in self._services.keys() - set(registry.services.values())]
        for service in dropped:
            service.close()
        return registry

    def service(self, kind: type[S]) -> S:
        with self._lock:
            if kind not in self._services:
                self._services[kind] = kind(self.workspace)
            return cast(S, self._services[kind])

    def services(self, snapshot: Snapshot) -> list[Service]:
        return [self.service(kind) for kind in _registry(snapshot).services.values()]

    def tools(self, client: Client) -> list[tuple[Toolset, Tool]]:
        try:
            registry = self.registry(client.caller)
        except DiagnosedError:
            # Broken settings must not end a client's start-up. It is told of them when it calls a tool.
            registry = build_registry(Settings(access="safe"))
        return [pair for pair in registry.tools() if _refusal(registry, client, *pair) is None]

    def call(self, name: str, arguments: object, client: Client) -> Outcome:
        return self.run(self.find(name, client), arguments, client)

    def find(self, name: str, client: Client) -> ChosenTool:
        """`name` is spelt as the client's kind of consumer spells it."""
        registry = self.registry(client.caller, re.split(r"[-_. ]", name.removeprefix("storyd "))[0])
        if name not in registry.named(client.consumer):
            # The id of a plug-in's toolset may start like a built-in one.
            registry = self.registry(client.caller)
        named = registry.named(client.consumer)
        if name not in named:
            raise _absence(registry, name, client)
        toolset, tool = named[name]
        if refusal := _refusal(registry, client, toolset, tool):
            raise StorydError("tool-refused", f"{name} is not available. {refusal}")
        return ChosenTool(name, toolset, tool, registry.settings)

    def run(self, chosen: ChosenTool, arguments: object, client: Client) -> Outcome:
        tool = chosen.tool
        try:
            given: object = structure(arguments, tool.input)
        except InvalidData as invalid:
            raise StorydError("input-invalid", f"Invalid arguments for {chosen.name}. {invalid}") from None
        if tool.effect != "read":
            client.before_effect()
        if client.is_redirected and not tool.prints_source:
            # An agent's shell often sends stdout to a file, and then reads that file to the model.
            client = evolve(client, is_redirected=False)
        outcome = tool.handler(given, Context(self, client, chosen.settings.storybook_url))
        report = complete_report(chosen.toolset.id, tool.name, outcome.telemetry)
        return _within_limit(evolve(outcome, report=report), tool, client)

    def diagnostics(self, snapshot: Snapshot) -> list[Diagnostic]:
        found: set[Diagnostic] = set()
        try:
            for service in self.services(snapshot):
                found.update(service.diagnostics(snapshot))
            for name, reason in _registry(snapshot).broken_plugins.items():
                message = f'The plug-in "{name}" was skipped. {reason}'
                found.add(Diagnostic(f"{snapshot.root}/{SETTINGS_FILE}", Span(), "plugin-broken", message, "warning"))
        except DiagnosedError as error:
            found.update(error.diagnostics)
        return sorted(found)

    def status(self) -> dict[str, Any]:
        def read(snapshot: Snapshot) -> dict[str, Any]:
            status: dict[str, Any] = {"revision": snapshot.revision}
            try:
                for service in self.services(snapshot):
                    status |= service.status(snapshot)
                if broken := _registry(snapshot).broken_plugins:
                    status["brokenPlugins"] = broken
            except StorydError as error:
                status["error"] = error.as_json()
            return status

        return {
            "running": True,
            "pid": os.getpid(),
            "version": __version__,
            "root": self.workspace.root,
            **self.workspace.read(read, Caller(trusted=False)),
            "watcher": self.workspace.store.watcher.status(),
            "compiler": self.workspace.compiler.status(),
        }

    def close(self) -> None:
        if self.web is not None:
            self.web.close()
        for service in list(self._services.values()):
            service.close()
        self.workspace.close()
