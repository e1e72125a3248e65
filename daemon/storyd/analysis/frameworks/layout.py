"""An API as Markdown, laid out as Storybook does it for each framework."""

import json
import re
from typing import Any

from attrs import Factory, frozen

from storyd.analysis.frameworks.api import Section, pascal_case
from storyd.analysis.type_markdown import combination_lines, extends_lines, named_type_lines, type_text

_HEADINGS: dict[Section, str] = {
    "props": "Props",
    "attributes": "Attributes",
    "properties": "Properties",
    "events": "Events",
    "methods": "Methods",
    "slots": "Slots",
    "exposed": "Exposed",
    "cssProperties": "CSS Custom Properties",
    "cssParts": "CSS Parts",
    "cssStates": "CSS States",
}
_INPUTS = ("props", "attributes", "properties")
_IDENTIFIER = re.compile(r"[A-Za-z_$][\w$]*")
_SLOTS_INTRODUCTION = "Each slot is typed with the props it passes to its content."

Json = dict[str, Any]


@frozen
class Layout:
    """`lists` are the sections that have no types, and `untyped` stands in for a section's missing ones."""

    declaration: str = "export type {} = {{"
    is_default_a_tag: bool = False
    lists: tuple[Section, ...] = ()
    introductions: dict[Section, str] = Factory(dict)
    untyped: dict[Section, str] = Factory(dict)
    selector: str = "Selector: `{}`"
    nothing: str = "## Props\n\nIt takes no props."

    def markdown(self, name: str, api: Json) -> str:
        prefix = re.sub(r"^(?=\d)", "Component", pascal_case(name))
        has_props = any(api.get(key) for key in (*_INPUTS, "hiddenProps", "indexSignatures"))
        blocks = [self.selector.format(api["selector"])] if "selector" in api else []
        blocks += [] if has_props or api.get("incomplete") else [self.nothing]
        shapes = dict(api.get("types", {}))
        for section, heading in _HEADINGS.items():
            members = api.get(section, {}).values()
            if not members and not (section == "props" and has_props and self.nothing.startswith("## Props")):
                continue
            if section in self.lists:
                body = list(map(_list_item, members))
            else:
                body = self._declaration(prefix + heading, section, api)
                body = ["```", *body, *_types_mentioned(shapes, "\n".join(body)), "```"]
            if section == "props" and api.get("combinations"):
                body += ["", *combination_lines(api["combinations"])[:-1]]
            introduction = [self.introductions[section], ""] if section in self.introductions else []
            blocks.append("\n".join([f"## {heading}", "", *introduction, *body]))
        return "\n\n".join(blocks)

    def _declaration(self, name: str, section: Section, api: Json) -> list[str]:
        name += f"<{api['typeParams']}>" if "typeParams" in api else ""
        lines = [self.declaration.format(name)]
        if section == "props" and "hiddenProps" in api:
            lines = [f"export interface {name} extends", *extends_lines(api["hiddenProps"]), "{"]
        for member in api.get(section, {}).values():
            lines += [f"  {line}" for line in (*self._comment(member), self._line(member, section))]
        signatures = api.get("indexSignatures", {}) if section == "props" else {}
        # Svelte's attachments are the only use of a symbol for a key.
        return [*lines, *(f"  [key: {key}]: {value};" for key, value in signatures.items() if key != "symbol"), "}"]

    def _line(self, member: Json, section: Section) -> str:
        name = (
            member["name"] if _IDENTIFIER.fullmatch(member["name"]) else json.dumps(member["name"], ensure_ascii=False)
        )
        is_typed = member["type"]["name"]
        written = type_text(member, {"source": "storyd"}) if is_typed else self.untyped.get(section, "unknown")
        if section == "methods":
            return f"{name}{written};"
        is_optional = section in _INPUTS and not member["required"] and "readonly" not in member
        default = (
            f" = {member['defaultValue']['value']}" if member["defaultValue"] and not self.is_default_a_tag else ""
        )
        usage = f" // {member['usage']}" if "usage" in member else ""
        return f"{'readonly ' * ('readonly' in member)}{name}{'?' * is_optional}: {written}{default};{usage}"

    def _comment(self, member: Json) -> list[str]:
        remarks = [member["description"], "This type could not be resolved." * ("unresolved" in member["type"])]
        tags = [f"@{name} {value}" for name, values in member.get("tags", {}).items() for value in values]
        tags += [f"@deprecated {member['deprecated']}"] if "deprecated" in member else []
        tags += (
            [f"@default {member['defaultValue']['value']}"] if member["defaultValue"] and self.is_default_a_tag else []
        )
        paragraphs = ("\n".join(filter(None, remarks)), "\n".join(tag.rstrip() for tag in tags))
        text = "\n\n".join(filter(None, paragraphs)).replace("*/", "*\\/")
        if "\n" not in text:
            return [f"/** {text} */"] if text else []
        return ["/**", *(f" * {line}".rstrip() for line in text.split("\n")), " */"]


def _types_mentioned(shapes: Json, text: str) -> list[str]:
    """Takes the named types that a section mentions out of `shapes`, so that each is shown once."""
    lines: list[str] = []
    for _ in range(len(shapes)):
        words = set(_IDENTIFIER.findall("\n".join([text, *lines])))
        name = next((name for name in shapes if name.partition("<")[0] in words), None)
        if name is None:
            break
        lines += named_type_lines(name, shapes.pop(name))
    return lines


def _list_item(member: Json) -> str:
    line = f"- {member['name']}" + (f" `{type_text(member, {})}`" if member["type"]["name"] else "")
    line += f": {' '.join(member['description'].split())}" if member["description"] else ""
    line += f" Default: {member['defaultValue']['value']}." if member["defaultValue"] else ""
    return line + (f" Deprecated: {member['deprecated']}".removesuffix(": ") if "deprecated" in member else "")


VUE = Layout(
    is_default_a_tag=True,
    introductions={
        "slots": _SLOTS_INTRODUCTION,
        "exposed": "Available on the component instance through a template ref.",
    },
    untyped={"props": "any", "events": "any[]", "slots": "any"},
)
SVELTE = Layout(
    declaration="export interface {} {{",
    introductions={"slots": _SLOTS_INTRODUCTION, "exposed": "Available on the component instance through `bind:this`."},
    untyped={"props": "any", "events": "CustomEvent", "slots": "{}"},
)
WEB_COMPONENTS = Layout(
    lists=("slots", "cssProperties", "cssParts", "cssStates"),
    untyped={"attributes": "string", "events": "Event"},
    selector="Tag: `<{}>`",
    nothing="## Attributes\n\nIt has no attributes or properties of its own.",
)
ANGULAR = Layout(
    is_default_a_tag=True,
    lists=("slots",),
    introductions={
        "events": "Each event is typed with its `$event`.",
        "slots": "Content goes into the slot whose selector it matches.",
    },
    untyped={"props": "any", "events": "any"},
)
