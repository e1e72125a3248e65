"""Copies code out of a file, and notes what it needs from the rest of that file."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from attrs import evolve
from tree_sitter import Node

from storyd.analysis.evaluation.evaluate import step
from storyd.analysis.evaluation.values import Expr, File
from storyd.analysis.examples.snippet import KEPT_NEWLINE, indent
from storyd.analysis.js import nodes
from storyd.analysis.js.module import NAMESPACE, Binding, Import
from storyd.analysis.js.nodes import field, text

_SPY_MODULE = re.compile(r"@?storybook/(test|actions|addon-actions|jest)$")
_REACT = Import("react", NAMESPACE)
_SPY_FACTORIES = ("fn", "action")


class Copier:
    """With `imports_exports`, what the file exports is imported from it, and only the rest is copied."""

    def __init__(self, file: File, *, imports_exports: bool = False) -> None:
        self.file = file
        self._module = file.module
        self._needed: dict[str, None] = {}
        self._exported = _exported_names(file) if imports_exports else {}

    def copy(self, node: Node, edits: dict[Node, str] | None = None, *, own: frozenset[str] = frozenset()) -> str:
        """The node's code with `edits` applied and spies replaced, indented as if it began a line."""
        edits = dict(edits or {})
        for reference in self._module.references_in(node):
            if text(reference) in own or lies_in(reference, edits):
                continue
            replaced, code = self._replacement(reference) or (None, "")
            if replaced is not None and lies_in(replaced, [node]):
                edits[replaced] = code
            else:
                self.need(text(reference))
        edits |= {
            part: text(part).replace("\n", KEPT_NEWLINE) for part in _exact_lines(node) if not lies_in(part, edits)
        }
        return re.sub(rf"\n{self._margin(node)}", "\n", self._edited(node, edits))

    def _edited(self, node: Node, edits: dict[Node, str]) -> str:
        source, pieces, offset = self._module.source, [], node.start_byte
        for edited in sorted(edits, key=lambda item: item.start_byte):
            before = source[offset : edited.start_byte].decode()
            # An attribute that goes takes its space along, and so does a `/>` that becomes `>`.
            if not edits[edited] or edited.type == "/>":
                before = before.rstrip()
            pieces += [before, indent(edits[edited], self._margin(edited))]
            offset = edited.end_byte
        return "".join(pieces) + source[offset : node.end_byte].decode()

    def need(self, name: str) -> None:
        self._needed[name] = None

    def needs(self, name: str) -> bool:
        return name in self._needed

    def declarations(self, *, excluding: str | None = None) -> list[str]:
        """The file's own declarations that copied code uses, directly or through one another, in the file's order."""
        copied: dict[Node, str] = {}
        done = {excluding}
        while pending := [name for name in self._needed if name not in done and name not in self._exported]:
            done.update(pending)
            for name in pending:
                for binding in filter(None, (self._module.bindings.get(name), self._module.types.get(name))):
                    declaration = binding.declaration
                    if declaration.type == "variable_declarator" and declaration.parent is not None:
                        copied[declaration] = f"{text(declaration.parent.child(0))} {self.copy(declaration)};"
                    else:
                        copied[declaration] = "\n".join(map(self.copy, [*_outer_decorators(binding), declaration]))
                for statement in self._module.modifications.get(name, ()) if name in self._module.bindings else ():
                    copied[statement] = self.copy(statement)
        return [copied[node] for node in sorted(copied, key=lambda item: item.start_byte)]

    def imports(self) -> dict[str, Import]:
        # A story may lean on the global `React`, which a user's file need not have.
        available = (
            self._module.imports if "React" in self._module.bindings else {"React": _REACT} | self._module.imports
        )
        return {name: origin for name, origin in (available | self._exported).items() if name in self._needed}

    def declared_names(self) -> list[str]:
        """The names that `declarations` has copied."""
        module = self._module
        return [
            name
            for name in self._needed
            if name not in self._exported and (name in module.bindings or name in module.types)
        ]

    def _margin(self, node: Node) -> str:
        line = self._module.source[node.start_byte - node.start_point[1] : node.start_byte]
        return line[: len(line) - len(line.lstrip())].decode()

    def _replacement(self, reference: Node) -> tuple[Node, str] | None:
        """A spy becomes an empty function, and a literal read from a story's args becomes that literal."""
        origin = self._module.imports.get(text(reference))
        if origin and origin.name in _SPY_FACTORIES and _SPY_MODULE.search(origin.specifier):
            return _empty_function(reference, may_have_arguments=origin.name == "action")
        access = reference
        while access.parent is not None and access.parent.type == "member_expression":
            access = access.parent
        if "args" in nodes.dotted_name(access)[1:-1] and isinstance(value := step(Expr(self.file, access)), Expr):
            return (access, text(value.node)) if value.node.type in ("string", "number", "true", "false") else None
        return None


def _empty_function(factory: Node, *, may_have_arguments: bool) -> tuple[Node, str] | None:
    spy = factory.parent
    if spy is None or field(spy, "function") != factory or (nodes.arguments(spy) and not may_have_arguments):
        return None
    while (outer := spy.parent) is not None:
        if outer.type in ("as_expression", "satisfies_expression"):
            spy = outer
        elif outer.parent is not None and nodes.called_name(outer.parent) == "mockName":
            spy = outer.parent
        else:
            break
    if nodes.is_a(spy.parent, "member_expression"):
        return None
    return spy, "(() => {})" if nodes.is_a(spy.parent, "call_expression", "binary_expression") else "() => {}"


def _outer_decorators(binding: Binding) -> list[Node]:
    """Those of an exported class, which the grammar gives to the export."""
    is_export = binding.statement.type == "export_statement"
    return binding.statement.children_by_field_name("decorator") if is_export else []


def lies_in(node: Node, others: Iterable[Node]) -> bool:
    return any(other.start_byte <= node.start_byte and node.end_byte <= other.end_byte for other in others)


def _exact_lines(node: Node) -> Iterator[Node]:
    """The parts of templates that span lines. Whitespace does not matter in a tagged one, as in html`...`."""
    for part in nodes.descendants(node) if "`" in text(node) else ():
        if part.type == "string_fragment" and "\n" in text(part):
            is_tagged = part.parent is not None and nodes.is_a(part.parent.parent, "call_expression")
            if not is_tagged:
                yield part


def _exported_names(file: File) -> dict[str, Import]:
    """How to import each of a file's own declarations."""
    found: dict[str, Import] = {}
    for name, export in file.module.exports.items():
        local = export.local or nodes.identifier(export.value)
        if local is not None and local not in file.module.imports:
            found.setdefault(local, Import(file.path, name, export.type_only))
    return found


def rebased(imports: dict[str, Import], importer: str, story_file: str) -> dict[str, Import]:
    """One file's imports, as they work from the story file."""
    if importer == story_file:
        return imports
    return {
        name: evolve(origin, specifier=posixpath.normpath(posixpath.join(importer, "..", origin.specifier)))
        if origin.specifier.startswith(".")
        else origin
        for name, origin in imports.items()
    }
