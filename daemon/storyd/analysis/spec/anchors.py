"""Gives a node an id, so that a note can be anchored to it."""

import json
import re

from storyd.analysis.json_text import JsonPath, places, pointer
from storyd.analysis.spec.matching import match_nodes
from storyd.analysis.spec.outline import nodes_of

_SPACE = re.compile(r"\s*")


def same_node(seen: object, path: str, spec: object) -> tuple[JsonPath, dict[str, object]] | None:
    """The node of `spec` that was at `path` in an earlier version of it. None if that is gone or in doubt."""
    place = next((place for place, _, _ in nodes_of(seen) if pointer(place) == path), None)
    if place is not None and seen is not spec:
        place = match_nodes(seen, spec).get(place)
    return next(((where, node) for where, node, _ in nodes_of(spec) if where == place), None)


def with_id(text: str, path: JsonPath, id: str) -> str:
    """The text with an id as the node's first key. Nothing else changes, a BOM and line ends included."""
    body = text.removeprefix("\ufeff")
    inside = len(text) - len(body) + next(place.start for place in places(body) if place.path == path) + 1
    space = _SPACE.match(text, inside)
    assert space is not None, "it matches the empty text too"
    return f'{text[: space.end()]}"id": {json.dumps(id)},{space[0] or " "}{text[space.end() :]}'
