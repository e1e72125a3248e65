"""A warm patch and a warm TSX write over MCP, beside the warm compiler on the same page; and how the cost grows."""

import contextlib
import itertools
import json
import random
import shutil
import statistics
from functools import partial

from benchmarks.harness import median_ms
from storyd.workspace.caller import Caller
from storyd.workspace.compiler.supervisor import Compiler
from storyd_client.demo import copy_sample
from support.apps import SOURCES, app_packages
from support.mockups import Door, node, spec
from support.packages import sample_packages
from support.project import Project
from support.random_specs import FIXTURES, sample_node
from support.wire import McpPipe

HEADING = "Edit number"


def size(item):
    return 1 + sum(map(size, item.get("children", ()))) if isinstance(item, dict) else 1


def page_of(count):
    """A heading and generated components, with `count` nodes in all, texts included."""
    chance, tree, left = random.Random(3), [node("h1", f"{HEADING} 0")], count - 2
    while left:
        item = sample_node(chance)
        # A story's import would bring all of Storybook's types into the compiler's program.
        if size(item) <= left and '"story"' not in json.dumps(item):
            tree.append(item)
            left -= size(item)
    return spec(*tree, fixtures=FIXTURES)


def patch_ms(project, pipe, count, runs):
    edits = itertools.count(1)

    def patch():
        operation = {"op": "replace", "path": "/pages/0/tree/0/children/0", "value": f"{HEADING} {next(edits)}"}
        assert json.loads(pipe.call_tool("mockup_patch_spec", {"mockup": "draft", "patch": [operation]}))["ok"]

    assert Door(project, pipe).write(page_of(count))["ok"]
    patch()
    return median_ms(patch, runs)


@contextlib.contextmanager
def warm_compiler(project, code):
    """The compiler at its best: one running program, told which file changed, and asked about that file alone.

    It gives a function that checks the code once more, with a new heading.
    """
    file, edits = project / "src/Page.tsx", itertools.count(1)
    options = {"jsx": 4, "module": 99, "moduleResolution": 100, "target": 99, "strict": True, "skipLibCheck": True}
    options["paths"] = {"@/*": [str(project / "src/*")]}
    compiler = Compiler(str(project.root))

    def call(method, **params):
        return compiler.run(lambda session: session.call(method, **params), Caller())

    def errors_in(session, text):
        nonlocal snapshot
        file.write_text(text)
        changes = {"fileNotifications": {"changed": [str(file)]}, "ensurePrograms": True}
        earlier, snapshot = snapshot, session.call("updateSnapshot", snapshot=snapshot, changes=changes)["snapshot"]
        session.call("release", snapshot=earlier)
        return session.call("getSemanticDiagnostics", snapshot=snapshot, project=handle, files=[str(file)])

    def measure(session, runs):
        return median_ms(lambda: check(session), runs)

    def check(session):
        assert not errors_in(session, code.replace(HEADING, f"{HEADING} {next(edits)}"))

    try:
        file.write_text(code)
        state = call("createSnapshot", createPrograms=[{"rootFiles": [str(file)], "compilerOptions": options}])
        handle, snapshot = state["projects"][0]["handle"], state["snapshot"]
        broken = f"{code}\nexport const wrong: number = '';"
        assert compiler.run(lambda session: errors_in(session, broken), Caller()), "the compiler did not see the edit"
        yield lambda runs: compiler.run(lambda session: measure(session, runs), Caller())
    finally:
        compiler.stop()
        file.unlink()


def team_page(project):
    """The app's own page, with its stories' data and a page that renders it."""
    page = (project / "src/pages/TeamPage.tsx").read_text().replace("Team members", HEADING)
    stories = (project / "src/pages/TeamPage.stories.tsx").read_text().split("\n")
    data = [line for line in stories if line.startswith(("const names", "const members"))]
    return "\n".join([page, *data, "export function Team() { return <TeamPage members={members} />; }"])


def tsx_write(table, scratch):
    """The two take turns, so that a busy machine slows both alike."""
    project, edits = Project(scratch / "crew-app"), itertools.count(1)
    shutil.copytree(SOURCES / "crew-app", project.root)
    (project / "node_modules").symlink_to(app_packages("crew-app"))
    code = team_page(project)

    def write(edited):
        draft = code.replace(edited, f"{edited}{next(edits)}")
        assert json.loads(pipe.call_tool("mockup_write_spec", {"mockup": "team", "tsx": draft}))["ok"]

    try:
        with warm_compiler(project, code) as recheck_ms, McpPipe(project) as pipe:
            for what, edited in (("a text", HEADING), ("an expression", "found.length / 12")):
                rounds = [(median_ms(partial(write, edited), 3), recheck_ms(3)) for _ in range(8)][1:]
                ours, theirs = map(statistics.median, zip(*rounds, strict=True))
                table.add_margin(
                    f"Write TeamPage.tsx over MCP with {what} changed; the compiler on it", ours, theirs, 20
                )
    finally:
        project.stop()


def run(table, scratch):
    project = Project(scratch / "acme-ui")
    copy_sample(project.root)
    (project / "node_modules").symlink_to(sample_packages())
    try:
        with McpPipe(project) as pipe:
            ours = patch_ms(project, pipe, 200, 100)
            code = Door(project, pipe)("export", mockup="draft")["code"]
            with warm_compiler(project, code) as recheck_ms:
                table.add("Patch a 200-node mockup over MCP; the compiler on its TSX", ours, recheck_ms(40), 2)
            for count, runs in ((2_000, 20), (20_000, 7)):
                measure = f"Patch a {count:,}-node mockup; {count // 200} times the 200-node patch"
                table.add(measure, patch_ms(project, pipe, count, runs), ours * count / 200, 1)
    finally:
        project.stop()
    tsx_write(table, scratch)
