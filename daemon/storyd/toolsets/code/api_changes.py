"""The answer of `code api-changes`."""

from storyd.analysis.api.model import ChangeKind, Difference
from storyd.analysis.components.model import Section
from storyd.analysis.components.to_json import JsonObject
from storyd.analysis.markdown import as_text, inline_code
from storyd.analysis.wording import counted, first_few, shortened
from storyd.services.api.breaks import Break
from storyd.services.api.changes import Change, Comparison, api_changes
from storyd.services.code.index import usage_index
from storyd.toolsets.code.wording import place_json, unseen_json, unseen_lines
from storyd.toolsets.declare import Outcome
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot

_MOST_CHANGES = 60
_MOST_PLACES = 30
_MOST_UNSURE = 5
_MOST_UNCOMPARED = 10
_LONGEST_CODE = 160
_COMMIT_DIGITS = 8
_VERBS = {
    ChangeKind.REMOVED: "was removed",
    ChangeKind.NEWLY_REQUIRED: "is now required",
    ChangeKind.NARROWED: "was narrowed",
    ChangeKind.RETYPED: "has another type",
    ChangeKind.DEFAULT_CHANGED: "has another default",
    ChangeKind.VALUE_CHANGED: "has another value",
    ChangeKind.DEPRECATED: "is now deprecated",
    ChangeKind.WIDENED: "was widened",
    ChangeKind.ADDED: "was added",
}


def changes_outcome(snapshot: Snapshot, since: str | None) -> Outcome:
    comparison = api_changes(snapshot, since)
    changes = sorted(comparison.changes, key=_rank)
    breaking = [item for item in changes if item.difference.is_breaking]
    others = [item for item in changes if not item.difference.is_breaking]
    data: JsonObject = {
        "commit": comparison.commit,
        "compiledCount": comparison.compiled_count,
        "changes": [_change_json(snapshot, item) for item in changes],
        "uncompared": [{"subject": item.subject, "reason": item.reason} for item in comparison.uncompared],
    }
    uncompared = [f"- {as_text(item.subject)}: {as_text(item.reason)}" for item in comparison.uncompared]
    lines = [
        _summary(comparison, len(breaking), since),
        *_section("Breaking", ["\n".join(_breaking_lines(snapshot, item)) for item in breaking], _MOST_CHANGES),
        *_section("Not breaking", [f"- {_sentence(item)}" for item in others], _MOST_CHANGES),
        *_section("Not compared", uncompared, _MOST_UNCOMPARED),
    ]
    if breaking:
        data |= unseen_json(snapshot, usage_index(snapshot))
        lines += unseen_lines(snapshot, usage_index(snapshot))
    telemetry = {
        "changeCount": len(changes),
        "breakingCount": len(breaking),
        "componentCount": comparison.compiled_count,
    }
    return Outcome(True, data, "\n".join(lines), telemetry)


def _rank(change: Change) -> tuple[bool, bool, bool]:
    """What surely breaks something comes first, and tokens last."""
    is_harmless = not any(item.is_certain for item in change.breaks)
    return not change.difference.is_breaking, is_harmless, change.component is None


def _summary(comparison: Comparison, breaking_count: int, since: str | None) -> str:
    base = f"{inline_code(since or 'HEAD')} ({comparison.commit[:_COMMIT_DIGITS]})"
    if comparison.changes:
        return f"{counted(len(comparison.changes), 'change')} since {base}, {breaking_count} breaking."
    if comparison.uncompared:
        return f"Not everything could be compared with {base}. What could be is the same."
    return f"No changes to components or tokens since {base}."


def _section(title: str, rows: list[str], most: int) -> list[str]:
    more = [f"- The JSON answer has {len(rows) - most} more."] if len(rows) > most else []
    return ["", f"## {title}", "", *rows[:most], *more] if rows else []


def _sentence(change: Change) -> str:
    difference = change.difference
    subject = inline_code(change.name) if change.component else f"The token {inline_code(change.name)}"
    if difference.member is not None:
        section = "" if difference.section is Section.PROPS else f" ({difference.section})"
        subject = inline_code(f"{change.name}.{difference.member}") + section
    return f"{subject} {_VERBS[difference.kind]}{_detail(difference)}. {as_text(difference.note)}".rstrip()


def _detail(difference: Difference) -> str:
    before, after = (
        inline_code(shortened(" ".join(code.split()), _LONGEST_CODE)) if code else "none"
        for code in (difference.before, difference.after)
    )
    if difference.kind is ChangeKind.DEFAULT_CHANGED or (difference.before and difference.after):
        return f": {after}, and it was {before}"
    return f": {after}" if difference.after else ""


def _breaking_lines(snapshot: Snapshot, change: Change) -> list[str]:
    sure = [item for item in change.breaks if item.is_certain]
    unsure = [_place(snapshot, item) for item in change.breaks if not item.is_certain]
    effect = f"It breaks {counted(len(sure), 'place')}:" if sure else "No place was found that surely breaks."
    lines = [f"- {_sentence(change)} {effect}", *(f"  - {_place(snapshot, item)}" for item in sure[:_MOST_PLACES])]
    if len(sure) > _MOST_PLACES:
        lines.append(f"  - The JSON answer has {len(sure) - _MOST_PLACES} more.")
    if unsure:
        lines.append(f"  - Check by hand, since what is passed is computed: {first_few(unsure, _MOST_UNSURE)}")
    return lines


def _place(snapshot: Snapshot, place: Break) -> str:
    where = f"{shown_path(snapshot, place.path)}:{place.position.line + 1}:{place.position.column + 1}"
    return as_text(f"{where} ({place.kind}{', ' if place.owner else ''}{place.owner})")


def _change_json(snapshot: Snapshot, change: Change) -> JsonObject:
    difference = change.difference
    optional = {
        "token": None if change.component else change.name,
        "prop": difference.member,
        "section": None if difference.section is Section.PROPS else str(difference.section),
        "before": difference.before,
        "after": difference.after,
        "note": difference.note or None,
    }
    return {
        "component": change.component,
        "name": change.name,
        **{key: value for key, value in optional.items() if value is not None},
        "change": str(difference.kind),
        "breaking": difference.is_breaking,
        "breaks": [_break_json(snapshot, item) for item in change.breaks if item.is_certain],
        "mayBreak": [_break_json(snapshot, item) for item in change.breaks if not item.is_certain],
    }


def _break_json(snapshot: Snapshot, place: Break) -> JsonObject:
    owner = {"owner": place.owner} if place.owner else {}
    return place_json(snapshot, place.path, place.position) | {"kind": str(place.kind)} | owner
