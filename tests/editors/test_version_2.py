"""State, parts and expressions in an editor."""

import pytest
from lsprotocol import types

from editors.samples import SPEC
from editors.steps import applied, covered, edits_by_uri, named, problems, show, text_at
from support.editor import editor_on


@pytest.fixture
async def editor(shop):
    async with editor_on(shop) as editor:
        yield editor


def spec_with(child, part_tree=""):
    return f"""{{
  "version": 2,
  "data": [{{ "const": "plans", "value": [{{ "name": "Basic" }}] }}],
  "parts": {{ "Row": {{ "params": "{{ plan, isOpen }}: {{ plan: string; isOpen?: boolean }}", "tree": [{part_tree}] }} }},
  "pages": [
    {{ "id": "home", "title": "Home", "locals": [{{ "state": "query", "value": "" }}], "tree": [{child}] }},
    {{ "id": "help", "title": "Help", "tree": [] }}
  ]
}}
"""


def in_list(child):
    return spec_with(f'{{ "$": "plans.map((each) => $row)", "$row": [{child}] }}')


OFFERS = [
    ('{ "version": 2, ‸ }', {"data", "parts", "types", "imports"}, set()),
    ('{ "version": 2, "pages": [{ ‸ }] }', {"locals"}, set()),
    ('{ "version": 2, "parts": { "A": { ‸ } } }', {"tree", "params", "locals"}, {"id"}),
    ('{ "version": 2, "pages": [{ "locals": [{ "state": "a", ‸ }] }] }', {"value", "type", "setter"}, {"const"}),
    (spec_with('{ "type": "Button", ‸ }'), {"key", "spread", "options"}, {"$", "story"}),
    (spec_with('{ "$": "query ? $then : $else", "$then": [], ‸ }'), {"$else"}, {"$then", "type"}),
    (spec_with('{ "type": "Button", "options": { "size": ‸ } }'), {"sm", "$"}, set()),
    (in_list('{ "type": "‸" }'), {"Row", "fragment", "Button"}, {"query"}),
    (in_list('{ "type": "Row", "options": { ‸ } }'), {"plan", "isOpen"}, set()),
    (in_list('{ "type": "Button", "options": { "size": "‸" } }'), {"sm"}, set()),
    (in_list('{ "$": "1 + ‸" }'), {"each", "query", "setQuery", "plans", "Row", "Button", "navigate"}, {"plan"}),
    (spec_with("", '{ "$": "pl‸" }'), {"plan", "plans"}, {"query"}),
    (spec_with('{ "$": "Math.‸" }'), {"ceil"}, {"random", "map"}),
]


async def test_what_is_offered(editor):
    for marked, some, none_of in OFFERS:
        _, place = show(editor, marked)
        found = await editor.client.text_document_completion_async(types.CompletionParams(**place))
        labels = {item.label for item in found.items}
        assert (some - labels, none_of & labels) == (set(), set()), marked


async def test_a_problem_marks_its_own_word_in_an_expression(editor):
    text = spec_with(
        r'{ "$": "\"😀\u00e9\\n\" + qurey" }, { "$": "\"é\" + plans[0].nmae" }, '
        '{ "type": "Row", "options": { "plan": { "$": "plans.length" } } }'
    )

    found = await problems(editor, text)

    assert [(item.code, covered(editor, text, item.range)) for item in found] == [
        ("name-unknown", "qurey"),
        ("type-mismatch", "nmae"),
        ("option-invalid", '{ "$": "plans.length" }'),
    ]


async def test_names_lead_to_their_declarations(editor):
    cases = [
        (in_list('{ "$": "1 + qu‸ery" }'), SPEC, "query"),
        (in_list('{ "type": "R‸ow" }'), SPEC, '"Row"'),
        (spec_with("", '{ "$": "is‸Open" }'), SPEC, "isOpen"),
        (spec_with('{ "$": "[Pla‸ns]" }'), "src/components/Plans.tsx", "Plans"),
    ]
    for marked, path, word in cases:
        text, place = show(editor, marked)
        found = await editor.client.text_document_definition_async(types.DefinitionParams(**place))
        assert text_at(editor, found, text) == (path, word)


async def test_renaming_a_page_changes_the_actions_and_links_that_lead_to_it(editor):
    uses = r'{ "type": "a", "options": { "href": "#help", "onClick": { "$": "() => navigate(\"help\")" } } }, "#help"'
    text, place = show(editor, spec_with("", uses).replace('"id": "help', '"id": "he‸lp'))

    edit = await editor.client.text_document_rename_async(types.RenameParams(new_name="faq", **place))

    wanted = text.replace("help", "faq").replace('}, "#faq"', '}, "#help"')
    assert applied(editor, text, edits_by_uri(edit)[editor.uri(SPEC)]) == wanted


async def test_the_outline_has_data_parts_state_and_the_nodes_in_expressions(editor):
    show(editor, in_list('{ "type": "Plans", "options": { "footer": { "$": "$a", "$a": [{ "type": "b" }] } } }'))

    found = await editor.client.text_document_document_symbol_async(types.DocumentSymbolParams(named(editor)))

    def names(symbols):
        return [name for symbol in symbols for name in (symbol.name, *names(getattr(symbol, "children", None) or ()))]

    assert names(found) == ["plans", "Row", "home", "query", "plans.map((each) => $row)", "Plans", "$a", "b", "help"]
