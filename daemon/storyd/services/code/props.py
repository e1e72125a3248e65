"""What the uses of a component give to its props."""

from collections import Counter
from collections.abc import Iterable

from attrs import Factory, define

from storyd.analysis.evaluation.values import literal_code
from storyd.analysis.suggest import letters_and_digits
from storyd.analysis.usage.model import Attribute, AttributeRole, Element, Primitive


@define
class PropUse:
    """`values` counts each constant by its code. A condition counts once for each branch."""

    count: int = 0
    values: Counter[str] = Factory(Counter)
    constants: dict[str, Primitive] = Factory(dict)
    computed: int = 0


def shown_name(attribute: Attribute) -> str:
    """An event is written `@name`, since a template may have a prop of the same name."""
    return f"@{attribute.name}" if attribute.role is AttributeRole.EVENT else attribute.name


def given_attributes(element: Element) -> list[Attribute]:
    return [item for item in element.attributes if item.role is not AttributeRole.DIRECTIVE]


def is_same_prop(written: str, prop: str) -> bool:
    """A template may write `full-width` for `fullWidth`."""
    return written == prop or ("-" in written + prop and letters_and_digits(written) == letters_and_digits(prop))


def sets_prop(element: Element, prop: str) -> bool:
    names = (name for item in given_attributes(element) for name in (item.name, shown_name(item)))
    return (prop == "children" and element.has_children) or any(is_same_prop(name, prop) for name in names)


def prop_uses(elements: Iterable[Element]) -> dict[str, PropUse]:
    """Counts the props that are set, the most often set first."""
    found: dict[str, PropUse] = {}
    for element in elements:
        for attribute in given_attributes(element):
            use = found.setdefault(shown_name(attribute), PropUse())
            use.count += 1
            if attribute.is_computed:
                use.computed += 1
            constants = {literal_code(item.value, '"'): item.value for item in attribute.constants}
            use.values.update(constants.keys())
            use.constants |= constants
    return dict(sorted(found.items(), key=lambda item: -item[1].count))
