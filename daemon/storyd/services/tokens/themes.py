"""The tokens in scripts: theme objects, Tailwind 3's config, and the default themes of installed libraries."""

import os
import re
from collections.abc import Iterator

from attrs import evolve

from storyd.analysis.diagnostics import Diagnostic, SourceError, Span
from storyd.analysis.evaluation.data import config_value
from storyd.analysis.evaluation.evaluate import call, member
from storyd.analysis.evaluation.values import File, Files, Record
from storyd.analysis.js.module import SCRIPT_EXTENSIONS, Module, parse_module
from storyd.analysis.single_file import script_module
from storyd.analysis.specifiers import is_relative
from storyd.analysis.tokens.ant_design import ant_design_defaults, ant_design_tokens
from storyd.analysis.tokens.chakra import chakra_defaults, chakra_tokens
from storyd.analysis.tokens.mantine import mantine_tokens
from storyd.analysis.tokens.model import Definition, TokenReading
from storyd.analysis.tokens.mui import mui_defaults, mui_tokens
from storyd.analysis.tokens.tailwind import CONFIG_SECTIONS, read_tailwind_config
from storyd.analysis.tokens.themes import (
    THEME_MENTION,
    Theme,
    ThemeLibrary,
    as_modes,
    joined_plain_themes,
    library_themes,
    plain_theme,
    trees_by_mode,
)
from storyd.analysis.tokens.trees import ThemeTree, script_tree
from storyd.services.tokens.files import TOKEN_PACKAGE, dependency_names, token_files
from storyd.workspace import disk
from storyd.workspace.file_lookup import config_file, with_extension
from storyd.workspace.packages import is_installed, package_at, package_folder
from storyd.workspace.resolve import resolve_import
from storyd.workspace.settings import below_root
from storyd.workspace.snapshot import Snapshot, query, saved_query

_THEME_FILE = re.compile(
    r"/(?:[\w.-]*(?:themes?|tokens|palettes?)|colou?rs)(?:\.\w+)*\.[cm]?[jt]sx?$"
    r"|/(?:themes?|(?:design-)?tokens|foundations?)/(?:\w+/)?[\w.-]+\.[cm]?[jt]s$"
    r"|/(?:styles?|constants)/(?:spac(?:e|ing)|typography|shadows|radi(?:i|us)|breakpoints|variables)\.[jt]s$",
    re.I,
)
_TAILWIND_DEFAULTS = "stubs/config.full.js"
# What Tailwind 3 exports is worked out by code, so these lead to the literals behind it.
_TAILWIND_MODULES = {
    "tailwindcss/colors": "require('./src/public/colors.js').default",
    "tailwindcss/defaultTheme": f"require('./{_TAILWIND_DEFAULTS}').theme",
}
_READABLE = (*SCRIPT_EXTENSIONS, ".json")
_MODULE_EXTENSIONS = (".mjs", ".js")
_ANT_DESIGN_INTERFACES = ("seeds", "alias", "maps/colors", "maps/font", "maps/size", "maps/style")
_NEWEST_MANTINE = 9


def _scripts(snapshot: Snapshot) -> Files:
    """The project's scripts, and those of the packages that hold only values, such as a library's colours."""

    def resolve(importer: str, specifier: str) -> str | None:
        if (name := specifier.removesuffix(".js")) in _TAILWIND_MODULES:
            home = package_folder(snapshot, os.path.dirname(importer), "tailwindcss")
            return f"{home}/{os.path.basename(name)}.js" if home else None
        if is_installed(importer):
            return resolve_import(snapshot, importer, specifier) if is_relative(specifier) else None
        holds_values = TOKEN_PACKAGE.search(specifier) or "/colors/" in specifier or "preset" in specifier
        path = resolve_import(snapshot, importer, specifier)
        return path if path and path.endswith(_READABLE) and (holds_values or not is_installed(path)) else None

    def module(path: str) -> Module:
        if exported := _TAILWIND_MODULES.get(path.rpartition("/node_modules/")[2].removesuffix(".js")):
            return parse_module(path, f"module.exports = {exported}")
        return script_module(path, disk.text_or_empty(snapshot, path))

    return Files(resolve, module, lambda path: disk.text_or_empty(snapshot, path))


@query
def _library_themes(snapshot: Snapshot, path: str) -> tuple[Theme, ...]:
    if not THEME_MENTION.search(disk.bytes_or_empty(snapshot, path)):
        return ()
    return tuple(library_themes(_scripts(snapshot).open(path)))


@query
def _plain_theme(snapshot: Snapshot, path: str) -> TokenReading:
    try:
        disk.read_text(snapshot, path)
        file = _scripts(snapshot).open(path)
        reading = plain_theme(file)
    except SourceError as error:
        return TokenReading(problems=(evolve(error.diagnostic(path), severity="warning"),))
    return evolve(reading, problems=(*reading.problems, *filter(None, [file.module.syntax_error(path)])))


@query
def theme_readings(snapshot: Snapshot) -> tuple[TokenReading, ...]:
    files = token_files(snapshot)
    libraries = [library for library in ThemeLibrary if library in dependency_names(snapshot)]
    # Of several themes with no name, the one nearest to the top is most likely the whole application's.
    scripts = [*sorted(files.scripts, key=lambda path: path.count("/")), *files.previews] if libraries else []
    themes = [theme for path in scripts for theme in _library_themes(snapshot, path)]
    readings = [_library_reading(snapshot, library, themes) for library in libraries]
    readings.append(_tailwind_config(snapshot))
    # An object that a library or Tailwind is given has its tokens under their names.
    taken = {leaf.path for theme in themes for _, leaf in theme.tree.leaves()}
    taken |= {item.path for item in readings[-1].definitions}
    plain = (path for path in files.scripts if _THEME_FILE.search(below_root(snapshot, path)) and path not in taken)
    return (*readings, joined_plain_themes([_plain_theme(snapshot, path) for path in plain]))


def _library_reading(snapshot: Snapshot, library: ThemeLibrary, themes: list[Theme]) -> TokenReading:
    home = package_folder(snapshot, snapshot.root, library)
    defaults = _default_theme(snapshot, library, home) if home else ThemeTree()
    trees = trees_by_mode([theme for theme in themes if theme.library is library])
    problems = [gap for tree in trees.values() for gap in tree.gaps()]
    if not defaults.is_given and library is not ThemeLibrary.MANTINE:
        reason = "it is not installed" if home is None else "its files are not where they are expected"
        message = f"The default tokens of {library} are missing, since {reason}."
        problems.append(Diagnostic(f"{snapshot.root}/package.json", Span(), "tokens-unreadable", message, "warning"))
    version = _major_version(snapshot, home)
    by_mode = {mode: list(_tokens_of(library, tree, defaults, version)) for mode, tree in trees.items()}
    return TokenReading(tuple(item for item in as_modes(by_mode) if item.path), tuple(problems))


def _major_version(snapshot: Snapshot, home: str | None) -> int | None:
    found = re.match(r"\d+", package_at(snapshot, home).version or "") if home else None
    return int(found[0]) if found else None


def _tokens_of(
    library: ThemeLibrary, tree: ThemeTree, defaults: ThemeTree, major_version: int | None
) -> Iterator[Definition]:
    match library:
        case ThemeLibrary.MANTINE:
            return mantine_tokens(tree, major_version or _NEWEST_MANTINE)
        case ThemeLibrary.MUI:
            return mui_tokens(tree, defaults)
        case ThemeLibrary.CHAKRA:
            return chakra_tokens(tree, defaults)
        case ThemeLibrary.ANT_DESIGN:
            return ant_design_tokens(tree, defaults)


@saved_query
def _default_theme(snapshot: Snapshot, library: ThemeLibrary, home: str) -> ThemeTree:
    scripts = _scripts(snapshot)

    def opened(*stems: str, extensions: tuple[str, ...] = _MODULE_EXTENSIONS) -> File | None:
        paths = (with_extension(snapshot, f"{home}/{stem}", extensions) for stem in stems)
        return next((scripts.open(path) for path in paths if path), None)

    if library is ThemeLibrary.MUI:
        return mui_defaults(lambda name: opened(f"esm/styles/{name}", f"styles/{name}"))
    if library is ThemeLibrary.CHAKRA and (index := opened("dist/esm/theme/index")):
        return chakra_defaults(index)
    if library is ThemeLibrary.ANT_DESIGN and (seed := opened("es/theme/themes/seed")):
        interfaces = (opened(f"es/theme/interface/{name}", extensions=(".d.ts",)) for name in _ANT_DESIGN_INTERFACES)
        return ant_design_defaults(seed, [file for file in interfaces if file is not None])
    return ThemeTree()


@query
def _tailwind_config(snapshot: Snapshot) -> TokenReading:
    path = config_file(snapshot, snapshot.root, "tailwind.config")
    if path is None:
        return TokenReading()
    home = package_folder(snapshot, snapshot.root, "tailwindcss")
    config = script_tree(config_value(_scripts(snapshot).open(path)))
    return read_tailwind_config(config, _tailwind_defaults(snapshot, home) if home else ThemeTree())


@saved_query
def _tailwind_defaults(snapshot: Snapshot, home: str) -> ThemeTree:
    """Empty for version 4, whose defaults are in its style sheet."""
    if not disk.is_file(snapshot, f"{home}/{_TAILWIND_DEFAULTS}"):
        return ThemeTree()
    scripts = _scripts(snapshot)
    theme = member(config_value(scripts.open(f"{home}/{_TAILWIND_DEFAULTS}")), "theme")
    palette = config_value(scripts.open(f"{home}/colors.js"))
    sections = {name: member(theme, name) for name in CONFIG_SECTIONS}
    sections["colors"] = call(sections["colors"], [Record({"colors": palette})])
    return script_tree(Record(sections))
