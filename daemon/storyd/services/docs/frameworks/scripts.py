"""Helps the readers of frameworks to find a component in the project's scripts."""

import json
import os

from storyd.analysis.evaluation.evaluate import exported, member, top_level
from storyd.analysis.evaluation.values import UNKNOWN, Files, Value
from storyd.analysis.js import nodes
from storyd.analysis.js.module import NAMESPACE, Module
from storyd.analysis.wording import pascal_case
from storyd.services.docs.reader import Named
from storyd.workspace.compiler.probe import Target


def imported_specifiers(module: Module) -> list[str]:
    statements = (item for item in nodes.parts(module.root) if item.type == "import_statement")
    return list(filter(None, (nodes.string_value(nodes.field(item, "source")) for item in statements)))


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
