"""The one story file from which a shared mockup's components and stories are built."""

import json
import os
from collections.abc import Sequence

from attrs import frozen

from storyd.analysis.index.csf import find_meta
from storyd.analysis.index.model import Entry
from storyd.services.index.service import story_index
from storyd.services.mockup.blocks import compiled_meanings
from storyd.services.mockup.drawing import Drawing, Way
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot
from storyd_shared import filepath

BLOCKS_ID = "storyd-blocks--all"

_SOURCE = """{imports}
export default {{
  id: 'storyd-blocks',
  title: 'storyd/Blocks',
  parameters: {{ blocks: [{blocks}], storyFiles: [{story_files}] }},
}};
export const All = {{}};
"""


@frozen
class Blocks:
    """`ways` lead to the components in that file. `stories` has, for each of its `storyFiles`, those that it holds."""

    source: str
    ways: dict[str, Way]
    stories: list[list[Entry]]


class _Imports:
    """Each is by name, so that a bundler leaves out the other exports."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def add(self, specifier: str, name: str) -> str:
        local = f"import{len(self.lines)}"
        binding = local if name == "default" else f"{{ {name} as {local} }}"
        self.lines.append(f"import {binding} from {json.dumps(specifier)};")
        return local

    def member(self, specifier: str, names: Sequence[str]) -> str:
        return self.add(specifier, names[0]) + "".join(f"[{json.dumps(name)}]" for name in names[1:])


def blocks_of(snapshot: Snapshot, drawing: Drawing) -> Blocks:
    imports = _Imports()
    blocks: list[str] = []
    ways: dict[str, Way] = {}
    story_ids = {load["name"] for page in drawing.pages or () for load in page["loads"] if load["kind"] == "story"}
    for name, way in drawing.components.items():
        meaning = compiled_meanings(snapshot, name)[0]
        target = meaning.installed.entry if meaning.installed else meaning.target
        if "story" in way and not ("url" in way or "installed" in way):
            story_ids.add(way["story"])
            ways[name] = Way(story=way["story"], members=way["members"])
        else:
            ways[name] = Way(story=BLOCKS_ID, members=["parameters", "blocks", str(len(blocks))])
            blocks.append(imports.member(_specifier(target), target.names) if target.specifier else "undefined")
    by_file: dict[str, list[Entry]] = {}
    for entry in map(story_index(snapshot).entries.__getitem__, sorted(story_ids)):
        by_file.setdefault(entry.path, []).append(entry)
    story_files = [_story_file(snapshot, path, entries, imports) for path, entries in by_file.items()]
    source = _SOURCE.format(
        imports="\n".join(imports.lines), blocks=", ".join(blocks), story_files=", ".join(story_files)
    )
    return Blocks(source, ways, list(by_file.values()))


def _specifier(target: Target) -> str:
    specifier = target.specifier or ""
    return filepath.join(os.path.dirname(target.file), specifier) if specifier.startswith(".") else specifier


def _story_file(snapshot: Snapshot, path: str, entries: list[Entry], imports: _Imports) -> str:
    """Gives code for an object like that file's exports, with only these stories."""
    names = [entry.export_name or "" for entry in entries]
    if not find_meta(disk.module_at(snapshot, path)).is_factory:
        names.append("default")
    return "{ " + ", ".join(f"{json.dumps(name)}: {imports.add(path, name)}" for name in names) + " }"
