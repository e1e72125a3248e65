"""Which stories a review has drawn, and what their pixels mean for approvals. The drawing itself is made up here."""

import re
import shutil

import pytest

from storyd.analysis.diff.model import Box, Comparison, Picture, Result, Subject, Variant, Verdict
from storyd.workspace.caller import Caller
from storyd_shared.errors import StorydError
from support.project import Project
from viewer.test_verdicts import FILES, HOSE, OTHER, POT, REACHING, reviews_of

EDIT = REACHING["its component"]


class Painter:
    def __init__(self, reviews, folder):
        self.service, self.folder = reviews.service, folder
        self.pixels, self.verdict, self.failure = "round", Verdict.CHANGED, None
        self.meanwhile = lambda: None

    def draw(self):
        """Gives the stories that had to be drawn."""
        drawn = []

        def compare(commit, ids, caller):
            drawn.extend(ids)
            self.meanwhile()
            path = self.folder / self.pixels
            path.write_text(self.pixels)
            after = Picture(str(path), 9, 9, self.pixels, Box(0, 0, 9, 9))
            made = (Result(Subject(id, "", ""), Variant(), self.verdict, after=after, failure=self.failure) for id in ids)  # fmt: skip
            return Comparison(commit, tuple(made))

        self.service.draw(compare, Caller())
        return drawn

    def seen(self, story_id):
        return self.service.workspace.read(self.service.pictures, Caller()).drawings[story_id].pixels


@pytest.fixture
def reviews(tmp_path):
    project = Project(tmp_path / "garden").write(FILES)
    project.commit()
    with reviews_of(project) as opened:
        yield opened


@pytest.fixture
def painter(reviews, tmp_path):
    reviews.create("Pots", POT, HOSE)
    return Painter(reviews, tmp_path)


def test_only_what_an_edit_reaches_is_drawn_again_even_if_it_lands_during_the_work(reviews, painter):
    painter.meanwhile = lambda: reviews.project.write(EDIT)
    assert [painter.draw() for _ in range(3)] == [[POT, HOSE], [POT], []]
    reviews.create("Pots", OTHER, POT)
    reviews.accept()
    assert painter.draw() == [OTHER]
    shutil.rmtree(reviews.service._store().pictures)
    assert painter.draw() == [OTHER, POT]


def test_an_approval_follows_the_pixels_into_an_update(reviews, painter):
    painter.draw()
    reviews.say(POT)
    reviews.project.write(EDIT)
    reviews.create("Pots", POT, description="Refactored")
    reviews.accept()
    for pixels, holds in (("round", 1), ("square", 0), ("round", 1)):
        painter.pixels = pixels
        reviews.service.outdate([POT], Caller())
        assert (painter.draw(), reviews.current["approvedCount"]) == ([POT], holds)


def test_an_unstable_story_is_approved_by_its_code(reviews, painter):
    painter.verdict = Verdict.UNSTABLE
    painter.draw()
    reviews.say(POT)
    assert reviews.current["approvedCount"] == 1
    reviews.project.write(EDIT)
    assert (painter.draw(), reviews.current["approvedCount"]) == ([POT], 0)


def test_none_is_approved_if_one_has_changed_since_it_was_seen(reviews, painter):
    painter.draw()
    seen = {HOSE: painter.seen(HOSE), POT: painter.seen(POT)}
    reviews.project.write(EDIT)
    with pytest.raises(StorydError, match=f'"{POT}" has changed'):
        reviews.service.approve(seen, Caller(), id=None)
    assert reviews.current["approvedCount"] == 0


def test_a_failure_is_drawn_again_once_another_story_file_is_mended(reviews, painter):
    reviews.project.write({"src/Rake.stories.tsx": "export const One = {};"})
    painter.failure = "Storybook has no index."
    assert [painter.draw(), painter.draw()] == [[POT, HOSE], []]
    assert re.search(r"until this is fixed: [` ]*src/Rake.stories.tsx:1:1", reviews.show().markdown)
    (reviews.project / "src/Rake.stories.tsx").unlink()
    assert painter.draw() == [POT, HOSE]


def test_before_is_where_the_work_started_even_once_it_is_committed(reviews):
    project = reviews.project

    def commit_of(title, **more):
        made = reviews.create(title, POT, description=str(more), **more)
        shown = reviews.show(id=made["id"]).data
        return (shown["current"] or shown["pending"])["commit"]

    def head():
        return project.git("rev-parse", "HEAD").strip()

    start = head()
    project.git("checkout", "-qb", "work")
    project.write({"a.txt": "a"}).commit()
    middle = head()
    project.write(EDIT)
    assert commit_of("Pots", changedFiles=list(EDIT)) == middle
    project.commit()
    assert commit_of("Pots") == middle
    assert commit_of("Committed", changedFiles=list(EDIT)) == start
    assert commit_of("Named", since="HEAD~1") == middle
    with pytest.raises(StorydError, match='no commit "nope"'):
        commit_of("Unknown", since="nope")


def test_a_comment_that_is_sent_twice_is_saved_once(reviews):
    reviews.create("Pots", POT)
    for key in ("one", "one", "two"):
        reviews.service.give_feedback(POT, Caller(), id=None, approved=None, comment="Again", key=key)
    assert reviews.verdicts() == [(False, ["Again", "Again"])]
    with pytest.raises(StorydError, match="no comment at position -1"):
        reviews.service.give_feedback(POT, Caller(), id=None, approved=None, comment="Other", replaces=-1)
