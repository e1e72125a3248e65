"""Code lenses, workspace symbols and the overview."""

from lsprotocol import types

from editors.samples import BUTTON, NOTES, SPEC, notes, spec_with
from editors.steps import named, record, text_at
from support.editor import editor_on
from support.wire import Wire


async def lenses(editor, path):
    found = await editor.client.text_document_code_lens_async(types.CodeLensParams(named(editor, path)))
    # The counts of uses are tested with the other features of source files, in tests/lint.
    links = (lens for lens in found if not lens.command.title.endswith((" use", " uses")))
    return {(lens.range.start.line, lens.command.title): lens.command for lens in links}


def line_of(project, path, text):
    return (project / path).read_text().partition(text)[0].count("\n")


async def follow(editor, command, choice=0):
    """Runs a lens's command, and returns the file and line that the editor was told to show."""
    record(editor, types.WINDOW_SHOW_MESSAGE_REQUEST, lambda params: params.actions[choice])
    await editor.client.workspace_execute_command_async(types.ExecuteCommandParams(command.command, command.arguments))
    shown = editor.client.shown_documents[-1]
    path, _ = text_at(editor, types.Location(shown.uri, shown.selection))
    return path, (editor.project / path).read_text().split("\n")[shown.selection.start.line]


async def test_lenses_lead_from_a_component_to_its_stories_and_mockups(editor):
    line = line_of(editor.project, BUTTON, "export const Button")
    found = await lenses(editor, BUTTON)
    assert list(found) == [(line, "6 stories"), (line, "1 mockup")]
    path, text = await follow(editor, found[line, "6 stories"], choice=1)
    assert (path, text.split(":")[0]) == ("src/components/Button/Button.stories.tsx", "export const Danger")
    path, text = await follow(editor, found[line, "1 mockup"])
    assert path == SPEC
    assert '"type": "Button"' in text


async def test_lenses_cover_subcomponents_and_follow_unsaved_text(editor):
    path = "src/components/Card/Card.tsx"
    card, header = (line_of(editor.project, path, f"function {name}(") for name in ("Card", "CardHeader"))
    editor.open(path, "// one\n// two\n" + (editor.project / path).read_text())
    assert sorted(await lenses(editor, path)) == [
        (card + 2, "1 mockup"),
        (card + 2, "2 stories"),
        (header + 2, "1 mockup"),
    ]
    assert await lenses(editor, "src/lib/cx.ts") == {}


async def test_a_story_node_counts_for_its_story_and_its_component(own_shop, capabilities):
    async with editor_on(own_shop, capabilities) as editor:
        own_shop.write({"mockups/other/spec.json": spec_with(*['{ "story": "actions-button--ghost" }'] * 2)})
        assert [title for _, title in await lenses(editor, BUTTON)] == ["6 stories", "2 mockups"]
        stories = "src/components/Button/Button.stories.tsx"
        assert list(await lenses(editor, stories)) == [(line_of(own_shop, stories, "const Ghost"), "1 mockup")]


async def test_workspace_symbols(editor):
    async def search(query):
        found = await editor.client.workspace_symbol_async(types.WorkspaceSymbolParams(query))
        return {symbol.name: text_at(editor, symbol.location) for symbol in found}

    found = await search("button")
    assert next(iter(found.items())) == ("Button", (BUTTON, "Button"))
    assert found["Button/Large and dangerous"] == ("src/components/Button/Button.stories.tsx", "LargeDanger")
    assert list(await search("crdhead")) == ["CardHeader", "Card/With Header"]
    assert list(await search("Spinner")) == ["Spinner"]
    assert await search("zzz") == {}


def test_the_editor_is_told_when_its_overview_lenses_and_hints_change(own_shop):
    with Wire(own_shop) as wire:
        refreshes = {"codeLens": {"refreshSupport": True}, "inlayHint": {"refreshSupport": True}}
        options = {"overview": True, "clientCommands": True}
        reply = wire.ask("initialize", {"capabilities": {"workspace": refreshes}, "initializationOptions": options})
        assert reply["result"]["capabilities"]["executeCommandProvider"]["commands"] == []
        wire.send(method="initialized", params={})

        def next_of(*methods):
            waited, received = set(methods), {}
            while waited - received.keys():
                message = wire.receive()
                received[message.get("method")] = message.get("params")
            return received[methods[0]]

        overview = next_of("storyd/didChangeOverview", "workspace/codeLens/refresh", "workspace/inlayHint/refresh")
        button = next(component for component in overview["components"] if component["id"] == "actions-button")
        assert (button["title"], button["location"]["uri"]) == ("Actions/Button", (own_shop / BUTTON).as_uri())
        assert [story["name"] for story in button["stories"]][:2] == ["Primary", "Danger"]
        assert [(mockup["name"], mockup["notes"]) for mockup in overview["mockups"]] == [("sign-in", [])]

        own_shop.write({NOTES: notes({"block": "submit"}, {"block": "gone"})})
        overview = next_of("storyd/didChangeOverview", "workspace/inlayHint/refresh")
        placed, orphan = overview["mockups"][0]["notes"]
        assert placed["location"]["range"]["start"]["line"] == line_of(own_shop, SPEC, '"submit"')
        assert (placed["orphaned"], orphan["orphaned"]) == (False, True)

        own_shop.replace(SPEC, '"CardHeader"', '"Dialog"')
        next_of("workspace/codeLens/refresh")
