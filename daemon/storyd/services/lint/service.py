"""The findings of a file, of an editor's text, and of the whole repository."""

import os
from bisect import bisect_right
from collections.abc import Iterable

from attrs import evolve

from storyd.analysis.diagnostics import Lines, SourceError
from storyd.analysis.ignore import IgnoreRules
from storyd.analysis.json_text import places
from storyd.analysis.lint import exemptions
from storyd.analysis.lint.model import Rule
from storyd.analysis.spec.issues import Issue
from storyd.analysis.suggest import closest, did_you_mean
from storyd.analysis.tokens.sheets import SHEET_EXTENSIONS
from storyd.analysis.usage.model import Extent, FileKind, FileUses
from storyd.analysis.usage.reading import read_uses
from storyd.services.code.files import READ_EXTENSIONS, file_kind, repository_files
from storyd.services.code.uses import file_uses, resolved_uses
from storyd.services.lint.mockups import linted_spec_uses
from storyd.services.lint.rules import ON_PROPS, LintReport, lint_uses
from storyd.services.mockup.files import file_path, mockup_names
from storyd.workspace import disk
from storyd.workspace.settings import settings, shown_path
from storyd.workspace.snapshot import Snapshot, query, saved_query
from storyd_shared.errors import StorydError

# A page of docs shows what is old or wrong on purpose.
LINTED_EXTENSIONS = tuple(ending for ending in (*READ_EXTENSIONS, *SHEET_EXTENSIONS) if ending != ".mdx")

_CHECKED_IN_SPECS = (Rule.COMPONENT_DEPRECATED, Rule.PROP_DEPRECATED)
_PREPROCESSED = (".scss", ".sass", ".less")


@query
def _ignored(snapshot: Snapshot) -> IgnoreRules:
    return IgnoreRules().within("/", "\n".join(settings(snapshot).lint.ignore))


def _is_wanted(snapshot: Snapshot, path: str) -> bool:
    shown = shown_path(snapshot, path)
    if _ignored(snapshot).ignores(f"/{shown}", is_folder=False) or exemptions.is_skipped_path(shown):
        return False
    folder, name = os.path.split(path)
    beside = disk.listing(snapshot, folder).files if name.endswith(".css") else ()
    is_compiled = any(name.removesuffix(".css") + extension in beside for extension in _PREPROCESSED)
    # By its name alone, a mockup's spec.json would pass for a test.
    is_test = path.endswith(LINTED_EXTENSIONS) and file_kind(snapshot, path) is FileKind.TEST
    return not is_compiled and not is_test


@query
def linted_files(snapshot: Snapshot) -> frozenset[str]:
    sources = (path for path in repository_files(snapshot) if path.endswith(LINTED_EXTENSIONS))
    mockups = mockup_names(snapshot) if settings(snapshot).enables("mockup") else ()
    specs = (file_path(snapshot, name) for name in mockups)
    return frozenset(path for path in (*sources, *specs) if _is_wanted(snapshot, path))


def is_linted(snapshot: Snapshot, path: str) -> bool:
    """Tells whether a file is checked. It may be one that is not saved yet."""
    is_new = path.startswith(f"{snapshot.root}/") and disk.kind(snapshot, path) is None
    return _is_wanted(snapshot, path) if is_new else path in linted_files(snapshot)


@query
def file_findings(snapshot: Snapshot, path: str) -> LintReport:
    try:
        text = disk.read_text(snapshot, path) or ""
    except SourceError as error:
        return LintReport(notes=(f"{shown_path(snapshot, path)}: {error.message}",))
    if not path.endswith(LINTED_EXTENSIONS):
        return spec_findings(snapshot, path, text)
    if path.endswith(SHEET_EXTENSIONS) or exemptions.is_generated(text):
        return text_findings(snapshot, path, text)
    return lint_uses(snapshot, path, text, file_uses(snapshot, path), file_kind(snapshot, path))


def spec_findings(snapshot: Snapshot, path: str, text: str) -> LintReport:
    """A spec is changed through the mockup tools, which keep its history, so its findings have no fix."""
    report = lint_uses(snapshot, path, text, linted_spec_uses(snapshot, text), FileKind.MOCKUP)
    findings = (
        evolve(item, fix=None, is_reported_elsewhere=item.code in _CHECKED_IN_SPECS) for item in report.findings
    )
    return evolve(report, findings=tuple(findings))


def saved_spec_issues(snapshot: Snapshot, mockup: str) -> list[Issue]:
    """Gives the findings that the checker of specs does not, as its warnings."""
    path = file_path(snapshot, mockup)
    if not _is_wanted(snapshot, path):
        return []
    text = disk.text_or_empty(snapshot, path)
    uses = linted_spec_uses(snapshot, text)
    # The checker has seen to the props of components, and the rules on those would read all the project's uses.
    findings = lint_uses(snapshot, path, text, uses, FileKind.MOCKUP, (*ON_PROPS, *_CHECKED_IN_SPECS)).findings
    if not findings:
        return []
    lines, located = Lines(text), sorted(places(text), key=lambda place: place.start)
    issues = []
    for finding in findings:
        place = located[bisect_right(located, lines.offset(finding.span.start), key=lambda place: place.start) - 1]
        issues.append(Issue(place.path, finding.code.value, finding.message, "warning"))
    return issues


def written_in(path: str, text: str) -> FileUses:
    if path.endswith(SHEET_EXTENSIONS):
        return FileUses(sheets=(Extent(0, len(text)),))
    try:
        return read_uses(path, text)
    except (SourceError, RecursionError):
        return FileUses(problem="Its code cannot be read.")


def text_findings(snapshot: Snapshot, path: str, text: str) -> LintReport:
    """Checks a text as if it were the source file at `path`. It has no BOM, and only plain newlines."""
    if exemptions.is_generated(text):
        return LintReport()
    uses = resolved_uses(snapshot, path, written_in(path, text))
    return lint_uses(snapshot, path, text, uses, file_kind(snapshot, path))


def _joined(snapshot: Snapshot, reports: Iterable[LintReport]) -> LintReport:
    listed = list(reports)
    findings = tuple(finding for report in listed for finding in report.findings)
    notes = (*_settings_notes(snapshot), *(note for report in listed for note in report.notes))
    return LintReport(findings, tuple(dict.fromkeys(notes)))


def _settings_notes(snapshot: Snapshot) -> list[str]:
    codes = [rule.value for rule in Rule]
    unknown = (code for code in settings(snapshot).lint.off if code not in codes)
    return [
        f'storyd.json turns off "{code}", which is no rule.{did_you_mean(closest(code, codes))}' for code in unknown
    ]


@saved_query
def project_findings(snapshot: Snapshot) -> LintReport:
    return _joined(snapshot, (file_findings(snapshot, path) for path in sorted(linted_files(snapshot))))


def chosen_files(snapshot: Snapshot, names: Iterable[str], cwd: str) -> list[str]:
    """Gives the checked files among some files and folders, which are named from `cwd` or from the project root."""
    chosen: set[str] = set()
    for name in names:
        paths = (disk.resolved(folder, name) for folder in (cwd, snapshot.root))
        path = next((disk.real_path(snapshot, path) for path in paths if disk.kind(snapshot, path)), None)
        if path is None:
            raise StorydError("file-unknown", f'There is no file or folder "{name}". Name it from the project root.')
        chosen.update(item for item in linted_files(snapshot) if item == path or item.startswith(f"{path}/"))
    return sorted(chosen)


def findings_in(snapshot: Snapshot, paths: list[str] | None) -> LintReport:
    """Checks some files, or all."""
    if paths is None:
        return project_findings(snapshot)
    return _joined(snapshot, (file_findings(snapshot, path) for path in paths))
