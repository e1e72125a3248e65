"""The custom elements of a package: from its `custom-elements.json`, or else from the tags that its types declare."""

import os
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from storyd.analysis.libraries.components import ExportRoute, LibraryComponent, brief_doc
from storyd.analysis.specifiers import is_relative, quoted_specifiers
from storyd.services.docs.element_manifests import manifest_in, read_manifest
from storyd.services.docs.libraries.packages import UiPackage, package_entries, unnamed_entries
from storyd.workspace import disk
from storyd.workspace.packages import package_at
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.type_files import types_of_import
from storyd_shared import filepath

if TYPE_CHECKING:
    from storyd.analysis.frameworks.elements_manifest import ElementsManifest

_TAG_MAP = re.compile(r"interface\s+HTMLElementTagNameMap\s*\{([^}]*)\}")
_TAG = re.compile(r"""["']([a-z][\w.]*-[\w.-]*)["']\s*:""")
_MOST_FILES = 2000


def package_elements(snapshot: Snapshot, package: UiPackage) -> Iterator[LibraryComponent]:
    path = manifest_in(snapshot, package.home)
    manifest = read_manifest(snapshot, path) if path else None
    if path is None or manifest is None:
        return _declared(snapshot, package)
    return _listed(snapshot, package, os.path.dirname(path), manifest)


def _route(specifier: str, tag: str) -> ExportRoute:
    return ExportRoute(specifier, (f"<{tag}>",), tag)


def _listed(
    snapshot: Snapshot, package: UiPackage, folder: str, manifest: "ElementsManifest"
) -> Iterator[LibraryComponent]:
    for tag, indexed in manifest.tags.items():
        listed = indexed.read()
        specifier = _specifier_of(snapshot, package, folder, manifest.definers.get(tag, indexed.module))
        terms = tuple(attribute.name for attribute in listed.attributes)
        yield LibraryComponent((_route(specifier, tag),), brief_doc(listed.doc), terms)


def _specifier_of(snapshot: Snapshot, package: UiPackage, folder: str, module: str) -> str:
    """Says what to import for a module of a manifest, which may name its source. The package stands in for it."""
    built = re.sub(r"\.tsx?$", ".js", module.lstrip("./"))
    names = (built, built.removeprefix("src/"))
    paths = [disk.resolved(base, name) for name in names for base in (folder, package.home, f"{package.home}/dist")]
    path = next((path for path in paths if disk.is_file(snapshot, path)), None)
    if path is None:
        return package.name
    inside, exports = f"./{filepath.relpath(path, package.home)}", package_at(snapshot, package.home).exports
    for key, targets in exports.items():
        for before, star, after in (target.path.partition("*") for target in targets):
            if inside == before or (star and inside.startswith(before) and inside.endswith(after)):
                return package.name + key[1:].replace("*", inside[len(before) : len(inside) - len(after)])
    return package.name if exports else package.name + inside[1:]


def _declared(snapshot: Snapshot, package: UiPackage) -> Iterator[LibraryComponent]:
    """Finds the tags in the files that each entry loads."""
    seen: set[str] = set()
    for entry in list(package_entries(snapshot, package)) or unnamed_entries(snapshot, package):
        pending = [entry.path]
        while pending and len(seen) < _MOST_FILES:
            path = pending.pop()
            if path in seen:
                continue
            seen.add(path)
            text = disk.text_or_empty(snapshot, path)
            tags = (tag for body in _TAG_MAP.findall(text) for tag in _TAG.findall(body))
            yield from (LibraryComponent((_route(entry.specifier, tag),)) for tag in tags)
            inner = (item for item in reversed(quoted_specifiers(text)) if is_relative(item))
            pending += filter(None, (types_of_import(snapshot, path, item) for item in inner))
