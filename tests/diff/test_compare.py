"""`stories diff`, with two real Storybooks and a real browser."""

import base64
import io

import psutil
import pytest
from PIL import Image

from diff.kit import KIT, edit_kit, ids
from support.project import wait_for_exit
from support.wire import McpPipe
from viewer.pages import result_of


@pytest.fixture(scope="module")
def project(make_shared_project):
    project = make_shared_project(KIT, packages="copy", name="my ünï kit")
    project.commit()
    edit_kit(project)
    return project


@pytest.fixture(scope="module")
def answer(project):
    before = project.git("status", "--porcelain"), (project / ".git/index").read_bytes()
    answer = project.json("stories", "diff", "--fail-on-change", exit_code=1)
    assert ((project / ".git/index").read_bytes(), project.git("status", "--porcelain")) == before[::-1]
    return answer


def test_each_story_gets_its_verdict(answer):
    assert ids(answer["changed"]) == ["button--modes", "button--plain", "words--hidden"]
    assert answer["identical"] == ["button--masked", "words--leaker", "words--lively", "words--nameless"]
    assert (ids(answer["added"]), ids(answer["removed"])) == (["button--fresh"], ["button--gone"])
    assert (ids(answer["unstable"]), answer["skipped"]) == (["words--restless"], ["button--off"])
    assert [(row["storyId"], row["error"]) for row in answer["failed"]] == [
        ("words--plays", "Its play function failed: Too many")
    ]


def test_a_change_has_its_cause_and_its_pictures(answer):
    modes, plain, hidden = answer["changed"]
    cause = {"element": "button.button", "component": "Button", "property": "border-radius"}
    assert plain["causes"] == modes["causes"] == [cause | {"before": "4px", "after": "8px"}]
    assert hidden["causes"] == [{"element": "p", "property": "text", "before": "Hello", "after": "Howdy"}]
    assert (modes["variant"], modes["globals"]) == ("phone", {"theme": "dark"})
    for side in ("before", "after", "diff"):
        with Image.open(modes[side]) as picture:
            assert picture.size == (320, 768)
    assert (plain["region"]["x"], plain["region"]["y"]) == (16, 16)


def test_equal_pixels_may_still_have_a_new_error(answer):
    assert [(row["storyId"], row["errors"][0][-11:]) for row in answer["newErrors"]] == [
        ("words--nameless", "(image-alt)")
    ]


def test_a_model_gets_words_and_a_crop_while_the_commit_comes_from_the_cache(project, answer):
    old = psutil.Process(project.status()["oldStorybook"]["pid"])
    old.kill()
    wait_for_exit(old)
    with McpPipe(project) as agent:
        text, image = result_of(agent, "stories-diff", stories=["button--plain"])["content"]
    assert "- Button: border-radius 4px to 8px, in 1 story: `button--plain` (on `button.button`)" in text["text"]
    assert Image.open(io.BytesIO(base64.b64decode(image["data"]))).width < 300
    assert "oldStorybook" not in project.status()


def test_bad_input_is_refused_before_anything_is_drawn(project):
    def code(*words):
        return project.json("stories", "diff", *words, exit_code=1)["error"]["code"]

    assert code("--stories", "button--plan") == "story-unknown"
    assert code("nowhere") == "git-ref-unknown"
    assert code("--widths", "5") == "input-invalid"
