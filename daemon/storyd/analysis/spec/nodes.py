"""A compiled page: nodes bound to their blocks, with fixtures filled in."""

import re
from typing import Any

from attrs import Factory, define, frozen

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.json_text import JsonPath
from storyd.analysis.spec.shapes import Block, Record

_MOST_STEPS = 12
_INDEX = re.compile(r"0|[1-9][0-9]{0,8}")


def is_index_of(holder: Any, step: str) -> bool:
    return isinstance(holder, list) and _INDEX.fullmatch(step) is not None and int(step) < len(holder)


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
    path: JsonPath = ()
    id: str | None = None
    # For each path that leads to a Slot or towards one: the whole path, and the Slot.
    slots: dict[JsonPath, tuple[JsonPath, Slot]] = Factory(dict)

    def fill(self, name: str, slot: Slot) -> str | None:
        """Puts children into a prop, or with a name such as "tabs.0.content" into a part of one. Says why it cannot."""
        holder: Any = self.props
        path: list[str | int] = []
        steps = name.split(".")
        if len(steps) > _MOST_STEPS:
            return f"It has more than {_MOST_STEPS} parts."
        for step in steps[:-1]:
            is_index = is_index_of(holder, step)
            key = int(step) if is_index else step
            inner = holder[key] if is_index else holder.get(key, {}) if isinstance(holder, dict) else None
            if not isinstance(inner, dict | list):
                return f'The options have no object or list at "{".".join(map(str, [*path, step]))}".'
            path.append(key)
            # A copy the first time, since it may belong to a fixture that other nodes share.
            holder[key] = holder = inner if tuple(path) in self.slots else inner.copy()
        if not isinstance(holder, dict):
            return "A slot is a key of an object, and not an item of a list."
        if steps[-1] in holder:
            return "It is given both as an option and as children. Keep one."
        holder[steps[-1]] = slot
        whole = (*path, steps[-1])
        for length in range(1, len(whole) + 1):
            self.slots.setdefault(whole[:length], (whole, slot))
        return None


@frozen
class Page:
    id: str
    title: str
    globals: dict[str, Any]
    tree: list[Node | str]
    path: JsonPath = ()
    width: int | None = None
    padding: bool = True


@define
class Budget:
    """A fixture is written out at each use, so a small spec can stand for a very large page."""

    characters: int = 16 * 1024 * 1024

    def spend(self, key: str, value: object) -> None:
        self.characters -= len(key) + (len(value) if isinstance(value, str) else 0) + 4
        if self.characters < 0:
            raise SourceError("limit-exceeded", "With its fixtures written out, the page passes the limit of 16 MiB.")
