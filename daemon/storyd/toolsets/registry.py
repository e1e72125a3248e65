"""Where services and toolsets are registered, by storyd itself and by plug-ins alike."""

from collections.abc import Callable, Iterator

from storyd.analysis.settings import Settings
from storyd.services.service import Service
from storyd.toolsets.declare import Command, Consumer, Tool, Toolset, spell_tool
from storyd.workspace.snapshot import Snapshot
from storyd_shared.errors import StorydError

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
        self._named: dict[Consumer, dict[str, tuple[Toolset, Tool]]] = {}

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

    def named(self, consumer: Consumer) -> dict[str, tuple[Toolset, Tool]]:
        """The tools by their names. It is kept, so no hook may ask for it."""
        if consumer not in self._named:
            self._named[consumer] = {
                spell_tool(consumer, toolset.id, tool.name, toolset.mcp_separator): (toolset, tool)
                for toolset, tool in self.tools()
            }
        return self._named[consumer]

    def plugin_note(self) -> str:
        """For a message about something missing, which a broken plug-in may have been meant to add."""
        return "".join(f' The plug-in "{name}" was skipped ({why}).' for name, why in self.broken_plugins.items())
