"""What a component's docs gain when some of its props are asked for by name."""

from attrs import evolve

from storyd.analysis.components.documents import ComponentDocs
from storyd.analysis.components.model import Framework, GapKind, PropGroup, Section
from storyd.services.docs.documents import find_component
from storyd.workspace.compiler.props import named_props
from storyd.workspace.snapshot import Snapshot

_NOT_COMPILED = (GapKind.NO_COMPILER, GapKind.NOT_A_COMPONENT)


def with_opened_props(snapshot: Snapshot, docs: ComponentDocs, names: tuple[str, ...]) -> ComponentDocs:
    """Adds the DOM props that `names` mean, and the definitions of the libraries' types that the named props use."""
    entry, component = find_component(snapshot, docs.id), docs.component
    if entry is None or entry.target is None or component is None or component.framework is not Framework.REACT:
        return docs
    if any(gap.kind in _NOT_COMPILED for gap in component.gaps):
        return docs
    opened = named_props(snapshot, entry.target, names)
    dom_props = {
        name: evolve(prop, group=PropGroup(prop.source.type_name or "HTMLAttributes", is_shared=True))
        for name, prop in opened.props.items()
        if name not in component.props and prop.source and prop.source.package and prop.group is None
    }
    sections = component.sections | {Section.PROPS: component.props | dom_props}
    named_types = opened.named_types | component.named_types
    return evolve(docs, component=evolve(component, sections=sections, named_types=named_types))
