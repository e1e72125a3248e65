"""A warm patch over MCP, beside the warm compiler checking the same page as TSX; and how the cost grows."""

import itertools
import json
import random

from benchmarks.harness import median_ms
from storyd.workspace.caller import Caller
from storyd.workspace.compiler.supervisor import Compiler
from storyd_client.demo import copy_sample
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


def recheck_ms(project, code, runs):
    """The compiler at its best: one running program, told which file changed, and asked about that file alone."""
    file, edits = project / "src/Page.tsx", itertools.count(1)
    options = {"jsx": 4, "module": 99, "moduleResolution": 100, "target": 99, "strict": True, "skipLibCheck": True}
    options["paths"] = {"@/*": [str(project / "src/*")]}

    def measure(session):
        file.write_text(code)
        state = session.call("createSnapshot", createPrograms=[{"rootFiles": [str(file)], "compilerOptions": options}])
        handle, snapshot = state["projects"][0]["handle"], state["snapshot"]

        def errors_in(text):
            nonlocal snapshot
            file.write_text(text)
            changes = {"fileNotifications": {"changed": [str(file)]}, "ensurePrograms": True}
            earlier, snapshot = snapshot, session.call("updateSnapshot", snapshot=snapshot, changes=changes)["snapshot"]
            session.call("release", snapshot=earlier)
            return session.call("getSemanticDiagnostics", snapshot=snapshot, project=handle, files=[str(file)])

        def recheck():
            assert not errors_in(code.replace(HEADING, f"{HEADING} {next(edits)}"))

        assert errors_in(code.replace("<h1>", "<h1 nonsense>")), "the compiler did not see the edit"
        recheck()
        return median_ms(recheck, runs)

    compiler = Compiler(str(project.root))
    try:
        return compiler.run(measure, Caller())
    finally:
        compiler.stop()


def run(table, scratch):
    project = Project(scratch / "acme-ui")
    copy_sample(project.root)
    (project / "node_modules").symlink_to(sample_packages())
    try:
        with McpPipe(project) as pipe:
            ours = patch_ms(project, pipe, 200, 100)
            code = Door(project, pipe)("export", mockup="draft")["code"]
            table.add(
                "Patch a 200-node mockup over MCP; the compiler on its TSX", ours, recheck_ms(project, code, 40), 2
            )
            for count, runs in ((2_000, 20), (20_000, 7)):
                measure = f"Patch a {count:,}-node mockup; {count // 200} times the 200-node patch"
                table.add(measure, patch_ms(project, pipe, count, runs), ours * count / 200, 1)
    finally:
        project.stop()
