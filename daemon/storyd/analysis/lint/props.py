"""The rules for what a component is given. Values are fitted to the compiler's shapes, as a mockup's are."""

import json
import re
from collections.abc import Iterator

from attrs import evolve

from storyd.analysis.components.model import INPUT_SECTIONS, Component, Prop
from storyd.analysis.lint.model import Replacement, Rule, Violation
from storyd.analysis.lint.reasons import named_successor, with_reason
from storyd.analysis.spec.fit import Fitter
from storyd.analysis.spec.issues import quote
from storyd.analysis.spec.props import describe_shapes
from storyd.analysis.spec.shapes import ANYTHING, Block, PropDoc, Record, Shape
from storyd.analysis.suggest import closest
from storyd.analysis.usage.model import Attribute, AttributeRole, Constant, Element, Extent

# React and the libraries that extend JSX take these for themselves, on any component.
_ALWAYS_TAKEN = frozenset({"key", "ref", "children", "css", "tw", "sx"})
_PROP_AND_VALUE = re.compile(r"""([\w-]+)=["']([\w-]+)["']""")
_STRING_CHOICE = re.compile(r"""(["'])([^"'\\]*)\1""")
_NUMERIC_ATTRIBUTES = frozenset({"rows", "cols", "tabIndex", "colSpan", "rowSpan", "minLength", "maxLength"})
_MOST_LISTED = 12
_LONGEST_SHORT_NAME = 5
_FITTER = Fitter(Record)


def declared_block(component: Component) -> Block:
    """Gives the block of a template's component. Any attribute may pass through it, so only listed words are fitted."""
    props = {name: prop for section in INPUT_SECTIONS for name, prop in component.members(section).items()}
    fields = {name: _listed_words(prop) for name, prop in props.items()}
    docs = {name: PropDoc(deprecated=prop.deprecated) for name, prop in props.items()}
    return Block("", "component", (Record(fields, is_open=True),), docs)


def _listed_words(prop: Prop) -> Shape:
    choices = [choice.value for choice in prop.type.choices if choice.value not in ("undefined", "null")]
    found = [match[2] for choice in choices if (match := _STRING_CHOICE.fullmatch(choice))]
    if not found or len(found) < len(choices) or prop.type.is_unresolved:
        return Shape(prop.type.text, ANYTHING.kinds)
    return Shape(prop.type.text, frozenset({"null"}), dict.fromkeys(found))


def prop_violations(element: Element, block: Block, *, is_typescript: bool) -> Iterator[Violation]:
    for position, attribute in enumerate(element.attributes):
        if attribute.role is AttributeRole.PROP:
            found = _of_attribute(element, position, block, is_typescript=is_typescript)
            yield from (evolve(violation, prop=attribute.name) for violation in found)


def _of_attribute(element: Element, position: int, block: Block, *, is_typescript: bool) -> Iterator[Violation]:
    attribute = element.attributes[position]
    reason = block.docs[attribute.name].deprecated if attribute.name in block.docs else None
    if reason is not None:
        yield _deprecated(element, attribute, block, reason, is_typescript=is_typescript)
    # What is made from a component may take other props, and other values, than the component does.
    if element.base is not None or any(element.attribute(key) for key in block.element_props):
        return
    if not block.shapes(attribute.name):
        yield from _unknown(element, attribute, block, is_typescript=is_typescript)
    elif not any(spread.position > position for spread in element.spreads):
        for constant in attribute.constants:
            yield from _invalid(element, attribute, constant, block, is_typescript=is_typescript)


def _name_extent(attribute: Attribute) -> Extent:
    return attribute.name_extent or attribute.extent


def _route(attribute: Attribute) -> str:
    return "" if attribute.spread is None else ", which it gets through a spread"


def _fits(value: object, shapes: list[Shape]) -> bool:
    return any(_FITTER.fits(value, shape) for shape in shapes)


def _deprecated(element: Element, attribute: Attribute, block: Block, reason: str, *, is_typescript: bool) -> Violation:
    successor = named_successor(reason)
    route = "" if attribute.spread is None else ", and is set through a spread"
    message = with_reason(f"`{attribute.name}` of {element.name} is deprecated{route}.", reason)
    is_direct = attribute.spread is None
    # A spread may set the successor too, and its object may serve other components.
    replacement = _successor(element, attribute, block, successor) if successor and is_direct else None
    if replacement is not None and element.spreads:
        replacement = Replacement(replacement.extent, replacement.text)
    extent = _name_extent(attribute)
    return Violation(Rule.PROP_DEPRECATED, extent, message, successor, replacement, is_typescript and is_direct)


def _successor(element: Element, attribute: Attribute, block: Block, successor: str) -> Replacement | None:
    with_value = _PROP_AND_VALUE.fullmatch(successor)
    name = with_value[1] if with_value else successor
    is_current = name not in block.docs or block.docs[name].deprecated is None
    is_set = element.attribute(name) is not None or (name == "children" and element.has_children)
    if not block.shapes(name) or not is_current or is_set or attribute.name_extent is None:
        return None
    # In a union of prop sets, the new prop may not go with the others.
    is_certain = len(block.variants) == 1 and attribute.name not in block.variants[0].required
    if with_value is None:
        return Replacement(attribute.name_extent, name, is_certain) if _can_rename(attribute, block, name) else None
    is_switched_on = attribute.constant is not None and attribute.constant.value is True
    fits = is_switched_on and _fits(with_value[2], block.shapes(name))
    return Replacement(attribute.extent, f'{name}="{with_value[2]}"', is_certain) if fits else None


def _can_rename(attribute: Attribute, block: Block, name: str) -> bool:
    # Svelte's `{name}` and Vue's `:name` are the value as well.
    if attribute.is_computed and attribute.extent.end - _name_extent(attribute).end <= len("}"):
        return False
    if attribute.constant is not None:
        return _fits(attribute.constant.value, block.shapes(name))
    return describe_shapes(block.shapes(name)) == describe_shapes(block.shapes(attribute.name))


def _takes_other_props(element: Element, block: Block) -> bool:
    """A polymorphic component takes just its default element's props, unless it may be told to be another."""
    if block.element_props:
        return not block.has_defaults or bool(element.spreads)
    return bool(block.gap) or any(variant.is_open for variant in block.variants)


def _unknown(element: Element, attribute: Attribute, block: Block, *, is_typescript: bool) -> Iterator[Violation]:
    name = attribute.name
    if not name.isidentifier() or name in _ALWAYS_TAKEN or _takes_other_props(element, block):
        return
    own = list(block.docs)
    # Among the DOM's hundreds of props, some resembles any short name.
    nearest = closest(name, block.prop_names if len(name) > _LONGEST_SHORT_NAME else own)
    nearest = nearest if nearest and nearest[0].lower() == name[0].lower() else None
    message = f"{element.name} has no prop `{name}`{_route(attribute)}."
    if nearest:
        message += f" Did you mean `{nearest}`?"
    elif 0 < len(own) <= _MOST_LISTED:
        message += f" {'Its own props are' if len(block.prop_names) > len(own) else 'It takes'}: {', '.join(own)}."
    is_direct = attribute.spread is None
    written = attribute.name_extent if is_direct else None
    replacement = Replacement(written, nearest) if nearest and written else None
    is_known = is_typescript and is_direct
    yield Violation(Rule.PROP_UNKNOWN, _name_extent(attribute), message, nearest, replacement, is_known)


def _is_accepted(attribute: Attribute, constant: Constant, block: Block, *, is_typescript: bool) -> bool:
    shapes, value = block.shapes(attribute.name), constant.value
    # Whether null may be given depends on the project's own compiler options.
    if value is None or block.gap or attribute.name in (*_ALWAYS_TAKEN, *block.element_props) or _fits(value, shapes):
        return True
    # An attribute's value ends up as text, whichever way it is written.
    is_attribute = "-" in attribute.name or (not is_typescript and attribute.name in _NUMERIC_ATTRIBUTES)
    return is_attribute and isinstance(value, str) and value.isdecimal() and _fits(int(value), shapes)


def _invalid(
    element: Element, attribute: Attribute, constant: Constant, block: Block, *, is_typescript: bool
) -> Iterator[Violation]:
    if _is_accepted(attribute, constant, block, is_typescript=is_typescript):
        return
    shapes, value = block.shapes(attribute.name), constant.value
    choices = [choice for shape in shapes for choice in shape.literals if isinstance(choice, str)]
    nearest = closest(value, choices) if isinstance(value, str) else None
    message = f"`{attribute.name}` of {element.name} must be {describe_shapes(shapes)}, and not {quote(value)}"
    message += f"{_route(attribute)}." + (f" Did you mean {json.dumps(nearest)}?" if nearest else "")
    is_here = constant.extent is not None and attribute.extent.holds(constant.extent.start)
    extent = constant.extent if constant.extent and is_here else attribute.extent
    replacement = Replacement(Extent(extent.start + 1, extent.end - 1), nearest) if nearest and is_here else None
    yield Violation(Rule.PROP_INVALID, extent, message, nearest, replacement, is_typescript)
