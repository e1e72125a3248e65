"""Projects in other frameworks than React, and the parts of what `docs show` prints for them."""

import json
import re
import textwrap


def main_config(framework):
    config = {"framework": f"@storybook/{framework}", "stories": ["../src/**/*.stories.@(js|ts|svelte)"]}
    return {".storybook/main.js": f"export default {json.dumps(config)};"}


def section(markdown, heading):
    match = re.search(rf"^## {heading}\n(.*?)(?=^## |\Z)", markdown, re.M | re.S)
    return match[1] if match else ""


def members(markdown, heading):
    """Each member's own line, without comments above it or the named types that follow."""
    text = section(markdown, heading)
    if "```" not in text:
        return [line for line in text.split("\n") if line.startswith("- ")]
    body = re.search(r"\{\}?\n(.*?)^(?:\}|```)", text, re.M | re.S)[1]
    return [line.strip() for line in body.split("\n") if line.strip() and not line.strip().startswith(("/*", "*"))]


def notes(markdown):
    return re.findall(r"^> \*\*Note:\*\* (.*)", markdown, re.M)


def shown(project, id):
    answer = project.call("docs.show", id=id)
    assert answer["ok"], answer["markdown"]
    return answer["markdown"]


def component(project, id):
    return project.call("docs.show", id=id)["data"]["entry"]["component"]


def example(project, story_id):
    """The code that `docs show-story` prints, and the story's JSON."""
    answer = project.call("docs.showStory", storyId=story_id)
    code = re.search(r"^```\n(.*)\n```\Z", answer["markdown"], re.M | re.S)[1]
    return code, answer["data"]["entry"]["component"]["stories"][0]


def block(text):
    return textwrap.dedent(text).strip()


def assert_members(markdown, expected, note=None):
    """`expected` is {heading: lines}, in any order. `note` is part of the only note."""
    headings = set(re.findall(r"^## (.*)", markdown, re.M)) - {"Stories"}
    found = {heading: sorted(lines) for heading in headings if (lines := members(markdown, heading))}
    assert found == {heading: sorted(lines) for heading, lines in expected.items()}, markdown
    assert [note is not None and note in item for item in notes(markdown)] == [True] * (note is not None), markdown
    is_empty = note is None and {"Props", "Attributes", "Properties"}.isdisjoint(expected)
    assert bool(re.search(r"^It (takes|has) no ", markdown, re.M)) == is_empty, markdown
