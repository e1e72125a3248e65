import pytest

from storyd.services.code.in_app import app_use
from storyd.services.code.index import usage_index
from storyd.services.code.meanings import counted_id, own_components
from storyd.toolsets.code.usages import usages_outcome
from storyd.workspace.caller import Caller
from storyd.workspace.workspace import Workspace
from support.project import MAIN, Project


class OpenProject(Project):
    """A project that is read with no daemon."""

    def __init__(self, root):
        super().__init__(root)
        self.workspace = Workspace(str(root), watch=False)

    def read(self, question, *arguments):
        return self.workspace.read(lambda snapshot: question(snapshot, *arguments), Caller())

    def answer(self, of):
        return self.read(usages_outcome, of, "search")

    def usages(self, of, file=None):
        outcome = self.answer(of)
        assert outcome.ok, outcome.markdown
        return [usage for usage in outcome.data["usages"] if file in (None, usage["file"])]

    def props(self, of, file=None):
        return [usage["props"] for usage in self.usages(of, file)]

    def app_counts(self):
        """Each component's uses in the app by its id: as `docs show` counts them, and as the index does."""

        def counts(snapshot):
            entries, index = own_components(snapshot), usage_index(snapshot)
            shown = {entry.id: app_use(snapshot, entry).count for entry in entries}
            return shown, {entry.id: index.counts(counted_id(snapshot, entry))["app"] for entry in entries}

        return self.read(counts)


@pytest.fixture(scope="module")
def open_project(tmp_path_factory):
    opened = []

    def open_project(files, *, framework="react", inside="", packages=None):
        """Writes files into a repository, and opens the project in its folder `inside`."""
        top = tmp_path_factory.mktemp("usages") / "my repository"
        main = MAIN.replace("@storybook/react-vite", f"@storybook/{framework}-vite")
        Project(top / inside).write({".storybook/main.js": main, "package.json": {"private": True}})
        Project(top).write(files)
        if packages:
            (top / "node_modules").symlink_to(packages)
        opened.append(OpenProject(top / inside))
        return opened[-1]

    yield open_project
    for project in opened:
        project.workspace.close()
