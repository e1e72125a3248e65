"""The project's dependencies that may export components or icons, and the entries that they can be imported by."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from attrs import frozen

from storyd.analysis.components.model import Framework
from storyd.analysis.js.module import Module
from storyd.analysis.libraries.components import PackageEntry
from storyd.analysis.libraries.declarations import Declarations
from storyd.analysis.single_file import EXTENSIONS as SINGLE_FILES
from storyd.analysis.specifiers import is_relative, quoted_specifiers, split_package
from storyd.services.docs.element_manifests import manifest_in
from storyd.services.docs.framework import project_framework
from storyd.services.docs.packages import entry_source
from storyd.workspace import disk
from storyd.workspace.dependencies import direct_dependencies
from storyd.workspace.packages import glob_matches, is_installed, package_at
from storyd.workspace.snapshot import Snapshot, query, saved_query
from storyd.workspace.type_files import types_of_entry, types_of_import
from storyd.workspace.walk import source_files

_FRAMEWORK_PACKAGES = {
    Framework.REACT: ("react", "@types/react", "react-dom", "preact"),
    Framework.VUE: ("vue",),
    Framework.SVELTE: ("svelte",),
    Framework.ANGULAR: ("@angular/core",),
}
_ELEMENT_LIBRARIES = ("lit", "lit-element", "@stencil/core", "@microsoft/fast-element")
_REACT_GLOBALS = re.compile(r"\b(?:React|JSX)\.[A-Z]")
_MOST_FILES_SNIFFED = 8
_MOST_ENTRIES = 1000
_NO_ENTRY = re.compile(
    r"(?:^|[/._-])(?:internals?|private|tests?|testing|spec|stories|mocks?|locales?|i18n|styles?|themes?|presets?"
    r"|schematics|server|node|node_modules|package|cjs|umd|esm|es|src|jsx-runtime|jsx-dev-runtime)(?:[/._]|$)"
    r"|^/(?:lib|dist|build)(?:/\*|$)|/[._]|\.(?:s?css|less|sass|json|md|svg|png|woff2?|map)$|/$"
)


@frozen
class UiPackage:
    """A dependency that is written for `framework`. `asked_for` has what storyd.json includes of it."""

    name: str
    home: str
    framework: Framework
    asked_for: tuple[str, ...] = ()


@query
def ui_packages(snapshot: Snapshot) -> tuple[UiPackage, ...]:
    """Picks the direct dependencies that are written for the project's framework, or that have custom elements."""
    packages = []
    for dependency in direct_dependencies(snapshot):
        if dependency.home is None:
            continue
        is_tool = dependency.is_dev_only and is_installed(dependency.home) and not dependency.asked_for
        framework = _framework_of(snapshot, dependency.name, dependency.home, not is_tool)
        if framework is None and dependency.asked_for:
            framework = project_framework(snapshot).known or Framework.REACT
        if framework is not None:
            packages.append(UiPackage(dependency.name, dependency.home, framework, dependency.asked_for))
    return tuple(packages)


@saved_query
def _framework_of(snapshot: Snapshot, name: str, home: str, may_be_undeclared: bool) -> Framework | None:
    """Says what a package's components would be written for. One that does not declare it is looked into."""
    package, own = package_at(snapshot, home), project_framework(snapshot).known
    needed = package.dependencies.keys() - package.dev_only
    if own in _FRAMEWORK_PACKAGES and not needed.isdisjoint(_FRAMEWORK_PACKAGES[own]):
        return own
    if package.custom_elements or not needed.isdisjoint(_ELEMENT_LIBRARIES):
        return Framework.WEB_COMPONENTS
    if not may_be_undeclared:
        return None
    if package.problem is not None:
        # Nothing else can be told of it, and it is named as broken.
        return own
    if own is Framework.WEB_COMPONENTS:
        return own if manifest_in(snapshot, home) else None
    if own is None:
        return None
    return own if _mentions(snapshot, UiPackage(name, home, own)) else None


def _mentions(snapshot: Snapshot, package: UiPackage) -> bool:
    """Whether the first few of a package's declaration files import its framework."""
    entries = list(islice(package_entries(snapshot, package), _MOST_FILES_SNIFFED))
    entries = entries or list(islice(unnamed_entries(snapshot, package), _MOST_FILES_SNIFFED))
    pending = [entry.path for entry in reversed(entries)]
    for _ in range(_MOST_FILES_SNIFFED):
        if not pending:
            break
        path = pending.pop()
        text = disk.text_or_empty(snapshot, path)
        specifiers = quoted_specifiers(text)
        if any(split_package(item)[0] in _FRAMEWORK_PACKAGES[package.framework] for item in specifiers):
            return True
        is_react = path.endswith(".tsx") or _REACT_GLOBALS.search(text) is not None
        if path.endswith(SINGLE_FILES) or (is_react and package.framework is Framework.REACT):
            return True
        inner = [item for item in specifiers if is_relative(item)][:2]
        pending += filter(None, (types_of_import(snapshot, path, item) for item in reversed(inner)))
    return False


def package_entries(snapshot: Snapshot, package: UiPackage) -> Iterator[PackageEntry]:
    """Gives the main entry, and then those that package.json or storyd.json names one by one."""
    exports = package_at(snapshot, package.home).exports
    subpaths = sorted(
        (key for key in exports if key != "." and "*" not in key and not _NO_ENTRY.search(key[1:])),
        key=lambda key: key.count("/"),
    )
    extra = (split_package(specifier)[1] for specifier in package.asked_for)
    return _entries(snapshot, package, [".", *extra, *subpaths])


def unnamed_entries(snapshot: Snapshot, package: UiPackage) -> Iterator[PackageEntry]:
    """Gives the entries that a pattern in `exports` stands for, or else the package's top files and folders."""
    exports = package_at(snapshot, package.home).exports
    subpaths: list[str] = []
    if not exports:
        found = disk.listing(snapshot, package.home)
        stems = (name.removesuffix(".d.ts") for name in found.files if name.endswith(".d.ts"))
        subpaths = [f"./{name}" for name in (*found.folders, *stems) if name not in ("index", "dist", "lib", "build")]
    if not exports and not is_installed(package.home):
        # A workspace package with no `exports` is often imported file by file.
        sources = source_files(snapshot, package.home, False, (".tsx", ".jsx"))
        subpaths += ["." + os.path.splitext(path[len(package.home) :])[0] for path in sources]
    for key, targets in exports.items():
        written = sorted((target.path for target in targets), key=lambda path: not path.endswith("ts"))
        if "*" in key and written and not _NO_ENTRY.search(key[1:]):
            subpaths += [key.replace("*", star) for star in _stars(snapshot, package.home, written[0])]
    return _entries(snapshot, package, [item for item in subpaths if not _NO_ENTRY.search(item[1:])])


def _stars(snapshot: Snapshot, home: str, pattern: str) -> Iterator[str]:
    """Lists what the star of a path such as `./dist/*/index.d.ts` stands for, within one folder."""
    before, star, after = disk.resolved(home, pattern).partition("*")
    folder, start = os.path.split(before)
    for path in glob_matches(snapshot, folder, f"{start}*{after}") if star else ():
        found = path[len(before) : len(path) - len(after)]
        if found != "index" and not found.endswith((".d", ".d.ts")):
            yield found


def _entries(snapshot: Snapshot, package: UiPackage, subpaths: list[str]) -> Iterator[PackageEntry]:
    for subpath in list(dict.fromkeys(subpaths))[:_MOST_ENTRIES]:
        if path := entry_file(snapshot, package, subpath):
            yield PackageEntry(package.name + subpath[1:], path)


def entry_file(snapshot: Snapshot, package: UiPackage, subpath: str) -> str | None:
    """Finds the types of an entry. A workspace package that has not been built is read from its source."""
    found = types_of_entry(snapshot, package.home, subpath)
    if found is None and not is_installed(package.home):
        return entry_source(snapshot, package.home, subpath)
    return found or types_of_import(snapshot, f"{snapshot.root}/package.json", package.name + subpath[1:])


def open_declarations(snapshot: Snapshot) -> Declarations:
    """Starts a reading of packages' declaration files. It holds their trees, so it must not outlive a query."""

    def read(path: str) -> Module | None:
        return None if path.endswith(SINGLE_FILES) else disk.module_at(snapshot, path)

    return Declarations(read, lambda importer, specifier: types_of_import(snapshot, importer, specifier))
