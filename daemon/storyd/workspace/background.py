"""Work that follows each change of the project, with nobody waiting for it."""

import logging
import threading
from collections.abc import Callable

from storyd.workspace.caller import Caller, Cancelled
from storyd.workspace.workspace import Workspace
from storyd_shared.errors import StorydError

log = logging.getLogger(__name__)

# An editor may save in several steps.
_SETTLE_SECONDS = 0.04


class AfterChanges:
    """Runs `work` in a thread of its own, once at first and then after changes. Those during one run merge."""

    def __init__(self, workspace: Workspace, name: str, work: Callable[[Caller], None], *, trusted: bool) -> None:
        self._work = work
        self._caller = Caller(trusted=trusted)
        self._woken = threading.Event()
        self._woken.set()
        self._unsubscribe = workspace.subscribe(self._woken.set)
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._unsubscribe()
        self._caller.cancelled.set()
        self._woken.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._caller.cancelled.is_set():
            self._woken.wait()
            if self._caller.cancelled.wait(_SETTLE_SECONDS):
                return
            self._woken.clear()
            try:
                self._work(self._caller)
            except (StorydError, OSError) as error:
                log.info("The work of %s was not done: %s", self._thread.name, error)
            except Cancelled:
                return
