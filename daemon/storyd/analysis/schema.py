"""One attrs declaration gives both validation (through cattrs) and JSON Schema."""

import json
import re
import types
from collections.abc import Iterator
from functools import cache
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

import attrs
import cattrs
from cattrs.errors import BaseValidationError, ForbiddenExtraKeysError, IterableValidationError
from cattrs.gen import make_dict_structure_fn, override

from storyd.analysis.json_text import JsonPath
from storyd.analysis.suggest import closest, did_you_mean

T = TypeVar("T")

_JSON_TYPES: dict[Any, str] = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    list: "array",
    dict: "object",
    type(None): "null",
}
_LONGEST_QUOTE = 60


def param(description: str, *, default: Any = attrs.NOTHING, **keywords: Any) -> Any:
    """A documented field. Of JSON Schema's `keywords`, it enforces minimum, maximum, minLength, minItems, pattern."""
    return attrs.field(default=default, metadata={"description": description, **keywords})


def camel_case(name: str) -> str:
    first, *rest = name.replace("-", "_").split("_")
    return first + "".join(word[:1].upper() + word[1:] for word in rest)


class InvalidData(Exception):
    def __init__(self, problems: list[tuple[JsonPath, str]]) -> None:
        self.problems = problems
        super().__init__(" ".join(describe_problem(*problem) for problem in problems))


def describe_problem(path: JsonPath, message: str) -> str:
    return f"{'.'.join(map(str, path))}: {message}" if path else message


def structure(data: object, declaration: type[T]) -> T:
    """Builds `declaration` from JSON data, or raises InvalidData with every problem."""
    try:
        return _converter().structure(data, declaration)
    except (BaseValidationError, ValueError) as error:
        raise InvalidData(list(_problems(error, ()))) from None


def as_json(value: object) -> Any:
    """Gives a record as JSON that `structure` reads: names in camel case, and no fields that are None."""
    if attrs.has(type(value)):
        fields = attrs.asdict(value, recurse=False)  # type: ignore[arg-type]
        return {camel_case(key): as_json(item) for key, item in fields.items() if item is not None}
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    return list(map(as_json, value)) if isinstance(value, list) else value


def json_schema(declaration: Any) -> dict[str, Any]:
    """Gives the JSON Schema of a type."""
    origin, arguments = get_origin(declaration), get_args(declaration)
    if declaration is Any:
        # An empty schema would say the same, but some MCP clients refuse a tool that has one.
        return {"description": "Any JSON value."}
    if _is_union(declaration):
        options = [json_schema(member) for member in arguments if member is not type(None)]
        return options[0] if len(options) == 1 else {"anyOf": options}
    schema: dict[str, object] = {"type": _json_type(declaration)}
    if attrs.has(declaration):
        schema |= _record_keywords(declaration)
    elif origin is Literal:
        schema["enum"] = list(arguments)
    elif origin is list:
        schema["items"] = json_schema(arguments[0])
    elif origin is dict:
        key_type, value_type = arguments
        if key_type is not str:
            schema["propertyNames"] = json_schema(key_type)
        if value_type is not Any:
            schema["additionalProperties"] = json_schema(value_type)
    return schema


def _json_type(declaration: Any) -> str:
    if attrs.has(declaration):
        return "object"
    if _is_literal(declaration):
        return _JSON_TYPES[type(get_args(declaration)[0])]
    return _JSON_TYPES[get_origin(declaration) or declaration]


def _record_keywords(declaration: Any) -> dict[str, object]:
    fields = attrs.fields(declaration)
    keywords: dict[str, object] = {"properties": {camel_case(field.name): _field_schema(field) for field in fields}}
    if required := [camel_case(field.name) for field in fields if field.default is attrs.NOTHING]:
        keywords["required"] = required
    return keywords | {"additionalProperties": False}


def _field_schema(field: "attrs.Attribute[Any]") -> dict[str, object]:
    default = {"default": field.default} if isinstance(field.default, str | int | float) else {}
    return {**json_schema(field.type), **field.metadata, **default}


def _is_union(declaration: Any) -> bool:
    return get_origin(declaration) in (Union, types.UnionType)


def _is_literal(declaration: Any) -> bool:
    origin: object = get_origin(declaration)
    return origin is Literal


def _is_collection(declaration: Any) -> bool:
    origin: object = get_origin(declaration)
    return origin in (list, dict)


def _has_json_type(value: object, declaration: Any) -> bool:
    if declaration is Any:
        return True
    expected = _JSON_TYPES.get(declaration) or _json_type(declaration)
    actual = _JSON_TYPES.get(type(value))
    return actual == expected or (actual, expected) == ("integer", "number")


def _require_type(value: object, *options: Any) -> Any:
    for option in options:
        if _has_json_type(value, option):
            return option
    expected = " or ".join(_json_type(option) for option in options if option is not type(None))
    raise ValueError(
        f"Expected {expected}, got {json.dumps(value, default=repr, ensure_ascii=False)[:_LONGEST_QUOTE]}."
    )


def _check_bounds(value: Any, bounds: Any) -> None:
    if value is None:
        return
    if "minimum" in bounds and value < bounds["minimum"]:
        raise ValueError(f"Must be at least {bounds['minimum']}.")
    if "maximum" in bounds and value > bounds["maximum"]:
        raise ValueError(f"Must be at most {bounds['maximum']}.")
    if "pattern" in bounds and not re.search(bounds["pattern"], value):
        raise ValueError(f"Must match {bounds['pattern']}.")
    least = bounds.get("minItems", bounds.get("minLength"))
    if least and isinstance(value, str | list) and len(value) < least:
        raise ValueError("Must not be empty." if least == 1 else f"Must have a length of at least {least}.")


@cache
def _converter() -> cattrs.Converter:
    """A converter that coerces nothing: cattrs by default would read 1 as "1", and a string as a list."""
    converter, collections = cattrs.Converter(), cattrs.Converter()

    def primitive(value: Any, declaration: Any) -> Any:
        _require_type(value, declaration)
        return value

    def literal(value: Any, declaration: Any) -> Any:
        options = get_args(declaration)
        if not any(type(value) is type(option) and value == option for option in options):
            raise ValueError(f"Expected one of {', '.join(map(json.dumps, options))}.")
        return value

    def union(value: Any, declaration: Any) -> Any:
        member = _require_type(value, *get_args(declaration))
        return None if value is None else converter.structure(value, member)

    def collection(value: Any, declaration: Any) -> Any:
        return collections.structure(primitive(value, declaration), declaration)

    def field_hook(field: "attrs.Attribute[Any]") -> Any:
        def hook(value: Any, _: Any) -> Any:
            structured = converter.structure(value, field.type or Any)
            _check_bounds(structured, field.metadata)
            return structured

        return override(rename=camel_case(field.name), struct_hook=hook)

    def record(declaration: Any) -> Any:
        overrides = {field.name: field_hook(field) for field in attrs.fields(declaration)}
        build = make_dict_structure_fn(declaration, converter, _cattrs_forbid_extra_keys=True, **overrides)
        return lambda value, _: build(primitive(value, declaration), declaration)

    for target in (converter, collections):
        for scalar in (str, int, float, bool):
            target.register_structure_hook(scalar, primitive)
        target.register_structure_hook_func(_is_literal, literal)
        target.register_structure_hook_func(_is_union, union)
        target.register_structure_hook_factory(attrs.has, record)
    converter.register_structure_hook_func(_is_collection, collection)
    return converter


def _problems(error: BaseException, path: JsonPath) -> Iterator[tuple[JsonPath, str]]:
    if isinstance(error, BaseValidationError):
        for cause in error.exceptions:
            note = getattr(cause, "__notes__", [None])[-1]
            step = getattr(note, "index" if isinstance(error, IterableValidationError) else "name", None)
            if isinstance(step, str) and not isinstance(error, IterableValidationError):
                step = camel_case(step)
            yield from _problems(cause, (*path, step) if isinstance(step, str | int) else path)
    elif isinstance(error, ForbiddenExtraKeysError):
        known = [camel_case(field.name) for field in attrs.fields(error.cl)]
        for key in sorted(error.extra_fields):
            hint = did_you_mean(closest(key, known)) or f" Known keys: {', '.join(known) or 'none'}."
            yield (*path, key), f"Unknown key.{hint}"
    elif isinstance(error, KeyError):
        yield path, "Required."
    else:
        yield path, str(error)
