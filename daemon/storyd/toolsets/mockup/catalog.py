"""`mockup blocks`: the format in brief, and what can go into a page."""

import json
from collections.abc import Iterable
from typing import Any

import orjson
from attrs import Factory, frozen

from storyd.analysis.components.documents import ComponentDocs
from storyd.analysis.components.shortening import first_sentence
from storyd.analysis.icons.finding import asks_for_icon
from storyd.analysis.schema import param
from storyd.analysis.spec.describe import describe_block
from storyd.analysis.spec.shapes import Block, Miss
from storyd.analysis.spec.tags import ALLOWED_TAGS
from storyd.analysis.wording import shortened
from storyd.services.docs.catalog import group, storied_components
from storyd.services.docs.icons.catalog import icon_id, icon_sets
from storyd.services.docs.icons.search import search_icons
from storyd.services.docs.libraries.catalog import libraries
from storyd.services.docs.library_search import search_project
from storyd.services.mockup.blocks import (
    compiled_meanings,
    component_block,
    member_names,
    story_block,
    story_entry,
    tag_block,
)
from storyd.services.mockup.installed import installed_meanings
from storyd.services.mockup.names import component_names
from storyd.toolsets.declare import Context, Outcome
from storyd.toolsets.mockup.answers import tool_name
from storyd.workspace.snapshot import Snapshot

# With no more components than this, all of them are described at once.
_MOST_DESCRIBED_UNASKED = 25
# In bytes.
_ROOM_UNASKED, _ROOM_PER_MATCH = 9000, 2200
_MOST_NAMED_MATCHES = 20
_MOST_ICONS = 3
# With a component that fits this well, icons are searched only if the question asks for them.
_GOOD_FIT = 0.9
_MOST_STORIES = 4
_LONGEST_SUMMARY = 70

_DRAFT = """\
const people = [{ name: 'Ada', admin: true }, { name: 'Ben', admin: false }];
function Row({ name }: { name: string }) { return <li>{name}</li>; }
export function People() {
  const [all, setAll] = useState(false);
  return <main>
    <ul>{people.filter((p) => all || p.admin).map((p) => <Row key={p.name} name={p.name} />)}</ul>
    {!all && <a href="#people" onClick={() => setAll(true)}>Show all</a>}
  </main>;
}"""
_EXAMPLE = {
    "version": 1,
    "pages": [{"id": "a", "title": "A", "tree": [{"type": "p", "options": {"lang": "en"}, "children": ["Text"]}]}],
}
_RULES = [
    "Write the screen as one file of React in TypeScript, and send it as `tsx`. Each exported component is a page. "
    "Other components, constants, helper functions and types may stand beside it.",
    "Components need no import: a bare name means the project's, or else a library's, or else an icon. Import one "
    "to pick another. Import types, except React's. Nothing else can be imported.",
    "The only hooks are React's useState, useMemo and useCallback. There are no assignments, push, loops, `new` "
    "(Date, Set), regular expressions, timers, async, refs, console, window or DOM. Write dates as text.",
    "navigate('order-list') or href=\"#order-list\" goes to the page OrderList. "
    "OrderList.page = { title, width, theme } sets a page up.",
    "Draft first: a write checks every name and prop, and lists all problems by line. Mend them with `edits`.",
    '<Story data-story="<id>" /> draws a story, and props override its args. '
    '<sketch html="..." css="..." /> stands in for what the design system lacks.',
    "Refused: dangerouslySetInnerHTML, scripts, javascript: URLs, and images from other servers.",
    "It is saved as JSON like `example`, which you can also send as `spec`. "
    'A child with "slot": "<prop>" fills that prop, and {"$": "code"} is an expression in version 2.',
]


@frozen
class BlocksInput:
    query: str | None = param('What you need, such as "date picker".', default=None)
    types: list[str] = param("Exact block names, tags or story ids.", default=Factory(list))
    limit: int = param("The most matches.", default=5, minimum=1, maximum=50)


def _stories(snapshot: Snapshot, component_id: str) -> list[str]:
    found = group(snapshot, component_id)
    return [entry.id for entry in found.stories[:_MOST_STORIES]] if found else []


def _row(key: str, name: str, block: Block | Miss, *, is_brief: bool = False) -> dict[str, Any]:
    if isinstance(block, Miss):
        return {key: name, "error": block.message}
    summary = {"summary": first_sentence(block.description)} if block.description else {}
    return {key: name, **summary, **describe_block(block, is_brief=is_brief)}


def _describe(snapshot: Snapshot, name: str, *, is_brief: bool = False) -> dict[str, Any]:
    if name == "sketch":
        options = {"html": "string", "css?": "string", "height?": "80 to 1200 = 320", "caption?": "string"}
        return {"type": name, "options": options, "children": "none"}
    if name in ALLOWED_TAGS:
        return _row("type", name, tag_block(snapshot, name))
    if story_entry(snapshot, name):
        return _row("story", name, story_block(snapshot, name))
    row = _row("type", name, component_block(snapshot, name), is_brief=is_brief)
    if "error" not in row:
        meaning = compiled_meanings(snapshot, name)[0]
        is_main = "." not in name and meaning.exact.partition("#")[2] in ("", meaning.name)
        related = {
            "subcomponents": [f"{name}.{key}" for key in member_names(snapshot, meaning)],
            "stories": _stories(snapshot, meaning.component_id) if is_main and not is_brief else [],
        }
        row |= {key: value for key, value in related.items() if value}
    return row


def story_only_entries(snapshot: Snapshot) -> dict[str, dict[str, Any]]:
    """The entries whose stories name no component, by id."""
    return {
        item.id: {"name": item.name, "stories": _stories(snapshot, item.id)}
        for item in storied_components(snapshot)
        if item.target is None and _stories(snapshot, item.id)
    }


def installed_type(snapshot: Snapshot, name: str, id: str) -> list[str]:
    """Gives the shortest `type` for a library's component or an icon, if a spec may use it."""
    if [meaning.exact for meaning in compiled_meanings(snapshot, name)] == [id]:
        return [name]
    return [id] if installed_meanings(snapshot, id) else []


def ranked_types(snapshot: Snapshot, words: str, most: int) -> list[str]:
    """Ranks the types, and the ids of the entries that are only stories."""
    names, story_only = component_names(snapshot), story_only_entries(snapshot)
    by_entry: dict[str, list[str]] = {id: [id] for id in story_only}
    for name, meaning in names.items():
        by_entry.setdefault(meaning.component_id, []).append(name)
    scored = []
    for result in search_project(snapshot, words, lambda _: 1.0)[:most]:
        entry = result.entry
        is_installed = isinstance(entry, ComponentDocs) and entry.package is not None
        found = installed_type(snapshot, entry.name, entry.id) if is_installed else by_entry.get(entry.id, [])
        scored += [(result.score, name) for name in found]
    if asks_for_icon(words) or all(score < _GOOD_FIT for score, _ in scored):
        for hit in search_icons(snapshot, words, _MOST_ICONS, only_icons=False).best:
            icon = hit.found.icon
            scored += [(hit.score, name) for name in installed_type(snapshot, icon.name, icon_id(snapshot, icon))]
    exact = [name for name in names if name.casefold() == words.strip().casefold()]
    return list(dict.fromkeys([*exact, *(name for _, name in sorted(scored, key=lambda pair: -pair[0]))]))


def _search(snapshot: Snapshot, words: str, limit: int) -> tuple[list[dict[str, Any]], list[str]]:
    """Describes the best matches, as far as there is room, and names the next ones."""
    story_only, ranked = story_only_entries(snapshot), ranked_types(snapshot, words, limit + _MOST_NAMED_MATCHES)
    room = limit * _ROOM_PER_MATCH
    rows = _rows_within((story_only.get(name) or _describe(snapshot, name) for name in ranked[:limit]), room)
    return rows, [name for name in ranked[len(rows) :][:_MOST_NAMED_MATCHES] if name not in story_only]


def _rows_within(rows: Iterable[dict[str, Any]], room: int) -> list[dict[str, Any]]:
    """Takes the first row, and the next ones while they fit. Later ones are never made, nor compiled."""
    taken: list[dict[str, Any]] = []
    for row in rows:
        room -= len(orjson.dumps(row))
        if taken and room < 0:
            break
        taken.append(row)
    return taken


def _installed(snapshot: Snapshot) -> dict[str, str]:
    """Names the libraries and the icon sets, without what is in them."""
    named = {
        "libraries": " ".join(library.name for library in libraries(snapshot)),
        "icons": " ".join(icon_set.name for icon_set in icon_sets(snapshot) if icon_set.families),
    }
    return {key: names for key, names in named.items() if names}


def _overview(snapshot: Snapshot, ctx: Context) -> dict[str, Any]:
    names, installed = component_names(snapshot), _installed(snapshot)
    data: dict[str, Any] = {
        "format": {"rules": _RULES, "tsx": _DRAFT, "example": _EXAMPLE},
        "tags": " ".join(sorted(ALLOWED_TAGS)),
    }
    data |= installed
    tool = tool_name(ctx, "blocks")
    hints = (
        [f"The components of those libraries and the icons are blocks too: find them with `query` in {tool}."]
        if installed
        else []
    )
    if len(names) <= _MOST_DESCRIBED_UNASKED:
        # With a library, the project's own components are only a small part of what a page is made from.
        is_brief = "libraries" in installed
        described = _rows_within((_describe(snapshot, name, is_brief=is_brief) for name in names), _ROOM_UNASKED)
        if len(described) == len(names):
            data["blocks"] = [*described, *story_only_entries(snapshot).values()]
            return data | ({"next": hints[0]} if hints else {})
    hints.append(f"Before you use blocks, get their options: call {tool} with their names as `types`.")
    return data | _catalog(snapshot) | {"next": " ".join(hints)}


def _catalog(snapshot: Snapshot) -> dict[str, object]:
    rows: list[dict[str, Any]] = []
    without_stories = []
    for name, meaning in component_names(snapshot).items():
        if group(snapshot, meaning.component_id) is None:
            without_stories.append(name)
            continue
        summary = first_sentence(meaning.doc.first("summary") or meaning.doc.description)
        summary = shortened(summary, _LONGEST_SUMMARY)
        optional = {"summary": summary, "deprecated": "deprecated" in meaning.doc.tags}
        rows.append({"type": name, **{key: value for key, value in optional.items() if value}})
    rows += [{"name": row["name"], "stories": row["stories"][:1]} for row in story_only_entries(snapshot).values()]
    return {"blocks": rows, "withoutStories": " ".join(without_stories)}


def _name_repeated_groups(rows: list[dict[str, Any]]) -> None:
    """Lists the props of a folded group at its first block only."""
    seen: set[str] = set()
    for row in (row for row in rows if "folded" in row):
        lines = row["folded"]
        row["folded"] = [line.partition(":")[0] if line in seen else line for line in lines]
        seen.update(lines)


def _joined(key: str, value: object) -> str:
    separator = "; " if key == "folded" else ", "
    return separator.join(value) if isinstance(value, list) else str(value)


def _markdown(data: dict[str, Any]) -> str:
    lines = []
    if "format" in data:
        lines += ["# The format", "", *(f"- {rule}" for rule in _RULES), "", "```tsx", _DRAFT, "```"]
        lines += ["", f"`example`: {json.dumps(_EXAMPLE)}", "", f"Tags: {data['tags']}", "", "# Blocks", ""]
    for row in data["blocks"]:
        name = row.get("type") or row.get("story") or f"{row['name']} (only as a story)"
        lines.append(f"- {name}" + (f": {row['summary']}" if "summary" in row else ""))
        lines += [f"    {key}: {text}" for key, text in row.get("options", {}).items()]
        for key, value in row.items():
            if key not in ("type", "story", "name", "summary", "options"):
                lines.append(f"    ({key}) {_joined(key, value)}")
    labels = {
        "withoutStories": "Components with no story: ",
        "libraries": "Libraries: ",
        "icons": "Icons: ",
        "moreMatches": "More matches: ",
        "next": "",
    }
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
        _name_repeated_groups(data["blocks"])
        if any("folded" in row for row in data["blocks"]):
            data["next"] = f"Folded props are options too. {ctx.spell('docs', 'show')} spells them out, with `props`."
        return data

    data = ctx.read(read)
    is_found = not any("error" in row for row in data["blocks"])
    return Outcome(is_found, data, _markdown(data), {"blockCount": len(data["blocks"])})
