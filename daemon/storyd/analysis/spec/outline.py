"""What can be read from a spec without knowing the project. Anything malformed is passed over."""

from collections.abc import Iterator
from typing import Any

from storyd.analysis.json_text import JsonPath


def pages_of(spec: Any) -> list[tuple[JsonPath, dict[str, Any]]]:
    pages = spec.get("pages") if isinstance(spec, dict) else None
    listed = enumerate(pages) if isinstance(pages, list) else ()
    return [(("pages", index), page) for index, page in listed if isinstance(page, dict)]


def nodes_of(spec: Any) -> Iterator[tuple[JsonPath, dict[str, Any], dict[str, Any]]]:
    """Each node that is an object, in the order of the text: its path, itself and its page."""
    for path, page in pages_of(spec):
        yield from _below((*path, "tree"), page.get("tree"), page)


def _below(
    path: JsonPath, children: Any, page: dict[str, Any]
) -> Iterator[tuple[JsonPath, dict[str, Any], dict[str, Any]]]:
    for index, node in enumerate(children) if isinstance(children, list) else ():
        if isinstance(node, dict):
            yield (*path, index), node, page
            if "children" in node:
                yield from _below((*path, index, "children"), node["children"], page)
