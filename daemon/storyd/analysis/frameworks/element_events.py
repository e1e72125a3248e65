"""The events that the code of a custom element creates."""

import re
from collections.abc import Iterator

from attrs import evolve
from tree_sitter import Node

from storyd.analysis.evaluation.evaluate import with_parameters
from storyd.analysis.evaluation.values import UNKNOWN, Expr, Value
from storyd.analysis.frameworks.api import (
    Member,
    argument,
    first_type_argument,
    quoted,
    statement_doc,
    type_text,
    with_type,
)
from storyd.analysis.frameworks.classes import (
    class_behind,
    class_members,
    constant_string,
    lineage,
    type_parameters_around,
)
from storyd.analysis.js import nodes
from storyd.analysis.js.nodes import field, text

_NEW_EVENT = re.compile(rb"\bnew\s+\w*Event\b")


def created_events(cls: Expr, classes: list[Expr]) -> tuple[list[Member], list[str]]:
    """The events that a class creates, and the code of each name that cannot be worked out.

    `classes` is the element's whole lineage, any of which may call a method of `cls` that makes an event.
    """
    events, computed = [], []
    for creation in _creations(cls):
        kind, detail = text(field(creation.node, "constructor")), type_text(first_type_argument(creation.node))
        for name, place in _names(creation, classes):
            if not isinstance(name, str):
                computed.append(quoted(creation if name is UNKNOWN else name))
                continue
            # The class of an event is only named: spelt out, it would bring its whole target along.
            event = Member(name, kind, doc=statement_doc(place))
            if detail:
                event = evolve(event, form=f"{kind}<{{}}>")
                event = with_type(event, creation.file, detail, generics=type_parameters_around(creation.node))
            events.append(event)
    return events, computed


def _creations(cls: Expr) -> Iterator[Expr]:
    for match in _NEW_EVENT.finditer(cls.file.module.source, cls.node.start_byte, cls.node.end_byte):
        found = cls.node.descendant_for_byte_range(*match.span())
        if found is not None and found.type == "new_expression":
            yield evolve(cls, node=found)


def _names(creation: Expr, classes: list[Expr]) -> Iterator[tuple[Value, Node]]:
    """Each name that an event may get, with the code whose comment describes it. An unknown name is no string."""
    method = _method_around(creation.node)
    method_name = nodes.key_name(field(_declaration_of(method), "name")) if method else None
    parameters = list(map(text, nodes.parameters(method)))
    given = text(nodes.unwrap(nodes.first_argument(creation.node)))
    if method_name and parameters and given == f"{parameters[0]}.type":
        heard = _events_heard_by(method_name, classes)
        yield from ((name, creation.node) for name in heard or [argument(creation, 0)])
    elif method and method_name and set(re.findall(r"[\w$]+", given)) & set(parameters):
        for use in _calls_of(method_name, classes):
            scope = with_parameters(evolve(creation, node=method), use.arguments)
            yield _name_of(evolve(creation, scope=scope)) or argument(use, 0), use.node
    else:
        yield _name_of(creation) or (argument(creation, 0) if given else UNKNOWN), creation.node


def _name_of(creation: Expr) -> str | None:
    """The name that reaches `Event`'s own constructor, through those of the project's classes of events."""
    given = creation.arguments
    own_class = class_behind(creation.field("constructor"))
    for cls in reversed(lineage(own_class)[0]) if own_class else ():
        constructor = next((member.code for member in class_members(cls) if member.name == "constructor"), None)
        if constructor is None:
            continue
        calls = (node for node in nodes.descendants(constructor.node) if text(field(node, "function")) == "super")
        if (call := next(calls, None)) is not None:
            given = evolve(constructor, node=call, scope=with_parameters(constructor, given)).arguments
    return constant_string(given[0]) if given else None


def _method_around(node: Node) -> Node | None:
    """The method, or the function in a field, that a node is part of."""
    while node.parent is not None and node.parent.type != "class_body":
        node = node.parent
    function = field(node, "value") or node
    return function if function.type in nodes.FUNCTIONS else None


def _declaration_of(method: Node) -> Node | None:
    return method if method.type == "method_definition" else method.parent


def _events_heard_by(method: str, classes: list[Expr]) -> list[Value]:
    """The events that a template or `addEventListener` hands to a method."""
    handler = rf"(?:\(?\w*(?::\s*\w+)?\)?\s*=>\s*)?this\.{re.escape(method)}(?![\w$])"
    listener = re.compile(rf"""(?:@([\w:-]+)=["']?\$\{{|addEventListener\(\s*['"]([\w:-]+)['"],)\s*{handler}""")
    return [match[1] or match[2] for cls in classes for match in listener.finditer(text(cls.node))]


def _calls_of(method: str, classes: list[Expr]) -> Iterator[Expr]:
    callee = re.compile(rb"this\." + re.escape(method.encode()) + rb"(?=\s*[(<])")
    for cls in classes:
        for match in callee.finditer(cls.file.module.source, cls.node.start_byte, cls.node.end_byte):
            found = cls.node.descendant_for_byte_range(*match.span())
            if found is not None and found.parent is not None and found.parent.type == "call_expression":
                yield evolve(cls, node=found.parent)
