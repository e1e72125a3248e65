"""Reads the components that were shown last again after each edit, so that the next answer is ready when asked for."""

import threading
import time

from storyd.services.docs.documents import component_docs
from storyd.workspace.background import AfterChanges
from storyd.workspace.caller import Caller
from storyd.workspace.workspace import Workspace

_MOST_COMPONENTS = 3
_SECONDS_OF_INTEREST = 600


class ReadAhead:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._lock = threading.Lock()
        # When each was shown, the latest last.
        self._shown: dict[str, float] = {}
        self._background: AfterChanges | None = None

    def note_shown(self, id: str, caller: Caller) -> None:
        if not caller.trusted or not self._workspace.is_lasting:
            return
        with self._lock:
            self._shown.pop(id, None)
            self._shown = dict([*self._shown.items(), (id, time.monotonic())][-_MOST_COMPONENTS:])
            if self._background is None:
                self._background = AfterChanges(self._workspace, "read-ahead", self._read, trusted=True)

    def close(self) -> None:
        if self._background is not None:
            self._background.close()

    def _read(self, caller: Caller) -> None:
        with self._lock:
            ids = [id for id, shown_at in self._shown.items() if time.monotonic() - shown_at < _SECONDS_OF_INTEREST]
        self._workspace.read(lambda snapshot: [component_docs(snapshot, id) for id in reversed(ids)], caller)
