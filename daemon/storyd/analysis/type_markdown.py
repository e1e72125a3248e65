"""Types as Markdown, for the props of every framework."""

import json
from typing import Any

from storyd.analysis.wording import counted

Manifest = dict[str, Any]

_MOST_VALUES = 150
_MOST_OMITTED = 15
_MOST_COMBINATIONS = 10
_LONGEST_COMBINED_TYPE = 160
_SAMPLE_OF_ALL_TAGS = frozenset({'"abbr"', '"div"', '"feBlend"', '"wbr"'})


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _enum_text(members: list[str]) -> str:
    if "true" in members and "false" in members:
        members = ["boolean", *(member for member in members if member not in ("true", "false"))]
    return " | ".join(members)


def type_text(prop: Manifest, docgen: Manifest) -> str:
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


def comment_lines(text: str | None) -> list[str]:
    if text is None:
        return []
    return ["  /**", f"    {text}", "  */"] if "\n" in text else [f"  /** {text} */"]


def named_type_lines(name: str, shape: Manifest) -> list[str]:
    if "enum" in shape:
        values = ", ".join(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in shape["enum"].items())
        return ["", f"enum {name} {{ {values} }}"]
    if "members" not in shape:
        return ["", f"type {name} = {shape['type']};"]
    lines = ["", f"interface {name} {{"]
    for member in shape["members"]:
        lines += [
            *comment_lines(member["description"] or None),
            f"  {member['name']}{'' if member['required'] else '?'}: {member['type']};",
        ]
    return [*lines, *([f"  // and {shape['inheritedCount']} DOM props"] if shape["inheritedCount"] else []), "}"]


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_COMBINED_TYPE else f"{text[:_LONGEST_COMBINED_TYPE]}…"


def combination_lines(combinations: list[Manifest]) -> list[str]:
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


def extends_lines(hidden: list[Manifest]) -> list[str]:
    lines = []
    for position, group in enumerate(hidden, 1):
        count = counted(group["count"], "prop")
        if omitted := group.get("omitted"):
            count += f", without {', '.join(omitted[:_MOST_OMITTED])}{' and more' * (len(omitted) > _MOST_OMITTED)}"
        lines.append(f"  {', '.join(group['types'])}{',' * (position < len(hidden))} // {group['fileName']} ({count})")
    return lines
