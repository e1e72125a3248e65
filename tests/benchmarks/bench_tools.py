"""Every tool of a running daemon, through each interface. `test run` is under Tests."""

import itertools
import json
import os
import re
from functools import partial

from agents.clients import serving
from benchmarks.harness import median_ms, settle, shown
from benchmarks.subjects import ACME, WISE, opened
from changes.browser import chromium_path
from storyd.adapters.flags import kebab_case
from storyd_client.sdk import Storyd
from support.mockups import node, note, notes, spec
from support.wire import McpPipe

COLUMNS = ("Tool", "Project", "First call", "CLI", "MCP on stdio", "MCP over HTTP", "SDK")
MOCKUP = {"mockup": "draft"}
# These draw stories, for which only the sample has all its packages.
DRAWING = ("stories.screenshot", "stories.diff", "mockup.screenshot")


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
        "docs.tokens": lambda _: {},
        "stories.changed": lambda _: {},
        "stories.findByComponent": lambda _: {"componentPaths": [subject.comment.path]},
        "stories.preview": lambda _: {"stories": [{"storyId": subject.story}]},
        "stories.instructions": lambda _: {},
        "stories.screenshot": lambda _: {"storyId": subject.story},
        "stories.diff": lambda _: {},
        "code.usages": lambda _: {"of": subject.component},
        "code.audit": lambda _: {},
        "code.lint": lambda _: {"since": "HEAD"},
        "code.apiChanges": lambda _: {},
        "code.fix": lambda _: {},
        "review.create": lambda _: review,
        "review.show": lambda _: {},
        "mockup.writeSpec": lambda number: MOCKUP | {"spec": page(number)},
        "mockup.patchSpec": lambda number: MOCKUP | {"patch": [retitle(number)]},
        "mockup.list": lambda _: {},
        "mockup.blocks": lambda _: {"types": ["Button"]},
        "mockup.readSpec": lambda _: MOCKUP,
        "mockup.history": lambda _: MOCKUP,
        "mockup.restore": lambda number: MOCKUP | {"version": 40 + number % 2},
        "mockup.export": lambda _: MOCKUP,
        "mockup.screenshot": lambda _: MOCKUP,
        "mockup.annotations": lambda _: MOCKUP,
        "mockup.reply": lambda number: MOCKUP | {"id": "n0", "text": f"Reply {number}"},
        "mockup.resolveAnnotation": lambda number: MOCKUP | {"id": f"n{number}"},
    }


def interfaces(project, agent, http):
    """In the order of the columns. Each takes a tool's name as the SDK spells it, and its input."""
    session, sdk = http.open_session(), Storyd(project.root)

    def over_cli(tool, arguments):
        project.text(*kebab_case(tool).split("."), "--input", json.dumps(arguments))

    def over_mcp(ask, tool, arguments):
        name = re.sub(r"[.-]", "_" if tool.startswith("mockup") else "-", kebab_case(tool))
        result = ask("tools/call", {"name": name, "arguments": arguments})["result"]
        assert not result.get("isError"), result

    def over_sdk(tool, arguments):
        outcome = sdk.call(tool, arguments)
        assert outcome.ok, outcome

    over_http = partial(over_mcp, lambda method, params: http.rpc(method, params, headers=session).json)
    return over_cli, partial(over_mcp, agent.ask), over_http, over_sdk


def measure(project, doors, tool, make_input):
    numbers, runs = itertools.count(), 1 if tool in DRAWING else 5
    calls = [lambda door=door: door(tool, make_input(next(numbers))) for door in doors]
    first = median_ms(calls[-1], 1)
    settle(project.status()["pid"])
    return [first, *(median_ms(call, runs) for call in calls)]


def measure_all(table, subject, project, doors):
    known = inputs(subject)
    offered = [item["tool"] for item in project.request("storyd/describe")["tools"] if item["tool"] != "test.run"]
    # Storybook is busy for a while after it starts, so the tools that need it come last.
    for tool in sorted(dict.fromkeys([*known, *offered]), key=lambda tool: tool in ("stories.preview", *DRAWING)):
        if tool in offered and (subject is ACME or tool not in DRAWING):
            with table.attempt(tool):
                times = measure(project, doors, tool, known[tool])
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
            project.write({"mockups/draft/annotations.json": notes(*(note(f"n{n}", "title") for n in range(21)))})
            with serving(project, "--mcp") as http:
                measure_all(table, subject, project, interfaces(project, agent, http))
