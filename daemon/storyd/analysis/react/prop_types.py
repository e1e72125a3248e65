"""PropTypes, written out as TypeScript types."""

import json

from attrs import Factory, frozen

from storyd.analysis.components.model import Choice, PropType
from storyd.analysis.evaluation.evaluate import elements, evaluate, origin_of, record
from storyd.analysis.evaluation.values import (
    UNDEFINED,
    Expr,
    Value,
    as_string,
    is_primitive,
    member_doc,
    source_of,
)
from storyd.analysis.js import nodes
from storyd.analysis.js.jsdoc import Doc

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
_CONTAINERS = {"arrayOf": "Array<{}>", "objectOf": "Record<string, {}>"}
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
class PropTypes:
    """`unread` has the code of each spread that could not be followed."""

    validators: dict[str, Validator] = Factory(dict)
    unread: tuple[str, ...] = ()


def read_prop_types(value: Value, depth: int = 0) -> PropTypes:
    given = record(value)
    validators = {key: _validator(member, depth) for key, member in given.named.items()}
    return PropTypes(validators, tuple(map(source_of, given.unread)))


def _validator(value: Value, depth: int) -> Validator:
    found, doc = evaluate(value), member_doc(value)
    if not isinstance(found, Expr) or depth > _MAX_DEPTH:
        return Validator((), required=False, doc=doc)
    if nodes.text(nodes.field(found.node, "property")) == "isRequired":
        return Validator(_validator(found.field("object"), depth + 1).members, required=True, doc=doc)
    if found.node.type == "call_expression" and found.arguments:
        members = _composed(_name(found.field("function")), found.arguments[0], depth + 1)
    else:
        members = (_SIMPLE[_name(found)],) if _name(found) in _SIMPLE else ()
    return Validator(members, required=False, doc=doc)


def _name(validator: Value) -> str:
    """Gives a validator's name in the package that it comes from, whatever it was imported as."""
    origin = origin_of(validator)
    return origin.name.rpartition(".")[2] if origin else ""


def _composed(kind: str, argument: Value, depth: int) -> tuple[str, ...]:
    if kind == "oneOf":
        return _choices(argument)
    if kind == "oneOfType":
        options = (_validator(option, depth).members or ("unknown",) for option in elements(argument) or ())
        return tuple(dict.fromkeys(member for option in options for member in option))
    if kind in ("shape", "exact"):
        return (_shape_text(read_prop_types(argument, depth)),)
    if kind in _CONTAINERS:
        return (_CONTAINERS[kind].format(_validator(argument, depth).type.text),)
    return (source_of(argument),) if kind == "instanceOf" else ()


def _shape_text(shape: PropTypes) -> str:
    fields = [f"{key}{'' if field.required else '?'}: {field.type.text}" for key, field in shape.validators.items()]
    if shape.unread:
        fields.append("[key: string]: unknown")
    return f"{{ {'; '.join(fields)} }}"


def _choices(listed: Value) -> tuple[str, ...]:
    """Writes the values of `oneOf`. If one cannot be read there are none, since a part would mislead."""
    options = [option for option in map(evaluate, elements(listed) or ()) if option is not UNDEFINED]
    if not all(map(is_primitive, options)):
        return ()
    texts = (
        json.dumps(option, ensure_ascii=False) if isinstance(option, str) else as_string(option) for option in options
    )
    return tuple(dict.fromkeys(texts))
