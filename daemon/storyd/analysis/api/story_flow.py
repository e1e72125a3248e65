"""Which of a story's args reach its component as they are written."""

import re

from attrs import frozen
from tree_sitter import Node

from storyd.analysis.evaluation.evaluate import callable_behind, elements, record
from storyd.analysis.evaluation.stories import EvaluatedStory, Layers, declared_args
from storyd.analysis.evaluation.values import UNDEFINED, Expr, Value, source_of
from storyd.analysis.js import nodes

WORD = re.compile(r"[\w$]+")

_HOOKS = ("loaders", "beforeEach", "play")
_TAGS = ("jsx_opening_element", "jsx_self_closing_element")


@frozen
class ArgsFlow:
    """`is_passed_on` says that the component gets all the args, but for those that `render_words` may name.

    `is_ignored` says that it gets none. If neither holds, only running `render` would tell.
    `other_words` are those of the story's other functions, and the names in its `argTypes`.
    It `is_intercepted` if a decorator may read or replace any arg.
    """

    is_passed_on: bool = False
    is_ignored: bool = False
    render_words: frozenset[str] = frozenset()
    other_words: frozenset[str] = frozenset()
    mapped: frozenset[str] = frozenset()
    is_intercepted: bool = False

    def reaches(self, arg: str) -> bool:
        return self.is_passed_on and arg not in self.render_words and arg not in self.mapped


def args_flow(story: EvaluatedStory, layers: Layers) -> ArgsFlow:
    declared = declared_args(*layers)
    hooks = (item for layer in layers for name in _HOOKS for item in _listed(layer.get(name)))
    other_words = {word for hook in hooks for word in _words(callable_behind(hook))} | story.arg_types.named.keys()
    decorators = (item for given in story.decorators for item in _listed(given))
    is_unread = any(layer.unread or record(layer.get("argTypes")).unread for layer in layers)
    render = callable_behind(story.render)
    return ArgsFlow(
        is_passed_on=story.render is UNDEFINED or (render is not None and _spreads_args(render, story.component)),
        is_ignored=render is not None and not nodes.parameters(render.node),
        render_words=_words(render),
        other_words=frozenset(other_words),
        mapped=frozenset(declared.mapped),
        is_intercepted=is_unread or any(map(_may_use_args, decorators)),
    )


def _listed(value: Value) -> list[Value]:
    return [] if value is UNDEFINED else elements(value) or [value]


def _words(function: Expr | None) -> frozenset[str]:
    return frozenset(WORD.findall(nodes.text(function.node)) if function else ())


def _may_use_args(decorator: Value) -> bool:
    function = callable_behind(decorator)
    return function is None or len(nodes.parameters(function.node)) > 1 or "args" in source_of(function).lower()


def _spreads_args(render: Expr, component: Value) -> bool:
    """Tells whether a function uses its args, as a whole, only to spread them on the component."""
    name = _args_name(render.node)
    body = nodes.field(render.node, "body")
    if name is None or body is None:
        return False
    names = (node for node in nodes.descendants(body) if node.type in ("identifier", "shorthand_property_identifier"))
    uses = [node for node in names if nodes.text(node) == name and not nodes.is_a(node.parent, "member_expression")]
    return bool(uses) and all(_spread_on(node) == source_of(component) for node in uses)


def _args_name(function: Node) -> str | None:
    first = next(iter(nodes.parameters(function)), None)
    pattern = nodes.field(first, "pattern") or first
    if nodes.is_a(pattern, "object_pattern"):
        pattern = next((nodes.first_part(part) for part in nodes.parts(pattern) if part.type == "rest_pattern"), None)
    return nodes.identifier(pattern)


def _spread_on(name: Node) -> str | None:
    """Gives the tag of `<Tag {...name}>`, unless a later spread may replace what that one gives."""
    attribute = name.parent.parent if name.parent and name.parent.type == "spread_element" else None
    tag = attribute.parent if attribute else None
    if tag is None or tag.type not in _TAGS:
        return None
    spreads = [part for part in nodes.parts(tag) if part.type == "jsx_expression"]
    return nodes.text(nodes.field(tag, "name")) if spreads[-1:] == [attribute] else None
