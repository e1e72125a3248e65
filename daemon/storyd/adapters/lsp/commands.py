"""The commands behind code lenses, quick fixes and completions."""

from functools import partial
from typing import Any

from lsprotocol import types

from storyd.adapters.faults import in_worker
from storyd.adapters.lsp.session import EditorSession
from storyd.adapters.lsp.view import View
from storyd.analysis.editing.required import complete_node
from storyd.toolsets.declare import Client
from storyd.workspace.caller import Caller
from storyd_shared.errors import StorydError

ADD_REQUIRED_PROPS = "storyd.addRequiredProps"
RESOLVE_NOTE = "storyd.resolveNote"
SHOW_LOCATIONS = "storyd.showLocations"


def bind_commands(session: EditorSession) -> None:
    commands = {ADD_REQUIRED_PROPS: _add_required_props, RESOLVE_NOTE: _resolve_note, SHOW_LOCATIONS: _show_locations}

    async def execute(params: types.ExecuteCommandParams) -> None:
        try:
            arguments: Any = params.arguments
            await commands[params.command](session, arguments[0])
        except (LookupError, TypeError):
            message = f"{params.command} is no command of storyd's, or lacks the argument that came with it."
            raise StorydError("params-invalid", message) from None

    session.take_over(types.WORKSPACE_EXECUTE_COMMAND, execute)
    # VS Code lets a command be registered only once, however many projects are open, so there the extension does it.
    if session.options.get("clientCommands") is not True:
        session.connection.protocol.fm.commands.update(commands)


async def _add_required_props(session: EditorSession, given: dict[str, Any]) -> None:
    uri, node = str(given["uri"]), tuple(given["node"])

    def edit(view: View) -> types.WorkspaceEdit | None:
        if (path := view.spec_path(uri)) is None:
            return None
        draft = view.files.draft(path)
        _, edits = complete_node(draft, view.files.finder(), draft.root.nearest(node))
        return session.workspace_edit(view, {path: edits}) if edits else None

    # A first compile takes a moment, in which the user may have typed on.
    documents = None
    while documents is not session.documents:
        documents, found = session.documents, await session.read(edit)
    if found is not None:
        await session.connection.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(found))


async def _resolve_note(session: EditorSession, note: dict[str, Any]) -> None:
    caller = Caller(trusted=session.connection.trusted)
    given = {"mockup": note["mockup"], "id": note["id"]}
    await in_worker(partial(session.host.call, "mockup.resolveAnnotation", given, Client("sdk", caller=caller)), caller)


async def _show_locations(session: EditorSession, given: dict[str, Any]) -> None:
    connection = session.connection
    choices = {f"{number}. {target['label']}": target["location"] for number, target in enumerate(given["targets"], 1)}
    title = next(iter(choices), None)
    if len(choices) > 1:
        actions = [types.MessageActionItem(title) for title in choices]
        question = types.ShowMessageRequestParams(types.MessageType.Info, "Go to", actions)
        chosen = await connection.window_show_message_request_async(question)
        title = chosen.title if chosen else None
    if title is not None:
        uri, start = choices[title]["uri"], choices[title]["range"]["start"]
        position = types.Position(start["line"], start["character"])
        if session.capability("window.show_document.support"):
            params = types.ShowDocumentParams(uri, take_focus=True, selection=types.Range(position, position))
            await connection.window_show_document_async(params)
        else:
            connection.window_show_message(
                types.ShowMessageParams(types.MessageType.Info, f"{uri}:{position.line + 1}")
            )
