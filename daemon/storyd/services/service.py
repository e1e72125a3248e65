"""What every service offers."""

from collections.abc import Iterable
from typing import Any, ClassVar

from storyd.analysis.diagnostics import Diagnostic
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.workspace import Workspace


class Service:
    """One instance lives as long as the service stays registered. What it derives from files, it keeps in queries."""

    id: ClassVar[str]

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    def state(self, snapshot: Snapshot) -> object:
        """Subscribers get a change event when this value differs from the last."""
        return None

    def diagnostics(self, snapshot: Snapshot) -> Iterable[Diagnostic]:
        return ()

    def status(self, snapshot: Snapshot) -> dict[str, Any]:
        """Lines for `storyd status`. It must be quick, and start no compiler."""
        return {}

    def close(self) -> None:
        """Stops whatever the service started."""
