"""Which component an import, a name or a tag means, by its id in the catalog. Nothing here starts the compiler."""

import os

from attrs import frozen

from storyd.analysis.js import nodes
from storyd.analysis.js.module import NAMESPACE, SCRIPT_EXTENSIONS, Import
from storyd.analysis.usage.model import Reference
from storyd.services.code.installed import installed_id
from storyd.services.docs.catalog import CatalogEntry, storied_components
from storyd.services.docs.declaration import identity_of
from storyd.services.docs.exports import declared_target, find_import, find_name
from storyd.services.docs.react.chain import chain
from storyd.services.docs.storyless import unlisted_components
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot, query, saved_query

_MOST_BASES = 8
_STYLERS = ("styled", "chakra", "motion", "motion.create", "animated")


@frozen
class Meant:
    """The ids for an element's `component` and `base`. It `is_lost` if its import leads nowhere."""

    component: str | None = None
    base: str | None = None
    is_lost: bool = False


@frozen
class Derivation:
    """What a declaration is made from: another package's component under a new name, or the `X` of `styled(X)`.

    `wrappers` counts the higher-order components on the way that may change its props.
    """

    source: Target | None = None
    is_styled: bool = False
    wrappers: int = 0


@frozen
class _Catalog:
    by_target: dict[Target, str]
    by_identity: dict[object, CatalogEntry]


@query
def own_components(snapshot: Snapshot) -> tuple[CatalogEntry, ...]:
    """Lists the catalog's components and parts, those with stories first."""
    return tuple(entry for entry in (*storied_components(snapshot), *unlisted_components(snapshot)) if entry.target)


@query
def _catalog(snapshot: Snapshot) -> _Catalog:
    """Where several titles are about one component, the one that is named after it speaks for all."""
    catalog = _Catalog({}, {})
    for entry in sorted(own_components(snapshot), key=_preference):
        if entry.target is not None:
            catalog.by_target.setdefault(declared_target(snapshot, entry.target), entry.id)
            catalog.by_identity.setdefault(identity_of(snapshot, entry.target), entry)
    return catalog


def _preference(entry: CatalogEntry) -> tuple[bool, bool, int]:
    is_named_so = entry.title.replace(" ", "").casefold().endswith(entry.name.casefold())
    return not entry.has_stories, not is_named_so, entry.title.count("/")


def target_of(snapshot: Snapshot, path: str, reference: Reference) -> Target:
    """Follows a reference in a file through barrels and workspace packages."""
    if reference.specifier is None:
        return Target(path, None, reference.names)
    found = find_import(snapshot, path, Import(reference.specifier, NAMESPACE), reference.names)
    return found if found.is_own_file else declared_target(snapshot, found)


def is_foreign(target: Target) -> bool:
    return target.specifier is not None and not target.is_own_file


@saved_query
def derivation(snapshot: Snapshot, target: Target) -> Derivation:
    links = chain(snapshot, target) if target.file.endswith(SCRIPT_EXTENSIONS) else []
    if not links:
        return Derivation()
    last, wrappers = links[-1], sum(link.is_foreign_wrapper for link in links[:-1])
    node, names = last.node, nodes.dotted_name(last.node)
    while not names and nodes.is_a(node, "call_expression", "member_expression", "instantiation_expression"):
        if nodes.text(nodes.field(node, "function")) in _STYLERS:
            names = nodes.dotted_name(nodes.first_argument(node))
        node = nodes.first_part(node)
    source = declared_target(snapshot, find_name(snapshot, last.path, names)) if names else None
    return Derivation(source, is_styled=source is not None and node != last.node, wrappers=wrappers)


@query
def meaning(snapshot: Snapshot, target: Target) -> Meant:
    own = _meaning_alone(snapshot, target)
    is_changed = False
    for _ in range(_MOST_BASES):
        made = Derivation() if is_foreign(target) else derivation(snapshot, target)
        if made.source is None:
            break
        target, is_changed = made.source, is_changed or made.is_styled or made.wrappers > 0
        inner = _meaning_alone(snapshot, target)
        if found := inner.component or inner.base:
            return Meant(own.component, found) if is_changed or own.component else inner
    return own


def _meaning_alone(snapshot: Snapshot, target: Target) -> Meant:
    catalog = _catalog(snapshot)
    if id := catalog.by_target.get(target):
        return Meant(id)
    if is_foreign(target):
        entry = catalog.by_identity.get((target.specifier, target.names))
        id = entry.id if entry else installed_id(snapshot, os.path.dirname(target.file), target)
        return Meant(id, is_lost=id is None)
    entry = catalog.by_identity.get(identity_of(snapshot, target))
    if entry is None or entry.target is None:
        return Meant()
    if derivation(snapshot, target).wrappers > derivation(snapshot, entry.target).wrappers:
        return Meant(base=entry.id)
    return Meant(entry.id)


def counted_id(snapshot: Snapshot, entry: CatalogEntry) -> str:
    """Gives the id under which an entry's uses are counted, which differs only where titles share a component."""
    return (meaning_id(snapshot, entry.target) if entry.target else None) or entry.id


def meaning_id(snapshot: Snapshot, target: Target) -> str | None:
    return meaning(snapshot, declared_target(snapshot, target)).component
