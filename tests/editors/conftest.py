import pytest
from lsprotocol import converters, types
from pytest_lsp import client_capabilities

from editors.samples import FILES
from support.editor import editor_on


def _vscode():
    """pytest-lsp's record of VS Code is from 1.65. These came later, and the extension's client library sends them."""
    converter = converters.get_converter()
    recorded = converter.unstructure(client_capabilities("visual-studio-code"))
    recorded["workspace"]["inlayHint"] = {"refreshSupport": True}
    recorded["textDocument"]["inlayHint"] = {}
    return converter.structure(recorded, types.ClientCapabilities)


@pytest.fixture(params=["vscode", "neovim"])
def capabilities(request):
    return _vscode() if request.param == "vscode" else client_capabilities("neovim")


@pytest.fixture(scope="module")
def shop(make_shared_project):
    """For tests that write nothing to the disk."""
    return make_shared_project(FILES, sample=True, packages=True)


@pytest.fixture
def own_shop(make_project):
    return make_project(FILES, sample=True, packages=True)


@pytest.fixture
async def editor(shop, capabilities):
    async with editor_on(shop, capabilities) as editor:
        yield editor
