"""Where the web surface is, and its secret. It comes up when a link to it is first wanted."""

import contextlib
import importlib
import logging
import secrets
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import orjson
from attrs import asdict, evolve, frozen

from storyd.adapters.web.listener import Listener
from storyd.analysis.schema import InvalidData, param, structure
from storyd.toolsets.host import Host
from storyd.workspace.atomic import replace_file
from storyd.workspace.environment import client_environment
from storyd.workspace.state import ProjectState
from storyd_shared.errors import StorydError

log = logging.getLogger(__name__)


@frozen(eq=False)
class Run:
    """What a running `storyd serve` chose. `mcp` None leaves it to the settings."""

    mcp: bool | None = None
    safe: bool = False
    token: str | None = None
    is_tracked: bool = True


@frozen
class _Address:
    """Kept between daemons, so that links and open tabs outlive one."""

    port: int = param("The viewer's port.", default=0, minimum=0, maximum=65535)
    secret: str = param("What its API asks for.", default="")
    interrupted: bool = param("Whether tabs may be waiting for the next daemon.", default=False)


class WebServers:
    def __init__(self, host: Host, on_activity: Callable[[], object] = lambda: None) -> None:
        self.host = host
        self.secret = ""
        # That of whoever last asked for a link. The viewer starts Storybook on that client's behalf.
        self.environment = client_environment.get()
        self.runs: list[Run] = []
        # One for each request in progress, event streams included.
        self.visits: set[object] = set()
        self._on_activity = on_activity
        self._lock = threading.RLock()
        self._viewer: Listener | None = None
        self._frame: Listener | None = None

    @property
    def url(self) -> str | None:
        return self._viewer.origin if self._viewer else None

    def link(self, path: str) -> str | None:
        if not self.host.workspace.is_lasting:
            return None
        self.environment = client_environment.get()
        try:
            return f"{self.listen()}{path}?token={self.secret}"
        except OSError as error:
            # A link comes after a write, which must not be reported as failed for want of a port.
            log.warning("The viewer cannot listen: %s", error)
            return None

    def frame_origin(self) -> str:
        with self._lock:
            self._frame = self._frame or self._listener(0, "frame")
            return self._frame.origin

    def static_page(self, name: str, title: str, data: object) -> str:
        from storyd.adapters.web.static_page import static_page

        return static_page(name, title, data)

    def listen(self, port: int | None = None) -> str:
        """Brings the surface up, or moves it to `port`. Gives its origin."""
        with self._lock:
            old = self._viewer
            if old is not None and port in (None, 0, old.port):
                return old.origin
            last = self._remembered()
            try:
                self._viewer = self._listener(last.port if port is None else port, "app")
            except OSError as error:
                if port is not None:
                    message = f"Port {port} cannot be used: {error.strerror}. Choose another with --port."
                    raise StorydError("port-unavailable", message) from None
                self._viewer = self._listener(0, "app")
            # Whatever takes over a port can read what browsers stored for it, so a new port gets a new secret.
            self.secret = (self._viewer.port == last.port and last.secret) or secrets.token_urlsafe(24)
            self._remember(_Address(self._viewer.port, self.secret, interrupted=True))
            if old is not None:
                old.close()
            return self._viewer.origin

    def resume(self) -> None:
        """After a daemon was killed or stopped, its tabs are still trying to reach it."""
        if self._remembered().interrupted:
            self.listen()

    @contextlib.contextmanager
    def visit(self) -> Iterator[None]:
        visit = object()
        self.visits.add(visit)
        self._on_activity()
        try:
            yield
        finally:
            self.visits.remove(visit)
            self._on_activity()

    def close(self) -> None:
        with self._lock:
            if self._viewer is not None:
                self._remember(evolve(self._remembered(), interrupted=bool(self.visits)))
            for listener in filter(None, (self._viewer, self._frame)):
                listener.close()
            self._viewer = self._frame = None

    def _listener(self, port: int, module: str) -> Listener:
        def make_app() -> Any:
            return importlib.import_module(f"storyd.adapters.web.{module}").make_app(self)

        return Listener(port, make_app)

    def _record(self) -> Path:
        workspace = self.host.workspace
        return ProjectState(workspace.root).storybook_file(workspace.config_dir_override, prefix="web-v1-")

    def _remembered(self) -> _Address:
        try:
            return structure(orjson.loads(self._record().read_bytes()), _Address)
        except (OSError, ValueError, InvalidData):
            return _Address()

    def _remember(self, address: _Address) -> None:
        with contextlib.suppress(OSError):
            path = self._record()
            replace_file(str(path), orjson.dumps(asdict(address)), path.with_suffix(".staged"), durable=False)
