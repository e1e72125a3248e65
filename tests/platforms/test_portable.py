"""What must hold on every system. `run.py` runs this on a disk like a Mac's, and under Wine."""

import json
import os
import shutil
import subprocess
import sys
import threading

import pytest

from storyd_shared import system
from support.editor import editor_on
from support.mockups import node, spec
from support.project import STORYD, story_file

FOLDER = "src/Кнопки и 字"
FILES = {
    f"{FOLDER}/Due.tsx": (
        "export enum Heat { Hot = 'hot', Cold = 'cold' }\r\n"
        "export interface DueProps {\r\n"
        "  /** Срок */\r\n"
        "  when?: Date;\r\n"
        "  heat: Heat;\r\n"
        "}\r\n"
        "export const Due = (props: DueProps) => null;\r\n"
    ).encode(),
    f"{FOLDER}/Due.stories.tsx": """
        import { Due, Heat } from '@/Кнопки и 字/Due';
        export default { title: 'Due', component: Due };
        export const Hot = { args: { heat: Heat.Hot } };
    """,
    # Expressions are checked only where React has types.
    "node_modules/@types/react/package.json": {"name": "@types/react", "version": "19.0.0"},
    "node_modules/@types/react/index.d.ts": "export function useState<T>(first: T): [T, (next: T) => void];",
    "node_modules/@types/react/jsx-runtime.d.ts": "export namespace JSX { interface IntrinsicElements {} }",
    "tsconfig.json": {"compilerOptions": {"paths": {"@/*": ["./src/*"]}}},
}


@pytest.fixture(scope="module")
def due(make_shared_project):
    return make_shared_project(FILES, name="my проект (1) & 100%")


def test_racing_clients_get_one_daemon_that_can_be_killed_and_stopped(make_project):
    project = make_project({"src/A.stories.js": story_file("A", "S")})
    calls = [subprocess.Popen([STORYD, "status", "--json"], cwd=project.root, stdout=subprocess.PIPE)]
    assert not json.loads(calls[0].communicate()[0])["running"]
    calls = [subprocess.Popen([STORYD, "index"], cwd=project.root, stdout=subprocess.PIPE) for _ in range(4)]
    assert all(list(json.loads(call.communicate()[0])["entries"]) == ["a--s"] for call in calls)
    with open(project.runtime.log, encoding="utf-8") as log:
        assert log.read().count(": Serving ") == 1
    first = project.status()["pid"]
    system.kill(first)
    assert list(project.json("index")["entries"]) == ["a--s"]
    assert project.status()["pid"] != first
    assert project.json("stop") == {"stopped": True}
    assert not project.json("status")["running"]


def test_no_answer_is_stale(make_project):
    project = make_project({"src/deep/A.stories.js": story_file("A", "S")})
    mode = project.status()["watcher"]["mode"]
    for number in range(60):
        name = "src/deep/A.stories.js" if number % 2 else "src/deep/A.tmp"
        project.write({name: story_file("A", f"S{number:02}")})
        system.replace(project / name, project / "src/deep/A.stories.js")
        assert list(project.entries()) == [f"a--s-{number:02}"]
    os.rename(project / "src/deep", project / "src/moved")
    assert [entry["importPath"] for entry in project.entries().values()] == ["./src/moved/A.stories.js"]
    shutil.rmtree(project / "src")
    assert project.entries() == {}
    assert list(project.write({"src/new/B.stories.js": story_file("B", "S")}).entries()) == ["b--s"]
    assert project.status()["watcher"]["mode"] == mode == {"win32": "cookie", "darwin": "stat"}.get(sys.platform, mode)


def test_docs_name_library_types_and_true_places_whatever_the_consoles_encoding(due):
    shown = subprocess.run(
        [STORYD, "docs", "show", "due"],
        cwd=due.root,
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "cp437"},
    ).stdout.decode()
    assert "when?: Date;" in shown
    assert "Срок" in shown
    assert "from '@/Кнопки и 字/Due'" in shown
    assert "getTime" not in shown
    assert "\r" not in shown
    props = due.call("docs.show", id="due")["data"]["entry"]["component"]["reactComponentMeta"]["props"]
    assert props["when"]["parent"]["fileName"] == f"{FOLDER}/Due.tsx"
    refused = subprocess.run(
        [STORYD, "стоп"], cwd=due.root, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp437"}
    )
    assert "стоп" in refused.stderr.decode()


def test_a_mockup_is_checked_written_beside_a_reader_and_exported(due):
    assert not due.call("mockup.writeSpec", mockup="plan", spec=spec(node("Due", heat="hot", when={})))["ok"]
    assert due.call("mockup.writeSpec", mockup="plan", spec=spec(node("Due", heat="cold")))["ok"]
    with open(due / "mockups/plan/spec.json", "rb") as reader:
        # Windows lets the write through only once the reader is done.
        threading.Timer(0.5, reader.close).start()
        assert due.call("mockup.writeSpec", mockup="plan", spec=spec(node("Due", heat="hot")))["ok"]
    assert b'"hot"' in (due / "mockups/plan/spec.json").read_bytes()
    assert "heat={Heat.Hot}" in due.call("mockup.export", mockup="plan")["markdown"]
    assert due.diagnostics() == []


def test_each_draft_and_each_edit_is_judged_by_what_it_says(due):
    def accepts(value):
        draft = f"export function Main() {{ const [n] = useState(1); return <Due heat='hot' size={{{value}}} />; }}"
        return due.call("mockup.writeSpec", mockup="counted", tsx=draft)["ok"]

    for type_name, right, wrong in (("number", "n * 2", "`${n}`"), ("string", "`${n}`", "n * 2")):
        source = FILES[f"{FOLDER}/Due.tsx"].replace(b"heat: Heat;", f"heat: Heat; size?: {type_name};".encode())
        due.write({f"{FOLDER}/Due.tsx": source})
        assert f"size?: {type_name};" in due.call("docs.show", id="due")["markdown"]
        assert [accepts(right), accepts(wrong), accepts(right)] == [True, False, True]


async def test_an_agent_and_an_editor_are_served(due):
    async with due.mcp() as agent, editor_on(due) as editor:
        assert "Срок" in (await agent.call_tool("docs-show", {"id": "due"})).content[0].text
        editor.open(
            "mockups/typed/spec.json", json.dumps(spec(node("Due", heat="warm")), indent=2).replace("\n", "\r\n")
        )
        assert "warm" in (await editor.diagnostics("mockups/typed/spec.json", until=bool))[0].message
