"""The props section. Storybook's layout, plus a line for each field that only storyd's manifests have."""

from typing import Any

from storyd.analysis.manifests import DOCGEN_KEYS
from storyd.analysis.type_markdown import (
    as_text,
    combination_lines,
    comment_lines,
    extends_lines,
    named_type_lines,
    type_text,
)
from storyd.services.docs.manifest import Manifest


def docgen_of(component: Manifest) -> tuple[Manifest, bool]:
    """The component's props from whichever engine made the manifest, and whether that was react-docgen."""
    for key in DOCGEN_KEYS:
        if isinstance(component.get(key), dict):
            return component[key], key == "reactDocgen"
    return {}, False


def _react_docgen_text(node: Any, fallback: str) -> str:
    """react-docgen describes a type as a tree."""
    if not isinstance(node, dict):
        return fallback
    if isinstance(node.get("raw"), str) and node["raw"].strip():
        return str(node["raw"])
    name, signature = node.get("name"), node.get("signature") or {}
    elements = [_react_docgen_text(element, "unknown") for element in node.get("elements") or ()]
    if "elements" in node and name in ("union", "intersection"):
        return (" | " if name == "union" else " & ").join(elements)
    if "elements" in node and name in ("Array", "tuple"):
        return f"[{', '.join(elements)}]" if name == "tuple" else f"{elements[0] if elements else 'unknown'}[]"
    if name == "literal" and "value" in node:
        return as_text(node["value"])
    if name == "signature" and node.get("type") == "function":
        given = (
            f"{item.get('name')}: {_react_docgen_text(item.get('type'), 'any')}"
            for item in signature.get("arguments") or ()
        )
        return f"({', '.join(given)}) => {_react_docgen_text(signature.get('return'), 'void')}"
    if name == "signature" and node.get("type") == "object":
        fields = [(item.get("key"), item.get("value") or {}) for item in signature.get("properties") or ()]
        texts = (
            f"{key}{'' if value.get('required') else '?'}: {_react_docgen_text(value, 'any')}" for key, value in fields
        )
        return f"{{ {'; '.join(texts)} }}"
    if name == "signature" and "signature" in node:
        return "unknown"
    return f"{name}<{', '.join(elements)}>" if elements else as_text(name or fallback)


def _remarks(prop: Manifest) -> str | None:
    remarks = [prop.get("description")]
    if "deprecated" in prop:
        remarks.append(f"@deprecated {prop['deprecated']}".rstrip())
    if "partlyDeprecated" in prop:
        remarks.append(f"Deprecated in some combinations. {prop['partlyDeprecated']}".rstrip())
    if (prop.get("type") or {}).get("unresolved"):
        remarks.append("This type could not be resolved.")
    return "\n    ".join(filter(None, remarks)) or None


def _prop_lines(name: str, prop: Manifest, docgen: Manifest, is_react_docgen: bool) -> list[str]:
    if is_react_docgen:
        remarks, text = prop.get("description"), _react_docgen_text(prop.get("tsType") or prop.get("type"), "any")
    else:
        remarks, text = _remarks(prop), type_text(prop, docgen)
    default = prop.get("defaultValue") or {}
    suffix = f" = {as_text(default['value'])}" if "value" in default else ""
    return [*comment_lines(remarks), f"  {name}{'?' if prop.get('required') is False else ''}: {text}{suffix};"]


def props_section(component: Manifest, heading: str, type_name: str) -> list[str]:
    docgen, is_react_docgen = docgen_of(component)
    props = docgen.get("props") or {}
    hidden = [] if is_react_docgen else docgen.get("hiddenProps") or []
    if not props and not hidden and not docgen.get("indexSignatures"):
        is_known_to_be_empty = docgen.get("source") == "storyd" and not docgen.get("incomplete")
        return [heading, "", "It takes no props.", ""] if is_known_to_be_empty else []
    declared = f"export interface {type_name}" + (f"<{docgen['typeParams']}>" if docgen.get("typeParams") else "")
    lines = [heading, "", "```", f"{declared} extends" if hidden else f"{declared} {{"]
    lines += [*extends_lines(hidden), "{"] if hidden else []
    lines += [line for name, prop in props.items() for line in _prop_lines(name, prop, docgen, is_react_docgen)]
    lines += [*(f"  [key: {key}]: {value};" for key, value in (docgen.get("indexSignatures") or {}).items()), "}"]
    lines += [line for name, shape in (docgen.get("types") or {}).items() for line in named_type_lines(name, shape)]
    return [*lines, "```", "", *(combination_lines(docgen["combinations"]) if docgen.get("combinations") else [])]
