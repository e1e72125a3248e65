"""A daemon on `wise` that is left running, with an agent and an editor connected.
The edits go to story files, components, a mockup and scratch files in turn, and each is followed by a question.
While a client is connected, the daemon looks every 5 seconds for changes that raise no event, as in `node_modules`.
"""

import itertools
import time

import psutil

from benchmarks.bench_editor import Server, spec_of
from benchmarks.harness import cpu_ms_during, shown, verdict, with_children
from benchmarks.subjects import WISE, Edit, opened
from support.project import STORYD
from support.wire import McpPipe

COLUMNS = ("Measure", "storyd", "Goal")
EDITS = 5000
WARM_UP = 1000
IDLE_SECONDS = 6
MOST_GROWTH = 1.1


def editing(project, agent):
    """A function that makes edit number N, and asks about it."""
    story_file = project.entries()[WISE.story]["importPath"].removeprefix("./")
    add_story = Edit(story_file, "export default ", "export const Added{} = {{}};\nexport default ").maker(project)
    edit_comment, edit_code, spec = WISE.comment.maker(project), WISE.code.maker(project), spec_of(20)
    scratch_files = (project / f"src/Body/scratch{number}.ts" for number in itertools.count())

    def edit(number):
        if number % 100 == 0:
            assert edit_comment() in agent.call_tool("docs-show", {"id": WISE.component})
        elif number % 100 == 51:
            edit_code()
            assert "Detected" in agent.call_tool("stories-changed", {})
        elif number % 20 == 5:
            path = next(scratch_files)
            path.write_text(f"export const n = {number};")
            tool, key = ("docs-search", "query") if number % 100 == 5 else ("docs-list", "filter")
            agent.call_tool(tool, {key: f"button {number}"})
            path.unlink()
        elif number % 10 == 1:
            add_story()
            assert "Added" in agent.call_tool("docs-show-story", {"storyId": f"{WISE.component}--none"})
        else:
            project.write({"mockups/draft/spec.json": spec.replace("Your account", f"Account {number}")})
            assert f"Account {number}" in agent.call_tool("mockup_read_spec", {"mockup": "draft"})

    return edit


def add_idle_cpu(table, when, daemon, clients):
    processes = [*with_children(daemon.pid), *(psutil.Process(client.process.pid) for client in clients)]
    used = cpu_ms_during(IDLE_SECONDS, processes)
    measure = f"CPU time of all of storyd's processes in {IDLE_SECONDS} idle seconds, {when}"
    table.row(COLUMNS, measure, shown(used), verdict("under 0.1% of a core", used < IDLE_SECONDS))


def add_memory(table, daemon, edit):
    sizes = {}
    for number in range(1, EDITS + 1):
        edit(number)
        if number % WARM_UP == 0:
            sizes[number] = daemon.memory_info().rss / 1e6
    is_flat = sizes[EDITS] <= sizes[WARM_UP] * MOST_GROWTH
    listed = ", ".join(f"{size:.0f}" for size in sizes.values())
    measure = f"The daemon's memory after each {WARM_UP:,} of {EDITS:,} edits"
    table.row(COLUMNS, measure, f"{listed} MB", verdict("within a tenth", is_flat))


def run(table, scratch):
    with opened(WISE, scratch) as project, McpPipe(project) as agent:
        project.write({"mockups/draft/spec.json": spec_of(20)})
        daemon = psutil.Process(project.status()["pid"])
        with Server([STORYD, "lsp"], project.root, has_side_bar=True) as editor:
            editor.open(spec_of(20))
            editor.diagnostics()
            editor.read_in_background()
            add_memory(table, daemon, editing(project, agent))
            # Work that the last edit began, such as writing the parse cache, is no part of being idle.
            time.sleep(6)
            add_idle_cpu(table, "with an editor", daemon, (agent, editor))
        time.sleep(1)
        add_idle_cpu(table, "with only an agent", daemon, (agent,))
