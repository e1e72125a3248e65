"""PropTypes, written out as TypeScript types."""

import json
from collections.abc import Callable

from attrs import evolve, frozen
from tree_sitter import Node

from storyd.analysis.components.model import Choice, PropType
from storyd.analysis.js import nodes
from storyd.analysis.js.jsdoc import Doc, parse_doc
from storyd.analysis.js.module import Module
from storyd.analysis.js.nodes import field, text

_SIMPLE = {
    "string": "string",
    "number": "number",
    "bool": "boolean",
    "symbol": "symbol",
    "bigint": "bigint",
    "func": "Function",
    "array": "unknown[]",
    "object": "object",
    "node": "ReactNode",
    "element": "ReactElement",
    "elementType": "ElementType",
    "any": "unknown",
}
_MAX_DEPTH = 8


@frozen
class Validator:
    """One prop's PropTypes. `members` are the alternatives of its type, and are empty if that cannot be read."""

    members: tuple[str, ...]
    required: bool
    doc: Doc

    @property
    def type(self) -> PropType:
        if not self.members:
            return PropType("unknown", is_unresolved=True)
        has_literals = any(member[0] in '"-0123456789' for member in self.members)
        return PropType(" | ".join(self.members), tuple(map(Choice, self.members)) if has_literals else ())


@frozen
class Code:
    """An expression in a file. `follow` gives what a name stands for, in that file or another."""

    module: Module
    node: Node | None
    follow: Callable[[str], "Code | None"]

    def at(self, node: Node | None, depth: int = 0) -> "Code":
        """Another expression of the same file, with constants, imports and members of constants followed."""
        node = self.module.value_of(node)
        root, *keys = nodes.dotted_name(node) or ("",)
        found = self.follow(root) if root and depth < _MAX_DEPTH else None
        for key in keys:
            member = nodes.properties(found.at(found.node, depth + 1).node).get(key) if found else None
            found = evolve(found, node=member) if found and member else None
        return found.at(found.node, depth + 1) if found and found.node else evolve(self, node=node)


def read_prop_types(literal: Code, depth: int = 0) -> tuple[dict[str, Validator], list[str]]:
    """The props, and the code of each spread that could not be followed."""
    props: dict[str, Validator] = {}
    unread: list[str] = [] if nodes.is_a(literal.node, "object") else [text(literal.node)]
    for key, value in nodes.members(literal.node) if depth < _MAX_DEPTH else ():
        if key is None:
            inner, inner_unread = read_prop_types(literal.at(nodes.first_part(value)), depth + 1)
            props |= inner
            unread += inner_unread
            continue
        validator = literal.at(value)
        required = text(field(validator.node, "property")) == "isRequired"
        members = _members(validator.at(field(validator.node, "object")) if required else validator, depth + 1)
        props[key] = Validator(members, required, parse_doc(nodes.doc_comment(value.parent)))
    return props, unread


def _members(validator: Code, depth: int) -> tuple[str, ...]:
    kind = nodes.called_name(validator.node)
    if text(field(validator.node, "property")) == "isRequired":
        return _members(validator.at(field(validator.node, "object")), depth + 1)
    if kind is None or depth > _MAX_DEPTH:
        name = nodes.dotted_name(validator.node)
        return (_SIMPLE[name[-1]],) if name and name[-1] in _SIMPLE else ()
    argument = validator.at(nodes.first_argument(validator.node))
    if kind == "oneOf":
        return _choices(argument)
    if kind == "oneOfType":
        options = [_members(argument.at(option), depth + 1) or ("unknown",) for option in nodes.parts(argument.node)]
        return tuple(dict.fromkeys(member for option in options for member in option))
    if kind in ("shape", "exact"):
        props, _ = read_prop_types(argument, depth + 1)
        fields = (f"{key}{'' if prop.required else '?'}: {_union(prop.members)}" for key, prop in props.items())
        return (f"{{ {'; '.join(fields)} }}",)
    wrappers = {"arrayOf": "Array<{}>", "objectOf": "Record<string, {}>"}
    if kind in wrappers:
        return (wrappers[kind].format(_union(_members(argument, depth + 1))),)
    return (text(nodes.first_argument(validator.node)),) if kind == "instanceOf" else ()


def _union(members: tuple[str, ...]) -> str:
    return " | ".join(members) or "unknown"


def _choices(listed: Code) -> tuple[str, ...]:
    owner, options = listed, nodes.parts(listed.node)
    if (view := nodes.called_name(listed.node)) in ("keys", "values"):
        owner = listed.at(nodes.first_argument(listed.node))
        source = nodes.properties(owner.node)
        if view == "keys":
            return tuple(json.dumps(key, ensure_ascii=False) for key in source)
        options = list(source.values())
    choices = []
    for option in (owner.at(option).node for option in options):
        if nodes.is_a(option, "string"):
            choices.append(json.dumps(nodes.string_value(option), ensure_ascii=False))
        elif nodes.is_a(option, "number", "true", "false", "null", "unary_expression"):
            choices.append(text(option))
        elif not nodes.is_a(option, "undefined"):
            return ()
    return tuple(choices)
