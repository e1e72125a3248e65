"""Follows constants, imports, spreads and plain helper functions to the value behind an expression.

Evaluation is lazy: the members of an object and the items of a list stay expressions until someone asks.
"""

from collections.abc import Callable, Iterator, Mapping

from attrs import evolve
from tree_sitter import Node

from storyd.analysis.evaluation import operators
from storyd.analysis.evaluation.bodies import is_written, may_return, static_member, writes_in
from storyd.analysis.evaluation.builtins import builtin_call, list_method, string_method
from storyd.analysis.evaluation.exports import (
    Declared,
    Destination,
    Required,
    commonjs_exports,
    export_names,
    follow_export,
    follow_import,
)
from storyd.analysis.evaluation.factories import ANNOTATION_VIEWS, factory_call, is_factory_made
from storyd.analysis.evaluation.invocation import Invocation
from storyd.analysis.evaluation.node_builtins import node_constant
from storyd.analysis.evaluation.origins import Origin, trace_origin
from storyd.analysis.evaluation.values import (
    LOCAL,
    LONGEST_VALUE,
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
    truth_of,
)
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Assignment, Binding, Import, member_assignment
from storyd.analysis.js.nodes import field, is_a, parts, text
from storyd.analysis.js.scopes import declared_names
from storyd.analysis.js.writes import written_keys
from storyd.analysis.single_file import EXTENSIONS

_MOST_LINKS = 64
_VARIABLES = ("lexical_declaration", "variable_declaration")


def evaluate(value: Value) -> Value:
    """What a value comes to. An expression that cannot be followed any further is its own result."""
    return list(trail(value))[-1] if isinstance(value, Expr) else value


def trail(value: Value) -> Iterator[Value]:
    """The value, and each one that it leads to."""
    yield value
    for _ in range(_MOST_LINKS):
        if not isinstance(value, Expr) or (value := step(value)) is UNKNOWN:
            return
        yield value


def step(expr: Expr) -> Value:
    """The next thing that an expression stands for, or UNKNOWN."""
    files, rule = expr.file.files, _RULES.get(expr.node.type)
    if rule is None:
        return UNKNOWN
    files.steps -= 1
    if files.depth > files.MOST_DEPTH or files.steps < 0:
        files.cutoffs += 1
        return UNKNOWN
    known, key = expr.file.evaluated, (expr.node, id(expr.scope) if expr.scope else 0)
    if key in known:
        return known[key][1]
    known[key] = expr, UNKNOWN  # What a circular definition sees.
    cutoffs = files.cutoffs
    files.depth += 1
    try:
        found = rule(expr)
    finally:
        files.depth -= 1
        del known[key]
    if files.cutoffs == cutoffs:
        known[key] = expr, found
    return found


def string(value: Value) -> str | None:
    found = evaluate(value)
    return found if isinstance(found, str) else None


def elements(value: Value) -> list[Value] | None:
    found = evaluate(value)
    if found is UNDEFINED:
        return []
    return found if isinstance(found, list) else None


def truth(value: Value) -> bool | None:
    return truth_of(evaluate(value))


def record(value: Value) -> Record:
    """An object's members. Anything else that is defined counts as one spread that cannot be followed."""
    found = evaluate(value)
    if isinstance(found, Record):
        return found
    if isinstance(found, File):
        return _namespace(found)
    if is_primitive(found):
        return Record()
    label = text(value.node) if isinstance(value, Expr) else ""
    return Record({SPREAD + label: value})


def member(owner: Value, *keys: str) -> Value:
    """The value under a path of keys: UNDEFINED if it is surely absent, and UNKNOWN if that cannot be told."""
    for key in keys:
        owner = _member(evaluate(owner), key)
    return owner


def _member(owner: Value, key: str) -> Value:
    if isinstance(owner, Record):
        is_view = key in ANNOTATION_VIEWS and key not in owner.members and is_factory_made(owner)
        return owner if is_view else owner.known(key)
    if isinstance(owner, File):
        return _namespace_member(owner, key)
    if isinstance(owner, list | str):
        return _item(owner, key)
    if isinstance(owner, Expr) and owner.node.type in nodes.CLASSES:
        static = static_member(owner.node, key)
        return UNKNOWN if static is None else owner.at(static)
    return UNDEFINED if owner is UNDEFINED or owner is None else UNKNOWN


def _item(owner: list[Value] | str, key: str) -> Value:
    if key == "length":
        return len(owner)
    if not key.isdecimal():
        return UNKNOWN
    return owner[int(key)] if int(key) < len(owner) else UNDEFINED


def origin_of(value: Value) -> Origin | None:
    """The package or the global that a value comes from, under whatever name. None if the project makes it."""
    return trace_origin(value, evaluate)


def is_enum_member(value: Value) -> bool:
    if not isinstance(value, Expr) or value.node.type != "member_expression":
        return False
    owner = evaluate(value.field("object"))
    return isinstance(owner, Record) and owner.origin is not None and owner.origin.node.type == "enum_declaration"


# Top-level names


def exported(file: File, name: str) -> Value:
    return _value_at(follow_export(file, name))


def _value_at(destination: Destination) -> Value:
    if isinstance(destination, Declared):
        return top_level(destination.file, destination.name)
    if isinstance(destination, Required):
        return member(destination.exports, destination.name)
    return UNKNOWN if isinstance(destination, Import) else destination


def _namespace(file: File) -> Record:
    if exports := commonjs_exports(file):
        found = evaluate(exports)
        return found if isinstance(found, Record) else Record({SPREAD: UNKNOWN})
    names, is_complete = export_names(file)
    unread: dict[str, Value] = {} if is_complete else {SPREAD: UNKNOWN}
    return Record(unread | {name: _namespace_member(file, name) for name in names})


def _namespace_member(file: File, name: str) -> Value:
    """An export by the name that its own file gives it, so that an example can import it and need not copy it."""
    found = follow_export(file, name)
    binding = found.file.module.bindings.get(found.name) if isinstance(found, Declared) else None
    declared_name = field(binding.declaration, "name") if binding else None
    return (
        found.file.at(declared_name)
        if isinstance(found, Declared) and is_a(declared_name, "identifier")
        else _value_at(found)
    )


def top_level(file: File, name: str) -> Value:
    """The value of a name outside any function, once the whole file has run."""
    module = file.module
    binding = module.bindings.get(name)
    if binding is None:
        imported = module.imports.get(name)
        return _value_at(follow_import(file, imported)) if imported else node_constant(name, file)
    value = _initial_value(file, name, binding)
    if is_a(binding.value, *nodes.CLASSES):
        return value
    changes = _changes(file, name)
    if changes is None or (changes and not isinstance(value, Expr)):
        return UNKNOWN
    return _with_members(value, changes) if changes and isinstance(value, Expr) else value


def _changes(file: File, name: str) -> dict[str, Value] | None:
    """The members that a file gives to one of its names after declaring it. None if the whole may change."""
    module = file.module
    assignments = module.assignments.get(name, [])
    given: dict[Node, dict[str, Value] | None] = {
        item.statement: {item.key: file.at(item.value)} for item in assignments
    }
    for statement in module.calls_with.get(name, ()):
        given[statement] = _changes_by_call(file.at(nodes.first_part(statement)), name)
    changes: dict[str, Value] = {}
    for statement in sorted(given, key=lambda item: item.start_byte):
        if (members := given[statement]) is None:
            return None
        changes |= members
    return _with_other_writes(changes, module.writes(name), assignments)


def _changes_by_call(invoked: Value, name: str) -> dict[str, Value] | None:
    """The members that one of the project's functions gives to its argument, as `setUp(Story)` may."""
    function = callable_behind(invoked.field("function")) if isinstance(invoked, Expr) else None
    body = field(function.node, "body") if function else None
    if function is None or body is None or not isinstance(invoked, Expr):
        return {}
    passed = zip(nodes.arguments(invoked.node), nodes.parameters(function.node), strict=False)
    parameter = next((text(pattern) for argument, pattern in passed if text(argument) == name), "")
    writes = list(writes_in(parameter, body)) if parameter else []
    if not writes:
        return {}
    place = Expr(function.file, body, scope := with_parameters(function, invoked.arguments))
    for statement in parts(body):
        scope |= constants(statement, place)
    assignments = [item for item in map(member_assignment, parts(body)) if item and item.target == parameter]
    if may_return(body):
        assignments = []
    return _with_other_writes({item.key: place.at(item.value) for item in assignments}, writes, assignments)


def _with_other_writes(
    changes: dict[str, Value], writes: list[Node], assignments: list[Assignment]
) -> dict[str, Value] | None:
    """Makes each member UNKNOWN that is changed by something other than a plain assignment."""
    understood = {nodes.first_part(item.statement) for item in assignments}
    for mention in writes:
        if mention.parent is None or mention.parent.parent not in understood:
            key = next(iter(written_keys(mention) or ()), "")
            if not key:
                return None
            changes[key] = UNKNOWN
    return changes


def _initial_value(file: File, name: str, binding: Binding) -> Value:
    declaration = binding.declaration
    if declaration.type != "variable_declarator":
        return file.at(binding.value)
    # A single-file component's markup may change a variable too.
    if file.path.endswith(EXTENSIONS) and not text(declaration.parent).startswith("const"):
        return UNKNOWN
    given = field(declaration, "value")
    if given is None:
        return UNKNOWN
    place = Expr(file, given)
    return place if binding.value else bind(field(declaration, "name"), place, place).get(name, UNKNOWN)


def _with_members(value: Expr | Record, members: dict[str, Value]) -> Record:
    base = evaluate(value)
    start = record(value)
    if isinstance(value, Expr) and not isinstance(base, Record):
        start = Record({} if is_function(base) else start.members, value)
    return start.merged(Record(members))


# Functions


def bind(pattern: Node | None, value: Value, place: Expr) -> dict[str, Value]:
    """The names that a parameter or a declaration gives to a value and its parts."""
    if is_a(pattern, "identifier", "shorthand_property_identifier_pattern"):
        return {text(pattern): value}
    if is_a(pattern, "required_parameter", "optional_parameter", "assignment_pattern", "object_assignment_pattern"):
        fallback = field(pattern, "value") or field(pattern, "right")
        given = place.at(fallback) if fallback and evaluate(value) is UNDEFINED else value
        return bind(field(pattern, "pattern") or field(pattern, "left"), given, place)
    bound: dict[str, Value] = dict.fromkeys(map(text, nodes.pattern_names(pattern)), UNKNOWN)
    whole = evaluate(value)
    if is_a(pattern, "array_pattern") and isinstance(whole, list):
        return bound | _bind_items(pattern, whole, place)
    if is_a(pattern, "object_pattern") and isinstance(whole, Record | File):
        return bound | _bind_members(pattern, record(whole), place)
    return bound


def _bind_items(pattern: Node | None, items: list[Value], place: Expr) -> dict[str, Value]:
    bound: dict[str, Value] = {}
    index = 0
    for part in pattern.children if pattern else ():
        if part.type == ",":
            index += 1
        elif part.type == "rest_pattern":
            bound |= bind(nodes.first_part(part), items[index:], place)
        elif part.is_named:
            bound |= bind(part, _member(items, str(index)), place)
    return bound


def _bind_members(pattern: Node | None, whole: Record, place: Expr) -> dict[str, Value]:
    bound: dict[str, Value] = {}
    rest = dict(whole.members)
    for part in parts(pattern):
        if part.type == "rest_pattern":
            return bound | {text(nodes.first_part(part)): Record(rest)}
        key = nodes.key_name(field(part, "key") or field(part, "left") or part)
        if key is None:
            break
        rest.pop(key, None)
        inside = evolve(place, scope={**place.scope, **bound})
        bound |= bind(field(part, "value") or part, _member(whole, key), inside)
    return bound


def with_parameters(function: Expr, arguments: list[Value]) -> dict[str, Value]:
    """The scope at the start of a function's body."""
    scope = dict(function.scope)
    single = field(function.node, "parameter")
    for index, parameter in enumerate([single] if single else parts(field(function.node, "parameters"))):
        pattern = field(parameter, "pattern")
        place = evolve(function, scope=dict(scope))
        if is_a(pattern, "rest_pattern"):
            scope |= bind(nodes.first_part(pattern), arguments[index:], place)
        else:
            scope |= bind(parameter, arguments[index] if index < len(arguments) else UNDEFINED, place)
    return scope


def _declared(statement: Node, place: Expr) -> dict[str, Value]:
    if statement.type.endswith("_declaration") and (name := field(statement, "name")) is not None:
        return {text(name): place.at(statement)}
    found: dict[str, Value] = {}
    for item in parts(statement) if statement.type in _VARIABLES else ():
        found |= bind(field(item, "name"), place.at(field(item, "value")), place)
    return found


def constants(statement: Node, place: Expr) -> Mapping[str, Value]:
    """What a statement in a function declares. A name that the function goes on to change is UNKNOWN."""
    body = statement.parent or statement
    return {name: UNKNOWN if is_written(name, body) else value for name, value in _declared(statement, place).items()}


def expression_at(file: File, node: Node) -> Expr:
    """An expression at any depth of a file. The constants around it are known there, and parameters are not."""
    ancestors = []
    ancestor = node.parent
    while ancestor is not None:
        ancestors.append(ancestor)
        ancestor = ancestor.parent
    scope: dict[str, Value] = {}
    for ancestor in reversed(ancestors):
        if names := declared_names(ancestor):
            scope = {**scope, **dict.fromkeys(names, LOCAL)}
            for statement in parts(ancestor) if ancestor.type == "statement_block" else ():
                scope |= constants(statement, Expr(file, statement, scope))
    return Expr(file, node, scope)


def callable_behind(value: Value) -> Expr | None:
    """A function, even one that has been given members, as a story is given its args."""
    found = evaluate(value)
    for _ in range(_MOST_LINKS):
        if not isinstance(found, Record) or found.origin is None or found.origin.node.type == "object":
            break
        found = evaluate(found.origin)
    return found if isinstance(found, Expr) and is_function(found) else None


def call(function: Value, arguments: list[Value], *, is_awaited: bool = False) -> Value:
    """What a function returns, if it only declares constants, gives them members and takes known branches."""
    callee = callable_behind(function)
    if callee is None or (nodes.has_keyword(callee.node, "async") and not is_awaited):
        return UNKNOWN
    body, scope = field(callee.node, "body"), with_parameters(callee, arguments)
    if body is None:
        return UNKNOWN
    return _run(callee.file, body, scope) if body.type == "statement_block" else Expr(callee.file, body, scope)


def _run(file: File, body: Node, scope: dict[str, Value]) -> Value:
    assignments = {item.statement: item for item in map(member_assignment, parts(body)) if item}
    pending = parts(body)[::-1]
    while pending:
        place = Expr(file, statement := pending.pop(), scope)
        if statement.type == "return_statement":
            return place.at(nodes.first_part(statement))
        if statement.type.endswith("_declaration"):
            for name, value in _declared(statement, place).items():
                scope[name] = UNKNOWN if is_written(name, body, assignments) else value
        elif statement in assignments:
            assignment = assignments[statement]
            target = scope.get(assignment.target) if assignment.target in declared_names(body) else None
            if not isinstance(target, Expr | Record):
                return UNKNOWN
            scope[assignment.target] = _with_members(target, {assignment.key: place.at(assignment.value)})
        elif (taken := _statements_taken(place)) is not None:
            pending += reversed(taken)
        else:
            return UNKNOWN
    return UNKNOWN


def _statements_taken(statement: Expr) -> list[Node] | None:
    """What a block, or an `if` with a known condition, goes on to run."""
    if statement.node.type in ("statement_block", "else_clause", "empty_statement"):
        return parts(statement.node)
    holds = truth(statement.field("condition")) if statement.node.type == "if_statement" else None
    if holds is None:
        return None
    branch = field(statement.node, "consequence" if holds else "alternative")
    return [branch] if branch else []


# One rule for each kind of expression


def _name(expr: Expr) -> Value:
    name = text(expr.node)
    if name in expr.scope:
        return UNKNOWN if expr.scope[name] is LOCAL else expr.scope[name]
    return top_level(expr.file, name)


def template_pieces(template: Expr) -> list[Value]:
    """The text and the substitutions of a template literal, in order."""
    return [
        template.at(nodes.first_part(part)) if part.type == "template_substitution" else nodes.unescape(text(part))
        for part in parts(template.node)
    ]


def _items(place: Expr, written: list[Node]) -> list[Value] | None:
    """The items of an array or the arguments of a call. None if one is a spread that cannot be followed."""
    found: list[Value] = []
    for part in written:
        spread = evaluate(place.at(nodes.first_part(part))) if part.type == "spread_element" else [place.at(part)]
        if not isinstance(spread, list) or len(found) > LONGEST_VALUE:
            return None
        found += spread
    return found


def _array(expr: Expr) -> Value:
    items = _items(expr, parts(expr.node))
    return UNKNOWN if items is None else items


def _object(expr: Expr) -> Value:
    found = Record({}, expr)
    for key, node in nodes.members(expr.node):
        if key is not None:
            if found.members.get(key) is not None and found.unread:
                del found.members[key]
            found.members[key] = expr.at(node)
        elif node.type == "spread_element":
            spread = expr.at(nodes.first_part(node))
            found = found if is_function(evaluate(spread)) else found.merged(record(spread))
        elif is_primitive(name := evaluate(expr.at(nodes.first_part(field(node, "key")) or node))):
            found.members[as_string(name)] = expr.at(field(node, "value"))
        else:
            found.members[SPREAD + text(node)] = expr.at(node)
    return found


def _enum(expr: Expr) -> Value:
    found: dict[str, Value] = {}
    following: Value = 0
    for part in parts(field(expr.node, "body")):
        given = expr.at(field(part, "value")) if part.type == "enum_assignment" else following
        found[nodes.key_name(field(part, "name") or part) or ""] = given
        number = evaluate(given)
        following = number + 1 if isinstance(number, int) else UNKNOWN
    return Record(found, expr)


def _access(expr: Expr) -> Value:
    if is_a(field(expr.node, "object"), "meta_property"):
        return node_constant(text(expr.node), expr.file)
    index = field(expr.node, "index")
    key = text(field(expr.node, "property")) if index is None else evaluate(expr.at(index))
    return member(expr.field("object"), as_string(key)) if is_primitive(key) else UNKNOWN


def _ternary(expr: Expr) -> Value:
    holds = truth(expr.field("condition"))
    return UNKNOWN if holds is None else expr.field("consequence" if holds else "alternative")


def _binary(expr: Expr) -> Value:
    symbol, left = text(field(expr.node, "operator")), evaluate(expr.field("left"))
    if truth_of(left) is None:
        return UNKNOWN
    takes_right = operators.takes_right(symbol, left)
    if takes_right is not None:
        return expr.field("right" if takes_right else "left")
    return operators.binary(symbol, left, evaluate(expr.field("right")))


def _awaited(expr: Expr) -> Value:
    operand = expr.at(nodes.first_part(expr.node))
    found = evaluate(operand)
    if isinstance(found, Expr) and found.node.type == "call_expression":
        return _call(found, is_awaited=True)
    return UNKNOWN if truth_of(found) is None else operand


def _call(expr: Expr, *, is_awaited: bool = False) -> Value:
    arguments = _items(expr, nodes.arguments(expr.node))
    if arguments is None or not is_a(field(expr.node, "arguments"), "arguments"):
        return UNKNOWN
    invocation = Invocation(expr, arguments, evaluate, record, call)
    callee = expr.field("constructor" if expr.node.type == "new_expression" else "function")
    if (receiver := nodes.receiver(expr.node)) is not None:
        found = _method_call(evaluate(expr.at(receiver)), nodes.called_name(expr.node) or "", invocation)
        if found is not UNKNOWN:
            return found
    if origin := origin_of(callee):
        return builtin_call(origin, invocation)
    return call(callee, arguments, is_awaited=is_awaited) if expr.node.type == "call_expression" else UNKNOWN


def _method_call(owner: Value, name: str, invocation: Invocation) -> Value:
    if isinstance(owner, str):
        return string_method(owner, name, invocation)
    if isinstance(owner, list):
        return list_method(owner, name, invocation)
    if name == "bind" and len(invocation.arguments) <= 1:
        return callable_behind(owner) or UNKNOWN
    return factory_call(owner, invocation)


_RULES: dict[str, Callable[[Expr], Value]] = {
    **dict.fromkeys(nodes.WRAPPERS, lambda expr: expr.at(nodes.unwrap(expr.node))),
    "true": lambda expr: True,
    "false": lambda expr: False,
    "null": lambda expr: None,
    "undefined": lambda expr: UNDEFINED,
    "identifier": _name,
    "shorthand_property_identifier": _name,
    "string": lambda expr: nodes.string_value(expr.node),
    "number": lambda expr: operators.number_literal(text(expr.node)),
    "template_string": lambda expr: operators.joined(map(evaluate, template_pieces(expr))),
    "array": _array,
    "object": _object,
    "enum_declaration": _enum,
    "member_expression": _access,
    "subscript_expression": _access,
    "ternary_expression": _ternary,
    "unary_expression": lambda expr: operators.unary(
        text(field(expr.node, "operator")), evaluate(expr.field("argument"))
    ),
    "binary_expression": _binary,
    "await_expression": _awaited,
    "call_expression": _call,
    "new_expression": _call,
}
