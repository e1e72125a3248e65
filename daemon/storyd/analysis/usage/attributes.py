"""Collects what one element is given, and works out the values and the spreads that are constant."""

from collections.abc import Iterator

from tree_sitter import Node

from storyd.analysis.evaluation.evaluate import evaluate, trail
from storyd.analysis.evaluation.values import SPREAD, UNDEFINED, Expr, Record, Value, is_primitive
from storyd.analysis.js import nodes
from storyd.analysis.js.nodes import field, is_a
from storyd.analysis.usage.model import Attribute, AttributeRole, Constant, Extent, Reference, Spread
from storyd.analysis.usage.names import imported_reference
from storyd.analysis.usage.source import Source
from storyd.analysis.wording import shortened

_LONGEST_CODE = 60
_MOST_BRANCHES = 24
_LITERALS = frozenset({"string", "number", "true", "false", "null", "undefined"})
_FOLLOWED = frozenset(
    {"identifier", "shorthand_property_identifier", "member_expression", "template_string", "unary_expression"}
)


def short_code(code: str) -> str:
    return shortened(" ".join(code[: _LONGEST_CODE * 4].split()), _LONGEST_CODE)


def branches(value: Expr) -> Iterator[tuple[Expr, bool]]:
    """Gives each expression that a condition may come to, and whether it is only the test of an `&&`."""
    pending = [(value.node, False)]
    for _ in range(_MOST_BRANCHES):
        if not pending:
            return
        written, is_test = pending.pop()
        node = nodes.unwrap(written) or written
        operator = nodes.text(field(node, "operator")) if node.type == "binary_expression" else ""
        if node.type == "ternary_expression":
            sides = [(field(node, "alternative"), is_test), (field(node, "consequence"), is_test)]
        elif operator in ("&&", "||", "??"):
            sides = [(field(node, "right"), is_test), (field(node, "left"), is_test or operator == "&&")]
        else:
            yield Expr(value.file, node, value.scope), is_test
            continue
        pending += [(side, tests) for side, tests in sides if side is not None]
    yield from ((Expr(value.file, node, value.scope), is_test) for node, is_test in pending)


def followed(source: Source, value: Expr) -> tuple[Value, Expr]:
    """Gives what an expression comes to, and the last code on the way there."""
    if value.node.type not in _LITERALS and not value.scope:
        if not source.may_be_constant(value.node):
            return value, value
        value = source.at(value.node)
    steps = list(trail(value))
    return steps[-1], next(step for step in reversed(steps) if isinstance(step, Expr))


def _imported(source: Source, value: Value) -> Reference | None:
    names = nodes.dotted_name(value.node) if isinstance(value, Expr) else ()
    is_local = isinstance(value, Expr) and bool(names) and names[0] in value.scope
    return None if is_local else imported_reference(source.module, names)


class _Values:
    """All that an expression may come to."""

    def __init__(self, source: Source, value: Value) -> None:
        self._source = source
        self.constants: list[Constant] = []
        self.is_computed = False
        self.imported: Reference | None = None
        self._add(value, is_alone=True)

    def _add(self, value: Value, *, is_alone: bool, depth: int = 0) -> None:
        if not isinstance(value, Expr):
            self._add_result(value, None)
            return
        options = list(branches(value))
        for option, is_test in options:
            if is_test or (option.node.type not in _LITERALS and option.node.type not in _FOLLOWED):
                self.is_computed = True
                continue
            found, last = followed(self._source, option)
            if is_a(last.node, "ternary_expression") and found is last and not depth:
                self._add(last, is_alone=False, depth=depth + 1)
                continue
            self._add_result(found, last)
            if is_alone and len(options) == 1:
                self.imported = _imported(self._source, found)

    def _add_result(self, found: Value, last: Expr | None) -> None:
        if found is None or isinstance(found, str | int | float):
            is_written = last is not None and (last.node.type in _LITERALS or last.node.named_child_count <= 1)
            self.constants.append(Constant(found, self._source.extent(last.node) if last and is_written else None))
        else:
            self.is_computed = True


class Given:
    """An element's attributes in their order, in which a later one replaces an earlier one of its name."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._items: list[Attribute | tuple[Extent, str, Reference | None]] = []
        # The expression behind each prop, from which classes and styles are read.
        self.values: dict[str, Expr] = {}

    def add(self, attribute: Attribute) -> None:
        self._items.append(attribute)

    def add_value(
        self, name: str, value: Value, extent: Extent, name_extent: Extent | None, spread: Extent | None = None
    ) -> None:
        found = _Values(self._source, value)
        code = ""
        if isinstance(value, Expr):
            self.values[name] = value
            code = short_code(nodes.text(value.node))
        constants = tuple(found.constants)
        role = AttributeRole.PROP
        self.add(Attribute(name, extent, name_extent, constants, found.is_computed, code, role, spread, found.imported))

    def add_unread(self, extent: Extent, code: str, imported: Reference | None = None) -> None:
        self._items.append((extent, short_code(code), imported))

    def add_spread(self, node: Node, extent: Extent) -> None:
        """Adds the members of an object. Under a condition they may be absent, so the spread also stays as unread."""
        options = [option for option, is_test in branches(Expr(self._source.file, node)) if not is_test]
        is_conditional = len(options) > 1 or options[0].node != nodes.unwrap(node)
        for option in options:
            found = followed(self._source, option)[0] if option.node.type != "call_expression" else option
            if isinstance(found, Record):
                self.add_members(found, extent, extent)
            elif not is_conditional and not is_primitive(found):
                self.add_unread(extent, nodes.text(node), _imported(self._source, found))
        if is_conditional:
            self.add_unread(extent, nodes.text(node))

    def add_members(self, members: Record, place: Extent, spread: Extent | None) -> None:
        for key, value in members.members.items():
            if key.startswith(SPREAD):
                self.add_unread(place, key.removeprefix(SPREAD), _imported(self._source, evaluate(value)))
            elif value is not UNDEFINED:
                self.add_value(key, value, *self._place_of_member(key, value, place), spread)

    def _place_of_member(self, key: str, value: Value, fallback: Extent) -> tuple[Extent, Extent | None]:
        node = value.node if isinstance(value, Expr) else None
        pair = node.parent if node is not None and is_a(node.parent, "pair") else node
        name = field(pair, "key") or field(pair, "name") or pair
        if pair is None or name is None or nodes.key_name(name) != key:
            return fallback, None
        start, end = self._source.extent(name)
        quote = 1 if name.type == "string" else 0
        return self._source.extent(pair), Extent(start + quote, end - quote)

    def finished(self) -> tuple[tuple[Attribute, ...], tuple[Spread, ...]]:
        last = {(item.name, item.role): item for item in self._items if isinstance(item, Attribute)}
        attributes: list[Attribute] = []
        spreads = []
        for item in self._items:
            if not isinstance(item, Attribute):
                extent, code, imported = item
                spreads.append(Spread(extent, code, len(attributes), imported))
            elif last[item.name, item.role] is item:
                attributes.append(item)
        return tuple(attributes), tuple(spreads)
