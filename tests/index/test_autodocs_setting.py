"""`docs.autodocs`, which only Storybook 8 reads."""

import pytest

STORIES = {
    "src/Plain.stories.js": "export default { title: 'Plain' }; export const A = {};",
    "src/Tagged.stories.js": "export default { title: 'Tagged', tags: ['autodocs'] }; export const A = {};",
    "src/Without.stories.js": "export default { title: 'Without', tags: ['!autodocs'] }; export const A = {};",
}
CASES = {
    "on in 8": ("^8.6.0", "true", ["plain--docs", "tagged--docs"]),
    "off in 8": ("^8.6.0", "false", []),
    "by tag in 8": ("^8.6.0", "'tag'", ["tagged--docs"]),
    "on in 9": ("^9.0.0", "true", ["tagged--docs"]),
    "off in 9": ("^9.0.0", "false", ["tagged--docs"]),
}


@pytest.fixture(scope="module")
def project(make_shared_project):
    return make_shared_project(STORIES)


@pytest.mark.parametrize("name", CASES)
def test_pages(project, name):
    version, setting, pages = CASES[name]
    main = f"export default {{ stories: ['../src/*.stories.js'], docs: {{ autodocs: {setting} }} }};"
    project.write({"package.json": {"devDependencies": {"storybook": version}}, ".storybook/main.js": main})
    assert [id for id in project.entries() if id.endswith("--docs")] == pages
