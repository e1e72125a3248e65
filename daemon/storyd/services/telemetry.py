"""Usage records. They stay in the user's state folder, and are never sent anywhere."""

import logging
import time
from typing import Any

from storyd.analysis.evaluation.data import Computed, lookup
from storyd.services.index.config import static_main
from storyd.workspace.caller import Caller
from storyd.workspace.journal import Journal
from storyd.workspace.resolve import config_file
from storyd.workspace.settings import config_dir, settings
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.workspace import Workspace
from storyd_shared.errors import StorydError

log = logging.getLogger(__name__)


@query
def reason_off(snapshot: Snapshot) -> str | None:
    """Why this project keeps no records. A setting that cannot be read may say so, and is taken to."""
    try:
        if not settings(snapshot).telemetry:
            return "`telemetry` is false in storyd.json."
        if config_file(snapshot, config_dir(snapshot), "main") is None:
            return None
        is_disabled = lookup(static_main(snapshot), "core", "disableTelemetry")
    except StorydError:
        return "The settings cannot be read. `storyd check` says why."
    if isinstance(is_disabled, Computed):
        return "Storybook's config is computed, and may set `core.disableTelemetry`. Write that out as false."
    return "Storybook's config sets `core.disableTelemetry`." if is_disabled else None


class Telemetry:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.journal = Journal(workspace.root, "telemetry-v1")
        self._has_failed = False

    def record(self, kind: str, fields: dict[str, Any]) -> None:
        """Never raises."""
        try:
            if self._workspace.read(reason_off, Caller(trusted=False)) is None:
                self.journal.append(fields | {"type": kind, "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())})
        except Exception:
            # At this level it reaches the daemon's log, but not the terminal of a call that runs in-process.
            if not self._has_failed:
                log.info("A usage record could not be written", exc_info=True)
            self._has_failed = True
