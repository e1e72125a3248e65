"""What the Storybook, Vite and webpack configs say about finding files.

These settings are often made inside `viteFinal` or `webpackFinal`, so each is looked for by name, at any depth.
"""

import os
import re
from collections.abc import Iterator

from attrs import frozen
from tree_sitter import Node

from storyd.analysis.graph.model import Request
from storyd.analysis.graph.styles import style_requests
from storyd.analysis.js import nodes
from storyd.analysis.js.module import SCRIPT_EXTENSIONS, Module
from storyd.analysis.js.nodes import field, is_a, parts, text
from storyd.analysis.js.values import Evaluator, compile_js_regex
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
_SETTING = re.compile(rf"\b(?:{'|'.join((*_ENTRY_SETTINGS, *_STATIC_SETTINGS, *_OTHER_SETTINGS))})\b".encode())


@frozen
class Alias:
    pattern: re.Pattern[str]
    replacement: str

    def apply(self, specifier: str) -> str | None:
        match = self.pattern.search(specifier)
        if match is None:
            return None
        groups = dict(enumerate(match.groups(""), 1))
        replaced = re.sub(r"\$(\d)", lambda found: groups.get(int(found[1]), found[0]), self.replacement)
        return specifier[: match.start()] + replaced + specifier[match.end() :]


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
        for name, key, value in _settings(module):
            if name == "alias":
                aliases += _aliases(module, evaluator, key, value)
            elif name == "additionalData":
                preludes += style_requests(".scss", "\n".join(_strings(evaluator, value)))
            elif name in _ENTRY_SETTINGS:
                bases = _paths(evaluator, os.path.dirname(path), value)
                entries += [base + ending for base in bases for ending in ("", "/preset", "/preview")]
            elif name in _STATIC_SETTINGS:
                static_folders += _paths(evaluator, os.path.dirname(path), value)
            elif name == "viteConfigPath":
                found += [disk.resolved(snapshot.root, item) for item in _strings(evaluator, value)]
            else:
                folders += [disk.resolved(snapshot.root, item) for item in _strings(evaluator, value)]
        files += [
            item for item in dict.fromkeys(found) if item and item.endswith(SCRIPT_EXTENSIONS) and item not in files
        ]
    if any(path.startswith(f"{snapshot.root}/svelte.config") for path in files):
        aliases.append(_named_alias("$lib", f"{snapshot.root}/src/lib"))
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


def _settings(module: Module) -> Iterator[tuple[str, str | None, Node]]:
    """Each value given to a setting, with the key if it is given as in `alias['@'] = value`."""
    for match in _SETTING.finditer(module.source):
        word, name = module.root.descendant_for_byte_range(*match.span()), match[0].decode()
        parent = word.parent if word is not None else None
        if word is None or parent is None:
            continue
        values: list[Node | None] = []
        key, outer = None, parent.parent
        if word.type == "shorthand_property_identifier":
            values = [word]
        elif parent.type in ("pair", "method_definition"):
            values = [field(parent, "value") or field(parent, "body")]
        elif outer is not None and field(outer, "left") == parent:
            values = [field(outer, "right")]
        elif outer is not None and field(outer.parent, "left") == outer:
            key = text(field(outer, "property")) or nodes.string_value(field(outer, "index"))
            values = [field(outer.parent, "right")]
        elif outer is not None and nodes.called_name(outer.parent) in ("push", "unshift", "assign"):
            values = list(nodes.arguments(outer.parent))
        yield from ((name, key, value) for value in values if value is not None)


def _strings(evaluator: Evaluator, node: Node) -> list[str]:
    value = evaluator.evaluate(node)
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def _paths(evaluator: Evaluator, folder: str, node: Node) -> Iterator[str]:
    """Each path written anywhere in a setting, be it a list, a list of objects or a function."""
    if known := _strings(evaluator, node) if node.type != "array" else []:
        yield from (disk.resolved(folder, item) for item in known if item and not item.startswith("@"))
    elif nodes.key_name(field(node, "key")) not in ("to", "options"):
        yield from (path for part in parts(node) for path in _paths(evaluator, folder, part))


def _named_alias(name: str, replacement: str) -> Alias:
    """webpack ends a name with `$` to match it alone, and SvelteKit with `/*` to match what is below it."""
    name, replacement = name.removesuffix("/*"), replacement.removesuffix("/*")
    ending = "$" if name.endswith("$") else "" if name.endswith("/") else "(?=/|$)"
    return Alias(re.compile(f"^{re.escape(name.removesuffix('$'))}{ending}"), replacement + "/" * name.endswith("/"))


def _aliases(module: Module, evaluator: Evaluator, key: str | None, node: Node) -> Iterator[Alias]:
    if key is not None:
        yield from (_named_alias(key, target) for target in _strings(evaluator, node))
        return
    value = evaluator.evaluate(node)
    for item in value if isinstance(value, list) else [value]:
        pairs = [(item["find"], item.get("replacement"))] if isinstance(item, dict) and "find" in item else []
        for name, targets in pairs or (item.items() if isinstance(item, dict) else ()):
            for target in targets if isinstance(targets, list) else [targets]:
                if isinstance(name, str) and isinstance(target, str):
                    yield _named_alias(name, target)
    # A spread that cannot be read hides the members before it from the evaluator, which has no patterns either.
    literal = module.value_of(node)
    for item in parts(literal) if is_a(literal, "array") else [literal]:
        members = nodes.properties(item)
        if "find" not in members:
            yield from (alias for name, given in members.items() for alias in _aliases(module, evaluator, name, given))
        elif is_a(members["find"], "regex") and "replacement" in members:
            try:
                pattern = compile_js_regex(text(field(members["find"], "pattern")))
            except re.error:
                continue
            yield from (Alias(pattern, target) for target in _strings(evaluator, members["replacement"]))
