"""Tools, resources, prompts and notifications, through each transport and revision."""

import json

import pytest
from mcp.shared.exceptions import MCPError
from mcp.shared.subscriptions import PromptsListChanged, ResourcesListChanged, ResourceUpdated, ToolsListChanged
from mcp_types import ResourceTemplateReference

from agents.clients import connected, every_door, following, records, save, serving
from storyd.adapters.mcp.names import FORMER_NAMES
from storyd_client.sdk import Storyd
from support.project import story_file

pytestmark = pytest.mark.filterwarnings("ignore::mcp.shared.exceptions.MCPDeprecationWarning")

SPEC = {"version": 1, "pages": [{"id": "home", "title": "Home", "tree": ["Hello"]}]}


async def read(agent, uri):
    return (await agent.read_resource(uri)).contents[0].text


async def tool_names(agent):
    return [tool.name for tool in (await agent.list_tools()).tools]


async def uris(agent):
    return [resource.uri for resource in (await agent.list_resources()).resources]


@every_door
async def test_tools_resources_and_prompts_give_what_the_cli_gives(shared_acme, door):
    async with connected(shared_acme, door) as agent:
        capabilities = agent.server_capabilities
        assert (
            capabilities.tools.list_changed and capabilities.resources.list_changed and capabilities.resources.subscribe
        )
        shown = await agent.call_tool("docs-show", {"id": "actions-button"})
        assert "loading?: boolean" in shown.content[0].text

        texts = {uri: await read(agent, uri) for uri in await uris(agent)}
        listed = shared_acme.json("docs", "list")["manifests"]
        ids = [*listed["componentManifest"]["components"], *listed["docsManifest"]["docs"]]
        assert [uri.removeprefix("storyd://docs/") for uri in texts if "/docs/" in uri] == ids
        assert texts["storyd://docs/actions-button"] == shown.content[0].text
        assert texts["storyd://mockups/sign-in/spec"] == (shared_acme / "mockups/sign-in/spec.json").read_text()
        assert json.loads(texts["storyd://mockups/sign-in/annotations"]) == {"annotations": []}
        assert json.loads(texts["storyd://review"]) == shared_acme.json("review", "show")
        assert json.loads(texts["storyd://index"]) == shared_acme.json("index")
        assert json.loads(await read(agent, "storyd://schema?json=true")) == shared_acme.json("schema")

        prompts = [prompt.name for prompt in (await agent.list_prompts()).prompts]
        assert prompts == [skill["id"] for skill in shared_acme.json("skills")["skills"]]
        (message,) = (await agent.get_prompt("ui-review")).messages
        assert message.content.text + "\n" == shared_acme.text("skills", "ui-review", "--mcp")

        assert "storyd://docs/{id}" in [
            t.uri_template for t in (await agent.list_resource_templates()).resource_templates
        ]
        template = ResourceTemplateReference(type="ref/resource", uri="storyd://docs/{id}")
        assert (await agent.complete(template, {"name": "id", "value": "butt"})).completion.values == ["actions-button"]


@pytest.mark.parametrize(("door", "code"), [("stdio legacy", -32002), ("http 2026", -32602)])
async def test_what_does_not_exist_is_an_error_that_names_it(shared_small, door, code):
    async with connected(shared_small, door) as agent:
        for uri in ("storyd://docs/nope", "storyd://mockups/nope/spec", "storyd://mockups/..%2F/spec", "storyd://x"):
            with pytest.raises(MCPError) as raised:
                await agent.read_resource(uri)
            assert (raised.value.code, raised.value.data["uri"]) == (code, uri)
        with pytest.raises(MCPError, match="There are: component-docs"):
            await agent.get_prompt("nope")


@every_door
async def test_clients_are_told_when_tools_or_resources_change(small, door):
    async with connected(small, door) as agent, following(agent) as until:
        assert "test-run" not in await tool_names(agent)
        save(small, "mockups/home/spec.json", SPEC)
        assert await until(ResourcesListChanged()) == {ResourcesListChanged()}
        assert "storyd://mockups/home/spec" in await uris(agent)

        save(small, "src/Tag.stories.js", story_file("Tag", "One"))
        assert await until(ResourcesListChanged()) == {ResourcesListChanged()}
        assert "storyd://docs/tag" in await uris(agent)

        save(small, "node_modules/@storybook/addon-vitest/package.json", {"name": "@storybook/addon-vitest"})
        await until(ToolsListChanged(), PromptsListChanged())
        assert "test-run" in await tool_names(agent)

        save(small, "storyd.json", {"toolsets": {"docs": False}})
        await until(ToolsListChanged(), ResourcesListChanged())
        assert not [name for name in await tool_names(agent) + await uris(agent) if "docs" in name]


@every_door
async def test_a_subscription_tells_of_its_own_resource_alone(small, door):
    spec, notes = ResourceUpdated("storyd://mockups/home/spec"), ResourceUpdated("storyd://mockups/home/annotations")
    index, card = ResourceUpdated("storyd://index"), ResourceUpdated("storyd://docs/card")
    small.write({"mockups/home/spec.json": SPEC})
    async with connected(small, door) as agent, following(agent, spec.uri, notes.uri, index.uri, card.uri) as until:
        patch = [{"op": "replace", "path": "/pages/0/title", "value": "Start"}]
        await agent.call_tool("mockup_patch_spec", {"mockup": "home", "patch": patch})
        assert await until(spec) == {spec}
        assert '"Start"' in await read(agent, spec.uri)

        save(small, "mockups/home/annotations.json", {"version": 1, "annotations": [{"id": "n", "text": "Why?"}]})
        assert await until(notes) == {notes}

        save(small, "src/Button.stories.js", story_file("Actions/Button", "Primary"))
        assert await until(index) == {index}
        save(small, "src/Card.stories.js", story_file("Card", "Basic", "Wide"))
        assert await until(index, card) == {index, card}

        if "legacy" in door:
            await agent.unsubscribe_resource(index.uri)
            save(small, "src/Card.stories.js", story_file("Card", "Basic"))
            assert await until(card) == {card}


@pytest.mark.parametrize("door", ["stdio legacy", "http 2026"])
async def test_the_review_can_be_followed(small, door):
    review = {"title": "Cards", "description": "Wider.", "changedFiles": []}
    review["collections"] = [{"title": "All", "rationale": "Look.", "storyIds": ["card--basic"]}]
    async with connected(small, door) as agent, following(agent, "storyd://review") as until:
        assert not (await agent.call_tool("display-review", review)).is_error
        await until(ResourceUpdated("storyd://review"))
        assert json.loads(await read(agent, "storyd://review"))["current"]["title"] == "Cards"


@pytest.mark.usefixtures("tracked")
@pytest.mark.parametrize("door", ["stdio legacy", "stdio 2026"])
async def test_subscriptions_outlive_the_daemon(small, door):
    index = ResourceUpdated("storyd://index")
    async with connected(small, door) as agent, following(agent, index.uri) as until:
        small.kill_daemon()
        await until(index, ToolsListChanged())
        save(small, "src/Card.stories.js", story_file("Card", "Wide"))
        await until(index)
        assert "card--wide" in await read(agent, index.uri)

        small.stop()
        assert not small.json("status")["running"]
        await agent.call_tool("docs-show")
        await until(index, ToolsListChanged())
    assert [record["event"] for record in records(small)] == ["session:initialized"]


async def test_a_broken_project_does_not_end_a_clients_start_up(make_project):
    project = make_project({"storyd.json": "{"})
    async with connected(project, "stdio legacy") as agent, following(agent) as until:
        assert "docs-list" in await tool_names(agent)
        assert "storyd://index" in await uris(agent)
        assert (await agent.list_prompts()).prompts == []
        with pytest.raises(MCPError, match=r"storyd\.json:1:2"):
            await agent.read_resource("storyd://index")
        save(project, "storyd.json", {"toolsets": {"mockup": False}})
        await until(ToolsListChanged())


async def test_the_names_of_0x_are_callable_and_can_be_listed(small):
    small.write({"storyd.json": {"storybookUrl": "http://storybook.invalid"}}).commit()
    inputs = {
        "docs-show": {"id": "card"},
        "docs-show-story": {"componentId": "card", "storyName": "Basic"},
        "stories-find-by-component": {"componentPaths": ["src/Card.stories.js"]},
        "stories-preview": {"stories": [{"storyId": "nope"}]},
    }
    async with connected(small, "stdio legacy") as agent, following(agent) as until:
        current = await tool_names(agent)
        assert not set(current) & set(FORMER_NAMES.values())
        for name, former in FORMER_NAMES.items():
            assert await agent.call_tool(former, inputs.get(name)) == await agent.call_tool(name, inputs.get(name))
        assert "# Write stories" in (await agent.call_tool("get-storybook-story-instructions")).content[0].text

        save(small, "storyd.json", {"mcp": {"toolNames": "addon-0.x"}})
        await until(ToolsListChanged())
        assert await tool_names(agent) == [FORMER_NAMES.get(name, name) for name in current]
        assert "or list-all-documentation." in (await agent.call_tool("docs-show", {"id": "zzz"})).content[0].text
        assert "`get-documentation`" in (await agent.get_prompt("component-docs")).messages[0].content.text
    async with connected(small, "stdio 2026") as agent:
        assert "get-documentation" in agent.instructions
        assert "docs-show" not in agent.instructions


async def test_a_flag_narrows_and_never_widens(small):
    small.write({"storyd.json": {"toolsets": {"docs": False}}, "mockups/home/spec.json": SPEC})
    async with small.mcp("--toolsets", "docs,stories") as agent:
        assert {name.split("-")[0] for name in await tool_names(agent)} == {"stories"}
        assert await uris(agent) == ["storyd://index"]
        assert "mockup" not in agent.instructions
        assert "turned off" in (await agent.call_tool("list-all-documentation")).content[0].text
        with pytest.raises(MCPError, match="no resource"):
            await agent.read_resource("storyd://mockups/home/spec")


def test_the_tool_list_is_small_and_says_what_each_tool_does(shared_acme):
    effects = {tool.title: tool.effect for tool in Storyd(shared_acme.root).describe()}
    with serving(shared_acme, "--mcp") as server:
        reply = server.rpc("tools/list")
    assert len(reply.text.encode()) < 20_000
    tools = reply.json["result"]["tools"]
    hints = {
        "read": {"readOnlyHint": True},
        "builder": {"readOnlyHint": False, "destructiveHint": False, "openWorldHint": False},
        "project": {"readOnlyHint": False, "destructiveHint": True, "openWorldHint": False},
    }
    assert {tool["title"]: tool["annotations"] for tool in tools} == {
        title: hints[effect] for title, effect in effects.items()
    }
    for tool in tools:
        assert tool["inputSchema"]["properties"].pop("json") == {"type": "boolean"}
        assert all(part["description"] for part in (tool, *tool["inputSchema"]["properties"].values()))
