"""Nothing to start, and nothing left behind."""

import json
import os
import signal
import stat
import subprocess
from pathlib import Path

import psutil
import pytest

from support.editor import editor_on
from support.project import STORYD, story_file, wait_for_exit
from support.wire import McpPipe, Wire

FILES = {"src/A.stories.js": story_file("A", "S")}


def daemons_of(project):
    return [item for item in psutil.process_iter(["cmdline"]) if str(project.root) in (item.info["cmdline"] or ())[4:]]


@pytest.mark.parametrize("transport", ["unix", "tcp"])
def test_racing_first_calls_give_one_daemon(make_project, monkeypatch, transport):
    monkeypatch.setenv("STORYD_TRANSPORT", transport)
    project = make_project(FILES)
    calls = [subprocess.Popen([STORYD, "index"], cwd=project.root, stdout=subprocess.PIPE) for _ in range(20)]
    assert all(list(json.loads(call.communicate()[0])["entries"]) == ["a--s"] for call in calls)
    assert [daemon.pid for daemon in daemons_of(project)] == [project.json("status")["pid"]]


def test_status_and_attach_start_nothing_and_stop_leaves_nothing(acme):
    assert acme.json("status") | {"log": ""} == {
        "running": False,
        "pid": None,
        "root": str(acme.root),
        "revision": None,
        "log": "",
    }
    assert acme.json("docs", "list", "--attach", exit_code=1)["error"]["code"] == "daemon-absent"
    alone = acme.text("docs", "show", "button", "--no-attach")
    assert daemons_of(acme) == []

    acme.commit()
    acme.replace("src/components/Button/Button.tsx", "Shows a", "Shows  a")
    acme.text("docs", "show", "button")
    acme.git("checkout", "--", ".")
    assert acme.text("docs", "show", "button") == alone
    status = acme.json("status")
    processes = [psutil.Process(pid) for pid in (status["pid"], status["compiler"]["pid"])]
    assert stat.S_IMODE(os.stat(status["socket"]).st_mode) == 0o600
    assert stat.S_IMODE(os.stat(Path(status["socket"]).parent).st_mode) == 0o700
    assert acme.git("status", "--porcelain") == ""

    assert acme.json("stop") == {"stopped": True}
    for process in processes:
        wait_for_exit(process)
    assert not os.path.exists(status["socket"])
    assert acme.json("stop") == {"stopped": False}


def test_a_killed_daemon_takes_its_compiler_along_and_is_replaced(acme):
    acme.text("docs", "show", "button")
    compiler = psutil.Process(acme.status()["compiler"]["pid"])
    acme.kill_daemon()
    wait_for_exit(compiler)
    assert os.path.exists(acme.runtime.socket)
    assert acme.json("status")["running"] is False
    assert "Button" in acme.text("docs", "list")


def test_it_exits_when_idle_but_not_while_a_client_is_connected(make_project, monkeypatch):
    monkeypatch.setenv("STORYD_IDLE_SECONDS", "0.3")
    project = make_project(FILES)
    with Wire(project) as wire:
        daemon = psutil.Process(wire.ask("storyd/status")["result"]["pid"])
        with pytest.raises(psutil.TimeoutExpired):
            daemon.wait(0.9)
    wait_for_exit(daemon)


def test_a_runtime_folder_that_others_can_open_is_refused(make_project, monkeypatch):
    folder = Path(os.environ["XDG_RUNTIME_DIR"], "open/storyd")
    folder.mkdir(parents=True)
    folder.chmod(0o755)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(folder.parent))
    assert make_project(FILES).json("index", exit_code=1)["error"]["code"] == "runtime-unsafe"


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_the_mcp_bridge_outlives_its_daemon(make_project, mode):
    project = make_project(FILES)
    async with project.mcp(mode=mode) as agent:
        for end_daemon in (project.kill_daemon, project.stop):
            await agent.call_tool("docs-list", {})
            end_daemon()
            assert "- A (a)" in (await agent.call_tool("docs-list", {})).content[0].text


def test_a_read_that_was_in_flight_is_asked_again(make_project):
    project = make_project(FILES)
    with McpPipe(project) as agent:
        pid = project.status()["pid"]
        os.kill(pid, signal.SIGSTOP)
        agent.send(id=7, method="tools/call", params={"name": "docs-list", "arguments": {}})
        os.kill(pid, signal.SIGKILL)
        reply = agent.reply()
        assert (reply["id"], reply["result"]["isError"]) == (7, False)


async def test_an_editor_keeps_its_unsaved_text_across_a_restart(acme):
    spec = "mockups/sign-in/spec.json"
    async with editor_on(acme) as editor:
        editor.open(spec, (acme / spec).read_text().replace('"Input"', '"Field"'))
        await editor.diagnostics(spec, until=bool)
        acme.kill_daemon()
        acme.replace("src/components/Button/Button.tsx", "primary: 'btn-primary'", "main: 'btn-primary'")
        found = await editor.diagnostics(spec, until=lambda found: len(found) == 2)
        assert "Field" in found[0].message


def test_a_request_with_the_id_of_the_handshake_survives_a_lost_daemon(acme):
    with McpPipe(acme) as pipe:
        daemon = psutil.Process(acme.status()["pid"])
        daemon.suspend()
        pipe.send(id=1, method="tools/list", params={})
        pipe.send(b"not JSON")  # The bridge answers this itself, so it has passed the request on.
        assert pipe.reply()["id"] is None
        daemon.kill()
        assert pipe.reply()["result"]["tools"]
