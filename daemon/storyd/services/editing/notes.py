"""A mockup's open notes, on the nodes that they are anchored to in the editor's text."""

import os
from contextlib import suppress

from attrs import frozen

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.editing.scanner import Extent
from storyd.analysis.spec.annotations import Note, located, read_notes
from storyd.services.editing.files import EditorFiles, mockup_name
from storyd.services.mockup.files import ANNOTATIONS_FILE, mockup_names, saved_notes
from storyd.workspace.snapshot import Snapshot


@frozen
class OpenNote:
    """A note that is not resolved. `extent` is the id that it is anchored to, or None if that is gone."""

    id: str
    text: str
    author: str | None
    extent: Extent | None

    @property
    def message(self) -> str:
        return f"{self.author}: {self.text}" if self.author else self.text


def annotations_path(spec_path: str) -> str:
    return f"{os.path.dirname(spec_path)}/{ANNOTATIONS_FILE}"


def open_notes(files: EditorFiles, spec_path: str) -> list[OpenNote]:
    notes = _notes(files, spec_path)
    if not notes:
        return []
    root = files.draft(spec_path).root

    def anchor_extent(note: Note) -> Extent | None:
        if note.get("orphaned"):
            return None
        steps = [int(step) if step.isdigit() else step for step in note["path"].split("/")[1:]]
        return root.nearest((*steps, "id")).extent

    return [
        OpenNote(note["id"], note["text"], str(note.get("author") or "") or None, anchor_extent(note))
        for note in located(notes, root.data)
        if note["status"] == "open"
    ]


def _notes(files: EditorFiles, spec_path: str) -> list[Note]:
    """The saved notes, since the editor's copy may be old, but with the anchors of a rename that is not saved yet."""
    saved, unsaved = saved_notes(files.snapshot, mockup_name(spec_path)), files.unsaved(annotations_path(spec_path))
    if isinstance(saved, SourceError):
        return []
    anchors = {}
    with suppress(SourceError):
        anchors = {note["id"]: note.get("anchor") for note in read_notes(unsaved.text)} if unsaved else {}
    return [note | {"anchor": anchors.get(note["id"], note.get("anchor"))} for note in saved]


def notes_state(snapshot: Snapshot) -> object:
    return [saved_notes(snapshot, name) for name in mockup_names(snapshot)]
