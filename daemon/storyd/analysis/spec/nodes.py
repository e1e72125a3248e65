"""A compiled page: nodes bound to their blocks, with fixtures filled in."""

from typing import Any

from attrs import Factory, define, frozen

from storyd.analysis.json_text import JsonPath
from storyd.analysis.spec.shapes import Block, Record


@frozen
class PageLink:
    """`page:<id>`: a link on a string prop, and a handler on a function prop."""

    page: str


@define(eq=False)
class Slot:
    """The children that one prop receives, with adjacent texts joined. `path` is the first one's."""

    path: JsonPath
    children: list["Node | str"] = Factory(list)


@define(eq=False)
class Node:
    """`props` holds JSON, PageLinks and Slots. `variant` is the set of props that they fit."""

    name: str
    block: Block | None
    props: dict[str, Any] = Factory(dict)
    variant: Record | None = None


@frozen
class Page:
    id: str
    title: str
    globals: dict[str, Any]
    tree: list[Node | str]
