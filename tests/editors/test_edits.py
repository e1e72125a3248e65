"""Quick fixes and rename."""

import json

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from editors.samples import NOTES, SPEC, notes, spec_with
from editors.steps import applied, covered, edits_by_uri, named, problems, show
from support.editor import editor_on


async def fixes(editor, diagnostic):
    params = types.CodeActionParams(named(editor), diagnostic.range, types.CodeActionContext([diagnostic]))
    return {action.title: action for action in await editor.client.text_document_code_action_async(params)}


@pytest.mark.parametrize(
    ("node", "title", "fixed"),
    [
        pytest.param('{ "children": ["😀"], "type": "Buton" }', 'Change to "Button"', '{ "children": ["😀"], "type": "Button" }', id="type after an emoji"),
        pytest.param('{ "story": "shop-plans--montly" }', 'Change to "shop-plans--monthly"', '{ "story": "shop-plans--monthly" }', id="story"),
        pytest.param('{ "type": "Card", "childern": [] }', 'Change to "children"', '{ "type": "Card", "children": [] }', id="key of a node"),
        pytest.param('{ "type": "Button", "options": { "varient": "ghost" } }', 'Change to "variant"', '{ "type": "Button", "options": { "variant": "ghost" } }', id="prop"),
        pytest.param('{ "type": "Button", "options": { "variant": "gost" } }', 'Change to "ghost"', '{ "type": "Button", "options": { "variant": "ghost" } }', id="value"),
        pytest.param('{ "type": "Input", "options": { "label": "fixture:moto" } }', 'Change to "fixture:motto"', '{ "type": "Input", "options": { "label": "fixture:motto" } }', id="fixture"),
        pytest.param('{ "type": "Button", "options": { "size": "sm", "zzz": { "a": 1 } } }', 'Remove "zzz"', '{ "type": "Button", "options": { "size": "sm" } }', id="unknown prop"),
        pytest.param('{ "type": "Plans", "id": "a" }', "Add the missing props: plans, columns, heading", '{ "type": "Plans", "options": { "plans": [], "columns": 2, "heading": "" }, "id": "a" }', id="no options yet"),
        pytest.param('{ "type": "Plans", "options": {\n\t"plans": [],\n\t"columns": 3\n} }', "Add the missing prop: heading", '{ "type": "Plans", "options": {\n\t"plans": [],\n\t"columns": 3,\n\t"heading": ""\n} }', id="keeps tabs and lines"),
        pytest.param('{ "type": "Plans", "options": { "plans": [{}], "columns": 2, "heading": "A" } }', "Add the missing prop: name", '{ "type": "Plans", "options": { "plans": [{ "name": "" }], "columns": 2, "heading": "A" } }', id="key of a list item"),
        pytest.param('{ "type": "Media", "options": { "kind": "video" } }', "Add the missing prop: loop", '{ "type": "Media", "options": { "kind": "video", "loop": true } }', id="prop of one variant"),
    ],
)  # fmt: skip
async def test_a_quick_fix_leaves_a_clean_spec(editor, node, title, fixed):
    text = spec_with(node).replace("\n", "\r\n")
    action = (await fixes(editor, (await problems(editor, text))[0]))[title]
    assert action.kind == types.CodeActionKind.QuickFix
    text = applied(editor, text, edits_by_uri(action.edit)[editor.uri(SPEC)])
    assert text == spec_with(fixed).replace("\n", "\r\n")
    assert await problems(editor, text) == []


async def test_no_fix_makes_a_key_appear_twice(editor):
    text = spec_with('{ "type": "Button", "options": { "variant": "ghost", "varient": "ghost" } }')
    assert list(await fixes(editor, (await problems(editor, text))[0])) == ['Remove "varient"']


async def test_a_note_is_resolved_on_disk(own_shop, capabilities):
    own_shop.write({NOTES: notes({"block": "submit"})})
    async with editor_on(own_shop, capabilities) as editor:
        (hint,) = await problems(editor, (own_shop / SPEC).read_text())
        # lsprotocol's client would take an action that has a command for a bare command, and lose the arguments.
        editor.client.protocol.get_result_type = lambda method: None
        params = types.CodeActionParams(named(editor), hint.range, types.CodeActionContext([hint]))
        (action,) = await editor.client.text_document_code_action_async(params)
        assert action["title"] == "Resolve the note: Designer: Note 1"
        params = types.ExecuteCommandParams(action["command"]["command"], action["command"]["arguments"])
        await editor.client.workspace_execute_command_async(params)
        assert json.loads((own_shop / NOTES).read_text())["annotations"][0]["status"] == "resolved"
        await editor.diagnostics(SPEC, until=lambda found: not found)


async def rename(editor, marked, new_name):
    text, place = show(editor, marked)
    prepared = await editor.client.text_document_prepare_rename_async(types.PrepareRenameParams(**place))
    edit = await editor.client.text_document_rename_async(types.RenameParams(new_name=new_name, **place))
    edits = edits_by_uri(edit)
    return covered(editor, text, prepared), applied(editor, text, edits.pop(editor.uri(SPEC))), edits


USES = """{ "id": "offer", "type": "Plans", "children": ["page:help", "fixture:motto"], "options": {
  "heading": "fixture:motto", "link": "page:help", "plans": [{ "name": "page:help" }, { "name": "\\\\page:help" }] } }"""


@pytest.mark.parametrize("start", ['"id": "help', '"link": "page:help'])
async def test_renaming_a_page_changes_its_references_and_no_other_text(editor, start):
    text = spec_with(USES)
    old, renamed, others = await rename(editor, text.replace(start, f"{start}‸"), "faq")
    for before in ('"id": "', '"link": "page:', '{ "name": "page:'):
        text = text.replace(f"{before}help", f"{before}faq")
    assert (old, renamed, others) == ("help", text, {})


async def test_renaming_a_fixture_leaves_its_namesake_on_another_page(editor):
    text = spec_with(USES)
    old, renamed, _ = await rename(editor, text.replace('"heading": "fixture:m', '"heading": "fixture:m‸'), "slogan")
    text = text.replace('"motto": "Hello"', '"slogan": "Hello"').replace('g": "fixture:motto', 'g": "fixture:slogan')
    assert (old, renamed) == ("motto", text)


async def test_annotation_anchors_follow_a_rename(own_shop, capabilities):
    listed = notes({"block": "offer"}, {"page": "home"}, {"block": "home"})
    listed["annotations"][0] |= {"text": "😀 offer", "context": {"page": "home"}, "unknown": "offer"}
    saved = json.dumps(listed, ensure_ascii=False)
    own_shop.write({NOTES: saved.encode("utf-8-sig")})
    async with editor_on(own_shop, capabilities) as editor:
        _, _, edits = await rename(editor, spec_with(USES).replace('"offer"', '"of‸fer"'), "deal")
        unsaved = applied(editor, saved, edits[editor.uri(NOTES)])
        assert unsaved == saved.replace('"block": "offer"', '"block": "deal"')

        editor.open(NOTES, unsaved)
        _, _, edits = await rename(editor, spec_with(USES).replace('"home"', '"ho‸me"'), "start")
        assert applied(editor, unsaved, edits[editor.uri(NOTES)]) == unsaved.replace(
            '"page": "home"', '"page": "start"'
        )
        assert (own_shop / NOTES).read_text("utf-8-sig") == saved, "the editor writes the files, not storyd"


async def test_renaming_one_of_two_equal_ids_changes_just_that_one(editor):
    _, renamed, _ = await rename(editor, spec_with('{ "id": "a", "type": "p" }', '{ "id": "a‸", "type": "b" }'), "b")
    assert renamed == spec_with('{ "id": "a", "type": "p" }', '{ "id": "b", "type": "b" }')


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        pytest.param("home", "help", "already", id="taken page"),
        pytest.param("home", "Home", "lower-case", id="capital in a page"),
        pytest.param("motto", "offers", "already", id="taken fixture"),
        pytest.param("offer", 'a"b', "letters", id="quote in a node id"),
    ],
)  # fmt: skip
async def test_a_name_that_is_taken_or_malformed_is_refused(editor, old, new, reason):
    with pytest.raises(JsonRpcException, match=reason):
        await rename(editor, spec_with(USES).replace(f'"{old}"', f'"{old}‸"', 1), new)


async def test_other_words_cannot_be_renamed(editor):
    _, place = show(editor, spec_with('{ "type": "But‸ton" }'))
    assert await editor.client.text_document_prepare_rename_async(types.PrepareRenameParams(**place)) is None
