"""What the words of a question mean: a component, one of its props, or a token."""

from attrs import evolve, frozen

from storyd.analysis.suggest import letters_and_digits
from storyd.analysis.tokens.model import Token
from storyd.services.code.index import usage_index
from storyd.services.code.meanings import counted_id, meaning_id, own_components
from storyd.services.code.tags import selector_of
from storyd.services.docs.catalog import CatalogEntry
from storyd.services.docs.declaration import declaration
from storyd.services.docs.libraries.catalog import components_named, installed_component
from storyd.services.docs.parts import declared_parts
from storyd.services.docs.storyless import component_by_export
from storyd.services.tokens.service import token_catalog
from storyd.workspace.snapshot import Snapshot, query


@frozen
class Subject:
    """A component, or one `prop` of it. `entry` is None for a package's."""

    id: str
    name: str
    entry: CatalogEntry | None = None
    prop: str | None = None


@query
def own_subjects(snapshot: Snapshot) -> dict[str, Subject]:
    """Gives each of the project's components once, by the id under which it is counted."""
    entries = own_components(snapshot)
    return {
        entry.id: Subject(entry.id, entry.name, entry) for entry in entries if counted_id(snapshot, entry) == entry.id
    }


def used_installed(snapshot: Snapshot) -> list[Subject]:
    own = own_subjects(snapshot)
    return [
        Subject(id, id.partition("#")[2]) for id in usage_index(snapshot).by_component if id not in own and "#" in id
    ]


def find_subjects(snapshot: Snapshot, wanted: str) -> list[Subject] | Token:
    """Gives a token, or each component that the words may mean. An exact spelling wins over a loose one."""
    owner, _, prop = wanted.rpartition(".")
    if found := _spelt(snapshot, wanted):
        return found
    if prop and (found := _spelt(snapshot, owner)):
        return [evolve(subject, prop=prop) for subject in found]
    if token := find_token(snapshot, wanted):
        return token
    return _loosely(snapshot, wanted) or [evolve(subject, prop=prop) for subject in _loosely(snapshot, owner) if prop]


def find_token(snapshot: Snapshot, wanted: str) -> Token | None:
    """Finds a token by its name or by any way to write it. A variable's dashes may be left out."""
    catalog = token_catalog(snapshot)
    return catalog.of_variable(wanted) or catalog.of_class(wanted) or catalog.of_variable(f"--{wanted}")


def _own(snapshot: Snapshot, entries: list[CatalogEntry]) -> list[Subject]:
    """Of several with one name, those that have stories are meant."""
    subjects = own_subjects(snapshot)
    ids = (counted_id(snapshot, entry) for entry in [item for item in entries if item.has_stories] or entries)
    return [subjects[id] for id in dict.fromkeys(ids) if id in subjects]


def _spelt(snapshot: Snapshot, wanted: str) -> list[Subject]:
    entries = own_components(snapshot)
    found = [entry for entry in entries if entry.id == wanted] or [entry for entry in entries if entry.name == wanted]
    if not found and "#" in wanted and (exported := component_by_export(snapshot, wanted)):
        found = [exported]
    if not found and "#" in wanted and (installed := installed_component(snapshot, wanted)):
        return [Subject(installed.id, installed.name)]
    return _own(snapshot, found) or [item for item in used_installed(snapshot) if wanted in (item.id, item.name)]


def _loosely(snapshot: Snapshot, wanted: str) -> list[Subject]:
    plain = letters_and_digits(wanted)
    if not plain:
        return []
    found = [entry for entry in own_components(snapshot) if plain in map(letters_and_digits, _names(snapshot, entry))]
    used = [item for item in used_installed(snapshot) if letters_and_digits(item.name) == plain]
    return _own(snapshot, found) or used or [Subject(item.id, item.name) for item in components_named(snapshot, wanted)]


def _names(snapshot: Snapshot, entry: CatalogEntry) -> list[str]:
    selector = selector_of(snapshot, entry.target) if entry.target else None
    return [
        entry.id,
        entry.name,
        entry.title.rpartition("/")[2],
        entry.id.partition("#")[2],
        *(selector or "").split(","),
    ]


def with_parts(snapshot: Snapshot, subject: Subject) -> list[str]:
    """Gives the ids whose uses are the subject's. A namespace is never rendered itself, and is used by its parts."""
    if subject.entry is None or not is_namespace(snapshot, subject.entry):
        return [subject.id]
    parts = (meaning_id(snapshot, part.target) for part in declared_parts(snapshot, subject.entry))
    return list(dict.fromkeys([subject.id, *filter(None, parts)]))


def is_namespace(snapshot: Snapshot, entry: CatalogEntry) -> bool:
    return entry.target is not None and declaration(snapshot, entry.target).is_namespace
