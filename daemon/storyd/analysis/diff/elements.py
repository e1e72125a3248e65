"""A page's elements as the camera read them, and which elements of two pages are the same one."""

import json
import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher

from attrs import frozen

from storyd.analysis.diff.model import Box

# Beyond this many pairs of candidates, elements are paired in their order, which keeps the cost linear.
_MOST_CANDIDATES = 250_000


@frozen
class Owner:
    """A component whose code made an element. `file` is its file's bare name, and empty if it is not the project's."""

    name: str
    file: str


@frozen(eq=False)
class Element:
    """`pseudo` is such as `::before`. `owners` has the innermost component first."""

    parent: "Element | None"
    tag: str
    pseudo: str
    classes: tuple[str, ...]
    owners: tuple[Owner, ...]
    text: str
    attributes: Mapping[str, str]
    style: Mapping[str, str]
    box: Box

    def ancestors(self) -> Iterator["Element"]:
        found = self.parent
        while found is not None:
            yield found
            found = found.parent


def box_of(given: Mapping[str, float]) -> Box:
    """Gives the whole pixels around a rectangle that a page measured."""
    x, y = math.floor(given["x"]), math.floor(given["y"])
    if not given["width"] and not given["height"]:
        return Box(x, y, 0, 0)
    return Box(x, y, math.ceil(given["x"] + given["width"]) - x, math.ceil(given["y"] + given["height"]) - y)


def parse_elements(text: str) -> list[Element]:
    """Reads what `readElements` gave."""
    page = json.loads(text or '{"styles": [], "elements": []}')
    styles = [dict(zip(page["properties"], row, strict=False)) for row in page["styles"]]
    elements: list[Element] = []
    for row in page["elements"]:
        element = Element(
            parent=None if row["parent"] is None else elements[row["parent"]],
            tag=row["tag"],
            pseudo=row.get("pseudo", ""),
            classes=tuple(row["classes"]),
            owners=tuple(Owner(*owner) for owner in row["owners"]),
            text=row["text"],
            attributes=row["attributes"],
            style=styles[row["style"]],
            box=box_of(row["box"]),
        )
        elements.append(element)
    return elements


def _kind(element: Element) -> Hashable:
    return element.tag, element.pseudo, element.owners[:1]


# What is left unpaired by one of these is tried with the next.
_LIKENESSES: tuple[Callable[[Element], Hashable], ...] = (
    lambda element: (_kind(element), element.classes, element.text, tuple(element.attributes.items())),
    lambda element: (_kind(element), element.text or element.classes),
    _kind,
    lambda element: (element.tag, element.pseudo),
    lambda element: (element.pseudo, element.classes, element.text) if element.classes or element.text else element,
)


def _runs(olds: Sequence[Hashable], news: Sequence[Hashable]) -> list[tuple[int, int, int]]:
    """Finds the runs that two lists share, as where each starts in both and its length."""
    shortest = min(len(olds), len(news))
    head = next((index for index in range(shortest) if olds[index] != news[index]), shortest)
    tail = next((index for index in range(shortest - head) if olds[-1 - index] != news[-1 - index]), shortest - head)
    old_rest, new_rest = olds[head : len(olds) - tail], news[head : len(news) - tail]
    if len(old_rest) * len(new_rest) > _MOST_CANDIDATES:
        middle = [(at, at, 1) for at, (old, new) in enumerate(zip(old_rest, new_rest, strict=False)) if old == new]
    else:
        middle = list(SequenceMatcher(None, old_rest, new_rest, autojunk=False).get_matching_blocks()[:-1])
    shifted = [(head + old_at, head + new_at, size) for old_at, new_at, size in middle]
    return [(0, 0, head), *shifted, (len(olds) - tail, len(news) - tail, tail)]


def pair_up(olds: Sequence[Element], news: Sequence[Element], level: int = 0) -> Iterator[tuple[Element, Element]]:
    """Pairs elements in the document's order, whatever their depth, so that a new wrapper costs only itself."""
    if not olds or not news or level == len(_LIKENESSES):
        return
    # Where every element kept its kind, equal neighbours that changed places with each other would mislead.
    if list(map(_kind, olds)) == list(map(_kind, news)):
        yield from zip(olds, news, strict=True)
        return
    likeness = _LIKENESSES[level]
    old_end = new_end = 0
    for old_at, new_at, size in _runs(list(map(likeness, olds)), list(map(likeness, news))):
        yield from pair_up(olds[old_end:old_at], news[new_end:new_at], level + 1)
        old_end, new_end = old_at + size, new_at + size
        yield from zip(olds[old_at:old_end], news[new_at:new_end], strict=True)
