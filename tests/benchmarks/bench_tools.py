"""Every tool of a running daemon, through each interface. `test run` is under Tests."""

import itertools
import json
import os
from functools import partial

from benchmarks.harness import median_ms, shown
from benchmarks.subjects import ACME, WISE, opened
from changes.browser import chromium_path
from storyd.adapters.flags import kebab_case
from support.mockups import node, note, notes, spec
from support.wire import McpPipe

COLUMNS = ("Tool", "Project", "First call", "CLI", "MCP on stdio", "JSON-RPC")
MOCKUP = {"mockup": "draft"}
# These draw stories, for which only the sample has all its packages.
DRAWING = ("stories.screenshot", "mockup.screenshot")


def inputs(subject):
    """For each tool, its input given a number that no other call has."""

    def page(number):
        return spec(node("h1", f"Edit {number}", id="title"), *[node("Button", "Save")] * 20)

    def retitle(number):
        return {"op": "replace", "path": "/pages/0/tree/0/children/0", "value": f"Patch {number}"}

    collection = {"title": "Buttons", "rationale": "They changed.", "storyIds": [subject.story]}
    review = {"title": "Buttons", "description": "A new look.", "collections": [collection], "changedFiles": []}
    return {
        "docs.list": lambda _: {},
        "docs.search": lambda _: {"query": "date piker"},
        "docs.show": lambda _: {"id": subject.component},
        "docs.showStory": lambda _: {"storyId": subject.story},
        "stories.changed": lambda _: {},
        "stories.findByComponent": lambda _: {"componentPaths": [subject.comment.path]},
        "stories.preview": lambda _: {"stories": [{"storyId": subject.story}]},
        "stories.instructions": lambda _: {},
        "stories.screenshot": lambda _: {"storyId": subject.story},
        "review.create": lambda _: review,
        "review.show": lambda _: {},
        "mockup.writeSpec": lambda number: MOCKUP | {"spec": page(number)},
        "mockup.patchSpec": lambda number: MOCKUP | {"patch": [retitle(number)]},
        "mockup.list": lambda _: {},
        "mockup.blocks": lambda _: {"types": ["Button"]},
        "mockup.readSpec": lambda _: MOCKUP,
        "mockup.history": lambda _: MOCKUP,
        "mockup.restore": lambda number: MOCKUP | {"version": 1 + number % 2},
        "mockup.export": lambda _: MOCKUP,
        "mockup.screenshot": lambda _: MOCKUP,
        "mockup.annotations": lambda _: MOCKUP,
        "mockup.reply": lambda number: MOCKUP | {"id": "n0", "text": f"Reply {number}"},
        "mockup.resolveAnnotation": lambda number: MOCKUP | {"id": f"n{number}"},
    }


def interfaces(project, agent, tool):
    toolset, name = kebab_case(tool).split(".")
    mcp_name = f"{toolset}-{name}".replace("-", "_" if toolset == "mockup" else "-")

    def over_cli(arguments):
        project.text(toolset, name, "--input", json.dumps(arguments))

    def over_mcp(arguments):
        result = agent.ask("tools/call", {"name": mcp_name, "arguments": arguments})["result"]
        assert not result.get("isError"), result

    def over_rpc(arguments):
        outcome = project.call(tool, **arguments)
        assert outcome["ok"], outcome

    return over_cli, over_mcp, over_rpc


def measure(project, agent, tool, make_input):
    numbers, runs = itertools.count(), 1 if tool in DRAWING else 5
    calls = [lambda call=call: call(make_input(next(numbers))) for call in interfaces(project, agent, tool)]
    return [median_ms(calls[-1], 1), *(median_ms(call, runs) for call in calls)]


def measure_all(table, subject, project, agent):
    known = inputs(subject)
    offered = [item["tool"] for item in project.request("storyd/describe")["tools"] if item["tool"] != "test.run"]
    for tool in dict.fromkeys([*known, *offered]):
        if tool in offered and (subject is ACME or tool not in DRAWING):
            with table.attempt(tool):
                times = measure(project, agent, tool, known[tool])
                table.row(COLUMNS, f"`{kebab_case(tool).replace('.', ' ')}`", f"`{subject.name}`", *map(shown, times))
    # The schema needs every component compiled, which on `wise` the editor part pays for already.
    for command in ("index", "check", "status", *["schema"] * (subject is ACME)):
        run = partial(project.run, command)
        table.row(COLUMNS, f"`{command}`", f"`{subject.name}`", shown(median_ms(run, 1)), shown(median_ms(run, 5)))


def run(table, scratch):
    os.environ["CHROMIUM_PATH"] = chromium_path()
    for subject in (ACME, WISE):
        with table.attempt(subject.name), opened(subject, scratch) as project, McpPipe(project) as agent:
            subject.code.maker(project)()
            project.write({"mockups/draft/annotations.json": notes(*(note(f"n{n}", "title") for n in range(20)))})
            measure_all(table, subject, project, agent)
