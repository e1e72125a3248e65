"""`docs list`."""

from attrs import evolve, frozen

from storyd.analysis.components.documents import ComponentDocs, DocsEntry, DocsListing, DocsPage
from storyd.analysis.components.to_json import JsonObject, to_json
from storyd.analysis.schema import param
from storyd.services.docs.libraries.catalog import libraries
from storyd.services.docs.sources import Source
from storyd.toolsets.budget import MAX_MARKDOWN_BYTES
from storyd.toolsets.declare import Context, Outcome
from storyd.toolsets.docs import markdown
from storyd.toolsets.docs.icon_sets import icon_sets_line
from storyd.toolsets.docs.lookup import Lookup, age_note, tool_name
from storyd.workspace.snapshot import Snapshot

# Leaves room for headings, problems and the note on what is left.
_ROW_BUDGET = MAX_MARKDOWN_BYTES - 5000

STORYBOOK_ID = "A composed Storybook's id."


@frozen
class ListInput:
    with_story_ids: bool = param("List stories too. Much longer.", default=False)
    filter: str | None = param("Words that the id, name or title must hold.", default=None)
    offset: int = param("Entries to skip.", default=0, minimum=0)
    limit: int | None = param("The most entries.", default=None, minimum=1)
    storybook_id: str | None = param(STORYBOOK_ID, default=None)


def list_docs(given: ListInput, ctx: Context) -> Outcome:
    return ctx.read(lambda snapshot: _ListAnswer(snapshot, given, ctx).outcome())


def _has_words(entry: DocsEntry, words: list[str]) -> bool:
    title = entry.title or "" if isinstance(entry, DocsPage) else ""
    return all(word in f"{entry.id} {entry.name} {title}".casefold() for word in words)


def _only(listing: DocsListing, entries: list[DocsEntry]) -> DocsListing:
    kept = set(map(id, entries))
    components = {key: row for key, row in listing.components.items() if id(row) in kept}
    pages = listing.pages and {key: page for key, page in listing.pages.items() if id(page) in kept}
    return evolve(listing, components=components, pages=pages)


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


class _ListAnswer:
    """Reads every source once, and gives a page of their entries as Markdown and as JSON."""

    def __init__(self, snapshot: Snapshot, given: ListInput, ctx: Context) -> None:
        self._given, self._ctx = given, ctx
        self._lookup = lookup = Lookup.begin(snapshot, ctx, given.storybook_id)
        read = lookup.each(lookup.scope, lambda source: source.listing(with_stories=given.with_story_ids))
        self._listings = {source.id: listing for source, listing in read}
        # A source that failed is named in its own place, and not again at the end.
        self._errors, lookup.unreadable = lookup.unreadable, {}
        self._words = (given.filter or "").casefold().split()
        every = [entry for listing in self._listings.values() for entry in listing.entries]
        self._matching = [entry for entry in every if _has_words(entry, self._words)] if self._words else every
        self._gap_fields, self._gap_lines = lookup.gaps(reads_libraries=False)
        self._libraries = libraries(snapshot) if lookup.has_local else ()
        self._icon_sets, self._icons_line = icon_sets_line(snapshot) if lookup.has_local else ([], "")

    def outcome(self) -> Outcome:
        page = self._matching[self._given.offset :][: self._given.limit]
        text = self._markdown(page)
        if _size(text) >= MAX_MARKDOWN_BYTES:
            text = self._markdown(self._fitting(page))
        components = sum(isinstance(entry, ComponentDocs) for entry in page)
        counts = {"componentCount": components, "docsCount": len(page) - components}
        return Outcome(bool(self._listings), self._json(page), text, counts)

    def _fitting(self, page: list[DocsEntry]) -> list[DocsEntry]:
        size = 0
        for count, entry in enumerate(page):
            size += _size(markdown.entry_lines(entry, with_stories=self._given.with_story_ids) + "\n")
            if size > _ROW_BUDGET:
                return page[: max(count, 1)]
        return page

    def _markdown(self, page: list[DocsEntry]) -> str:
        blocks = []
        for source in self._lookup.scope:
            if self._lookup.is_composed:
                blocks.append(f"# {source.title}\nid: {source.id}")
            if source.age is not None:
                blocks.append(age_note(source.age))
            blocks.append(self._source_markdown(source, page))
        total, end = len(self._matching), self._given.offset + len(page)
        if end < total:
            how = f"--offset {end}" if self._ctx.consumer == "cli" else f"`offset: {end}`"
            blocks.append(f"> {total - end} of {total} entries are left. Get the next with {how}, or filter.")
        if self._libraries:
            blocks.append(self._libraries_markdown())
        if self._icons_line:
            blocks.append(self._icons_line)
        return "\n".join(["\n\n".join(blocks), *self._gap_lines])

    def _libraries_markdown(self) -> str:
        names = (" ".join(filter(None, ("-", item.name, item.version))) for item in self._libraries)
        hint = f"Their components are not listed. Find them with {tool_name(self._ctx, 'search')}."
        return "\n".join(["# Installed libraries", "", *names, "", hint])

    def _source_markdown(self, source: Source, page: list[DocsEntry]) -> str:
        if source.id in self._errors:
            return f"error: {self._errors[source.id]}"
        listing = _only(self._listings[source.id], page)
        if not listing.entries and self._words:
            return "No entries here match."
        if not listing.entries and len(page) < len(self._matching):
            return "No entries on this page."
        with_stories = self._given.with_story_ids
        return markdown.listing_markdown(listing, with_stories=with_stories, is_nested=self._lookup.is_composed)

    def _json(self, page: list[DocsEntry]) -> JsonObject:
        given, total = self._given, len(self._matching)
        data: JsonObject = {"withStoryIds": given.with_story_ids}
        if self._lookup.is_composed:
            data["sources"] = [self._source_json(source, page) for source in self._lookup.scope]
        else:
            data["manifests"] = to_json(_only(self._listings[self._lookup.chosen.id], page))
        if self._words or given.offset or given.limit:
            end = given.offset + len(page)
            data["page"] = {"offset": given.offset, "total": total, "nextOffset": end if end < total else None}
        if self._libraries:
            data["libraries"] = [to_json(library) for library in self._libraries]
        if self._icon_sets:
            data["iconSets"] = self._icon_sets
        return data | self._gap_fields

    def _source_json(self, source: Source, page: list[DocsEntry]) -> JsonObject:
        address = {"url": source.url} if source.url else {}
        data: JsonObject = {"source": {"id": source.id, "title": source.title, **address}}
        if source.id in self._errors:
            data["error"] = self._errors[source.id]
        else:
            data["manifests"] = to_json(_only(self._listings[source.id], page))
        if source.age is not None:
            data["ageSeconds"] = round(source.age)
        return data
