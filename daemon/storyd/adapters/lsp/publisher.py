"""Publishes diagnostics: an open spec's and an open file's findings from its unsaved text, and all others from disk."""

import asyncio
import os
import time
from functools import partial

from attrs import frozen
from lsprotocol import types

from storyd.adapters.changes import Follower
from storyd.adapters.lsp.session import EditorSession
from storyd.adapters.lsp.source_features import lint_diagnostics
from storyd.adapters.lsp.view import OpenDocument, View
from storyd.services.editing.files import is_spec
from storyd.services.editing.problems import Problem, project_problems, spec_problems
from storyd.services.lint.service import LINTED_EXTENSIONS
from storyd.services.mockup.files import SPEC_FILE
from storyd_shared.errors import StorydError

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "hint": types.DiagnosticSeverity.Hint,
}
# Threads take turns, so a check would slow the completion that often follows a keystroke. It lets that go first.
_PAUSE_PER_SECOND_OF_CHECKING = 0.1
_SHORTEST_PAUSE_SECONDS = 0.004
_LONGEST_PAUSE_SECONDS = 0.05
# Findings are advice, so they wait for a gap in the typing.
_PAUSE_BEFORE_LINT_SECONDS = 0.15


@frozen
class _Report:
    """A file's diagnostics. `version` is None for those of the saved file."""

    version: int | None
    diagnostics: list[types.Diagnostic]


def to_diagnostic(session: EditorSession, view: View, problem: Problem) -> types.Diagnostic:
    span = view.range(problem.spot.path, problem.spot.place)
    diagnostic = types.Diagnostic(span, problem.message, _SEVERITIES[problem.severity], problem.code, source="storyd")
    if problem.is_deprecation and session.capability("text_document.publish_diagnostics.tag_support"):
        diagnostic.tags = [types.DiagnosticTag.Deprecated]
    if problem.related and session.capability("text_document.publish_diagnostics.related_information"):
        message, spot = problem.related
        diagnostic.related_information = [types.DiagnosticRelatedInformation(view.location(spot), message)]
    return diagnostic


class Publisher:
    """Keeps one editor's diagnostics up to date. All its tables are by URI."""

    def __init__(self, session: EditorSession) -> None:
        self._session = session
        self._followers: dict[str, Follower[tuple[OpenDocument | None, _Report | None]]] = {}
        self._linters: dict[str, Follower[tuple[OpenDocument | None, list[types.Diagnostic]]]] = {}
        self._findings: dict[str, _Report] = {}
        self._check_seconds: dict[str, float] = {}
        self._last_change: dict[str, object] = {}
        self._unsaved: dict[str, _Report] = {}
        self._saved: dict[str, _Report] = {}
        self._published: dict[str, _Report] = {}
        self._failures: set[str] = set()
        self._saved_follower = session.follower(self._check_saved)

    def document_opened(self, uri: str) -> None:
        # Some editors forget a file's diagnostics when they close it.
        self._published.pop(uri, None)
        if uri in self._followers:
            self._followers[uri].wake()
        elif uri in self._session.documents and os.path.basename(uri) == SPEC_FILE:
            self._followers[uri] = self._session.follower(partial(self._check_unsaved, uri))
            self._session.connection.keep_running(self._follow_unsaved(uri))
        if uri in self._linters:
            self._linters[uri].wake()
        elif uri in self._session.documents and uri.endswith((*LINTED_EXTENSIONS, f"/{SPEC_FILE}")):
            self._linters[uri] = self._session.follower(partial(self._lint, uri))
            self._session.connection.keep_running(self._follow_findings(uri))
        # The editor's name for the file may differ from the one that it was reported under while closed.
        self._saved_follower.wake()

    def document_changed(self, uri: str) -> None:
        if uri in self._linters:
            self._session.connection.keep_running(self._lint_soon(uri, self._session.documents.get(uri)))
        # A spec's hints come from the annotations beside it.
        for other in self._followers:
            if os.path.dirname(other) == os.path.dirname(uri):
                self._last_change[other] = change = object()
                self._session.connection.keep_running(self._check_soon(other, change))

    async def follow_saved_files(self) -> None:
        async for answer in self._saved_follower.answers():
            reports, failures = (self._saved, {answer.message}) if isinstance(answer, StorydError) else answer
            for message in sorted(failures - self._failures):
                self._session.connection.window_show_message(types.ShowMessageParams(types.MessageType.Error, message))
            self._saved, self._failures = reports, failures
            for uri in {**self._published, **reports}:
                # A spec that was just opened gets its own report soon.
                if uri not in self._followers or uri in self._check_seconds:
                    self._publish(uri)

    async def _check_soon(self, uri: str, change: object) -> None:
        pause = _SHORTEST_PAUSE_SECONDS + self._check_seconds.get(uri, 0) * _PAUSE_PER_SECOND_OF_CHECKING
        await asyncio.sleep(min(pause, _LONGEST_PAUSE_SECONDS))
        await self._session.give_way_to_requests(_LONGEST_PAUSE_SECONDS)
        # A later change has a check of its own coming.
        if self._last_change.get(uri) is change:
            self._followers[uri].wake()

    async def _follow_unsaved(self, uri: str) -> None:
        async for answer in self._followers[uri].answers():
            if uri not in self._session.documents:
                break
            if isinstance(answer, StorydError):
                whole = types.Range(types.Position(0, 0), types.Position(0, 0))
                failure = types.Diagnostic(whole, answer.message, _SEVERITIES["error"], answer.code, source="storyd")
                answer = self._session.documents[uri], _Report(self._session.documents[uri].version, [failure])
            document, report = answer
            if document is not self._session.documents[uri]:
                continue
            if report is None:
                self._unsaved.pop(uri, None)
            else:
                self._unsaved[uri] = report
            self._publish(uri)
        del self._followers[uri]
        self._check_seconds.pop(uri, None)
        self._last_change.pop(uri, None)
        self._unsaved.pop(uri, None)
        self._saved_follower.wake()

    async def _lint_soon(self, uri: str, document: OpenDocument | None) -> None:
        await asyncio.sleep(_PAUSE_BEFORE_LINT_SECONDS)
        if uri in self._linters and self._session.documents.get(uri) is document:
            self._linters[uri].wake()

    async def _follow_findings(self, uri: str) -> None:
        async for answer in self._linters[uri].answers():
            current = self._session.documents.get(uri)
            if current is None:
                break
            # What keeps the project from being read is reported once, with the saved files.
            document, diagnostics = (current, []) if isinstance(answer, StorydError) else answer
            if document is current and (diagnostics or uri in self._findings):
                self._findings[uri] = _Report(current.version, diagnostics)
                self._publish(uri)
        del self._linters[uri]
        if self._findings.pop(uri, None):
            self._publish(uri)

    def _lint(self, uri: str, view: View) -> tuple[OpenDocument | None, list[types.Diagnostic]]:
        document = view.documents.get(uri)
        return document, lint_diagnostics(self._session, view, document) if document else []

    def _check_unsaved(self, uri: str, view: View) -> tuple[OpenDocument | None, _Report | None]:
        document, started, report = view.documents.get(uri), time.thread_time(), None
        if document is not None and is_spec(view.snapshot, document.path):
            problems = spec_problems(view.files, document.path)
            report = _Report(document.version, [to_diagnostic(self._session, view, item) for item in problems])
        self._check_seconds[uri] = time.thread_time() - started
        return document, report

    def _check_saved(self, view: View) -> tuple[dict[str, _Report], set[str]]:
        reports: dict[str, _Report] = {}
        problems, failures = project_problems(view.snapshot, self._session.host.services)
        open_specs = {uri for uri in view.documents if view.spec_path(uri)}
        for problem in problems:
            if view.uri(problem.spot.path) in open_specs:
                continue
            report = reports.setdefault(view.uri(problem.spot.path), _Report(None, []))
            report.diagnostics.append(to_diagnostic(self._session, view, problem))
        return reports, failures

    def _publish(self, uri: str) -> None:
        nothing = _Report(None, [])
        report = self._unsaved.get(uri) or self._saved.get(uri, nothing)
        findings = self._findings.get(uri)
        # A spec's findings wait while they are of another version than its own report.
        if findings is not None and report.version in (None, findings.version):
            report = _Report(findings.version, [*report.diagnostics, *findings.diagnostics])
        if report != self._published.get(uri, nothing):
            self._published[uri] = report
            params = types.PublishDiagnosticsParams(uri, report.diagnostics, report.version)
            self._session.connection.text_document_publish_diagnostics(params)
