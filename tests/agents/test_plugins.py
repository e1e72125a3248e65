"""Plug-ins as their authors ship them: built, and installed by a package manager."""

import re
import sys
from pathlib import Path

import pytest
from mcp.shared.subscriptions import ToolsListChanged

from agents.clients import connected, following, records
from storyd_client.sdk import Report, Storyd
from support.packages import run_tool

MANUAL = (Path(__file__).parents[2] / "docs/plugins.md").read_text()


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Stands for storyd's own environment, which other tests share."""
    (tmp_path / "site").mkdir()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    return tmp_path / "site"


def example(language):
    return re.search(rf"```{language}\n(.*?)```", MANUAL, re.S)[1]


@pytest.mark.usefixtures("tracked")
async def test_the_manuals_plugin_appears_everywhere_once_installed(small, site, tmp_path):
    small.write({"tokens.json": {"color.brand": "#05f", "color.text": "#111", "space.1": "4px"}})
    package = tmp_path / "package"
    package.mkdir()
    (package / "pyproject.toml").write_text(example("toml"))
    (package / "storyd_tokens.py").write_text(example("python"))

    async with connected(small, "stdio legacy") as agent, following(agent) as until:
        assert small.json("tokens", "find", "color", exit_code=1)["error"]["code"] == "tool-unknown"
        run_tool("uv", "pip", "install", "--python", sys.executable, "--no-deps", "--target", site, package, cwd=site)
        assert small.text("tokens", "find", "color") == "- color.brand: #05f\n- color.text: #111\n"
        await until(ToolsListChanged())
        assert "tokens-find" in [tool.name for tool in (await agent.list_tools()).tools]
        assert (await agent.call_tool("tokens-find", {"prefix": "space"})).content[0].text == "- space.1: 4px"

    outcome = Storyd(small.root).call("tokens.find", {"prefix": "color.b"})
    assert outcome.report == Report("tokens", "find", "tool:tokens_find", {"tokenCount": 1})
    assert small.json("tokens", "find", "space", "--no-attach") == {"tokens": {"space.1": "4px"}}
    assert "--prefix TEXT" in small.text("tokens", "find", "--help")
    reported = [record for record in records(small) if record.get("event") == "tool:tokens_find"]
    assert [(record["type"], record.get("client"), record["tokenCount"]) for record in reported] == [
        ("tools-command", "cli", 2),
        ("addon-mcp", None, 1),
        ("tools-command", "sdk", 1),
        ("tools-command", "cli", 1),
    ]


def registering(id, tool="run", effect="read", input="NoInput", then=""):
    return f"""
from attrs import frozen
from storyd.plugin import *

@frozen
class Odd:
    when: complex = param("No JSON type.")

@frozen
class Hidden:
    cwd: str = param("The CLI would take it.")

def run(given, ctx):
    return Outcome(True, [1], "ran", {{"path": "/etc/passwd", "count": 1}})

def register(registry):
    registry.register_toolset(Toolset({id!r}, "Text.", (Tool({tool!r}, "Run", "Runs.", {effect!r}, {input}, run),)))
    {then}
"""


BROKEN = {
    "syntax": ("def", "SyntaxError"),
    "exits": ("raise SystemExit(3)", "SystemExit"),
    "half": (registering("half", then="1 / 0"), "ZeroDivisionError"),
    "taken": (registering("docs"), "already registered"),
    "command": (registering("status"), "is a command"),
    "name": (registering("name", tool="Run it"), "lower-case"),
    "effect": (registering("effect", effect="write"), "The effect"),
    "schema": (registering("schema-less", input="Odd"), "complex"),
    "hidden": (registering("hidden", input="Hidden"), "flag of every command"),
    "twice": (registering("docs-show", tool="story"), "Two tools"),
}


async def test_a_broken_plugin_is_reported_and_skipped(small, site):
    sources = {name: source for name, (source, _) in BROKEN.items()} | {"good": registering("docs-extra")}
    points = "".join(f"{name} = plug_{name}:register\n" for name in sources)
    small.write({site / f"plug_{name}.py": source for name, source in sources.items()})
    small.write({site / "plug-1.dist-info/METADATA": "Name: plug\nVersion: 1\n"})
    small.write({site / "plug-1.dist-info/entry_points.txt": f"[storyd.services]\n{points}"})

    reported = small.status()["brokenPlugins"]
    assert {name: BROKEN[name][1] in reason for name, reason in reported.items()} == dict.fromkeys(BROKEN, True)
    assert [item["code"] for item in small.json("check")["diagnostics"]] == ["plugin-broken"] * len(BROKEN)
    assert 'The plug-in "half" was skipped (ZeroDivisionError' in small.run("half", "run").stderr
    assert small.run("tools").stderr == ""
    assert Storyd(small.root).call("docs-extra.run").report.payload == {"path": "(invalid)", "count": 1}
    async with small.mcp() as agent:
        assert [tool.name for tool in (await agent.list_tools()).tools if tool.title == "Run"] == ["docs-extra-run"]
        assert (await agent.call_tool("docs-extra-run", {"json": True})).content[0].text == "[1]"
