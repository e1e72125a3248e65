"""Which of the project's components wrap a library's."""

import re

from attrs import frozen

from storyd.analysis.components.model import Framework
from storyd.analysis.search.words import words
from storyd.analysis.specifiers import is_relative, quoted_specifiers, split_package
from storyd.analysis.suggest import letters_and_digits
from storyd.services.docs.catalog import CatalogEntry, storied_components
from storyd.services.docs.declaration import declaration
from storyd.services.docs.framework import project_framework
from storyd.services.docs.libraries.catalog import (
    InstalledComponent,
    components_named,
    imported_component,
    installed_components,
)
from storyd.services.docs.libraries.packages import ui_packages
from storyd.services.docs.libraries.rendered import Rendered, rendered_elements
from storyd.services.docs.storyless import unlisted_components
from storyd.services.docs.vocabulary import vocabulary
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot, query, saved_query
from storyd.workspace.walk import source_files

# The least strength with which a name says what a component is, as `StatusBadge` does and `TableRow` does not.
_IS_A_KIND = 0.5
# A `TicketRow` or a `SettingsPage` is laid out with one of these, and is not one.
_LAYOUTS = frozenset({"stack", "row", "grid", "container", "box"})
_USED_NAME = re.compile(r"[<(]([A-Z]\w*|[a-z]\w*-[\w-]+)")
_FORWARDING = re.compile(rb"""export\s*(?:\*(?:\s*as\s+\w+)?|\{[^{}]*\})\s*from\s*["']([^."'][^"']*)["']""")


@frozen
class Wrapping:
    """The project's `wrapper` is built around the library's `wrapped`. One or both of the reasons hold.

    It `passes_props` if it hands its own on to it, and `is_same_kind` if the two names mean one sort of thing.
    """

    wrapper: CatalogEntry
    wrapped: InstalledComponent
    passes_props: bool
    is_same_kind: bool


def wrappings_of(snapshot: Snapshot, entry: CatalogEntry) -> list[Wrapping]:
    """Finds the installed components that an entry wraps. It indexes only the libraries that the entry renders."""
    if entry.target is None or entry.library_import is not None or not ui_packages(snapshot):
        return []
    found: dict[str, Wrapping] = {}
    for element in rendered_elements(snapshot, entry.target):
        wrapped = _installed(snapshot, element)
        if wrapped is None:
            continue
        is_same_kind = _is_same_kind(entry.name, wrapped.name)
        if element.gets_props or is_same_kind:
            found.setdefault(wrapped.id, Wrapping(entry, wrapped, element.gets_props, is_same_kind))
    return list(found.values())


@query
def wrappers_by_id(snapshot: Snapshot) -> dict[str, tuple[Wrapping, ...]]:
    """Gives the wrappers of each installed component that has any, those of its own kind first.

    A namespace is wrapped by whatever wraps its `Root`.
    """
    if not installed_components(snapshot):
        return {}
    found: dict[str, list[Wrapping]] = {}
    for entry in (*storied_components(snapshot), *unlisted_components(snapshot)):
        for wrapping in wrappings_of(snapshot, entry) if _may_wrap(snapshot, entry) else ():
            wrapped = wrapping.wrapped
            found.setdefault(wrapped.id, []).append(wrapping)
            if wrapped.owner_id and wrapped.name.endswith(".Root"):
                found.setdefault(wrapped.owner_id, []).append(wrapping)
    return {id: tuple(sorted(items, key=_fit)) for id, items in found.items()}


def _may_wrap(snapshot: Snapshot, entry: CatalogEntry) -> bool:
    """Tells from the text of its file that most components wrap nothing, which spares parsing them."""
    path = declaration(snapshot, entry.target).path if entry.target else None
    if path is None or project_framework(snapshot).known is Framework.ANGULAR:
        return True
    outline, signs = _outline(snapshot, path), _signs(snapshot)
    return not outline.packages.isdisjoint(signs.packages) or not outline.names.isdisjoint(signs.names)


@frozen
class _Signs:
    """The packages that a file imports, and its tags and the names that it passes to a function, in plain letters."""

    packages: frozenset[str]
    names: frozenset[str]


@saved_query
def _outline(snapshot: Snapshot, path: str) -> _Signs:
    text = disk.text_or_empty(snapshot, path)
    packages = (split_package(specifier)[0] for specifier in quoted_specifiers(text) if not is_relative(specifier))
    return _Signs(frozenset(packages), frozenset(map(letters_and_digits, set(_USED_NAME.findall(text)))))


@query
def _signs(snapshot: Snapshot) -> _Signs:
    """Gives the libraries, and the names of their components that a file may use without importing a library."""
    components = installed_components(snapshot)
    is_react = project_framework(snapshot).known is Framework.REACT
    forwarded = _forwarded_packages(snapshot) if is_react else frozenset()
    names = (
        letters_and_digits(route.name.partition(".")[0])
        for item in components
        if item.package.framework is not Framework.REACT or item.package.name in forwarded
        for route in item.listed.routes
    )
    return _Signs(frozenset(item.package.name for item in components), frozenset(names))


@saved_query
def _forwarded_packages(snapshot: Snapshot) -> frozenset[str]:
    """Finds the packages whose exports a barrel of the project passes on."""
    return frozenset(name for path in source_files(snapshot, snapshot.root) for name in _forwarded_by(snapshot, path))


@query
def _forwarded_by(snapshot: Snapshot, path: str) -> tuple[str, ...]:
    specifiers = _FORWARDING.findall(disk.bytes_or_empty(snapshot, path))
    return tuple(split_package(specifier.decode(errors="replace"))[0] for specifier in specifiers)


def _fit(wrapping: Wrapping) -> tuple[bool, bool, int]:
    return not wrapping.is_same_kind, not wrapping.passes_props, len(wrapping.wrapper.name)


def _installed(snapshot: Snapshot, element: Rendered) -> InstalledComponent | None:
    if element.target is not None:
        specifier = element.target.specifier
        is_package = specifier is not None and not is_relative(specifier)
        return imported_component(snapshot, specifier or "", element.target.names) if is_package else None
    # A custom element, a selector or a globally registered component needs no import.
    named = components_named(snapshot, element.tag) if "-" in element.tag else []
    return named[0] if len(named) == 1 else None


def _is_same_kind(own: str, theirs: str) -> bool:
    own_words, their_words = (words(name.removesuffix(".Root")) for name in (own, theirs))
    return own_words[-1:] == their_words[-1:] or not _kinds(own_words).isdisjoint(_kinds(their_words))


def _kinds(name: list[str]) -> set[str]:
    """Gives the patterns of a name and of its last word, so that a `ConfirmDialog` is also a dialog."""
    named = vocabulary().patterns_named(name) | vocabulary().patterns_named(name[-1:])
    kinds = {pattern for pattern, strength in named.items() if strength >= _IS_A_KIND}
    return kinds - _LAYOUTS if len(name) > 1 else kinds
