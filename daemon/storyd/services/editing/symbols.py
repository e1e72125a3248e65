"""The project's components and stories, and where they are declared. Nothing here starts the compiler."""

from typing import Literal

from attrs import frozen

from storyd.analysis.index.ids import component_id
from storyd.analysis.index.model import Entry
from storyd.services.docs.catalog import file_meta
from storyd.services.docs.declaration import declaration
from storyd.services.docs.storyless import storyless_components
from storyd.services.editing.files import Spot
from storyd.services.index.service import story_index
from storyd.workspace.compiler.probe import Target
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot, query

_MOST_SYMBOLS = 500


@frozen
class IndexedComponent:
    """A component as the index knows it. `spot` is its declaration, or else its first story."""

    id: str
    name: str
    title: str
    spot: Spot
    target: Target | None
    stories: tuple[Entry, ...]


@frozen
class Symbol:
    kind: Literal["component", "story"]
    name: str
    container: str
    spot: Spot


def story_spot(story: Entry) -> Spot:
    return Spot(story.path, story.span)


def declared_at(snapshot: Snapshot, target: Target | None) -> Spot | None:
    """Finds a component's declaration. None for one from a dependency."""
    found = declaration(snapshot, target) if target else None
    return Spot(found.path, found.span) if found and found.path else None


@query
def subjects(snapshot: Snapshot) -> tuple[IndexedComponent, ...]:
    grouped: dict[str, list[Entry]] = {}
    for entry in story_index(snapshot).entries.values():
        if entry.is_story:
            grouped.setdefault(component_id(entry.id), []).append(entry)
    found = []
    for id, stories in grouped.items():
        first = stories[0]
        named = file_meta(snapshot, first.path).component
        name, target = (named.name, named.target) if named else (first.title.rpartition("/")[2], None)
        spot = declared_at(snapshot, target) or story_spot(first)
        found.append(IndexedComponent(id, name, first.title, spot, target, tuple(stories)))
    return tuple(found)


@query
def _symbols(snapshot: Snapshot) -> tuple[Symbol, ...]:
    found = [Symbol("component", subject.name, subject.title, subject.spot) for subject in subjects(snapshot)]
    for path in dict.fromkeys(subject.stories[0].path for subject in subjects(snapshot)):
        for part in file_meta(snapshot, path).subcomponents:
            if spot := declared_at(snapshot, part.target):
                found.append(Symbol("component", part.name, shown_path(snapshot, spot.path), spot))
    taken = {symbol.spot for symbol in found}
    for component in storyless_components(snapshot):
        if (spot := declared_at(snapshot, component.target)) and spot not in taken:
            found.append(Symbol("component", component.name, shown_path(snapshot, spot.path), spot))
    for subject in subjects(snapshot):
        found += [
            Symbol("story", f"{subject.name}/{story.name}", story.id, story_spot(story)) for story in subject.stories
        ]
    return tuple(found)


def _has_in_order(text: str, letters: str) -> bool:
    rest = iter(text)
    return all(letter in rest for letter in letters)


def find_symbols(snapshot: Snapshot, wanted: str) -> list[Symbol]:
    """Finds the symbols that match loosely, since the editor does the ranking. Close matches are cut last."""
    wanted = "".join(wanted.casefold().split())
    found = [symbol for symbol in _symbols(snapshot) if _has_in_order(symbol.name.casefold(), wanted)]
    return sorted(found, key=lambda symbol: wanted not in symbol.name.casefold())[:_MOST_SYMBOLS]
