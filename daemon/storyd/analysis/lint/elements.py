"""Which raw elements a component could stand in for."""

import re
from collections.abc import Iterator, Mapping, Sequence

from storyd.analysis.search.words import words
from storyd.analysis.usage.model import ClassName, Element, FileUses, Form
from storyd.analysis.usage.styling import CLASS_ATTRIBUTES

_BUTTON = ("Button",)
_ICON_BUTTON = ("IconButton", "ActionIcon")
_TEXT_INPUT = ("TextInput", "TextField", "Input")
# The names that design systems give to the component for each element, best first.
_BY_TAG = {
    "button": _BUTTON,
    "select": ("NativeSelect", "Select"),
    "textarea": ("Textarea", "TextArea"),
    "table": ("Table",),
    "dialog": ("Dialog", "Modal"),
    "progress": ("Progress", "ProgressBar"),
    "hr": ("Divider", "Separator"),
}
_BY_INPUT_TYPE = {
    **dict.fromkeys(("text", "email", "password", "search", "tel", "url", "number"), _TEXT_INPUT),
    **dict.fromkeys(("submit", "button", "reset"), _BUTTON),
    "checkbox": ("Checkbox",),
    "radio": ("Radio",),
    "range": ("Slider",),
}
_UNSEEN_CLASSES = frozenset({"sr-only", "hidden", "visually-hidden"})
# These make a row, a cell, a cover or a bare field of an element, which a component would give a look of its own.
_OTHER_SHAPE_CLASSES = frozenset({"text-left", "text-start", "size-full", "h-full", "inset-0", "absolute"})
_BARE_CLASSES = frozenset({"bg-transparent", "outline-none"})
_OTHER_SHAPE_STYLES = frozenset(
    {("text-align", "left"), ("text-align", "start"), ("position", "absolute"), ("all", "unset")}
)
_NOTHING = ("none", "transparent", "0", "inherit", "unset")
_GIVE_TEXT = ("slot", "ng-content", "FormattedMessage", "Trans")
_NEVER_RESHAPED = ("table", "hr", "dialog", "progress")
_UTILITY = re.compile(
    r"(?:[\w-]+:)*(?:(?:text|[pm][xytrbl]?|[wh]|gap|items|cursor|ring|outline|transition)-|flex|rounded)"
)
_BOX_UTILITY = re.compile(r"(?:[\w-]+:)*(?:bg-|border|underline|p[xy]?-(?!0$)|btn|button)")
_FEWEST_UTILITIES = 2
# With one of these a button is a toggle, a disclosure or an item of a list.
_STATES = ("aria-pressed", "aria-expanded", "aria-current", "aria-selected", "aria-checked")
# As in `plan === "yearly" ? "bg-sky-700" : ""`, which marks the chosen one of several.
_IS_CHOSEN = re.compile(r"\s===?\s")
_PLAIN_ENDING = re.compile(r"(?:Element|Component|Root|Base|Inner|Impl)$")
_LENDS_BEHAVIOUR = ("asChild", "render")


def _word(element: Element, name: str, default: str) -> str | None:
    """Gives an attribute's text, or None if it is computed."""
    attribute = element.attribute(name)
    if attribute is None:
        return default
    return str(attribute.constant.value) if attribute.constant else None


def component_names_for(element: Element) -> tuple[str, ...]:
    role = _word(element, "role", "")
    if element.attribute("is"):
        return ()
    if role:
        return _BUTTON if role == "button" and element.name in ("div", "span", "button") else ()
    if element.name == "input":
        return _BY_INPUT_TYPE.get(_word(element, "type", "text") or "", ())
    return _BY_TAG.get(element.name, ()) if role is not None else ()


def has_own_look(element: Element) -> bool:
    return any(element.attribute(name) for name in (*CLASS_ATTRIBUTES, "css", "role"))


def _is_building_block(element: Element, names: tuple[str, ...], maker: str) -> bool:
    """Tells whether a component is made of the element: it hands props on to it, or is named for what it is."""
    kinds = {element.name, *(words(name)[-1] for name in names)}
    name = _PLAIN_ENDING.sub("", maker).replace("Btn", "Button")
    return bool(element.spreads) or not kinds.isdisjoint(words(name)[-1:])


def _has_no_box(element: Element, classes: set[str]) -> bool:
    """Tells a word or an icon that can be clicked, and one whose look is given from outside, from a button."""
    given = element.attribute("className")
    if given is not None and given.code.removeprefix("props.") == "className":
        return True
    is_styled_here = sum(map(bool, map(_UTILITY.match, classes))) >= _FEWEST_UTILITIES
    return is_styled_here and not element.attribute("style") and not any(map(_BOX_UTILITY.match, classes))


def _is_another_control(element: Element, classes: Sequence[ClassName], text: str) -> bool:
    """Tells whether the element only lends its behaviour to something that looks quite different."""
    given = [attribute.extent for name in CLASS_ATTRIBUTES if (attribute := element.attribute(name))]
    names = {item.name for item in classes if any(extent.holds(item.extent.start) for extent in given)}
    if element.attribute("hidden") or not names.isdisjoint(_UNSEEN_CLASSES):
        return True
    if element.name in _NEVER_RESHAPED:
        return False
    if element.name != "input" and _has_no_box(element, names):
        return True
    is_choice = element.name == "button" and any(_IS_CHOSEN.search(text, *extent) for extent in given)
    is_item = is_choice or (bool(given) and any(map(element.attribute, (*_STATES, "key"))))
    is_empty = _word(element, "type", "") == "button" and element.name == "input" and not element.attribute("value")
    return is_item or is_empty or names >= _BARE_CLASSES or not names.isdisjoint(_OTHER_SHAPE_CLASSES)


def is_styled_as_another_control(element: Element, style: Mapping[str, str]) -> bool:
    """As `_is_another_control`, by the CSS properties that the element is given."""
    usual_fill = "none" if style and element.name in ("div", "span") else None
    has_no_fill = style.get("background-color", style.get("background", usual_fill)) in _NOTHING
    return element.name not in _NEVER_RESHAPED and (has_no_fill or not _OTHER_SHAPE_STYLES.isdisjoint(style.items()))


def _holds_only_a_picture(element: Element, child: Element, text: str) -> bool:
    if element.closing is None or not element.whole.holds(child.extent.start):
        return False
    is_picture = child.name == "svg" or not (child.has_children or child.name in _GIVE_TEXT)
    is_first = text[element.extent.end : child.whole.start].rstrip().endswith(">")
    return is_picture and is_first and text[child.whole.end : element.closing.start].strip() == "</"


def replaceable_elements(uses: FileUses, text: str, file_name: str) -> Iterator[tuple[Element, tuple[str, ...]]]:
    """Gives each raw element that a component could stand in for, with the names that such a component goes by."""
    elements = uses.elements
    for before, element, after in zip((None, *elements), elements, (*elements[1:], None), strict=False):
        names = component_names_for(element) if element.form is Form.HTML else ()
        # A card or a row that can be clicked holds more than a button may.
        if element.name in ("div", "span") and after is not None and element.whole.holds(after.extent.start):
            continue
        is_lent = before is not None and before.whole.holds(element.extent.start)
        if not names or (before and is_lent and any(map(before.attribute, _LENDS_BEHAVIOUR))):
            continue
        if _is_building_block(element, names, element.owner or file_name):
            continue
        if not _is_another_control(element, uses.classes, text):
            is_icon = names == _BUTTON and after is not None and _holds_only_a_picture(element, after, text)
            yield element, _ICON_BUTTON if is_icon else names
