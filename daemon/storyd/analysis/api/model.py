"""One change to the interface of a component or a token."""

from enum import StrEnum

from attrs import frozen

from storyd.analysis.components.model import Component, Section
from storyd.analysis.spec.shapes import Block


class ChangeKind(StrEnum):
    REMOVED = "removed"
    NEWLY_REQUIRED = "newly-required"
    NARROWED = "narrowed"
    # The type is another, and shapes cannot tell whether it still takes all that it did, as with a callback.
    RETYPED = "retyped"
    DEFAULT_CHANGED = "default-changed"
    VALUE_CHANGED = "value-changed"
    DEPRECATED = "deprecated"
    WIDENED = "widened"
    ADDED = "added"


_BREAKING = frozenset({ChangeKind.REMOVED, ChangeKind.NEWLY_REQUIRED, ChangeKind.NARROWED, ChangeKind.RETYPED})


@frozen
class Difference:
    """`member` is None for a component or token as a whole. `before` and `after` are code, and `note` is prose."""

    kind: ChangeKind
    member: str | None = None
    section: Section = Section.PROPS
    before: str | None = None
    after: str | None = None
    note: str = ""

    @property
    def is_breaking(self) -> bool:
        return self.kind in _BREAKING


@frozen
class Interface:
    """One version of a component: what it declares, and the values that it admits."""

    component: Component
    block: Block
