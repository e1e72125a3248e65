"""Facts that nothing asks for any more are dropped, and the rest stay true."""

import contextlib

from storyd.workspace import disk
from storyd.workspace.caller import Caller
from storyd.workspace.snapshot import query
from storyd.workspace.workspace import Workspace

runs = []


@query
def text_of(snapshot, name):
    runs.append(name)
    return disk.text_or_empty(snapshot, f"{snapshot.root}/{name}")


@query
def joined(snapshot):
    return text_of(snapshot, "steady") + text_of(snapshot, "edited")


def test_questions_that_never_return_do_not_pile_up(tmp_path):
    (tmp_path / "steady").write_text("step ")
    (tmp_path / "forgotten").write_text("old")
    with contextlib.closing(Workspace(str(tmp_path), watch=False)) as workspace:

        def ask(question, *arguments):
            return workspace.read(lambda snapshot: question(snapshot, *arguments), Caller())

        assert ask(text_of, "forgotten") == "old"
        for step in range(3000):
            (tmp_path / "edited").write_text(str(step))
            assert ask(joined) == f"step {step}"
            assert ask(text_of, f"missing {step}") == ""
        assert len(workspace.store.derived) < 1200
        assert runs.count("steady") == 1
        (tmp_path / "forgotten").write_text("new")
        assert ask(text_of, "forgotten") == "new"
