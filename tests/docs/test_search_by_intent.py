"""How often a search on a real library has a right answer among its first three. Run with -s for the counts."""

import tomllib
from pathlib import Path

import pytest

from support.apps import make_app
from support.packages import corpus
from support.project import Project

QUESTIONS = tomllib.loads(Path(__file__).with_name("questions.toml").read_text())
APPS = {"mantine": "crew-app", "mui": "mui-app", "antd": "antd-app"}


@pytest.fixture(scope="module")
def projects(make_shared_project):
    real = {name: Project(corpus() / name) for name in ("wise", "navikt")}
    yield real | {library: make_app(make_shared_project, app) for library, app in APPS.items()}
    for project in real.values():
        project.stop()


@pytest.mark.parametrize("half", QUESTIONS)
def test_nine_in_ten_questions_are_answered_in_the_first_three(projects, half):
    asked = [(library, row) for library, rows in QUESTIONS[half].items() for row in rows]
    missed = []
    for library, row in asked:
        results = projects[library].call("docs.search", query=row["question"], limit=3)["data"]["results"]
        if not any(result["kind"] == "component" and result["name"] in row["answers"] for result in results):
            missed.append((library, row["question"]))
    print(f"{half}: {len(asked) - len(missed)} of {len(asked)}")
    assert len(missed) <= len(asked) / 10, missed
