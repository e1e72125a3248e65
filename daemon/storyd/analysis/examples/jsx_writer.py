"""Writes values as JSX attributes, children and elements."""

import re
import textwrap

from tree_sitter import Node

from storyd.analysis.evaluation.evaluate import is_enum_member, trail
from storyd.analysis.evaluation.values import (
    LOCAL,
    SPREAD,
    UNDEFINED,
    UNKNOWN,
    Expr,
    Record,
    Value,
    is_primitive,
    literal_code,
)
from storyd.analysis.examples.snippet import indent
from storyd.analysis.examples.writer import STORIES_IMPORT, Writer
from storyd.analysis.js import nodes
from storyd.analysis.js.nodes import field, text
from storyd.analysis.js.scopes import declared_names

WIDTH = 80

# What is left of a line beside an element's indent, and beside `const X = () => ;`.
_ELEMENT_WIDTH, _ARROW_WIDTH = WIDTH - 4, WIDTH - 16
_ATTRIBUTE_NAME = re.compile(r"[A-Za-z_$][\w$-]*")
_PLAIN_ATTRIBUTE = re.compile(r'[^"&\n\\\0]*')
_PLAIN_TEXT = re.compile(r"[^\s<>{}&\0]+( [^\s<>{}&\0]+)*")
_TEXT_CHILDREN = ("jsx_text", "jsx_expression")
_LITERALS = ("string", "number", "true", "false", "null", "undefined")


class JsxWriter(Writer):
    def literal(self, value: Value) -> Value:
        """The literal behind a name or a helper's parameter. Imports and sums are better shown as they are written."""
        for current in trail(value):
            if is_primitive(current):
                return current
            if not isinstance(current, Expr) or not _is_seen_through(current) or is_enum_member(current):
                break
        return UNKNOWN

    def replacement(self, expr: Expr) -> str | None:
        """An attribute or a child that the args leave empty goes."""
        holder = nodes.parts(expr.node)[-1] if expr.node.type == "jsx_attribute" else expr.node
        inner = expr.at(nodes.first_part(holder)) if holder.type == "jsx_expression" else None
        if not isinstance(inner, Expr) or not self.depends_on_scope(inner):
            return super().replacement(expr)
        literal = self.literal(inner)
        if expr.node.type == "jsx_attribute":
            return "" if literal is UNDEFINED and not _follows_spread(expr.node) else None
        return _literal_child(expr.node, literal) if nodes.is_a(expr.node.parent, "jsx_element") else None

    def expression(self, value: Value) -> str:
        is_method = isinstance(value, Expr) and value.node.type == "method_definition"
        return self.arrow_function(value) if is_method and isinstance(value, Expr) else self.code(value)

    def arrow_function(self, function: Expr) -> str:
        scope = {**function.scope, **dict.fromkeys(declared_names(function.node), LOCAL)}
        listed, body = field(function.node, "parameters"), field(function.node, "body") or function.node
        single = text(field(function.node, "parameter"))
        signature = self.copy(Expr(function.file, listed, scope)) if listed else f"({single})"
        prefix = "async " if nodes.has_keyword(function.node, "async") else ""
        return f"{prefix}{signature} => {self.copy(Expr(function.file, body, scope))}"

    def helper(self, code: str) -> str:
        """Declares a component that the example draws, and returns its name."""
        name = "Render"
        while name in self._file.module.bindings or name in self._file.module.imports:
            name += "Story"
        self.statements.append(f"const {name} = {code};")
        return name

    def replace_import(self, name: str, function: Expr) -> None:
        """Declares a function in the example, in place of the story file's import of it."""
        self._replaced_imports.add(name)
        self.statements.append(f"const {name} = {self.arrow_function(function)};")

    def attributes(self, args: Record) -> list[str]:
        given = ((key, value) for key, value in args.members.items() if key != "children")
        return [self._attribute(key, value) for key, value in given if self.literal(value) is not UNDEFINED]

    def _attribute(self, key: str, value: Value) -> str:
        if key.startswith(SPREAD):
            return f"{{...{self.expression(value)}}}"
        if not _ATTRIBUTE_NAME.fullmatch(key):
            return f"{{...{{ {literal_code(key)}: {self.expression(value)} }}}}"
        literal = self.literal(value)
        if isinstance(literal, str) and _PLAIN_ATTRIBUTE.fullmatch(literal):
            return f'{key}="{literal}"'
        return key if literal is True else f"{key}={{{self.expression(value)}}}"

    def children(self, args: Record) -> str | None:
        value = args.get("children")
        literal = self.literal(value)
        if literal is UNDEFINED:
            return None
        if isinstance(literal, str) and _PLAIN_TEXT.fullmatch(literal):
            return literal
        if isinstance(value, Expr) and nodes.is_a(inner := nodes.unwrap(value.node), *nodes.JSX_ELEMENTS):
            code = self.code(value.at(inner))
            fragment = re.fullmatch(r"<>\s*\n(.*\S)\s*</>", code, re.S)
            return textwrap.dedent(fragment[1]) if fragment else code
        return f"{{{self.expression(value)}}}"

    def element(self, tag: str, args: Record) -> str:
        attributes, children = self.attributes(args), self.children(args)
        opening = " ".join([f"<{tag}", *attributes])
        one_line = f"{opening} />" if children is None else f"{opening}>{children}</{tag}>"
        if len(one_line) <= _ELEMENT_WIDTH and "\n" not in one_line:
            return one_line
        if attributes and (len(opening) > _ELEMENT_WIDTH or "\n" in opening or children is None):
            opening = indent("\n".join([f"<{tag}", *attributes])) + "\n"
        return f"{opening}/>" if children is None else f"{opening}>\n  {indent(children)}\n</{tag}>"


def _literal_child(child: Node, literal: Value) -> str | None:
    if literal is UNDEFINED or literal is None or isinstance(literal, bool):
        return ""
    # Beside other text, JSX would join the two by its own rules for whitespace.
    beside = (item for item in nodes.parts(child.parent) if item.type in _TEXT_CHILDREN and item != child)
    is_alone = not any(text(item).strip() for item in beside)
    return literal if is_alone and isinstance(literal, str) and _PLAIN_TEXT.fullmatch(literal) else None


def _follows_spread(attribute: Node) -> bool:
    """An undefined attribute there still overrides what the spread gives."""
    earlier = (item for item in nodes.parts(attribute.parent) if item.start_byte < attribute.start_byte)
    return any(item.type == "jsx_expression" for item in earlier)


def _is_seen_through(expr: Expr) -> bool:
    node = nodes.unwrap(expr.node)
    if node is None or node.type in _LITERALS:
        return True
    if Writer.depends_on_scope(expr):
        return True
    names = nodes.dotted_name(node)
    origin = expr.file.module.imports.get(names[0]) if names else None
    return bool(names) and (origin is None or STORIES_IMPORT.search(origin.specifier) is not None)


def arrow(element: str, name: str = "") -> str:
    """A function that returns an element, for a constant of that name."""
    if "\n" in element or len(element) + len(name) > _ARROW_WIDTH:
        return f"() => (\n  {indent(element)}\n)"
    return f"() => {element}"
