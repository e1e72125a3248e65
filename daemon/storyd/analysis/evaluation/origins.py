"""Where a name that the project does not declare comes from: a package, or the globals."""

from attrs import frozen

from storyd.analysis.evaluation.exports import follow_export, follow_import
from storyd.analysis.evaluation.steps import evaluate
from storyd.analysis.evaluation.values import Expr, File, Value
from storyd.analysis.js import nodes
from storyd.analysis.js.module import NAMESPACE, Import
from storyd.analysis.js.nodes import field, parts, text
from storyd.analysis.js.scopes import declaring_scope

# The `package` of a name that nothing declares or imports.
GLOBAL = ""


@frozen
class Origin:
    """`join` is Origin("path", "join") however it was imported, and `Object.keys` is Origin(GLOBAL, "Object.keys").

    A package's default export and its namespace both have the empty name.
    """

    package: str
    name: str = ""

    def member(self, key: str) -> "Origin":
        return Origin(self.package, f"{self.name}.{key}" if self.name else key)


REQUIRE = Origin(GLOBAL, "require")


def origin_of(value: Value) -> Origin | None:
    """The package or the global that a value comes from, under whatever name. None if the project makes it."""
    found = evaluate(value)
    if not isinstance(found, Expr):
        return None
    files = found.file.files
    files.steps -= 1
    if files.steps < 0 or files.depth > files.MOST_DEPTH:
        return None
    files.depth += 1
    try:
        return _origin_of_expression(found)
    finally:
        files.depth -= 1


def _origin_of_expression(expr: Expr) -> Origin | None:
    match expr.node.type:
        case "identifier" | "shorthand_property_identifier":
            return _origin_of_name(expr)
        case "meta_property" | "import":
            return Origin(GLOBAL, text(expr.node))
        case "await_expression":
            return origin_of(expr.at(nodes.first_part(expr.node)))
        case "member_expression":
            return _origin_of_member(expr.field("object"), text(field(expr.node, "property")))
        case "call_expression":
            return _origin_of_call(expr)
    return None


def _origin_of_member(owner: Value, key: str) -> Origin | None:
    namespace = evaluate(owner)
    if isinstance(namespace, File):
        return _origin_of_import(follow_export(namespace, key))
    origin = origin_of(namespace)
    return origin and origin.member(key)


def _origin_of_import(destination: object) -> Origin | None:
    if not isinstance(destination, Import):
        return None
    name = "" if destination.name in (NAMESPACE, "default") else destination.name
    return Origin(destination.specifier.removeprefix("node:"), name)


def _origin_of_name(expr: Expr) -> Origin | None:
    name, module = text(expr.node), expr.file.module
    if name in expr.scope or name in module.bindings:
        return _origin_of_destructured(expr)
    imported = module.imports.get(name)
    return _origin_of_import(follow_import(expr.file, imported)) if imported else Origin(GLOBAL, name)


def _origin_of_destructured(expr: Expr) -> Origin | None:
    """For the `join` of `const { join } = require('path')`."""
    name = text(expr.node)
    if name in expr.scope:
        declarators = [item for statement in parts(declaring_scope(expr.node)) for item in parts(statement)]
    else:
        declarators = [expr.file.module.bindings[name].declaration]
    for declarator in declarators:
        for key, local in nodes.properties_of_pattern(field(declarator, "name")).items():
            if local == name:
                return _origin_of_member(expr.at(field(declarator, "value")), key)
    return None


def _origin_of_call(call: Expr) -> Origin | None:
    callee = origin_of(call.field("function"))
    if callee == Origin("module", "createRequire"):
        return REQUIRE
    if callee in (REQUIRE, Origin(GLOBAL, "import")) and call.arguments:
        specifier = evaluate(call.arguments[0])
        return Origin(specifier.removeprefix("node:")) if isinstance(specifier, str) else None
    return None
