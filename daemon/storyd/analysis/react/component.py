"""What a component's own declaration says: what it wraps, its members, and the props that it reads."""

import re
from collections.abc import Iterator

from attrs import frozen
from tree_sitter import Node

from storyd.analysis.js import nodes
from storyd.analysis.js.module import Module
from storyd.analysis.js.nodes import field, is_a, parts, text

_UNSTABLE = re.compile(r"^(?:unstable|experimental)_", re.I)


@frozen
class StaticMember:
    """A property of a component, such as `Dialog.Footer` or `Dialog.defaultProps`."""

    value: Node
    comment: str | None


def is_component_name(name: str) -> bool:
    name = _UNSTABLE.sub("", name)
    return name[:1].isupper() and (len(name) <= 3 or not name.isupper())


def wrapped(node: Node | None) -> Node | None:
    """What a higher-order component wraps: the `X` in `memo(X)` or `connect(a)(X)`."""
    node = nodes.unwrap(node)
    if is_a(node, "instantiation_expression"):
        return nodes.first_part(node)
    # What `styled(X)` makes is a component in its own right.
    if not is_a(node, "call_expression") or text(node).startswith("styled"):
        return None
    argument = nodes.unwrap(nodes.first_argument(node))
    name = nodes.dotted_name(argument)
    is_candidate = is_a(argument, "call_expression", *nodes.FUNCTIONS, *nodes.CLASSES) or (
        name and is_component_name(name[-1])
    )
    is_lowercase_function = bool(name) and nodes.called_name(node) in ("forwardRef", "memo")
    return argument if is_candidate or is_lowercase_function else None


def own_members(module: Module, name: str | None, value: Node | None) -> dict[str, StaticMember]:
    """Members given by assignment, by `Object.assign`, by an object literal, or as static fields."""
    literals = [value] if is_a(value, "object") else []
    if nodes.called_name(value) == "assign":
        literals = [module.value_of(argument) for argument in nodes.arguments(value)[1:]]
    found = {}
    for literal in literals:
        for key, member in nodes.properties(literal).items():
            holder = member.parent if is_a(member.parent, "pair") else member
            found[key] = StaticMember(member, nodes.doc_comment(holder))
    for item in parts(field(value, "body")) if is_a(value, *nodes.CLASSES) else ():
        if nodes.has_keyword(item, "static") and (initial := field(item, "value")) is not None:
            found[text(field(item, "name"))] = StaticMember(initial, nodes.doc_comment(item))
    for assignment in module.assignments.get(name or "", ()):
        found[assignment.key] = StaticMember(assignment.value, nodes.doc_comment(assignment.statement))
    return found


def props_read(component: Node | None) -> tuple[list[str], bool]:
    """Lists the props that a function or class reads by name, and says whether it also hands others on."""
    if component is None:
        return [], False
    first = next(iter(nodes.parameters(component)), None)
    patterns = [first] if is_a(first, "object_pattern") else []
    names, hands_on = [], False
    for user in _users_of_props(component, first):
        if user.type == "member_expression":
            names.append(text(field(user, "property")))
        elif is_a(field(user, "name"), "object_pattern"):
            patterns.append(field(user, "name"))
        else:
            hands_on = True
    for item in (item for pattern in patterns for item in parts(pattern)):
        if item.type == "rest_pattern":
            hands_on = True
        else:
            names.append(nodes.key_name(field(item, "key") or field(item, "left") or item) or "")
    return list(dict.fromkeys(filter(None, names))), hands_on


def _users_of_props(component: Node, parameter: Node | None) -> Iterator[Node]:
    """Finds the code around each mention of the whole props object."""
    holder = "this.props" if component.type in nodes.CLASSES else nodes.identifier(parameter)
    for node in nodes.descendants(field(component, "body") or component) if holder else ():
        if node.type in ("identifier", "member_expression") and text(node) == holder and node.parent is not None:
            yield node.parent


def type_names(node: Node | None) -> set[str]:
    """The types that a declaration mentions outside its bodies and its members' own types."""
    found = set()
    pending = [node] if node is not None else []
    while pending:
        current = pending.pop()
        if current.type == "type_identifier":
            found.add(text(current))
        elif current.type not in ("statement_block", "class_body", "property_signature", *nodes.JSX_ELEMENTS):
            pending += current.named_children
    return found


def member_names(node: Node | None) -> list[str]:
    """The keys that a type declaration, or a component's signature, spells out."""
    found = []
    pending = [node] if node is not None else []
    while pending:
        current = pending.pop()
        if current.type in ("property_signature", "method_signature"):
            found.append(nodes.key_name(field(current, "name")) or "")
        elif current.type not in ("statement_block", "class_body", *nodes.JSX_ELEMENTS):
            pending += current.named_children
    return found
