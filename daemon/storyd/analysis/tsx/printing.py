"""Prints a spec's declarations, parts and pages as TSX. What differs between its uses is in a Dialect.

The spec has not been checked, so whatever in it is malformed is passed over.
"""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal, TypeGuard

from attrs import Factory, define, frozen

from storyd.analysis.examples.snippet import KEPT_NEWLINE, indent
from storyd.analysis.js import nodes
from storyd.analysis.js.parser import parse
from storyd.analysis.json_text import JsonPath
from storyd.analysis.spec import syntax
from storyd.analysis.spec.declarations import setter_of
from storyd.analysis.spec.nodes import Budget, Node, Slot, SlotConflict
from storyd.analysis.spec.options import FIXTURE
from storyd.analysis.spec.outline import is_expression, is_version_2
from storyd.analysis.spec.parsing import Mention, Parsed, parse_expression, parse_parameter, parse_type
from storyd.analysis.tsx import layout
from storyd.analysis.tsx.layout import Child
from storyd.analysis.tsx.marks import Marks
from storyd.analysis.tsx.names import Scope, declared_by, pattern_names

FRAGMENT = "fragment"
# In place of what was refused, so that nothing that uses it is refused as well.
STAND_IN = "(null as any)"
# Around the statements from a component's first early return on, which are kept as one expression.
STATEMENTS_START, STATEMENTS_END = "(() => {", "})()"

Raw = dict[str, Any]

_LINE = re.compile(r"[^\n]+")
_MARGIN = re.compile(r" *")


@frozen
class Code:
    """A value that is written as it is."""

    text: str


@define(eq=False)
class Children(Slot):
    """The nodes, texts and expressions that one prop receives, as the spec has them."""

    items: list[tuple[JsonPath, object]] = Factory(list)
    form: Literal["bare", "list", "fragment"] = "bare"


@define
class Element:
    """A node on its way to a tag. `props` holds JSON, expressions, Code and Children."""

    tag: str
    props: dict[str, object]
    # Attributes that come before the props.
    leading: list[str] = Factory(list)
    # Names that mean something else as attributes, so that props of those names are spread in.
    reserved: tuple[str, ...] = ()
    # Stands in for children among the props.
    children: list[Child] = Factory(list)


class Dialect(ABC):
    """Names what a spec uses from outside itself, and sees to the imports."""

    marks = Marks(is_on=False)

    @abstractmethod
    def element(self, node: Raw, path: JsonPath, props: dict[str, object], own_tag: str | None) -> Element:
        """`own_tag` is set if the node's type is a name that the spec declares."""

    @abstractmethod
    def free_name(self, mention: Mention, path: JsonPath) -> tuple[str, str] | None:
        """Is told of each name that the spec does not declare. It may give the text there and its replacement."""

    def react(self, name: str) -> str:
        """Gives the name for an export of React."""
        return name

    def broken(self, text: str, stand_in: str) -> str:
        """Gives the code for a text that is outside the subset."""
        return text


def as_object(value: object) -> Raw:
    return value if isinstance(value, dict) else {}


def listed(holder: object, key: str, path: JsonPath) -> list[tuple[JsonPath, Any]]:
    items = as_object(holder).get(key)
    return [((*path, key, index), item) for index, item in enumerate(items)] if isinstance(items, list) else []


def is_bare_fragment(node: object) -> TypeGuard[Raw]:
    return isinstance(node, dict) and node.get("type") == FRAGMENT and node.keys() <= {"type", "children"}


def is_name(type_: str) -> bool:
    """Tells whether JSX reads a tag as a name in scope, and not as an HTML tag."""
    return "." in type_ or not type_[:1].islower()


def _with_kept_newlines(text: str) -> str:
    """Hides the line breaks within strings from indenting. Each character keeps its offset."""
    if "\n" not in text or ("`" not in text and "\\\n" not in text):
        return text
    source = bytearray(f"({text})".encode())
    for node in nodes.descendants(parse(bytes(source), jsx=True)[0]):
        if node.type in ("string_fragment", "escape_sequence"):
            source[node.start_byte : node.end_byte] = (node.text or b"").replace(b"\n", KEPT_NEWLINE.encode())
    return source.decode()[1:-1]


class Printer:
    """`used` gathers the names of the data and parts that the printed code refers to, and `texts` its JavaScript."""

    def __init__(self, spec: Raw, dialect: Dialect) -> None:
        self.used: set[str] = set()
        self.texts: list[str] = []
        self.parts = as_object(spec.get("parts"))
        self.data = listed(spec, "data", ())
        self.top_names = frozenset(self.parts).union(*(declared_by(item) for _, item in self.data))
        self._dialect = dialect
        self._mark = dialect.marks.around
        self._has_expressions = is_version_2(spec)
        self._fixtures: Raw = {}
        self._budget = Budget()

    def is_expression(self, value: object) -> bool:
        return self._has_expressions and is_expression(value) and isinstance(value["$"], str)

    def part(self, name: str) -> str:
        part, path = as_object(self.parts[name]), ("parts", name)
        scope = pattern_names(part.get("params"))
        params = self._pattern(part, "params", path, scope) if "params" in part else ""
        return self._mark(f"function {name}({params}) {self.body(part, path, scope)}", path)

    def body(self, holder: Raw, path: JsonPath, scope: Scope = frozenset()) -> str:
        """Gives the braces of a page's or a part's function."""
        self._fixtures = as_object(holder.get("fixtures"))
        declarations = listed(holder, "locals", path)
        scope = scope.union(*(declared_by(item) for _, item in declarations))
        lines = [self.declaration(item, at, scope) for at, item in declarations]
        lines.append(self._mark(self._ending(listed(holder, "tree", path), scope), (*path, "tree")))
        return indent("\n".join(["{", *lines])) + "\n}"

    def _ending(self, tree: list[tuple[JsonPath, Any]], scope: Scope) -> str:
        if len(tree) != 1 or not isinstance(tree[0][1], dict) or is_bare_fragment(tree[0][1]):
            return f"return {layout.in_parentheses(self._fragment(tree, scope)) if tree else 'null'};"
        path, only = tree[0]
        if not self.is_expression(only):
            return f"return {layout.in_parentheses(self.node(only, path, scope))};"
        if _is_statements(only["$"], scope):
            code = self._expression(only, path, scope, len(STATEMENTS_START), len(only["$"]) - len(STATEMENTS_END))
            return code.replace("\n  ", "\n").strip() if only["$"][len(STATEMENTS_START)] == "\n" else code.strip()
        has_nodes = any(key.startswith("$") for key in only.keys() - {"$"})
        return f"return {self._expression(only, path, scope).strip() if has_nodes else self._fragment(tree, scope)};"

    def declaration(self, declaration: object, path: JsonPath, scope: Scope = frozenset()) -> str:
        raw = as_object(declaration)
        value = self.value(raw["value"], (*path, "value"), scope) if "value" in raw else "undefined"
        type_ = ""
        if raw.get("type") == "const":
            value = f"({value}) as const" if self.is_expression(raw.get("value")) else f"{value} as const"
        elif isinstance(raw.get("type"), str):
            type_ = self._text(raw["type"], parse_type(raw["type"]), (*path, "type"), scope, "any")
        if not isinstance(state := raw.get("state"), str):
            name = self._pattern(raw, "const", path, scope)
            return self._mark(f"const {name}{type_ and ': '}{type_} = {value};", (*path, "value"))
        hook = self._dialect.react("useState") + (type_ and f"<{type_}>")
        names = f"{state}, {setter_of(raw)}"
        return self._mark(f"const [{names}] = {hook}({'' if value == 'undefined' else value});", path)

    def _pattern(self, holder: Raw, key: str, path: JsonPath, scope: Scope) -> str:
        text = str(holder.get(key))
        return self._text(text, parse_parameter(text), (*path, key), scope, "{}: any" if key == "params" else "{}")

    def value(self, value: object, path: JsonPath, scope: Scope = frozenset()) -> str:
        self._budget.spend(str(path[-1]) if path else "", value)
        if isinstance(value, Code):
            return value.text
        if isinstance(value, Children):
            return self._slot(value, scope)
        if isinstance(value, list):
            items = [self._placed(item, (*path, index), scope) for index, item in enumerate(value)]
            return layout.group("[", items, "]")
        if not isinstance(value, dict):
            return layout.string(value) if isinstance(value, str) else json.dumps(value)
        if self.is_expression(value):
            return self._expression(value, path, scope)
        pairs = [(key, layout.pair(key, self.value(item, (*path, key), scope))) for key, item in value.items()]
        return layout.group("{", [self._mark(code, (*path, key)) for key, code in pairs], "}")

    def _placed(self, value: object, path: JsonPath, scope: Scope) -> str:
        return self._mark(self.value(value, path, scope), path)

    def _expression(self, raw: Raw, path: JsonPath, scope: Scope, start: int = 0, end: int | None = None) -> str:
        text = raw["$"]
        return self._text(text, parse_expression(text), (*path, "$"), scope, STAND_IN, raw, slice(start, end))

    def _text(
        self,
        text: str,
        parsed: Parsed[Any],
        path: JsonPath,
        scope: Scope,
        stand_in: str,
        holes: Raw | None = None,
        stretch: slice = slice(0, None),
    ) -> str:
        """Prints JavaScript of the spec, with its children in the places of the names that stand for them."""
        if parsed.problems and (code := self._dialect.broken(text, stand_in)) != text:
            return self._mark(code, path)
        self.texts.append(text)
        text = _with_kept_newlines(text.replace(KEPT_NEWLINE, "\ufffd"))
        pieces: list[str] = []
        done = stretch.start
        for mention in sorted(parsed.mentions, key=lambda mention: mention.start):
            if holes is not None and mention.name.startswith("$") and mention.name in holes:
                code = self._hole(listed(holes, mention.name, path[:-1]), text, mention, scope | mention.scope)
                replaced: tuple[str, str] | None = mention.name, code
            else:
                replaced = None if self._is_declared(mention.name, scope) else self._dialect.free_name(mention, path)
            if replaced is not None and replaced[0] != replaced[1]:
                key = f"{mention.name}: " if _is_shorthand(parsed, text, mention) else ""
                pieces += self._verbatim(text, done, mention.start, path), key + replaced[1]
                done = mention.start + len(replaced[0])
        pieces.append(self._verbatim(text, done, stretch.stop or len(text), path))
        return self._mark("".join(pieces), path)

    def _is_declared(self, name: str, scope: Scope) -> bool:
        if name not in scope and name in self.top_names:
            self.used.add(name)
        return name in scope or name in self.top_names

    def _verbatim(self, text: str, start: int, end: int, path: JsonPath) -> str:
        if not self._dialect.marks.is_on:
            return text[start:end]
        return _LINE.sub(lambda line: self._mark(line[0], path, start + line.start()), text[start:end])

    def _hole(self, children: list[tuple[JsonPath, Any]], text: str, mention: Mention, scope: Scope) -> str:
        code = self._as_value(children, scope) if children else "null"
        before, after = text[: mention.start], text[mention.start + len(mention.name) :].lstrip()
        if len(children) == 1 and self.is_expression(children[0][1]):
            code = f"({code})"
        elif before.rstrip()[-1:] not in ("", "[", "(", ","):
            code = layout.in_parentheses(code)
        if after[:1] in (".", "[", "(") or after.startswith("?."):
            code = f"({code})"
        margin = _MARGIN.match(before.rpartition("\n")[2])
        return indent(code, margin[0] if margin else "")

    def _as_value(self, children: list[tuple[JsonPath, Any]], scope: Scope) -> str:
        if len(children) != 1:
            return self._fragment(children, scope)
        path, only = children[0]
        is_node = isinstance(only, dict) and not self.is_expression(only)
        return self.node(only, path, scope) if is_node else self._placed(only, path, scope)

    def _slot(self, slot: Children, scope: Scope) -> str:
        if slot.form == "fragment":
            return self._fragment(slot.items, scope)
        if slot.form == "bare" and len(slot.items) == 1:
            return self._as_value(slot.items, scope)
        return layout.group("[", [self._as_value([item], scope) for item in slot.items], "]")

    def _fragment(self, children: list[tuple[JsonPath, Any]], scope: Scope) -> str:
        return layout.tag("", [], self._children(children, scope))

    def _children(self, children: list[tuple[JsonPath, Any]], scope: Scope) -> list[Child]:
        printed = []
        for path, child in _with_texts_joined(children):
            if isinstance(child, str):
                printed.append(Child(child, is_text=True))
            elif isinstance(child, dict) and not self.is_expression(child):
                printed.append(Child(self.node(child, path, scope)))
            else:
                printed.append(Child(self._mark(f"{{{self.value(child, path, scope)}}}", path)))
        return printed

    def _props(self, raw: Raw, path: JsonPath) -> dict[str, object]:
        """Gives a node's options, with its children in the props that receive them."""
        slots: dict[str, Children] = {}
        for at, child in listed(raw, "children", path):
            name = str(as_object(child).get("slot", "children"))
            slots.setdefault(name, Children(at)).items.append((at, child))
        node = Node("", None, dict(as_object(raw.get("options"))))
        for name, slot in slots.items():
            slot.items = list(_with_texts_joined(slot.items))
            first, dot, _ = name.partition(".")
            if dot and isinstance(given := node.props.get(first), str) and given.startswith(FIXTURE):
                node.props[first] = self._fixtures.get(given.removeprefix(FIXTURE), given)
            with suppress(SlotConflict):
                node.fill(name, slot)
        return node.props

    def node(self, raw: Raw, path: JsonPath, scope: Scope) -> str:
        type_, props = str(raw.get("type", "")), self._props(raw, path)
        own_tag: str | None
        if type_ == FRAGMENT and self._has_expressions:
            is_bare = raw.keys() <= {"type", "children", "slot"} and props.keys() <= {"children"}
            own_tag = "" if is_bare else self._dialect.react("Fragment")
        else:
            is_own = is_name(type_) and self._is_declared(type_.partition(".")[0], scope)
            own_tag = type_ if is_own and all(map(layout.is_identifier, type_.split("."))) else None
        element = self._dialect.element(raw, path, props, own_tag)
        children = self._own_children(element.props, scope) or element.children
        attributes = [*self._key_and_spread(raw, path, scope, element.leading)]
        for key, value in element.props.items():
            at = (*path, "options", key)
            code = self.value(value, at, scope)
            code = layout.spread_attribute(key, code) if key in element.reserved else layout.attribute(key, value, code)
            attributes.append(self._mark(code, value.path if isinstance(value, Children) else at))
        tag = self._mark(element.tag, (*path, "type" if "type" in raw else "story"))
        return self._mark(layout.tag(tag, attributes, children), path)

    def _own_children(self, props: dict[str, object], scope: Scope) -> list[Child]:
        """Takes the children out of the props."""
        slot = props.get("children")
        if not isinstance(slot, Children):
            return []
        del props["children"]
        # JSX would pass a single child bare.
        if slot.form == "list" and len(slot.items) == 1:
            return [Child(f"{{{self._slot(slot, scope)}}}")]
        return self._children(slot.items, scope)

    def _key_and_spread(self, raw: Raw, path: JsonPath, scope: Scope, leading: list[str]) -> Iterator[str]:
        if "key" in raw:
            at = (*path, "key")
            yield self._mark(layout.attribute("key", raw["key"], self.value(raw["key"], at, scope)), at)
        yield from leading
        if "spread" in raw:
            yield self._mark(f"{{...{self.value(raw['spread'], (*path, 'spread'), scope)}}}", (*path, "spread"))


def _with_texts_joined(children: list[tuple[JsonPath, Any]]) -> Iterator[tuple[JsonPath, Any]]:
    run: list[tuple[JsonPath, str]] = []
    for path, child in [*children, ((), None)]:
        if isinstance(child, str):
            run.append((path, child))
            continue
        if run:
            yield run[0][0], "".join(text for _, text in run)
            run = []
        if path:
            yield path, child


def _is_shorthand(parsed: Parsed[Any], text: str, mention: Mention) -> bool:
    """Tells whether a name is also its own key, as in `{ Icon }`."""
    if parsed.tree is None or text[: mention.start].rstrip()[-1:] not in ("{", ","):
        return False
    entry = syntax.Entry(syntax.Constant(mention.name), syntax.Name(mention.name, mention.start))
    return any(item == entry for item in syntax.walk(parsed.tree))


def _is_statements(text: str, scope: Scope) -> bool:
    """Tells whether an expression is only statements that can stand in the function around it."""
    parsed = parse_expression(text)
    if parsed.problems or not (text.startswith(STATEMENTS_START) and text.endswith(STATEMENTS_END)):
        return False
    match parsed.tree:
        case syntax.Call(syntax.Arrow(_, syntax.Body(statements)), ()):
            constants = (item for item in statements if isinstance(item, syntax.Const))
            return not any(name.name in scope for item in constants for name in syntax.bound_names(item.pattern))
    return False
