"""Which tsconfig governs a file, and what it says."""

import os
from functools import lru_cache
from typing import Any

from attrs import Factory, frozen

from storyd.analysis.globs import Glob
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot, query

_NAMES = ("tsconfig.json", "jsconfig.json")
_HOME_NAMES = frozenset({*_NAMES, "package.json"})
_PATH_OPTIONS = ("baseUrl", "typeRoots", "rootDirs")


@frozen
class TsConfig:
    """One config merged with all that it extends. Every path in it is absolute."""

    path: str | None = None
    options: dict[str, Any] = Factory(dict)
    files: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    references: tuple[str, ...] = ()

    @property
    def aliases(self) -> dict[str, list[str]]:
        """`paths`, with `baseUrl` as one more pattern."""
        aliases: dict[str, list[str]] = dict(self.options.get("paths", {}))
        if base := self.options.get("baseUrl"):
            aliases["*"] = [*aliases.get("*", ()), f"{base}/*"]
        return aliases

    def lists(self, path: str) -> bool:
        return path in self.files or (_matches(self.include, path) and not _matches(self.exclude, path))


def _matches(patterns: tuple[str, ...], path: str) -> bool:
    return any(_matcher(pattern)(path) for pattern in patterns)


@lru_cache(maxsize=512)
def _matcher(pattern: str) -> Any:
    wildcard = min((index for index in map(pattern.find, "*?") if index >= 0), default=None)
    if wildcard is None:
        return lambda path: path == pattern or path.startswith(pattern + "/")
    base = pattern[: pattern.rfind("/", 0, wildcard) + 1]
    glob = Glob(f"{{{pattern[len(base) :]},{pattern[len(base) :]}/**}}")
    return lambda path: path.startswith(base) and glob.matches(path[len(base) :])


def _strings(value: Any) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def _extended_file(snapshot: Snapshot, folder: str, target: str) -> str | None:
    if target.startswith((".", "/")):
        bases = [disk.resolved(folder, target)]
    else:
        bases = [os.path.join(parent, "node_modules", target) for parent in disk.ancestors(folder)]
    candidates = (base + suffix for base in bases for suffix in ("", ".json", "/tsconfig.json"))
    found = next((path for path in candidates if disk.is_file(snapshot, path)), None)
    return found and disk.real_path(snapshot, found)


def _layers(snapshot: Snapshot, path: str, seen: frozenset[str]) -> list[tuple[str, dict[str, Any]]]:
    """The folder and content of each file in the `extends` chain, weakest first."""
    folder, data = os.path.dirname(path), disk.json_object(snapshot, path)
    bases = (_extended_file(snapshot, folder, target) for target in _strings(data.get("extends")))
    below = [layer for base in bases if base and base not in seen for layer in _layers(snapshot, base, seen | {base})]
    return [*below, (folder, data)]


@query
def read_tsconfig(snapshot: Snapshot, path: str) -> TsConfig:
    home = os.path.dirname(path)

    def absolute(folder: str, value: Any) -> list[str]:
        return [disk.resolved(folder, item.replace("${configDir}", home)) for item in _strings(value)]

    options: dict[str, Any] = {}
    lists: dict[str, list[str]] = {}
    paths_home = home
    layers = _layers(snapshot, path, frozenset({path}))
    for folder, data in layers:
        given = data.get("compilerOptions")
        given = given if isinstance(given, dict) else {}
        options |= given | {name: absolute(folder, given[name]) for name in _PATH_OPTIONS if name in given}
        paths_home = folder if "paths" in given else paths_home
        lists |= {name: absolute(folder, data[name]) for name in ("files", "include", "exclude") if name in data}
    options["baseUrl"] = next(iter(options.get("baseUrl", ())), None)
    paths = options["paths"] if isinstance(options.get("paths"), dict) else {}
    options["paths"] = {alias: absolute(options["baseUrl"] or paths_home, targets) for alias, targets in paths.items()}

    listed = layers[-1][1].get("references")
    targets = [item.get("path") for item in listed if isinstance(item, dict)] if isinstance(listed, list) else []
    return TsConfig(
        path,
        {name: value for name, value in options.items() if value is not None},
        tuple(lists.get("files", ())),
        tuple(lists.get("include", () if "files" in lists else (home,))),
        tuple(lists.get("exclude", ())),
        tuple(item if item.endswith(".json") else f"{item}/tsconfig.json" for item in absolute(home, targets)),
    )


@query
def _candidates(snapshot: Snapshot, folder: str) -> tuple[TsConfig, ...]:
    """The configs at and above a folder, nearest first, each followed by those it references."""
    found: dict[str, TsConfig] = {}
    pending = [path for name in _NAMES if disk.is_file(snapshot, path := os.path.join(folder, name))]
    while pending:
        path = pending.pop(0)
        if path not in found:
            found[path] = read_tsconfig(snapshot, path)
            pending += found[path].references
    parent = os.path.dirname(folder)
    return (*found.values(), *(_candidates(snapshot, parent) if parent != folder else ()))


@query
def nearest_home(snapshot: Snapshot, folder: str) -> str:
    """Where to start looking upwards for a tsconfig or a package.json, past the project's folders with neither."""
    if folder.startswith(f"{snapshot.root}/") and _HOME_NAMES.isdisjoint(disk.listing(snapshot, folder).files):
        return nearest_home(snapshot, os.path.dirname(folder))
    return folder


def tsconfig_for(snapshot: Snapshot, path: str) -> TsConfig:
    """The config that lists the file. Stories are often excluded, so failing that, the nearest that would."""
    candidates = _candidates(snapshot, nearest_home(snapshot, os.path.dirname(path)))
    if len(candidates) <= 1:
        return candidates[0] if candidates else TsConfig()
    listing = (config for config in candidates if config.lists(path))
    including = (config for config in candidates if _matches(config.include, path))
    return next(listing, None) or next(including, None) or candidates[0]
