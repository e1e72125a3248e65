"""Our Markdown for a folder of manifests, beside Storybook's."""

import json

from storyd.toolsets.budget import MAX_MARKDOWN_BYTES
from support.packages import ORACLE, run_tool, sample_packages
from support.wire import McpPipe


def storybooks_answers(folder):
    return json.loads(run_tool("node", ORACLE / "answers.mjs", sample_packages().parent, folder, cwd=folder))


def assert_same_markdown(make_project, folder):
    """Returns how many answers were compared."""
    consumer = make_project({"storyd.json": {"refs": {"kit": {"url": str(folder)}}}})
    answers = storybooks_answers(folder)
    with McpPipe(consumer) as agent:
        for answer in answers:
            ours, theirs = agent.call_tool(answer["tool"], answer["input"]), answer["markdown"]
            if answer["tool"] == "docs-list":
                # One source among several is listed a heading lower, under its name.
                ours = ours.removeprefix("# kit\nid: kit\n\n").replace("## Components\n", "# Components\n", 1)
                ours = ours.replace("\n## Docs\n", "\n# Docs\n", 1)
            if len(theirs.encode()) >= MAX_MARKDOWN_BYTES:
                ours, theirs = ours[:30_000], theirs[:30_000]
            assert ours == theirs, answer["input"]
    return len(answers)
