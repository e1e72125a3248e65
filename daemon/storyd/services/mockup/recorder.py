"""Puts hand edits into the history: as the watcher sees them, and before the history is read."""

from collections.abc import Callable

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.spec.document import digest_of
from storyd.services.mockup import files
from storyd.services.mockup.history import History
from storyd.services.mockup.versions import Cause
from storyd.services.mockup.writes import holding
from storyd.workspace.background import AfterChanges
from storyd.workspace.caller import Caller
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.workspace import Workspace


def _contents(snapshot: Snapshot) -> dict[str, bytes]:
    """Reads every spec, by its mockup's name."""
    found = {}
    for name in filter(files.is_valid_name, files.mockup_names(snapshot)):
        try:
            found[name] = files.read_file(snapshot, name) or b""
        except SourceError:
            continue
    return found


def record_present(workspace: Workspace, name: str, caller: Caller) -> History:
    """Gives the mockup's history, with what is on disk now as its newest version unless that is broken."""
    with holding(workspace, name, caller) as folder:
        content = workspace.read(lambda snapshot: files.spec_bytes(snapshot, name), caller)
        history = History(workspace.root, f"{folder}/{files.SPEC_FILE}")
        if content is not None and not history.ends_with(content) and files.usable_spec(content) is not None:
            history.record(content, Cause.EDIT)
        history.tie_to_project()
        history.prune(workspace, caller)
        return history


class Recorder:
    def __init__(self, workspace: Workspace, on_recorded: Callable[[str], object]) -> None:
        # The digest of each spec as it was last dealt with, here or by a write.
        self.recorded: dict[str, str | None] = {}
        self._mockups_dir: str | None = None
        self._workspace = workspace
        self._on_recorded = on_recorded
        self._background = AfterChanges(workspace, "mockup-history", self._record_changed, trusted=False)

    def close(self) -> None:
        self._background.close()

    def _record_changed(self, caller: Caller) -> None:
        folder, contents = self._workspace.read(
            lambda snapshot: (files.mockups_dir(snapshot), _contents(snapshot)), caller
        )
        if folder != self._mockups_dir:
            self._mockups_dir = folder
            self.recorded.clear()
        # A mockup that comes back under a name may be another one.
        for name in self.recorded.copy().keys() - contents.keys():
            del self.recorded[name]
        for name, content in contents.items():
            if self.recorded.get(name) != digest_of(content):
                if record_present(self._workspace, name, caller).ends_with(content):
                    self._on_recorded(name)
                self.recorded[name] = digest_of(content)
