"""Changes to a draft by stretches of its text."""

import re

from attrs import frozen

from storyd.analysis.schema import param
from storyd.analysis.spec.issues import quote
from storyd.analysis.spec.patch import Unresolvable

_MOST_LINES_NAMED = 8
_TOKEN = re.compile(r"\s+|<[\w.]+|\w+|.")
_AN_ID = r'(?:\s+data-node="[\w-]*")?'


@frozen
class Edit:
    old: str = param("Text that occurs once.", minLength=1)
    new: str = param("Its replacement.")
    all: bool = param("Replace it wherever it occurs.", default=False)


def _loose(token: re.Match[str]) -> str:
    if token[0].isspace():
        is_between_words = token.string[token.start() - 1].isalnum() and token.string[token.end()].isalnum()
        return r"\s+" if is_between_words else r"\s*"
    if token[0].startswith("<") and len(token[0]) > 1:
        return r"\s*" + re.escape(token[0]) + _AN_ID
    return rf"\s*{token[0]}\s*" if token[0] in "<>" else re.escape(token[0])


def _occurrences(text: str, old: str) -> list[re.Match[str]]:
    """Finds a text as it is, or else as the printer may have laid it out, with the ids of its nodes."""
    exact = list(re.finditer(re.escape(old), text))
    if exact or not old.strip():
        return exact
    pattern = re.sub(r"(?:\\s\*)+", r"\\s*+", _TOKEN.sub(_loose, old.strip()))
    return list(re.finditer(pattern.removeprefix(r"\s*+").removesuffix(r"\s*+"), text))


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
