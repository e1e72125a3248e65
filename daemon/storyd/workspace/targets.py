"""Every file that a request may name. Where tools could disagree, all their answers count."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache

from attrs import evolve, frozen

from storyd.analysis.globs import split_glob
from storyd.analysis.graph.model import Request
from storyd.analysis.graph.requests import escaped_glob
from storyd.analysis.graph.styles import STYLE_EXTENSIONS
from storyd.analysis.js.module import SCRIPT_EXTENSIONS
from storyd.analysis.specifiers import split_package
from storyd.workspace import disk
from storyd.workspace.file_lookup import resolve_file, with_extension
from storyd.workspace.packages import glob_matches, is_installed, package_at, package_folder
from storyd.workspace.resolve import Origin, candidates
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.spelling import listed_path, spelling_key
from storyd.workspace.tsconfig import read_tsconfig
from storyd_shared import filepath

# Stands for a glob's pattern while its folder is resolved, since the names of real folders may look like patterns too.
_PATTERN_PLACE = "__storyd_glob__"
_WEB_EXTENSIONS = (".web.tsx", ".web.ts", ".web.jsx", ".web.js")
_OTHER_EXTENSIONS = (".json", ".vue", ".svelte", ".mdx", ".d.ts")
# A sheet that was compiled next to its source is not what a preprocessor imports.
_SHEETS_FIRST = tuple(sorted(STYLE_EXTENSIONS, key=lambda extension: extension == ".css"))
_PROVIDED = re.compile(
    r"(?:node|https?|data):|\$(?:app|env)/"
    r"|(?:assert|buffer|child_process|crypto|events|fs|https?|module|os|path|process|stream|url|util)(?:/|$)"
)


@frozen
class Targets:
    """`bases` are the `spelling_key`s of the paths that were tried, before extensions. They miss a file deleted there.

    An unresolved request may still have files, which are then guesses.
    """

    files: tuple[str, ...] = ()
    bases: tuple[str, ...] = ()
    globs: tuple[tuple[str, str], ...] = ()
    is_dependency: bool = False
    is_resolved: bool = True


@query
def _targets_at(snapshot: Snapshot, base: str, kind: str, pattern: str) -> Targets:
    return _at(snapshot, [base], kind, pattern)


def _local_targets(snapshot: Snapshot, folder: str, request: Request) -> Targets:
    specifier, pattern = _plain(request)
    return _targets_at(snapshot, disk.resolved(folder, specifier), request.kind, pattern)


def relative_targets(snapshot: Snapshot, folder: str, request: Request) -> Targets | None:
    """None for a request whose meaning rests on the project's configs."""
    if request.kind == "computed":
        return Targets(is_resolved=False)
    specifier, _ = _plain(request)
    return _local_targets(snapshot, folder, request) if specifier.startswith(".") else None


def find_targets(snapshot: Snapshot, folder: str, origin: Origin, request: Request) -> Targets:
    return relative_targets(snapshot, folder, request) or configured_targets(snapshot, folder, origin, request)


def configured_targets(snapshot: Snapshot, folder: str, origin: Origin, request: Request) -> Targets:
    """For a request that has no `relative_targets`."""
    named = _named_targets(snapshot, origin, request)
    if request.kind not in ("style", "asset"):
        return named
    # In a style sheet or a URL, a bare name is first of all a relative one.
    nearby = _local_targets(snapshot, folder, request)
    return nearby if nearby.files else evolve(named, bases=(*nearby.bases, *named.bases))


@lru_cache(maxsize=4096)
def _plain(request: Request) -> tuple[str, str]:
    """The specifier without webpack's loaders, a query or a fragment; and a glob's pattern, which is taken out."""
    if request.kind != "glob":
        return re.sub(r"(?<=.)[?#].*", "", request.specifier.rpartition("!")[2]).removeprefix("pkg:"), ""
    folder, pattern = split_glob(request.specifier)
    if not pattern:
        folder, _, name = re.sub(r"\\(.)", r"\1", request.specifier).rpartition("/")
        pattern = escaped_glob(name)
    return f"{folder}/{_PATTERN_PLACE}", pattern


@query
def _named_targets(snapshot: Snapshot, origin: Origin, request: Request) -> Targets:
    specifier, pattern = _plain(request)
    spellings = [specifier]
    if specifier.startswith("~") and request.kind != "module":
        # In a style sheet, webpack reads a leading tilde as "look among the modules".
        spellings.append(specifier[1:])
    bases: list[str] = []
    for spelling in spellings:
        bases += candidates(snapshot, origin, spelling, enters_dependencies=False, is_style=request.kind == "style")
    found = _at(snapshot, bases, request.kind, pattern)
    if found.is_resolved or _PROVIDED.match(specifier) or (specifier.startswith("/") and request.kind == "asset"):
        return evolve(found, is_resolved=True)
    guessed = _at(snapshot, [*bases, *_guesses(snapshot, origin, specifier)], request.kind, pattern)
    return evolve(guessed, is_dependency=False, is_resolved=False)


def _guesses(snapshot: Snapshot, origin: Origin, specifier: str) -> list[str]:
    """Where an alias that could not be read most likely points, or the source of a package that is not built."""
    spellings = filter(None, dict.fromkeys([specifier.lstrip("@~$#/"), specifier.partition("/")[2]]))
    guesses = [disk.resolved(folder, name) for name in spellings for folder in (f"{snapshot.root}/src", snapshot.root)]
    name, subpath = split_package(specifier)
    if home := package_folder(snapshot, origin.package, name):
        guesses.append(disk.resolved(f"{home}/src", subpath))
    # A config may compute its aliases from the tsconfig's, and a bundler's alias also covers all below its name.
    aliased = read_tsconfig(snapshot, origin.tsconfig).paths.get(name, ()) if origin.tsconfig else ()
    return [*guesses, *(disk.resolved(folder, subpath) for folder in aliased)]


def _at(snapshot: Snapshot, bases: list[str], kind: str, pattern: str) -> Targets:
    own = [base for base in dict.fromkeys(bases) if not is_installed(base)]
    globs: tuple[tuple[str, str], ...] = ()
    if kind == "glob":
        globs, own = _globs(snapshot, own, pattern), []
        paths = [path for glob in globs for path in glob_matches(snapshot, *glob)]
    else:
        paths = _all_files_at(snapshot, own, kind)
        swapped = _browser_swaps(snapshot, [*own, *paths]) if kind == "module" else []
        paths += _all_files_at(snapshot, swapped, kind)
        own += swapped
    real = dict.fromkeys(disk.listed_real_path(snapshot, path) for path in paths)
    files = tuple(path for path in real if not is_installed(path))
    is_dependency = any(map(is_installed, (*bases, *real)))
    tried = tuple(spelling_key(snapshot, base) for base in own)
    return Targets(files, tried, globs, is_dependency, is_resolved=bool(files or globs or is_dependency))


def _globs(snapshot: Snapshot, bases: list[str], pattern: str) -> tuple[tuple[str, str], ...]:
    """The folder and the pattern of each base."""
    globs = []
    for base in bases:
        before, place, after = base.partition(_PATTERN_PLACE)
        folder, name_start = os.path.split(before)
        # A pattern that starts nowhere near the project would have the whole disk searched.
        if place and filepath.shared_folder(folder, snapshot.root):
            globs.append((listed_path(snapshot, folder), name_start + pattern + after))
    return tuple(globs)


def _browser_swaps(snapshot: Snapshot, paths: list[str]) -> list[str]:
    """What the `browser` field of their packages puts in the place of these paths."""
    swapped: list[str] = []
    for path in paths:
        swapped += filter(None, [_browser_map_for(snapshot, os.path.dirname(path)).get(path)])
    return list(dict.fromkeys(swapped))


@query
def _browser_map_for(snapshot: Snapshot, folder: str) -> dict[str, str]:
    """Looks no further up than the nearest package, since each look is checked again at every cold start."""
    manifest = disk.nearest(snapshot, folder, "package.json")
    return _browser_map(snapshot, os.path.dirname(manifest)) if manifest else {}


@query
def _browser_map(snapshot: Snapshot, package: str) -> dict[str, str]:
    """Each replaced path, as it is written and as the file that it means, with its replacement."""
    swaps = {}
    for written, replacement in package_at(snapshot, package).browser.items():
        base = disk.resolved(package, written)
        for path in filter(None, (base, resolve_file(snapshot, base))):
            swaps[path] = disk.resolved(package, replacement)
    return swaps


def _all_files_at(snapshot: Snapshot, bases: list[str], kind: str) -> list[str]:
    return [path for base in bases for path in _files_at(snapshot, base, kind)]


def _files_at(snapshot: Snapshot, base: str, kind: str) -> list[str]:
    folder, name = os.path.split(base)
    if kind == "asset":
        return [listed_path(snapshot, base)] if disk.is_file(snapshot, base) else []
    if kind == "style":
        stems = [base, f"{folder}/_{name}", f"{base}/_index", f"{base}/index"]
        return _first_file(snapshot, stems, ("", *_SHEETS_FIRST))
    script = resolve_file(snapshot, base)
    if script is None:
        return _first_file(snapshot, [base, f"{base}/index"], (*_WEB_EXTENSIONS, *_OTHER_EXTENSIONS))
    # React Native for the web prefers `x.web.tsx` to `x.tsx`.
    return [script, *_first_file(snapshot, [os.path.splitext(script)[0]], _WEB_EXTENSIONS)]


def _first_file(snapshot: Snapshot, stems: Iterable[str], extensions: tuple[str, ...]) -> list[str]:
    for stem in stems:
        if path := with_extension(snapshot, stem, extensions):
            return [path]
    return []


def spellings_of(snapshot: Snapshot, path: str) -> list[str]:
    """The bases that could have resolved to a file."""
    folder, name = os.path.split(spelling_key(snapshot, path))
    stem = os.path.splitext(name)[0].removesuffix(".web").removesuffix(".d")
    names = {name, stem, name.removeprefix("_"), stem.removeprefix("_")}
    if re.search(r"\.[cm]?tsx?$", name):
        names |= {stem + extension for extension in (".js", ".jsx", ".mjs", ".cjs")}
    bases = [f"{folder}/{item}" for item in sorted(names)]
    return [*bases, folder] if stem in ("index", "_index") else bases


def may_have_named(snapshot: Snapshot, request: Request, found: Targets, deleted: str) -> bool:
    """Asked of a request that tried one of a deleted file's spellings: `./x` means `x.mdx` only if nothing else."""
    preferred = STYLE_EXTENSIONS if request.kind == "style" else SCRIPT_EXTENSIONS
    return spelling_key(snapshot, deleted) in found.bases or deleted.endswith(preferred) or not found.files
