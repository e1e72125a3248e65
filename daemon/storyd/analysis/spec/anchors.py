"""Gives a node an id, so that a note can be anchored to it."""

import json
import re

from storyd.analysis.json_text import JsonPath, places, pointer
from storyd.analysis.spec.outline import nodes_of, pages_of

_SPACE = re.compile(r"\s*")
# The key of a list, and an index into it.
_STEPS_PER_LEVEL = 2

_Nodes = dict[JsonPath, dict[str, object]]


def _is_alike(one: object, other: object) -> bool:
    """Compares two nodes and all below them. Ids do not count, since other notes may have brought some."""
    if not (isinstance(one, dict) and isinstance(other, dict)):
        return one == other
    mine, theirs = one.get("children"), other.get("children")
    if not (isinstance(mine, list) and isinstance(theirs, list)):
        return one | {"id": None} == other | {"id": None}
    apart = {"id": None, "children": None}
    return one | apart == other | apart and len(mine) == len(theirs) and all(map(_is_alike, mine, theirs))


def _nodes_by_path(spec: object) -> _Nodes:
    """Gives every node of a spec. Each page counts as the node around its tree."""
    pages = {path: {"id": f"page {page.get('id')}", "children": page.get("tree")} for path, page in pages_of(spec)}
    return pages | {path: node for path, node, _ in nodes_of(spec)}


def _twins(node: object, nodes: _Nodes, scope: JsonPath) -> list[JsonPath]:
    return [where for where, other in nodes.items() if where[: len(scope)] == scope and _is_alike(node, other)]


def _are_siblings(paths: list[JsonPath]) -> bool:
    return len({path[:-1] for path in paths}) == 1


def _outwards(path: JsonPath) -> list[JsonPath]:
    """Gives the path of a node, and then that of each node around it, up to its page."""
    return [path[:length] for length in range(len(path), 0, -_STEPS_PER_LEVEL)]


def same_node(seen: object, path: str, spec: object) -> tuple[JsonPath, dict[str, object]] | None:
    """The node of `spec` that was at `path` in an earlier version of it. None if that is gone, changed or in doubt."""
    then, now = _nodes_by_path(seen), _nodes_by_path(spec)
    place = next((place for place, _, _ in nodes_of(seen) if pointer(place) == path), None)
    if place is None:
        return None
    # The nearest thing around it that has an id bounds the search.
    named = {str(node["id"]): where for where, node in now.items() if "id" in node}
    old_scope = next(where for where in _outwards(place) if "id" in then[where])
    new_scope = named.get(str(then[old_scope]["id"]))
    if new_scope is None:
        return None
    # It is known by itself, or else by the first thing around it that has no twin elsewhere.
    for holder in _outwards(place):
        if len(holder) < len(old_scope):
            break
        before, after = _twins(then[holder], then, old_scope), _twins(then[holder], now, new_scope)
        if _are_siblings(before) and _are_siblings(after) and len(before) == len(after):
            found = (*after[before.index(holder)], *place[len(holder) :])
            return (found, now[found]) if found in now else None
    return None


def with_id(text: str, path: JsonPath, id: str) -> str:
    """The text with an id as the node's first key. Nothing else changes, a BOM and line ends included."""
    body = text.removeprefix("\ufeff")
    inside = len(text) - len(body) + next(place.start for place in places(body) if place.path == path) + 1
    space = _SPACE.match(text, inside)
    assert space is not None, "it matches the empty text too"
    return f'{text[: space.end()]}"id": {json.dumps(id)},{space[0] or " "}{text[space.end() :]}'
