"""The names at the top of a file that is printed from a spec, and the imports behind them."""

import os
import re

from attrs import evolve

from storyd.analysis.js import nodes
from storyd.analysis.js.module import NAMESPACE, Import
from storyd.analysis.spec.shapes import EnumMember
from storyd.analysis.tsx.layout import is_identifier, pascal_case
from storyd.analysis.tsx.names import react_types, unused
from storyd.services.docs.catalog import file_meta, storied_component
from storyd.services.docs.exports import find_export
from storyd.services.docs.imports import import_lines, import_of_export, portable_import, tagged_import
from storyd.services.index.config import storybook_config
from storyd.services.mockup.blocks import compiled_meanings
from storyd.services.mockup.names import Installed, Meaning
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.file_lookup import first_file
from storyd.workspace.packages import package_at
from storyd.workspace.resolve import is_installed, is_relative, package_folder, resolve_import, resolve_package
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.tsconfig import tsconfig_for
from storyd_shared import filepath

_WIDTH = 100
_RENDERER = "@storybook/react"
_TYPE_QUERY = re.compile(r"\btypeof\s+([A-Z]\w*)")
_REACT_VALUES = ("Fragment", "useState")


def _resolves_from(snapshot: Snapshot, destination: str, specifier: str) -> bool:
    """Tells whether an alias or a package's name means at the destination what it means in the project's source."""
    aliased = first_file(snapshot, tsconfig_for(snapshot, destination).aliased(specifier))
    if aliased is not None:
        return resolve_import(snapshot, f"{snapshot.root}/src/index.ts", specifier) in (None, aliased)
    return resolve_package(snapshot, os.path.dirname(destination), specifier) is not None


def path_from_root(snapshot: Snapshot, path: str) -> str:
    return "./" + re.sub(r"(?:\.d)?\.[jt]sx?$", "", filepath.relpath(path, snapshot.root))


def _exported_name(snapshot: Snapshot, target: Target) -> str | None:
    """Gives the name under which a file exports one of its own variables."""
    exports = disk.module_at(snapshot, target.file).exports
    return next((name for name, export in exports.items() if export.local == target.names[0]), None)


def _aliases(snapshot: Snapshot, target: Target) -> list[Target]:
    """Lists each name under which the target's file exports it."""
    exports = disk.module_at(snapshot, target.file).exports if target.is_own_file else {}
    values = {name: export.local or nodes.identifier(export.value) for name, export in exports.items()}
    names = [name for name, local in values.items() if local and local == values.get(target.names[0])]
    return [Target.exported(target.file, name) for name in names] or [target]


class CodeFile:
    """No import gets a name that the spec has `declared`, and no library's component one of `own_names`.

    `displaced` has the names of the project's components that a library's took.
    """

    def __init__(
        self, snapshot: Snapshot, destination: str | None, declared: set[str], own_names: frozenset[str] = frozenset()
    ) -> None:
        self.displaced: set[str] = set()
        self._own_names = own_names
        self._library_names: dict[Import, str] = {}
        self.imports: dict[str, Import] = {}
        self.declarations: list[str] = []
        self.notes: list[str] = []
        self.framework = (storybook_config(snapshot).framework or _RENDERER).rpartition("node_modules/")[2]
        self._snapshot = snapshot
        self._destination = destination
        self._folder = os.path.dirname(destination) if destination else snapshot.root
        self._taken = set(declared)
        self._tags: dict[str, str] = {}

    def reserve(self, wanted: str) -> str:
        name = unused(wanted, self._taken)
        self._taken.add(name)
        return name

    def bind(self, wanted: str, origin: Import) -> str:
        """Imports `origin`, which is as seen from the project's root, and gives its local name."""
        if wanted in self._library_names.values() and origin not in self._library_names:
            self.displaced.add(wanted)
        origin = self.rebased(origin)
        local = next((local for local, bound in self.imports.items() if bound == origin), None) or self.reserve(wanted)
        self.imports[local] = origin
        return local

    def declare(self, local: str, origin: Import) -> None:
        """Imports `origin` under a name that the spec has declared for it."""
        self.imports[local] = self.rebased(origin)

    def rebased(self, origin: Import) -> Import:
        if not is_relative(origin.specifier):
            return origin
        path = filepath.relpath(disk.resolved(self._snapshot.root, origin.specifier), self._folder)
        return evolve(origin, specifier=path if path.startswith(("../", "./")) else f"./{path}")

    def react(self, name: str) -> str:
        return self.bind(name, Import("react", name, name not in _REACT_VALUES))

    def import_react_types(self, texts: list[str]) -> None:
        """Imports the types of React that the texts name, and each component in a `typeof`."""
        for name in sorted(set(_TYPE_QUERY.findall("\n".join(texts))) - self._taken):
            if compiled_meanings(self._snapshot, name):
                self.tag_of(name)
        for name in sorted(react_types(texts) - self._taken):
            self.declare(name, Import("react", NAMESPACE if name == "React" else name, True))

    def import_block(self) -> str:
        """Writes the imports: packages first, each part in order, and one name to a line where they are many."""
        imports = self.imports.items()
        ordered = sorted(imports, key=lambda item: (is_relative(item[1].specifier), item[1].specifier, item[0]))
        lines = []
        for line in import_lines(dict(ordered)).split("\n"):
            names, brace, source = line.removeprefix("import { ").rpartition(" } from ")
            listed = "".join(f"  {name},\n" for name in names.split(", "))
            lines.append(f"import {{\n{listed}}} from {source}" if brace and len(line) > _WIDTH else line)
        return "\n".join(lines)

    def tag_of(self, name: str, alias: str | None = None) -> str:
        """Imports the component that a `type` means. `alias` is what the spec's expressions call it."""
        if name not in self._tags:
            found = compiled_meanings(self._snapshot, name)
            wanted = alias if alias and is_identifier(alias) else None
            self._tags[name] = self.component(found[0], wanted) if found else pascal_case(name, "Unknown")
        return self._tags[name]

    def enum_code(self, member: EnumMember) -> str | None:
        names = member.code.split(".")
        if is_installed(member.file) or len(names) != 2 or not all(map(is_identifier, names)):
            return None
        target = find_export(self._snapshot, member.file, (names[0],))
        if target is None:
            return None
        origin = self.resolvable(import_of_export(self._snapshot, target, names[0]), target)
        return f"{self.bind(names[0], origin)}.{names[1]}"

    def component(self, meaning: Meaning, alias: str | None = None) -> str:
        if meaning.installed is not None:
            local = alias if alias and "." not in meaning.name else meaning.installed.local
            return self._installed(meaning.name, evolve(meaning.installed, local=local))
        target, written = meaning.target, meaning.name.split(".")
        members = list(target.names[1:])
        # `Card.Header` may be an export of its own, which the story file reaches through a namespace.
        exported = "".join(written[: len(written) - len(members)]) or "".join(target.names[:1])
        local = pascal_case(exported, "Component")
        origin = self._origin(meaning, local)
        if origin is None:
            where = shown_path(self._snapshot, target.file)
            self.notes.append(f"{meaning.name} is declared in {where}, which does not export it. Export and import it.")
            return ".".join([self.reserve(local), *members])
        return ".".join([self.bind(local, self.resolvable(origin, target)), *members])

    def _installed(self, name: str, installed: Installed) -> str:
        """Imports a package's component. Where its name is taken, the package's goes before it: `MantineButton`."""
        specifier, names, local = installed.entry.specifier or "", installed.entry.names, installed.local
        is_namespace = name.count(".") >= len(names)
        origin = Import(specifier, NAMESPACE if is_namespace else names[0])
        if origin not in self._library_names:
            if local in self._taken or local in self._own_names:
                local = pascal_case(re.split(r"[/-]", specifier)[0], "Library") + local
            self._library_names[origin] = self.bind(local, origin)
        return ".".join([self._library_names[origin], *(names if is_namespace else names[1:])])

    def resolvable(self, origin: Import, target: Target) -> Import:
        """Gives `origin`, or the path to the target's source if that alias or package is unknown at the destination."""
        snapshot = self._snapshot
        if self._destination is None or is_relative(origin.specifier):
            return origin
        if _resolves_from(snapshot, self._destination, origin.specifier):
            return origin
        if target.specifier is None:
            path, name = target.file, _exported_name(snapshot, target)
        else:
            path, name = resolve_import(snapshot, target.file, target.specifier) or "", target.names[0]
        if not path or name is None or is_installed(path):
            return origin
        return Import(path_from_root(snapshot, path), name)

    def _origin(self, meaning: Meaning, local: str) -> Import | None:
        snapshot, target = self._snapshot, meaning.target
        if target.specifier is None:
            name = _exported_name(snapshot, target)
            return import_of_export(snapshot, Target.exported(target.file, name), local) if name else None
        if not target.names:
            return None
        whole = evolve(target, names=target.names[:1])
        component = storied_component(snapshot, meaning.component_id)
        if component and component.target == whole:
            if tagged := tagged_import(file_meta(snapshot, component.path).doc.first("import"), local):
                return tagged
            written = disk.module_at(snapshot, component.path).imports.get(component.name)
            if written and not is_relative(written.specifier):
                return portable_import(snapshot, component.path, local, written)
        # A file may export one component under two names, of which its package passes on only one.
        ways = (import_of_export(snapshot, alias, local) for alias in _aliases(snapshot, whole))
        return min(ways, key=lambda way: (is_relative(way.specifier), len(way.specifier), way.name == "default"))

    def is_storybook_8(self) -> bool:
        folder = package_folder(self._snapshot, self._snapshot.root, self.framework)
        return folder is not None and str(package_at(self._snapshot, folder).version).startswith("8.")
