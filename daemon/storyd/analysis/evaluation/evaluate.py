"""Follows constants, imports, spreads and plain helper functions to the value behind an expression."""

from collections.abc import Callable, Iterator, Mapping

from attrs import evolve
from tree_sitter import Node

from storyd.analysis.evaluation.values import (
    LOCAL,
    SPREAD,
    UNDEFINED,
    UNKNOWN,
    Expr,
    File,
    Record,
    Value,
    as_string,
    is_function,
    is_primitive,
)
from storyd.analysis.index.csf import is_factory_call
from storyd.analysis.js import nodes
from storyd.analysis.js.module import NAMESPACE, Import
from storyd.analysis.js.nodes import field, is_a, parts, text
from storyd.analysis.js.writes import written_keys
from storyd.analysis.single_file import EXTENSIONS

_CONSTANTS: dict[str, Value] = {"true": True, "false": False, "null": None, "undefined": UNDEFINED}
_IDENTITIES = ("defineComponent", "defineNuxtComponent", "markRaw", "freeze", "dedupeMixin", "dedupingMixin")
_FACTORY_VIEWS = ("input", "composed")
_HOLDS_STATEMENTS = ("_statement", "statement_block", "_clause", "switch_body", "switch_case", "switch_default")
_MOST_LINKS = 32
_MAX_DEPTH = 40
_LONGEST_VALUE = 200_000


def evaluate(value: Value, depth: int = 0) -> Value:
    """What a value comes to. An expression that cannot be followed any further is its own result."""
    return list(trail(value, depth))[-1]


def trail(value: Value, depth: int = 0) -> Iterator[Value]:
    """The value, and each one that it leads to."""
    yield value
    for _ in range(_MOST_LINKS):
        if not isinstance(value, Expr) or (value := step(value, depth)) is UNKNOWN:
            return
        yield value


def step(expr: Expr, depth: int = 0) -> Value:
    """The next thing that an expression stands for, or UNKNOWN."""
    expr.file.files.steps -= 1
    if depth > _MAX_DEPTH or expr.file.files.steps < 0:
        return UNKNOWN
    inner = nodes.unwrap(expr.node)
    if inner != expr.node:
        return expr.at(inner)
    if expr.node.type in _CONSTANTS:
        return _CONSTANTS[expr.node.type]
    rule = _RULES.get(expr.node.type)
    return rule(expr, depth + 1) if rule else UNKNOWN


def record(value: Value) -> Record:
    """An object's members. Anything else that is defined counts as one spread that cannot be followed."""
    return _spread(value, 0)


def string(value: Value) -> str | None:
    found = evaluate(value)
    return found if isinstance(found, str) else None


def elements(value: Value) -> list[Value] | None:
    found = evaluate(value)
    return found if isinstance(found, list) else [] if found is UNDEFINED else None


def truth(value: Value, depth: int = 0) -> bool | None:
    found = evaluate(value, depth)
    if is_primitive(found):
        return found is not UNDEFINED and bool(found)
    return True if isinstance(found, Record | list) or is_function(found) else None


def member(owner: Value, key: str, depth: int = 0) -> Value:
    found = evaluate(owner, depth)
    if isinstance(found, File):
        return exported(found, key, depth)
    if isinstance(found, list | str) and key == "length":
        return len(found)
    if isinstance(found, list) and key.isdecimal():
        return found[int(key)] if int(key) < len(found) else UNDEFINED
    if not isinstance(found, Record):
        return UNDEFINED if found is UNDEFINED or found is None else UNKNOWN
    for name in reversed(found.members):
        if name == key or name.startswith(SPREAD):
            return found.members[name] if name == key else UNKNOWN
    return found if key in _FACTORY_VIEWS and found.origin and is_factory_call(found.origin.node) else UNDEFINED


def exported(file: File, name: str, depth: int = 0, seen: frozenset[tuple[str, str]] = frozenset()) -> Value:
    if name == NAMESPACE:
        return file
    file.files.steps -= 1
    if (file.path, name) in seen or len(seen) > _MOST_LINKS or file.files.steps < 0:
        return UNKNOWN
    seen |= {(file.path, name)}
    export = file.module.exports.get(name)
    if export is None and name == "default":
        # A single-file component is its own default export.
        return Expr(file, file.module.root) if file.path.endswith(EXTENSIONS) else UNKNOWN
    if export is None:
        others = filter(None, map(file.imported, file.module.star_exports))
        return next(
            (found for other in others if (found := exported(other, name, depth, seen)) is not UNKNOWN), UNKNOWN
        )
    if origin := export.origin or file.module.imports.get(export.local or ""):
        return _imported(file, origin, depth, seen)
    return top_level(file, export.local, depth) if export.local else file.at(export.value)


def _imported(file: File, origin: Import, depth: int, seen: frozenset[tuple[str, str]] = frozenset()) -> Value:
    other = file.imported(origin.specifier)
    return exported(other, origin.name, depth, seen) if other else UNKNOWN


def top_level(file: File, name: str, depth: int = 0) -> Value:
    module = file.module
    binding = module.bindings.get(name)
    if binding is None:
        return _imported(file, module.imports[name], depth) if name in module.imports else UNKNOWN
    value: Value = UNKNOWN if binding.value is None else Expr(file, binding.value)
    if is_a(binding.value, *nodes.CLASSES):
        return value
    assignments = module.assignments.get(name, ())
    is_variable = text(binding.declaration.parent).startswith("let") and binding.declaration != binding.value
    if is_variable or len(module.modifications.get(name, ())) > len(assignments):
        return UNKNOWN
    if not assignments or not isinstance(value, Expr):
        return value
    base = evaluate(value, depth + 1) if is_a(nodes.unwrap(value.node), "object", "call_expression") else value
    assigned = Record({item.key: file.at(item.value) for item in assignments}, value)
    return base.merged(assigned) if isinstance(base, Record) else assigned


def bind(pattern: Node | None, value: Value, place: Expr, depth: int = 0) -> dict[str, Value]:
    """The names that a parameter or a declaration gives to a value and its parts."""
    if is_a(pattern, "identifier", "shorthand_property_identifier_pattern"):
        return {text(pattern): value}
    if is_a(pattern, "required_parameter", "optional_parameter", "assignment_pattern", "object_assignment_pattern"):
        fallback = field(pattern, "value") or field(pattern, "right")
        given = place.at(fallback) if fallback and evaluate(value, depth) is UNDEFINED else value
        return bind(field(pattern, "pattern") or field(pattern, "left"), given, place, depth)
    bound: dict[str, Value] = dict.fromkeys(map(text, nodes.pattern_names(pattern)), UNKNOWN)
    whole = evaluate(value, depth)
    if is_a(pattern, "array_pattern") and isinstance(whole, list) and ",," not in text(pattern).replace(" ", ""):
        for index, part in enumerate(parts(pattern)):
            bound |= bind(part, member(whole, str(index)), place, depth)
    if not is_a(pattern, "object_pattern") or not isinstance(whole, Record):
        return bound
    rest = dict(whole.members)
    for part in parts(pattern):
        if part.type == "rest_pattern":
            return bound | {text(nodes.first_part(part)): Record(rest)}
        key = nodes.key_name(field(part, "key") or field(part, "left") or part) or ""
        rest.pop(key, None)
        inside = evolve(place, scope={**place.scope, **bound})
        bound |= bind(field(part, "value") or part, member(whole, key, depth), inside, depth)
    return bound


def with_parameters(function: Expr, arguments: list[Value], depth: int = 0) -> dict[str, Value]:
    """The scope at the start of a function's body."""
    scope = dict(function.scope)
    single = field(function.node, "parameter")
    for index, pattern in enumerate([single] if single else parts(field(function.node, "parameters"))):
        given = arguments[index] if index < len(arguments) else UNDEFINED
        scope |= bind(pattern, given, evolve(function, scope=scope), depth)
    return scope


def body_of(function: Node) -> tuple[list[Node], Node | None]:
    """A function's statements, and the expression that it ends by returning. None if it may return earlier."""
    body = field(function, "body")
    if body is None or body.type != "statement_block":
        return [], body
    *statements, last = [part for part in parts(body) if part.type != "empty_statement"] or [body]
    if last.type != "return_statement" or any(
        _may_return(item) for item in statements if item.type.endswith("_statement")
    ):
        return parts(body), None
    return statements, nodes.first_part(last)


def _may_return(statement: Node) -> bool:
    pending = [statement]
    while pending:
        node = pending.pop()
        if node.type == "return_statement":
            return True
        pending += [part for part in node.named_children if part.type.endswith(_HOLDS_STATEMENTS)]
    return False


def is_written(name: str, body: Node) -> bool:
    mentions = (node for node in nodes.descendants(body) if node.type == "identifier" and text(node) == name)
    return any(written_keys(mention) is not None for mention in mentions)


def constants(statement: Node, place: Expr, depth: int = 0) -> Mapping[str, Value]:
    """What a statement in a function declares. A name that the function goes on to change is UNKNOWN."""
    if statement.type.endswith("_declaration") and (name := field(statement, "name")) is not None:
        return {text(name): place.at(statement)}
    found: dict[str, Value] = {}
    for item in parts(statement) if is_a(statement, "lexical_declaration", "variable_declaration") else ():
        found |= bind(field(item, "name"), place.at(field(item, "value")), place, depth)
    body = statement.parent or statement
    return {name: UNKNOWN if is_written(name, body) else value for name, value in found.items()}


def callable_behind(value: Value, depth: int = 0) -> Expr | None:
    """A function, even one that has been given members, as a story is given its args."""
    found = evaluate(value, depth)
    if isinstance(found, Record) and found.origin is not None:
        found = evaluate(found.origin, depth + 1)
    return found if isinstance(found, Expr) and is_function(found) else None


def call(function: Value, arguments: list[Value], depth: int = 0) -> Value:
    """What a function returns, if it only declares constants on the way there."""
    callee = callable_behind(function, depth)
    if callee is None or nodes.has_keyword(callee.node, "async"):
        return UNKNOWN
    statements, returned = body_of(callee.node)
    if returned is None or not all(statement.type.endswith("_declaration") for statement in statements):
        return UNKNOWN
    place = Expr(callee.file, returned, scope := with_parameters(callee, arguments, depth))
    for statement in statements:
        scope |= constants(statement, place, depth)
    return place


def _name(expr: Expr, depth: int) -> Value:
    name = text(expr.node)
    if name in expr.scope:
        return UNKNOWN if expr.scope[name] is LOCAL else expr.scope[name]
    return top_level(expr.file, name, depth)


def _number(expr: Expr, depth: int) -> Value:
    digits = text(expr.node)
    if digits.isdecimal() and len(digits) < 16:
        return int(digits)
    return float(digits) if digits.replace(".", "", 1).isdecimal() and str(float(digits)) == digits else UNKNOWN


def _joined(pieces: list[Value], depth: int, separator: str = "") -> Value:
    found = []
    for piece in pieces:
        if not is_primitive(value := evaluate(piece, depth)):
            return UNKNOWN
        found.append(as_string(value))
    return separator.join(found) if sum(map(len, found)) < _LONGEST_VALUE else UNKNOWN


def template_pieces(template: Expr) -> list[Value]:
    """The text and the substitutions of a template literal, in order."""
    return [
        template.at(nodes.first_part(part)) if part.type == "template_substitution" else nodes.unescape(text(part))
        for part in parts(template.node)
    ]


def _array(expr: Expr, depth: int) -> Value:
    found: list[Value] = []
    for part in parts(expr.node):
        spread = evaluate(expr.at(nodes.first_part(part)), depth) if part.type == "spread_element" else [expr.at(part)]
        if not isinstance(spread, list) or len(found) > _LONGEST_VALUE:
            return UNKNOWN
        found += spread
    return found


def _spread(value: Value, depth: int) -> Record:
    found = evaluate(value, depth)
    if isinstance(found, Record):
        return found
    label = text(value.node) if isinstance(value, Expr) else ""
    return Record() if is_primitive(found) else Record({SPREAD + label: value})


def _object(expr: Expr, depth: int) -> Value:
    found = Record({}, expr)
    for key, node in nodes.members(expr.node):
        if key is not None:
            found.members[key] = expr.at(node)
        elif node.type == "spread_element":
            found = found.merged(_spread(expr.at(nodes.first_part(node)), depth))
        elif is_primitive(name := evaluate(expr.at(nodes.first_part(field(node, "key")) or node), depth)):
            found.members[as_string(name)] = expr.at(field(node, "value"))
        else:
            return UNKNOWN
    return found


def _enum(expr: Expr, depth: int) -> Value:
    found: dict[str, Value] = {}
    for position, part in enumerate(parts(field(expr.node, "body"))):
        is_counted = all(isinstance(value, int) for value in found.values())
        given = expr.at(field(part, "value")) if part.type == "enum_assignment" else position if is_counted else UNKNOWN
        found[nodes.key_name(field(part, "name") or part) or ""] = given
    return Record(found, expr)


def _access(expr: Expr, depth: int) -> Value:
    index = field(expr.node, "index")
    key = text(field(expr.node, "property")) if index is None else evaluate(expr.at(index), depth)
    return member(expr.field("object"), as_string(key), depth) if is_primitive(key) else UNKNOWN


def _ternary(expr: Expr, depth: int) -> Value:
    holds = truth(expr.field("condition"), depth)
    return UNKNOWN if holds is None else expr.field("consequence" if holds else "alternative")


def _unary(expr: Expr, depth: int) -> Value:
    operator, operand = text(field(expr.node, "operator")), evaluate(expr.field("argument"), depth)
    if operator == "!" and (holds := truth(operand, depth)) is not None:
        return not holds
    return -operand if operator == "-" and isinstance(operand, int | float) else UNKNOWN


def _binary(expr: Expr, depth: int) -> Value:
    operator, left = text(field(expr.node, "operator")), evaluate(expr.field("left"), depth)
    holds = truth(left, depth)
    if holds is None:
        return UNKNOWN
    takes_right = {"&&": holds, "||": not holds, "??": left is None or left is UNDEFINED}
    if operator in takes_right:
        return expr.field("right" if takes_right[operator] else "left")
    right = evaluate(expr.field("right"), depth)
    if not (is_primitive(left) and is_primitive(right)):
        return UNKNOWN
    if operator in ("===", "!=="):
        is_same = left == right and isinstance(left, bool) == isinstance(right, bool)
        return is_same == (operator == "===")
    return _joined([left, right], depth) if operator == "+" and str in (type(left), type(right)) else UNKNOWN


def _call(expr: Expr, depth: int) -> Value:
    name, given, receiver = nodes.called_name(expr.node), expr.arguments, nodes.receiver(expr.node)
    if not is_a(field(expr.node, "arguments"), "arguments") or any(
        argument.type == "spread_element" for argument in nodes.arguments(expr.node)
    ):
        return UNKNOWN
    if given and (name in _IDENTITIES or (text(receiver), name) == ("Vue", "extend")):
        return given[-1] if len(given) == 1 else UNKNOWN
    if name == "story" and is_factory_call(expr.node):
        return Record(_spread(given[0], depth).members if given else {}, expr)
    if text(receiver) == "Object" and given:
        return _object_function(name, [_spread(argument, depth) for argument in given])
    owner = evaluate(expr.at(receiver), depth)
    if isinstance(owner, list | str):
        return _method(owner, name, given, depth)
    bound = callable_behind(owner, depth) if name == "bind" else None
    return bound or call(expr.field("function"), given, depth)


def _object_function(name: str | None, objects: list[Record]) -> Value:
    first = objects[0]
    if name == "assign":
        for later in objects[1:]:
            first = first.merged(later)
        return first
    views: dict[str | None, Value] = {
        "keys": [*first.members],
        "values": [*first.members.values()],
        "entries": [[key, value] for key, value in first.members.items()],
    }
    return UNKNOWN if first.unread else views.get(name, UNKNOWN)


def _method(owner: list[Value] | str, name: str | None, given: list[Value], depth: int) -> Value:
    if isinstance(owner, str):
        return owner.strip() if name == "trim" else UNKNOWN
    if name == "map" and given:
        mapped = [call(given[0], [item, index], depth) for index, item in enumerate(owner)]
        return UNKNOWN if any(item is UNKNOWN for item in mapped) else mapped
    separator = evaluate(given[0], depth) if given else ","
    return _joined(owner, depth, separator) if name == "join" and isinstance(separator, str) else UNKNOWN


_RULES: dict[str, Callable[[Expr, int], Value]] = {
    "identifier": _name,
    "shorthand_property_identifier": _name,
    "string": lambda expr, depth: nodes.string_value(expr.node),
    "number": _number,
    "template_string": lambda expr, depth: _joined(template_pieces(expr), depth),
    "array": _array,
    "object": _object,
    "enum_declaration": _enum,
    "member_expression": _access,
    "subscript_expression": _access,
    "ternary_expression": _ternary,
    "unary_expression": _unary,
    "binary_expression": _binary,
    "call_expression": _call,
}
