"""The project's own icons: folders of SVG files, sprites, and folders or files of icon components."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator

from storyd.analysis.diagnostics import Diagnostic, Span
from storyd.analysis.icons import drawings
from storyd.analysis.icons.folding import fold
from storyd.analysis.icons.model import Icon, IconForm, IconSet
from storyd.analysis.icons.shapes import ICON_FOLDER, ICON_WORD, is_most
from storyd.analysis.icons.tags import read_tags, tags_of
from storyd.analysis.js.module import SCRIPT_EXTENSIONS, Import
from storyd.analysis.single_file import EXTENSIONS as SINGLE_FILES
from storyd.analysis.specifiers import is_relative
from storyd.services.docs.icons.packages import exports_icon
from storyd.workspace import disk
from storyd.workspace.file_lookup import first_file
from storyd.workspace.packages import enclosing_package
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot, query, saved_query
from storyd.workspace.walk import source_files

CODE_EXTENSIONS = (*SCRIPT_EXTENSIONS, *SINGLE_FILES)

_NOT_SOURCE = re.compile(
    r"\.(?:test|spec|cy|d|min|config|figma|stories|story)\.[^/]*$"
    r"|/(?:dist|build|out|coverage|storybook-static|tests?|e2e|fixtures?|__\w+__)/"
)
_ICON_PLACE = re.compile(r"(?:.*[-_. ])?(?:icons?|glyphs?|pictograms?|svgs?)|\w*Icons", re.I)
_SPRITE = re.compile(r"sprite|icons|symbol|defs", re.I)
_PICTURES = re.compile(r"avatar|logo|illustration|thumbnail", re.I)
_TAG_FILES = ("tags.json", "metadata.json")
_SIDE_FILES = (".yml", ".yaml", ".json")
_FEWEST = 3
_FEWEST_IN_UNNAMED_FOLDER = 8
_SAMPLES = 4


@query
def own_files(snapshot: Snapshot, top: str) -> tuple[str, ...]:
    """Lists the code and the SVG files below a folder, without tests and builds."""
    paths = source_files(snapshot, top, True, (*CODE_EXTENSIONS, ".svg"))
    return tuple(path for path in paths if not _NOT_SOURCE.search(path, len(top)))


@query
def own_icon_sets(snapshot: Snapshot, top: str) -> tuple[IconSet, ...]:
    groups = _component_groups(snapshot, top)
    sets = [_icon_set(snapshot, place, icons, ()) for place, icons in groups.items()]
    made = {family.subjects[0] for icon_set in sets for family in icon_set.families}
    for place, paths in _svg_groups(snapshot, top).items():
        for icon_set in _svg_sets(snapshot, place, paths):
            # Where components are made from the files, the components are what code uses.
            if not is_most(
                sum(1 for family in icon_set.families if family.subjects[0] in made), len(icon_set.families)
            ):
                sets.append(icon_set)
    return tuple(sets)


@query
def _own_components(snapshot: Snapshot) -> frozenset[tuple[str, str]]:
    groups = _component_groups(snapshot, snapshot.root).values()
    return frozenset((icon.source, name) for icons in groups for icon in icons for name in _names_of(icon))


def _names_of(icon: Icon) -> set[str]:
    names = {icon.name, icon.reference}
    if icon.reference == "default":
        names |= {drawings.file_stem(icon.source), drawings.component_name(drawings.file_stem(icon.source))}
    return names


def is_own_icon(snapshot: Snapshot, file: str, name: str) -> bool:
    """Whether the component that one of the project's files exports under a name is an icon."""
    return (file, name) in _own_components(snapshot)


def _place(top: str, path: str) -> str | None:
    """Gives the nearest folder above a file that is named for icons."""
    folders = (folder for folder in disk.ancestors(os.path.dirname(path)) if len(folder) >= len(top))
    return next((folder for folder in folders if _ICON_PLACE.fullmatch(os.path.basename(folder))), None)


@saved_query
def _file_icons(snapshot: Snapshot, path: str) -> tuple[Icon, ...]:
    def is_packaged(origin: Import) -> bool:
        return not is_relative(origin.specifier) and exports_icon(snapshot, origin.specifier, origin.name)

    if path.endswith(SINGLE_FILES):
        return tuple(drawings.single_file_icons(path, disk.text_or_empty(snapshot, path)))
    return tuple(drawings.script_icons(path, disk.module_at(snapshot, path), is_packaged))


@query
def _component_groups(snapshot: Snapshot, top: str) -> dict[str, tuple[Icon, ...]]:
    # The project's own folder may be called anything, but a package of icons is named for them.
    start = len(top) if top == snapshot.root else len(os.path.dirname(top))
    groups: dict[str, list[Icon]] = defaultdict(list)
    for path in own_files(snapshot, top):
        if path.endswith(CODE_EXTENSIONS) and ICON_WORD.search(path, start):
            icons = _file_icons(snapshot, path)
            is_collection = len(icons) >= _FEWEST or ICON_FOLDER.search(os.path.basename(path))
            groups[_place(top, path) or (path if is_collection else os.path.dirname(path))] += icons
    return {place: tuple(icons) for place, icons in groups.items() if _is_enough(place, len(icons))}


def _is_enough(place: str, count: int) -> bool:
    """One is enough in `icons`, while a folder such as `Icon` or `StatusIcon` is more often a component's."""
    return count >= (1 if drawings.file_stem(place).casefold() == "icons" else _FEWEST)


@query
def _svg_groups(snapshot: Snapshot, top: str) -> dict[str, tuple[str, ...]]:
    groups: dict[str, list[str]] = defaultdict(list)
    for path in own_files(snapshot, top):
        if path.endswith(".svg"):
            groups[_place(top, path) or os.path.dirname(path)].append(path)
    return {place: tuple(paths) for place, paths in groups.items()}


@query
def _svg_sets(snapshot: Snapshot, place: str, paths: tuple[str, ...]) -> tuple[IconSet, ...]:
    named = (path for path in paths if _SPRITE.search(os.path.basename(path)))
    sprites = {path: ids for path in named if len(ids := _symbols(snapshot, path)) >= _FEWEST}
    sets = [
        _icon_set(snapshot, path, tuple(Icon(path, id, id, IconForm.SYMBOL) for id in ids), ())
        for path, ids in sprites.items()
    ]
    files = [path for path in paths if path not in sprites]
    if _are_icon_files(snapshot, place, files):
        icons = tuple(
            Icon(path, os.path.basename(path).removesuffix(".svg"), "default", IconForm.FILE) for path in files
        )
        sets.append(_icon_set(snapshot, place, icons, tuple(files)))
    return tuple(sets)


def _symbols(snapshot: Snapshot, path: str) -> list[str]:
    return drawings.symbol_ids(disk.text_or_empty(snapshot, path))


def _are_icon_files(snapshot: Snapshot, place: str, files: list[str]) -> bool:
    if _ICON_PLACE.fullmatch(os.path.basename(place)):
        return _is_enough(place, len(files))
    if len(files) < _FEWEST_IN_UNNAMED_FOLDER or _PICTURES.search(os.path.basename(place)):
        return False
    samples = files[:: len(files) // _SAMPLES]
    return all(drawings.is_icon_sized(disk.text_or_empty(snapshot, path)) for path in samples)


@query
def _icon_set(snapshot: Snapshot, place: str, icons: tuple[Icon, ...], files: tuple[str, ...]) -> IconSet:
    listed = [name for name in _TAG_FILES if name in disk.listing(snapshot, place).files]
    tags = {name: text for file in listed for name, text in _tags_in(snapshot, f"{place}/{file}").items()}
    tags |= dict(_side_file_tags(snapshot, files))
    problems = _unbuilt_package(snapshot, place) if files else ()
    return IconSet(shown_path(snapshot, place), fold([icons], tags), problems=problems)


def _unbuilt_package(snapshot: Snapshot, folder: str) -> tuple[Diagnostic, ...]:
    """Says so if these files are what a package of icons is built from, and that has not been done."""
    package = enclosing_package(snapshot, folder)
    if package is None or not ICON_WORD.search(package.name or ""):
        return ()
    entries = [disk.resolved(package.folder, entry) for entry in package.published(".", ("module", "main"))]
    if not entries or first_file(snapshot, entries):
        return ()
    message = f"{package.name} has not been built, so its SVG files are shown in place of its components."
    return (Diagnostic(f"{package.folder}/package.json", Span(), "file-unreadable", message, "warning"),)


def _tags_in(snapshot: Snapshot, path: str) -> dict[str, str]:
    return read_tags(disk.text_or_empty(snapshot, path))


def _side_file_tags(snapshot: Snapshot, files: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """Gives the keywords in files such as the `Trash.yml` beside `Trash.svg`."""
    folders = {os.path.dirname(path) for path in files}
    present = {f"{folder}/{name}" for folder in folders for name in disk.listing(snapshot, folder).files}
    for stem in (path.removesuffix(".svg") for path in files):
        if side_file := next((stem + ending for ending in _SIDE_FILES if stem + ending in present), None):
            yield os.path.basename(stem), _keywords(snapshot, side_file)


@saved_query
def _keywords(snapshot: Snapshot, path: str) -> str:
    # Imported here, since most projects never need it. JSON is YAML too.
    import yaml

    try:
        return tags_of(yaml.load(disk.text_or_empty(snapshot, path), getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
    except (yaml.YAMLError, RecursionError):
        return ""
