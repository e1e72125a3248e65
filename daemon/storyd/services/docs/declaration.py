"""What the source says of a component, through any wrappers and files. It needs no compiler."""

import re

from attrs import Factory, define, frozen
from tree_sitter import Node

from storyd.analysis.diagnostics import Span
from storyd.analysis.js import nodes
from storyd.analysis.js.jsdoc import Doc, parse_doc
from storyd.analysis.js.module import Module
from storyd.analysis.react import component
from storyd.analysis.react.component import Member
from storyd.analysis.react.prop_types import Code, PropType, read_prop_types
from storyd.services.docs.exports import find_import, find_name, source_behind
from storyd.services.docs.renderer import framework_reader
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot, query, saved_query

_PLAIN_WRAPPERS = ("memo", "forwardRef", "assign", "observer")
_MOST_STEPS = 24
_MOST_TYPES = 16


@frozen
class Declaration:
    """`path` is None for a component from a dependency, or one that cannot be found."""

    path: str | None = None
    span: Span = Factory(Span)
    doc: Doc = Factory(Doc)
    members: tuple[str, ...] = ()
    prop_types: dict[str, PropType] = Factory(dict)
    unread_prop_types: tuple[str, ...] = ()


@frozen
class WrittenProps:
    """What the source says of props. `hands_on` is set if it passes on props that it does not name."""

    defaults: dict[str, str] = Factory(dict)
    read: tuple[str, ...] = ()
    hands_on: bool = False


@define
class _Link:
    """One step on the way from an export to the function behind it."""

    path: str
    module: Module
    node: Node | None
    comment: str | None
    members: dict[str, Member]
    declaration: Node | None = None


def _start(snapshot: Snapshot, target: Target) -> tuple[_Link, tuple[str, ...]] | None:
    target = source_behind(snapshot, target) or target
    if not target.names or not (target.specifier is None or target.is_own_file):
        return None
    module, name = disk.module_at(snapshot, target.file), target.names[0]
    export = module.exports.get(name) if target.specifier else None
    if export is not None and export.value is not None:
        value = nodes.unwrap(export.value)
        members = component.own_members(module, None, value)
        return _Link(target.file, module, value, nodes.doc_comment(export.statement), members), target.names[1:]
    name = export.local or name if export else name
    binding = module.bindings.get(name)
    if binding is None:
        mention = next(module.mentions(name), None) if name in module.imports else None
        return mention and (
            _Link(target.file, module, mention, None, component.own_members(module, name, None)),
            target.names[1:],
        )
    value = nodes.unwrap(binding.value)
    comment = nodes.doc_comment(export.node if export else None) or nodes.doc_comment(binding.statement)
    if export is not None and comment is None and len(nodes.parts(export.node.parent)) == 1:
        comment = nodes.doc_comment(export.statement)
    link = _Link(target.file, module, value, comment, component.own_members(module, name, value), binding.declaration)
    return link, target.names[1:]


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


@saved_query
def declaration(snapshot: Snapshot, target: Target) -> Declaration:
    if reader := framework_reader(snapshot):
        place = reader.place(snapshot, target)
        return Declaration(place.path, place.span, place.doc) if place else Declaration()
    links = _chain(snapshot, target)
    if not links:
        return Declaration()
    doc, last = Doc(), links[-1]
    prop_types: dict[str, PropType] = {}
    unread: list[str] = []
    for link in reversed(links):
        own = parse_doc(link.comment)
        doc = own if link.comment and _is_foreign_wrapper(link) else own.over(doc)
        if given := link.members.get("propTypes"):
            prop_types, unread = read_prop_types(_code(snapshot, link.path, None).at(given.value))
    named = next((link for link in reversed(links) if link.declaration is not None and link.path == last.path), last)
    members = dict.fromkeys(key for link in links for key in link.members if component.is_component_name(key))
    return Declaration(
        last.path,
        last.module.span(nodes.field(named.declaration, "name") or named.node),
        doc,
        tuple(members),
        prop_types,
        tuple(unread),
    )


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


@query
def written_props(snapshot: Snapshot, target: Target) -> WrittenProps:
    links = _chain(snapshot, target)
    if not links:
        return WrittenProps()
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
    read, hands_on = component.props_read(
        last.node if nodes.is_a(last.node, *nodes.FUNCTIONS, *nodes.CLASSES) else None
    )
    known = {key: value for key, value in defaults.items() if value is not None}
    return WrittenProps(known, tuple(read), hands_on)


@saved_query
def likely_prop_names(snapshot: Snapshot, target: Target) -> tuple[str, ...]:
    """The props that the source spells out. Good enough to search by; only the compiler knows them all."""
    if reader := framework_reader(snapshot):
        api = reader.declared(snapshot, target)
        return (*filter(None, [api.selector]), *(name for members in api.sections.values() for name in members))
    links = _chain(snapshot, target)
    names = [*declaration(snapshot, target).prop_types]
    pending: list[tuple[str, str]] = []
    for link in links:
        if link.node is not None and link.node.type in nodes.FUNCTIONS:
            names += component.destructured_props(link.module, link.node)
        names += component.member_names(link.declaration or link.node)
        pending += [(link.path, name) for name in sorted(component.type_names(link.declaration or link.node))]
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
    return tuple(dict.fromkeys(names))
