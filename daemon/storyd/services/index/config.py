"""Storybook's config: read statically, and run only for the parts that are computed."""

import re
from collections.abc import Iterator

from attrs import Factory, frozen

from storyd.analysis.diagnostics import Diagnostic, Severity, SourceError, Span
from storyd.analysis.evaluation.data import UNKNOWN_KEYS, Computed, Data, find_computed, lookup
from storyd.analysis.index.csf import CSF_FILE
from storyd.analysis.index.entries import DEFAULT_TAGS, IndexRules
from storyd.analysis.index.preview import preview_tags
from storyd.analysis.index.specifiers import Specifier, read_specifier
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Module
from storyd.analysis.js.regex import compile_js_regex
from storyd.workspace import disk
from storyd.workspace.bundler import evaluate_config
from storyd.workspace.packages import package_at, package_folder
from storyd.workspace.project_code import ask_storybook
from storyd.workspace.resolve import config_file, is_installed, is_relative, resolve_import
from storyd.workspace.settings import DiagnosedError, config_dir, settings
from storyd.workspace.snapshot import Snapshot, query
from storyd_shared.errors import StorydError
from storyd_shared.project import DEFAULT_CONFIG_DIR, SETTINGS_FILE

NEEDS_STORYBOOK = "Drawing needs a Storybook, and this project has none. Add one with `npm create storybook@latest`."

_FRAMEWORK = re.compile(r"@storybook/(?:(?!builder)[\w-]+-(?:vite|webpack5)|angular|nextjs|sveltekit)\b")
_WRAPPED_NAME = re.compile(r"""[\w$.]+\(\s*["']([@\w./-]+)["']\s*,?\s*\)""")
_PACKAGE_LOOKUP = re.compile(r"\b(?:require|meta)\.resolve\(")
_DOCS_ADDON = re.compile(r"addon-(docs|essentials)")


@frozen
class StorybookConfig:
    main: str
    specifiers: tuple[Specifier, ...]
    rules: IndexRules
    framework: str | None = None
    addons: tuple[str, ...] = ()
    has_indexers: bool = False
    refs: dict[str, Data] = Factory(dict)
    diagnostics: tuple[Diagnostic, ...] = ()


@frozen
class Indexer:
    test: re.Pattern[str]
    is_csf: bool


@frozen
class Indexers:
    """The indexers that the config lists, or why they are not known."""

    all: tuple[Indexer, ...] = ()
    failure: str | None = None


@frozen
class EvaluatedMain:
    """The config as Node computes it, or why it cannot."""

    settings: Data = None
    failure: str | None = None


@query
def main_file(snapshot: Snapshot) -> str:
    folder = config_dir(snapshot)
    path = config_file(snapshot, folder, "main")
    if path is None:
        remedy = "Name Storybook's config folder with -c, or with `configDir` in storyd.json."
        raise StorydError("config-missing", f"There is no main.js or main.ts in {folder}. {remedy}")
    return path


@query
def static_main(snapshot: Snapshot) -> Data:
    """The config, as far as it can be read without running it."""
    path = main_file(snapshot)
    try:
        disk.read_text(snapshot, path)
    except SourceError as error:
        raise DiagnosedError("config-invalid", snapshot, (error.diagnostic(path),)) from None
    return evaluate_config(snapshot, path)


def ask_config(snapshot: Snapshot, **request: Data) -> Data:
    """Has Node load the config. Raises StorydError if it cannot."""
    question = {"main": main_file(snapshot), "csfPattern": CSF_FILE.pattern, **request}
    return ask_storybook(snapshot, question, _environment_variables(snapshot))


@query
def _environment_variables(snapshot: Snapshot) -> tuple[str, ...]:
    """Those that the config names, and that its child process is therefore given."""
    files: set[str] = set()
    _track_imports(snapshot, main_file(snapshot), files)
    return tuple(sorted({name for path in files for name in _variables_read(disk.module_at(snapshot, path))}))


def _variables_read(module: Module) -> Iterator[str]:
    """The names in `process.env.NAME`, `process.env['NAME']` and `const { NAME } = process.env`."""
    for mention in module.mentions("process"):
        if nodes.dotted_name(mention.parent) != ("process", "env") or mention.parent is None:
            continue
        use = mention.parent.parent
        key = nodes.key_name(nodes.field(use, "property")) or nodes.string_value(nodes.field(use, "index"))
        yield from [key] if key else nodes.properties_of_pattern(nodes.field(use, "name"))


def _track_imports(snapshot: Snapshot, path: str, seen: set[str]) -> None:
    """The child reports what it loaded, but not a file that was missing or that Storybook's own loader read."""
    seen.add(path)
    module = disk.module_at(snapshot, path)
    for specifier in filter(is_relative, (origin.specifier for origin in module.imports.values())):
        target = resolve_import(snapshot, path, specifier)
        if target and target not in seen and not is_installed(target):
            _track_imports(snapshot, target, seen)


@query
def evaluated_main(snapshot: Snapshot) -> EvaluatedMain:
    try:
        reply = ask_config(snapshot)
    except StorydError as error:
        return EvaluatedMain(failure=error.message)
    return EvaluatedMain({key: lookup(reply, key) for key in ("stories", "docs", "refs", "indexers")})


@query
def declared_indexers(snapshot: Snapshot) -> Indexers:
    evaluated = evaluated_main(snapshot)
    rows = lookup(evaluated.settings, "indexers")
    try:
        return Indexers(tuple(map(_indexer, rows)) if isinstance(rows, list) else (), evaluated.failure)
    except re.error as error:
        return Indexers(failure=f"The pattern of an indexer cannot be read: {error}.")


def _indexer(row: Data) -> Indexer:
    pattern = compile_js_regex(str(lookup(row, "source")), str(lookup(row, "flags")))
    return Indexer(pattern, is_csf=bool(lookup(row, "isCsf")))


@query
def has_storybook(snapshot: Snapshot) -> bool:
    """False for a project that has no config folder and names none. A wrong name is an error, and no such project."""
    folder = config_dir(snapshot)
    if config_file(snapshot, folder, "main") is not None:
        return True
    is_named = snapshot.workspace.config_dir_override or folder != f"{snapshot.root}/{DEFAULT_CONFIG_DIR}"
    is_expected = is_named or disk.kind(snapshot, folder) == "folder"
    return bool(is_expected) and not settings(snapshot).refs


@query
def storybook_config(snapshot: Snapshot) -> StorybookConfig:
    if not has_storybook(snapshot):
        return StorybookConfig(f"{snapshot.root}/{SETTINGS_FILE}", (), IndexRules(snapshot.root))
    main, static = main_file(snapshot), static_main(snapshot)
    suspicion = disk.module_at(snapshot, main).syntax_error(main)
    diagnostics = [suspicion] if suspicion else []
    stories = _setting(snapshot, ("stories",), diagnostics)
    docs_name = _setting(snapshot, ("docs", "defaultName"), diagnostics)
    refs = _setting(snapshot, ("refs",), diagnostics)
    specifiers = _specifiers(snapshot, stories, diagnostics)
    if not specifiers and not refs and not any(item.severity == "error" for item in diagnostics):
        diagnostics.append(Diagnostic(main, Span(), "config-invalid", "The config needs a list of `stories`."))
    rules = _index_rules(snapshot, docs_name, diagnostics)
    return StorybookConfig(
        main,
        specifiers,
        rules,
        framework=_package_name(lookup(static, "framework")) or _mentioned_framework(snapshot, main),
        addons=tuple(filter(None, _addon_names(static))),
        has_indexers=lookup(static, "experimental_indexers") is not None,
        refs=_known_members(refs),
        diagnostics=tuple(diagnostics),
    )


def _index_rules(snapshot: Snapshot, docs_name: Data, diagnostics: list[Diagnostic]) -> IndexRules:
    static = static_main(snapshot)
    switch = lookup(static, "docs", "autodocs")
    # Storybook 9 dropped this setting, and goes by tags alone.
    is_switched = isinstance(switch, bool) and (storybook_version(snapshot) or "").partition(".")[0] == "8"
    implied_tags = ("autodocs",) if is_switched and switch else ()
    return IndexRules(
        snapshot.root,
        (*DEFAULT_TAGS, *_preview_tags(snapshot, diagnostics), *implied_tags),
        docs_name if isinstance(docs_name, str) else "Docs",
        autodocs=bool(switch) if is_switched else _may_have_autodocs(static),
    )


def storybook_version(snapshot: Snapshot) -> str | None:
    """The version that is installed, or else the one that package.json asks for."""
    home = package_folder(snapshot, snapshot.root, "storybook")
    declared = package_at(snapshot, snapshot.root).dependencies.get("storybook")
    installed = package_at(snapshot, home).version if home else None
    found = re.search(r"\d+(\.\d+)*", f"{installed} {declared}")
    return found[0] if found else None


def _setting(snapshot: Snapshot, keys: tuple[str, ...], diagnostics: list[Diagnostic]) -> Data:
    """A value of the config. Node is asked for one that is computed, and failing that its known part is given."""
    found, is_stories = lookup(static_main(snapshot), *keys), keys == ("stories",)
    computed = find_computed(found)
    if is_stories and computed is None and _lies_in_a_package(snapshot, found):
        computed = Computed()
    if computed is None:
        return found
    path = computed.path or main_file(snapshot)
    evaluated = evaluated_main(snapshot)
    if evaluated.failure is not None:
        message = f"`{'.'.join(keys)}` is computed, and what it adds is missing. {evaluated.failure}"
        severity: Severity = "error" if is_stories else "warning"
        diagnostics.append(Diagnostic(path, computed.span, "config-computed", message, severity))
        return [item for item in found if not find_computed(item)] if isinstance(found, list) else None
    if is_stories and (variables := _environment_variables(snapshot)):
        message = f"`stories` may depend on {', '.join(variables)}, as set when the daemon started."
        remedy = "After changing that, run `storyd stop`."
        diagnostics.append(Diagnostic(path, computed.span, "config-computed", f"{message} {remedy}", "warning"))
    return lookup(evaluated.settings, *keys)


def _lies_in_a_package(snapshot: Snapshot, stories: Data) -> bool:
    """Whether `require.resolve` may have found a folder of stories. Read statically, it gives only a package's name."""
    entries = stories if isinstance(stories, list) else []
    paths = (lookup(entry, "directory") or entry for entry in entries)
    if not any(isinstance(path, str) and not path.startswith((".", "/")) for path in paths):
        return False
    return _PACKAGE_LOOKUP.search(disk.text_or_empty(snapshot, main_file(snapshot))) is not None


def _specifiers(snapshot: Snapshot, stories: Data, diagnostics: list[Diagnostic]) -> tuple[Specifier, ...]:
    specifiers = []
    for entry in stories if isinstance(stories, list) else ():
        specifier = read_specifier(entry, config_dir(snapshot), lambda path: disk.kind(snapshot, path) == "folder")
        if specifier is None:
            message = f"An entry of `stories` is neither a glob nor an object with a `directory`: {entry!r}."
            diagnostics.append(Diagnostic(main_file(snapshot), Span(), "config-invalid", message))
        else:
            specifiers.append(specifier)
    return tuple(specifiers)


def _known_members(data: Data) -> dict[str, Data]:
    return {key: value for key, value in data.items() if key != UNKNOWN_KEYS} if isinstance(data, dict) else {}


def _addon_names(static: Data) -> list[str | None]:
    """None stands for an addon whose name is computed."""
    listed = lookup(static, "addons")
    if isinstance(listed, Computed):
        return [None]
    return [_package_name(addon) for addon in listed] if isinstance(listed, list) else []


def _may_have_autodocs(static: Data) -> bool:
    # An addon whose name is computed is far more often addon-docs than autodocs are tagged without it.
    has_addon = any(name is None or _DOCS_ADDON.search(name) for name in _addon_names(static))
    return has_addon or lookup(static, "docs") is not None


def _package_name(entry: Data) -> str | None:
    """The package of a framework or an addon. A helper that only finds its folder need not be understood."""
    name = lookup(entry, "name") if isinstance(entry, dict) else entry
    if isinstance(name, Computed):
        wrapped = _WRAPPED_NAME.fullmatch(name.code)
        return wrapped[1] if wrapped and "storybook" in wrapped[1] else None
    return name if isinstance(name, str) else None


def _mentioned_framework(snapshot: Snapshot, main: str) -> str | None:
    """For a framework whose name goes through a helper of the project's own."""
    found = _FRAMEWORK.search(disk.text_or_empty(snapshot, main))
    return found[0] if found else None


def _preview_tags(snapshot: Snapshot, diagnostics: list[Diagnostic]) -> list[str]:
    path = config_file(snapshot, config_dir(snapshot), "preview")
    if path is None:
        return []
    tags, computed = preview_tags(disk.module_at(snapshot, path))
    if computed is not None:
        message = "Storybook ignores these tags, since they are not written out as strings in this file."
        diagnostics.append(Diagnostic(path, computed, "config-computed", message, "warning"))
    return tags
