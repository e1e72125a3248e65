import pytest

from storyd.services.tokens.service import token_catalog
from storyd.workspace.caller import Caller
from storyd.workspace.workspace import Workspace
from support.project import Project


@pytest.fixture
def read_catalog(tmp_path):
    """Writes files and reads their tokens, with no daemon."""

    def read(files, packages=None):
        project = Project(tmp_path / "my project").write({"package.json": {"private": True}} | files)
        if packages:
            (project / "node_modules").symlink_to(packages)
        workspace = Workspace(str(project.root), watch=False)
        try:
            return workspace.read(token_catalog, Caller())
        finally:
            workspace.close()

    return read
