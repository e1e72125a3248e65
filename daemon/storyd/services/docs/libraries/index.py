"""One package's components, read from its declaration files or its manifest of elements. It starts no compiler."""

from collections.abc import Iterator
from itertools import islice

from attrs import frozen

from storyd.analysis.components.model import Framework
from storyd.analysis.diagnostics import SourceError
from storyd.analysis.libraries.components import ComponentLister, LibraryComponent
from storyd.analysis.libraries.declarations import Declarations
from storyd.services.docs.element_manifests import manifest_in, read_manifest
from storyd.services.docs.libraries.packages import (
    UiPackage,
    entry_file,
    open_declarations,
    package_entries,
    unnamed_entries,
)
from storyd.workspace import disk
from storyd.workspace.packages import package_at
from storyd.workspace.resolve import resolve_import
from storyd.workspace.snapshot import Snapshot, saved_query
from storyd_shared import filepath

MOST_COMPONENTS = 5000
# With fewer in the entries that it names, a package keeps its components in those that it does not name.
_FEWEST_IN_NAMED_ENTRIES = 5


@frozen
class LibraryIndex:
    """Each of `problems` is a sentence on what could not be read."""

    components: tuple[LibraryComponent, ...] = ()
    problems: tuple[str, ...] = ()


@saved_query
def library_index(snapshot: Snapshot, package: UiPackage) -> LibraryIndex:
    declarations = open_declarations(snapshot)
    lister = ComponentLister(declarations, package.framework)
    found = list(islice(_exported(snapshot, package, lister), MOST_COMPONENTS + 1))
    problems = list(_problems(snapshot, package, declarations))
    if len(found) > MOST_COMPONENTS:
        problems.append(f"It exports more than the limit of {MOST_COMPONENTS} components, and the rest are left out.")
    return LibraryIndex(tuple(lister.merged(found[:MOST_COMPONENTS])), tuple(problems))


@saved_query
def first_of_library(snapshot: Snapshot, package: UiPackage) -> LibraryIndex:
    """Reads only as far as the first component, which tells that the package is a library."""
    declarations = open_declarations(snapshot)
    first = next(_exported(snapshot, package, ComponentLister(declarations, package.framework)), None)
    return LibraryIndex((first,)) if first else LibraryIndex(problems=tuple(_problems(snapshot, package, declarations)))


def _exported(snapshot: Snapshot, package: UiPackage, lister: ComponentLister) -> Iterator[LibraryComponent]:
    if package.framework is Framework.WEB_COMPONENTS:
        # Only a project that has such a package pays for this import.
        from storyd.services.docs.libraries.elements import package_elements

        yield from package_elements(snapshot, package)
        return
    count, read = 0, set()
    for entries in (package_entries, unnamed_entries):
        if count >= _FEWEST_IN_NAMED_ENTRIES:
            return
        for entry in entries(snapshot, package):
            for component in lister.components(entry) if entry not in read else ():
                count += 1
                yield component
            read.add(entry)


def _problems(snapshot: Snapshot, package: UiPackage, declarations: Declarations) -> Iterator[str]:
    manifest = package_at(snapshot, package.home)
    if manifest.problem is not None:
        yield f"Its package.json is broken: {manifest.problem.message}"
    named = [path for path in manifest.published(".", ("types", "typings")) if path.endswith("ts")]
    if named and entry_file(snapshot, package, ".") is None:
        yield f"Its types are missing: there is no {filepath.normpath(named[0])}. Install or build it again."
    elements = manifest_in(snapshot, package.home) if package.framework is Framework.WEB_COMPONENTS else None
    if elements is not None and read_manifest(snapshot, elements) is None:
        yield f"{filepath.relpath(elements, package.home)} is not JSON, or is larger than the limit of 8 MiB."
    for file in declarations.opened:
        shown = filepath.relpath(file.path, package.home)
        try:
            disk.read_text(snapshot, file.path)
        except SourceError as error:
            yield f"{shown}: {error.diagnostic(file.path).message}"
        if file.is_damaged:
            yield f"{shown} has a syntax error, so some of its components may be missing."
    for importer, specifier in declarations.lost:
        # A script with no types is no loss, since the compiler could say nothing of it either.
        if resolve_import(snapshot, importer, specifier) is None:
            yield f'{filepath.relpath(importer, package.home)} exports from "{specifier}", which cannot be found.'
