"""A page as the source of a component or a story, with the imports that it needs."""

import os
import re
from typing import Any, Literal

from attrs import evolve, frozen

from storyd.analysis.index.model import Entry
from storyd.analysis.js import nodes
from storyd.analysis.js.module import NAMESPACE, Import
from storyd.analysis.react.code import indent
from storyd.analysis.spec.fit import Fitter
from storyd.analysis.spec.nodes import Node, Page
from storyd.analysis.spec.shapes import EnumMember
from storyd.analysis.spec.tsx import TsxWriter, is_identifier, pascal_case, string
from storyd.services.docs.catalog import file_meta, storied_component
from storyd.services.docs.exports import find_export
from storyd.services.docs.imports import import_lines, import_of_export, portable_import, tagged_import
from storyd.services.index.config import storybook_config
from storyd.services.mockup.blocks import compiled_meanings, story_entry, style_record
from storyd.services.mockup.names import Meaning
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.resolve import is_installed, is_relative, package_folder
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot

Form = Literal["component", "story"]

_WIDTH = 100
_RENDERER = "@storybook/react"


@frozen
class Exported:
    """`notes` say what must be done by hand before the code compiles."""

    code: str
    notes: tuple[str, ...]


def export_page(snapshot: Snapshot, page: Page, *, form: Form, mockup_title: str, destination: str | None) -> Exported:
    """Relative imports start from the folder of `destination`, or else from the project's root."""
    file = _File(snapshot, os.path.dirname(destination) if destination else snapshot.root)
    writer = TsxWriter(Fitter(lambda: style_record(snapshot)), file.tag_of, file.enum_code)
    name = file.reserve(pascal_case(page.id, "Page") + "Page")
    component = writer.component(page, name)
    if form == "component":
        body = [f"export {component}"]
    else:
        meta, story = (file.bind(type_, Import(file.framework, type_, True)) for type_ in ("Meta", "StoryObj"))
        title = string(f"Mockups/{mockup_title}/{page.title}")
        chosen = f"\n  globals: {indent(writer.value(page.globals))}," if page.globals else ""
        body = [
            component,
            f"export default {{ title: {title} }} satisfies {meta};",
            f"export const {file.reserve('Default')}: {story} = {{{chosen}\n  render: () => <{name} />,\n}};",
        ]
    parts = [_import_block(file.imports), "\n".join(file.declarations), *body]
    return Exported("\n\n".join(filter(None, parts)) + "\n", tuple(dict.fromkeys(file.notes)))


def _aliases(snapshot: Snapshot, target: Target) -> list[Target]:
    exports = disk.module_at(snapshot, target.file).exports if target.is_own_file else {}
    values = {name: export.local or nodes.identifier(export.value) for name, export in exports.items()}
    names = [name for name, local in values.items() if local and local == values.get(target.names[0])]
    return [Target.exported(target.file, name) for name in names] or [target]


def _import_block(imports: dict[str, Import]) -> str:
    """Packages first, each part in order, and one name to a line where they are many."""
    ordered = sorted(imports.items(), key=lambda item: (is_relative(item[1].specifier), item[1].specifier, item[0]))
    lines = []
    for line in import_lines(dict(ordered)).split("\n"):
        names, brace, source = line.removeprefix("import { ").rpartition(" } from ")
        listed = "".join(f"  {name},\n" for name in names.split(", "))
        lines.append(f"import {{\n{listed}}} from {source}" if brace and len(line) > _WIDTH else line)
    return "\n".join(lines)


class _File:
    """The names at the top of the exported file."""

    def __init__(self, snapshot: Snapshot, folder: str) -> None:
        self.imports: dict[str, Import] = {}
        self.declarations: list[str] = []
        self.notes: list[str] = []
        self.framework = (storybook_config(snapshot).framework or _RENDERER).rpartition("node_modules/")[2]
        self._snapshot = snapshot
        self._folder = folder
        self._taken: set[str] = set()
        self._tags: dict[tuple[str, str], str] = {}

    def reserve(self, wanted: str) -> str:
        name, number = wanted, 1
        while name in self._taken:
            number += 1
            name = f"{wanted}{number}"
        self._taken.add(name)
        return name

    def bind(self, wanted: str, origin: Import) -> str:
        """`origin` is as seen from the project's root."""
        if is_relative(origin.specifier):
            path = os.path.relpath(disk.resolved(self._snapshot.root, origin.specifier), self._folder)
            origin = evolve(origin, specifier=path if path.startswith(("../", "./")) else f"./{path}")
        local = next((local for local, bound in self.imports.items() if bound == origin), None) or self.reserve(wanted)
        self.imports[local] = origin
        return local

    def tag_of(self, node: Node) -> str:
        if node.block is None:
            return ".".join(pascal_case(part, "Unknown") for part in node.name.split("."))
        key = node.block.kind, node.name
        if key not in self._tags:
            if entry := story_entry(self._snapshot, node.name) if node.block.kind == "story" else None:
                self._tags[key] = self._story(entry)
            elif node.block.kind == "component":
                self._tags[key] = self._component(compiled_meanings(self._snapshot, node.name)[0])
        return self._tags.get(key, node.name)

    def enum_code(self, member: EnumMember) -> str | None:
        names = member.code.split(".")
        if is_installed(member.file) or len(names) != 2 or not all(map(is_identifier, names)):
            return None
        target = find_export(self._snapshot, member.file, (names[0],))
        if target is None:
            return None
        return f"{self.bind(names[0], import_of_export(self._snapshot, target, names[0]))}.{names[1]}"

    def _component(self, meaning: Meaning) -> str:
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
        return ".".join([self.bind(local, origin), *members])

    def _origin(self, meaning: Meaning, local: str) -> Import | None:
        snapshot, target = self._snapshot, meaning.target
        if target.specifier is None:
            exports = disk.module_at(snapshot, target.file).exports
            name = next((name for name, export in exports.items() if export.local == target.names[0]), None)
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

    def _story(self, entry: Entry) -> str:
        """Storybook's portable stories apply a story's args, render function and decorators."""
        snapshot, export = self._snapshot, entry.export_name or ""
        owner = pascal_case(entry.title.rpartition("/")[2], "Story")
        specifier = "./" + re.sub(r"\.[jt]sx?$", "", os.path.relpath(entry.path, snapshot.root))
        stories = self.bind(f"{owner}Stories", Import(specifier, NAMESPACE))
        access = f".{export}" if is_identifier(export) else f"[{string(export)}]"
        if "default" in disk.module_at(snapshot, entry.path).exports:
            source = self.framework if self._framework_composes() else _RENDERER
            code = f"{self.bind('composeStories', Import(source, 'composeStories'))}({stories}){access}"
        else:
            code = f"{stories}{access}.Component"
        local = self.reserve(owner + pascal_case(export, ""))
        self.declarations.append(f"const {local} = {code};")
        return local

    def _framework_composes(self) -> bool:
        """Since Storybook 9 a framework exports all that its renderer does."""
        folder = package_folder(self._snapshot, self._snapshot.root, self.framework)
        manifest: dict[str, Any] = disk.json_object(self._snapshot, f"{folder}/package.json") if folder else {}
        return not str(manifest.get("version")).startswith("8.")
