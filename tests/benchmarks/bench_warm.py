"""Calls to a running daemon, beside Storybook's attached CLI and its MCP addon. Nothing was tuned on `navikt`.
Memory is the resident size of the daemon and its compiler, against the dev server and its children.
On `wise-x10` only storyd is timed, since Storybook would take minutes.
"""

import itertools
import json
import os
import time
from functools import partial
from unittest import mock

from benchmarks.harness import median_ms, megabytes, settle
from benchmarks.subjects import ACME, NAVIKT, WISE, WISE_X10, Edit, opened
from support.storybook import dev_server, storybook
from support.wire import McpPipe

SHOW = "MCP: docs-show"
EDIT = "Edit a doc comment, then docs-show"
FIRST_EDIT = "Edit a doc comment, then docs-show, when no other component was shown before"
FIRST_PROP = "Add a prop, then docs-show, when no other component was shown before"
INDEXED_MEMORY = "Memory with libraries and usages indexed too"
MEMORY = "Memory after showing every component"
CODE_EDIT = "Edit code, then stories-changed"
STORY_EDIT = "Edit a story file, then docs-list"
GOALS = {"CLI": 15, "MCP": 10, EDIT: 10, FIRST_EDIT: 10, FIRST_PROP: 10, MEMORY: 3, INDEXED_MEMORY: 3}
# Storybook is quick on so small a project.
SMALL_PROJECT_GOALS = GOALS | {EDIT: 5, FIRST_EDIT: 5, FIRST_PROP: 5}
MOST_GROWTH = {SHOW: 1.5, "CLI: `docs show`": 1.5, EDIT: 1.5, MEMORY: 10}


def unit_of(measure):
    return "MB" if measure in (MEMORY, INDEXED_MEMORY) else "ms"


def tool_calls(subject):
    """Only `wise` gets every tool that both have, since each call of Storybook's CLI takes so long."""
    common = {"docs list": {}, "docs show": {"id": subject.component}, "stories changed": {}}
    others = {
        "docs show-story": {"storyId": subject.story},
        "stories find-by-component": {"componentPaths": [subject.comment.path]},
        "stories preview": {"stories": [{"storyId": subject.story}]},
    }
    return common | others if subject is WISE else common


def edit_until_seen(edit, ask):
    """Asks until the answer has the edit, since Storybook may answer from before it."""
    text, deadline = edit(), time.monotonic() + 30
    while text not in ask():
        assert time.monotonic() < deadline, "the edit never reached an answer"


def measure_docs(subject, project, ids, call_tool, pid, runs):
    """One side's figures. `runs` is for the measures that take long."""
    show, figures = partial(call_tool, "docs-show", {"id": subject.component}), {}
    show()
    for name, edit in ((FIRST_EDIT, subject.comment), (FIRST_PROP, subject.prop)):
        settle(pid)
        figures[name] = median_ms(partial(edit_until_seen, edit.maker(project), show), runs)
        project.git("checkout", "-q", ".")
    for id in ids:
        call_tool("docs-show", {"id": id})
    figures[MEMORY] = megabytes(pid)
    every = itertools.cycle(ids[:: len(ids) // 100 or 1])
    figures[f"{SHOW}, median over components"] = median_ms(lambda: call_tool("docs-show", {"id": next(every)}), 100)
    figures[EDIT] = median_ms(partial(edit_until_seen, subject.comment.maker(project), show), runs)
    project.git("checkout", "-q", ".")
    return figures


def measure_tools(subject, project, call_tool, run_cli, pid, runs):
    subject.code.maker(project)()
    figures = {}
    for name, arguments in tool_calls(subject).items():
        call = partial(call_tool, name.replace(" ", "-"), arguments)
        call()
        settle(pid)
        figures[f"MCP: {name.replace(' ', '-')}"] = median_ms(call, 15)
        words = ("tools", *name.split(), "--input", json.dumps(arguments), "--attach")
        figures[f"CLI: `{name}`"] = median_ms(partial(run_cli, *words), runs)
    project.git("checkout", "-q", ".")
    return figures


def other_edits(subject, project, agent):
    """Storybook's answers do not show when it has caught up with these."""
    changed, listing = (partial(agent.call_tool, name, {}) for name in ("stories-changed", "docs-list"))
    story_file = project.entries()[subject.story]["importPath"].removeprefix("./")
    story_edit = Edit(story_file, "export default ", "export const Added{} = {{}};\nexport default ")
    figures = {
        CODE_EDIT: median_ms(changed, 5, before=subject.code.maker(project)),
        STORY_EDIT: median_ms(listing, 5, before=story_edit.maker(project)),
    }
    project.git("checkout", "-q", ".")
    return figures


def show_by_stat(subject, project):
    project.stop()
    with mock.patch.dict(os.environ, STORYD_WATCHER="stat"), McpPipe(project) as agent:
        return median_ms(partial(agent.call_tool, "docs-show", {"id": subject.component}), 15)


def compare(table, subject, project):
    ids = list(project.json("docs", "list")["manifests"]["componentManifest"]["components"])
    project.stop()
    theirs = {}
    if subject is not WISE_X10:
        with table.attempt(f"Storybook on {subject.name}"), dev_server(project) as server:
            pid = server.process.pid
            theirs |= measure_docs(subject, project, ids, server.call_tool, pid, 3)
            theirs |= measure_tools(subject, project, server.call_tool, partial(storybook, project), pid, 3)
    with McpPipe(project) as agent:
        pid = project.status()["pid"]
        ours = measure_docs(subject, project, ids, agent.call_tool, pid, 9)
        ours |= other_edits(subject, project, agent) if subject in (WISE, WISE_X10) else {}
        agent.call_tool("docs-search", {"query": "date picker"})
        agent.call_tool("code-usages", {"of": subject.component})
        # Before `stories preview`, which starts the project's Storybook as a child.
        ours[INDEXED_MEMORY] = megabytes(pid)
        ours |= measure_tools(subject, project, agent.call_tool, project.text, pid, 9)
    if MEMORY in theirs:
        theirs[INDEXED_MEMORY] = theirs[MEMORY]
    if subject in (WISE, WISE_X10):
        ours[f"{SHOW}, checking by stat as on macOS and Windows"] = show_by_stat(subject, project)
    goals = SMALL_PROJECT_GOALS if subject is ACME else GOALS
    for name in sorted(theirs):
        goal, unit = goals.get(name.partition(":")[0]), unit_of(name)
        table.add(f"`{subject.name}`, {name}", ours[name], theirs[name], goal, unit)
    return ours


def run(table, scratch):
    figures = {}
    for subject in (ACME, WISE, WISE_X10, NAVIKT):
        if not table.wants(subject.name):
            continue
        with table.attempt(subject.name), opened(subject, scratch) as project:
            figures[subject] = compare(table, subject, project)
    if WISE not in figures or WISE_X10 not in figures:
        return
    for name, large in sorted(figures[WISE_X10].items()):
        table.add_growth(name, figures[WISE][name], large, MOST_GROWTH.get(name), unit_of(name))
