"""The installed components by id, by name and by import. Each question reads only the packages that it needs."""

from attrs import frozen

from storyd.analysis.components.model import Framework
from storyd.analysis.js.module import NAMESPACE, Import
from storyd.analysis.libraries.components import ExportRoute, LibraryComponent
from storyd.analysis.specifiers import split_package
from storyd.analysis.suggest import letters_and_digits
from storyd.services.docs.catalog import CatalogEntry
from storyd.services.docs.exports import find_import
from storyd.services.docs.icons.catalog import is_icon
from storyd.services.docs.icons.packages import is_icon_set
from storyd.services.docs.libraries.index import first_of_library, library_index
from storyd.services.docs.libraries.packages import UiPackage, entry_file, open_declarations, ui_packages
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.dependencies import direct_dependencies
from storyd.workspace.packages import is_installed, package_at
from storyd.workspace.snapshot import Snapshot, query, saved_query

_MOST_PROBLEMS_EACH = 3


@frozen
class InstalledComponent:
    """A library's component under its one id, whichever way it is imported. `owner_id` is set for a part."""

    id: str
    package: UiPackage
    listed: LibraryComponent
    owner_id: str | None = None

    @property
    def name(self) -> str:
        return self.listed.name


@frozen
class Library:
    name: str
    version: str | None


@frozen
class LibraryProblem:
    package: str
    message: str


@frozen(eq=False)
class _PackageCatalog:
    """`by_route` has every specifier and names that lead to a component, and `by_id` every spelling of an id."""

    components: tuple[InstalledComponent, ...]
    by_route: dict[tuple[str, tuple[str, ...]], InstalledComponent]
    by_id: dict[str, tuple[InstalledComponent, ExportRoute]]


@query
def _candidates(snapshot: Snapshot) -> dict[str, UiPackage]:
    return {package.name: package for package in ui_packages(snapshot)}


def _package(snapshot: Snapshot, name: str) -> UiPackage | None:
    found = _candidates(snapshot).get(name)
    return None if found is None or is_icon_set(snapshot, name) else found


def _packages(snapshot: Snapshot) -> list[UiPackage]:
    return [package for name in _candidates(snapshot) if (package := _package(snapshot, name))]


@query
def libraries(snapshot: Snapshot) -> tuple[Library, ...]:
    """Names the dependencies that export components, without indexing them."""
    found = (package for package in _packages(snapshot) if first_of_library(snapshot, package).components)
    return tuple(Library(package.name, package_at(snapshot, package.home).version) for package in found)


@query
def library_problems(snapshot: Snapshot, reads_all: bool) -> tuple[LibraryProblem, ...]:
    """Says what could not be read. Unless it `reads_all`, that is only what hides a whole library."""
    absent = (item for item in direct_dependencies(snapshot) if item.asked_for and item.home is None)
    problems = [LibraryProblem(item.name, "storyd.json includes it, but it is not installed.") for item in absent]
    for package in _packages(snapshot):
        index = library_index(snapshot, package) if reads_all else first_of_library(snapshot, package)
        messages = list(index.problems[:_MOST_PROBLEMS_EACH])
        if len(index.problems) > _MOST_PROBLEMS_EACH:
            messages.append(f"It has {len(index.problems) - _MOST_PROBLEMS_EACH} more such problems.")
        if package.asked_for and not index.components and not messages:
            messages.append("storyd.json includes it, but its types show no component.")
        problems += [LibraryProblem(package.name, message) for message in messages]
    return tuple(problems)


@query
def _catalog(snapshot: Snapshot, package: UiPackage) -> _PackageCatalog:
    components: list[InstalledComponent] = []
    by_id: dict[str, tuple[InstalledComponent, ExportRoute]] = {}
    for listed in library_index(snapshot, package).components:
        first = listed.routes[0]
        if is_icon(snapshot, first.specifier, first.name):
            continue
        # Where two entries export different things under one name, the later one's id has its entry.
        prefix = first.specifier if f"{package.name}#{first.name}" in by_id else package.name
        owner = by_id.get(f"{first.specifier}#{first.name.rpartition('.')[0]}")
        component = InstalledComponent(f"{prefix}#{first.name}", package, listed, owner[0].id if owner else None)
        components.append(component)
        by_id[component.id] = component, first
        for route in listed.routes:
            by_id.setdefault(f"{route.specifier}#{route.name}", (component, route))
    for component in components:
        for route in component.listed.routes:
            by_id.setdefault(f"{package.name}#{route.name}", (component, route))
    by_route = {(route.specifier, route.names): item for item in components for route in item.listed.routes}
    return _PackageCatalog(tuple(components), by_route, by_id)


@query
def installed_components(snapshot: Snapshot) -> tuple[InstalledComponent, ...]:
    """Lists every library's components and parts. It indexes every library."""
    return tuple(item for package in _packages(snapshot) for item in _catalog(snapshot, package).components)


def _by_id(snapshot: Snapshot, id: str) -> tuple[InstalledComponent, ExportRoute] | None:
    package = _package(snapshot, split_package(id.partition("#")[0])[0])
    return _catalog(snapshot, package).by_id.get(id) if package else None


def names_library(snapshot: Snapshot, id: str) -> bool:
    """Whether an id such as `package#Name` starts with a dependency's name, be there such a component or not."""
    name = split_package(id.partition("#")[0])[0]
    return any(dependency.name == name for dependency in direct_dependencies(snapshot))


def installed_component(snapshot: Snapshot, id: str) -> InstalledComponent | None:
    """Finds what `package#Name` means. An entry may stand for the package, and `TableTr` for `Table.Tr`."""
    found = _by_id(snapshot, id)
    return found[0] if found else None


def installed_parts(snapshot: Snapshot, id: str) -> list[InstalledComponent]:
    """Lists the parts that a component's declaration shows. The compiler may know more."""
    owner = installed_component(snapshot, id)
    return [item for item in _catalog(snapshot, owner.package).components if item.owner_id == owner.id] if owner else []


@query
def _by_name(snapshot: Snapshot) -> dict[str, dict[str, InstalledComponent]]:
    found: dict[str, dict[str, InstalledComponent]] = {}
    for component in installed_components(snapshot):
        for name in {route.name for route in component.listed.routes}:
            found.setdefault(letters_and_digits(name), {})[component.id] = component
    return found


def components_named(snapshot: Snapshot, name: str) -> list[InstalledComponent]:
    """Finds what a bare name means in the libraries: several if it is ambiguous. `el-table` finds `ElTable`."""
    found = list(_by_name(snapshot).get(letters_and_digits(name), {}).values())
    found = [item for item in found if item.name == name] or found
    return [item for item in found if item.id.startswith(f"{item.package.name}#")] or found


def imported_component(snapshot: Snapshot, specifier: str, names: tuple[str, ...]) -> InstalledComponent | None:
    """Finds the component that an import means. `names` are the export, or `default`, and then its members.

    For `import * as Ui`, they start with the member of `Ui`. Any entry of the package will do as `specifier`.
    """
    package = _package(snapshot, split_package(specifier)[0])
    if package is None:
        return None
    catalog = _catalog(snapshot, package)
    if found := catalog.by_route.get((specifier, names)):
        return found
    place = _place_of(snapshot, package, specifier, names[0]) if names else None
    owner = _by_place(snapshot, package).get(place) if place else None
    if owner is None:
        return None
    route = owner.listed.routes[0]
    return catalog.by_route.get((route.specifier, (*route.names, *names[1:])))


@query
def _by_place(snapshot: Snapshot, package: UiPackage) -> dict[tuple[str, str], InstalledComponent]:
    components = reversed(_catalog(snapshot, package).components)
    return {_any_build(package, item.listed.place): item for item in components if item.listed.place}


def _any_build(package: UiPackage, place: tuple[str, str]) -> tuple[str, str]:
    """Gives the same for `es/button/index.d.ts` and `lib/button/index.d.mts`, which are two builds of one file."""
    path = place[0].removeprefix(package.home).rpartition(".d.")[0] or place[0]
    return "/".join(name for name in path.split("/") if name not in ("es", "esm", "cjs", "lib")), place[1]


@saved_query
def _place_of(snapshot: Snapshot, package: UiPackage, specifier: str, name: str) -> tuple[str, str] | None:
    path, declarations = entry_file(snapshot, package, split_package(specifier)[1]), open_declarations(snapshot)
    declared = declarations.find_export(declarations.open(path), name, is_value=True) if path else None
    return _any_build(package, (declared.file.path, declared.name)) if declared else None


def importer_file(snapshot: Snapshot) -> str:
    """Gives a path that stands for the user's code, from which a library is imported. No file need be there."""
    has_sources = disk.kind(snapshot, f"{snapshot.root}/src") == "folder"
    return f"{snapshot.root}/src/index.ts" if has_sources else f"{snapshot.root}/index.ts"


def route_target(snapshot: Snapshot, package: UiPackage, route: ExportRoute) -> Target:
    importer = importer_file(snapshot)
    if is_installed(package.home) or package.framework is Framework.WEB_COMPONENTS:
        return Target(importer, route.specifier, route.names)
    # A workspace package's source has the defaults and the comments.
    return find_import(snapshot, importer, Import(route.specifier, NAMESPACE), route.names)


@query
def library_entry(snapshot: Snapshot, id: str) -> CatalogEntry | None:
    """Gives an installed component as an entry of the catalog, with the name and the import that `id` spells."""
    found = _by_id(snapshot, id)
    if found is None:
        return None
    component, route = found
    is_preferred = route == component.listed.routes[0]
    return CatalogEntry(
        component.id if is_preferred else id,
        route.name,
        route.name,
        importer_file(snapshot),
        route_target(snapshot, component.package, route),
        component.listed.doc,
        has_stories=False,
        owner=library_entry(snapshot, component.owner_id) if component.owner_id and is_preferred else None,
        library_import=route.as_import(),
    )
