"""One rule for each kind of expression."""

from collections.abc import Callable

from tree_sitter import Node

from storyd.analysis.evaluation import operators
from storyd.analysis.evaluation.builtins import builtin_call, factory_call, list_method, string_method
from storyd.analysis.evaluation.functions import call, callable_behind
from storyd.analysis.evaluation.invocation import Invocation
from storyd.analysis.evaluation.names import name_value
from storyd.analysis.evaluation.node_builtins import node_constant
from storyd.analysis.evaluation.objects import member, record
from storyd.analysis.evaluation.origins import origin_of
from storyd.analysis.evaluation.steps import evaluate, truth
from storyd.analysis.evaluation.values import (
    LONGEST_VALUE,
    SPREAD,
    UNDEFINED,
    UNKNOWN,
    Expr,
    Record,
    Value,
    as_string,
    is_function,
    is_primitive,
    truth_of,
)
from storyd.analysis.js import nodes
from storyd.analysis.js.nodes import field, is_a, parts, text


def template_pieces(template: Expr) -> list[Value]:
    """The text and the substitutions of a template literal, in order."""
    return [
        template.at(nodes.first_part(part)) if part.type == "template_substitution" else nodes.unescape(text(part))
        for part in parts(template.node)
    ]


def _items(place: Expr, written: list[Node]) -> list[Value] | None:
    """The items of an array or the arguments of a call. None if one is a spread that cannot be followed."""
    found: list[Value] = []
    for part in written:
        spread = evaluate(place.at(nodes.first_part(part))) if part.type == "spread_element" else [place.at(part)]
        if not isinstance(spread, list) or len(found) > LONGEST_VALUE:
            return None
        found += spread
    return found


def _array(expr: Expr) -> Value:
    items = _items(expr, parts(expr.node))
    return UNKNOWN if items is None else items


def _object(expr: Expr) -> Value:
    found = Record({}, expr)
    for key, node in nodes.members(expr.node):
        if key is not None:
            if found.members.get(key) is not None and found.unread:
                del found.members[key]
            found.members[key] = expr.at(node)
        elif node.type == "spread_element":
            spread = expr.at(nodes.first_part(node))
            found = found if is_function(evaluate(spread)) else found.merged(record(spread))
        elif is_primitive(name := evaluate(expr.at(nodes.first_part(field(node, "key")) or node))):
            found.members[as_string(name)] = expr.at(field(node, "value"))
        else:
            found.members[SPREAD + text(node)] = expr.at(node)
    return found


def _enum(expr: Expr) -> Value:
    found: dict[str, Value] = {}
    following: Value = 0
    for part in parts(field(expr.node, "body")):
        given = expr.at(field(part, "value")) if part.type == "enum_assignment" else following
        found[nodes.key_name(field(part, "name") or part) or ""] = given
        number = evaluate(given)
        following = number + 1 if isinstance(number, int) else UNKNOWN
    return Record(found, expr)


def _access(expr: Expr) -> Value:
    if is_a(field(expr.node, "object"), "meta_property"):
        return node_constant(text(expr.node), expr.file)
    index = field(expr.node, "index")
    key = text(field(expr.node, "property")) if index is None else evaluate(expr.at(index))
    return member(expr.field("object"), as_string(key)) if is_primitive(key) else UNKNOWN


def _ternary(expr: Expr) -> Value:
    holds = truth(expr.field("condition"))
    return UNKNOWN if holds is None else expr.field("consequence" if holds else "alternative")


def _binary(expr: Expr) -> Value:
    symbol, left = text(field(expr.node, "operator")), evaluate(expr.field("left"))
    if truth_of(left) is None:
        return UNKNOWN
    takes_right = operators.takes_right(symbol, left)
    if takes_right is not None:
        return expr.field("right" if takes_right else "left")
    return operators.binary(symbol, left, evaluate(expr.field("right")))


def _awaited(expr: Expr) -> Value:
    operand = expr.at(nodes.first_part(expr.node))
    found = evaluate(operand)
    if isinstance(found, Expr) and found.node.type == "call_expression":
        return _call(found, is_awaited=True)
    return UNKNOWN if truth_of(found) is None else operand


def _call(expr: Expr, *, is_awaited: bool = False) -> Value:
    arguments = _items(expr, nodes.arguments(expr.node))
    if arguments is None or not is_a(field(expr.node, "arguments"), "arguments"):
        return UNKNOWN
    invocation = Invocation(expr, arguments)
    callee = expr.field("constructor" if expr.node.type == "new_expression" else "function")
    if (receiver := nodes.receiver(expr.node)) is not None:
        found = _method_call(evaluate(expr.at(receiver)), nodes.called_name(expr.node) or "", invocation)
        if found is not UNKNOWN:
            return found
    if origin := origin_of(callee):
        return builtin_call(origin, invocation)
    return call(callee, arguments, is_awaited=is_awaited) if expr.node.type == "call_expression" else UNKNOWN


def _method_call(owner: Value, name: str, invocation: Invocation) -> Value:
    if isinstance(owner, str):
        return string_method(owner, name, invocation)
    if isinstance(owner, list):
        return list_method(owner, name, invocation)
    if name == "bind" and len(invocation.arguments) <= 1:
        return callable_behind(owner) or UNKNOWN
    return factory_call(owner, invocation)


EXPRESSION_RULES: dict[str, Callable[[Expr], Value]] = {
    **dict.fromkeys(nodes.WRAPPERS, lambda expr: expr.at(nodes.unwrap(expr.node))),
    "true": lambda expr: True,
    "false": lambda expr: False,
    "null": lambda expr: None,
    "undefined": lambda expr: UNDEFINED,
    "identifier": name_value,
    "shorthand_property_identifier": name_value,
    "shorthand_property_identifier_pattern": name_value,
    "string": lambda expr: nodes.string_value(expr.node),
    "number": lambda expr: operators.number_literal(text(expr.node)),
    "template_string": lambda expr: operators.joined(map(evaluate, template_pieces(expr))),
    "array": _array,
    "object": _object,
    "enum_declaration": _enum,
    "member_expression": _access,
    "subscript_expression": _access,
    "ternary_expression": _ternary,
    "unary_expression": lambda expr: operators.unary(
        text(field(expr.node, "operator")), evaluate(expr.field("argument"))
    ),
    "binary_expression": _binary,
    "await_expression": _awaited,
    "call_expression": _call,
    "new_expression": _call,
}
