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
        pytest.param('{ "type": "‸" }', ["Button", "CardHeader", "Dialog.Footer", "Spinner", "div", "sketch"], ["script"], id="types"),
        pytest.param('{ "type": "Bu‸', ["Button"], [], id="types in an open string"),
        pytest.param('{ "type": ‸ }', ["Button"], [], id="types with no quotes"),
        pytest.param('{ "story": "‸" }', ["actions-button--primary", "shop-plans--monthly"], ["Button"], id="stories"),
        pytest.param('{ "type": "Button", "options": { "size": "sm", "‸" } }', ["variant", "loading", "disabled"], ["size", "ref"], id="props not yet given"),
        pytest.param('{ "options": { va‸ }, "type": "Button" }', ["variant"], ["dangerouslySetInnerHTML"], id="props before the type"),
        pytest.param('{ "story": "actions-button--primary", "options": { ‸ } }', ["variant"], [], id="props of a story"),
        pytest.param('{ "type": "div", "options": { ‸ } }', ["style", "className"], [], id="props of a tag"),
        pytest.param('{ "type": "sketch", "options": { ‸ } }', ["html", "css", "height", "caption"], [], id="options of a sketch"),
        pytest.param('{ "type": "Media", "options": { "kind": "video", ‸ } }', ["loop"], ["alt"], id="props of one variant"),
        pytest.param('{ "type": "Plans", "options": { "link": "‸" } }', ["page:help", "fixture:motto"], [], id="links for a string"),
        pytest.param('{ "type": "Plans", "options": { "onPick": "page:‸" } }', ["page:home", "page:help"], [], id="links for a callback"),
        pytest.param('{ "type": "Plans", "options": { "plans": "fixture:‸" } }', ["fixture:offers"], ["page:help"], id="fixtures for a list"),
        pytest.param('{ "type": "Unheard", "options": { "a": [{ "b": "‸" }] } }', ["fixture:offers", "page:help"], [], id="references in an unknown type"),
    ],
)  # fmt: skip
async def test_what_is_offered(editor, node, some, none_of):
    _, items = await offers(editor, spec_with('{ "type": "Card" }', node, '{ "type": "Card" }'))
    assert set(some) <= items.keys()
    assert not set(none_of) & items.keys()


@pytest.mark.parametrize(
    ("node", "wanted"),
    [
        pytest.param('{ "type": "Button", "options": { "size": "‸" } }', {"sm", "md", "lg", "null"}, id="union of strings"),
        pytest.param('{ "type": "Avatar", "options": { "size": ‸ } }', {"24", "32", "48"}, id="union of numbers"),
        pytest.param('{ "type": "Plans", "options": { "compact": t‸ } }', {"true", "false"}, id="boolean"),
        pytest.param('{ "type": "Plans", "options": { "plans": [{ ‸ }] } }', {"name", "period"}, id="keys of a list item"),
        pytest.param('{ "type": "Plans", "options": { "plans": [{ "period": "‸" }] } }', {"month", "year"}, id="value in a list item"),
        pytest.param('{ "type": "Media", "options": { "kind": "‸image" } }', {"image", "video"}, id="discriminant"),
        pytest.param('{ "type": "Plans", "children": [{ "type": "Badge", "slot": "‸" }] }', {"footer"}, id="slots"),
        pytest.param('{ "type": "Card", ‸ }', {"id", "slot", "options", "children"}, id="keys of a node"),
        pytest.param('{ "type": "Card", "children": ["Some ‸text"] }', set(), id="nothing in a text"),
        pytest.param('{ "type": "Card", "id": "‸" }', set(), id="nothing for an id"),
    ],
)  # fmt: skip
async def test_exactly_what_is_offered(editor, node, wanted):
    _, items = await offers(editor, spec_with(node))
    assert {label for label in items if not label.startswith(("fixture:", "page:"))} == wanted


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        pytest.param('{ "version": 1, ‸ }', {"$schema", "title", "pages"}, id="keys of a spec"),
        pytest.param('{ "version": ‸ }', {"1", "2"}, id="version"),
        pytest.param('{ "pages": [{ "id": "a", "‸', {"title", "options", "fixtures", "tree"}, id="keys of a page"),
        pytest.param('{ "pages": [{ "options": { ‸ } }] }', {"globals", "theme", "locale", "width", "padding"}, id="page options"),
        pytest.param('{ "pages": [{ "options": { "padding": ‸ } }] }', {"true", "false"}, id="a page option's value"),
    ],
)  # fmt: skip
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
        pytest.param('{ "type": "‸" }', "Plans", {"type": "Plans", "options": PLANS}, id="required props"),
        pytest.param('{ "type": Pl‸ "id": "😀" }', "Plans", {"type": "Plans", "options": PLANS, "id": "😀"}, id="no quotes and no comma"),
        pytest.param('{ "type": "Pl‸, "id": "a" }', "Plans", {"type": "Plans", "options": PLANS, "id": "a"}, id="an open string"),
        pytest.param('{ "options": { "columns": 3 }, "type": "C‸ard" }', "Plans", {"type": "Plans", "options": PLANS | {"columns": 3}}, id="keeps given options"),
        pytest.param('{ "type": "‸", "options": {} }', "Plans", {"type": "Plans", "options": PLANS}, id="fills empty options"),
        pytest.param('{ "type": "‸" }', "Button", {"type": "Button"}, id="nothing required"),
        pytest.param('{ "type": "‸" }', "Badge", {"type": "Badge", "children": [""]}, id="required children"),
        pytest.param('{ "type": "‸" }', "Media", {"type": "Media", "options": {"kind": "image", "alt": ""}}, id="the first variant"),
        pytest.param("‸", "Input", {"type": "Input", "options": {"label": ""}}, id="a whole node"),
        pytest.param('{ "story": "‸" }', "shop-plans--monthly", {"story": "shop-plans--monthly"}, id="a story"),
        pytest.param('{ "type": "Card" ‸ }', "children", {"type": "Card", "children": []}, id="adds a comma before"),
        pytest.param('{ "‸" "type": "Card" }', "id", {"type": "Card", "id": ""}, id="adds a comma after"),
        pytest.param('{ "type": "Input", "options": { "la‸": "A" } }', "label", {"type": "Input", "options": {"label": "A"}}, id="a key keeps its value"),
        pytest.param('{ "type": "Avatar", "options": { "size": "‸" } }', "24", {"type": "Avatar", "options": {"size": 24}}, id="a number drops the quotes"),
    ],
)  # fmt: skip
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
