"""`docs list`."""

from typing import Any

from attrs import frozen

from storyd.analysis.schema import param
from storyd.services.docs.manifest import Manifest
from storyd.toolsets.budget import MAX_MARKDOWN_BYTES
from storyd.toolsets.declare import Context, Outcome
from storyd.toolsets.docs import markdown
from storyd.toolsets.docs.lookup import Lookup, age_note
from storyd.workspace.snapshot import Snapshot

# Leaves room for headings, problems and the note on what is left.
_ROW_BUDGET = MAX_MARKDOWN_BYTES - 5000
_SECTIONS = {"componentManifest": "components", "docsManifest": "docs"}

STORYBOOK_ID = "A composed Storybook's id."

Row = tuple[str, str, Manifest]


@frozen
class ListInput:
    with_story_ids: bool = param("List stories too. Much longer.", default=False)
    filter: str | None = param("Words that the id, name or title must hold.", default=None)
    offset: int = param("Entries to skip.", default=0, minimum=0)
    limit: int | None = param("The most entries.", default=None, minimum=1)
    storybook_id: str | None = param(STORYBOOK_ID, default=None)


def _rows(source: str, manifests: Manifest, words: list[str]) -> list[Row]:
    return [
        (source, section, row)
        for section, key in _SECTIONS.items()
        for row in manifests.get(section, {}).get(key, {}).values()
        if not words or all(word in f"{row['id']} {row['name']} {row.get('title', '')}".casefold() for word in words)
    ]


def _only(source: str, manifests: Manifest, rows: list[Row]) -> Manifest:
    kept = {(section, row["id"]) for owner, section, row in rows if owner == source}
    return {
        section: manifests[section]
        | {key: {id: row for id, row in manifests[section][key].items() if (section, row["id"]) in kept}}
        for section, key in _SECTIONS.items()
        if section in manifests
    }


def _fitting(rows: list[Row], with_stories: bool) -> list[Row]:
    size = 0
    for count, (_, section, row) in enumerate(rows):
        line = (
            markdown.doc_line(row)
            if section == "docsManifest"
            else markdown.component_lines(row, with_stories=with_stories)
        )
        size += len(line.encode(errors="replace")) + 1
        if size > _ROW_BUDGET:
            return rows[: max(count, 1)]
    return rows


def list_docs(given: ListInput, ctx: Context) -> Outcome:
    return ctx.read(lambda snapshot: _list(snapshot, given, ctx))


def _list(snapshot: Snapshot, given: ListInput, ctx: Context) -> Outcome:
    lookup = Lookup.begin(snapshot, ctx, given.storybook_id)
    with_stories = given.with_story_ids
    whole = {
        source.id: found
        for source, found in lookup.each(lookup.scope, lambda item: item.listing(with_stories=with_stories))
    }
    errors, lookup.unreadable = lookup.unreadable, {}
    words = (given.filter or "").casefold().split()
    matching = [row for source, manifests in whole.items() for row in _rows(source, manifests, words)]
    page = matching[given.offset :][: given.limit]
    gap_fields, gap_lines = lookup.gaps()

    def cut_to(rows: list[Row]) -> dict[str, Manifest]:
        return (
            whole
            if not words and len(rows) == len(matching)
            else {id: _only(id, item, rows) for id, item in whole.items()}
        )

    def render(rows: list[Row]) -> str:
        listings, blocks = cut_to(rows), []
        for source in lookup.scope:
            if source.id in errors:
                body = f"error: {errors[source.id]}"
            elif (words or len(rows) < len(matching)) and not any(owner == source.id for owner, _, _ in rows):
                body = "No entries here match." if words else "No entries on this page."
            else:
                body = markdown.listing_markdown(
                    listings[source.id], with_stories=with_stories, is_nested=lookup.is_composed
                )
            age = "" if source.age is None else f"{age_note(source.age)}\n\n"
            blocks.append(f"# {source.title}\nid: {source.id}\n\n{age}{body}" if lookup.is_composed else body)
        if (end := given.offset + len(rows)) < len(matching):
            how = f"--offset {end}" if ctx.consumer == "cli" else f"`offset: {end}`"
            blocks.append(
                f"> {len(matching) - end} of {len(matching)} entries are left. Get the next with {how}, or filter."
            )
        return "\n".join(["\n\n".join(blocks), *gap_lines])

    text = render(page)
    if len(text.encode(errors="replace")) >= MAX_MARKDOWN_BYTES:
        text = render(_fitting(page, with_stories))
    listings = cut_to(page)
    data: dict[str, Any] = {"withStoryIds": with_stories}
    if lookup.is_composed:
        data["sources"] = [
            {"source": source.as_json()}
            | ({"error": errors[source.id]} if source.id in errors else {"manifests": listings[source.id]})
            | ({} if source.age is None else {"ageSeconds": round(source.age)})
            for source in lookup.scope
        ]
    else:
        data["manifests"] = listings[lookup.chosen.id]
    if words or given.offset or given.limit:
        end = given.offset + len(page)
        data["page"] = {
            "offset": given.offset,
            "total": len(matching),
            "nextOffset": end if end < len(matching) else None,
        }
    counts = {
        name: sum(section == wanted for _, section, _ in page)
        for name, wanted in (("componentCount", "componentManifest"), ("docsCount", "docsManifest"))
    }
    return Outcome(bool(whole), data | gap_fields, text, counts)
