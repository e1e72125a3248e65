"""`code api-changes`, and the stories whose args are refused."""

import pytest

from support.apps import make_app
from support.packages import npm_packages

MOCKUP = "mockups/draft/spec.json"


def spec(*nodes):
    return {"version": 1, "title": "Draft", "pages": [{"id": "one", "title": "One", "tree": list(nodes)}]}


def compared(project, **given):
    return project.call("code.apiChanges", **given)


def by_subject(data):
    return {(item["name"], item.get("prop"), item["change"]): item for item in data["changes"]}


def owners(places):
    return [place.get("owner") or place["file"] for place in places]


def refusals(project):
    return [item for item in project.diagnostics() if item["code"] == "story-arg-refused"]


def test_a_renamed_prop_names_each_story_page_and_mockup_that_breaks(make_project):
    project = make_app(make_project, "crew-app")
    nodes = [
        {"type": "Button", "options": {"kind": "danger"}, "children": ["Breaks"]},
        {"type": "Button", "children": ["Fine"]},
        {"story": "components-button--danger"},
        {"story": "components-button--primary"},
    ]
    project.write({MOCKUP: spec(*nodes)}).commit()
    assert compared(project)["markdown"].startswith("No changes")
    assert project.status()["compiler"]["runs"] == 0

    for old in ("  kind?:", "{ kind =", "looks[kind"):
        project.replace("src/components/Button.tsx", old, old.replace("kind", "variant"))
    data = compared(project)["data"]
    changes = by_subject(data)
    assert list(changes) == [("Button", "kind", "removed"), ("Button", "variant", "added")]
    removed = changes["Button", "kind", "removed"]
    assert (removed["component"], removed["breaking"]) == ("components-button", True)
    assert owners(removed["breaks"]) == [
        *("one", "one", "Secondary", "Danger", "ConfirmDialog", "ConfirmDialog", "WithActions"),
        *("DashboardPage", "SettingsPage", "TeamPage"),
    ]
    assert [item["subject"] for item in data["uncompared"]] == ["ConfirmDialog"]
    assert [item["line"] for item in refusals(project)] == [9, 10]
    assert "Do not copy this story as it is. Button has no prop `kind`" in project.text("docs", "show", "button")
    assert project.git("status", "--porcelain").split() == ["M", "src/components/Button.tsx"]


# Each prop's declaration before and after, and the change that it is.
PROPS = {
    "tone": ("tone?: Tone", "tone?: Tone", "narrowed"),
    "size": ("size?: 's' | 'm'", "size?: 's' | 'm' | 'l'", "widened"),
    "label": ("label?: string", "label: string", "newly-required"),
    "hint": ("hint: string", "hint?: string", "widened"),
    "count": ("count?: number | string", "count?: number", "narrowed"),
    "rows": ("rows?: { id: string }[]", "rows?: { id: string; name: string }[]", "narrowed"),
    "meta": ("meta?: { id: string }", "meta?: { id: string; name?: string }", "widened"),
    "onPick": ("onPick?: (id: string) => void", "onPick?: (id: number) => void", "retyped"),
    "onDrop": ("onDrop?: () => void", "onDrop?: (() => void) | null", "widened"),
    "old": ("old?: boolean", "/** @deprecated Use tone. */\nold?: boolean", "deprecated"),
    "gap": ("gap?: number", "gap?: number", "default-changed"),
    "order": ("order?: 'a' | 'b'", "order?: Order", None),
    "slot": ("slot?: ReactNode", "slot?: ReactNode", None),
}


def chip(side, gap):
    props = ";\n".join(row[side] for row in PROPS.values())
    return f"""
import type {{ ReactNode }} from 'react';
import type {{ Tone }} from '@acme/types';
type Order = 'b' | 'a';
export function Chip({{ gap = {gap} }}: {{ {props} }}) {{ return <b>{{gap}}</b>; }}
"""


USES = """
import { Chip, Gone, Hidden } from './index';
export const Lost = () => <Chip hint="" label="" tone="bad" />;
export const Kept = () => <Chip hint="" label="" tone="good" count={1} />;
export const Computed = ({ tone }) => <Chip hint="" label="" tone={tone} />;
export const Bare = () => <Chip hint="" />;
export const Spread = (props) => <Chip {...props} />;
export const UsesGone = () => <Gone />;
export const UsesHidden = () => <Hidden />;
"""


def react_types():
    return npm_packages("react-types", {"react": "19.3.1", "@types/react": "19.3.4"})


@pytest.fixture(scope="module")
def changed(make_shared_project):
    """The change is committed on a branch, and part of it is in a workspace package."""
    project = make_shared_project(
        {
            ".gitignore": "node_modules\n",
            "types/package.json": {"name": "@acme/types", "types": "index.ts"},
            "types/index.ts": "export type Tone = 'good' | 'bad';",
            "src/Chip.tsx": chip(0, 1),
            "src/Gone.tsx": "export const Gone = () => <i />;",
            "src/Hidden.tsx": "export const Hidden = () => <i />;",
            "src/Far.tsx": "import type { Tone } from '@acme/types';\nexport const Far = (p: { tone: Tone }) => <i />;",
            "src/index.ts": "export * from './Chip';\nexport * from './Gone';\nexport * from './Hidden';",
            "src/uses.test.tsx": USES,
            "src/theme.css": ":root { --color-ink: #111; --color-old: #222; }",
            "src/card.css": ".a { color: var(--color-old); }\n.b { color: var(--color-old, red); }",
            MOCKUP: spec({"type": "Gone"}),
        }
    )
    (project / "node_modules/@acme").mkdir(parents=True)
    (project / "node_modules/@acme/types").symlink_to("../../types")
    for name in ("react", "@types", "csstype"):
        (project / "node_modules" / name).symlink_to(react_types() / name)
    project.commit()
    project.git("checkout", "-q", "-b", "work")
    (project / "src/Gone.tsx").unlink()
    project.write(
        {
            "types/index.ts": "export type Tone = 'good';",
            "src/Chip.tsx": chip(1, 2),
            "src/New.tsx": "export const New = () => <i />;",
            "src/index.ts": "export * from './Chip';",
            "src/theme.css": ":root { --color-ink: #000; --color-new: #222; }",
        }
    ).commit()
    return project


def test_each_kind_of_change_is_told_apart(changed):
    assert compared(changed)["data"]["changes"] == []
    answer = compared(changed, since="main")
    assert set(by_subject(answer["data"])) == {
        *(("Chip", name, row[2]) for name, row in PROPS.items() if row[2]),
        *(("Far", "tone", "narrowed"), ("Gone", None, "removed"), ("Hidden", None, "removed"), ("New", None, "added")),
        *(("--color-ink", None, "value-changed"), ("--color-old", None, "removed"), ("--color-new", None, "added")),
    }
    assert answer["data"]["uncompared"] == []
    assert answer["data"]["compiledCount"] == 2


@pytest.mark.parametrize(
    ("subject", "breaks", "may_break"),
    [
        pytest.param(("Chip", "tone", "narrowed"), ["Lost"], ["Computed", "Spread"], id="narrowed"),
        pytest.param(("Chip", "label", "newly-required"), ["Bare"], ["Spread"], id="required"),
        pytest.param(("Chip", "size", "widened"), [], [], id="widened"),
        pytest.param(("Gone", None, "removed"), [MOCKUP, "UsesGone"], [], id="deleted"),
        pytest.param(("Hidden", None, "removed"), ["UsesHidden"], [], id="out of the barrel"),
        pytest.param(("--color-old", None, "removed"), ["src/card.css"], [], id="token"),
    ],
)
def test_only_what_really_breaks_is_listed(changed, subject, breaks, may_break):
    change = by_subject(compared(changed, since="main")["data"])[subject]
    assert (owners(change["breaks"]), owners(change["mayBreak"])) == (breaks, may_break)


BOX = """
import type { Size } from './types';
import { helper } from './types';
export function Box(props: { size?: Size }) { const { size = 's' } = props; return <b>{helper(size)}</b>; }
"""
# An edit to one of these files, and the change that it is. None if the code shows that it is none.
EDITS = {
    "a body": ("src/Box.tsx", "<b>{helper(size)}</b>", "<i>{size}</i>", None),
    "another name of an imported file": ("src/types.ts", "=> 1", "=> 2", None),
    "an alias that leads elsewhere": ("tsconfig.json", "one", "two", "narrowed"),
    "a default in a body": ("src/Box.tsx", "= 's'", "= 'm'", "default-changed"),
    "a constant behind a type": ("src/one.ts", ", 'm'", "", "narrowed"),
    "a second declaration": ("src/types.ts", "export type", "interface More { l: 1 }\nexport type", "widened"),
}


@pytest.fixture(scope="module")
def boxed(make_shared_project):
    files = {
        ".gitignore": "node_modules\n",
        "tsconfig.json": {"compilerOptions": {"paths": {"sizes": ["./src/one.ts"]}}},
        "src/Box.tsx": BOX,
        "src/one.ts": "const all = ['s', 'm'] as const;\nexport { all as sizes };",
        "src/two.ts": "export const sizes = ['s'] as const;",
        "src/types.ts": """
            import { sizes } from 'sizes';
            interface More {}
            export type Size = (typeof sizes)[number] | keyof More;
            export const helper = (size: string) => 1;
        """,
    }
    project = make_shared_project(files, packages=react_types())
    project.commit()
    return project


@pytest.mark.parametrize(("path", "old", "new", "change"), EDITS.values(), ids=EDITS)
def test_only_an_edit_that_may_change_props_is_compiled(boxed, path, old, new, change):
    boxed.replace(path, old, new)
    data = compared(boxed)["data"]
    boxed.git("checkout", ".")
    assert [item["change"] for item in data["changes"]] == ([change] if change else [])
    assert data["compiledCount"] == (1 if change else 0)


def test_the_old_config_is_never_run_and_is_named(make_project, tmp_path):
    marker = tmp_path / "ran"
    computed = f"import fs from 'node:fs';\nexport default {{ stories: [fs.writeFileSync({str(marker)!r}, '')] }};"
    project = make_project({".storybook/main.js": computed})
    project.commit()
    project.write({".storybook/main.js": "export default { stories: [] };"})
    assert compared(project)["markdown"].startswith("Not everything could be compared")
    assert not marker.exists()


# Each story, and whether its args are refused.
STORIES = {
    "Fine": ("{ args: { tone: 'good' } }", False),
    "Unknown": ("{ args: { kind: 'good' } }", True),
    "WrongValue": ("{ args: { tone: 'odd' } }", True),
    "PassedOn": ("{ args: { tone: 'odd' }, render: (args) => <p><Tag {...args} /></p> }", True),
    "TakenOut": ("{ args: { kind: 1 }, render: ({ kind, ...rest }) => <Tag {...rest} /> }", False),
    "OtherTag": ("{ args: { kind: 1 }, render: (args) => <p {...args} /> }", False),
    "Decorated": ("{ args: { kind: 1 }, decorators: [(Story, context) => wrap(Story, context)] }", False),
    "Framed": ("{ args: { kind: 1 }, decorators: [(Story) => <p><Story /></p>] }", True),
    "Declared": ("{ args: { kind: 1 }, argTypes: { kind: { control: 'number' } } }", False),
    "Mapped": ("{ args: { tone: 'A' }, argTypes: { tone: { mapping: tones() } } }", False),
    "Played": ("{ args: { kind: 1 }, play: ({ args }) => args.kind }", False),
    "ForPreview": ("{ args: { backdrop: 'dark' } }", False),
}


def test_check_reports_only_args_that_nothing_else_consumes(make_project):
    head = "import { Tag } from './Tag'; export default { component: Tag };\n"
    files = {
        "src/Tag.tsx": "export const Tag = (props: { tone?: 'good' | 'bad' }) => <i />;",
        "src/Tag.stories.tsx": head + "\n".join(f"export const {name} = {row[0]};" for name, row in STORIES.items()),
        ".storybook/preview.js": "export default { decorators: [(Story, { args }) => Story(args.backdrop)] };",
    }
    project = make_project(files, packages=react_types())
    reported = [list(STORIES)[item["line"] - 2] for item in refusals(project)]
    assert reported == [name for name, row in STORIES.items() if row[1]]
    stories = project.call("docs.show", id="tag")["data"]["entry"]["component"]["stories"]
    assert ["Do not copy" in story.get("note", "") for story in stories] == [row[1] for row in STORIES.values()]
