"""Copies a draft's JavaScript into a text of the spec.

JSX becomes names that stand for children, and forms that the subset lacks but can say another way are rewritten.
What is left outside the subset is for the checker to refuse.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from attrs import Factory, define
from tree_sitter import Node

from storyd.analysis.js import nodes
from storyd.analysis.js.nodes import field, is_a, parts, text
from storyd.analysis.tsx.names import unused
from storyd.analysis.tsx.printing import STAND_IN, STATEMENTS_END, STATEMENTS_START
from storyd.analysis.tsx.source import Copied, Source

_STEP = 2
_HOOK = re.compile(r"use[A-Z]\w*")
_EXITS = ("return_statement", "break_statement")
_OPERANDS = ("call_expression", "member_expression", "binary_expression", "as_expression")
_EFFECT = "Work values out from state with const, and change state in event handlers."
_HOOK_ADVICE = {
    "useState": "It belongs at the top of a top-level component, as const [value, setValue] = useState(...).",
    "useEffect": _EFFECT,
    "useLayoutEffect": _EFFECT,
    "useRef": "Keep the value in state. The DOM cannot be reached.",
    "useId": "Write the id as a string.",
    "useContext": "Pass the value as a prop.",
    "useNavigate": "Call navigate('page-id') with no hook.",
    "useRouter": "Call navigate('page-id') with no hook.",
}


class _Piece(NamedTuple):
    """Text that was copied from the byte `start`, or else a line break before a line of that `margin`."""

    text: str
    start: int | None = None
    margin: int | None = None


@define
class Text:
    """`holes` has the JSX that each name such as `$row` stands for."""

    code: str
    copies: list[Copied]
    holes: dict[str, Node] = Factory(dict)


def hook_name(call: Node | None, source: Source) -> str | None:
    """Gives `useX` for a call of `useX` or `React.useX`."""
    callee = field(call, "function") if is_a(call, "call_expression") else None
    names = nodes.dotted_name(callee)
    if callee is None or not names or names[:-1] not in ((), ("React",)) or not _HOOK.fullmatch(names[-1]):
        return None
    return names[-1] if len(names) > 1 or source.is_free(callee) else None


def bare(node: Node) -> Node:
    """Gives the expression inside parentheses."""
    while node.type == "parenthesized_expression" and (inner := nodes.first_part(node)) is not None:
        node = inner
    return node


def result_of(function: Node | None) -> Node | None:
    """Gives the expression that a function with no parameters returns, if it does nothing else."""
    body = field(function, "body") if is_a(function, *nodes.FUNCTIONS) and not nodes.parameters(function) else None
    if not is_a(body, "statement_block"):
        return body
    statements = parts(body)
    return nodes.first_part(statements[0]) if [item.type for item in statements] == ["return_statement"] else None


def _width(margin: str) -> int:
    return len(margin.expandtabs(_STEP))


def _hole_name(element: Node, fallback: str) -> str:
    parent = element.parent
    if parent is None or is_a(parent, "jsx_expression"):
        return fallback
    if parent.type in ("ternary_expression", "binary_expression"):
        is_else = field(parent, "alternative") == element or text(field(parent, "operator")) in ("||", "??")
        return "else" if is_else else "then"
    if parent.type == "pair" and (key := text(field(parent, "key"))).isalnum() and key.isascii():
        return key
    return "row" if nodes.called_name(parent.parent and parent.parent.parent) in ("map", "from") else fallback


def _case_body(case: Node) -> list[Node]:
    statements = [item for item in parts(case) if item != field(case, "value")]
    return parts(statements[0]) if [item.type for item in statements] == ["statement_block"] else statements


class TextWriter:
    """Writes one text. `note_name` is told of each name in it, and may refuse one by giving False."""

    def __init__(self, source: Source, note_name: Callable[[Node], bool], erased: frozenset[str], hole: str) -> None:
        self._source = source
        self._note_name = note_name
        self._erased = erased
        self._hole = hole
        self._pieces: list[_Piece] = []
        self._holes: dict[str, Node] = {}

    def of(self, node: Node, holes: dict[str, Node] | None = None) -> Text:
        """`holes` are those of a larger text that this one is a part of. It adds its own to them."""
        self._holes = {} if holes is None else holes
        self._node(node)
        return self._finished()

    def of_function(self, function: Node) -> Text:
        self._arrow(function)
        return self._finished()

    def of_result(self, function: Node) -> Text:
        self._result(function)
        return self._finished()

    def of_statements(self, statements: list[Node]) -> Text:
        margin = _width(self._source.margin(statements[0])) + _STEP
        self._add(STATEMENTS_START, statements[0])
        for statement in sorted(statements, key=lambda item: item.type != "function_declaration"):
            self._break(margin)
            self._shifted(statement, margin)
        self._break(margin - _STEP)
        self._add(STATEMENTS_END)
        return self._finished()

    def _add(self, code: str, at: Node | None = None) -> None:
        self._pieces.append(_Piece(code, at and at.start_byte))

    def _break(self, margin: int) -> None:
        while self._pieces and not self._pieces[-1].text.strip():
            self._pieces.pop()
        self._pieces.append(_Piece("", margin=margin))

    def _shifted(self, node: Node, margin: int) -> None:
        """Writes a statement as if its line had that margin."""
        first, shift = len(self._pieces), margin - _width(self._source.margin(node))
        self._node(node)
        for index, piece in enumerate(self._pieces[first:], first):
            if piece.margin is not None:
                self._pieces[index] = piece._replace(margin=max(piece.margin + shift, margin))

    def _gap(self, start: int, end: int) -> None:
        """Writes the white space between two tokens."""
        space = self._source.between(start, end)
        if "\n" in space:
            self._break(_width(space.rpartition("\n")[2]))
        elif space and self._pieces and self._pieces[-1].text.strip():
            self._add(space)

    def _finished(self) -> Text:
        pieces = self._pieces
        breaks = [(piece.margin, index) for index, piece in enumerate(pieces) if piece.margin is not None]
        least, first = min(breaks, default=(0, -1))
        # The lines of a call chain have no closing bracket that would show where the first one starts.
        if breaks and pieces[first + 1 :] and pieces[first + 1].text[:1] not in "})]":
            least -= _STEP
        written, copies, length = [], [], 0
        for piece in pieces:
            if piece.start is not None:
                copies.append(Copied(length, piece.start))
            written.append(piece.text if piece.margin is None else "\n" + " " * (piece.margin - least))
            length += len(written[-1])
        return Text("".join(written).rstrip(), copies, self._holes)

    def _node(self, node: Node) -> None:
        kind = node.type
        if kind == "comment":
            return
        if bare(node).type in nodes.JSX_ELEMENTS and not is_a(node.parent, "if_statement", "switch_statement"):
            name = "$" + _hole_name(node, self._hole)
            name = unused(f"{name}{len(self._holes) + 1}", self._holes) if name in self._holes else name
            self._holes[name] = bare(node)
            # In `return(<A />)` the parentheses were all that parted the words.
            self._add(" " + name if self._pieces and self._pieces[-1].text[-1:].isalpha() else name, node)
        elif not self._is_rewritten(node):
            self._copy(node)

    def _copy(self, node: Node) -> None:
        if not node.child_count or node.type == "string":
            self._add(text(node), node)
            return
        done = node.start_byte
        for child in node.children:
            if node.type in ("template_string", "template_literal_type"):
                self._add(self._source.between(done, child.start_byte))
            else:
                self._gap(done, child.start_byte)
            self._node(child)
            done = child.end_byte

    def _is_rewritten(self, node: Node) -> bool:
        kind = node.type
        if kind in ("identifier", "shorthand_property_identifier") and not self._note_name(node):
            self._add(STAND_IN if kind == "identifier" else f"{text(node)}: {STAND_IN}", node)
        elif kind == "type_identifier" and text(node) in self._erased:
            self._add("any", node)
        elif kind in ("let", "var"):
            self._add("const", node)
        elif kind in ("function_expression", "function_declaration", "method_definition"):
            return self._function(node)
        elif kind == "switch_statement":
            self._switch(node)
        elif kind == "call_expression" and (hook := hook_name(node, self._source)):
            self._hook(node, hook)
        else:
            return False
        return True

    def _function(self, node: Node) -> bool:
        if any(child.type in ("get", "set", "*") for child in node.children):
            return False
        name = text(field(node, "name"))
        before, after = {"function_declaration": (f"const {name} = ", ";"), "method_definition": (f"{name}: ", "")}.get(
            node.type, ("(", ")") if is_a(node.parent, *_OPERANDS) else ("", "")
        )
        self._add(before, node)
        self._arrow(node)
        self._add(after)
        return True

    def _arrow(self, function: Node) -> None:
        if nodes.has_keyword(function, "async"):
            self._add("async ", function)
        if (generic := field(function, "type_parameters")) is not None:
            # Without a comma, TSX would read a tag.
            self._add(f"<{', '.join(map(text, parts(generic)))},>", generic)
        for part in filter(None, (field(function, "parameters"), field(function, "return_type"))):
            self._node(part)
        self._add(" => ")
        self._node(field(function, "body") or function.children[-1])

    def _hook(self, call: Node, hook: str) -> None:
        function = nodes.first_argument(call)
        if function is None or hook not in ("useMemo", "useCallback"):
            advice = _HOOK_ADVICE.get(hook, "Write it with useState.")
            self._source.refuse(call, f"{hook} cannot be used here. {advice}")
            self._add(STAND_IN, call)
            return
        is_operand = not is_a(call.parent, "variable_declarator", "jsx_expression", "pair", "arguments")
        self._add("(" if is_operand else "", call)
        if hook == "useCallback":
            self._node(function)
        else:
            self._result(function)
        self._add(")" if is_operand else "")

    def _result(self, function: Node) -> None:
        if (result := result_of(function)) is not None:
            self._node(bare(result))
        else:
            self._add("(", function)
            self._node(function)
            self._add(")()")

    def _switch(self, node: Node) -> None:
        """Writes a chain of `if`s, which says the same as long as no case runs on into the next."""
        subject = bare(field(node, "value") or node)
        cases, margin = parts(field(node, "body")), _width(self._source.margin(node))
        labels: list[Node | None] = []
        keyword = "if"
        for case in cases:
            labels.append(field(case, "value"))
            body, is_last = _case_body(case), case == cases[-1]
            if not body and not is_last:
                continue
            if not is_last and (None in labels or body[-1].type not in _EXITS):
                self._source.refuse(case, "End each case with return or break, and put default last.")
            if None in labels:
                self._add("{" if keyword == "if" else " else {", case)
            else:
                self._test(keyword, subject, list(filter(None, labels)))
            for statement in (item for item in body if item.type != "break_statement"):
                self._break(margin + _STEP)
                self._shifted(statement, margin + _STEP)
            self._break(margin)
            self._add("}")
            labels, keyword = [], " else if"

    def _test(self, keyword: str, subject: Node, labels: list[Node]) -> None:
        self._add(f"{keyword} (", labels[0])
        for index, label in enumerate(labels):
            self._add(" || " if index else "")
            self._operand(subject)
            self._add(" === ")
            self._operand(label)
        self._add(") {")

    def _operand(self, node: Node) -> None:
        is_open = node.type in ("binary_expression", "ternary_expression", "as_expression", "arrow_function")
        self._add("(" if is_open else "")
        self._node(node)
        self._add(")" if is_open else "")
