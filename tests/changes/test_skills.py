"""`stories instructions` and `storyd skills`."""

import re

import pytest

from support.project import MAIN, story_file

FACTORY = "import preview from '#storybook/preview';\nconst meta = preview.meta({});\nexport const A = meta.story();"


def test_every_tool_that_is_named_exists(shared_acme):
    text = shared_acme.text("skills", "--all")
    named = set(re.findall(r"`storyd (\w+) ([\w-]+)`", text))
    assert {("docs", "show"), ("test", "run"), ("stories", "changed")} <= named
    for toolset, tool in named:
        assert f"\n  {tool} " in shared_acme.text("tools", toolset)
    assert len(text) < 6000


@pytest.mark.parametrize("flags", [[], ["--safe"], ["--toolsets", "stories"]])
async def test_an_agent_hears_only_of_its_own_tools(shared_acme, flags):
    async with shared_acme.mcp(*flags) as agent:
        listed = {tool.name for tool in (await agent.list_tools()).tools}
        text = (await agent.call_tool("stories-instructions", {})).content[0].text
    named = set(re.findall(r"`((?:docs|stories|test|review|mockup)[-_][\w-]+)`", text))
    assert named <= listed
    assert ("test-run" in named, "docs-show" in named) == (not flags, "--toolsets" not in flags)


def test_the_list_and_an_unknown_id(shared_acme):
    assert "write-stories   Write stories" in shared_acme.text("skills")
    assert "`docs-show`" in shared_acme.text("skills", "component-docs", "--mcp")
    assert "write-stories" in shared_acme.json("skills", "nope", exit_code=1)["error"]["message"]


@pytest.mark.parametrize(
    ("files", "version", "expected"),
    [
        (
            {"src/a.stories.tsx": story_file("a", "A")},
            "^8.6.1",
            ["8.6.1", "`@storybook/test`", "from '@storybook/react';"],
        ),
        (
            {"src/a.stories.tsx": story_file("a", "A")},
            "10.0.0",
            ["CSF 3", "`storybook/test`", "'@storybook/react-vite'"],
        ),
        ({"src/a.stories.tsx": FACTORY}, "11.0.0", ["CSF factories", "from '#storybook/preview'", "meta.story("]),
        (
            {"src/a.stories.js": story_file("a", "A"), ".storybook/main.js": MAIN.replace("react-vite", "vue3-vite")},
            "latest",
            ["./Tag.vue", "```js", "`src/a.stories.js`"],
        ),
    ],
)
def test_the_guidance_fits_the_project(live, files, version, expected):
    project = live(files | {"package.json": {"devDependencies": {"storybook": version}}})
    text = project.ask("stories.instructions", topic="write-stories").markdown
    assert [words for words in expected if words not in text] == []
    assert not project.ask("stories.instructions", topic="test-stories").ok
    assert "storybook add @storybook/addon-vitest" in project.ask("stories.instructions", topic="setup").markdown
