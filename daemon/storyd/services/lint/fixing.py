"""Applies the certain fixes to the project's files: all of them, or none."""

import os
from contextlib import ExitStack
from pathlib import Path

from attrs import frozen

from storyd.analysis.lint.fixes import fixed_content
from storyd.analysis.lint.model import LintFinding
from storyd.services.lint.rules import LintReport
from storyd.workspace import disk
from storyd.workspace.atomic import write_project_file
from storyd.workspace.caller import Caller
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.state import locked
from storyd_shared.errors import StorydError


@frozen
class Rewrite:
    path: str
    shown_path: str
    before: bytes
    after: bytes
    fixed: tuple[LintFinding, ...]


@frozen
class FixPlan:
    """`notes` name the files that are left as they are, and say why."""

    rewrites: tuple[Rewrite, ...]
    notes: tuple[str, ...]


def plan_fixes(snapshot: Snapshot, report: LintReport) -> FixPlan:
    by_file: dict[str, list[LintFinding]] = {}
    for finding in report.findings:
        if finding.certain_fix:
            by_file.setdefault(finding.path, []).append(finding)
    rewrites, notes = [], []
    for path, findings in sorted(by_file.items()):
        before, shown = disk.bytes_or_empty(snapshot, path), shown_path(snapshot, path)
        try:
            after = fixed_content(before, filter(None, (finding.fix for finding in findings)))
            rewrites.append(Rewrite(path, shown, before, after, tuple(findings)))
        except UnicodeDecodeError:
            notes.append(f"{shown} is not UTF-8, so it was not fixed. Save it as UTF-8.")
    return FixPlan(tuple(rewrites), tuple(notes))


def apply_fixes(root: str, plan: FixPlan, caller: Caller) -> None:
    """Each file is replaced whole. If one cannot be, those before it are put back."""
    with locked(root, caller), ExitStack() as undo:
        for rewrite in plan.rewrites:
            try:
                _replace(root, rewrite)
            except OSError as error:
                message = f"{rewrite.shown_path} cannot be written: {error.strerror}. No file was changed."
                raise StorydError("write-failed", message) from None
            undo.callback(write_project_file, root, rewrite.path, rewrite.before)
        undo.pop_all()


def _replace(root: str, rewrite: Rewrite) -> None:
    if Path(rewrite.path).read_bytes() != rewrite.before:
        raise StorydError("file-changed", f"{rewrite.shown_path} was just edited. No file was changed. Try again.")
    if not os.access(rewrite.path, os.W_OK):
        raise PermissionError(0, "It is read-only")
    write_project_file(root, rewrite.path, rewrite.after)
