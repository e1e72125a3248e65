"""Numbers with units, and arithmetic on them."""

import math
import re
from typing import Any, NamedTuple

import tinycss2

from storyd.analysis.tokens.css_text import number_text

# Browsers' default font size, by which `rem` is compared with `px`.
PIXELS_PER_REM = 16.0

_TO_COMMON_UNIT = {"rem": (PIXELS_PER_REM, "px"), "pt": (4 / 3, "px"), "s": (1000.0, "ms")}
_PLAIN = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+))([a-zA-Z]*|%)")
_LONGEST_EXPRESSION = 400


class Quantity(NamedTuple):
    amount: float
    unit: str = ""

    def __str__(self) -> str:
        return number_text(self.amount) + self.unit


def quantity(text: str) -> Quantity | None:
    """The value of a number or of arithmetic. None if it is neither, or if it adds different units."""
    return _evaluated(text, {})


def measure(text: str) -> Quantity | None:
    """As `quantity`, with lengths in px and times in ms, so that two can be compared."""
    return _evaluated(text, _TO_COMMON_UNIT)


def _evaluated(text: str, conversions: dict[str, tuple[float, str]]) -> Quantity | None:
    if plain := _PLAIN.fullmatch(text):
        found: Quantity | None = _converted(float(plain[1]), plain[2], conversions)
    elif len(text) <= _LONGEST_EXPRESSION and re.search(r"[-+*/(]", text):
        found = _sum(tinycss2.parse_component_value_list(text), conversions)
    else:
        return None
    return found if found is not None and math.isfinite(found.amount) else None


def _converted(amount: float, unit: str, conversions: dict[str, tuple[float, str]]) -> Quantity:
    factor, common_unit = conversions.get(unit.lower(), (1.0, unit.lower()))
    return Quantity(amount * factor, common_unit)


def _sum(nodes: list[Any], conversions: dict[str, tuple[float, str]]) -> Quantity | None:
    parts = [node for node in nodes if node.type != "whitespace"]
    operators = ["+", *(node.value if node.type == "literal" else "" for node in parts[1::2])]
    if len(parts) % 2 == 0:
        return None
    terms: list[Quantity] = []
    for operator, node in zip(operators, parts[::2], strict=True):
        term = _operand(node, conversions)
        if term is not None and operator not in ("+", "-"):
            term = _product(terms.pop(), operator, term)
        if term is None:
            return None
        terms.append(Quantity(-term.amount, term.unit) if operator == "-" else term)
    if len({term.unit for term in terms}) > 1:
        return None
    return Quantity(sum(term.amount for term in terms), terms[0].unit)


def _operand(node: Any, conversions: dict[str, tuple[float, str]]) -> Quantity | None:
    match node.type:
        case "number":
            return Quantity(node.value)
        case "percentage":
            return Quantity(node.value, "%")
        case "dimension":
            return _converted(node.value, node.unit, conversions)
        case "() block":
            return _sum(node.content, conversions)
        case "function" if node.lower_name == "calc":
            return _sum(node.arguments, conversions)
    return None


def _product(left: Quantity, operator: str, right: Quantity) -> Quantity | None:
    if operator == "*" and not (left.unit and right.unit):
        return Quantity(left.amount * right.amount, left.unit or right.unit)
    if operator == "/" and right.amount and right.unit in ("", left.unit):
        return Quantity(left.amount / right.amount, "" if right.unit else left.unit)
    return None
