"""The places in today's code that a change to a component breaks."""

from collections.abc import Iterator
from enum import Enum, auto

from attrs import frozen

from storyd.analysis.api.compare import lost_inherited_props
from storyd.analysis.api.model import ChangeKind, Difference, Interface
from storyd.analysis.api.story_flow import ArgsFlow
from storyd.analysis.components.model import INPUT_SECTIONS, Section
from storyd.analysis.diagnostics import Position
from storyd.analysis.spec.fit import Fitter
from storyd.analysis.spec.shapes import Record
from storyd.analysis.usage.model import Attribute, AttributeRole, Element, FileKind, Form
from storyd.services.api.story_args import STORY_FORMS, story_flows
from storyd.services.code.index import Usage
from storyd.services.code.props import is_same_prop
from storyd.services.mockup.blocks import story_entry
from storyd.workspace.snapshot import Snapshot


@frozen(order=True)
class Break:
    """`owner` is the story, the page of a mockup or the top-level name that holds the place.

    One that is not certain has a value or a spread that only running the code would tell.
    """

    path: str
    position: Position
    kind: FileKind
    owner: str = ""
    is_certain: bool = True


class _Verdict(Enum):
    FINE = auto()
    UNSURE = auto()
    BROKEN = auto()


def breaks_of(
    snapshot: Snapshot, usages: list[Usage], difference: Difference, old: Interface, new: Interface
) -> tuple[Break, ...]:
    found = []
    for usage in usages:
        if usage.element.form is not Form.VALUE:
            verdict = _verdict(snapshot, usage, difference, old, new)
            if verdict is not _Verdict.FINE:
                is_certain = verdict is _Verdict.BROKEN
                found.append(Break(usage.path, usage.position, usage.kind, usage.element.owner, is_certain))
    stories = {(item.path, item.owner): item for item in found if item.kind is FileKind.STORY}
    found += _drawn_stories(snapshot, usages, stories)
    return tuple(sorted({(item.path, item.position): item for item in sorted(found)}.values()))


def _drawn_stories(snapshot: Snapshot, usages: list[Usage], broken: dict[tuple[str, str], Break]) -> Iterator[Break]:
    """A mockup breaks with a story that it draws."""
    for usage in usages:
        entry = story_entry(snapshot, usage.element.name) if _is_story_node(usage) else None
        if story := broken.get((entry.path, entry.export_name or "")) if entry else None:
            yield Break(usage.path, usage.position, usage.kind, usage.element.owner, story.is_certain)


def _is_story_node(usage: Usage) -> bool:
    return usage.kind is FileKind.MOCKUP and usage.element.form is Form.RENDER_ARGS


def _verdict(snapshot: Snapshot, usage: Usage, difference: Difference, old: Interface, new: Interface) -> _Verdict:
    element, name = usage.element, difference.member
    if name is None:
        lost = set(lost_inherited_props(old, new)) if difference.kind is ChangeKind.NARROWED else set()
        name = next((item for item in _given_names(element) if item in lost), None)
        verdict = _Verdict.BROKEN if name else _Verdict.FINE
    elif difference.kind is ChangeKind.NEWLY_REQUIRED:
        verdict = _when_required(usage, name, new)
    else:
        verdict = _when_given(element, name, difference, old, new)
    if verdict is _Verdict.FINE or name is None:
        return verdict
    # What is made from a component may give it the prop, or take the prop for itself.
    if element.base is not None:
        return _Verdict.UNSURE
    return _through_story(snapshot, usage, name, verdict) if element.form in STORY_FORMS else verdict


def _given_names(element: Element) -> list[str]:
    return [*(item.name for item in element.attributes), *(["children"] if element.has_children else [])]


def _through_story(snapshot: Snapshot, usage: Usage, name: str, verdict: _Verdict) -> _Verdict:
    entry = story_entry(snapshot, usage.element.name) if _is_story_node(usage) else None
    path, export = (entry.path, entry.export_name or "") if entry else (usage.path, usage.element.name)
    flow = story_flows(snapshot, path).get(export, ArgsFlow())
    if flow.is_ignored:
        return _Verdict.FINE
    return verdict if flow.reaches(name) else _Verdict.UNSURE


def _attribute(element: Element, name: str, section: Section) -> Attribute | None:
    role = AttributeRole.EVENT if section is Section.EVENTS else AttributeRole.PROP
    if section not in (*INPUT_SECTIONS, Section.EVENTS):
        return None
    return next((item for item in element.attributes if item.role is role and is_same_prop(item.name, name)), None)


def _when_required(usage: Usage, name: str, new: Interface) -> _Verdict:
    element, shapes = usage.element, new.block.shapes(name)
    if _attribute(element, name, Section.PROPS) or (name == "children" and element.has_children):
        return _Verdict.FINE
    if usage.kind is FileKind.MOCKUP:
        # A mockup gets the story's own args, and a callback that does nothing. A child may fill any slot.
        if _is_story_node(usage) or any(shape.is_callback(name) for shape in shapes):
            return _Verdict.FINE
        if element.has_children and any(shape.takes_nodes for shape in shapes):
            return _Verdict.UNSURE
    has_model = any(item.role is AttributeRole.DIRECTIVE and "model" in item.name for item in element.attributes)
    return _Verdict.UNSURE if element.spreads or has_model else _Verdict.BROKEN


def _when_given(element: Element, name: str, difference: Difference, old: Interface, new: Interface) -> _Verdict:
    attribute = _attribute(element, name, difference.section)
    is_removed = difference.kind is ChangeKind.REMOVED
    if attribute is None:
        if name == "children" and element.has_children:
            return _Verdict.BROKEN if is_removed else _Verdict.UNSURE
        is_slot = difference.section is Section.SLOTS and element.has_children
        return _Verdict.UNSURE if element.spreads or is_slot else _Verdict.FINE
    return _Verdict.BROKEN if is_removed else _when_typed_anew(attribute, name, difference, old, new)


def _when_typed_anew(
    attribute: Attribute, name: str, difference: Difference, old: Interface, new: Interface
) -> _Verdict:
    fitter = Fitter(Record)

    def fits(value: object, side: Interface) -> bool:
        return any(fitter.fits(value, shape) for shape in side.block.shapes(name))

    if any(fits(item.value, old) and not fits(item.value, new) for item in attribute.constants):
        return _Verdict.BROKEN
    is_judged = difference.kind is ChangeKind.NARROWED or all(
        "any" not in item.kinds for item in new.block.shapes(name)
    )
    return _Verdict.UNSURE if attribute.is_computed or not is_judged else _Verdict.FINE
