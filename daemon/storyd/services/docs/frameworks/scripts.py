"""The project's scripts, as the readers of frameworks follow them."""

import json
import os

from storyd.analysis.evaluation.evaluate import exported, member, top_level
from storyd.analysis.evaluation.values import UNKNOWN, Files, Value
from storyd.analysis.frameworks.api import pascal_case
from storyd.analysis.js import nodes
from storyd.analysis.js.module import NAMESPACE, Module
from storyd.analysis.single_file import script_module
from storyd.services.docs.catalog import Named
from storyd.services.docs.exports import source_of_import
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.resolve import is_relative, resolve_import
from storyd.workspace.snapshot import Snapshot


def script_at(snapshot: Snapshot, path: str) -> Module:
    return script_module(path, disk.text_or_empty(snapshot, path))


def imported_specifiers(module: Module) -> list[str]:
    statements = (item for item in nodes.parts(module.root) if item.type == "import_statement")
    return list(filter(None, (nodes.string_value(nodes.field(item, "source")) for item in statements)))


def project_files(snapshot: Snapshot) -> Files:
    def resolve(importer: str, specifier: str) -> str | None:
        if specifier.endswith(".html") and is_relative(specifier):
            return resolve_import(snapshot, importer, specifier)
        return source_of_import(snapshot, importer, specifier)

    return Files(resolve, lambda path: script_at(snapshot, path), lambda path: disk.text_or_empty(snapshot, path))


def value_of(files: Files, target: Target) -> Value:
    file, (name, *keys) = files.open(target.file), target.names or (NAMESPACE,)
    if target.specifier is None:
        value = top_level(file, name)
    else:
        source = file if target.is_own_file else file.imported(target.specifier)
        value = exported(source, name) if source else UNKNOWN
    for key in keys:
        value = member(value, key)
    return value


def imported_type(target: Target) -> tuple[str, str]:
    """The type of a component as code in `target.file` would write it, and how a message names the component."""
    if target.specifier is None:
        return f"typeof {'.'.join(target.names)}", ".".join(target.names)
    keys = "".join(f"[{json.dumps(name)}]" for name in target.names)
    return f"(typeof import({json.dumps(target.specifier)})){keys}", target.specifier


def file_component(path: str) -> Named:
    """The default export of a file, named after that file."""
    folder, file = os.path.split(path)
    stem = file.partition(".")[0]
    return Named(pascal_case(os.path.basename(folder) if stem == "index" else stem), Target.exported(path, "default"))
