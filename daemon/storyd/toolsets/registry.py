"""Where services and toolsets are registered, by storyd itself and by plug-ins alike."""

import logging
from collections.abc import Callable, Iterator
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from storyd.analysis.settings import Settings
from storyd.services.service import Service
from storyd.toolsets.declare import Command, Tool, Toolset
from storyd.workspace.snapshot import Snapshot
from storyd_client.errors import StorydError

log = logging.getLogger(__name__)

PLUGIN_GROUP = "storyd.services"

Hook = Callable[["Registry"], None]


class AlreadyRegistered(StorydError):
    def __init__(self, what: str) -> None:
        super().__init__("already-registered", f"{what} is already registered. Register each thing once.")


class Registry:
    """Made anew when the settings change, or anything else that a hook read from `snapshot`."""

    def __init__(self, settings: Settings, snapshot: Snapshot | None = None, focus: str | None = None) -> None:
        self.settings = settings
        # The one toolset that is about to be called. A hook may leave out whatever else it has.
        self.focus = focus
        # Set only while hooks run. It is None outside a project, where only help is wanted.
        self.snapshot = snapshot
        self.services: dict[str, type[Service]] = {}
        self.toolsets: dict[str, Toolset] = {}
        self.commands: dict[str, Command] = {}
        self.absent: dict[str, str] = {}
        self.broken_plugins: dict[str, str] = {}
        self._applied: set[Hook] = set()

    def apply(self, hook: Hook) -> None:
        if hook in self._applied:
            raise AlreadyRegistered(f"The hook {getattr(hook, '__name__', hook)}")
        self._applied.add(hook)
        hook(self)

    def register_service(self, service: type[Service]) -> None:
        if service.id in self.services:
            raise AlreadyRegistered(f'The service "{service.id}"')
        self.services[service.id] = service

    def register_toolset(self, toolset: Toolset) -> None:
        if toolset.id in self.toolsets:
            raise AlreadyRegistered(f'The toolset "{toolset.id}"')
        if self.wants(toolset.id):
            self.toolsets[toolset.id] = toolset

    def register_command(self, command: Command) -> None:
        if command.name in self.commands:
            raise AlreadyRegistered(f'The command "{command.name}"')
        self.commands[command.name] = command

    def wants(self, toolset: str) -> bool:
        """Whether the settings leave a feature on. A hook asks before it registers the feature's service."""
        if not self.settings.enables(toolset):
            self.absent[toolset] = "It is turned off by `toolsets` in storyd.json."
        return self.settings.enables(toolset)

    def tools(self) -> Iterator[tuple[Toolset, Tool]]:
        return ((toolset, tool) for toolset in self.toolsets.values() for tool in toolset.tools)

    def apply_plugins(self) -> None:
        for plugin in _plugins():
            before = dict(self.services), dict(self.toolsets), dict(self.commands)
            try:
                self.apply(plugin.load())
            except Exception as error:
                log.exception("The plug-in %s failed to load", plugin.name)
                self.services, self.toolsets, self.commands = before
                self.broken_plugins[plugin.name] = f"{type(error).__name__}: {error}"


@cache
def _plugins() -> list[EntryPoint]:
    return sorted(entry_points(group=PLUGIN_GROUP), key=lambda plugin: plugin.name)
