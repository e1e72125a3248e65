"""Which component a name means, by its id in the catalog. Nothing here starts the compiler."""

from collections.abc import Iterator

from attrs import frozen

from storyd.services.code.lineage import ComponentKey, key_of, lineage
from storyd.services.docs.catalog import CatalogEntry, storied_components
from storyd.services.docs.exports import declared_target
from storyd.services.docs.libraries.catalog import installed_components, route_target
from storyd.services.docs.libraries.packages import ui_packages
from storyd.services.docs.storyless import unlisted_components
from storyd.workspace.compiler.probe import Target
from storyd.workspace.packages import is_installed
from storyd.workspace.snapshot import Snapshot, query


@frozen
class Meant:
    """The ids for an element's `component` and `base`. It `is_lost` if its import leads nowhere."""

    component: str | None = None
    base: str | None = None
    is_lost: bool = False


@query
def own_components(snapshot: Snapshot) -> tuple[CatalogEntry, ...]:
    """Lists the catalog's components and parts, those with stories first."""
    return tuple(entry for entry in (*storied_components(snapshot), *unlisted_components(snapshot)) if entry.target)


def _preference(entry: CatalogEntry) -> tuple[bool, bool, int]:
    is_named_so = entry.title.replace(" ", "").casefold().endswith(entry.name.casefold())
    return not entry.has_stories, not is_named_so, entry.title.count("/")


def _workspace_components(snapshot: Snapshot) -> Iterator[tuple[Target, str]]:
    """Gives the components of the libraries that are in the repository, where imports lead to their source."""
    if any(not is_installed(package.home) for package in ui_packages(snapshot)):
        for component in installed_components(snapshot):
            if not is_installed(component.package.home):
                yield route_target(snapshot, component.package, component.listed.routes[0]), component.id


@query
def _ids(snapshot: Snapshot) -> dict[ComponentKey, str]:
    """Where several titles are about one component, the one that is named after it speaks for all."""
    own = ((entry.target, entry.id) for entry in sorted(own_components(snapshot), key=_preference) if entry.target)
    found: dict[ComponentKey, str] = {}
    for target, id in (*own, *_workspace_components(snapshot)):
        if (key := key_of(snapshot, target)) is not None:
            found.setdefault(key, id)
    return found


@query
def meaning(snapshot: Snapshot, target: Target) -> Meant:
    ancestors, ids = lineage(snapshot, target), _ids(snapshot)
    named = ((ids.get(key, key if isinstance(key, str) else None), is_changed) for key, is_changed in ancestors)
    known = [(id, is_changed) for id, is_changed in named if id is not None]
    component = next((id for id, is_changed in known if not is_changed), None)
    return Meant(component, next((id for id, _ in known if id != component), None), is_lost=not ancestors)


def counted_id(snapshot: Snapshot, entry: CatalogEntry) -> str:
    """Gives the id under which an entry's uses are counted, which differs only where titles share a component."""
    return (meaning_id(snapshot, entry.target) if entry.target else None) or entry.id


def meaning_id(snapshot: Snapshot, target: Target) -> str | None:
    return meaning(snapshot, declared_target(snapshot, target)).component
