"""What one file imports, and its outline. A file that cannot be read costs only itself."""

import os
from collections.abc import Iterable

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.graph.files import (
    IMPORTING_EXTENSIONS,
    READABLE_EXTENSIONS,
    read_outline,
    read_requests,
    real_requests,
)
from storyd.analysis.graph.model import Outline, Request
from storyd.workspace import disk
from storyd.workspace.resolve import Origin
from storyd.workspace.snapshot import Snapshot, query, saved_query
from storyd.workspace.targets import Targets, configured_targets, relative_targets
from storyd.workspace.tsconfig import nearest_home, read_tsconfig, tsconfig_for

KEEPS_IMPORTS = ("verbatimModuleSyntax", "preserveValueImports", "importsNotUsedAsValues")

_TOO_LARGE = Request("its imports, since it is larger than 8 MiB or cannot be read", "computed")


@query
def package_around(snapshot: Snapshot, folder: str) -> str:
    """Finds the nearest folder that has a package.json. The project's root counts as one."""
    for above in disk.ancestors(folder):
        if above == snapshot.root or "package.json" in disk.listing(snapshot, above).files:
            break
    return above


def origin_of(snapshot: Snapshot, path: str) -> Origin:
    home = nearest_home(snapshot, os.path.dirname(path))
    return Origin(package_around(snapshot, home), tsconfig_for(snapshot, path).path)


@saved_query
def _requests(snapshot: Snapshot, path: str) -> dict[Request, Targets | None]:
    """Gives each request with its targets, unless those rest on the project's configs."""
    try:
        requests = read_requests(path, disk.read_text(snapshot, path) or "")
    except SourceError:
        requests = (_TOO_LARGE,)
    folder = os.path.dirname(path)
    return {request: relative_targets(snapshot, folder, request) for request in requests}


def imports_of(snapshot: Snapshot, path: str, origin: Origin) -> dict[Request, Targets]:
    """Resolves what a quick scan finds, so some requests may sit in a comment or be for types."""
    folder = os.path.dirname(path)
    return {
        request: relative or configured_targets(snapshot, folder, origin, request)
        for request, relative in _requests(snapshot, path).items()
    }


def imported_files(snapshot: Snapshot, path: str) -> Iterable[str]:
    if not path.endswith(IMPORTING_EXTENSIONS):
        return ()
    asked = imports_of(snapshot, path, origin_of(snapshot, path))
    return [file for targets in asked.values() for file in targets.files]


def drops_imports(snapshot: Snapshot, path: str) -> bool:
    """Tells whether the compiler leaves out the file's imports that are used only as types."""
    if not path.endswith((".ts", ".tsx", ".mts", ".cts")):
        return False
    tsconfig = tsconfig_for(snapshot, path).path
    options = read_tsconfig(snapshot, tsconfig).options if tsconfig else {}
    return not any(options.get(name) for name in KEEPS_IMPORTS)


@saved_query
def _outline(snapshot: Snapshot, path: str, drops: bool) -> Outline:
    text = disk.text_or_empty(snapshot, path) if path.endswith(READABLE_EXTENSIONS) else ""
    return read_outline(path, text, drops_imports=drops)


def outline_at(snapshot: Snapshot, path: str) -> Outline:
    return _outline(snapshot, path, drops_imports(snapshot, path))


@saved_query
def _confirmed(snapshot: Snapshot, path: str, scanned: tuple[Request, ...], drops: bool) -> tuple[Request, ...]:
    return real_requests(path, disk.text_or_empty(snapshot, path), scanned, drops_imports=drops)


def confirmed_requests(snapshot: Snapshot, path: str, scanned: tuple[Request, ...]) -> tuple[Request, ...]:
    """Keeps those of the scanned requests that the file really makes when it runs."""
    if _TOO_LARGE in scanned:
        return scanned
    return _confirmed(snapshot, path, scanned, drops_imports(snapshot, path))
