"""A spec's pages, fixtures and nodes as a tree."""

from typing import Literal

from attrs import frozen

from storyd.analysis.editing.draft import Draft, name_of
from storyd.analysis.editing.scanner import Extent, Value

Kind = Literal["page", "fixture", "node"]

_LONGEST_QUOTE = 40


@frozen
class Heading:
    """`name_extent` is the part of `extent` to select."""

    kind: Kind
    name: str
    detail: str
    extent: Extent
    name_extent: Extent
    children: tuple["Heading", ...] = ()


def outline(draft: Draft) -> list[Heading]:
    return [_page(page) for page in _objects(draft.root, "pages")]


def _members(owner: Value, key: str) -> list[Value]:
    found = owner.get(key)
    return found.members if found else []


def _objects(owner: Value, key: str) -> list[Value]:
    return [member for member in _members(owner, key) if isinstance(member.data, dict)]


def _label(text: str | None, fallback: str) -> str:
    """Editors refuse a heading with a blank name."""
    return text if text and text.strip() else fallback


def _page(page: Value) -> Heading:
    fixtures = [
        Heading("fixture", f"fixture:{fixture.step}", "", (fixture.entry_start, fixture.end), fixture.key)
        for fixture in _members(page, "fixtures")
        if fixture.key
    ]
    children = (*fixtures, *map(_node, _objects(page, "tree")))
    name = _label(page.string("id"), "page")
    return Heading("page", name, page.string("title") or "", page.extent, (page.get("id") or page).extent, children)


def _node(node: Value) -> Heading:
    texts = [child.data for child in _members(node, "children") if isinstance(child.data, str)]
    id, slot = node.string("id"), node.string("slot")
    details = [id and f"#{id}", slot and f"in {slot}", " ".join(texts)[:_LONGEST_QUOTE]]
    return Heading(
        "node",
        _label(node.string("type") or node.string("story"), "node"),
        " ".join(filter(None, details)),
        node.extent,
        (name_of(node) or node).extent,
        tuple(map(_node, _objects(node, "children"))),
    )
