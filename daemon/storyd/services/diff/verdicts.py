"""From the takes of both sides to a verdict."""

from collections.abc import Collection

from attrs import evolve

from storyd.analysis.diff.elements import parse_elements
from storyd.analysis.diff.explain import explain
from storyd.analysis.diff.model import Result, Verdict
from storyd.services.diff.pictures import difference
from storyd.services.diff.takes import Take


def _uncompared(before: Take | None, after: Take | None) -> Result:
    known = after or before
    assert known is not None
    old_errors = before.errors if before else ()
    return Result(
        known.subject,
        known.variant,
        Verdict.IDENTICAL,
        before=before.picture if before else None,
        after=after.picture if after else None,
        failure=after.failure if after else None,
        before_failure=before.failure if before and after else None,
        new_errors=tuple(error for error in after.errors if error not in old_errors) if after else (),
    )


def judge(before: Take | None, after: Take | None, edited: Collection[str] = ()) -> Result:
    """One of the two may be missing."""
    result = _uncompared(before, after)
    if result.failure or result.before_failure:
        return evolve(result, verdict=Verdict.FAILED, new_errors=())
    if before is None or after is None or before.picture is None or after.picture is None:
        return evolve(result, verdict=Verdict.ADDED if after else Verdict.REMOVED)
    if before.is_unstable or after.is_unstable:
        return evolve(result, verdict=Verdict.UNSTABLE)
    found = None if before.looks_like(after) else difference(before.picture.path, after.picture.path, after.threshold)
    if found is None:
        return result
    causes = explain(parse_elements(before.elements), parse_elements(after.elements), found.region, edited)
    return evolve(result, verdict=Verdict.CHANGED, diff=found.path, region=found.region, causes=tuple(causes))


def finding_of(result: Result) -> str:
    """Words what a result claims, so that equal claims can be checked as one. It is empty if it claims nothing."""
    if result.verdict is Verdict.CHANGED:
        return result.causes[0].describe()
    if result.verdict is Verdict.FAILED:
        return result.failure or result.before_failure or ""
    return "\n".join(result.new_errors) if result.verdict is Verdict.IDENTICAL else ""
