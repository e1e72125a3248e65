"""Installed components and icons in a mockup, on an app that is built from Mantine and lucide."""

import json
import shutil

import jsonschema_rs
import pytest
from lsprotocol import types
from playwright.sync_api import expect
from pygls import uris

from editors.steps import show
from support.apps import make_app
from support.editor import editor_on
from support.mockups import NODE, Door, codes, node, spec
from support.packages import run_tool
from viewer.pages import link

# No story imports these. One needs the project's provider and has a name that Mantine has, and one is CommonJS.
WIDGETS = {
    "node_modules/acme-widgets/package.json": {
        "name": "acme-widgets",
        "version": "1.0.0",
        "module": "index.mjs",
        "types": "index.d.ts",
        "peerDependencies": {"react": "*"},
    },
    "node_modules/acme-widgets/index.d.ts": """
        import type { ReactElement } from 'react';
        export declare function Swatch(props: { label: string }): ReactElement;
        export declare function Kbd(props: {}): ReactElement;
    """,
    "node_modules/acme-widgets/index.mjs": """
        import { useMantineTheme } from '@mantine/core';
        export const Swatch = ({ label }) => `${label} is ${useMantineTheme().primaryColor}`;
        export const Kbd = () => null;
    """,
    "node_modules/acme-gauge/package.json": {
        "name": "acme-gauge",
        "version": "1.0.0",
        "peerDependencies": {"react": "*"},
    },
    "node_modules/acme-gauge/index.d.ts": "export declare function Gauge(props: { level: 1 | 2 }): import('react').ReactElement;",
    "node_modules/acme-gauge/index.js": "exports.Gauge = ({ level }) => `Level ${level}`;",
}
ROW = node("Table.Tr", node("TableTd", node("Text", "Ann", component="a", href="page:main"), node("Trash2", size=31)))
PAGE = node(
    "Stack",
    node("@mantine/core#Button", "Invite", node("Plus", slot="leftSection")),
    node("Button", "Save"),
    node("Table", node("Table.Tbody", ROW)),
    node("lucide-react#Table"),
    node("Swatch", label="Main"),
    gap="xl",
    mt={"base": 4},
    style={"padding": 4, "--own": "1px"},
)


@pytest.fixture(scope="module")
def project(make_shared_project):
    project = make_app(make_shared_project, "crew-app", packages="copy").write(WIDGETS)
    manifest = json.loads((project / "package.json").read_text())
    manifest["dependencies"] |= {"acme-widgets": "1.0.0", "acme-gauge": "1.0.0"}
    project.write({"package.json": manifest})
    saved = Door(project).write(spec(PAGE), "crew")
    assert (saved["errors"], [item["code"] for item in saved["warnings"]]) == ([], ["component-wrapped"])
    return project


# This comes first: once the module has a browser, Playwright holds the event loop.
async def test_editors_complete_describe_and_go_to_them(project):
    async with editor_on(project) as editor:

        def place(type_):
            return show(editor, json.dumps(spec(node(type_)), ensure_ascii=False), "mockups/crew/spec.json")[1]

        async def offers(type_):
            found = await editor.client.text_document_completion_async(types.CompletionParams(**place(type_)))
            assert found.is_incomplete
            assert len(found.items) < 600
            return {item.label for item in found.items}

        at_first = await offers("‸")
        assert {"Button", "Stack", "@mantine/core#Button", "acme-widgets#Kbd"} <= at_first
        assert not {"Trash2", "Table.Tr", "Kbd", "ColorSchemeScript"} & at_first
        assert {"Trash2", "Table.Tr"} <= await offers("tr‸") | await offers("Table.‸")
        assert "lucide-react#Table" in await offers("Table‸")
        assert "@mantine/core#Stack" in await offers("@mantine/core#St‸")

        for name, wanted in (("Stack", "gap"), ("Plus", "An icon from lucide-react")):
            hover = await editor.client.text_document_hover_async(types.HoverParams(**place(f"‸{name}")))
            assert wanted in hover.contents.value
            found = await editor.client.text_document_definition_async(types.DefinitionParams(**place(f"‸{name}")))
            found = found[0] if isinstance(found, list) else found
            with open(uris.to_fs_path(found.uri)) as file:
                assert f"const {name}" in file.read().split("\n")[found.range.start.line]


def test_they_are_drawn_with_the_projects_provider(project, open_tab):
    shot = project.json("mockup", "screenshot", "crew")
    assert (shot["errors"], shot["warnings"], shot["consoleErrors"]) == ([], [], [])

    project.write({"mockups/live/spec.json": spec(PAGE)})
    tab = open_tab(link(project, "live"))
    tab.shows("Main is brand")
    expect(tab.frame.get_by_role("button", name="Invite")).to_have_css("background-color", "rgb(79, 70, 229)")
    expect(tab.frame.get_by_role("cell").locator("svg")).to_have_attribute("width", "31")
    project.write({"mockups/live/spec.json": spec(PAGE, node("Gauge", level=2))})
    tab.shows("Level 2")
    tab.shows("Main is brand")


def test_the_export_compiles_and_the_projects_component_keeps_its_name(project):
    project.text("mockup", "export", "crew", "-o", "src/Crew.tsx")
    code = (project / "src/Crew.tsx").read_text()
    for wanted in ("Button as MantineButton", "<Button>Save</Button>", "Table as LucideTable", "<Table.Tr>"):
        assert wanted in code
    project.write({"tsconfig.one.json": {"extends": "./tsconfig.json", "include": ["src/Crew.tsx"]}})
    run_tool(project / "node_modules/.bin/tsc", "--noEmit", "-p", "tsconfig.one.json", cwd=project.root)


REMOTE = "https://far.example/a.png"
FAULTS = {
    "a misspelt prop": (node("Stack", gapp=1), "option-unknown", "gap"),
    "a wrong value": (node("Stack", gap=True), "option-invalid", None),
    "a wrong style": (node("Stack", style={"position": "stiky"}), "option-invalid", "sticky"),
    "an icon's prop": (node("Trash2", size=[]), "option-invalid", None),
    "another element's prop": (node("Text", href="#a"), "option-unknown", None),
    "a misspelt component": (node("Stak"), "type-unknown", "Stack"),
    "a misspelt part": (node("Table.Trr"), "type-unknown", "Table.Tr"),
    "a misspelt icon": (node("Trsh2"), "type-unknown", "Trash2"),
    "a misspelt id": (node("@mantine/core#Stak"), "type-unknown", "@mantine/core#Stack"),
    "the wrong package": (node("lucide-react#Stack"), "type-unknown", "@mantine/core#Stack"),
    "a name in two libraries": (node("Kbd"), "type-ambiguous", None),
    "a script element": (node("Text", component="script"), "unsafe-tag", None),
    "a component as an element": (node("Text", component="Anchor"), "unsafe-tag", None),
    "a component that is a script": (node("ColorSchemeScript"), "unsafe-tag", None),
    "a component that is a style sheet": (node("@mantine/core#InlineStyles"), "unsafe-tag", None),
    "a script link": (node("Text", component="a", href="javascript:alert(1)"), "unsafe-url", None),
    "raw HTML": (node("Stack", dangerouslySetInnerHTML={}), "unsafe-option", None),
    "a remote image": (node("Text", component="img", src=REMOTE), "remote-url", None),
    "a remote style prop": (node("Stack", bg=f"url({REMOTE})"), "remote-url", None),
    "a remote style of a part": (node("Stack", styles={"root": {"background": f"url({REMOTE})"}}), "remote-url", None),
}


@pytest.mark.parametrize("case", FAULTS)
def test_a_fault_is_refused_once_and_briefly(project, case):
    wrong, code, suggestion = FAULTS[case]
    (error,) = project.call("mockup.writeSpec", mockup="wrong", spec=spec(wrong))["data"]["errors"]
    assert (error["code"], error.get("suggestion")) == (code, suggestion)
    assert len(error["message"]) < 300
    if code == "type-ambiguous":
        assert '"@mantine/core#Kbd", "acme-widgets#Kbd"' in error["message"]


@pytest.fixture(scope="module")
def bare(make_shared_project):
    """A project with a package.json and a library, and no Storybook."""
    library = {path: content for path, content in WIDGETS.items() if "acme-gauge" in path}
    files = library | {
        "package.json": {"dependencies": {"react": "19.3.1", "acme-gauge": "1.0.0"}},
        "package-lock.json": {"packages": {"node_modules/acme-gauge": {"version": "1.0.0"}}},
        "node_modules/@types/react/index.d.ts": "export interface ReactElement {}\nexport interface CSSProperties {}",
        ".gitignore": "node_modules",
        "mockups/gauge/spec.json": spec(node("Gauge", level=1)),
        "mockups/words/spec.json": spec("Only text"),
    }
    project = make_shared_project(files)
    shutil.rmtree(project / ".storybook", ignore_errors=True)
    project.commit()
    return project


def test_with_no_storybook_checks_work_and_drawing_says_what_it_needs(bare):
    assert bare.json("check")["diagnostics"] == []
    assert codes(Door(bare).write(spec(node("Gauge", level=3)))["errors"]) == [
        ("option-invalid", f"{NODE}/options/level")
    ]
    assert "import { Gauge } from 'acme-gauge';" in bare.text("mockup", "export", "gauge")
    error = bare.json("mockup", "screenshot", "gauge", exit_code=1)["error"]
    assert error["code"] == "storybook-missing"
    assert "needs a Storybook" in error["message"]


def test_the_schema_takes_their_names_without_listing_them(bare):
    schema = bare.json("schema")
    validator = jsonschema_rs.validator_for(schema)
    assert validator.is_valid(spec(node("Gauge", level=1), node("acme-gauge#Gauge", level=1)))
    assert not validator.is_valid(spec(node("script")))
    assert "Gauge" not in json.dumps(schema)


def test_an_upgrade_reaches_the_mockups_that_use_a_library(bare):
    assert bare.json("stories", "changed")["mockups"] == []
    bare.replace("package-lock.json", "1.0.0", "1.1.0")
    assert [row["name"] for row in bare.json("stories", "changed")["mockups"]] == ["gauge"]
