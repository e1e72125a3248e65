"""Answers are short, and what they leave out can be asked for."""

import json
import random
import re

import pytest

from storyd.analysis.components.model import Choice, Component, Prop, PropGroup, PropType, Section
from storyd.analysis.components.sharing import TypeSharing, outline_types
from storyd.analysis.components.shortening import group_name, short_props
from storyd.analysis.js.jsdoc import Doc
from storyd.services.docs.libraries.catalog import installed_components
from storyd.workspace.caller import Caller
from storyd.workspace.workspace import Workspace
from support.apps import make_app
from support.packages import FULL

WRAPPER = """
import { Badge, type BadgeProps } from '@mantine/core';
interface PillProps extends Omit<BadgeProps, 'm'>, Required<Pick<BadgeProps, 'm'>> {
  /** The gap inside. It is fixed in tables. */
  p?: 'xs' | 'sm';
  /** @internal */
  debugId?: string;
}
export const TightPill = (props: PillProps) => <Badge {...props} />;
"""


@pytest.fixture(scope="module")
def crew(make_shared_project):
    project = make_app(make_shared_project, "crew-app")
    project.write({"src/components/TightPill.tsx": WRAPPER})
    return project


def spelt_out(text):
    return re.findall(r"^  ([\w-]+)\??: ", text, re.M)


def test_a_wrapper_is_short_and_its_json_is_whole(crew):
    text = crew.text("docs", "show", "StatusBadge")
    assert len(text.encode()) <= 3000
    assert spelt_out(text)[:3] == ["tone", "children", "size"]
    assert "- MantineStyleProps (54 props): m, my," in text and "`props`" in text
    assert "__vars" not in text and "-khtml-center" not in text
    props = crew.json("docs", "show", "StatusBadge")["entry"]["component"]["reactComponentMeta"]["props"]
    assert props["__vars"]["private"] and {"value": '"-khtml-center"'} in props["ta"]["type"]["value"]


def test_redeclared_and_required_props_are_not_folded(crew):
    text = crew.text("docs", "show", "TightPill")
    assert "/** The gap inside. It is fixed in tables. */\n  p?:" in text and "\n  m: " in text
    assert "debugId" not in text and "mt" not in spelt_out(text)


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        pytest.param("ta", '"-khtml-center"', id="a prop"),
        pytest.param("boxprops", "  hiddenFrom?: ", id="a group"),
        pytest.param("private", "  __vars?: ", id="private props"),
        pytest.param("AriaAttributes", "  aria-label?: string;", id="a group of React's"),
        pytest.param("onKey*", "  onKeyDown?: KeyboardEventHandler", id="a pattern"),
        pytest.param("data", "type ComboboxData<", id="a library's type"),
        pytest.param("serchable", 'Did you mean "searchable"?', id="a typo"),
    ],
)
def test_props_opens_what_was_left_out(crew, asked, expected):
    assert expected not in crew.text("docs", "show", "@mantine/core#Select")
    assert expected in crew.text("docs", "show", "@mantine/core#Select", "--props", asked)


def test_any_mantine_component_is_at_most_8_kb(crew):
    workspace = Workspace(str(crew.root), watch=False)
    ids = sorted(item.id for item in workspace.read(installed_components, Caller()))
    workspace.close()
    sizes = {}
    for id in ids if FULL else ["@mantine/core#Combobox", *random.Random(15).sample(ids, 4)]:
        sizes[id] = len(crew.text("docs", "show", id).encode())
    assert {id: size for id, size in sizes.items() if size > 8000} == {}


async def test_blocks_is_short_and_finds_what_is_installed(crew):
    async with crew.mcp() as agent:
        overview = await agent.call_tool("mockup_blocks", {})
        long = await agent.call_tool("mockup_blocks", {"types": ["Select", "Button", "StatusBadge"]})
    assert len(overview.model_dump_json()) <= 12_000
    assert (overview.structured_content["libraries"], overview.structured_content["icons"]) == (
        "@mantine/core",
        "lucide-react",
    )
    select = json.loads(long.content[0].text)["blocks"][0]
    assert long.structured_content is None
    assert "data?" in select["options"] and select["folded"][1].startswith("MantineStyleProps")
    for query, expected in (("pagination", "Pagination"), ("delete icon", "Trash")):
        assert crew.call("mockup.blocks", query=query, limit=1)["data"]["blocks"][0]["type"].startswith(expected)


def test_a_type_is_shared_if_many_components_are_built_on_it():
    base = """
export interface Spacing { m?: number }
export interface States { _hover?: object }
type Styled = Spacing & { [K in keyof States]?: object };
export type __Field<T> = {
    /** Not Spacing. */
    value?: T;
};
"""
    kit = "".join(f"export interface C{n}Props extends Styled {{\n    field?: __Field<1>;\n}}\n" for n in range(6))
    sharing = TypeSharing({"a": outline_types(base), "b": outline_types(kit)}, {"a": "system", "b": "kit"})
    assert sharing.group_of("a", "Spacing", "m") == PropGroup("Spacing", is_shared=True)
    assert sharing.group_of("a", "States", "_hover") == PropGroup("States", is_shared=True)
    assert sharing.group_of("a", None, "value") == PropGroup("Field", is_generic=True)


def test_a_long_type_of_a_library_is_written_once():
    steps = PropType(" | ".join(f'"step-{n}"' for n in range(12)))
    props = {f"m{n}": Prop(f"m{n}", steps, False, group=PropGroup("Margins")) for n in range(12)}
    first, *rest = short_props(Component(sections={Section.PROPS: props})).component.props.values()
    assert first.type == steps
    assert {prop.type.text for prop in rest} == {'this["m0"]'}


@pytest.mark.parametrize("seed", range(30))
def test_no_prop_is_lost_whatever_the_room(seed):
    rng = random.Random(seed)
    groups = [None, *(PropGroup(f"G{n}", rng.random() < 0.5, rng.random() < 0.5) for n in range(4))]
    props = {}
    for number in range(rng.randrange(200)):
        tags = {tag: [""] for tag in ("deprecated", "internal") if rng.random() < 0.1}
        type_ = PropType("T", tuple(Choice(f'"v{n}"') for n in range(rng.choice((0, 3, 60)))))
        doc = Doc("A sentence. " * rng.randrange(4), tags)
        props[f"p{number}"] = Prop(f"p{number}", type_, rng.random() < 0.1, doc=doc, group=rng.choice(groups))
    component = Component(sections={Section.PROPS: props})
    short = short_props(component, room=rng.randrange(7000))
    folded = {prop.name: group for group in short.groups for prop in group.props}
    assert sorted([*short.component.props, *folded]) == sorted(props)
    for name, group in folded.items():
        prop = props[name]
        assert not prop.required and (prop.group or prop.is_private) and group.name == group_name(prop)
        assert prop.deprecated is None or prop.is_private or name in group.line().partition("deprecated: ")[2]
    assert all(prop.deprecated == props[name].deprecated for name, prop in short.component.props.items())
    assert short_props(component, opened=list(props)).component.props == props
