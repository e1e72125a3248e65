"""Changes to a mockup's files: one at a time, checked first, and in one atomic step."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from attrs import evolve, frozen

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.spec.check import Memory
from storyd.analysis.spec.document import Document, digest_of, serialise
from storyd.analysis.spec.issues import Issue
from storyd.services.mockup import files
from storyd.services.mockup.checking import judged, unreadable_issue
from storyd.services.mockup.following import keep_notes
from storyd.services.mockup.history import History
from storyd.services.mockup.versions import Cause
from storyd.workspace.atomic import write_project_file
from storyd.workspace.caller import Caller
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.state import locked
from storyd.workspace.workspace import Workspace
from storyd_shared.errors import StorydError

log = logging.getLogger(__name__)

# Gets the file's bytes, or None for a new mockup. A SourceError from it refuses the write as an issue would.
Draft = Callable[[Snapshot, bytes | None], Document]


@frozen
class Written:
    """The result of a write. `digest` is that of the file as it is now, and None if there is none."""

    issues: list[Issue]
    digest: str | None
    is_in_history: bool = False

    @property
    def ok(self) -> bool:
        return all(issue.severity != "error" for issue in self.issues)


@contextmanager
def holding(workspace: Workspace, name: str, caller: Caller) -> Iterator[str]:
    """Takes the lock on both files of a mockup, and gives its folder."""
    folder = os.path.dirname(workspace.read(lambda snapshot: files.file_path(snapshot, name), caller))
    try:
        with locked(folder, caller):
            yield folder
    except OSError as error:
        raise StorydError("write-failed", f"{error.filename or folder} cannot be written: {error.strerror}.") from None


def still_holds(path: str, content: bytes | None) -> bool:
    """Tells whether a file is as it was read. An editor takes no lock, and a first check can take seconds."""
    if not os.path.isfile(path):
        return content is None
    with open(path, "rb") as file:
        return file.read() == content


def write_spec(
    workspace: Workspace, name: str, draft: Draft, memory: Memory, *, cause: Cause, digest: str | None, caller: Caller
) -> Written:
    with holding(workspace, name, caller) as folder:
        path = f"{folder}/{files.SPEC_FILE}"
        while True:
            old, new, issues = workspace.read(partial(_prepare, name, draft, memory, digest), caller)
            if new is None:
                return Written(issues, None if old is None else digest_of(old))
            caller.check()
            if still_holds(path, old):
                break
        history = History(workspace.root, path)
        if old is not None:
            history.record(old, Cause.EDIT)
        if new != old:
            write_project_file(workspace.root, path, new)
        warnings = record_saved(history, new, cause)
        history.prune(workspace, caller)
        return Written([*warnings, *issues], digest_of(new), is_in_history=not warnings)


def record_saved(history: History, content: bytes, cause: Cause) -> list[Issue]:
    """Records a spec that is saved already. A failure is only a warning, or a retry would make the change twice."""
    try:
        history.record(content, cause)
    except OSError as error:
        log.warning("A saved spec was not added to its history: %s", error)
        message = f"The spec was saved, but could not be added to its history: {error.strerror}. Do not send it again."
        return [Issue((), "history-failed", message, "warning")]
    return []


def _prepare(
    name: str, draft: Draft, memory: Memory, digest: str | None, snapshot: Snapshot
) -> tuple[bytes | None, bytes | None, list[Issue]]:
    """The file's bytes, the bytes to write if there is no error, and the issues."""
    old = files.spec_bytes(snapshot, name)
    if digest is not None and (old is None or digest != digest_of(old)):
        message = "The spec has changed since that digest was given. Read it again, and redo the change on that."
        return old, None, [Issue((), "digest-stale", message)]
    try:
        document = draft(snapshot, old)
        note_warnings = keep_notes(snapshot, name, document.value)
        new = document.content or serialise(document.value)
    except SourceError as error:
        return old, None, [unreadable_issue(error)]
    issues = [
        evolve(issue, severity="error") if issue.code == "compiler-unavailable" else issue
        for issue in (*document.duplicates, *judged(snapshot, document.value, memory).issues)
    ]
    if not Written(issues, None).ok:
        return old, None, issues
    return old, new, [*issues, *note_warnings]
