"""Props that are declared with the validators of the package vue-types, such as `oneOf(['a', 'b']).def('a')`."""

from attrs import evolve, frozen

from storyd.analysis.evaluation.evaluate import elements, evaluate, origin_of, record
from storyd.analysis.evaluation.origins import Origin
from storyd.analysis.evaluation.values import UNDEFINED, Expr, Value, is_primitive, literal_code, source_of
from storyd.analysis.frameworks.api import argument, first_type_argument, type_text
from storyd.analysis.frameworks.classes import base_of, class_behind
from storyd.analysis.js import nodes
from storyd.analysis.js.nodes import field, text

CONSTRUCTOR_TYPES = {
    "String": "string",
    "Number": "number",
    "Boolean": "boolean",
    "Symbol": "symbol",
    "BigInt": "bigint",
    "Array": "unknown[]",
    "Object": "Record<string, any>",
}
_PLAIN_TYPES = {
    **{name.lower(): written for name, written in CONSTRUCTOR_TYPES.items()},
    "any": "any",
    "custom": "any",
    "bool": "boolean",
    "func": "Function",
    "integer": "number",
    "nullable": "null",
}
_OF_OTHERS = ("oneOf", "oneOfType", "arrayOf", "objectOf", "instanceOf", "shape")
_MODIFIERS = ("def", "isRequired", "validate", "loose")
_PACKAGE = "vue-types"
_MOST_DEPTH = 8


@frozen
class Validator:
    """`type` is written as code in the file of `code`, and is empty where only the compiler can tell."""

    code: Expr
    name: str
    type: str
    is_required: bool = False
    default: Value = UNDEFINED


def read_validator(given: Value, depth: int = 0) -> Validator | None:
    """None for a value that is no validator of vue-types."""
    found = evaluate(given)
    if not isinstance(found, Expr) or depth > _MOST_DEPTH:
        return None
    callee = field(found.node, "function") or found.node
    modifier = text(field(callee, "property"))
    if modifier in _MODIFIERS:
        inner = read_validator(found.at(field(callee, "object")), depth + 1)
        if inner is not None and modifier == "def":
            return evolve(inner, default=argument(found, 0))
        return evolve(inner, is_required=True) if inner and modifier == "isRequired" else inner
    name = _validator_name(evolve(found, node=callee))
    if name not in (*_PLAIN_TYPES, *_OF_OTHERS):
        return None
    return Validator(found, name, _type_of(name, found, depth))


def _validator_name(callee: Expr) -> str | None:
    """`string` for that export of the package, and for that member of its default export or of a copy of it."""
    if callee.node.type == "member_expression" and _is_own_namespace(callee.field("object")):
        return text(field(callee.node, "property"))
    origin = origin_of(callee)
    return origin.name if origin and origin.package == _PACKAGE else None


def _is_own_namespace(value: Value) -> bool:
    """Whether the project made a value with `createTypes()`, or by extending the package's class."""
    cls = class_behind(value)
    found = evaluate(base_of(cls) if cls else value)
    if not isinstance(found, Expr):
        return False
    maker = found.at(field(found.node, "function") or found.node)
    return origin_of(maker) in (Origin(_PACKAGE), Origin(_PACKAGE, "createTypes"))


def _type_of(name: str, call: Expr, depth: int) -> str:
    given = argument(call, 0)
    if written := type_text(first_type_argument(call.node)):
        return _wrapped(name, written)
    if name in _PLAIN_TYPES:
        return _PLAIN_TYPES[name]
    if name == "shape":
        return _shape_type(given, depth)
    if name == "oneOf":
        values = [evaluate(item) for item in elements(given) or ()]
        return " | ".join(literal_code(item, '"') for item in values) if all(map(is_primitive, values)) else ""
    listed = elements(given) if name == "oneOfType" else [given]
    options = [_inner_type(item, depth) for item in listed or ()]
    return _wrapped(name, " | ".join(options)) if options and all(options) else ""


def _wrapped(name: str, inner: str) -> str:
    if name in ("array", "arrayOf"):
        return f"({inner})[]" if "|" in inner or "=>" in inner else f"{inner}[]"
    return f"Record<string, {inner}>" if name == "objectOf" else inner


def _inner_type(given: Value, depth: int) -> str:
    """The type of a validator, of a constructor, or of Vue's own options of a prop."""
    if validator := read_validator(given, depth + 1):
        return validator.type
    options = record(given)
    kind = evaluate(options.get("type") if "type" in options.members else given)
    if kind is None:
        return "null"
    name = source_of(kind) if isinstance(kind, Expr) and nodes.identifier(kind.node) else ""
    return CONSTRUCTOR_TYPES.get(name, name) if name[:1].isupper() else ""


def _shape_type(given: Value, depth: int) -> str:
    shape, fields = record(given), []
    for key, value in shape.named.items():
        validator = read_validator(value, depth + 1)
        label = key if key.isidentifier() else literal_code(key)
        colon = ":" if validator and validator.is_required else "?:"
        fields.append(f"{label}{colon} {_inner_type(value, depth) or 'any'}")
    return "" if shape.unread else f"{{ {'; '.join(fields)} }}"
