"""`stories diff` when stories leave things behind, files are broken, or the caller gives up."""

import os
import socket
from pathlib import Path

import psutil
import pytest

from diff.kit import KIT, edit_kit, ids, stories
from support.mockups import node, page, spec
from support.project import wait_for_exit
from support.wire import Wire


def copies():
    return list(Path(os.environ["STORYD_CACHE_DIR"]).glob("checkouts/*"))


@pytest.fixture(scope="module")
def project(make_shared_project):
    project = make_shared_project(KIT, packages="copy", name="my ünï kit")
    project.commit()
    edit_kit(project)
    return project


def test_widths_and_globals_on_request(project):
    words = ("--stories", "button--modes", "--widths", "[375,800]", "--globals", '[{"theme":"a"},{"theme":"b"}]')
    changed = project.json("stories", "diff", *words)["changed"]
    assert [row["variant"] for row in changed] == ["375px theme=a", "375px theme=b", "800px theme=a", "800px theme=b"]
    assert len({row["after"] for row in changed}) == 4


def test_cancelling_and_stopping_leave_nothing(project):
    with socket.create_server(("127.0.0.1", 0)) as doorbell, Wire(project) as wire:
        ring = f"fetch('http://127.0.0.1:{doorbell.getsockname()[1]}/')"
        project.write(
            {
                "src/Slow.stories.tsx": stories(
                    "Slow", f"export const A = {{ render: () => <hr />, play: () => {ring} }};"
                )
            }
        )
        project.text("stories", "diff", "--stories", "button--plain", "--widths", 500)
        old = psutil.Process(project.status()["oldStorybook"]["pid"])
        wire.send(id=1, method="storyd/call", params={"tool": "stories.diff", "input": {"stories": ["slow"]}})
        doorbell.settimeout(120)
        with doorbell.accept()[0] as waiting:
            wire.send(method="$/cancelRequest", params={"id": 1})
            assert "error" in wire.reply()
            waiting.settimeout(60)
            while waiting.recv(4096):
                pass
    (project / "src/Slow.stories.tsx").unlink()
    wait_for_exit(old)
    project.text("stories", "diff", "--stories", "button--plain", "--widths", 501)
    assert len(copies()) == 2, "one copy and its lock"
    children = psutil.Process(project.status()["pid"]).children(recursive=True)
    project.stop()
    for child in children:
        wait_for_exit(child)
    assert copies() == []


LEFTOVERS = {
    "a style": "document.head.append(Object.assign(document.createElement('style'), { textContent: 'p { opacity: 0 }' }))",
    "a class": "document.body.classList.add('away')",
    "a cover": "document.body.insertAdjacentHTML('beforeend', '<div style=\"position: fixed; inset: 0; background: red\"></div>')",
    "a stored value": "localStorage.setItem('hide', 'yes')",
}


def test_what_stories_on_both_sides_leave_behind_hides_nothing(make_project):
    shown = "<><style>{'.away p { opacity: 0 }'}</style><p>{localStorage.getItem('hide') ?? greeting}</p></>"
    exports = []
    for number, leftover in enumerate(LEFTOVERS.values()):
        leaves = f"() => {{ {leftover}; return <hr title={{greeting}} />; }}"
        exports += [f"const A{number} = {leaves}", f"const B{number} = () => {shown}", f"const C{number} = {leaves}"]
    words = "import { greeting } from './words';"
    hider = stories("{}", "export const A = () => <hr title={greeting} />;", f"{words}\nimport './hide.css';")
    files = {
        "src/Left.stories.tsx": stories("Left", "".join(f"export {line};\n" for line in exports), words),
        "src/hide.css": "p { opacity: 0 }",
        "src/Aa.stories.tsx": hider.replace("{}", "Aa"),
        "src/Zz.stories.tsx": hider.replace("{}", "Zz"),
    }
    project = make_project(KIT | files, packages="copy")
    project.commit()
    project.replace("src/words.ts", "Hello", "Howdy")
    answer = project.json("stories", "diff", "--stories", '["aa", "left", "zz"]')
    assert ids(answer["changed"]) == [f"left--b-{number}" for number in range(len(LEFTOVERS))]
    assert (answer["unstable"], answer["failed"]) == ([], [])


def test_mockups_broken_files_and_other_dependencies(make_project):
    mockups = {
        "mockups/form/spec.json": {
            "version": 1,
            "pages": [page(node("Button", label="A")), page(node("hr"), id="two")],
        },
        "mockups/old/spec.json": spec(node("hr")),
    }
    project = make_project(KIT | mockups, packages="copy")
    project.commit()
    project.git("switch", "-q", "-c", "work")
    assert "Nothing was drawn" in project.text("stories", "diff", "main", "--fail-on-change")

    project.replace("mockups/form/spec.json", '"A"', '"B"')
    project.git("rm", "-q", "mockups/old/spec.json")
    project.commit()
    answer = project.json("stories", "diff", "main")
    assert [(row["storyId"], row["causes"][0]["after"]) for row in answer["changed"]] == [("mockup:form/main", "B")]
    assert (answer["identical"], ids(answer["removed"])) == (["mockup:form/two"], ["mockup:old/main"])

    project.write({"package.json": {"private": True, "type": "module", "dependencies": {"react": "19.0.0"}}})
    text = project.text("stories", "diff", "--stories", "button--plain", "--fail-on-change", exit_code=1)
    assert "1 story identical" in text and "Not compared: The dependencies changed (package.json)" in text
    project.git("checkout", "package.json")

    project.replace("src/Button.tsx", "</button>", "</div>")
    failed = project.json("stories", "diff", "--stories", "button--plain")["failed"]
    assert "Button.tsx" in failed[0]["error"]
    project.git("checkout", "src")

    project.replace("src/Words.stories.tsx", "export const Plays = {", "export const Plays = {{ (")
    project.replace("src/button.css", "4px", "8px")
    answer = project.json("stories", "diff", "--stories", '["button--plain", "words--plays"]')
    assert (ids(answer["changed"]), ids(answer["failed"]), answer["removed"]) == (
        ["button--plain"],
        ["words--plays"],
        [],
    )
