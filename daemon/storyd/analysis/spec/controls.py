"""A block's props as the controls of a panel, made from their types."""

import re
from typing import Literal, NotRequired, TypedDict

from storyd.analysis.components.shortening import first_paragraph, first_sentence
from storyd.analysis.components.type_markdown import CSS_NOISE, is_sign_of_css
from storyd.analysis.spec.describe import short_block_props
from storyd.analysis.spec.issues import quote
from storyd.analysis.spec.shapes import Block, Record, Scalar, Shape
from storyd.analysis.tokens.model import TokenType
from storyd.analysis.wording import shortened

# `icon` is a child in that slot, and `component` an icon that is passed as it is.
Takes = Literal["string", "number", "boolean", "json", "link", "icon", "component", "nodes"]

_MOST_CHOICES = 300
_LONGEST_DESCRIPTION = 240
_ICON = re.compile(r"icon|(?:Section|Adornment|Decorator)$|^(?:prefix|suffix)$", re.I)
_EVERYDAY = ("className", "href", "placeholder", "disabled", "src", "alt")
_STYLES = ("color", "background", "padding", "margin", "gap", "borderRadius", "fontSize", "fontWeight", "boxShadow")
_TOKENS = (
    (re.compile(r"c|bg|background|fill|(?:.*C|c)olor"), TokenType.COLOR),
    (re.compile(r"lts|letterSpacing"), TokenType.LETTER_SPACING),
    (re.compile(r"(?:.*R|r)adius|bdrs|rounded"), TokenType.RADIUS),
    (
        re.compile(r"[pm][xytblrse]?|(?:padding|margin).*|(?:.*G|g)ap|(?:.*S|s)pacing|gutter"),
        TokenType.SPACING,
    ),
    (re.compile(r"fz|fontSize"), TokenType.FONT_SIZE),
    (re.compile(r"fw|fontWeight"), TokenType.FONT_WEIGHT),
    (re.compile(r"ff|fontFamily"), TokenType.FONT_FAMILY),
    (re.compile(r"lh|lineHeight"), TokenType.LINE_HEIGHT),
    (re.compile(r"(?:.*S|s)hadow"), TokenType.SHADOW),
)


class Control(TypedDict):
    """`at` leads from a node's options to the value. One that `isMain` is shown before it is set or sought."""

    at: list[str]
    takes: list[Takes]
    choices: list[Scalar]
    isMain: bool
    isRequired: NotRequired[bool]
    description: NotRequired[str]
    default: NotRequired[str]
    deprecated: NotRequired[str]
    # The type of the tokens that suit it, or "class".
    tokens: NotRequired[str]


def _takes(name: str, shapes: list[Shape]) -> list[Takes]:
    kinds = frozenset().union(*(shape.kinds for shape in shapes))
    takes_nodes = any(shape.takes_nodes for shape in shapes)
    is_icon = _ICON.search(name) is not None
    if takes_nodes:
        if is_icon:
            return ["icon"]
        return ["string", "nodes"] if "string" in kinds else ["nodes"]
    if is_icon and any(_is_component(shape) for shape in shapes):
        return ["component"]
    is_open = not kinds.isdisjoint({"any", "value"}) or any(shape.unresolved for shape in shapes)
    found: dict[Takes, object] = {
        "string": "string" in kinds or is_open or any(shape.patterns for shape in shapes),
        "number": "number" in kinds,
        "boolean": "true" in kinds,
        "json": is_open or not kinds.isdisjoint({"style", "open-style", "object"}) or any(map(_is_nested, shapes)),
        "link": "callback" in kinds or name == "href",
    }
    return [kind for kind, is_taken in found.items() if is_taken]


def _is_component(shape: Shape) -> bool:
    return "callback" not in shape.kinds and (shape.takes_tags or not shape.takes_json or "function" in shape.kinds)


def _is_nested(shape: Shape) -> bool:
    return bool(shape.records or shape.arrays)


def _control(at: list[str], shapes: list[Shape], *, is_main: bool) -> Control:
    name = at[-1]
    takes = _takes(name, shapes)
    choices = [] if "component" in takes else list(dict.fromkeys(item for shape in shapes for item in shape.literals))
    if "string" in takes and any(is_sign_of_css(quote(choice)) for choice in choices):
        choices = [choice for choice in choices if not CSS_NOISE.match(quote(choice))]
    control = Control(at=at, takes=takes, choices=choices[:_MOST_CHOICES], isMain=is_main)
    tokens = "class" if name == "className" else next((type for names, type in _TOKENS if names.fullmatch(name)), None)
    if tokens and "string" in takes and "nodes" not in takes:
        control["tokens"] = tokens
    return control


def _described(control: Control, block: Block) -> Control:
    (name,) = control["at"]
    if block.requires(name):
        control["isRequired"] = control["isMain"] = True
    if doc := block.docs.get(name):
        if doc.description:
            control["description"] = shortened(first_paragraph(doc.description), _LONGEST_DESCRIPTION)
        if doc.default and doc.default != "undefined":
            control["default"] = doc.default
        if doc.deprecated is not None:
            control["deprecated"], control["isMain"] = first_sentence(doc.deprecated), False
    return control


def controls_of(block: Block, style: Record) -> list[Control]:
    """Lists a control for each prop, the block's own first, and then one for each key of its `style`."""
    main = short_block_props(block).component.props
    controls = []
    for name in block.prop_names:
        is_main = name in main or (name in _EVERYDAY and (block.kind == "tag" or name == "disabled"))
        control = _described(_control([name], block.shapes(name), is_main=is_main), block)
        if name not in ("children", "style", "dangerouslySetInnerHTML") and (control["takes"] or control["choices"]):
            controls.append(control)
    if block.shapes("style"):
        for key in dict.fromkeys([*_STYLES, *style.fields]):
            if key in style.fields and not key.startswith(("Moz", "Webkit", "Khtml", "ms", "O")):
                controls.append(
                    _control(["style", key], [style.fields[key]], is_main=block.kind == "tag" and key in _STYLES)
                )
    return controls
