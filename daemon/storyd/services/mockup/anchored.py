"""Keeps the nodes that come with notes from being repeated, since a node holds all that is below it."""

from collections.abc import Mapping

import orjson

from storyd.analysis.spec.annotations import Note

_LARGEST_REPEATED_NODE = 600
_NAMING_KEYS = ("id", "type", "story", "slot")
_LONGEST_NAME = 200


def with_brief_nodes(notes: list[Note]) -> list[Note]:
    """Gives each note's node whole if it is small, and else without what makes it large."""
    briefs: dict[int, dict[str, object] | None] = {}
    found = []
    for note in notes:
        node = note.get("node")
        if node is not None and id(node) not in briefs:
            briefs[id(node)] = _brief(node)
        brief = briefs.get(id(node))
        found.append(note if brief is None else {**note, "node": brief})
    return found


def with_each_node_once(notes: list[Note]) -> list[Note]:
    """Gives a large node whole with the first note on it, and in brief with the others."""
    first_on: dict[object, Note] = {}
    for note in notes:
        first_on.setdefault(note.get("path"), note)
    briefs = with_brief_nodes(notes)
    return [note if first_on[note.get("path")] is note else brief for note, brief in zip(notes, briefs, strict=True)]


def _brief(node: Mapping[str, object]) -> dict[str, object] | None:
    """Gives None for a small node. Otherwise `leftOut` names the keys that are missing."""
    if len(orjson.dumps(node)) <= _LARGEST_REPEATED_NODE:
        return None
    kept = {key: node[key] for key in _NAMING_KEYS if key in node and len(str(node[key])) <= _LONGEST_NAME}
    if "options" in node and len(orjson.dumps(node["options"])) <= _LARGEST_REPEATED_NODE:
        kept["options"] = node["options"]
    return kept | {"leftOut": [key for key in ("options", "children") if key in node and key not in kept]}
