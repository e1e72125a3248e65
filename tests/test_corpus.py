"""Real design systems from npm. By default only `wise`; with STORYD_FULL=1, all of them."""

import json

import pytest

from support.accuracy import broken_snippets, score_props, shown_components, snippets_of, with_storybook, with_types
from support.manifests import assert_same_markdown
from support.packages import FULL, corpus
from support.project import Project
from support.storybook import storybook, storybook_index

REACT = ["wise", "wp-ui", "wp-components", "navikt"] if FULL else ["wise"]
OTHERS = ["gitlab-ui", "ons-svelte", "openbridge"] if FULL else []


@pytest.fixture
def opened():
    projects = []
    yield lambda project: projects.append(project) or project
    for project in projects:
        project.stop()


@pytest.mark.parametrize("name", REACT + OTHERS)
def test_the_index_is_storybooks(name, opened, tmp_path):
    def without_packages(entries):
        # The two copies have different packages, and so resolve a component that comes from one differently.
        for entry in entries.values():
            if not entry.get("componentPath", "").startswith("./") or "node_modules" in entry["componentPath"]:
                entry.pop("componentPath", None)
        return list(entries.items())

    project = opened(Project(corpus() / name))
    assert without_packages(project.entries()) == without_packages(storybook_index(with_storybook(name, tmp_path)))
    assert [item for item in project.diagnostics() if item["severity"] == "error"] == []


@pytest.mark.parametrize("name", REACT)
def test_props_and_examples_are_right(name, opened, tmp_path):
    project = opened(with_types(name, tmp_path))
    components = shown_components(project)
    score = score_props(project, components, tmp_path)
    assert score.expected > 400
    assert (score.missing, score.wrong) == ([], [])
    parts = [part for component in components for part in (component, *component.get("subcomponents", {}).values())]
    alarms = [problem for part in parts for problem in part.get("problems", ()) if "are incomplete" in problem]
    assert alarms == []
    assert broken_snippets(project.root, snippets_of(components)) == {}


async def test_buttons_props_through_the_cli_and_mcp(opened):
    wise = opened(Project(corpus() / "wise"))
    printed = wise.text("docs", "show", "actions-button")
    assert '  size?: "lg" | "md" | "sm" | "xs"' in printed
    assert "import { type ButtonProps, Button } from '@transferwise/components';" in printed
    async with wise.mcp() as agent:
        answer = (await agent.call_tool("docs-show", {"id": "actions-button"})).content[0].text
    assert answer + "\n" == printed.replace("storyd docs show-story", "docs-show-story")


def test_storybooks_manifests_of_wise_give_storybooks_markdown(make_project, tmp_path):
    wise = Project(corpus() / "wise").copy_to(tmp_path / "wise")
    # The published package lacks files that its stories import, so the preview is left out of the build.
    wise.replace(
        ".storybook/main.ts",
        "framework:",
        "viteFinal: (config) => ({ ...config, plugins: [...config.plugins, skip] }), framework:",
    )
    skip = (
        "const skip = { name: 'skip', enforce: 'pre', load: (id) => (/\\.(story\\.tsx|mdx)$/.test(id) ? '' : null) };\n"
    )
    wise.replace(".storybook/main.ts", "export default", f"{skip}export default")
    storybook(wise, "build", "-o", tmp_path / "built")
    assert len(json.loads((tmp_path / "built/manifests/components.json").read_text())["components"]) == 120
    assert assert_same_markdown(make_project, tmp_path / "built") > 650
