"""The elements of a script: its JSX, and the places where it passes a component on."""

import html
import re
from collections.abc import Iterator, Set
from string import ascii_uppercase

from tree_sitter import Node

from storyd.analysis.evaluation.values import Expr
from storyd.analysis.js import nodes
from storyd.analysis.js.module import NAMESPACE
from storyd.analysis.js.nodes import field, is_a, parts, text
from storyd.analysis.react.component import is_component_name
from storyd.analysis.usage.attributes import Given, short_code
from storyd.analysis.usage.model import Attribute, Constant, Element, Form, Reference
from storyd.analysis.usage.names import Names
from storyd.analysis.usage.source import Source
from storyd.analysis.usage.spellings import reference_words
from storyd.analysis.usage.styling import Styling

_TAG_START = re.compile(rb"<(?=\s*[A-Za-z_$\x80-\xff])")
# A whole name that is neither a tag nor a member. Looking for capitals alone is several times as quick.
_REST_OF_NAME = rb"(?<![<\w$\x80-\xff].)(?<!</.)(?<![\w$)\]]\..)[\w$\x80-\xff]*"
_OUTSIDE_TAGS = re.compile(rb"[A-Z]" + _REST_OF_NAME)
_ANY_OUTSIDE_TAGS = re.compile(rb"[A-Za-z_$\x80-\xff]" + _REST_OF_NAME)
_OPENING_TAGS = ("jsx_opening_element", "jsx_self_closing_element")
_ELEMENT_FACTORIES = ("createElement", "h", "jsx", "jsxs")
_PASSES_VALUE = frozenset(
    {
        *("jsx_expression", "array", "arguments", "pair", "object", "return_statement", "arrow_function"),
        *("ternary_expression", "binary_expression", "assignment_pattern", "object_assignment_pattern"),
        *("required_parameter", "optional_parameter", "assignment_expression", "public_field_definition"),
    }
)
_BUILDS_COMPONENT = frozenset(
    {"arguments", "call_expression", "member_expression", "pair", "object", "assignment_expression", *nodes.WRAPPERS}
)
# Keys under which a component is only registered or named: Vue's and Angular's lists, and a story file's meta.
_REGISTRATIONS = ("components", "subcomponents", "imports", "declarations", "exports")
# Angular's ways to get hold of a component that a template has made.
_LOOKUPS = (
    *("ViewChild", "ViewChildren", "ContentChild", "ContentChildren", "Inject"),
    *("viewChild", "viewChildren", "contentChild", "contentChildren", "inject"),
)


class ScriptReader:
    def __init__(self, source: Source, names: Names, styling: Styling) -> None:
        self._source = source
        self._names = names
        self._styling = styling

    def tags(self, words: Set[str] | None = None) -> Iterator[Element]:
        """With `words`, it may leave out a tag that goes by none of them, unless it is inside one that does."""
        module, wanted_until = self._source.module, 0
        # A search of the text finds the tags far sooner than a walk of the tree.
        for match in _TAG_START.finditer(module.source):
            bracket = module.root.descendant_for_byte_range(*match.span())
            opening = bracket.parent if bracket is not None and bracket.type == "<" else None
            if opening is not None and opening.type in _OPENING_TAGS and (name := field(opening, "name")):
                reference = None if _is_plain(text(name)) else self._names.reference(tuple(text(name).split(".")), name)
                if words is None or _may_have_word(words, opening, text(name), reference):
                    wanted_until = max(wanted_until, _whole(opening).end_byte)
                if opening.start_byte < wanted_until:
                    yield self._tag(opening, name, reference)

    def _tag(self, opening: Node, name: Node, reference: Reference | None) -> Element:
        source, written = self._source, text(name)
        form = Form.HTML if _is_plain(written) else Form.DYNAMIC
        if reference or "-" in written:
            form = Form.TAG
        given = Given(source)
        for attribute in opening.children_by_field_name("attribute"):
            self._add_attribute(given, attribute)
        self._styling.add_values(given.values)
        whole = _whole(opening)
        closing = field(field(whole, "close_tag"), "name")
        return Element(
            written,
            form,
            source.extent(name),
            source.extent(whole),
            reference,
            *given.finished(),
            closing=source.extent(closing) if closing else None,
            has_children=closing is not None and any(map(_is_child, whole.named_children[1:-1])),
            owner=source.owner(name),
        )

    def _add_attribute(self, given: Given, attribute: Node) -> None:
        source, extent = self._source, self._source.extent(attribute)
        name, *values = parts(attribute) or [attribute]
        if attribute.type == "jsx_expression":
            if spread := nodes.first_part(name):
                given.add_spread(spread, extent)
        elif not values:
            given.add(Attribute(text(name), extent, source.extent(name), (Constant(True),), code="true"))
        elif values[0].type == "string":
            written, place = text(values[0]), source.extent(values[0])
            constants = (Constant(html.unescape(written[1:-1]) if ";" in written else written[1:-1], place),)
            given.add(Attribute(text(name), extent, source.extent(name), constants, code=short_code(written)))
            self._styling.add_text(text(name), written[1:-1], place.start + 1)
        else:
            value = nodes.first_part(values[0]) if values[0].type == "jsx_expression" else None
            given.add_value(text(name), Expr(source.file, value or values[0]), extent, source.extent(name))

    def mentions(self) -> Iterator[Element]:
        """Finds each place outside a tag where what may be a component is used."""
        module = self._source.module
        namespaces = (name for name, origin in module.imports.items() if origin.name == NAMESPACE)
        wanted = {*filter(is_component_name, (*module.imports, *module.bindings)), *namespaces}
        pattern = _OUTSIDE_TAGS if all(name[0] in ascii_uppercase for name in wanted) else _ANY_OUTSIDE_TAGS
        spelt = {name.encode() for name in wanted}
        for match in pattern.finditer(module.source) if wanted else ():
            node = module.root.descendant_for_byte_range(*match.span()) if match[0] in spelt else None
            if node is not None and nodes.identifier(node) and (found := self._mention(node)):
                yield found

    def _mention(self, node: Node) -> Element | None:
        source = self._source
        while (outer := node.parent) is not None and outer.type == "member_expression":
            node = outer
        names = nodes.dotted_name(node)
        if not names or not is_component_name(names[-1]) or not _is_passed_on(node):
            return None
        owner = source.owner(node)
        call = _element_call(node)
        reference = None if call is None and _defines_component(node, owner) else self._names.reference(names, node)
        if reference is None:
            return None
        extent = source.extent(node)
        if call is None:
            return Element(".".join(names), Form.VALUE, extent, extent, reference, owner=owner)
        given = Given(source)
        _, *rest = nodes.arguments(call)
        for props in rest[:1]:
            given.add_spread(props, source.extent(props))
        self._styling.add_values(given.values)
        whole, filled = source.extent(call), given.finished()
        return Element(".".join(names), Form.TAG, extent, whole, reference, *filled, None, len(rest) > 1, owner)


def _is_plain(tag: str) -> bool:
    return "." not in tag and (tag[0].islower() or "-" in tag)


def _whole(opening: Node) -> Node:
    return opening.parent if opening.type == "jsx_opening_element" and opening.parent else opening


def _may_have_word(words: Set[str], opening: Node, tag: str, reference: Reference | None) -> bool:
    if reference is not None:
        return not words.isdisjoint(reference_words(tag, reference))
    # It may be known by its tag or by an attribute, and a spread may bring any.
    code = text(opening)
    return "..." in code or any(word in code for word in words)


def _is_child(node: Node) -> bool:
    if node.type == "jsx_text":
        return bool(text(node).strip())
    return node.type != "jsx_expression" or nodes.first_part(node) is not None


def _is_passed_on(node: Node) -> bool:
    while node.parent is not None and node.parent.type in nodes.WRAPPERS:
        node = node.parent
    holder = node.parent
    if holder is None or holder.type not in _PASSES_VALUE:
        return False
    if holder.type == "binary_expression":
        return text(field(holder, "operator")) in ("&&", "||", "??")
    if node in (field(holder, "left"), field(holder, "pattern"), field(holder, "condition")):
        return False
    if holder.type == "arguments" and nodes.called_name(holder.parent) in _LOOKUPS:
        return False
    collection = holder.parent if holder.type == "pair" else holder
    return collection is None or nodes.key_name(field(collection.parent, "key")) not in _REGISTRATIONS


def _element_call(node: Node) -> Node | None:
    call = node.parent.parent if is_a(node.parent, "arguments") and node.parent else None
    return call if nodes.called_name(call) in _ELEMENT_FACTORIES and nodes.first_argument(call) == node else None


def _defines_component(node: Node, owner: str) -> bool:
    """Whether the mention only makes a component of a component, as `memo(X)` and `Object.assign(X, { Y })` do."""
    if owner != "default" and not is_component_name(owner.rpartition(".")[2]):
        return False
    holder = node.parent
    while holder is not None and holder.type in _BUILDS_COMPONENT:
        holder = holder.parent
    statement = holder.parent if holder is not None and holder.type == "variable_declarator" else holder
    return statement is not None and is_a(statement.parent, "program", "export_statement")
