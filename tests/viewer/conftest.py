import pytest

from changes.browser import chromium
from viewer.pages import tabs_in


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def open_tab(browser):
    with tabs_in(browser) as open_tab:
        yield open_tab
