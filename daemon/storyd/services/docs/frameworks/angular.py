"""The reader of Angular components and directives."""

import re
from collections.abc import Iterator

from attrs import evolve

from storyd.analysis.components.layout import ANGULAR
from storyd.analysis.components.model import Framework, GapKind
from storyd.analysis.evaluation.evaluate import exported, member
from storyd.analysis.evaluation.values import UNKNOWN, Expr, Value
from storyd.analysis.examples.snippet import Snippet
from storyd.analysis.frameworks.angular import metadata, read_directive
from storyd.analysis.frameworks.api import Api, Place
from storyd.analysis.frameworks.classes import class_behind, class_name, class_place, exported_classes
from storyd.analysis.frameworks.examples.angular import angular_example
from storyd.analysis.frameworks.examples.story import ComponentStory
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Import
from storyd.services.docs.frameworks.reader import SourceReader
from storyd.services.docs.frameworks.scripts import imported_type, value_of
from storyd.services.docs.reader import Named
from storyd.services.docs.scripts import project_files
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.packages import package_at, package_folder
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.type_files import types_of_import

_FIRST_STANDALONE_BY_DEFAULT = 19


class _AngularReader(SourceReader):
    framework = Framework.ANGULAR
    layout = ANGULAR
    extensions = (".ts",)

    def place(self, snapshot: Snapshot, target: Target) -> Place | None:
        cls = class_behind(value_of(project_files(snapshot), target))
        return class_place(cls) if cls else None

    def read(self, snapshot: Snapshot, target: Target) -> Api:
        def beyond(name: Expr) -> Value:
            first, *keys = nodes.dotted_name(name.node) or ("",)
            origin = name.file.module.imports.get(first)
            return _from_types(snapshot, name.file.path, origin, keys) if origin else UNKNOWN

        cls = class_behind(value_of(project_files(snapshot), target))
        if cls is None and target.specifier and target.names:
            origin = Import(target.specifier, target.names[0])
            cls = class_behind(_from_types(snapshot, target.file, origin, list(target.names[1:])))
        if cls is None:
            api = Api()
            api.add_gap(
                GapKind.NOT_A_COMPONENT,
                f"The props are unknown: no class was found behind `{imported_type(target)[1]}`.",
            )
            return api
        return read_directive(cls, beyond, is_standalone=_angular_version(snapshot) >= _FIRST_STANDALONE_BY_DEFAULT)

    def example(self, snapshot: Snapshot, story: ComponentStory) -> Snippet:
        return angular_example(story)

    def components_in(self, snapshot: Snapshot, path: str) -> Iterator[Named]:
        if re.search(rb"@(?:Component|Directive)\s*\(", disk.bytes_or_empty(snapshot, path)):
            for name, cls in exported_classes(project_files(snapshot).open(path)):
                # One with no selector is only a base for others.
                if (options := metadata(cls)) and "selector" in options.members:
                    yield Named(class_name(cls) or name, Target.exported(path, name))


def _angular_version(snapshot: Snapshot) -> int:
    home = package_folder(snapshot, snapshot.root, "@angular/core")
    wanted = package_at(snapshot, snapshot.root).dependencies.get("@angular/core")
    number = re.search(r"\d+", (package_at(snapshot, home).version if home else wanted) or "")
    return int(number[0]) if number else _FIRST_STANDALONE_BY_DEFAULT


def _from_types(snapshot: Snapshot, importer: str, origin: Import, keys: list[str]) -> Value:
    """A class of a built library. Its declaration file records the inputs and outputs."""
    files = evolve(project_files(snapshot), resolve=lambda path, specifier: types_of_import(snapshot, path, specifier))
    path = types_of_import(snapshot, importer, origin.specifier)
    value = exported(files.open(path), origin.name) if path else UNKNOWN
    for key in keys:
        value = member(value, key)
    return value


READER = _AngularReader()
