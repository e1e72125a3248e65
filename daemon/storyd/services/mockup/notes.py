"""Changes to a mockup's annotations.json, under the same lock as its spec."""

import secrets
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, cast

from attrs import frozen

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.schema import param
from storyd.analysis.spec.anchors import same_node, with_id
from storyd.analysis.spec.annotations import Note, NoteAnswer, added, answered, located, read_notes, repinned
from storyd.analysis.spec.document import MAX_BYTES, digest_of
from storyd.analysis.spec.issues import quote
from storyd.analysis.suggest import closest, did_you_mean
from storyd.services.messages import check_message, timestamp
from storyd.services.mockup import files
from storyd.services.mockup.following import followed
from storyd.services.mockup.history import History, content_with_digest
from storyd.services.mockup.versions import Cause
from storyd.services.mockup.writes import holding, record_saved, still_holds
from storyd.workspace.atomic import write_project_file
from storyd.workspace.caller import Caller
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.workspace import Workspace
from storyd_shared.errors import StorydError

_MOST_NAME_CHARACTERS = 100
MESSAGE_ID = "^[A-Za-z0-9_-]{1,64}$"

# Gives the spec that anchors are looked up in.
SpecReader = Callable[[Snapshot], Any]


@frozen
class Anchor:
    block: str | None = param("A node's id.", default=None)
    page: str | None = param("A page's id, for a note on the whole page.", default=None)
    path: str | None = param("The JSON pointer of a node that has no id. It is given one.", default=None)
    digest: str | None = param("With `path`: the digest of the spec that it points into.", default=None)


@frozen
class Offset:
    x: float = param("From the node's left edge, as a fraction of its width.", minimum=0, maximum=1)
    y: float = param("From its top edge.", minimum=0, maximum=1)


@frozen
class Row:
    number: int = param("Which use of the node it is on the page.", minimum=1, maximum=1_000_000)
    key: str | None = param("The keys of the rows around it.", default=None)


@frozen
class NoteContext:
    page: str | None = param("The page that showed the node, if that is in a part.", default=None)
    quote: str | None = param("The text that the node showed.", default=None)
    width: int | None = param("The width that the page was seen at.", default=None, minimum=1, maximum=100_000)
    globals: dict[str, str] | None = param("The globals that it was seen with.", default=None)
    row: Row | None = param("For a node in a list or a part.", default=None)
    state: dict[str, Any] | None = param("That of the page, and of the parts around the node.", default=None)


@frozen(kw_only=True)
class Pin:
    anchor: Anchor = param("What the note is about: one of block, page and path.")
    offset: Offset | None = param("Where the pin is.", default=None)
    context: NoteContext = param("What keeps the note understandable if its node goes.", default=NoteContext())


@frozen(kw_only=True)
class NewNote(Pin):
    text: str = param("The note.")
    author: str | None = param("Who wrote it.", default=None)
    id: str | None = param("With it, a note that is sent again is saved once.", default=None, pattern=MESSAGE_ID)


@frozen
class _NotesEdit:
    """annotations.json before and after a change, and the changed note. `new` is None if nothing differs."""

    old: bytes | None
    new: bytes | None
    note: Note


@frozen
class NamedNode:
    """A node's id, and the spec's file without it and with it. The two are equal if the node had its id already."""

    id: str
    old: bytes
    new: bytes


PinEdit = tuple[NamedNode | None, _NotesEdit]


def answer_note(workspace: Workspace, name: str, given: NoteAnswer, spec_of: SpecReader, caller: Caller) -> Note:
    """Saves an answer, and gives the note as it is then."""

    def prepare(snapshot: Snapshot) -> _NotesEdit:
        files.existing_spec(snapshot, name)
        _require_note(snapshot, name, given.id)
        text = answered(files.notes_text(snapshot, name) or "", given, timestamp(time.time()))
        return notes_edit(snapshot, name, text, given.id, spec_of(snapshot))

    check_message(given.reply, "reply")
    _check_author(given.author)
    with holding(workspace, name, caller) as folder:
        path = f"{folder}/{files.ANNOTATIONS_FILE}"
        edit = workspace.read(prepare, caller)
        while not still_holds(path, edit.old):
            edit = workspace.read(prepare, caller)
        if edit.new is not None:
            write_project_file(workspace.root, path, edit.new)
        return edit.note


def _has_note(snapshot: Snapshot, name: str, id: str) -> bool:
    return any(note["id"] == id for note in files.readable_notes(snapshot, name))


def _require_note(snapshot: Snapshot, name: str, id: str) -> None:
    if not _has_note(snapshot, name, id):
        near = closest(id, [note["id"] for note in files.readable_notes(snapshot, name)])
        message = f"The mockup {quote(name)} has no annotation {quote(id)}."
        raise StorydError("annotation-unknown", message + did_you_mean(near))


def add_note(workspace: Workspace, name: str, given: NewNote, spec_of: SpecReader, caller: Caller) -> Note:
    """Saves a new note and gives it. A node that has no id is given one, unless the note cannot be saved."""
    id = given.id or secrets.token_hex(4)

    def prepare(snapshot: Snapshot) -> PinEdit:
        files.existing_spec(snapshot, name)
        if _has_note(snapshot, name, id):
            return None, notes_edit(snapshot, name, files.notes_text(snapshot, name) or "", id, spec_of(snapshot))
        node, spec, place = placed(snapshot, name, given, spec_of)
        said = {"text": given.text, "status": "open", "author": given.author, "createdAt": timestamp(time.time())}
        note = cast(Note, _without_empty({"id": id, **place, **said}))
        return node, notes_edit(snapshot, name, added(files.notes_text(snapshot, name), note), id, spec)

    check_message(given.text, "note")
    _check_author(given.author)
    return save_pin(workspace, name, prepare, caller)


def move_note(workspace: Workspace, name: str, id: str, pin: Pin, spec_of: SpecReader, caller: Caller) -> Note:
    """Pins a note to another place, and gives it as it is then."""

    def prepare(snapshot: Snapshot) -> PinEdit:
        files.existing_spec(snapshot, name)
        _require_note(snapshot, name, id)
        node, spec, place = placed(snapshot, name, pin, spec_of)
        return node, notes_edit(snapshot, name, repinned(files.notes_text(snapshot, name) or "", id, place), id, spec)

    return save_pin(workspace, name, prepare, caller)


def save_pin(workspace: Workspace, name: str, prepare: Callable[[Snapshot], PinEdit], caller: Caller) -> Note:
    with holding(workspace, name, caller) as folder:
        spec_path, notes_path = f"{folder}/{files.SPEC_FILE}", f"{folder}/{files.ANNOTATIONS_FILE}"
        while True:
            node, edit = workspace.read(prepare, caller)
            if still_holds(notes_path, edit.old) and (node is None or still_holds(spec_path, node.old)):
                break
        if edit.new is None:
            return edit.note
        if node is None or node.new == node.old:
            write_project_file(workspace.root, notes_path, edit.new)
        else:
            _write_both(workspace.root, folder, node, edit.new)
        return edit.note


def _write_both(root: str, folder: str, node: NamedNode, notes: bytes) -> None:
    """Saves the spec with a node's new id and then the notes, or neither."""
    spec_path = f"{folder}/{files.SPEC_FILE}"
    history = History(root, spec_path)
    history.record(node.old, Cause.EDIT)
    write_project_file(root, spec_path, node.new)
    try:
        write_project_file(root, f"{folder}/{files.ANNOTATIONS_FILE}", notes)
    except OSError:
        with suppress(OSError):
            write_project_file(root, spec_path, node.old)
        raise
    record_saved(history, node.new, Cause.NOTE)


def _check_author(author: str | None) -> None:
    if author is not None and len(author) > _MOST_NAME_CHARACTERS:
        raise StorydError("input-invalid", f"A name may have at most {_MOST_NAME_CHARACTERS} characters.")


def notes_edit(snapshot: Snapshot, name: str, text: str, id: str | None, spec: Any) -> _NotesEdit:
    """Prepares the answer along with the write, so that nothing is left to fail once the file is saved."""
    old = files.read_file(snapshot, name, files.ANNOTATIONS_FILE)
    plain = text.encode(errors="replace")
    new = plain.replace(b"\n", b"\r\n") if old is not None and b"\r\n" in old else plain
    is_changed = text != files.notes_text(snapshot, name)
    if is_changed and len(new) > MAX_BYTES:
        raise StorydError("limit-exceeded", "annotations.json would pass the limit of 8 MiB. Delete old notes.")
    changed = followed(snapshot, name, [note for note in read_notes(plain.decode()) if note["id"] == id], spec)
    return _NotesEdit(old, new if is_changed else None, next(iter(changed), Note()))


def placed(snapshot: Snapshot, name: str, pin: Pin, spec_of: SpecReader) -> tuple[NamedNode | None, Any, Note]:
    """Gives the node that a path leads to, the spec with that node's id, and the keys that a note stores of its pin."""
    if [pin.anchor.block, pin.anchor.page, pin.anchor.path].count(None) != 2:
        raise StorydError("input-invalid", "An anchor has exactly one of block, page and path.")
    named = (
        None if pin.anchor.path is None else named_node(snapshot, name, pin.anchor, files.existing_spec(snapshot, name))
    )
    block, spec = (named.id, files.usable_spec(named.new)) if named else (pin.anchor.block, spec_of(snapshot))
    anchor = {"page": pin.anchor.page} if block is None else {"block": block}
    (place,) = located([{"anchor": anchor}], spec)
    if "orphaned" in place:
        what = f"page {quote(pin.anchor.page)}" if block is None else f"node {quote(block)}"
        raise StorydError("anchor-unknown", f"The {what} is no longer in the spec. Choose another place.")
    node, seen = place.get("node", {}), pin.context
    context = {"page": place["page"] or seen.page, "type": node.get("type"), "story": node.get("story")}
    context |= {"quote": seen.quote, "width": seen.width, "globals": seen.globals, "state": seen.state}
    context["row"] = seen.row and _without_empty({"number": seen.row.number, "key": seen.row.key})
    offset = pin.offset and {"x": round(pin.offset.x, 3), "y": round(pin.offset.y, 3)}
    return (
        named,
        spec,
        cast(Note, _without_empty({"anchor": anchor, "offset": offset, "context": _without_empty(context)})),
    )


def _without_empty(fields: Mapping[str, object]) -> dict[str, object]:
    return {key: value for key, value in fields.items() if value}


def named_node(snapshot: Snapshot, name: str, anchor: Anchor, content: bytes) -> NamedNode:
    """Finds the node at an anchor's pointer, which may lead into an earlier version than `content`."""
    try:
        spec = seen = files.parse_bytes(content).value
    except SourceError as error:
        remedy = "The node has no id yet, so the spec must be mended before it can take a note."
        raise files.refusal(snapshot, name, files.SPEC_FILE, error, remedy) from None
    if anchor.digest not in (None, digest_of(content)):
        seen = files.usable_spec(content_with_digest(snapshot, name, anchor.digest or "") or b"")
    found = same_node(seen, anchor.path or "", spec)
    if found is None:
        raise StorydError("anchor-unknown", "That node has changed or is no longer in the spec. Pin the note again.")
    path, node = found
    if "id" in node:
        return NamedNode(str(node["id"]), content, content)
    id = f"b-{secrets.token_hex(4)}"
    new = with_id(content.decode(), path, id).encode()
    if len(new) > MAX_BYTES:
        raise StorydError("limit-exceeded", "With an id for this node, the spec would pass the limit of 8 MiB.")
    return NamedNode(id, content, new)
