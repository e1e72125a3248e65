"""A mockup's nodes, as the same records as a source file's elements."""

from attrs import evolve

from storyd.analysis.usage.model import FileUses, Form
from storyd.analysis.usage.source import line_starts
from storyd.analysis.usage.specs import SpecReader
from storyd.services.code.meanings import Meant, meaning
from storyd.services.docs.exports import declared_target
from storyd.services.mockup.files import file_path, saved_spec
from storyd.services.mockup.uses import BlockUse, mockup_uses, named_in
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot, query


@query
def spec_uses(snapshot: Snapshot, mockup: str) -> FileUses:
    """Reads the nodes that name a component or a story, and the components that expressions pass on."""
    uses = (use for use in mockup_uses(snapshot, mockup) if use.target)
    meanings = {(use.story_id is not None, use.name): _meant(snapshot, use) for use in uses}
    if not meanings:
        return FileUses()
    text = disk.text_or_empty(snapshot, file_path(snapshot, mockup))
    reader, elements = SpecReader(text, saved_spec(snapshot, mockup)), []
    for named in named_in(snapshot, mockup):
        if (meant := meanings.get((named.is_story, named.name))) is not None:
            element = reader.element(named, Form.RENDER_ARGS if named.is_story else Form.TAG)
            elements.append(evolve(element, component=meant.component, base=meant.base))
    return FileUses(tuple(sorted(elements, key=lambda element: element.extent)), line_starts=line_starts(text))


def _meant(snapshot: Snapshot, block: BlockUse) -> Meant:
    found = meaning(snapshot, declared_target(snapshot, block.target)) if block.target else Meant()
    return found if found.component or found.base else Meant(block.component_id)
