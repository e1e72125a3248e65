"""Which stories use a token or an installed component, through the code that names it."""

from collections.abc import Iterator

from storyd.analysis.diagnostics import Position
from storyd.analysis.graph.model import DEFAULT_VALUE
from storyd.analysis.js.module import SCRIPT_EXTENSIONS
from storyd.analysis.tokens.model import Token
from storyd.services.code.index import usage_index
from storyd.services.code.subjects import find_subjects, with_parts
from storyd.services.code.tokens import token_usages
from storyd.services.stories.find import StoriesUsing, stories_reached
from storyd.services.stories.graph import module_graph
from storyd.services.stories.spread import Mark
from storyd.services.tokens.service import token_catalog
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot


def stories_using_subject(snapshot: Snapshot, wanted: str) -> StoriesUsing | None:
    """None if the words mean no token and no component."""
    found = find_subjects(snapshot, wanted)
    if isinstance(found, Token):
        places = list(_token_places(snapshot, found))
    elif subjects := [subject for subject in found if subject.prop is None]:
        index = usage_index(snapshot).by_component
        ids = (id for subject in subjects for id in with_parts(snapshot, subject))
        places = [(usage.path, usage.position) for id in ids for usage in index.get(id, ())]
    else:
        return None
    loaded = module_graph(snapshot).targets
    marks = (_mark(snapshot, path, position) for path, position in places if path in loaded)
    return stories_reached(snapshot, list(dict.fromkeys(marks)))


def _token_places(snapshot: Snapshot, token: Token) -> Iterator[tuple[str, Position]]:
    """A token is also used through those that are its aliases. Their definitions draw nothing by themselves."""
    aliases = [other for other in token_catalog(snapshot).tokens if token.name in other.aliases]
    definitions = {(other.path, other.span.start.line) for other in aliases}
    for usage in (usage for item in (token, *aliases) for usage in token_usages(snapshot, item)):
        if (usage.path, usage.position.line) not in definitions:
            yield usage.path, usage.position


def _mark(snapshot: Snapshot, path: str, position: Position) -> Mark:
    """Marks the top-level name that holds a place, so that the other exports of its file are not drawn in."""
    if not path.endswith(SCRIPT_EXTENSIONS):
        return Mark(path, "whole")
    module = disk.module_at(snapshot, path)
    holders = {name: binding.declaration for name, binding in module.bindings.items()}
    if (export := module.exports.get("default")) and export.value:
        holders[DEFAULT_VALUE] = export.value
    assigned = ((item.target, item.statement) for items in module.assignments.values() for item in items)
    for name, node in (*holders.items(), *assigned):
        if (span := module.span(node)).start <= position < span.end:
            return Mark(path, "local", name)
    return Mark(path, "whole")
