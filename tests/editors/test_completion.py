"""Completion in a spec, with the text half typed."""

import json
import re

import pytest
from lsprotocol import types

from editors.samples import SPEC, spec_with
from editors.steps import applied, edits_by_uri, problems, record, show
from support.editor import editor_on


async def offers(editor, marked):
    text, place = show(editor, marked)
    found = await editor.client.text_document_completion_async(types.CompletionParams(**place))
    items = sorted(found.items, key=lambda item: item.sort_text or item.label) if found else []
    return text, {item.label: item for item in items}


async def pick(editor, marked, label):
    text, items = await offers(editor, marked)
    item = items[label]
    edit = types.TextEdit(item.text_edit.range, item.text_edit.new_text)
    assert edit.range.start.line == edit.range.end.line, "LSP allows no other edit in a completion"
    if item.insert_text_format == types.InsertTextFormat.Snippet:
        without_stops = re.sub(r"(?<!\\)\$(?:\d+|\{\d+:((?:\\.|[^\\}])*)\})", lambda stop: stop[1] or "", edit.new_text)
        edit.new_text = re.sub(r"\\(.)", r"\1", without_stops)
    return applied(editor, text, [edit, *(item.additional_text_edits or ())])


def first_node(text):
    return json.loads(text)["pages"][0]["tree"][0]


@pytest.mark.parametrize(
    ("node", "some", "none_of"),
    [
        ('{ "type": "‸" }', ["Button", "CardHeader", "Dialog.Footer", "Spinner", "div", "sketch"], ["script"]),
        ('{ "type": "Bu‸', ["Button"], []),
        ('{ "type": ‸ }', ["Button"], []),
        ('{ "story": "‸" }', ["actions-button--primary", "shop-plans--monthly"], ["Button"]),
        ('{ "type": "Button", "options": { "size": "sm", "‸" } }', ["variant", "loading", "disabled"], ["size", "ref"]),
        ('{ "options": { va‸ }, "type": "Button" }', ["variant"], ["dangerouslySetInnerHTML"]),
        ('{ "story": "actions-button--primary", "options": { ‸ } }', ["variant"], []),
        ('{ "type": "div", "options": { ‸ } }', ["style", "className"], []),
        ('{ "type": "sketch", "options": { ‸ } }', ["html", "css", "height", "caption"], []),
        ('{ "type": "Media", "options": { "kind": "video", ‸ } }', ["loop"], ["alt"]),
        ('{ "type": "Plans", "options": { "link": "‸" } }', ["page:help", "fixture:motto"], []),
        ('{ "type": "Plans", "options": { "onPick": "page:‸" } }', ["page:home", "page:help"], []),
        ('{ "type": "Plans", "options": { "plans": "fixture:‸" } }', ["fixture:offers"], ["page:help"]),
        ('{ "type": "Unheard", "options": { "a": [{ "b": "‸" }] } }', ["fixture:offers", "page:help"], []),
    ],
)
async def test_what_is_offered(editor, node, some, none_of):
    _, items = await offers(editor, spec_with('{ "type": "Card" }', node, '{ "type": "Card" }'))
    assert set(some) <= items.keys()
    assert not set(none_of) & items.keys()


@pytest.mark.parametrize(
    ("node", "wanted"),
    [
        ('{ "type": "Button", "options": { "size": "‸" } }', {"sm", "md", "lg", "null"}),
        ('{ "type": "Avatar", "options": { "size": ‸ } }', {"24", "32", "48"}),
        ('{ "type": "Plans", "options": { "compact": t‸ } }', {"true", "false"}),
        ('{ "type": "Plans", "options": { "plans": [{ ‸ }] } }', {"name", "period"}),
        ('{ "type": "Plans", "options": { "plans": [{ "period": "‸" }] } }', {"month", "year"}),
        ('{ "type": "Media", "options": { "kind": "‸image" } }', {"image", "video"}),
        ('{ "type": "Plans", "children": [{ "type": "Badge", "slot": "‸" }] }', {"footer"}),
        ('{ "type": "Card", ‸ }', {"id", "slot", "options", "children"}),
        ('{ "type": "Card", "children": ["Some ‸text"] }', set()),
        ('{ "type": "Card", "id": "‸" }', set()),
    ],
)
async def test_exactly_what_is_offered(editor, node, wanted):
    _, items = await offers(editor, spec_with(node))
    assert {label for label in items if not label.startswith(("fixture:", "page:"))} == wanted


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ('{ "version": 1, ‸ }', {"$schema", "title", "pages"}),
        ('{ "version": ‸ }', {"1"}),
        ('{ "pages": [{ "id": "a", "‸', {"title", "options", "fixtures", "tree"}),
        ('{ "pages": [{ "options": { ‸ } }] }', {"globals", "theme", "locale", "width", "padding"}),
        ('{ "pages": [{ "options": { "padding": ‸ } }] }', {"true", "false"}),
    ],
)
async def test_the_envelope(editor, text, wanted):
    assert (await offers(editor, text))[1].keys() == wanted


async def test_an_empty_file_is_offered_a_whole_spec(editor):
    assert await problems(editor, await pick(editor, "‸", "spec")) == []


async def test_required_props_come_first_and_deprecated_ones_last(editor):
    _, items = await offers(editor, spec_with('{ "type": "Input", "options": { ‸ } }'))
    assert list(items)[:2] == ["label", "error"]
    _, items = await offers(editor, spec_with('{ "type": "Button", "options": { ‸ } }'))
    assert list(items)[-1] == "primary"
    assert items["primary"].deprecated or list(items["primary"].tags) == [types.CompletionItemTag.Deprecated]


PLANS = {"plans": [], "columns": 2, "heading": ""}


@pytest.mark.parametrize(
    ("node", "label", "wanted"),
    [
        ('{ "type": "‸" }', "Plans", {"type": "Plans", "options": PLANS}),
        ('{ "type": Pl‸ "id": "😀" }', "Plans", {"type": "Plans", "options": PLANS, "id": "😀"}),
        ('{ "type": "Pl‸, "id": "a" }', "Plans", {"type": "Plans", "options": PLANS, "id": "a"}),
        (
            '{ "options": { "columns": 3 }, "type": "C‸ard" }',
            "Plans",
            {"type": "Plans", "options": PLANS | {"columns": 3}},
        ),
        ('{ "type": "‸", "options": {} }', "Plans", {"type": "Plans", "options": PLANS}),
        ('{ "type": "‸" }', "Button", {"type": "Button"}),
        ('{ "type": "‸" }', "Badge", {"type": "Badge", "children": [""]}),
        ('{ "type": "‸" }', "Media", {"type": "Media", "options": {"kind": "image", "alt": ""}}),
        ("‸", "Input", {"type": "Input", "options": {"label": ""}}),
        ('{ "story": "‸" }', "shop-plans--monthly", {"story": "shop-plans--monthly"}),
        ('{ "type": "Card" ‸ }', "children", {"type": "Card", "children": []}),
        ('{ "‸" "type": "Card" }', "id", {"type": "Card", "id": ""}),
        ('{ "type": "Input", "options": { "la‸": "A" } }', "label", {"type": "Input", "options": {"label": "A"}}),
        ('{ "type": "Avatar", "options": { "size": "‸" } }', "24", {"type": "Avatar", "options": {"size": 24}}),
    ],
)
async def test_picking_leaves_valid_json_with_the_required_props(editor, node, label, wanted):
    assert (
        first_node(await pick(editor, spec_with(node, '{ "type": "Card" }') if node != "‸" else spec_with(node), label))
        == wanted
    )


@pytest.mark.parametrize("name", ["Plans", "Media", "Alert", "Dialog", "Avatar", "sketch"])
async def test_a_picked_component_is_valid_as_it_stands(editor, name):
    assert await problems(editor, await pick(editor, spec_with('{ "type": "‸" }'), name)) == []


async def test_a_key_with_a_dollar_sign_is_inserted_as_it_is(editor):
    assert json.loads(await pick(editor, "{ ‸ }", "$schema")) == {"$schema": ""}


async def test_the_chosen_item_gets_its_docs(editor):
    _, items = await offers(editor, spec_with('{ "type": "‸" }'))
    resolved = await editor.client.completion_item_resolve_async(items["Plans"])
    assert "Plans side by side." in resolved.documentation.value
    _, items = await offers(editor, spec_with('{ "type": "Plans", "options": { ‸ } }'))
    resolved = await editor.client.completion_item_resolve_async(items["footer"])
    assert "Small print." in resolved.documentation.value


async def test_in_a_large_project_the_props_are_added_just_after_the_pick(own_shop, capabilities):
    own_shop.write({"src/Many.tsx": "".join(f"export const Part{number} = () => <hr />;\n" for number in range(30))})
    async with editor_on(own_shop, capabilities) as editor:
        requests = record(editor, types.WORKSPACE_APPLY_EDIT, lambda params: types.ApplyWorkspaceEditResult(True))
        for node in ('{ "type": "‸" }', "‸"):
            marked = spec_with('{ "type": "Card" }', node)
            command = (await offers(editor, marked))[1]["Plans"].command
            text, _ = show(editor, await pick(editor, marked, "Plans"))
            params = types.ExecuteCommandParams(command.command, command.arguments)
            await editor.client.workspace_execute_command_async(params)
            text = applied(editor, text, edits_by_uri((await requests.get()).edit)[editor.uri(SPEC)])
            assert json.loads(text)["pages"][0]["tree"] == [{"type": "Card"}, {"type": "Plans", "options": PLANS}]
        assert first_node(await pick(editor, spec_with('{ "type": "Pl‸" }'), "Plans"))["options"] == PLANS
