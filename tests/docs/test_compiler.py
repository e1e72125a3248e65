"""Getting, supervising and sparing the compiler."""

import os
import shutil
import signal

import psutil
import pytest

from faults.trouble import until
from storyd.workspace.caller import Caller
from storyd.workspace.compiler import process
from storyd.workspace.compiler.supervisor import Compiler
from storyd.workspace.compiler.supply import find_compiler
from storyd_shared.errors import StorydError
from support.environment import fresh_cache
from support.project import wait_for_exit


def runs(project):
    return project.status()["compiler"]["runs"]


def props(project, id):
    return project.call("docs.show", id=id)["data"]["entry"]["component"]["reactComponentMeta"]["props"]


def replace_at_once(project, path, old, new):
    """The daemon, which reads ahead, never sees half of this edit."""
    (project / "staged").write_text((project / path).read_text().replace(old, new))
    (project / "staged").replace(project / path)


def test_a_component_that_was_shown_is_read_again_before_it_is_asked_for(acme):
    props(acme, "card")
    before = runs(acme)
    replace_at_once(acme, "src/theme/theme.ts", "lg: 16", "lg: 16, xl: 32")
    until(lambda: runs(acme) > before)
    assert '"xl"' in props(acme, "card")["padding"]["type"]["raw"]


def test_listing_searching_and_stories_start_no_compiler(acme):
    assert acme.call("docs.list", withStoryIds=True)["ok"]
    assert acme.call("docs.search", query="loading")["data"]["results"]
    assert acme.call("docs.showStory", storyId="actions-button--ghost")["ok"]
    assert acme.status()["compiler"] | {"version": ""} == {"version": "", "running": False, "pid": None, "runs": 0}


def test_an_edit_redoes_only_what_it_reaches_and_results_outlive_the_daemon(acme):
    expected = [props(acme, id) for id in ("button", "card")]
    before = runs(acme)
    acme.replace("src/components/Card/Card.stories.tsx", "Hello", "Bye")
    replace_at_once(acme, "src/components/Button/Button.tsx", "loading?:", "busy?:")
    assert props(acme, "card") == expected[1]
    # A story still passes `loading`, so the second run is for the shapes that refuse it.
    assert ("busy" in props(acme, "button"), runs(acme)) == (True, before + 2)

    acme.stop()
    assert (props(acme, "card"), runs(acme)) == (expected[1], 0)
    acme.stop()
    acme.replace("src/theme/theme.ts", "lg: 16", "xl: 32")
    assert '"xl"' in props(acme, "card")["padding"]["type"]["raw"]


def test_a_corrupt_cache_is_made_again(acme, monkeypatch, tmp_path):
    monkeypatch.setenv("STORYD_CACHE_DIR", fresh_cache(tmp_path))
    expected = props(acme, "card")
    acme.stop()
    entries = list(tmp_path.glob("props/*"))
    for entry in entries:
        entry.write_bytes(entry.read_bytes().replace(b"padding", b"paddinX"))
    assert entries
    assert props(acme, "card") == expected


def test_a_killed_compiler_is_replaced(acme):
    props(acme, "card")
    os.kill(acme.status()["compiler"]["pid"], signal.SIGKILL)
    assert "loading" in props(acme, "button")


def parse(session):
    return session.call("transpileModule", input="1", options={})["outputText"]


def test_a_hung_compiler_times_out_and_an_idle_one_stops(tmp_path, monkeypatch):
    compiler = Compiler(str(tmp_path), idle_seconds=2)
    compiler.run(parse, Caller())
    hung = psutil.Process(compiler.status()["pid"])
    hung.suspend()
    os.waitpid(hung.pid, os.WUNTRACED)
    with monkeypatch.context() as patch, pytest.raises(StorydError, match="no answer"):
        patch.setattr(process, "_SECONDS", 0.2)
        compiler.run(parse, Caller())
    assert not hung.is_running()
    assert "1" in compiler.run(parse, Caller())
    wait_for_exit(psutil.Process(compiler.status()["pid"]))


def test_the_projects_copy_is_used_only_if_its_checksum_matches(tmp_path, monkeypatch):
    genuine = find_compiler(str(tmp_path), Caller()).parent
    copy = tmp_path / f"node_modules/@typescript/typescript-{genuine.name.split('-', 2)[2]}/lib"
    shutil.copytree(genuine, copy)
    monkeypatch.setenv("STORYD_CACHE_DIR", str(tmp_path / "cache"))
    assert find_compiler(str(tmp_path), Caller()) == copy / "tsc"
    with (copy / "lib.es5.d.ts").open("a") as file:
        file.write("\n")
    assert find_compiler(str(tmp_path), Caller()).is_relative_to(tmp_path / "cache")


def test_without_a_compiler_props_say_why_and_the_rest_answers(acme, monkeypatch, tmp_path):
    monkeypatch.setenv("STORYD_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    shown = acme.text("docs", "show", "button")
    assert "Props are missing. TypeScript 7.1.2 could not be fetched. None of npm, pnpm, Yarn and Bun" in shown
    assert f"`lib` folder into {tmp_path}/typescript-7.1.2-" in shown
    assert "Starts an action." in shown
    assert 'variant="danger"' in shown


def test_only_the_first_show_of_all_starts_the_compiler_ahead_of_need(acme):
    assert not acme.call("docs.show", id="nothing-like-it")["ok"]
    assert (acme.status()["compiler"]["running"], runs(acme)) == (True, 0)
    expected = props(acme, "card")
    acme.stop()
    assert props(acme, "card") == expected
    assert not acme.status()["compiler"]["running"]
