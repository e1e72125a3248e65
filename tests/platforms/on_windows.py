"""For Windows alone. `run.py` runs this."""

import json
import os
import sys

import httpx2
import pytest

from storyd.workspace.caller import Caller
from storyd.workspace.child import run_child
from storyd_shared.errors import StorydError
from support.mockups import node, spec
from support.packages import sample_packages


def test_words_reach_a_cmd_program_as_text(tmp_path):
    (tmp_path / "echo.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    (tmp_path / "my tool.cmd").write_text(f'@"{sys.executable}" "%~dp0echo.py" %*\n')
    words = ["a & echo made > made.txt", "%PATH%", "a|b^c<d>", "!x!", "", "C:\\a b\\", "(字)"]
    environment = os.environ | {"PATH": str(tmp_path)}
    result = run_child(["my tool", *words], Caller(), cwd=str(tmp_path), seconds=60, env=environment)
    assert json.loads(result.stdout) == words
    assert not (tmp_path / "made.txt").exists()
    with pytest.raises(StorydError, match="quotation mark"):
        run_child(["my tool", 'a" & echo'], Caller(), cwd=str(tmp_path), seconds=60, env=environment)


def test_a_file_that_stays_open_is_kept_and_the_cause_is_named(make_project):
    project = make_project()
    assert project.call("mockup.writeSpec", mockup="plan", spec=spec(node("p", "Old")))["ok"]
    with open(project / "mockups/plan/spec.json", "rb") as reader:
        with pytest.raises(StorydError, match="holds the file open"):
            project.call("mockup.writeSpec", mockup="plan", spec=spec(node("p", "New")))
        assert b"Old" in reader.read()


def test_storybook_is_started_for_the_sample(make_project):
    project = make_project(sample=True)
    # Wine makes no junctions, so the packages are lent.
    packages = sample_packages()
    packages.rename(project / "node_modules")
    try:
        assert "(290 props)" in project.text("docs", "show", "button")
        assert project.text("check") == "No problems.\n"
        assert "actions-button--danger" in project.text("stories", "preview", "--stories", "actions-button--danger")
        address = project.status()["storybook"]["url"]
        assert "actions-button--danger" in httpx2.get(f"{address}/index.json", timeout=120).json()["entries"]
    finally:
        project.stop()
        (project / "node_modules").rename(packages)
