"""Features outside a spec: code lenses, workspace symbols, and the overview behind an editor's side bar."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

from lsprotocol import types

from storyd.adapters.lsp.commands import SHOW_LOCATIONS
from storyd.adapters.lsp.session import EditorSession
from storyd.adapters.lsp.view import EditorConventions, View
from storyd.services.editing.files import Spot, has_mockups
from storyd.services.editing.lenses import Lens, lenses_by_file
from storyd.services.editing.notes import notes_state, open_notes
from storyd.services.editing.symbols import IndexedComponent, find_symbols, story_spot, subjects
from storyd.services.mockup.files import file_path, mockup_names
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot, query
from storyd_shared.errors import StorydError

OVERVIEW = "storyd/overview"
DID_CHANGE_OVERVIEW = "storyd/didChangeOverview"

_SECONDS_TO_REPEAT = 1.0
_SYMBOL_KINDS = {"component": types.SymbolKind.Class, "story": types.SymbolKind.Constant}


def bind_project_features(session: EditorSession) -> None:
    session.answer(types.TEXT_DOCUMENT_CODE_LENS, _code_lenses)
    session.answer(types.WORKSPACE_SYMBOL, _workspace_symbols)
    session.answer(OVERVIEW, lambda view, params: _overview(view))


def follow_project(session: EditorSession) -> None:
    """Tells the editor when something that it shows has changed on disk."""
    connection = session.connection

    async def follow(question: Callable[[View], object], tell: Callable[[object], object]) -> None:
        known = None
        async for answer in session.follower(question).answers():
            if not isinstance(answer, StorydError) and answer != known:
                known = answer
                tell(answer)

    async def refresh_hints() -> None:
        # VS Code does not hear a refresh while it is asking for hints, and would go on showing a resolved note.
        connection.workspace_inlay_hint_refresh(None)
        await asyncio.sleep(_SECONDS_TO_REPEAT)
        connection.workspace_inlay_hint_refresh(None)

    if session.options.get("overview") is True:
        connection.keep_running(follow(_overview, partial(connection.send, DID_CHANGE_OVERVIEW)))
    if session.capability("workspace.code_lens.refresh_support"):
        connection.keep_running(
            follow(lambda view: lenses_by_file(view.snapshot), lambda _: connection.workspace_code_lens_refresh(None))
        )
    if session.capability("workspace.inlay_hint.refresh_support"):
        connection.keep_running(
            follow(lambda view: notes_state(view.snapshot), lambda _: connection.keep_running(refresh_hints()))
        )


def _code_lenses(view: View, params: types.CodeLensParams) -> list[types.CodeLens]:
    path = view.path(params.text_document.uri) or ""
    return [_code_lens(view, lens) for lens in lenses_by_file(view.snapshot).get(path, ())]


def _code_lens(view: View, lens: Lens) -> types.CodeLens:
    targets = [{"label": label, "location": view.json_location(spot)} for label, spot in lens.targets]
    argument = {"origin": view.json_location(lens.spot), "targets": targets}
    return types.CodeLens(
        view.location(lens.spot).range, types.Command(lens.title, SHOW_LOCATIONS, arguments=[argument])
    )


def _workspace_symbols(view: View, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    return [
        types.SymbolInformation(
            view.location(symbol.spot), symbol.name, _SYMBOL_KINDS[symbol.kind], container_name=symbol.container
        )
        for symbol in find_symbols(view.snapshot, params.query)
    ]


def _overview(view: View) -> dict[str, Any]:
    found: dict[str, list[Any]] = {"components": [], "mockups": [], "problems": []}
    try:
        if has_mockups(view.snapshot):
            found["mockups"] = [_mockup(view, name) for name in mockup_names(view.snapshot)]
        found["components"] = _components(view)
    except StorydError as error:
        found["problems"] = [error.message]
    return found


def _components(view: View) -> list[dict[str, Any]]:
    """Gives the overview's components. A side bar asks often, so only those in open files are made anew."""
    rows = list(_saved_components(view.snapshot, view.conventions))
    by_file, listed = _positions_by_file(view.snapshot), subjects(view.snapshot)
    for position in {item for document in view.documents.values() for item in by_file.get(document.path, ())}:
        rows[position] = _component(view, listed[position])
    return rows


@query
def _saved_components(snapshot: Snapshot, conventions: EditorConventions) -> list[dict[str, Any]]:
    view = View(snapshot, {}, conventions)
    return [_component(view, subject) for subject in subjects(snapshot)]


@query
def _positions_by_file(snapshot: Snapshot) -> dict[str, list[int]]:
    """Gives the positions in `subjects` of the components that each file has a part of, by its real path."""
    found: dict[str, list[int]] = {}
    for position, subject in enumerate(subjects(snapshot)):
        for path in {subject.spot.path, *(story.path for story in subject.stories)}:
            found.setdefault(disk.real_path(snapshot, path), []).append(position)
    return found


def _component(view: View, subject: IndexedComponent) -> dict[str, Any]:
    stories = [
        {"id": story.id, "name": story.name, "location": view.json_location(story_spot(story))}
        for story in subject.stories
    ]
    return {"id": subject.id, "title": subject.title, "location": view.json_location(subject.spot), "stories": stories}


def _mockup(view: View, name: str) -> dict[str, Any]:
    top = Spot(file_path(view.snapshot, name), (0, 0))
    notes = [
        {
            "id": note.id,
            "text": note.text,
            "author": note.author,
            "orphaned": note.extent is None,
            "location": view.json_location(Spot(top.path, note.extent) if note.extent else top),
        }
        for note in open_notes(view.files, top.path)
    ]
    return {"name": name, "location": view.json_location(top), "notes": notes}
