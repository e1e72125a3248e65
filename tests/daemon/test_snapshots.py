"""The fact store, on a real folder."""

import contextlib
import random

import pytest

from storyd.workspace import disk
from storyd.workspace.caller import Caller
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.workspace import Workspace

runs = []


@query
def length(snapshot, name):
    runs.append(name)
    return len(disk.text_or_empty(snapshot, f"{snapshot.root}/{name}"))


@query
def total(snapshot):
    runs.append("total")
    return sum(length(snapshot, name) for name in disk.listing(snapshot, snapshot.root).files)


@pytest.fixture(params=[True, False], ids=["watched", "by stat"])
def workspace(request, tmp_path):
    (tmp_path / "a").write_text("1")
    (tmp_path / "b").write_text("22")
    runs.clear()
    with contextlib.closing(Workspace(str(tmp_path), watch=request.param)) as opened:
        yield opened


def test_only_what_an_edit_reaches_runs_again(workspace, tmp_path):
    assert workspace.read(total, Caller()) == 3
    runs.clear()
    (tmp_path / "a").write_text("9")
    assert workspace.read(total, Caller()) == 3
    assert runs == ["a"]
    (tmp_path / "a").write_text("999")
    assert workspace.read(total, Caller()) == 5
    assert runs == ["a", "a", "total"]


def test_a_snapshot_keeps_its_revision(workspace, tmp_path):
    workspace.read(total, Caller())
    early = Snapshot(workspace, workspace.store.sync(), Caller())
    (tmp_path / "b").write_text("55555")
    assert workspace.read(total, Caller()) == 6
    assert (total(early), length(early, "b")) == (3, 2)
    assert workspace.read(total, Caller()) == 6


def test_a_result_of_another_process_is_dropped_if_its_input_changed_meanwhile(workspace, tmp_path):
    @query
    def raced(snapshot):
        with snapshot.foreign_read():
            seen = (tmp_path / "a").read_text()
            (tmp_path / "a").write_text("written during the run") if seen == "1" else None
            disk.digest(snapshot, str(tmp_path / "a"))
        return seen

    assert workspace.read(raced, Caller()) == "1"
    assert workspace.read(raced, Caller()) == "written during the run"


def test_memory_does_not_grow_with_edits(workspace, tmp_path):
    chance = random.Random(1)
    for step in range(1500):
        (tmp_path / f"new{step}").write_text("x" * chance.randrange(9))
        (tmp_path / f"new{step - 1}").unlink(missing_ok=True)
        assert workspace.read(total, Caller()) == sum(path.stat().st_size for path in tmp_path.iterdir())
    assert len(workspace.store.derived) < 600
