"""How the project already imports from a package of icons, which answers then follow."""

import re
from collections import Counter

from storyd.analysis.icons.model import Icon, IconFamily, IconSet
from storyd.analysis.specifiers import quoted_specifiers, split_package
from storyd.services.docs.icons.own import CODE_EXTENSIONS, own_files
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot, query

# Where a package may have a module for each icon: beside its entry, or in `icons`, as `Trash2` or as `trash-2`.
_MODULE_OF_ONE = re.compile(r"/(?:[A-Z]\w*|icons/[a-z][\w-]*)")


@query
def _imported_by(snapshot: Snapshot, path: str, package: str) -> tuple[str, ...]:
    if package.encode() not in disk.bytes_or_empty(snapshot, path):
        return ()
    specifiers = quoted_specifiers(disk.text_or_empty(snapshot, path))
    return tuple(specifier for specifier in specifiers if split_package(specifier)[0] == package)


@query
def _import_counts(snapshot: Snapshot, package: str) -> Counter[str]:
    paths = (path for path in own_files(snapshot, snapshot.root) if path.endswith(CODE_EXTENSIONS))
    return Counter(specifier for path in paths for specifier in _imported_by(snapshot, path, package))


def use_count(snapshot: Snapshot, icon: Icon) -> int:
    """Counts the project's files that import from an icon's entry, where its package has several."""
    package, subpath = split_package(icon.source)
    return 0 if icon.is_own or subpath == "." else _import_counts(snapshot, package)[icon.source]


@query
def used_entries(snapshot: Snapshot, icon_set: IconSet) -> frozenset[str]:
    """Gives the entries of a package that the project imports from, where a package has several that list icons."""
    one_of_each = {icon.source: icon for icon in icon_set.icons() if icon.reference != "default"}
    return frozenset(source for source, icon in one_of_each.items() if use_count(snapshot, icon))


def usual_member(snapshot: Snapshot, family: IconFamily) -> Icon:
    """Picks the plainest member in the entry that the project uses most."""
    first_of_entry = {icon.source: icon for icon in reversed(family.members)}
    if len(first_of_entry) == 1:
        return family.members[0]
    firsts = (icon for icon in family.members if first_of_entry[icon.source] is icon)
    return max(firsts, key=lambda icon: use_count(snapshot, icon))


@query
def imports_one_by_one(snapshot: Snapshot, entry: str) -> bool | None:
    """Whether the project mostly imports a module for each icon and not the entry. None if it imports neither."""
    counts = _import_counts(snapshot, split_package(entry)[0])
    if not counts:
        return None
    single = (specifier for specifier in counts if _MODULE_OF_ONE.fullmatch(specifier.removeprefix(entry)))
    return sum(counts[specifier] for specifier in single) > counts[entry]
