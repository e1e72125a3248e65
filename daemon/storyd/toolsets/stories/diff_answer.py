"""The answer of `stories diff`: its JSON, its Markdown, and a few pictures for a model."""

from collections.abc import Iterator

from attrs import asdict

from storyd.analysis.diff.model import Box, Comparison, Result, Verdict, by_cause
from storyd.analysis.markdown import inline_code
from storyd.analysis.schema import as_json
from storyd.analysis.wording import counted, first_few, shortened
from storyd.services.diff.pictures import side_by_side
from storyd.toolsets.declare import Context, Outcome
from storyd.toolsets.stories.summary import headline
from storyd.toolsets.stories.wording import stories_counted

_MOST_NAMED = 5
_MOST_GROUPS = 20
_MOST_PICTURES = 3
_MOST_OTHER_CAUSES = 3
_LONGEST_MESSAGE = 400
_MARGIN = 24
_LARGEST_CROP = 700
_SHORT_COMMIT = 7
_PASSING = (Verdict.IDENTICAL, Verdict.UNSTABLE)
_LISTS = {
    Verdict.ADDED: "New",
    Verdict.REMOVED: "Removed",
    Verdict.UNSTABLE: "Unstable, since they do not draw the same twice",
}


def _having(comparison: Comparison, verdict: Verdict) -> list[Result]:
    return [result for result in comparison.results if result.verdict is verdict]


def _row(result: Result) -> dict[str, object]:
    variant = result.variant
    row = {
        "storyId": result.subject.id,
        "variant": variant.label or None,
        "width": variant.width,
        "globals": variant.globals or None,
        "before": result.before and result.before.path,
        "after": result.after and result.after.path,
        "diff": result.diff,
        "region": result.region and asdict(result.region),
        "causes": [as_json(cause) for cause in result.causes] or None,
        "error": result.failure,
        "beforeError": result.before_failure,
    }
    return {key: value for key, value in row.items() if value is not None}


def _data(comparison: Comparison) -> dict[str, object]:
    differing = {result.subject.id for result in comparison.results if result.verdict is not Verdict.IDENTICAL}
    ids = dict.fromkeys(result.subject.id for result in comparison.results)
    rows = {verdict.value: list(map(_row, _having(comparison, verdict))) for verdict in Verdict}
    erring = (result for result in comparison.results if result.new_errors)
    return {
        "commit": comparison.commit or None,
        **rows,
        "identical": [id for id in ids if id not in differing],
        "skipped": [subject.id for subject in comparison.skipped],
        "newErrors": [{"storyId": result.subject.id, "errors": list(result.new_errors)} for result in erring],
        "notCompared": list(comparison.not_compared),
    }


def _count(results: list[Result]) -> str:
    return stories_counted(len({result.subject.id for result in results}))


def _named(results: list[Result]) -> str:
    labels: dict[str, list[str]] = {}
    for result in results:
        labels.setdefault(result.subject.id, []).extend(filter(None, [result.variant.label]))
    names = [inline_code(f"{id} ({', '.join(own)})" if own else id) for id, own in labels.items()]
    return first_few(names, _MOST_NAMED)


def _one_line(text: str) -> str:
    """A page's text can hold anything, so it is quoted if it could be taken for Markdown."""
    line = shortened(" ".join(text.split()), _LONGEST_MESSAGE)
    return inline_code(line) if any(mark in line for mark in "`<[*\\") else line


def _elements(results: list[Result]) -> str:
    """Says where in its component the first cause is, unless the cause's own words do."""
    firsts = (result.causes[0] for result in results)
    elements = dict.fromkeys(cause.element for cause in firsts if cause.component and cause.property != "element")
    return f" (on {', '.join(map(inline_code, list(elements)[:_MOST_OTHER_CAUSES]))})" if elements else ""


def _cause_lines(cause: str, results: list[Result]) -> str:
    shared = [other.describe() for other in results[0].causes[1:]]
    for result in results[1:]:
        own = {other.describe() for other in result.causes}
        shared = [words for words in shared if words in own]
    lines = [f"- {_one_line(cause)}, in {_count(results)}: {_named(results)}{_elements(results)}"]
    return "\n".join(lines + [f"  - also {_one_line(words)}" for words in shared[:_MOST_OTHER_CAUSES]])


def _block(title: str | None, lines: list[str]) -> Iterator[str]:
    if len(lines) > _MOST_GROUPS:
        lines = [*lines[:_MOST_GROUPS], f"- and {len(lines) - _MOST_GROUPS} more, which the JSON answer has"]
    if lines:
        yield "\n".join([title, *lines] if title else lines)


def _message_block(title: str, messages: list[tuple[str, Result]]) -> Iterator[str]:
    groups: dict[str, list[Result]] = {}
    for message, result in messages:
        groups.setdefault(_one_line(message), []).append(result)
    yield from _block(title, [f"- {_named(results)}: {message}" for message, results in groups.items()])


def _blocks(comparison: Comparison) -> Iterator[str]:
    failed = _having(comparison, Verdict.FAILED)
    yield from _block(None, [_cause_lines(*group) for group in by_cause(comparison.results).items()])
    yield from _message_block("Failed:", [(result.failure, result) for result in failed if result.failure])
    mended = [(result.before_failure or "", result) for result in failed if not result.failure]
    yield from _message_block("Failed at the commit, so not compared:", mended)
    errors = [(error, result) for result in comparison.results for error in result.new_errors]
    yield from _message_block("New errors:", errors)
    for verdict, title in _LISTS.items():
        if results := _having(comparison, verdict):
            yield f"{title}: {_named(results)}."
    if comparison.skipped:
        yield f"Left out by `chromatic.disableSnapshot`: {stories_counted(len(comparison.skipped))}."
    yield from (f"Not compared: {sentence}" for sentence in comparison.not_compared)


def _crop(result: Result) -> bytes | None:
    if result.before is None or result.after is None or result.region is None:
        return None
    region = result.region
    width, height = (min(side + 2 * _MARGIN, _LARGEST_CROP) for side in (region.width, region.height))
    return side_by_side(
        [result.before.path, result.after.path], Box(region.x - _MARGIN, region.y - _MARGIN, width, height)
    )


def _opening(comparison: Comparison) -> str:
    since = f"since {comparison.commit[:_SHORT_COMMIT]}" if comparison.commit else "and there is no commit yet"
    if not comparison.results and not comparison.skipped:
        return f"Nothing was drawn: no change {since} reaches a story."
    return f"{headline(comparison)} {since}."


def diff_outcome(
    ctx: Context, comparison: Comparison, notes: list[str], report: str | None, *, fails_on_change: bool
) -> Outcome:
    data = _data(comparison) | {"notes": notes} | ({"report": report} if report else {})
    blocks = [_opening(comparison), *_blocks(comparison), *notes]
    samples = [results[0] for results in by_cause(comparison.results).values()][:_MOST_PICTURES]
    images = tuple(filter(None, map(_crop, samples))) if ctx.consumer == "mcp" else ()
    if images:
        blocks.append(
            f"{counted(len(images), 'picture')}, before on the left and after on the right: {_named(samples)}."
        )
    elif samples and not report:
        blocks.append("For the pictures, add `--report DIR`, or `--json` for their paths.")
    if report:
        blocks.append(f"The report is {report}")
    is_unchanged = all(result.verdict in _PASSING for result in comparison.results)
    ok = not fails_on_change or (is_unchanged and not comparison.has_other_dependencies)
    telemetry = {f"{verdict.value}Count": len(_having(comparison, verdict)) for verdict in Verdict}
    return Outcome(ok, data, "\n\n".join(blocks), telemetry, images)
