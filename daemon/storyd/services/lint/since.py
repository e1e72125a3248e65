"""The findings that are new since a git ref."""

from collections.abc import Iterable
from itertools import groupby

from attrs import evolve

from storyd.analysis.js.module import SCRIPT_EXTENSIONS, parse_module
from storyd.analysis.lint.model import LintFinding, Rule
from storyd.analysis.lint.novelty import new_findings
from storyd.analysis.react.outside import without_component_bodies
from storyd.services.code.signatures import signature
from storyd.services.code.subjects import own_subjects
from storyd.services.docs.framework import project_reader
from storyd.services.lint.rules import LintReport, token_chooser
from storyd.services.lint.service import (
    LINTED_EXTENSIONS,
    file_findings,
    findings_in,
    linted_files,
    spec_findings,
    text_findings,
)
from storyd.services.stories.edits import Edit, edits_since
from storyd.services.tokens.service import token_catalog
from storyd.workspace import disk, git
from storyd.workspace.old_tree import COPIED_ENDINGS, read_commit
from storyd.workspace.packages import installed_packages
from storyd.workspace.snapshot import Snapshot, query
from storyd_shared import filepath

# A change to a component or a token can bring these about in code that nobody touched.
_OF_COMPONENTS = (Rule.COMPONENT_DEPRECATED, Rule.PROP_DEPRECATED, Rule.PROP_UNKNOWN, Rule.PROP_INVALID)
_OF_TOKENS = (Rule.TOKEN_DEPRECATED, Rule.VARIABLE_UNKNOWN, Rule.CLASS_UNKNOWN)


def findings_since(snapshot: Snapshot, paths: list[str] | None, since: str) -> LintReport:
    """Checks some files, or all, for what edits to them, or to the components and tokens, have brought about."""
    edits = edits_since(snapshot, since)
    changed = sorted(edits.keys() & (linted_files(snapshot) if paths is None else paths))
    report = findings_in(snapshot, changed)
    written = _newly_written(snapshot, report.findings, edits)
    causes = [edit for edit in edits.values() if _may_change_rules(snapshot, edit)]
    every = findings_in(snapshot, paths).findings if causes else ()
    seen = set(written)
    older = [item for item in every if item not in seen and (item.path not in edits or edits[item.path].before)]
    caused = _newly_caused(snapshot, older, causes, since)
    return evolve(report, findings=tuple(sorted([*written, *caused], key=lambda item: (item.path, item.span))))


def _newly_written(snapshot: Snapshot, findings: Iterable[LintFinding], edits: dict[str, Edit]) -> list[LintFinding]:
    """Judges the old texts by today's rules. A file that was moved shows as one deleted and one added."""
    new: list[LintFinding] = []
    in_added: list[LintFinding] = []
    for path, found in groupby(findings, key=lambda item: item.path):
        if edits[path].before is None:
            in_added += found
        else:
            new += new_findings(list(found), _of_old_text(snapshot, path, edits[path].old_text))
    deleted = (edit for edit in edits.values() if edit.after is None and edit.path.endswith(LINTED_EXTENSIONS))
    moved = (item for edit in deleted for item in _of_old_text(snapshot, edit.path, edit.old_text))
    return new + new_findings(in_added, moved) if in_added else new


@query
def _of_old_text(snapshot: Snapshot, path: str, text: str) -> tuple[LintFinding, ...]:
    check = text_findings if path.endswith(LINTED_EXTENSIONS) else spec_findings
    return check(snapshot, path, text).findings


def _may_change_rules(snapshot: Snapshot, edit: Edit) -> bool:
    if edit.before is None or edit.after is None or not edit.path.endswith(SCRIPT_EXTENSIONS):
        return edit.path.endswith(COPIED_ENDINGS) and not edit.path.endswith((".md", ".mdx", "/spec.json"))
    return _differs_outside_bodies(snapshot, edit.path, edit.old_text)


@query
def _differs_outside_bodies(snapshot: Snapshot, path: str, old_text: str) -> bool:
    old, new = parse_module(f"old/{path}", old_text), disk.module_at(snapshot, path)
    return without_component_bodies(old) != without_component_bodies(new)


def _newly_caused(snapshot: Snapshot, findings: list[LintFinding], causes: list[Edit], since: str) -> list[LintFinding]:
    """Asks the commit's own components and tokens, but only about findings that a changed file may be behind."""
    doubtful = _maybe_caused(snapshot, findings, causes) if findings else []
    commit = git.base_commit(snapshot, since) if doubtful else None
    if commit is None:
        return []
    new = []
    classes = tuple(sorted({item.marked for item in doubtful if item.code is Rule.CLASS_UNKNOWN}))
    others = [item for item in doubtful if item.code is not Rule.CLASS_UNKNOWN]
    old, lost_classes = _at_commit(snapshot, commit, tuple(sorted({item.path for item in others})), classes)
    for path, found in groupby(others, key=lambda item: item.path):
        new += new_findings(list(found), old[path]) if path in old else []
    return new + [item for item in doubtful if item.code is Rule.CLASS_UNKNOWN and item.marked in lost_classes]


def _maybe_caused(snapshot: Snapshot, findings: list[LintFinding], causes: list[Edit]) -> list[LintFinding]:
    paths = frozenset(edit.path for edit in causes)
    has_other_styles = any(not path.endswith(SCRIPT_EXTENSIONS) or "tailwind" in path for path in paths)
    has_other_tokens = has_other_styles or not paths.isdisjoint(token_chooser(snapshot).files)

    def is_doubtful(item: LintFinding) -> bool:
        if item.code in _OF_TOKENS and (has_other_tokens or any(item.marked in edit.old_text for edit in causes)):
            return True
        return item.code in _OF_COMPONENTS and _may_have_changed(snapshot, item.component, paths)

    return list(filter(is_doubtful, findings))


def _may_have_changed(snapshot: Snapshot, id: str | None, changed: frozenset[str]) -> bool:
    subject = own_subjects(snapshot).get(id or "")
    if subject is None or subject.entry is None or subject.entry.target is None:
        return False
    if not project_reader(snapshot).has_mockups:
        return True
    return not changed.isdisjoint(signature(snapshot, subject.entry.target).files)


@query
def _at_commit(
    snapshot: Snapshot, commit: str, paths: tuple[str, ...], classes: tuple[str, ...]
) -> tuple[dict[str, tuple[LintFinding, ...]], frozenset[str]]:
    """Gives each file's findings then, and the classes that were a token's. The commit's Tailwind is never run."""

    def question(old: Snapshot) -> tuple[dict[str, tuple[LintFinding, ...]], frozenset[str]]:
        places = {path: disk.resolved(old.root, filepath.relpath(path, snapshot.root)) for path in paths}
        findings = {path: file_findings(old, place).findings for path, place in places.items()}
        return findings, frozenset(name for name in classes if token_catalog(old).of_class(name))

    installed_packages(snapshot)
    return read_commit(snapshot, commit, question) or ({}, frozenset())
