"""The same requests to Storybook's /mcp and to ours. Each difference must be one that the manual lists."""

import json
import re
from pathlib import Path

import pytest
from attrs import frozen

from agents.clients import HELLO, Http, serving
from changes.browser import chromium_path
from support.packages import FULL
from support.storybook import dev_server, free_port

MANUAL = (Path(__file__).parents[2] / "docs/storybook.md").read_text()


@frozen
class Difference:
    """What `pattern` matches in either answer of these tools is replaced, because the manual says `listed`."""

    listed: str
    tools: str
    pattern: str
    replacement: object = ""


def sorted_names(match):
    return ", ".join(sorted(match[0].split(", ")))


def only_ids(match):
    return "".join(f"{id}\n" for id in re.findall(r"`([\w-]+--[\w:-]+)`", match[0]))


DIFFERENCES = [
    Difference("The Markdown names the source file", "docs-show", r"^Source: .*"),
    Difference(
        "members of a compound component", "docs-show", r"^## Subcomponents\s+### Dialog\.Footer[\s\S]*?(?=^## )"
    ),
    Difference("Props keep their deprecations", "docs-show", r"/\*\*\s+(.*)\s+@deprecated.*\s+\*/", r"/** \1 */"),
    Difference("the defaults of variants", "docs-show", r"(\| null) = '\w+';", r"\1;"),
    Difference("named types are spelt out", "docs-show", r"^interface \w+ \{[^}]*\}"),
    Difference("which props go together", "docs-show", r"^These props go together.*\n\n(- .*\n)+"),
    Difference("which props go together", "docs-show", r"\((\(\) => void)\) \| undefined;", r"\1;"),
    Difference("may have another order", "docs-show", r"\w*Attributes(, \w*Attributes)+", sorted_names),
    Difference("the DOM props that are left out", "docs-show", r"props, without \w+\)", "props)"),
    Difference("counts the uses", "docs-show", r"^## In the app\n[\s\S]*"),
    Difference("found through wrappers", "docs-show docs-list", r"(: )?A person's initials in a circle\."),
    Difference("only its own imports", "docs-show docs-show-story", r"^import .* from '(\.|@/|storybook/test).*"),
    Difference("Local values are written out", "docs-show docs-show-story", r"\{user\.name\}", '"Ada Lovelace"'),
    Difference("counts accessibility results", "test-run", r"Accessibility: 1 (story checked|passed).*", "1 checked"),
    Difference("a plain function in place of `fn()`", "docs-show docs-show-story", r"\bfn\(\)", "() => {}"),
    Difference("their own line breaks", "docs-show docs-show-story", r"\(\) => \(\n([\s\S]*?)\n\);", r"() => \1;"),
    Difference(
        "no advice on what to do next", "stories-changed stories-preview", r"^(Next:|These preview links)[\s\S]*"
    ),
    Difference("Markdown groups stories by file", "stories-changed stories-find-by-component", r"^ *- .*", only_ids),
    Difference("Markdown groups stories by file", "stories-find-by-component", r"^`?(src/[\w/.]+)`?:$", r"\1"),
    Difference("Links name `127.0.0.1`", "stories-preview", r"//localhost:", "//127.0.0.1:"),
    Difference("leads to [storyd's viewer]", "review-create", r" End your [\s\S]*"),
]
REVIEW = {"title": "Cards", "description": "Wider.", "changedFiles": []}


def review_of(*ids):
    return REVIEW | {"collections": [{"title": "All", "rationale": "Look.", "storyIds": ids}]}


@pytest.fixture(scope="module")
def servers(make_shared_project):
    project = make_shared_project(sample=True, packages="copy")
    project.replace("vitest.config.ts", "6150", str(free_port()))
    project.commit()
    project.replace("src/components/LoginForm/LoginForm.tsx", "export ", "console.debug();\nexport ")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CHROMIUM_PATH", chromium_path())
        with dev_server(project) as storybook, serving(project, "--mcp") as ours:
            yield Http(f"http://127.0.0.1:{storybook.port}"), ours


def listed(difference):
    assert difference in MANUAL, f"docs/storybook.md no longer says: {difference}"


def ask(servers, tool, arguments):
    return [server.call(tool, arguments, path="/mcp") for server in servers]


def text_of(result):
    return "\n".join(block["text"] for block in result["content"])


def apart_from_listed_differences(tool, result):
    text = text_of(result)
    for difference in DIFFERENCES:
        if tool in difference.tools.split():
            listed(difference.listed)
            text = re.sub(difference.pattern, difference.replacement, text, flags=re.MULTILINE)
    return re.sub(r"\s*(<|>)\s*", r"\1", " ".join(text.split()))


def holds(ours, theirs):
    """We add fields, and never rename or drop one."""
    if isinstance(theirs, dict):
        return isinstance(ours, dict) and all(key in ours and holds(ours[key], theirs[key]) for key in theirs)
    if isinstance(theirs, list):
        return len(ours) == len(theirs) and all(map(holds, ours, theirs))
    return ours == theirs


def assert_alike(servers, tool, arguments):
    theirs, ours = ask(servers, tool, arguments)
    assert not theirs.get("isError") and not ours["isError"], (tool, arguments, theirs, ours)
    assert apart_from_listed_differences(tool, ours) == apart_from_listed_differences(tool, theirs)
    assert ("structuredContent" in ours) == ("structuredContent" in theirs)
    if data := theirs.get("structuredContent"):
        data.pop("instructions", None)
        assert holds(ours["structuredContent"], json.loads(json.dumps(data).replace("//localhost:", "//127.0.0.1:")))


def test_every_component_page_and_story_reads_the_same(servers):
    assert_alike(servers, "docs-list", {})
    assert_alike(servers, "docs-list", {"withStoryIds": True})
    ids = re.findall(r"^( *)- .*? \(([\w-]+)\)", text_of(ask(servers, "docs-list", {"withStoryIds": True})[0]), re.M)
    assert len(ids) > 20
    for indent, id in ids:
        assert_alike(servers, *(("docs-show-story", {"storyId": id}) if indent else ("docs-show", {"id": id})))


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("docs-show-story", {"componentId": "actions-button", "storyName": "Large and dangerous"}),
        ("stories-changed", {}),
        ("stories-changed", {"since": "main"}),
        ("stories-find-by-component", {"componentPaths": ["src/components/LoginForm/LoginForm.tsx"]}),
        ("stories-preview", {"stories": [{"storyId": "actions-button--danger", "props": {"variant": "ghost"}}]}),
        ("stories-preview", {"stories": [{"storyId": "layout-card--basic", "globals": {"theme": "dark"}}]}),
        ("review-create", review_of("layout-card--basic", "forms-input--empty")),
        *[("test-run", {"stories": [{"storyId": "layout-card--basic"}]})] * FULL,
    ],
)
def test_other_answers_read_the_same(servers, tool, arguments):
    assert_alike(servers, tool, arguments)


def test_a_barrel_reaches_only_the_stories_that_use_the_file(servers):
    listed("a barrel adds no distance")
    results = ask(servers, "stories-find-by-component", {"componentPaths": ["src/components/Card/Card.tsx"]})
    theirs, ours = ({row["storyId"] for row in each["structuredContent"]["results"][0]["matches"]} for each in results)
    assert ours < theirs
    assert theirs - ours == {"components-badge--default", "components-badge--success", "forms-loginform--submits"}


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("docs-show", {}),
        ("docs-show", {"id": "layout-card", "extra": 1}),
        ("docs-show", {"id": "nope"}),
        ("docs-show-story", {}),
        ("docs-show-story", {"storyId": "layout-card--nope"}),
        ("stories-changed", {"since": "nope"}),
        ("stories-find-by-component", {"componentPaths": []}),
        ("review-create", review_of("nope")),
    ],
)
def test_the_same_calls_fail(servers, tool, arguments):
    listed("The wording of an error is ours")
    listed("The wording of a miss is ours")
    assert [result["isError"] for result in ask(servers, tool, arguments)] == [True, True]


def test_each_of_storybooks_tools_takes_the_same_inputs(servers):
    listed("more tools and more optional inputs")
    theirs, ours = (
        {tool["name"]: tool["inputSchema"] for tool in server.rpc("tools/list", path="/mcp").json["result"]["tools"]}
        for server in servers
    )
    assert len(theirs) == 8
    for name, schema in theirs.items():
        assert set(ours[name]["properties"]) > set(schema["properties"])
        assert ours[name].get("required", []) == schema["required"]


@pytest.mark.parametrize(
    ("headers", "statuses", "difference"),
    [
        ({}, [200, 200], ""),
        ({"Origin": "https://other.example"}, [403, 403], ""),
        ({"Content-Type": "text/plain"}, [415, 415], ""),
        ({"Mcp-Session-Id": "never-issued"}, [200, 404], "was never issued, gets 404"),
        ({"Origin": "http://localhost:1"}, [200, 403], "another local port gets 403"),
        ({"Accept": "application/json"}, [200, 406], "must accept both JSON and an event stream"),
    ],
)
def test_http_requests_fare_the_same(servers, headers, statuses, difference):
    listed(difference)
    assert [server.rpc("ping", path="/mcp", headers=headers).status for server in servers] == statuses


def test_what_only_storyd_does_is_listed(servers):
    listed("revisions after 2025-06-18 are spoken")
    theirs, ours = (server.rpc("initialize", HELLO, path="/mcp").json["result"] for server in servers)
    assert (theirs["protocolVersion"], ours["protocolVersion"]) == ("2025-06-18", "2025-11-25")
    listed("resources, prompts and change notifications")
    assert (set(theirs["capabilities"]), {"resources", "prompts"} < set(ours["capabilities"])) == ({"tools"}, True)
    listed("An unknown tool is a protocol error")
    theirs, ours = (server.rpc("tools/call", {"name": "nope", "arguments": {}}, path="/mcp").json for server in servers)
    assert (theirs["result"]["isError"], ours["error"]["code"]) == (True, -32602)
    listed("Storybook has dropped both")
    assert [result["isError"] for result in ask(servers, "list-all-documentation", {})] == [True, False]
    narrowed = [server.tool_names(path="/mcp", headers={"X-MCP-Toolsets": "test"}) for server in servers]
    assert list(map(len, narrowed)) == [8, 1]
