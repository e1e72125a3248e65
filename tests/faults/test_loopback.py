"""The transport of systems that have no Unix sockets."""

import json
import os
import socket
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from faults.trouble import ONE_STORY, ending, start_daemon
from storyd_shared.framing import frame
from support.editor import editor_on


@pytest.fixture(autouse=True)
def _as_on_windows(monkeypatch):
    monkeypatch.setenv("STORYD_TRANSPORT", "tcp")
    monkeypatch.setenv("STORYD_WATCHER", "stat")


async def test_every_kind_of_client_shares_one_daemon_and_survives_its_death(acme, monkeypatch):
    spec = "mockups/sign-in/spec.json"
    async with acme.mcp() as agent, editor_on(acme) as editor:
        editor.open(spec)
        await editor.diagnostics(spec, until=lambda found: not found)
        assert acme.json("status")["clients"] >= 2
        acme.kill_daemon()
        acme.replace("src/components/Button/Button.tsx", "primary: 'btn-primary'", "main: 'btn-primary'")
        assert '"main"' in (await agent.call_tool("docs-show", {"id": "button"})).content[0].text
        await editor.diagnostics(spec, until=bool)
    status = acme.json("status")
    listening = [item.laddr for item in psutil.Process(status["pid"]).net_connections() if item.status == "LISTEN"]
    assert listening == [("127.0.0.1", status["port"])]
    assert not os.path.exists(acme.runtime.socket)

    monkeypatch.delenv("STORYD_TRANSPORT")
    assert acme.json("status")["pid"] == status["pid"]
    with ending([psutil.Process(status["pid"])]):
        acme.stop()
    assert not os.path.exists(acme.runtime.record)


def test_only_the_record_holds_the_secrets_and_nothing_is_served_without_them(make_project):
    project = make_project(ONE_STORY)
    daemon, runtime = start_daemon(project), project.runtime
    record = runtime.recorded()
    assert stat.S_IMODE(os.stat(runtime.record).st_mode) == 0o600
    in_sight = repr([daemon.cmdline(), daemon.environ(), project.status(), Path(runtime.log).read_text()])
    assert record["clientSecret"] not in in_sight and record["daemonSecret"] not in in_sight

    stop = frame(b'{"jsonrpc": "2.0", "id": 1, "method": "storyd/stop"}')
    for secret in (b"", b"0" * 32, record["daemonSecret"].encode()):
        with socket.create_connection(("127.0.0.1", record["port"])) as stranger:
            stranger.sendall(secret + stop)
            assert stranger.recv(1000) == b""
    assert project.status()["pid"] == daemon.pid


def test_another_server_on_a_dead_daemons_port_hears_no_request(make_project):
    project = make_project(ONE_STORY)
    with (
        socket.create_server(("127.0.0.1", 0)) as other,
        ThreadPoolExecutor() as pool,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as heir_of_the_pid,
    ):
        record = {
            "pid": heir_of_the_pid.pid,
            "port": other.getsockname()[1],
            "clientSecret": "c" * 32,
            "daemonSecret": "d" * 32,
        }
        Path(project.runtime.record).write_text(json.dumps(record))
        call = pool.submit(project.entries)
        # The client tries once more when it has the start lock.
        for _ in range(2):
            with other.accept()[0] as connection:
                connection.sendall(b"x" * 32)
                assert connection.makefile("rb").read() == b"c" * 32
        assert list(call.result()) == ["a--s"]
