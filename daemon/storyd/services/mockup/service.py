"""Mockups: watched, held in memory, and checked against the project's components."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from storyd.analysis.diagnostics import Diagnostic, SourceError, Span
from storyd.analysis.json_text import Locator
from storyd.analysis.spec.annotations import Note, NoteAnswer
from storyd.analysis.spec.check import Memory
from storyd.analysis.spec.document import Document, digest_of
from storyd.analysis.spec.issues import Issue
from storyd.services.docs.framework import project_reader
from storyd.services.mockup import files
from storyd.services.mockup.checking import saved_report
from storyd.services.mockup.drawing import Drawing, drawing_of, saved_drawing
from storyd.services.mockup.following import followed
from storyd.services.mockup.hand_edits import protect_hand_edits
from storyd.services.mockup.history import History, earlier_contents
from storyd.services.mockup.notes import NewNote, Pin, add_note, answer_note, move_note
from storyd.services.mockup.recorder import Recorder, record_present
from storyd.services.mockup.sent import SentDrafts
from storyd.services.mockup.versions import Cause
from storyd.services.mockup.writes import Draft, Written, write_spec
from storyd.services.service import Service
from storyd.workspace import disk
from storyd.workspace.caller import Caller
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.workspace import Workspace
from storyd_shared.errors import StorydError


def require_react(snapshot: Snapshot) -> None:
    if not project_reader(snapshot).has_mockups:
        message = "Mockups are drawn with React components only, and this project's Storybook is for another framework."
        raise StorydError("mockup-react-only", f"{message} The docs, stories and review tools work here.")


class MockupService(Service):
    id = "mockup"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        # Good specs that were read, by name, until the history has them or something newer.
        self._last_good: dict[str, object] = {}
        self._last_drawn: dict[str, bytes] = {}
        self._scanned: set[str] = set()
        # What went wrong in each open viewer: the mockup, the digest that it drew, and the issues.
        self.drawing_failures: dict[object, tuple[str, str, list[Issue]]] = {}
        self._memories: dict[str, Memory] = {}
        self.sent = SentDrafts(workspace.root)
        self._recorder = Recorder(workspace, lambda name: self._last_good.pop(name, None))

    def last_good(self, snapshot: Snapshot, name: str) -> Any:
        """The saved spec, or while that is broken the last one that had pages. None if there never was one."""
        spec = files.saved_spec(snapshot, name)
        if spec is not None:
            self._last_good[name] = spec
        elif (spec := self._last_good.get(name)) is None:
            spec = next(filter(None, map(files.usable_spec, earlier_contents(snapshot, name))), None)
        return spec

    def drawing(self, snapshot: Snapshot, name: str) -> Drawing:
        """The saved spec's, or while that cannot be drawn that of the last one that could. It may have no pages."""
        saved = saved_drawing(snapshot, name)
        earlier = chain(filter(None, [self._last_drawn.get(name)]), earlier_contents(snapshot, name))
        candidates = chain([saved], (drawing_of(snapshot, content) for content in earlier))
        found = next((drawing for drawing in candidates if drawing.pages is not None), saved)
        self._last_drawn[name] = found.content
        return found

    def before_drawing(self, name: str, caller: Caller) -> None:
        """Call it outside a `read`."""
        if name not in self._scanned:
            from storyd.services.mockup.tailwind import prompt_rescan

            prompt_rescan(self.workspace, caller)
            self._scanned.add(name)

    def history(self, name: str, caller: Caller) -> History:
        """A deleted mockup still has one, from which it can be restored. Call it outside a `read`."""
        history = record_present(self.workspace, name, caller)
        if not history.versions:
            self.workspace.read(lambda snapshot: files.existing_spec(snapshot, name), caller)
        return history

    def write(self, name: str, draft: Draft, caller: Caller, *, cause: Cause, digest: str | None = None) -> Written:
        """Saves a spec unless it has errors. It writes, so call it outside a `read`."""
        memory = self._memories.setdefault(name, Memory())

        def careful_draft(snapshot: Snapshot, old: bytes | None) -> Document:
            document = draft(snapshot, old)
            if digest is None and old is not None and cause in (Cause.WRITE, Cause.PATCH):
                protect_hand_edits(snapshot, name, document.value, cause)
            return document

        written = write_spec(self.workspace, name, careful_draft, memory, cause=cause, digest=digest, caller=caller)
        if written.is_in_history:
            self._last_good.pop(name, None)
            self._recorder.recorded[name] = written.digest
        return written

    def annotations(self, snapshot: Snapshot, name: str) -> list[Note]:
        """Each with its `page`, `path` and `node`, or `orphaned`. Raises a StorydError if they cannot be read."""
        files.existing_spec(snapshot, name)
        return followed(snapshot, name, files.readable_notes(snapshot, name), self.last_good(snapshot, name))

    def annotate(self, name: str, given: NewNote, caller: Caller) -> Note:
        """Adds a note, and gives it with its place. It writes, so call it outside a `read`."""
        return add_note(self.workspace, name, given, lambda snapshot: self.last_good(snapshot, name), caller)

    def pin_again(self, name: str, id: str, pin: Pin, caller: Caller) -> Note:
        """Moves a note, and gives it with its place. It writes, so call it outside a `read`."""
        return move_note(self.workspace, name, id, pin, lambda snapshot: self.last_good(snapshot, name), caller)

    def answer(self, name: str, given: NoteAnswer, caller: Caller) -> Note:
        """Replies to a note or sets its status, and gives it as it is then. It writes, so call it outside a `read`."""
        return answer_note(self.workspace, name, given, lambda snapshot: self.last_good(snapshot, name), caller)

    def state(self, snapshot: Snapshot) -> object:
        return [
            (name, self.last_good(snapshot, name), saved_report(snapshot, name), files.saved_notes(snapshot, name))
            for name in files.mockup_names(snapshot)
        ]

    def diagnostics(self, snapshot: Snapshot) -> Iterator[Diagnostic]:
        for name in files.linked_folders(snapshot):
            yield from saved_report(snapshot, name).diagnostics
        for name in files.mockup_names(snapshot):
            yield from saved_report(snapshot, name).diagnostics
            if not files.is_valid_name(name):
                yield Diagnostic(
                    files.file_path(snapshot, name), Span(), "mockup-name-invalid", files.UNREACHABLE, "warning"
                )
            notes = files.saved_notes(snapshot, name)
            if isinstance(notes, SourceError):
                yield notes.diagnostic(files.file_path(snapshot, name, files.ANNOTATIONS_FILE))
        for name, digest, issues in list(self.drawing_failures.values()):
            path = files.file_path(snapshot, name)
            if issues and digest == digest_of(disk.bytes_or_empty(snapshot, path)):
                locator = Locator(disk.text_or_empty(snapshot, path))
                yield from (issue.diagnostic(path, locator) for issue in issues)

    def status(self, snapshot: Snapshot) -> dict[str, Any]:
        return {"mockups": len(files.mockup_names(snapshot))}

    def close(self) -> None:
        self._recorder.close()
