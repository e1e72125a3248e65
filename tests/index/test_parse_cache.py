"""Results that outlive the daemon: used while all that they read still holds, and never otherwise."""

import contextlib
import os
import random
import shutil

import pytest

from storyd.adapters.cli import run_cli
from storyd.toolsets.declare import Client
from storyd.toolsets.host import Host
from storyd.workspace import cache, disk, facts
from storyd.workspace.caller import Caller
from storyd.workspace.resolve import resolve_file
from storyd.workspace.snapshot import query, saved_query
from storyd.workspace.workspace import Workspace
from storyd_client.demo import copy_sample
from support.environment import fresh_cache
from support.project import Project

runs = []


@query
def target(snapshot, name):
    return resolve_file(snapshot, f"{snapshot.root}/{name}")


@saved_query
def content(snapshot, name):
    runs.append(name)
    path = target(snapshot, name)
    return path and disk.text_or_empty(snapshot, path)


@saved_query
def asks_another_process(snapshot):
    runs.append("foreign")
    with snapshot.foreign_read():
        return disk.text_or_empty(snapshot, f"{snapshot.root}/a.ts")


@saved_query
def fails_for_now(snapshot):
    runs.append("failure")
    snapshot.do_not_keep()


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("STORYD_CACHE_DIR", fresh_cache(tmp_path / "cache"))
    runs.clear()


@pytest.fixture
def root(tmp_path):
    return Project(tmp_path / "project").write({"a.ts": "one", "b.ts": "two"}).root


@pytest.fixture
def settled(monkeypatch):
    """As if every file had been written long ago, so that stamps are trusted."""
    monkeypatch.setattr(facts, "_UNSETTLED_NS", -(10**9))


def started(root):
    return contextlib.closing(Workspace(str(root)))


def ask(root, question, *arguments):
    with started(root) as workspace:
        return workspace.read(lambda snapshot: question(snapshot, *arguments), Caller())


def test_a_result_is_used_again_until_its_file_changes(root):
    assert [ask(root, content, "a"), ask(root, content, "b"), ask(root, content, "a")] == ["one", "two", "one"]
    assert runs == ["a", "b"]
    (root / "a.ts").write_text("uno")
    assert [ask(root, content, "a"), ask(root, content, "b")] == ["uno", "two"]
    assert runs == ["a", "b", "a"]


def test_a_file_that_was_only_written_anew_is_known_by_its_content(root, settled):
    ask(root, content, "a")
    (root / "new").write_text("one")
    (root / "new").replace(root / "a.ts")
    assert ask(root, content, "a") == "one"
    assert runs == ["a"]


def test_an_edit_that_keeps_the_size_and_the_date_is_seen(root):
    ask(root, content, "a")
    before = (root / "a.ts").stat()
    (root / "a.ts").write_text("uno")
    os.utime(root / "a.ts", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert ask(root, content, "a") == "uno"


def test_a_file_that_was_missing_counts_as_read(root):
    assert [ask(root, content, "c"), ask(root, content, "a")] == [None, "one"]
    (root / "c.ts").write_text("three")
    (root / "a.js").write_text("preferred")
    assert [ask(root, content, "c"), ask(root, content, "a")] == ["three", "preferred"]


def test_a_result_that_was_known_by_its_stamp_follows_later_edits(root, settled):
    ask(root, content, "a")
    with started(root) as workspace:
        assert workspace.read(lambda snapshot: content(snapshot, "a"), Caller()) == "one"
        assert runs == ["a"]
        (root / "a.ts").write_text("longer")
        assert workspace.read(lambda snapshot: content(snapshot, "a"), Caller()) == "longer"


@pytest.mark.parametrize("question", [asks_another_process, fails_for_now])
def test_what_the_disk_alone_does_not_decide_is_not_saved(root, question):
    ask(root, question)
    ask(root, question)
    assert len(runs) == 2


@pytest.mark.parametrize(
    "damage", [lambda body: b"", lambda body: body[:-9], lambda body: body.replace(b"one", b"two")]
)
def test_a_damaged_cache_is_made_again(root, damage):
    ask(root, content, "a")
    (table,) = (cache.cache_folder() / "parsed").iterdir()
    table.write_bytes(damage(table.read_bytes()))
    assert [ask(root, content, "a"), ask(root, content, "a")] == ["one", "one"]
    assert runs == ["a", "a"]


def test_another_build_does_not_read_it(root, monkeypatch):
    ask(root, content, "a")
    monkeypatch.setattr(cache, "_CODE_IDENTITY", b"another")
    ask(root, content, "a")
    assert runs == ["a", "a"]


def test_results_for_deleted_files_are_dropped(root, settled):
    (root / "a.ts").write_text("soon to go")
    ask(root, content, "a")
    (root / "a.ts").unlink()
    ask(root, content, "b")
    (table,) = (cache.cache_folder() / "parsed").iterdir()
    assert b"soon to go" not in table.read_bytes()


def test_results_for_an_earlier_version_of_a_file_are_dropped(root):
    (root / "a.ts").write_text("soon to go")
    ask(root, content, "a")
    (root / "a.ts").write_text("later")
    ask(root, content, "a.ts")
    (table,) = (cache.cache_folder() / "parsed").iterdir()
    assert b"soon to go" not in table.read_bytes()


def test_past_its_size_the_cache_loses_its_oldest_entries_and_keeps_the_compiler():
    compiler = sorted(cache.cache_folder().glob("typescript-*/*"))
    for age, key in enumerate("abc"):
        cache.save_bytes("kind", key, bytes(1000))
        os.utime(cache._entry("kind", key), (100 - age, 100 - age))
    cache.prune(2500)
    assert [cache.load_bytes("kind", key) is not None for key in "abc"] == [True, True, False]
    assert compiler and all(path.exists() for path in compiler)


QUESTIONS = ["index", "docs list", "docs search button", "stories changed", "stories find-by-component Button"]
EDITS = [
    lambda path: path.write_text(path.read_text().replace("title: '", "title: 'New/")),
    lambda path: path.write_text(path.read_text().replace("export const ", "/** Said anew. */\nexport const ")),
    lambda path: path.write_text(path.read_text() + "\nexport const Added = () => <b />;\n"),
    lambda path: path.write_text("import './nowhere';\n" + path.read_text()),
    lambda path: path.write_text(path.read_text()),
    lambda path: shutil.copy(path, path.with_suffix(".js")),
    lambda path: path.rename(path.with_name(f"Moved{path.name}")),
    lambda path: path.unlink(),
]


def answers(root):
    with started(root) as workspace:
        return [run_cli(Host(workspace), words.split(), Client("cli", format="json")) for words in QUESTIONS]


def test_after_any_edits_a_filled_cache_answers_as_an_empty_one(tmp_path, monkeypatch):
    project, chance = Project(tmp_path / "sample"), random.Random(10)
    copy_sample(project.root)
    project.commit()
    answers(project.root)
    assert len(list((cache.cache_folder() / "parsed").iterdir())) >= 3
    for step in range(16):
        EDITS[step % len(EDITS)](chance.choice(sorted((project / "src").rglob("*.ts*"))))
        from_filled = answers(project.root)
        with monkeypatch.context() as patch:
            patch.setenv("STORYD_CACHE_DIR", fresh_cache(tmp_path / f"empty-{step}"))
            assert from_filled == answers(project.root)
