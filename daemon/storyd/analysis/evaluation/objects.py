"""The members of objects, lists, classes and namespaces."""

from storyd.analysis.evaluation.bodies import static_member
from storyd.analysis.evaluation.exports import (
    Declared,
    Required,
    commonjs_exports,
    export_names,
    follow_export,
)
from storyd.analysis.evaluation.factories import ANNOTATION_VIEWS, is_factory_made
from storyd.analysis.evaluation.steps import evaluate
from storyd.analysis.evaluation.values import (
    SPREAD,
    UNDEFINED,
    UNKNOWN,
    Expr,
    File,
    Record,
    Value,
    is_function,
    is_primitive,
)
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Import
from storyd.analysis.js.nodes import field, text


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
    if isinstance(found, Required):
        return member(found.exports, found.name)
    if not isinstance(found, Declared):
        return UNKNOWN if isinstance(found, Import) else found
    binding = found.file.module.bindings.get(found.name)
    if binding is None:
        return UNKNOWN
    names = nodes.pattern_names(field(binding.declaration, "name"))
    return found.file.at(next((node for node in names if text(node) == found.name), binding.value))


def with_members(value: Expr | Record, members: dict[str, Value]) -> Record:
    """An object or a function after some members were assigned to it."""
    base = evaluate(value)
    start = record(value)
    if isinstance(value, Expr) and not isinstance(base, Record):
        start = Record({} if is_function(base) else start.members, value)
    return start.merged(Record(members))


def is_enum_member(value: Value) -> bool:
    if not isinstance(value, Expr) or value.node.type != "member_expression":
        return False
    owner = evaluate(value.field("object"))
    return isinstance(owner, Record) and owner.origin is not None and owner.origin.node.type == "enum_declaration"
