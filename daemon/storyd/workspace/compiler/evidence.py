"""What a compiled program rests on, so that its results can be dropped exactly when that changes."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator

from attrs import frozen

from storyd.analysis.package_json import PackageJson, mapped_paths
from storyd.analysis.react.outside import without_component_bodies
from storyd.analysis.specifiers import is_relative, match_pattern, quoted_specifiers, split_package
from storyd.workspace import disk
from storyd.workspace.packages import (
    installed_folders,
    installed_packages,
    is_installed,
    module_folders,
    package_at,
    package_scopes,
)
from storyd.workspace.snapshot import Snapshot, query, saved_query
from storyd.workspace.spelling import listed_path, spelling_key
from storyd_shared import filepath

_REFERENCE = re.compile(r"""<reference\s+(?:path|types)\s*=\s*["']([^"'\n]+)["']""")
_EXTENSION = re.compile(r"\.[cm]?[jt]sx?$")


@frozen(cache_hash=True)
class Layout:
    """The options that say where imports are looked for."""

    aliases: tuple[tuple[str, tuple[str, ...]], ...]
    root_dirs: tuple[str, ...]


@frozen(cache_hash=True)
class Lookups:
    """The files of a program, and further imports, each as a folder and a specifier."""

    files: tuple[str, ...]
    importers: tuple[tuple[str, str], ...]
    layout: Layout


def digest_of_types(snapshot: Snapshot, path: str) -> str | None:
    """As `disk.digest`, but an edit inside a component's body leaves it as it is."""
    may_have_jsx = path.endswith((".tsx", ".jsx", ".js")) and not is_installed(path)
    return _digest_without_bodies(snapshot, path) if may_have_jsx else disk.digest(snapshot, path)


@saved_query
def _digest_without_bodies(snapshot: Snapshot, path: str) -> str | None:
    if not disk.bytes_or_empty(snapshot, path):
        return disk.digest(snapshot, path)
    return hashlib.sha256(without_component_bodies(disk.module_at(snapshot, path))).hexdigest()[:24]


def fingerprint(
    snapshot: Snapshot,
    files: Iterable[str],
    importers: Iterable[tuple[str, str]],
    layout: Layout,
    digest: Callable[[Snapshot, str], str | None] = disk.digest,
) -> str:
    """Covers each file's content, and every place where one of its imports could come to resolve differently."""
    lookups = Lookups(tuple(files), tuple(importers), layout)
    contents = (digest(snapshot, path) for path in lookups.files if not is_installed(path))
    return _hashed([lookups_fingerprint(snapshot, lookups), *contents])


@query
def lookups_fingerprint(snapshot: Snapshot, lookups: Lookups) -> str:
    """Covers the installed files, and the imports of the others. An edit that changes no import leaves it as it is."""
    evidence: list[object] = [installed_packages(snapshot)]
    evidence += [_lookup(snapshot, folder, specifier, lookups.layout) for folder, specifier in lookups.importers]
    packages, folders = set(), set()
    for path in lookups.files:
        if is_installed(path):
            modules, _, inside = path.rpartition("/node_modules/")
            packages.add(f"{modules}/node_modules/{split_package(inside)[0]}/package.json")
            folders.add(os.path.dirname(path))
            evidence.append(disk.digest(snapshot, path))
        else:
            evidence.append(_imports(snapshot, path, lookups.layout))
    evidence += [disk.digest(snapshot, manifest) for manifest in sorted(packages)]
    # A generator may add a file that a dependency already imports, with no install.
    evidence += [disk.listing(snapshot, folder) for folder in sorted(folders)]
    return _hashed(evidence)


def _hashed(evidence: list[object]) -> str:
    return hashlib.sha256(repr(evidence).encode()).hexdigest()


@query
def _imports(snapshot: Snapshot, path: str, layout: Layout) -> tuple[object, ...]:
    """What each import of a file could mean. A match inside a comment or a string only adds a needless dependency."""
    folder, text = os.path.dirname(path), disk.text_or_empty(snapshot, path)
    specifiers = (*quoted_specifiers(text), *_REFERENCE.findall(text))
    return tuple((specifier, _lookup(snapshot, folder, specifier, layout)) for specifier in specifiers)


def _lookup(snapshot: Snapshot, folder: str, specifier: str, layout: Layout) -> object:
    if is_relative(specifier):
        base = disk.resolved(folder, specifier)
        inside = [base.removeprefix(root) for root in layout.root_dirs if base.startswith(f"{root}/")]
        merged = [root + rest for rest in inside for root in layout.root_dirs]
        return [_candidates(snapshot, place) for place in (base, *merged)]
    targets, star = match_pattern(dict(layout.aliases), specifier)
    aliased = [_candidates(snapshot, filepath.normpath(target.replace("*", star))) for target in targets or ()]
    # Folders that see the same packages share one result.
    nearest = [*package_scopes(snapshot, folder)[:1], *map(os.path.dirname, module_folders(snapshot, folder)[:1])]
    above = (item for item in nearest if folder.startswith(item))
    return aliased, _package(snapshot, max(above, key=len, default=folder), specifier)


@query
def _candidates(snapshot: Snapshot, base: str) -> tuple[str, ...]:
    """The names of the files that an import of `base` could mean."""
    folder, name = os.path.split(listed_path(snapshot, base))
    prefix = spelling_key(snapshot, _EXTENSION.sub("", name)) + "."
    around = disk.listing(snapshot, folder)
    found = [item for item in around.files if spelling_key(snapshot, f"{item}.").startswith(prefix)]
    if name in around.folders or name in around.links:
        inside = disk.listing(snapshot, base).files
        found += [f"/{item}" for item in inside if item.startswith("index.")]
        found += [disk.digest(snapshot, f"{base}/package.json") or ""] if "package.json" in inside else []
    return tuple(found)


@query
def _package(snapshot: Snapshot, folder: str, specifier: str) -> tuple[object, ...]:
    """The packages in which the compiler looks for a bare name or a `#name`, and what it would find in each."""
    name, subpath = split_package(specifier)
    types = "@types/" + name.removeprefix("@").replace("/", "__")
    homes = [home for item in (name, types) for home in installed_folders(snapshot, folder, item)]
    evidence: list[object] = [*homes]
    for scope in package_scopes(snapshot, folder)[:1]:
        own = package_at(snapshot, scope)
        if specifier.startswith("#"):
            evidence += [disk.digest(snapshot, f"{scope}/package.json"), *_imported(snapshot, own, specifier)]
        elif own.name == name:
            homes.append(scope)
    for home in homes:
        evidence.append(disk.digest(snapshot, f"{home}/package.json"))
        if not is_installed(home):
            # A workspace package's types may be built at any time, with no install.
            published = package_at(snapshot, home).published(subpath, ("types", "typings", "main"))
            evidence += [_entry_candidates(snapshot, home, entry) for entry in (subpath, *published)]
    return tuple(evidence)


def _imported(snapshot: Snapshot, package: PackageJson, specifier: str) -> Iterator[object]:
    for mapped in mapped_paths(package.imports, specifier):
        if is_relative(mapped.path):
            yield _entry_candidates(snapshot, package.folder, mapped.path)
        elif not mapped.path.startswith("#"):
            yield _package(snapshot, package.folder, mapped.path)


def _entry_candidates(snapshot: Snapshot, home: str, entry: str) -> tuple[str, ...]:
    return _candidates(snapshot, disk.resolved(home, entry.replace(".d.", ".")))
