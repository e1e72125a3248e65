"""A mockup's versions as the viewer lists them: what each changed, and whether it can come back."""

from typing import NotRequired, TypedDict

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.spec.differences import changes_between, sentences
from storyd.services.mockup import files
from storyd.services.mockup.checking import judged
from storyd.services.mockup.history import recorded_content
from storyd.workspace.snapshot import Snapshot, query

_MOST_SENTENCES = 20


class VersionFacts(TypedDict):
    """`changes` has the first few of `changeCount`. `problem` says why the version cannot be restored."""

    changes: list[str]
    changeCount: int
    problem: NotRequired[str]


def _content(snapshot: Snapshot, name: str, digest: str) -> bytes:
    return recorded_content(snapshot, name, digest) or b""


@query
def _changes(snapshot: Snapshot, name: str, earlier: str, digest: str) -> list[str]:
    before, after = (files.usable_spec(_content(snapshot, name, item)) for item in (earlier, digest))
    return [sentence.text for sentence in sentences(changes_between(before, after))] if before and after else []


@query
def _problem(snapshot: Snapshot, name: str, digest: str) -> str | None:
    try:
        document = files.parse_bytes(_content(snapshot, name, digest))
    except SourceError as error:
        return error.message
    issues = (*document.duplicates, *judged(snapshot, document.value).issues)
    return next((issue.message for issue in issues if issue.severity == "error"), None)


def version_facts(snapshot: Snapshot, name: str, digests: list[str]) -> list[VersionFacts]:
    """Takes the versions' digests, newest first."""
    found = []
    for digest, earlier in zip(digests, [*digests[1:], None], strict=False):
        changes = _changes(snapshot, name, earlier, digest) if earlier else []
        facts = VersionFacts(changes=changes[:_MOST_SENTENCES], changeCount=len(changes))
        if problem := _problem(snapshot, name, digest):
            facts["problem"] = problem
        found.append(facts)
    return found
