"""The classes and inline styles of one file."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from storyd.analysis.evaluation.values import Expr, Record
from storyd.analysis.js import nodes
from storyd.analysis.js.nodes import field, is_a, parts
from storyd.analysis.usage.attributes import branches, followed
from storyd.analysis.usage.model import ClassName, Extent, StyleValue
from storyd.analysis.usage.source import Source

CLASS_ATTRIBUTES = ("class", "className", "ngClass")
STYLE_ATTRIBUTES = ("style", "sx", "css", "ngStyle")

_JOINERS = ("clsx", "cn", "cx", "classNames", "classnames", "classMap", "twMerge", "twJoin")
_RECIPES = ("cva", "tv")
_HELPER_CALL = re.compile(rb"\b(?:%s)\(" % "|".join((*_JOINERS, *_RECIPES)).encode())
_WORD = re.compile(r"\S+")
_DECLARATION = re.compile(r"(?:^|;)\s*([\w-]+)\s*:\s*((?:[^;()]|\([^()]*+(?:\([^()]*+\)[^()]*+)*+\))++)")
# Stands for each character of an expression inside a text, whose words are then known to be incomplete.
HOLE = "\0"
_MOST_NESTING = 8


def masked(text: str, start: int, holes: list[Extent]) -> str:
    """Blanks the expressions in a text that begins at the offset `start`."""
    pieces, offset = [], 0
    for hole in holes:
        pieces += [text[offset : hole.start - start], HOLE * (hole.end - hole.start)]
        offset = hole.end - start
    return "".join([*pieces, text[offset:]])


def literal_text(source: Source, literal: Node) -> tuple[str, int, dict[int, Node]]:
    """Gives the inside of a string or template with its substitutions blanked, its offset, and those by offset."""
    start, end = source.extent(literal)
    holes = {source.extent(part): part for part in literal.named_children if part.type == "template_substitution"}
    text = masked(source.text[start + 1 : end - 1], start + 1, list(holes))
    return text, start + 1, {extent.start: part for extent, part in holes.items()}


class Styling:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._classes: dict[Extent, ClassName] = {}
        self._styles: dict[Extent, StyleValue] = {}
        self._seen: set[Node] = set()

    def finished(self) -> tuple[tuple[ClassName, ...], tuple[StyleValue, ...]]:
        classes, styles = self._classes, self._styles
        return tuple(classes[key] for key in sorted(classes)), tuple(styles[key] for key in sorted(styles))

    def add_values(self, values: dict[str, Expr]) -> None:
        """Takes an element's attributes that are expressions."""
        for name, value in values.items():
            if name in CLASS_ATTRIBUTES:
                self._add_classes(value)
            elif name in STYLE_ATTRIBUTES:
                self._add_styles(name, value)

    def add_text(self, attribute: str, text: str, start: int) -> None:
        """Takes an attribute that is plain text, which begins at the offset `start`."""
        if attribute in CLASS_ATTRIBUTES:
            self._add_words(text, start)
        for match in _DECLARATION.finditer(text) if attribute == "style" else ():
            value = match[2].rstrip()
            extent = Extent(start + match.start(2), start + match.start(2) + len(value))
            if HOLE not in value:
                self._styles[extent] = StyleValue(match[1], value, extent)

    def add_helper_calls(self) -> None:
        """Takes the calls of helpers wherever they are, since their result often reaches an element by a long way."""
        module = self._source.module
        for match in _HELPER_CALL.finditer(module.source):
            name = module.root.descendant_for_byte_range(match.start(), match.end() - 1)
            if name is not None and name.type == "identifier" and name.parent is not None:
                self._add_classes(Expr(self._source.file, name.parent))

    def _add_words(self, text: str, start: int) -> None:
        for word in _WORD.finditer(text):
            extent = Extent(start + word.start(), start + word.end())
            if HOLE not in word[0] and "\\" not in word[0]:
                self._classes[extent] = ClassName(word[0], extent)

    def _add_classes(self, value: Expr) -> None:
        pending = [value]
        while pending:
            for option, is_test in branches(pending.pop()):
                if not is_test and option.node not in self._seen:
                    self._seen.add(option.node)
                    pending += self._class_parts(option)

    def _class_parts(self, value: Expr) -> list[Expr]:
        """Adds the classes that an expression spells out, and gives the expressions in it that may have more."""
        node = value.node
        inner: list[Node] = []
        if node.type in ("string", "template_string"):
            text, start, holes = literal_text(self._source, node)
            self._add_words(text, start)
            inner = [part for offset, hole in holes.items() if _is_word(text, offset - start) for part in parts(hole)]
        elif node.type == "array":
            inner = parts(node)
        elif node.type == "object":
            self._add_keys(node)
        elif node.type == "call_expression":
            inner = list(_class_arguments(node))
        elif node.type == "subscript_expression":
            return self._entries(value)
        elif nodes.dotted_name(node):
            return [followed(self._source, value)[1]]
        return [Expr(value.file, part, value.scope) for part in inner]

    def _add_keys(self, literal: Node) -> None:
        for key in filter(None, (field(member, "key") for member in parts(literal))):
            if key.type == "string":
                self._add_words(*literal_text(self._source, key)[:2])
            elif key.type == "property_identifier":
                self._add_words(nodes.text(key), self._source.extent(key).start)

    def _entries(self, lookup: Expr) -> list[Expr]:
        """Gives every value of the table in `looks[kind]`."""
        table = lookup.field("object")
        is_named = isinstance(table, Expr) and table.node.type != "call_expression"
        found = followed(self._source, table)[0] if isinstance(table, Expr) and is_named else None
        values = found.named.values() if isinstance(found, Record) else ()
        return [value for value in values if isinstance(value, Expr) and value.node.type != "object"]

    def _add_styles(self, attribute: str, value: Expr, depth: int = 0) -> None:
        for option, is_test in branches(value):
            is_followed = not is_test and depth < _MOST_NESTING and option.node.type != "call_expression"
            found = followed(self._source, option)[0] if is_followed else None
            members = found.named if isinstance(found, Record) else {}
            for item in found if isinstance(found, list) else ():
                if isinstance(item, Expr):
                    self._add_styles(attribute, item, depth + 1)
            for key, member in members.items():
                if isinstance(member, Expr):
                    self._add_declaration(attribute, key, member, depth)

    def _add_declaration(self, attribute: str, key: str, value: Expr, depth: int) -> None:
        name = key if key.startswith("--") else re.sub(r"(?=[A-Z])", "-", key).lower()
        for option, is_test in branches(value):
            if is_a(option.node, "object"):
                self._add_styles(attribute, option, depth + 1)
            elif not is_test and option.node.type != "call_expression":
                found, last = followed(self._source, option)
                if isinstance(found, str | int | float) and not isinstance(found, bool):
                    extent = self._source.extent(last.node)
                    self._styles[extent] = StyleValue(name, found, extent, attribute)


def _is_word(text: str, start: int) -> bool:
    """Whether the substitution at an offset has space on both sides, so that it gives whole classes."""
    return not text[start - 1 : start].strip() and not text[start:].lstrip(HOLE)[:1].strip()


def _class_arguments(call: Node) -> Iterator[Node]:
    name = nodes.called_name(call)
    if name in _JOINERS:
        yield from nodes.arguments(call)
    elif name in ("join", "filter", "trim") and (receiver := nodes.receiver(call)):
        yield receiver
    for argument in nodes.arguments(call) if name in _RECIPES else ():
        yield from _recipe_classes(argument) if argument.type == "object" else [argument]


def _recipe_classes(recipe: Node) -> Iterator[Node]:
    """Finds the classes in the settings of `cva` or `tv`, whose other strings are the names of variants."""
    settings = nodes.properties(recipe)
    compounds = map(nodes.properties, parts(settings.get("compoundVariants")))
    pending = [settings.get(key) for key in ("base", "slots", "variants")]
    pending += [compound.get(key) for compound in compounds for key in CLASS_ATTRIBUTES]
    while pending:
        node = pending.pop()
        if is_a(node, "object"):
            pending += nodes.properties(node).values()
        elif node is not None:
            yield node
