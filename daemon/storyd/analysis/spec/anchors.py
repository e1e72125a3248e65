"""Gives a node an id, so that a note can be anchored to it."""

import json
import re
from typing import Any

from storyd.analysis.json_text import JsonPath, places, pointer
from storyd.analysis.spec.outline import nodes_of, pages_of

_SPACE = re.compile(r"\s*")


def _is_alike(one: Any, other: Any) -> bool:
    """Ids do not count, since other notes may have brought some."""
    if not (isinstance(one, dict) and isinstance(other, dict)):
        return bool(one == other)
    mine, theirs = one.get("children"), other.get("children")
    if not (isinstance(mine, list) and isinstance(theirs, list)):
        return one | {"id": None} == other | {"id": None}
    apart = {"id": None, "children": None}
    return one | apart == other | apart and len(mine) == len(theirs) and all(map(_is_alike, mine, theirs))


def _nodes_by_page(spec: Any) -> dict[JsonPath, dict[str, Any]]:
    """Each page counts as the node around its tree."""
    pages = {path: {"id": f"page {page.get('id')}", "children": page.get("tree")} for path, page in pages_of(spec)}
    return pages | {path: node for path, node, _ in nodes_of(spec)}


def same_node(seen: Any, path: str, spec: Any) -> tuple[JsonPath, dict[str, Any]] | None:
    """The node of `spec` that was at `path` in an earlier version of it. None if that is gone, changed or in doubt."""
    then, now = _nodes_by_page(seen), _nodes_by_page(spec)
    place = next((place for place in then if len(place) > 2 and pointer(place) == path), None)
    if place is None:
        return None
    # The nearest thing around it that has an id bounds the search.
    named = {str(node["id"]): where for where, node in now.items() if "id" in node}
    around = [place[:length] for length in range(len(place), 0, -2)]
    old_scope = next(where for where in around if "id" in then[where])
    new_scope = named.get(str(then[old_scope]["id"]))
    if new_scope is None:
        return None

    def alike(node: Any, nodes: dict[JsonPath, Any], scope: JsonPath) -> list[JsonPath]:
        return [where for where, other in nodes.items() if where[: len(scope)] == scope and _is_alike(node, other)]

    # It is known by itself, or else by the first thing around it that has no twin elsewhere.
    for holder in (where for where in around if len(where) >= len(old_scope)):
        before, after = alike(then[holder], then, old_scope), alike(then[holder], now, new_scope)
        are_siblings = all(len({where[:-1] for where in twins}) == 1 for twins in (before, after))
        if are_siblings and len(before) == len(after):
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
