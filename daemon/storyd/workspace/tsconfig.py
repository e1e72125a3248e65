"""Which tsconfig governs a file, and what it says."""

import os
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from attrs import Factory, frozen

from storyd.analysis.diagnostics import Diagnostic, Lines, SourceError, Span
from storyd.analysis.globs import Glob
from storyd.analysis.json_text import parse_jsonc, without_comments
from storyd.analysis.package_json import json_members, json_strings
from storyd.analysis.specifiers import is_relative, match_pattern, split_package
from storyd.workspace import disk
from storyd.workspace.packages import declared_version, package_at, package_candidates, package_folder, step_up
from storyd.workspace.snapshot import Snapshot, query
from storyd_shared import filepath

TSCONFIG_NAMES = ("tsconfig.json", "jsconfig.json")

_HOME_NAMES = frozenset({*TSCONFIG_NAMES, "package.json"})
_PATH_OPTIONS = ("baseUrl", "typeRoots", "rootDirs")
_FILE_LISTS = ("files", "include", "exclude")


@frozen
class TsConfig:
    """One config merged with all that it extends. Every path in it is absolute.

    `sources` are the file and each that it extends. `problems` are those of any of them.
    """

    path: str | None = None
    options: dict[str, Any] = Factory(dict)
    paths: dict[str, tuple[str, ...]] = Factory(dict)
    base_url: str | None = None
    files: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    references: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    problems: tuple[Diagnostic, ...] = ()

    def aliased(self, specifier: str) -> list[str]:
        """The paths that `paths` and then `baseUrl` give to a name."""
        targets, star = match_pattern(self.paths, specifier)
        found = [filepath.normpath(target.replace("*", star)) for target in targets or ()]
        return [*found, disk.resolved(self.base_url, specifier)] if self.base_url else found

    def lists(self, path: str) -> bool:
        return path in self.files or (_matches(self.include, path) and not _matches(self.exclude, path))


class _Layer(NamedTuple):
    """One file of an `extends` chain."""

    path: str
    data: dict[str, object]
    problems: list[Diagnostic]


def _matches(patterns: tuple[str, ...], path: str) -> bool:
    return any(_matcher(pattern)(path) for pattern in patterns)


@lru_cache(maxsize=512)
def _matcher(pattern: str) -> Callable[[str], bool]:
    wildcard = min((index for index in map(pattern.find, "*?") if index >= 0), default=None)
    if wildcard is None:
        return lambda path: path == pattern or path.startswith(pattern + "/")
    base = pattern[: pattern.rfind("/", 0, wildcard) + 1]
    glob = Glob(f"{{{pattern[len(base) :]},{pattern[len(base) :]}/**}}")
    return lambda path: path.startswith(base) and glob.matches(path[len(base) :])


def _extended_paths(snapshot: Snapshot, folder: str, target: str) -> Iterator[str]:
    if is_relative(target):
        yield disk.resolved(folder, target)
        return
    name, subpath = split_package(target)
    if home := package_folder(snapshot, folder, name):
        published = package_at(snapshot, home).published(subpath, ("tsconfig",))
        yield from (disk.resolved(home, item) for item in (*published, subpath))
    yield from (item.path for item in package_candidates(snapshot, folder, target))


def _extended_file(snapshot: Snapshot, folder: str, target: str) -> str | None:
    for base in _extended_paths(snapshot, folder, target):
        for path in (base, f"{base}.json", f"{base}/tsconfig.json"):
            # A package's main entry may be a script, which is no config.
            if (is_relative(target) or path.endswith((".json", ".jsonc"))) and disk.is_file(snapshot, path):
                return disk.real_path(snapshot, path)
    return None


def _read_layer(snapshot: Snapshot, path: str) -> _Layer:
    try:
        text = disk.read_text(snapshot, path) or ""
        data = parse_jsonc(text) if without_comments(text).strip() else {}
    except SourceError as error:
        return _Layer(path, {}, [error.diagnostic(path)])
    if not isinstance(data, dict):
        return _Layer(path, {}, [Diagnostic(path, Span(), "json-syntax", "The file must hold a JSON object.")])
    return _Layer(path, data, [])


def _span_of(snapshot: Snapshot, path: str, written: str) -> Span:
    text = without_comments(disk.text_or_empty(snapshot, path))
    start = text.find(f'"{written}"')
    return Span() if start < 0 else Lines(text).span(start, start + len(f'"{written}"'))


def _missing_base(snapshot: Snapshot, path: str, target: str) -> Diagnostic:
    """Only a warning where the file is right, and an install or a generator has yet to run."""
    folder, span, name = os.path.dirname(path), _span_of(snapshot, path, target), split_package(target)[0]
    message = f'`extends` names "{target}", which cannot be found, so its aliases and options are missing.'
    if declared_version(snapshot, folder, name) and not package_folder(snapshot, folder, name):
        return Diagnostic(path, span, "tsconfig-missing", f"{message} Install the project's packages.", "warning")
    if {".svelte-kit", ".nuxt"} & set(target.split("/")):
        return Diagnostic(path, span, "tsconfig-missing", f"{message} Have the framework generate it.", "warning")
    return Diagnostic(path, span, "tsconfig-missing", f"{message} Correct the name.")


def _layers(snapshot: Snapshot, path: str, above: tuple[str, ...] = ()) -> list[_Layer]:
    """Each file in the `extends` chain, weakest first."""
    own = _read_layer(snapshot, path)
    below: list[_Layer] = []
    for target in json_strings(own.data.get("extends")):
        base = _extended_file(snapshot, os.path.dirname(path), target)
        if base is None:
            own.problems.append(_missing_base(snapshot, path, target))
        elif base in (path, *above):
            message = f'`extends` names "{target}", which leads back to this file. Remove one of the two.'
            own.problems.append(Diagnostic(path, _span_of(snapshot, path, target), "tsconfig-circular", message))
        else:
            below += _layers(snapshot, base, (*above, path))
    return [*below, own]


def _absolute(home: str, folder: str, value: object) -> tuple[str, ...]:
    """The paths in a setting of a file in `folder`, which the config in `home` is or extends."""
    return tuple(disk.resolved(folder, item.replace("${configDir}", home)) for item in json_strings(value))


def _references(snapshot: Snapshot, layer: _Layer) -> Iterator[str]:
    """The configs that a file references. Each that is missing is added to its problems."""
    listed = layer.data.get("references")
    for item in listed if isinstance(listed, list) else ():
        for written in json_strings(json_members(item).get("path")):
            path = disk.resolved(os.path.dirname(layer.path), written)
            path = path if path.endswith(".json") else f"{path}/tsconfig.json"
            if disk.is_file(snapshot, path):
                yield path
            else:
                message = f'`references` names "{written}", which cannot be found. Correct or remove it.'
                span = _span_of(snapshot, layer.path, written)
                layer.problems.append(Diagnostic(layer.path, span, "tsconfig-missing", message, "warning"))


@query
def read_tsconfig(snapshot: Snapshot, path: str) -> TsConfig:
    home = paths_folder = os.path.dirname(path)
    options: dict[str, Any] = {}
    lists: dict[str, tuple[str, ...]] = {}
    layers = _layers(snapshot, path)
    for layer in layers:
        folder, given = os.path.dirname(layer.path), json_members(layer.data.get("compilerOptions"))
        options |= given
        options |= {name: list(_absolute(home, folder, given[name])) for name in _PATH_OPTIONS if name in given}
        lists |= {name: _absolute(home, folder, layer.data[name]) for name in _FILE_LISTS if name in layer.data}
        if "paths" in given:
            paths_folder = folder
    base_url = next(iter(options.pop("baseUrl", ())), None)
    paths = json_members(options.pop("paths", None))
    references = tuple(_references(snapshot, layers[-1]))
    return TsConfig(
        path=path,
        options=options,
        paths={alias: _absolute(home, base_url or paths_folder, targets) for alias, targets in paths.items()},
        base_url=base_url,
        files=lists.get("files", ()),
        include=lists.get("include", () if "files" in lists else (home,)),
        exclude=lists.get("exclude", ()),
        references=references,
        sources=tuple(dict.fromkeys(layer.path for layer in reversed(layers))),
        problems=tuple(problem for layer in layers for problem in layer.problems),
    )


@query
def tsconfigs_above(snapshot: Snapshot, folder: str) -> tuple[TsConfig, ...]:
    """The configs at and above a folder, nearest first, each followed by those it references."""
    folders, above = step_up(folder)
    own = tuple(config for item in folders for config in tsconfigs_at(snapshot, item))
    return own + tsconfigs_above(snapshot, above) if above else own


def tsconfigs_at(snapshot: Snapshot, folder: str) -> list[TsConfig]:
    """A folder's configs, and those that they reference."""
    found: dict[str, TsConfig] = {}
    pending = [path for name in TSCONFIG_NAMES if disk.is_file(snapshot, path := filepath.join(folder, name))]
    while pending:
        path = pending.pop(0)
        if path not in found:
            found[path] = read_tsconfig(snapshot, path)
            pending += found[path].references
    return list(found.values())


@query
def nearest_home(snapshot: Snapshot, folder: str) -> str:
    """Where to start looking upwards for a tsconfig or a package.json, past the project's folders with neither."""
    folders, above = step_up(folder)
    for item in folders:
        if not item.startswith(f"{snapshot.root}/") or _HOME_NAMES.intersection(disk.listing(snapshot, item).files):
            return item
    return nearest_home(snapshot, above) if above else folder


def tsconfig_for(snapshot: Snapshot, path: str) -> TsConfig:
    """The config that lists the file. Stories are often excluded, so failing that, the nearest that would."""
    candidates = tsconfigs_above(snapshot, nearest_home(snapshot, os.path.dirname(path)))
    if len(candidates) <= 1:
        return candidates[0] if candidates else TsConfig()
    listing = (config for config in candidates if config.lists(path))
    including = (config for config in candidates if _matches(config.include, path))
    return next(listing, None) or next(including, None) or candidates[0]
