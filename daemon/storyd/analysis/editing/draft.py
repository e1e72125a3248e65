"""A spec's text, and the parts of a spec in it."""

import re
from bisect import bisect_right
from functools import cached_property
from typing import Literal

from attrs import frozen

from storyd.analysis.editing.scanner import MISSING, Extent, ScanCache, Value, scan, token_at
from storyd.analysis.spec.outline import is_expression, is_version_2

Role = Literal[
    "spec",
    "pages",
    "page",
    "page-options",
    "fixtures",
    "parts",
    "part",
    "declarations",
    "declaration",
    "nodes",
    "node",
    "options",
    "value",
    "expression",
    "other",
]

_ROLES_OF_KEYS: dict[tuple[Role, str | int], Role] = {
    ("spec", "pages"): "pages",
    ("page", "options"): "page-options",
    ("page", "fixtures"): "fixtures",
    ("page", "tree"): "nodes",
    ("node", "children"): "nodes",
    ("node", "options"): "options",
    ("spec", "parts"): "parts",
    ("spec", "data"): "declarations",
    ("page", "locals"): "declarations",
    ("part", "locals"): "declarations",
    ("part", "tree"): "nodes",
    ("declaration", "value"): "value",
    ("node", "key"): "value",
    ("node", "spread"): "value",
}
_ROLES_OF_MEMBERS: dict[Role, Role] = {
    "pages": "page",
    "parts": "part",
    "declarations": "declaration",
    "nodes": "node",
    "options": "options",
    "value": "value",
    "expression": "nodes",
}


@frozen
class Edit:
    start: int
    end: int
    text: str


@frozen
class Cursor:
    """A place in a spec. `member` is the entry that it touches, and `extent` the token there, which may be empty."""

    container: Value
    member: Value | None
    extent: Extent
    on_key: bool = False


def role_of(value: Value) -> Role:
    """Tells which part of a spec a value is.

    Short of an expression, all inside a node's options has the role "options", and all inside a declared value "value".
    """
    if value.parent is None:
        return "spec"
    outer = role_of(value.parent)
    role = _ROLES_OF_MEMBERS.get(outer) or _ROLES_OF_KEYS.get((outer, value.step), "other")
    if role in ("node", "options", "value") and is_expression(value.data) and has_expressions(value):
        return "expression"
    return role


def has_expressions(value: Value) -> bool:
    """Tells whether the spec around a value is of version 2."""
    *_, root = value.ancestors()
    return is_version_2(root.data)


def enclosing(value: Value, role: Role) -> Value | None:
    return next((item for item in value.ancestors() if role_of(item) == role), None)


def name_of(node: Value) -> Value | None:
    """A node's `type` or `story`."""
    return node.get("type") or node.get("story")


class Draft:
    """One version of a spec's text, which may be half typed."""

    def __init__(self, text: str, cache: ScanCache | None = None) -> None:
        self._cache = cache
        # A space in place of a BOM keeps every offset as the editor counts it.
        self.text = f" {text[1:]}" if text.startswith("\ufeff") else text

    @cached_property
    def root(self) -> Value:
        return scan(self.text, self._cache)

    @cached_property
    def newline(self) -> str:
        found = re.search(r"\r\n?|\n", self.text)
        return found[0] if found else "\n"

    def cursor(self, offset: int) -> Cursor | None:
        """Tells what is at an offset. None outside the outermost brackets, and between a key and its value."""
        if not _is_inside(self.root, offset):
            return None
        container = self.root
        while (member := _last_before(container, offset)) and _is_inside(member, offset):
            container = member
        if member is not None:
            if member.key and offset <= member.key[1]:
                return Cursor(container, member, member.key, on_key=True)
            if member.data is MISSING:
                if self._awaits_value(member, offset):
                    return Cursor(container, member, (offset, offset))
            elif offset < member.start:
                return None
            elif offset <= member.end:
                return Cursor(container, member, member.extent)
        return Cursor(container, None, (offset, offset), on_key=isinstance(container.data, dict))

    def word_at(self, offset: int) -> Cursor | None:
        """The cursor, if it is on a key or a scalar."""
        cursor = self.cursor(offset)
        if cursor is None or cursor.member is None or cursor.extent[0] == cursor.extent[1]:
            return None
        return cursor if cursor.on_key or not cursor.member.is_container else None

    def has_colon(self, member: Value) -> bool:
        return member.key is not None and token_at(self.text, member.key[1])["token"] == ":"

    def _awaits_value(self, member: Value, offset: int) -> bool:
        return self.has_colon(member) and member.end <= offset <= token_at(self.text, member.end).start("token")


def _is_inside(value: Value, offset: int) -> bool:
    return value.is_container and value.start < offset <= value.inner_end


def _last_before(container: Value, offset: int) -> Value | None:
    index = bisect_right(container.members, offset, key=lambda member: member.entry_start)
    return container.members[index - 1] if index else None
