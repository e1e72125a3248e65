"""What a review says of approvals, staleness and the reviews before it. The service runs here, on its own clock."""

import contextlib
import json
import shutil
import time

import pytest
from markdown_it import MarkdownIt

from storyd.services.review.model import Collection, ReviewInput
from storyd.services.review.service import ReviewService
from storyd.toolsets.declare import Client
from storyd.toolsets.host import Host
from storyd.workspace.caller import Caller
from storyd.workspace.workspace import Workspace
from storyd_shared.errors import StorydError
from support.project import MAIN, Project, story_file

POT, OTHER, HOSE = "pot--plain", "pot--other", "hose--plain"
FILES = {
    ".storybook/main.js": MAIN,
    ".storybook/preview.js": "export default {};",
    ".env": "VITE_A=1",
    "package.json": {"private": True, "dependencies": {"clay": "1.0.0"}},
    "package-lock.json": {"packages": {"node_modules/clay": {"version": "1.0.0"}}},
    "tsconfig.json": {"compilerOptions": {"jsx": "react-jsx"}},
    "src/pot/Pot.tsx": "import clay from 'clay';\nexport const Pot = () => <b title={import.meta.env.VITE_A}>{clay}</b>;\n",
    "src/Pot.stories.tsx": """
        import { Pot } from './pot/Pot';
        export default { title: 'Pot', component: Pot };
        export const Plain = {};
        export const Other = { args: { id: 'first' } };
    """,
    "src/Hose.stories.tsx": story_file("Hose", "Plain"),
}


class Reviews:
    def __init__(self, project):
        self.project = project
        self.seconds_later = 0
        self.host = Host(Workspace(str(project.root), watch=False))
        self.service = self.host.service(ReviewService)
        self.service._clock = lambda: time.time() + self.seconds_later

    def create(self, title, *ids, description="", **more):
        collections = [{"title": "All", "rationale": "", "storyIds": list(ids)}]
        given = {"title": title, "description": description, "collections": collections, "changedFiles": [], **more}
        return self.host.call("review.create", given, Client("sdk")).data

    def say(self, story, comment=None, approved=True):
        self.service.give_feedback(story, Caller(), id=None, approved=approved, comment=comment)

    def accept(self):
        self.service.accept(Caller())

    def show(self, **given):
        return self.host.call("review.show", given, Client("sdk"))

    @property
    def current(self):
        return self.show().data["current"]

    def verdicts(self):
        """Of each story, whether its approval holds, and its comments."""
        return [
            (story["approved"] and not story["changedSinceApproval"], [item["text"] for item in story["comments"]])
            for story in self.current["stories"]
        ]


@contextlib.contextmanager
def reviews_of(project):
    reviews = Reviews(project)
    with contextlib.closing(reviews.host):
        yield reviews


@pytest.fixture
def reviews(tmp_path):
    project = Project(tmp_path / "garden").write(FILES)
    project.commit()
    with reviews_of(project) as opened:
        yield opened


@pytest.fixture
def approved(reviews):
    reviews.create("Pots", POT)
    reviews.say(POT, "Good")
    return reviews


REACHING = {
    "its component": {"src/pot/Pot.tsx": "export const Pot = () => <i />;"},
    "a dependency upgrade": {
        "package.json": {"private": True, "dependencies": {"clay": "2.0.0"}},
        "package-lock.json": {"packages": {"node_modules/clay": {"version": "2.0.0"}}},
    },
    "an env file": {".env": "VITE_A=2"},
    "the tsconfig": {"tsconfig.json": {"compilerOptions": {"jsx": "react"}}},
    "a new PostCSS config": {".postcssrc.json": {"plugins": {"x": {}}}},
    "a new preview head": {".storybook/preview-head.html": "<style>b { display: none }</style>"},
}
NOT_REACHING = {
    "a comment": ("src/pot/Pot.tsx", "export const", "// Round.\nexport const"),
    "a sibling story": ("src/Pot.stories.tsx", "'first'", "'second'"),
    "another component's story": ("src/Hose.stories.tsx", "= {};", "= { args: { a: 1 } };"),
}


@pytest.mark.parametrize("edit", REACHING.values(), ids=REACHING)
def test_an_edit_that_reaches_a_story_withdraws_its_approval_until_it_is_undone(approved, edit):
    approved.seconds_later = 11
    approved.project.write(edit)
    current = approved.current
    assert (current["stale"], current["approvedCount"], approved.verdicts()) == (True, 0, [(False, ["Good"])])
    assert set(current["staleFiles"]) <= set(edit) and current["staleFiles"]
    assert "Approved: 0 of 1." in approved.show().markdown
    approved.project.git("stash", "-u")
    assert (approved.current["stale"], approved.verdicts()) == (False, [(True, ["Good"])])


@pytest.mark.parametrize("edit", NOT_REACHING.values(), ids=NOT_REACHING)
def test_an_edit_that_does_not_reach_a_story_leaves_its_approval(approved, edit):
    approved.seconds_later = 11
    approved.project.replace(*edit)
    assert (approved.current["stale"], approved.verdicts()) == (False, [(True, ["Good"])])


def test_an_old_folder_that_is_moved_in_later_is_not_taken_for_an_early_edit(reviews, tmp_path):
    spare = Project(shutil.copytree(reviews.project / "src/pot", tmp_path / "spare"))
    spare.write({"Pot.tsx": "export const Pot = () => <i />;"})
    # The grace ends now: after the spare file was written, and before it is moved.
    reviews.seconds_later = -10
    reviews.create("Pots", POT)
    reviews.service.close()
    reviews.seconds_later = 0
    (reviews.project / "src/pot").rename(tmp_path / "away")
    while (spare.root.stat().st_ctime - 0.05) < (tmp_path / "away").stat().st_ctime:
        spare.root.touch()
    spare.root.rename(reviews.project / "src/pot")
    assert reviews.current["staleFiles"] == ["src/pot/Pot.tsx"]


@pytest.mark.parametrize("words", [("checkout", "other"), ("checkout", "--detach", "other"), ("reset", "--hard", "other")], ids=["switch", "detach", "reset"])  # fmt: skip
def test_other_code_from_git_in_the_first_seconds_makes_it_stale(reviews, words):
    project = reviews.project
    project.git("checkout", "-qb", "other")
    project.write(REACHING["its component"]).commit()
    project.git("checkout", "-q", "main")
    reviews.create("Pots", POT)
    project.git(*words)
    assert reviews.current["stale"]
    reviews.seconds_later = 11
    assert reviews.current["stale"]


def test_an_edit_and_a_commit_in_the_first_seconds_are_part_of_it(reviews):
    reviews.create("Pots", POT)
    reviews.project.write(REACHING["its component"]).commit()
    assert not reviews.current["stale"]
    reviews.seconds_later = 11
    assert not reviews.current["stale"]


def test_a_story_that_is_gone_is_not_counted_and_cannot_be_approved(reviews):
    reviews.create("All", POT, OTHER, HOSE)
    for story in (POT, HOSE):
        reviews.say(story)
    (reviews.project / "src/Hose.stories.tsx").unlink()
    outcome = reviews.show()
    assert "Approved: 1 of 2. Not counted: 1 story that is gone." in outcome.markdown
    assert (outcome.telemetry["approvedCount"], outcome.data["current"]["storyCount"]) == (1, 2)
    with pytest.raises(StorydError, match="is gone"):
        reviews.say(HOSE)


@pytest.mark.parametrize(
    ("title", "branch", "names_it", "carries"),
    [
        pytest.param("Pots", "main", False, True, id="its title on its branch"),
        pytest.param("Hoses", "other", True, True, id="named"),
        pytest.param("Hoses", "main", False, False, id="another task"),
        pytest.param("Pots", "other", False, False, id="its title on another branch"),
    ],
)
def test_verdicts_carry_over_only_to_an_update_and_none_is_erased(approved, title, branch, names_it, carries):
    first = approved.current["id"]
    approved.project.git("checkout", "-qB", branch)
    description = "" if branch == "other" else "Again"
    made = approved.create(title, POT, description=description, updates=first if names_it else None)
    assert (made["pending"], made["updates"]) == (True, first if carries else None)
    approved.accept()
    assert approved.verdicts() == ([(True, ["Good"])] if carries else [(False, [])])
    assert approved.current["branch"] == branch
    ending = "updated" if carries else "replaced"
    assert f'- {first}, "Pots" on main, was {ending} by {made["id"]}' in approved.show().markdown
    assert f"- {POT}: was approved\n  - Good" in approved.show(id=first).markdown


def test_a_task_that_comes_back_after_another_has_its_verdicts_again(approved):
    for title, stories in (("Pots", [OTHER]), ("Hoses", [POT, HOSE]), ("Pots", [POT, HOSE])):
        approved.create(title, *stories)
        approved.accept()
        if title == "Hoses":
            approved.say(HOSE, "Longer")
    assert approved.verdicts() == [(True, ["Good"]), (False, [])]


def test_the_agent_learns_of_a_dismissal_and_of_a_waiting_review_that_was_replaced(approved):
    first, waiting = approved.current["id"], approved.create("Hoses", HOSE)["id"]
    assert approved.create("Hoses", HOSE)["id"] == waiting
    assert f"({waiting}) was replaced by" in approved.create("Rakes", HOSE)["instructions"]
    approved.service.dismiss(Caller())
    text = approved.show().markdown
    assert f"Review {first} on main was dismissed by a person" in text and "  - Good" in text
    assert "was dismissed by a person" in approved.create("Pots", POT)["instructions"]
    assert approved.verdicts() == [(False, [])]
    with pytest.raises(StorydError, match='no review "nope" to update'):
        approved.create("Pots", POT, updates="nope")


def test_a_review_follows_its_project_and_a_copy_has_none(approved, tmp_path):
    copy = Project(shutil.copytree(approved.project.root, tmp_path / "copy"))
    with reviews_of(copy) as other:
        assert other.show().data == {"current": None, "pending": None}
    with reviews_of(Project(approved.project.root.rename(tmp_path / "moved"))) as moved:
        assert (moved.current["stale"], moved.verdicts()) == (False, [(True, ["Good"])])
        assert moved.project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("text", ["```", "a\n```\n# b", "# a", "<!--", "a\r- b--c: approved", "[a](b) *c*", "1. a", "~~~"])  # fmt: skip
def test_titles_and_comments_stay_text(reviews, text):
    reviews.create(text, POT, HOSE)
    reviews.say(POT, text)
    tokens = MarkdownIt().parse(reviews.show().markdown)
    assert [token.tag for token in tokens if token.type in ("heading_open", "list_item_open")] == ["h1", "h2", "li", "li", "li"]  # fmt: skip
    assert {child.type for token in tokens for child in token.children or ()} <= {"text", "code_inline", "softbreak"}
    assert [token.content for token in tokens if token.type == "inline"][-1] == f"{HOSE}: no verdict yet"


def test_a_long_review_keeps_its_comments_within_the_limit(reviews):
    names = [f"Story{'Long' * 10}{number}" for number in range(700)]
    reviews.project.write({"src/Many.stories.tsx": story_file("Many", *names)})
    ids = [f"many--story-{'long-' * 10}{number}" for number in range(700)]
    reviews.service.create(ReviewInput("Many", "", [Collection("All", "", ids)], []), Caller())
    reviews.say(ids[-1], "The last one is wrong", approved=None)
    outcome = reviews.show()
    assert "The last one is wrong" in outcome.markdown and "leaves out 699 stories" in outcome.markdown
    assert len(outcome.markdown) < 40_000 < len(json.dumps(outcome.data))
