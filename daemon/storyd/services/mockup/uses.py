"""Which components and stories each mockup uses. Nothing here starts the compiler."""

from attrs import frozen

from storyd.analysis.index.ids import component_id
from storyd.analysis.json_text import JsonPath
from storyd.analysis.spec.named import Named, named_blocks
from storyd.services.docs.catalog import file_meta
from storyd.services.docs.declaration import declaration
from storyd.services.mockup.blocks import meanings_in_packages, story_entry
from storyd.services.mockup.files import saved_spec
from storyd.services.mockup.names import Meaning, meanings
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot, query


@frozen
class BlockUse:
    """One component or story of a spec. `paths` lead to each string that names it, which may be JavaScript.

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
def named_in(snapshot: Snapshot, mockup: str) -> tuple[Named, ...]:
    return tuple(named_blocks(saved_spec(snapshot, mockup)))


@query
def mockup_uses(snapshot: Snapshot, mockup: str) -> tuple[BlockUse, ...]:
    """An ambiguous name counts as a use of each thing that it may mean."""
    places: dict[tuple[bool, str], list[JsonPath]] = {}
    for named in named_in(snapshot, mockup):
        places.setdefault((named.is_story, named.name), []).append(named.path)
    uses = []
    for (is_story, name), paths in places.items():
        if is_story:
            uses.append(_story_use(snapshot, name, tuple(paths)))
        else:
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
