"""A test run as JUnit XML, which CI services show. It holds a failure or an error whenever the run counts as failed."""

import re
from collections.abc import Iterator
from typing import Literal
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from attrs import frozen

from storyd.services.test.results import Results, StoryResult
from storyd.toolsets.test.errors import error_text
from storyd.workspace.vitest import RunFailed

# XML 1.0 cannot hold these, even as references.
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SUITE_OF_THE_RUN = "storyd test run"


@frozen
class _Case:
    suite: str
    name: str
    ending: Literal["passed", "failure", "error", "skipped"]
    details: str = ""
    file: str | None = None
    seconds: float = 0


def junit_xml(outcome: Results | RunFailed | None, selection_problems: list[str], root: str) -> bytes:
    """Writes a suite for each story file. `outcome` is None if no story was selected."""
    cases = [
        _Case(_SUITE_OF_THE_RUN, f"Selection problem {number}", "error", problem)
        for number, problem in enumerate(selection_problems, start=1)
    ]
    if isinstance(outcome, RunFailed):
        cases.append(_Case(_SUITE_OF_THE_RUN, "The run did not finish", "error", outcome.message))
    elif outcome is not None:
        cases += _cases(outcome, root)
    by_suite: dict[str, list[_Case]] = {}
    for case in cases:
        by_suite.setdefault(case.file or case.suite, []).append(case)
    document = Element("testsuites", _totals(_SUITE_OF_THE_RUN, cases))
    for name, members in by_suite.items():
        SubElement(document, "testsuite", _totals(name, members)).extend(map(_case_element, members))
    indent(document)
    text = _NOT_XML.sub("\ufffd", tostring(document, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()


def _cases(results: Results, root: str) -> Iterator[_Case]:
    for id, entry in results.selected.items():
        name = f"{entry.parent.name} > {entry.name}" if entry.parent else entry.name
        file, story = entry.import_path.removeprefix("./"), results.stories.get(id)
        if story is None:
            yield _Case(entry.title, name, "skipped", "Left out by its tags or by the Vitest config.", file)
            continue
        has_passed = story.is_passing and all(report["status"] in ("passed", "warning") for report in story.a11y)
        errors = dict.fromkeys(error_text(error, root) for error in story.errors)
        details = "\n".join([*errors, *_accessibility_findings(story)])
        yield _Case(entry.title, name, "passed" if has_passed else "failure", details, file, story.seconds)
    for number, error in enumerate(results.unhandled, start=1):
        yield _Case(_SUITE_OF_THE_RUN, f"Unhandled error {number}", "error", f"{error.name}: {error_text(error, root)}")


def _accessibility_findings(story: StoryResult) -> Iterator[str]:
    for report in story.a11y:
        if "error" in report:
            yield f"The accessibility check could not run: {report['error']}"
        for violation in report["violations"]:
            yield f"Accessibility: {violation['id']} ({violation['impact']}): {violation['help']}"
            yield from (f"  {node['html']}" for node in violation["nodes"])


def _totals(name: str, cases: list[_Case]) -> dict[str, str]:
    endings = [case.ending for case in cases]
    return {
        "name": name,
        "tests": str(len(cases)),
        "failures": str(endings.count("failure")),
        "errors": str(endings.count("error")),
        "skipped": str(endings.count("skipped")),
        "time": f"{sum(case.seconds for case in cases):.3f}",
    }


def _case_element(case: _Case) -> Element:
    element = Element("testcase", classname=case.suite, name=case.name, time=f"{case.seconds:.3f}")
    if case.file is not None:
        element.set("file", case.file)
    if case.ending != "passed":
        SubElement(element, case.ending, message=case.details.partition("\n")[0]).text = case.details
    elif case.details:
        SubElement(element, "system-out").text = case.details
    return element
