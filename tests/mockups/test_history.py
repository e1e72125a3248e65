"""History follows its mockup and its project, and no other takes it. These need no daemon."""

import contextlib
import errno
import json
import os
import random
import shutil

import pytest

from storyd.analysis.spec.document import Document
from storyd.services.mockup import history as history_module
from storyd.services.mockup import notes as notes_module
from storyd.services.mockup.notes import Anchor, NewNote
from storyd.services.mockup.recorder import record_present
from storyd.services.mockup.service import MockupService
from storyd.services.mockup.versions import Cause
from storyd.workspace import owners
from storyd.workspace.caller import Caller
from storyd.workspace.workspace import Workspace
from storyd_shared.errors import StorydError
from support.mockups import NODE, node, spec
from support.project import MAIN, Project


def new_project(root):
    return Project(root).write({".storybook/main.js": MAIN, "package.json": {"private": True}})


@pytest.fixture
def project(tmp_path):
    return new_project(tmp_path / "garden")


@contextlib.contextmanager
def workspace_of(project):
    with contextlib.closing(Workspace(str(project.root), watch=False)) as workspace:
        yield workspace


@contextlib.contextmanager
def service_of(project):
    with workspace_of(project) as workspace, contextlib.closing(MockupService(workspace)) as service:
        yield service


def write(project, name, *texts):
    with service_of(project) as service:
        for text in texts:
            written = service.write(name, lambda *_, text=text: Document(spec(text)), Caller(), cause=Cause.WRITE)
            assert written.ok
    return written


def texts(project, name):
    """Each version's only text, oldest first."""
    with workspace_of(project) as workspace:
        history = record_present(workspace, name, Caller())
    return [json.loads(history.content(version))["pages"][0]["tree"][0] for version in reversed(history.versions)]


def moved(project, root):
    return Project(project.root.rename(root))


def copied(project, root):
    return Project(shutil.copytree(project.root, root))


def test_history_follows_a_rename_with_an_edit_and_the_old_name_starts_afresh(project):
    write(project, "a", "1", "2")
    (project / "mockups/a").rename(project / "mockups/b")
    project.write({"mockups/b/spec.json": spec("3")})
    write(project, "a", "new")
    assert (texts(project, "a"), texts(project, "b")) == (["new"], ["1", "2", "3"])


def test_a_copy_of_a_mockup_takes_nothing(project):
    write(project, "a", "1", "2")
    shutil.copytree(project / "mockups/a", project / "mockups/b")
    assert (texts(project, "b"), texts(project, "a")) == (["2"], ["1", "2"])


def test_a_mockup_that_replaces_another_keeps_both_histories(project):
    write(project, "a", "a1", "a2")
    write(project, "b", "b1", "b2")
    shutil.rmtree(project / "mockups/a")
    (project / "mockups/b").rename(project / "mockups/a")
    assert texts(project, "a") == ["a1", "a2", "b1", "b2"]


def test_history_follows_a_rename_that_git_checks_out_and_is_still_there_on_the_old_branch(project):
    write(project, "a", "1", "2")
    project.commit()
    shutil.copytree(project / "mockups/a", project / "mockups/b")
    shutil.rmtree(project / "mockups/a")
    assert texts(project, "b") == ["1", "2"]
    project.git("checkout", "--", ".")
    assert texts(project, "a") == ["1", "2"]


@pytest.mark.parametrize("carry", [os.rename, shutil.copytree], ids=["moved", "copied"])
def test_history_follows_a_changed_mockups_dir(project, carry):
    write(project, "a", "1", "2")
    write(project, "deleted", "x")
    shutil.rmtree(project / "mockups/deleted")
    carry(project / "mockups", project / "design")
    project.write({"storyd.json": {"mockupsDir": "design"}})
    assert texts(project, "a") == ["1", "2"]
    if carry is os.rename:
        assert texts(project, "deleted") == ["x"]


def test_an_unrelated_mockups_dir_shares_no_history(project):
    write(project, "a", "1", "2")
    project.write({"storyd.json": {"mockupsDir": "design"}, "design/a/spec.json": spec("other")})
    assert texts(project, "a") == ["other"]
    (project / "storyd.json").unlink()
    assert texts(project, "a") == ["1", "2"]


@pytest.mark.parametrize("is_cleaned", [False, True], ids=["as it is", "after git clean"])
def test_a_new_project_at_the_old_path_neither_sees_nor_takes_a_moved_projects_history(project, tmp_path, is_cleaned):
    write(project, "a", "1", "2")
    if is_cleaned:
        shutil.rmtree(project / ".storyd")
    original = moved(project, tmp_path / "elsewhere")
    write(new_project(project.root), "a", "new")
    assert (texts(project, "a"), texts(original, "a")) == (["new"], ["1", "2"])


def test_a_new_project_in_a_deleted_ones_place_starts_afresh(project):
    write(project, "a", "1", "2")
    shutil.rmtree(project.root)
    write(new_project(project.root), "a", "new")
    assert texts(project, "a") == ["new"]


def test_a_fresh_clone_at_the_same_path_has_the_history(project, tmp_path):
    project.commit()
    origin = moved(project, tmp_path / "origin")
    origin.git("clone", "-q", ".", str(project.root))
    write(project, "a", "1", "2")
    shutil.rmtree(project.root)
    origin.git("clone", "-q", ".", str(project.root))
    assert texts(project, "a") == ["1", "2"]


def test_copies_and_worktrees_start_afresh_and_git_sees_nothing_new(project, tmp_path):
    write(project, "a", "1", "2")
    project.commit()
    project.git("worktree", "add", "-q", str(tmp_path / "tree"))
    for other in (copied(project, tmp_path / "copy"), Project(tmp_path / "tree")):
        write(other, "a", "own")
        assert texts(other, "a") == ["2", "own"]
        assert other.git("status", "--porcelain", "-uall") == " M mockups/a/spec.json\n"
    assert texts(project, "a") == ["1", "2"]


@pytest.mark.parametrize("has_birth_times", [True, False], ids=["birth times", "none"])
def test_a_move_to_another_disk_is_followed_and_a_copy_that_asks_first_takes_nothing(
    project, tmp_path, monkeypatch, has_birth_times
):
    if not has_birth_times:
        monkeypatch.setattr(owners, "folder_identity", lambda path: None)
    write(project, "a", "1", "2")
    first, second = copied(project, tmp_path / "first"), copied(project, tmp_path / "second")
    shutil.rmtree(project.root)
    write(first, "a", "3")
    assert (texts(first, "a"), texts(second, "a")) == (["1", "2", "3"], ["1", "2"])


@pytest.mark.parametrize("seed", range(3))
def test_after_any_renames_and_moves_each_mockup_has_its_own_history(tmp_path, seed):
    chance = random.Random(seed)
    projects = [new_project(tmp_path / name) for name in "pq"]
    expected = [{}, {}]
    for step in range(40):
        index = chance.randrange(2)
        project, histories = projects[index], expected[index]
        name, other = chance.sample("abc", 2)
        action = chance.choice(["write", "write", "swap mockups", "swap projects", "move"])
        if action == "write":
            write(project, name, str(step))
            histories.setdefault(name, []).append(str(step))
        elif action == "swap mockups":
            for old, new in ((name, "spare"), (other, name), ("spare", other)):
                if old in histories:
                    (project / f"mockups/{old}").rename(project / f"mockups/{new}")
                    histories[new] = histories.pop(old)
        elif action == "swap projects":
            spare = moved(projects[0], tmp_path / "spare")
            projects = [projects[1], moved(projects[1], projects[0].root)]
            moved(spare, projects[0].root)
        else:
            projects[index] = moved(project, tmp_path / str(step))
    for project, histories in zip(projects, expected, strict=True):
        assert {name: texts(project, name) for name in histories} == histories


@pytest.mark.parametrize("distinct", [2, 60], ids=["two branches", "many commits"])
def test_branch_switches_do_not_push_an_uncommitted_version_out(project, distinct):
    commits = []
    for number in range(distinct):
        project.write({"mockups/a/spec.json": spec(f"commit {number}")}).commit()
        commits.append(project.git("rev-parse", "HEAD").strip())
    write(project, "a", "by a tool")
    project.write({"mockups/a/spec.json": spec("by hand")})
    project.git("add", "-A")
    with workspace_of(project) as workspace:
        for number in range(60):
            # As the watcher records them.
            record_present(workspace, "a", Caller(trusted=False))
            project.git("checkout", "-qf", commits[number % distinct])
    write(project, "a", "later")
    found = texts(project, "a")
    assert found[:2] == ["by a tool", "by hand"] and len(found) == 52


def full_disk(*arguments, **options):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_spec_that_was_saved_is_not_reported_as_failed_for_its_history(project, monkeypatch):
    write(project, "a", "1")
    with monkeypatch.context() as patch:
        patch.setattr(history_module, "replace_file", full_disk)
        written = write(project, "a", "2")
        assert [(issue.code, issue.severity) for issue in written.issues] == [("history-failed", "warning")]
        # That version is nowhere else yet, so it may not be overwritten.
        with pytest.raises(StorydError, match="No space"):
            write(project, "a", "3")
    assert texts(project, "a") == ["1", "2"]


def test_a_note_that_cannot_be_saved_leaves_the_spec_alone_and_one_that_was_is_given(project, monkeypatch):
    project.write({"mockups/a/spec.json": spec(node("hr"))})
    before, real_write = (project / "mockups/a/spec.json").read_bytes(), notes_module.write_project_file
    given = NewNote(anchor=Anchor(path=NODE), text="Thinner")

    def only_the_spec(root, path, content):
        return real_write(root, path, content) if path.endswith("spec.json") else full_disk()

    with service_of(project) as service:
        with monkeypatch.context() as patch, pytest.raises(StorydError, match="No space"):
            patch.setattr(notes_module, "write_project_file", only_the_spec)
            service.annotate("a", given, Caller())
        assert (project / "mockups/a/spec.json").read_bytes() == before
        monkeypatch.setattr(history_module, "replace_file", full_disk)
        note = service.annotate("a", given, Caller())
    assert json.loads((project / "mockups/a/annotations.json").read_text())["annotations"][0]["id"] == note["id"]
    assert note["node"]["id"] in (project / "mockups/a/spec.json").read_text()
