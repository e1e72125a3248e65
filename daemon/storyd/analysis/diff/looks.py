"""A comparison's results as the report and the review page show them."""

import hashlib
import re

from attrs import frozen

from storyd.analysis.diff.model import Box, Picture, Result, Verdict
from storyd.analysis.wording import shortened

PICTURE_NAME = re.compile(r"storyd-[0-9a-f]{20}\.png")
_MARGIN = 16
_MOST_CAUSES = 30
_LONGEST_FAILURE = 2000


@frozen
class Side:
    file: str
    width: int
    height: int


@frozen
class Look:
    """One variant of one story. `crop` holds all that either side draws, if anything, and `causes` are in words."""

    label: str
    verdict: str
    causes: list[str]
    new_errors: list[str]
    is_blank: bool = False
    before: Side | None = None
    after: Side | None = None
    diff: str | None = None
    crop: Box | None = None
    failure: str | None = None
    before_failure: str | None = None

    @property
    def files(self) -> list[str]:
        sides = [side.file for side in (self.before, self.after) if side is not None]
        return sides if self.diff is None else [*sides, self.diff]


def look_of(result: Result) -> Look:
    return Look(
        label=result.variant.label,
        verdict=result.verdict.value,
        causes=list(dict.fromkeys(cause.describe() for cause in result.causes))[:_MOST_CAUSES],
        # The console repeats a failure.
        new_errors=[] if result.failure else list(result.new_errors),
        is_blank=result.after is not None and _is_empty(result.after.content),
        before=_side(result.before),
        after=_side(result.after),
        diff=_diff_name(result),
        crop=_crop(result),
        failure=result.failure and shortened(result.failure, _LONGEST_FAILURE),
        before_failure=result.before_failure and shortened(result.before_failure, _LONGEST_FAILURE),
    )


def picture_paths(result: Result) -> dict[str, str]:
    """Gives where each of a look's files is now, by its name. Equal pixels have one name."""
    paths = {_file_name(picture.digest): picture.path for picture in (result.before, result.after) if picture}
    diff_name = _diff_name(result)
    if diff_name and result.diff:
        paths[diff_name] = result.diff
    return paths


def needs_a_look(result: Result) -> bool:
    return result.verdict is not Verdict.IDENTICAL or bool(result.new_errors)


def _file_name(digest: str) -> str:
    return f"storyd-{hashlib.sha256(digest.encode()).hexdigest()[:20]}.png"


def _diff_name(result: Result) -> str | None:
    if result.diff is None or result.before is None or result.after is None:
        return None
    return _file_name(f"{result.before.digest} {result.after.digest}")


def _side(picture: Picture | None) -> Side | None:
    return Side(_file_name(picture.digest), picture.width, picture.height) if picture else None


def _is_empty(box: Box) -> bool:
    return box.width <= 0 or box.height <= 0


def _crop(result: Result) -> Box | None:
    pictures = [picture for picture in (result.before, result.after) if picture is not None]
    boxes = [box for box in (result.region, *(picture.content for picture in pictures)) if box and not _is_empty(box)]
    if not pictures or not boxes:
        return None
    width, height = max(picture.width for picture in pictures), max(picture.height for picture in pictures)
    left = max(0, min(box.x for box in boxes) - _MARGIN)
    top = max(0, min(box.y for box in boxes) - _MARGIN)
    right = min(width, max(box.x + box.width for box in boxes) + _MARGIN)
    bottom = min(height, max(box.y + box.height for box in boxes) + _MARGIN)
    crop = Box(left, top, right - left, bottom - top)
    return Box(0, 0, width, height) if _is_empty(crop) else crop
