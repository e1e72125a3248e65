"""A spec's data, parts, pages and nodes as a tree."""

from collections.abc import Iterator
from typing import Literal

from attrs import frozen

from storyd.analysis.editing.draft import Draft, has_expressions, name_of, role_of
from storyd.analysis.editing.scanner import Extent, Value
from storyd.analysis.spec.envelope import MAX_DECLARATIONS, MAX_NODES, MAX_PAGES, MAX_PARTS

Kind = Literal["page", "part", "fixture", "declaration", "node", "expression"]

_LONGEST_QUOTE = 40


@frozen
class Heading:
    """An entry of the outline. `name_extent` is the part of `extent` to select."""

    kind: Kind
    name: str
    detail: str
    extent: Extent
    name_extent: Extent
    children: tuple["Heading", ...] = ()


def outline(draft: Draft) -> list[Heading]:
    """Gives a heading for each entry of `data`, part and page. The outline ends where the spec passes its limits."""
    room = iter(range(MAX_NODES))
    parts = _objects(draft.root, "parts")[:MAX_PARTS] if has_expressions(draft.root) else []
    return [
        *_declarations(draft.root, "data", room),
        *(_part(part, room) for part in parts),
        *(_page(page, room) for page in _objects(draft.root, "pages")[:MAX_PAGES]),
    ]


def _fitting(values: list[Value], room: Iterator[int]) -> Iterator[Value]:
    return (value for value, _ in zip(values, room, strict=False))


def _members(owner: Value, key: str) -> list[Value]:
    found = owner.get(key)
    return found.members if found else []


def _objects(owner: Value, key: str) -> list[Value]:
    return [member for member in _members(owner, key) if isinstance(member.data, dict)]


def _label(text: str | None, fallback: str) -> str:
    """Gives the text unless it is blank, since editors refuse a heading with no name."""
    return text if text and text.strip() else fallback


def _page(page: Value, room: Iterator[int]) -> Heading:
    fixtures = [
        Heading("fixture", f"fixture:{fixture.step}", "", (fixture.entry_start, fixture.end), fixture.key)
        for fixture in _members(page, "fixtures")[:MAX_NODES]
        if fixture.key
    ]
    children = (*fixtures, *_declarations(page, "locals", room), *_within(page.get("tree"), room))
    name = _label(page.string("id"), "page")
    return Heading("page", name, page.string("title") or "", page.extent, (page.get("id") or page).extent, children)


def _part(part: Value, room: Iterator[int]) -> Heading:
    children = (*_declarations(part, "locals", room), *_within(part.get("tree"), room))
    extent = (part.entry_start, part.end)
    return Heading("part", _label(str(part.step), "part"), "", extent, part.key or part.extent, children)


def _declarations(owner: Value, key: str, room: Iterator[int]) -> Iterator[Heading]:
    for entry in _objects(owner, key)[:MAX_DECLARATIONS] if has_expressions(owner) else ():
        kind = "state" if entry.get("state") else "const"
        name, children = _label(entry.string(kind), kind), tuple(_within(entry.get("value"), room))
        yield Heading("declaration", name, kind, entry.extent, (entry.get(kind) or entry).extent, children)


def _within(value: Value | None, room: Iterator[int]) -> Iterator[Heading]:
    """Gives a heading for each outermost node in a value, and for each expression that holds any."""
    if value is None or not value.is_container:
        return
    role = role_of(value)
    if role == "node":
        yield from (_node(node, room) for node in _fitting([value] if isinstance(value.data, dict) else [], room))
    elif role == "nodes" or next(_holes(value.data), None) is not None:
        children = tuple(heading for member in value.members for heading in _within(member, room))
        if role != "expression":
            yield from children
        elif children:
            name = _label((value.string("$") or "")[:_LONGEST_QUOTE], "expression")
            yield Heading("expression", name, "", value.extent, value.nearest(("$",)).extent, children)


def _holes(data: object) -> Iterator[str]:
    """Gives the keys at any depth that may hold children, without the cost of placing what is there."""
    if isinstance(data, dict):
        yield from (key for key in data if key.startswith("$") and key != "$")
    for item in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from _holes(item)


def _node(node: Value, room: Iterator[int]) -> Heading:
    texts = [child.data for child in _members(node, "children") if isinstance(child.data, str)]
    id, slot = node.string("id"), node.string("slot")
    details = [id and f"#{id}", slot and f"in {slot}", " ".join(texts)[:_LONGEST_QUOTE]]
    return Heading(
        "node",
        _label(node.string("type") or node.string("story"), "node"),
        " ".join(filter(None, details)),
        node.extent,
        (name_of(node) or node).extent,
        (*_within(node.get("options"), room), *_within(node.get("children"), room)),
    )
