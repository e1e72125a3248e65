"""A saved spec's issues, each with its place in the file."""

from attrs import evolve, frozen

from storyd.analysis.diagnostics import Diagnostic, SourceError
from storyd.analysis.json_text import Locator
from storyd.analysis.spec.check import Checked, Memory, check_spec
from storyd.analysis.spec.document import parse_document
from storyd.analysis.spec.issues import Issue
from storyd.services.mockup.blocks import catalog
from storyd.services.mockup.files import file_path, read_file
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot, query

Finding = tuple[Issue, Diagnostic]


@frozen
class Report:
    """Each issue with its place in the text."""

    findings: tuple[Finding, ...] = ()

    @property
    def issues(self) -> list[Issue]:
        return [issue for issue, _ in self.findings]

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return tuple(diagnostic for _, diagnostic in self.findings)


def unreadable_issue(error: SourceError) -> Issue:
    start = error.span.start
    place = f" See line {start.line + 1}, column {start.column + 1}." if error.code == "json-syntax" else ""
    return Issue((), error.code, error.message + place, position=start if error.code == "tsx-syntax" else None)


def judged(snapshot: Snapshot, spec: object, memory: Memory | None = None) -> Checked:
    """Checks a spec in full: its structure and literals, and then with the compiler what it computes."""
    checked = check_spec(spec, catalog(snapshot), memory)
    if not checked.is_computed or not isinstance(spec, dict):
        return checked
    # A spec that computes nothing never loads the printer.
    from storyd.services.mockup.type_check import expression_issues

    return evolve(checked, issues=(*checked.issues, *expression_issues(snapshot, spec, checked)))


def _check_text(snapshot: Snapshot, path: str, text: str) -> Report:
    """`text` has no BOM and plain newlines, as `disk.decode` gives it."""
    try:
        document = parse_document(text)
    except SourceError as error:
        return Report(((unreadable_issue(error), error.diagnostic(path)),))
    issues = (*document.duplicates, *judged(snapshot, document.value).issues)
    if not issues:
        return Report()
    locator = Locator(text)
    return Report(tuple((issue, issue.diagnostic(path, locator)) for issue in issues))


@query
def saved_report(snapshot: Snapshot, name: str) -> Report:
    path = file_path(snapshot, name)
    try:
        content = read_file(snapshot, name)
        return Report() if content is None else _check_text(snapshot, path, disk.decode(content, strict=True))
    except SourceError as error:
        return Report(((unreadable_issue(error), error.diagnostic(path)),))
