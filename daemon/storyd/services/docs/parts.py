"""The parts that a component or a namespace has, such as `Dialog.Footer` and `Menu.Item.Icon`."""

import re
from collections.abc import Callable, Iterable

from storyd.services.docs.catalog import CatalogEntry
from storyd.services.docs.declaration import component_of, declaration, identity_of
from storyd.services.docs.exports import find_name, part_target
from storyd.services.docs.reader import Named
from storyd.services.docs.scripts import script_at
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot

MOST_PARTS = 80
_DEEPEST = 8

PartsOf = Callable[[Target], Iterable[str]]


def declared_parts(snapshot: Snapshot, entry: CatalogEntry) -> list[Named]:
    """Lists the parts that the source shows. It starts no compiler."""
    return _parts(snapshot, entry, lambda target: declaration(snapshot, target).parts)


def compiled_parts(snapshot: Snapshot, entry: CatalogEntry) -> list[Named]:
    """Lists all the parts, also those that only the compiler knows of."""
    return _parts(snapshot, entry, lambda target: component_of(snapshot, target).parts)


def _parts(snapshot: Snapshot, entry: CatalogEntry, parts_of: PartsOf) -> list[Named]:
    """Lists an entry's own parts, and then its siblings in a namespace. It stops one past MOST_PARTS."""
    if entry.target is None:
        return []
    text = disk.text_or_empty(snapshot, entry.path) if entry.has_stories else ""
    own = Named(entry.name, entry.target)
    siblings = _siblings(snapshot, entry, text, parts_of)
    pending: list[tuple[Named, tuple[object, ...]]] = [(named, ()) for named in reversed([own, *siblings])]
    found: list[Named] = []
    while pending and len(found) <= MOST_PARTS:
        named, owners = pending.pop()
        if named is not own:
            found.append(named)
        identity = identity_of(snapshot, named.target)
        # `Dialog.Root` may be `Dialog` itself.
        if identity not in owners and len(owners) < _DEEPEST:
            inner = _direct_parts(snapshot, named, text, parts_of)
            pending += [(part, (*owners, identity)) for part in reversed(inner)]
    return found


def _rendered(text: str, owner: str) -> list[str]:
    """Lists the parts of `owner` that a story file renders, in the order of their first use."""
    return list(dict.fromkeys(re.findall(rf"<{re.escape(owner)}\.([\w$]+)", text)))


def _direct_parts(snapshot: Snapshot, owner: Named, text: str, parts_of: PartsOf) -> list[Named]:
    """Lists a component's parts. Those of a namespace go by the names, and in the order, that the stories use."""
    names = list(parts_of(owner.target))
    if declaration(snapshot, owner.target).is_namespace:
        targets = {name: part_target(snapshot, owner.target, name) for name in (*_rendered(text, owner.name), *names)}
        by_identity: dict[object, str] = {}
        for name, target in targets.items():
            by_identity.setdefault(identity_of(snapshot, target), name)
        names = list(by_identity.values())
    return [Named(f"{owner.name}.{name}", part_target(snapshot, owner.target, name)) for name in names]


def _siblings(snapshot: Snapshot, entry: CatalogEntry, text: str, parts_of: PartsOf) -> list[Named]:
    """Lists what belongs with a component such as `Knob.Root`.

    That is all of its namespace if it is the root, and else what the stories render, since that may be a library.
    """
    owner_name, _, own_name = entry.name.rpartition(".")
    if not owner_name or entry.target is None or not entry.has_stories:
        return []
    names = tuple(owner_name.split("."))
    owner = Named(owner_name, find_name(snapshot, entry.path, names, script_at(snapshot, entry.path)))
    if not declaration(snapshot, owner.target).is_namespace:
        return []
    is_root = own_name in ("Root", owner_name.rpartition(".")[2])
    parts = _direct_parts(snapshot, owner, text, parts_of if is_root else lambda _: ())
    own = identity_of(snapshot, entry.target)
    return [part for part in parts if identity_of(snapshot, part.target) != own]
