"""Services, toolsets and plug-ins."""

import json
import os

import pytest

from storyd.analysis.settings import Settings
from storyd.toolsets.builtin import register_builtins
from storyd.toolsets.host import build_registry
from storyd.toolsets.registry import AlreadyRegistered
from support.project import story_file

PLUGIN = {
    "probe_plugin.py": """
        import os
        from attrs import frozen
        from storyd.analysis.schema import param
        from storyd.toolsets.declare import NoInput, Outcome, Tool, Toolset

        @frozen
        class Input:
            some_paths: list[str] = param("Paths.", minItems=1)
            max_depth: int = param("Depth.", default=3, minimum=1)
            changed: bool | str = param("A switch, or a ref.", default=False)

        def echo(given, ctx):
            data = {"input": [given.some_paths, given.max_depth, given.changed], "ctx": [ctx.format, ctx.consumer]}
            return Outcome(True, data, ctx.format + "\\n" + "# long\\n" * (given.max_depth - 3))

        def die(given, ctx):
            with open(ctx.host.workspace.root + "/effects", "a") as file:
                file.write("x")
            os._exit(1)

        def register(registry):
            registry.register_toolset(Toolset("probe", "Probes.", (
                Tool("echo-it", "Echo", "Echoes.", "read", Input, echo, positional="somePaths"),
                Tool("fail", "Fail", "Fails.", "read", NoInput, lambda given, ctx: 1 / 0),
                Tool("die", "Die", "Dies.", "project", NoInput, die),
            )))
    """,
    "probe-1.dist-info/METADATA": "Name: probe\nVersion: 1\n",
    "probe-1.dist-info/entry_points.txt": "[storyd.services]\nprobe = probe_plugin:register\nbroken = no_such_module:x\n",
}


@pytest.fixture
def project(make_project, monkeypatch):
    made = make_project(
        {f"../site/{name}": text for name, text in PLUGIN.items()} | {"src/A.stories.js": story_file("A", "S")}
    )
    monkeypatch.setenv("PYTHONPATH", os.path.realpath(made / "../site"))
    return made


def test_the_hook_cannot_be_applied_twice():
    with pytest.raises(AlreadyRegistered):
        build_registry(Settings()).apply(register_builtins)


def test_a_feature_that_is_off_registers_nothing_and_needs_no_restart(project):
    registry = build_registry(Settings(toolsets={"docs": False}))
    assert "docs" not in registry.services | registry.toolsets
    assert project.call("docs.list")["ok"]
    project.write({"storyd.json": {"toolsets": {"docs": False}}})
    assert "turned off" in project.json("docs", "list", exit_code=1)["error"]["message"]
    assert list(project.entries()) == ["a--s"]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["a", "b"], [["a", "b"], 3, False]),
        (["--somePaths", '["a", "b"]', "--maxDepth=2"], [["a", "b"], 2, False]),
        (["--some-paths", "1", "--some-paths", "[id].tsx", "--changed"], [["1", "[id].tsx"], 3, True]),
        (["--input", '{"somePaths": ["a"], "maxDepth": 1}', "--max-depth", "2", "--changed", "123"], [["a"], 2, "123"]),
        (["--", "--odd"], [["--odd"], 3, False]),
    ],
)
def test_flags_come_from_the_declaration(project, words, expected):
    assert json.loads(project.text("tools", "probe", "echo-it", "--json", *words))["input"] == expected


async def test_the_adapter_sets_format_and_consumer(project):
    assert project.text("probe", "echo-it", "a") == "markdown\n"
    assert project.json("probe", "echo-it", "a")["ctx"] == ["json", "cli"]
    assert project.call("probe.echoIt", somePaths=["a"])["data"]["ctx"] == ["markdown", "sdk"]
    async with project.mcp() as agent:
        result = await agent.call_tool("probe-echo-it", {"somePaths": ["a"], "json": True})
        assert result.structured_content["ctx"] == ["json", "mcp"]
    assert "--max-depth N  (default: 3)" in project.text("probe", "echo-it", "--help")


def test_a_long_answer_is_cut_and_says_how_to_get_the_rest(project):
    text = project.text("probe", "echo-it", "a", "--max-depth", "20000")
    assert len(text.encode()) < 40_000
    assert text.rstrip().endswith("Ask again with --json for all of it.")


def test_faults_cost_one_request_or_one_plugin(project):
    assert project.json("probe", "fail", exit_code=1)["error"]["code"] == "internal"
    assert "no_such_module" in project.status()["brokenPlugins"]["broken"]


async def test_a_call_with_effects_is_never_sent_twice(project):
    assert "may or may not have taken effect" in project.json("probe", "die", exit_code=1)["error"]["message"]
    async with project.mcp() as agent:
        with pytest.raises(Exception, match="may or may not have taken effect"):
            await agent.call_tool("probe-die", {})
        assert not (await agent.call_tool("docs-list", {})).is_error
    assert (project / "effects").read_text() == "xx"


@pytest.mark.parametrize(("flags", "settings"), [(["--safe"], {}), ([], {"access": "safe"})])
async def test_safe_mode_neither_lists_nor_runs_project_tools(project, flags, settings):
    project.write({"storyd.json": settings})
    async with project.mcp(*flags) as agent:
        assert "probe-die" not in [tool.name for tool in (await agent.list_tools()).tools]
        assert "tool-refused" in (await agent.call_tool("probe-die", {})).content[0].text
