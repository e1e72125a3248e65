"""What the Storybook, Vite and webpack configs say about finding files."""

import os
import re
from collections.abc import Iterator
from functools import partial

from attrs import Factory, define, frozen
from tree_sitter import Node

from storyd.analysis.bundler_config import Alias, Setting, find_settings, named_alias, read_aliases, strings_of
from storyd.analysis.evaluation.data import Data, config_data, config_value
from storyd.analysis.evaluation.evaluate import expression_at, member
from storyd.analysis.evaluation.values import File, Files, Value
from storyd.analysis.graph.model import Request
from storyd.analysis.graph.styles import style_requests
from storyd.analysis.js import nodes
from storyd.analysis.js.module import SCRIPT_EXTENSIONS
from storyd.analysis.js.nodes import field, parts
from storyd.analysis.specifiers import is_relative, quoted_specifiers
from storyd.workspace import disk
from storyd.workspace.file_lookup import config_file, first_file, resolve_file
from storyd.workspace.packages import is_installed, package_candidates
from storyd.workspace.settings import config_dir
from storyd.workspace.snapshot import Snapshot, query

# Storybook loads the first kind by itself. The others hold for tests or for the app, and perhaps for stories too.
_STORYBOOK_CONFIGS = ("vite.config", "svelte.config", "rsbuild.config")
_OTHER_CONFIG = re.compile(r"(?:vite|vitest|webpack|next)(?:[.-]\w+)*\.config(?:\.\w+)*\.[cm]?[jt]s")
_ENTRY_SETTINGS = ("addons", "previewAnnotations", "setupFiles", "globalSetup")
_STATIC_SETTINGS = ("staticDirs", "publicDir")
_STYLE_FOLDER_SETTINGS = ("loadPaths", "includePaths")
_ALIAS_SETTINGS = ("alias", "namespaces")
_STRING_SETTINGS = (*_STYLE_FOLDER_SETTINGS, "modules", "additionalData", "viteConfigPath", "envPrefix")
_SETTINGS = (*_ENTRY_SETTINGS, *_STATIC_SETTINGS, *_ALIAS_SETTINGS, *_STRING_SETTINGS)


@frozen
class BundlerSettings:
    # The configs, and the repository's own scripts that they import.
    files: tuple[str, ...]
    aliases: tuple[Alias, ...]
    # Those of configs that Storybook does not load by itself. They often lead to mocks, so packages come first.
    other_aliases: tuple[Alias, ...]
    # Bare names are also looked for in these, and those in style sheets in `style_folders` too.
    folders: tuple[str, ...]
    style_folders: tuple[str, ...]
    # These join every style sheet, and `entries` every story.
    preludes: tuple[Request, ...]
    entries: tuple[str, ...]
    static_folders: tuple[str, ...]
    env_prefixes: tuple[str, ...]


@query
def bundler_settings(snapshot: Snapshot) -> BundlerSettings:
    root, configs = snapshot.root, _ConfigReader(snapshot)
    configs.read(config_file(snapshot, config_dir(snapshot), "main"))
    for stem in _STORYBOOK_CONFIGS:
        configs.read(config_file(snapshot, root, stem))
    if config_file(snapshot, root, "svelte.config"):
        configs.aliases.append(named_alias("$lib", f"{root}/src/lib"))
    aliases = tuple(dict.fromkeys(configs.aliases))
    for name in filter(_OTHER_CONFIG.fullmatch, disk.listing(snapshot, root).files):
        configs.read(f"{root}/{name}")

    entries = (resolve_file(snapshot, base) for base in configs.entries if not is_installed(base))
    return BundlerSettings(
        files=tuple(configs.files),
        aliases=aliases,
        other_aliases=tuple(alias for alias in dict.fromkeys(configs.aliases) if alias not in aliases),
        folders=configs.folders_of("modules"),
        style_folders=configs.folders_of(*_STYLE_FOLDER_SETTINGS),
        preludes=style_requests(".scss", "\n".join(configs.strings_of("additionalData"))),
        entries=tuple(filter(None, entries)),
        static_folders=(f"{root}/public", *configs.static_folders),
        env_prefixes=configs.strings_of("envPrefix"),
    )


@define
class _ConfigReader:
    """Gathers the settings of configs, and of all that they import."""

    snapshot: Snapshot
    files: list[str] = Factory(list)
    aliases: list[Alias] = Factory(list)
    entries: list[str] = Factory(list)
    static_folders: list[str] = Factory(list)
    _strings: dict[str, list[str]] = Factory(dict)

    def strings_of(self, *names: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(item for name in names for item in self._strings.get(name, ())))

    def folders_of(self, *names: str) -> tuple[str, ...]:
        folders = (disk.resolved(self.snapshot.root, item) for item in self.strings_of(*names))
        return tuple(folder for folder in folders if not folder.endswith("node_modules"))

    def read(self, config: str | None) -> None:
        pending = [config]
        while pending:
            path = pending.pop(0)
            if path is None or path in self.files or not path.endswith(SCRIPT_EXTENSIONS):
                continue
            self.files.append(path)
            script = config_script(self.snapshot, path)
            for setting in find_settings(script.module, _SETTINGS):
                self._take(script, setting)
            if path == config:
                # A shared function may build the aliases from what this file passes to it.
                self.aliases += read_aliases(member(config_value(script), "resolve", "alias"))
            imported = quoted_specifiers(disk.text_or_empty(self.snapshot, path))
            pending += [_own_import(self.snapshot, path, specifier) for specifier in imported]
            pending += [disk.resolved(self.snapshot.root, item) for item in self.strings_of("viteConfigPath")]

    def _take(self, script: File, setting: Setting) -> None:
        name, value = setting.name, expression_at(script, setting.value)
        if name in _ALIAS_SETTINGS:
            self.aliases += [self._placed(script.path, name, alias) for alias in _aliases(value, setting.key)]
        elif name in _ENTRY_SETTINGS:
            bases = _paths(script, setting.value)
            self.entries += [base + ending for base in bases for ending in ("", "/preset", "/preview")]
        elif name in _STATIC_SETTINGS:
            self.static_folders += _paths(script, setting.value)
        else:
            self._strings.setdefault(name, []).extend(strings_of(value))

    def _placed(self, path: str, setting: str, alias: Alias) -> Alias:
        """SvelteKit's aliases and Twig's namespaces name folders from the root, where others would name packages."""
        is_namespace = setting == "namespaces"
        if alias.name is None or not (is_namespace or os.path.basename(path).startswith("svelte.config")):
            return alias
        name = f"@{alias.name.removeprefix('@')}" if is_namespace else alias.name
        return named_alias(name, disk.resolved(self.snapshot.root, alias.replacement))


def _aliases(value: Value, key: str | None) -> list[Alias]:
    return list(read_aliases(value)) if key is None else [named_alias(key, target) for target in strings_of(value)]


def _own_import(snapshot: Snapshot, importer: str, specifier: str) -> str | None:
    """The repository's own file that a config imports. Node loads configs, so no alias applies."""
    folder = os.path.dirname(importer)
    if is_relative(specifier):
        return resolve_file(snapshot, disk.resolved(folder, specifier))
    found = package_candidates(snapshot, folder, specifier, enters_dependencies=False)
    return first_file(snapshot, (item.path for item in found if not is_installed(item.path)))


def evaluate_config(snapshot: Snapshot, path: str) -> Data:
    """A config file's value. What cannot be read statically is Computed."""
    return config_data(config_script(snapshot, path))


def config_script(snapshot: Snapshot, path: str) -> File:
    """A config, ready to be evaluated with the repository's own files that it imports. It serves one query."""

    def resolve(importer: str, specifier: str) -> str | None:
        target = _own_import(snapshot, importer, specifier)
        return target if target and target.endswith((*SCRIPT_EXTENSIONS, ".json")) else None

    module, text = partial(disk.module_at, snapshot), partial(disk.text_or_empty, snapshot)
    return Files(resolve, module, text, working_dir=snapshot.root).open(path)


def _paths(script: File, setting: Node) -> Iterator[str]:
    """Each path written anywhere in a setting, be it a list, a list of objects or a function."""
    pending = [setting]
    while pending:
        node = pending.pop()
        known = [] if node.type == "array" else strings_of(expression_at(script, node))
        yield from (disk.resolved(os.path.dirname(script.path), item) for item in known if not item.startswith("@"))
        if not known and nodes.key_name(field(node, "key")) not in ("to", "options"):
            pending += reversed(parts(node))
