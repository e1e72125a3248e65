"""Where docs come from: this project, or another Storybook's manifests."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from attrs import evolve, frozen

from storyd.analysis.components.documents import ComponentDocs, DocsEntry, DocsListing
from storyd.analysis.evaluation.data import lookup
from storyd.services.docs import documents
from storyd.services.docs.catalog import docs_pages
from storyd.services.docs.libraries.catalog import components_named, installed_component
from storyd.services.index.config import storybook_config
from storyd.workspace.settings import settings
from storyd.workspace.snapshot import Snapshot, query

if TYPE_CHECKING:
    from storyd.services.docs.search import Boost, Searchable, SearchResult

LOCAL = "local"


@frozen
class Ref:
    id: str
    title: str
    url: str


@query
def composed_refs(snapshot: Snapshot) -> tuple[Ref, ...]:
    """From Storybook's `refs`, and from those in storyd.json, which win."""
    found = {}
    for id, ref in storybook_config(snapshot).refs.items():
        url, title = ref if isinstance(ref, str) else lookup(ref, "url"), lookup(ref, "title")
        if isinstance(url, str) and not lookup(ref, "disable"):
            # Storybook lower-cases the key.
            found[id.lower()] = Ref(id.lower(), title if isinstance(title, str) else id, url)
    for id, own in settings(snapshot).refs.items():
        found[id.lower()] = Ref(id, own.title or id, own.url)
    return tuple(found.values())


class Source(ABC):
    """Serves one request. Its methods raise SourceUnavailable; `needed` makes them wait for a slow server."""

    id: str
    title: str
    url: str | None = None
    needed = False
    is_searched_in_part = False
    # Seconds since the server last confirmed what was read from it, if it did not just now.
    age: float | None = None
    # Why its docs pages could not be read, although its components could.
    docs_problem: str | None = None

    def prefetch(self) -> None:  # noqa: B027 - optional
        """Starts reading the listing, so that several sources load side by side."""

    @abstractmethod
    def listing(self, *, with_stories: bool) -> DocsListing: ...

    @abstractmethod
    def entry(self, id: str) -> DocsEntry | None: ...

    @abstractmethod
    def stories(self, id: str) -> ComponentDocs | None:
        """Gives a component with only its id, name, imports and stories."""

    @abstractmethod
    def searchable(self) -> Searchable: ...

    def search(self, words: str, boost: Boost) -> list[SearchResult]:
        """Ranks its entries. `boost` is for the project's own and for those of its libraries."""
        return self.searchable().find(words)

    def installed_named(self, name: str) -> list[DocsEntry]:
        """Finds the components of its libraries that a bare name may mean."""
        return []


class LocalSource(Source):
    id, title = LOCAL, "Local"

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def listing(self, *, with_stories: bool) -> DocsListing:
        return documents.listing(self._snapshot, with_stories)

    def entry(self, id: str) -> DocsEntry | None:
        if component := documents.component_docs(self._snapshot, id):
            return _with_wrapping(self._snapshot, component)
        page = next((entry for entry in docs_pages(self._snapshot) if entry.id == id), None)
        return documents.page_docs(self._snapshot, page) if page else None

    def stories(self, id: str) -> ComponentDocs | None:
        return documents.stories_docs(self._snapshot, id)

    def searchable(self) -> Searchable:
        from storyd.services.docs.search import local_searchable

        return local_searchable(self._snapshot)

    def search(self, words: str, boost: Boost) -> list[SearchResult]:
        from storyd.services.docs.library_search import search_project

        return search_project(self._snapshot, words, boost)

    def installed_named(self, name: str) -> list[DocsEntry]:
        return [ComponentDocs(id=item.id, name=item.name) for item in components_named(self._snapshot, name)]


def _with_wrapping(snapshot: Snapshot, docs: ComponentDocs) -> ComponentDocs:
    """Adds what a component wraps, or what wraps it."""
    from storyd.services.docs.libraries.wrappers import wrappers_by_id, wrappings_of

    if installed := docs.package and installed_component(snapshot, docs.id):
        wrappings = wrappers_by_id(snapshot).get(installed.id, ())
        return evolve(docs, wrapped_by=tuple(item.wrapper.id for item in wrappings))
    entry = documents.find_component(snapshot, docs.id)
    wraps = tuple(item.wrapped.id for item in wrappings_of(snapshot, entry)) if entry else ()
    return evolve(docs, wraps=wraps) if wraps else docs
