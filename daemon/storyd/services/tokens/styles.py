"""The tokens in the project's style sheets, and in the libraries' sheets that it imports."""

import os
import re
from functools import partial
from itertools import chain

from attrs import evolve, frozen

from storyd.analysis.diagnostics import Diagnostic, SourceError, Span
from storyd.analysis.specifiers import is_relative, split_package
from storyd.analysis.tokens.model import TokenReading
from storyd.analysis.tokens.sheets import SHEET_EXTENSIONS, Sheet, embedded_styles, parse_sheet
from storyd.analysis.tokens.styles import imported_specifiers, read_sheets
from storyd.services.tokens.files import TOKEN_PACKAGE, dependency_names, token_files
from storyd.workspace import disk
from storyd.workspace.file_lookup import with_extension
from storyd.workspace.packages import is_installed, package_at, package_folder
from storyd.workspace.resolve import Origin, candidates
from storyd.workspace.settings import below_root
from storyd.workspace.snapshot import Snapshot, query, saved_query
from storyd.workspace.tsconfig import tsconfig_for

# An application loads its global styles in a file such as one of these.
_ENTRY = re.compile(
    r"(?:^|/src|/app|/pages|/routes)/(?:index|main)\.\w+$|(?:app|root|layout|providers?|theme|setup|entry[\w.-]*)\.\w+$"
    r"|/plugins/[^/]+$|nuxt\.config\.\w+$",
    re.I,
)
_GLOBAL_STYLES = re.compile(r"/(?:global[\w.-]*|variables|tokens)\.\w+$", re.I)
_SHEET_IMPORT = re.compile(
    r"""^[ \t]*(?:import\s*(?:\w+\s+from\s*)?|require\()["']([^"'?\n]+(?:css|\.sass|\.less|/styles))(?:\?\w+)?["']""",
    re.M,
)
# Libraries whose styles a plug-in of the bundler often adds, so that no file imports them.
_USUAL_SHEETS = {"element-plus": "element-plus/theme-chalk/base.css", "@mantine/core": "@mantine/core/styles.css"}
_ELSEWHERE = re.compile(r"(?!pkg:)[a-z]+:|//")
_PREFERRED_EXTENSIONS = ("", *sorted(SHEET_EXTENSIONS, key=lambda extension: extension == ".css"))
_LARGEST_SHEET = 3 * 1024 * 1024


@frozen
class StyleTokens:
    """`mentions` are the custom properties that the project's own sheets read. `imported` are the sheets it loads."""

    reading: TokenReading
    mentions: frozenset[str]
    imported: frozenset[str]


@saved_query
def _sheet(snapshot: Snapshot, path: str) -> Sheet:
    try:
        text = disk.read_text(snapshot, path) or ""
        if len(text) > _LARGEST_SHEET:
            raise SourceError(
                "limit-exceeded", "The file is larger than the limit of 3 MiB for tokens, and was skipped."
            )
    except SourceError as error:
        return Sheet(path, problem=evolve(error.diagnostic(path), severity="warning"))
    return parse_sheet(path, text if path.lower().endswith(SHEET_EXTENSIONS) else embedded_styles(path, text))


@query
def _imported_sheet(snapshot: Snapshot, importer: str, specifier: str) -> str | None:
    folder, name = os.path.dirname(importer), specifier.removeprefix("pkg:")
    bases = [disk.resolved(folder, name)]
    if not is_relative(name) or name.startswith("/"):
        origin = Origin(folder, None if is_installed(importer) else tsconfig_for(snapshot, importer).path)
        for spelling in dict.fromkeys([name, name.removeprefix("~")]):
            bases += [
                *_published_styles(snapshot, folder, spelling),
                *candidates(snapshot, origin, spelling, is_style=True),
            ]
    for base in bases:
        parent, last = os.path.split(base)
        for stem in (base, f"{parent}/_{last}", f"{base}/_index", f"{base}/index"):
            path = with_extension(snapshot, stem, _PREFERRED_EXTENSIONS)
            if path is not None and path.endswith(SHEET_EXTENSIONS):
                return path
    return None


def _published_styles(snapshot: Snapshot, folder: str, specifier: str) -> list[str]:
    """What a package offers under the `style` and `sass` conditions, which an import from a script does not meet."""
    name, subpath = split_package(specifier)
    home = package_folder(snapshot, folder, name)
    published = package_at(snapshot, home).published(subpath, ("style", "sass", "main")) if home else []
    return [disk.resolved(home or "", path) for path in published]


@query
def _sheets_of_script(snapshot: Snapshot, path: str) -> tuple[str, ...]:
    return tuple(_SHEET_IMPORT.findall(disk.text_or_empty(snapshot, path)))


class _Loader:
    """Opens the sheets that imports name, and notes the packages whose sheets are missing."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.missing: dict[str, Diagnostic] = {}
        self.loaded: set[str] = set()
        self._snapshot = snapshot
        self._own = frozenset(token_files(snapshot).sheets)

    def load(self, importer: str, specifier: str) -> Sheet | None:
        if _ELSEWHERE.match(specifier):
            return None
        sheet = self.find(importer, specifier)
        package = split_package(specifier.removeprefix("~"))[0]
        if sheet is None and package in dependency_names(self._snapshot) and not is_installed(importer):
            home = package_folder(self._snapshot, os.path.dirname(importer), package)
            remedy = "Install the dependencies." if home is None else "The package may need to be built."
            message = f'Tokens may be missing, since "{specifier}" was not found. {remedy}'
            self.missing.setdefault(package, Diagnostic(importer, Span(), "tokens-unreadable", message, "warning"))
        return sheet

    def find(self, importer: str, specifier: str) -> Sheet | None:
        path = _imported_sheet(self._snapshot, importer, specifier)
        if path is None:
            return None
        self.loaded.add(path)
        sheet = _sheet(self._snapshot, path)
        return sheet if path in self._own else evolve(sheet, is_generated=True)


@query
def style_tokens(snapshot: Snapshot) -> StyleTokens:
    files, loader = token_files(snapshot), _Loader(snapshot)
    entries = [path for path in files.scripts if _ENTRY.search(below_root(snapshot, path))]
    with_styles = [path for path in files.scripts if _GLOBAL_STYLES.search(path)]
    own = [_sheet(snapshot, path) for path in dict.fromkeys((*files.sheets, *entries, *with_styles))]
    reading = read_sheets(_in_cascade_order(snapshot, loader, own, [*entries, *files.previews]), loader.load)
    mentions = frozenset(name for sheet in own for name in sheet.mentions)
    problems = (*reading.problems, *loader.missing.values())
    return StyleTokens(evolve(reading, problems=problems), mentions, frozenset(loader.loaded))


def _in_cascade_order(snapshot: Snapshot, loader: _Loader, own: list[Sheet], scripts: list[str]) -> list[Sheet]:
    """What `scripts` load comes after the other sheets, and so wins. An imported sheet is read by its importer."""
    for sheet in own:
        for specifier in chain.from_iterable(map(imported_specifiers, sheet.statements)):
            loader.find(sheet.path, specifier)
    partials = [sheet for sheet in own if sheet.path in loader.loaded]
    loaded: dict[str, Sheet] = {}
    for script in scripts:
        for sheet in filter(None, map(partial(loader.load, script), _sheets_of_script(snapshot, script))):
            loaded.pop(sheet.path, None)
            loaded[sheet.path] = sheet
    loose = [sheet for sheet in own if sheet.path not in loader.loaded]
    return [*_unnamed_library_sheets(snapshot, loader), *loose, *loaded.values(), *partials]


def _unnamed_library_sheets(snapshot: Snapshot, loader: _Loader) -> list[Sheet]:
    """The main sheets of those dependencies that hold tokens, and from which nothing was seen to be imported."""
    found = []
    for name in dependency_names(snapshot):
        is_wanted = name in _USUAL_SHEETS or ("token" in name and TOKEN_PACKAGE.search(name))
        if is_wanted and not any(f"/node_modules/{name}/" in path for path in loader.loaded):
            found.append(loader.find(f"{snapshot.root}/package.json", _USUAL_SHEETS.get(name, name)))
    return [sheet for sheet in found if sheet is not None]
