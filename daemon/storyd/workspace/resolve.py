"""Which files an import may name.

`candidates` lists them, likeliest first. Docs take the first that exists, and change tracking (`targets.py`) takes all.
The parts that it is built from, and that features ask for by themselves, can be imported from here too.
"""

import os
from collections.abc import Iterator
from typing import NamedTuple

from storyd.analysis.bundler_config import Alias
from storyd.analysis.specifiers import is_relative, match_pattern, split_package
from storyd.workspace import disk
from storyd.workspace.bundler import bundler_settings, evaluate_config
from storyd.workspace.file_lookup import config_file, first_file, resolve_file
from storyd.workspace.packages import (
    installed_packages,
    is_installed,
    module_folders,
    package_candidates,
    package_folder,
)
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.tsconfig import TsConfig, read_tsconfig, tsconfig_for
from storyd_shared import filepath

__all__ = [
    "Origin",
    "alias_paths",
    "candidates",
    "config_file",
    "evaluate_config",
    "installed_packages",
    "is_installed",
    "is_relative",
    "module_folders",
    "package_folder",
    "resolve_file",
    "resolve_import",
    "resolve_package",
    "split_package",
]


class Origin(NamedTuple):
    """All that a bare name's meaning depends on: the folder from which packages are looked for, and the tsconfig."""

    package: str
    tsconfig: str | None


def resolve_import(snapshot: Snapshot, importer: str, specifier: str) -> str | None:
    """The one file that an import most likely names."""
    specifier, folder = specifier.partition("?")[0], os.path.dirname(importer)
    if is_relative(specifier) and not specifier.startswith("/"):
        return resolve_file(snapshot, disk.resolved(folder, specifier))
    return _first_candidate(snapshot, Origin(folder, tsconfig_for(snapshot, importer).path), specifier)


@query
def _first_candidate(snapshot: Snapshot, origin: Origin, specifier: str) -> str | None:
    return first_file(snapshot, candidates(snapshot, origin, specifier))


@query
def resolve_package(snapshot: Snapshot, folder: str, specifier: str) -> str | None:
    """The file that a bundler with no aliases finds for a bare name, as things are installed now."""
    found = package_candidates(snapshot, folder, specifier)
    return first_file(snapshot, (item.path for item in found if not item.is_fallback))


def candidates(
    snapshot: Snapshot, origin: Origin, specifier: str, *, enters_dependencies: bool = True, is_style: bool = False
) -> Iterator[str]:
    """Each path that a bare or absolute name may mean, likeliest first. The options are `package_candidates`'."""

    def in_packages(name: str) -> Iterator[str]:
        found = package_candidates(
            snapshot, origin.package, name, enters_dependencies=enters_dependencies, is_style=is_style
        )
        return (item.path for item in found)

    def aliased(aliases: tuple[Alias, ...]) -> Iterator[str]:
        for replaced in filter(None, (alias.apply(specifier) for alias in aliases)):
            if not is_relative(replaced):
                yield from in_packages(replaced)
            yield from _from_root(snapshot, replaced)

    if specifier.startswith("/"):
        yield from _from_root(snapshot, specifier)
        return
    if origin.tsconfig is not None:
        yield from read_tsconfig(snapshot, origin.tsconfig).aliased(specifier)
    settings = bundler_settings(snapshot)
    yield from aliased(settings.aliases)
    yield from in_packages(specifier)
    folders = settings.folders + settings.style_folders if is_style else settings.folders
    yield from (disk.resolved(folder, specifier) for folder in folders)
    yield from aliased(settings.other_aliases)


def _from_root(snapshot: Snapshot, path: str) -> list[str]:
    """Where a path in a config or an import leads. Vite reads "/src" from the project root."""
    if not path.startswith("/") or path.startswith(f"{snapshot.root}/"):
        return [disk.resolved(snapshot.root, path)]
    written, below_root = filepath.normpath(path), filepath.normpath(snapshot.root + path)
    is_nearby = filepath.shared_folder(written, snapshot.root) != ""
    return [written, below_root] if is_nearby else [below_root, written]


@query
def alias_paths(snapshot: Snapshot, tsconfig: str | None) -> dict[str, tuple[str, ...]]:
    """Every alias that can be written as tsconfig `paths`, in the order of `candidates`. The compiler gets these."""
    config = read_tsconfig(snapshot, tsconfig) if tsconfig else TsConfig()
    paths = dict(config.paths)
    for pattern, targets in _bundler_paths(snapshot).items():
        # The compiler tries one pattern only, so the bundler's must not hide a wider one of the tsconfig's.
        wider, star = match_pattern(config.paths, pattern)
        own = config.paths.get(pattern) or tuple(target.replace("*", star) for target in wider or ())
        paths[pattern] = tuple(dict.fromkeys((*own, *targets)))
    folders = list(filter(None, (config.base_url, *bundler_settings(snapshot).folders)))
    if folders:
        paths["*"] = (*paths.get("*", ()), *(f"{folder}/*" for folder in folders))
    return paths


def _bundler_paths(snapshot: Snapshot) -> dict[str, list[str]]:
    settings = bundler_settings(snapshot)
    paths: dict[str, list[str]] = {}
    for alias in (*settings.aliases, *settings.other_aliases):
        for pattern, replacement in alias.as_paths:
            if alias not in settings.aliases and package_folder(snapshot, snapshot.root, split_package(pattern)[0]):
                continue
            paths.setdefault(pattern, []).extend(_alias_targets(snapshot, replacement))
    return {pattern: targets for pattern, targets in paths.items() if targets}


def _alias_targets(snapshot: Snapshot, replacement: str) -> list[str]:
    """The places that exist for an alias. One that names a dependency has none, so the types of its own name hold."""
    paths = _from_root(snapshot, replacement)
    if is_relative(replacement):
        existing = [path for path in paths if disk.kind(snapshot, os.path.dirname(path)) == "folder"]
        return existing or paths[:1]
    found = package_candidates(snapshot, snapshot.root, replacement, enters_dependencies=False)
    return [item.path for item in found if not is_installed(item.path)]
