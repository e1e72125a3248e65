"""A compiled page: nodes bound to their blocks, with fixtures filled in."""

import re
from typing import Any, Literal

from attrs import Factory, define, frozen

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.json_text import JsonPath
from storyd.analysis.spec.shapes import Block, Record
from storyd.analysis.spec.syntax import Pattern, Term

_MOST_STEPS = 12
_PUNCTUATION_PER_VALUE = 4
_INDEX = re.compile(r"0|[1-9][0-9]{0,8}")


def is_index_of(holder: Any, step: str) -> bool:
    return isinstance(holder, list) and _INDEX.fullmatch(step) is not None and int(step) < len(holder)


class SlotConflict(Exception):
    """Children cannot go where their `slot` says."""


@frozen
class PageLink:
    """`page:<id>`: a link on a string prop, and a handler on a function prop."""

    page: str


@frozen
class Reference:
    """A name that JavaScript takes from outside its text, between the characters `start` and `end`.

    For a component, that span holds all of `Table.Tr`, and `name` is as a node's `type` would give it.
    """

    name: str
    start: int
    end: int
    kind: Literal["local", "data", "part", "component", "hole", "built-in"]
    block: Block | None = None


@define(eq=False)
class Expression:
    """JavaScript, and the children that its names such as `$row` stand for. `path` leads to the object that has `$`.

    `tree` is None if the text has a problem.
    """

    path: JsonPath
    text: str
    tree: Term | None
    references: tuple[Reference, ...] = ()
    holes: dict[str, list["Child"]] = Factory(dict)


@frozen
class Binding:
    """The name or pattern that a declaration or a part's `params` has. `path` leads to its text.

    `references` are those of its defaults. `pattern` is None if the text has a problem.
    """

    path: JsonPath
    text: str
    pattern: Pattern | None
    references: tuple[Reference, ...] = ()


@frozen
class Declaration:
    """A constant, or state if it has a `setter`. `value` holds JSON and Expressions."""

    path: JsonPath
    binding: Binding
    value: object
    type: str | None = None
    setter: str | None = None


@define(eq=False)
class Slot:
    """The children that one prop receives, with adjacent texts joined. `path` is the first one's."""

    path: JsonPath
    children: list["Child"] = Factory(list)


@define(eq=False)
class Node:
    """A use of a block. `props` holds JSON, PageLinks, Slots and Expressions. `variant` is the props that they fit."""

    name: str
    block: Block | None
    props: dict[str, object] = Factory(dict)
    variant: Record | None = None
    path: JsonPath = ()
    id: str | None = None
    key: str | int | float | Expression | None = None
    spread: Expression | None = None
    # For each path that leads to a Slot or towards one: the whole path, and the Slot.
    slots: dict[JsonPath, tuple[JsonPath, Slot]] = Factory(dict)

    def fill(self, name: str, slot: Slot) -> None:
        """Puts children into a prop, or with a name such as "tabs.0.content" into a part. Raises a SlotConflict."""
        holder: Any = self.props
        path: list[str | int] = []
        steps = name.split(".")
        if len(steps) > _MOST_STEPS:
            raise SlotConflict(f"It has more than {_MOST_STEPS} parts.")
        for step in steps[:-1]:
            key = int(step) if is_index_of(holder, step) else step
            inner = None
            if isinstance(holder, dict):
                inner = holder.get(key, {})
            elif isinstance(key, int):
                inner = holder[key]
            if not isinstance(inner, dict | list):
                raise SlotConflict(f'The options have no object or list at "{".".join(map(str, [*path, step]))}".')
            path.append(key)
            # A copy the first time, since it may belong to a fixture that other nodes share.
            holder[key] = holder = inner if tuple(path) in self.slots else inner.copy()
        if not isinstance(holder, dict):
            raise SlotConflict("A slot is a key of an object, and not an item of a list.")
        if steps[-1] in holder:
            raise SlotConflict("It is given both as an option and as children. Keep one.")
        holder[steps[-1]] = slot
        whole = (*path, steps[-1])
        for length in range(1, len(whole) + 1):
            self.slots.setdefault(whole[:length], (whole, slot))


Child = Node | Expression | str


@frozen
class Part:
    """A component that the mockup itself declares."""

    name: str
    path: JsonPath
    params: Binding | None
    locals: list[Declaration]
    tree: list[Child]


@frozen
class Page:
    id: str
    title: str
    globals: dict[str, object]
    tree: list[Child]
    path: JsonPath = ()
    width: int | None = None
    padding: bool = True
    locals: list[Declaration] = Factory(list)


@define
class Budget:
    """Limits a page's size as it is written out. A small spec can stand for a large page, by reusing a fixture."""

    characters: int = 16 * 1024 * 1024

    def spend(self, key: str, value: object) -> None:
        self.characters -= len(key) + (len(value) if isinstance(value, str) else 0) + _PUNCTUATION_PER_VALUE
        if self.characters < 0:
            raise SourceError("limit-exceeded", "With its fixtures written out, the page passes the limit of 16 MiB.")
