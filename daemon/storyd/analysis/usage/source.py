"""One file's text and script, and where each piece of its syntax is."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from tree_sitter import Node

from storyd.analysis.evaluation.bodies import is_written
from storyd.analysis.evaluation.values import LOCAL, Expr, File, Value
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Module
from storyd.analysis.js.parser import parse
from storyd.analysis.js.scopes import declared_names
from storyd.analysis.usage.model import Extent

_CONSTANT = re.compile(r"(?:const\s|enum\s|,(?=\s*[\w$]+\s*=))\s*([\w$]+)")
_SCOPES = frozenset(
    {
        "statement_block",
        "switch_case",
        "switch_default",
        "for_statement",
        "for_in_statement",
        "catch_clause",
        "generator_function",
        "generator_function_declaration",
        *nodes.FUNCTIONS,
    }
)
_NEVER_CONSTANT = frozenset({"call_expression", "new_expression", "await_expression"})


def line_starts(text: str) -> tuple[int, ...]:
    return tuple(accumulate((len(line) + 1 for line in text.split("\n")[:-1]), initial=0))


class Source:
    """Imports are not followed, so that what is read from a file depends on its text alone."""

    def __init__(self, path: str, text: str, module: Module) -> None:
        self.path = path
        self.text = text
        self.module = module
        self.file = File.alone(module, path)
        self.line_starts = line_starts(text)
        self._has_plain_offsets = text.isascii() and module.source == text.encode()
        # For the tree of each expression in a template: its offset in the file, and the bytes that were parsed.
        self._fragments: dict[Node, tuple[int, bytes]] = {}
        self._scopes: dict[Node, dict[str, Value]] = {}

    def extent(self, node: Node) -> Extent:
        if self._fragments and (fragment := self._fragments.get(_root_of(node))):
            offset, code = fragment
            before = len(code[: node.start_byte].decode(errors="replace"))
            return Extent(offset + before, offset + before + len(nodes.text(node)))
        if self._has_plain_offsets:
            return Extent(node.start_byte, node.end_byte)
        # The script of a single-file component keeps its lines and columns, but not its offsets.
        span = self.module.span(node)
        starts = self.line_starts
        return Extent(starts[span.start.line] + span.start.column, starts[span.end.line] + span.end.column)

    def expression(self, extent: Extent) -> Node | None:
        """Parses a stretch of a template as one expression. None if it is something else."""
        code = f"({self.text[extent.start : extent.end]}\n)".encode()
        root, error = parse(code, jsx=False)
        if error is not None or root.named_child_count != 1:
            return None
        self._fragments[root] = extent.start - len("("), code
        return nodes.unwrap(nodes.first_part(nodes.first_part(root)))

    @cached_property
    def _constant_names(self) -> frozenset[str]:
        return frozenset((*_CONSTANT.findall(self.text), *self.module.imports, *self.module.bindings))

    def may_be_constant(self, node: Node) -> bool:
        """Rules out at a glance most names, which are parameters or state. Working out a scope costs far more."""
        root: Node | None = node
        while nodes.is_a(root, "member_expression", "subscript_expression"):
            root = nodes.unwrap(nodes.field(root, "object"))
        name = nodes.identifier(root)
        return name is None or name in self._constant_names

    def at(self, node: Node) -> Expr:
        """Gives an expression with the constants that are in force around it.

        Unlike `expression_at`, it works each scope out once, and follows no call, since a file has many attributes.
        """
        unknown = []
        ancestor = node.parent
        while ancestor is not None and ancestor not in self._scopes:
            unknown.append(ancestor)
            ancestor = ancestor.parent
        scope = self._scopes[ancestor] if ancestor else {}
        for ancestor in reversed(unknown):
            scope = self._scopes[ancestor] = self._within(ancestor, scope) if ancestor.type in _SCOPES else scope
        return Expr(self.file, node, scope)

    def _within(self, block: Node, outer: dict[str, Value]) -> dict[str, Value]:
        scope: dict[str, Value] = {**outer, **dict.fromkeys(declared_names(block), LOCAL)}
        statements = (item for item in block.named_children if nodes.text(nodes.field(item, "kind")) == "const")
        for declarator in (item for statement in statements for item in statement.named_children):
            name = nodes.identifier(nodes.field(declarator, "name"))
            value = nodes.unwrap(nodes.field(declarator, "value"))
            if name is None or value is None or value.type in _NEVER_CONSTANT:
                continue
            if value.type not in ("object", "array") or not is_written(name, block):
                scope[name] = Expr(self.file, value, scope)
        return scope

    @cached_property
    def _owners(self) -> list[tuple[int, int, str]]:
        declared = {name: binding.declaration for name, binding in self.module.bindings.items()}
        if (export := self.module.exports.get("default")) and export.value:
            declared["default"] = export.value
        assigned = (item for items in self.module.assignments.values() for item in items)
        declared |= {f"{item.target}.{item.key}": item.value for item in assigned}
        return sorted((node.start_byte, node.end_byte, name) for name, node in declared.items())

    def owner(self, node: Node) -> str:
        """Names the top-level declaration that holds a node of the script."""
        index = bisect_right(self._owners, node.start_byte, key=lambda owner: owner[0]) - 1
        return self._owners[index][2] if index >= 0 and node.start_byte < self._owners[index][1] else ""


def _root_of(node: Node) -> Node:
    while (parent := node.parent) is not None:
        node = parent
    return node
