"""The Python SDK."""

import re
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from storyd_client.sdk import Storyd, StorydError
from support.project import story_file

CALLS = [
    ("docs.list", {"withStoryIds": True}),
    ("docs.show", {"id": "actions-button"}),
    ("docs.show", {"id": "buton"}),
    ("docs.search", {"query": "alert"}),
    ("stories.findByComponent", {"componentPaths": ("Button/Button.tsx",)}),
    ("stories.instructions", None),
    ("mockup.readSpec", {"mockup": "sign-in"}),
]


def test_the_local_mode_gives_the_daemons_answers_and_leaves_nothing_running(acme):
    children = set(psutil.Process().children(recursive=True))
    with Storyd(acme / "src/components", mode="local") as storyd:
        local = [storyd.describe(), *(storyd.call(*call) for call in CALLS)]
    assert set(psutil.Process().children(recursive=True)) <= children
    assert not acme.json("status")["running"]

    storyd = Storyd(acme / "src/components")
    assert [storyd.describe(), *(storyd.call(*call) for call in CALLS)] == local
    assert [outcome.ok for outcome in local[1:]] == [True, True, False, True, True, True, True]
    assert local[2].data == acme.json("docs", "show", "actions-button")
    assert local[5].data["results"][0]["files"] == ["src/components/Button/Button.tsx"]


@pytest.mark.parametrize("mode", ["auto", "local"])
def test_answers_are_fresh_and_belong_to_the_caller(small, mode):
    def components():
        return storyd.call("docs.list").data["manifests"]["componentManifest"]["components"]

    with Storyd(small.root, mode=mode) as storyd:
        components().clear()
        assert list(components()) == ["actions-button", "card"]
        small.write({"src/Tag.stories.js": story_file("Tag", "One")})
        assert list(components()) == ["actions-button", "card", "tag"]
    with pytest.raises(StorydError, match="closed"):
        components()


@pytest.mark.parametrize("mode", ["auto", "local"])
@pytest.mark.parametrize(
    ("call", "code", "hint"),
    [
        (("docs.shw", {}), "tool-unknown", 'Did you mean "docs.show"?'),
        (("docs.show", {"id": 1}), "input-invalid", "id: Expected string"),
    ],
)
def test_a_failure_is_an_error_with_a_code(shared_small, mode, call, code, hint):
    with Storyd(shared_small.root, mode=mode) as storyd, pytest.raises(StorydError, match=re.escape(hint)) as raised:
        storyd.call(*call)
    assert raised.value.code == code


def test_attaching_needs_a_daemon_and_never_starts_one(small):
    storyd = Storyd(small.root, mode="attached")
    with pytest.raises(StorydError) as raised:
        storyd.describe()
    assert (raised.value.code, small.json("status")["running"]) == ("daemon-absent", False)
    small.status()
    (show,) = (tool for tool in storyd.describe() if tool.tool == "docs.show")
    assert (show.effect, show.input_schema["required"]) == ("read", ["id"])


def test_the_example_in_the_manual_runs_and_type_checks(shared_acme, tmp_path):
    manual = (Path(__file__).parents[2] / "docs/sdk.md").read_text()
    (tmp_path / "example.py").write_text(re.search(r"```python\n(.*?)```", manual, re.S)[1])
    ran = subprocess.run(
        [sys.executable, tmp_path / "example.py"], cwd=shared_acme.root, capture_output=True, text=True
    )
    assert "loading?: boolean" in ran.stdout, ran.stderr
    mypy = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "example.py"]
    checked = subprocess.run(mypy, cwd=tmp_path, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout
