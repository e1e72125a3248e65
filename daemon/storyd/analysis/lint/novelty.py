"""Tells new findings from those that an earlier version already had."""

from collections import Counter
from collections.abc import Iterable, Sequence

from storyd.analysis.lint.model import LintFinding


def new_findings(now: Sequence[LintFinding], before: Iterable[LintFinding]) -> list[LintFinding]:
    """Each old finding excuses one of its kind: first one on a line that reads the same, and then any other."""
    old = list(before)
    same_line = Counter((item.code, item.marked, item.line_text) for item in old)
    anywhere = Counter((item.code, item.marked) for item in old)
    unmatched = []
    for item in now:
        if same_line[item.code, item.marked, item.line_text] > 0:
            same_line[item.code, item.marked, item.line_text] -= 1
            anywhere[item.code, item.marked] -= 1
        else:
            unmatched.append(item)
    new = []
    for item in unmatched:
        anywhere[item.code, item.marked] -= 1
        if anywhere[item.code, item.marked] < 0:
            new.append(item)
    return new
