"""Writes a React story's args into the body of its render function."""

from collections.abc import Iterator

from attrs import evolve
from tree_sitter import Node

from storyd.analysis.evaluation.values import UNKNOWN, Expr, Record, Value
from storyd.analysis.examples.jsx_writer import WIDTH, JsxWriter
from storyd.analysis.js import nodes
from storyd.analysis.js.nodes import field, is_a, parts, text
from storyd.analysis.js.scopes import declared_names, free_references
from storyd.analysis.js.writes import written_keys

_TAGS = ("jsx_opening_element", "jsx_self_closing_element")
_MOST_REPEATED_CHARACTERS = 4 * WIDTH
_WIDEST_TAG = WIDTH + WIDTH // 2


def with_args_inlined(body: Expr, parameter: Node, args: Record, writer: JsxWriter) -> str | None:
    """The body's code. None if a use of the args is more than a spread or the reading of a literal."""
    name = _whole_name(parameter)
    if name is None or _would_capture(body.node, name, args):
        return None
    spreads: list[Node] = []
    for use in (reference for reference in free_references(body.node) if text(reference) == name):
        if spread := _attribute_spread(use):
            spreads.append(spread)
        elif not _reads_literal(use, args, writer):
            return None
    size = sum(len(text(expr.node)) for expr in _expressions(args))
    if len(spreads) > 1 and len(spreads) * size > _MOST_REPEATED_CHARACTERS:
        return None
    edits: dict[Node, str] = {}
    for spread in spreads:
        edits |= _spread_edits(spread, args, writer)
    return writer.copy(evolve(body, scope={**body.scope, name: args}), edits)


def _whole_name(parameter: Node) -> str | None:
    """The name for all the args in `args` and in `{ ...args }`."""
    match parts(parameter):
        case [rest] if parameter.type == "object_pattern" and rest.type == "rest_pattern":
            return nodes.identifier(nodes.first_part(rest))
    return nodes.identifier(parameter)


def _expressions(value: Value) -> Iterator[Expr]:
    if isinstance(value, Expr):
        yield value
    elif isinstance(value, Record | list):
        for item in value.members.values() if isinstance(value, Record) else value:
            yield from _expressions(item)


def _would_capture(body: Node, parameter: str, args: Record) -> bool:
    """Whether an arg uses a name that means something else in the body."""
    local = {name for node in nodes.descendants(body) for name in declared_names(node)} | {parameter}
    return any(text(name) in local for expr in _expressions(args) for name in free_references(expr.node))


def _attribute_spread(use: Node) -> Node | None:
    """The `{...args}` of a tag."""
    spread = use.parent.parent if use.parent is not None and use.parent.type == "spread_element" else None
    return spread if spread is not None and spread.type == "jsx_expression" and is_a(spread.parent, *_TAGS) else None


def _reads_literal(use: Node, args: Record, writer: JsxWriter) -> bool:
    """Whether this is an `args.x` for which a literal can stand."""
    read = use.parent
    if read is None or read.type != "member_expression" or written_keys(use) is not None:
        return False
    if is_a(read.parent, "member_expression", "call_expression", *_TAGS):
        return False
    return writer.literal(args.known(text(field(read, "property")))) is not UNKNOWN


def _spread_edits(spread: Node, args: Record, writer: JsxWriter) -> dict[Node, str]:
    tag = spread.parent
    assert tag is not None
    written = {text(nodes.first_part(item)): item for item in parts(tag) if item.type == "jsx_attribute"}
    overridden = {key for key, item in written.items() if item.start_byte > spread.start_byte}
    if _has_children(tag):
        overridden.add("children")
    kept = Record({key: value for key, value in args.members.items() if key not in overridden})
    edits = {item: "" for key, item in written.items() if key in kept.members}
    if (children := writer.children(kept)) is not None:
        edits |= _children_edits(tag, children)
    edits[spread] = _laid_out(writer.attributes(kept), spread, tag)
    return edits


def _has_children(tag: Node) -> bool:
    return tag.type == "jsx_opening_element" and any(text(child).strip() for child in parts(tag.parent)[1:-1])


def _children_edits(tag: Node, children: str) -> dict[Node, str]:
    if tag.type == "jsx_self_closing_element":
        return {tag.children[-1]: f">{children}</{text(field(tag, 'name'))}>"}
    closing = field(tag.parent, "close_tag")
    return {closing: children + text(closing)} if closing else {}


def _laid_out(attributes: list[str], spread: Node, tag: Node) -> str:
    if spread.start_point.row > tag.start_point.row:
        return "\n".join(attributes)
    one_line = " ".join(attributes)
    return "\n  ".join(attributes) if spread.start_point.column + len(one_line) > _WIDEST_TAG else one_line
