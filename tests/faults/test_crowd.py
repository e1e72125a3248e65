"""Many clients at once."""

import contextlib
import itertools
import json
import random
import re
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

import psutil
import pytest

from faults.trouble import ending, family_of, until
from support.mockups import node, spec
from support.packages import FULL
from support.project import story_file
from support.wire import LspPipe, McpPipe, Wire

CLIENTS = 50
ROUNDS = 20 if FULL else 4
BRANCHES = {"main": range(40), "other": range(20, 70)}


class Editor:
    """Edits one file and switches branches, and knows what an answer must hold."""

    def __init__(self, project):
        self._project = project
        self.edits = 0
        # It is odd while git is at work.
        self.switches = 0

    def step(self):
        self._project.write({"../next": story_file("Count", f"N{self.edits + 1}")})
        (self._project / "../next").replace(self._project / "src/Count.stories.tsx")
        self.edits += 1
        if self.edits % 3 == 0:
            self.switches += 1
            self._project.git("checkout", "-q", self._branch(self.switches + 1))
            self.switches += 1

    def check(self, ask):
        edits, switches = self.edits, self.switches
        listed = ask()
        assert int(re.search(r"count--n-(\d+)", listed)[1]) >= edits
        if switches == self.switches and switches % 2 == 0:
            branch = self._branch(switches)
            assert set(re.findall(r"(?:main|other)-\d+--s", listed)) == {f"{branch}-{n}--s" for n in BRANCHES[branch]}

    def _branch(self, switches):
        return list(BRANCHES)[switches // 2 % 2]


@contextlib.contextmanager
def client(project, kind):
    """Gives a way to call a tool, which returns its answer as text."""
    if kind == "cli":
        yield lambda toolset, tool, given: project.text(toolset, tool, "--input", json.dumps(given))
    elif kind == "mcp":
        with McpPipe(project) as pipe:
            names = {"list": "docs-list", "patch-spec": "mockup_patch_spec"}
            yield lambda toolset, tool, given: pipe.call_tool(names[tool], given)
    else:
        with LspPipe(project) as pipe:
            names = {"list": "docs.list", "patch-spec": "mockup.patchSpec"}
            yield lambda toolset, tool, given: pipe.ask("storyd/call", {"tool": names[tool], "input": given})["result"][
                "markdown"
            ]


def test_fifty_clients_get_fresh_answers_and_lose_no_write_during_edits_and_branch_switches(acme):
    acme.write({".git/info/exclude": "Count.stories.tsx\n/mockups/shared\n"})
    acme.git("init", "-q", "-b", "main")
    for branch in ("other", "main"):
        acme.git("checkout", "-qb", branch)
        for path in acme.root.glob("src/many/*"):
            path.unlink()
        acme.write({f"src/many/{n}.stories.tsx": story_file(f"{branch} {n}", "S") for n in BRANCHES[branch]}).commit()
    acme.write(
        {"src/Count.stories.tsx": story_file("Count", "N0"), "mockups/shared/spec.json": spec(node("Badge", "0"))}
    )
    editor, answered, all_here = Editor(acme), threading.Semaphore(0), threading.Barrier(CLIENTS)
    daemon = acme.status()["pid"]

    def work(number):
        try:
            with client(acme, ("cli", "mcp", "lsp")[number % 3]) as call:
                all_here.wait()
                for turn in range(ROUNDS):
                    editor.check(lambda: call("docs", "list", {"withStoryIds": True}))
                    answered.release()
                    if turn == number % ROUNDS:
                        added = {"op": "add", "path": "/pages/0/tree/-", "value": node("Badge", f"client {number}")}
                        call("mockup", "patch-spec", {"mockup": "shared", "patch": [added]})
                all_here.wait()
                is_still.wait()
                editor.check(lambda: call("docs", "list", {"withStoryIds": True}))
        except BaseException:
            all_here.abort()
            answered.release(CLIENTS * ROUNDS)
            raise

    is_still = threading.Event()
    with ThreadPoolExecutor(CLIENTS) as pool:
        runs = [pool.submit(work, number) for number in range(CLIENTS)]
        try:
            for count in range(CLIENTS * ROUNDS):
                answered.acquire()
                if count % 5 == 0:
                    editor.step()
        finally:
            is_still.set()
    # The first to fail breaks the barrier for the others.
    for run in sorted(runs, key=lambda run: isinstance(run.exception(), threading.BrokenBarrierError)):
        run.result()

    written = re.findall(r"client (\d+)", (acme / "mockups/shared/spec.json").read_text())
    assert sorted(map(int, written)) == list(range(CLIENTS))
    assert acme.status()["pid"] == daemon
    until(lambda: acme.status()["clients"] == 0)
    with ending(family_of(daemon)):
        acme.stop()


EVERY_KIND_OF_READ = (
    ["index"],
    ["check"],
    ["schema"],
    ["docs", "list"],
    ["docs", "show", "dialog"],
    ["docs", "search", "button"],
    ["stories", "changed"],
    ["stories", "find-by-component", "Button"],
    ["stories", "instructions"],
    ["mockup", "list"],
    ["mockup", "blocks"],
    ["mockup", "export", "sign-in"],
)


def read(project, words):
    return project.request("storyd/cli", {"args": words})


@pytest.mark.parametrize("seed", range(4 if FULL else 1))
def test_different_first_calls_at_once_are_answered_wherever_their_daemon_is_killed(acme, transport, seed):
    """They race to import modules and to fill the same caches."""
    acme.commit()
    acme.replace("src/components/Button/Button.tsx", "btn-primary", "btn-main")
    expected = [read(acme, words) for words in EVERY_KIND_OF_READ]
    acme.stop()
    with ThreadPoolExecutor(len(EVERY_KIND_OF_READ)) as pool:
        calls = [pool.submit(read, acme, words) for words in EVERY_KIND_OF_READ]
        daemon = psutil.Process(until(acme.runtime.recorded_pid))
        list(itertools.islice(as_completed(calls), random.Random(seed).randrange(len(calls) // 2)))
        with ending(family_of(daemon.pid)):
            daemon.kill()
    assert [call.result() for call in calls] == expected


def test_connections_that_come_and_go_leave_nothing_open(acme):
    def open_files():
        until(lambda: acme.status()["clients"] == 0)
        return daemon.num_fds()

    daemon = psutil.Process(acme.status()["pid"])
    before = open_files()
    for number in range(300):
        with Wire(acme) as wire:
            wire.send(
                id=1, method=("storyd/index", "storyd/subscribe", "initialize")[number % 3], params={"capabilities": {}}
            )
            if number % 2:
                wire.reply()
            wire.socket.sendall(b"Content-Length: 9\r\n\r\n{")
    assert open_files() < before + 30


def test_an_agent_that_stops_reading_holds_up_nobody_and_then_gets_every_reply(make_project):
    project = make_project(
        {f"src/S{n}.stories.tsx": story_file(f"T{n}", *(f"S{m}" for m in range(50))) for n in range(10)}
    )
    with McpPipe(project) as deaf:
        for number in range(100):
            deaf.send(id=number, method="tools/call", params={"name": "docs-list", "arguments": {"withStoryIds": True}})
        assert project.call("docs.list")["ok"]
        assert sorted(deaf.reply()["id"] for _ in range(100)) == list(range(100))


def test_a_bridge_whose_client_has_gone_ends(make_project):
    pipe = McpPipe(make_project())
    pipe.process.stdout.close()
    pipe.send(id=2, method="tools/list", params={})
    assert pipe.process.wait() == 0
    pipe.process.stdin.close()
