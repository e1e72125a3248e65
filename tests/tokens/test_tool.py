"""`docs tokens`, and tokens in an editor, through the daemon."""

import json

import pytest
from lsprotocol import types

from editors.samples import spec_with
from editors.steps import applied, show
from support.apps import make_app
from support.editor import editor_on


@pytest.fixture(scope="module")
def crew(make_shared_project):
    return make_app(make_shared_project, "crew-app")


def found(project, **given):
    return project.call("docs.tokens", **given)["data"]["tokens"]


@pytest.mark.parametrize(
    ("app", "value", "use"),
    [
        ("crew-app", "#4f46e5", "bg-brand-600"),
        ("mui-app", "#6d28d9", "primary.main"),
        ("chakra-app", "#0f766e", "brand.solid"),
        ("antd-app", "#c2410c", "token.colorPrimary"),
        ("shadcn-app", "oklch(0.52 0.14 150)", "bg-primary"),
        ("element-app", "#be185d", "var(--el-color-primary)"),
    ],
)
def test_the_main_colour_is_found_in_one_call(make_project, crew, app, value, use):
    project = crew if app == "crew-app" else make_app(make_project, app)
    for query in ("main colour", "brand color", "primary", "what is our primary colour?"):
        tokens = found(project, query=query)
        assert tokens[0]["value"] == value, query
        assert any(use in token["uses"] for token in tokens[:3]), query


def test_the_json_of_a_token(crew):
    assert crew.json("docs", "tokens", "card radius")["tokens"][0] == {
        "name": "--radius-card",
        "type": "radius",
        "value": "12px",
        "modes": {},
        "uses": ["rounded-card", "var(--radius-card)"],
        "file": "src/theme/app.css",
        "line": 16,
        "column": 3,
    }
    body = found(crew, query="--mantine-color-body")[0]
    assert body["modes"] == {"light": "#fff", "dark": "#242424"}
    assert (body["package"], body["file"]) == ("@mantine/core", "node_modules/@mantine/core/styles.layer.css")


@pytest.mark.parametrize(
    ("given", "name"),
    [
        pytest.param({"query": "destructive colour"}, "--color-danger", id="a synonym"),
        pytest.param({"query": "guter"}, "--spacing-gutter", id="a typo"),
        pytest.param({"query": "text-muted"}, "--color-muted", id="a class"),
        pytest.param({"value": "rgb(79, 70, 229)"}, "--color-brand-600", id="a colour in another notation"),
        pytest.param({"value": "#dd2828"}, "--color-danger", id="a near colour"),
        pytest.param({"value": "white"}, "--color-surface", id="a purpose before the palette"),
        pytest.param({"query": "#e2e8f0"}, "--color-line", id="a colour as the query"),
        pytest.param({"value": "0.75rem", "type": "radius"}, "--radius-card", id="another unit"),
        pytest.param({"value": "23px", "type": "spacing"}, "--spacing-gutter", id="a near length"),
        pytest.param({"value": "28", "type": "spacing"}, "--spacing * 7", id="a multiple of the spacing unit"),
    ],
)
def test_the_best_token_comes_first(crew, given, name):
    assert found(crew, **given)[0]["name"] == name


def test_answers_are_short_and_a_miss_is_said(crew):
    assert len(crew.text("docs", "tokens")) < 6000
    assert len(crew.text("docs", "tokens", "primary")) < 2500
    far = crew.call("docs.tokens", value="300px", type="radius")
    assert far["data"]["tokens"] == [] and "No token is near `300px`" in far["markdown"]
    assert "matches `zebra`" in crew.text("docs", "tokens", "zebra")
    assert "fontSize" in crew.json("docs", "tokens", "--type", "flavour", exit_code=1)["error"]["message"]


def test_tokens_are_never_stale(make_project):
    project = make_project({"package.json": {"dependencies": {"ui": "1"}}})
    assert project.text("docs", "tokens").strip() == "No tokens were found."
    project.write({"src/app.css": "@import 'ui/ui.css'; :root { --link: var(--ui-blue) }"})
    answer = project.call("docs.tokens", query="link")
    assert answer["data"]["tokens"][0]["unknown"] == "var(--ui-blue)" and "ui/ui.css" in answer["markdown"]
    for blue in ("#00f", "#00e"):
        project.write({"node_modules/ui/package.json": {}, "node_modules/ui/ui.css": f":root {{ --ui-blue: {blue} }}"})
        assert found(project, query="link")[0]["value"] == blue
    project.write({".gitignore": "src\n"})
    assert found(project) == []


async def test_tokens_are_completed_and_described_in_a_spec(crew):
    def spec(options):
        return spec_with(f'{{ "type": "div", "options": {options} }}')

    async def pick(options, label):
        text, place = show(editor, spec(options))
        offered = await editor.client.text_document_completion_async(types.CompletionParams(**place))
        items = {item.label: item for item in offered.items}
        edit = types.TextEdit(items[label].text_edit.range, items[label].text_edit.new_text)
        return json.loads(applied(editor, text, [edit]))["pages"][0]["tree"][0]["options"], items

    async def hover(options):
        _, place = show(editor, spec(options))
        return (await editor.client.text_document_hover_async(types.HoverParams(**place))).contents.value

    async with editor_on(crew) as editor:
        options, items = await pick('{ "style": { "color": "‸" } }', "var(--color-ink)")
        assert options == {"style": {"color": "var(--color-ink)"}}
        assert items["var(--color-ink)"].detail == "#0f172a" and "var(--radius-card)" not in items
        options, _ = await pick('{ "style": { "border": "1px solid va‸" } }', "var(--color-line)")
        assert options == {"style": {"border": "1px solid var(--color-line)"}}
        options, _ = await pick('{ "className": "flex hover:bg-b‸ p-2" }', "bg-brand-700")
        assert options == {"className": "flex hover:bg-brand-700 p-2"}
        assert "`12px`" in await hover('{ "className": "bg-canvas md:rounded-t-c‸ard" }')
        assert "`dark`: `#242424`" in await hover('{ "style": { "color": "var(--mantine-color-b‸ody)" } }')
