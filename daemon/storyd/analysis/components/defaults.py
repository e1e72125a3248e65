"""A member's default, as code that a reader can use."""

import re

from tree_sitter import Node

from storyd.analysis.evaluation.evaluate import evaluate, is_enum_member, trail
from storyd.analysis.evaluation.values import LOCAL, UNDEFINED, Expr, Value, is_primitive, literal_code
from storyd.analysis.js import nodes
from storyd.analysis.js.scopes import free_references
from storyd.analysis.wording import shortened

_LONGEST_DEFAULT = 200
# In a type, a line break may be all that parts two members.
_BREAK_BETWEEN_MEMBERS = re.compile(r"""(?<=[\w\]'">)}])[ \t]*\n\s*(?=[\w$'"]+\??[:(]|readonly )""")


def default_of(value: Value) -> str | None:
    """Writes a default, with a constant's literal in place of its name. None if it is undefined or has no code."""
    result = evaluate(value)
    if result is UNDEFINED:
        return None
    steps = [step for step in trail(value) if isinstance(step, Expr)]
    if enum_member := next(filter(is_enum_member, steps), None):
        return one_line_code(enum_member.node)
    if is_primitive(result):
        is_literal = bool(steps) and steps[-1].node.type in ("string", "number")
        return shortened(nodes.text(steps[-1].node) if is_literal else literal_code(result), _LONGEST_DEFAULT)
    shown = next((step.node for step in steps if not _uses_inner_names(step)), None)
    return shortened(one_line_code(nodes.unwrap(shown) or shown), _LONGEST_DEFAULT) if shown else None


def _uses_inner_names(code: Expr) -> bool:
    """Whether it names a helper's parameter or constant, which means nothing to a reader. Another prop does."""
    return any(code.scope.get(nodes.text(name), LOCAL) is not LOCAL for name in free_references(code.node))


def constant_default(value: Value) -> str | None:
    """As `default_of`, but None unless the value is the same wherever and whenever it is used."""
    is_constant = is_primitive(evaluate(value))
    return default_of(value) if is_constant else None


def one_line_code(node: Node) -> str:
    """Gives code on one line, and without comments."""
    code = node.text or b""
    for comment in reversed([part for part in nodes.descendants(node) if part.type == "comment"]):
        code = code[: comment.start_byte - node.start_byte] + code[comment.end_byte - node.start_byte :]
    return " ".join(_BREAK_BETWEEN_MEMBERS.sub("; ", code.decode()).split())
