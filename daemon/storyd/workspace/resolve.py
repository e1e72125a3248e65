"""Which file an import names."""

import os
from collections.abc import Iterator
from typing import Any

from storyd.analysis.js.bundler_config import find_settings, read_aliases
from storyd.analysis.js.module import SCRIPT_EXTENSIONS, Module
from storyd.analysis.js.values import Evaluator
from storyd.workspace import disk
from storyd.workspace.settings import config_dir
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.tsconfig import tsconfig_for

_WRITTEN_FOR = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_INSTALL_MARKERS = (".package-lock.json", ".modules.yaml", ".yarn-state.yml", ".yarn-integrity")
_CONDITIONS = frozenset({"source", "storybook", "browser", "import", "module", "default"})


def resolve_import(snapshot: Snapshot, importer: str, specifier: str) -> str | None:
    """Resolves as a bundler would: relative paths, tsconfig and Vite aliases, package imports and packages."""
    specifier = specifier.partition("?")[0]
    if is_relative(specifier):
        return resolve_file(snapshot, disk.resolved(os.path.dirname(importer), specifier))
    for aliases in (tsconfig_for(snapshot, importer).aliases, bundler_aliases(snapshot)):
        if found := resolve_alias(snapshot, aliases, specifier):
            return found
    return resolve_package(snapshot, os.path.dirname(importer), specifier)


def is_relative(specifier: str) -> bool:
    return specifier in (".", "..") or specifier.startswith(("./", "../", "/"))


def is_installed(path: str) -> bool:
    return "/node_modules/" in path


def resolve_alias(snapshot: Snapshot, aliases: dict[str, list[str]], specifier: str) -> str | None:
    targets, star = match_pattern(aliases, specifier)
    found = (resolve_file(snapshot, os.path.normpath(target.replace("*", star))) for target in targets or ())
    return next(filter(None, found), None)


def match_pattern(patterns: dict[str, Any], specifier: str) -> tuple[Any, str]:
    """The value of the exact or most specific `prefix*suffix` key, and what the star stood for."""
    if specifier in patterns:
        return patterns[specifier], ""
    for pattern in sorted(patterns, key=lambda key: -key.find("*")):
        prefix, star, suffix = pattern.partition("*")
        if star and specifier.startswith(prefix) and specifier[len(prefix) :].endswith(suffix):
            return patterns[pattern], specifier[len(prefix) : len(specifier) - len(suffix)]
    return None, ""


@query
def resolve_file(snapshot: Snapshot, base: str) -> str | None:
    """A path that may lack its extension, have the compiled one, or be a folder."""
    folder, name = os.path.split(base)
    # One listing answers for every extension. A package's folder is unwatched, so there a stat is cheaper.
    names = None if is_installed(base) else disk.listing(snapshot, folder).files

    def kind_of(item: str) -> disk.Kind | None:
        return disk.kind(snapshot, f"{folder}/{item}") if names is None else disk.listed_kind(snapshot, folder, item)

    def first_file(stem: str, extensions: tuple[str, ...]) -> str | None:
        for extension in extensions:
            if (names is None or stem + extension in names) and kind_of(stem + extension) == "file":
                return os.path.join(folder, stem + extension)
        return None

    if found := first_file(name, ("", *SCRIPT_EXTENSIONS)):
        return found
    if kind_of(name) == "folder":
        has_manifest = names is None or "package.json" in disk.listing(snapshot, base).files
        manifest = disk.json_object(snapshot, f"{base}/package.json") if has_manifest else {}
        entries = [entry for key in ("module", "main") if isinstance(entry := manifest.get(key), str)]
        targets = (disk.resolved(base, entry) for entry in (*entries, "index"))
        inside = (resolve_file(snapshot, target) for target in targets if target.startswith(base + "/"))
        if found := next(filter(None, inside), None):
            return found
    stem, extension = os.path.splitext(name)
    return first_file(stem, _WRITTEN_FOR.get(extension, ()))


def export_targets(target: Any, conditions: frozenset[str] | None = _CONDITIONS) -> Iterator[str]:
    """The files that a package's `exports` or `imports` value names, under some conditions or under any."""
    if isinstance(target, str):
        yield target
    elif isinstance(target, list | dict):
        for key, value in target.items() if isinstance(target, dict) else (("default", item) for item in target):
            if conditions is None or key in conditions:
                yield from export_targets(value, conditions)


def subpath_exports(manifest: dict[str, Any]) -> dict[str, Any]:
    exports = manifest.get("exports")
    if isinstance(exports, dict) and any(key.startswith(".") for key in exports):
        return exports
    return {} if exports is None else {".": exports}


def split_package(specifier: str) -> tuple[str, str]:
    """A bare specifier's package name, and its subpath as `exports` writes it."""
    segments = specifier.split("/")
    length = 2 if specifier.startswith("@") else 1
    return "/".join(segments[:length]), "/".join([".", *segments[length:]])


@query
def resolve_package(snapshot: Snapshot, folder: str, specifier: str) -> str | None:
    def mapped(home: str, patterns: Any, key: str) -> str | None:
        target, star = match_pattern(patterns if isinstance(patterns, dict) else {}, key)
        files = (
            resolve_file(snapshot, disk.resolved(home, item.replace("*", star))) for item in export_targets(target)
        )
        return next(filter(None, files), None)

    name, subpath = split_package(specifier)
    if own := disk.nearest(snapshot, folder, "package.json"):
        manifest = disk.json_object(snapshot, own)
        if specifier.startswith("#"):
            return mapped(os.path.dirname(own), manifest.get("imports"), specifier)
        if manifest.get("name") == name and (found := mapped(os.path.dirname(own), subpath_exports(manifest), subpath)):
            return found
    home = package_folder(snapshot, folder, name)
    if home is None:
        return None
    exports = subpath_exports(disk.json_object(snapshot, f"{home}/package.json"))
    return mapped(home, exports, subpath) if exports else resolve_file(snapshot, disk.resolved(home, subpath))


def package_folder(snapshot: Snapshot, folder: str, name: str) -> str | None:
    """Where a package is installed, with links followed, so that a workspace package is found at its source."""
    candidates = (f"{modules}/{name}" for modules in module_folders(snapshot, folder))
    return next((disk.real_path(snapshot, path) for path in candidates if disk.kind(snapshot, path) == "folder"), None)


@query
def module_folders(snapshot: Snapshot, folder: str) -> tuple[str, ...]:
    """Each node_modules that an import from `folder` would search, nearest first."""
    own, parent = os.path.join(folder, "node_modules"), os.path.dirname(folder)
    above = module_folders(snapshot, parent) if parent != folder else ()
    return (own, *above) if disk.kind(snapshot, own) == "folder" else above


def evaluate_config(snapshot: Snapshot, path: str) -> Any:
    """A config file's value, following its relative imports. What cannot be read statically is Computed."""
    return config_evaluator(snapshot, path).config()


def config_evaluator(snapshot: Snapshot, path: str) -> Evaluator:
    def load(importer: str, specifier: str) -> tuple[str, Module] | None:
        target = resolve_import(snapshot, importer, specifier) if is_relative(specifier) else None
        return (target, disk.module_at(snapshot, target)) if target and target.endswith(SCRIPT_EXTENSIONS) else None

    return Evaluator(path, disk.module_at(snapshot, path), load, snapshot.root)


def config_file(snapshot: Snapshot, folder: str, stem: str) -> str | None:
    names = disk.listing(snapshot, folder).files
    return next((f"{folder}/{stem}{extension}" for extension in SCRIPT_EXTENSIONS if stem + extension in names), None)


@query
def bundler_aliases(snapshot: Snapshot) -> dict[str, list[str]]:
    """The aliases in the Vite, SvelteKit and Storybook configs that point to files, written as tsconfig `paths`."""
    configs = (config_file(snapshot, snapshot.root, "vite.config"), config_file(snapshot, config_dir(snapshot), "main"))
    svelte = config_file(snapshot, snapshot.root, "svelte.config")
    folders = {"$lib": f"{snapshot.root}/src/lib"} if svelte else {}
    for path in filter(None, (svelte, *configs)):
        module, evaluator = disk.module_at(snapshot, path), config_evaluator(snapshot, path)
        for _, key, value in find_settings(module, ("alias",)):
            for alias in read_aliases(module, evaluator, key, value):
                # Only in SvelteKit's config is "src/x" a path and no package.
                if alias.name and (is_relative(alias.replacement) or path == svelte):
                    folders[alias.name] = _alias_target(snapshot, alias.replacement)
    return {name + star: [folder + star] for name, folder in folders.items() for star in ("", "/*")}


def _alias_target(snapshot: Snapshot, written: str) -> str:
    """Vite reads a path that does not exist, such as "/src", from the project root."""
    exists = written.startswith("/") and disk.kind(snapshot, os.path.normpath(written)) is not None
    return os.path.normpath(written if exists else f"{snapshot.root}/{written.removeprefix(snapshot.root)}")


@query
def installed_packages(snapshot: Snapshot) -> tuple[object, ...]:
    """Changes with any install. For results that rest on packages in ways that cannot be listed file by file."""
    evidence: list[object] = []
    for folder in module_folders(snapshot, snapshot.root):
        found = disk.listing(snapshot, folder)
        evidence += [name for name in (*found.folders, *found.links) if not name.startswith(".")]
        evidence += [disk.digest(snapshot, f"{folder}/{marker}") for marker in _INSTALL_MARKERS]
    return tuple(evidence)
