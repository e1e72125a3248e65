import pytest
from hypothesis import settings

from storyd_client.demo import copy_sample
from support.environment import isolated
from support.packages import FULL, copy_packages, sample_packages
from support.project import MAIN, Project
from support.slices import left_out

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=2000 if FULL else 150)
settings.load_profile("seeded")


def pytest_collection_modifyitems(config, items):
    """Tests that are asked for by path or by keyword all run."""
    if FULL or config.option.file_or_dir or config.option.keyword:
        return
    skipped = left_out(item.nodeid for item in items)
    config.hook.pytest_deselected(items=[item for item in items if item.nodeid in skipped])
    items[:] = [item for item in items if item.nodeid not in skipped]


@pytest.fixture(scope="session", autouse=True)
def _environment():
    with isolated():
        yield


def _projects(tmp_path_factory):
    made = []

    def make(files=None, *, sample=False, packages=False, name="project"):
        """`packages` is True for a link to the sample's node_modules, "copy" for a copy, or another folder to link."""
        project = Project(tmp_path_factory.mktemp("p") / name)
        made.append(project)
        if sample:
            copy_sample(project.root)
        elif not any(path.startswith(".storybook/main.") or path == "storyd.json" for path in files or {}):
            project.write({".storybook/main.js": MAIN})
        project.write({"package.json": {"private": True, "type": "module"}} if not sample else {})
        if packages == "copy":
            copy_packages(sample_packages(), project / "node_modules")
        elif packages:
            (project / "node_modules").symlink_to(sample_packages() if packages is True else packages)
        return project.write(files or {})

    yield make
    for project in made:
        project.stop()


@pytest.fixture
def make_project(tmp_path_factory):
    yield from _projects(tmp_path_factory)


@pytest.fixture(scope="module")
def make_shared_project(tmp_path_factory):
    """For projects that a module's tests share, with one daemon."""
    yield from _projects(tmp_path_factory)


@pytest.fixture
def acme(make_project):
    """A copy of the sample project to edit."""
    return make_project(sample=True, packages=True)


@pytest.fixture(scope="module")
def shared_acme(make_shared_project):
    """The sample project, for tests that only read it."""
    return make_shared_project(sample=True, packages=True)
