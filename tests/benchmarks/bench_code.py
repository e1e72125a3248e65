"""The code tools. After an edit, `code lint` runs beside ESLint with only typescript-eslint's `no-deprecated`, kept
warm in one process. A cold `code audit` runs beside react-scanner, which counts components and props and reads no types.
"""

import contextlib
import json
import subprocess
from functools import cache, partial
from pathlib import Path

from benchmarks.bench_cold import empty_cache, make_copies_differ
from benchmarks.harness import median_ms, settle
from benchmarks.subjects import WISE, WISE_X10, Edit, opened
from support.packages import npm_packages, run_tool

PEERS = {"eslint": "10.17.0", "typescript-eslint": "8.79.0", "typescript": "5.9.3", "react-scanner": "1.2.0"}
EMPTY, FILLED = "A cold `code audit`, empty cache", "A cold `code audit`, cache filled"


def misuse(folder):
    added = 'const closeButton = onClose == null ? <CloseButton key="{}" onClick={{close}} /> :'
    return Edit(f"{folder}/FlowNavigation/FlowNavigation.tsx", "const closeButton =", added)


def deprecation(folder):
    return Edit(f"{folder}/Body/Body.tsx", "@default 'div'", "@deprecated Gone in release {}.")


@contextlib.contextmanager
def warm_eslint(project):
    command = ["node", Path(__file__).with_name("warm_eslint.cjs"), npm_packages("code-peers", PEERS)]
    with subprocess.Popen(command, cwd=project.root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:

        def lint(path):
            print(path, file=child.stdin, flush=True)
            return json.loads(child.stdout.readline())

        try:
            yield lint
        finally:
            child.kill()


def our_messages(project, path):
    files = [path] if path.endswith(".tsx") else []
    return [finding["message"] for finding in project.call("code.lint", files=files)["data"]["findings"]]


def after_edits(project, folder, lint, runs):
    """Gives the time from each kind of edit to an answer that shows it."""
    count_before = cache(lambda path: len(lint(path)))
    for name, edit, path in (
        ("A misuse, linting that file", misuse(folder), misuse(folder).path),
        ("A misuse, linting the project", misuse(folder), folder),
        ("A prop newly deprecated, linting the project", deprecation(folder), folder),
    ):
        before = count_before(path)

        def shows(path=path, before=before):
            assert len(lint(path)) > before

        yield name, median_ms(shows, runs if path == folder else 7, before=edit.maker(project))
        project.git("checkout", "--", edit.path)


def measure_ours(project, folder):
    def audit():
        assert project.json("code", "audit")["findings"]

    yield EMPTY, median_ms(audit, 1, before=partial(empty_cache, project))
    yield FILLED, median_ms(audit, 3, before=project.stop)
    our_messages(project, folder)
    settle(project.status()["pid"])
    yield from after_edits(project, folder, partial(our_messages, project), 3)
    project.stop()


def run(table, scratch):
    scanner = npm_packages("code-peers", PEERS) / "react-scanner/bin/react-scanner"
    config = scratch / "react-scanner.config.cjs"
    with opened(WISE, scratch) as project:
        config.write_text(f"module.exports = {json.dumps({'crawlFrom': str(project / 'src')})};")
        ours = dict(measure_ours(project, "src"))
        scan = median_ms(partial(run_tool, "node", scanner, "-c", config, cwd=project.root), 3)
        table.add(f"`wise`: {FILLED}", ours[FILLED], scan, 2)
        table.add(f"`wise`: {EMPTY}", ours[EMPTY], scan, 1)
        with warm_eslint(project) as lint:
            for name, theirs in after_edits(project, "src", lint, 1):
                table.add(f"`wise`: {name}", ours[name], theirs, 10)
    with opened(WISE_X10, scratch) as project:
        make_copies_differ(project)
        try:
            for name, large in measure_ours(project, "src0"):
                table.add_growth(name, ours[name], large, 10)
        finally:
            project.git("reset", "-q", "--hard", "HEAD^")
