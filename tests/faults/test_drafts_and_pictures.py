"""Drafts, the code tools, pictures and shared copies, under a full disk, a kill and many clients."""

import json
import resource
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from faults.trouble import ending, family_of, set_room, start_daemon, until, with_full_disk
from support.environment import fresh_cache
from support.project import STORYD

DRAFT = "export function Home() {{ const [n] = useState(1); return <Badge>{text} {{n}}</Badge>; }}"
READS = (
    ("docs", "search", "button"),
    ("docs", "tokens", "brand"),
    ("code", "usages", "Button"),
    ("code", "audit"),
    ("code", "lint"),
    ("mockup", "read-spec", "sign-in", "--form", "tsx"),
    ("mockup", "export", "sign-in"),
)
DIFF = ("stories", "diff", "--stories", "actions-button--primary")


@pytest.fixture
def project(make_project, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setenv("STORYD_CACHE_DIR", fresh_cache(tmp_path / "cache"))
    project = make_project(sample=True, packages="copy")
    project.commit()
    project.replace("src/components/Button/button.css", "border-radius: 6px", "border-radius: 12px")
    return project


def answers(project, calls):
    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(lambda words: project.run(*words, "--json").stdout, calls))


def test_on_a_full_disk_many_clients_read_and_a_draft_is_refused_whole(project):
    daemon = start_daemon(project, with_full_disk)
    with_no_room = answers(project, READS * 2)
    refused = project.json("mockup", "write-spec", "home", "--tsx", DRAFT.format(text="Lost"), exit_code=1)
    assert refused["error"]["code"] == "write-failed"
    assert not (project / "mockups/home/spec.json").exists()

    set_room(daemon, resource.RLIM_INFINITY)
    project.stop()
    assert with_no_room == answers(project, READS) * 2
    assert not any("error" in json.loads(answer) for answer in with_no_room)
    assert project.json("mockup", "write-spec", "home", "--tsx", DRAFT.format(text="Kept"))["ok"]


def test_drawing_on_a_full_disk_fails_by_name_and_works_again_with_room(project, tmp_path):
    project.replace("src/components/Button/Button.tsx", "loading?:", "busy?: boolean; loading?:")
    share = ("share", "sign-in", "-o", tmp_path / "site")
    project.text(*share)
    earlier = {path: path.read_bytes() for path in (tmp_path / "site").rglob("*") if path.is_file()}
    project.text("stories", "screenshot", "actions-button--ghost")
    daemon = psutil.Process(project.status()["pid"])

    set_room(daemon, 0)
    for words in (("stories", "screenshot", "actions-button--danger"), DIFF, ("code", "api-changes"), share):
        assert project.json(*words, exit_code=1)["error"]["code"] == "write-failed", words
    assert {path: path.read_bytes() for path in (tmp_path / "site").rglob("*") if path.is_file()} == earlier

    set_room(daemon, resource.RLIM_INFINITY)
    assert project.json(*DIFF)["changed"][0]["causes"][0]["property"] == "border-radius"
    assert [change["prop"] for change in project.json("code", "api-changes")["changes"]] == ["busy"]


def test_drawing_outlives_a_killed_daemon_and_serves_many_clients(project):
    daemon = project.status()["pid"]
    with subprocess.Popen([STORYD, *DIFF, "--json"], cwd=project.root, stdout=subprocess.PIPE) as call:
        until(lambda: project.status().get("oldStorybook"))
        with ending(family_of(daemon)):
            psutil.Process(daemon).kill()
        assert len(json.loads(call.communicate()[0])["changed"]) == 1

    shots = (("stories", "screenshot", "actions-button--ghost"), ("mockup", "screenshot", "sign-in"))
    first, second, *pictures = map(json.loads, answers(project, (DIFF, DIFF, *shots, *shots)))
    assert first["changed"] == second["changed"] != []
    assert pictures[:2] == pictures[2:] and all(picture["width"] for picture in pictures)
    assert project.git("status", "--porcelain") == " M src/components/Button/button.css\n"
