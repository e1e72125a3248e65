"""Places where code changes a value after it was declared."""

from tree_sitter import Node

from storyd.analysis.js import nodes
from storyd.analysis.js.nodes import field, text

_MUTATORS = frozenset({"push", "unshift", "splice", "pop", "shift", "sort", "reverse", "set", "add", "delete"})


def written_keys(mention: Node) -> list[str] | None:
    """The keys after a name through which it is written to, as in `name.a.b = 1`. None if it is only read."""
    target, keys = mention, []
    while (parent := target.parent) is not None and field(parent, "object") == target:
        target = parent
        keys.append(text(field(parent, "property")))
    if parent is None:
        return None
    if keys and keys[-1] in _MUTATORS and field(parent, "function") == target:
        return keys[:-1]
    is_assigned = parent.type.endswith("assignment_expression") and field(parent, "left") == target
    is_merged_into = nodes.called_name(parent.parent) == "assign" and nodes.first_part(parent) == target
    return keys if is_assigned or is_merged_into or parent.type == "update_expression" else None
