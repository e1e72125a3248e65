"""A mockup's nodes, as the same records as a source file's elements."""

import json

from storyd.analysis.json_text import JsonPath, Place, places
from storyd.analysis.spec.outline import nodes_of
from storyd.analysis.usage.attributes import short_code
from storyd.analysis.usage.model import Attribute, Constant, Element, Extent, FileUses, Form
from storyd.analysis.usage.source import line_starts
from storyd.services.code.meanings import Meant, meaning
from storyd.services.docs.exports import declared_target
from storyd.services.mockup.files import file_path, saved_spec
from storyd.services.mockup.uses import BlockUse, mockup_uses
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot, query

Places = dict[JsonPath, Place]


@query
def spec_uses(snapshot: Snapshot, mockup: str) -> FileUses:
    """Reads the nodes that name a component or a story. Each one's `owner` is its page."""
    blocks = {path[:-1]: block for block in mockup_uses(snapshot, mockup) for path in block.paths if block.target}
    if not blocks:
        return FileUses()
    text = disk.text_or_empty(snapshot, file_path(snapshot, mockup))
    located = {place.path: place for place in places(text)}
    elements = [
        _element(blocks[path], _meant(snapshot, blocks[path]), path, node, str(page.get("id", "")), located)
        for path, node, page in nodes_of(saved_spec(snapshot, mockup))
        if path in blocks
    ]
    return FileUses(tuple(elements), line_starts=line_starts(text))


def _meant(snapshot: Snapshot, block: BlockUse) -> Meant:
    found = meaning(snapshot, declared_target(snapshot, block.target)) if block.target else Meant()
    return found if found.component or found.base else Meant(block.component_id)


def _extent(place: Place) -> Extent:
    return Extent(place.start, place.end)


def _element(
    block: BlockUse, meant: Meant, path: JsonPath, node: dict[str, object], page: str, located: Places
) -> Element:
    options = node.get("options")
    given = options.items() if isinstance(options, dict) else ()
    return Element(
        block.name,
        Form.RENDER_ARGS if block.story_id else Form.TAG,
        _extent(located[(*path, "story" if block.story_id else "type")]),
        _extent(located[path]),
        attributes=tuple(_attribute(name, value, located[(*path, "options", name)]) for name, value in given),
        has_children=bool(node.get("children")),
        owner=page,
        component=meant.component,
        base=meant.base,
    )


def _attribute(name: str, value: object, place: Place) -> Attribute:
    start, end = place.key or (place.start, place.end)
    constants = (Constant(value, _extent(place)),) if value is None or isinstance(value, str | int | float) else ()
    code = short_code(json.dumps(value, ensure_ascii=False))
    return Attribute(name, Extent(start, place.end), Extent(start + 1, end - 1), constants, not constants, code)
