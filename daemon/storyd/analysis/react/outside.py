"""The part of a script on which other files' types can depend."""

import re

from tree_sitter import Node

from storyd.analysis.js import nodes
from storyd.analysis.js.module import Module
from storyd.analysis.react.component import wrapped

_DECLARED = re.compile(
    rb"(?:(?:export|default|declare|async|abstract|const)\s+)*"
    rb"(?:function|class|interface|type|enum|namespace|module)[\s*]+([\w$\x80-\xff]+)"
)
_WORD = re.compile(r"[\w$]+")
_NO_DECLARATIONS = ("comment", "import_statement", "empty_statement")


def without_component_bodies(module: Module) -> bytes:
    """Leaves out the body of each top-level function that ends in JSX. No edit in there changes a prop's type."""
    return _between(module.source, 0, len(module.source), _bodies(module))


def words_in(code: str) -> set[str]:
    return set(_WORD.findall(code))


def declaring_code(module: Module) -> dict[str, str]:
    """Gives all the statements that declare or change each top-level name, with their comments and without bodies.

    The default export is under `default`.
    """
    bodies, start = _bodies(module), 0
    owners: dict[Node, set[str]] = {}
    for name, binding in (*module.bindings.items(), *module.types.items()):
        owners.setdefault(binding.statement, set()).add(name)
    if export := module.exports.get("default"):
        owners.setdefault(export.statement, set()).add("default")
    found: dict[str, str] = {}
    for statement in module.root.named_children:
        if statement.type not in _NO_DECLARATIONS:
            code = _between(module.source, start, statement.end_byte, bodies).decode(errors="replace").strip()
            for name in owners.get(statement, set()) | _also_about(module, statement, code):
                found[name] = f"{found.get(name, '')}{code}\n"
        if statement.type != "comment":
            start = statement.end_byte
    return found


def _also_about(module: Module, statement: Node, code: str) -> set[str]:
    """An overload or a second interface adds to a name, and a statement that runs may change any that it spells."""
    head = _DECLARED.match(module.source, statement.start_byte, statement.end_byte)
    if head:
        return {head[1].decode(errors="replace")}
    is_declaration = statement.type.endswith("_declaration") or statement.type == "export_statement"
    return set() if is_declaration else words_in(code) & {*module.bindings, *module.imports}


def _between(source: bytes, start: int, end: int, holes: list[tuple[int, int]]) -> bytes:
    pieces = []
    for hole_start, hole_end in holes:
        if start <= hole_start < end:
            pieces.append(source[start:hole_start])
            start = hole_end
    return b"\0".join([*pieces, source[start:end]])


def _bodies(module: Module) -> list[tuple[int, int]]:
    if module.syntax_error(""):
        return []
    values = [item.value for item in module.bindings.values()] + [item.value for item in module.exports.values()]
    return sorted({(body.start_byte, body.end_byte) for body in map(_component_body, values) if body is not None})


def _component_body(value: Node | None) -> Node | None:
    function = nodes.unwrap(value)
    while function is not None and function.type not in nodes.FUNCTIONS:
        function = wrapped(function)
    body = result = nodes.field(function, "body")
    if nodes.is_a(body, "statement_block"):
        returns = [statement for statement in nodes.parts(body) if statement.type == "return_statement"]
        result = nodes.first_part(returns[-1]) if returns else None
    result = nodes.unwrap(result)
    outcomes = [result, *map(nodes.unwrap, nodes.parts(result) if nodes.is_a(result, "ternary_expression") else ())]
    return body if any(nodes.is_a(outcome, *nodes.JSX_ELEMENTS) for outcome in outcomes) else None
