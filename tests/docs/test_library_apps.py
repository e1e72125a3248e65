"""Installed components, on small applications that are built from real libraries."""

import random

import pytest

from support.accuracy import score_props
from support.apps import make_app
from support.packages import FULL

# For each application: what a table and a date field are, and the main colour. crew-app installs no date field.
ANSWERS = {
    "crew-app": ("@mantine/core#Table", None, "--color-brand-600"),
    "mui-app": ("@mui/material#Table", "@mui/x-date-pickers#DateField", "palette.primary.main"),
    "chakra-app": ("@chakra-ui/react#Table", "@chakra-ui/react#DateInput", None),
    "antd-app": ("antd#Table", "antd#DatePicker", None),
    "shadcn-app": (
        "src/components/ui/table.tsx#Table",
        "src/components/ui/date-picker.tsx#DatePicker",
        "--color-primary",
    ),
    "element-app": ("element-plus#ElTable", "element-plus#ElDatePicker", "--el-color-primary"),
}
REACT_LIBRARIES = {
    "crew-app": "@mantine/core",
    "mui-app": "@mui/material",
    "antd-app": "antd",
    "shadcn-app": "radix-ui",
    "chakra-app": "@chakra-ui/react",
}
SAMPLE_SIZE = 30 if FULL else 2


@pytest.fixture(scope="module")
def apps(make_shared_project):
    return {name: make_app(make_shared_project, name) for name in ANSWERS}


def results(project, query, **more):
    return project.call("docs.search", query=query, **more)["data"]["results"]


@pytest.mark.parametrize("name", ANSWERS)
def test_one_call_finds_a_table_a_date_field_an_icon_and_the_main_colour(apps, name):
    project, (table, date_field, colour) = apps[name], ANSWERS[name]
    assert results(project, "table")[0]["id"] == table
    assert date_field is None or date_field in [row["id"] for row in results(project, "date field", limit=3)]
    assert results(project, "delete icon")[0]["kind"] == "icon"
    token = results(project, "brand colour")[0]
    assert token["kind"] == "token" and colour in (None, token["id"])


def test_icons_and_tokens_do_not_drown_components(apps):
    for query in ("menu", "table", "notification", "alert", "something to show progress"):
        assert {row["kind"] for row in results(apps["mui-app"], query, limit=1)} == {"component"}, query
    for kind in ("component", "icon", "token"):
        assert {row["kind"] for row in results(apps["crew-app"], "text", kind=kind)} == {kind}
    assert results(apps["crew-app"], "text", kind="doc") == []


@pytest.mark.parametrize(
    ("name", "query", "wrapper"),
    [
        ("crew-app", "badge", "StatusBadge"),
        ("crew-app", "modal", "ConfirmDialog"),
        ("mui-app", "button", "SaveButton"),
        ("element-app", "button", "SaveButton"),
    ],
)
def test_the_wrapper_comes_first(apps, name, query, wrapper):
    first, second = results(apps[name], query, limit=2)
    assert (first["name"], first["wraps"], second["wrappedBy"]) == (wrapper, [second["id"]], [first["id"]])


def test_a_vue_library_has_props_events_and_slots(apps):
    api = apps["element-app"].call("docs.show", id="el-input")["data"]["entry"]["component"]["api"]
    assert api["props"]["modelValue"]["usage"].startswith("v-model")
    assert api["props"]["clearable"]["description"]
    assert "onChange" not in api["props"] and "change" in api["events"] and "prefix" in api["slots"]


def _sample(project, package):
    """Picks components from what searches for common letters find, so that storyd's own list is what is drawn from."""
    queries = ("button", "input", "menu", "dialog", "list", "group", "item", "text", "select", "card", "tab", "label")
    rows = (row for query in queries for row in results(project, query, kind="component", limit=100))
    ids = sorted({row["id"] for row in rows if row["id"].startswith(f"{package}#")})
    return random.Random(15).sample(ids, SAMPLE_SIZE)


@pytest.mark.parametrize("name", list(REACT_LIBRARIES) if FULL else ["crew-app", "mui-app"])
def test_props_agree_with_the_compiler(make_project, tmp_path, name):
    project = make_app(make_project, name)
    shown = [project.call("docs.show", id=id)["data"] for id in _sample(project, REACT_LIBRARIES[name])]
    components = [data["entry"]["component"] | {"path": f"./src/{n}.stories.tsx"} for n, data in enumerate(shown)]
    for story_file in project.root.glob("src/**/*.stories.tsx"):
        story_file.unlink()
    for number, docs in enumerate(components):
        meta = f"export default {{ title: 'C{number}', component: {docs['name']} }};"
        project.write({docs["path"]: f"{docs['import']}\n{meta}\nexport const A = {{}};"})
    score = score_props(project, components, tmp_path)
    print(f"{name}: {score.expected} props, {len(score.missing)} missing, {len(score.wrong)} wrong")
    assert score.expected > SAMPLE_SIZE
    assert score.found_share * score.right_share >= 0.997, (score.missing[:10], score.wrong[:10])
