"""Types as react-docgen describes them, which is as a tree."""

import json

from storyd.analysis.components.documents import ForeignJson


def printed_value(value: object) -> str:
    """Writes a value from a manifest as Storybook prints it."""
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def tree_text(node: object, fallback: str) -> str:
    """Writes a type as Storybook does. `fallback` stands for one that is missing."""
    if not isinstance(node, dict):
        return fallback
    raw, name = node.get("raw"), node.get("name")
    if isinstance(raw, str) and raw.strip():
        return raw
    if name == "literal" and "value" in node:
        return printed_value(node["value"])
    if name == "signature" and (text := _signature_text(node)):
        return text
    if "elements" in node:
        return _composite_text(name or fallback, [tree_text(element, "unknown") for element in node["elements"] or ()])
    return printed_value(name or fallback)


def _composite_text(name: object, elements: list[str]) -> str:
    if name == "union":
        return " | ".join(elements)
    if name == "intersection":
        return " & ".join(elements)
    if name == "tuple":
        return f"[{', '.join(elements)}]"
    if name == "Array":
        return f"{elements[0] if elements else 'unknown'}[]"
    return f"{name}<{', '.join(elements)}>" if elements else printed_value(name)


def _signature_text(node: ForeignJson) -> str | None:
    signature = node.get("signature") or {}
    if node.get("type") == "function":
        arguments = signature.get("arguments") or ()
        given = (f"{argument.get('name')}: {tree_text(argument.get('type'), 'any')}" for argument in arguments)
        return f"({', '.join(given)}) => {tree_text(signature.get('return'), 'void')}"
    if node.get("type") == "object":
        return f"{{ {'; '.join(map(_field_text, signature.get('properties') or ()))} }}"
    return "unknown" if "signature" in node else None


def _field_text(field: ForeignJson) -> str:
    value = field.get("value") or {}
    return f"{field.get('key')}{'' if value.get('required') else '?'}: {tree_text(value, 'any')}"
