"""Pieces of Markdown that the stories and test tools share."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from storyd.analysis.index.model import Entry
from storyd.analysis.markdown import inline_code
from storyd.analysis.wording import counted, first_few
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot
from storyd_shared import filepath

_MOST_NAMED = 20


def stories_counted(count: int) -> str:
    return counted(count, "story", "stories")


def some_of(items: Sequence[str], separator: str = ", ") -> str:
    return first_few(items, _MOST_NAMED, separator)


def code_list(items: Sequence[str]) -> str:
    return some_of([inline_code(item) for item in items])


def shown_paths(snapshot: Snapshot, paths: Iterable[str]) -> list[str]:
    return [shown_path(snapshot, path) for path in paths]


def short_chain(chain: Sequence[str]) -> str:
    """File names alone, and the folder too where the name says nothing."""

    def short(path: str) -> str:
        folder, name = os.path.split(path)
        return filepath.join(os.path.basename(folder), name) if name.startswith("index.") else name

    return " → ".join(map(short, chain))


def story_row(entry: Entry) -> dict[str, Any]:
    return {"storyId": entry.id, "title": entry.title, "name": entry.name, "importPath": entry.import_path}


def component_lines(rows: list[dict[str, Any]], *, with_ids: bool = True) -> list[str]:
    """One line for each story file, with the shortest chain that explains it."""
    groups: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for row in rows:
        groups.setdefault((row["title"], row["importPath"]), []).append(row)
    lines = []
    for (title, path), group in groups.items():
        if not with_ids:
            lines.append(
                f"- {title} ({inline_code(group[0]['storyId'].partition('--')[0])}): {stories_counted(len(group))}"
            )
            continue
        chain = min((row["chain"] for row in group), key=len)[1:]
        why = f", through {short_chain(chain)}" if chain else ""
        lines.append(f"- {title} ({inline_code(path)}{why}): {', '.join(inline_code(row['storyId']) for row in group)}")
    return lines
