"""The differences between two versions of a component, and of a token."""

from collections.abc import Iterator

from attrs import evolve

from storyd.analysis.api.model import ChangeKind, Difference, Interface
from storyd.analysis.api.narrowing import Containment, opaque_parts, spelt_members
from storyd.analysis.components.model import INPUT_SECTIONS, Prop, Section
from storyd.analysis.components.type_markdown import spelt_out
from storyd.analysis.spec.props import describe_shapes
from storyd.analysis.spec.shapes import Shape
from storyd.analysis.tokens.model import Token
from storyd.analysis.wording import counted

_MOST_NAMED = 5
_ANY_TYPES = frozenset({"any", "unknown"})


def component_differences(old: Interface, new: Interface) -> Iterator[Difference]:
    """Compares every member. One is not called removed or added if a gap on the other side may hide it."""
    for section in Section:
        before, after = old.component.members(section), new.component.members(section)
        for name in before | after:
            for found in _member_differences(old, new, name, before.get(name), after.get(name), section):
                yield evolve(found, member=name, section=section)
    if lost := lost_inherited_props(old, new):
        named = ", ".join(lost[:_MOST_NAMED])
        note = f"It no longer takes {counted(len(lost), 'inherited prop')}, such as {named}."
        yield Difference(ChangeKind.NARROWED, note=note)
    if _has_lost_combinations(old, new):
        yield Difference(ChangeKind.RETYPED, note="The ways in which its props go together have changed.")


def lost_inherited_props(old: Interface, new: Interface) -> list[str]:
    """Lists the props that came from an element, such as `disabled`, and are no longer taken."""
    if _may_hide_members(new, old) or any(variant.is_open for variant in new.block.variants):
        return []
    return [name for name in old.block.prop_names if name not in old.block.docs and not new.block.shapes(name)]


def _has_lost_combinations(old: Interface, new: Interface) -> bool:
    def demands(side: Interface) -> set[frozenset[tuple[str, bool]]]:
        """What each way asks: the props that it needs, and those that it forbids."""
        ways = side.component.combinations
        return {
            frozenset((name, form is None) for name, form in way.items() if form is None or form.required)
            for way in ways
        }

    before, after = demands(old), demands(new)
    if not after:
        return False
    required = frozenset((name, False) for name, prop in old.component.props.items() if prop.required)
    return not all(any(way <= earlier | required for way in after) for earlier in before or {frozenset()})


def _may_hide_members(side: Interface, other: Interface) -> bool:
    """A gap that both sides have hides the same members on both."""
    kinds = [{gap.kind for gap in item.component.gaps if gap.loses_props} for item in (side, other)]
    return bool(kinds[0] - kinds[1])


def _member_differences(
    old: Interface, new: Interface, name: str, before: Prop | None, after: Prop | None, section: Section
) -> Iterator[Difference]:
    if section is Section.PROPS:
        before, after = before or _inherited(old, name), after or _inherited(new, name)
    if before is not None and after is not None:
        yield from _type_difference(old, new, before, after, section)
        yield from _other_differences(before, after)
    elif before is not None and not _may_hide_members(new, old):
        yield Difference(ChangeKind.REMOVED, before=spelt_out(before.type))
    elif after is not None and not _may_hide_members(old, new):
        is_needed = after.required and section in INPUT_SECTIONS
        yield Difference(ChangeKind.NEWLY_REQUIRED if is_needed else ChangeKind.ADDED, after=spelt_out(after.type))


def _inherited(side: Interface, name: str) -> Prop | None:
    """A prop that is not listed may still be taken, as one of an element's."""
    variants = side.block.variants
    if not any(name in variant.fields for variant in variants):
        return None
    return Prop(name, required=all(name in variant.required for variant in variants))


def _other_differences(before: Prop, after: Prop) -> Iterator[Difference]:
    if after.required and not before.required:
        yield Difference(ChangeKind.NEWLY_REQUIRED, after=_type_code(after))
    elif before.required and not after.required:
        yield Difference(ChangeKind.WIDENED, note="It is now optional.")
    elif _default(before) != _default(after):
        yield Difference(ChangeKind.DEFAULT_CHANGED, before=before.default, after=after.default)
    yield from deprecation(before.deprecated, after.deprecated)


def _default(prop: Prop) -> str:
    """A formatter may change quotes and spaces."""
    default = prop.default or "undefined"
    return default.replace("'", '"') if default[0] in "'\"" else "".join(default.replace("'", '"').split())


def _type_code(prop: Prop) -> str | None:
    return spelt_out(prop.type) if prop.type.text else None


def deprecation(before: str | None, after: str | None) -> Iterator[Difference]:
    if before is None and after is not None:
        yield Difference(ChangeKind.DEPRECATED, note=after)


def _type_difference(
    old: Interface, new: Interface, before: Prop, after: Prop, section: Section
) -> Iterator[Difference]:
    is_input = section in INPUT_SECTIONS
    was, now = (old.block.shapes(before.name), new.block.shapes(after.name)) if is_input else ([], [])
    if _is_compiled(was, before) and _is_compiled(now, after):
        kind = _shape_change(old, new, was, now)
    else:
        kind = _text_change(old, new, before, after)
    if kind is not None:
        shown = (_type_code(before) or describe_shapes(was), _type_code(after) or describe_shapes(now))
        is_within = shown[0] == shown[1]
        note = "A type that it mentions has changed." if is_within else ""
        yield Difference(kind, before=None if is_within else shown[0], after=shown[1], note=note)


def _is_compiled(shapes: list[Shape], prop: Prop) -> bool:
    """A template's prop has a shape that admits anything, unless its type is a list of words."""
    is_stand_in = any("any" in shape.kinds for shape in shapes) and prop.type.text not in _ANY_TYPES
    return bool(shapes) and not is_stand_in


def _shape_change(old: Interface, new: Interface, was: list[Shape], now: list[Shape]) -> ChangeKind | None:
    containment = Containment()
    if not containment.holds(now, was):
        return ChangeKind.NARROWED
    takes_anything = any("any" in shape.kinds for shape in now)
    if not takes_anything and opaque_parts(was, old.component) - opaque_parts(now, new.component):
        return ChangeKind.RETYPED
    return None if containment.holds(was, now) else ChangeKind.WIDENED


def _text_change(old: Interface, new: Interface, before: Prop, after: Prop) -> ChangeKind | None:
    was = spelt_members(spelt_out(before.type), old.component)
    now = spelt_members(spelt_out(after.type), new.component)
    if was == now:
        return None
    lost = {member for member in was - now if not (member[0] in "'\"" and "string" in now)}
    if not lost or now & _ANY_TYPES:
        return ChangeKind.WIDENED
    return ChangeKind.NARROWED if now < was or after.type.choices else ChangeKind.RETYPED


def token_differences(old: Token | None, new: Token | None) -> Iterator[Difference]:
    if old is None or new is None:
        kind = ChangeKind.ADDED if old is None else ChangeKind.REMOVED
        yield Difference(kind, before=_value(old) if old else None, after=_value(new) if new else None)
        return
    values = {mode: (old.modes.get(mode, old.value), new.modes.get(mode, new.value)) for mode in old.modes | new.modes}
    mode = next((mode for mode, (before, after) in values.items() if before != after), None)
    if _value(old) != _value(new):
        yield Difference(ChangeKind.VALUE_CHANGED, before=_value(old), after=_value(new))
    elif mode is not None:
        before, after = values[mode]
        yield Difference(ChangeKind.VALUE_CHANGED, before=before, after=after, note=f"This is in the mode {mode}.")
    yield from deprecation(old.deprecated, new.deprecated)


def _value(token: Token) -> str:
    return token.written if token.value is None else token.value
