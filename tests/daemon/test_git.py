"""`stories changed` under git's own settings, however they are given and whenever they change."""

import contextlib
import os

import pytest

from storyd.toolsets.declare import Client
from storyd.toolsets.host import Host
from storyd.workspace.environment import client_environment
from storyd.workspace.workspace import Workspace
from storyd_shared.errors import StorydError
from support.project import MAIN, Project, story_file

NEW_STORY = {"src/New.stories.js": story_file("New", "S")}


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A committed project, with a home folder of its own."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    monkeypatch.delenv("GIT_CONFIG_GLOBAL", raising=False)
    made = Project(tmp_path / "repo").write({".storybook/main.js": MAIN, "src/a/A.stories.js": story_file("A", "S")})
    made.commit()
    return made


@pytest.fixture
def changed(project):
    with contextlib.closing(Host(Workspace(str(project.root)))) as host:
        yield lambda **given: host.call("stories.changed", given, Client("sdk"))


def ids(outcome):
    return [row["storyId"] for row in outcome.data["stories"]]


def is_ignored(outcome):
    return "New.stories.js" in str(outcome.data["ignoredFiles"])


@contextlib.contextmanager
def as_client_with(**variables):
    token = client_environment.set(os.environ | variables)
    try:
        yield
    finally:
        client_environment.reset(token)


@pytest.mark.skipif(os.getuid() != 0, reason="Only root can give a folder to another user.")
@pytest.mark.parametrize("way", ["GIT_CONFIG_COUNT", "GIT_CONFIG_GLOBAL"])
def test_a_client_can_say_that_another_users_repository_is_safe(project, changed, tmp_path, way):
    project.write(NEW_STORY | {tmp_path / "ci.gitconfig": "[safe]\n\tdirectory = *\n"})
    os.chown(project.root, 12345, 12345)
    with pytest.raises(StorydError, match="dubious ownership"):
        changed()
    variables = {
        "GIT_CONFIG_COUNT": {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "safe.directory", "GIT_CONFIG_VALUE_0": "*"},
        "GIT_CONFIG_GLOBAL": {"GIT_CONFIG_GLOBAL": str(tmp_path / "ci.gitconfig")},
    }
    with as_client_with(**variables[way]):
        assert ids(changed()) == ["new--s"]


def test_one_clients_settings_are_not_served_to_another(project, changed, tmp_path):
    project.write(NEW_STORY | {tmp_path / "hidden": "New.*\n"})
    settings = {"GIT_CONFIG_KEY_0": "core.excludesFile", "GIT_CONFIG_VALUE_0": str(tmp_path / "hidden")}
    with as_client_with(GIT_CONFIG_COUNT="1", **settings):
        assert is_ignored(changed())
    assert not is_ignored(changed())


def test_the_variables_of_a_hook_do_not_point_git_elsewhere(project, changed, tmp_path):
    project.write(NEW_STORY)
    with as_client_with(GIT_DIR=str(tmp_path), GIT_INDEX_FILE=str(tmp_path / "index")):
        assert ids(changed()) == ["new--s"]


def test_each_file_of_settings_is_followed(project, changed, tmp_path):
    project.write(NEW_STORY)
    steps = [
        ({"hidden": "New.*\n"}, True),
        ({".gitconfig": "[include]\n\tpath = more\n"}, True),
        ({"more": "[core]\n\texcludesFile = ~/hidden\n"}, False),
        ({"hidden": ""}, True),
        ({"hidden": "New.*\n"}, False),
        ({".gitconfig": ""}, True),
        ({".config/git/ignore": "New.*\n"}, False),
    ]
    for files, is_seen in steps:
        settle(changed)
        Project(tmp_path).write(files)
        assert is_ignored(changed()) != is_seen, files


def settle(changed):
    """Asks until the answer is one that the daemon keeps."""
    changed()
    changed()


def test_a_submodule_that_git_is_told_to_ignore(project, changed, tmp_path):
    library = Project(tmp_path / "library").write({"size.js": "export const size = 1;"})
    library.commit()
    library.write({"size.js": "export const size = 2;"}).commit()
    project.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", str(library.root), "lib")
    project.git("config", "-f", ".gitmodules", "submodule.lib.ignore", "all")
    story = "import { size } from '../lib/size.js'; export default { title: 'B' }; export const S = { args: { size } };"
    project.write({"src/B.stories.js": story}).commit()
    assert ids(changed()) == []
    project.git("-C", "lib", "checkout", "-q", "HEAD~1")
    assert ids(changed()) == ["b--s"]
    project.git("update-index", "lib")
    assert ids(changed()) == ["b--s"]
    project.git("commit", "-q", "--allow-empty", "-m", "Move")
    assert (ids(changed()), ids(changed(since="HEAD~1"))) == ([], ["b--s"])


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_to_a_file_that_git_is_told_not_to_look_at(project, changed, flag):
    project.git("update-index", flag, "src/a/A.stories.js")
    assert ids(changed()) == []
    project.write({"src/a/A.stories.js": story_file("A", "S", "T")})
    assert "a--t" in ids(changed())


def test_stories_outside_a_sparse_checkout_are_named_and_not_called_deleted(project, changed):
    project.write({"src/b/B.stories.js": story_file("B", "S")}).commit()
    project.replace("src/b/B.stories.js", "S = {}", "S = { args: { a: 1 } }")
    project.commit()
    project.git("sparse-checkout", "set", "--cone", ".storybook", "src/a")
    assert ids(changed()) == []
    text = changed(since="HEAD~1").markdown
    assert "src/b/B.stories.js" in text
    assert "sparse" in text
    assert "no longer exist" not in text
