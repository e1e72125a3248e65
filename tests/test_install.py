"""storyd as users get it: from a wheel or a git URL, with nothing of the checkout in reach."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import project as project_module
from support.editor import editor_on
from support.packages import FULL, run_tool
from support.programs import conda_environment
from support.project import Project

CHECKOUT = Path(__file__).parents[1]
NEWEST_PYTHON = "3.14"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The files as they are now, committed or not."""
    copy = Project(tmp_path_factory.mktemp("repository"))
    for name in run_tool("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT).split(
        "\0"
    ):
        if (CHECKOUT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, copy / name)
    copy.commit()
    return copy.root


@pytest.mark.parametrize("source", ["wheel", "git"] if FULL else ["wheel"])
async def test_an_installed_storyd_does_the_whole_job(source, repository, tmp_path, monkeypatch):
    requirement = f"storyd @ git+file://{repository}"
    python = sys.executable
    if source == "wheel":
        python = conda_environment("newest-python", f"python={NEWEST_PYTHON}") / "bin/python"
        run_tool("uv", "build", "--wheel", "--out-dir", tmp_path, cwd=repository)
        (requirement,) = tmp_path.glob("*.whl")
    run_tool("uv", "venv", "--python", python, tmp_path / "env", cwd=tmp_path)
    run_tool("uv", "pip", "install", "--python", tmp_path / "env", requirement, cwd=tmp_path)
    monkeypatch.setattr(project_module, "STORYD", str(tmp_path / "env/bin/storyd"))

    sample = Project(tmp_path / "a sample")
    try:
        demo = subprocess.run(
            [project_module.STORYD, "demo", sample.root], cwd=tmp_path, capture_output=True, text=True
        )
        assert demo.returncode == 0, demo.stdout + demo.stderr
        assert "loading?: boolean = false;" in demo.stdout
        assert re.search(r'spec.json:\d+:\d+: error: .*Did you mean "primary"', demo.stdout)
        assert "element-raw" in demo.stdout
        assert "src/components/Dialog/Dialog.tsx:11" in demo.stdout.partition("api-changes")[2]
        assert "actions-button--primary" in demo.stdout.partition("stories changed")[2]
        assert sample.text("check") == "No problems.\n"

        # A computed config needs the script that the wheel carries for Node.
        sample.replace(".storybook/main.ts", "stories: [", "stories: () => [")
        assert len(sample.json("index")["entries"]) == 21
        async with sample.mcp() as agent, editor_on(sample) as editor:
            assert "loading?" in (await agent.call_tool("docs-show", {"id": "button"})).content[0].text
            spec = "mockups/sign-in/spec.json"
            editor.open(spec, (sample / spec).read_text().replace('"Button"', '"Buton"'))
            assert (await editor.diagnostics(spec, until=bool))[0].code == "type-unknown"
    finally:
        sample.stop()
