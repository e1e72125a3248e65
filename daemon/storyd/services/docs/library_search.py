"""Finding the project's components together with those of its libraries."""

import re
from collections import Counter
from collections.abc import Iterator

from attrs import evolve

from storyd.analysis.components.documents import ComponentDocs, DocsEntry
from storyd.analysis.summary import clip, plain_text
from storyd.services.docs.catalog import storied_components
from storyd.services.docs.declaration import identity_of
from storyd.services.docs.libraries.catalog import InstalledComponent, installed_components, route_target
from storyd.services.docs.libraries.wrappers import Wrapping, wrappers_by_id
from storyd.services.docs.search import (
    Boost,
    Indexed,
    Searchable,
    SearchResult,
    indexed_component,
    local_searchable,
    searchable_of,
)
from storyd.services.docs.storyless import unlisted_components
from storyd.workspace.packages import is_installed
from storyd.workspace.snapshot import Snapshot, query

# A package with a few components, such as a router, has fewer answers than a whole design system.
_SMALL_LIBRARY_BOOST = 0.85
_LARGEST_SMALL_LIBRARY = 30
_PLUMBING_BOOST = 0.6
_PLUMBING_NAME = re.compile(r"(?:Provider|Context|Base|\.Root)$|^(?i:unstable_)")
_MOST_WRAPPERS_LIFTED = 3
_MOST_PARTS_AFTER_OWNER = 2
_JUST_ABOVE = 1.001


def _indexed_installed(component: InstalledComponent, library_size: int) -> Indexed:
    listed = component.listed
    row = ComponentDocs(
        id=component.id,
        name=component.name,
        summary=clip(plain_text(listed.doc.first("summary") or listed.doc.description)) or None,
        description=listed.doc.description or None,
        deprecated=listed.doc.first("deprecated"),
        js_doc_tags=listed.doc.tags,
        has_stories=False,
        part_of=component.owner_id,
        package=component.package.name,
    )
    _, item = indexed_component(row, listed.routes[0].specifier, (*listed.terms, listed.selector or ""))
    boost = item.boost
    if library_size <= _LARGEST_SMALL_LIBRARY:
        boost *= _SMALL_LIBRARY_BOOST
    if _PLUMBING_NAME.search(component.name):
        boost *= _PLUMBING_BOOST
    return evolve(row.brief(), description=None), evolve(item, boost=boost)


@query
def _shown_installed(snapshot: Snapshot) -> tuple[InstalledComponent, ...]:
    """Leaves out those of a workspace package that the project lists itself."""
    every = installed_components(snapshot)
    if all(is_installed(item.package.home) for item in every):
        return every
    entries = (*storied_components(snapshot), *unlisted_components(snapshot))
    own = {identity_of(snapshot, entry.target) for entry in entries if entry.target}

    def is_listed(item: InstalledComponent) -> bool:
        return identity_of(snapshot, route_target(snapshot, item.package, item.listed.routes[0])) in own

    return tuple(item for item in every if is_installed(item.package.home) or not is_listed(item))


@query
def _library_searchable(snapshot: Snapshot) -> Searchable:
    """An index of its own, so that an edit to the project does not build it again."""
    components = _shown_installed(snapshot)
    sizes = Counter(item.package.name for item in components)
    return searchable_of([_indexed_installed(item, sizes[item.package.name]) for item in components])


def search_project(snapshot: Snapshot, words: str, boost: Boost) -> list[SearchResult]:
    """Searches the project and its libraries. A wrapper, or a namesake, comes just before a library's component."""
    own = local_searchable(snapshot).find(words, boost)
    if not _shown_installed(snapshot):
        return own
    wrappers, own_rows = wrappers_by_id(snapshot), _own_rows(snapshot)
    results = {result.entry.id: result for result in own}
    namesakes = {result.entry.name: result.entry for result in reversed(own) if _is_current(result.entry)}
    for result in _without_crowding_parts(_library_searchable(snapshot).find(words, boost)):
        results[result.entry.id] = result
        ahead = [own_rows.get(item.wrapper.id) for item in _lifted(wrappers.get(result.entry.id, ()))]
        for row in filter(None, (*ahead, namesakes.get(result.entry.name))):
            known = results.get(row.id) or SearchResult(row, 0, result.matched)
            results[row.id] = evolve(known, score=max(known.score, result.score * _JUST_ABOVE))
    return sorted(results.values(), key=lambda result: -result.score)


def _is_current(entry: DocsEntry) -> bool:
    return isinstance(entry, ComponentDocs) and entry.deprecated is None


@query
def _own_rows(snapshot: Snapshot) -> dict[str, DocsEntry]:
    return {row.id: row for row in local_searchable(snapshot).rows}


def _lifted(wrappings: tuple[Wrapping, ...]) -> list[Wrapping]:
    """Picks the wrappers that stand in for a component. The many that are built on a `Box` do not."""
    current = [item for item in wrappings if item.wrapper.doc.first("deprecated") is None]
    if len(current) > _MOST_WRAPPERS_LIFTED:
        current = [item for item in current if item.is_same_kind]
    return current[:_MOST_WRAPPERS_LIFTED]


def _without_crowding_parts(results: list[SearchResult]) -> Iterator[SearchResult]:
    """Drops most parts of a component that is itself found, since showing it lists them all."""
    parts_after: dict[str | None, int] = {}
    for result in results:
        owner = result.entry.part_of if isinstance(result.entry, ComponentDocs) else None
        parts_after[result.entry.id] = 0
        if owner in parts_after:
            parts_after[owner] += 1
        if parts_after.get(owner, 0) <= _MOST_PARTS_AFTER_OWNER:
            yield result


@query
def _wrapped_ids(snapshot: Snapshot) -> dict[str, tuple[str, ...]]:
    found: dict[str, dict[str, None]] = {}
    for wrappings in wrappers_by_id(snapshot).values():
        for wrapping in wrappings:
            found.setdefault(wrapping.wrapper.id, {})[wrapping.wrapped.id] = None
    return {id: tuple(wrapped) for id, wrapped in found.items()}


def with_wrappers(snapshot: Snapshot, row: ComponentDocs) -> ComponentDocs:
    """Says on a search result what it wraps, or what wraps it."""
    wrapped_by = tuple(item.wrapper.id for item in wrappers_by_id(snapshot).get(row.id, ()))
    wraps = _wrapped_ids(snapshot).get(row.id, ())
    return evolve(row, wraps=wraps, wrapped_by=wrapped_by) if wraps or wrapped_by else row
