"""Applies fixes to a file as it is saved."""

from collections.abc import Iterable

from storyd.analysis.diagnostics import Lines
from storyd.analysis.lint.model import Fix

_BOM = "\ufeff"


def fixed_content(content: bytes, fixes: Iterable[Fix]) -> bytes:
    """Changes only what the fixes cover, so a BOM and each line's ending stay. Raises a UnicodeDecodeError."""
    whole = content.decode()
    text = whole.removeprefix(_BOM)
    lines, pieces, offset = Lines(text), [whole[: len(whole) - len(text)]], 0
    for fix in sorted(fixes, key=lambda fix: fix.span):
        start, end = lines.offset(fix.span.start), lines.offset(fix.span.end)
        if start >= offset:
            pieces += [text[offset:start], fix.text]
            offset = end
    return "".join([*pieces, text[offset:]]).encode()
