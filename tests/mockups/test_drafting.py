"""Drafts in TSX through the tools, on an app that is built from Mantine and lucide."""

import json
import random
import shutil

import pytest

from support.accuracy import compiler_errors
from support.apps import make_app, team_draft
from support.mockups import Door, ToolError, door_to, node, note, notes, spec
from support.packages import FULL
from support.random_drafts import random_draft

SPEC = "mockups/draft/spec.json"
STORIES = """
    import { Stack } from '@mantine/core';
    import type { Meta, StoryObj } from '@storybook/react-vite';
    import { Plus } from 'lucide-react';
    import { useArgs } from 'storybook/preview-api';
    import { fn } from 'storybook/test';
    import { Button } from './Button';
    const rows = ['a', 'b'];
    const meta = {
      title: 'More', component: Button, args: { children: 'Go', onClick: fn() }, argTypes: { icon: { mapping: { plus: Plus } } },
    } satisfies Meta<typeof Button>;
    export default meta;
    type Story = StoryObj<typeof meta>;
    export const Plain: Story = {};
    export const Many: Story = { render: (args) => <Stack>{rows.map((row) => <Button key={row} {...args} />)}</Stack> };
    export const Framed: Story = { decorators: [(Story) => <Stack><Story /></Stack>] };
    export const Hooked: Story = { render: function Render(args) { useArgs(); return <Button {...args} />; } };
"""


@pytest.fixture(scope="module")
def project(make_shared_project):
    return make_app(make_shared_project, "crew-app").write({"src/components/More.stories.tsx": STORIES})


@pytest.fixture
def door(project):
    shutil.rmtree(project / "mockups", ignore_errors=True)
    with door_to(project, "mcp") as opened:
        yield opened


def write(door, tsx=None, **more):
    return door("write-spec", mockup="draft", **({} if tsx is None else {"tsx": tsx}), **more)


def saved(door, tsx=None, **more):
    assert write(door, tsx, **more)["errors"] == []
    return (door.project / SPEC).read_text()


def as_tsx(door, **more):
    return door("read-spec", mockup="draft", form="tsx", **more)["tsx"]


def places(answer):
    return [(issue["line"], issue["column"], issue["code"]) for issue in answer["errors"]]


def compiled(project, sources):
    options = {"strict": True, "noUnusedLocals": True, "paths": {"@/*": [str(project / "src/*")]}}
    return {name: errors for name, errors in compiler_errors(project.root, sources, options).items() if errors}


def test_a_real_page_is_accepted_as_written_and_stays_small(door):
    answer = write(door, team_draft())
    content = (door.project / SPEC).read_text()

    assert (answer["errors"], answer["warnings"]) == ([], [])
    assert len(content) < 30_000
    assert saved(door, as_tsx(door)) == saved(door, team_draft()) == content
    assert door.patch({"op": "replace", "path": "#td-4/options/className", "value": "text-ink"})["ok"]
    assert as_tsx(door, node="td-4").startswith('<Table.Td data-node="td-4" className="text-ink" visibleFrom="sm">')
    steps = [{"click": "Invite member", "nth": 1}, {"type": "a{b", "into": "Email"}, {"press": "Shift+Tab"}]
    story = door("export", mockup="draft", form="story", steps=steps)["code"]
    assert "keyboard('a{{b')" in story and "keyboard('{Shift>}{Tab}{/Shift}')" in story
    assert compiled(door.project, {"component": door("export", mockup="draft")["code"], "story": story}) == {}


def test_a_file_with_a_bom_and_crlf_is_the_same_draft(door):
    door.project.write({"Team.tsx": ("\ufeff" + team_draft().replace("\n", "\r\n")).encode()})
    content = saved(door, team_draft())
    assert saved(Door(door.project), "@Team.tsx") == content


def test_imports_settle_names(door):
    text = """
        import * as Kit from '@mantine/core';
        import { Button as Theirs } from '@mantine/core';
        import { Table as Grid } from 'lucide-react';
        import { Button as Ours } from '../somewhere/else';
        import { StatusBadge as Badge } from '@/components';
        const Button = () => <Theirs><Kit.Table.Tr /></Theirs>;
        export const Home = () => <><Button /><Badge>New</Badge><EmptyState icon={Grid} title="None" /><Grid /></>;
    """
    content = json.loads(saved(door, text))

    assert [item["type"] for item in content["pages"][0]["tree"]] == [
        "Button",
        "StatusBadge",
        "EmptyState",
        "lucide-react#Table",
    ]
    (theirs,) = content["parts"]["Button"]["tree"]
    assert (theirs["type"], theirs["children"][0]["type"]) == ("@mantine/core#Button", "Table.Tr")
    assert json.loads(saved(door, as_tsx(door))) == content
    assert compiled(door.project, {"export": door("export", mockup="draft")["code"]}) == {}
    wrong = write(door, "import { Stak } from '@mantine/core';\nexport const Home = () => <Stak />;")
    assert (places(wrong), wrong["errors"][0]["suggestion"]) == ([(2, 28, "type-unknown")], "@mantine/core#Stack")


def test_a_refused_draft_is_mended_by_edits_even_after_a_restart(door):
    text = "const tones = ['info', 'loud'] as const;\nexport const Home = () => <Stak>\n"
    text += (
        "  {tones.map((tone) => <StatusBadge key={tone} tone={tone}>é</StatusBadge>)}<Button kind='big' />\n</Stack>;"
    )
    assert places(write(door, text.replace("=>", "=> {", 1)))[0][2] == "tsx-syntax"
    assert (4, 1, "tsx-syntax") in places(write(door, text))

    answer = write(door, edits=[{"old": "<Stak>", "new": "<Stack>"}])
    assert [(line, code) for line, _, code in places(answer)] == [(3, "option-invalid")] * 2
    assert not (door.project / SPEC).exists()
    door.project.run("stop")
    with pytest.raises(ToolError, match=r"edit-failed.*Edit 1"):
        write(door, edits=[{"old": "'loud'", "new": "'warning'"}, {"old": "nowhere", "new": ""}])
    assert "warning" in saved(door, edits=[{"old": "'loud'", "new": "'warning'"}, {"old": " kind='big'", "new": ""}])

    assert "Sent" in saved(door, edits=[{"old": "<Button />", "new": "<Button>Sent</Button>"}])
    assert "Read" in saved(door, edits=[{"old": '"button-1">Sent', "new": '"button-1">Read'}])


def test_a_mended_draft_does_not_overwrite_what_came_after_its_digest(door):
    digest = write(door, "export const Home = () => <p>One</p>")["digest"]
    assert not write(door, "export const Home = () => <p>{two}</p>", digest=digest)["ok"]
    door.project.write({SPEC: spec("By hand")})

    assert [issue["code"] for issue in write(door, edits=[{"old": "two", "new": "2"}])["errors"]] == ["digest-stale"]


def test_a_refused_spec_is_mended_by_a_patch(door):
    assert not door.write(spec(node("Buton", "Save", id="save")))["ok"]
    assert door.patch({"op": "replace", "path": "#save/type", "value": "Button"}, refused=True)["ok"]
    with pytest.raises(ToolError, match="no refused"):
        door.patch(refused=True)


def test_notes_stay_on_their_nodes_through_rewrites(door):
    saved(door, "export const Home = () => <Stack><Button>Save</Button><Button>Cancel</Button></Stack>")
    door.project.write({"mockups/draft/annotations.json": notes(note("a", "button-2"), note("b", "button-1"))})

    answer = write(door, "export const Home = () => <Group>{[1].map((n) => <Button key={n}>Cancel</Button>)}</Group>")
    saved(door, "<Button kind='danger'>Cancel {n}</Button>", node="button-2")
    wrong = write(door, "\n<Button>{m}</Button>", node="button-2")

    assert [issue["code"] for issue in answer["warnings"]] == ["annotation-orphaned"]
    kept, lost = door("annotations", mockup="draft")["annotations"]
    assert (kept["node"]["options"], "orphaned" in lost) == ({"kind": "danger"}, True)
    assert places(wrong) == [(2, 10, "name-unknown")]


def test_writing_back_what_was_read_leaves_a_hand_written_file_alone(door):
    header = node("PageHeader", node("Button", "New", slot="actions", onClick="page:main"), title="fixture:title")
    content = json.dumps(spec("Before", header, node("components-stepper--default", of=4), fixtures={"title": "A"}))
    door.project.write({SPEC: content.encode()})

    assert saved(door, as_tsx(door)) == content


def test_an_export_writes_stories_out(door):
    text = """
        import { Button } from '@mantine/core';
        const rows = [1, 2];
        const Back = () => <Button onClick={() => navigate('home')} />;
        export const Home = () => <>
          <Back />
          <Story data-story="more--plain" icon="plus" />
          <Story data-story="more--many" kind="danger" />
          {rows.map((row) => <Story key={row} data-story="more--many" disabled={row > 1}>Row <b>{row}</b></Story>)}
          <Story data-story="pages-teampage--default" />
        </>;
    """
    saved(door, text)
    plain = door("export", mockup="draft")
    saved(door, text.replace("more--plain", "more--framed").replace("pages-teampage--default", "more--hooked"))
    noted = door("export", mockup="draft")

    assert "stor" not in plain["code"].lower() and plain["notes"] == []
    assert "<Button onClick={() => {}} icon={Plus}>Go</Button>" in plain["code"]
    assert ["decorators" in noted["notes"][0], "loads Storybook" in noted["notes"][1]] == [True, True]
    assert compiled(door.project, {"plain": plain["code"], "noted": noted["code"]}) == {}


def test_generated_drafts_are_accepted_and_their_exports_compile(door):
    exports = {}
    for seed in range(200 if FULL else 6):
        saved(door, random_draft(random.Random(seed)).text)
        exports[seed] = door("export", mockup="draft")["code"]
    assert {
        seed: errors for seed, errors in compiler_errors(door.project.root, exports, {"strict": True}).items() if errors
    } == {}
