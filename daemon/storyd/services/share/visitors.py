"""Merges the file of notes that a visitor saved from a shared copy. Nothing in it is trusted."""

import json
import re
import time
from typing import Literal, cast

from attrs import Factory, asdict, evolve, frozen

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.schema import InvalidData, param, structure
from storyd.analysis.spec.annotations import MAX_TEXT, Note, NoteAnswer, added, answered
from storyd.analysis.spec.document import parse_document
from storyd.services.messages import timestamp
from storyd.services.mockup import files
from storyd.services.mockup.notes import Anchor, NamedNode, Pin, PinEdit, named_node, notes_edit, placed, save_pin
from storyd.workspace.caller import Caller
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.workspace import Workspace
from storyd_shared.errors import StorydError

_MOST_BYTES = 2 * 1024 * 1024
_MOST_MESSAGES = 500
_MOST_CONTEXT_CHARACTERS = 8000
_LONGEST_NAME = 80
# So no visitor can take the id of a note that was written here.
_ID = "^v-[0-9a-f]{8,32}$"
# These can drive a terminal, or hide text from a person that a model still reads.
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]")


@frozen(kw_only=True)
class _Note(Pin):
    id: str = param("It is merged once.", pattern=_ID)
    text: str = param("The note.")
    author: str | None = param("Who wrote it.", default=None)


@frozen(kw_only=True)
class _Reply:
    note: str = param("The id of the note that it answers.")
    id: str = param("It is merged once.", pattern=_ID)
    text: str = param("The reply.")
    author: str | None = param("Who wrote it.", default=None)


@frozen
class VisitorNotes:
    version: Literal[1] = param("Of this format.")
    mockup: str = param("The mockup's name.")
    annotations: list[_Note] = param("The visitor's notes.")
    replies: list[_Reply] = param("The visitor's replies.", default=Factory(list))


@frozen
class Merged:
    """Ids. `unplaced` are the notes whose node has gone, and `unanswered` the replies whose note has."""

    notes: list[str] = Factory(list)
    replies: list[str] = Factory(list)
    repeated: list[str] = Factory(list)
    unplaced: list[str] = Factory(list)
    unanswered: list[str] = Factory(list)


def _refusal(path: str, reason: str) -> StorydError:
    return StorydError(
        "notes-invalid", f"{path} is not a file of notes from a shared copy. {reason} Nothing was merged."
    )


def _visible(value: object) -> object:
    if isinstance(value, list):
        return list(map(_visible, value))
    if isinstance(value, dict):
        return {_visible(key): _visible(item) for key, item in value.items()}
    return _UNSEEN.sub("", value) if isinstance(value, str) else value


def read_visitor_notes(path: str) -> VisitorNotes:
    try:
        with open(path, "rb") as file:
            content = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise StorydError("input-invalid", f"{path} cannot be read: {error.strerror}.") from None
    if len(content) > _MOST_BYTES:
        raise StorydError("limit-exceeded", f"{path} is larger than the limit of 2 MiB. Nothing was merged.")
    try:
        given = structure(_visible(parse_document(content.decode("utf-8-sig")).value), VisitorNotes)
    except (UnicodeDecodeError, SourceError, InvalidData) as error:
        raise _refusal(path, str(error)[:500]) from None
    messages: list[_Note | _Reply] = [*given.annotations, *given.replies]
    if len(messages) > _MOST_MESSAGES:
        raise StorydError("limit-exceeded", f"{path} has more than the limit of {_MOST_MESSAGES} notes and replies.")
    if not all(message.text.strip() and len(message.text) <= MAX_TEXT for message in messages):
        raise _refusal(path, f"Each note and reply must have 1 to {MAX_TEXT} characters.")
    if any(
        len(json.dumps(asdict(note.context), ensure_ascii=False)) > _MOST_CONTEXT_CHARACTERS
        for note in given.annotations
    ):
        raise _refusal(path, f"A note's context may have at most {_MOST_CONTEXT_CHARACTERS} characters.")
    return given


def _author(given: str | None) -> str:
    """Marked, so that nobody takes a visitor for the agent or for one of the team."""
    name = " ".join((given or "").split())[:_LONGEST_NAME]
    return f"{name} (visitor)" if name else "A visitor"


class _Merge:
    """One try at it, on one snapshot."""

    def __init__(self, snapshot: Snapshot, name: str) -> None:
        self.merged = Merged()
        self._snapshot, self._name = snapshot, name
        self._old = self._content = files.existing_spec(snapshot, name)
        self._spec = files.usable_spec(self._content)
        self._now = timestamp(time.time())
        if not (self._spec and self._spec["pages"]):
            raise StorydError("spec-unreadable", f"The spec of {name} is broken or has no page. Mend it first.")

    def edit(self, given: VisitorNotes) -> PinEdit:
        known = {note["id"]: note for note in files.readable_notes(self._snapshot, self._name)}
        for note in given.annotations:
            if note.id in known:
                self.merged.repeated.append(note.id)
            else:
                known[note.id] = self._note(note)
                self.merged.notes.append(note.id)
        text = files.notes_text(self._snapshot, self._name)
        if self.merged.notes:
            text = added(text, *(known[id] for id in self.merged.notes))
        for reply in given.replies:
            if text is None or reply.note not in known:
                self.merged.unanswered.append(reply.id)
                continue
            answer = NoteAnswer(reply.note, reply.text, "open", _author(reply.author), reply_id=reply.id)
            before, text = text, answered(text, answer, self._now)
            (self.merged.repeated if text == before else self.merged.replies).append(reply.id)
        if text is None:
            raise StorydError("notes-invalid", "The file holds no notes, so nothing was merged.")
        return NamedNode("", self._old, self._content), notes_edit(self._snapshot, self._name, text, None, self._spec)

    def _note(self, note: _Note) -> Note:
        for anchor in (
            note.anchor,
            Anchor(page=note.context.page or ""),
            Anchor(page=self._spec["pages"][0].get("id")),
        ):
            if place := self._place(evolve(note, anchor=anchor, offset=note.offset if anchor is note.anchor else None)):
                break
        if anchor is not note.anchor:
            self.merged.unplaced.append(note.id)
        said = {"text": note.text, "status": "open", "author": _author(note.author), "createdAt": self._now}
        return cast(Note, {"id": note.id, **(place or {}), **said})

    def _place(self, pin: Pin) -> Note | None:
        try:
            if pin.anchor.path is not None:
                node = named_node(self._snapshot, self._name, pin.anchor, self._content)
                self._content, self._spec = node.new, files.usable_spec(node.new)
                pin = evolve(pin, anchor=Anchor(block=node.id))
            return placed(self._snapshot, self._name, pin, lambda _: self._spec)[2]
        except StorydError as error:
            if error.code not in ("anchor-unknown", "input-invalid"):
                raise
            return None


def merge_notes(workspace: Workspace, name: str, given: VisitorNotes, caller: Caller) -> Merged:
    """Saves all that is new in one step. It writes, so call it outside a `read`."""
    tries: list[_Merge] = []

    def prepare(snapshot: Snapshot) -> PinEdit:
        tries.append(_Merge(snapshot, name))
        return tries[-1].edit(given)

    save_pin(workspace, name, prepare, caller)
    return tries[-1].merged
