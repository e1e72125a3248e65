"""What a name is, and what it is made from, through aliases, wrappers and `styled(X)`. It needs no catalog."""

import os
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from attrs import frozen

from storyd.analysis.js import nodes
from storyd.analysis.js.module import NAMESPACE, SCRIPT_EXTENSIONS, Import
from storyd.analysis.usage.model import Reference
from storyd.services.code.installed import installed_id, names_package
from storyd.services.docs.declaration import identity_of
from storyd.services.docs.exports import declared_target, find_import, find_name, source_of_import
from storyd.services.docs.libraries.catalog import imported_component
from storyd.services.docs.react.chain import chain
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot, query, saved_query

_MOST_STEPS = 8
_MOST_BARRELS = 64
_STYLERS = ("styled", "chakra", "motion", "motion.create", "animated")


class OwnComponent(NamedTuple):
    """A component in the repository, inside as many higher-order components as `wrappers` says."""

    identity: object
    wrappers: int


# A package's component is known by its id.
ComponentKey: TypeAlias = OwnComponent | str


class Ancestor(NamedTuple):
    """It `is_changed` if something on the way to it may take other props than it does."""

    key: ComponentKey
    is_changed: bool


@frozen
class _Derivation:
    """`source` is another package's component that this only renames, or the `X` of `styled(X)`."""

    source: Target | None = None
    is_styled: bool = False
    wrappers: int = 0


def is_foreign(target: Target) -> bool:
    return target.specifier is not None and not target.is_own_file


@query
def target_of(snapshot: Snapshot, path: str, reference: Reference) -> Target:
    """Follows a reference in a file through barrels and workspace packages."""
    if reference.specifier is None:
        return Target(path, None, reference.names)
    found = find_import(snapshot, path, Import(reference.specifier, NAMESPACE), reference.names)
    if found.is_own_file:
        return found
    barrel = source_of_import(snapshot, found.file, found.specifier or "")
    return (_passed_on(snapshot, barrel, found.names) if barrel else None) or declared_target(snapshot, found)


@query
def _passed_on(snapshot: Snapshot, barrel: str, names: tuple[str, ...]) -> Target | None:
    """Finds a name that a barrel has from `export * from 'package'`."""
    files, packages = [barrel], []
    for file in files:
        for specifier in disk.module_at(snapshot, file).star_exports if len(files) < _MOST_BARRELS else ():
            inner = source_of_import(snapshot, file, specifier)
            if inner is None and names_package(snapshot, os.path.dirname(file), specifier):
                packages.append(Target(file, specifier, names))
            elif inner is not None and inner not in files:
                files.append(inner)
    known = [item for item in packages if imported_component(snapshot, item.specifier or "", names)]
    return known[0] if known else packages[0] if len(packages) == 1 else None


@saved_query
def _derivation(snapshot: Snapshot, target: Target) -> _Derivation:
    links = chain(snapshot, target) if target.file.endswith(SCRIPT_EXTENSIONS) else []
    if not links:
        return _Derivation()
    last, wrappers = links[-1], sum(link.is_foreign_wrapper for link in links[:-1])
    node, names = last.node, nodes.dotted_name(last.node)
    while not names and nodes.is_a(node, "call_expression", "member_expression", "instantiation_expression"):
        if nodes.text(nodes.field(node, "function")) in _STYLERS:
            names = nodes.dotted_name(nodes.first_argument(node))
        node = nodes.first_part(node)
    source = declared_target(snapshot, find_name(snapshot, last.path, names)) if names else None
    return _Derivation(source, is_styled=source is not None and node != last.node, wrappers=wrappers)


def _ancestors(snapshot: Snapshot, target: Target) -> Iterator[Ancestor]:
    is_changed = False
    for _ in range(_MOST_STEPS):
        if is_foreign(target):
            specifier = target.specifier or ""
            if names_package(snapshot, os.path.dirname(target.file), specifier):
                yield Ancestor(installed_id(snapshot, specifier, target.names), is_changed)
            return
        made, identity = _derivation(snapshot, target), identity_of(snapshot, target)
        for wrappers in range(made.wrappers, -1, -1):
            yield Ancestor(OwnComponent(identity, wrappers), is_changed or wrappers < made.wrappers)
        if made.source is None:
            return
        target, is_changed = made.source, is_changed or made.is_styled or made.wrappers > 0


@query
def lineage(snapshot: Snapshot, target: Target) -> tuple[Ancestor, ...]:
    """Lists the thing itself, and then what it is made from. It is empty for an import that leads nowhere."""
    return tuple(_ancestors(snapshot, target))


def key_of(snapshot: Snapshot, target: Target) -> ComponentKey | None:
    """Gives a value that is the same for every name of one component."""
    found = lineage(snapshot, declared_target(snapshot, target))
    return found[0].key if found else None
