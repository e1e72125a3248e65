"""Small questions about syntax nodes."""

import re
from collections.abc import Iterator

from tree_sitter import Node

FUNCTIONS = frozenset({"arrow_function", "function_expression", "function_declaration", "method_definition"})
CLASSES = frozenset({"class", "class_declaration", "abstract_class_declaration"})
JSX_ELEMENTS = frozenset({"jsx_element", "jsx_self_closing_element"})
WRAPPERS = frozenset(
    {"as_expression", "satisfies_expression", "parenthesized_expression", "non_null_expression", "type_assertion"}
)

_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,6})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|([\s\S]))")
_SIMPLE_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}


def text(node: Node | None) -> str:
    return "" if node is None else (node.text or b"").decode(errors="replace")


def field(node: Node | None, name: str) -> Node | None:
    return None if node is None else node.child_by_field_name(name)


def parts(node: Node | None) -> list[Node]:
    """Named children, without comments."""
    return [] if node is None else [child for child in node.named_children if child.type != "comment"]


def first_part(node: Node | None) -> Node | None:
    first = node.named_child(0) if node is not None and node.named_child_count else None
    while first is not None and first.type == "comment":
        first = first.next_named_sibling
    return first


def is_a(node: Node | None, *types: str) -> bool:
    return node is not None and node.type in types


def has_keyword(node: Node, keyword: str) -> bool:
    return any(child.type == keyword for child in node.children)


def unwrap(node: Node | None) -> Node | None:
    """The expression inside parentheses and type casts."""
    while node is not None and node.type in WRAPPERS:
        node = parts(node)[-1] if node.type == "type_assertion" else first_part(node)
    return node


def unescape(raw: str) -> str:
    def replace(match: re.Match[str]) -> str:
        digits = match[1] or match[2] or match[3]
        return chr(min(int(digits, 16), 0x10FFFF)) if digits else _SIMPLE_ESCAPES.get(match[4], match[4])

    if "\\" not in raw:
        return raw
    # Escapes are UTF-16 code units, so a pair of them may be one character.
    return _ESCAPE.sub(replace, raw).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def string_value(node: Node | None) -> str | None:
    """The value of a quoted string literal."""
    return unescape(text(node)[1:-1]) if is_a(node, "string") else None


def key_name(key: Node | None) -> str | None:
    kind = None if key is None else key.type
    if kind == "computed_property_name":
        return string_value(first_part(key))
    return string_value(key) if kind == "string" else text(key) or None


def members(literal: Node | None) -> Iterator[tuple[str | None, Node]]:
    """An object literal's keys and values in order. A spread or a computed key comes as (None, the whole member)."""
    for member in parts(literal) if is_a(literal, "object") else ():
        if member.type == "shorthand_property_identifier":
            yield text(member), member
        elif member.type == "method_definition":
            yield key_name(field(member, "name")), member
        elif (key := key_name(field(member, "key"))) is not None and (value := field(member, "value")) is not None:
            yield key, value
        else:
            yield None, member


def properties(literal: Node | None) -> dict[str, Node]:
    return {key: value for key, value in members(literal) if key is not None}


def identifier(node: Node | None) -> str | None:
    return text(node) if is_a(node, "identifier", "shorthand_property_identifier") else None


def dotted_name(node: Node | None) -> tuple[str, ...]:
    """`A.B.C` as its three names; empty for any other expression."""
    names: list[str] = []
    node = unwrap(node)
    while is_a(node, "member_expression"):
        names.append(text(field(node, "property")))
        node = unwrap(field(node, "object"))
    root = identifier(node)
    return (root, *reversed(names)) if root else ()


def arguments(call: Node | None) -> list[Node]:
    listed = field(call, "arguments")
    return parts(listed) if is_a(listed, "arguments") else []


def first_argument(call: Node | None) -> Node | None:
    return next(iter(arguments(call)), None)


def called_name(call: Node | None) -> str | None:
    """`f` for both `f()` and `x.f()`."""
    callee = field(call, "function") if is_a(call, "call_expression") else None
    return identifier(callee) or text(field(callee, "property")) or None


def receiver(call: Node | None) -> Node | None:
    """`x` in `x.f()`."""
    return field(field(call, "function"), "object") if is_a(call, "call_expression") else None


def parameters(function: Node | None) -> list[Node]:
    """The pattern of each parameter."""
    single = field(function, "parameter")
    if single is not None:
        return [single]
    return [field(parameter, "pattern") or parameter for parameter in parts(field(function, "parameters"))]


def pattern_names(pattern: Node | None) -> Iterator[Node]:
    """The identifiers that a binding pattern declares."""
    if is_a(pattern, "identifier", "shorthand_property_identifier_pattern") and pattern is not None:
        yield pattern
    elif is_a(pattern, "pair_pattern"):
        yield from pattern_names(field(pattern, "value"))
    elif is_a(pattern, "assignment_pattern", "object_assignment_pattern"):
        yield from pattern_names(field(pattern, "left"))
    else:
        for child in parts(pattern):
            yield from pattern_names(child)


def descendants(node: Node) -> Iterator[Node]:
    """The node and every named node below it, in source order."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        pending.extend(reversed(current.named_children))


def doc_comment(node: Node | None) -> str | None:
    """The nearest `/** */` among the comments directly above a statement or member."""
    previous = node.prev_sibling if node is not None else None
    while previous is not None and previous.type == "comment":
        if text(previous).startswith("/**"):
            return text(previous)
        previous = previous.prev_sibling
    return None


def properties_of_pattern(pattern: Node | None) -> dict[str, str]:
    """Each key of an object pattern, and the plain name that it is bound to."""
    bound = {}
    for member in parts(pattern) if is_a(pattern, "object_pattern") else ():
        target = field(member, "value") or member
        target = field(target, "left") or target
        if target.type in ("identifier", "shorthand_property_identifier_pattern"):
            bound[key_name(field(member, "key")) or text(target)] = text(target)
    return bound
