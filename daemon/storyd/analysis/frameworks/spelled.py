"""The members that a type spells out. Good enough to search by, and all there is where the compiler cannot tell."""

from collections.abc import Iterator

from tree_sitter import Node

from storyd.analysis.evaluation.values import File
from storyd.analysis.frameworks.api import Member, type_text
from storyd.analysis.js import nodes
from storyd.analysis.js.jsdoc import parse_doc
from storyd.analysis.js.nodes import field, parts, text

_MOST_TYPES = 48
_GROUPS = ("type_annotation", "intersection_type", "parenthesized_type", "extends_type_clause")
_BODIES = ("object_type", "interface_body")


def spelled_members(file: File, written: Node | None) -> Iterator[Member]:
    pending: list[tuple[File, Node | str]] = [(file, written)] if written else []
    for _ in range(_MOST_TYPES):
        if not pending:
            return
        file, current = pending.pop(0)
        if isinstance(current, str):
            pending += _declarations(file, current)
        elif current.type in _BODIES:
            yield from filter(None, map(_member, parts(current)))
        elif current.type == "type_identifier":
            pending.append((file, text(current)))
        elif current.type == "generic_type":
            pending.append((file, text(field(current, "name"))))
        elif current.type in (*_GROUPS, "interface_declaration"):
            inner = (part for part in parts(current) if part != field(current, "name"))
            pending += [(file, part) for part in inner]


def _declarations(file: File, name: str) -> list[tuple[File, Node | str]]:
    module = file.module
    if binding := module.types.get(name):
        return [(file, field(binding.declaration, "value") or binding.declaration)]
    export = module.exports.get(name)
    origin = module.imports.get(name) or (export.origin if export else None)
    sources = [(origin.specifier, origin.name)] if origin else [(star, name) for star in module.star_exports]
    return [(other, inner) for specifier, inner in sources if (other := file.imported(specifier))]


def _member(node: Node) -> Member | None:
    name = nodes.key_name(field(node, "name"))
    if name is None or node.type not in ("property_signature", "method_signature"):
        return None
    doc = parse_doc(nodes.doc_comment(node))
    return Member(name, type_text(field(node, "type")), not nodes.has_keyword(node, "?"), doc=doc, is_guess=True)
