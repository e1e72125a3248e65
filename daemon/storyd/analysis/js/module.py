"""A parsed file and its top-level names."""

import re
import threading
from collections import OrderedDict
from collections.abc import Iterator
from functools import cached_property

from attrs import frozen
from tree_sitter import Node

from storyd.analysis.diagnostics import Diagnostic, Position, Span
from storyd.analysis.js import nodes
from storyd.analysis.js.nodes import field, is_a, parts, text
from storyd.analysis.js.parser import parse
from storyd.analysis.js.scopes import declaring_scope, free_references
from storyd.analysis.js.writes import written_keys

SCRIPT_EXTENSIONS = (".js", ".ts", ".jsx", ".tsx", ".mjs", ".mts", ".cjs", ".cts")
NAMESPACE = "*"

_MOST_TREES = 448
_MOST_CHARACTERS = 1_800_000
# A huge file counts as no more than this, or it and the small ones that it imports would keep pushing each other out.
_MOST_COUNTED = 1_000_000
_LEAST_BYTES_REMEMBERED = 10_000


@frozen
class Import:
    """One name from another module. `name` is an export, `default` or NAMESPACE."""

    specifier: str
    name: str
    type_only: bool = False


@frozen
class Binding:
    """A top-level declaration. `value` is a variable's initialiser, or the function or class itself."""

    declaration: Node
    statement: Node
    value: Node | None


@frozen
class Export:
    """Exactly one of `local`, `origin` and `value` (as in `export default f(x)`) is set."""

    node: Node
    statement: Node
    local: str | None = None
    origin: Import | None = None
    value: Node | None = None
    type_only: bool = False

    @property
    def is_declaration(self) -> bool:
        return field(self.statement, "declaration") is not None


@frozen
class Assignment:
    """A statement `target.key = value`."""

    target: str
    key: str
    value: Node
    statement: Node


class Module:
    def __init__(self, source: str, *, jsx: bool) -> None:
        self.source = source.encode()
        self.root, self._error = parse(self.source, jsx=jsx)
        self._import_statements: list[Node] = []
        self._writes: dict[str, list[Node]] = {}
        self._references: dict[Node, list[Node]] = {}
        self.bindings: dict[str, Binding] = {}
        self.types: dict[str, Binding] = {}
        self.exports: dict[str, Export] = {}
        self.star_exports: list[str] = []
        self.assignments: dict[str, list[Assignment]] = {}
        for statement in self.root.named_children:
            kind = statement.type
            if kind == "import_statement":
                self._import_statements.append(statement)
            elif kind == "export_statement":
                self._read_export(statement)
            elif kind == "expression_statement":
                self._read_assignment(statement)
            else:
                self._declare(statement, statement)

    @cached_property
    def imports(self) -> dict[str, Import]:
        return dict(pair for statement in self._import_statements for pair in _imported_names(statement))

    @cached_property
    def modifications(self) -> dict[str, list[Node]]:
        """For each name, the top-level statements that write to it or into it."""
        found: dict[str, dict[Node, None]] = {}
        for statement in self.root.named_children:
            if statement.type.endswith("_statement") and statement.type not in ("import_statement", "export_statement"):
                for node in nodes.descendants(statement):
                    if (
                        node.type == "identifier"
                        and written_keys(node) is not None
                        and not _is_deferred(node, statement)
                    ):
                        found.setdefault(text(node), {})[statement] = None
        return {name: list(statements) for name, statements in found.items()}

    @cached_property
    def calls_with(self) -> dict[str, list[Node]]:
        """For each name, the top-level statements that are a call with it as an argument."""
        found: dict[str, list[Node]] = {}
        for statement in self.root.named_children:
            call = nodes.first_part(statement) if statement.type == "expression_statement" else None
            for name in filter(None, map(nodes.identifier, nodes.arguments(call))):
                found.setdefault(name, []).append(statement)
        return found

    def import_of(self, name: str | None) -> Import | None:
        """As `imports.get`, but it reads only the statements that spell the name."""
        spelt = (name or "").encode()
        statements = (item for item in self._import_statements if name and spelt in (item.text or b""))
        return next((origin for item in statements for local, origin in _imported_names(item) if local == name), None)

    def span(self, node: Node | None) -> Span:
        if node is None:
            return Span()
        return Span(self._position(node.start_byte, node.start_point), self._position(node.end_byte, node.end_point))

    def syntax_error(self, path: str) -> Diagnostic | None:
        """A warning, since tree-sitter has false alarms. Only the compiler can confirm it."""
        if self._error is None:
            return None
        cause = " The file is not UTF-8." if "\ufffd".encode() in self.source else ""
        start = self.span(self._error).start
        return Diagnostic(
            path, Span(start, start), "syntax-suspect", f"This looks like a syntax error.{cause}", "warning"
        )

    def value_of(self, node: Node | None) -> Node | None:
        """Follows casts and top-level names to the expression behind them."""
        seen: set[str] = set()
        node = nodes.unwrap(node)
        while (name := nodes.identifier(node)) in self.bindings and name is not None and name not in seen:
            seen.add(name)
            binding = self.bindings[name]
            if binding.value is None:
                break
            node = nodes.unwrap(binding.value)
        return node

    def method_calls(self, method: str) -> Iterator[Node]:
        """Every `x.method(...)` at any depth. A text search finds them far sooner than a walk of the tree."""
        for match in re.finditer(rb"\.\s*(%s)\s*[(<]" % method.encode(), self.source):
            name = self.root.descendant_for_byte_range(*match.span(1))
            call = name.parent.parent if name is not None and name.parent is not None else None
            if call is not None and is_a(name, "property_identifier") and nodes.called_name(call) == method:
                yield call

    def mentions(self, name: str) -> Iterator[Node]:
        """Every identifier spelt `name`, whatever its scope."""
        spelt = name.encode()
        start = self.source.find(spelt) if spelt else -1
        while start >= 0:
            end = start + len(spelt)
            is_in_word = self.source[end : end + 1].isalnum() or self.source[start - 1 : start].isalnum()
            node = None if is_in_word else self.root.descendant_for_byte_range(start, end)
            if node is not None and nodes.identifier(node) == name:
                yield node
            start = self.source.find(spelt, end)

    def writes(self, name: str) -> list[Node]:
        """Each mention of a top-level name through which it is changed, in any function."""
        if name not in self._writes:
            written = (mention for mention in self.mentions(name) if written_keys(mention) is not None)
            self._writes[name] = [mention for mention in written if declaring_scope(mention) is None]
        return self._writes[name]

    def references_in(self, node: Node) -> list[Node]:
        """As `free_references`. Each story of a file may copy the same large table, which is then walked once."""
        found = self._references[node] if node in self._references else list(free_references(node))
        if node.end_byte - node.start_byte > _LEAST_BYTES_REMEMBERED:
            self._references[node] = found
        return found

    def _position(self, offset: int, point: tuple[int, int]) -> Position:
        return Position(point[0], len(self.source[offset - point[1] : offset].decode(errors="replace")))

    def _read_export(self, statement: Node) -> None:
        declaration, value = field(statement, "declaration"), field(statement, "value")
        specifier = nodes.string_value(field(statement, "source"))
        clause = nodes.first_part(statement)
        if declaration is not None:
            is_default = nodes.has_keyword(statement, "default")
            for name, node in self._declare(declaration, statement):
                export = Export(node, statement, local=name, type_only=name not in self.bindings)
                self.exports["default" if is_default else name] = export
        elif value is not None:
            self.exports["default"] = Export(value, statement, value=value)
        elif is_a(clause, "export_clause"):
            self._read_export_list(statement, specifier)
        elif specifier is not None and clause is not None and clause.type == "namespace_export":
            name = nodes.key_name(nodes.first_part(clause)) or "default"
            self.exports[name] = Export(clause, statement, origin=Import(specifier, NAMESPACE))
        elif specifier is not None:
            self.star_exports.append(specifier)

    def _read_export_list(self, statement: Node, specifier: str | None) -> None:
        for item in parts(nodes.first_part(statement)):
            name = nodes.key_name(field(item, "name")) or ""
            self.exports[nodes.key_name(field(item, "alias")) or name] = Export(
                item,
                statement,
                local=name if specifier is None else None,
                origin=None if specifier is None else Import(specifier, name),
                type_only=nodes.has_keyword(statement, "type") or nodes.has_keyword(item, "type"),
            )

    def _read_assignment(self, statement: Node) -> None:
        if assignment := member_assignment(statement):
            self.assignments.setdefault(assignment.target, []).append(assignment)

    def _declare(self, declaration: Node, statement: Node) -> list[tuple[str, Node]]:
        kind = declaration.type
        if kind == "ambient_declaration":
            return [pair for part in parts(declaration) for pair in self._declare(part, statement)]
        if kind in ("lexical_declaration", "variable_declaration"):
            declared = []
            for declarator in parts(declaration):
                pattern = field(declarator, "name")
                value = field(declarator, "value") if is_a(pattern, "identifier") else None
                for node in nodes.pattern_names(pattern):
                    self.bindings[text(node)] = Binding(declarator, statement, value)
                    declared.append((text(node), node))
            return declared
        name = field(declaration, "name") if kind.endswith(("_declaration", "_signature")) else None
        if name is None:
            return []
        if kind in ("interface_declaration", "type_alias_declaration"):
            self.types[text(name)] = Binding(declaration, statement, None)
        else:
            # An overloaded function's doc comment sits on its first signature.
            earlier = self.bindings.get(text(name))
            self.bindings[text(name)] = Binding(declaration, earlier.statement if earlier else statement, declaration)
        return [(text(name), name)]


def member_assignment(statement: Node) -> Assignment | None:
    expression = nodes.first_part(statement) if statement.type == "expression_statement" else None
    value = field(expression, "right") if is_a(expression, "assignment_expression") else None
    match nodes.dotted_name(field(expression, "left")):
        case (target, key) if value is not None:
            return Assignment(target, key, value, statement)
    return None


def _is_deferred(node: Node, statement: Node) -> bool:
    """True inside a function that the statement stores or registers, as opposed to a loop's callback."""
    current = node.parent
    while current is not None and current != statement:
        if current.type in nodes.FUNCTIONS and nodes.called_name(current.parent and current.parent.parent) != "forEach":
            return True
        current = current.parent
    return False


def _imported_names(statement: Node) -> Iterator[tuple[str, Import]]:
    specifier = nodes.string_value(field(statement, "source"))
    clause = nodes.first_part(statement)
    if specifier is None or not is_a(clause, "import_clause"):
        return
    type_only = nodes.has_keyword(statement, "type")
    for part in parts(clause):
        if part.type == "identifier":
            yield text(part), Import(specifier, "default", type_only)
        elif part.type == "namespace_import":
            yield text(nodes.first_part(part)), Import(specifier, NAMESPACE, type_only)
        else:
            for item in parts(part):
                name = nodes.key_name(field(item, "name")) or ""
                only_type = type_only or nodes.has_keyword(item, "type")
                yield text(field(item, "alias")) or name, Import(specifier, name, only_type)


class _RecentModules:
    """A tree takes many times the memory of its text, so results keep plain values and only recent trees stay."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        # By text and dialect, the least recently used first. Each with the path that it was parsed for.
        self._modules: OrderedDict[tuple[str, bool], tuple[str, Module]] = OrderedDict()
        self._versions: dict[str, tuple[str, bool]] = {}
        self._size = 0

    def parse(self, path: str, source: str) -> Module:
        key = source, not path.endswith((".ts", ".mts", ".cts"))
        with self._lock:
            if key in self._modules:
                self._modules.move_to_end(key)
                return self._modules[key][1]
        module = Module(source, jsx=key[1])
        with self._lock:
            # Otherwise a day of edits to one file would fill the whole space with its old versions.
            for replaced in {self._versions.get(path, key), key} & self._modules.keys():
                self._drop(replaced)
            self._modules[key], self._versions[path] = (path, module), key
            self._size += min(len(source), _MOST_COUNTED)
            while len(self._modules) > 1 and (len(self._modules) > _MOST_TREES or self._size > _MOST_CHARACTERS):
                self._drop(next(iter(self._modules)))
        return module

    def _drop(self, key: tuple[str, bool]) -> None:
        path, _ = self._modules.pop(key)
        del self._versions[path]
        self._size -= min(len(key[0]), _MOST_COUNTED)


parse_module = _RecentModules().parse
