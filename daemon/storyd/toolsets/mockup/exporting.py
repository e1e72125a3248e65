"""`mockup export`."""

import os
from typing import Any

from attrs import Factory, frozen

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.schema import param
from storyd.analysis.spec.check import Checked
from storyd.analysis.spec.issues import Issue, quote
from storyd.analysis.spec.nodes import Page
from storyd.analysis.spec.outline import pages_of
from storyd.analysis.spec.steps import Step, steps_problem
from storyd.services.mockup import files
from storyd.services.mockup.checking import judged
from storyd.services.mockup.export import Exported, Form, Request, export_page
from storyd.toolsets.declare import Context, Outcome
from storyd.toolsets.mockup.answers import MOCKUP, by_severity, issue_counts, issue_lines
from storyd.workspace.snapshot import Snapshot
from storyd_shared import filepath
from storyd_shared.errors import StorydError
from storyd_shared.real_paths import real_path

# With any other error the page is unsafe, or is not all there.
_EXPORTABLE_ERRORS = frozenset(
    {"option-unknown", "option-invalid", "option-missing", "children-invalid", "slot-unknown", "type-unknown"}
    | {"type-mismatch"}
)


@frozen
class ExportInput:
    mockup: str = param(MOCKUP)
    page: str | None = param("A page id. By default, the first.", default=None)
    form: Form = param("What to generate.", default="component")
    destination: str | None = param("The file that the code is for, so that its imports resolve.", default=None)
    steps: list[Step] = param("A screenshot's steps, as the story's play function.", default=Factory(list))


@frozen
class _CheckedPage:
    """A page with its own issues and those of the spec as a whole. `page` is None if the spec has none."""

    page: Page | None
    issues: list[Issue]
    spec: Any
    whole: Checked

    @property
    def can_be_exported(self) -> bool:
        return all(issue.severity != "error" or issue.code in _EXPORTABLE_ERRORS for issue in self.issues)


def export(given: ExportInput, ctx: Context) -> Outcome:
    name = files.parse_name(given.mockup)
    if given.steps and given.form != "story":
        raise StorydError("usage", "`steps` become a story's play function. Set `form` to story.")
    if problem := steps_problem(given.steps):
        raise StorydError("usage", problem)

    def read(snapshot: Snapshot) -> tuple[_CheckedPage, Exported | None]:
        checked = _checked_page(snapshot, name, given.page)
        if checked.page is None or not checked.can_be_exported:
            return checked, None
        destination = _destination(snapshot.root, given.destination or ctx.client.output)
        title = checked.spec.get("title") or name
        request = Request(checked.spec, checked.whole, checked.page, given.form, title, destination, given.steps)
        try:
            return checked, export_page(snapshot, request)
        except SourceError as error:
            raise StorydError(error.code, error.message) from None

    checked, exported = ctx.read(read)
    issues = by_severity(checked.issues)
    data = {
        "ok": not issues["errors"],
        "mockup": name,
        "page": checked.page.id if checked.page else None,
        **issues,
        "code": exported.code if exported else None,
        "notes": list(exported.notes) if exported else [],
    }
    telemetry = {"form": given.form} | issue_counts(issues)
    if issues["errors"] or exported is None:
        text = "\n".join(["The page has errors. Mend them first.", "", *issue_lines(issues)])
        return Outcome(False, data, text, telemetry)
    # Just the code, so that it can go straight into a file.
    notes = "".join(f"// {' '.join(note.split())}\n" for note in exported.notes)
    return Outcome(True, data, notes + exported.code, telemetry)


def _destination(root: str, given: str | None) -> str | None:
    """Gives the real path of the file that the code is for. Any file in it stands for a folder."""
    if not given:
        return None
    path = filepath.join(root, given)
    if os.path.isdir(path) or path.endswith(("/", os.sep)):
        path = filepath.join(path, "Page.tsx")
    return real_path(path)


def _checked_page(snapshot: Snapshot, name: str, page_id: str | None) -> _CheckedPage:
    try:
        spec = files.parse_bytes(files.existing_spec(snapshot, name)).value
    except SourceError as error:
        raise files.refusal(snapshot, name, files.SPEC_FILE, error, files.REWRITE) from None
    checked = judged(snapshot, spec)
    ids = [page.id for page in checked.pages]
    if page_id is None and not ids and checked.issues:
        return _CheckedPage(None, list(checked.issues), spec, checked)
    if not ids or page_id not in (None, *ids):
        listed = ", ".join(ids) or "none"
        raise StorydError("page-unknown", f"{name} has no page {quote(page_id or '')}. Its pages: {listed}.")
    index = 0 if page_id is None else ids.index(page_id)
    other_pages = [path for path, _ in pages_of(spec)]
    del other_pages[index]
    issues = [issue for issue in checked.issues if issue.path[:2] not in other_pages]
    return _CheckedPage(checked.pages[index], issues, spec, checked)
