"""Storybook's config: read statically, and run only for the parts that are computed."""

import re
from typing import Any

from attrs import Factory, frozen

from storyd.analysis.diagnostics import Diagnostic, Severity, SourceError, Span
from storyd.analysis.index.csf import CSF_FILE
from storyd.analysis.index.entries import DEFAULT_TAGS, IndexRules
from storyd.analysis.index.preview import preview_tags
from storyd.analysis.index.specifiers import Specifier, read_specifier
from storyd.analysis.js.values import UNKNOWN_KEYS, Computed, compile_js_regex, find_computed, lookup
from storyd.workspace import disk
from storyd.workspace.project_code import ask_storybook
from storyd.workspace.resolve import config_file, evaluate_config, is_installed, is_relative, resolve_import
from storyd.workspace.settings import DiagnosedError, config_dir, settings
from storyd.workspace.snapshot import Snapshot, query
from storyd_shared.errors import StorydError
from storyd_shared.project import SETTINGS_FILE

_FRAMEWORK = re.compile(r"@storybook/(?:(?!builder)[\w-]+-(?:vite|webpack5)|angular|nextjs|sveltekit)\b")
_VARIABLE = re.compile(r"""process\.env(?:\??\.|\[["'])(\w+)""")
_DOCS_ADDON = re.compile(r"addon-(docs|essentials)")


@frozen
class StorybookConfig:
    main: str
    specifiers: tuple[Specifier, ...]
    rules: IndexRules
    framework: str | None = None
    addons: tuple[str, ...] = ()
    has_indexers: bool = False
    refs: dict[str, Any] = Factory(dict)
    diagnostics: tuple[Diagnostic, ...] = ()


@frozen
class Indexer:
    test: re.Pattern[str]
    is_csf: bool


@query
def main_file(snapshot: Snapshot) -> str:
    folder = config_dir(snapshot)
    path = config_file(snapshot, folder, "main")
    if path is None:
        remedy = "Name Storybook's config folder with -c, or with `configDir` in storyd.json."
        raise StorydError("config-missing", f"There is no main.js or main.ts in {folder}. {remedy}")
    return path


@query
def static_main(snapshot: Snapshot) -> Any:
    path = main_file(snapshot)
    try:
        disk.read_bytes(snapshot, path)
    except SourceError as error:
        raise DiagnosedError("config-invalid", snapshot, (error.diagnostic(path),)) from None
    return evaluate_config(snapshot, path)


def ask_config(snapshot: Snapshot, request: dict[str, Any]) -> dict[str, Any] | StorydError:
    main = main_file(snapshot)
    variables = _environment_variables(snapshot)
    try:
        return ask_storybook(snapshot, {"main": main, "csfPattern": CSF_FILE.pattern, **request}, variables)
    except StorydError as error:
        return error


@query
def _environment_variables(snapshot: Snapshot) -> tuple[str, ...]:
    """Those that the config names, and that its child process is therefore given."""
    files: set[str] = set()
    _track_imports(snapshot, main_file(snapshot), files)
    return tuple(sorted({name for path in files for name in _VARIABLE.findall(disk.text_or_empty(snapshot, path))}))


def _track_imports(snapshot: Snapshot, path: str, seen: set[str]) -> None:
    """The child reports what it loaded, but not a file that was missing or that Storybook's own loader read."""
    seen.add(path)
    module = disk.module_at(snapshot, path)
    for specifier in filter(is_relative, (origin.specifier for origin in module.imports.values())):
        target = resolve_import(snapshot, path, specifier)
        if target and target not in seen and not is_installed(target):
            _track_imports(snapshot, target, seen)


@query
def evaluated_main(snapshot: Snapshot) -> dict[str, Any] | str:
    """The config as Node computes it, or the reason why it cannot."""
    reply = ask_config(snapshot, {})
    if isinstance(reply, StorydError):
        return reply.message
    return {key: reply.get(key) for key in ("stories", "docs", "refs", "indexers")}


@query
def project_indexers(snapshot: Snapshot) -> tuple[Indexer, ...] | str:
    evaluated = evaluated_main(snapshot)
    if isinstance(evaluated, str):
        return evaluated
    try:
        return tuple(
            Indexer(compile_js_regex(row["source"], row["flags"]), row["isCsf"]) for row in evaluated["indexers"]
        )
    except re.error as error:
        return f"The pattern of an indexer cannot be read: {error}."


@query
def storybook_config(snapshot: Snapshot) -> StorybookConfig:
    if settings(snapshot).refs and config_file(snapshot, config_dir(snapshot), "main") is None:
        # A team that only uses someone else's design system has no Storybook of its own.
        return StorybookConfig(f"{snapshot.root}/{SETTINGS_FILE}", (), IndexRules(snapshot.root))
    main, static = main_file(snapshot), static_main(snapshot)
    suspicion = disk.module_at(snapshot, main).syntax_error(main)
    diagnostics = [suspicion] if suspicion else []

    def value(key: str, *inner: str) -> Any:
        found = lookup(static, key, *inner)
        computed = find_computed(found)
        if computed is None:
            return found
        evaluated = evaluated_main(snapshot)
        if not isinstance(evaluated, str):
            if key == "stories" and (variables := _environment_variables(snapshot)):
                message = f"`stories` may depend on {', '.join(variables)}, as set when the daemon started."
                remedy = "After changing that, run `storyd stop`."
                diagnostics.append(
                    Diagnostic(computed.path, computed.span, "config-computed", f"{message} {remedy}", "warning")
                )
            return lookup(evaluated, key, *inner)
        message = f"`{'.'.join((key, *inner))}` is computed, and what it adds is missing. {evaluated}"
        severity: Severity = "error" if key == "stories" else "warning"
        diagnostics.append(Diagnostic(computed.path, computed.span, "config-computed", message, severity))
        return [item for item in found if not find_computed(item)] if isinstance(found, list) else None

    stories, docs_name, refs = value("stories"), value("docs", "defaultName"), value("refs")
    specifiers = []
    for entry in stories if isinstance(stories, list) else ():
        specifier = read_specifier(entry, config_dir(snapshot), lambda path: disk.kind(snapshot, path) == "folder")
        if specifier is None:
            message = f"An entry of `stories` is neither a glob nor an object with a `directory`: {entry!r}."
            diagnostics.append(Diagnostic(main, Span(), "config-invalid", message))
        else:
            specifiers.append(specifier)
    if not specifiers and not refs and not any(item.severity == "error" for item in diagnostics):
        diagnostics.append(Diagnostic(main, Span(), "config-invalid", "The config needs a list of `stories`."))

    listed = lookup(static, "addons")
    addons = [_package_name(addon) for addon in listed] if isinstance(listed, list) else []
    # An addon whose name is computed is far more often addon-docs than autodocs are tagged without it.
    may_have_docs = isinstance(listed, Computed) or any(not name or _DOCS_ADDON.search(name) for name in addons)
    return StorybookConfig(
        main,
        tuple(specifiers),
        IndexRules(
            snapshot.root,
            (*DEFAULT_TAGS, *_preview_tags(snapshot, diagnostics)),
            docs_name if isinstance(docs_name, str) else "Docs",
            autodocs=may_have_docs or lookup(static, "docs") is not None,
        ),
        framework=_package_name(lookup(static, "framework")) or _mentioned_framework(snapshot, main),
        addons=tuple(filter(None, addons)),
        has_indexers=lookup(static, "experimental_indexers") is not None,
        refs={key: ref for key, ref in refs.items() if key != UNKNOWN_KEYS} if isinstance(refs, dict) else {},
        diagnostics=tuple(diagnostics),
    )


def _package_name(entry: Any) -> str | None:
    name = lookup(entry, "name") if isinstance(entry, dict) else entry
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
