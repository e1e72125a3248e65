"""The compiler, Storybook, Vitest or its browser is killed or hangs. And what they see of the environment."""

import contextlib
import select
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from changes.browser import chromium_path
from faults.trouble import ending, family_of, freeze, props_of, start_daemon, until
from storyd.toolsets.declare import Client
from storyd.toolsets.host import Host
from storyd.workspace import responsive
from storyd.workspace.workspace import Workspace
from storyd_client.connection import greeting
from storyd_shared.errors import StorydError
from support.storybook import free_port
from support.wire import Wire

BUTTON = "src/components/Button/Button.tsx"


@contextlib.contextmanager
def stuck_in_the_compiler(project, wire, prop):
    """A call for Button, which has gained `prop`, waits for a frozen compiler. That must not outlive the block."""
    project.replace(BUTTON, "loading?:", f"{prop}Before?: 1; loading?:")
    props_of(project, "button")
    with ending([psutil.Process(project.status()["compiler"]["pid"])]) as (compiler,):
        freeze(compiler)
        project.replace(BUTTON, f"{prop}Before", prop)
        wire.send(id=1, method="storyd/call", params={"tool": "docs.show", "input": {"id": "button"}})
        with open(f"/proc/{compiler.pid}/fd/0", "rb") as unread:
            assert select.select([unread], [], [], 300)[0]
        yield compiler


def test_a_compiler_killed_mid_call_is_replaced_within_that_call(acme):
    with Wire(acme) as wire, stuck_in_the_compiler(acme, wire, "killed") as compiler:
        compiler.kill()
        assert "killed?: 1" in wire.reply()["result"]["markdown"]


def test_a_hung_compiler_blocks_no_other_answer_and_ends_with_its_call(acme):
    with Wire(acme) as wire, stuck_in_the_compiler(acme, wire, "hung"):
        assert acme.call("docs.list")["ok"]
        wire.send(method="$/cancelRequest", params={"id": 1})
        assert wire.reply()["error"]["code"] == -32800
    assert "hung" in props_of(acme, "button")


def test_a_hung_compiler_does_not_hold_up_a_stop(acme):
    with Wire(acme) as wire, stuck_in_the_compiler(acme, wire, "stopped"):
        assert acme.json("stop") == {"stopped": True}


@pytest.fixture(scope="module")
def installed(make_shared_project):
    project = make_shared_project(sample=True, packages="copy")
    project.replace("vitest.config.ts", "6150", str(free_port()))
    project.replace("vitest.config.ts", "name: 'storybook',", "name: 'storybook', testTimeout: 600_000,")
    project.write({"src/Endless.stories.tsx": """
        export default { title: 'Endless', render: () => <p>Hi</p> };
        export const First = {}, Second = { play: () => new Promise(() => {}) };
    """})  # fmt: skip
    return project


@pytest.fixture
def _chromium(monkeypatch):
    monkeypatch.setenv("CHROMIUM_PATH", chromium_path())


def test_a_storybook_that_is_killed_or_hangs_is_replaced(installed, monkeypatch):
    def storybook():
        return family_of(host.status()["storybook"]["pid"])

    def preview():
        return host.call("stories.preview", {"stories": ["layout-card--basic"]}, Client("sdk")).markdown

    with contextlib.closing(Host(Workspace(str(installed.root)))) as host, ThreadPoolExecutor() as pool:
        starting = pool.submit(preview)
        until(lambda: "storybook" in host.status())
        with ending(storybook()) as (server, *_):
            server.kill()
            server.wait()
            # On a slow machine it may have been ready first.
            assert starting.exception() is None or starting.exception().code in ("storybook-failed", "timeout")

        preview()
        with ending(storybook()) as family, monkeypatch.context() as patch:
            patch.setattr(responsive, "_SECONDS", 0.2)
            freeze(*family)
            with pytest.raises(StorydError, match="stopped answering"):
                preview()
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(preview()) as page:
            assert page.status == 200
        last = storybook()
    with ending(last):
        pass


@contextlib.contextmanager
def endless_run(project):
    """Gives the runner, its browser, and a call's connection. None of the processes may outlive the block."""
    with Wire(project) as wire:
        wire.socket.settimeout(None)
        wire.socket.sendall(greeting())
        wire.send(id=1, method="storyd/call", params={"tool": "test.run", "input": {"files": ["Endless"]}})
        wire.until(lambda message: "1 of 2" in message["params"].get("message", ""))
        with ending(family_of(project.status()["vitest"]["pid"])) as (runner, *others):
            yield runner, [process for process in others if is_browser(process)], wire


def is_browser(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return "chrom" in process.name()


@pytest.mark.usefixtures("_chromium")
def test_a_browser_killed_mid_run_fails_the_run(installed):
    with endless_run(installed) as (_, browser, wire):
        for process in browser:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        assert wire.reply()["result"]["ok"] is False


@pytest.mark.usefixtures("_chromium")
def test_a_hung_runner_and_a_hung_browser_end_with_their_call(installed):
    with endless_run(installed) as (runner, browser, wire):
        freeze(runner, *browser)
        wire.send(method="$/cancelRequest", params={"id": 1})
        assert wire.reply()["error"]["code"] == -32800


@pytest.mark.usefixtures("_chromium")
def test_a_hung_runner_and_a_hung_browser_end_with_a_killed_daemon(installed):
    with endless_run(installed) as (runner, browser, _):
        freeze(runner, *browser)
        installed.kill_daemon()


def test_vitest_gets_the_variables_of_who_asks_and_only_those_that_it_needs(installed, monkeypatch):
    monkeypatch.setenv("VITE_WHO", "first")
    start_daemon(installed)
    monkeypatch.setenv("CHROMIUM_PATH", chromium_path())
    monkeypatch.setenv("DEPLOY_TOKEN", "secret")
    installed.write({"src/Who.stories.tsx": """
        export default { title: 'Who', render: () => <p>Hi</p> };
        export const Second = { play: () => { if (import.meta.env.VITE_WHO !== 'second') throw new Error('Another'); } };
    """})  # fmt: skip
    for who, exit_code in (("second", 0), ("third", 1)):
        monkeypatch.setenv("VITE_WHO", who)
        installed.text("test", "run", "Who", exit_code=exit_code)
        seen = psutil.Process(installed.status()["vitest"]["pid"]).environ()
        assert (seen["VITE_WHO"], "DEPLOY_TOKEN" in seen) == (who, False)


def test_node_is_found_on_the_path_of_who_asks(make_project, monkeypatch, tmp_path):
    project = make_project(
        {
            ".storybook/main.js": "export default { stories: () => ['../src'].map(String) };",
            "src/A.stories.js": "export default {}; export const S = {};",
        }
    )
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(tmp_path))
        start_daemon(project)
        assert "`node` cannot be started" in project.diagnostics()[0]["message"]
    assert list(project.entries()) == ["a--s"]
