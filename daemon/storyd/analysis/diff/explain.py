"""Says in words why two pictures differ, from the elements of both."""

import re
from collections.abc import Collection, Iterator, Sequence
from enum import IntEnum

from attrs import frozen

from storyd.analysis.diff.elements import Element, pair_up
from storyd.analysis.diff.model import Box, Cause
from storyd.analysis.diff.styles import GEOMETRY, Change, style_changes
from storyd.analysis.wording import shortened

_MOST_CAUSES = 10
_LONGEST_VALUE = 80
# How far a shadow or an outline may reach from its element.
_REACH = 48
_PLAIN_CLASS = re.compile(r"[A-Za-z][A-Za-z_-]*")
# What Svelte and Angular put beside the author's classes.
_ADDED_CLASSES = ("svelte-", "ng-")


class _Rank(IntEnum):
    CONTENT = 0
    STYLE = 1
    GEOMETRY = 2
    ELSEWHERE = 3


@frozen
class _Finding:
    element: Element
    change: Change
    rank: _Rank


def name_key(name: str) -> str:
    """Makes `DatePicker` and the `date-picker` of a file's name equal."""
    return re.sub(r"[\W_]", "", name).lower()


def _selector(element: Element) -> str:
    """Leaves out the classes of a utility framework and those that are hashed, since they name nothing."""
    written = [name for name in element.classes if not name.startswith(_ADDED_CLASSES)]
    plain = [name for name in written if _PLAIN_CLASS.fullmatch(name)]
    is_named = plain and (len(plain) == len(written) or "-" in plain[0])
    return element.tag + (f".{plain[0]}" if is_named else "") + element.pseudo


def _component(element: Element, edited: Collection[str]) -> str | None:
    """Prefers a component whose file was edited, then the project's own that the element's class is named after.

    After those come the project's innermost, and the installed one that it used.
    """
    names = [
        owner.name
        for owner in element.owners
        if any(name_key(name) in edited for name in (owner.name, owner.file) if name)
    ]
    own = [owner.name for owner in element.owners if owner.file]
    block = name_key(re.split("__|--", element.classes[0])[0]) if element.classes else ""
    names += [name for name in own if block.endswith(name_key(name))]
    names += own
    names += [owner.name for owner in reversed(element.owners)]
    return next(iter(names), None)


def _quoted(element: Element, page: Sequence[Element]) -> str:
    inside = (other.text for other in page if other.text and (other is element or element in other.ancestors()))
    text = next(inside, "")
    return f'<{element.tag}>{element.pseudo} "{shortened(text, 30)}"' if text else f"<{element.tag}>{element.pseudo}"


def _unpaired(page: Sequence[Element], partners: dict[Element, Element]) -> list[Element]:
    """Lists the tops of what only one page has. What is inside an element that the other page hides is not new."""
    tops = []
    for element in page:
        partner = partners.get(element.parent) if element.parent else None
        is_shown = element.style["display"] != "none" and partner is not None and partner.style["display"] != "none"
        if is_shown and element not in partners:
            tops.append(element)
    return tops[:_MOST_CAUSES]


def _pair_findings(old: Element, new: Element) -> Iterator[_Finding]:
    if old.text != new.text:
        yield _Finding(new, ("text", old.text, new.text), _Rank.CONTENT)
    if old.tag != new.tag:
        yield _Finding(new, ("tag", old.tag, new.tag), _Rank.CONTENT)
    for name in sorted({*old.attributes, *new.attributes}):
        before, after = old.attributes.get(name, ""), new.attributes.get(name, "")
        if before != after:
            yield _Finding(new, (f"[{name}]", before, after), _Rank.CONTENT)
    for change in style_changes(old, new):
        is_placed = new.pseudo or new.style["position"] in ("absolute", "fixed")
        yield _Finding(new, change, _Rank.GEOMETRY if change[0] in GEOMETRY and is_placed else _Rank.STYLE)


def _is_near(element: Element, region: Box) -> bool:
    box = element.box
    reach = Box(box.x - _REACH, box.y - _REACH, box.width + 2 * _REACH, box.height + 2 * _REACH)
    is_hidden = element.style["display"] == "none" or element.style["visibility"] == "hidden"
    return not is_hidden and (element.tag in ("html", "body") or reach.overlaps(region))


def _findings(olds: Sequence[Element], news: Sequence[Element], region: Box) -> Iterator[_Finding]:
    pairs = list(pair_up(olds, news))
    for element in _unpaired(news, {new: old for old, new in pairs}):
        rank = _Rank.CONTENT if _is_near(element, region) else _Rank.ELSEWHERE
        yield _Finding(element, ("element", "", _quoted(element, news)), rank)
    for element in _unpaired(olds, dict(pairs)):
        rank = _Rank.CONTENT if _is_near(element, region) else _Rank.ELSEWHERE
        yield _Finding(element, ("element", _quoted(element, olds), ""), rank)
    for old, new in pairs:
        # A box with no size of its own may still hold what changed.
        is_near = _is_near(old, region) or _is_near(new, region) or new.style["display"] == "contents"
        for finding in _pair_findings(old, new):
            yield finding if is_near else _Finding(new, finding.change, _Rank.ELSEWHERE)


def _what_moved(olds: Sequence[Element], news: Sequence[Element], region: Box) -> _Finding | None:
    """For when no element changed in what was read of it: the innermost that has another size, or else place."""
    pairs = [(old.box, new) for old, new in pair_up(olds, news) if _is_near(new, region) and not new.pseudo]
    for old, new in reversed(pairs):
        if (old.width, old.height) != (new.box.width, new.box.height):
            sizes = (f"{old.width}x{old.height}", f"{new.box.width}x{new.box.height}")
            return _Finding(new, ("size", *sizes), _Rank.GEOMETRY)
    for old, new in pairs:
        if old != new.box:
            return _Finding(new, ("position", f"{old.x},{old.y}", f"{new.box.x},{new.box.y}"), _Rank.GEOMETRY)
    holders = [new for _, new in pairs if new.box.holds(region)]
    return _Finding(holders[-1], ("pixels", "", ""), _Rank.GEOMETRY) if holders else None


def explain(olds: Sequence[Element], news: Sequence[Element], region: Box, edited: Collection[str]) -> list[Cause]:
    """Gives at least one cause, the likeliest first. `edited` has the `name_key` of each file that changed."""
    findings = list(_findings(olds, news, region))
    near = [finding for finding in findings if finding.rank is not _Rank.ELSEWHERE]
    findings = near or findings or list(filter(None, [_what_moved(olds, news, region)]))
    causes: dict[str, Cause] = {}
    for finding in sorted(findings, key=lambda finding: finding.rank):
        name, before, after = finding.change
        values = (shortened(before, _LONGEST_VALUE), shortened(after, _LONGEST_VALUE))
        cause = Cause(_selector(finding.element), _component(finding.element, edited), name, *values)
        causes.setdefault(cause.describe(), cause)
    return list(causes.values())[:_MOST_CAUSES] or [Cause("page", None, "pixels", "", "")]
