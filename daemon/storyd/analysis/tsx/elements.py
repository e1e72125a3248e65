"""Reads a draft's JSX as nodes, and its values as JSON with expressions in it."""

import re
from collections.abc import Callable, Container
from html.entities import name2codepoint
from typing import Any, NamedTuple

from tree_sitter import Node

from storyd.analysis.js import nodes
from storyd.analysis.js.module import NAMESPACE, Import
from storyd.analysis.js.nodes import field, is_a, parts, text
from storyd.analysis.js.scopes import declared_names
from storyd.analysis.spec import syntax
from storyd.analysis.spec.options import FIXTURE, PAGE
from storyd.analysis.spec.parsing import parse_expression
from storyd.analysis.tsx import layout
from storyd.analysis.tsx.javascript import Text, TextWriter, bare
from storyd.analysis.tsx.printing import FRAGMENT, Raw, is_bare_fragment, is_name
from storyd.analysis.tsx.source import SYNTAX, Copied, Source

NODE_ID, STORY_TAG, STORY_ID = "data-node", "Story", "data-story"
REFERENCE = re.compile(r"\\*(?:fixture|page):")

_KEYWORDS = {"true": True, "false": False, "null": None}
_ENTITY = re.compile(r"&(?:#([0-9]{1,7})|#x([0-9a-fA-F]{1,6})|(\w+));")
_ENTITIES = name2codepoint | {"apos": ord("'")}
_INDEX = re.compile(r"0|[1-9][0-9]{0,8}")
_NOT_LITERAL = object()
_MARKUP = ("jsx_element", "jsx_self_closing_element", "jsx_expression")


class Meant(NamedTuple):
    """A component's shortest `type`, and the one that means it whatever the spec declares."""

    short: str
    exact: str


# Gets an import, its local name, and the members after that.
Resolve = Callable[[Import, str, tuple[str, ...]], Meant]


def is_reference(value: str, page_ids: Container[str], fixtures: Container[str]) -> bool:
    prefix, known = (PAGE, page_ids) if value.startswith(PAGE) else (FIXTURE, fixtures)
    return value.startswith(prefix) and value.removeprefix(prefix) in known


def _decoded(markup: str) -> str:
    def character(entity: re.Match[str]) -> str:
        number = int(entity[1]) if entity[1] else int(entity[2], 16) if entity[2] else _ENTITIES.get(entity[3], -1)
        return chr(number) if 0 <= number < 0xD800 or 0xDFFF < number <= 0x10FFFF else entity[0]

    return _ENTITY.sub(character, markup)


def _shown(markup: str) -> str:
    """Gives JSX text as React shows it: its lines are trimmed where they meet, and joined by a space."""
    lines = markup.split("\n")
    if len(lines) > 1:
        lines = [lines[0].rstrip(" \t"), *(line.strip(" \t") for line in lines[1:-1]), lines[-1].lstrip(" \t")]
    return _decoded(" ".join(filter(None, lines)))


def _scalar(node: Node) -> object:
    if node.type in _KEYWORDS:
        return _KEYWORDS[node.type]
    if node.type == "string":
        return nodes.string_value(node)
    if node.type == "template_string" and not any(part.type == "template_substitution" for part in parts(node)):
        return nodes.unescape(text(node)[1:-1])
    if node.type == "number" or is_a(field(node, "argument"), "number"):
        parsed = parse_expression(text(node))
        match None if parsed.problems else parsed.tree:
            case syntax.Constant(number):
                return number
            case syntax.Unary("-", syntax.Constant(int() | float() as number)) if number:
                return -number
    return _NOT_LITERAL


def _plain_members(literal: Node) -> list[tuple[str, Node]] | None:
    """Gives an object's members, if JSON can hold its keys as they are."""
    members = []
    for member in parts(literal):
        key = field(member, "key") or member
        is_plain = key.type in ("property_identifier", "string", "shorthand_property_identifier")
        name = nodes.string_value(key) if key.type == "string" else text(key)
        if name is None or name in ("$", "__proto__") or not (is_plain or _INDEX.fullmatch(name)):
            return None
        members.append((name, member))
    return members if len(dict(members)) == len(members) else None


def is_data(node: Node) -> bool:
    """Tells whether a list or an object is better kept as JSON than as one expression."""
    if node.type == "array" and not _has_gap(node):
        items = parts(node)
    elif node.type == "object" and (members := _plain_members(node)) is not None:
        items = [field(member, "value") or member for _, member in members]
    else:
        return False
    if any(item.type == "spread_element" for item in items):
        return False
    return not items or any(item.type in ("array", "object") or _scalar(item) is not _NOT_LITERAL for item in items)


def _is_declared_around(node: Node | None, name: str) -> bool:
    while node is not None and name not in declared_names(node):
        node = node.parent
    return node is not None


def _is_in_type(name: Node) -> bool:
    holder = name.parent
    while holder is not None and holder.type in ("member_expression", "nested_identifier"):
        holder = holder.parent
    return is_a(holder, "nested_type_identifier", "type_query")


def _has_gap(array: Node) -> bool:
    tokens = "".join(child.type if child.type in ("[", ",") else "x" for child in array.children if not child.is_extra)
    return "[," in tokens or ",," in tokens


class ElementReader:
    """`imports` gathers the components that expressions know by other names than their own."""

    def __init__(self, source: Source, resolve: Resolve, declared: Container[str]) -> None:
        self.imports: Raw = {}
        self.page_ids: Container[str] = ()
        # These two are those of the component in hand.
        self.fixtures: Container[str] = ()
        self.type_parameters: frozenset[str] = frozenset()
        self._source = source
        self._put = source.put
        self._resolve = resolve
        self._declared = declared

    def writer(self, hole: str = "node") -> TextWriter:
        return TextWriter(self._source, self._note_name, self.type_parameters, hole)

    def put_text(self, holder: Any, key: str | None, node: Node) -> None:
        """Sets a pattern or a type."""
        written = self.writer().of(node)
        self._put(holder, key, written.code, node, copies=written.copies)

    def expression(self, written: Text, at: Node) -> Raw:
        raw: Raw = self._put({}, "$", written.code, at, copies=written.copies)
        for name, element in written.holes.items():
            node = self.node(element)
            # A list of one child stands for that child, and only a longer one for a fragment.
            is_list = is_bare_fragment(node) and len(node.get("children", ())) > 1
            self._put(raw, name, node["children"] if is_list else self._put([], None, node, element), element)
        return raw

    def value(self, node: Node, hole: str = "node", *, is_option: bool = False) -> object:
        node = bare(node)
        scalar = _scalar(node)
        if isinstance(scalar, str) and is_option:
            return self._option_text(scalar, may_refer=node.type == "string")
        if scalar is not _NOT_LITERAL:
            return scalar
        if not is_data(node):
            return self.expression(self.writer(hole).of(node), node)
        holder: Any = [] if node.type == "array" else {}
        for key, member in (
            [(None, item) for item in parts(node)] if node.type == "array" else _plain_members(node) or ()
        ):
            item = (key is not None and field(member, "value")) or member
            name = key if key and key.isalnum() and key.isascii() else hole
            self._put(holder, key, self.value(item, name, is_option=is_option), item, member)
        return holder

    def _option_text(self, value: str, *, may_refer: bool) -> str:
        """A text that only looks like `page:<id>` or `fixture:<key>` stays text."""
        is_meant = may_refer and is_reference(value, self.page_ids, self.fixtures)
        return "\\" + value if REFERENCE.match(value) and not is_meant else value

    def _origin(self, name: Node) -> Import | None:
        origin = self._source.module.imports.get(text(name))
        return origin if origin is not None and self._source.is_free(name) else None

    def _note_name(self, name: Node) -> bool:
        local, origin = text(name), self._origin(name)
        if origin is None or local == syntax.NAVIGATE or _is_in_type(name):
            return True
        if not local[0].isupper() or origin.specifier == "react":
            advice = "Write it in the draft itself. For class names, use a template or ? :."
            self._source.refuse(name, f"{local} cannot be imported, since it is no component or type. {advice}")
            return False
        meant = self._resolve(origin, local, ())
        if origin.name == NAMESPACE and meant.short != local:
            self._source.refuse(
                name, f"Outside a tag, import the component by its name, and not as a member of {local}."
            )
            return False
        if meant.short != local and local not in self.imports:
            self._put(self.imports, local, meant.exact, name)
        return True

    def tree(self, node: Node | None) -> list[Any]:
        """Reads what a component returns."""
        if node is None or bare(node).type == "null":
            return []
        child = self._child(node)
        children: list[Any] = child.get("children", []) if is_bare_fragment(child) else self._put([], None, child, node)
        return children

    def _child(self, node: Node) -> object:
        node = bare(node)
        if node.type in nodes.JSX_ELEMENTS:
            return self.node(node)
        scalar = _scalar(node)
        return scalar if isinstance(scalar, str) else self.expression(self.writer().of(node), node)

    def _children(self, element: Node, children: list[Any]) -> list[Any]:
        opening, closing = field(element, "open_tag"), field(element, "close_tag")
        if opening is None or closing is None:
            return children
        done, first = opening.end_byte, None
        for child in element.named_children[1:]:
            first = first or child
            if child.type not in _MARKUP and child != closing:
                continue
            if shown := _shown(self._source.between(done, child.start_byte)):
                self._append(children, shown, first)
            done, first = child.end_byte, None
            inner = nodes.first_part(child) if child.type == "jsx_expression" else child
            if inner is not None and inner.type == "spread_element":
                self._source.refuse(inner, "Children cannot be spread. Leave out the three dots.")
            elif inner is not None and child != closing:
                self._append(children, self._child(inner), inner)
        return children

    def _append(self, children: list[Any], child: object, at: Node) -> None:
        if isinstance(child, str) and children and isinstance(children[-1], str):
            children[-1] += child
        else:
            self._put(children, None, child, at)

    def _check_closing(self, element: Node) -> None:
        opened, closing = text(field(field(element, "open_tag"), "name")), field(element, "close_tag")
        if closing is not None and text(field(closing, "name")) != opened:
            line = element.start_point.row + 1
            self._source.refuse(closing, f"{text(closing)} does not close the <{opened}> of line {line}.", SYNTAX)

    def node(self, element: Node) -> Raw:
        self._check_closing(element)
        opening = field(element, "open_tag") or element
        attributes = self._attributes(opening)
        raw: Raw = {}
        if (id := attributes.pop(NODE_ID, None)) is not None:
            self._put(raw, "id", self._attribute_value(id), id)
        self._put_type(raw, opening, attributes)
        if (key := attributes.pop("key", None)) is not None:
            self._put(raw, "key", self._attribute_value(key), parts(key)[-1], key)
        spreads = [item for item in attributes.values() if item.type == "jsx_expression"]
        if spreads:
            earlier = [name for name, item in attributes.items() if item.start_byte <= spreads[-1].start_byte]
            self._put(raw, "spread", self._spread([attributes.pop(name) for name in earlier]), spreads[0])
        options: Raw = {}
        children: list[Any] = []
        for name, attribute in attributes.items():
            if not self._fills_slot(name, attribute, children):
                self._put(
                    options, name, self._attribute_value(attribute, is_option=True), parts(attribute)[-1], attribute
                )
        self._children(element, children)
        for name, held in (("options", options), ("children", children)):
            if held:
                self._put(raw, name, held, element)
        return raw

    def _attributes(self, opening: Node) -> dict[str, Node]:
        """Gives the attributes by name. A spread is under a name that no attribute can have."""
        attributes: dict[str, Node] = {}
        for item in opening.children_by_field_name("attribute"):
            is_spread = item.type == "jsx_expression"
            name = f"...{item.start_byte}" if is_spread else text(nodes.first_part(item))
            if name in attributes:
                self._source.refuse(item, f"{name} is given twice. Keep one.", "key-duplicate")
            elif not is_spread and not layout.is_attribute_name(name):
                self._source.refuse(item, f"{name} cannot be the name of an attribute.", SYNTAX)
            elif is_spread and not is_a(nodes.first_part(item), "spread_element"):
                self._source.refuse(item, "An attribute is written name={value} or {...props}.", SYNTAX)
            elif is_a(parts(item)[-1], "jsx_expression") and is_a(_written(item), "jsx_expression", "spread_element"):
                self._source.refuse(item, f"{name} needs a value between its braces.", SYNTAX)
            else:
                attributes[name] = item
        return attributes

    def _put_type(self, raw: Raw, opening: Node, attributes: dict[str, Node]) -> None:
        name = field(opening, "name")
        written = "".join(text(name).split())
        root = name
        while root is not None and root.named_child_count:
            root = root.named_children[0]
        if name is None or root is None or (written in ("Fragment", "React.Fragment") and self._source.is_free(root)):
            self._put(raw, "type", FRAGMENT, opening)
            return
        origin = self._origin(root) if is_name(written) else None
        if origin is not None:
            meant = self._resolve(origin, text(root), tuple(written.split(".")[1:]))
            head = meant.short.partition(".")[0]
            is_hidden = head in self._declared or (head != text(root) and _is_declared_around(opening, head))
            self._put(raw, "type", meant.exact if is_hidden else meant.short, name)
        elif written == STORY_TAG and STORY_ID in attributes and self._source.is_free(root):
            attribute = attributes.pop(STORY_ID)
            self._put(raw, "story", self._attribute_value(attribute), parts(attribute)[-1])
        else:
            self._put(raw, "type", written, name)

    def _attribute_value(self, attribute: Node, *, is_option: bool = False) -> object:
        name, written = text(nodes.first_part(attribute)), _written(attribute)
        if written is None:
            return True
        if written.parent != attribute or written.type != "string":
            return self.value(written, name if name.isalnum() and name.isascii() else "node", is_option=is_option)
        value = _decoded(text(written)[1:-1])
        return self._option_text(value, may_refer=True) if is_option else value

    def _fills_slot(self, name: str, attribute: Node, children: list[Any]) -> bool:
        """Adds an attribute's element, or its list of elements, to the children that name it as their slot."""
        written = _written(attribute)
        elements = [] if written is None else [bare(written)]
        if elements and elements[0].type == "array" and len(parts(elements[0])) > 1 and not _has_gap(elements[0]):
            elements = parts(elements[0])
        if name == "children" or not elements or any(item.type not in nodes.JSX_ELEMENTS for item in elements):
            return False
        for element in elements:
            node = self.node(element)
            rest = dict(node)
            for key in rest.keys() - {"id"}:
                del node[key]
            self._put(node, "slot", name, attribute).update(rest)
            self._put(children, None, node, element)
        return True

    def _spread(self, attributes: list[Node]) -> Raw:
        """Reads the attributes up to the last spread, which may override them, as one expression."""
        if len(attributes) == 1:
            spread = bare(parts(parts(attributes[0])[0])[0])
            return self.expression(self.writer().of(spread), spread)
        whole = Text("{ ", [])
        for index, attribute in enumerate(attributes):
            written = parts(attribute)[0] if attribute.type == "jsx_expression" else _written(attribute)
            whole.code += ", " if index else ""
            if attribute.type == "jsx_attribute":
                whole.code += layout.pair(text(nodes.first_part(attribute)), "")
            if written is None or (written.type == "string" and written.parent == attribute):
                whole.code += "true" if written is None else layout.string(_decoded(text(written)[1:-1]))
                continue
            part = self.writer().of(written, whole.holes)
            whole.copies += [Copied(copy.offset + len(whole.code), copy.start) for copy in part.copies]
            whole.code += part.code
        whole.code += " }"
        return self.expression(whole, attributes[0])


def _written(attribute: Node) -> Node | None:
    """Gives the value of an attribute without its braces, unless they are empty."""
    value = parts(attribute)[-1] if len(parts(attribute)) > 1 else None
    return (nodes.first_part(value) or value) if is_a(value, "jsx_expression") else value
