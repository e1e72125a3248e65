"""`test run` on `acme-ui`, beside Storybook's MCP addon. Both run the project's own Vitest, so they should be level."""

import os

from benchmarks.harness import median_ms
from benchmarks.subjects import ACME, Edit, opened
from changes.browser import chromium_path
from support.storybook import dev_server
from support.wire import McpPipe

CARD = Edit("src/components/Card/Card.tsx", "1px solid", "{}px solid")


def measure(side, edit):
    def run_tests(**arguments):
        answer = side.call_tool("test-run", arguments)
        assert "Passed: " in answer, answer

    run_tests()
    return {
        "one file": median_ms(lambda: run_tests(files=["Card"]), 5),
        "one file, just edited": median_ms(lambda: run_tests(files=["Card"]), 5, before=edit),
        "every story": median_ms(run_tests, 2),
    }


def run(table, scratch):
    os.environ["CHROMIUM_PATH"] = chromium_path()
    with opened(ACME, scratch) as project:
        edit = CARD.maker(project)
        with dev_server(project) as server:
            theirs = measure(server, edit)
        with McpPipe(project) as agent:
            for name, ours in measure(agent, edit).items():
                table.add(f"Warm MCP: test-run of {name}", ours, theirs[name], 1)
