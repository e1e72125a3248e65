"""Every file that a request may name. Where tools could disagree, all their answers count."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from attrs import frozen

from storyd.analysis.globs import Glob, split_glob
from storyd.analysis.graph.model import Request
from storyd.analysis.graph.styles import STYLE_EXTENSIONS
from storyd.analysis.js.module import SCRIPT_EXTENSIONS
from storyd.workspace import disk, resolve
from storyd.workspace.bundler import bundler_settings
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.tsconfig import read_tsconfig
from storyd.workspace.walk import walk

DEPENDENCY_FIELDS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")

_WEB_EXTENSIONS = (".web.tsx", ".web.ts", ".web.jsx", ".web.js")
_OTHER_EXTENSIONS = (".json", ".vue", ".svelte", ".mdx")
# A sheet that was compiled next to its source is not what a preprocessor imports.
_SHEETS_FIRST = sorted(STYLE_EXTENSIONS, key=lambda extension: extension == ".css")
_PROVIDED = re.compile(
    r"(?:node|https?|data):|\$(?:app|env)/"
    r"|(?:assert|buffer|child_process|crypto|events|fs|https?|module|os|path|process|stream|url|util)(?:/|$)"
)


@frozen
class Targets:
    """`bases` are the paths that were tried, before extensions: a file that was deleted there is missed by them.

    An unresolved request may still have files, which are then guesses.
    """

    files: tuple[str, ...] = ()
    bases: tuple[str, ...] = ()
    globs: tuple[tuple[str, str], ...] = ()
    is_dependency: bool = False
    is_resolved: bool = True


class Origin(NamedTuple):
    """All that a bare name's meaning depends on. Many files share one."""

    package: str
    tsconfig: str | None


@query
def _targets_at(snapshot: Snapshot, base: str, kind: str) -> Targets:
    return _at(snapshot, [base], kind)


def _local_targets(snapshot: Snapshot, folder: str, request: Request) -> Targets:
    return _targets_at(snapshot, disk.resolved(folder, _plain(request)), request.kind)


def relative_targets(snapshot: Snapshot, folder: str, request: Request) -> Targets | None:
    """None for a request whose meaning rests on the project's configs."""
    if request.kind == "computed":
        return Targets(is_resolved=False)
    return _local_targets(snapshot, folder, request) if _plain(request).startswith(".") else None


def find_targets(snapshot: Snapshot, folder: str, origin: Origin, request: Request) -> Targets:
    return relative_targets(snapshot, folder, request) or configured_targets(snapshot, folder, origin, request)


def configured_targets(snapshot: Snapshot, folder: str, origin: Origin, request: Request) -> Targets:
    """For a request that has no `relative_targets`."""
    named = _named_targets(snapshot, origin, request)
    if request.kind not in ("style", "asset"):
        return named
    # In a style sheet or a URL, a bare name is first of all a relative one.
    nearby = _local_targets(snapshot, folder, request)
    bases = (*nearby.bases, *named.bases)
    return nearby if nearby.files else Targets(named.files, bases, (), named.is_dependency, named.is_resolved)


@lru_cache(maxsize=4096)
def _plain(request: Request) -> str:
    """The specifier without webpack's loaders, a query or a fragment."""
    if request.kind == "glob":
        return request.specifier
    return re.sub(r"(?<=.)[?#].*", "", request.specifier.rpartition("!")[2]).removeprefix("pkg:")


@query
def _named_targets(snapshot: Snapshot, origin: Origin, request: Request) -> Targets:
    specifier = _plain(request)
    # In a style sheet, webpack reads a leading tilde as "look among the modules".
    spellings = [specifier, *([specifier[1:]] if specifier[:1] == "~" and request.kind != "module" else [])]
    aliased = [item for spelling in spellings for item in _aliased(snapshot, origin, spelling)]
    bases = [base for item in aliased for base in _from_root(snapshot, item)]
    is_dependency = False
    for name in (*spellings, *(item for item in aliased if not resolve.is_relative(item))):
        in_package = _in_package(snapshot, origin.package, name, request)
        is_dependency |= in_package is None
        bases += in_package or ()
    found = _at(snapshot, bases, request.kind)
    is_served = _PROVIDED.match(specifier) or (specifier.startswith("/") and request.kind == "asset")
    if found.files or found.globs or found.is_dependency or is_dependency or is_served:
        return Targets(found.files, found.bases, found.globs, found.is_dependency or is_dependency)
    guessed = _at(snapshot, [*bases, *_guesses(snapshot, specifier)], request.kind)
    return Targets(guessed.files, guessed.bases, guessed.globs, is_resolved=False)


def _aliased(snapshot: Snapshot, origin: Origin, specifier: str) -> Iterator[str]:
    if specifier.startswith("/"):
        yield specifier
        return
    settings = bundler_settings(snapshot)
    yield from filter(None, (alias.apply(specifier) for alias in settings.aliases))
    yield from (f"{folder}/{specifier}" for folder in settings.folders)
    if origin.tsconfig is not None:
        config = read_tsconfig(snapshot, origin.tsconfig)
        paths, star = resolve.match_pattern(config.options.get("paths", {}), specifier)
        yield from (path.replace("*", star) for path in paths or ())
        if base := config.options.get("baseUrl"):
            yield f"{base}/{specifier}"


def _from_root(snapshot: Snapshot, path: str) -> list[str]:
    """Vite reads "/src" from the project root."""
    if not path.startswith("/") or path.startswith(snapshot.root + "/"):
        return [disk.resolved(snapshot.root, path)]
    # A pattern that starts nowhere near the project would have the whole disk searched.
    is_plausible = "*" not in path or os.path.commonpath([path, snapshot.root]) != "/"
    return [os.path.normpath(snapshot.root + path), *([os.path.normpath(path)] if is_plausible else [])]


def _guesses(snapshot: Snapshot, specifier: str) -> list[str]:
    """Where an alias that could not be read most likely points."""
    spellings = dict.fromkeys([specifier.lstrip("@~$#/"), specifier.partition("/")[2]])
    return [
        disk.resolved(folder, name) for name in spellings if name for folder in (f"{snapshot.root}/src", snapshot.root)
    ]


def _in_package(snapshot: Snapshot, folder: str, specifier: str, request: Request) -> list[str] | None:
    """The paths that a name has in the importer's own package or in a workspace package. None for a dependency."""
    name, subpath = resolve.split_package(specifier)
    manifest = disk.json_object(snapshot, f"{folder}/package.json")
    if specifier.startswith("#"):
        listed = manifest.get("imports")
        mapped = list(_mapped(listed if isinstance(listed, dict) else {}, specifier))
        paths = [disk.resolved(folder, item) for item in mapped if item.startswith(".")]
        return None if mapped and not paths else paths
    if not name or name[0] in "/~" or name.startswith("@/"):
        return []
    home = folder if manifest.get("name") == name else resolve.package_folder(snapshot, folder, name)
    home = home or _uninstalled_workspaces(snapshot).get(name)
    if home is None:
        manifests = (
            disk.json_object(snapshot, os.path.join(above, "package.json")) for above in disk.ancestors(folder)
        )
        lists = (found.get(key) for found in manifests for key in DEPENDENCY_FIELDS)
        return None if any(isinstance(listed, dict) and name in listed for listed in lists) else []
    if resolve.is_installed(home):
        return None
    manifest = disk.json_object(snapshot, f"{home}/package.json")
    entries = list(_mapped(resolve.subpath_exports(manifest), subpath))
    if not entries:
        fields = ("source", "svelte", "browser", "module", "main", *(("sass", "style") * (request.kind == "style")))
        named = [entry for key in fields if subpath == "." and isinstance(entry := manifest.get(key), str)]
        entries = named or [subpath]
    return [disk.resolved(home, entry) for entry in entries]


def _mapped(patterns: dict[str, object], key: str) -> Iterator[str]:
    target, star = resolve.match_pattern(patterns, key)
    paths = (item.replace("*", star) for item in resolve.export_targets(target, None))
    return (path for path in paths if not re.search(r"\.d\.[cm]?ts$", path))


@query
def _uninstalled_workspaces(snapshot: Snapshot) -> dict[str, str]:
    """The packages of the enclosing workspace by name, for a checkout that has no links to them yet."""
    packages = {}
    for top in disk.ancestors(snapshot.root):
        listed = disk.json_object(snapshot, os.path.join(top, "package.json")).get("workspaces")
        listed = listed.get("packages") if isinstance(listed, dict) else listed
        pnpm = re.findall(
            r"""^\s*-\s*['"]?([^'"\s#]+)""",
            disk.text_or_empty(snapshot, os.path.join(top, "pnpm-workspace.yaml")),
            re.M,
        )
        for pattern in (*(listed if isinstance(listed, list) else ()), *pnpm):
            for path in _matches(snapshot, *split_glob(disk.resolved(top, f"{pattern}/package.json"))):
                packages[str(disk.json_object(snapshot, path).get("name"))] = os.path.dirname(path)
    return packages


def _at(snapshot: Snapshot, bases: list[str], kind: str) -> Targets:
    bases = list(dict.fromkeys(bases))
    own = [base for base in bases if not resolve.is_installed(base)]
    if kind == "glob":
        globs = tuple(map(split_glob, own))
        paths = [path for folder, pattern in globs for path in _matches(snapshot, folder, pattern)]
    else:
        globs, paths = (), [path for base in own for path in _files_at(snapshot, base, kind)]
    real = dict.fromkeys(disk.listed_real_path(snapshot, path) for path in paths)
    files = tuple(path for path in real if not resolve.is_installed(path))
    is_dependency = len(own) < len(bases) or len(files) < len(real)
    return Targets(files, () if globs else tuple(own), globs, is_dependency, bool(files or globs or is_dependency))


def _matches(snapshot: Snapshot, folder: str, pattern: str) -> Iterator[str]:
    if not pattern:
        yield from [folder] if disk.is_file(snapshot, folder) else []
        return
    glob, start = Glob(pattern), len(folder) + 1
    for below, found in walk(snapshot, folder, lambda path: glob.may_enter(path[start:])):
        yield from (path for name in found.files if glob.matches((path := f"{below}/{name}")[start:]))


def _files_at(snapshot: Snapshot, base: str, kind: str) -> list[str]:
    folder, name = os.path.split(base)
    if kind == "asset":
        return [base] if disk.is_file(snapshot, base) else []
    if kind == "style":
        stems = [base, f"{folder}/_{name}", f"{base}/_index", f"{base}/index"]
        return _first_file(snapshot, stems, ("", *_SHEETS_FIRST))
    script = resolve.resolve_file(snapshot, base)
    if script is None:
        return _first_file(snapshot, [base, f"{base}/index"], (*_WEB_EXTENSIONS, *_OTHER_EXTENSIONS))
    # React Native for the web prefers `x.web.tsx` to `x.tsx`.
    return [script, *_first_file(snapshot, [os.path.splitext(script)[0]], _WEB_EXTENSIONS)]


def _first_file(snapshot: Snapshot, stems: list[str], extensions: tuple[str, ...]) -> list[str]:
    for stem in stems:
        folder, name = os.path.split(stem)
        names = disk.listing(snapshot, folder).files
        for extension in extensions:
            if name + extension in names and disk.listed_kind(snapshot, folder, name + extension) == "file":
                return [stem + extension]
    return []


def spellings_of(path: str) -> list[str]:
    """The bases that could have resolved to a file."""
    folder, name = os.path.split(path)
    stem = os.path.splitext(name)[0].removesuffix(".web")
    names = {name, stem, name.removeprefix("_"), stem.removeprefix("_")}
    names |= {stem + extension for extension in (".js", ".jsx", ".mjs", ".cjs") if re.search(r"\.[cm]?tsx?$", name)}
    return [f"{folder}/{item}" for item in sorted(names)] + [folder] * (stem in ("index", "_index"))


def may_have_named(request: Request, found: Targets, deleted: str) -> bool:
    """Asked of a request that tried one of a deleted file's spellings: `./x` means `x.mdx` only if nothing else."""
    preferred = STYLE_EXTENSIONS if request.kind == "style" else SCRIPT_EXTENSIONS
    return deleted in found.bases or deleted.endswith(preferred) or not found.files
