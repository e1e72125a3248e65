"""Diagnostics in an editor, as its text and the disk change."""

import pytest
from lsprotocol import types

from editors.samples import BUTTON, INPUT, NOTES, SPEC, computed_main, notes, spec_with
from editors.steps import covered, named, press, problems, text_at
from support.editor import editor_on
from support.project import story_file

Severity = types.DiagnosticSeverity


def marks(editor, text, found):
    return [(item.code, covered(editor, text, item.range)) for item in found]


def has(code):
    return lambda found: code in [item.code for item in found]


def is_empty(found):
    return not found


async def test_a_clean_spec_gets_an_empty_list(editor):
    editor.open(SPEC)
    assert await editor.diagnostics(SPEC, until=lambda found: True) == []


async def test_each_problem_is_on_its_own_key_or_value(editor):
    text = spec_with(
        '{ "type": "Buton" }',
        '{ "type": "Button", "options": { "varient": "ghost", "size": "huge" } }',
        '{ "type": "Input" }',
        '{ "story": "actions-button--primry" }',
        '{ "type": "Input", "options": { "label": "fixture:moto" } }',
    )
    assert marks(editor, text, await problems(editor, text)) == [
        ("type-unknown", '"Buton"'),
        ("option-unknown", '"varient"'),
        ("option-invalid", '"huge"'),
        ("option-missing", '"Input"'),
        ("story-unknown", '"actions-button--primry"'),
        ("fixture-unknown", '"fixture:moto"'),
    ]


async def test_a_problem_links_to_the_declaration(editor):
    text = spec_with('{ "type": "Button", "options": { "varient": "ghost", "loading": 1 } }')
    unknown, invalid = await problems(editor, text)
    assert text_at(editor, unknown.related_information[0].location) == (BUTTON, "Button")
    assert text_at(editor, invalid.related_information[0].location) == (BUTTON, "loading")


async def test_what_is_deprecated_is_tagged(editor):
    text = spec_with('{ "type": "Button", "options": { "primary": true } }', '{ "type": "Rule" }')
    found = await problems(editor, text)
    assert [covered(editor, text, item.range) for item in found] == ['"primary"', '"Rule"']
    assert all(
        (item.severity, list(item.tags)) == (Severity.Warning, [types.DiagnosticTag.Deprecated]) for item in found
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_positions_hold_with_emoji_crlf_and_a_bom(own_shop, encoding):
    line = '{"version": 1, "title": "😀é水\u2028", "pages": [{"id": "a", "title": "A", "tree": [{"type": "Buton"},'
    text = f'\ufeff{line}\r\n{{"children": ["😀😀"], "type": "Bage"}}]}}]}}\r\n'
    own_shop.write({SPEC: text.encode()})
    general = types.GeneralClientCapabilities(position_encodings=[encoding])
    async with editor_on(own_shop, types.ClientCapabilities(general=general)) as editor:
        wanted = [("type-unknown", '"Buton"'), ("type-unknown", '"Bage"')]
        closed = await editor.diagnostics(SPEC, until=bool)
        assert marks(editor, text.removeprefix("\ufeff"), closed) == wanted, (
            "an editor drops the BOM as it opens a file"
        )
        assert marks(editor, text, await problems(editor, text)) == wanted

        text = press(editor, text, '"Buton"', '"Button"')
        assert marks(editor, text, await editor.diagnostics(SPEC, until=lambda found: len(found) == 1)) == wanted[1:]
        text = press(editor, text, '"A"', "'A'")
        assert marks(editor, text, await editor.diagnostics(SPEC, until=has("json-syntax")))[0] == ("json-syntax", "'")


@pytest.mark.parametrize(
    "half_typed",
    ['{ "type": "But', '{ "type": }', '{ "type": "Input", "options": { "lab } }', '{ "type": "Card", "options": {'],
)
async def test_a_half_typed_node_hides_no_other_problem_and_invents_none(editor, half_typed):
    text = spec_with('{ "type": "Buton" }', half_typed, '{ "type": "Bage" }')
    found = marks(editor, text, await problems(editor, text))
    assert [code for code, _ in found].count("json-syntax") == 1
    assert [mark for code, mark in found if code != "json-syntax"] == ['"Buton"', '"Bage"']


async def test_a_repeated_key_is_marked(editor):
    text = spec_with('{ "type": "Card", "type": "Button" }')
    (found,) = await problems(editor, text)
    assert covered(editor, text, found.range) == '"type"'


async def test_other_json_files_are_left_alone(editor):
    for path in ("src/spec.json", "mockups/spec.json", "mockups/sign-in/other.json"):
        editor.open(path, '{ "pages": ')
        assert not await editor.client.text_document_document_symbol_async(
            types.DocumentSymbolParams(named(editor, path))
        )
    await problems(editor, spec_with())
    assert list(editor.client.diagnostics) == [editor.uri(SPEC)]


async def test_open_and_closed_specs_follow_a_component_on_disk(own_shop, capabilities):
    closed = "mockups/closed/spec.json"
    own_shop.write({closed: (own_shop / SPEC).read_text()})
    async with editor_on(own_shop, capabilities) as editor:
        editor.open(SPEC)
        await editor.diagnostics(SPEC, until=is_empty)
        own_shop.replace(INPUT, "  label: string", "  caption: string")
        for path in (SPEC, closed):
            found = await editor.diagnostics(path, until=has("option-unknown"))
            assert ("option-unknown", '"label"') in marks(editor, (own_shop / path).read_text(), found)
        own_shop.replace(INPUT, "  caption: string", "  label: string")
        for path in (SPEC, closed):
            await editor.diagnostics(path, until=is_empty)


async def test_unsaved_text_belongs_to_its_editor_alone(own_shop, capabilities):
    async with editor_on(own_shop, capabilities) as editor, editor_on(own_shop, capabilities) as other:
        await problems(editor, spec_with('{ "type": "Buton" }'))
        assert await problems(other, spec_with()) == []
        assert own_shop.diagnostics() == []

        patch = [{"op": "replace", "path": "/title", "value": "From a tool"}]
        assert own_shop.call("mockup.patchSpec", mockup="sign-in", patch=patch)["ok"]
        own_shop.replace(SPEC, '"Card"', '"Crad"')
        own_shop.write({"src/Late.stories.tsx": "export const Late = {};"})
        await editor.diagnostics("src/Late.stories.tsx", until=bool)
        assert '"Buton"' in editor.client.diagnostics[editor.uri(SPEC)][0].message

        editor.close(SPEC)
        await editor.diagnostics(SPEC, until=lambda found: found and '"Crad"' in found[0].message)


async def test_index_problems_show_in_story_files_until_they_are_fixed(own_shop, capabilities):
    path = "src/Twin.stories.tsx"
    own_shop.write({path: "const title = String(1);\nexport default { title };\nexport const A = {};\n"})
    async with editor_on(own_shop, capabilities) as editor:
        (found,) = await editor.diagnostics(path, until=bool)
        (checked,) = own_shop.diagnostics()
        assert (found.code, found.range.start.line + 1) == (checked["code"], checked["line"])
        own_shop.write({path: story_file("Twin", "A")})
        await editor.diagnostics(path, until=is_empty)


@pytest.mark.parametrize(
    ("settings", "also_marked"),
    [
        pytest.param({"mockupDir": 1}, "storyd.json", id="broken settings"),
        pytest.param({"configDir": "nowhere"}, "mockups/the-last/spec.json", id="no config folder"),
    ],
)  # fmt: skip
async def test_a_failure_of_the_whole_project_hides_no_other_problem(own_shop, capabilities, settings, also_marked):
    own_shop.write({"storyd.json": settings, "mockups/the-last/spec.json": "{ // soon\n}"})
    async with editor_on(own_shop, capabilities) as editor:
        text = spec_with('{ "type": "Button", }')
        assert "json-syntax" in [item.code for item in await problems(editor, text)]
        assert await problems(editor, spec_with('{ "type": "Button" }')), "a spec that was not checked is not clean"
        await editor.diagnostics(also_marked, until=bool)


async def test_open_notes_are_hints_on_their_nodes(own_shop, capabilities):
    async with editor_on(own_shop, capabilities) as editor:
        text = (own_shop / SPEC).read_text()
        await problems(editor, text)
        listed = notes({"block": "submit"}, {"page": "sign-in"}, {"block": "gone"}, {"block": "email"})
        listed["annotations"][3]["status"] = "resolved"
        own_shop.write({NOTES: listed})
        found = await editor.diagnostics(SPEC, until=has("note-open"))
        hints = [item for item in found if item.severity == Severity.Hint]
        assert [(covered(editor, text, item.range), item.message) for item in hints] == [
            ('"submit"', "Designer: Note 1"),
            ('"sign-in"', "Designer: Note 2"),
        ]

        text = press(editor, text, '"children": [\n', '"children": [\n"first",\n')
        whole = types.Range(types.Position(0, 0), types.Position(99, 0))
        inlays = await editor.client.text_document_inlay_hint_async(types.InlayHintParams(named(editor), whole))
        lines = {hint.label: text.split("\n")[hint.position.line] for hint in inlays}
        assert '"id": "submit"' in lines["Designer: Note 1"]


async def test_unsaved_edits_survive_the_daemon(own_shop, capabilities):
    closed = "mockups/closed/spec.json"
    own_shop.write({closed: spec_with('{ "type": "Bage" }')})
    async with editor_on(own_shop, capabilities) as editor:
        text = spec_with('{ "children": ["😀"], "type": "Button" }')
        await problems(editor, text)
        text = press(editor, text, '"Button"', '"Buton"')
        await editor.diagnostics(SPEC, until=bool)
        await editor.diagnostics(closed, until=bool)

        own_shop.stop()
        own_shop.write({closed: spec_with()})
        text = press(editor, text, '"Buton"', '"Butto"')
        found = await editor.diagnostics(SPEC, until=lambda found: found and '"Butto"' in found[0].message)
        assert marks(editor, text, found) == [("type-unknown", '"Butto"')]
        assert not editor.client.diagnostics[editor.uri(closed)], "it was fixed while no daemon ran"

        own_shop.kill_daemon()
        own_shop.write({closed: spec_with('{ "type": "Bage" }')})
        await editor.diagnostics(closed, until=bool)
        assert marks(editor, text, await editor.diagnostics(SPEC, until=bool)) == [("type-unknown", '"Butto"')]


async def test_an_untrusted_editor_runs_none_of_the_project(own_shop):
    ran = own_shop / "ran.txt"
    own_shop.write({".storybook/main.ts": computed_main(ran)})
    async with editor_on(own_shop, options={"trusted": False, "overview": True}) as editor:
        await editor.diagnostics(".storybook/main.ts", until=bool)
        await problems(editor, spec_with('{ "type": "Button" }'))
        await editor.client.workspace_symbol_async(types.WorkspaceSymbolParams("Button"))
        assert not ran.exists()
    async with editor_on(own_shop) as editor:
        assert await problems(editor, spec_with('{ "story": "actions-button--primary" }')) == []
        assert ran.exists()


async def test_a_project_behind_a_link_with_spaces_is_reported_under_the_editors_name(make_project, tmp_path):
    project = make_project(sample=True, packages=True, name="my ui 水")
    (tmp_path / "a link").symlink_to(project.root)
    async with editor_on(type(project)(tmp_path / "a link")) as editor:
        assert [item.code for item in await problems(editor, spec_with('{ "type": "Buton" }'))] == ["type-unknown"]
        project.write({"mockups/closed/spec.json": "{"})
        await editor.diagnostics("mockups/closed/spec.json", until=bool)


async def test_a_keystroke_is_answered_for_its_own_document_alone(editor):
    other = "mockups/other/spec.json"
    await problems(editor, spec_with('{ "type": "Bage" }'), other)
    text = spec_with('{ "type": "Button" }')
    await problems(editor, text)
    del editor.client.diagnostics[editor.uri(other)]
    press(editor, text, '"Button"', '"Buton"')
    await editor.diagnostics(SPEC, until=bool)
    assert editor.uri(other) not in editor.client.diagnostics


async def test_a_flood_of_problems_is_cut_short_with_a_word_on_the_rest(editor):
    found = await problems(editor, spec_with(*['{ "type": "Buton" }'] * 1200))
    assert len(found) == 1001
    assert "1000 of 1200" in found[0].message


async def test_specs_are_left_alone_while_mockups_are_turned_off(own_shop):
    async with editor_on(own_shop) as editor:
        assert await problems(editor, spec_with('{ "type": "Buton" }'))
        own_shop.write({"storyd.json": {"toolsets": {"mockup": False}}})
        await editor.diagnostics(SPEC, until=is_empty)
