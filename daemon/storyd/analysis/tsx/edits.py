"""Changes to a draft by stretches of its text."""

import re

from attrs import frozen

from storyd.analysis.schema import param
from storyd.analysis.spec.issues import quote
from storyd.analysis.spec.patch import Unresolvable

_MOST_LINES_NAMED = 8


@frozen
class Edit:
    old: str = param("Text that occurs once.", minLength=1)
    new: str = param("Its replacement.")
    all: bool = param("Replace it wherever it occurs.", default=False)


def _occurrences(text: str, old: str) -> list[re.Match[str]]:
    """Finds a text as it is, or else with any white space where it has some."""
    exact = list(re.finditer(re.escape(old), text))
    return exact or (list(re.finditer(r"\s+".join(map(re.escape, old.split())), text)) if old.strip() else [])


def apply_edits(text: str, edits: list[Edit], longest: int) -> str:
    """Applies each edit to the result of the one before. Raises Unresolvable."""
    for index, edit in enumerate(edits):
        found = _occurrences(text, edit.old.replace("\r\n", "\n"))
        reason = None
        if not found:
            reason = f"{quote(edit.old)} does not occur."
        elif len(found) > 1 and not edit.all:
            lines = ", ".join(str(text.count("\n", 0, match.start()) + 1) for match in found[:_MOST_LINES_NAMED])
            reason = f'{quote(edit.old)} occurs {len(found)} times, on lines {lines}. Give more of it, or "all": true.'
        elif len(text) + len(found) * len(edit.new) > longest:
            reason = "The draft would pass the limit of 8 MiB."
        if reason is not None:
            raise Unresolvable(f"Edit {index} cannot be applied, so none was. {reason}")
        starts, ends = [0, *(match.end() for match in found)], [*(match.start() for match in found), len(text)]
        text = edit.new.replace("\r\n", "\n").join(text[start:end] for start, end in zip(starts, ends, strict=True))
    return text
