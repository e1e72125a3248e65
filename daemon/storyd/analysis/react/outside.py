"""The part of a script on which other files' types can depend."""

from tree_sitter import Node

from storyd.analysis.js import nodes
from storyd.analysis.js.module import Module
from storyd.analysis.react.component import wrapped


def without_component_bodies(module: Module) -> bytes:
    """Leaves out the body of each top-level function that ends in JSX. No edit in there changes a prop's type."""
    if module.syntax_error(""):
        return module.source
    values = [item.value for item in module.bindings.values()] + [item.value for item in module.exports.values()]
    bodies = {(body.start_byte, body.end_byte) for body in map(_component_body, values) if body is not None}
    pieces, offset = [], 0
    for start, end in sorted(bodies):
        pieces.append(module.source[offset:start])
        offset = end
    return b"\0".join([*pieces, module.source[offset:]])


def _component_body(value: Node | None) -> Node | None:
    function = nodes.unwrap(value)
    while function is not None and function.type not in nodes.FUNCTIONS:
        function = wrapped(function)
    body = result = nodes.field(function, "body")
    if nodes.is_a(body, "statement_block"):
        returns = [statement for statement in nodes.parts(body) if statement.type == "return_statement"]
        result = nodes.first_part(returns[-1]) if returns else None
    result = nodes.unwrap(result)
    outcomes = [result, *map(nodes.unwrap, nodes.parts(result) if nodes.is_a(result, "ternary_expression") else ())]
    return body if any(nodes.is_a(outcome, *nodes.JSX_ELEMENTS) for outcome in outcomes) else None
