"""Which components and stories each mockup uses. Nothing here starts the compiler."""

from attrs import frozen

from storyd.analysis.index.ids import component_id
from storyd.analysis.json_text import JsonPath
from storyd.analysis.spec.outline import nodes_of
from storyd.analysis.spec.tags import ALLOWED_TAGS
from storyd.services.docs.catalog import file_meta
from storyd.services.docs.declaration import declaration
from storyd.services.mockup.blocks import meanings_in_packages, story_entry
from storyd.services.mockup.files import saved_spec
from storyd.services.mockup.names import Meaning, meanings
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot, query


@frozen
class BlockUse:
    """One `type` or `story` of a spec. `paths` lead to each string that names it.

    `files` are those that declare it: a story's file, or the files that export and define a component.
    A name that means nothing has no `component_id`, `target` or `files`, and a dependency's has no `files`.
    """

    name: str
    paths: tuple[JsonPath, ...]
    story_id: str | None = None
    component_id: str | None = None
    target: Target | None = None
    files: tuple[str, ...] = ()
    is_dependency: bool = False


def _likely_meanings(snapshot: Snapshot, name: str) -> tuple[Meaning, ...]:
    owner, _, key = name.rpartition(".")
    if found := meanings(snapshot, name):
        return found
    # Only the compiler can tell whether the project's `Tabs` has a `Panel`, or that is a library's.
    members = tuple(item.member(snapshot, key) for item in meanings(snapshot, owner))
    return members + (meanings_in_packages(snapshot, name) or meanings_in_packages(snapshot, owner))


@query
def mockup_uses(snapshot: Snapshot, mockup: str) -> tuple[BlockUse, ...]:
    """An ambiguous name counts as a use of each thing that it may mean."""
    places: dict[tuple[str, str], list[JsonPath]] = {}
    for path, node, _ in nodes_of(saved_spec(snapshot, mockup)):
        for key in ("type", "story"):
            if isinstance(name := node.get(key), str):
                places.setdefault((key, name), []).append((*path, key))
    uses = []
    for (key, name), paths in places.items():
        if key == "story":
            uses.append(_story_use(snapshot, name, tuple(paths)))
        elif name not in ALLOWED_TAGS and name != "sketch":
            found = [_component_use(snapshot, name, tuple(paths), item) for item in _likely_meanings(snapshot, name)]
            uses += found or [BlockUse(name, tuple(paths))]
    return tuple(uses)


def _story_use(snapshot: Snapshot, id: str, paths: tuple[JsonPath, ...]) -> BlockUse:
    entry = story_entry(snapshot, id)
    if entry is None:
        return BlockUse(id, paths, id)
    component = file_meta(snapshot, entry.path).component
    return BlockUse(id, paths, id, component_id(id), component.target if component else None, (entry.path,))


def _component_use(snapshot: Snapshot, name: str, paths: tuple[JsonPath, ...], meaning: Meaning) -> BlockUse:
    target, installed = meaning.target, meaning.installed
    if installed is not None and target == installed.entry:
        return BlockUse(name, paths, None, meaning.component_id, target, is_dependency=True)
    files = dict.fromkeys(filter(None, (target.file, declaration(snapshot, target).path)))
    return BlockUse(name, paths, None, meaning.component_id, target, tuple(files))
