"""A test run as JUnit XML. The guide to CI has the test with a real Vitest."""

from xml.etree.ElementTree import fromstring

from hypothesis import given
from hypothesis import strategies as st

from storyd.analysis.diagnostics import Span
from storyd.analysis.index.model import Entry
from storyd.services.test.results import Results
from storyd.toolsets.test.junit import junit_xml
from storyd.workspace.vitest import RunError, RunFailed, RunnerMessage

FILE = "/garden/src/Pot.stories.tsx"
VIOLATION = {"id": "button-name", "impact": "critical", "help": "Name it", "nodes": [{"html": "<button>"}]}


def story(name, *tags, parent=None):
    return Entry("story", name, "Pot", name, "./src/Pot.stories.tsx", ("test", *tags), FILE, Span(), parent=parent)


def reported(name, state="passed", **more):
    return RunnerMessage("test", file=FILE, story_id=name, state=state, **more)


def run_of(stories, *messages):
    results = Results(stories)
    for message in (RunnerMessage("plan", files=(FILE,), include="test", exclude="slow"), *messages):
        results.add(message)
    results.finish()
    return results


def endings(document):
    return {case.get("name"): [child.tag for child in case] for case in document.iter("testcase")}


def test_each_way_to_end_has_its_element_and_the_totals_agree():
    plain = story("Plain")
    stories = [plain, story("types", parent=plain), story("Slow", "slow"), *map(story, ("Warns", "Unnamed", "Silent"))]
    results = run_of(
        stories,
        reported("Plain", seconds=0.25),
        reported("types", "failed", seconds=1, errors=(RunError("Error", "\x1b[31mNot typed\x1b[0m\nin Email"),)),
        reported("Warns", a11y=({"status": "warning", "violations": [VIOLATION]},)),
        reported("Unnamed", a11y=({"status": "failed", "violations": [VIOLATION]},)),
        RunnerMessage("unhandled", errors=(RunError("TypeError", "Late"),)),
    )
    document = fromstring(junit_xml(results, ["No story file matches `nope`."], "/garden"))
    assert endings(document) == {
        "Selection problem 1": ["error"],
        "Unhandled error 1": ["error"],
        "Plain": [],
        "Plain > types": ["failure"],
        "Slow": ["skipped"],
        "Warns": ["system-out"],
        "Unnamed": ["failure"],
        "Silent": ["failure"],
    }
    totals = [document.get(name) for name in ("tests", "failures", "errors", "skipped", "time")]
    assert totals == ["8", "3", "2", "1", "1.250"]
    assert [(suite.get("name"), suite.get("tests")) for suite in document] == [
        ("storyd test run", "2"),
        ("src/Pot.stories.tsx", "6"),
    ]
    failure = document.find(".//failure")
    assert (failure.get("message"), failure.text) == ("Not typed", "Not typed\nin Email")
    assert "button-name (critical): Name it\n  <button>" in document.find(".//system-out").text


def test_a_run_that_did_not_finish_is_an_error_and_an_empty_one_is_not():
    document = fromstring(junit_xml(RunFailed("timeout", "It took too long."), [], "/garden"))
    assert (document.get("errors"), document.find(".//error").text) == ("1", "It took too long.")
    empty = fromstring(junit_xml(None, [], "/garden"))
    assert (empty.get("tests"), empty.get("errors")) == ("0", "0")


@given(st.text(st.one_of(st.characters(), st.sampled_from("\0\x1b\ud800\uffff<>&]\"'")), min_size=1))
def test_any_name_or_message_stays_text(text):
    results = run_of([story(text)], reported(text, "failed", errors=(RunError("Error", text),)))
    assert list(endings(fromstring(junit_xml(results, [], "/garden"))).values()) == [["failure"]]
