"""Projects in odd places, and repositories that hold several."""

import os

import pytest

from faults.trouble import ONE_STORY, props_of, write_mockup
from support.editor import editor_on
from support.project import Project, story_file

BUTTON = "src/components/Button/Button.tsx"


def changed_ids(project):
    return {row["storyId"] for row in project.json("stories", "changed")["stories"]}


@pytest.mark.parametrize(
    "name",
    [
        "/".join(["a deep folder"] * 100),
        "デザイン/نظام/Système e\u0301 🎨",
        'it\'s "$HOME" %20 #1 (a) [b] {c,d} *?!;&',
        "-x/a\nb",
    ],
    ids=["deep", "scripts", "punctuation", "dash and newline"],
)
async def test_the_whole_job_is_done_wherever_the_project_is(make_project, name):
    project = make_project(sample=True, packages=True, name=name)
    project.commit()
    project.replace(BUTTON, "primary: 'btn-primary'", "main: 'btn-main'")
    assert '"main"' in project.text("docs", "show", "button")
    assert "actions-button--danger" in changed_ids(project)
    assert write_mockup(project, "Hi")["ok"]
    assert project.text("check", exit_code=1).startswith("mockups/sign-in/spec.json:")
    async with project.mcp() as agent, editor_on(project) as editor:
        assert '"main"' in (await agent.call_tool("docs-show", {"id": "button"})).content[0].text
        editor.open("mockups/sign-in/spec.json")
        assert '"primary"' in (await editor.diagnostics("mockups/sign-in/spec.json", until=bool))[0].message


@pytest.mark.parametrize(
    "folder", ["a deep folder/" * 100, "ü ж 字 🎨/", "a'b\"c #d?e%20[f]/"], ids=["deep", "scripts", "punctuation"]
)
def test_files_in_odd_folders_are_read_and_followed(make_project, folder):
    project = make_project(
        {
            f"src/{folder}Thing.tsx": "export const Thing = (p: { one: 1 }) => null;",
            f"src/{folder}Thing.stories.tsx": "import { Thing } from './Thing'; export default { title: 'Thing', component: Thing }; export const A = {};",
        }
    )
    project.commit()
    assert project.entries()["thing--a"]["importPath"] == f"./src/{folder}Thing.stories.tsx"
    assert props_of(project, "thing") == {"one"}
    project.write({f"src/{folder}Thing.tsx": "export const Thing = (p: { two: 2 }) => 2;"})
    assert (props_of(project, "thing"), changed_ids(project)) == ({"two"}, {"thing--a"})
    os.rename(project / "src" / folder.partition("/")[0], project / "../away")
    assert project.entries() == {}


async def test_a_name_that_is_not_utf_8_costs_at_most_its_own_file(acme):
    acme.commit()
    latin = os.fsdecode(b"caf\xe9")
    acme.write(
        {
            f"src/{latin}/B.stories.tsx": "export default {}; export const S = {};",
            f"src/{latin}.tsx": "export const Cafe = () => <b />;",
            f"{latin}.txt": "",
        }
    )
    for words in (
        ["index"],
        ["docs", "list"],
        ["docs", "search", "cafe"],
        ["docs", "show", "button"],
        ["stories", "changed"],
        ["mockup", "blocks"],
    ):
        assert acme.json(*words) and acme.text(*words)
    assert len(acme.entries()) == 21
    assert ["not UTF-8" in item["message"] for item in acme.diagnostics()] == [True]
    assert "not UTF-8" in acme.run("index", cwd=acme / "src" / latin).stderr
    async with acme.mcp() as agent:
        for tool in ("docs-list", "stories-changed"):
            for arguments in ({}, {"json": True}):
                assert not (await agent.call_tool(tool, arguments)).is_error


def test_each_git_worktree_has_its_own_answers(make_project):
    main = make_project(ONE_STORY | {".gitignore": ".trees\n"})
    main.commit()
    trees = [Project(main / "../beside"), Project(main / ".trees/inside")]
    try:
        for tree in trees:
            main.git("worktree", "add", "-q", "-b", tree.root.name, tree.root)
            tree.write({"src/B.stories.js": story_file(tree.root.name, "S")})
        assert [changed_ids(project) for project in (main, *trees)] == [set(), {"beside--s"}, {"inside--s"}]
        assert len({project.status()["pid"] for project in (main, *trees)}) == 3
        trees[1].commit()
        main.git("merge", "-q", "inside")
        assert [changed_ids(project) for project in (main, *trees)] == [set(), {"beside--s"}, set()]
        assert [list(project.entries())[1] for project in (main, *trees)] == ["inside--s", "beside--s", "inside--s"]
    finally:
        for tree in trees:
            tree.stop()
