"""The daemon is killed, hangs, is upgraded, or finds its files damaged."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import storyd
import storyd_client
import storyd_shared
from faults.trouble import ONE_STORY, WAITING_CONFIG, ending, family_of, freeze, start_daemon
from storyd_client.connection import exchange
from support.wire import LspPipe, McpPipe


@pytest.fixture
def waiting(make_project):
    project = make_project(ONE_STORY | {".storybook/main.js": WAITING_CONFIG})
    for name in ("started", "go"):
        os.mkfifo(project / ".." / name)
    return project


def running_config(project):
    return psutil.Process(int((project / "../started").read_text()))


def release_config(project):
    running_config(project)
    (project / "../released").touch()
    (project / "../go").write_text("")


def test_a_daemon_killed_mid_call_takes_its_child_along_and_the_call_is_answered(waiting, transport):
    with ThreadPoolExecutor() as pool:
        call = pool.submit(waiting.json, "index")
        with ending([running_config(waiting)]):
            waiting.kill_daemon()
        release_config(waiting)
        assert list(call.result()["entries"]) == ["a--s"]


def test_a_call_that_kills_every_daemon_ends_with_an_error(make_project):
    main = "export default { stories: () => process.kill(process.ppid, 'SIGKILL') };"
    error = make_project({".storybook/main.js": main}).json("index", exit_code=1)["error"]
    assert (error["code"], ".log" in error["message"]) == ("daemon-failed", True)


def test_a_slow_daemon_is_not_taken_for_a_hung_one(waiting, transport):
    runtime, pings = waiting.runtime, []

    def ping():
        runtime.end_if_hung()
        pings.append(runtime.recorded_pid())
        if len(pings) == 3:
            release_config(waiting)

    with runtime.connect_or_start() as connection:
        connection.settimeout(0.01)
        assert list(exchange(connection, "storyd/index", {}, lambda text: None, ping)["entries"]) == ["a--s"]
    assert set(pings) == {waiting.status()["pid"]}


def ask_by_cli(project):
    return project.json("index", exit_code=1)["error"]["code"]


def ask_with_more_than_a_socket_holds(project):
    return project.json("docs", "search", *["x" * 100_000] * 10, exit_code=1)["error"]["code"]


def ask_by_bridge(kind):
    def ask(project):
        with kind(project, shake_hands=False) as pipe:
            return pipe.shake_hands()["error"]["data"]["code"]

    return ask


@pytest.mark.parametrize(
    "ask",
    [ask_by_cli, ask_with_more_than_a_socket_holds, ask_by_bridge(McpPipe), ask_by_bridge(LspPipe)],
    ids=["cli", "large", "mcp", "lsp"],
)
def test_a_hung_daemon_is_ended_and_the_next_call_gets_a_new_one(make_project, monkeypatch, transport, ask):
    project = make_project(ONE_STORY)
    daemon = start_daemon(project)
    freeze(daemon)
    with ending([daemon]), monkeypatch.context() as patch:
        patch.setenv("STORYD_PATIENCE_SECONDS", "0.2")
        assert ask(project) == "daemon-hung"
    assert list(project.entries()) == ["a--s"]


def test_status_names_a_hung_daemon_and_stop_ends_it_with_its_children(acme, monkeypatch, transport):
    acme.replace("src/components/Button/Button.tsx", "Shows a", f"Shows, over {transport}, a")
    acme.call("docs.show", id="button")
    status = acme.status()
    with ending(family_of(status["pid"])), monkeypatch.context() as patch:
        freeze(psutil.Process(status["compiler"]["pid"]), psutil.Process(status["pid"]))
        patch.setenv("STORYD_PATIENCE_SECONDS", "0.2")
        assert f"pid {status['pid']}" in acme.json("status", exit_code=1)["error"]["message"]
        assert acme.json("stop") == {"stopped": True}


@pytest.mark.parametrize(
    "record",
    [b"", b"\xff{", b"[]", b'{"pid": "x"}', b'{"pid": -1, "port": 1}', b'{"pid": %d, "port": []}' % os.getpid()],
    ids=["empty", "binary", "list", "text", "negative", "port"],
)
def test_damaged_runtime_files_are_replaced(make_project, record):
    project = make_project(ONE_STORY)
    Path(project.runtime.record).write_bytes(record)
    Path(project.runtime.socket).write_text("no socket")
    assert (project.json("status")["running"], project.json("stop")) == (False, {"stopped": False})
    assert list(project.entries()) == ["a--s"]


@pytest.mark.parametrize("name", ["STORYD_IDLE_SECONDS", "STORYD_PATIENCE_SECONDS"])
def test_a_bad_number_of_seconds_is_named(make_project, name):
    result = make_project().run("index", env=os.environ | {name: "soon"})
    assert f"{name} must be a number" in result.stderr


def test_a_daemon_whose_runtime_files_were_cleaned_away_leaves(make_project):
    project = make_project(ONE_STORY)
    with ending([start_daemon(project)]):
        os.remove(project.runtime.socket)
        os.remove(project.runtime.record)
        assert list(project.entries()) == ["a--s"]


class Installation:
    """A copy of storyd's code, which comes first on the path of every process that the test starts."""

    def __init__(self, folder):
        self.folder = folder
        self.install("Before")

    def install(self, mark, version=storyd_shared.__version__):
        """Only this copy answers `storyd/mark`."""
        shutil.rmtree(self.folder, ignore_errors=True)
        for package in (storyd, storyd_client, storyd_shared):
            source = Path(package.__file__).parent
            shutil.copytree(source, self.folder / source.name, ignore=shutil.ignore_patterns("sample"))
        with (self.folder / "storyd_shared/__init__.py").open("a") as file:
            file.write(f"\n__version__ = {version!r}  # {mark}\n")
        with (self.folder / "storyd/adapters/methods.py").open("a") as file:
            file.write(f"\nMETHODS['storyd/mark'] = (NoInput, lambda *_: {{'mark': {mark!r}}})\n")


@pytest.fixture
def installation(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    return Installation(tmp_path / "site")


@pytest.mark.parametrize("version", [storyd_shared.__version__, "99.0.0"], ids=["same number", "new number"])
def test_after_an_upgrade_an_open_editor_and_new_calls_get_the_new_code(installation, make_project, transport, version):
    project = make_project(ONE_STORY)
    with LspPipe(project) as editor:
        assert editor.ask("storyd/mark", {})["result"] == {"mark": "Before"}
        old = psutil.Process(editor.ask("storyd/status", {})["result"]["pid"])
        with ending([old]):
            # Otherwise it could notice half an installation, and the editor could start a daemon from that.
            freeze(old)
            installation.install("After", version)
            old.resume()
            assert editor.ask("storyd/mark", {})["result"] == {"mark": "After"}
        assert list(project.json("index")["entries"]) == ["a--s"]
        assert project.json("status")["version"] == version
        editors = psutil.Process(editor.ask("storyd/status", {})["result"]["pid"])
    with ending([editors]):
        project.stop()


def test_the_daemon_of_an_older_version_leaves_unasked(installation, make_project):
    with ending([start_daemon(make_project(ONE_STORY))]):
        installation.install("After", "99.0.0")
