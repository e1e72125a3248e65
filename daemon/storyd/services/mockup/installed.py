"""What a `type` stands for among the installed components and the icons. Nothing here starts the compiler."""

import re
from collections.abc import Iterator

from storyd.analysis.components.model import Framework
from storyd.analysis.diagnostics import Lines, Span
from storyd.analysis.icons.model import FoundIcon, Icon, IconForm, IconSet
from storyd.analysis.js.jsdoc import Doc
from storyd.analysis.js.module import NAMESPACE, Import
from storyd.analysis.libraries.components import ExportRoute
from storyd.analysis.spec.issues import quote
from storyd.analysis.spec.shapes import Location, Miss
from storyd.analysis.specifiers import split_package
from storyd.analysis.suggest import closest, did_you_mean
from storyd.services.docs.exports import find_import
from storyd.services.docs.icons.catalog import find_icon, icon_id, icon_sets, icons_named
from storyd.services.docs.icons.habits import use_count
from storyd.services.docs.icons.writing import icon_code
from storyd.services.docs.libraries.catalog import (
    InstalledComponent,
    components_named,
    importer_file,
    installed_component,
    installed_components,
    route_target,
)
from storyd.services.mockup.names import Installed, Meaning
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.type_files import types_of_import

# These stand for an element that a spec may not use, as Mantine's ColorSchemeScript and MUI's GlobalStyles do.
_INJECTS = re.compile(r"(?:\w*Scripts?|(?:Global|Inline)?Styles?|Global|Head|Helmet|I[Ff]rame)")
_MOST_PARTS_NAMED = 8


@query
def installed_meanings(snapshot: Snapshot, name: str) -> tuple[Meaning, ...]:
    """Gives the components of a name or id, or else its icons. Several mean that it is ambiguous."""
    components = _components(snapshot, name)
    if components:
        usable = (item for item in components if _is_usable(item))
        return tuple(_component_meaning(snapshot, item, name.rpartition("#")[2]) for item in usable)
    icons = (found for found in _icons(snapshot, name) if found.icon.form is IconForm.COMPONENT)
    return tuple(_icon_meaning(snapshot, found) for found in icons)


def is_only_meaning(snapshot: Snapshot, name: str, id: str) -> bool:
    """Whether a bare name means what has this id, or another style of the same icon, and nothing else installed."""
    if components := _components(snapshot, name):
        return [item.id for item in components] == [id]
    return len(_icons(snapshot, name)) == 1


def _components(snapshot: Snapshot, name: str) -> list[InstalledComponent]:
    if "#" in name:
        return list(filter(None, [installed_component(snapshot, name)]))
    return [item for item in components_named(snapshot, name) if _route(item, name)]


def _route(component: InstalledComponent, name: str) -> ExportRoute | None:
    return next((route for route in component.listed.routes if route.name == name), None)


def _is_usable(component: InstalledComponent) -> bool:
    is_react = component.package.framework is Framework.REACT
    return is_react and not component.listed.is_namespace and not _INJECTS.fullmatch(component.name)


def _component_meaning(snapshot: Snapshot, component: InstalledComponent, name: str) -> Meaning:
    route = _route(component, name) or component.listed.routes[0]
    target = route_target(snapshot, component.package, route)
    entry = Target(importer_file(snapshot), route.specifier, route.names)
    installed = Installed(entry, route.name.partition(".")[0], component.listed.place)
    return Meaning(route.name, component.id, component.id, target, component.listed.doc, installed)


def _icons(snapshot: Snapshot, name: str) -> list[FoundIcon]:
    """Gives one icon from each set that has the name. Of a set's entries, that is the one the project uses most."""
    if "#" in name:
        return list(filter(None, [find_icon(snapshot, name)]))
    by_set: dict[IconSet, list[FoundIcon]] = {}
    for found in icons_named(snapshot, name):
        by_set.setdefault(found.icon_set, []).append(found)
    chosen = [_most_used(snapshot, several) for several in by_set.values()]
    return [found for found in chosen if found.icon.is_own and found.icon.form is IconForm.COMPONENT] or chosen


def _most_used(snapshot: Snapshot, icons: list[FoundIcon]) -> FoundIcon:
    return icons[0] if len(icons) == 1 else max(icons, key=lambda found: use_count(snapshot, found.icon))


def _icon_meaning(snapshot: Snapshot, found: FoundIcon) -> Meaning:
    icon, id = found.icon, icon_id(snapshot, found.icon)
    doc = Doc(f"An icon from {found.icon_set.name}.", {"deprecated": [""]} if icon.is_deprecated else {})
    if icon.is_own:
        return Meaning(icon.name, id, id, Target.exported(icon.source, *icon.reference.split(".")), doc)
    entry = _icon_entry(snapshot, icon)
    types = types_of_import(snapshot, entry.file, icon.source)
    # Each icon would otherwise cost a run of the compiler, for the same answer.
    sample = _first_icon(snapshot, found.icon_set) if found.icon_set.is_only_icons else icon
    local, declared = icon.name.partition(".")[0], (types, icon.alias_of or icon.name) if types else None
    installed = Installed(entry, local, declared, _icon_entry(snapshot, sample))
    target = find_import(snapshot, entry.file, Import(entry.specifier or icon.source, NAMESPACE), entry.names)
    return Meaning(icon.name, id, id, target, doc, installed)


@query
def _first_icon(snapshot: Snapshot, icon_set: IconSet) -> Icon:
    return next(icon for icon in icon_set.icons() if icon.form is IconForm.COMPONENT)


def _icon_entry(snapshot: Snapshot, icon: Icon) -> Target:
    """Gives the import that the docs show, which is of one icon's module where the set's entry is very large."""
    (origin,) = icon_code(snapshot, icon).imports.values()
    return Target(importer_file(snapshot), origin.specifier, (origin.name, *icon.reference.split(".")[1:]))


@query
def declared_at(snapshot: Snapshot, installed: Installed) -> Location | None:
    """Finds a declaration by its text, since the types of an icon set are too large to parse for that."""
    if installed.declaration is None:
        return None
    path, name = installed.declaration
    text, word = disk.text_or_empty(snapshot, path), re.escape(name)
    found = re.search(rf"\b(?:const|let|var|function|class) ({word})\b", text) or re.search(rf"\b({word})\b", text)
    return Location(path, Lines(text).span(*found.span(1)) if found else Span())


def unusable(snapshot: Snapshot, name: str) -> Miss | None:
    """Says why something that is installed under this name cannot be a node."""
    if components := _components(snapshot, name):
        component = components[0]
        if component.package.framework is not Framework.REACT:
            return Miss("type-unknown", f"{quote(name)} is no React component, and mockups are built from those.")
        if component.listed.is_namespace:
            return _only_parts(snapshot, name, component)
        reason = "since it puts a script, a style sheet or a frame into the page"
        return Miss("unsafe-tag", f"A mockup may not use {quote(name)}, {reason}.")
    if _icons(snapshot, name):
        reason = "is a file or data, and no React component"
        return Miss("type-unknown", f"The icon {quote(name)} {reason}. Use a story that shows it.")
    return None


def _only_parts(snapshot: Snapshot, name: str, owner: InstalledComponent) -> Miss:
    parts = [item.name.rpartition(".")[2] for item in installed_components(snapshot) if item.owner_id == owner.id]
    root = f"{name}.Root" if "Root" in parts else None
    listed = ", ".join(f"{name}.{part}" for part in parts[:_MOST_PARTS_NAMED])
    hint = did_you_mean(root) or f" Use one of them, such as {listed}."
    return Miss("type-unknown", f"{quote(name)} only holds parts.{hint}", root)


@query
def installed_names(snapshot: Snapshot) -> dict[str, tuple[InstalledComponent, ...]]:
    """Gives the installed components that a spec may use, by their usual names."""
    found: dict[str, list[InstalledComponent]] = {}
    for component in filter(_is_usable, installed_components(snapshot)):
        found.setdefault(component.name, []).append(component)
    return {name: tuple(components) for name, components in found.items()}


@query
def icon_names(snapshot: Snapshot) -> dict[str, Icon]:
    """Gives the icons that a spec may use. Of several with one name, it has the first."""
    found: dict[str, Icon] = {}
    for icon in _component_icons(snapshot):
        found.setdefault(icon.name, icon)
    return found


def _component_icons(snapshot: Snapshot) -> Iterator[Icon]:
    return (icon for icon_set in icon_sets(snapshot) for icon in icon_set.icons() if icon.form is IconForm.COMPONENT)


def nearest_id(snapshot: Snapshot, id: str) -> str | None:
    """Finds what a wrong id may have been: its name in another package, or else a near name in its own."""
    source, _, name = id.rpartition("#")
    package = split_package(source)[0]
    components = (item for items in installed_names(snapshot).values() for item in items)
    ids = {item.name: item.id for item in components if item.package.name == package}
    for icon in _component_icons(snapshot):
        if split_package(icon.source)[0] == package:
            ids.setdefault(icon.name, icon_id(snapshot, icon))
    elsewhere = next((meaning.exact for meaning in installed_meanings(snapshot, name)), None)
    near = closest(name, ids)
    return elsewhere or (ids[near] if near else None)
