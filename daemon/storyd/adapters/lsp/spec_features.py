"""Hover, navigation, the outline, hints, quick fixes and rename in a spec."""

from collections.abc import Iterator
from functools import partial

from lsprotocol import types

from storyd.adapters.lsp.commands import RESOLVE_NOTE
from storyd.adapters.lsp.publisher import to_diagnostic
from storyd.adapters.lsp.session import EditorSession
from storyd.adapters.lsp.source_features import source_actions, source_hover
from storyd.adapters.lsp.view import View
from storyd.analysis.editing.draft import Cursor
from storyd.analysis.editing.names import (
    Name,
    bare_extent,
    declaration_extents,
    link_extents,
    name_at,
    reference_extents,
)
from storyd.analysis.editing.outline import Heading, outline
from storyd.analysis.wording import shortened
from storyd.services.editing.edits import fixes, rename
from storyd.services.editing.files import Spot, mockup_name
from storyd.services.editing.meaning import meaning_at
from storyd.services.editing.notes import open_notes
from storyd.services.editing.problems import Problem, spec_problems

_HEADING_KINDS = {
    "page": types.SymbolKind.Module,
    "fixture": types.SymbolKind.Constant,
    "node": types.SymbolKind.Class,
    "part": types.SymbolKind.Function,
    "declaration": types.SymbolKind.Variable,
    "expression": types.SymbolKind.Operator,
}
_LONGEST_LABEL = 60


def bind_spec_features(session: EditorSession) -> None:
    answer = session.answer_in_specs
    answer(types.TEXT_DOCUMENT_HOVER, partial(_hover, session), elsewhere=partial(source_hover, session))
    answer(types.TEXT_DOCUMENT_DEFINITION, _definition)
    answer(types.TEXT_DOCUMENT_REFERENCES, _references)
    answer(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, partial(_outline, session), types.DocumentSymbolOptions(label="storyd"))
    answer(types.TEXT_DOCUMENT_INLAY_HINT, _inlay_hints)
    quick_fixes = types.CodeActionOptions([types.CodeActionKind.QuickFix])
    answer(
        types.TEXT_DOCUMENT_CODE_ACTION, partial(_code_actions, session), quick_fixes, partial(source_actions, session)
    )
    answer(types.TEXT_DOCUMENT_PREPARE_RENAME, _prepare_rename)
    answer(types.TEXT_DOCUMENT_RENAME, partial(_rename, session))


def _word(view: View, path: str, position: types.Position) -> Cursor | None:
    return view.files.draft(path).word_at(view.offset(path, position))


def _name(view: View, path: str, position: types.Position) -> Name | None:
    word = _word(view, path, position)
    return name_at(word) if word else None


def _hover(session: EditorSession, view: View, path: str, params: types.HoverParams) -> types.Hover | None:
    word = _word(view, path, params.position)
    if word is None or (meaning := meaning_at(view.files, path, word, view.offset(path, params.position))) is None:
        return None
    contents = session.markup(meaning.markdown, "text_document.hover.content_format")
    return types.Hover(contents, view.range(path, word.extent))


def _definition(view: View, path: str, params: types.DefinitionParams) -> types.Location | None:
    word = _word(view, path, params.position)
    meaning = word and meaning_at(view.files, path, word, view.offset(path, params.position))
    return view.location(meaning.declaration) if meaning and meaning.declaration else None


def _references(view: View, path: str, params: types.ReferenceParams) -> list[types.Location] | None:
    name, draft = _name(view, path, params.position), view.files.draft(path)
    if name is None:
        return None
    declared = declaration_extents(draft, name) if params.context.include_declaration else []
    extents = (*declared, *reference_extents(draft, name), *link_extents(draft, name))
    return [view.location(Spot(path, extent)) for extent in extents]


def _outline(
    session: EditorSession, view: View, path: str, params: types.DocumentSymbolParams
) -> list[types.DocumentSymbol] | list[types.SymbolInformation]:
    def nested(heading: Heading) -> types.DocumentSymbol:
        whole, name = view.range(path, heading.extent), view.range(path, heading.name_extent)
        children = [nested(child) for child in heading.children]
        return types.DocumentSymbol(
            heading.name, _HEADING_KINDS[heading.kind], whole, name, detail=heading.detail, children=children
        )

    def flat(heading: Heading, container: str | None) -> Iterator[types.SymbolInformation]:
        location = view.location(Spot(path, heading.extent))
        yield types.SymbolInformation(location, heading.name, _HEADING_KINDS[heading.kind], container_name=container)
        for child in heading.children:
            yield from flat(child, heading.name)

    pages = outline(view.files.draft(path))
    if session.capability("text_document.document_symbol.hierarchical_document_symbol_support"):
        return [nested(page) for page in pages]
    return [symbol for page in pages for symbol in flat(page, None)]


def _label(text: str) -> str:
    line = " ".join(text.split())
    return shortened(line, _LONGEST_LABEL)


def _inlay_hints(view: View, path: str, params: types.InlayHintParams) -> list[types.InlayHint]:
    """Spells out each note after its line, since a hint diagnostic is all but invisible in some editors."""
    buffer, hints = view.buffer(path), []
    for note in open_notes(view.files, path):
        if note.extent is None:
            continue
        line, _ = buffer.point(note.extent[0])
        if params.range.start.line <= line <= params.range.end.line:
            end = types.Position(*buffer.encode(line, len(buffer.lines[line].rstrip("\r\n"))))
            hints.append(types.InlayHint(end, _label(note.message), tooltip=note.message, padding_left=True))
    return hints


def _code_actions(
    session: EditorSession, view: View, path: str, params: types.CodeActionParams
) -> list[types.CodeAction]:
    # Editors ask at every move of the cursor, which is worth a check only on a squiggle.
    if params.context.trigger_kind == types.CodeActionTriggerKind.Automatic and not params.context.diagnostics:
        return []
    actions: list[types.CodeAction] = []
    for problem in spec_problems(view.files, path):
        marked = view.range(path, problem.spot.place)
        is_named = any(item.range == marked for item in params.context.diagnostics)
        if is_named or (marked.start <= params.range.end and params.range.start <= marked.end):
            known = {action.title: action.edit for action in actions}
            new = _actions_for(session, view, problem)
            actions += [action for action in new if action.command or known.get(action.title) != action.edit]
    return actions


def _actions_for(session: EditorSession, view: View, problem: Problem) -> Iterator[types.CodeAction]:
    path, kind, diagnostics = problem.spot.path, types.CodeActionKind.QuickFix, [to_diagnostic(session, view, problem)]
    if problem.note is not None:
        title = f"Resolve the note: {_label(problem.message)}"
        note = {"root": view.snapshot.root, "mockup": mockup_name(path), "id": problem.note}
        yield types.CodeAction(title, kind, diagnostics, command=types.Command(title, RESOLVE_NOTE, arguments=[note]))
    for fix in fixes(view.files, path, problem.issue) if problem.issue else ():
        edit = session.workspace_edit(view, {path: fix.edits})
        yield types.CodeAction(fix.title, kind, diagnostics, is_preferred=fix.is_preferred, edit=edit)


def _prepare_rename(view: View, path: str, params: types.PrepareRenameParams) -> types.Range | None:
    name = _name(view, path, params.position)
    return view.range(path, bare_extent(view.files.draft(path), name)) if name else None


def _rename(session: EditorSession, view: View, path: str, params: types.RenameParams) -> types.WorkspaceEdit | None:
    name = _name(view, path, params.position)
    return session.workspace_edit(view, rename(view.files, path, name, params.new_name)) if name else None
