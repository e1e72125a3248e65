"""A mockup's tags, classes and styles, as the records that the rules read."""

from attrs import evolve

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.spec.document import parse_document
from storyd.analysis.spec.named import Named, named_blocks
from storyd.analysis.spec.tags import ALLOWED_TAGS
from storyd.analysis.usage.model import Element, FileUses, Form
from storyd.analysis.usage.specs import SpecReader
from storyd.services.code.meanings import meaning_id
from storyd.services.mockup.blocks import meanings_in_packages
from storyd.services.mockup.names import meanings
from storyd.workspace.snapshot import Snapshot


def linted_spec_uses(snapshot: Snapshot, text: str) -> FileUses:
    """Reads any version of a spec. One that is not JSON uses nothing, and the spec's checker says what is wrong."""
    try:
        spec = parse_document(text).value
    except SourceError:
        return FileUses()
    reader = SpecReader(text, spec)
    components = (named for named in named_blocks(spec) if not named.is_story)
    elements = [_identified(snapshot, reader.element(named, Form.TAG)) for named in components]
    for path, node in reader.nodes.items():
        if isinstance(name := node.get("type"), str) and name in ALLOWED_TAGS:
            elements.append(reader.element(Named(name, (*path, "type")), Form.HTML))
    return FileUses(
        tuple(sorted(elements, key=lambda element: element.extent)),
        tuple(name for path in reader.nodes for name in reader.classes(path)),
        tuple(style for path in reader.nodes for style in reader.styles(path)),
    )


def _identified(snapshot: Snapshot, element: Element) -> Element:
    found = meanings(snapshot, element.name)
    if found:
        return evolve(element, component=meaning_id(snapshot, found[0].target) if len(found) == 1 else None)
    installed = meanings_in_packages(snapshot, element.name)
    return evolve(element, component=installed[0].component_id if len(installed) == 1 else None)
