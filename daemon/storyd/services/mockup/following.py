"""Keeps notes on their nodes when a new version of the spec lacks the ids that they are anchored to."""

from itertools import chain

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.json_text import JsonPath
from storyd.analysis.spec.annotations import Note, anchored_ids, located
from storyd.analysis.spec.issues import Issue, quote
from storyd.analysis.spec.matching import match_nodes, put_id
from storyd.analysis.spec.outline import nodes_of
from storyd.services.mockup import files
from storyd.services.mockup.history import earlier_contents
from storyd.workspace.snapshot import Snapshot


def _paths_by_id(spec: object) -> dict[str, JsonPath]:
    return {id: path for path, node, _ in nodes_of(spec) if isinstance(id := node.get("id"), str)}


def _moved(snapshot: Snapshot, name: str, notes: list[Note], spec: object) -> dict[str, JsonPath]:
    """Finds the nodes whose ids are gone from `spec`, by matching it with the last version that had each."""
    lacking = anchored_ids(notes)
    if lacking:
        lacking -= _paths_by_id(spec).keys()
    found: dict[str, JsonPath] = {}
    if not lacking:
        return found
    for content in chain([files.spec_bytes(snapshot, name) or b""], earlier_contents(snapshot, name)):
        if not any(f'"{id}"'.encode(errors="replace") in content for id in lacking):
            continue
        earlier = files.usable_spec(content)
        paths = {id: path for id, path in _paths_by_id(earlier).items() if id in lacking}
        matches = match_nodes(earlier, spec) if paths else {}
        found |= {id: matches[path] for id, path in paths.items() if path in matches}
        lacking -= paths.keys()
        if not lacking:
            break
    return found


def followed(snapshot: Snapshot, name: str, notes: list[Note], spec: object) -> list[Note]:
    """Gives each note with its place in `spec`, or as `orphaned` if its node is really gone."""
    return located(notes, spec, _moved(snapshot, name, notes, spec))


def keep_notes(snapshot: Snapshot, name: str, spec: object) -> list[Issue]:
    """Puts the ids that notes need back into a spec that is about to be saved, and warns of the notes that it loses."""
    notes = files.saved_notes(snapshot, name)
    if isinstance(notes, SourceError):
        return [Issue((), "annotations-invalid", f"annotations.json cannot be read. {notes.message}", "warning")]
    moved = _moved(snapshot, name, notes, spec)
    former_ids = {path: id for id, path in moved.items()}
    for path, node, _ in list(nodes_of(spec)) if moved else ():
        if path in former_ids and "id" not in node:
            put_id(node, former_ids[path])
    lost = [note for note in located(notes, spec, moved) if note["status"] == "open" and "orphaned" in note]
    before = files.saved_spec(snapshot, name) if lost else None
    return [
        _orphan_warning(note)
        for note in followed(snapshot, name, lost, before)
        if before is None or "orphaned" not in note
    ]


def _orphan_warning(note: Note) -> Issue:
    message = f"The open note {quote(note['id'])} ({quote(note['text'])}) has lost what it was anchored to."
    return Issue((), "annotation-orphaned", f"{message} Resolve it, or bring that id back.", "warning")
