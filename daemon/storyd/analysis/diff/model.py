"""What a visual comparison finds."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Literal

from attrs import Factory, frozen

DEFAULT_WIDTH, DEFAULT_HEIGHT = 1024, 768
LEAST_SIZE, MOST_SIZE = 100, 4000


class Verdict(StrEnum):
    CHANGED = "changed"
    IDENTICAL = "identical"
    # One side does not draw the same twice, so its pixels prove nothing.
    UNSTABLE = "unstable"
    ADDED = "added"
    REMOVED = "removed"
    FAILED = "failed"


@frozen
class Subject:
    """A story, or a page of a mockup, whose id is `mockup:NAME/PAGE`."""

    id: str
    title: str
    name: str
    kind: Literal["story", "mockup"] = "story"


@frozen
class Variant:
    """One way to draw a subject. `label` tells it from the subject's other variants, and is empty for the usual one."""

    width: int = DEFAULT_WIDTH
    height: int = DEFAULT_HEIGHT
    globals: dict[str, object] = Factory(dict)
    label: str = ""


@frozen
class Request:
    """What to compare. Without `ids`, all that the changes reach. Each set of `globals` is drawn at each width."""

    since: str | None = None
    ids: tuple[str, ...] | None = None
    widths: tuple[int, ...] = ()
    globals: tuple[dict[str, object], ...] = ()


@frozen
class Box:
    """A rectangle, in pixels from the page's top left corner."""

    x: int
    y: int
    width: int
    height: int

    def overlaps(self, other: "Box") -> bool:
        is_beside = self.x > other.x + other.width or other.x > self.x + self.width
        is_above_or_below = self.y > other.y + other.height or other.y > self.y + self.height
        return not is_beside and not is_above_or_below

    def holds(self, other: "Box") -> bool:
        holds_sideways = self.x <= other.x and other.x + other.width <= self.x + self.width
        return holds_sideways and self.y <= other.y and other.y + other.height <= self.y + self.height


@frozen
class Picture:
    """A PNG in the cache, which may be pruned. Equal pixels give an equal `digest`. `content` bounds what is drawn."""

    path: str
    width: int
    height: int
    digest: str
    content: Box


@frozen
class Cause:
    """One difference that is not the mere effect of another.

    `property` is a CSS property, an attribute in brackets, `text`, `element` (one side is then empty), `position`,
    `size`, or `pixels` where the elements explain nothing.
    """

    element: str
    component: str | None
    property: str
    before: str
    after: str

    def describe(self) -> str:
        """Words it, as in "Button: border-radius 4px to 8px". Equal words mean one cause. It is not Markdown."""
        owner = self.component or self.element
        if self.property == "element":
            change = f"{self.after} added" if self.after else f"{self.before} removed"
            return f"{self.component}: {change}" if self.component else change
        if self.property == "pixels":
            return f"{owner}: other pixels, for which no cause was found"
        if self.property == "text":
            return f'{owner}: text "{self.before}" to "{self.after}"'
        return f"{owner}: {self.property} {self.before or 'unset'} to {self.after or 'unset'}"


@frozen
class Result:
    """One variant of one subject. `diff` is the path of a picture that marks the changed pixels, all within `region`.

    `causes` has the likeliest first. `failure` says why it cannot be drawn or played now, and `before_failure` why it
    could not at the commit; either makes the verdict FAILED. `new_errors` are console and accessibility errors that
    the commit did not have, which an identical picture may have too.
    """

    subject: Subject
    variant: Variant
    verdict: Verdict
    before: Picture | None = None
    after: Picture | None = None
    diff: str | None = None
    region: Box | None = None
    causes: tuple[Cause, ...] = ()
    failure: str | None = None
    before_failure: str | None = None
    new_errors: tuple[str, ...] = ()


@frozen
class Comparison:
    """`skipped` has the stories that turn snapshots off. `not_compared` says, in sentences, what the pictures miss."""

    commit: str
    results: tuple[Result, ...] = ()
    skipped: tuple[Subject, ...] = ()
    not_compared: tuple[str, ...] = ()
    has_other_dependencies: bool = False


def by_cause(results: Iterable[Result]) -> dict[str, list[Result]]:
    """Groups changed results under the words of their first cause, with the largest group first."""
    groups: dict[str, list[Result]] = {}
    for result in results:
        if result.verdict is Verdict.CHANGED:
            groups.setdefault(result.causes[0].describe(), []).append(result)
    return dict(sorted(groups.items(), key=lambda group: (-len(group[1]), group[0])))
