"""Picks the uses of a component that are fit to be shown as examples."""

import re
import textwrap
from bisect import bisect_right

from storyd.analysis.components.model import INPUT_SECTIONS, Component, Prop, Section
from storyd.analysis.evaluation.values import literal_code
from storyd.analysis.usage.model import Attribute, AttributeRole, Element, FileUses, Form

_LONGEST_SAMPLE = 240
_LONGEST_INDENTED = 600
_MOST_LINES = 8
_STYLING = re.compile(r"\b(?:class|className|style|sx|css)\b\]?=|#[0-9a-fA-F]{3,8}\b|\b(?:rgb|hsl)a?\(|\bvar\(--")
_DOM_PROP = re.compile(
    r"on[A-Z].*|aria-.*|data-.*|id|href|type|name|value|disabled|placeholder|title|role|target|alt|src"
)
_ANY_ELEMENTS_PROP = ("key", "ref", "id", "slot")
_TEXT_TAGS = ("p", "span", "div", "b", "i", "em", "strong", "br", "code", "li")
_QUOTED = re.compile(r"""(["']).*\1""")


def _is_plain(element: Element) -> bool:
    """Whether a use is a tag that shows all that it sets, and that sets or holds something."""
    has_spread = bool(element.spreads) or any(item.spread for item in element.attributes)
    return element.form is Form.TAG and not has_spread and (bool(element.attributes) or element.has_children)


def sample_code(text: str, uses: FileUses, element: Element) -> str | None:
    """Gives a use's code if it is short, and has neither styles nor a nested element that may be wrong."""
    start, end = element.whole
    if not _is_plain(element) or end - start > _LONGEST_INDENTED:
        return None
    line = text[text.rfind("\n", 0, start) + 1 : start]
    code = textwrap.dedent(line[: len(line) - len(line.lstrip())] + text[start:end])
    if len(code) > _LONGEST_SAMPLE or code.count("\n") >= _MOST_LINES or _STYLING.search(code):
        return None
    first, last = (bisect_right(uses.elements, offset, key=_start) for offset in (element.extent.start, end))
    nested = uses.elements[first:last]
    may_be_wrong = any(item.attributes or (item.form is Form.HTML and item.name not in _TEXT_TAGS) for item in nested)
    return None if may_be_wrong else code


def _start(element: Element) -> int:
    return element.extent.start


def _plain(name: str) -> str:
    return name.replace("-", "").casefold()


def is_sound(element: Element, component: Component) -> bool:
    """Whether a use gives every required prop, and only props and values that the component offers today."""
    props = {_plain(name): prop for section in INPUT_SECTIONS for name, prop in component.members(section).items()}
    events = {_plain(name): prop for name, prop in component.members(Section.EVENTS).items()}
    given = {_plain(item.name) for item in element.attributes} | ({"children"} if element.has_children else set())
    if any(prop.required and name not in given for name, prop in props.items()):
        return False
    return all(
        _takes(component, (events if item.role is AttributeRole.EVENT else props).get(_plain(item.name)), item)
        for item in element.attributes
    )


def _takes(component: Component, prop: Prop | None, attribute: Attribute) -> bool:
    if prop is None:
        is_general = attribute.role is not AttributeRole.PROP or attribute.name in _ANY_ELEMENTS_PROP
        is_inherited = bool(component.folded_props) and _DOM_PROP.fullmatch(attribute.name) is not None
        return is_general or is_inherited or f"[{attribute.name}]" in (component.selector or "")
    return prop.deprecated is None and prop.partly_deprecated is None and _takes_values(prop, attribute)


def _takes_values(prop: Prop, attribute: Attribute) -> bool:
    choices = [choice.value for choice in prop.type.choices]
    if not choices or "string" in "".join(choice for choice in choices if not _QUOTED.fullmatch(choice)):
        return True
    words = (item.value for item in attribute.constants if isinstance(item.value, str))
    return all(literal_code(word, '"') in choices or literal_code(word) in choices for word in words)
