"""Puts hand edits into the history: as the watcher sees them, and before the history is read."""

import logging
import threading

from storyd.analysis.diagnostics import SourceError
from storyd.services.mockup import files
from storyd.services.mockup.history import History
from storyd.services.mockup.writes import holding
from storyd.workspace.snapshot import Caller, Cancelled, Snapshot
from storyd.workspace.workspace import Workspace
from storyd_client.errors import StorydError

log = logging.getLogger(__name__)

# An editor may save in several steps.
_SETTLE_SECONDS = 0.04


def _contents(snapshot: Snapshot) -> dict[str, bytes]:
    found = {}
    for name in filter(files.is_valid_name, files.mockup_names(snapshot)):
        try:
            found[name] = files.read_file(snapshot, name) or b""
        except SourceError:
            continue
    return found


def record_present(workspace: Workspace, name: str, caller: Caller) -> History:
    """The mockup's history, with what is on disk now as its newest version unless that is broken."""
    with holding(workspace, name, caller) as folder:
        content = workspace.read(lambda snapshot: files.spec_bytes(snapshot, name), caller)
        history = History(workspace.root, f"{folder}/{files.SPEC_FILE}")
        if content is not None and not history.ends_with(content) and files.usable_spec(content) is not None:
            history.record(content, "edit")
        return history


def known_history(workspace: Workspace, name: str, caller: Caller) -> History:
    """A deleted mockup still has one, from which it can be restored."""
    history = record_present(workspace, name, caller)
    if not history.versions():
        workspace.read(lambda snapshot: files.existing_spec(snapshot, name), caller)
    return history


def version_content(workspace: Workspace, name: str, number: int, caller: Caller) -> bytes:
    history = known_history(workspace, name, caller)
    versions = history.versions()
    content = next((history.content(version) for version in versions if version.number == number), None)
    if content is None:
        kept = f"Versions {versions[-1].number} to {versions[0].number} are kept." if versions else "None is kept."
        raise StorydError("version-unknown", f"{name} has no version {number}. {kept}")
    return content


class Recorder:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._caller = Caller(trusted=False)
        self._woken = threading.Event()
        self._woken.set()
        self._unsubscribe = workspace.subscribe(self._woken.set)
        self._thread = threading.Thread(target=self._run, name="mockup-history", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._unsubscribe()
        self._caller.cancelled.set()
        self._woken.set()
        self._thread.join()

    def _run(self) -> None:
        seen: dict[str, bytes] = {}
        while self._woken.wait() and not self._caller.cancelled.wait(_SETTLE_SECONDS):
            self._woken.clear()
            try:
                for name, content in self._workspace.read(_contents, self._caller).items():
                    if seen.get(name) != content:
                        record_present(self._workspace, name, self._caller)
                        seen[name] = content
            except StorydError as error:
                log.info("Hand edits of mockups were not recorded: %s", error.message)
            except Cancelled:
                return
