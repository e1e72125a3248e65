"""`stories changed` on `wise`, and `test run` on the sample, beside Storybook 11.1.2."""

import itertools
import os
import shutil

from benchmarks.harness import median_ms
from changes.browser import chromium_path
from storyd_client.demo import copy_sample
from support.environment import fresh_cache
from support.packages import copy_packages, corpus, sample_packages
from support.project import Project
from support.storybook import dev_server, storybook
from support.wire import McpPipe

BODY = "src/Body/Body.tsx"
CARD = "src/components/Card/Card.tsx"
CHANGED = ("tools", "stories", "changed")
# A comment reaches no story. The class name reaches most of them, which is the most work that one edit can make.
EDITS = {"a comment": ("const Body =", "// Edit {}.\nconst Body ="), "a class name": ("--pre-line", "--pre-{}")}


def editor(project, path, old, new):
    """Each call makes the edit anew, with another number in it."""
    original, numbers = project.git("show", f"HEAD:{path}"), itertools.count()
    assert old in original
    return lambda: (project / path).write_text(original.replace(old, new.format(next(numbers))))


def changed_from_cold(table, project, scratch):
    def empty_cache():
        project.stop()
        shutil.rmtree(scratch / "cache", ignore_errors=True)
        os.environ["STORYD_CACHE_DIR"] = fresh_cache(scratch / "cache")

    for name, edit in EDITS.items():
        editor(project, BODY, *edit)()
        theirs = median_ms(lambda: storybook(project, *CHANGED, "--no-attach"), 5)
        ours = median_ms(lambda: project.text(*CHANGED), 5, before=empty_cache)
        table.add(f"No daemon, empty cache: `stories changed` after {name}", ours, theirs, 2)


def changed_warm(table, project):
    with dev_server(project) as server, McpPipe(project) as agent:
        for name, edit in EDITS.items():
            edit_again = editor(project, BODY, *edit)
            edit_again()
            their_text = storybook(project, *CHANGED, "--attach")
            sizes = (len(text.encode()) / 1000 for text in (project.text(*CHANGED), their_text))
            table.add(f"Size of the answer after {name}", *sizes, unit="kB")
            theirs = median_ms(lambda: storybook(project, *CHANGED, "--attach"), 5)
            ours = median_ms(lambda: project.text(*CHANGED), 15)
            table.add(f"Warm CLI: `stories changed` after {name}", ours, theirs, 10)
            times = (median_ms(lambda side=side: side.call_tool("stories-changed", {}), 30) for side in (agent, server))
            table.add(f"Warm MCP: stories-changed after {name}", *times, 10)
            first = median_ms(lambda: agent.call_tool("stories-changed", {}), 7, before=edit_again)
            table.add(f"MCP: the first stories-changed after {name}", first)


def warm_test_run(table, scratch):
    project = Project(scratch / "acme")
    copy_sample(project.root)
    copy_packages(sample_packages(), project / "node_modules")
    project.commit()
    edit = editor(project, CARD, "1px solid", "{}px solid")

    def measure(side):
        def run_tests(**arguments):
            answer = side.call_tool("test-run", arguments)
            assert "Passed: " in answer, answer

        run_tests()
        return {
            "one file": median_ms(lambda: run_tests(files=["Card"]), 5),
            "one file, just edited": median_ms(lambda: run_tests(files=["Card"]), 5, before=edit),
            "every story": median_ms(run_tests, 3),
        }

    with dev_server(project) as server:
        theirs = measure(server)
    try:
        with McpPipe(project) as agent:
            for name, ours in measure(agent).items():
                table.add(f"Warm MCP: test-run of {name}", ours, theirs[name], 1)
    finally:
        project.stop()


def run(table, scratch):
    project = Project(corpus() / "wise").copy_to(scratch / "wise")
    cache = os.environ["STORYD_CACHE_DIR"]
    try:
        changed_from_cold(table, project, scratch)
        changed_warm(table, project)
    finally:
        project.stop()
        os.environ["STORYD_CACHE_DIR"] = cache
    os.environ["CHROMIUM_PATH"] = chromium_path()
    warm_test_run(table, scratch)
