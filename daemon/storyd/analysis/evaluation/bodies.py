"""What the syntax of a function or a class says, before anything is evaluated."""

from collections.abc import Collection, Iterator

from tree_sitter import Node

from storyd.analysis.js import nodes
from storyd.analysis.js.nodes import field, parts, text
from storyd.analysis.js.writes import written_keys

_HOLDS_STATEMENTS = ("_statement", "statement_block", "_clause", "switch_body", "switch_case", "switch_default")


def body_of(function: Node) -> tuple[list[Node], Node | None]:
    """A function's statements, and the expression that it ends by returning. None if it may return earlier."""
    body = field(function, "body")
    if body is None or body.type != "statement_block":
        return [], body
    *statements, last = [part for part in parts(body) if part.type != "empty_statement"] or [body]
    may_return_early = any(may_return(item) for item in statements if item.type.endswith("_statement"))
    if last.type != "return_statement" or may_return_early:
        return parts(body), None
    return statements, nodes.first_part(last)


def may_return(statement: Node) -> bool:
    pending = [statement]
    while pending:
        node = pending.pop()
        if node.type == "return_statement":
            return True
        pending += [part for part in node.named_children if part.type.endswith(_HOLDS_STATEMENTS)]
    return False


def is_written(name: str, body: Node, outside: Collection[Node] = ()) -> bool:
    """Whether code changes a name or what it holds. Statements in `outside` do not count."""
    return any(writes_in(name, body, outside))


def writes_in(name: str, body: Node, outside: Collection[Node] = ()) -> Iterator[Node]:
    """A search of the text finds the mentions far sooner than a walk of the tree. The last comes first."""
    spelt, code, start = name.encode(), body.text or b"", body.start_byte
    at = code.rfind(spelt) if spelt else -1
    while at >= 0:
        is_in_word = code[at + len(spelt) : at + len(spelt) + 1].isalnum() or code[at - 1 : at].isalnum()
        node = None if is_in_word else body.descendant_for_byte_range(start + at, start + at + len(spelt))
        is_outside = any(item.start_byte <= start + at < item.end_byte for item in outside)
        is_mention = not is_outside and nodes.is_a(node, "identifier") and text(node) == name
        if node is not None and is_mention and written_keys(node) is not None:
            yield node
        at = code.rfind(spelt, 0, at)


def static_member(declaration: Node, key: str) -> Node | None:
    """The value of a class's own static field, or what its static getter returns at once."""
    for member in parts(field(declaration, "body")):
        if nodes.key_name(field(member, "name")) != key or not nodes.has_keyword(member, "static"):
            continue
        if member.type != "method_definition":
            return field(member, "value")
        statements, returned = body_of(member)
        return returned if nodes.has_keyword(member, "get") and not statements else None
    return None
