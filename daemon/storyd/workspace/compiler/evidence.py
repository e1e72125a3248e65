"""What a compiled program rests on, so that its results can be dropped exactly when that changes."""

import hashlib
import os
import re
from collections.abc import Iterable

from attrs import frozen

from storyd.workspace import disk
from storyd.workspace.resolve import (
    export_targets,
    installed_packages,
    is_installed,
    is_relative,
    match_pattern,
    module_folders,
    split_package,
)
from storyd.workspace.snapshot import Snapshot, query

# It may also match inside a comment or a string, which only adds a needless dependency.
_SPECIFIER = re.compile(
    rb"""(?:\bfrom|\bimport|\brequire|<reference\s+(?:path|types)=)\s*\(?\s*["']([^"'\n]{1,300})["']"""
)
_EXTENSION = re.compile(r"\.[cm]?[jt]sx?$")


@frozen(cache_hash=True)
class Layout:
    """The options that say where imports are looked for."""

    aliases: tuple[tuple[str, tuple[str, ...]], ...]
    root_dirs: tuple[str, ...]


def fingerprint(snapshot: Snapshot, files: Iterable[str], importers: Iterable[tuple[str, str]], layout: Layout) -> str:
    """Covers each file's content, and every place where one of its imports could come to resolve differently."""
    evidence: list[object] = [installed_packages(snapshot)]
    evidence += [_lookup(snapshot, folder, specifier, layout) for folder, specifier in importers]
    packages, folders = set(), set()
    for path in files:
        evidence.append(disk.digest(snapshot, path))
        if is_installed(path):
            modules, _, inside = path.rpartition("/node_modules/")
            packages.add(f"{modules}/node_modules/{split_package(inside)[0]}/package.json")
            folders.add(os.path.dirname(path))
        else:
            evidence.append(_imports(snapshot, path, layout))
    evidence += [disk.digest(snapshot, manifest) for manifest in sorted(packages)]
    # A generator may add a file that a dependency already imports, with no install.
    evidence += [disk.listing(snapshot, folder) for folder in sorted(folders)]
    return hashlib.sha256(repr(evidence).encode()).hexdigest()


@query
def _imports(snapshot: Snapshot, path: str, layout: Layout) -> tuple[object, ...]:
    folder = os.path.dirname(path)
    specifiers = dict.fromkeys(_SPECIFIER.findall(disk.bytes_or_empty(snapshot, path)))
    return tuple(_lookup(snapshot, folder, specifier.decode(errors="replace"), layout) for specifier in specifiers)


def _lookup(snapshot: Snapshot, folder: str, specifier: str, layout: Layout) -> object:
    if is_relative(specifier):
        base = disk.resolved(folder, specifier)
        inside = [base.removeprefix(root) for root in layout.root_dirs if base.startswith(f"{root}/")]
        merged = [root + rest for rest in inside for root in layout.root_dirs]
        return [_candidates(snapshot, place) for place in (base, *merged)]
    targets, star = match_pattern(dict(layout.aliases), specifier)
    aliased = [_candidates(snapshot, os.path.normpath(target.replace("*", star))) for target in targets or ()]
    scope = _package_scope(snapshot, folder)
    return aliased, _package(snapshot, module_folders(snapshot, folder), scope, specifier)


@query
def _package_scope(snapshot: Snapshot, folder: str) -> str | None:
    if disk.is_file(snapshot, os.path.join(folder, "package.json")):
        return folder
    parent = os.path.dirname(folder)
    return None if parent == folder else _package_scope(snapshot, parent)


@query
def _candidates(snapshot: Snapshot, base: str) -> tuple[str, ...]:
    """The names of the files that an import of `base` could mean."""
    folder, name = os.path.split(base)
    stem = _EXTENSION.sub("", name)
    around = disk.listing(snapshot, folder)
    found = [item for item in around.files if item.startswith(stem) and item[len(stem) : len(stem) + 1] in (".", "")]
    if name in around.folders or name in around.links:
        inside = disk.listing(snapshot, base).files
        found += [f"/{item}" for item in inside if item.startswith("index.")]
        found += [disk.digest(snapshot, f"{base}/package.json") or ""] if "package.json" in inside else []
    return tuple(found)


@query
def _package(snapshot: Snapshot, searched: tuple[str, ...], scope: str | None, specifier: str) -> tuple[object, ...]:
    name, subpath = split_package(specifier)
    types = "@types/" + name.removeprefix("@").replace("/", "__")
    folders = [f"{modules}/{item}" for modules in searched for item in (name, types)]
    homes = [disk.real_path(snapshot, folder) for folder in folders if disk.kind(snapshot, folder) == "folder"]
    evidence: list[object] = [*homes]
    if scope and (specifier.startswith("#") or disk.json_object(snapshot, f"{scope}/package.json").get("name") == name):
        homes.append(scope)
    for home in homes:
        evidence.append(disk.digest(snapshot, f"{home}/package.json"))
        if not is_installed(home):
            # A workspace package's types may be built at any time, with no install.
            manifest = disk.json_object(snapshot, f"{home}/package.json")
            entries = [subpath, *(manifest.get(key) for key in ("types", "typings", "main", "exports", "imports"))]
            for patterns, key in ((manifest.get("exports"), subpath), (manifest.get("imports"), specifier)):
                target, star = match_pattern(patterns if isinstance(patterns, dict) else {}, key)
                entries += [item.replace("*", star) for item in export_targets(target, None)]
            bases = (disk.resolved(home, entry.replace(".d.", ".")) for entry in export_targets(entries, None))
            evidence += [_candidates(snapshot, base) for base in bases]
    return tuple(evidence)
