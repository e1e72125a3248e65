"""`mockup blocks`: the format in brief, and what can go into a page."""

import json
from typing import Any

from attrs import Factory, frozen

from storyd.analysis.schema import param
from storyd.analysis.spec.describe import describe_block, first_sentence
from storyd.analysis.spec.shapes import Block, Miss
from storyd.analysis.spec.tags import ALLOWED_TAGS
from storyd.analysis.wording import shortened
from storyd.services.docs.catalog import group, storied_components
from storyd.services.docs.search import local_searchable
from storyd.services.mockup.blocks import (
    compiled_meanings,
    component_block,
    member_names,
    story_block,
    story_entry,
    tag_block,
)
from storyd.services.mockup.names import component_names
from storyd.toolsets.declare import Context, Outcome
from storyd.toolsets.mockup.answers import tool_name
from storyd.workspace.snapshot import Snapshot

# With no more components than this, all of them are described at once.
_MOST_DESCRIBED_UNASKED = 25
_MOST_STORIES = 4
_LONGEST_SUMMARY = 70

_EXAMPLE = {
    "version": 1,
    "title": "Account",
    "pages": [
        {
            "id": "profile",
            "title": "Profile",
            "tree": [
                {
                    "id": "column",
                    "type": "div",
                    "options": {"style": {"display": "grid", "gap": 16}},
                    "children": [{"type": "h1", "children": ["Profile"]}],
                }
            ],
        }
    ],
}
_RULES = [
    'A node is a string (text), or {"type" or "story", "options"?, "children"?, "id"?, "slot"?}.',
    '"type" is a block from this catalog, one of the tags, or "sketch". "options" are its props as JSON; a name '
    'without "?" is required, and "oneOf" lists the sets that go together. Lay things out with tags and "style".',
    '"story" is a story id: its args, render function and providers apply, and "options" override the args. '
    "Use one where a block needs something that JSON cannot express.",
    'To pass a node to a prop of type node, make it a child with "slot": "<prop>"; for a part of a prop, '
    'with a path such as "slot": "tabs.0.content". A node never goes inside "options".',
    'Leave callbacks out: a required one gets a no-op. "page:<id>" on a callback or an href goes to that page.',
    'A page may have "fixtures": {"<key>": data}; the string "fixture:<key>" in its options stands for that data. '
    'It may also have "options": {"theme", "locale", "globals", "width", "padding"}.',
    'Give an "id", unique in the spec, to each node that people may leave a note on, and keep it when you edit.',
    'For what the design system lacks: {"type": "sketch", "options": {"html", "css"?, "height"?, "caption"?}}.',
    "Refused: key, ref, dangerouslySetInnerHTML, scripts, javascript: URLs, and images from other servers.",
]


@frozen
class BlocksInput:
    query: str | None = param('What you need, such as "date picker".', default=None)
    types: list[str] = param("Exact block names, tags or story ids.", default=Factory(list))
    limit: int = param("The most matches.", default=5, minimum=1, maximum=50)


def _stories(snapshot: Snapshot, component_id: str) -> list[str]:
    found = group(snapshot, component_id)
    return [entry.id for entry in found.stories[:_MOST_STORIES]] if found else []


def _row(key: str, name: str, block: Block | Miss) -> dict[str, Any]:
    if isinstance(block, Miss):
        return {key: name, "error": block.message}
    summary = {"summary": first_sentence(block.description)} if block.description else {}
    return {key: name, **summary, **describe_block(block)}


def _describe(snapshot: Snapshot, name: str) -> dict[str, Any]:
    if name == "sketch":
        options = {"html": "string", "css?": "string", "height?": "80 to 1200 = 320", "caption?": "string"}
        return {"type": name, "options": options, "children": "none"}
    if name in ALLOWED_TAGS:
        return _row("type", name, tag_block(snapshot, name))
    if story_entry(snapshot, name):
        return _row("story", name, story_block(snapshot, name))
    row = _row("type", name, component_block(snapshot, name))
    if "error" not in row:
        meaning = compiled_meanings(snapshot, name)[0]
        is_main = "." not in name and meaning.exact.partition("#")[2] in ("", meaning.name)
        related = {
            "subcomponents": [f"{name}.{key}" for key in member_names(snapshot, meaning)],
            "stories": _stories(snapshot, meaning.component_id) if is_main else [],
        }
        row |= {key: value for key, value in related.items() if value}
    return row


def _story_only(snapshot: Snapshot) -> dict[str, dict[str, Any]]:
    """The entries whose stories name no component, by id."""
    return {
        item.id: {"name": item.name, "stories": _stories(snapshot, item.id)}
        for item in storied_components(snapshot)
        if item.target is None and _stories(snapshot, item.id)
    }


def _search(snapshot: Snapshot, words: str, limit: int) -> tuple[list[dict[str, Any]], list[str]]:
    """The best matches in full, and the names of the next ones."""
    names = component_names(snapshot)
    by_entry: dict[str, list[str]] = {}
    for name, meaning in names.items():
        by_entry.setdefault(meaning.component_id, []).append(name)
    story_only = _story_only(snapshot)
    ranked = [name for name in names if name.casefold() == words.strip().casefold()]
    for result in local_searchable(snapshot).find(words):
        id = result.entry.id
        ranked += [id] if id in story_only else by_entry.get(id, [])
    ranked = list(dict.fromkeys(ranked))
    rows = [story_only.get(name) or _describe(snapshot, name) for name in ranked[:limit]]
    return rows, [name for name in ranked[limit : limit + 20] if name not in story_only]


def _overview(snapshot: Snapshot, ctx: Context) -> dict[str, Any]:
    names = component_names(snapshot)
    data: dict[str, Any] = {"format": {"rules": _RULES, "example": _EXAMPLE}, "tags": " ".join(sorted(ALLOWED_TAGS))}
    if len(names) <= _MOST_DESCRIBED_UNASKED:
        return data | {"blocks": [*(_describe(snapshot, name) for name in names), *_story_only(snapshot).values()]}
    rows: list[dict[str, Any]] = []
    without_stories = []
    for name, meaning in names.items():
        if group(snapshot, meaning.component_id) is None:
            without_stories.append(name)
            continue
        summary = first_sentence(meaning.doc.first("summary") or meaning.doc.description)
        summary = shortened(summary, _LONGEST_SUMMARY)
        optional = {"summary": summary, "deprecated": "deprecated" in meaning.doc.tags}
        rows.append({"type": name, **{key: value for key, value in optional.items() if value}})
    rows += [{"name": row["name"], "stories": row["stories"][:1]} for row in _story_only(snapshot).values()]
    hint = f"Before you use blocks, get their options: call {tool_name(ctx, 'blocks')} with their names as `types`."
    return data | {"blocks": rows, "withoutStories": " ".join(without_stories), "next": hint}


def _markdown(data: dict[str, Any]) -> str:
    lines = []
    if "format" in data:
        lines += ["# The format", "", *(f"- {rule}" for rule in _RULES), "", "```json", json.dumps(_EXAMPLE), "```"]
        lines += ["", f"Tags: {data['tags']}", "", "# Blocks", ""]
    for row in data["blocks"]:
        name = row.get("type") or row.get("story") or f"{row['name']} (only as a story)"
        lines.append(f"- {name}" + (f": {row['summary']}" if "summary" in row else ""))
        lines += [f"    {key}: {text}" for key, text in row.get("options", {}).items()]
        for key, value in row.items():
            if key not in ("type", "story", "name", "summary", "options"):
                lines.append(f"    ({key}) {', '.join(value) if isinstance(value, list) else value}")
    labels = {"withoutStories": "Components with no story: ", "moreMatches": "More matches: ", "next": ""}
    lines += [f"\n{label}{data[key]}" for key, label in labels.items() if data.get(key)]
    return "\n".join(lines).strip()


def blocks(given: BlocksInput, ctx: Context) -> Outcome:
    def read(snapshot: Snapshot) -> dict[str, Any]:
        if not given.query and not given.types:
            return _overview(snapshot, ctx)
        data: dict[str, Any] = {"blocks": [_describe(snapshot, name) for name in dict.fromkeys(given.types)]}
        if given.query:
            rows, more = _search(snapshot, given.query, given.limit)
            data["blocks"] += [row for row in rows if row not in data["blocks"]]
            data |= {"moreMatches": " ".join(more)} if more else {}
            if not rows:
                data["next"] = f"Nothing matches. With no input, {tool_name(ctx, 'blocks')} lists every block."
        return data

    data = ctx.read(read)
    is_found = not any("error" in row for row in data["blocks"])
    return Outcome(is_found, data, _markdown(data), {"blockCount": len(data["blocks"])})
