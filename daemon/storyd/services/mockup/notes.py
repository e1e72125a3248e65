"""Changes to a mockup's annotations.json, under the same lock as its spec."""

import secrets
import time
from collections.abc import Callable
from typing import Any

from attrs import frozen

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.schema import param
from storyd.analysis.spec.anchors import same_node, with_id
from storyd.analysis.spec.annotations import MAX_TEXT, Note, Status, added, answered, located
from storyd.analysis.spec.document import MAX_BYTES, digest_of
from storyd.analysis.spec.issues import quote
from storyd.analysis.suggest import closest, did_you_mean
from storyd.services.mockup import files
from storyd.services.mockup.history import History, timestamp
from storyd.services.mockup.writes import holding, still_holds
from storyd.workspace.atomic import write_project_file
from storyd.workspace.snapshot import Caller, Snapshot
from storyd.workspace.workspace import Workspace
from storyd_shared.errors import StorydError

_MOST_NAME_CHARACTERS = 100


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
class NoteContext:
    quote: str | None = param("The text that the node showed.", default=None)
    width: int | None = param("The width that the page was seen at.", default=None, minimum=1, maximum=100_000)
    globals: dict[str, str] | None = param("The globals that it was seen with.", default=None)


@frozen
class NewNote:
    anchor: Anchor = param("What the note is about: one of block, page and path.")
    text: str = param("The note.")
    offset: Offset | None = param("Where the pin is.", default=None)
    author: str | None = param("Who wrote it.", default=None)
    context: NoteContext = param("What keeps the note understandable if its node goes.", default=NoteContext())


def check_text(text: str | None, author: str | None = None) -> None:
    if text is not None and not (text.strip() and len(text) <= MAX_TEXT):
        raise StorydError("input-invalid", f"A note or reply must have 1 to {MAX_TEXT} characters.")
    if author is not None and len(author) > _MOST_NAME_CHARACTERS:
        raise StorydError("input-invalid", f"A name may have at most {_MOST_NAME_CHARACTERS} characters.")


def _rewrite(workspace: Workspace, name: str, folder: str, change: Callable[[Snapshot], str], caller: Caller) -> None:
    """The caller holds the mockup's lock. `change` gives the file's new text."""

    def prepare(snapshot: Snapshot) -> tuple[bytes | None, bytes | None]:
        files.existing_spec(snapshot, name)
        files.readable_notes(snapshot, name)
        changed = change(snapshot)
        old = files.read_file(snapshot, name, files.ANNOTATIONS_FILE)
        new = None if changed == files.notes_text(snapshot, name) else changed.encode(errors="replace")
        if new is not None and old is not None and b"\r\n" in old:
            new = new.replace(b"\n", b"\r\n")
        if new is not None and len(new) > MAX_BYTES:
            raise StorydError("limit-exceeded", "annotations.json would pass the limit of 8 MiB. Delete old notes.")
        return old, new

    path = f"{folder}/{files.ANNOTATIONS_FILE}"
    old, new = workspace.read(prepare, caller)
    while not still_holds(path, old):
        old, new = workspace.read(prepare, caller)
    if new is not None:
        write_project_file(workspace.root, path, new)


def answer_note(
    workspace: Workspace, name: str, id: str, *, reply: str | None, status: Status | None, author: str, caller: Caller
) -> None:
    def change(snapshot: Snapshot) -> str:
        ids = [note["id"] for note in files.readable_notes(snapshot, name)]
        if id not in ids:
            hint = did_you_mean(closest(id, ids))
            raise StorydError("annotation-unknown", f"The mockup {quote(name)} has no annotation {quote(id)}.{hint}")
        text = files.notes_text(snapshot, name) or ""
        return answered(text, id, reply=reply, status=status, author=author, now=timestamp(time.time()))

    check_text(reply, author)
    with holding(workspace, name, caller) as folder:
        _rewrite(workspace, name, folder, change, caller)


def add_note(
    workspace: Workspace, name: str, given: NewNote, spec_of: Callable[[Snapshot], Any], caller: Caller
) -> str:
    """Gives the new note's id. `spec_of` gives the spec that ids are looked up in."""
    check_text(given.text, given.author)
    if sum(part is not None for part in (given.anchor.block, given.anchor.page, given.anchor.path)) != 1:
        raise StorydError("input-invalid", "An anchor has exactly one of block, page and path.")
    id = secrets.token_hex(4)
    with holding(workspace, name, caller) as folder:
        block = given.anchor.block if given.anchor.path is None else _name_node(workspace, name, given.anchor, caller)
        anchor = {"page": given.anchor.page} if block is None else {"block": block}

        def change(snapshot: Snapshot) -> str:
            place = located([{"anchor": anchor}], spec_of(snapshot))[0]
            if "orphaned" in place:
                what = f"{'page' if block is None else 'node'} {quote(block or given.anchor.page)}"
                raise StorydError("anchor-unknown", f"The {what} is no longer in the spec. Choose another place.")
            return added(files.notes_text(snapshot, name), _note(id, anchor, given, place))

        _rewrite(workspace, name, folder, change, caller)
    return id


def _note(id: str, anchor: dict[str, Any], given: NewNote, place: Note) -> Note:
    node, seen = place.get("node", {}), given.context
    context = {"page": place["page"], "type": node.get("type"), "story": node.get("story")}
    context |= {"quote": seen.quote, "width": seen.width, "globals": seen.globals}
    note = {
        "id": id,
        "anchor": anchor,
        "offset": given.offset and {"x": round(given.offset.x, 3), "y": round(given.offset.y, 3)},
        "text": given.text,
        "status": "open",
        "author": given.author,
        "context": {key: value for key, value in context.items() if value},
        "createdAt": timestamp(time.time()),
    }
    return {key: value for key, value in note.items() if value}


def _name_node(workspace: Workspace, name: str, anchor: Anchor, caller: Caller) -> str:
    """The id of the node at a pointer, which is written into the spec if it has none."""

    def read(snapshot: Snapshot) -> tuple[str, bytes, Any]:
        content = files.existing_spec(snapshot, name)
        files.readable_notes(snapshot, name)
        try:
            return files.file_path(snapshot, name), content, files.parse_bytes(content).value
        except SourceError as error:
            remedy = "The node has no id yet, so the spec must be mended before it can take a note."
            raise files.refusal(snapshot, name, files.SPEC_FILE, error, remedy) from None

    while True:
        path, content, spec = workspace.read(read, caller)
        history, seen = History(workspace.root, path), spec
        if anchor.digest not in (None, digest_of(content)):
            earlier = (history.content(version) for version in history.versions if version.digest == anchor.digest)
            seen = files.usable_spec(next(earlier, None) or b"")
        found = same_node(seen, anchor.path or "", spec)
        if found is None:
            message = "That node has changed or is no longer in the spec. Pin the note again."
            raise StorydError("anchor-unknown", message)
        if "id" in found[1]:
            return str(found[1]["id"])
        id = f"b-{secrets.token_hex(4)}"
        new = with_id(content.decode(), found[0], id).encode()
        if len(new) > MAX_BYTES:
            raise StorydError("limit-exceeded", "With an id for this node, the spec would pass the limit of 8 MiB.")
        if still_holds(path, content):
            history.record(content, "edit")
            write_project_file(workspace.root, path, new)
            history.record(new, "note")
            return id
