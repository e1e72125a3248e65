"""Findings, quick fixes, token hovers and colour swatches in source and style files."""

from lsprotocol import types

from storyd.adapters.lsp.session import EditorSession
from storyd.adapters.lsp.view import OpenDocument, View
from storyd.analysis.diagnostics import Position, Span
from storyd.analysis.lint.model import DEPRECATIONS, LintFinding
from storyd.analysis.tokens.colors import rgba
from storyd.analysis.tokens.model import TokenType
from storyd.analysis.tokens.wording import token_markdown
from storyd.services.editing.sources import open_findings, token_mentions

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}
_FULL_CHANNEL = 255


def bind_source_features(session: EditorSession) -> None:
    session.answer(types.TEXT_DOCUMENT_DOCUMENT_COLOR, _colors)
    # A swatch only shows a token. Picking another colour would put a literal in its place.
    session.answer(types.TEXT_DOCUMENT_COLOR_PRESENTATION, lambda view, params: [])


def _range(document: OpenDocument, span: Span) -> types.Range:
    def encoded(position: Position) -> types.Position:
        follows_bom = position.line == 0 and document.buffer.text.startswith("\ufeff")
        column = position.column + 1 if follows_bom else position.column
        return types.Position(*document.buffer.encode(position.line, column))

    return types.Range(encoded(span.start), encoded(span.end))


def _diagnostic(session: EditorSession, document: OpenDocument, finding: LintFinding) -> types.Diagnostic:
    marked, severity = _range(document, finding.span), _SEVERITIES[finding.severity]
    diagnostic = types.Diagnostic(marked, finding.message, severity, finding.code.value, source="storyd")
    if finding.code in DEPRECATIONS and session.capability("text_document.publish_diagnostics.tag_support"):
        diagnostic.tags = [types.DiagnosticTag.Deprecated]
    return diagnostic


def lint_diagnostics(session: EditorSession, view: View, document: OpenDocument) -> list[types.Diagnostic]:
    findings = open_findings(view.snapshot, document.path, document.buffer.text)
    return [_diagnostic(session, document, finding) for finding in findings if not finding.is_reported_elsewhere]


def source_actions(session: EditorSession, view: View, params: types.CodeActionParams) -> list[types.CodeAction] | None:
    """Also mends what TypeScript reports, since it has no fix for a deprecated prop."""
    document = view.documents.get(params.text_document.uri)
    is_automatic = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic
    if document is None or (is_automatic and not params.context.diagnostics):
        return None
    actions = []
    for finding in open_findings(view.snapshot, document.path, document.buffer.text):
        marked = _range(document, finding.span)
        if finding.fix is not None and marked.start <= params.range.end and params.range.start <= marked.end:
            change = types.TextEdit(_range(document, finding.fix.span), finding.fix.text)
            action = types.CodeAction(
                f"Use {finding.suggestion or finding.fix.text}",
                types.CodeActionKind.QuickFix,
                None if finding.is_reported_elsewhere else [_diagnostic(session, document, finding)],
                is_preferred=finding.fix.is_certain,
                edit=session.versioned_edit(view, {document.path: [change]}),
            )
            actions.append(action)
    return actions or None


def source_hover(session: EditorSession, view: View, params: types.HoverParams) -> types.Hover | None:
    document = view.documents.get(params.text_document.uri)
    if document is None:
        return None
    for span, token in token_mentions(view.snapshot, document.path, document.buffer.text):
        marked = _range(document, span)
        if marked.start <= params.position <= marked.end:
            return types.Hover(session.markup(token_markdown(token), "text_document.hover.content_format"), marked)
    return None


def _colors(view: View, params: types.DocumentColorParams) -> list[types.ColorInformation]:
    document = view.documents.get(params.text_document.uri)
    if document is None:
        return []
    found = []
    for span, token in token_mentions(view.snapshot, document.path, document.buffer.text):
        if token.type is TokenType.COLOR and (color := rgba(token.value or "")):
            red, green, blue = (channel / _FULL_CHANNEL for channel in (color.red, color.green, color.blue))
            found.append(types.ColorInformation(_range(document, span), types.Color(red, green, blue, color.alpha)))
    return found
