"""What a file does to a top-level object after declaring it."""

from collections.abc import Collection
from functools import reduce

from tree_sitter import Node

from storyd.analysis.evaluation.bodies import may_return, writes_in
from storyd.analysis.evaluation.functions import callable_behind, constants, with_parameters
from storyd.analysis.evaluation.objects import record
from storyd.analysis.evaluation.origins import GLOBAL, Origin, origin_of
from storyd.analysis.evaluation.values import (
    UNKNOWN,
    Expr,
    File,
    Record,
    Value,
)
from storyd.analysis.js import nodes
from storyd.analysis.js.module import member_assignment
from storyd.analysis.js.nodes import field, parts, text
from storyd.analysis.js.writes import written_keys

Changes = dict[str, Value]


def changed_members(file: File, name: str) -> Changes | None:
    """The members that a file gives to one of its top-level names after declaring it. None if the whole may change."""
    module = file.module
    given: dict[Node, Changes | None] = {
        item.statement: {item.key: file.at(item.value)} for item in module.assignments.get(name, ())
    }
    for statement in module.calls_with.get(name, ()):
        given[statement] = _changes_by_call(Expr(file, nodes.first_part(statement) or statement), name)
    changes: Changes = {}
    for statement in sorted(given, key=lambda item: item.start_byte):
        if (members := given[statement]) is None:
            return None
        changes |= members
    return _with_other_writes(changes, module.writes(name), given)


def _changes_by_call(invoked: Expr, name: str) -> Changes | None:
    """The members that a call gives to its argument, as `Object.assign(Story, {})` and `setUp(Story)` do."""
    position = [text(argument) for argument in nodes.arguments(invoked.node)].index(name)
    if position == 0 and nodes.called_name(invoked.node) == "assign":
        added = reduce(Record.merged, map(record, invoked.arguments[1:]), Record())
        is_known = origin_of(invoked.field("function")) == Origin(GLOBAL, "Object.assign") and not added.unread
        return added.members if is_known else None
    function = callable_behind(invoked.field("function"))
    parameters = nodes.parameters(function.node) if function else []
    if function is None or position >= len(parameters):
        return {}
    return _changes_to_parameter(function, text(parameters[position]), invoked.arguments)


def _changes_to_parameter(function: Expr, parameter: str, arguments: list[Value]) -> Changes | None:
    body = field(function.node, "body") or function.node
    writes = list(writes_in(parameter, body))
    if not writes or may_return(body):
        return _with_other_writes({}, writes, ())
    scope = with_parameters(function, arguments)
    place = Expr(function.file, body, scope)
    for statement in parts(body):
        scope |= constants(statement, place)
    assignments = [item for item in map(member_assignment, parts(body)) if item and item.target == parameter]
    changes = {item.key: place.at(item.value) for item in assignments}
    return _with_other_writes(changes, writes, [item.statement for item in assignments])


def _with_other_writes(changes: Changes, writes: list[Node], understood: Collection[Node]) -> Changes | None:
    """Makes each member UNKNOWN that is written to by anything but the statements that are understood."""
    for mention in writes:
        # In both `name.key = value;` and `assign(name, ...);` the statement is three levels up.
        change = mention.parent.parent if mention.parent else None
        if change is not None and change.parent in understood:
            continue
        key = next(iter(written_keys(mention) or ()), "")
        if not key:
            return None
        changes[key] = UNKNOWN
    return changes
