import contextlib
import subprocess

import pytest

from storyd.toolsets.declare import Client
from storyd.toolsets.host import Host
from storyd.workspace.workspace import Workspace
from support.project import MAIN, Project


class LiveProject(Project):
    """A committed project with a watching host in this process, which spares each case the start of a daemon."""

    def __init__(self, root):
        super().__init__(root)
        self.host = Host(Workspace(str(root)))

    def commit(self, message="Commit"):
        """Commits all of the repository, in which the project may be only a folder."""
        Project(self.git("rev-parse", "--show-toplevel").strip()).commit(message)

    def ask(self, tool, **arguments):
        return self.host.call(tool, arguments, Client("sdk"))

    def changed(self, **arguments):
        return self.ask("stories.changed", **arguments).data

    def changed_ids(self, **arguments):
        return {row["storyId"] for row in self.changed(**arguments)["stories"]}

    def apply(self, edits):
        """Takes {path: new content, (old text, new text), or None to delete it}."""
        for path, edit in edits.items():
            if edit is None:
                (self / path).unlink()
            elif isinstance(edit, tuple):
                self.replace(path, *edit)
            else:
                self.write({path: edit})


@pytest.fixture
def live(tmp_path):
    with contextlib.ExitStack() as stack:

        def make(files, *, folder="."):
            """`folder` is where the project sits in its repository."""
            top = Project(tmp_path / "a repo")
            manifest = {"type": "module", "dependencies": dict.fromkeys(["react", "storybook", "vue", "dep"], "1")}
            Project(top / folder).write({".storybook/main.js": MAIN, "package.json": manifest}).write(files)
            top.write({".gitignore": "node_modules\ndist\n"}).commit()
            project = LiveProject((top / folder).resolve())
            stack.callback(project.host.close)
            return project

        yield make


@pytest.fixture
def sample(committed_acme):
    """The module's one committed sample, put back after each test."""
    yield committed_acme
    committed_acme.git("reset", "-q", "--hard")
    committed_acme.git("clean", "-qfd")


@pytest.fixture
def git_runs(monkeypatch):
    """Every git command that this process starts from now on."""
    commands, start = [], subprocess.Popen

    def record(command, **options):
        commands.extend([command] * (command[:2] == ["git", "--no-optional-locks"]))
        return start(command, **options)

    monkeypatch.setattr(subprocess, "Popen", record)
    return commands
