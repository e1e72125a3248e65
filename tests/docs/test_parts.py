"""Namespaces of parts, and the ways to reach one part."""

import pytest

from support.packages import npm_packages

KNOB = """
export const KnobContext = React.createContext(0);
export const LIMIT = 3;
const KnobRoot = (p: { on?: boolean }) => <button />;
/** The moving part. */
const KnobDot = ({ size = 's' }: { size?: 's' | 'm' }) => <i />;
const Mark = Object.assign((p: { at: number }) => <b />, { Label: Object.assign((p: { text: string }) => <u />, { Icon: (p: { glyph: string }) => <s /> }) });
export { KnobRoot, KnobDot, KnobRoot as Root, KnobDot as Dot, Mark };
"""
USE = "export const Basic = () => <Knob.Root on><Knob.Dot /></Knob.Root>;"
ALL_PARTS = {
    "Knob.Root": ["on"],
    "Knob.Dot": ["size"],
    "Knob.Mark": ["at"],
    "Knob.Mark.Label": ["text"],
    "Knob.Mark.Label.Icon": ["glyph"],
}
FILES = {
    "../kit/knob.tsx": "import * as React from 'react';" + KNOB,
    "../kit/index.ts": "export * as Knob from './knob';\nexport * as Kit from './index';",
    "src/knob.stories.tsx": f"import {{ Knob }} from '../../kit';\nexport default {{ title: 'Knob' }};\n{USE}",
    "src/named.stories.tsx": f"import {{ Knob }} from '../../kit';\nexport default {{ title: 'Named', component: Knob.Root }};\n{USE}",
    "src/star.stories.tsx": f"import * as Knob from '../../kit/knob';\nexport default {{ title: 'Star/Knob' }};\n{USE}",
    "src/kit.stories.tsx": "import { Kit } from '../../kit';\nexport default { title: 'Kit' };\nexport const A = () => <Kit.Knob.Root />;",
    "src/tabs.tsx": "const Root = (p: { value: string }) => <ul />;\nexport const Tabs = { Root, Tab: { Label: (p: { bold?: 1 }) => <li /> } };",
    "src/tabs.stories.tsx": "import { Tabs } from './tabs';\nexport default { title: 'Tabs' };\nexport const A = () => <Tabs.Root value='' />;",
    "src/dial/parts.tsx": "export const Root = (p: { max: number }) => <p />;\nexport const Hand = (p: { long?: true }) => <i />;",
    "src/dial/index.ts": "export * as Dial from './parts';",
    "src/quiet.tsx": """
        export const Gate = ({ open, children }: { open: boolean; children: any }) => (open ? children : null);
        export function Beacon(props: { event: string }) { fetch(props.event); return null; }
        export const Slot = (props: { children: any }) => props.children;
        export function Parse(text: string) { if (!text) return null; return text.length; }
    """,
}


@pytest.fixture(scope="module")
def project(make_shared_project):
    return make_shared_project(
        FILES, packages=npm_packages("react-types", {"react": "19.3.1", "@types/react": "19.3.4"})
    )


def component(project, id):
    return project.call("docs.show", id=id)["data"]["entry"]["component"]


def props_of(docs):
    return list(docs["reactComponentMeta"]["props"])


def parts_of(docs):
    return {name: props_of(part) for name, part in docs.get("subcomponents", {}).items()}


@pytest.mark.parametrize("id", ["knob", "star-knob"])
def test_a_title_may_name_a_namespace(project, id):
    docs = component(project, id)
    assert parts_of(docs) == ALL_PARTS
    assert docs["subcomponents"]["Knob.Dot"]["reactComponentMeta"]["props"]["size"]["defaultValue"] == {"value": "'s'"}
    markdown = project.call("docs.show", id=id)["markdown"]
    assert "**Note:**" not in markdown
    assert "It takes no props" not in markdown


def test_a_root_part_has_its_siblings_as_subcomponents(project):
    docs = component(project, "named")
    assert props_of(docs) == ["on"]
    assert parts_of(docs) == {name: props for name, props in ALL_PARTS.items() if name != "Knob.Root"}


def test_namespaces_nest_and_may_hold_themselves(project):
    assert parts_of(component(project, "kit")) == {f"Kit.{name}": props for name, props in ALL_PARTS.items()}
    assert parts_of(component(project, "tabs")) == {"Tabs.Root": ["value"], "Tabs.Tab.Label": ["bold"]}


@pytest.mark.parametrize(
    ("wanted", "props"),
    [
        ("Knob.Dot", ["size"]),
        ("Knob.Mark.Label.Icon", ["glyph"]),
        ("../kit/knob.tsx#Dot", ["size"]),
        ("../kit/knob.tsx#KnobDot", ["size"]),
        ("kit/index.ts#Knob.Dot", ["size"]),
        ("Tabs.Tab.Label", ["bold"]),
        ("Dial.Hand", ["long"]),
        ("Hand", ["long"]),
        ("src/dial/parts.tsx#Hand", ["long"]),
    ],
)
def test_a_part_is_reached_by_its_name_and_by_its_file(project, wanted, props):
    docs = component(project, wanted)
    assert props_of(docs) == props
    assert f"{{ {docs['name'].partition('.')[0]} }}" in docs["componentImport"]


def test_search_finds_a_part_outside_the_project(project):
    first = project.call("docs.search", query="moving part")["data"]["results"][0]
    assert first["name"].endswith("Knob.Dot")
    assert props_of(component(project, first["id"])) == ["size"]


def test_a_part_is_a_block_and_its_namespace_is_none(project):
    blocks = project.call("mockup.blocks", types=["Knob.Mark.Label", "Dial.Hand", "Knob"])["data"]["blocks"]
    assert [list(block.get("options", ())) for block in blocks] == [["text"], ["long?"], []]
    assert "error" in blocks[2]


def test_a_component_may_return_only_its_children_or_null(project):
    assert [props_of(component(project, name)) for name in ("Gate", "Beacon", "Slot")] == [
        ["open", "children"],
        ["event"],
        ["children"],
    ]
    assert not project.call("docs.show", id="src/quiet.tsx#Parse")["ok"]


def test_a_namespace_of_svelte_components_has_parts_too(make_project):
    files = {
        ".storybook/main.js": "export default { framework: '@storybook/svelte-vite', stories: ['../src/*.stories.js'] };",
        "src/card/index.js": "import Root from './root.svelte';\nexport { default as Title } from './title.svelte';\nexport { Root, Root as Card };",
        "src/card/root.svelte": "<script>let { flat = false } = $props();</script>",
        "src/card/title.svelte": "<script>let { level = 3 } = $props();</script>",
        "src/a.stories.js": "import * as Card from './card';\nexport default { title: 'Card' };\nexport const A = {};",
        "src/b.stories.js": "import * as Card from './card';\nexport default { title: 'B', component: Card.Root };\nexport const A = {};",
    }
    project = make_project(files)

    def parts(id):
        return {name: list(part["api"]["props"]) for name, part in component(project, id)["subcomponents"].items()}

    assert parts("card") == {"Card.Root": ["flat"], "Card.Title": ["level"]}
    assert parts("b") == {"Card.Title": ["level"]}
