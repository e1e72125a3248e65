"""Short forms of long types, as their authors wrote them.

The compiler multiplies out a type such as `${Step} ${Step}`, and forgets the names that it was made of.
"""

import re

from tree_sitter import Node

from storyd.analysis.components.defaults import one_line_code
from storyd.analysis.components.model import AliasType, NamedType, PropType
from storyd.analysis.components.type_markdown import spelt_out, type_text
from storyd.analysis.js import nodes
from storyd.analysis.js.module import parse_module
from storyd.analysis.js.nodes import field
from storyd.workspace.compiler.probe import Probe
from storyd.workspace.compiler.program import Symbol, Type, declaration_files, is_type_alias
from storyd.workspace.compiler.type_text import describe_type
from storyd.workspace.compiler.variants import is_react_typing

_LONGEST_SPELT_OUT = 240
_MOST_ALIASES = 16
# Such syntax names values without showing them.
_COMPUTED = ("type_query", "index_type_query", "lookup_type", "conditional_type")
_SPACE_IN_BRACKETS = re.compile(r"(?<=[<(])(?: \|)? | (?=[>)])")


class Abbreviations:
    """Reads the types of one component's props. `aliases` gathers the named types that their short forms use."""

    def __init__(self, probe: Probe) -> None:
        self._probe = probe
        self._program = probe.program
        self._defined: dict[str, str] = {}
        self.aliases: dict[str, NamedType] = {}

    def of(self, type_: PropType, symbols: list[Symbol], types: list[Type]) -> str | None:
        """Gives the short form of a prop's type. None if it needs none, or has none that says as much."""
        if len(spelt_out(type_)) <= _LONGEST_SPELT_OUT or len(type_text(type_)) <= _LONGEST_SPELT_OUT:
            return None
        handles = {handle for symbol in symbols for handle in symbol.get("declarations", ())}
        if len(handles) != 1 or not self._is_as_declared(symbols[0], types):
            return None
        file, declaration = self._declaration(handles.pop(), "property_signature")
        annotation = nodes.first_part(field(declaration, "type"))
        if annotation is None or _is_computed(annotation):
            return None
        short = _code(annotation).removesuffix(" | undefined")
        is_shorter = len(short) < len(spelt_out(type_)) / 2
        return short if is_shorter and self._define_aliases(file, annotation) else None

    def _is_as_declared(self, symbol: Symbol, types: list[Type]) -> bool:
        """Whether a prop still has the type of its declaration, which a generic or a mapped type may change."""
        roots = self._program.ask("getRootSymbols", symbol=symbol["reference"]) or [symbol]
        declared, given = self._program.types_of(roots), types
        return self._option_ids(declared) == self._option_ids(given)

    def _option_ids(self, types: list[Type]) -> set[int]:
        return {option["id"] for type_ in types for option in self._program.alternatives(type_)}

    def _declaration(self, handle: str, kind: str) -> tuple[str, Node | None]:
        """Finds the file and the syntax of a declaration, if it is of `kind`."""
        file = handle.split(".", 3)[3]
        text = self._probe.text_of(file)
        start = len(text[: self._program.name_start(handle, text)].encode())
        node = parse_module(file, text).root.descendant_for_byte_range(start, start + 1)
        while node is not None and node.type != kind:
            node = field(node, "declaration") or node.parent
        return file, node

    def _define_aliases(self, file: str, written: Node) -> bool:
        """Defines the aliases that a type mentions. False if it has none, or one whose name is taken by another."""
        names = [node for node in nodes.descendants(written) if node.type == "type_identifier"]
        source = parse_module(file, self._probe.text_of(file)).source
        ends = [len(source[: name.end_byte].decode().encode("utf-16-le")) // 2 - 1 for name in names]
        results = []
        for name, symbol in zip(names, self._program.symbols_at([(file, end) for end in ends]), strict=True):
            if symbol and is_type_alias(symbol) and not is_react_typing(self._program, declaration_files(symbol)[0]):
                results.append(self._define(nodes.text(name), symbol))
        return bool(results) and all(results)

    def _define(self, name: str, symbol: Symbol) -> bool:
        handle: str = symbol["declarations"][0]
        if name in self._defined or len(self._defined) >= _MOST_ALIASES:
            return self._defined.get(name) == handle
        file, declaration = self._declaration(handle, "type_alias_declaration")
        value, parameters = field(declaration, "value"), field(declaration, "type_parameters")
        if value is None:
            return False
        self._defined[name] = handle
        if parameters is None and not _has_template(value):
            declared = self._program.ask("getDeclaredTypeOfSymbol", symbol=symbol["reference"])
            described = describe_type(self._program, [declared])
            if described is not None and described.choices:
                self.aliases[name] = AliasType(type_text(described))
                return True
        self.aliases[name + (_code(parameters) if parameters else "")] = AliasType(_code(value))
        self._define_aliases(file, value)
        return True


def _is_computed(written: Node) -> bool:
    return any(node.type in _COMPUTED for node in nodes.descendants(written))


def _has_template(written: Node) -> bool:
    return any(node.type == "template_literal_type" for node in nodes.descendants(written))


def _code(node: Node) -> str:
    return _SPACE_IN_BRACKETS.sub("", one_line_code(node)).removeprefix("| ")
