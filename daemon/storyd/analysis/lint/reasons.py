"""Reads the reason that is given for a deprecation."""

import re

from storyd.analysis.summary import one_line
from storyd.analysis.wording import shortened

_LONGEST_REASON = 200
_ONLY_SUCCESSOR = re.compile(
    r"(?:- )?(?:(?:please )?use|replaced (?:by|with)|renamed to) (?:the )?"
    r"(?:`([^`]+)`|\{@link (\S+)\}|(\S+?))(?: (?:prop|property|token))?(?: instead)?\.?",
    re.I,
)


def named_successor(reason: str) -> str | None:
    """Gives the `x` of "Use `x` instead". A reason that says more may set a condition, so it gives None."""
    found = _ONLY_SUCCESSOR.fullmatch(one_line(reason).strip())
    return found[1] or found[2] or found[3] if found else None


def with_reason(sentence: str, reason: str) -> str:
    return f"{sentence} {shortened(one_line(reason), _LONGEST_REASON)}".strip()
