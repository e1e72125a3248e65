"""The JSON Schema of spec.json for this project. It compiles each of the project's components, and no library's."""

from typing import Any

from storyd.analysis.spec.schema import build_schema
from storyd.analysis.spec.shapes import Block
from storyd.services.docs.icons.catalog import icon_sets
from storyd.services.docs.libraries.catalog import libraries
from storyd.services.mockup.blocks import component_block, member_names, story_ids, style_record
from storyd.services.mockup.names import unambiguous_names
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot, query


@query
def spec_schema(snapshot: Snapshot) -> dict[str, Any]:
    names: dict[Target, dict[str, None]] = {}
    for name, meaning in unambiguous_names(snapshot).items():
        names.setdefault(meaning.target, {})[name] = None
        for key in member_names(snapshot, meaning):
            names.setdefault(meaning.member(snapshot, key).target, {})[f"{name}.{key}"] = None
    blocks = ((list(aliases), component_block(snapshot, next(iter(aliases)))) for aliases in names.values())
    components = [(aliases, block) for aliases, block in blocks if isinstance(block, Block)]
    has_libraries = bool(libraries(snapshot) or icon_sets(snapshot))
    return build_schema(components, story_ids(snapshot), style_record(snapshot), has_libraries=has_libraries)
