"""The checker's issues and the project's diagnostics, as an editor shows them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Literal

from attrs import frozen

from storyd.analysis.diagnostics import Diagnostic, Lines, SourceError
from storyd.analysis.editing.draft import Draft
from storyd.analysis.editing.scanner import Value
from storyd.analysis.json_text import extent_in_string
from storyd.analysis.spec.document import parse_document
from storyd.analysis.spec.issues import Issue
from storyd.analysis.spec.shapes import Block
from storyd.analysis.spec.tags import ALLOWED_TAGS
from storyd.services.editing.files import EditorFiles, Spot, has_mockups
from storyd.services.editing.meaning import prop_spot
from storyd.services.editing.notes import open_notes
from storyd.services.mockup.blocks import component_block, story_block, story_entry
from storyd.services.mockup.checking import judged, saved_report
from storyd.services.mockup.files import mockup_names
from storyd.services.service import Service
from storyd.workspace.settings import DiagnosedError
from storyd.workspace.snapshot import Snapshot, query
from storyd_shared.errors import StorydError

NOTE_OPEN = "note-open"

# Editors show no more than this for a file.
_MOST_ISSUES = 1000
# Above the nodes, a missing bracket is most often just the end of the file that is yet to be typed.
_DEPTH_OF_NODES = 4
# An unclosed node may have swallowed keys that now seem to be its options.
_LEVELS_AFFECTED = 3
_FIRST_CHARACTER = (0, 1)


@frozen
class Problem:
    """A mark in an editor. `related` is a caption and a declaration. In a spec it comes of an `issue` or `note`."""

    spot: Spot
    code: str
    message: str
    severity: Literal["error", "warning", "hint"] = "error"
    related: tuple[str, Spot] | None = None
    issue: Issue | None = None
    note: str | None = None

    @property
    def is_deprecation(self) -> bool:
        return self.code == "deprecated"


def spec_problems(files: EditorFiles, path: str) -> list[Problem]:
    draft, problems = files.draft(path), []
    try:
        document = parse_document(draft.text)
        data, issues = document.value, list(document.duplicates)
    except SourceError as error:
        lines = Lines(draft.text)
        extent = lines.offset(error.span.start), lines.offset(error.span.end)
        problems.append(Problem(Spot(path, extent), error.code, error.message))
        if error.code != "json-syntax" or not isinstance(draft.root.data, dict):
            return problems
        data, issues = draft.root.data, []
    is_half_typed = bool(problems)
    try:
        issues += judged(files.snapshot, data).issues
    except StorydError as error:
        message = f"The spec cannot be checked. {error.message}"
        return [*problems, Problem(Spot(path, _FIRST_CHARACTER), error.code, message)]
    if is_half_typed:
        issues = [issue for issue in issues if _is_well_founded(draft.root.nearest(issue.path))]
    if len(issues) > _MOST_ISSUES:
        message = f"Only {_MOST_ISSUES} of {len(issues)} problems are shown. `storyd check` lists them all."
        problems.append(Problem(Spot(path, _FIRST_CHARACTER), "limit-exceeded", message, "warning"))
        issues = sorted(issues, key=lambda issue: issue.severity != "error")[:_MOST_ISSUES]
    problems += [_placed(files.snapshot, draft, path, issue) for issue in issues]
    for note in open_notes(files, path):
        if note.extent:
            problems.append(Problem(Spot(path, note.extent), NOTE_OPEN, note.message, "hint", note=note.id))
    return problems


def _is_well_founded(value: Value) -> bool:
    """False for an unfinished value and what lies close inside one, of which the checker can only guess."""
    is_unfinished = not all(member.is_closed and member.start < member.end for member in value.members)
    around = islice(value.ancestors(), _LEVELS_AFFECTED)
    return (
        not is_unfinished and value.is_closed and all(item.is_closed or item.depth < _DEPTH_OF_NODES for item in around)
    )


def _placed(snapshot: Snapshot, draft: Draft, path: str, issue: Issue) -> Problem:
    value = draft.root.nearest(issue.marked or issue.path)
    # A squiggle under a whole page would hide all the others in it.
    is_tall = value.is_container and draft.text.find(draft.newline, value.start, value.end) >= 0
    extent = value.key if value.key and (issue.on_key or is_tall) else value.extent
    if is_tall and not value.key:
        extent = value.start, value.start + 1
    if issue.offset is not None and isinstance(value.data, str):
        extent = extent_in_string(draft.text, value.extent, issue.offset)
    return Problem(Spot(path, extent), issue.code, issue.message, issue.severity, _declaration(snapshot, issue), issue)


def _declaration(snapshot: Snapshot, issue: Issue) -> tuple[str, Spot] | None:
    block, prop = _block(snapshot, issue.block) if issue.block else None, issue.prop
    spot = prop_spot(block, prop or "") if block else None
    if block is None or spot is None:
        return None
    is_prop = prop in block.docs and block.docs[prop].location is not None
    return f"{prop if is_prop else block.name} is declared here.", spot


@query
def _block(snapshot: Snapshot, name: str) -> Block | None:
    if name in ALLOWED_TAGS:
        return None
    found = story_block(snapshot, name) if story_entry(snapshot, name) else component_block(snapshot, name)
    return found if isinstance(found, Block) else None


def project_problems(
    snapshot: Snapshot, services: Callable[[Snapshot], Iterable[Service]]
) -> tuple[list[Problem], set[str]]:
    """Every problem in the saved files, and the messages of failures that have no place. No failure hides the rest."""
    found: dict[Diagnostic, Issue | None] = {}
    failures: set[str] = set()

    @contextmanager
    def contained() -> Iterator[None]:
        try:
            yield
        except DiagnosedError as error:
            found.update(dict.fromkeys(error.diagnostics))
        except StorydError as error:
            failures.add(error.message)

    with contained():
        for service in services(snapshot):
            with contained():
                for diagnostic in service.diagnostics(snapshot):
                    found[diagnostic] = None
        for name in mockup_names(snapshot) if has_mockups(snapshot) else ():
            with contained():
                found |= {diagnostic: issue for issue, diagnostic in saved_report(snapshot, name).findings}
    return [_from_diagnostic(snapshot, diagnostic, found[diagnostic]) for diagnostic in sorted(found)], failures


def _from_diagnostic(snapshot: Snapshot, diagnostic: Diagnostic, issue: Issue | None) -> Problem:
    related = _declaration(snapshot, issue) if issue else None
    spot = Spot(diagnostic.path, diagnostic.span)
    return Problem(spot, diagnostic.code, diagnostic.message, diagnostic.severity, related)
