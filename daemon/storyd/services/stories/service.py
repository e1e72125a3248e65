"""The stories service, which owns the Storybook dev server that previews, the viewer and screenshots may need."""

import threading
from typing import TYPE_CHECKING, Any

from storyd.services.index.config import NEEDS_STORYBOOK, has_storybook
from storyd.services.service import Service
from storyd.workspace.caller import Caller
from storyd.workspace.dev_server import DevServer, is_silent, running_storybook
from storyd.workspace.launching import storybook_launch
from storyd.workspace.settings import config_dir, settings
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.variables import project_variables
from storyd.workspace.workspace import Workspace
from storyd_shared.errors import StorydError

if TYPE_CHECKING:
    from storyd.services.stories.restarts import ServerInputs


class StoriesService(Service):
    id = "stories"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._lock = threading.Lock()
        self._server: DevServer | None = None
        self._inputs: ServerInputs | None = None
        self._port = 0
        self.last_frame_source: str | None = None

    def frame_source(self, caller: Caller) -> str:
        """Gives the Storybook to draw in: the configured one, a running one, or one of our own."""
        if not caller.trusted:
            raise StorydError("workspace-untrusted", "The workspace is not trusted, so its code is not run.")
        configured = self.workspace.read(settings, caller).storybook_url
        if configured and is_silent(configured):
            message = f"Nothing answers at {configured}, the `storybookUrl` in storyd.json. Start Storybook there."
            raise StorydError("storybook-not-running", message)
        self.last_frame_source = (configured or self.storybook_url(caller, for_a_link=False)).rstrip("/")
        return self.last_frame_source

    def storybook_url(self, caller: Caller, *, for_a_link: bool = True) -> str:
        """Gives the address of the project's Storybook, which is started if none is running."""
        with caller.holding(self._lock):
            # A dev server reads its config once, so ours is replaced when that changes.
            if self._server is not None and (self._server.child.has_ended() or self._is_outdated(caller)):
                self.close()
            if self._server is None:
                if url := running_storybook(self.workspace.root, self.workspace.read(config_dir, caller)):
                    return url
                self._server = self._start(caller, for_a_link=for_a_link)
            server = self._server
            try:
                server.wait_until_ready(caller)
            except StorydError:
                self.close()
                raise
            if self._inputs is not None:
                self._inputs.note_ready(caller)
            return server.url

    def _is_outdated(self, caller: Caller) -> bool:
        return self._inputs is None or self._inputs.have_changed(caller)

    def _start(self, caller: Caller, *, for_a_link: bool) -> DevServer:
        # Imported here because registering this service must not cost a docs answer the module graph.
        from storyd.services.stories.restarts import ServerInputs

        launch = self.workspace.read(storybook_launch, caller)
        remedy = "Start Storybook yourself, or give its address as `storybookUrl` in storyd.json."
        if not caller.trusted:
            raise StorydError("workspace-untrusted", f"The workspace is not trusted, so its code is not run. {remedy}")
        if not self.workspace.read(has_storybook, caller):
            raise StorydError("storybook-missing", NEEDS_STORYBOOK)
        if launch is None:
            raise StorydError("storybook-missing", f"Storybook is not installed in this project. Install it. {remedy}")
        if for_a_link and not self.workspace.is_lasting:
            message = "No Storybook is running, and one started under --no-attach would end before its link was opened."
            raise StorydError("storybook-not-running", f"{message} Leave that flag out. {remedy}")
        caller.report("Starting Storybook")
        self._inputs = self._inputs or ServerInputs(self.workspace)
        self._inputs.note_start(caller)
        server = DevServer(launch, self._port, self.workspace.read(project_variables, caller))
        self._port = server.port
        return server

    def status(self, snapshot: Snapshot) -> dict[str, Any]:
        server = self._server
        is_running = server is not None and not server.child.has_ended()
        return {"storybook": {"url": server.url, "pid": server.child.pid}} if server and is_running else {}

    def close(self) -> None:
        server, self._server = self._server, None
        if server is not None:
            server.stop()
