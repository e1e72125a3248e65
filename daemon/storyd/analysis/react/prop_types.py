"""PropTypes, written out as TypeScript types."""

import json

from attrs import frozen
from tree_sitter import Node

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
class PropType:
    """`members` are the alternatives of the type. It is empty for a validator that cannot be read."""

    members: tuple[str, ...]
    is_choice: bool
    required: bool
    doc: Doc


def read_prop_types(module: Module, literal: Node | None, depth: int = 0) -> tuple[dict[str, PropType], list[str]]:
    """The props, and the code of each spread that could not be followed."""
    props: dict[str, PropType] = {}
    unread: list[str] = []
    for key, value in nodes.members(module.value_of(literal)) if depth < _MAX_DEPTH else ():
        if key is not None:
            validator = module.value_of(value)
            required = text(field(validator, "property")) == "isRequired"
            members = _members(module, field(validator, "object") if required else validator, depth + 1)
            is_choice = any(member[0] in '"-0123456789' for member in members)
            props[key] = PropType(members, is_choice, required, parse_doc(nodes.doc_comment(value.parent)))
        elif nodes.is_a(module.value_of(nodes.first_part(value)), "object"):
            inner, inner_unread = read_prop_types(module, nodes.first_part(value), depth + 1)
            props |= inner
            unread += inner_unread
        else:
            unread.append(text(value))
    return props, unread


def _members(module: Module, validator: Node | None, depth: int) -> tuple[str, ...]:
    validator = module.value_of(validator)
    kind = nodes.called_name(validator)
    if kind is None or depth > _MAX_DEPTH:
        name = nodes.dotted_name(validator)
        if name[-1:] == ("isRequired",):
            name = name[:-1]
        return (_SIMPLE[name[-1]],) if name and name[-1] in _SIMPLE else ()
    argument = module.value_of(nodes.first_argument(validator))

    def inner(node: Node | None) -> str:
        return " | ".join(_members(module, node, depth + 1)) or "unknown"

    if kind == "oneOf":
        return _choices(module, argument)
    if kind == "oneOfType":
        options = [_members(module, option, depth + 1) or ("unknown",) for option in nodes.parts(argument)]
        return tuple(dict.fromkeys(member for option in options for member in option))
    if kind in ("shape", "exact"):
        props, _ = read_prop_types(module, argument, depth + 1)
        fields = (
            f"{key}{'' if prop.required else '?'}: {' | '.join(prop.members) or 'unknown'}"
            for key, prop in props.items()
        )
        return (f"{{ {'; '.join(fields)} }}",)
    wrappers = {"arrayOf": "Array<{}>", "objectOf": "Record<string, {}>"}
    if kind in wrappers:
        return (wrappers[kind].format(inner(argument)),)
    return (text(nodes.first_argument(validator)),) if kind == "instanceOf" else ()


def _choices(module: Module, listed: Node | None) -> tuple[str, ...]:
    source = nodes.properties(module.value_of(nodes.first_argument(listed)))
    if nodes.called_name(listed) == "keys":
        return tuple(json.dumps(key, ensure_ascii=False) for key in source)
    options = list(source.values()) if nodes.called_name(listed) == "values" else nodes.parts(listed)
    choices = []
    for option in map(module.value_of, options):
        if nodes.is_a(option, "string"):
            choices.append(json.dumps(nodes.string_value(option), ensure_ascii=False))
        elif nodes.is_a(option, "number", "true", "false", "null", "unary_expression"):
            choices.append(text(option))
        elif not nodes.is_a(option, "undefined"):
            return ()
    return tuple(choices)
