"""What the source says of a component, through any wrappers and files. It needs no compiler."""

import re

from attrs import Factory, define, frozen
from tree_sitter import Node

from storyd.analysis.js import nodes
from storyd.analysis.js.jsdoc import Doc, parse_doc
from storyd.analysis.js.module import Export, Module
from storyd.analysis.react import component
from storyd.analysis.react.component import StaticMember
from storyd.analysis.react.prop_types import Code, Validator, read_prop_types
from storyd.services.docs.exports import find_import, find_name, source_behind
from storyd.services.docs.reader import Declaration
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot, query

_PLAIN_WRAPPERS = ("memo", "forwardRef", "assign", "observer")
_MOST_STEPS = 24
_MOST_TYPES = 16


@frozen
class WrittenProps:
    """What the source says of props. `hands_on` is set if it passes on props that it does not name."""

    defaults: dict[str, str] = Factory(dict)
    read: tuple[str, ...] = ()
    hands_on: bool = False
    prop_types: dict[str, Validator] = Factory(dict)
    unread_prop_types: tuple[str, ...] = ()


@define
class _Link:
    """One step on the way from an export to the function behind it."""

    path: str
    module: Module
    node: Node | None
    comment: str | None
    members: dict[str, StaticMember]
    declaration: Node | None = None


def _start(snapshot: Snapshot, target: Target) -> tuple[_Link, tuple[str, ...]] | None:
    """Finds what a target's first name stands for in the project's source, and the names that are left."""
    target = source_behind(snapshot, target) or target
    if not target.names or not (target.specifier is None or target.is_own_file):
        return None
    module, name = disk.module_at(snapshot, target.file), target.names[0]
    export = module.exports.get(name) if target.specifier else None
    if export is not None and export.value is not None:
        value = nodes.unwrap(export.value)
        members = component.own_members(module, None, value)
        link: _Link | None = _Link(target.file, module, value, nodes.doc_comment(export.statement), members)
    else:
        link = _named_link(target.file, module, export.local if export and export.local else name, export)
    return (link, target.names[1:]) if link else None


def _named_link(path: str, module: Module, name: str, export: Export | None) -> _Link | None:
    binding = module.bindings.get(name)
    if binding is None:
        mention = next(module.mentions(name), None) if name in module.imports else None
        return _Link(path, module, mention, None, component.own_members(module, name, None)) if mention else None
    value = nodes.unwrap(binding.value)
    comment = nodes.doc_comment(export.node if export else None) or nodes.doc_comment(binding.statement)
    if export is not None and comment is None and len(nodes.parts(export.node.parent)) == 1:
        comment = nodes.doc_comment(export.statement)
    return _Link(path, module, value, comment, component.own_members(module, name, value), binding.declaration)


def _chain(snapshot: Snapshot, target: Target) -> list[_Link]:
    """From the outside in: the export, each alias and wrapper, and last the function or class."""
    links: list[_Link] = []
    step = _start(snapshot, target)
    for _ in range(_MOST_STEPS):
        if step is None:
            break
        link, wanted = step
        if wanted and wanted[0] in link.members:
            member = link.members[wanted[0]]
            step = _inner(link, member.value, member.comment), wanted[1:]
            continue
        if not wanted:
            links.append(link)
        if name := nodes.dotted_name(link.node):
            step = _start(snapshot, find_name(snapshot, link.path, name + wanted))
        else:
            inner = component.wrapped(link.node)
            step = None if inner is None else (_inner(link, inner, None), wanted)
    return links


def _inner(link: _Link, node: Node, comment: str | None) -> _Link:
    value = nodes.unwrap(node)
    return _Link(link.path, link.module, value, comment, component.own_members(link.module, None, value))


def _is_foreign_wrapper(link: _Link) -> bool:
    """Unlike `memo`, a higher-order component of the project's own may change what its argument does."""
    return nodes.is_a(link.node, "call_expression") and nodes.called_name(link.node) not in _PLAIN_WRAPPERS


def read_declaration(snapshot: Snapshot, target: Target) -> Declaration:
    links = _chain(snapshot, target)
    if not links:
        return Declaration()
    doc, last = Doc(), links[-1]
    for link in reversed(links):
        own = parse_doc(link.comment)
        doc = own if link.comment and _is_foreign_wrapper(link) else own.over(doc)
    named = next((link for link in reversed(links) if link.declaration is not None and link.path == last.path), last)
    members = dict.fromkeys(key for link in links for key in link.members if component.is_component_name(key))
    span = last.module.span(nodes.field(named.declaration, "name") or named.node)
    return Declaration(last.path, span, doc, tuple(members))


def _prop_types(snapshot: Snapshot, links: list[_Link]) -> tuple[dict[str, Validator], list[str]]:
    """Reads the outermost PropTypes, and gives the code of each spread in them that could not be followed."""
    for link in links:
        if given := link.members.get("propTypes"):
            return read_prop_types(_code(snapshot, link.path, None).at(given.value))
    return {}, []


def _code(snapshot: Snapshot, path: str, node: Node | None) -> Code:
    def follow(name: str) -> Code | None:
        step = _start(snapshot, find_name(snapshot, path, (name,)))
        return _code(snapshot, step[0].path, step[0].node) if step else None

    return Code(disk.module_at(snapshot, path), node, follow)


def _variant_defaults(snapshot: Snapshot, link: _Link) -> dict[str, str | None]:
    """From the variant helpers that the component itself uses. Where two disagree, there is no telling."""
    used = {
        nodes.text(node)
        for node in nodes.descendants(link.declaration or link.node or link.module.root)
        if node.type == "identifier"
        and (nodes.field(node.parent, "function") == node or nodes.is_a(node.parent, "type_query"))
    }
    own = _code(snapshot, link.path, link.node)
    found: dict[str, str | None] = {}
    for helper in (own, *filter(None, map(own.follow, sorted(used)))):
        for key, code in component.variant_defaults(helper.module, helper.node).items():
            found[key] = code if found.get(key, code) == code else None
    return found


def _defaults(snapshot: Snapshot, links: list[_Link]) -> dict[str, str]:
    last = links[-1]
    defaults = _variant_defaults(snapshot, last)
    if last.node is not None and last.node.type in nodes.FUNCTIONS:
        defaults |= {key: code for key, code in component.destructured_props(last.module, last.node).items() if code}
    for link in reversed(links):
        code = _code(snapshot, link.path, link.node)
        if link is not last and _is_foreign_wrapper(link):
            wrapper = nodes.text(code.at(nodes.field(link.node, "function")).node)
            defaults = {
                key: value for key, value in defaults.items() if not re.search(rf"\b{re.escape(key)}\b", wrapper)
            }
        if given := link.members.get("defaultProps"):
            values = code.at(given.value)
            defaults |= {
                key: component.default_code(values.module, value)
                for key, value in nodes.properties(values.node).items()
            }
    return {key: value for key, value in defaults.items() if value is not None}


@query
def written_props(snapshot: Snapshot, target: Target) -> WrittenProps:
    links = _chain(snapshot, target)
    if not links:
        return WrittenProps()
    last = links[-1].node
    read, hands_on = component.props_read(last if nodes.is_a(last, *nodes.FUNCTIONS, *nodes.CLASSES) else None)
    prop_types, unread = _prop_types(snapshot, links)
    return WrittenProps(_defaults(snapshot, links), tuple(read), hands_on, prop_types, tuple(unread))


def likely_prop_names(snapshot: Snapshot, target: Target) -> list[str]:
    """Lists the props that the source spells out, in its PropTypes, its parameter and its types."""
    links = _chain(snapshot, target)
    names = list(_prop_types(snapshot, links)[0])
    types: list[tuple[str, str]] = []
    for link in links:
        if link.node is not None and link.node.type in nodes.FUNCTIONS:
            names += component.destructured_props(link.module, link.node)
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
