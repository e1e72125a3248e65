"""Gives a node an id, so that a note can be anchored to it."""

import json
import re
from typing import Any

from storyd.analysis.json_text import JsonPath, places, pointer
from storyd.analysis.spec.outline import nodes_of

_SPACE = re.compile(r"\s*")


def _without_ids(value: Any) -> Any:
    if isinstance(value, dict) and isinstance(value.get("children"), list):
        value = value | {"children": list(map(_without_ids, value["children"]))}
    return {key: item for key, item in value.items() if key != "id"} if isinstance(value, dict) else value


def same_node(seen: Any, path: str, spec: Any) -> tuple[JsonPath, dict[str, Any]] | None:
    """The node of `spec` that was at `path` in an earlier version of it. None if that is gone, changed or in doubt."""
    before = {pointer(place): (node, page.get("id")) for place, node, page in nodes_of(seen)}
    if path not in before:
        return None
    node, page_id = before[path]
    # Other notes may have brought ids since.
    bare = _without_ids(node)

    def twins(version: Any) -> list[tuple[JsonPath, dict[str, Any]]]:
        return [
            (place, other)
            for place, other, page in nodes_of(version)
            if page.get("id") == page_id and other.get("type") == node.get("type") and _without_ids(other) == bare
        ]

    then, now = twins(seen), twins(spec)
    return now[[pointer(place) for place, _ in then].index(path)] if len(then) == len(now) else None


def with_id(text: str, path: JsonPath, id: str) -> str:
    """The text with an id as the node's first key. Nothing else changes, a BOM and line ends included."""
    body = text.removeprefix("\ufeff")
    inside = len(text) - len(body) + next(place.start for place in places(body) if place.path == path) + 1
    space = _SPACE.match(text, inside)
    assert space is not None, "it matches the empty text too"
    return f'{text[: space.end()]}"id": {json.dumps(id)},{space[0] or " "}{text[space.end() :]}'
