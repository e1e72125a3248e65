"""A spec's pages, fixtures and nodes as a tree."""

from collections.abc import Iterator
from typing import Literal

from attrs import frozen

from storyd.analysis.editing.draft import Draft, name_of
from storyd.analysis.editing.scanner import Extent, Value
from storyd.analysis.spec.envelope import MAX_NODES, MAX_PAGES

Kind = Literal["page", "fixture", "node"]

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
    """Gives a heading for each page. The outline ends where the spec passes its limits."""
    room = iter(range(MAX_NODES))
    return [_page(page, room) for page in _objects(draft.root, "pages")[:MAX_PAGES]]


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
    children = (*fixtures, *(_node(node, room) for node in _fitting(_objects(page, "tree"), room)))
    name = _label(page.string("id"), "page")
    return Heading("page", name, page.string("title") or "", page.extent, (page.get("id") or page).extent, children)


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
        tuple(_node(child, room) for child in _fitting(_objects(node, "children"), room)),
    )
