"""The commands of docs/ci.md, run in shallow clones. What only GitHub can do is checked by actionlint, or stood in for."""

import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from support.packages import copy_packages, sample_packages
from support.programs import conda_environment
from support.project import Project

GUIDE = (Path(__file__).parents[2] / "docs/ci.md").read_text()
WORKFLOW = re.search(r"```yaml\n(.*?)```", GUIDE, re.S)[1]
STEPS = {step.get("name") or step["uses"].partition("@")[0]: step for step in yaml.safe_load(WORKFLOW)["jobs"]["stories"]["steps"]}  # fmt: skip
DEEPENING = re.search(r"## Shallow clones.*?```sh\n(.*?)```", GUIDE, re.S)[1]
STORIES = "src/components/Card/Card.stories.tsx"
# It lists the comment that it was last given, and records each write.
GH = """#!/bin/sh
case "$*" in
  *--jq*) [ -f "$RUNNER_TEMP/calls" ] && echo 77 || true ;;
  *) echo "$*" >> "$RUNNER_TEMP/calls" ;;
esac
"""


def bash(script, folder, **variables):
    programs = os.pathsep.join([str(folder.parent / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]])
    env = os.environ | {"PATH": programs} | variables
    done = subprocess.run(["bash", "-ec", script], cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def origin(make_shared_project):
    """A branch that adds a story, and a base that has gained another since. `merged` is the two together."""
    project = make_shared_project(sample=True)
    project.commit()
    project.git("checkout", "-qb", "topic")
    project.write({STORIES: (project / STORIES).read_text() + "\nexport const Proposed = { ...Basic };\n"}).commit()
    project.git("checkout", "-q", "main")
    project.write(
        {"src/Later.stories.tsx": "export default {};\nexport const Later = { render: () => <p /> };"}
    ).commit()
    project.git("checkout", "-qb", "merged")
    project.git("merge", "-q", "--no-ff", "--no-edit", "topic")
    return project


def clone(origin, folder, branch, depth):
    origin.git("clone", "-q", f"--depth={depth}", f"--branch={branch}", origin.root.as_uri(), str(folder))
    return Project(folder)


def test_the_workflow_is_valid(tmp_path):
    (tmp_path / "stories.yml").write_text(WORKFLOW)
    actionlint = conda_environment("actionlint", "actionlint=1.7.12") / "bin/actionlint"
    done = subprocess.run([actionlint, "stories.yml"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_the_workflow_reports_the_pull_requests_own_change_and_keeps_one_comment(origin, tmp_path):
    checkout = clone(origin, tmp_path / "checkout", "merged", STEPS["actions/checkout"]["with"]["fetch-depth"])
    copy_packages(sample_packages(), checkout / "node_modules")
    Project(tmp_path).write({"bin/gh": GH})
    (tmp_path / "bin/gh").chmod(0o755)
    runner = {"RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": str(tmp_path / "job.md"), "NUMBER": "5"}
    runner |= {"GITHUB_REPOSITORY": "acme/ui", "REPORT_URL": "https://example.com/report"}
    try:
        for name in ("Compare", "Test", "Summarise", "Comment", "Comment"):
            bash(STEPS[name]["run"], checkout.root, **runner)
    finally:
        checkout.stop()
    summary = (tmp_path / "job.md").read_text()
    assert "1 story new" in summary and "Card: Proposed" in summary and "Later" not in summary
    assert summary.startswith(re.search(r'startswith\("(.*?)"\)', STEPS["Comment"]["run"])[1])
    assert len(list(tmp_path.glob("report/pictures/*.png"))) == 1 and (tmp_path / "report/index.html").is_file()
    assert "Proposed" in [
        case.get("name") for case in ElementTree.parse(tmp_path / "report/junit.xml").iter("testcase")
    ]
    calls = [line.partition(" --field")[0] for line in (tmp_path / "calls").read_text().splitlines()]
    assert calls == ["api repos/acme/ui/issues/5/comments", "api --method PATCH repos/acme/ui/issues/comments/77"]
    assert checkout.git("status", "--porcelain") == ""


def test_a_shallow_clone_of_the_branch_is_told_so_and_then_deepened(origin, tmp_path):
    checkout = clone(origin, tmp_path / "checkout", "topic", 1)
    *fetching, last = DEEPENING.strip().split("\n")
    try:
        error = checkout.json("stories", "diff", "origin/main", exit_code=1)["error"]
        assert error["code"] == "git-ref-unknown" and "shallow" in error["message"]
        assert last.startswith('storyd stories diff "origin/$BASE"')
        bash("\n".join(fetching), checkout.root, BASE="main")
        listed = checkout.text("stories", "changed", "origin/main")
    finally:
        checkout.stop()
    assert "layout-card--proposed" in listed and "later" not in listed
