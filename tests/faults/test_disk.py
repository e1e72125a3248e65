"""The disk is full, forbids something, or changes under the daemon."""

import errno
import os
import resource
import shutil
from pathlib import Path

import psutil
import pytest

from faults.trouble import (
    ONE_STORY,
    ending,
    failing_calls,
    family_of,
    heeding_permissions,
    props_of,
    set_room,
    start_daemon,
    with_full_disk,
    write_mockup,
)
from storyd.workspace.caller import Caller
from storyd.workspace.compiler.supply import find_compiler
from storyd_shared.errors import StorydError
from support.environment import fresh_cache
from support.project import Project, story_file
from support.wire import McpPipe

BUTTON = "src/components/Button/Button.tsx"
DRAFT = "mockups/draft/spec.json"


@pytest.fixture(autouse=True)
def _no_bytecode(monkeypatch):
    """On a disk with little room, Python keeps a cut-off .pyc, which would break every later test."""
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")


def refusal(work):
    with pytest.raises(StorydError) as raised:
        work()
    return raised.value


@pytest.fixture
def own_folders(tmp_path, monkeypatch):
    """A cache and a state folder that no other test uses."""
    monkeypatch.setenv("STORYD_CACHE_DIR", fresh_cache(tmp_path / "cache"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return tmp_path


def add_prop(project, name):
    project.replace(BUTTON, "loading?:", f"{name}?: 1; loading?:")
    project.replace(BUTTON, "btn-primary", f"btn-{name}")


def test_on_a_full_disk_reads_answer_and_a_write_is_refused_whole(acme, own_folders):
    write_mockup(acme, "Kept")
    acme.commit()
    daemon = start_daemon(acme, with_full_disk)
    add_prop(acme, "busy")
    assert "busy" in props_of(acme, "button")
    assert acme.call("stories.changed")["data"]["stories"]
    before = (acme / DRAFT).read_bytes()
    for room in (0, 1000):
        set_room(daemon, room)
        error = refusal(lambda: write_mockup(acme, "Lost " * 1000))
        assert (error.code, "File too large" in error.message) == ("write-failed", True)
        assert (acme / DRAFT).read_bytes() == before
    assert acme.git("status", "--porcelain") == f" M {BUTTON}\n"

    set_room(daemon, resource.RLIM_INFINITY)
    assert write_mockup(acme, "Later")["ok"]
    assert len(acme.call("mockup.history", mockup="draft")["data"]["versions"]) == 2
    with ending(family_of(daemon.pid)):
        acme.stop()


def test_a_config_that_could_not_be_run_on_a_full_disk_is_run_once_there_is_room(make_project):
    project = make_project(
        ONE_STORY | {".storybook/main.js": "export default { stories: () => ['../src'].map(String) };"}
    )
    daemon = start_daemon(project, with_full_disk)
    assert "cannot be written" in project.diagnostics()[0]["message"]
    set_room(daemon, resource.RLIM_INFINITY)
    assert list(project.entries()) == ["a--s"]


def test_a_daemon_that_could_write_no_record_stays(make_project, monkeypatch):
    monkeypatch.setenv("STORYD_IDLE_SECONDS", "60")
    project = make_project(ONE_STORY)
    daemon = start_daemon(project, with_full_disk)
    assert project.runtime.recorded_pid() is None
    with pytest.raises(psutil.TimeoutExpired):
        daemon.wait(2.5)


def set_modes(top, folders, files):
    for folder, _, names in os.walk(top):
        os.chmod(folder, folders)
        for path in (Path(folder, name) for name in names):
            if not path.is_symlink():
                path.chmod(files)


def test_a_read_only_project_is_read_and_a_write_says_why_not(acme):
    acme.commit()
    add_prop(acme, "locked")
    set_modes(acme.root, 0o555, 0o444)
    start_daemon(acme, heeding_permissions)
    assert "locked" in props_of(acme, "button")
    assert acme.call("stories.changed")["data"]["stories"]
    assert acme.diagnostics() == []
    error = refusal(lambda: write_mockup(acme, "No"))
    assert (error.code, "Permission denied" in error.message) == ("write-failed", True)
    set_modes(acme.root, 0o755, 0o644)
    assert write_mockup(acme, "Yes")["ok"]


def test_a_home_that_cannot_be_written_costs_no_read(acme, own_folders):
    (own_folders / "state").mkdir()
    for name in ("state", "cache"):
        (own_folders / name).chmod(0o555)
    start_daemon(acme, heeding_permissions)
    assert "loading" in props_of(acme, "button")
    assert acme.call("mockup.readSpec", mockup="sign-in")["ok"]
    assert acme.call("mockup.list")["ok"]
    assert acme.diagnostics() == []
    assert refusal(lambda: write_mockup(acme, "No")).code == "write-failed"
    assert not (acme / DRAFT).exists()


@pytest.mark.parametrize("watcher", ["inotify", "stat"])
@pytest.mark.parametrize(("path", "mode"), [("src/shut", 0), ("src/shut", 0o444), ("src/shut/B.stories.js", 0)])
def test_what_cannot_be_read_is_named_until_it_can(make_project, monkeypatch, watcher, path, mode):
    monkeypatch.setenv("STORYD_WATCHER", watcher)
    project = make_project(ONE_STORY | {"src/shut/B.stories.js": story_file("B", "S")})
    start_daemon(project, heeding_permissions)
    (project / path).chmod(mode)
    assert list(project.entries()) == ["a--s"]
    (problem,) = project.diagnostics()
    assert (problem["code"], problem["file"].startswith("src/shut")) == ("file-unreadable", True)
    assert "src/shut" in project.call("docs.list")["markdown"]
    (project / path).chmod(0o755)
    assert (list(project.entries()), project.diagnostics()) == (["a--s", "b--s"], [])


@pytest.mark.parametrize("path", [".storybook", ".storybook/main.js", "storyd.json"])
def test_a_config_that_cannot_be_read_is_named(make_project, path):
    project = make_project(
        ONE_STORY | {"storyd.json": {}, ".storybook/main.js": "export default { stories: ['../src'] };"}
    )
    if path != "storyd.json":
        (project / "storyd.json").unlink()
    (project / path).chmod(0)
    result = project.run("docs", "list", preexec_fn=heeding_permissions)
    (project / path).chmod(0o755)
    assert "Permission denied" in result.stdout + result.stderr
    assert "Traceback" not in result.stderr


def test_links_that_loop_and_files_that_are_no_files_stop_no_tool(acme):
    acme.commit()
    loops = {
        "src/Self.stories.tsx": "Self.stories.tsx",
        "src/ping": "pong",
        "src/pong": "ping",
        "src/up": "..",
        "src/components/tsconfig.json": "tsconfig.json",
        "src/components/node_modules": "node_modules",
        "mockups/round": ".",
    }
    for name, target in loops.items():
        (acme / name).symlink_to(target)
    os.mkfifo(acme / "src/Pipe.stories.tsx")
    os.mkfifo(acme / "src/lib/.gitignore")
    (acme / "src/Endless.stories.tsx").symlink_to("/dev/zero")
    acme.replace(BUTTON, "import ", "import '../../ping/x';\nimport '../../up/src/up/src/lib/cx';\nimport ")
    assert len(acme.entries()) == 21
    assert "loading" in props_of(acme, "button")
    assert acme.call("docs.search", query="spinner")["data"]["results"]
    (acme / "src/lib/.gitignore").unlink()  # Git itself would wait on it.
    assert "actions-button--danger" in {row["storyId"] for row in acme.call("stories.changed")["data"]["stories"]}
    assert acme.call("mockup.list")["ok"]


def test_links_between_folders_do_not_multiply_the_work(make_project):
    """Followed naively, these give 14! paths."""
    project = make_project(ONE_STORY | {f"src/p{n}/index.js": "" for n in range(14)})
    for one in range(14):
        for other in range(14):
            (project / f"src/p{one}/to{other}").symlink_to(f"../p{other}")
    assert list(project.entries()) == ["a--s"]


@pytest.mark.parametrize("watcher", ["inotify", "stat"])
@pytest.mark.parametrize(
    "confine",
    [failing_calls(errno.ENOSPC, "inotify_add_watch"), failing_calls(errno.EMFILE, "inotify_init", "inotify_init1")],
    ids=["no watches", "no instances"],
)
def test_with_no_inotify_left_answers_stay_fresh_and_status_says_so(make_project, monkeypatch, watcher, confine):
    monkeypatch.setenv("STORYD_WATCHER", watcher)
    project = make_project(ONE_STORY)
    start_daemon(project, confine)
    for number in range(20):
        project.write(
            {
                f"src/{number}/B.stories.js": story_file(f"B{number}", "S"),
                "src/A.stories.js": story_file("A", f"S{number}"),
            }
        )
        assert set(project.entries()) == {f"a--s-{number}", *(f"b{n}--s" for n in range(number + 1))}
    assert "checked by stat" in project.status()["watcher"]["note"]


@pytest.mark.parametrize(
    "remove", [shutil.rmtree, lambda root: root.rename(root.with_name("moved"))], ids=["removed", "moved"]
)
def test_a_project_that_is_gone_is_said_to_be_and_its_daemon_leaves(make_project, remove):
    project = make_project(ONE_STORY)
    with ending([start_daemon(project)]), McpPipe(project) as agent:
        assert "- A (a)" in agent.call_tool("docs-list", {})
        remove(project.root)
        assert "project-missing" in agent.call_tool("docs-list", {})
        moved = Project(project.root.with_name("moved"))
        if moved.root.exists():
            assert list(moved.entries()) == ["a--s"]
            moved.stop()


@pytest.mark.parametrize("watcher", ["inotify", "stat"])
def test_a_folder_above_the_project_is_moved_and_replaced(make_project, monkeypatch, watcher):
    monkeypatch.setenv("STORYD_WATCHER", watcher)
    project = make_project(ONE_STORY, name="outer/project")
    assert list(project.entries()) == ["a--s"]
    outer = project.root.parent
    shutil.copytree(outer.rename(outer.with_name("old")), outer)
    project.write({"src/A.stories.js": story_file("A", "New")})
    assert list(project.entries()) == ["a--new"]


def test_node_modules_is_removed_and_installed_again(make_project):
    def install(prop):
        # npm gives every file of a package the same old time, and the two versions are of one size.
        project.write(
            {
                "node_modules/kit/index.d.ts": f"export interface Base {{ {prop}: 1 }}",
                "node_modules/kit/package.json": {"name": "kit"},
            }
        )
        for path in project.root.glob("node_modules/kit/*"):
            os.utime(path, (499162500, 499162500))

    project = make_project(
        {
            "src/Thing.tsx": "import type { Base } from 'kit'; interface P extends Base { own: 1 } export const Thing = (p: P) => null;",
            "src/Thing.stories.tsx": "import { Thing } from './Thing'; export default { component: Thing }; export const A = {};",
        }
    )
    install("old")
    assert props_of(project, "thing") == {"own", "old"}
    for prop, is_asked_between in (("new", True), ("mid", False), ("end", False)):
        shutil.rmtree(project / "node_modules")
        if is_asked_between:
            assert '`Base` from "kit"' in project.call("docs.show", id="thing")["markdown"]
        if prop == "end":
            project.stop()
        install(prop)
        assert props_of(project, "thing") == {"own", prop}


DAMAGE = {
    "emptied": lambda content: b"",
    "cut": lambda content: content[: len(content) // 2],
    "zeroed": lambda content: bytes(len(content)),
    "of another version": lambda content: b'{"version": 999, "more": [1]}\n',
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_damage_to_every_cache_and_state_file_changes_no_answer(acme, own_folders, damage):
    def answers():
        calls = (["docs", "show", "button"], ["docs", "list"], ["check"], ["mockup", "read-spec", "draft"])
        return [acme.request("storyd/cli", {"args": words}) for words in calls]

    for text in ("One", "Two"):
        write_mockup(acme, text)
    expected = answers()
    acme.stop()
    files = [Path(folder, name) for folder, _, names in os.walk(own_folders) for name in names]
    assert {path.relative_to(own_folders).parts[0] for path in files} == {"cache", "state"}
    for path in files:
        path.write_bytes(damage(path.read_bytes()))
        (path.parent / "from-a-later-version.json").write_text("{}")
    assert answers() == expected
    assert refusal(lambda: acme.call("mockup.restore", mockup="draft", version=1)).code == "version-unknown"
    assert write_mockup(acme, "Three")["ok"]


@pytest.mark.parametrize("name", ["tsc", "lib.es5.d.ts"])
def test_a_damaged_compiler_in_the_cache_is_fetched_again(tmp_path, monkeypatch, name):
    genuine = find_compiler(str(tmp_path), Caller()).parent
    copy = shutil.copytree(genuine, tmp_path / "cache" / genuine.name)
    monkeypatch.setenv("STORYD_CACHE_DIR", str(copy.parent))
    assert find_compiler(str(tmp_path), Caller()).parent == copy
    os.truncate(copy / name, 100)
    assert find_compiler(str(tmp_path), Caller()).parent == copy
    assert (copy / name).read_bytes() == (genuine / name).read_bytes()
    assert list(copy.parent.iterdir()) == [copy]
