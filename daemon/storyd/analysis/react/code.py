"""Copies code out of a story file, and notes what it needs from the rest of that file."""

import re

from tree_sitter import Node

from storyd.analysis.js import nodes
from storyd.analysis.js.module import NAMESPACE, Import, Module
from storyd.analysis.js.nodes import field, text
from storyd.analysis.js.scopes import free_references
from storyd.analysis.react.story_values import StoryValues

_SPY_MODULE = re.compile(r"@?storybook/(test|actions|addon-actions|jest)$")
_REACT = Import("react", NAMESPACE)
_SPY_FACTORIES = ("fn", "action")
# Stands for a newline inside a template literal, which indenting must not touch.
_KEPT_NEWLINE = "\0"


def indent(code: str, by: str = "  ") -> str:
    """Indents every line but the first."""
    return re.sub(r"\n(?=[^\n])", "\n" + by, code)


class Copier:
    def __init__(self, module: Module, values: StoryValues) -> None:
        self._module = module
        self._values = values
        self._needed: dict[str, None] = {}

    def copy(self, node: Node, edits: dict[Node, str] | None = None, *, own: frozenset[str] = frozenset()) -> str:
        """The node's code with `edits` applied and spies replaced, indented as if it began a line."""
        edits = dict(edits or {})
        spans = [(edited.start_byte, edited.end_byte) for edited in edits]
        for reference in free_references(node):
            if any(start <= reference.start_byte < end for start, end in spans):
                continue
            replaced = self._replacement(reference)
            if (
                replaced is not None
                and replaced[0].start_byte >= node.start_byte
                and replaced[0].end_byte <= node.end_byte
            ):
                edits[replaced[0]] = replaced[1]
                spans.append((replaced[0].start_byte, replaced[0].end_byte))
            elif text(reference) not in own:
                self._needed[text(reference)] = None
        source = self._module.source
        if b"`" in source[node.start_byte : node.end_byte]:
            for part in nodes.descendants(node):
                is_edited = any(start <= part.start_byte < end for start, end in spans)
                if part.type == "string_fragment" and "\n" in text(part) and not is_edited and not _is_markup(part):
                    edits[part] = text(part).replace("\n", _KEPT_NEWLINE)
        pieces, offset = [], node.start_byte
        for edited in sorted(edits, key=lambda item: item.start_byte):
            before = source[offset : edited.start_byte].decode()
            # An attribute that goes takes its space along, and so does a `/>` that becomes `>`.
            before = before.rstrip() if not edits[edited] or edited.type == "/>" else before
            pieces += [before, indent(edits[edited], self._margin(edited))]
            offset = edited.end_byte
        pieces.append(source[offset : node.end_byte].decode())
        return re.sub(rf"\n{self._margin(node)}", "\n", "".join(pieces))

    def need(self, name: str) -> None:
        self._needed[name] = None

    def needs(self, name: str) -> bool:
        return name in self._needed

    def declarations(self, *, excluding: str | None = None) -> list[str]:
        """The file's own declarations that copied code uses, directly or through one another, in the file's order."""
        copied: dict[Node, str] = {}
        done = {excluding}
        while pending := [name for name in self._needed if name not in done]:
            done.update(pending)
            for name in pending:
                for binding in filter(None, (self._module.bindings.get(name), self._module.types.get(name))):
                    declaration = binding.declaration
                    if declaration.type == "variable_declarator" and declaration.parent is not None:
                        copied[declaration] = f"{text(declaration.parent.child(0))} {self.copy(declaration)};"
                    else:
                        copied[declaration] = self.copy(declaration)
                for statement in self._module.modifications.get(name, ()) if name in self._module.bindings else ():
                    copied[statement] = self.copy(statement)
        return [copied[node] for node in sorted(copied, key=lambda item: item.start_byte)]

    def imports(self) -> dict[str, Import]:
        # A story may lean on the global `React`, which a user's file need not have.
        available = (
            self._module.imports if "React" in self._module.bindings else {"React": _REACT} | self._module.imports
        )
        return {name: origin for name, origin in available.items() if name in self._needed}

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
        if "args" in nodes.dotted_name(access)[1:-1] and isinstance(value := self._values.member(access), Node):
            return (access, text(value)) if value.type in ("string", "number", "true", "false") else None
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


def _is_markup(fragment: Node) -> bool:
    """Whitespace does not matter in a tagged template such as html`...` or css`...`."""
    return fragment.parent is not None and nodes.is_a(fragment.parent.parent, "call_expression")


def finish(blocks: list[str]) -> str:
    return "\n\n".join(blocks).replace(_KEPT_NEWLINE, "\n")
