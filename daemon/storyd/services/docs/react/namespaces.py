"""The parts of a module that is used as a namespace, as in `export * as Switch from './switch'`."""

import re

from storyd.analysis.js import nodes
from storyd.analysis.react.component import is_component_name
from storyd.services.docs.exports import all_exported_names, find_export
from storyd.services.docs.react.chain import chain
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot

# A module with more is a library or a set of icons, and no family of parts.
_MOST_EXPORTS = 120
_COMPONENT_SYNTAX = (*nodes.FUNCTIONS, *nodes.CLASSES, "call_expression", "member_expression", "identifier")
_NO_COMPONENT = re.compile(r"(?:React\.)?createContext\b|Symbol\b|Object\.freeze\b")


def namespace_parts(snapshot: Snapshot, path: str) -> tuple[str, ...]:
    """Names a module's components and namespaces. One that has several names is listed under its shortest."""
    names = [name for name in all_exported_names(snapshot, path) if is_component_name(name)]
    if len(names) > _MOST_EXPORTS:
        return ()
    by_identity: dict[object, str] = {}
    for name in names:
        target = find_export(snapshot, path, (name,))
        identity = _identity(snapshot, target) if target and target != Target.exported(path) else None
        if identity is not None:
            by_identity[identity] = min(by_identity.get(identity, name), name, key=_preference)
    return tuple(by_identity.values())


def _preference(name: str) -> tuple[bool, int]:
    return name != "Root", len(name.rpartition("_")[2])


def _identity(snapshot: Snapshot, target: Target) -> object:
    """Gives a value that is the same for all names of one part. None for what is surely no component."""
    if not target.names or not target.is_own_file:
        return target
    links = chain(snapshot, target)
    if not links or (node := links[-1].node) is None or _NO_COMPONENT.match(nodes.text(node)):
        return None
    has_parts = node.type == "object" and any(map(is_component_name, links[-1].members))
    return (links[-1].path, node.start_byte) if has_parts or node.type in _COMPONENT_SYNTAX else None
