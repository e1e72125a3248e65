"""Recognises CSF factories: `preview.meta()`, `meta.story()` and `Story.extend()`."""

from tree_sitter import Node

from storyd.analysis.evaluation.values import Record, Value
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


def is_meta_call(node: Node) -> bool:
    return nodes.called_name(node) == "meta" and (_factory_name(node) or "").lower().endswith("preview")


def is_factory_made(value: Value) -> bool:
    if not isinstance(value, Record) or value.origin is None:
        return False
    return is_factory_call(value.origin.node) or is_meta_call(value.origin.node)
