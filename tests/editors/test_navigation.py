"""Hover, go to definition, references and the outline."""

import pytest
from lsprotocol import types

from editors.samples import BUTTON, SPEC, spec_with
from editors.steps import covered, named, show, text_at

PLANS = "src/components/Plans.tsx"


@pytest.mark.parametrize(
    ("node", "word", "wanted"),
    [
        pytest.param('{ "type": "But‸ton" }', '"Button"', ["Starts an action.", "loading?: boolean"], id="component"),
        pytest.param('{ "type": "‸Rule"', '"Rule"', ["A thin line.", "Use a border."], id="deprecated component in an open node"),
        pytest.param('{ "type": "Button", "options": { "load‸ing": ', '"loading"', ["boolean", "Shows a spinner", "false"], id="prop with no value"),
        pytest.param('{ "type": "Button", "options": { "prim‸ary": true } }', '"primary"', ["Deprecated", 'variant="primary"'], id="deprecated prop"),
        pytest.param('{ "type": "Plans", "options": { "plans": [{ "na‸me": "A" }] } }', '"name"', ["name: string"], id="key of a list item"),
        pytest.param('{ "story": "shop-plans--mon‸thly" }', '"shop-plans--monthly"', ["Two plans, billed monthly.", "<Plans"], id="story"),
        pytest.param('{ "type": "Plans", "children": [{ "type": "b", "slot": "foo‸ter" }] }', '"footer"', ["Small print."], id="slot"),
        pytest.param('{ "type": "Plans", "options": { "plans": "fixture:of‸fers" } }', '"fixture:offers"', ['"Basic"'], id="fixture"),
        pytest.param('{ "type": "Plans", "options": { "link": "page:he‸lp" } }', '"page:help"', ["Help"], id="page"),
        pytest.param('{ "type": "Card", "chil‸dren": [] }', '"children"', ["Nodes and texts."], id="key of a node"),
    ],
)  # fmt: skip
async def test_hover(editor, node, word, wanted):
    text, place = show(editor, spec_with(node))
    hover = await editor.client.text_document_hover_async(types.HoverParams(**place))
    assert (covered(editor, text, hover.range), hover.contents.kind) == (word, types.MarkupKind.Markdown)
    assert [part for part in wanted if part not in hover.contents.value] == []


@pytest.mark.parametrize("node", ['{ "type": "Unh‸eard" }', '{ "type": "Card", "children": ["page:he‸lp"] }', "‸"])
async def test_nothing_is_made_up(editor, node):
    _, place = show(editor, spec_with(node))
    assert await editor.client.text_document_hover_async(types.HoverParams(**place)) is None
    assert not await editor.client.text_document_definition_async(types.DefinitionParams(**place))


@pytest.mark.parametrize(
    ("node", "path", "word"),
    [
        pytest.param('{ "type": "But‸ton" }', BUTTON, "Button", id="component"),
        pytest.param('{ "type": "Card‸Header"', "src/components/Card/Card.tsx", "CardHeader", id="subcomponent in an open node"),
        pytest.param('{ "type": "Button", "options": { "load‸ing": true } }', BUTTON, "loading", id="prop"),
        pytest.param('{ "story": "shop-plans--monthly", "options": { "col‸umns": 3 } }', PLANS, "columns", id="prop of a story"),
        pytest.param('{ "type": "Plans", "children": [{ "type": "b", "slot": "foo‸ter" }] }', PLANS, "footer", id="slot"),
        pytest.param('{ "story": "shop-plans--mon‸thly" }', "src/components/Plans.stories.tsx", "Monthly", id="story"),
        pytest.param('{ "type": "Plans", "options": { "plans": "fixture:of‸fers" } }', SPEC, "offers", id="fixture"),
        pytest.param('{ "type": "Plans", "options": { "link": "page:he‸lp" } }', SPEC, "help", id="page"),
    ],
)  # fmt: skip
async def test_go_to_definition(editor, node, path, word):
    text, place = show(editor, spec_with(node))
    found = await editor.client.text_document_definition_async(types.DefinitionParams(**place))
    found_path, found_text = text_at(editor, found, text)
    assert (found_path, found_text.strip('"')) == (path, word)


async def test_references_of_a_fixture_stay_on_its_page(editor):
    use = '{ "type": "Input", "options": { "label": "fixture:motto" } }'
    marked = spec_with(use, use).replace('"tree": []', f'"tree": [{use}]').replace('"motto"', '"mo‸tto"', 1)
    text, place = show(editor, marked)
    params = types.ReferenceParams(context=types.ReferenceContext(include_declaration=False), **place)
    found = await editor.client.text_document_references_async(params)
    assert [(item.range.start.line, covered(editor, text, item.range)) for item in found] == [
        (8, '"fixture:motto"'),
        (9, '"fixture:motto"'),
    ]


async def test_the_outline_of_a_half_typed_spec(editor):
    card = '{ "id": "box", "type": "Card", "children": [{ "type": "Button", "slot": "x", "children": ["Go"] }] }'
    text, _ = show(editor, spec_with(card, '{ "type": "", ', '{ "story": "shop-plans--monthly" }'))
    pages = await editor.client.text_document_document_symbol_async(types.DocumentSymbolParams(named(editor)))

    def lines(symbols, depth=0):
        for symbol in symbols or ():
            yield f"{'  ' * depth}{symbol.name} {symbol.detail}".rstrip()
            yield from lines(symbol.children, depth + 1)

    assert list(lines(pages)) == [
        "home Home 🏠",
        "  fixture:offers",
        "  fixture:motto",
        "  Card #box",
        "    Button in x Go",
        "  node",
        "  shop-plans--monthly",
        "help Help",
        "  fixture:motto",
    ]
    assert covered(editor, text, pages[0].children[2].range) == card
    assert covered(editor, text, pages[0].children[2].selection_range) == '"Card"'
