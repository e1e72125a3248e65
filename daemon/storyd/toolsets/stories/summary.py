"""A comparison as Markdown that fits a comment on a pull request."""

from collections.abc import Iterable, Iterator

from attrs import frozen

from storyd.analysis.diff.model import Comparison, Result, Verdict, by_cause
from storyd.analysis.markdown import inline_code
from storyd.analysis.wording import counted, shortened

# A workflow finds its earlier comment by this line.
SUMMARY_MARK = "<!-- storyd report -->"
# GitHub refuses a comment of more than 65,536 characters.
_MOST_CHARACTERS = 60_000
_MOST_NAMED = 15
_LONGEST_TEXT = 200
_SHORT_COMMIT = 7
_OTHER_TITLES = {
    Verdict.ADDED: "New",
    Verdict.REMOVED: "Removed",
    Verdict.UNSTABLE: "Unstable, so not compared",
    Verdict.IDENTICAL: "The same pixels, but new errors",
}
# A story with several variants is counted once, under the first of these that it has.
_COUNTED_AS = (Verdict.FAILED, Verdict.CHANGED, Verdict.ADDED, Verdict.REMOVED, Verdict.UNSTABLE, Verdict.IDENTICAL)


@frozen
class Group:
    title: str
    results: list[Result]
    is_cause: bool = False


def groups_of(comparison: Comparison) -> list[Group]:
    """Gives all that needs a look: failures, then each cause, then the rest."""

    def having(verdict: Verdict) -> list[Result]:
        found = [result for result in comparison.results if result.verdict is verdict]
        return [result for result in found if result.new_errors] if verdict is Verdict.IDENTICAL else found

    groups = [Group("Failed", having(Verdict.FAILED))]
    groups += [Group(cause, results, is_cause=True) for cause, results in by_cause(comparison.results).items()]
    groups += [Group(title, having(verdict)) for verdict, title in _OTHER_TITLES.items()]
    return [group for group in groups if group.results]


def headline(comparison: Comparison) -> str:
    """Counts the stories, as in "3 stories changed, 1 new, 12 identical"."""
    counts: list[tuple[int, str]] = []
    seen: set[str] = set()
    for verdict in _COUNTED_AS:
        ids = _ids(result for result in comparison.results if result.verdict is verdict) - seen
        seen |= ids
        if ids:
            counts.append((len(ids), "new" if verdict is Verdict.ADDED else verdict.value))
    if not counts:
        return "No story was compared"
    (first_count, first_word), *rest = counts
    return ", ".join([f"{_stories(first_count)} {first_word}", *(f"{count} {word}" for count, word in rest)])


def summary_markdown(comparison: Comparison) -> str:
    lines = [SUMMARY_MARK, f"### {headline(comparison)}", "", f"Compared with {comparison.commit[:_SHORT_COMMIT]}."]
    if comparison.skipped:
        lines.append(f"Snapshots are turned off in {_stories(len(comparison.skipped))}.")
    blocks = [f"Not compared: {_quoted(sentence, _MOST_CHARACTERS // 100)}" for sentence in comparison.not_compared]
    blocks += ["\n".join(_group_lines(group)) for group in groups_of(comparison)]
    text = "\n".join(lines)
    for position, block in enumerate(blocks):
        if len(text) + len(block) > _MOST_CHARACTERS:
            return f"{text}\n\nThe report has {counted(len(blocks) - position, 'more group')}.\n"
        text += f"\n\n{block}"
    return f"{text}\n"


def _group_lines(group: Group) -> Iterator[str]:
    count = _stories(len(_ids(group.results)))
    yield f"{_quoted(group.title)}, in {count}\n" if group.is_cause else f"**{group.title}**: {count}\n"
    for result in group.results[:_MOST_NAMED]:
        yield f"- {_result_line(result)}"
    if len(group.results) > _MOST_NAMED:
        yield f"- and {len(group.results) - _MOST_NAMED} more"


def _result_line(result: Result) -> str:
    name = f"{result.subject.title}: {result.subject.name}"
    parts = [_quoted(f"{name} ({result.variant.label})" if result.variant.label else name)]
    if result.failure:
        parts.append(f"fails with {_quoted(result.failure)}")
    elif result.before_failure:
        parts.append(f"draws now, but failed before with {_quoted(result.before_failure)}")
    if others := [cause.describe() for cause in result.causes[1:]]:
        parts.append(f"also {_quoted(others[0])}" + (f" and {len(others) - 1} more" if others[1:] else ""))
    if result.new_errors and not result.failure:
        parts.append(f"has {counted(len(result.new_errors), 'new error')}, such as {_quoted(result.new_errors[0])}")
    return " ".join(parts)


def _quoted(text: str, longest: int = _LONGEST_TEXT) -> str:
    """Always a code span, since a forge would also make a link or a mention of `#1`, `@name` or an address."""
    return inline_code(shortened(" ".join(text.split()), longest) or " ")


def _ids(results: Iterable[Result]) -> set[str]:
    return {result.subject.id for result in results}


def _stories(count: int) -> str:
    return counted(count, "story", "stories")
