"""A block's props as what to write in a draft. Which are shown, and with what words, is as in the docs."""

from typing import NotRequired, TypedDict

from storyd.analysis.components.model import Component, Prop
from storyd.analysis.components.shortening import ShortProps, first_sentence, short_props
from storyd.analysis.components.type_markdown import CSS_NOISE, brief_type_text, is_sign_of_css
from storyd.analysis.spec.issues import quote
from storyd.analysis.spec.shapes import Array, Block, Record, Shape

_ROOM = 4500
_LONGEST_OF_LIBRARY = 240
_MAX_DEPTH = 3
_MOST_LITERALS = 40
_MOST_EXAMPLES = 12
_MOST_FIELDS = 24
_MOST_COMBINATIONS = 12
_LONGEST_DOC = 160
_LONGEST_NESTED = 700
_KIND_NAMES = {"element": "node", "style": "CSSProperties", "value": "any", "callback": None}
_MOST_INHERITED = 12
_TELLING_DOM_PROPS = "className style onClick href src type name value defaultValue placeholder checked disabled"


class BlockDescription(TypedDict):
    """How to use a block. `options` is keyed by name, with a question mark unless it is required."""

    options: dict[str, str]
    children: str
    deprecated: NotRequired[str]
    oneOf: NotRequired[list[str]]
    alsoTakes: NotRequired[str]
    folded: NotRequired[list[str]]
    needsStory: NotRequired[str]
    unchecked: NotRequired[str]


def json_type(shapes: list[Shape], outer: tuple[Shape, ...] = ()) -> str:
    """Gives a type as text. Named types are spelt out, since a spec's author cannot look them up."""
    members = list(dict.fromkeys(member for shape in shapes for member in _members(shape, outer)))
    if {"true", "false"} <= set(members):
        members = ["boolean" if member == "true" else member for member in members if member != "false"]
    more = [f"... ({len(members) - _MOST_LITERALS} more)"] if len(members) > _MOST_LITERALS else []
    return " | ".join([*members[:_MOST_LITERALS], *more]) or "never"


def _members(shape: Shape, outer: tuple[Shape, ...]) -> list[str]:
    if {"element", "string"} <= shape.kinds:
        return ["node", "string"]
    if "any" in shape.kinds:
        return ["any"]
    if shape.takes_tags:
        return ["an HTML tag"]
    is_too_deep = shape in outer or len(outer) >= _MAX_DEPTH
    if shape.unresolved or shape.patterns or ((shape.records or shape.arrays) and is_too_deep):
        return [shape.text]
    if not shape.takes_json and "function" not in shape.kinds:
        if shape.text == "undefined":
            return []
        return ["null" if shape.text == "null" else f"{shape.text} (not JSON)"]
    return _spelt_out(shape, outer)


def _spelt_out(shape: Shape, outer: tuple[Shape, ...]) -> list[str]:
    inner = (*outer, shape)
    nested = [*(_array(item, inner) for item in shape.arrays), *(_record(item, inner) for item in shape.records)]
    if outer and sum(map(len, nested)) > _LONGEST_NESTED * (_MAX_DEPTH - len(outer)):
        return [shape.text]
    kinds = (_KIND_NAMES.get(kind, kind) for kind in sorted(shape.kinds, key=lambda kind: (kind == "null", kind)))
    # Beside `string`, a long list of literals is only a list of examples.
    are_examples = "string" in shape.kinds and len(shape.literals) > _MOST_EXAMPLES
    literals = [] if are_examples else list(map(quote, shape.literals))
    if any(map(is_sign_of_css, literals)):
        literals = [literal for literal in literals if not CSS_NOISE.match(literal)]
    return [*literals, *nested, *filter(None, kinds)]


def _array(array: Array, outer: tuple[Shape, ...]) -> str:
    rest = [] if array.rest is None else [f"Array<{json_type([array.rest], outer)}>"]
    if not array.elements and rest:
        return rest[0]
    return f"[{', '.join([*(json_type([item], outer) for item in array.elements), *(f'...{item}' for item in rest)])}]"


def _record(record: Record, outer: tuple[Shape, ...]) -> str:
    names = [name for name, shape in record.fields.items() if shape.takes_json or "function" in shape.kinds]
    names += [name for name in record.required if name not in names]
    names.sort(key=lambda name: name not in record.required)
    fields = [
        f"{name}{'' if record.needs(name) else '?'}: {json_type([record.fields[name]], outer)}"
        for name in names[:_MOST_FIELDS]
    ]
    fields += [f"[key]: {json_type([shape], outer)}" for _, shape in record.signatures]
    fields += ["..."] if len(names) > _MOST_FIELDS else []
    return f"{{{', '.join(fields)}}}"


def short_block_props(block: Block) -> ShortProps:
    return short_props(block.api or Component(), room=_ROOM)


def _listed_props(block: Block, shown: dict[str, Prop], *, is_brief: bool) -> list[str]:
    names = (name for name, prop in shown.items() if block.shapes(name) and not (is_brief and prop.group))
    return list(dict.fromkeys([*names, *filter(block.requires, block.prop_names)]))


def describe_block(block: Block, *, is_brief: bool = False) -> BlockDescription:
    """With `is_brief`, the props that come from a library are only counted."""
    short = short_block_props(block)
    shown = short.component.props
    own = _listed_props(block, shown, is_brief=is_brief)
    options = {
        name + ("" if block.requires(name) else "?"): _option(block, name, shown.get(name))
        for name in own
        if name != "children"
    }
    description = BlockDescription(options=options, children=_children(block))
    if block.deprecated is not None:
        description["deprecated"] = first_sentence(block.deprecated) or "yes"
    if combinations := _combinations(block, own):
        description["oneOf"] = combinations
    if others := (_borrowed if is_brief else _inherited)(block, own):
        description["alsoTakes"] = others
    if short.groups and not is_brief:
        description["folded"] = [group.line() for group in short.groups]
    if beyond_json := _required_beyond_json(block):
        description["needsStory"] = f"JSON cannot express {', '.join(beyond_json)}. Use one of its stories."
    if block.gap:
        description["unchecked"] = block.gap
    return description


def _children(block: Block) -> str:
    if shapes := block.shapes("children"):
        return json_type(shapes) + (" (required)" if block.requires("children") else "")
    return "unknown" if any(variant.is_open for variant in block.variants) else "none"


def _required_beyond_json(block: Block) -> list[str]:
    required = filter(block.requires, block.prop_names)
    return [
        name
        for name in required
        if not any(shape.takes_json or shape.takes_component(name) for shape in block.shapes(name))
    ]


def _borrowed(block: Block, own: list[str]) -> str:
    count = len(block.docs.keys() - {*own, "children"})
    return "; ".join(filter(None, [f"{count} props of a library's component" if count else "", _inherited(block, own)]))


def _inherited(block: Block, own: list[str]) -> str:
    names = [name for name in block.prop_names if name not in (*own, "children") and name not in block.docs]
    if len(names) <= _MOST_INHERITED:
        return ", ".join(names)
    return ", ".join(name for name in _TELLING_DOM_PROPS.split() if name in names) + " and other DOM props"


def _prop_type(shapes: list[Shape], name: str) -> str:
    text = json_type(shapes)
    if any(shape.takes_component(name) for shape in shapes):
        return " | ".join("a component or icon" if member == "function" else member for member in text.split(" | "))
    signature = shapes[0].text.removesuffix(" | undefined") if text == "function" and len(shapes) == 1 else ""
    if "=>" not in signature or len(signature) > _LONGEST_DOC:
        return text
    return signature[1:-1] if signature.startswith("((") and signature.endswith(")") else signature


def _option(block: Block, name: str, prop: Prop | None) -> str:
    shapes = block.shapes(name)
    text = _prop_type(shapes, name)
    if prop is None:
        return text
    # A library's object types, such as the props of an inner component, would make up most of the answer.
    for depth in range(1, _MAX_DEPTH + 1) if prop.group else ():
        if len(text) > _LONGEST_OF_LIBRARY:
            text = json_type(shapes, (Shape(),) * depth)
    if prop.group and len(text) > _LONGEST_OF_LIBRARY:
        text = brief_type_text(prop.type)
    text += f" = {prop.default}" if prop.default else ""
    note = prop.doc.description if prop.deprecated is None else f"DEPRECATED {prop.deprecated}"
    return f"{text} // {first_sentence(note)}" if note else text


def _combinations(block: Block, own: list[str]) -> list[str]:
    """For each variant, the props in which variants differ."""

    def form(variant: Record, name: str) -> str | None:
        text = json_type([variant.fields[name]], (Shape(),) * _MAX_DEPTH) if name in variant.fields else "never"
        return None if text == "never" else f"{name}{'' if variant.needs(name) else '?'}: {text[:_LONGEST_DOC]}"

    columns = [[form(variant, name) for variant in block.variants] for name in own] if len(block.variants) > 1 else []
    rows = dict.fromkeys(zip(*(column for column in columns if len(set(column)) > 1), strict=True))
    return [f"{{{', '.join(filter(None, row))}}}" for row in rows][:_MOST_COMBINATIONS]
