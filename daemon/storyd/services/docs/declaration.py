"""What the project's reader says of one component, kept until its sources change."""

from storyd.analysis.components.model import Component
from storyd.services.docs.framework import reader_of
from storyd.services.docs.reader import Declaration
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot, query, saved_query


@saved_query
def declaration(snapshot: Snapshot, target: Target) -> Declaration:
    """Finds a component in the source, with no compiler."""
    return reader_of(snapshot, target).declaration(snapshot, target)


@saved_query
def search_terms(snapshot: Snapshot, target: Target) -> tuple[str, ...]:
    """Gives the members that the source spells out. Only the compiler knows them all."""
    return tuple(dict.fromkeys(reader_of(snapshot, target).search_terms(snapshot, target)))


@query
def component_of(snapshot: Snapshot, target: Target) -> Component:
    """Reads all that a component offers, which may start the compiler."""
    return reader_of(snapshot, target).component(snapshot, target)


def identity_of(snapshot: Snapshot, target: Target) -> object:
    """Gives a value that is the same for every export, alias and wrapper of one component."""
    found = declaration(snapshot, target)
    if found.path is not None:
        return found.path, found.span
    is_from_package = target.specifier is not None and not target.specifier.startswith(".")
    return (target.specifier, target.names) if is_from_package else target
