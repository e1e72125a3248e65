"""Literal values of the attributes of `<Meta>` and `<Story>`."""

import html

from tree_sitter import Node

from storyd.analysis.diagnostics import Lines, SourceError
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Module
from storyd.analysis.markup import Tag


class Attributes:
    def __init__(self, tag: Tag, lines: Lines, error_code: str) -> None:
        self._tag = tag
        self._lines = lines
        self._error_code = error_code
        self.span = lines.span(tag.start, tag.start + 1 + len(tag.name))

    def __contains__(self, name: str) -> bool:
        return name in self._tag.attributes

    def error(self, name: str, expected: str) -> SourceError:
        attribute = self._tag.attributes[name]
        message = f"Storybook needs `{name}` on <{self._tag.name}> to be {expected}."
        return SourceError(self._error_code, message, self._lines.span(attribute.start, attribute.end))

    def expression(self, name: str) -> Node | None:
        attribute = self._tag.attributes.get(name)
        if attribute is None or not attribute.is_expression:
            return None
        statement = nodes.first_part(Module(f"({attribute.value}\n)", jsx=True).root)
        return nodes.unwrap(nodes.first_part(statement))

    def string(self, name: str) -> str | None:
        attribute = self._tag.attributes.get(name)
        if attribute is None or not attribute.is_expression:
            return html.unescape(attribute.value) if attribute and attribute.value else None
        value = nodes.string_value(self.expression(name))
        if value is None:
            raise self.error(name, "a quoted string")
        return value

    def strings(self, name: str) -> tuple[str, ...]:
        array = self.expression(name)
        values = [nodes.string_value(element) for element in nodes.parts(array)]
        if name in self and (not nodes.is_a(array, "array") or None in values):
            raise self.error(name, "an array of quoted strings")
        return tuple(value for value in values if value is not None)

    def flag(self, name: str) -> bool:
        if name not in self or self._tag.attributes[name].value is None:
            return name in self
        value = self.expression(name)
        if not nodes.is_a(value, "true", "false"):
            raise self.error(name, "true or false")
        return nodes.is_a(value, "true")
