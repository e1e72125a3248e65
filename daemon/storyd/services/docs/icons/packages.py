"""Reads the icons of an installed package from the few files that list them."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from attrs import Factory, define, evolve

from storyd.analysis.diagnostics import Diagnostic, SourceError, Span
from storyd.analysis.icons import shapes
from storyd.analysis.icons.barrels import BarrelExport, read_barrel
from storyd.analysis.icons.drawings import component_name, file_stem, symbol_ids
from storyd.analysis.icons.folding import fold
from storyd.analysis.icons.model import Icon, IconForm, IconSet
from storyd.analysis.icons.tags import read_tags
from storyd.analysis.package_json import PackageJson, json_strings, mapped_paths
from storyd.analysis.specifiers import is_relative, split_package
from storyd.workspace import disk
from storyd.workspace.dependencies import Dependency, direct_dependencies
from storyd.workspace.file_lookup import first_file, resolve_file
from storyd.workspace.packages import package_at
from storyd.workspace.snapshot import Snapshot, query, saved_query
from storyd.workspace.type_files import types_of_entry, types_of_import
from storyd.workspace.walk import walk

_TYPES = (".d.ts", ".d.mts", ".d.cts")
# Tools that are named for icons, but hold none.
_TOOL_NAME = re.compile(r"plugin|loader|generat|\bcli\b|^svg-|-svg$|common-types|-core$")
_NOT_AN_ENTRY = re.compile(r"\*|\.\w+$|/index$|^\./(?:lib|es|esm|cjs|dist|types|utils|metadata)\b")
_NOT_ICON_FOLDER = re.compile(
    r"\..*|node_modules|src|docs?|tests?|examples?|cjs|esm?|umd|fonts?|utils?|components|types|deprecated.*"
)
_FRAMEWORKS = ("react", "vue", "svelte", "@angular/core", "lit")
_TAG_FILES = ("tags.json", "metadata.json", "meta.json", "icons.json", "dist/metadata.js", "dist/icons.json")
_SPRITES = ("sprite.svg", "icons.svg", "dist/sprite.svg", "dist/icons.svg")
# Each file that is read is checked again for every answer.
_MOST_FILES_IN_BRIEF = 100
_MOST_FILES = 4000
_MOST_STARS_IN_ANY_PACKAGE = 2
_MOST_ICONS = 100_000
_FEWEST_IN_FOLDER = 20
_DEEPEST_FOLDER = 3
_SAMPLES = 5


def package_icons(snapshot: Snapshot, name: str) -> IconSet | None:
    """Gives a dependency's icons, or None if it has none. A set that could not be read is empty, and says why."""
    dependency = _dependencies(snapshot).get(name)
    if dependency is None or (_TOOL_NAME.search(name) and not dependency.asked_for):
        return None
    if dependency.home is None:
        problem = Diagnostic(
            f"{snapshot.root}/package.json", Span(), "file-unreadable", "It is not installed.", "warning"
        )
        return IconSet(name, problems=(problem,)) if shapes.ICON_WORD.search(name) else None
    return _read_package(snapshot, name, dependency.home, dependency.is_dev_only and not dependency.asked_for)


@query
def _dependencies(snapshot: Snapshot) -> dict[str, Dependency]:
    return {dependency.name: dependency for dependency in direct_dependencies(snapshot)}


@saved_query
def is_icon_set(snapshot: Snapshot, name: str) -> bool:
    """Whether a dependency has icons and nothing else. It is saved, so that the answer needs no set to be loaded."""
    found = package_icons(snapshot, name)
    return found is not None and found.is_only_icons


@saved_query
def _exported_icons(snapshot: Snapshot, name: str) -> frozenset[tuple[str, str]]:
    found = package_icons(snapshot, name)
    return frozenset((icon.source, icon.reference) for icon in (found.icons() if found else ()))


def exports_icon(snapshot: Snapshot, specifier: str, name: str) -> bool:
    """Whether a package's export is an icon, be it from an entry or the default of the icon's own module."""
    icons = _exported_icons(snapshot, split_package(specifier)[0])
    return (specifier, name) in icons or (name == "default" and os.path.split(specifier) in icons)


@saved_query
def _read_package(snapshot: Snapshot, name: str, folder: str, is_dev_only: bool) -> IconSet | None:
    package = package_at(snapshot, folder)
    reader = _PackageReader(snapshot, name, package, bool(shapes.ICON_WORD.search(name)))
    groups = reader.groups() if reader.may_have_icons(is_dev_only=is_dev_only) else []
    if not groups:
        problems = (*filter(None, [package.problem]), *reader.problems)
        is_broken_set = problems and (reader.is_named_for_icons or reader.has_icon_keyword())
        return IconSet(name, (), package.version, reader.is_named_for_icons, problems) if is_broken_set else None
    texts = (disk.text_or_empty(snapshot, f"{folder}/{file}") for file in _TAG_FILES)
    tags = next(filter(None, map(read_tags, texts)), {})
    return IconSet(name, fold(groups, tags), package.version, not reader.has_other_exports, tuple(reader.problems))


@define
class _PackageReader:
    snapshot: Snapshot
    name: str
    package: PackageJson
    is_named_for_icons: bool
    has_other_exports: bool = False
    has_unread_modules: bool = False
    problems: list[Diagnostic] = Factory(list)

    def may_have_icons(self, *, is_dev_only: bool) -> bool:
        """Most development dependencies are tools, and are not looked into."""
        if self.is_named_for_icons or not is_dev_only or self.has_icon_keyword():
            return True
        return not (self.package.dependencies.keys() - self.package.dev_only).isdisjoint(_FRAMEWORKS)

    def groups(self) -> list[list[Icon]]:
        """Gives the icons of each entry. A main entry that has icons is taken to have them all."""
        main = self._entry_icons(".")
        if main and not (self.is_named_for_icons and len(main) < _FEWEST_IN_FOLDER):
            return self._within_limit([main])
        groups = list(filter(None, map(self._entry_icons, self._subpaths())))
        if not groups and self.is_named_for_icons:
            in_folders = list(filter(None, self._folder_icons()))
            components = [group for group in in_folders if group[0].form is not IconForm.FILE]
            groups = components or in_folders or list(filter(None, map(self._sprite_icons, _SPRITES)))
        # Where entries have the same icon, that of the largest is shown, so that results tend to share a style.
        groups.sort(key=len, reverse=True)
        return self._within_limit(groups or list(filter(None, [main])))

    def _within_limit(self, groups: list[list[Icon]]) -> list[list[Icon]]:
        kept: list[list[Icon]] = []
        for group in groups:
            room = _MOST_ICONS - sum(map(len, kept))
            if len(group) > room:
                self._note("limit-exceeded", f"It has more than {_MOST_ICONS:,} icons, and the rest were skipped.")
                return [*kept, [icon for icon in group[:room] if icon.alias_of is None]]
            kept.append(group)
        return kept

    def _note(self, code: str, message: str, path: str | None = None) -> None:
        self.problems.append(
            Diagnostic(path or f"{self.package.folder}/package.json", Span(), code, message, "warning")
        )

    def _subpaths(self) -> list[str]:
        if self.package.exports:
            subpaths = [key for key in self.package.exports if key != "." and not _NOT_AN_ENTRY.search(key)]
            return subpaths if self.is_named_for_icons else list(filter(shapes.ICON_FOLDER.search, subpaths))
        return [] if self.is_named_for_icons else ["./icons"]

    def _entry_icons(self, subpath: str) -> list[Icon]:
        is_named = self.is_named_for_icons or subpath != "."
        exports = shapes.candidates_among(self._entry_exports(subpath, follows_all=is_named))
        if not is_named and self.has_unread_modules and self._is_set(exports):
            # All that was read is icons, so the rest is worth reading: it may hold their aliases, or components.
            exports = shapes.candidates_among(self._entry_exports(subpath, follows_all=True))
        if not (shapes.are_all_icons(exports, is_named_for_icons=is_named) or self._is_set(exports)):
            self.has_other_exports |= not is_named
            exports = shapes.icons_among_components(exports)
        return shapes.as_icons(self.name + subpath[1:], exports)

    def _is_set(self, exports: list[BarrelExport]) -> bool:
        if shapes.are_all_icons(exports, is_named_for_icons=False) or self._are_modules_icons(exports):
            return True
        return shapes.are_many_alike(exports) and self.has_icon_keyword()

    def _entry_exports(self, subpath: str, *, follows_all: bool) -> list[BarrelExport]:
        """Reads the types, which the compiler goes by. If those are huge or scattered, a bundle may list the names."""
        published = self.package.published(subpath, ("types", "typings", "svelte", "module", "main"))
        bases = [disk.resolved(self.package.folder, path) for path in published or [subpath]]
        types = types_of_entry(self.snapshot, self.package.folder, subpath)
        if types is None and not follows_all and not self.has_icon_keyword():
            return []
        failure = None
        for path, most_files in self._attempts(types, bases, follows_all=follows_all):
            try:
                if exports := self._exports(path, most_files, follows_all=follows_all):
                    return exports if path == types or not types else self._with_deprecations(exports, types)
            except SourceError as error:
                failure = evolve(error.diagnostic(path), severity="warning")
        if failure is not None:
            self.problems.append(failure)
        elif types is None and subpath == ".":
            self._note_if_missing(bases if published else [])
        return []

    def _with_deprecations(self, exports: list[BarrelExport], types: str) -> list[BarrelExport]:
        """A bundle has no comments. The types of one icon show whether `Trash` has given way to `TrashIcon`."""
        stars = read_barrel(disk.text_or_empty(self.snapshot, types)).stars
        sample = self._imported(types, stars[len(stars) // 2]) if stars else None
        found = read_barrel(disk.text_or_empty(self.snapshot, sample)).exports if sample else ()
        current = {item.name for item in found if not item.is_deprecated}
        if not any(item.is_deprecated and f"{item.name}Icon" in current for item in found):
            return exports
        names = {item.name for item in exports}
        return [item._replace(is_deprecated=f"{item.name}Icon" in names) for item in exports]

    def _note_if_missing(self, entries: list[str]) -> None:
        if entries and first_file(self.snapshot, entries) is None:
            self._note("file-unreadable", "The entry that it names is missing. Install or build it again.")

    def _attempts(self, types: str | None, bases: list[str], *, follows_all: bool) -> Iterator[tuple[str, int]]:
        if types:
            yield types, _MOST_FILES_IN_BRIEF
        if follows_all or not types:
            scripts = (resolve_file(self.snapshot, base) for base in bases if not base.endswith(_TYPES))
            yield from ((path, _MOST_FILES_IN_BRIEF) for path in scripts if path)
        if follows_all and types:
            yield types, _MOST_FILES

    def _imported(self, importer: str, specifier: str) -> str | None:
        if importer.endswith(_TYPES):
            return types_of_import(self.snapshot, importer, specifier)
        return resolve_file(self.snapshot, disk.resolved(os.path.dirname(importer), specifier))

    def _exports(self, entry: str, most_files: int, *, follows_all: bool) -> list[BarrelExport]:
        """Follows `export *`. Each export's `specifier` becomes the path, in the package, of the module it is from."""
        exports: list[BarrelExport] = []
        files = {entry: None}
        pending = [entry]
        while pending:
            path = pending.pop()
            barrel = read_barrel(disk.read_text(self.snapshot, path) or "")
            exports += self._placed(path, barrel.exports)
            stars = list(filter(is_relative, barrel.stars))
            is_in_icons = follows_all or shapes.ICON_FOLDER.search(path.removeprefix(self.package.folder))
            if not is_in_icons and (len(stars) > _MOST_STARS_IN_ANY_PACKAGE or path != entry):
                stars = list(filter(shapes.ICON_FOLDER.search, stars))
                self.has_unread_modules |= len(stars) < len(barrel.stars)
            if len(files) + len(stars) > most_files and follows_all:
                raise SourceError("limit-exceeded", f"It spreads its icons over more than {most_files:,} files.")
            found = filter(None, (self._imported(path, star) for star in islice(stars, _MOST_FILES)))
            new = [file for file in dict.fromkeys(found) if file not in files]
            files |= dict.fromkeys(new)
            pending += reversed(new)
        return exports

    def _placed(self, path: str, exports: tuple[BarrelExport, ...]) -> Iterator[BarrelExport]:
        own = path.removeprefix(self.package.folder)
        folder = os.path.dirname(own)
        for name, local, specifier, declared, is_deprecated in exports:
            if specifier is None:
                # Modules may each have a declaration of the same name.
                yield BarrelExport(name, f"{own}/{local}", own, declared, is_deprecated)
            else:
                place = disk.resolved(folder, specifier) if is_relative(specifier) else specifier
                yield BarrelExport(name, local, place, declared, is_deprecated)

    def _are_modules_icons(self, exports: list[BarrelExport]) -> bool:
        if not shapes.has_module_for_each(exports):
            return False
        samples = exports[:: len(exports) // _SAMPLES]
        return all(self._is_icon_module(f"{self.package.folder}{item.specifier}") for item in samples)

    def _is_icon_module(self, base: str) -> bool:
        path = resolve_file(self.snapshot, base) or types_of_import(self.snapshot, base, base)
        return path is not None and shapes.is_icon_module(disk.text_or_empty(self.snapshot, path))

    def has_icon_keyword(self) -> bool:
        keywords = disk.json_object(self.snapshot, f"{self.package.folder}/package.json").get("keywords")
        return any(keyword.casefold() in ("icon", "icons") for keyword in json_strings(keywords))

    def _folder_icons(self) -> Iterator[list[Icon]]:
        """Where no entry lists the icons: each folder that has an index of them, or a file for each."""
        top = self.package.folder

        def may_enter(folder: str) -> bool:
            parent, name = os.path.split(folder)
            is_shallow = folder.removeprefix(top).count("/") <= _DEEPEST_FOLDER
            is_one_of_few = len(disk.listing(self.snapshot, parent).folders) <= _MOST_FILES_IN_BRIEF
            return is_shallow and is_one_of_few and not _NOT_ICON_FOLDER.fullmatch(name)

        for folder, found in walk(self.snapshot, top, may_enter):
            subpath = f".{folder.removeprefix(top)}"
            has_index = folder != top and "index.d.ts" in found.files and not _NOT_AN_ENTRY.search(subpath)
            yield (has_index and self._entry_icons(subpath)) or self._file_icons(subpath, found.files)

    def _file_icons(self, subpath: str, files: tuple[str, ...]) -> list[Icon]:
        for ending in (".vue", ".svelte", ".d.ts", ".svg"):
            names = [file for file in files if file.endswith(ending) and not file.startswith("index.")]
            if len(names) < _FEWEST_IN_FOLDER or (ending == ".d.ts" and subpath.startswith("./dist")):
                continue
            start = self._public_folder(subpath, names[0].removesuffix(".d.ts"))
            if start is None:
                continue
            if ending == ".svg":
                return [Icon(f"{start}/{file}", file_stem(file), "default", IconForm.FILE) for file in names]
            sources = (f"{start}/{file.removesuffix('.d.ts')}" for file in names)
            return [Icon(source, component_name(file_stem(source)), "default") for source in sources]
        return []

    def _public_folder(self, subpath: str, file: str) -> str | None:
        """Gives the start of the specifiers by which a folder's files can be imported, going by one of them."""
        if not self.package.exports:
            return self.name + subpath[1:]
        for folder in (subpath, *(os.path.dirname(key) for key in self.package.exports if "*" in key)):
            mapped = mapped_paths(self.package.exports, f"{folder}/{file}")
            if any(item.path.startswith(f"{subpath}/{file}") for item in mapped):
                return self.name + folder[1:]
        return None

    def _sprite_icons(self, file: str) -> list[Icon]:
        ids = symbol_ids(disk.text_or_empty(self.snapshot, f"{self.package.folder}/{file}"))
        return [Icon(f"{self.name}/{file}", id, id, IconForm.SYMBOL) for id in ids]
