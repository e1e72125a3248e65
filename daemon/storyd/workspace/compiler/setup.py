"""The options and the global declarations with which a file is compiled."""

import os
import re
from typing import Any

from attrs import frozen

from storyd.workspace import disk
from storyd.workspace.compiler.evidence import Layout
from storyd.workspace.compiler.supply import was_fetched
from storyd.workspace.facts import PathReader
from storyd.workspace.packages import package_scopes
from storyd.workspace.pnp import stand_in_modules
from storyd.workspace.resolve import alias_paths
from storyd.workspace.snapshot import Snapshot, saved_query
from storyd.workspace.tsconfig import TsConfig, read_tsconfig, tsconfig_for
from storyd.workspace.walk import source_files

# Whatever the project builds with, its props are read as a bundler and strict mode see them.
# Enums are numbers here: ESNext, ESNext, bundler and react-jsx.
_FIXED = {"target": 99, "module": 99, "moduleResolution": 100, "jsx": 4}
_FIXED |= dict.fromkeys(
    ("strict", "allowJs", "noEmit", "skipLibCheck", "resolveJsonModule", "allowImportingTsExtensions"), True
)
_KEPT_LISTS = ("types", "typeRoots", "rootDirs", "customConditions", "moduleSuffixes")
_AUGMENTATION = re.compile(rb"""declare(?<!\wdeclare)\s+(?:global\b|module\s+["'])""")
# Every custom element declares its own tag, which would put a whole library into each program.
_OWN_TAG = re.compile(rb"declare\s+global\s*\{\s*interface\s+HTMLElement(?:TagName|Event)Map\s*\{[^{}]*\}\s*\}")
_MODULE_SYNTAX = re.compile(rb"^(?:\xef\xbb\xbf)?(?:import|export)\b", re.M)
_TYPE_DECLARATION = re.compile(rb"^(?:\xef\xbb\xbf)?(?:declare|interface|type|namespace|///)\s", re.M)
# In a declaration file, these have no other purpose than to bring in a package's global types.
_BRINGS_TYPES = re.compile(
    rb"""^(?:\xef\xbb\xbf)?(?:import\s*(?:(?:type\s*)?\{\s*\}\s*from\s*)?["'][^.]|///\s*<reference\s+types)""", re.M
)
_TEST_FILE = re.compile(r"\.(test|spec|stories|story|cy)\.|/__(tests|mocks)__/|/(jest|vitest)[.-]setup|/setupTests\.")


@frozen
class Setup:
    options: dict[str, Any]
    layout: Layout
    global_files: tuple[str, ...]
    # The folders that stand in for `node_modules` under Plug'n'Play.
    stand_ins: dict[str, str]


def _read_is_global(path: str) -> bool:
    """A module's types matter only to those that import it, unless it augments another's or brings global ones."""
    try:
        with open(path, "rb", buffering=0) as file:
            content = file.read() if os.fstat(file.fileno()).st_size <= disk.MAX_FILE_BYTES else b""
    except OSError:
        return False
    if b"declare" in content and _AUGMENTATION.search(_OWN_TAG.sub(b"", content)):
        return True
    if path.endswith(".d.ts") and _BRINGS_TYPES.search(content):
        return True
    return not _MODULE_SYNTAX.search(content) and _TYPE_DECLARATION.search(content) is not None


_IS_GLOBAL = PathReader(_read_is_global, of_content=True)


def load_standard_library(snapshot: Snapshot) -> None:
    """Has the compiler parse what every program holds, which is half the work of its first. It fetches nothing."""
    path = f"{snapshot.root}/__storyd_probe.ts"
    empty = {
        "fileSystem": {"kind": "layer", "files": {path: ""}},
        "createPrograms": [{"rootFiles": [path], "compilerOptions": _FIXED}],
    }
    if was_fetched():
        snapshot.workspace.compiler.run(
            lambda session: session.new_snapshot(**empty), snapshot.caller, is_counted=False
        )


def is_global(snapshot: Snapshot, path: str) -> bool:
    return bool(snapshot.read(_IS_GLOBAL, path))


def setup_for(snapshot: Snapshot, path: str) -> Setup:
    package = next(iter(package_scopes(snapshot, os.path.dirname(path))), snapshot.root)
    return _setup(snapshot, tsconfig_for(snapshot, path).path, package)


@saved_query
def _setup(snapshot: Snapshot, tsconfig: str | None, package: str) -> Setup:
    config = read_tsconfig(snapshot, tsconfig) if tsconfig else TsConfig()
    aliases = alias_paths(snapshot, tsconfig)
    options: dict[str, Any] = {**_FIXED, "paths": aliases, "pathsBasePath": package}
    for name in _KEPT_LISTS:
        if isinstance(config.options.get(name), list):
            options[name] = [item for item in config.options[name] if isinstance(item, str)]
    if isinstance(config.options.get("jsxImportSource"), str):
        options["jsxImportSource"] = config.options["jsxImportSource"]
    if tsconfig:
        options["configFilePath"] = tsconfig
    layout = Layout(tuple(aliases.items()), tuple(options.get("rootDirs", ())))
    return Setup(options, layout, _global_files(snapshot, config, package), stand_in_modules(snapshot))


def _global_files(snapshot: Snapshot, config: TsConfig, package: str) -> tuple[str, ...]:
    """Files that change types without being imported: declaration files, and augmentations such as a theme's."""

    candidates = list(source_files(snapshot, package, True))
    for pattern in (*config.files, *config.include):
        base = pattern.partition("*")[0].rstrip("/")
        is_walked = f"{base}/".startswith(f"{package}/") and "/." not in base[len(package) :]
        if base.endswith(".ts"):
            candidates.append(base)
        elif not is_walked and not package.startswith(f"{base}/"):
            candidates += [path for path in source_files(snapshot, base, True) if path.endswith(".d.ts")]
    found = (
        path
        for path in candidates
        if path.endswith((".ts", ".tsx")) and not _TEST_FILE.search(path[len(package) :]) and is_global(snapshot, path)
    )
    return tuple(sorted({path for path in found if config.path is None or config.lists(path)}))
