"""What the answers of the code tools have in common: places, counts, and what could not be seen."""

from collections import Counter

from storyd.analysis.components.to_json import JsonObject
from storyd.analysis.diagnostics import Position
from storyd.analysis.markdown import as_text, inline_code
from storyd.analysis.usage.model import FileKind
from storyd.analysis.wording import counted, first_few
from storyd.services.code.index import UsageIndex
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot

_KIND_WORDS = {
    FileKind.APP: "in the app",
    FileKind.STORY: "in stories",
    FileKind.TEST: "in tests",
    FileKind.MOCKUP: "in mockups",
}
_MOST_NAMED = 3


def place_json(snapshot: Snapshot, path: str, position: Position) -> JsonObject:
    return {"file": shown_path(snapshot, path), "line": position.line + 1, "column": position.column + 1}


def counts_json(counts: Counter[FileKind]) -> JsonObject:
    return {str(kind): counts[kind] for kind in FileKind}


def counts_text(counts: Counter[FileKind]) -> str:
    """Gives "3 in the app, 1 in stories", and always says how many are in the app."""
    return ", ".join(f"{counts[kind]} {_KIND_WORDS[kind]}" for kind in FileKind if counts[kind] or kind is FileKind.APP)


def unseen_json(snapshot: Snapshot, index: UsageIndex) -> JsonObject:
    return {
        "unknownTags": [
            place_json(snapshot, usage.path, usage.position)
            | {"name": usage.element.name}
            | ({"import": usage.element.reference.specifier} if usage.element.reference else {})
            for usage in index.unknown
        ],
        "unreadFiles": [{"file": shown_path(snapshot, item.path), "reason": item.reason} for item in index.unread],
    }


def unseen_lines(snapshot: Snapshot, index: UsageIndex) -> list[str]:
    """Says what may hide uses. A tag that is a variable is left out, since its component counts where it is passed."""
    lost = Counter(item.element.reference.specifier or "" for item in index.unknown if item.element.reference)
    lines = []
    if lost:
        imports = first_few(map(inline_code, lost))
        lines.append(f"- Imports that lead nowhere hide {counted(lost.total(), 'tag')}: {imports}.")
    lines += [f"- {as_text(shown_path(snapshot, item.path))}: {item.reason}" for item in index.unread[:_MOST_NAMED]]
    if len(index.unread) > _MOST_NAMED:
        lines.append(f"- The JSON answer names {len(index.unread) - _MOST_NAMED} more such files.")
    return ["", "Not seen:", *lines] if lines else []
