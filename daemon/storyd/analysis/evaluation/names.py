"""What a name stands for: a local, a top-level declaration or an import."""

from storyd.analysis.evaluation.changes import changed_members
from storyd.analysis.evaluation.exports import (
    Declared,
    Destination,
    Required,
    follow_export,
    follow_import,
)
from storyd.analysis.evaluation.functions import bind
from storyd.analysis.evaluation.node_builtins import node_constant
from storyd.analysis.evaluation.objects import member, with_members
from storyd.analysis.evaluation.values import (
    LOCAL,
    UNKNOWN,
    Expr,
    File,
    Value,
)
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Binding, Import
from storyd.analysis.js.nodes import field, is_a, text
from storyd.analysis.single_file import EXTENSIONS


def name_value(expr: Expr) -> Value:
    name = text(expr.node)
    if name in expr.scope:
        return UNKNOWN if expr.scope[name] is LOCAL else expr.scope[name]
    return top_level(expr.file, name)


def exported(file: File, name: str) -> Value:
    return _value_at(follow_export(file, name))


def _value_at(destination: Destination) -> Value:
    if isinstance(destination, Declared):
        return top_level(destination.file, destination.name)
    if isinstance(destination, Required):
        return member(destination.exports, destination.name)
    return UNKNOWN if isinstance(destination, Import) else destination


def top_level(file: File, name: str) -> Value:
    """The value of a name outside any function, once the whole file has run."""
    module = file.module
    binding = module.bindings.get(name)
    if binding is None:
        imported = module.imports.get(name)
        return _value_at(follow_import(file, imported)) if imported else node_constant(name, file)
    value = _initial_value(file, name, binding)
    if is_a(binding.value, *nodes.CLASSES):
        return value
    changes = changed_members(file, name)
    if changes is None or (changes and not isinstance(value, Expr)):
        return UNKNOWN
    return with_members(value, changes) if changes and isinstance(value, Expr) else value


def _initial_value(file: File, name: str, binding: Binding) -> Value:
    declaration = binding.declaration
    if declaration.type != "variable_declarator":
        return file.at(binding.value)
    # A single-file component's markup may change a variable too.
    if file.path.endswith(EXTENSIONS) and not text(declaration.parent).startswith("const"):
        return UNKNOWN
    given = field(declaration, "value")
    if given is None:
        return UNKNOWN
    place = Expr(file, given)
    return place if binding.value else bind(field(declaration, "name"), place, place).get(name, UNKNOWN)
