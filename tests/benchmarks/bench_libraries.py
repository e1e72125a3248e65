"""Search with MUI and its icons installed, and with no library. `STORYD_BASELINE` names an earlier build's command."""

import os
import shutil
from functools import partial

from benchmarks.harness import median_ms
from benchmarks.subjects import ACME, WISE, opened
from storyd.workspace.cache import cache_folder
from support.apps import SOURCES, app_packages
from support.packages import copy_packages, run_tool
from support.project import STORYD, Project
from support.wire import McpPipe

QUERY = "date piker"


def start_afresh(project, command):
    """Stops the daemon and empties its cache of parsed files."""
    run_tool(command, "stop", cwd=project.root)
    shutil.rmtree(cache_folder() / "parsed", ignore_errors=True)


def first_search(project, command, query):
    search = partial(run_tool, command, "docs", "search", query, cwd=project.root)
    return median_ms(search, 3, before=partial(start_afresh, project, command))


def warm_search(project, command, query):
    """Over MCP, since starting the CLI would take far longer than the search."""
    with McpPipe(project, program=command) as agent:
        search = partial(agent.ask, "tools/call", {"name": "docs-search", "arguments": {"query": query}})
        assert not search()["result"].get("isError")
        time = median_ms(search, 200)
    run_tool(command, "stop", cwd=project.root)
    return time


def run(table, scratch):
    baseline = os.environ.get("STORYD_BASELINE")
    app = Project(scratch / "mui-app")
    shutil.copytree(SOURCES / "mui-app", app.root)
    copy_packages(app_packages("mui-app"), app / "node_modules")
    with table.attempt("mui-app"):
        tsc = median_ms(partial(run_tool, "node", "node_modules/typescript/bin/tsc", "--noEmit", cwd=app.root), 3)
        for query in (QUERY, "delete icon"):
            table.add(f'First search for "{query}" with MUI, against `tsc`', first_search(app, STORYD, query), tsc, 1)
    with table.attempt("wise"), opened(WISE, scratch) as wise:
        on_wise = warm_search(wise, baseline or STORYD, QUERY)
        for query in (QUERY, "delete icon"):
            ours = warm_search(app, STORYD, query)
            table.add(f'Warm search for "{query}" with MUI, against one on `wise`', ours, on_wise, 0.5)
    with table.attempt("acme-ui"), opened(ACME, scratch) as acme:
        for name, measure in (("First", first_search), ("Warm", warm_search)):
            before = measure(acme, baseline, QUERY) if baseline else None
            table.add(f"{name} search with no library, against the baseline", measure(acme, STORYD, QUERY), before, 1)
