"""Numbers, strings and operators, on values that are already evaluated."""

import math
import operator
from collections.abc import Callable, Iterable

from storyd.analysis.evaluation.values import (
    LONGEST_VALUE,
    UNDEFINED,
    UNKNOWN,
    Record,
    Value,
    as_string,
    is_function,
    is_number,
    is_primitive,
    truth_of,
)

# Outside this range, JavaScript and Python write a number differently.
_SMALLEST, _LARGEST = 1e-4, 1e15
_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda left, right: left / right if right else math.nan,
}
_ORDERINGS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def number_literal(digits: str) -> Value:
    """A decimal number. One in another base is left as it is written, since that is how it reads best."""
    try:
        return _number(float(digits))
    except ValueError:
        return UNKNOWN


def _number(number: float) -> Value:
    if number != 0 and not _SMALLEST <= abs(number) < _LARGEST:
        return UNKNOWN
    return int(number) if number == int(number) else number


def joined(pieces: Iterable[Value], separator: str = "") -> Value:
    found, length = [], 0
    for piece in pieces:
        if not is_primitive(piece) or length > LONGEST_VALUE:
            return UNKNOWN
        found.append(as_string(piece))
        length += len(found[-1]) + len(separator)
    return separator.join(found)


def unary(symbol: str, operand: Value) -> Value:
    holds = truth_of(operand)
    if symbol == "void":
        return UNDEFINED
    if holds is None:
        return UNKNOWN
    if symbol == "!":
        return not holds
    if symbol == "typeof":
        return _type_name(operand)
    return -operand if symbol == "-" and is_number(operand) else UNKNOWN


def _type_name(value: Value) -> Value:
    if value is UNDEFINED:
        return "undefined"
    if isinstance(value, str | bool):
        return "string" if isinstance(value, str) else "boolean"
    if is_function(value.origin if isinstance(value, Record) else value):
        return "function"
    return "number" if is_number(value) else "object"


def takes_right(symbol: str, left: Value) -> bool | None:
    """Whether `&&`, `||` or `??` comes to its right side. None for another operator."""
    holds = bool(truth_of(left))
    return {"&&": holds, "||": not holds, "??": _is_nullish(left)}.get(symbol)


def binary(symbol: str, left: Value, right: Value) -> Value:
    if symbol in ("===", "!==", "==", "!="):
        is_equal = _equality(left, right, is_strict=symbol in ("===", "!=="))
        return UNKNOWN if is_equal is None else is_equal == symbol.startswith("=")
    if is_number(left) and is_number(right):
        if symbol in _ORDERINGS:
            return _ORDERINGS[symbol](left, right)
        return _number(_ARITHMETIC[symbol](left, right)) if symbol in _ARITHMETIC else UNKNOWN
    is_text = isinstance(left, str) or isinstance(right, str)
    return joined([left, right]) if symbol == "+" and is_text else UNKNOWN


def _equality(left: Value, right: Value, *, is_strict: bool) -> bool | None:
    if truth_of(left) is None or truth_of(right) is None:
        return None
    if _is_nullish(left) or _is_nullish(right):
        return left is right if is_strict else _is_nullish(left) and _is_nullish(right)
    if not (is_primitive(left) and is_primitive(right)):
        return None
    if _type_name(left) == _type_name(right):
        return left == right
    return False if is_strict else None


def _is_nullish(value: Value) -> bool:
    return value is None or value is UNDEFINED
