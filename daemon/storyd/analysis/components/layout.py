"""A component's members as Markdown, laid out as Storybook does it for each framework."""

import json
import re

from attrs import Factory, frozen

from storyd.analysis.components.model import INPUT_SECTIONS, Component, Framework, NamedType, Prop, Section
from storyd.analysis.components.type_markdown import combination_lines, extends_lines, named_type_lines, type_text
from storyd.analysis.markdown import fenced, inline_code
from storyd.analysis.summary import one_line
from storyd.analysis.wording import pascal_case

_HEADINGS: dict[Section, str] = {
    Section.PROPS: "Props",
    Section.ATTRIBUTES: "Attributes",
    Section.PROPERTIES: "Properties",
    Section.EVENTS: "Events",
    Section.METHODS: "Methods",
    Section.SLOTS: "Slots",
    Section.EXPOSED: "Exposed",
    Section.CSS_PROPERTIES: "CSS Custom Properties",
    Section.CSS_PARTS: "CSS Parts",
    Section.CSS_STATES: "CSS States",
}
_IDENTIFIER = re.compile(r"[A-Za-z_$][\w$]*")
_SLOTS_INTRODUCTION = "Each slot is typed with the props it passes to its content."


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

    def markdown(self, name: str, component: Component) -> str:
        prefix = re.sub(r"^(?=\d)", "Component", pascal_case(name))
        blocks = [self.selector.format(one_line(component.selector))] if component.selector else []
        if component.is_complete and not component.takes_props:
            blocks.append(self.nothing)
        types_left = dict(component.named_types)
        has_unlisted_props = bool(component.folded_props or component.index_signatures)
        for section, heading in _HEADINGS.items():
            if component.members(section) or (section is Section.PROPS and has_unlisted_props):
                blocks += [f"## {heading}", *self._section(prefix + heading, section, component, types_left)]
        return "\n\n".join(blocks)

    def _section(
        self, name: str, section: Section, component: Component, types_left: dict[str, NamedType]
    ) -> list[str]:
        blocks = [self.introductions[section]] if section in self.introductions else []
        if section in self.lists:
            blocks.append("\n".join(map(_list_item, component.members(section).values())))
        else:
            code = "\n".join(self._declaration(name, section, component))
            blocks.append(fenced("\n".join([code, *_types_mentioned(types_left, code)])))
        if section is Section.PROPS and component.combinations:
            blocks.append("\n".join(combination_lines(component.combinations)))
        return blocks

    def _declaration(self, name: str, section: Section, component: Component) -> list[str]:
        if component.type_parameters:
            name += f"<{component.type_parameters}>"
        lines = [self.declaration.format(name)]
        if section is Section.PROPS and component.folded_props:
            lines = [f"export interface {name} extends", *extends_lines(component.folded_props), "{"]
        for member in component.members(section).values():
            lines += [f"  {line}" for line in (*self._comment(member), self._line(member, section))]
        signatures = component.index_signatures if section is Section.PROPS else {}
        # Svelte's attachments are the only use of a symbol for a key.
        return [*lines, *(f"  [key: {key}]: {value};" for key, value in signatures.items() if key != "symbol"), "}"]

    def _line(self, member: Prop, section: Section) -> str:
        name = member.name if _IDENTIFIER.fullmatch(member.name) else json.dumps(member.name, ensure_ascii=False)
        written = type_text(member.type) if member.type.text else self.untyped.get(section, "unknown")
        if section is Section.METHODS:
            return f"{name}{written};"
        if member.is_readonly:
            name = f"readonly {name}"
        elif section in INPUT_SECTIONS and not member.required:
            name = f"{name}?"
        default = f" = {member.default}" if member.default and not self.is_default_a_tag else ""
        usage = f" // {member.usage}" if member.usage else ""
        return f"{name}: {written}{default};{usage}"

    def _tag_lines(self, member: Prop) -> list[str]:
        tags = [f"@{name} {value}" for name, values in member.other_tags.items() for value in values]
        if member.deprecated is not None:
            tags.append(f"@deprecated {member.deprecated}")
        if member.default and self.is_default_a_tag:
            tags.append(f"@default {member.default}")
        return [tag.rstrip() for tag in tags]

    def _comment(self, member: Prop) -> list[str]:
        remarks = [member.doc.description, "This type could not be resolved." if member.type.is_unresolved else ""]
        paragraphs = ("\n".join(filter(None, remarks)), "\n".join(self._tag_lines(member)))
        text = "\n\n".join(filter(None, paragraphs)).replace("*/", "*\\/")
        if "\n" not in text:
            return [f"/** {text} */"] if text else []
        return ["/**", *(f" * {line}".rstrip() for line in text.split("\n")), " */"]


def _types_mentioned(shapes: dict[str, NamedType], text: str) -> list[str]:
    """Takes the named types that a section mentions out of `shapes`, so that each is shown once."""
    lines: list[str] = []
    for _ in range(len(shapes)):
        words = set(_IDENTIFIER.findall("\n".join([text, *lines])))
        name = next((name for name in shapes if name.partition("<")[0] in words), None)
        if name is None:
            break
        lines += named_type_lines(name, shapes.pop(name))
    return lines


def _list_item(member: Prop) -> str:
    line = f"- {member.name}"
    if member.type.text:
        line += f" {inline_code(type_text(member.type))}"
    if member.doc.description:
        line += f": {member.doc.description}"
    if member.default:
        line += f" Default: {member.default}."
    if member.deprecated is not None:
        line += f" Deprecated: {member.deprecated}" if member.deprecated else " Deprecated"
    return one_line(line)


VUE = Layout(
    is_default_a_tag=True,
    introductions={
        Section.SLOTS: _SLOTS_INTRODUCTION,
        Section.EXPOSED: "Available on the component instance through a template ref.",
    },
    untyped={Section.PROPS: "any", Section.EVENTS: "any[]", Section.SLOTS: "any"},
)
SVELTE = Layout(
    declaration="export interface {} {{",
    introductions={
        Section.SLOTS: _SLOTS_INTRODUCTION,
        Section.EXPOSED: "Available on the component instance through `bind:this`.",
    },
    untyped={Section.PROPS: "any", Section.EVENTS: "CustomEvent", Section.SLOTS: "{}"},
)
WEB_COMPONENTS = Layout(
    lists=(Section.SLOTS, Section.CSS_PROPERTIES, Section.CSS_PARTS, Section.CSS_STATES),
    untyped={Section.ATTRIBUTES: "string", Section.EVENTS: "Event"},
    selector="Tag: `<{}>`",
    nothing="## Attributes\n\nIt has no attributes or properties of its own.",
)
ANGULAR = Layout(
    is_default_a_tag=True,
    lists=(Section.SLOTS,),
    introductions={
        Section.EVENTS: "Each event is typed with its `$event`.",
        Section.SLOTS: "Content goes into the slot whose selector it matches.",
    },
    untyped={Section.PROPS: "any", Section.EVENTS: "any"},
)
LAYOUTS: dict[Framework | None, Layout] = {
    Framework.VUE: VUE,
    Framework.SVELTE: SVELTE,
    Framework.WEB_COMPONENTS: WEB_COMPONENTS,
    Framework.ANGULAR: ANGULAR,
}
