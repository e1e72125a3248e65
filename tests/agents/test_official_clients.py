"""The official TypeScript clients and conformance suite. The Python client drives the other tests here."""

import contextlib
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from agents.clients import node_clients, serving
from support.packages import run_tool
from support.project import STORYD

# These call tools, prompts or resources by the names of the suite's own sample server.
NEED_FIXTURES = re.compile(
    r"tools-call-|elicitation-|json-schema-2020-12|server-sse-polling|resources-(read|templates-read)|prompts-get-"
    r"|http-custom-header-|input-required-result-"
)
# These are about optional extensions, which storyd does not declare.
EXTENSIONS = re.compile(r"tasks-|sep-2640-skills-")
# Within `server-stateless`, these call the fixture tools that ask for a capability or change a list.
CHECKS_THAT_NEED_FIXTURES = {
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-server-sends-prompts-list-changed-on-subscription",
    "sep-2575-server-sends-tools-list-changed-on-subscription",
}


@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize(("kind", "revision"), [("v1", None), ("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_the_typescript_clients_work(small, transport, kind, revision):
    (small / "../node_modules").symlink_to(node_clients())
    script = shutil.copy(Path(__file__).with_name("official_client.mjs"), small / "..")
    with contextlib.ExitStack() as stack:
        target = STORYD if transport == "stdio" else stack.enter_context(serving(small, "--mcp")).url + "/mcp"
        seen = json.loads(run_tool("node", script, kind, target, cwd=small.root))
    assert seen.get("revision") == revision
    assert {"docs-show", "mockup_write_spec"} < set(seen["tools"])
    assert (seen["docs"] + "\n", seen["index"]) == (small.text("docs", "list"), small.json("index"))
    assert seen["mockups"] == {"mockups": []}
    assert seen["prompt"].startswith("# Write stories")
    assert "storyd://mockups/new/spec" in seen["afterChange"]


def run_suite(suite, server, folder, *selection):
    """The checks of each scenario."""
    command = ["node", node_clients() / suite / "dist/index.js", "server", "--url", f"{server.url}/__mcp"]
    subprocess.run([*command, *selection, "-o", folder], capture_output=True)
    return {
        re.sub(r"^server-|-\d{4}-\d\d-\d\dT.*", "", file.parent.name): json.loads(file.read_text())
        for file in folder.glob("*/checks.json")
    }


def failures(checks):
    failed = (check for check in checks if check["status"] in ("FAILURE", "WARNING"))
    return [check for check in failed if check["id"] not in CHECKS_THAT_NEED_FIXTURES]


@pytest.mark.parametrize(("suite", "scenarios"), [("conformance-stable", 11), ("conformance-next", 16)])
def test_every_conformance_scenario_that_needs_no_fixture_passes(shared_small, tmp_path, suite, scenarios):
    with serving(shared_small, "--mcp") as server:
        for method in ("tools/list", "resources/list", "prompts/list"):
            server.rpc(method)
        results = run_suite(suite, server, tmp_path / "all", "--suite", "all")
        due = [name for name in results if not (NEED_FIXTURES.match(name) or EXTENSIONS.match(name))]
        assert len(due) == scenarios, due
        for name in due:
            # Some checks wait less than a second for a reply, which a busy machine can miss.
            for attempt in range(3):
                if failures(results[name]):
                    results |= run_suite(suite, server, tmp_path / f"{name}{attempt}", "--scenario", name)
            assert failures(results[name]) == [], name
            assert any(check["status"] == "SUCCESS" for check in results[name]), name
