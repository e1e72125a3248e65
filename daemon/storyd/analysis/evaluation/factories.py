"""CSF factories: `preview.meta()`, `meta.story()` and `Story.extend()`."""

from tree_sitter import Node

from storyd.analysis.evaluation.invocation import Invocation
from storyd.analysis.evaluation.values import UNKNOWN, Record, Value, is_function
from storyd.analysis.js import nodes

# What a factory makes keeps its annotations under these keys.
ANNOTATION_VIEWS = ("input", "composed")


def is_factory_call(node: Node | None) -> bool:
    """Whether a call has the form that Storybook's indexer takes for a factory story."""
    return nodes.called_name(node) in ("story", "extend") and _factory_name(node) is not None


def _factory_name(call: Node | None) -> str | None:
    """The `meta` of `meta.story()` and of `meta.type<T>().story()`."""
    owner = nodes.receiver(call)
    return nodes.identifier(nodes.receiver(owner) if nodes.called_name(owner) == "type" else owner)


def _is_meta_call(node: Node) -> bool:
    return nodes.called_name(node) == "meta" and (_factory_name(node) or "").lower().endswith("preview")


def is_factory_made(value: Value) -> bool:
    if not isinstance(value, Record) or value.origin is None:
        return False
    return is_factory_call(value.origin.node) or _is_meta_call(value.origin.node)


def factory_call(owner: Value, invocation: Invocation) -> Value:
    """The annotations that a factory is given, or UNKNOWN for any other call."""
    node = invocation.expr.node
    if not (is_factory_call(node) or _is_meta_call(node)):
        return UNKNOWN
    if is_function(invocation.evaluate(invocation.first)):
        return Record({"render": invocation.first}, invocation.expr)
    own = invocation.record(invocation.first)
    if nodes.called_name(node) != "extend":
        return Record(own.members, invocation.expr)
    if not isinstance(owner, Record) or not is_factory_made(owner):
        return UNKNOWN
    members = owner.merged(own).members
    members["args"] = invocation.record(owner.get("args")).merged(invocation.record(own.get("args")))
    for key in members.keys() & {"argTypes", "parameters", "decorators"}:
        members[key] = invocation.deeply_merged(owner.get(key), own.get(key), joins_lists=key == "decorators")
    return Record(members, invocation.expr)
