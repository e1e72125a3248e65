"""The docs tools on `wise`, beside Storybook 11.1.2 with TypeScript 7."""

import itertools
import os
import shutil
import time

import psutil

from benchmarks.harness import median_ms
from support.environment import fresh_cache
from support.packages import corpus
from support.project import Project
from support.storybook import dev_server, storybook
from support.wire import McpPipe

BUTTON = {"id": "actions-button"}
# A component's own file: Storybook does not notice an edit to one that holds only types.
TYPES = "src/Button/LegacyButton/LegacyButton.tsx"
COMMENT = "Makes the button take up the full width"


def megabytes(pid):
    process = psutil.Process(pid)
    return sum(item.memory_info().rss for item in (process, *process.children(recursive=True))) / 1e6


def edit_then_show(project, call_tool):
    """Asks until the answer has the edit, since Storybook may answer from before it."""
    original, numbers = (project / TYPES).read_text(), itertools.count()

    def once():
        edited = f"{COMMENT} {next(numbers)}."
        (project / TYPES).write_text(original.replace(COMMENT, edited))
        deadline = time.monotonic() + 20
        while edited not in call_tool("docs-show", BUTTON):
            assert time.monotonic() < deadline, "the edit never reached an answer"

    try:
        return median_ms(once, 7)
    finally:
        (project / TYPES).write_text(original)


def warm_mcp(call_tool, ids):
    for id in ids:
        call_tool("docs-show", {"id": id})
    every = itertools.cycle(ids)
    return {
        "docs-show of Button": median_ms(lambda: call_tool("docs-show", BUTTON), 30),
        "docs-show, median of all components": median_ms(lambda: call_tool("docs-show", {"id": next(every)}), len(ids)),
        "docs-list": median_ms(lambda: call_tool("docs-list", {}), 30),
    }


def cold(table, project, scratch):
    def empty_cache():
        project.stop()
        shutil.rmtree(scratch / "cache", ignore_errors=True)
        os.environ["STORYD_CACHE_DIR"] = fresh_cache(scratch / "cache")

    for words in (("list",), ("show", "--id", BUTTON["id"])):
        theirs = median_ms(lambda words=words: storybook(project, "tools", "docs", *words, "--no-attach"), 5)
        ours = median_ms(lambda words=words: project.text("docs", *words), 5, before=empty_cache)
        table.add(f"No daemon, empty cache: `docs {words[0]}`", ours, theirs, 2)
    ours = median_ms(lambda: project.text("docs", "show", BUTTON["id"]), 5, before=project.stop)
    table.add("No daemon, cache filled: `docs show`", ours, theirs, 3)


def run(table, scratch):
    project = Project(corpus() / "wise").copy_to(scratch / "wise")
    cache = os.environ["STORYD_CACHE_DIR"]
    try:
        cold(table, project, scratch)
        ids = list(project.json("docs", "list")["manifests"]["componentManifest"]["components"])
        commands = {"list": (), "show": ("--id", BUTTON["id"]), "show-story": ("--storyId", "actions-button--size")}

        def warm_cli(run):
            return {
                name: median_ms(lambda name=name: run("tools", "docs", name, *commands[name]), 9) for name in commands
            }

        with dev_server(project) as server:
            their_mcp = warm_mcp(server.call_tool, ids)
            their_memory = megabytes(server.process.pid)
            their_cli = warm_cli(lambda *words: storybook(project, *words, "--attach"))
            their_edit = edit_then_show(project, server.call_tool)
        with McpPipe(project) as agent:
            for name, ours in warm_mcp(agent.call_tool, ids).items():
                table.add(f"Warm MCP: {name}", ours, their_mcp[name], 10)
            table.add("Memory after showing every component", megabytes(project.status()["pid"]), their_memory, 3, "MB")
            for name, ours in warm_cli(project.text).items():
                table.add(f"Warm CLI: `docs {name}`", ours, their_cli[name], 10)
            table.add("Edit a prop's comment, then docs-show", edit_then_show(project, agent.call_tool), their_edit, 10)
            search = {"query": "date piker"}
            table.add("First docs-search", median_ms(lambda: agent.call_tool("docs-search", search), 1))
            table.add("Warm MCP: docs-search", median_ms(lambda: agent.call_tool("docs-search", search), 30))
    finally:
        project.stop()
        os.environ["STORYD_CACHE_DIR"] = cache
