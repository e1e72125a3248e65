"""Finding a component or a page by words."""

import re
from collections.abc import Callable, Iterable

from attrs import evolve, frozen

from storyd.analysis.components.documents import ComponentDocs, DocsEntry, DocsPage
from storyd.analysis.search.ranking import SearchField, SearchIndex, SearchItem
from storyd.analysis.summary import clip, plain_text, prose_of
from storyd.services.docs.catalog import CatalogEntry, docs_pages, storied_components
from storyd.services.docs.declaration import declaration, search_terms
from storyd.services.docs.documents import component_row, page_docs
from storyd.services.docs.icons.own import is_own_icon
from storyd.services.docs.storyless import unlisted_components
from storyd.services.docs.vocabulary import vocabulary
from storyd.workspace.snapshot import Snapshot, query

_NO_STORY_BOOST = 0.7
_LIBRARY_BOOST = 0.62
_PART_BOOST = 0.8
_PAGE_BOOST = 0.5
_DISCOURAGED_BOOST = 0.25
_DISCOURAGING_TAGS = ("internal", "private", "ignore", "hidden")
# A folder of the side bar that marks what is not meant for screens.
_DISCOURAGING_TITLE = re.compile(
    r"(?:^|[/(\[])[\W_]*(?:deprecated|internals?|private|legacy|tests?|testing|e2e|fixtures?)[\W_]*(?:$|/)", re.I
)


# Gives the factor for the score of the entry with an id.
Boost = Callable[[str], float]


@frozen
class SearchResult:
    """An entry in brief, and the fields of it that the words were found in."""

    entry: DocsEntry
    score: float
    matched: tuple[SearchField, ...]


@frozen(eq=False)
class Searchable:
    rows: list[DocsEntry]
    index: SearchIndex

    def find(self, words: str, boost: Boost = lambda _: 1) -> list[SearchResult]:
        hits = ((self.rows[hit.index], hit) for hit in self.index.search(words))
        results = (SearchResult(row, hit.score * boost(row.id), hit.matched) for row, hit in hits)
        return sorted(results, key=lambda result: -result.score)


Indexed = tuple[DocsEntry, SearchItem]


def _is_discouraged(row: ComponentDocs, title: str) -> bool:
    if row.deprecated is not None or _DISCOURAGING_TITLE.search(title):
        return True
    return any(tag in _DISCOURAGING_TAGS for tag in row.js_doc_tags or ())


def indexed_component(row: ComponentDocs, title: str, props: Iterable[str]) -> Indexed:
    fields = {
        SearchField.NAME: row.name,
        SearchField.TITLE: title,
        SearchField.DESCRIPTION: f"{row.summary or ''} {row.description or ''}",
        SearchField.PROPS: " ".join(props),
        SearchField.STORIES: " ".join(story.name for story in row.stories or ()),
    }
    boost = 1.0 if row.has_stories else _LIBRARY_BOOST if row.package else _NO_STORY_BOOST
    if row.part_of is not None:
        boost *= _PART_BOOST
    if _is_discouraged(row, title):
        boost *= _DISCOURAGED_BOOST
    return row.brief(), SearchItem(fields, boost)


def _indexed_page(page: DocsPage) -> Indexed:
    title = page.title or page.name
    fields = {
        SearchField.NAME: title.rpartition("/")[2] + ("" if page.name == "Docs" else f" {page.name}"),
        SearchField.TITLE: title,
        SearchField.DESCRIPTION: page.summary or "",
        SearchField.CONTENT: prose_of(page.content or ""),
    }
    return evolve(page.brief(), summary=clip(plain_text(page.summary or "")) or None), SearchItem(fields, _PAGE_BOOST)


def searchable_of(items: list[Indexed]) -> Searchable:
    return Searchable([row for row, _ in items], SearchIndex([item for _, item in items], vocabulary()))


def _indexed_entry(snapshot: Snapshot, entry: CatalogEntry) -> Indexed:
    names = [*search_terms(snapshot, entry.target), *declaration(snapshot, entry.target).parts] if entry.target else []
    names += [part.name for part in entry.subcomponents]
    return indexed_component(component_row(snapshot, entry, with_stories=True), entry.title, names)


def _is_icon(snapshot: Snapshot, entry: CatalogEntry) -> bool:
    return not entry.has_stories and entry.target is not None and is_own_icon(snapshot, entry.target.file, entry.name)


@query
def _local_items(snapshot: Snapshot) -> list[Indexed]:
    entries = (*storied_components(snapshot), *unlisted_components(snapshot))
    entries = tuple(entry for entry in entries if not _is_icon(snapshot, entry))
    pages = (page_docs(snapshot, entry) for entry in docs_pages(snapshot))
    return [*(_indexed_entry(snapshot, entry) for entry in entries), *map(_indexed_page, pages)]


@query
def local_searchable(snapshot: Snapshot) -> Searchable:
    return searchable_of(_local_items(snapshot))


def composed_searchable(components: Iterable[ComponentDocs], pages: Iterable[DocsPage]) -> Searchable:
    items = [indexed_component(row, row.id, row.component.props if row.component else ()) for row in components]
    return searchable_of([*items, *map(_indexed_page, pages)])
