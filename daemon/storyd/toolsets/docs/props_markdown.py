"""The props section. Storybook's layout, plus a line for each field that only storyd's manifests have."""

from collections.abc import Set

from storyd.analysis.components.model import Component, Prop
from storyd.analysis.components.shortening import ShortProps
from storyd.analysis.components.type_markdown import (
    combination_lines,
    comment_lines,
    extends_lines,
    named_type_lines,
    spelt_out,
    type_text,
)
from storyd.analysis.markdown import fenced
from storyd.analysis.summary import one_line


def code_block(code: str, *, is_verbatim: bool) -> str:
    """Fences code. Storybook uses three backticks even where the code holds as many."""
    return f"```\n{code}\n```" if is_verbatim else fenced(code)


def _remarks(prop: Prop) -> str:
    remarks = [prop.doc.description]
    if prop.deprecated is not None:
        remarks.append(f"@deprecated {prop.deprecated}".rstrip())
    if prop.partly_deprecated is not None:
        remarks.append(f"Deprecated in some combinations. {prop.partly_deprecated}".rstrip())
    if prop.type.is_unresolved:
        remarks.append("This type could not be resolved.")
    return "\n    ".join(filter(None, remarks))


def _prop_lines(prop: Prop, *, is_verbatim: bool) -> list[str]:
    remarks = _remarks(prop)
    comment = comment_lines(remarks) if remarks or prop.has_empty_comment else []
    text = spelt_out(prop.type) if is_verbatim else type_text(prop.type)
    default = "" if prop.default is None else f" = {prop.default}"
    return [*comment, f"  {prop.name}{'' if prop.required else '?'}: {text}{default};"]


def _interface(component: Component, type_name: str, *, is_verbatim: bool) -> str:
    declared = f"export interface {type_name}"
    if component.type_parameters:
        declared += f"<{component.type_parameters}>"
    if component.folded_props:
        lines = [f"{declared} extends", *extends_lines(component.folded_props), "{"]
    else:
        lines = [f"{declared} {{"]
    for prop in component.props.values():
        lines += _prop_lines(prop, is_verbatim=is_verbatim)
    lines += [f"  [key: {key}]: {value};" for key, value in component.index_signatures.items()]
    lines.append("}")
    for name, shape in component.named_types.items():
        lines += named_type_lines(name, shape)
    return "\n".join(lines)


def folded_lines(short: ShortProps, listed: Set[str]) -> list[str]:
    """Gives a line for each folded group. A shared one whose props are all `listed` does not name them again."""
    groups = (
        group.line(with_names=not group.is_shared or any(prop.name not in listed for prop in group.props))
        for group in short.groups
    )
    return ["It also takes:", "", *(f"- {one_line(line)}" for line in groups), ""] if short.groups else []


def props_section(short: ShortProps, heading: str, type_name: str, *, is_verbatim: bool) -> list[str]:
    component = short.component
    if not component.takes_props and short.groups:
        return [heading, ""]
    if not component.takes_props:
        is_known_to_be_empty = component.is_complete and not is_verbatim
        return [heading, "", "It takes no props.", ""] if is_known_to_be_empty else []
    code = _interface(component, type_name, is_verbatim=is_verbatim)
    lines = [heading, "", code_block(code, is_verbatim=is_verbatim), ""]
    if component.combinations:
        lines += [*combination_lines(component.combinations), ""]
    return lines
