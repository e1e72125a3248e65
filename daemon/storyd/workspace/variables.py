"""Which of the client's environment variables are meant for the project's Storybook and Vitest."""

import os
import re
from collections.abc import Iterable, Iterator

from storyd.analysis.js import nodes
from storyd.workspace import disk
from storyd.workspace.bundler import bundler_settings
from storyd.workspace.environment import client_environment
from storyd.workspace.pnp import node_options
from storyd.workspace.settings import config_dir
from storyd.workspace.snapshot import Snapshot, query

# Bundlers hand these to the project's source, and test tools take their settings from them.
_USUAL_PREFIXES = ("STORYBOOK_", "VITE_", "VITEST_", "PLAYWRIGHT_", "PUBLIC_", "NEXT_PUBLIC_", "REACT_APP_")
_CONFIG_SCRIPT = re.compile(r"(.+\.(config|workspace|setup)|main|preview|manager|middleware)\.[cm]?[jt]sx?")
_ENV_FILE = re.compile(r"\.env(\..+)?")
_NAMING_NODES = ("property_identifier", "shorthand_property_identifier_pattern", "string_fragment")
_ASSIGNMENT = re.compile(r"^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*[=:](.*)", re.M)
_VALUE_BEFORE_COMMENT = re.compile(r"""\s*(?:"[^"]*"|'[^']*'|[^#]*)""")
_EXPANSION = re.compile(r"(?<!\\)\$\{?(\w+)")


def project_variables(snapshot: Snapshot, folders: Iterable[str] = ()) -> dict[str, str]:
    """Gives the variables that docs/security.md lists. `folders` may hold configs, as the root and config folder do.

    The result depends on who asks, so no query may call this.
    """
    given = client_environment.get()
    paths = set(bundler_settings(snapshot).files)
    for folder in {snapshot.root, config_dir(snapshot), *folders}:
        for name in disk.listing(snapshot, folder).files:
            if _CONFIG_SCRIPT.fullmatch(name) or _ENV_FILE.fullmatch(name):
                paths.add(f"{folder}/{name}")
    named = set(re.findall(r"\w+", given.get("STORYD_PASS_ENV", "")))
    for path in paths:
        named |= names_in(snapshot, path)
    # An empty prefix would match every secret. Vite refuses it too.
    prefixes = (*_USUAL_PREFIXES, *filter(None, bundler_settings(snapshot).env_prefixes))
    passed = {name: value for name, value in given.items() if name in named or name.startswith(prefixes)}
    return passed | node_options(snapshot, given.get("NODE_OPTIONS", ""))


def assigned_variables(snapshot: Snapshot) -> list[tuple[str, str]]:
    """Gives each name and value that the project's .env files set."""
    found = []
    for folder in {snapshot.root, config_dir(snapshot), os.path.dirname(config_dir(snapshot))}:
        for name in filter(_ENV_FILE.fullmatch, disk.listing(snapshot, folder).files):
            for key, rest in _ASSIGNMENT.findall(disk.text_or_empty(snapshot, f"{folder}/{name}")):
                if value := _VALUE_BEFORE_COMMENT.match(rest):
                    found.append((key, value[0].strip().strip("\"'")))
    return found


@query
def names_in(snapshot: Snapshot, path: str) -> frozenset[str]:
    """Gives the words by which a file could read a variable. A comment or a sentence in a string reads none."""
    if _ENV_FILE.fullmatch(path.rpartition("/")[2]):
        return frozenset(_set_or_expanded(disk.text_or_empty(snapshot, path)))
    found = nodes.descendants(disk.module_at(snapshot, path).root)
    words = (nodes.text(node) for node in found if node.type in _NAMING_NODES)
    # A bundler's `define` spells a variable as the key 'process.env.NAME'.
    return frozenset(word.removeprefix("process.env.") for word in words)


def _set_or_expanded(env_file: str) -> Iterator[str]:
    for name, rest in _ASSIGNMENT.findall(env_file):
        yield name
        if value := _VALUE_BEFORE_COMMENT.match(rest):
            yield from _EXPANSION.findall(value[0])
