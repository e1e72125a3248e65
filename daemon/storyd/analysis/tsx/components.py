"""Reads a draft's functions as pages and parts, and its constants and state as declarations."""

from typing import Any

from tree_sitter import Node

from storyd.analysis.js import nodes
from storyd.analysis.js.nodes import field, is_a, parts, text
from storyd.analysis.js.scopes import free_references
from storyd.analysis.spec.declarations import setter_of
from storyd.analysis.tsx.elements import ElementReader, is_data
from storyd.analysis.tsx.javascript import bare, hook_name, result_of
from storyd.analysis.tsx.names import unused
from storyd.analysis.tsx.printing import STAND_IN, Raw
from storyd.analysis.tsx.source import Source

TYPES = ("interface_declaration", "type_alias_declaration")
VARIABLES = ("lexical_declaration", "variable_declaration")

_FUNCTION = "function_declaration"
_STATE_FORM = "Write state as const [value, setValue] = useState(...)."


def function_behind(value: Node | None) -> Node | None:
    """Gives the function that a value is, also inside `memo(...)`."""
    value = nodes.unwrap(value)
    if nodes.called_name(value) == "memo":
        return function_behind(nodes.first_argument(value))
    return value if is_a(value, *nodes.FUNCTIONS) else None


def _names_of(declaration: Node) -> set[str]:
    return set(map(text, nodes.pattern_names(field(declaration, "name"))))


def _in_working_order(declarations: list[Node]) -> list[Node]:
    """Moves each function before its first user, as JavaScript lets it be called before it is declared."""
    functions = {text(field(item, "name")): item for item in declarations if item.type == _FUNCTION}
    ordered: dict[Node, None] = {}

    def add(declaration: Node) -> None:
        functions.pop(text(field(declaration, "name")), None)
        for name in map(text, free_references(declaration)) if functions else ():
            if name in functions:
                add(functions[name])
        ordered[declaration] = None

    for declaration in declarations:
        add(declaration)
    return list(ordered)


def _hoistable(statements: list[Node]) -> list[Node]:
    """Gives the functions among statements, unless one of them needs a constant that is declared there."""
    late = {name for item in statements if item.type in VARIABLES for part in parts(item) for name in _names_of(part)}
    functions = [item for item in statements if item.type == _FUNCTION]
    return [] if any(text(name) in late for item in functions for name in free_references(item)) else functions


class ComponentReader:
    """Adds the types that it meets to `types`."""

    def __init__(self, source: Source, elements: ElementReader, types: list[Any]) -> None:
        self._source = source
        self._put = source.put
        self._elements = elements
        self._types = types

    def add_type(self, declaration: Node) -> None:
        self._elements.put_text(self._types, None, declaration)
        self._types[-1] = self._types[-1].removesuffix(";")

    def read(self, function: Node, holder: Raw, props_type: Node | None = None) -> Raw:
        """Gives a page or a part its `params`, `locals` and `tree`."""
        generic = parts(field(function, "type_parameters"))
        self._elements.type_parameters = frozenset(text(field(item, "name")) for item in generic)
        if nodes.has_keyword(function, "async"):
            self._source.refuse(function, "A component cannot be async. Put its data in constants.")
        self._read_parameter(function, holder, props_type)
        body = field(function, "body") or function
        declarations, ending = self._split(body) if body.type == "statement_block" else ([], [])
        if declarations:
            self._put(holder, "locals", self.declarations(declarations, has_state=True), body)
        if body.type != "statement_block" or not ending:
            tree = self._elements.tree(None if body.type == "statement_block" else body)
        elif ending[0].type == "return_statement" and len(ending) == 1:
            tree = self._elements.tree(nodes.first_part(ending[0]))
        else:
            statements = self._elements.expression(self._elements.writer().of_statements(ending), ending[0])
            tree = self._put([], None, statements, ending[0])
        if body.type == "statement_block" and not ending:
            self._source.refuse(function, "This component returns nothing. Return its JSX, or null.")
        self._elements.type_parameters = frozenset()
        return self._put(holder, "tree", tree, body)

    def _read_parameter(self, function: Node, holder: Raw, props_type: Node | None) -> None:
        listed = list(filter(None, [field(function, "parameter")])) or parts(field(function, "parameters"))
        for extra in listed[1:2]:
            self._source.refuse(extra, "A component takes one parameter, which holds its props.")
        if listed:
            self._elements.put_text(holder, "params", listed[0])
        if listed and props_type is not None and field(listed[0], "type") is None:
            holder["params"] += f": {self._elements.writer().of(props_type).code}"

    def _split(self, body: Node) -> tuple[list[Node], list[Node]]:
        """Gives the declarations that come before any other statement, and the statements from there on."""
        declarations: list[Node] = []
        ending: list[Node] = []
        for statement in parts(body):
            call = nodes.first_part(statement) if statement.type == "expression_statement" else None
            if statement.type in TYPES:
                self.add_type(statement)
            elif call is not None and hook_name(call, self._source):
                # Only for the problem that it reports.
                self._elements.writer().of(call)
            elif not ending and statement.type in (*VARIABLES, _FUNCTION):
                declarations += [statement] if statement.type == _FUNCTION else parts(statement)
            elif statement.type != "empty_statement":
                ending.append(statement)
        functions = _hoistable(ending)
        return declarations + functions, [item for item in ending if item.type != _FUNCTION or not functions]

    def declarations(self, declarations: list[Node], *, has_state: bool) -> list[Any]:
        found: list[Any] = []
        for declaration in _in_working_order(declarations):
            value = field(declaration, "value")
            if has_state and value is not None and hook_name(bare(value), self._source) == "useState":
                raw = self._state(declaration, bare(value))
            else:
                raw = self._constant(declaration, value)
            self._put(found, None, raw, declaration)
        return found

    def _constant(self, declaration: Node, value: Node | None) -> Raw:
        raw: Raw = {}
        self._elements.put_text(raw, "const", field(declaration, "name") or declaration)
        if declaration.type == _FUNCTION:
            function = self._elements.expression(self._elements.writer().of_function(declaration), declaration)
            return self._put(raw, "value", function, declaration)
        if value is None:
            self._source.refuse(declaration, "A name needs its value at once. Use ? : where that depends on something.")
            return self._put(raw, "value", {"$": STAND_IN}, declaration)
        type_ = nodes.first_part(field(declaration, "type"))
        if hook_name(value, self._source) == "useMemo":
            type_ = type_ or nodes.first_part(field(value, "type_arguments"))
            value = result_of(nodes.first_argument(value)) or value
        inner = parts(value)[0] if value.type == "as_expression" and value.children[-1].type == "const" else None
        if type_ is not None:
            self._elements.put_text(raw, "type", type_)
        elif inner is not None and is_data(inner):
            raw["type"], value = "const", inner
        return self._put(raw, "value", self._elements.value(value), value)

    def _state(self, declaration: Node, call: Node) -> Raw:
        pattern = field(declaration, "name") or declaration
        form = "".join(
            "n" if item.type == "identifier" else item.type for item in pattern.children if not item.is_extra
        )
        if form.replace(",]", "]") not in ("[n,n]", "[n]", "[,n]"):
            self._source.refuse(pattern, _STATE_FORM)
            return self._put({"const": text(pattern)}, "value", {"$": STAND_IN}, declaration)
        names = parts(pattern)
        # A name that the draft leaves out is made up.
        state = unused("state", self._source.words) if form[1] == "," else text(names[0])
        raw: Raw = self._put({}, "state", state, names[0])
        self._source.words.add(state)
        setter = text(names[-1]) if ",n" in form else unused(setter_of(raw) or "", self._source.words)
        if setter != setter_of(raw):
            self._put(raw, "setter", setter, names[-1])
        if (type_ := nodes.first_part(field(call, "type_arguments"))) is not None:
            self._elements.put_text(raw, "type", type_)
        return self._put(raw, "value", self._initial(nodes.first_argument(call)), nodes.first_argument(call) or call)

    def _initial(self, given: Node | None) -> object:
        if given is None:
            return {"$": "undefined"}
        value = result_of(given) or given
        if value.type not in nodes.FUNCTIONS:
            return self._elements.value(value)
        # React calls a function to get the first value.
        return self._elements.expression(self._elements.writer().of_result(given), given)
