"""The props section. Storybook's layout, plus a line for each field that only storyd's manifests have."""

import json
from typing import Any

from storyd.analysis.manifests import DOCGEN_KEYS
from storyd.analysis.wording import counted
from storyd.services.docs.manifest import Manifest

_MOST_VALUES = 150
_MOST_OMITTED = 15
_MOST_COMBINATIONS = 10
_LONGEST_COMBINED_TYPE = 160
_SAMPLE_OF_ALL_TAGS = frozenset({'"abbr"', '"div"', '"feBlend"', '"wbr"'})


def docgen_of(component: Manifest) -> tuple[Manifest, bool]:
    """The component's props from whichever engine made the manifest, and whether that was react-docgen."""
    for key in DOCGEN_KEYS:
        if isinstance(component.get(key), dict):
            return component[key], key == "reactDocgen"
    return {}, False


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _enum_text(members: list[str]) -> str:
    if "true" in members and "false" in members:
        members = ["boolean", *(member for member in members if member not in ("true", "false"))]
    return " | ".join(members)


def _type_text(prop: Manifest, docgen: Manifest) -> str:
    described = prop.get("type") or {}
    if docgen.get("typeParams") and described.get("declared"):
        return as_text(described["declared"])
    listed = described["value"] if isinstance(described.get("value"), list) else []
    members = [as_text(item.get("member") or item.get("value")) for item in listed if isinstance(item, dict)]
    if docgen.get("source") == "storyd":
        if set(members) >= _SAMPLE_OF_ALL_TAGS:
            return _enum_text(["keyof JSX.IntrinsicElements", *(member for member in members if member[0] != '"')])
        if len(members) > _MOST_VALUES:
            return f"{_enum_text(members[:_MOST_VALUES])} /* and {len(members) - _MOST_VALUES} more, in the JSON */"
    return _enum_text(members) if members else as_text(described.get("raw") or described.get("name") or "any")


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


def _comment(text: str | None) -> list[str]:
    if text is None:
        return []
    return ["  /**", f"    {text}", "  */"] if "\n" in text else [f"  /** {text} */"]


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
        remarks, text = _remarks(prop), _type_text(prop, docgen)
    default = prop.get("defaultValue") or {}
    suffix = f" = {as_text(default['value'])}" if "value" in default else ""
    return [*_comment(remarks), f"  {name}{'?' if prop.get('required') is False else ''}: {text}{suffix};"]


def _named_type_lines(name: str, shape: Manifest) -> list[str]:
    if "enum" in shape:
        values = ", ".join(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in shape["enum"].items())
        return ["", f"enum {name} {{ {values} }}"]
    if "members" not in shape:
        return ["", f"type {name} = {shape['type']};"]
    lines = ["", f"interface {name} {{"]
    for member in shape["members"]:
        lines += [
            *_comment(member["description"] or None),
            f"  {member['name']}{'' if member['required'] else '?'}: {member['type']};",
        ]
    return [*lines, *([f"  // and {shape['inheritedCount']} DOM props"] if shape["inheritedCount"] else []), "}"]


def _shortened(type_text: str) -> str:
    return type_text if len(type_text) <= _LONGEST_COMBINED_TYPE else f"{type_text[:_LONGEST_COMBINED_TYPE]}…"


def _combination_lines(combinations: list[Manifest]) -> list[str]:
    lines = ["These props go together in one of these ways:", ""]
    for combination in combinations[:_MOST_COMBINATIONS]:
        given = [
            f"{name}{'' if form['required'] else '?'}: {_shortened(form['type'])}"
            for name, form in combination.items()
            if form
        ]
        absent = [f"`{name}`" for name, form in combination.items() if not form]
        with_text = f"`{{ {'; '.join(given)} }}`" if given else ""
        lines.append("- " + ", ".join(filter(None, (with_text, f"without {', '.join(absent)}" if absent else ""))))
    if len(combinations) > _MOST_COMBINATIONS:
        lines.append(f"- and {len(combinations) - _MOST_COMBINATIONS} more, in the JSON")
    return [*lines, ""]


def props_section(component: Manifest, heading: str, type_name: str) -> list[str]:
    docgen, is_react_docgen = docgen_of(component)
    props = docgen.get("props") or {}
    hidden = [] if is_react_docgen else docgen.get("hiddenProps") or []
    if not props and not hidden and not docgen.get("indexSignatures"):
        is_known_to_be_empty = docgen.get("source") == "storyd" and not docgen.get("incomplete")
        return [heading, "", "It takes no props.", ""] if is_known_to_be_empty else []
    declared = f"export interface {type_name}" + (f"<{docgen['typeParams']}>" if docgen.get("typeParams") else "")
    lines = [heading, "", "```", f"{declared} extends" if hidden else f"{declared} {{"]
    for position, group in enumerate(hidden, 1):
        count = counted(group["count"], "prop")
        if omitted := group.get("omitted"):
            count += f", without {', '.join(omitted[:_MOST_OMITTED])}{' and more' * (len(omitted) > _MOST_OMITTED)}"
        lines.append(f"  {', '.join(group['types'])}{',' * (position < len(hidden))} // {group['fileName']} ({count})")
    lines += ["{"] if hidden else []
    lines += [line for name, prop in props.items() for line in _prop_lines(name, prop, docgen, is_react_docgen)]
    lines += [*(f"  [key: {key}]: {value};" for key, value in (docgen.get("indexSignatures") or {}).items()), "}"]
    lines += [line for name, shape in (docgen.get("types") or {}).items() for line in _named_type_lines(name, shape)]
    return [*lines, "```", "", *(_combination_lines(docgen["combinations"]) if docgen.get("combinations") else [])]
