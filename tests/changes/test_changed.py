"""`stories changed`: statuses, git, freshness and the answer's form."""

import random
import shutil

import pytest

from faults.trouble import until
from storyd.toolsets.declare import Client
from storyd.toolsets.host import Host
from storyd.workspace.caller import Caller
from storyd.workspace.workspace import Workspace
from storyd_shared.errors import StorydError
from support.packages import FULL
from support.project import Project, story_file

COMPONENTS = "src/components"
TAG = {
    "src/tag.js": "export const tag = 1;",
    "src/tag.stories.js": "import { tag } from './tag';\nexport default { title: 'tag', tag };\nexport const One = {};",
}


@pytest.fixture(scope="module")
def committed_acme(make_shared_project):
    project = make_shared_project(sample=True, packages=True)
    project.commit()
    return project


def statuses(data, key="stories"):
    return {row["storyId"]: row["statusValue"].removeprefix("status-value:") for row in data[key]}


def titles(data):
    return {row["title"].rpartition("/")[2] for row in data["stories"]}


def test_a_deleted_module_lists_the_stories_that_need_it(sample):
    (sample / "src/lib/cx.ts").unlink()
    data = sample.json("stories", "changed")
    assert (len(data["stories"]), titles(data)) == (10, {"Button", "Dialog", "Badge", "LoginForm"})
    assert data["unresolvedImports"] == [{"file": f"{COMPONENTS}/Button/Button.tsx", "specifier": "@/lib/cx"}]


def test_global_css_affects_every_story(sample):
    sample.replace("src/theme/global.css", "system-ui", "serif")
    data = sample.json("stories", "changed")
    assert statuses(data) == {id: "affected" for id, entry in sample.entries().items() if entry["type"] == "story"}
    assert sample.text("stories", "changed").splitlines() == [
        "Detected 18 changed stories (0 new, 0 modified, 18 related).",
        "",
        "Every story is affected, since the preview or the config depends on `src/theme/global.css`.",
        "",
        "Mockups:",
        "- `sign-in` (through preview.tsx → global.css)",
    ]


def test_edited_and_new_mdx_is_reported(sample):
    sample.replace("src/docs/Theming.mdx", "Never", "Do not")
    sample.write({"src/docs/New.mdx": "# New"})
    data = sample.json("stories", "changed")
    assert (data["stories"], statuses(data, "docs")) == (
        [],
        {"docs-new--docs": "new", "guides-theming--docs": "modified"},
    )
    assert "`guides-theming--docs`" in sample.text("stories", "changed")


def test_a_barrel_does_not_spread_an_edit(sample):
    sample.replace(f"{COMPONENTS}/Avatar/Avatar.tsx", "size = 32", "size = 48")
    assert sample.json("stories", "changed")["stories"] == [
        {
            "storyId": "data-avatar--default",
            "statusValue": "status-value:modified",
            "title": "Data/Avatar",
            "name": "Default",
            "importPath": f"./{COMPONENTS}/Avatar/Avatar.stories.tsx",
            "chain": [f"{COMPONENTS}/Avatar/Avatar.stories.tsx", f"{COMPONENTS}/Avatar/Avatar.tsx"],
        }
    ]


def test_a_colour_does_not_flag_what_uses_only_spacing(sample):
    sample.replace("src/theme/theme.ts", "#b91c1c", "#a00000")
    data = sample.json("stories", "changed")
    assert titles(data) == {"Alert", "Badge", "Input", "LoginForm"}
    assert data["counts"] == {"new": 0, "modified": 7, "affected": 1}
    assert statuses(data)["forms-loginform--submits"] == "affected"


@pytest.mark.parametrize(
    ("name", "source", "id"),
    [
        ("Button", "export const Small: Story = { args: { ...Danger.args, onClick: fn() } };", "actions-button--small"),
        ("Input", "export const Wide = Empty.extend({ args: { width: 9 } });", "forms-input--wide"),
    ],
)
def test_a_new_story_does_not_flag_its_siblings(sample, name, source, id):
    path = f"{COMPONENTS}/{name}/{name}.stories.tsx"
    sample.write({path: (sample / path).read_text() + source})
    assert statuses(sample.json("stories", "changed")) == {id: "new"}


def test_an_edited_story_flags_those_that_build_on_it(sample):
    sample.replace(f"{COMPONENTS}/Button/Button.stories.tsx", "'Delete'", "'Remove'")
    assert set(statuses(sample.json("stories", "changed"))) == {
        "actions-button--danger",
        "actions-button--large-danger",
    }


def test_each_edit_has_its_own_nearest_stories(sample):
    sample.replace(f"{COMPONENTS}/Button/Button.stories.tsx", "'Save'", "'Keep'")
    sample.replace(f"{COMPONENTS}/Button/Button.tsx", "loading = false", "loading = true")
    found = statuses(sample.json("stories", "changed"))
    assert (found["actions-button--ghost"], found["overlays-dialog--open"]) == ("modified", "affected")


def mockup(*nodes):
    return {"version": 1, "title": "Test", "pages": [{"id": "one", "title": "One", "tree": list(nodes)}]}


@pytest.mark.parametrize(
    ("path", "edit", "expected"),
    [
        ("src/theme/theme.ts", ("lg: 16", "lg: 20"), {"sign-in": "affected"}),
        (f"{COMPONENTS}/Avatar/Avatar.tsx", ("= 32", "= 48"), {"people": "affected"}),
        (f"{COMPONENTS}/Lone.tsx", ("<hr />", "<br />"), {"people": "affected"}),
        (f"{COMPONENTS}/Lone.tsx", ("const Lone", "const Other"), {"people": "affected"}),
        (f"{COMPONENTS}/Alert/Alert.tsx", ('"alert"', '"status"'), {}),
        ("src/theme/global.css", ("system-ui", "serif"), {"people": "affected", "sign-in": "affected"}),
        ("mockups/sign-in/spec.json", ("Welcome", "Hello"), {"sign-in": "modified"}),
    ],
)
def test_the_mockups_that_a_change_reaches(make_project, path, edit, expected):
    project = make_project(sample=True, packages=True)
    project.replace(f"{COMPONENTS}/index.ts", "export { Input", "export { Lone } from './Lone';\nexport { Input")
    project.write({f"{COMPONENTS}/Lone.tsx": "export const Lone = () => <hr />;"})
    project.write({"mockups/people/spec.json": mockup({"story": "data-avatar--default"}, {"type": "Lone"})})
    project.commit()
    project.replace(path, *edit)
    found = {row["name"]: row["statusValue"].partition(":")[2] for row in project.json("stories", "changed")["mockups"]}
    assert found == expected
    assert all(f"- `{name}` (" in project.text("stories", "changed") for name in expected)


async def test_mcp_gives_the_same_answer(sample):
    sample.replace("src/theme/theme.ts", "md: 8", "md: 9")
    async with sample.mcp() as agent:
        assert (await agent.call_tool("stories-changed", {})).content[0].text + "\n" == sample.text(
            "stories", "changed"
        )


def test_every_changed_file_is_accounted_for(live):
    project = live(
        TAG | {"src/gone.stories.js": story_file("gone", "One"), "src/bad.stories.js": story_file("bad", "A")}
    )
    project.apply(
        {
            "src/gone.stories.js": None,
            "src/bad.stories.js": "export const A = {};",
            "src/lone.css": "a {}",
            "src/tag.js": ("1;", "1, spare = 2;"),
            "elsewhere/x.stories.js": story_file("x", "One"),
        }
    )
    data = project.changed()
    assert [row["storyId"] for row in data["removedStories"]] == ["bad--a", "gone--one"]
    assert data["unindexedStoryFiles"] == ["elsewhere/x.stories.js", "src/bad.stories.js"]
    assert (data["unreachableFiles"], data["unusedChanges"]) == (["src/lone.css"], ["src/tag.js"])
    assert "src/bad.stories.js:1:1: error" in project.ask("stories.changed").markdown


def test_a_moved_story_is_not_new_but_a_retitled_one_is(live):
    project = live(TAG)
    project.git("mv", "src/tag.stories.js", "src/moved.stories.js")
    assert statuses(project.changed()) == {"tag--one": "modified"}
    project.replace("src/moved.stories.js", "'tag'", "'label'")
    assert statuses(project.changed()) == {"label--one": "new"}


def test_svelte_stories(live):
    source = "<script module>\nimport { defineMeta } from '@storybook/addon-svelte-csf';\nimport X from './X.svelte';\n"
    source += "const { Story } = defineMeta({ title: 'x', component: X });\n</script>\n<Story name=\"A\" />\n"
    main = "export default { stories: ['../src/*.stories.svelte'] };"
    project = live({".storybook/main.js": main, "src/x.stories.svelte": source, "src/X.svelte": "<p>1</p>"})
    project.apply({"src/X.svelte": ("1", "2"), "src/x.stories.svelte": source + '<Story name="B" />'})
    assert statuses(project.changed()) == {"x--a": "modified", "x--b": "new"}


def test_since_compares_with_where_the_branches_parted(live):
    project = live(TAG | {"src/other.stories.js": story_file("other", "One")})
    project.git("branch", "feature")
    project.replace("src/other.stories.js", "{};", "{ a: 1 };")
    project.commit()
    project.git("switch", "-q", "feature")
    project.replace("src/tag.js", "1", "2")
    project.commit()
    assert project.changed_ids() == set()
    assert project.changed_ids(since="main") == project.changed_ids(since="HEAD~1") == {"tag--one"}
    project.replace("src/tag.js", "2", "1")
    assert project.changed(since="main")["cosmeticFiles"] == project.changed(since="main")["stories"] == []


def test_a_moved_ref_is_seen_loose_or_packed(live):
    project = live(TAG)
    project.git("branch", "base")
    project.replace("src/tag.js", "1", "2")
    project.commit()
    for target, expected in [("HEAD~1", {"tag--one"}), ("HEAD", set())] * 2:
        project.git("branch", "-f", "base", target)
        assert project.changed_ids(since="base") == expected
        project.git("pack-refs", "--all")
        assert project.changed_ids(since="base") == expected


def test_git_runs_only_after_a_change(live, git_runs):
    project = live(TAG)
    project.replace("src/tag.js", "1", "2")

    def runs_no_git():
        git_runs.clear()
        assert project.changed_ids(since="main") == {"tag--one"}
        return git_runs == []

    # A reading that a write may have overlapped is not kept, so the first few may run git again.
    until(runs_no_git, seconds=30)
    project.commit()
    assert project.changed_ids(since="main") == set()
    assert git_runs != []


def test_before_the_first_commit_everything_is_new(make_project):
    project = make_project(TAG)
    project.git("init", "-q")
    assert statuses(project.json("stories", "changed")) == {"tag--one": "new"}


def test_a_linked_work_tree(live, tmp_path):
    live(TAG).git("worktree", "add", "-q", tmp_path / "linked")
    linked = Project(tmp_path / "linked")
    try:
        linked.replace("src/tag.js", "1", "2")
        assert statuses(linked.json("stories", "changed")) == {"tag--one": "modified"}
        linked.commit()
        assert linked.json("stories", "changed")["stories"] == []
    finally:
        linked.stop()


def test_outside_git_is_an_error_until_there_is_a_repository(make_project):
    project = make_project(TAG)
    assert project.json("stories", "changed", exit_code=1)["error"]["code"] == "git-missing"
    project.commit()
    assert project.json("stories", "changed")["stories"] == []


def test_a_project_that_its_repository_ignores_is_an_error(live):
    with pytest.raises(StorydError, match="ignores"):
        live(TAG, folder="dist/app").changed()


@pytest.mark.parametrize("ref", ["nope", "--output=x", "a b", "HEAD:src", "../../x", "a\0b"])
def test_a_ref_that_names_no_commit_is_an_error(live, ref):
    with pytest.raises(StorydError) as raised:
        live(TAG).changed(since=ref)
    assert raised.value.code == "git-ref-unknown"


def test_a_shallow_clone_says_what_to_fetch(live, make_project):
    origin = live(TAG)
    origin.git("branch", "base")
    origin.commit()
    clone = make_project()
    shutil.rmtree(clone.root)
    origin.git("clone", "-q", "--depth=1", "--no-single-branch", origin.root.as_uri(), clone.root)
    for ref in ("HEAD~1", "origin/base"):
        assert "--unshallow" in clone.json("stories", "changed", "--since", ref, exit_code=1)["error"]["message"]
    clone.git("fetch", "-q", "--unshallow")
    assert clone.json("stories", "changed", "--since", "origin/base")["since"] == "origin/base"


def test_an_untrusted_caller_does_not_run_git(live, git_runs):
    with pytest.raises(StorydError) as raised:
        live(TAG).host.call("stories.changed", {}, Client("sdk", caller=Caller(trusted=False)))
    assert (raised.value.code, git_runs) == ("workspace-untrusted", [])


def test_a_long_answer_counts_what_it_cannot_list(live):
    names = [f"StoryWithARatherLongName{number}" for number in range(20)]
    header = "import '../tag';\n"
    project = live(TAG | {f"src/{n}/x.stories.js": header + story_file(f"Group/Part{n}", *names) for n in range(60)})
    project.write({"src/tag.js": "export const tag = document.write(1);"})
    outcome = project.ask("stories.changed")
    assert len(outcome.data["stories"]) == 1201
    assert "- Group/Part59 (`group-part59`): 20 stories" in outcome.markdown
    assert "Cut at the limit" not in outcome.markdown


@pytest.mark.parametrize("seed", range(10 if FULL else 2))
def test_after_random_edits_a_warm_answer_equals_a_cold_one(live, seed):
    chance = random.Random(seed)

    def module():
        other = chance.randrange(5)
        forms = [f"export * from './m{other}';", f"import './m{other}';", f"import {{ v as w }} from './m{other}';"]
        return f"{chance.choice(forms)}\nexport const v = () => [{chance.randrange(3)}, w];"

    stories = {
        f"src/s{n}.stories.js": f"import {{ v }} from './m{n}';\nexport default {{}};\nexport const A = {{ v }};"
        for n in range(3)
    }
    project = live(stories | {f"src/m{n}.js": module() for n in range(5)})
    actions = [
        *[lambda: project.write({f"src/m{chance.randrange(5)}{chance.choice(['.js', '/index.js'])}": module()})] * 4,
        lambda: (project / f"src/m{chance.randrange(5)}.js").unlink(missing_ok=True),
        lambda: project.git("add", "-A"),
        lambda: project.git("stash", "-uq"),
        project.commit,
    ]
    for _ in range(25):
        chance.choice(actions)()
        cold = Host(Workspace(str(project.root), watch=False))
        assert project.changed() == cold.call("stories.changed", {}, Client("sdk")).data
        cold.close()
