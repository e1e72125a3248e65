import re

import pytest

from changes.browser import chromium
from support.mockups import node, spec
from viewer.pages import link, tabs_in
from viewer.parts import PARTS


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def open_tab(browser):
    with tabs_in(browser) as open_tab:
        yield open_tab


@pytest.fixture(scope="module")
def project(make_shared_project):
    project = make_shared_project(PARTS, packages="copy")
    # Vite reloads a page while it is still finding dependencies, which a screenshot sits out.
    project.write({"mockups/warm/spec.json": spec(node("Alone"), node("parts--counter"))})
    project.text("mockup", "screenshot", "warm")
    return project


@pytest.fixture
def name(request):
    return re.sub(r"[^a-z0-9]+", "-", request.node.name)[5:60].strip("-")


@pytest.fixture
def save(project, name):
    return lambda content: project.write({f"mockups/{name}/spec.json": content})


@pytest.fixture
def view(project, name, save, open_tab):
    def view(content):
        save(content)
        return open_tab(link(project, name))

    return view
