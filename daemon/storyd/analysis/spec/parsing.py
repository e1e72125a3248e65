"""Parses the texts of a spec into the closed tree, and says what in them is outside the subset."""

import math
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from attrs import frozen
from tree_sitter import Node

from storyd.analysis.js import nodes
from storyd.analysis.js.nodes import field, parts
from storyd.analysis.js.parser import parse
from storyd.analysis.spec import syntax
from storyd.analysis.spec.envelope import MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_LENGTH
from storyd.analysis.spec.issues import quote
from storyd.analysis.spec.syntax import Constant, Name, Pattern, Statement, Term

_Tree = TypeVar("_Tree")

_KEPT_TEXTS = 4096
_NOTHING = Constant(None)
_KEYWORDS = {"true": Constant(True), "false": Constant(False), "null": _NOTHING}
_LINKS = ("member_expression", "subscript_expression", "call_expression")
_CASTS = ("as_expression", "satisfies_expression")
_PROTOTYPE_KEYS = frozenset({"__proto__", "constructor", "prototype"})
_OLD_OCTAL = re.compile(r"0[0-9_]")
_MAY_HIDE = re.compile(rb"/|--|import")
_LINE_END = re.compile(r"\r\n?")
_CHANGE = "Build the value in one expression, with spreads and ? :, or keep it in state and call its setter."
_LOOP = "A loop", "Use map, filter or reduce, or Array.from({ length: n }, (_, i) => ...)."
_FUNCTION = "This form of function", "Write an arrow function, such as (x) => x + 1."
_JSX = "JSX in an expression's text", 'Put a name such as $row here, and the nodes under the key "$row".'
_WAITING = "Waiting", "Show the busy state and the result with state."
# What each kind of syntax is called, and how to do without it.
_OUTSIDE = {
    "assignment_expression": ("An assignment", _CHANGE),
    "augmented_assignment_expression": ("An assignment", _CHANGE),
    "update_expression": ("An assignment", _CHANGE),
    "lexical_declaration": ("let", "Use const, with ? : where the value depends on something."),
    "variable_declaration": ("var", "Use const."),
    "new_expression": ("new", "Write a date as text, and use a list or an object in place of a Set or a Map."),
    "regex": ("A regular expression", "Use includes, startsWith, split or replaceAll with a string."),
    "switch_statement": ("switch", "Use if, ? : or an object to look the value up in."),
    "sequence_expression": ("The comma operator", "Write statements in braces: () => { a(); b(); }."),
    "comment": ("A comment", "Leave it out."),
    "html_comment": ("A comment", "Leave it out."),
    "import": ("import()", "Bring a type in with import type."),
    "await_expression": _WAITING,
    "async": _WAITING,
    **dict.fromkeys(("for_statement", "for_in_statement", "while_statement", "do_statement"), _LOOP),
    **dict.fromkeys(("function_expression", "function_declaration", "method_definition"), _FUNCTION),
    **dict.fromkeys(nodes.JSX_ELEMENTS, _JSX),
}


class Problem(NamedTuple):
    start: int
    code: str
    message: str


@frozen
class Mention:
    """A name that a text uses and does not declare.

    `members` are the plain keys after it, as `Tr` is in `Table.Tr`. `scope` has what the text declares around it.
    """

    name: str
    start: int
    members: tuple[str, ...]
    scope: frozenset[str]


@frozen
class Parsed(Generic[_Tree]):
    """`tree` is whole only if there are no problems. `methods` are the keys that are called, as `map` in `a.map()`.

    `is_typed` says that a parameter has a type.
    """

    tree: _Tree | None
    problems: tuple[Problem, ...] = ()
    mentions: tuple[Mention, ...] = ()
    methods: tuple[Name, ...] = ()
    is_typed: bool = False


class _TooDeep(Exception):
    pass


@lru_cache(maxsize=_KEPT_TEXTS)
def parse_expression(text: str) -> Parsed[Term]:
    def read(reader: _Reader, statement: Node) -> Term | None:
        group = nodes.first_part(statement)
        return reader.term(group) if group is not None and group.type == "parenthesized_expression" else None

    return _parse("(", text, ")", "one expression", read)


@lru_cache(maxsize=_KEPT_TEXTS)
def parse_parameter(text: str) -> Parsed[Pattern]:
    """Parses a name or a pattern, which may have a type and a default."""

    def read(reader: _Reader, statement: Node) -> Pattern | None:
        listed = field(nodes.first_part(statement), "parameters")
        if listed is None or listed.end_byte != statement.end_byte - len("=>0") or len(parts(listed)) != 1:
            return None
        reader.is_typed = field(parts(listed)[0], "type") is not None
        return next(iter(reader.parameters(parts(listed)).items), None)

    return _parse("(", text, ")=>0", "one name or pattern, such as { name, role }", read)


@lru_cache(maxsize=_KEPT_TEXTS)
def parse_type(text: str) -> Parsed[str]:
    def read(reader: _Reader, statement: Node) -> str | None:
        return text if statement.type == "type_alias_declaration" and not text.rstrip().endswith(";") else None

    return _parse("type T=", text, "", "one type", read)


@lru_cache(maxsize=_KEPT_TEXTS)
def parse_type_declaration(text: str) -> Parsed[tuple[Name, ...]]:
    """Parses an entry of `types`. Its tree is the names that it declares."""

    def read(reader: _Reader, statement: Node) -> tuple[Name, ...] | None:
        if statement.type in ("interface_declaration", "type_alias_declaration"):
            return (reader.name(field(statement, "name") or statement),)
        if statement.type != "import_statement" or not nodes.has_keyword(statement, "type"):
            return None
        # In `A as B`, only the last name is declared.
        names = (node for node in nodes.descendants(statement) if node.type == "identifier")
        return tuple(reader.name(node) for node in names if not nodes.is_a(node.next_sibling, "as"))

    return _parse("", text, "", "one interface, type or import type", read)


def _parse(
    before: str, text: str, after: str, expected: str, read: Callable[["_Reader", Node], _Tree | None]
) -> Parsed[_Tree]:
    """Parses a text within code that makes a statement of it. A text that breaks out of that code is refused."""
    if len(text) > MAX_EXPRESSION_LENGTH:
        message = f"This is longer than the limit of {MAX_EXPRESSION_LENGTH:,} characters. Move values into data."
        return Parsed(None, (Problem(0, "limit-exceeded", message),))
    source = f"{before}{text}{after}".encode()
    reader = _Reader(source, len(before))
    root, error = parse(source, jsx=True)
    if error is not None:
        start = min(reader.start(error), len(text))
        where = f"at {quote(text[start:])}" if text[start:].strip() else "at its end"
        return Parsed(None, (Problem(start, "expression-syntax", f"This must be {expected}, and breaks {where}."),))
    # These may also stand within a type, which is not read otherwise.
    for node in nodes.descendants(root) if _MAY_HIDE.search(source) else ():
        if node.type.endswith("comment") or (node.type == "import" and node.is_named):
            reader.refuse(node)
    try:
        tree = read(reader, parts(root)[0]) if len(parts(root)) == 1 else None
    except _TooDeep:
        message = f"This is nested deeper than the limit of {MAX_EXPRESSION_DEPTH} levels. Name a part of it."
        return Parsed(None, (Problem(0, "limit-exceeded", message),))
    if tree is None:
        return Parsed(None, (Problem(0, "expression-syntax", f"This must be {expected}."),))
    return Parsed(
        tree, tuple(sorted(set(reader.problems))), tuple(reader.mentions), tuple(reader.methods), reader.is_typed
    )


class _Reader:
    def __init__(self, source: bytes, margin: int) -> None:
        self.problems: list[Problem] = []
        self.mentions: list[Mention] = []
        self.methods: list[Name] = []
        self.is_typed = False
        self._source = source
        self._is_ascii = source.isascii()
        self._margin = margin
        self._scope: frozenset[str] = frozenset()
        self._depth = 0

    def start(self, node: Node) -> int:
        offset = node.start_byte if self._is_ascii else len(self._source[: node.start_byte].decode(errors="ignore"))
        return max(offset - self._margin, 0)

    def name(self, node: Node) -> Name:
        return Name(nodes.text(node), self.start(node))

    def refuse(self, node: Node, what: str | None = None, advice: str = "") -> Constant:
        if what is None:
            what, advice = _OUTSIDE.get(node.type, (quote(nodes.text(node)), ""))
        message = f"{what} is outside the JavaScript that a mockup may use. {advice}".rstrip()
        self.problems.append(Problem(self.start(node), "expression-unsupported", message))
        return _NOTHING

    def _nested(self, read: Callable[[Node], _Tree], node: Node | None) -> _Tree:
        assert node is not None, "a tree with no errors has every required part"
        self._depth += 1
        if self._depth > MAX_EXPRESSION_DEPTH:
            raise _TooDeep
        tree = read(node)
        self._depth -= 1
        return tree

    def term(self, node: Node | None) -> Term:
        return self._nested(self._term, node)

    def _term(self, node: Node) -> Term:
        kind = node.type
        if kind in ("identifier", "shorthand_property_identifier", "undefined"):
            return self._mention(node, ())
        if kind in _KEYWORDS:
            return _KEYWORDS[kind]
        if kind in (*_LINKS, "non_null_expression"):
            links = self._link(node, ())
            return syntax.Chain(links) if _has_optional_link(node) else links
        if kind in (*_CASTS, "parenthesized_expression"):
            return self.term(nodes.first_part(node))
        if kind == "ternary_expression":
            return syntax.Conditional(*(self.term(field(node, n)) for n in ("condition", "consequence", "alternative")))
        if kind in ("unary_expression", "binary_expression"):
            return self._operation(node)
        if kind == "arrow_function":
            return self._arrow(node)
        return self._literal(node)

    def _literal(self, node: Node) -> Term:
        if node.type == "string":
            return Constant(nodes.string_value(node))
        if node.type == "number":
            return self._number(node)
        if node.type == "template_string":
            return syntax.Template(tuple(map(self._template_part, node.named_children)))
        if node.type == "object":
            return syntax.ObjectOf(tuple(map(self._entry, parts(node))))
        if node.type != "array":
            return self.refuse(node)
        if None in _with_gaps(node):
            self.refuse(node, "A list with a gap", "Write undefined there.")
        return syntax.ListOf(self._items(node))

    def _mention(self, node: Node, members: tuple[str, ...]) -> Name:
        name = self.name(node)
        if "\\" in name.name:
            self.refuse(node, "An escape in a name")
        elif name.name not in self._scope:
            self.mentions.append(Mention(name.name, name.start, members, self._scope))
        return name

    def _number(self, node: Node) -> Constant:
        written = nodes.text(node).lower()
        try:
            value = float(int(written, 0) if written.startswith(("0x", "0o", "0b")) else written)
        except (ValueError, OverflowError):
            value = math.inf
        if math.isinf(value) or _OLD_OCTAL.match(written):
            return self.refuse(node)
        return Constant(int(value) if value.is_integer() and value <= 2**53 else value)

    def _template_part(self, node: Node) -> Term:
        if node.type == "template_substitution":
            return self.term(nodes.first_part(node))
        return Constant(nodes.unescape(_LINE_END.sub("\n", nodes.text(node))))

    def _items(self, node: Node | None) -> tuple[Term | syntax.Spread, ...]:
        return tuple(self._spread(item) if item.type == "spread_element" else self.term(item) for item in parts(node))

    def _spread(self, node: Node) -> syntax.Spread:
        return syntax.Spread(self.term(nodes.first_part(node)))

    def _entry(self, node: Node) -> syntax.Entry | syntax.Spread:
        if node.type == "spread_element":
            return self._spread(node)
        if node.type == "shorthand_property_identifier":
            return syntax.Entry(self._key(node), self.term(node))
        if node.type != "pair":
            return syntax.Spread(self.refuse(node))
        return syntax.Entry(self._key(field(node, "key")), self.term(field(node, "value")))

    def _key(self, node: Node | None) -> Term:
        """Reads the key of an entry or a member: a bare word, or any term."""
        assert node is not None
        if "property_identifier" in node.type:
            key: Term = Constant(nodes.unescape(nodes.text(node)))
        else:
            key = self.term(nodes.first_part(node) if node.type == "computed_property_name" else node)
        if isinstance(key, Constant) and key.value in _PROTOTYPE_KEYS:
            self.refuse(node, f"The key {quote(key.value)}")
        return key

    def _link(self, node: Node, members: tuple[str, ...]) -> Term:
        """Reads a member or a call, and those that lead to it. `members` are the plain keys that follow."""
        if node.type == "identifier":
            return self._mention(node, members)
        if node.type == "non_null_expression":
            return self._nested(lambda inner: self._link(inner, members), nodes.first_part(node))
        if node.type not in _LINKS:
            return self._term(node)
        if node.type == "call_expression":
            return self._call(node)
        word = field(node, "property")
        followed = () if word is None else (nodes.text(word), *members)
        holder = self._nested(lambda inner: self._link(inner, followed), field(node, "object"))
        return syntax.Member(holder, self._key(word or field(node, "index")), _is_optional(node))

    def _call(self, node: Node) -> Term:
        if not nodes.is_a(field(node, "arguments"), "arguments"):
            return self.refuse(node, "A tagged template")
        callee = self._nested(lambda inner: self._link(inner, ()), field(node, "function"))
        if (word := field(nodes.unwrap(field(node, "function")), "property")) is not None:
            self.methods.append(self.name(word))
        return syntax.Call(callee, self._items(field(node, "arguments")), _is_optional(node))

    def _operation(self, node: Node) -> Term:
        sign = field(node, "operator") or node
        operator, is_unary = nodes.text(sign), node.type == "unary_expression"
        if operator not in (syntax.UNARY_OPERATORS if is_unary else syntax.BINARY_OPERATORS):
            self.refuse(sign, f"The operator {operator}")
        if is_unary:
            return syntax.Unary(operator, self.term(field(node, "argument")))
        return syntax.Binary(operator, self.term(field(node, "left")), self.term(field(node, "right")))

    def _declare(self, patterns: Iterable[Node | None]) -> None:
        for name in (name for pattern in patterns for name in nodes.pattern_names(pattern)):
            self._scope |= {nodes.text(name)}

    def _arrow(self, node: Node) -> Term:
        if node.children[0].type == "async":
            self.refuse(node.children[0])
        outer = self._scope
        self._declare(nodes.parameters(node))
        single, body = field(node, "parameter"), field(node, "body")
        parameters = self.parameters([single] if single else parts(field(node, "parameters")))
        arrow = syntax.Arrow(parameters, self._body(body) if nodes.is_a(body, "statement_block") else self.term(body))
        self._scope = outer
        return arrow

    def parameters(self, listed: Iterable[Node | None]) -> syntax.ListPattern:
        items: list[Pattern | None] = []
        for node in listed:
            target = field(node, "pattern") or node
            if nodes.is_a(target, "rest_pattern"):
                return syntax.ListPattern(tuple(items), self._pattern(nodes.first_part(target)))
            item, default = None if node is None else self._pattern(target), field(node, "value")
            items.append(syntax.Default(item, self.term(default)) if item and default else item)
        return syntax.ListPattern(tuple(items))

    def _pattern(self, node: Node | None) -> Pattern:
        return self._nested(self._read_pattern, node)

    def _read_pattern(self, node: Node) -> Pattern:
        if node.type in ("assignment_pattern", "object_assignment_pattern"):
            return syntax.Default(self._pattern(field(node, "left")), self.term(field(node, "right")))
        if node.type == "array_pattern":
            return self.parameters(_with_gaps(node))
        if node.type == "object_pattern":
            fields = tuple(self._field(member) for member in parts(node) if member.type != "rest_pattern")
            rest = next((member for member in parts(node) if member.type == "rest_pattern"), None)
            return syntax.ObjectPattern(fields, rest and self._pattern(nodes.first_part(rest)))
        name = self.name(node)
        if node.type not in ("identifier", "shorthand_property_identifier_pattern") or "\\" in name.name:
            self.refuse(node)
        elif name.name.startswith("$"):
            self.refuse(node, "Declaring a name that starts with $", "Such names stand for children.")
        return name

    def _field(self, node: Node) -> syntax.Field:
        key = field(node, "key") or field(node, "left") or node
        return syntax.Field(self._key(key), self._pattern(field(node, "value") or node))

    def _body(self, node: Node | None) -> syntax.Body:
        outer = self._scope
        for statement in parts(node):
            if statement.type in ("lexical_declaration", "variable_declaration"):
                self._declare(field(declarator, "name") for declarator in parts(statement))
            elif statement.type == "function_declaration":
                self._declare([field(statement, "name")])
        statements: list[Statement] = []
        for statement in parts(node):
            if nodes.text(field(statement, "kind")) == "const" and statement.type == "lexical_declaration":
                statements += map(self._const, parts(statement))
            else:
                statements.append(self._nested(self._statement, statement))
        self._scope = outer
        return syntax.Body(tuple(statements))

    def _const(self, node: Node) -> Statement:
        value = field(node, "value")
        if value is None:
            return self.refuse(node, "A const with no value")
        return syntax.Const(self._pattern(field(node, "name")), self.term(value))

    def _statement(self, node: Node) -> Statement:
        value = nodes.first_part(node)
        if node.type in ("statement_block", "empty_statement"):
            return self._body(node)
        if node.type == "expression_statement":
            return self.term(value)
        if node.type == "return_statement":
            return syntax.Return(value and self.term(value))
        if node.type != "if_statement":
            return self.refuse(node)
        test, then = self.term(field(node, "condition")), self._nested(self._statement, field(node, "consequence"))
        otherwise = nodes.first_part(field(node, "alternative"))
        return syntax.If(test, then, otherwise and self._nested(self._statement, otherwise))


def _is_optional(link: Node) -> bool:
    return any(child.type in ("optional_chain", "?.") for child in link.children)


def _has_optional_link(node: Node | None) -> bool:
    while node is not None and node.type in (*_LINKS, "non_null_expression"):
        if _is_optional(node):
            return True
        node = nodes.first_part(node)
    return False


def _with_gaps(listed: Node) -> list[Node | None]:
    """Gives the items of a list or its pattern, with None for each that is skipped, as in `[, second]`."""
    items: list[Node | None] = []
    for before, token in zip(listed.children, listed.children[1:], strict=False):
        if token.type == "," and before.type in ("[", ","):
            items.append(None)
        elif token.is_named and token.type != "comment":
            items.append(token)
    return items
