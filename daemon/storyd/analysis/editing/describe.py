"""Blocks and props in Markdown."""

import json
from typing import Any

from storyd.analysis.spec.props import describe_shapes
from storyd.analysis.spec.shapes import Block, PropDoc, Shape
from storyd.analysis.wording import fence_for, shortened

_MOST_PROPS = 40
_MOST_LINES = 30
_LONGEST_LINE = 200


def fenced(language: str, code: str) -> str:
    lines = [shortened(line, _LONGEST_LINE) for line in code.split("\n")]
    fence = fence_for(code)
    return "\n".join([fence + language, *lines, fence])


def paragraphs(*texts: str | None) -> str:
    return "\n\n".join(filter(None, texts))


def deprecation(reason: str | None) -> str | None:
    return None if reason is None else f"**Deprecated.** {reason}".rstrip()


def signature(name: str, shapes: list[Shape], doc: PropDoc | None, *, is_required: bool) -> str:
    default = f" = {doc.default}" if doc and doc.default else ""
    return f"{name}{'' if is_required else '?'}: {describe_shapes(shapes)}{default}"


def prop_markdown(name: str, shapes: list[Shape], doc: PropDoc | None, *, is_required: bool) -> str:
    code = fenced("ts", signature(name, shapes, doc, is_required=is_required))
    return paragraphs(code, deprecation(doc.deprecated), doc.description) if doc else code


def block_markdown(block: Block) -> str:
    if block.kind == "tag":
        return f"The element `<{block.name}>`."
    own = [
        f"  {signature(name, block.shapes(name), doc, is_required=block.requires(name))}"
        for name, doc in block.docs.items()
    ]
    lines = own[:_MOST_PROPS]
    if others := len(block.prop_names) - len(lines):
        lines.append(f"  // and {others} more")
    props = fenced("ts", "\n".join(["{", *lines, "}"])) if lines else None
    return paragraphs(f"**{block.name}**", deprecation(block.deprecated), block.description, props, block.gap)


def data_markdown(data: Any) -> str:
    lines = json.dumps(data, indent=2, ensure_ascii=False).split("\n")
    return fenced("json", "\n".join(lines if len(lines) <= _MOST_LINES else [*lines[:_MOST_LINES], "..."]))
