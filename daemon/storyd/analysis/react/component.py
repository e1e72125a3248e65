"""What a component's own declaration says: docs, defaults, members and PropTypes."""

import re
from collections.abc import Iterator

from attrs import frozen
from tree_sitter import Node

from storyd.analysis.js import nodes
from storyd.analysis.js.module import Module
from storyd.analysis.js.nodes import field, is_a, parts, text


@frozen
class StaticMember:
    """A property of a component, such as `Dialog.Footer` or `Dialog.defaultProps`."""

    value: Node
    comment: str | None


def is_component_name(name: str) -> bool:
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


def _props_patterns(function: Node) -> Iterator[Node]:
    """Where the props are destructured: in the parameter, or at the top of the body."""
    first = next(iter(nodes.parameters(function)), None)
    if first is None:
        return
    sources = {text(first)}
    patterns = [first] if first.type == "object_pattern" else []
    statements = parts(field(function, "body")) if is_a(field(function, "body"), "statement_block") else []
    declarators = (
        item for statement in statements if statement.type == "lexical_declaration" for item in parts(statement)
    )
    while True:
        for pattern in patterns:
            yield pattern
            sources |= {text(nodes.first_part(item)) for item in parts(pattern) if item.type == "rest_pattern"}
        declarator = next(declarators, None)
        if declarator is None:
            return
        bound, value = field(declarator, "name"), nodes.unwrap(field(declarator, "value"))
        # A hook such as `useThemeProps(props)` hands the props on.
        source = nodes.first_argument(value) if (nodes.called_name(value) or "").startswith("use") else value
        is_props = nodes.identifier(source) in sources
        patterns = [bound] if is_props and bound is not None and bound.type == "object_pattern" else []


def destructured_props(module: Module, function: Node) -> dict[str, str | None]:
    """Each destructured prop, with the code of its default if it has one."""
    found: dict[str, str | None] = {}
    for pattern in _props_patterns(function):
        for item in parts(pattern):
            assignment = field(item, "value") or item
            key = nodes.key_name(field(item, "key") or field(item, "left") or item)
            if key and item.type != "rest_pattern":
                found[key] = found.get(key) or default_code(module, field(assignment, "right"))
    return found


def default_code(module: Module, node: Node | None) -> str | None:
    """A default as a reader can use it: a constant's literal in place of its name."""
    if node is None:
        return None
    value = module.value_of(node)
    owner, *keys = nodes.dotted_name(value) or ("",)
    if len(keys) == 1 and owner in module.bindings:
        value = nodes.properties(nodes.unwrap(module.bindings[owner].value)).get(keys[0], value)
    is_literal = is_a(value, "string", "number", "true", "false", "null", "unary_expression")
    code = " ".join(text(value if is_literal else nodes.unwrap(node)).split("\n"))
    return None if code == "undefined" else re.sub(r" {2,}", " ", code) if not is_literal else code


def variant_defaults(module: Module, call: Node | None) -> dict[str, str | None]:
    """The `defaultVariants` in a call of cva, tv or a similar helper."""
    configs = (nodes.properties(module.value_of(argument)) for argument in nodes.arguments(module.value_of(call)))
    given = next((config["defaultVariants"] for config in configs if "defaultVariants" in config), None)
    return {key: default_code(module, value) for key, value in nodes.properties(module.value_of(given)).items()}


def props_read(component: Node | None) -> tuple[list[str], bool]:
    """The props that a function or class reads by name, and whether it also hands others on."""
    if component is None:
        return [], False
    first = next(iter(nodes.parameters(component)), None)
    holder = "this.props" if component.type in nodes.CLASSES else nodes.identifier(first)
    patterns = [first] if is_a(first, "object_pattern") else []
    names, hands_on = [], False
    for node in nodes.descendants(field(component, "body") or component) if holder else ():
        if node.type in ("identifier", "member_expression") and text(node) == holder:
            if is_a(node.parent, "member_expression"):
                names.append(text(field(node.parent, "property")))
            elif is_a(field(node.parent, "name"), "object_pattern"):
                patterns.append(field(node.parent, "name"))
            else:
                hands_on = True
    for item in (item for pattern in patterns for item in parts(pattern)):
        hands_on |= item.type == "rest_pattern"
        names += (
            []
            if item.type == "rest_pattern"
            else [nodes.key_name(field(item, "key") or field(item, "left") or item) or ""]
        )
    return list(dict.fromkeys(filter(None, names))), hands_on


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
