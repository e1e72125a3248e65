"""What can be read from a spec without knowing the project. Anything malformed is passed over."""

from collections.abc import Iterator

from storyd.analysis.json_text import JsonPath

# A node's path, the node and its page. Nothing in them has been checked.
PlacedNode = tuple[JsonPath, dict[str, object], dict[str, object]]


def pages_of(spec: object) -> list[tuple[JsonPath, dict[str, object]]]:
    """Gives each page that is an object, with its path."""
    pages = spec.get("pages") if isinstance(spec, dict) else None
    listed = enumerate(pages) if isinstance(pages, list) else ()
    return [(("pages", index), page) for index, page in listed if isinstance(page, dict)]


def nodes_of(spec: object) -> Iterator[PlacedNode]:
    """Gives each node that is an object, in the order of the text."""
    for path, page in pages_of(spec):
        yield from _below((*path, "tree"), page.get("tree"), page)


def _below(path: JsonPath, children: object, page: dict[str, object]) -> Iterator[PlacedNode]:
    for index, node in enumerate(children) if isinstance(children, list) else ():
        if isinstance(node, dict):
            yield (*path, index), node, page
            if "children" in node:
                yield from _below((*path, index, "children"), node["children"], page)
