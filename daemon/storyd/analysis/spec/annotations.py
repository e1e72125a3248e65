"""annotations.json: notes anchored to a node's id or to a page."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, Literal, TypedDict, cast

from attrs import frozen

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.json_text import JsonPath, Locator, parse_json, places, pointer
from storyd.analysis.spec.document import parse_document
from storyd.analysis.spec.issues import quote
from storyd.analysis.spec.outline import nodes_of, pages_of

MAX_TEXT = 2000
# The authors of what the tools write, and of what a person writes without giving a name.
AGENT, NAMELESS = "agent", "reviewer"

Status = Literal["open", "resolved"]

_COMPUTED = ("page", "path", "node", "orphaned")


class Note(TypedDict, total=False):
    """A note as it is stored. Reading checks only the typed keys, and keeps all others, known or not, as they are."""

    id: str
    text: str
    status: Status
    replies: list[dict[str, object]]
    anchor: object
    offset: object
    author: object
    context: object
    createdAt: object
    resolvedAt: object
    resolvedBy: object
    # `located` adds these, which are never stored.
    page: object
    path: str
    node: dict[str, object]
    orphaned: bool


@frozen
class NoteAnswer:
    """A reply to the note with that id, a new status for it, or both. A reply is saved once under its `reply_id`."""

    id: str
    reply: str | None = None
    status: Status | None = None
    author: str = AGENT
    reply_id: str | None = None


def read_notes(text: str) -> list[Note]:
    """Gives a file's notes. Raises a SourceError unless it can be read, and written again, with nothing lost."""
    document = parse_document(text)
    problem = next(((issue.path, issue.message) for issue in document.duplicates), None) or _problem(document.value)
    if problem:
        path, message = problem
        raise SourceError("annotations-invalid", message, Locator(text).span(path))
    notes: list[Note] = document.value["annotations"]
    return notes


def _problem(data: Any) -> tuple[JsonPath, str] | None:
    if not isinstance(data, dict) or not isinstance(data.get("annotations"), list):
        return (), 'The file must be an object with "version": 1 and a list of "annotations".'
    if data.get("version") != 1 or data["version"] is True:
        return ("version",), f"This storyd reads version 1 of the format, and not {quote(data.get('version'))}."
    ids = set()
    for index, note in enumerate(data["annotations"]):
        path = ("annotations", index)
        if not isinstance(note, dict) or not isinstance(note.get("id"), str) or not isinstance(note.get("text"), str):
            return path, 'An annotation is an object with an "id" and a "text".'
        if note["id"] in ids:
            return (*path, "id"), f"Two annotations have the id {quote(note['id'])}."
        if note.get("status", "open") not in ("open", "resolved"):
            return (*path, "status"), '"status" must be "open" or "resolved".'
        replies = note.get("replies", [])
        if not isinstance(replies, list) or not all(isinstance(reply, dict) for reply in replies):
            return (*path, "replies"), '"replies" must be a list of objects.'
        ids.add(note["id"])
    return None


def located(notes: list[Note], spec: object, moved: Mapping[str, JsonPath] | None = None) -> list[Note]:
    """Each note with the `page`, `path` and `node` that its anchor leads to now, or else `orphaned`.

    `moved` says where the nodes are that have lost their ids.
    """
    if not notes:
        return []
    # By the kind of anchor and its id: the path, the page's id, and the node if it is one.
    found: dict[tuple[str, str], tuple[JsonPath, object, dict[str, object] | None]] = {}
    for path, page in pages_of(spec):
        if isinstance(id := page.get("id"), str):
            found.setdefault(("page", id), (path, id, None))
    former_ids = defaultdict(list)
    for id, path in (moved or {}).items():
        former_ids[path].append(id)
    for path, node, page in nodes_of(spec):
        for id in (node.get("id"), *former_ids.get(path, ())):
            if isinstance(id, str):
                found.setdefault(("block", id), (path, page.get("id"), node))

    def place(anchor: object) -> Note:
        key = _anchor_key(anchor)
        if key is None or key not in found:
            return Note(orphaned=True)
        path, page_id, node = found[key]
        where = Note(page=page_id, path=pointer(path))
        return where if node is None else where | Note(node=node)

    return [_stored(note) | place(note.get("anchor")) for note in notes]


def anchored_ids(notes: list[Note]) -> set[str]:
    """Gives the ids of the nodes that notes are on."""
    keys = filter(None, (_anchor_key(note.get("anchor")) for note in notes))
    return {id for kind, id in keys if kind == "block"}


def _anchor_key(anchor: object) -> tuple[str, str] | None:
    if not isinstance(anchor, dict):
        return None
    kind = "block" if "block" in anchor else "page"
    return (kind, anchor[kind]) if isinstance(anchor.get(kind), str) else None


def _stored(note: Note) -> Note:
    """Gives a copy of the note with its status spelt out, and with no place that a hand may have written in."""
    copy = cast(Note, {key: value for key, value in note.items() if key not in _COMPUTED})
    copy.setdefault("status", "open")
    return copy


def added(text: str | None, *notes: Note) -> str:
    """Gives the file's text with more notes. `text` is None if there is no file yet."""
    data: Any = {"version": 1, "annotations": []} if text is None else parse_json(text)
    return _text(data | {"annotations": [*data["annotations"], *notes]})


def repinned(text: str, id: str, place: Note) -> str:
    """Gives the file's text with one note's `anchor`, `offset` and `context` replaced."""
    data = parse_json(text)
    note = next(note for note in data["annotations"] if note["id"] == id)
    note.pop("offset", None)
    note |= place
    return _text(data)


def _text(data: Any) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def answered(text: str, given: NoteAnswer, now: str) -> str:
    """The file's text with a reply added to one note, or that note resolved or reopened. All else is kept."""
    data = parse_json(text)
    note = next(note for note in data["annotations"] if note["id"] == given.id)
    if given.reply is not None:
        replies = note.setdefault("replies", [])
        taken = [item.get("id") for item in replies]
        if given.reply_id is not None and given.reply_id in taken:
            return text
        number = len(replies) + 1
        while f"r{number}" in taken:
            number += 1
        id = given.reply_id or f"r{number}"
        replies.append({"id": id, "author": given.author, "text": given.reply, "createdAt": now})
    if given.status not in (None, note.get("status", "open")):
        note |= {"status": given.status, "resolvedAt": now, "resolvedBy": given.author}
        if given.status == "open":
            del note["resolvedAt"], note["resolvedBy"]
    elif given.reply is None:
        return text
    return _text(data)


def anchor_offsets(text: str, kind: Literal["block", "page"], id: str) -> list[tuple[int, int]]:
    """The start and end, quotes included, of each string that must change when a node's or page's id does."""
    holders = [("anchor", "page"), ("context", "page")] if kind == "page" else [("anchor", "block")]
    return [
        (place.start, place.end)
        for place in places(text)
        if place.path[:1] == ("annotations",)
        and place.path[2:] in holders
        and json.loads(text[place.start : place.end]) == id
    ]
