"""Which names a piece of code takes from outside itself."""

from collections.abc import Iterator

from tree_sitter import Node

from storyd.analysis.js import nodes
from storyd.analysis.js.nodes import field, parts, text

_REFERENCES = frozenset({"identifier", "type_identifier", "shorthand_property_identifier"})
_BLOCKS = frozenset({"statement_block", "switch_case", "switch_default", "for_statement"})
_JSX_TAGS = frozenset({"jsx_opening_element", "jsx_closing_element", "jsx_self_closing_element"})
_NAMED_EXPRESSIONS = frozenset({"function_expression", "generator_function", "class"})


def free_references(root: Node) -> Iterator[Node]:
    """Each use of a name that `root` does not declare, in source order."""
    pending: list[tuple[Node, frozenset[str]]] = [(root, frozenset())]
    while pending:
        node, bound = pending.pop()
        kind = node.type
        if kind in _REFERENCES:
            if text(node) not in bound:
                yield node
            continue
        children = node.named_children
        if not children:
            continue
        if declared := declared_names(node):
            bound = bound | declared
        if kind == "nested_type_identifier":
            children = children[:1]
        elif kind in _JSX_TAGS and children[0].type == "identifier" and text(children[0])[0].islower():
            children = children[1:]
        pending += [(child, bound) for child in reversed(children)]


def declared_names(node: Node) -> frozenset[str]:
    """The names that a function, block, loop or generic declares for its own use."""
    kind = node.type
    found: list[Node | None] = []
    if kind in _BLOCKS:
        found += [name for statement in parts(node) for name in _declared_by(statement)]
    elif kind == "for_in_statement":
        found += nodes.pattern_names(field(node, "left"))
    elif kind == "index_signature":
        found.append(field(nodes.first_part(node), "name") or field(node, "name"))
    elif kind.endswith(
        ("function", "function_expression", "_declaration", "_definition", "_signature", "_type", "_clause", "class")
    ):
        found += [name for pattern in nodes.parameters(node) for name in nodes.pattern_names(pattern)]
        found += [field(parameter, "name") for parameter in parts(field(node, "type_parameters"))]
        found += [field(node, "name")] if kind in _NAMED_EXPRESSIONS else []
    return frozenset(text(name) for name in found if name is not None)


def _declared_by(statement: Node) -> list[Node | None]:
    if statement.type in ("lexical_declaration", "variable_declaration"):
        return [name for item in parts(statement) for name in nodes.pattern_names(field(item, "name"))]
    return [field(statement, "name")] if statement.type.endswith("_declaration") else []


def declaring_scope(mention: Node) -> Node | None:
    """The function, block or loop that declares a name. None for a top-level name or a global."""
    name, scope = text(mention), mention.parent
    while scope is not None and name not in declared_names(scope):
        scope = scope.parent
    return scope
