"""One file's uses, with the component behind each element and the constants that it imports."""

from collections.abc import Iterator

from attrs import evolve

from storyd.analysis.evaluation.evaluate import evaluate, exported, member
from storyd.analysis.evaluation.values import Record, Value, source_of
from storyd.analysis.js.module import NAMESPACE, SCRIPT_EXTENSIONS, Import
from storyd.analysis.react.component import is_component_name
from storyd.analysis.usage.attributes import short_code
from storyd.analysis.usage.model import Attribute, Constant, Element, Extent, FileUses, Form, Reference, Spread
from storyd.services.code.lineage import target_of
from storyd.services.code.meanings import Meant, meaning
from storyd.services.code.tags import components_of_tag
from storyd.services.code.written import written_uses
from storyd.services.docs.exports import find_import
from storyd.services.docs.scripts import project_files
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot, query, saved_query

_NOWHERE = Extent(0, 0)


@query
def file_uses(snapshot: Snapshot, path: str) -> FileUses:
    return resolved_uses(snapshot, path, written_uses(snapshot, path))


def resolved_uses(snapshot: Snapshot, path: str, uses: FileUses) -> FileUses:
    """Completes what `read_uses` found in a file, which may be an editor's unsaved text.

    A value that is no known component is dropped. An Angular element comes once for each of its directives.
    """
    references = {element.reference for element in uses.elements}
    meanings = {item: meaning(snapshot, target_of(snapshot, path, item)) for item in references if item}
    elements: list[Element] = []
    for element in uses.elements:
        meant = meanings[element.reference] if element.reference else None
        elements += _identified(snapshot, with_imports(snapshot, path, element), meant)
    return evolve(uses, elements=tuple(elements))


def _identified(snapshot: Snapshot, element: Element, meant: Meant | None) -> Iterator[Element]:
    if meant is None:
        ids = components_of_tag(snapshot, element)
        yield from [evolve(element, form=Form.TAG, component=id) for id in ids] or [element]
    elif meant.component or meant.base:
        yield evolve(element, component=meant.component, base=meant.base)
    elif element.form is Form.TAG:
        yield evolve(element, form=Form.DYNAMIC) if meant.is_lost else element


def with_imports(snapshot: Snapshot, path: str, element: Element) -> Element:
    """Fills in the values and the spreads that are constants of other files."""
    if not any(item.imported for item in element.attributes) and not any(item.imported for item in element.spreads):
        return element
    given: list[Attribute | Spread] = [_with_value(snapshot, path, item) for item in element.attributes]
    for spread in reversed(element.spreads):
        given[spread.position : spread.position] = _members(snapshot, path, spread)
    last = {(item.name, item.role): item for item in given if isinstance(item, Attribute)}
    attributes: list[Attribute] = []
    spreads = []
    for item in given:
        if isinstance(item, Spread):
            spreads.append(evolve(item, position=len(attributes)))
        elif last[item.name, item.role] is item:
            attributes.append(item)
    return evolve(element, attributes=tuple(attributes), spreads=tuple(spreads))


def _exported_value(snapshot: Snapshot, path: str, reference: Reference | None) -> Target | None:
    """Passes over what is named like a component or comes from a style sheet, which is most that is imported."""
    if reference is None or reference.specifier is None or not reference.names:
        return None
    if (len(reference.names) == 1 and is_component_name(reference.names[0])) or reference.specifier.endswith("css"):
        return None
    target = find_import(snapshot, path, Import(reference.specifier, NAMESPACE), reference.names)
    return target if target.is_own_file and target.names and target.file.endswith(SCRIPT_EXTENSIONS) else None


def _with_value(snapshot: Snapshot, path: str, attribute: Attribute) -> Attribute:
    target = _exported_value(snapshot, path, attribute.imported)
    constant = _constant_at(snapshot, target) if target else None
    return evolve(attribute, constants=(constant,), is_computed=False) if constant else attribute


def _members(snapshot: Snapshot, path: str, spread: Spread) -> list[Attribute | Spread]:
    target = _exported_value(snapshot, path, spread.imported)
    members, is_whole = _members_at(snapshot, target) if target else ((), False)
    found = [evolve(item, extent=spread.extent, spread=spread.extent) for item in members]
    return [*found] if is_whole else [spread, *found]


def _value_at(snapshot: Snapshot, target: Target) -> Value:
    return evaluate(member(exported(project_files(snapshot).open(target.file), target.names[0]), *target.names[1:]))


def _constant(value: Value) -> Constant | None:
    return Constant(value) if value is None or isinstance(value, str | int | float) else None


@saved_query
def _constant_at(snapshot: Snapshot, target: Target) -> Constant | None:
    return _constant(_value_at(snapshot, target))


@saved_query
def _members_at(snapshot: Snapshot, target: Target) -> tuple[tuple[Attribute, ...], bool]:
    """Gives an object's members, and whether those are all."""
    found = _value_at(snapshot, target)
    if not isinstance(found, Record):
        return (), False
    members = []
    for name, written in found.named.items():
        constant = _constant(evaluate(found.known(name)))
        code = short_code(source_of(written))
        members.append(Attribute(name, _NOWHERE, None, (constant,) if constant else (), constant is None, code))
    return tuple(members), not found.unread
