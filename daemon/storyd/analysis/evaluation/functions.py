"""Parameters, local constants, and what a plain function returns."""

from collections.abc import Mapping

from attrs import evolve
from tree_sitter import Node

from storyd.analysis.evaluation.bodies import is_written
from storyd.analysis.evaluation.objects import member, record, with_members
from storyd.analysis.evaluation.steps import MOST_LINKS, evaluate, truth
from storyd.analysis.evaluation.values import (
    LOCAL,
    UNDEFINED,
    UNKNOWN,
    Expr,
    File,
    Record,
    Value,
    is_function,
)
from storyd.analysis.js import nodes
from storyd.analysis.js.module import member_assignment
from storyd.analysis.js.nodes import field, is_a, parts, text
from storyd.analysis.js.scopes import declared_names

_VARIABLES = ("lexical_declaration", "variable_declaration")


def bind(pattern: Node | None, value: Value, place: Expr) -> dict[str, Value]:
    """The names that a parameter or a declaration gives to a value and its parts."""
    if is_a(pattern, "identifier", "shorthand_property_identifier_pattern"):
        return {text(pattern): value}
    if is_a(pattern, "required_parameter", "optional_parameter", "assignment_pattern", "object_assignment_pattern"):
        fallback = field(pattern, "value") or field(pattern, "right")
        given = place.at(fallback) if fallback and evaluate(value) is UNDEFINED else value
        return bind(field(pattern, "pattern") or field(pattern, "left"), given, place)
    bound: dict[str, Value] = dict.fromkeys(map(text, nodes.pattern_names(pattern)), UNKNOWN)
    whole = evaluate(value)
    if is_a(pattern, "array_pattern") and isinstance(whole, list):
        return bound | _bind_items(pattern, whole, place)
    if is_a(pattern, "object_pattern") and isinstance(whole, Record | File):
        return bound | _bind_members(pattern, record(whole), place)
    return bound


def _bind_items(pattern: Node | None, items: list[Value], place: Expr) -> dict[str, Value]:
    bound: dict[str, Value] = {}
    index = 0
    for part in pattern.children if pattern else ():
        if part.type == ",":
            index += 1
        elif part.type == "rest_pattern":
            bound |= bind(nodes.first_part(part), items[index:], place)
        elif part.is_named:
            bound |= bind(part, member(items, str(index)), place)
    return bound


def _bind_members(pattern: Node | None, whole: Record, place: Expr) -> dict[str, Value]:
    bound: dict[str, Value] = {}
    rest = dict(whole.members)
    for part in parts(pattern):
        if part.type == "rest_pattern":
            return bound | {text(nodes.first_part(part)): Record(rest)}
        key = nodes.key_name(field(part, "key") or field(part, "left") or part)
        if key is None:
            break
        rest.pop(key, None)
        inside = evolve(place, scope={**place.scope, **bound})
        bound |= bind(field(part, "value") or part, member(whole, key), inside)
    return bound


def with_parameters(function: Expr, arguments: list[Value]) -> dict[str, Value]:
    """The scope at the start of a function's body."""
    scope = dict(function.scope)
    single = field(function.node, "parameter")
    for index, parameter in enumerate([single] if single else parts(field(function.node, "parameters"))):
        pattern = field(parameter, "pattern")
        place = evolve(function, scope=dict(scope))
        if is_a(pattern, "rest_pattern"):
            scope |= bind(nodes.first_part(pattern), arguments[index:], place)
        else:
            scope |= bind(parameter, arguments[index] if index < len(arguments) else UNDEFINED, place)
    return scope


def _declared(statement: Node, place: Expr) -> dict[str, Value]:
    if statement.type.endswith("_declaration") and (name := field(statement, "name")) is not None:
        return {text(name): place.at(statement)}
    found: dict[str, Value] = {}
    for item in parts(statement) if statement.type in _VARIABLES else ():
        found |= bind(field(item, "name"), place.at(field(item, "value")), place)
    return found


def constants(statement: Node, place: Expr) -> Mapping[str, Value]:
    """What a statement in a function declares. A name that the function goes on to change is UNKNOWN."""
    body = statement.parent or statement
    return {name: UNKNOWN if is_written(name, body) else value for name, value in _declared(statement, place).items()}


def expression_at(file: File, node: Node) -> Expr:
    """An expression at any depth of a file. The constants around it are known there, and parameters are not."""
    ancestors = []
    ancestor = node.parent
    while ancestor is not None:
        ancestors.append(ancestor)
        ancestor = ancestor.parent
    scope: dict[str, Value] = {}
    for ancestor in reversed(ancestors):
        if names := declared_names(ancestor):
            scope = {**scope, **dict.fromkeys(names, LOCAL)}
            for statement in parts(ancestor) if ancestor.type == "statement_block" else ():
                scope |= constants(statement, Expr(file, statement, scope))
    return Expr(file, node, scope)


def callable_behind(value: Value) -> Expr | None:
    """A function, even one that has been given members, as a story is given its args."""
    found = evaluate(value)
    for _ in range(MOST_LINKS):
        if not isinstance(found, Record) or found.origin is None or found.origin.node.type == "object":
            break
        found = evaluate(found.origin)
    return found if isinstance(found, Expr) and is_function(found) else None


def call(function: Value, arguments: list[Value], *, is_awaited: bool = False) -> Value:
    """What a function returns, if it only declares constants, gives them members and takes known branches."""
    callee = callable_behind(function)
    if callee is None or (nodes.has_keyword(callee.node, "async") and not is_awaited):
        return UNKNOWN
    body, scope = field(callee.node, "body"), with_parameters(callee, arguments)
    if body is None:
        return UNKNOWN
    return _run(callee.file, body, scope) if body.type == "statement_block" else Expr(callee.file, body, scope)


def _run(file: File, body: Node, scope: dict[str, Value]) -> Value:
    assignments = {item.statement: item for item in map(member_assignment, parts(body)) if item}
    pending = parts(body)[::-1]
    while pending:
        place = Expr(file, statement := pending.pop(), scope)
        if statement.type == "return_statement":
            return place.at(nodes.first_part(statement))
        if statement.type.endswith("_declaration"):
            for name, value in _declared(statement, place).items():
                scope[name] = UNKNOWN if is_written(name, body, assignments) else value
        elif statement in assignments:
            assignment = assignments[statement]
            target = scope.get(assignment.target) if assignment.target in declared_names(body) else None
            if not isinstance(target, Expr | Record):
                return UNKNOWN
            scope[assignment.target] = with_members(target, {assignment.key: place.at(assignment.value)})
        elif (taken := _statements_taken(place)) is not None:
            pending += reversed(taken)
        else:
            return UNKNOWN
    return UNKNOWN


def _statements_taken(statement: Expr) -> list[Node] | None:
    """What a block, or an `if` with a known condition, goes on to run."""
    if statement.node.type in ("statement_block", "else_clause", "empty_statement"):
        return parts(statement.node)
    holds = truth(statement.field("condition")) if statement.node.type == "if_statement" else None
    if holds is None:
        return None
    branch = field(statement.node, "consequence" if holds else "alternative")
    return [branch] if branch else []
