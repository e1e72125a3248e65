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
    body = re.search(r"\{\n(.*?)^\}", text, re.M | re.S)[1]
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
