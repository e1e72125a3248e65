"""Imports are most of a first call, so a call loads only the features that it uses."""

import subprocess
import sys

import pytest

from support.environment import fresh_cache
from support.project import story_file

NEVER = (
    "coloraide httpx2 jsonpatch markdown_it mcp playwright starlette tinycss2 uvicorn yaml",
    "storyd.adapters.lsp.features storyd.adapters.mcp storyd.adapters.web.app",
    "storyd.analysis.diff storyd.analysis.editing storyd.analysis.frameworks storyd.analysis.lint",
    "storyd.analysis.search.ranking storyd.analysis.spec",
    "storyd.services.diff storyd.services.editing storyd.services.lint storyd.services.mockup storyd.services.review",
    "storyd.services.stories storyd.services.test storyd.services.tokens",
    "storyd.services.docs.composed storyd.services.docs.export storyd.services.docs.search",
    "storyd.toolsets.docs.icons storyd.toolsets.docs.searching storyd.toolsets.mockup storyd.toolsets.stories",
)
ONLY_TO_SHOW = (
    "storyd.analysis.search storyd.analysis.tokens storyd.analysis.usage storyd.services.api storyd.services.code",
    "storyd.services.docs.libraries.wrappers",
)
# A daemon's own imports, and then a call. A real daemon would go on to load its other services.
CALL = """
import sys
from storyd.adapters.lsp_types import import_lsp_types_unbuilt
import_lsp_types_unbuilt()
import attrs, lsprotocol.types, storyd.adapters.daemon
from storyd_client.cli import main
storyd.adapters.daemon.Connection(None)
code = main()
assert not attrs.has(lsprotocol.types.InitializeParams)
print(*sys.modules, file=sys.stderr)
sys.exit(code)
"""


@pytest.mark.parametrize(
    ("words", "unwanted", "most"),
    [(("docs", "list"), NEVER + ONLY_TO_SHOW, 270), (("docs", "show", "actions-button"), NEVER, 310)],
    ids=["list", "show"],
)
def test_a_first_call_loads_only_what_it_uses(shared_acme, words, unwanted, most):
    command = [sys.executable, "-c", CALL, *words, "--no-attach"]
    call = subprocess.run(command, cwd=shared_acme.root, capture_output=True, text=True)
    assert call.returncode == 0, call.stderr
    loaded = set(call.stderr.split())
    assert loaded & set(" ".join(unwanted).split()) == set()
    assert len([name for name in loaded if name.startswith("storyd.")]) <= most


def test_a_second_daemon_finds_the_generated_methods_of_the_first(make_project, tmp_path, monkeypatch):
    monkeypatch.setenv("STORYD_CACHE_DIR", fresh_cache(tmp_path / "cache"))
    project = make_project({"src/a.stories.js": story_file("A", "One")})
    sizes = []
    for _ in range(2):
        assert list(project.entries()) == ["a--one"]
        project.status()
        project.stop()
        [kept] = (tmp_path / "cache/code").iterdir()
        sizes.append(kept.stat().st_size)
    # Work in the background may have had the time to load a few more classes.
    assert 100_000 < sizes[0] <= sizes[1] < sizes[0] * 1.2
