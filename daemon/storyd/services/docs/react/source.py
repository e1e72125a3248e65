"""What the source says of a component, through any wrappers and files. It needs no compiler."""

import re

from attrs import Factory, frozen

from storyd.analysis.evaluation.values import Expr, File
from storyd.analysis.js import nodes
from storyd.analysis.js.jsdoc import Doc, parse_doc
from storyd.analysis.react import component
from storyd.analysis.react.prop_types import PropTypes, read_prop_types
from storyd.analysis.react.props_flow import PropsFlow
from storyd.analysis.react.wrappers import given_props
from storyd.services.docs.exports import find_import
from storyd.services.docs.namespaces import namespace_declaration
from storyd.services.docs.react.chain import Link, chain
from storyd.services.docs.react.defaults import WrittenDefault, written_defaults
from storyd.services.docs.reader import Declaration
from storyd.services.docs.scripts import project_files
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot, query

_MOST_TYPES = 16
_COMPONENT_SYNTAX = (*nodes.FUNCTIONS, *nodes.CLASSES, "call_expression", "member_expression", "identifier")
_NO_COMPONENT = re.compile(r"(?:React\.)?createContext\b|Symbol\b|Object\.freeze\b")


@frozen
class WrittenProps:
    """What the source says of props. `hands_on` is set if it passes on props that it does not name.

    `provided` are the props that its wrappers give it, and is None if one gives some that cannot be told.
    """

    defaults: dict[str, WrittenDefault] = Factory(dict)
    read: tuple[str, ...] = ()
    hands_on: bool = False
    prop_types: PropTypes = Factory(PropTypes)
    provided: frozenset[str] | None = frozenset()


def _place_of_part(snapshot: Snapshot, target: Target) -> tuple[str, int] | None:
    """Gives the file and offset of the code behind an export. None for what is surely no component."""
    links = chain(snapshot, target)
    if not links or (node := links[-1].node) is None or _NO_COMPONENT.match(nodes.text(node)):
        return None
    has_parts = node.type == "object" and any(map(component.is_component_name, links[-1].members))
    return (links[-1].path, node.start_byte) if has_parts or node.type in _COMPONENT_SYNTAX else None


def read_declaration(snapshot: Snapshot, target: Target) -> Declaration:
    if namespace := namespace_declaration(snapshot, target, lambda part: _place_of_part(snapshot, part)):
        return namespace
    links = chain(snapshot, target)
    if not links:
        return Declaration()
    doc, last = Doc(), links[-1]
    for link in reversed(links):
        own = parse_doc(link.comment)
        doc = own if link.comment and link.is_foreign_wrapper else own.over(doc)
    named = next((link for link in reversed(links) if link.declaration is not None and link.path == last.path), last)
    parts = tuple(dict.fromkeys(key for link in links for key in link.members if component.is_component_name(key)))
    span = last.module.span(nodes.field(named.declaration, "name") or named.node)
    return Declaration(last.path, span, doc, parts, is_namespace=bool(parts) and nodes.is_a(last.node, "object"))


def _prop_types(snapshot: Snapshot, links: list[Link]) -> PropTypes:
    """Reads the outermost PropTypes."""
    for link in links:
        if given := link.members.get("propTypes"):
            return read_prop_types(project_files(snapshot).open(link.path).at(given.value))
    return PropTypes()


def _provided_props(snapshot: Snapshot, links: list[Link]) -> frozenset[str] | None:
    provided: frozenset[str] = frozenset()
    for link in links[:-1]:
        if link.node is not None and link.is_foreign_wrapper:
            given = given_props(Expr(project_files(snapshot).open(link.path), link.node))
            if given is None:
                return None
            provided |= given
    return provided


@query
def written_props(snapshot: Snapshot, target: Target) -> WrittenProps:
    links = chain(snapshot, target)
    if not links:
        return WrittenProps()
    last = links[-1].node
    read, hands_on = component.props_read(last if nodes.is_a(last, *nodes.FUNCTIONS, *nodes.CLASSES) else None)
    defaults = written_defaults(snapshot, target)
    return WrittenProps(defaults, tuple(read), hands_on, _prop_types(snapshot, links), _provided_props(snapshot, links))


def likely_prop_names(snapshot: Snapshot, target: Target) -> list[str]:
    """Lists the props that the source spells out, in its PropTypes, its parameter and its types."""
    links = chain(snapshot, target)
    names = list(_prop_types(snapshot, links).validators)
    types: list[tuple[str, str]] = []
    for link in links:
        if link.node is not None and link.node.type in nodes.FUNCTIONS:
            names += PropsFlow(File.alone(link.module), link.node).names
        names += component.member_names(link.declaration or link.node)
        types += [(link.path, name) for name in sorted(component.type_names(link.declaration or link.node))]
    return names + _members_of_types(snapshot, types)


def _members_of_types(snapshot: Snapshot, types: list[tuple[str, str]]) -> list[str]:
    """Lists the keys that some types, each given by a path and a name, and the types behind them spell out."""
    names: list[str] = []
    pending = list(types)
    seen: set[tuple[str, str]] = set()
    while pending and len(seen) < _MOST_TYPES:
        path, name = current = pending.pop(0)
        if current in seen:
            continue
        seen.add(current)
        module = disk.module_at(snapshot, path)
        if binding := module.types.get(name):
            names += component.member_names(binding.declaration)
            pending += [(path, other) for other in sorted(component.type_names(binding.declaration))]
        elif name in module.imports and (found := find_import(snapshot, path, module.imports[name])).is_own_file:
            pending += [(found.file, exported) for exported in found.names[:1]]
    return names
