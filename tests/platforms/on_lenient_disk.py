"""For a disk that opens a name in any case. `run.py` runs this."""

import os
import shutil
import sys
import unicodedata

import pytest

from storyd.workspace.caller import Caller
from storyd.workspace.compiler.supply import find_compiler

# Windows heeds Unicode's normal forms, and a Mac does not.
ON_DISK = "Café" if sys.platform == "win32" else unicodedata.normalize("NFD", "Café")
BUTTON = f"src/Button/{ON_DISK}.tsx"


def button(prop):
    return f"export interface Props {{ {prop}: Date }}\nexport const Button = (props: Props) => '{prop}';\n"


@pytest.fixture
def misspelt(make_project, tmp_path, monkeypatch):
    # The compiler goes by the disk that it is itself on.
    compiler = find_compiler(str(tmp_path), Caller()).parent
    shutil.copytree(compiler, tmp_path / compiler.name)
    monkeypatch.setenv("STORYD_CACHE_DIR", str(tmp_path))
    story = "import { Button } from '../button/café'; export default { title: 'B', component: Button }; export const S = {};"
    other = "export default { title: 'Other' }; export const S = {};"
    return make_project({BUTTON: button("one"), "src/stories/B.stories.tsx": story, "src/Other.stories.tsx": other})


def props(project):
    found = project.call("docs.show", id="b")["data"]["entry"]["component"]["reactComponentMeta"]["props"]
    return {name: (prop["type"]["name"], prop["parent"]["fileName"]) for name, prop in found.items()}


def changed(project):
    return [row["storyId"] for row in project.call("stories.changed")["data"]["stories"]]


def test_a_misspelt_import_is_read_and_stays_fresh(misspelt):
    assert props(misspelt) == {"one": ("Date", BUTTON)}
    misspelt.write({BUTTON: button("two")})
    assert props(misspelt) == {"two": ("Date", BUTTON)}
    assert "b--s" in misspelt.text("stories", "find-by-component", BUTTON.lower())
    os.rename(misspelt / "src/Button", misspelt / "src/away")
    os.rename(misspelt / "src/away", misspelt / "src/BUTTON")
    assert props(misspelt) == {"two": ("Date", BUTTON.replace("Button/", "BUTTON/"))}


def test_a_folder_in_another_case_is_the_same_project(misspelt):
    pid = misspelt.status()["pid"]
    assert misspelt.json("status", "--cwd", str(misspelt.root).upper())["pid"] == pid


def test_with_git_an_edit_and_a_deletion_reach_the_story_that_misspells_its_import(misspelt):
    misspelt.commit()
    assert changed(misspelt) == []
    misspelt.write({BUTTON: button("two")})
    assert changed(misspelt) == ["b--s"]
    (misspelt / BUTTON).unlink()
    assert changed(misspelt) == ["b--s"]
