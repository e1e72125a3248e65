"""The options and the global declarations with which a file is compiled."""

import os
import re
from typing import Any

from attrs import frozen

from storyd.workspace import disk
from storyd.workspace.compiler.evidence import Aliases
from storyd.workspace.facts import Reader
from storyd.workspace.resolve import bundler_aliases
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.tsconfig import TsConfig, read_tsconfig, tsconfig_for
from storyd.workspace.walk import source_files

# Whatever the project builds with, its props are read as a bundler and strict mode see them.
# Enums are numbers here: ESNext, ESNext, bundler and react-jsx.
_FIXED = {"target": 99, "module": 99, "moduleResolution": 100, "jsx": 4}
_FIXED |= dict.fromkeys(
    ("strict", "allowJs", "noEmit", "skipLibCheck", "resolveJsonModule", "allowImportingTsExtensions"), True
)
_KEPT_LISTS = ("types", "typeRoots", "rootDirs", "customConditions", "moduleSuffixes")
_AUGMENTATION = re.compile(rb"""^declare\s+(?:global|module\s+["'])""", re.M)
_TEST_FILE = re.compile(r"\.(test|spec|stories|story|cy)\.|/__(tests|mocks)__/|/(jest|vitest)[.-]setup|/setupTests\.")


@frozen
class Setup:
    options: dict[str, Any]
    aliases: Aliases
    global_files: tuple[str, ...]


def _read_augments(path: str) -> bool:
    try:
        with open(path, "rb", buffering=0) as file:
            content = file.read(disk.MAX_FILE_BYTES)
    except OSError:
        return False
    return b"declare" in content and _AUGMENTATION.search(content) is not None


_AUGMENTS = Reader(_read_augments)


def setup_for(snapshot: Snapshot, path: str) -> Setup:
    package = disk.nearest(snapshot, os.path.dirname(path), "package.json")
    return _setup(snapshot, tsconfig_for(snapshot, path).path, os.path.dirname(package) if package else snapshot.root)


@query
def _setup(snapshot: Snapshot, tsconfig: str | None, package: str) -> Setup:
    config = read_tsconfig(snapshot, tsconfig) if tsconfig else TsConfig()
    aliases = bundler_aliases(snapshot) | config.aliases
    options: dict[str, Any] = {**_FIXED, "paths": aliases, "pathsBasePath": package}
    for name in _KEPT_LISTS:
        if isinstance(config.options.get(name), list):
            options[name] = [item for item in config.options[name] if isinstance(item, str)]
    if isinstance(config.options.get("jsxImportSource"), str):
        options["jsxImportSource"] = config.options["jsxImportSource"]
    if tsconfig:
        options["configFilePath"] = tsconfig
    frozen_aliases = tuple((alias, tuple(targets)) for alias, targets in aliases.items())
    return Setup(options, frozen_aliases, _global_files(snapshot, config, package))


def _global_files(snapshot: Snapshot, config: TsConfig, package: str) -> tuple[str, ...]:
    """Files that change types without being imported: declaration files, and augmentations such as a theme's."""

    def is_listed(path: str) -> bool:
        return config.path is None or config.lists(path)

    found = [
        path
        for path in source_files(snapshot, package)
        if path.endswith((".ts", ".tsx"))
        and not _TEST_FILE.search(path)
        and (_is_global_script(snapshot, path) if path.endswith(".d.ts") else snapshot.read(_AUGMENTS, path))
        and is_listed(path)
    ]
    for pattern in (*config.files, *config.include):
        base = pattern.partition("*")[0].rstrip("/")
        if base.endswith(".d.ts") and disk.is_file(snapshot, base):
            found.append(base)
        elif not (f"{base}/".startswith(f"{package}/") or package.startswith(f"{base}/")):
            found += [path for path in source_files(snapshot, base) if path.endswith(".d.ts") and is_listed(path)]
    return tuple(sorted(set(found)))


@query
def _is_global_script(snapshot: Snapshot, path: str) -> bool:
    """A declaration file that only exports, as built ones do, matters only to those that import it."""
    content = disk.bytes_or_empty(snapshot, path)
    return _AUGMENTATION.search(content) is not None or re.search(rb"^export\b", content, re.M) is None
