"""All of a project's icon sets, and the lookup of an icon by its id or name."""

from collections import defaultdict

from storyd.analysis.icons.model import FoundIcon, Icon, IconSet
from storyd.analysis.icons.shapes import ICON_WORD
from storyd.analysis.specifiers import split_package
from storyd.services.docs.icons.own import own_icon_sets
from storyd.services.docs.icons.packages import exports_icon, package_icons
from storyd.workspace import disk
from storyd.workspace.dependencies import direct_dependencies
from storyd.workspace.packages import is_installed
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot, query


@query
def icon_sets(snapshot: Snapshot) -> tuple[IconSet, ...]:
    """Lists the project's own sets, and then those of its dependencies."""
    own, packaged = list(own_icon_sets(snapshot, snapshot.root)), []
    for dependency in direct_dependencies(snapshot):
        found, home = package_icons(snapshot, dependency.name), dependency.home
        if home is not None and not is_installed(home):
            if found is not None and found.families:
                own = [item for item in own if not _is_inside(snapshot, item, home)]
            elif ICON_WORD.search(dependency.name) and (from_source := own_icon_sets(snapshot, home)):
                # A workspace package that has not been built is read from its source.
                own = [*(item for item in own if not _is_inside(snapshot, item, home)), *from_source]
                continue
        if found is not None:
            packaged.append(found)
    return (*own, *packaged)


def _is_inside(snapshot: Snapshot, own: IconSet, folder: str) -> bool:
    return f"{disk.resolved(snapshot.root, own.name)}/".startswith(f"{folder}/")


def icon_id(snapshot: Snapshot, icon: Icon) -> str:
    return f"{shown_path(snapshot, icon.source) if icon.is_own else icon.source}#{icon.name}"


@query
def _by_name(snapshot: Snapshot, icon_set: IconSet) -> dict[str, list[FoundIcon]]:
    found: dict[str, list[FoundIcon]] = defaultdict(list)
    for family in icon_set.families:
        for icon in family.members:
            found[icon.name].append(FoundIcon(icon_set, family, icon))
    return dict(found)


def icons_named(snapshot: Snapshot, name: str) -> list[FoundIcon]:
    """Gives every icon of exactly this name, the project's own first."""
    return [found for icon_set in icon_sets(snapshot) for found in _by_name(snapshot, icon_set).get(name, ())]


def find_icon(snapshot: Snapshot, id: str) -> FoundIcon | None:
    """Finds the icon that an id means. The id may leave out a package's subpath, and a bare name means the first."""
    source, _, name = id.rpartition("#")
    if not source:
        return next(iter(icons_named(snapshot, name)), None)
    path, package = disk.resolved(snapshot.root, source), split_package(source)[0]
    # Only the set that is named is read, since most ids are those of components.
    is_package = any(dependency.name == package for dependency in direct_dependencies(snapshot))
    sets: list[IconSet | None] = [package_icons(snapshot, package)] if is_package else []
    if not is_package and ICON_WORD.search(source):
        sets += icon_sets(snapshot)
    named = [found for icon_set in filter(None, sets) for found in _by_name(snapshot, icon_set).get(name, ())]
    exact = (found for found in named if found.icon.source in (source, path))
    in_set = (found for found in named if source in (found.icon_set.name, f"{found.icon.source}/{name}"))
    return next(exact, None) or next(in_set, None)


def is_icon(snapshot: Snapshot, specifier: str, name: str) -> bool:
    """Whether what a package exports under a name is an icon."""
    return exports_icon(snapshot, specifier, name)
