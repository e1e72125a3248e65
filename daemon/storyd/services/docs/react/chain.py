"""The way from a component's export, through aliases, wrappers and files, to the function or class behind it."""

from attrs import define
from tree_sitter import Node

from storyd.analysis.js import nodes
from storyd.analysis.js.module import Export, Module
from storyd.analysis.react import component
from storyd.analysis.react.component import StaticMember
from storyd.services.docs.exports import declared_target, find_name
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot

_PLAIN_WRAPPERS = ("memo", "forwardRef", "assign", "observer")
_MOST_STEPS = 24


@define
class Link:
    """One step on the way from an export to the function behind it."""

    path: str
    module: Module
    node: Node | None
    comment: str | None
    members: dict[str, StaticMember]
    declaration: Node | None = None

    @property
    def is_foreign_wrapper(self) -> bool:
        """Whether it is a higher-order component that, unlike `memo`, may change what its argument does."""
        return nodes.is_a(self.node, "call_expression") and nodes.called_name(self.node) not in _PLAIN_WRAPPERS


def _start(snapshot: Snapshot, target: Target) -> tuple[Link, tuple[str, ...]] | None:
    """Finds what a target's first name stands for in the project's source, and the names that are left."""
    target = declared_target(snapshot, target)
    if not target.names or not (target.specifier is None or target.is_own_file):
        return None
    module, name = disk.module_at(snapshot, target.file), target.names[0]
    export = module.exports.get(name) if target.specifier else None
    if export is not None and export.value is not None:
        value = nodes.unwrap(export.value)
        members = component.own_members(module, None, value)
        link: Link | None = Link(target.file, module, value, nodes.doc_comment(export.statement), members)
    else:
        link = _named_link(target.file, module, export.local if export and export.local else name, export)
    return (link, target.names[1:]) if link else None


def _named_link(path: str, module: Module, name: str, export: Export | None) -> Link | None:
    binding = module.bindings.get(name)
    if binding is None:
        mention = next(module.mentions(name), None) if name in module.imports else None
        return Link(path, module, mention, None, component.own_members(module, name, None)) if mention else None
    value = nodes.unwrap(binding.value)
    comment = nodes.doc_comment(export.node if export else None) or nodes.doc_comment(binding.statement)
    if export is not None and comment is None and len(nodes.parts(export.node.parent)) == 1:
        comment = nodes.doc_comment(export.statement)
    return Link(path, module, value, comment, component.own_members(module, name, value), binding.declaration)


def chain(snapshot: Snapshot, target: Target) -> list[Link]:
    """Lists the links from the outside in: the export, each alias and wrapper, and last the function or class."""
    links: list[Link] = []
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


def _inner(link: Link, node: Node, comment: str | None) -> Link:
    value = nodes.unwrap(node)
    return Link(link.path, link.module, value, comment, component.own_members(link.module, None, value))
