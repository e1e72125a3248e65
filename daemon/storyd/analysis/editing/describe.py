"""Blocks and props in Markdown."""

import json

from storyd.analysis.markdown import as_text, closed_fences, fenced
from storyd.analysis.spec.describe import short_block_props
from storyd.analysis.spec.props import describe_shapes
from storyd.analysis.spec.shapes import Block, PropDoc, Shape
from storyd.analysis.wording import shortened

_MOST_PROPS = 40
_MOST_LINES = 30
_LONGEST_LINE = 200


def code_block(code: str, language: str) -> str:
    """Gives a code block in which long lines are cut."""
    return fenced("\n".join(shortened(line, _LONGEST_LINE) for line in code.split("\n")), language)


def title(name: str) -> str:
    return f"**{as_text(name.strip())}**"


def paragraphs(*texts: str | None) -> str:
    """Joins pieces of Markdown, so that a code block left open in one does not swallow the next."""
    return "\n\n".join(closed_fences(text) for text in texts if text)


def deprecation(reason: str | None) -> str | None:
    return None if reason is None else f"**Deprecated.** {reason}".rstrip()


def signature(name: str, shapes: list[Shape], doc: PropDoc | None, *, is_required: bool) -> str:
    default = f" = {doc.default}" if doc and doc.default else ""
    return f"{name}{'' if is_required else '?'}: {describe_shapes(shapes)}{default}"


def prop_markdown(name: str, shapes: list[Shape], doc: PropDoc | None, *, is_required: bool) -> str:
    code = code_block(signature(name, shapes, doc, is_required=is_required), "ts")
    return paragraphs(code, deprecation(doc.deprecated), doc.description) if doc else code


def block_markdown(block: Block) -> str:
    if block.kind == "tag":
        return f"The element `<{block.name}>`."
    short = short_block_props(block)
    shown = short.component.props if block.api else block.docs
    lines = [
        f"  {signature(name, block.shapes(name), block.docs.get(name), is_required=block.requires(name))}"
        for name in list(shown)[:_MOST_PROPS]
    ]
    others = len(block.prop_names) - len(lines) - sum(len(group.props) for group in short.groups)
    lines += [f"  // {group.line()}" for group in short.groups]
    if others > 0:
        lines.append(f"  // and {others} more")
    props = code_block("\n".join(["{", *lines, "}"]), "ts") if lines else None
    return paragraphs(title(block.name), deprecation(block.deprecated), block.description, props, block.gap)


def data_markdown(data: object) -> str:
    lines = json.dumps(data, indent=2, ensure_ascii=False).split("\n")
    return code_block("\n".join(lines if len(lines) <= _MOST_LINES else [*lines[:_MOST_LINES], "..."]), "json")
