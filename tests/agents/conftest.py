import pytest

from support.project import story_file

STORIES = {
    "src/Button.stories.js": story_file("Actions/Button", "Primary", "Danger"),
    "src/Card.stories.js": story_file("Card", "Basic"),
    "src/Intro.mdx": "import { Meta } from '@storybook/addon-docs/blocks';\n\n<Meta title=\"Intro\" />\n\n# Hello\n",
}


@pytest.fixture
def small(make_project):
    """A project that needs no packages and no compiler."""
    return make_project(STORIES)


@pytest.fixture(scope="module")
def shared_small(make_shared_project):
    return make_shared_project(STORIES)


@pytest.fixture
def tracked(monkeypatch):
    """The suite's environment opts out of telemetry, for the sake of Storybook's. storyd's own is a local file."""
    monkeypatch.delenv("STORYBOOK_DISABLE_TELEMETRY")
    monkeypatch.delenv("DO_NOT_TRACK", raising=False)
