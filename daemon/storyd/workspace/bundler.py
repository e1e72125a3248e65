"""What the Storybook, Vite and webpack configs say about finding files."""

import os
import re
from collections.abc import Iterator

from attrs import frozen
from tree_sitter import Node

from storyd.analysis.graph.model import Request
from storyd.analysis.graph.styles import style_requests
from storyd.analysis.js import nodes
from storyd.analysis.js.bundler_config import Alias, find_settings, named_alias, read_aliases, strings_of
from storyd.analysis.js.module import SCRIPT_EXTENSIONS
from storyd.analysis.js.nodes import field, parts
from storyd.analysis.js.values import Evaluator
from storyd.workspace import disk
from storyd.workspace.resolve import (
    config_evaluator,
    config_file,
    installed_packages,
    is_installed,
    is_relative,
    resolve_file,
    resolve_import,
)
from storyd.workspace.settings import config_dir
from storyd.workspace.snapshot import Snapshot, query

# Files that tools find by name, in the project's folder or above it.
TOOL_CONFIG = re.compile(
    r"(vite|vitest|webpack|rsbuild|svelte|next|nuxt|postcss|tailwind|uno|panda|babel)\.(config|workspace)\.\w+"
    r"|\.(postcssrc|babelrc|swcrc|browserslistrc)(\.\w+)?|\.env(\.(local|development|test)(\.local)?)?|angular\.json"
)

_BUNDLER_CONFIGS = ("vite.config", "vitest.config", "webpack.config", "rsbuild.config", "svelte.config", "next.config")
_ENTRY_SETTINGS = ("addons", "previewAnnotations", "setupFiles", "globalSetup")
_STATIC_SETTINGS = ("staticDirs", "publicDir")
_OTHER_SETTINGS = ("alias", "modules", "loadPaths", "includePaths", "additionalData", "viteConfigPath")
_SETTINGS = (*_ENTRY_SETTINGS, *_STATIC_SETTINGS, *_OTHER_SETTINGS)


@frozen
class BundlerSettings:
    """`folders` are searched for bare names. `preludes` join every style sheet, and `entries` every story."""

    files: tuple[str, ...] = ()
    aliases: tuple[Alias, ...] = ()
    folders: tuple[str, ...] = ()
    preludes: tuple[Request, ...] = ()
    entries: tuple[str, ...] = ()
    static_folders: tuple[str, ...] = ()


@query
def bundler_settings(snapshot: Snapshot) -> BundlerSettings:
    known = [config_file(snapshot, snapshot.root, stem) for stem in _BUNDLER_CONFIGS]
    files = list(filter(None, [config_file(snapshot, config_dir(snapshot), "main"), *known]))
    aliases: list[Alias] = []
    folders: list[str] = []
    preludes: list[Request] = []
    entries: list[str] = []
    static_folders = [f"{snapshot.root}/public"]
    for path in files:
        module, evaluator = disk.module_at(snapshot, path), config_evaluator(snapshot, path)
        imported = [origin.specifier for origin in module.imports.values()]
        imported += re.findall(r"""require\(\s*['"]([^'"]+)""", module.source.decode())
        found = [resolve_import(snapshot, path, specifier) for specifier in imported if is_relative(specifier)]
        for name, key, value in find_settings(module, _SETTINGS):
            if name == "alias":
                aliases += read_aliases(module, evaluator, key, value)
            elif name == "additionalData":
                preludes += style_requests(".scss", "\n".join(strings_of(evaluator, value)))
            elif name in _ENTRY_SETTINGS:
                bases = _paths(evaluator, os.path.dirname(path), value)
                entries += [base + ending for base in bases for ending in ("", "/preset", "/preview")]
            elif name in _STATIC_SETTINGS:
                static_folders += _paths(evaluator, os.path.dirname(path), value)
            elif name == "viteConfigPath":
                found += [disk.resolved(snapshot.root, item) for item in strings_of(evaluator, value)]
            else:
                folders += [disk.resolved(snapshot.root, item) for item in strings_of(evaluator, value)]
        files += [
            item for item in dict.fromkeys(found) if item and item.endswith(SCRIPT_EXTENSIONS) and item not in files
        ]
    if any(path.startswith(f"{snapshot.root}/svelte.config") for path in files):
        aliases.append(named_alias("$lib", f"{snapshot.root}/src/lib"))
    own_folders = (folder for folder in dict.fromkeys(folders) if not folder.endswith("node_modules"))
    return BundlerSettings(
        tuple(files),
        tuple(dict.fromkeys(aliases)),
        tuple(own_folders),
        tuple(preludes),
        tuple(filter(None, (resolve_file(snapshot, base) for base in entries if not is_installed(base)))),
        tuple(static_folders),
    )


@query
def build_stamp(snapshot: Snapshot) -> tuple[object, ...]:
    """Changes with anything that a dev server or a test runner reads only when it starts."""
    names = disk.listing(snapshot, snapshot.root).files
    paths = [f"{snapshot.root}/{name}" for name in names if TOOL_CONFIG.fullmatch(name) or name.startswith("tsconfig")]
    folder = config_dir(snapshot)
    paths += [f"{folder}/{name}" for name in disk.listing(snapshot, folder).files if name.endswith(".html")]
    paths += [f"{snapshot.root}/package.json", *bundler_settings(snapshot).files]
    digests = [(path, disk.digest(snapshot, path)) for path in paths]
    return (*digests, config_file(snapshot, folder, "preview"), installed_packages(snapshot))


def _paths(evaluator: Evaluator, folder: str, node: Node) -> Iterator[str]:
    """Each path written anywhere in a setting, be it a list, a list of objects or a function."""
    if known := strings_of(evaluator, node) if node.type != "array" else []:
        yield from (disk.resolved(folder, item) for item in known if item and not item.startswith("@"))
    elif nodes.key_name(field(node, "key")) not in ("to", "options"):
        yield from (path for part in parts(node) for path in _paths(evaluator, folder, part))
